//! Lowering: chooses the views, clauses and propagators that stand for a formula in a kernel.
//!
//! | file | its job |
//! |---|---|
//! | `decompose`, `division` | rules that have no propagator, as rules that have |
//! | `map` | the model's variables and literals as the kernel's, and back |
//! | `rules` | one arm for each kind of rule |
//! | `sums`, `distinct`, `extensional`, `scheduling`, `graph` | the families of constraints |
//! | `encodings` | tables, lookups and automata as clauses |
//! | `combinations` | the sets of values that a sum of different variables can take |
//! | `tours`, `short_tour` | a bound on the length of a circuit, and a first tour |

mod combinations;
mod decompose;
mod distinct;
mod division;
mod encodings;
mod extensional;
mod graph;
mod map;
mod rules;
mod scheduling;
mod short_tour;
mod sums;
mod tours;

pub(super) use decompose::{decompose, decomposed};
pub(super) use map::Map;
pub(super) use rules::{Lowered, Purpose, lower};
