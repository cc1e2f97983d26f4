//! From syntax trees to typed expressions: name resolution, declarations and type checking.

pub(super) mod acceptor;
pub(super) mod axis;
pub(super) mod calls;
pub(super) mod check;
mod collection;
pub(super) mod constants;
mod convert;
pub(super) mod declare;
pub(super) mod defs;
mod domains;
pub(super) mod expr;
mod givens;
mod globals;
pub(super) mod loops;
mod operators;
pub(super) mod partial;
pub(super) mod remainder;
pub(super) mod scope;
pub(super) mod state;
pub(super) mod tables;
pub(super) mod ty;
pub(super) mod universe;
