//! Holds a case's explanations against enumeration.

use super::audit::{Audit, ensure};
use super::enumerate::{Next, walk};
use crate::answer::ask::Ask;
use crate::answer::conflict::Feasibility;
use crate::answer::solver::{Pin, Predicates};
use crate::base::{Error, Result};
use crate::plugin::Problem;

/// Dropping constraints can make enumeration huge. A reason that needs more tries than this stays undecided.
const MOST_RELAXED: usize = 20_000;

impl<P: Problem> Audit<'_, P> {
    pub fn check_reason(&self, pin: Option<(usize, usize)>) -> Result<()> {
        let mut solver = self.solver()?;
        let fits = |values: &[i64]| {
            pin.is_none_or(|(step, state)| values.get(step).is_none_or(|&it| it == self.domains[step][state]))
        };
        let name = pin.map(|(step, state)| (step, solver.name(step, state)));
        let explanation = solver.explain(
            Ask::Solve,
            name.as_ref().map(|(step, state)| Pin { step: *step, state }),
            self.budget,
        )?;
        let possible = self.solutions.iter().any(|values| fits(values));
        ensure!(
            explanation.possible == possible,
            "possible is {}, but enumeration says {possible}",
            explanation.possible
        );
        if let Some(witness) = &explanation.witness {
            ensure!(fits(&witness.values), "the witness {:?} misses the state", witness.values);
            return self.check_solution(&*solver, witness);
        }
        let Some(predicates) = solver.predicates().filter(|_| !possible) else { return Ok(()) };
        let (because, constraints) = (&explanation.because, predicates.constraints());
        let cited = serde_json::json!(because);
        let without = |dropped| {
            constraints.iter().map(|it| because.contains(it) && Some(it) != dropped).collect::<Vec<_>>()
        };
        let enough = self.relaxed(predicates, &without(None), pin, fits)?;
        ensure!(enough != Feasibility::Feasible, "{cited} is not enough");
        self.harness.reasons.set(self.harness.reasons.get().max(Some(enough == Feasibility::Infeasible)));
        for member in because.iter().filter(|_| explanation.minimal) {
            ensure!(
                self.relaxed(predicates, &without(Some(member)), pin, fits)? != Feasibility::Infeasible,
                "{cited} does not need {member}"
            );
        }
        Ok(())
    }

    /// Whether the kept constraints have a solution that fits.
    fn relaxed(
        &self,
        predicates: &dyn Predicates,
        kept: &[bool],
        pin: Option<(usize, usize)>,
        fits: impl Fn(&[i64]) -> bool,
    ) -> Result<Feasibility> {
        let (mut found, mut tries) = (Feasibility::Infeasible, 0..MOST_RELAXED);
        let mut domains = self.domains.clone();
        for step in predicates.unread(kept).into_iter().filter(|&step| pin.is_none_or(|pin| pin.0 != step)) {
            domains[step].truncate(1);
        }
        walk(&domains, |values| {
            if tries.next().is_none() {
                found = Feasibility::Undecided;
            } else if !fits(values) || predicates.broken(kept, values, self.budget)?.is_some() {
                return Ok(Next::Skip);
            } else if values.len() == self.domains.len() {
                found = Feasibility::Feasible;
            }
            Ok(if found == Feasibility::Infeasible { Next::Extend } else { Next::Stop })
        })?;
        Ok(found)
    }
}
