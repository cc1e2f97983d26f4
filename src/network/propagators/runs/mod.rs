//! Runs of given lengths in a line. It is the fast path for one kind of automaton.

mod line;
mod marginals;
mod propagator;
mod word;

pub(crate) use propagator::{MOST_CELLS, propagator};
