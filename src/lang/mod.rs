//! The expression language of specs: its grammar, its types, and a plain evaluator.
//!
//! A plugin parses its strings with [`Field`], has a [`Checker`] resolve their names and types, and gets
//! trees of [`Expr`]. Those know no back end: a plugin may compile them, or hand them to the [`Evaluator`].
//!
//! ```
//! use engine::Budget;
//! use engine::lang::{Checker, Datum, Evaluator, Field, Origin, Type};
//!
//! let (budget, field) = (&Budget::default(), |name| Field::top(Origin::Rules, name));
//! let constant = field("consts").definition("weight", "[3, 5, 8]")?;
//! let variable = field("state").definition("packed", "[bool; len(weight)]")?;
//! let mut checker = Checker::new(&[&constant], &[variable], &[], budget)?;
//! let load = field("load").expression("sum(i in 0..3, if packed[i] { weight[i] } else { 0 })")?;
//! let load = checker.expect(&load, &Type::INT)?;
//!
//! let state = checker.scope().parse_state("packed=[true,false,true]")?;
//! assert_eq!(Evaluator::new(checker.scope(), &state, budget).value(&load)?, Datum::Int(11));
//! # Ok::<(), engine::Error>(())
//! ```

mod acceptor;
mod bell;
mod bulk;
mod calls;
mod chance;
mod check;
mod constants;
mod datum;
mod declare;
mod defs;
mod entries;
mod evaluate;
mod field;
mod functions;
mod lexer;
mod loops;
mod operators;
mod parser;
mod partial;
mod real;
mod remainder;
mod scope;
mod source;
mod state;
mod typed;
mod universe;
mod written;

pub use acceptor::Acceptor;
pub use bell::Bell;
pub use bulk::PackedArray;
pub use check::{Automata, Checker};
pub use constants::Constants;
pub use datum::Datum;
pub use evaluate::{Evaluator, out_of_range};
pub use field::{Def, Definition, Field};
pub use functions::{Function, Predicate};
pub use operators::{Arithmetic, Comparison, Interval};
pub use parser::Node;
pub use partial::Partial;
pub(crate) use partial::wrong_length;
pub use scope::{Scope, Variable};
pub use source::{Origin, Site, excerpt};
pub use typed::{Comprehension, Domain, Expr, Qualifier, Scalar, Term, Type};
pub(crate) use typed::{Dependence, MOST_ELEMENTS};
pub use universe::Universe;
pub use written::{Entries, Written};
