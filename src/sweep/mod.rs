//! Layered graphs, and the passes over them that chains, spaces and automata share.
//!
//! A part of the engine describes its solutions as the paths of a layered graph (`graph`). Then:
//!
//! | question | file |
//! |---|---|
//! | which nodes lie on a path | `reach`, with `walk` for gaps |
//! | how many paths, how cheap, how likely | `pass`, in one of the semirings of `semiring` |
//! | a gap of 10¹⁸ arcs | `pass`, with `lookahead`, and `leap` by `matrix` or `recurrence` |
//! | the share of the paths through each node | `marginals` |
//! | a random path, the best, or the k best | `trellis` |
//! | the same over millions of layers | `checkpoint` |
//! | traces, and why a node lies on no path | `looks`, `explain` |
//!
//! A fast path overrides a method of the graph's traits, and a test holds it to the default.

pub(crate) mod checkpoint;
pub(crate) mod explain;
pub(crate) mod gap;
pub(crate) mod graph;
pub(crate) mod kept;
pub(crate) mod layer;
pub(crate) mod leap;
mod lookahead;
pub(crate) mod looks;
pub(crate) mod marginals;
mod matrix;
pub(crate) mod pass;
pub(crate) mod reach;
pub(crate) mod real;
mod recurrence;
pub(crate) mod semiring;
pub(crate) mod step;
pub(crate) mod trellis;
pub(crate) mod walk;

pub use gap::Gap;
