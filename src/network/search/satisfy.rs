//! A kernel with its search, which finds one solution or proves that there is none.
//!
//! Clause learning does that alone, unless the propagators can give marginals. Then it takes turns with lookahead.

use std::sync::Arc;

use bitvec::vec::BitVec;

use super::cdcl::{Allowance, Cdcl, Role};
use super::lookahead::{Lookahead, Method};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::answer::outcome::Assignment;
use crate::answer::tactics::{Statistics, Tactics};
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Result};
use crate::network::kernel::{Kernel, Lit, View};
use crate::network::lower::{Lowered, Map, Purpose};
use crate::network::model::{Formula, Hint, Literal, Var};

/// The effort for a first try alone, which is all that easy problems need.
pub(crate) const GLANCE: u64 = 0;
pub(crate) const UNLIMITED: u64 = u64::MAX;

/// It borrows nothing, takes a budget at each call, and keeps what it has learnt, also after a limit.
pub(crate) struct Search {
    pub kernel: Kernel,
    pub map: Map,
    pub(super) lowered: Lowered,
    pub(super) cdcl: Cdcl,
    pub(super) lookahead: Option<Lookahead>,
    pub outputs: Vec<View>,
    /// Some variable may stay open once the outputs are fixed.
    pub(super) has_auxiliaries: bool,
    /// By the kernel's indexes.
    pub(super) is_output: BitVec,
    /// The last solution needed more than a first try.
    pub(super) was_hard: bool,
    /// Its formula, if it is to make a relaxation of its own accord.
    pub(super) formula: Option<Arc<Formula>>,
    /// The objective, if any, for which a relaxation was last made.
    pub(super) relaxed_for: Option<Option<(i64, Var)>>,
    pub(super) roles: Scheduler<Role>,
    /// The work that lowering has taken. Making a relaxation takes a few times as much.
    pub(super) setup: u64,
}

impl Search {
    /// The formula has been decomposed.
    pub fn new(formula: &Formula, purpose: Purpose, budget: &Budget) -> Result<Self> {
        let (kernel, map, lookahead, outputs, has_auxiliaries, is_output, was_hard) = Default::default();
        let (cdcl, lowered) = (Cdcl::new(&kernel, budget.params()), Lowered::new(purpose));
        let ((formula_of_its_own, relaxed_for), params) = (Default::default(), budget.params());
        let roles = Scheduler::new(
            params.turn,
            params.turn_growth,
            [(Role::Idle, 1), (Role::Dives, params.lp_share.min(1))],
        );
        let mut search = Self {
            kernel,
            map,
            lowered,
            cdcl,
            lookahead,
            outputs,
            has_auxiliaries,
            is_output,
            was_hard,
            formula: formula_of_its_own,
            relaxed_for,
            roles,
            setup: 0,
        };
        search.extend(formula, budget).map(|()| search)
    }

    /// One that keeps its formula, so as to make a relaxation if the search is long.
    pub fn relaxing(formula: Arc<Formula>, purpose: Purpose, budget: &Budget) -> Result<Self> {
        let search = Self::new(&formula, purpose, budget)?;
        Ok(Self { formula: Some(formula), ..search })
    }

    /// Takes in what the formula has gained since the last call.
    pub fn extend(&mut self, formula: &Formula, budget: &Budget) -> Result<()> {
        self.rewind();
        (self.cdcl.relaxation, self.relaxed_for) = (None, None);
        let Self { kernel, map, cdcl, .. } = self;
        let start = budget.work();
        self.lowered.extend(formula, kernel, map, budget)?;
        self.setup += budget.work() - start;
        self.roles.delay(Role::Dives, 2 * self.setup);
        kernel.propagate(budget)?;
        cdcl.admit(kernel);
        let lowered =
            |hint: &Hint| Hint { vars: map.views(&hint.vars), pick: hint.pick, prefer: hint.prefer };
        cdcl.brancher.set_hints(formula.hints.iter().map(lowered).collect());
        self.outputs = map.views(&formula.outputs);
        self.has_auxiliaries |= formula.has_auxiliaries;
        self.is_output.resize(kernel.domains.vars().len(), false);
        self.outputs.iter().for_each(|var| self.is_output.set(var.index(), true));
        self.lookahead = Lookahead::new(kernel);
        // Where lines have marginals, their ones are the rarer value, and the one that decides more.
        for var in self.outputs.iter().filter(|_| self.lookahead.is_some()).map(|var| var.base()) {
            cdcl.brancher.phases[var.index()] = kernel.domains.max(var);
        }
        Ok(())
    }

    pub fn adopt(&mut self, tactics: Tactics) {
        self.cdcl.brancher.is_obedient = tactics.obeys_hints;
        if tactics.seed != 0 {
            self.lookahead.iter_mut().for_each(|lookahead| lookahead.reseed(tactics.seed));
            self.cdcl.brancher.reseed(tactics.seed);
        }
    }

    /// Records the work done so far.
    pub fn tally(&self, statistics: &mut Statistics) {
        let Cdcl { decisions, conflicts, restarts, .. } = self.cdcl;
        let (variables, propagators) = (self.kernel.domains.vars().len() - 1, self.kernel.posted.len());
        *statistics = Statistics { variables, propagators, decisions, conflicts, restarts, ..*statistics };
    }

    #[cfg(test)]
    pub fn proposals(&self) -> usize {
        self.lowered.proposals.len()
    }

    /// Whether probing pays on this network.
    pub fn probes(&self) -> bool {
        self.lookahead.is_some()
    }

    pub fn lit(&mut self, literal: Literal) -> Lit {
        if self.map.view(literal.var()).is_wide() && literal.as_bound().or(literal.as_equality()).is_none() {
            self.rewind();
        }
        self.map.lit(literal, &mut self.kernel)
    }

    pub fn lits(&mut self, literals: impl IntoIterator<Item = Literal>) -> Vec<Lit> {
        literals.into_iter().map(|literal| self.lit(literal)).collect()
    }

    /// Undoes every level.
    pub fn rewind(&mut self) {
        self.cdcl.backtrack(&mut self.kernel, 0);
    }

    /// From now on, what is required holds only until the scope is closed.
    pub(super) fn open_scope(&mut self) {
        self.close_scope();
        let selector = self.kernel.boolean();
        self.cdcl.set_scope(&mut self.kernel, Some(selector));
    }

    pub(super) fn close_scope(&mut self) {
        let selector = self.cdcl.scope();
        self.cdcl.set_scope(&mut self.kernel, None);
        selector.inspect(|&selector| self.kernel.clause([!selector]));
    }

    /// Adds a clause, for good or for the present scope.
    pub fn require(&mut self, lits: impl IntoIterator<Item = Lit>) {
        self.rewind();
        self.kernel.clause(lits.into_iter().chain(self.cdcl.scope().map(|selector| !selector)));
    }

    /// Adds another worker's nogood, which may be forgotten again.
    pub(super) fn import(&mut self, nogood: &[Lit]) {
        self.rewind();
        self.kernel
            .import(nogood.iter().copied().chain(self.cdcl.scope().map(|selector| !selector)), nogood.len());
    }

    /// Drops the premises and assumptions, and propagates what is required. `false` if that has no solution.
    pub(super) fn settle(&mut self, budget: &Budget) -> Result<bool> {
        Ok(self.decide(Vec::new(), Allowance::NONE, budget)? != Infeasible)
    }

    /// The outputs' values in the solution just found.
    pub fn assignment(&self) -> Assignment {
        Assignment::new(self.outputs.iter().map(|&var| self.kernel.domains.min(var)).collect())
    }

    /// The value of each of the kernel's variables in the solution just found.
    pub(super) fn phases(&self) -> Vec<i64> {
        self.kernel.domains.vars().iter().map(|var| self.kernel.domains.min(var.base())).collect()
    }

    /// Steers the next search toward this value.
    pub(super) fn suggest(&mut self, var: View, value: i64) {
        var.base_value(value).inspect(|&base| self.cdcl.brancher.phases[var.index()] = base);
    }

    /// Looks briefly for a solution with as many of these literals as can be taken one after another. The values that it
    /// leaves as phases guide the later search too.
    pub(super) fn follow(&mut self, start: &[Lit], budget: &Budget) -> Result<Feasibility> {
        let mut taken = Vec::new();
        self.learn(&taken, Allowance::NONE, budget)?;
        for &lit in start {
            if !self.kernel.domains.is_true(lit) && !self.kernel.domains.is_false(lit) {
                taken.push(lit);
                // A conflict may show that some earlier literal is to blame.
                while self.cdcl.resume(&mut self.kernel, &taken, Allowance::NONE, budget)? == Infeasible {
                    let Some(refuted) = taken.iter().position(|&it| self.kernel.domains.is_false(it)) else {
                        return Ok(Undecided);
                    };
                    budget.tick(taken.len())?;
                    taken.remove(refuted);
                    self.learn(&taken[..refuted], Allowance::NONE, budget)?;
                }
            }
        }
        let found = self.learn(&taken, Allowance::conflicts(budget.params().start_conflicts), budget)?;
        Ok(if found == Feasible { found } else { Undecided })
    }

    /// Takes these for granted from now on.
    pub fn premise(&mut self, premises: Vec<Lit>) {
        self.cdcl.set_premises(&mut self.kernel, premises);
    }

    /// Decides new premises by clause learning alone. If they are infeasible, [`core`](Self::core) tells which suffice.
    pub fn decide(
        &mut self,
        premises: Vec<Lit>,
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        self.premise(premises);
        self.learn(&[], allowance, budget)
    }

    pub(super) fn learn(
        &mut self,
        assumptions: &[Lit],
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        self.cdcl.solve(&mut self.kernel, assumptions, allowance, budget)
    }

    /// Premises that were enough for the last refutation, if that had no assumptions.
    pub fn core(&self) -> impl Iterator<Item = Lit> + Clone {
        self.cdcl.core.iter().copied().filter(|&lit| Some(lit) != self.cdcl.scope())
    }

    /// The constraints whose selectors are in that core, in order.
    pub fn core_constraints(&self) -> Vec<usize> {
        let switched_on = self.core().filter(|lit| self.map.selectors.binary_search(lit).is_ok());
        let mut constraints = Vec::from_iter(switched_on.filter_map(|lit| self.map.constraint_of(lit)));
        constraints.sort_unstable();
        constraints
    }

    /// Looks for a solution in which the premises and these assumptions hold, with about `effort` ticks after a first
    /// try. The kernel is left in the solution.
    pub fn find(&mut self, assumptions: &[Lit], effort: u64, budget: &Budget) -> Result<Feasibility> {
        let params = budget.params();
        let mut found = self.learn(assumptions, Allowance::conflicts(params.glance_conflicts), budget)?;
        self.was_hard = found == Undecided;
        if found != Undecided || effort == GLANCE {
            return Ok(found);
        } else if self.lookahead.is_none() && effort > params.turn.max(4 * self.setup) {
            return self.alternate(assumptions, effort, budget);
        } else if self.lookahead.is_none() {
            return self.cdcl.resume(&mut self.kernel, assumptions, Allowance::work(effort, budget), budget);
        }
        let shares = [
            (Some(Method::Probe), params.probing_share),
            (Some(Method::Guess), params.guessing_share),
            (Some(Method::Prove), params.proving_share),
            (None, params.learning_share),
        ];
        let (mut scheduler, end) =
            (Scheduler::new(params.lookahead_turn, 1, shares), budget.work().saturating_add(effort));
        while let (Undecided, Some((method, turn)), start) = (found, scheduler.next(|_| true), budget.work())
            && start < end
        {
            found = match method {
                Some(method) => self.look_ahead(method, assumptions, [turn, end - start], budget)?,
                None => self.learn(assumptions, Allowance::work(turn.min(end - start), budget), budget)?,
            };
            scheduler.charge(method, turn.max(budget.work() - start));
        }
        Ok(found)
    }

    /// Brings the kernel to the assumptions' fixpoint, for work that gives no reasons. Returns the level to come back to.
    pub(super) fn leave_learning(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<usize>> {
        if self.learn(assumptions, Allowance::NONE, budget)? == Infeasible {
            return Ok(None);
        }
        let level = self.kernel.domains.level();
        // What follows without a reason is a fact at the root. Elsewhere it needs a level that can be dropped.
        if level > 0 {
            self.kernel.open_level();
        }
        *self.kernel.touched() = u64::MAX;
        Ok(Some(level))
    }

    fn look_ahead(
        &mut self,
        method: Method,
        assumptions: &[Lit],
        efforts: [u64; 2],
        budget: &Budget,
    ) -> Result<Feasibility> {
        let Some(level) = self.leave_learning(assumptions, budget)? else { return Ok(Infeasible) };
        let found = self
            .lookahead
            .as_mut()
            .map_or(Ok(Undecided), |it| it.run(method, &mut self.kernel, efforts, budget));
        let solution = matches!(found, Ok(Feasible)).then(|| self.phases());
        self.kernel.backtrack(level);
        self.cdcl.core = self.cdcl.premises().to_vec();
        solution.map_or(found, |solution| self.walk_to(solution, assumptions, budget))
    }

    /// Goes straight to a solution, and then stands in it with a reason for everything.
    fn walk_to(&mut self, phases: Vec<i64>, assumptions: &[Lit], budget: &Budget) -> Result<Feasibility> {
        let brancher = &mut self.cdcl.brancher;
        let (target, hints) = (brancher.target.replace(phases), brancher.set_hints(Vec::new()));
        let found = self.learn(assumptions, Allowance::conflicts(u64::MAX), budget);
        self.cdcl.brancher.target = target;
        self.cdcl.brancher.set_hints(hints);
        found
    }
}
