//! Circuits, loops and connectedness.

mod circuit;
mod connected;
mod held_karp;
mod loops;
mod region;
mod routes;

pub(crate) use circuit::{Arcs, Circuit};
pub(crate) use connected::Connected;
pub(crate) use held_karp::{Distances, HeldKarp, MOST_DISTANCE};
pub(crate) use loops::{NoEarlyLoop, NoneOrTwo};
pub(crate) use region::Region;
pub(crate) use routes::Routes;
