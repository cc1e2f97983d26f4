//! From syntax trees to typed expressions: name resolution, declarations and type checking.

pub(super) mod acceptor;
pub(super) mod calls;
pub(super) mod check;
pub(super) mod constants;
pub(super) mod declare;
pub(super) mod defs;
pub(super) mod expr;
pub(super) mod loops;
pub(super) mod partial;
pub(super) mod remainder;
pub(super) mod scope;
pub(super) mod state;
pub(super) mod universe;
