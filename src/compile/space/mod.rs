//! A compiled transition system as a [`Space`](crate::Space): its packed states, its routines, its start states
//! and its emission probabilities.

pub(super) mod compiled;
pub(super) mod emission;
pub(super) mod layout;
pub(super) mod members;
pub(super) mod program;
mod starts;

mod warnings;
