//! The plain questions about a whole network: its solutions one by one, and its candidates.

use std::collections::BTreeSet;

use super::listing::Listing;
use super::satisfy::UNLIMITED;
use super::solver::Solver;
use crate::answer::conflict::Feasibility::Feasible;
use crate::answer::outcome::{Assignment, Outcome};
use crate::base::{Budget, Result};
use crate::network::model::Network;
use crate::network::presolve::Keep;

impl Network {
    /// Shows `visit` the variables' values in each solution, for as long as it returns true.
    ///
    /// # Errors
    /// Those of `visit`, the first misuse of a method, and a limit.
    pub fn each_solution(
        &self,
        budget: &Budget,
        mut visit: impl FnMut(&[i64]) -> Result<bool>,
    ) -> Result<()> {
        let mut listing = Listing::new(self, true, budget)?;
        while listing.next(UNLIMITED, budget)? == Feasible && visit(&listing.values)? {}
        Ok(())
    }

    /// Up to `most` solutions, and whether that is all.
    pub(crate) fn list(&self, most: usize, budget: &Budget) -> Result<Outcome> {
        let (mut solutions, mut complete) = (Vec::new(), true);
        let listed = self.each_solution(budget, |values| {
            complete = solutions.len() < most;
            if complete {
                Assignment::new(values.into()).join(&mut solutions, budget).map(|()| true)
            } else {
                Ok(false)
            }
        });
        match listed {
            Ok(()) => Ok(Outcome::List { solutions, complete }),
            Err(limit) => Outcome::stopped(limit, Outcome::List { solutions, complete: false }, None),
        }
    }

    /// The values of each variable that lie on some solution, and one solution.
    pub(crate) fn candidates(&self, budget: &Budget) -> Result<(Vec<BTreeSet<i64>>, Option<Assignment>)> {
        let mut solver = Solver::keeping(Keep::Solutions, self, budget)?;
        let solutions = &mut solver.solutions(&[], budget)?;
        let Some(first) = solver.next(solutions, budget)? else {
            return Ok((vec![BTreeSet::new(); self.variables.len()], None));
        };
        let mut seen = Vec::from_iter(first.values.iter().map(|&value| BTreeSet::from([value])));
        if solver.next(solutions, budget)?.is_some() {
            solver.search.candidates(&mut seen, &|number| self.variables[number].name.clone(), budget)?;
        }
        Ok((seen, Some(first)))
    }
}
