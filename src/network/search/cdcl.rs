//! Conflict-driven clause learning: decide, propagate, learn a nogood from each failure, backjump, and restart.
//!
//! The decision levels begin with the *scope*, then the *premises*, which share one level and can give a core, and
//! then the *assumptions*, which have one level each so that the next call can keep those that it shares.

use super::branching::{Brancher, Guide};
use super::vivify::vivify;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::{Budget, Params, Result};
use crate::network::kernel::{Analysis, Antecedent, Kernel, Learnt, Lit};
use crate::network::lp::Relaxation;

/// When a search gives up.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub conflicts: u64,
    /// A reading of the budget's work.
    pub until: u64,
}

impl Allowance {
    /// It only propagates.
    pub const NONE: Self = Self { conflicts: 0, until: 0 };

    pub fn conflicts(conflicts: u64) -> Self {
        Self { conflicts, until: u64::MAX }
    }

    pub fn work(effort: u64, budget: &Budget) -> Self {
        Self { conflicts: u64::MAX, until: budget.work().saturating_add(effort) }
    }
}

/// What the linear relaxation does in a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Idle,
    /// It is solved at each node.
    Prunes,
    /// It also chooses the decisions, for a small tree.
    Branches,
    /// Or for a first solution.
    Dives,
}

/// The nogoods that were learnt under one guide, and the sum of their LBDs.
#[derive(Clone, Copy, Default)]
struct Yield {
    conflicts: u64,
    lbds: u64,
}

pub(super) struct Cdcl {
    analysis: Analysis,
    pub brancher: Brancher,
    pub relaxation: Option<Box<Relaxation>>,
    pub role: Role,
    /// The nogoods for other workers, if there are any.
    pub outbox: Option<Vec<Box<[Lit]>>>,
    /// The selector of the clauses that hold only for the question in hand, unless all hold for good.
    scope: Option<Lit>,
    premises: Vec<Lit>,
    /// After a refutation: those of the scope and the premises that are enough for it.
    pub core: Vec<Lit>,
    /// The decision of each level above that of the premises.
    pub path: Vec<Lit>,
    pub conflicts: u64,
    pub decisions: u64,
    pub restarts: u64,
    /// For each guide.
    yields: [Yield; 2],
    next_restart: u64,
    clause_room: usize,
    /// The reading of the work when clauses were last vivified.
    vivified_at: u64,
}

impl Cdcl {
    pub fn new(kernel: &Kernel, params: &Params) -> Self {
        let (analysis, outbox, scope, premises, core, path, conflicts, decisions, restarts, yields) =
            Default::default();
        let (brancher, next_restart, clause_room) =
            (Brancher::new(&kernel.domains), params.restart_unit, params.first_clause_room);
        Self {
            analysis,
            brancher,
            relaxation: None,
            role: Role::Idle,
            vivified_at: 0,
            outbox,
            scope,
            premises,
            core,
            path,
            conflicts,
            decisions,
            restarts,
            yields,
            next_restart,
            clause_room,
        }
    }

    /// Takes note of the variables and clauses that lowering has added.
    pub fn admit(&mut self, kernel: &Kernel) {
        self.brancher.admit(&kernel.domains);
        // A reduction takes a pass over all clauses, so a large network makes fewer.
        self.clause_room = self.clause_room.max(kernel.clause_size() / 200);
    }

    pub fn scope(&self) -> Option<Lit> {
        self.scope
    }

    pub fn set_scope(&mut self, kernel: &mut Kernel, scope: Option<Lit>) {
        self.backtrack(kernel, 0);
        self.scope = scope;
    }

    pub fn premises(&self) -> &[Lit] {
        &self.premises
    }

    pub fn set_premises(&mut self, kernel: &mut Kernel, premises: Vec<Lit>) {
        self.backtrack(kernel, self.scope.iter().len());
        self.premises = premises;
    }

    /// The level of the last premise. Nothing is learnt from a conflict at or below it.
    fn floor(&self) -> usize {
        self.scope.iter().len() + usize::from(!self.premises.is_empty())
    }

    pub fn backtrack(&mut self, kernel: &mut Kernel, level: usize) {
        if level < kernel.domains.level() {
            self.brancher.unwind(&kernel.domains, level);
            kernel.backtrack(level);
        }
        self.relaxation.iter_mut().for_each(|it| it.leave_node());
        self.path.truncate(level.saturating_sub(self.floor()));
    }

    /// Looks for a solution in which the assumptions hold, and leaves the kernel in it. With no allowance, it stops at
    /// the assumptions' fixpoint.
    pub fn solve(
        &mut self,
        kernel: &mut Kernel,
        assumptions: &[Lit],
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        let shared = self.path.iter().zip(assumptions).take_while(|(made, assumed)| made == assumed).count();
        self.backtrack(kernel, self.floor() + shared);
        self.resume(kernel, assumptions, allowance, budget)
    }

    /// The same for assumptions that begin with those of the last call. A limit leaves the kernel at the root.
    pub fn resume(
        &mut self,
        kernel: &mut Kernel,
        assumptions: &[Lit],
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        self.descend(kernel, assumptions, allowance, budget).inspect_err(|_| self.backtrack(kernel, 0))
    }

    fn descend(
        &mut self,
        kernel: &mut Kernel,
        assumptions: &[Lit],
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        let last_conflict = self.conflicts.saturating_add(allowance.conflicts);
        loop {
            if !kernel.propagate(budget)? {
                if !self.learn(kernel, budget)? {
                    return Ok(Infeasible);
                }
                continue;
            }
            if kernel.domains.level() < self.floor() {
                let is_scope = kernel.domains.level() < self.scope.iter().len();
                if let Some(refuted) =
                    kernel.assume_all(if is_scope { self.scope.as_slice() } else { &self.premises })
                {
                    self.find_core(kernel, budget)?;
                    self.core.push(refuted);
                    return Ok(Infeasible);
                }
                continue;
            }
            let decision = match assumptions.get(self.path.len()) {
                Some(&assumed) if kernel.domains.is_false(assumed) => return Ok(Infeasible),
                Some(&assumed) => assumed,
                None if self.conflicts >= last_conflict || budget.work() >= allowance.until => {
                    return Ok(Undecided);
                }
                None if self.conflicts >= self.next_restart => {
                    self.restart(kernel, assumptions.len(), budget)?;
                    continue;
                }
                None if self.consult(kernel, budget)? => continue,
                None => match self.choose(kernel, budget)? {
                    Some(decision) => decision,
                    None => return Ok(Feasible),
                },
            };
            self.decisions += 1;
            self.path.push(decision);
            kernel.open_level();
            kernel.assume(decision);
        }
    }

    /// Whether the relaxation has more to propagate.
    #[inline]
    fn consult(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<bool> {
        self.relaxation
            .as_mut()
            .filter(|_| self.role != Role::Idle)
            .map_or(Ok(false), |it| it.propagate(kernel, budget))
    }

    #[inline]
    fn choose(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<Option<Lit>> {
        if let Some(relaxation) = self.relaxation.as_mut().filter(|_| self.role != Role::Idle)
            && let decision @ Some(_) = relaxation.choose(
                &kernel.domains,
                self.role != Role::Prunes,
                self.role == Role::Dives,
                budget,
            )?
        {
            return Ok(decision);
        }
        self.brancher.choose(kernel, budget)
    }

    /// Traces the kernel's conflict back to the decisions, and returns to the root.
    fn find_core(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<()> {
        let cone =
            self.analysis.cone(kernel, budget)?.into_iter().map(|(change, _)| kernel.domains.trail[change]);
        self.core = cone.filter(|it| it.antecedent == Antecedent::Decision).map(|it| it.lit).collect();
        self.backtrack(kernel, 0);
        Ok(())
    }

    /// Learns from the kernel's conflict. `false` if that refutes the premises.
    fn learn(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<bool> {
        self.core.clear();
        if kernel.is_refuted {
            return Ok(false);
        }
        let Learnt::Nogood { level, lbd } = self.analysis.learn(kernel, self.floor(), budget)? else {
            self.find_core(kernel, budget)?;
            kernel.is_refuted = self.core.is_empty();
            return Ok(false);
        };
        self.conflicts += 1;
        self.relaxation.iter_mut().for_each(|it| it.note_conflict());
        let (own, params) = (&mut self.yields[self.brancher.guide as usize], budget.params());
        (own.conflicts, own.lbds) = (own.conflicts + 1, own.lbds + lbd as u64);
        budget.reached(self.conflicts as usize, "conflict met");
        kernel.pay(50 + 15 * self.analysis.involved.len(), budget)?;
        self.brancher.bump(&self.analysis.involved, &kernel.domains, params);
        if let Some(outbox) = &mut self.outbox
            && lbd <= params.shared_lbd
            && self.analysis.clause.len() <= params.shared_length
        {
            outbox.push(self.analysis.clause[..].into());
        }
        self.backtrack(kernel, level);
        kernel.learn(&self.analysis.clause, lbd);
        Ok(true)
    }

    /// The hints get a share of the conflicts, which is larger where their nogoods have a lower LBD.
    fn next_guide(&self, params: &Params) -> Guide {
        let [hinted, free] = self.yields;
        let [hinted_lbd, free_lbd] = self.yields.map(|it| (it.lbds + 1) as f64 / (it.conflicts + 1) as f64);
        let share = (params.hinted_share * free_lbd * free_lbd / (hinted_lbd * hinted_lbd)).clamp(0.1, 1.0);
        if (hinted.conflicts as f64) < share * free.conflicts as f64 { Guide::Hints } else { Guide::Activity }
    }

    fn restart(&mut self, kernel: &mut Kernel, assumptions: usize, budget: &Budget) -> Result<()> {
        let params = budget.params();
        self.restarts += 1;
        self.next_restart = self.conflicts + params.restart_unit * luby(self.restarts + 1);
        self.brancher.is_obedient &= self.conflicts < params.obedient_conflicts;
        self.brancher.guide = if self.brancher.obeys() { Guide::Hints } else { self.next_guide(params) };
        if kernel.learnt_clauses() < self.clause_room {
            self.backtrack(kernel, self.floor() + assumptions);
            return Ok(());
        }
        self.backtrack(kernel, 0);
        let effort = budget.work().saturating_sub(self.vivified_at) / 100 * params.vivifying_percent;
        vivify(kernel, &mut self.analysis, budget.work() + effort, budget)?;
        self.vivified_at = budget.work();
        if kernel.propagate(budget)? {
            kernel.reduce_clauses(params.tier_lbd);
        }
        self.clause_room = self.clause_room.max(kernel.learnt_clauses() * 3 / 2) + params.more_clause_room;
        Ok(())
    }
}

/// Luby's sequence 1, 1, 2, 1, 1, 2, 4, … from the first term.
fn luby(mut term: u64) -> u64 {
    while !(term + 1).is_power_of_two() {
        term -= (1 << term.ilog2()) - 1;
    }
    term.div_ceil(2)
}
