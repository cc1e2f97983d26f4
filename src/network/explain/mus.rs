//! Finds a minimal unsatisfiable subset (MUS) of a network's constraints, by deletion.
//!
//! Each refutation leaves a core, and what lies outside it is dropped without another search. Each solution shows some
//! constraint to be necessary, and model rotation finds more of those from it.

use super::model_rotation::Rotator;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible};
use crate::answer::conflict::{Conflict, minimise};
use crate::base::error::unless_limited;
use crate::base::{Budget, Result};
use crate::network::lower::{Purpose, decomposed};
use crate::network::model::{Formula, Literal, Network};
use crate::network::search::Search;

struct Shrinker<'a> {
    network: &'a Network,
    search: Search,
    pins: &'a [Literal],
    /// For each constraint, whether it is in the last core.
    is_in_core: Vec<bool>,
    rotator: Rotator<'a>,
    budget: &'a Budget,
}

impl Network {
    /// Shrinks all the constraints, which with the pins took `proof` ticks to refute.
    pub(super) fn mus(&self, pins: &[Literal], proof: u64, budget: &Budget) -> Result<Conflict> {
        let effort = budget.params().shrinking_work.saturating_add(proof.saturating_mul(4));
        let shrunk =
            decomposed(&self.formula, budget).and_then(|formula| self.shrink(&formula, pins, effort, budget));
        Ok(unless_limited(shrunk)?
            .unwrap_or_else(|| Conflict { members: (0..self.constraints.len()).collect(), minimal: false }))
    }

    fn shrink(&self, formula: &Formula, pins: &[Literal], effort: u64, budget: &Budget) -> Result<Conflict> {
        let constraints = self.constraints.len();
        let search = Search::relaxing(formula.clone().into(), Purpose::Explain { constraints }, budget)?;
        let rotator = Rotator::new(formula, pins, constraints);
        let mut shrinker =
            Shrinker { network: self, search, pins, is_in_core: vec![true; constraints], rotator, budget };
        shrinker.decide(&vec![true; constraints], effort.saturating_mul(4))?;
        let suspects = Vec::from_iter((0..constraints).rev().filter(|&it| shrinker.is_in_core[it]));
        minimise(constraints, &suspects, |kept, dropped| match dropped {
            _ if !dropped.iter().any(|&it| shrinker.is_in_core[it]) => Ok(Infeasible),
            _ if dropped.iter().any(|&it| shrinker.rotator.is_necessary[it]) => Ok(Feasible),
            _ => {
                let found = shrinker.decide(kept, effort)?;
                if found == Feasible {
                    let values = shrinker.search.map.values(&shrinker.search.kernel.domains);
                    shrinker.rotator.rotate(values, (kept, dropped), budget)?;
                }
                Ok(found)
            }
        })
    }
}

impl Shrinker<'_> {
    fn decide(&mut self, kept: &[bool], effort: u64) -> Result<Feasibility> {
        let Self { network, search, budget, .. } = self;
        let (mut premises, imbalance) =
            (search.lits(self.pins.iter().copied()), network.imbalance(|number| kept[number]));
        premises.extend(search.map.selection(|number| kept[number]));
        search.premise(premises);
        let found = search.alternate(&[], if imbalance.is_some() { 0 } else { effort }, budget)?;
        let core = match imbalance {
            Some(imbalance) if found != Infeasible || imbalance.constraints.len() == 1 => {
                imbalance.constraints.clone()
            }
            _ if found == Infeasible => search.core_constraints(),
            _ => return Ok(found),
        };
        self.is_in_core.fill(false);
        core.into_iter().for_each(|member| self.is_in_core[member] = true);
        Ok(Infeasible)
    }
}
