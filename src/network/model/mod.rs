//! A problem as it is stated: plain data, which knows nothing of how it is solved.
//!
//! | file | what it holds |
//! |---|---|
//! | `domain`, `term`, `sum` | sets of values, affine views of variables, literals, linear sums |
//! | `rule`, `meaning` | the kinds of constraint, and what each means on plain values |
//! | `formula` | domains and rules without names, which presolve rewrites and lowering reads |
//! | `network`, `variable` | a formula with the names that users know |
//! | `builder`, `named` | how a plugin adds rules, and the short forms for one rule under one name |
//! | `custom` | a plugin's own propagator |

mod automaton;
mod builder;
mod custom;
mod domain;
mod formula;
mod hint;
mod imbalance;
mod meaning;
mod named;
mod network;
mod rule;
mod runs;
mod sum;
mod term;
mod variable;

pub use automaton::Automaton;
pub(crate) use automaton::Unrolled;
pub use builder::Rules;
pub use custom::{Because, Cell, Halt, Past, Propagation, Propagator};
pub(crate) use custom::{CustomRule, Reader, Store};
pub(crate) use domain::Domain;
pub(crate) use formula::{Formula, Statement};
pub(crate) use hint::Hint;
pub use hint::{Pick, Prefer};
pub use network::Network;
pub(crate) use network::{Caption, Constraint, Sense};
pub(crate) use rule::{Operator, Rule, Task};
pub(crate) use runs::Runs;
pub use sum::Relation;
pub(crate) use sum::Sum;
pub use term::{Literal, Var};
pub(crate) use variable::{Labels, MOST_STATES, NamedVariable};
