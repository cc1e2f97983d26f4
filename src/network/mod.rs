//! Variables under constraints, solved by lazy clause generation.
//!
//! A plugin states a [`Network`], and a [`Solver`] answers questions about it. Imports run down this table.
//!
//! | folder | its job |
//! |---|---|
//! | `model` | a problem as plain data, and the builder |
//! | `kernel` | domains, the trail, clauses and conflict analysis |
//! | `propagators` | what each constraint rules out |
//! | `presolve` | a smaller model, with a way back |
//! | `lower` | a model as views, clauses and propagators |
//! | `lp` | the linear relaxation |
//! | `search` | one solution, the next, the best |
//! | `count` | how many, and a random one |
//! | `explain` | `why`, traces, and a puzzle's steps |
//! | `generate` | setting a puzzle |
//! | `answer` | a network behind the engine's questions |

pub(crate) mod model;

mod kernel;

mod propagators;

mod presolve;

mod lower;

mod lp;

pub(crate) mod search;

mod count;

mod explain;

pub(crate) mod generate;

mod answer;

#[cfg(test)]
mod tests;

pub use model::{
    Automaton, Because, Cell, Halt, Literal, Network, Past, Pick, Prefer, Propagation, Propagator, Relation,
    Rules, Var,
};
pub use search::Solver;
