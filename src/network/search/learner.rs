//! Conflict-driven search: decide, propagate, learn a clause from each failure, and restart.

use super::branching::{Chooser, Guide};
use crate::answer::conflict::Feasibility;
use crate::base::Result;
use crate::network::definition::Hint;
use crate::network::kernel::analysis::{Analysis, Lesson};
use crate::network::kernel::domains::Antecedent;
use crate::network::kernel::literal::Literal;
use crate::network::kernel::store::Kernel;

/// Restarts come after this many conflicts, times the terms of Luby's sequence.
const RESTART_UNIT: u64 = 100;
/// Hints that are to be obeyed are so for this long. A search that is still lost then takes turns with them.
const OBEDIENT_CONFLICTS: u64 = 10_000;
/// Conflicts under the hints for each one under activity, where both learn equally well.
const HINTED_SHARE: f64 = 0.35;
const FIRST_CLAUSE_ROOM: usize = 1500;
const MORE_CLAUSE_ROOM: usize = 100;
/// A clause is worth passing to other searches if it spans no more levels than this, and is short.
const SHARED_SPAN: usize = 3;
const SHARED_LENGTH: usize = 12;

/// When a search gives up.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub conflicts: u64,
    /// A reading of the budget's work.
    pub until: u64,
}

/// What some descents have learnt: how many clauses, and the levels that those spanned in all.
#[derive(Clone, Copy, Default)]
struct Yield {
    conflicts: u64,
    spans: u64,
}

pub(crate) struct Learner<'a> {
    analysis: Analysis,
    pub(super) chooser: Chooser<'a>,
    /// The clauses for other searches, if there are any.
    pub outbox: Option<Vec<Box<[Literal]>>>,
    /// What is taken for granted. They share level 1.
    premises: Vec<Literal>,
    /// After a refutation: premises that are enough for it.
    pub core: Vec<Literal>,
    /// The decision of each level above that of the premises.
    pub path: Vec<Literal>,
    pub conflicts: u64,
    pub decisions: u64,
    pub restarts: u64,
    /// For each guide.
    yields: [Yield; 2],
    next_restart: u64,
    clause_room: usize,
}

impl<'a> Learner<'a> {
    pub fn new(hints: &'a [Hint], kernel: &Kernel) -> Self {
        Self {
            analysis: Analysis::default(),
            chooser: Chooser::new(hints, &kernel.domains),
            outbox: None,
            premises: Vec::new(),
            core: Vec::new(),
            path: Vec::new(),
            conflicts: 0,
            decisions: 0,
            restarts: 0,
            yields: Default::default(),
            next_restart: RESTART_UNIT,
            // Thinning out takes a pass over all clauses, so a large network does it less often.
            clause_room: FIRST_CLAUSE_ROOM.max(kernel.clause_size() / 200),
        }
    }

    pub fn premise(&mut self, kernel: &mut Kernel, premises: Vec<Literal>) {
        self.backtrack(kernel, 0);
        self.premises = premises;
    }

    pub fn obeys(&self) -> bool {
        self.chooser.is_obedient && !self.chooser.hints.is_empty()
    }

    fn floor(&self) -> usize {
        usize::from(!self.premises.is_empty())
    }

    pub fn backtrack(&mut self, kernel: &mut Kernel, level: usize) {
        if level < kernel.domains.level() {
            self.chooser.unwind(&kernel.domains, level);
            kernel.backtrack(level);
        }
        self.path.truncate(level.saturating_sub(self.floor()));
    }

    /// Looks for a solution in which the assumptions hold, and leaves the kernel in it. The levels that
    /// agree with the last call's are kept. With no allowance, it stops at the assumptions' fixpoint.
    pub fn solve(
        &mut self,
        kernel: &mut Kernel,
        assumptions: &[Literal],
        allowance: Allowance,
    ) -> Result<Feasibility> {
        let agreed = self.path.iter().zip(assumptions).take_while(|(made, assumed)| made == assumed).count();
        self.backtrack(kernel, self.floor() + agreed);
        self.resume(kernel, assumptions, allowance)
    }

    /// Goes on to the fixpoint of assumptions that begin with those of the last call.
    pub fn extend(&mut self, kernel: &mut Kernel, assumptions: &[Literal]) -> Result<Feasibility> {
        self.resume(kernel, assumptions, Allowance { conflicts: 0, until: 0 })
    }

    fn resume(
        &mut self,
        kernel: &mut Kernel,
        assumptions: &[Literal],
        allowance: Allowance,
    ) -> Result<Feasibility> {
        let last_conflict = self.conflicts.saturating_add(allowance.conflicts);
        loop {
            if !kernel.propagate()? {
                if !self.learn(kernel)? {
                    return Ok(Feasibility::Infeasible);
                }
                continue;
            }
            if kernel.domains.level() < self.floor() {
                kernel.open_level();
                if let Some(&refuted) = self.premises.iter().find(|&&premise| !kernel.suppose(premise)) {
                    self.core = vec![refuted];
                    self.backtrack(kernel, 0);
                    return Ok(Feasibility::Infeasible);
                }
                continue;
            }
            let decision = match assumptions.get(self.path.len()) {
                Some(&assumed) if kernel.domains.is_false(assumed) => return Ok(Feasibility::Infeasible),
                Some(&assumed) => assumed,
                None if self.conflicts >= last_conflict || kernel.budget.work() >= allowance.until => {
                    return Ok(Feasibility::Undecided);
                }
                None if self.conflicts >= self.next_restart => {
                    self.restart(kernel, assumptions.len())?;
                    continue;
                }
                None => match self.chooser.choose(kernel)? {
                    Some(decision) => decision,
                    None => return Ok(Feasibility::Feasible),
                },
            };
            self.decisions += 1;
            self.path.push(decision);
            kernel.open_level();
            kernel.suppose(decision);
        }
    }

    /// Goes straight to the target, which is a solution.
    pub fn walk(&mut self, kernel: &mut Kernel, assumptions: &[Literal]) -> Result<Feasibility> {
        let hints = std::mem::take(&mut self.chooser.hints);
        let found = self.solve(kernel, assumptions, Allowance { conflicts: u64::MAX, until: u64::MAX });
        self.chooser.hints = hints;
        found
    }

    /// Learns from the kernel's conflict. `false` if that refutes the premises.
    fn learn(&mut self, kernel: &mut Kernel) -> Result<bool> {
        self.core.clear();
        if kernel.is_refuted {
            return Ok(false);
        }
        let Lesson::Clause { level, span } = self.analysis.learn(kernel, self.floor())? else {
            let cone =
                self.analysis.cone(kernel)?.into_iter().map(|(change, _)| kernel.domains.changes[change]);
            self.core.extend(cone.filter(|it| it.antecedent == Antecedent::Decision).map(|it| it.literal));
            self.backtrack(kernel, 0);
            kernel.is_refuted = self.core.is_empty();
            return Ok(false);
        };
        self.conflicts += 1;
        let own = &mut self.yields[self.chooser.guide as usize];
        (own.conflicts, own.spans) = (own.conflicts + 1, own.spans + span as u64);
        kernel.budget.reached(self.conflicts as usize, "conflict met");
        kernel.budget.tick(50 + 15 * self.analysis.involved.len())?;
        self.chooser.blame(&self.analysis.involved, &kernel.domains);
        if let Some(outbox) = &mut self.outbox
            && span <= SHARED_SPAN
            && self.analysis.clause.len() <= SHARED_LENGTH
        {
            outbox.push(self.analysis.clause[..].into());
        }
        self.backtrack(kernel, level);
        kernel.learn(&self.analysis.clause, span).map(|()| true)
    }

    /// The hints get a share of the conflicts, which is larger where they lead to better clauses.
    fn next_guide(&self) -> Guide {
        let [hinted, free] = self.yields;
        let [hinted_span, free_span] =
            self.yields.map(|it| (it.spans + 1) as f64 / (it.conflicts + 1) as f64);
        let share = (HINTED_SHARE * free_span * free_span / (hinted_span * hinted_span)).clamp(0.1, 1.0);
        if (hinted.conflicts as f64) < share * free.conflicts as f64 { Guide::Hints } else { Guide::Activity }
    }

    fn restart(&mut self, kernel: &mut Kernel, assumptions: usize) -> Result<()> {
        self.restarts += 1;
        self.next_restart = self.conflicts + RESTART_UNIT * luby(self.restarts + 1);
        self.chooser.is_obedient &= self.conflicts < OBEDIENT_CONFLICTS;
        self.chooser.guide = if self.obeys() { Guide::Hints } else { self.next_guide() };
        if kernel.learnt_clauses() < self.clause_room {
            self.backtrack(kernel, self.floor() + assumptions);
            return Ok(());
        }
        self.backtrack(kernel, 0);
        kernel.forget()?;
        self.clause_room = self.clause_room.max(kernel.learnt_clauses() * 3 / 2) + MORE_CLAUSE_ROOM;
        Ok(())
    }
}

/// 1, 1, 2, 1, 1, 2, 4, … from the first term.
fn luby(mut term: u64) -> u64 {
    while !(term + 1).is_power_of_two() {
        term -= (1 << term.ilog2()) - 1;
    }
    term.div_ceil(2)
}
