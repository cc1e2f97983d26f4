//! Local search that knows one global constraint. What it finds is only a proposal, which the kernel completes and checks.

mod packing;
mod routing;

use super::objective::Objective;
use super::satisfy::Search;
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Domains, Lit};
use crate::network::model::{Formula, Literal, Rule, Var};

pub(super) trait Heuristic {
    /// Takes a new incumbent, as a value for each of the kernel's variables.
    fn adopt(&mut self, incumbent: &[i64], domains: &Domains);

    /// Searches until the work reaches `until`, or it has a part of a solution that should be better.
    fn propose(&mut self, until: u64, random: &mut Random, budget: &Budget) -> Result<Option<Vec<Lit>>>;
}

/// The largest rule that has a heuristic.
pub(super) fn subject(formula: &Formula) -> Option<&Rule> {
    let size = |rule: &Rule| match rule {
        Rule::Routes { goes, .. } => goes.len().isqrt(),
        Rule::Pack { bins, sizes, .. } if sizes.iter().all(|size| (0..1 << 40).contains(size)) => bins.len(),
        _ => 0,
    };
    let rules = formula.statements.iter().filter(|it| it.guard == Literal::TRUE).map(|it| &it.rule);
    rules.filter(|rule| size(rule) > 3).max_by_key(|rule| size(rule))
}

/// At a fixpoint of the root.
pub(super) fn heuristic(
    search: &mut Search,
    formula: &Formula,
    objective: Option<Objective<Var>>,
    budget: &Budget,
) -> Result<Option<Box<dyn Heuristic>>> {
    Ok(match subject(formula) {
        Some(Rule::Routes { goes, depot }) => {
            Some(Box::new(routing::Routing::new((goes, *depot), search, formula, objective, budget)?))
        }
        Some(Rule::Pack { bins, sizes, loads }) => {
            Some(Box::new(packing::Packing::new((bins, sizes, loads), search)))
        }
        _ => None,
    })
}

fn holds(lit: Lit, solution: &[i64]) -> bool {
    solution.get(lit.var().index()).is_some_and(|&value| lit.holds_for(value))
}
