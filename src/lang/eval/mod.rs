//! From typed expressions to values: the tree-walking evaluator, and what each operator and function means.

pub(super) mod chance;
pub(super) mod datum;
pub(super) mod density;
pub(super) mod entries;
pub(super) mod evaluator;
pub(super) mod functions;
pub(super) mod gaussian;
pub(super) mod operators;
pub(super) mod packed;
pub(super) mod predicate;
pub(super) mod real;
