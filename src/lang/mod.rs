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

mod eval;
mod syntax;
mod types;

pub use crate::base::predicates::stops;
pub use eval::datum::Datum;
pub use eval::density::Density;

pub use eval::evaluator::Evaluator;
pub use eval::functions::Function;
pub(crate) use eval::functions::cell_at;
pub use eval::gaussian::Gaussian;
pub use eval::operators::{Arithmetic, Comparison, Interval};
pub use eval::packed::PackedArray;
pub use eval::predicate::Predicate;
pub use syntax::field::{Def, Definition, Field};
pub use syntax::parser::Node;
pub use syntax::source::{Origin, Site, excerpt};
pub use syntax::written::{Entries, Written};
pub use types::acceptor::Acceptor;
pub use types::axis::{Axis, Table};
pub use types::check::{Automata, Checker};
pub use types::constants::Constants;
pub(crate) use types::expr::Dependence;
pub use types::expr::{Comprehension, Domain, Expr, Qualifier, Term};
pub use types::partial::Partial;
pub(crate) use types::partial::wrong_length;
pub use types::scope::{Scope, Variable};
pub use types::state::Signature;
pub use types::tables::Dataset;
pub(crate) use types::tables::{Cells, Contents};
pub(crate) use types::ty::MOST_ELEMENTS;
pub use types::ty::{Scalar, Type};
pub use types::universe::Universe;
