//! A search with the linear relaxation: making that, and taking turns with and without it.

use super::cdcl::{Allowance, Role};
use super::objective::Objective;
use super::satisfy::Search;
use crate::answer::conflict::Feasibility::{self, Infeasible, Undecided};
use crate::base::error::unless_limited;
use crate::base::{Budget, Result};
use crate::network::kernel::Lit;
use crate::network::lp::Relaxation;
use crate::network::model::{Formula, Var};

impl Search {
    /// Makes the relaxation, unless it has one that will do. Returns whether it has one then.
    pub(super) fn relax(
        &mut self,
        formula: &Formula,
        objective: Option<Objective<Var>>,
        budget: &Budget,
    ) -> Result<bool> {
        let objective = objective.map(|it| (it.sign(), it.cost));
        if self.relaxed_for.is_none_or(|made| objective.is_some() && made != objective) {
            self.rewind();
            self.cdcl.relaxation = None;
            if self.kernel.propagate(budget)? {
                // Without the memory for it, the search goes on alone.
                let made = unless_limited(Relaxation::new(
                    formula,
                    objective,
                    (&mut self.kernel, &mut self.map),
                    budget,
                ))?;
                self.cdcl.relaxation = made.flatten().map(Box::new);
                budget.poll()?;
            }
            self.relaxed_for = Some(objective);
        }
        Ok(self.cdcl.relaxation.is_some())
    }

    /// See [`Relaxation::strengthen`].
    pub(super) fn strengthen(&mut self, until: u64, budget: &Budget) -> Result<bool> {
        self.rewind();
        self.cdcl.relaxation.as_mut().map_or(Ok(false), |it| it.strengthen(&mut self.kernel, until, budget))
    }

    /// The nodes that the relaxation has refuted so far.
    pub(super) fn refutations(&self) -> u64 {
        self.cdcl.relaxation.as_ref().map_or(0, |it| it.refutations)
    }

    /// Clause learning, with the relaxation in some role.
    pub(super) fn learn_as(
        &mut self,
        role: Role,
        assumptions: &[Lit],
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        self.cdcl.role = role;
        let found = self.learn(assumptions, allowance, budget);
        self.cdcl.role = Role::Idle;
        found
    }

    /// Goes on where that has stopped, without assumptions.
    pub(super) fn resume_as(
        &mut self,
        role: Role,
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        self.cdcl.role = role;
        let found = self.cdcl.resume(&mut self.kernel, &[], allowance, budget);
        self.cdcl.role = Role::Idle;
        found
    }

    /// Looks for a solution with about this effort. If it knows its formula, clause learning takes turns with and
    /// without the relaxation, which rests where it refutes little.
    pub fn alternate(&mut self, assumptions: &[Lit], effort: u64, budget: &Budget) -> Result<Feasibility> {
        let Some(formula) = self.formula.clone() else {
            return self.learn(assumptions, Allowance::work(effort, budget), budget);
        };
        let (end, params) = (budget.work().saturating_add(effort), budget.params());
        let mut found = self.learn(assumptions, Allowance::NONE, budget)?;
        while let (Undecided, Some((role, turn)), start) = (found, self.roles.next(|_| true), budget.work())
            && start < end
        {
            let (conflicts, refutations) = (self.cdcl.conflicts, self.refutations());
            let allowance = Allowance::work(turn.min(end - start), budget);
            if role != Role::Idle && !self.relax(&formula, None, budget)? {
                self.roles.set_share(role, 0);
                continue;
            } else if role != Role::Idle && !self.strengthen(allowance.until, budget)? {
                self.roles.judge(role, false, params.most_rest);
            } else {
                found = self.learn_as(role, assumptions, allowance, budget)?;
                let is_fruitful = 4 * (self.refutations() - refutations) > self.cdcl.conflicts - conflicts;
                self.roles.judge(
                    role,
                    role == Role::Idle || found != Undecided || is_fruitful,
                    params.most_rest,
                );
            }
            // Whoever settles one question has the first turn at the next.
            self.roles.charge(role, if found == Undecided { turn.max(budget.work() - start) } else { 0 });
            found = if self.kernel.is_refuted { (self.cdcl.core.clear(), Infeasible).1 } else { found };
        }
        Ok(found)
    }
}
