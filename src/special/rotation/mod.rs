//! A cyclic sequence under local rules and counts, found as a flow.
//!
//! The local rules become one automaton ([`dfa`]), which is crossed with the phases ([`graph`]).
//! A solution is a closed walk in that graph. The counts only care how often the walk takes each
//! arc, so the search ([`search`]) looks for a connected integer flow and then tours it. The number
//! of laps is a number in one equation: it does not make the graph any larger.
//!
//! The [`flow`] is a network, which is solved by diving in its linear relaxation.
//!
//! Local search ([`repair`]) and the same rules as a network ([`unrolled`]) take [`turns`] with the flow.
//! The network also counts, samples and lists.

// Each group uses only the groups above it.
mod components;
mod decision;
mod dimensions;
mod grouping;

mod constraint;

mod definition;
mod dfa;
mod repair;
mod unrolled;

mod graph;

mod divisibility;
mod flow;
mod walk;

mod search;

mod turns;

mod answer;
#[cfg(test)]
mod tests;

pub use definition::Rotation;
