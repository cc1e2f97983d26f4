//! Large neighbourhood search: most variables keep their values from the best solution, and the others are searched.

use super::cdcl::Allowance;
use super::hints::toward;
use super::satisfy::Search;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::{Budget, Result};
use crate::network::kernel::View;

/// How the variables to be freed are drawn.
#[derive(Clone, Copy)]
enum Spread {
    Scattered,
    /// Neighbours in the order of their declaration.
    Stretch,
    /// Those with similar values, such as the tasks of one period.
    Band,
}

pub(super) struct Lns {
    vars: Vec<View>,
    /// Each with the share of the variables that it frees.
    spreads: [(Spread, f64); 3],
    tries: usize,
}

impl Lns {
    /// The variables are those that the model branches on, or else all that it names.
    pub fn new(search: &Search, cost: View) -> Self {
        let mut vars = Vec::from_iter(search.cdcl.brancher.hints.iter().flat_map(|hint| &hint.vars).copied());
        vars.retain(|var| var.index() != cost.index() && var.index() > 0);
        if vars.is_empty() {
            vars.extend(search.outputs.iter().copied().filter(|var| var.index() != cost.index()));
        }
        Self {
            vars,
            spreads: [Spread::Scattered, Spread::Stretch, Spread::Band].map(|spread| (spread, 0.2)),
            tries: 0,
        }
    }

    /// Searches one neighbourhood of the target. It is `Infeasible` only if no solution is left anywhere.
    pub fn explore(&mut self, search: &mut Search, budget: &Budget) -> Result<Feasibility> {
        if !search.settle(budget)? {
            return Ok(Infeasible);
        }
        budget.tick(1000 + 50 * self.vars.len())?;
        self.tries += 1;
        let ((spread, share), brancher) = (&mut self.spreads[self.tries % 3], &mut search.cdcl.brancher);
        let Some(best) = brancher.target.as_ref().filter(|_| !self.vars.is_empty()) else {
            return Ok(Undecided);
        };
        let mut kept = Vec::from_iter(
            self.vars.iter().map(|var| (var.base(), best.get(var.index()).copied().unwrap_or(0), *var)),
        );
        if !matches!(spread, Spread::Stretch) {
            brancher.random.shuffle(&mut kept);
        }
        if matches!(spread, Spread::Band) {
            kept.sort_by_key(|it| it.2.value(it.1));
        }
        kept.rotate_left(brancher.random.below(self.vars.len()));
        kept.truncate((self.vars.len() as f64 * (1.0 - *share)) as usize);
        brancher.random.shuffle(&mut kept);

        // A value that the better cost has ruled out is given up, so that the neighbourhood is seldom empty.
        let (mut assumptions, conflicts) =
            (Vec::new(), search.cdcl.conflicts + budget.params().lns_conflicts);
        let mut found = Undecided;
        for (var, value, _) in kept {
            while found == Undecided
                && search.kernel.domains.contains(var, value)
                && !search.kernel.domains.is_fixed(var)
            {
                assumptions.push(toward(var, value, &search.kernel.domains));
                found = search.cdcl.resume(&mut search.kernel, &assumptions, Allowance::NONE, budget)?;
            }
        }
        if found == Undecided {
            found = search.learn(
                &assumptions,
                Allowance::conflicts(conflicts.saturating_sub(search.cdcl.conflicts)),
                budget,
            )?;
        }
        match found {
            Feasible => return Ok(Feasible),
            Infeasible => *share = (*share * budget.params().lns_growth).min(0.95),
            Undecided => *share = (*share / budget.params().lns_growth).max(0.001),
        }
        Ok(Undecided)
    }
}
