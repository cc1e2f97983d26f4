//! From text to syntax trees, each node with the place where it was written.

pub(super) mod field;
pub(super) mod lexer;
pub(super) mod parser;
pub(super) mod source;
pub(super) mod written;
