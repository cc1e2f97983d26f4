//! Presolve: a formula becomes a smaller one, with a way back.
//!
//! Variables keep their indexes. One that goes is fixed, and its *image* is a view of one that stays, so a solution is
//! read back through the images. `why` and traces work on the formula as it was stated.
//!
//! | file | its job | it keeps |
//! |---|---|---|
//! | `parity` | adds what Gaussian elimination finds, before parity constraints are decomposed | every solution |
//! | `simplify` | moves rules on one variable into its domain, and drops rules that are met or repeated | every solution |
//! | `substitute` | replaces variables that equal a view of another, and Booleans that equal a literal | every solution |
//! | `dominance` | fixes variables that can only gain by going one way | a best solution |
//!
//! Probing needs a kernel, and is one of the search's strategies. Coefficients are tightened for the relaxation.

mod dominance;
mod parity;
mod simplify;
mod substitute;

pub(crate) use parity::eliminate;

use crate::base::{Budget, Result};
use crate::network::model::{Formula, Var};

/// What must survive presolve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Every solution, with a value for each variable, so that rules may still be added.
    Variables,
    /// Every solution, as values of the outputs and the cost.
    Solutions,
    /// Some solution if there is one. With a sign, one in which the sign times the cost is least.
    Best(Option<i64>),
}

/// Returns the image of each variable.
pub(crate) fn presolve(formula: &mut Formula, keep: Keep, budget: &Budget) -> Result<Vec<Var>> {
    let mut images = Vec::from_iter((0..formula.domains.len()).map(Var::at));
    for _ in 0..budget.params().presolve_rounds {
        simplify::simplify(formula, budget)?;
        let has_substituted = substitute::substitute(formula, &mut images, keep == Keep::Variables, budget)?;
        let has_fixed = matches!(keep, Keep::Best(sign) if dominance::fix_dominated(formula, sign, budget)?);
        if !has_substituted && !has_fixed {
            break;
        }
    }
    if matches!(keep, Keep::Best(_)) && budget.params().presolve_rounds > 0 {
        simplify::drop_repeats(formula, budget)?;
    }
    Ok(images)
}
