//! Turns checked expressions of [`lang`](crate::lang) into something that the engine solves.
//!
//! [`flatten`] makes a [`Network`](crate::Network) of constraints. The rest makes a [`Model`](crate::Model) of a
//! transition system: variables, moves and conditions, written as the `model` problem writes them. Its moves are
//! compiled to bytecode and, once they have run for long enough, to machine code.
//!
//! ```
//! use engine::compile::{Case, Rules};
//! use engine::lang::{Field, Origin};
//! use engine::Budget;
//!
//! let rules: Rules = ron::from_str(r#"(
//!     state: Some({ "n": "0..=100" }),
//!     start: { "n": "1" },
//!     moves: Some([(name: "double", set: { "n": "2 * n" }), (name: "add", set: { "n": "n + 1" })]),
//!     goal: Some("n == 100"),
//! )"#).unwrap();
//! let (system, budget) = (rules.parse(|name| Field::top(Origin::Rules, name))?, &Budget::default());
//! let checked = system.check(&Case::default(), &system.logs(), budget)?;
//! let model = engine::compile::model(checked.into(), budget)?;
//! # Ok::<(), engine::Error>(())
//! ```

mod codegen;
pub mod flatten;
mod markov;
mod space;
mod system;
mod vm;

pub use markov::model;
pub use system::automata::{MachineRules, Machines};
pub use system::checked::Checked;
pub use system::rules::{Case, LastChecked, Rules, System};
