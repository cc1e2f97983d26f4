//! Variables, clauses and propagators together, run to a fixpoint.

use super::clauses::{Clauses, MOST_LITERALS};
use super::cycles::endless_cycle;
use super::domains::{Antecedent, Change, Domains};
use super::lit::{Lit, merge_alternatives};
use super::propagator::{Interruption, Posted, Priority, Propagation, Propagator, Wake};
use super::queue::Queue;
use super::sweep::breadth_first;
use super::view::View;
use crate::base::error::Kind;
use crate::base::{Budget, Error, Result};
use crate::network::model::Domain;

const LONGEST_UNTICKED: usize = 10_000;
/// Changes are numbered in 32 bits.
const MOST_CHANGES: usize = 1 << 30;
/// A propagation at the root that is longer than this forgets its trail now and then, as nothing asks for its reasons.
const MOST_ROOT_CHANGES: usize = 1 << 20;
/// A bound that has moved so often in one propagation may be creeping round a cycle.
const SUSPICIOUS_MOVES: usize = 12;
/// With fewer new propagators or premises, their order does not matter.
const FEWEST_SWEPT: usize = 200;

/// It holds no budget, and stays usable after a limit has stopped it: backtrack to the root, and propagate again.
pub(crate) struct Kernel {
    pub domains: Domains,
    pub posted: Vec<Posted>,
    pub(super) clauses: Clauses,
    queue: Queue,
    /// The changes before this one have been passed on.
    head: usize,
    /// For some changes from `head` on, by their distance from the start of this propagation: whether they were
    /// passed on early, together with one to the same slot.
    is_early: Vec<bool>,
    /// The last failure: a false literal, and why it was concluded.
    conflict: (Lit, Antecedent),
    /// There is no solution at all.
    pub is_refuted: bool,
    /// How many propagators were posted or premises assumed since the last propagation.
    unswept: usize,
    /// A propagation is not looked at for creeping until it is this long. It grows with each false alarm.
    patience: usize,
    /// Work that no budget has been charged for yet.
    unpaid: usize,
    scratch: Vec<Lit>,
}

impl Default for Kernel {
    fn default() -> Self {
        let (domains, posted, clauses, queue, is_early, scratch) = Default::default();
        let (head, is_refuted, unswept, unpaid) = Default::default();
        let (conflict, patience) = ((Lit::FALSE, Antecedent::Decision), 4 * SUSPICIOUS_MOVES);
        let mut kernel = Self {
            domains,
            posted,
            clauses,
            queue,
            head,
            is_early,
            conflict,
            is_refuted,
            unswept,
            patience,
            unpaid,
            scratch,
        };
        kernel.integer(0, 0);
        kernel
    }
}

impl Kernel {
    /// Adds a variable. The domain is not empty.
    pub fn variable(&mut self, domain: &Domain) -> View {
        let var = self.domains.add(domain);
        self.admit();
        var
    }

    pub fn integer(&mut self, low: i64, high: i64) -> View {
        self.variable(&Domain::range(low, high))
    }

    pub fn boolean(&mut self) -> Lit {
        self.integer(0, 1).at_least(1)
    }

    /// See [`Domains::equals`].
    pub fn equals(&mut self, var: View, value: i64) -> Lit {
        let is_equal = self.domains.equals(var, value);
        self.admit();
        is_equal
    }

    /// Makes room for the variables that the domains have gained.
    #[inline]
    fn admit(&mut self) {
        while let Some(&var) = self.domains.vars().get(self.queue.variables()) {
            self.queue.add_variable();
            self.clauses.watches.add_variable(var, &self.domains);
            self.unpaid += 20;
        }
    }

    /// Charges a budget for the work so far, and for some more.
    #[inline]
    pub fn pay(&mut self, more: usize, budget: &Budget) -> Result<()> {
        if self.clauses.size() >= MOST_LITERALS {
            return Err(Error::of_kind(Kind::Memory, "the limit on the size of all clauses was reached"));
        }
        budget.tick(std::mem::take(&mut self.unpaid).saturating_add(more))
    }

    /// The propagators whose variables have changed, each as bit `number % 64`. Probing clears it.
    #[inline]
    pub fn touched(&mut self) -> &mut u64 {
        &mut self.queue.touched
    }

    /// At the root: requires one of the literals to be true.
    pub fn clause(&mut self, lits: impl IntoIterator<Item = Lit>) {
        self.add(lits, 0);
    }

    /// At the root: adds a nogood that was learnt elsewhere, and may be forgotten.
    pub fn import(&mut self, lits: impl IntoIterator<Item = Lit>, lbd: usize) {
        self.add(lits, lbd);
    }

    #[inline]
    fn add(&mut self, lits: impl IntoIterator<Item = Lit>, lbd: usize) {
        let mut open = std::mem::take(&mut self.scratch);
        open.clear();
        open.extend(lits.into_iter().filter(|&lit| !self.domains.is_false(lit)));
        self.unpaid += 20 + 4 * open.len();
        merge_alternatives(&mut open);
        match open[..] {
            _ if open.iter().any(|&lit| self.domains.is_true(lit)) => {}
            [] => self.is_refuted = true,
            [only] => self.domains.narrow(only, Antecedent::Decision),
            _ => _ = self.clauses.add(&open, lbd, &self.domains),
        }
        self.scratch = open;
    }

    /// Adds a learnt clause whose first literal is open, and whose second was the last to become false.
    pub fn learn(&mut self, lits: &[Lit], lbd: usize) {
        let stored = (lits.len() > 1).then(|| self.clauses.add(lits, lbd, &self.domains));
        self.domains.narrow(lits[0], stored.map_or(Antecedent::Decision, Antecedent::Clause));
    }

    /// The literals of all clauses.
    pub fn clause_size(&self) -> usize {
        self.clauses.size()
    }

    pub fn learnt_clauses(&self) -> usize {
        self.clauses.learnt
    }

    pub fn all_clauses(&self) -> impl Iterator<Item = &[Lit]> {
        self.clauses.all().map(|clause| self.clauses.literals(clause))
    }

    /// At a fixpoint of the root: thins out the clauses.
    pub fn reduce_clauses(&mut self, tier_lbd: u64) {
        self.clauses.reduce(tier_lbd, &self.domains);
        self.unpaid += 4 * self.clauses.size();
    }

    /// The learnt clauses with at most this LBD that have not been vivified, the best first.
    pub fn unvivified_clauses(&self, most_lbd: u64) -> Vec<u32> {
        self.clauses.unvivified(most_lbd)
    }

    /// Marks a clause as vivified, and returns its literals.
    pub fn start_vivifying(&mut self, clause: u32) -> Vec<Lit> {
        self.clauses.note_vivified(clause);
        self.clauses.literals(clause).to_vec()
    }

    /// At the root: adds a clause that implies a learnt one, which the next reduction then drops.
    pub fn replace_clause(&mut self, clause: u32, lits: Vec<Lit>) {
        let (lbd, next) = (self.clauses.retire(clause).min(lits.len()).max(1), self.clauses.size());
        self.add(lits, lbd);
        if self.clauses.size() > next {
            self.clauses.note_vivified(next as u32);
        }
    }

    /// At the root: adds a propagator whose constraint holds where `guard` does.
    pub fn post(&mut self, propagator: Box<dyn Propagator>, guard: Lit) {
        let wakes = propagator.wakes();
        (self.unpaid, self.unswept) = (self.unpaid + 50 + 10 * wakes.len(), self.unswept + 1);
        self.admit();
        self.queue.add(&*propagator, &wakes, guard, &mut self.domains);
        self.posted.push(Posted { propagator, guard, scope: wakes.into_iter().map(Wake::var).collect() });
    }

    /// Queues a propagator, and lends it out if it has this type.
    pub fn wake<P: Propagator>(&mut self, number: usize) -> Option<&mut P> {
        self.queue.repeat(number as u32);
        (&mut *self.posted[number].propagator as &mut dyn std::any::Any).downcast_mut()
    }

    /// Opens a decision level at a fixpoint.
    #[inline]
    pub fn open_level(&mut self) {
        self.domains.open_level();
    }

    /// Makes a literal true without a reason. `false`, with nothing changed, if it is false.
    #[inline]
    pub fn assume(&mut self, lit: Lit) -> bool {
        if self.domains.is_false(lit) {
            self.conflict = (lit, Antecedent::Decision);
            self.is_refuted |= self.domains.level() == 0;
            return false;
        }
        if !self.domains.is_true(lit) {
            self.domains.narrow(lit, Antecedent::Decision);
        }
        true
    }

    /// Assumes many literals together on a new level, and returns one that is false, if there is one.
    pub fn assume_all(&mut self, premises: &[Lit]) -> Option<Lit> {
        self.open_level();
        (self.unpaid, self.unswept) = (self.unpaid + 4 * premises.len(), premises.len());
        premises.iter().copied().find(|&premise| !self.assume(premise))
    }

    /// Assumes a literal on a new level, and propagates. `false` on a conflict.
    #[inline]
    pub fn decide(&mut self, lit: Lit, budget: &Budget) -> Result<bool> {
        self.open_level();
        Ok(self.assume(lit) && self.propagate(budget)?)
    }

    /// Backtracks, and counts what that undoes as touched.
    pub fn backtrack_touching(&mut self, level: usize) {
        self.domains.above(level).iter().for_each(|change| self.queue.touch(change.lit.var()));
        self.backtrack(level);
    }

    #[inline]
    pub fn backtrack(&mut self, level: usize) {
        if level < self.domains.level() {
            self.domains.undo(level);
            self.head = self.domains.trail.len();
            self.queue.clear();
        }
    }

    /// Runs to a fixpoint. `false` on a conflict, after which the caller must backtrack.
    #[inline]
    pub fn propagate(&mut self, budget: &Budget) -> Result<bool> {
        let is_swept = std::mem::take(&mut self.unswept) >= FEWEST_SWEPT;
        let holds = !self.is_refuted && (!is_swept || self.sweep(budget)?) && self.fixpoint(budget)?;
        if self.domains.level() == 0 {
            self.domains.commit();
            (self.is_refuted, self.head) = (!holds, 0);
        }
        Ok(holds)
    }

    /// Gives the small propagators a run in a good order, before any change is passed on.
    #[cold]
    fn sweep(&mut self, budget: &Budget) -> Result<bool> {
        let suits = |Posted { propagator, guard, .. }: &Posted| {
            propagator.priority() == Priority::Cheap
                && !propagator.is_incremental()
                && self.domains.is_true(*guard)
        };
        let cheap = (0..).zip(&self.posted).filter(|it| suits(it.1)).map(|it| it.0);
        let order = breadth_first(cheap, &self.posted, self.domains.vars().len());
        self.unpaid += 4 * self.posted.len();
        for &number in order.iter().rev().chain(&order) {
            if !self.run(number, 10, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn fixpoint(&mut self, budget: &Budget) -> Result<bool> {
        let (mut start, mut work) = (self.head, 0);
        let mut next_check = start + self.patience;
        self.pay(0, budget)?;
        self.is_early.clear();
        loop {
            if self.head > next_check {
                next_check = 2 * self.head - start;
                if self.is_creeping(start, &mut work)? {
                    return Ok(false);
                }
            }
            if let Some(&change) = self.domains.trail.get(self.head) {
                self.head += 1;
                if self.is_early.get(self.head - 1 - start) != Some(&true)
                    && let Err(conflict) = self.pass_on(change, start, &mut work)
                {
                    (self.conflict, self.unpaid) = (conflict, self.unpaid + work);
                    return Ok(false);
                }
                if work > LONGEST_UNTICKED {
                    budget.tick(std::mem::take(&mut work))?;
                }
            } else if self.head > MOST_ROOT_CHANGES && self.domains.level() == 0 {
                self.domains.commit();
                self.is_early.clear();
                (self.head, start, next_check) = (0, 0, MOST_ROOT_CHANGES / 2);
            } else if let Some(number) = self.queue.pop() {
                if !self.run(number, std::mem::take(&mut work), budget)? {
                    return Ok(false);
                }
            } else {
                self.unpaid += work;
                return Ok(true);
            }
        }
    }

    /// Tells clauses and propagators of the change before `head`, and of all later ones to its slot.
    #[inline]
    fn pass_on(&mut self, change: Change, start: usize, work: &mut usize) -> Result<(), (Lit, Antecedent)> {
        let Change { lit, before, antecedent, .. } = change;
        let mut author = match antecedent {
            Antecedent::Stored { propagator, .. } | Antecedent::Lazy { propagator, .. } => propagator,
            _ => u32::MAX,
        };
        let (now, mut later) = (self.domains.words[lit.slot()], self.domains.last[lit.slot()] as usize);
        while later >= self.head {
            self.is_early.resize(self.is_early.len().max(later + 1 - start), false);
            (self.is_early[later - start], author) = (true, u32::MAX);
            later = self.domains.trail[later].previous as usize;
        }
        let failed = |clause| (Lit::FALSE, Antecedent::Clause(clause));
        self.clauses.propagate(lit, before, &mut self.domains, work).map_err(failed)?;
        if self.domains.holes.concerns(lit.var()) {
            *work += self.domains.channel(lit, before)?;
            if !lit.is_wide()
                && !matches!(antecedent, Antecedent::Channel(_) if self.domains.words[lit.slot()] == before & lit.bits())
            {
                *work += self.queue.pass_on_hole(self.domains.owner(lit.var()), &self.domains);
            }
        }
        self.queue.pass_on((lit, author), [before, now], &mut self.domains, work)
    }

    /// Whether a long propagation is bound to end in a conflict, which is then recorded.
    #[cold]
    fn is_creeping(&mut self, start: usize, work: &mut usize) -> Result<bool> {
        if self.head > MOST_CHANGES {
            return Err(Error::of_kind(
                Kind::Memory,
                "the limit on the changes in one propagation was reached",
            ));
        }
        let trail = &self.domains.trail;
        let moves = |last: &Change| {
            let earlier = |change: &&Change| {
                trail.get(change.previous as usize).filter(|_| change.previous as usize >= start)
            };
            std::iter::successors(Some(last), earlier).take(SUSPICIOUS_MOVES).count()
        };
        if !trail.iter().rev().take(4).any(|last| last.lit.is_wide() && moves(last) == SUSPICIOUS_MOVES) {
            return Ok(false);
        }
        let cycle = endless_cycle(&self.domains, &self.posted, start, work);
        let patience = if cycle.is_some() { self.patience / 2 } else { self.patience + self.patience / 4 };
        self.patience = patience.clamp(4 * SUSPICIOUS_MOVES, 2000 + 2 * self.domains.vars().len());
        let Some((propagator, facts)) = cycle else { return Ok(false) };
        self.conflict =
            (Lit::FALSE, Antecedent::Stored { propagator, at: self.domains.store_reason(&facts) });
        Ok(true)
    }

    #[inline]
    fn run(&mut self, number: u32, work: usize, budget: &Budget) -> Result<bool> {
        let Posted { propagator, guard, scope } = &mut self.posted[number as usize];
        let (guard, is_trial) = (*guard, !self.domains.is_true(*guard));
        if is_trial && self.domains.is_false(guard) {
            return budget.tick(work).map(|()| true);
        }
        let changed = self.queue.changed(number);
        let (domains, work) = (&mut self.domains, work + 6 + changed.map_or(scope.len(), <[_]>::len));
        let mut cx = Propagation {
            domains,
            propagator: number,
            changed,
            is_trial,
            slack: None,
            interruption: None,
            work,
            budget,
        };
        let _ = propagator.propagate(&mut cx);
        let Propagation { slack, interruption, work, .. } = cx;
        self.admit();
        match interruption {
            None => self.queue.finish(number, slack, &mut self.domains),
            Some(Interruption::Limit(limit)) => {
                self.queue.repeat(number);
                return Err(limit);
            }
            Some(Interruption::Conflict(lit, antecedent)) => {
                self.queue.finish(number, None, &mut self.domains);
                self.conflict = (lit, antecedent);
                if !is_trial {
                    self.unpaid += work;
                    return Ok(false);
                }
                self.rule_out(guard, number);
            }
        }
        budget.tick(work).map(|()| true)
    }

    /// A constraint has failed its trial, so its guard is false.
    fn rule_out(&mut self, guard: Lit, propagator: u32) {
        let mut facts = std::mem::take(&mut self.scratch);
        facts.clear();
        self.conflict_facts(&mut facts);
        let at = self.domains.store_reason(&facts);
        self.domains.narrow(!guard, Antecedent::Stored { propagator, at });
        self.scratch = facts;
    }

    /// Adds true literals that cannot hold together: those of the last conflict.
    pub fn conflict_facts(&mut self, facts: &mut Vec<Lit>) {
        let (mut lit, antecedent) = self.conflict;
        if matches!(antecedent, Antecedent::Lazy { .. } | Antecedent::Channel(_)) && lit != Lit::FALSE {
            // It is enough to explain why none of the values left will do.
            lit = !(!lit).with(self.domains.words[(!lit).slot()]);
        }
        self.reason(antecedent, lit, self.domains.trail.len(), facts);
        facts.push(!lit);
    }

    /// Adds literals that were true before a change and that imply `wanted`, which is part of what it concluded.
    #[inline]
    pub fn explain(&mut self, change: usize, wanted: Lit, facts: &mut Vec<Lit>) {
        self.reason(self.domains.trail[change].antecedent, wanted, change, facts);
    }

    fn reason(&mut self, antecedent: Antecedent, wanted: Lit, time: usize, facts: &mut Vec<Lit>) {
        let past = self.domains.before(time);
        let propagator = match antecedent {
            Antecedent::Decision => return,
            Antecedent::Channel(step) => return step.explain(wanted, past, facts),
            Antecedent::Clause(clause) => {
                self.clauses.note_use(clause);
                let others = self.clauses.literals(clause).iter().filter(|lit| lit.slot() != wanted.slot());
                return facts.extend(others.map(|&lit| !lit));
            }
            Antecedent::Stored { propagator, at } => {
                facts.extend_from_slice(self.domains.stored_reason(at));
                propagator
            }
            Antecedent::Lazy { propagator, hint } => {
                let posted = &mut self.posted[propagator as usize];
                let work = posted.propagator.explain(hint, wanted, past, facts);
                self.unpaid += if work > 0 { work } else { 4 * posted.scope.len() };
                propagator
            }
        };
        let guard = self.posted[propagator as usize].guard;
        if guard != Lit::TRUE && past.is_true(guard) {
            facts.push(guard);
        }
    }
}
