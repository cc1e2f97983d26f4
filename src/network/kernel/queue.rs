//! Which propagators a change concerns, and the order in which they run.
//!
//! Linear inequalities are by far the most common, and get two shortcuts. One between two variables is a pair of
//! *precedences*, which are followed on the spot. Any other watches its *slack*: each change uses some of that up, and
//! the propagator sleeps until none is left.

use std::collections::VecDeque;

use super::domains::{Antecedent, Cells, Domains};
use super::lit::Lit;
use super::propagator::{Inequality, OVERFULL, Propagator, Wake};
use super::view::{SignedVar, View};

const MIN: u8 = 1;
const MAX: u8 = 2;
const FIXED: u8 = 4;
const ANY: u8 = 8;
/// Precedences add bounds up to this size, which cannot overflow.
const MOST_ADDED: u64 = 1 << 61;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Subscription {
    /// For a word, the values whose removal matters.
    bits: u64,
    /// Nothing matters while this is false.
    condition: Lit,
    propagator: u32,
    /// The variable's position in the scope, if the propagator is incremental.
    position: u32,
    events: u8,
}

/// Where the guard is true, the target is at least `shift` above the variable that has this precedence.
#[derive(Clone, Copy)]
struct Precedence {
    shift: i64,
    guard: Lit,
    target: SignedVar,
    propagator: u32,
    hint: u32,
}

/// An inequality's slack falls by this weight: for each step of a lower bound, or once when a literal becomes true.
#[derive(Clone, Copy)]
struct SlackWatch {
    weight: i64,
    slack: Cells,
    propagator: u32,
}

/// The inequalities that a signed variable is in.
#[derive(Default)]
struct Occurrences {
    precedences: Vec<Precedence>,
    terms: Vec<SlackWatch>,
    lits: Vec<(Lit, SlackWatch)>,
}

#[derive(Clone, Copy)]
struct Status {
    /// The cell of an inequality's slack, or the number of an incremental propagator's inbox.
    extra: u32,
    is_queued: bool,
    is_incremental: bool,
    wakes_itself: bool,
    priority: u8,
}

/// The positions that have changed since an incremental propagator last ran.
#[derive(Default)]
struct Inbox {
    positions: Vec<u32>,
    is_listed: Vec<bool>,
    /// Its last run was finished, so that the list is all that it has missed.
    is_complete: bool,
}

#[derive(Default)]
struct Waiting {
    /// For each propagator.
    statuses: Vec<Status>,
    by_priority: [VecDeque<u32>; 4],
    inboxes: Vec<Inbox>,
}

#[derive(Default)]
pub(super) struct Queue {
    /// For each variable, with its propagators as bits like those of `touched`.
    subscriptions: Vec<(Vec<Subscription>, u64)>,
    /// By the signed variable's index. The literals of a word are all listed at its positive sign.
    occurrences: Vec<Option<Box<Occurrences>>>,
    waiting: Waiting,
    /// The propagators whose variables have changed, each as bit `number % 64`. Probing clears it.
    pub touched: u64,
}

impl Inbox {
    #[inline]
    fn add(&mut self, position: u32) {
        if !std::mem::replace(&mut self.is_listed[position as usize], true) {
            self.positions.push(position);
        }
    }

    fn clear(&mut self) {
        self.positions.drain(..).for_each(|position| self.is_listed[position as usize] = false);
    }
}

impl Waiting {
    #[inline]
    fn push(&mut self, propagator: u32) {
        let status = &mut self.statuses[propagator as usize];
        if !std::mem::replace(&mut status.is_queued, true) {
            self.by_priority[usize::from(status.priority)].push_back(propagator);
        }
    }

    /// A slack that is used up stays so until its propagator has run.
    #[inline]
    fn use_slack(&mut self, watch: SlackWatch, amount: i64, domains: &mut Domains) {
        let slack = domains.get(watch.slack) as i64;
        if slack >= 0 {
            domains.put(watch.slack, (slack - amount) as u64);
            if slack < amount {
                self.push(watch.propagator);
            }
        }
    }

    #[inline]
    fn wake(
        &mut self,
        subscriptions: &[Subscription],
        (events, removed): (u8, u64),
        author: u32,
        domains: &Domains,
    ) {
        for it in subscriptions {
            // One branch on all of it is mispredicted less often than one on each part.
            let own = &mut self.statuses[it.propagator as usize];
            let is_concerned =
                (events & it.events != 0) & (it.bits & removed != 0) & !domains.is_false(it.condition);
            if is_concerned
                & (!own.is_queued | own.is_incremental)
                & ((it.propagator != author) | own.wakes_itself)
            {
                if own.is_incremental {
                    self.inboxes[own.extra as usize].add(it.position);
                }
                self.push(it.propagator);
            }
        }
    }
}

/// Most of these lists stay short, and there are very many of them.
fn push_tightly<T>(list: &mut Vec<T>, item: T) {
    list.reserve_exact(usize::from(list.len() < 2));
    list.push(item);
}

impl Queue {
    pub fn variables(&self) -> usize {
        self.subscriptions.len()
    }

    pub fn add_variable(&mut self) {
        self.subscriptions.push(Default::default());
        self.occurrences.extend([None, None]);
    }

    /// Subscribes the next propagator to its variables, and queues it.
    pub fn add(&mut self, propagator: &dyn Propagator, wakes: &[Wake], guard: Lit, domains: &mut Domains) {
        let number = self.waiting.statuses.len() as u32;
        // Under a guard, runs are skipped and cut short, so the propagator is never told what has changed.
        let is_incremental = propagator.is_incremental() && guard == Lit::TRUE;
        let (mut extra, mut repeats) = (NONE, false);
        if let Some(inequality) = propagator.inequality() {
            extra = self.watch(number, inequality, guard, domains).map_or(NONE, |slack| slack.0);
        } else if is_incremental {
            extra = self.waiting.inboxes.len() as u32;
            self.waiting.inboxes.push(Inbox { is_listed: vec![false; wakes.len()], ..Inbox::default() });
        }
        let wakes =
            wakes.iter().copied().filter(|_| propagator.inequality().is_none()).chain([Wake::Toward(guard)]);
        for (position, wake) in (0..).zip(wakes).filter(|it| it.1.var().index() > 0) {
            let (events, bits) = match wake {
                Wake::Any(_) | Wake::While(..) => (ANY, u64::MAX),
                Wake::Bounds(_) => (MIN | MAX, u64::MAX),
                Wake::Min(var) => (if var.scale() > 0 { MIN } else { MAX }, u64::MAX),
                Wake::Max(var) => (if var.scale() > 0 { MAX } else { MIN }, u64::MAX),
                Wake::Fixed(_) => (FIXED, u64::MAX),
                Wake::Toward(lit) if lit.is_wide() => (if lit.slot() % 2 == 0 { MIN } else { MAX }, u64::MAX),
                Wake::Toward(lit) => (ANY, !lit.bits()),
            };
            let condition = if let Wake::While(_, condition) = wake { condition } else { guard };
            let (subscriptions, bits_of_all) = &mut self.subscriptions[wake.var().index()];
            *bits_of_all |= 1 << (number % 64);
            let earlier = subscriptions.last_mut().filter(|last| last.propagator == number);
            repeats |= earlier.is_some();
            match earlier.filter(|_| !is_incremental) {
                Some(last) => {
                    (last.bits, last.events, last.condition) = (last.bits | bits, last.events | events, guard)
                }
                None => push_tightly(
                    subscriptions,
                    Subscription { bits, condition, propagator: number, position, events },
                ),
            }
        }
        let (wakes_itself, priority) = (repeats || !propagator.is_idempotent(), propagator.priority() as u8);
        self.waiting.statuses.push(Status {
            extra,
            is_queued: false,
            is_incremental,
            wakes_itself,
            priority,
        });
        self.waiting.push(number);
    }

    /// Returns the cell of the slack, unless the inequality is a precedence.
    fn watch(
        &mut self,
        propagator: u32,
        inequality: &Inequality,
        guard: Lit,
        domains: &mut Domains,
    ) -> Option<Cells> {
        let is_small = |var: SignedVar| {
            [var, var.negated()].iter().all(|&it| domains.lower_bound(it).unsigned_abs() < MOST_ADDED)
        };
        if let (&[(1, a), (1, b)], []) = (&inequality.terms[..], &inequality.weights[..])
            && is_small(a)
            && is_small(b)
            && inequality.bound.unsigned_abs() < MOST_ADDED.into()
        {
            for (source, target, hint) in [(b, a.negated(), 0), (a, b.negated(), 1)] {
                let precedence =
                    Precedence { shift: !inequality.bound as i64, guard, target, propagator, hint };
                push_tightly(
                    &mut self.occurrences[source.index()].get_or_insert_default().precedences,
                    precedence,
                );
            }
            return None;
        }
        let slack = domains.add_cells([-1i64 as u64]);
        for &(weight, var) in &inequality.terms {
            let watch = SlackWatch { weight, slack, propagator };
            push_tightly(&mut self.occurrences[var.index()].get_or_insert_default().terms, watch);
        }
        for &(weight, lit) in &inequality.weights {
            let watch = (lit, SlackWatch { weight, slack, propagator });
            push_tightly(&mut self.occurrences[lit.slot()].get_or_insert_default().lits, watch);
        }
        Some(slack)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        let propagator = self.waiting.by_priority.iter_mut().find_map(VecDeque::pop_front)?;
        self.waiting.statuses[propagator as usize].is_queued = false;
        Some(propagator)
    }

    /// What a propagator that is about to run has missed, if it is told.
    #[inline]
    pub fn changed(&self, propagator: u32) -> Option<&[u32]> {
        let status = self.waiting.statuses[propagator as usize];
        let inbox = status.is_incremental.then(|| &self.waiting.inboxes[status.extra as usize])?;
        inbox.is_complete.then_some(&inbox.positions)
    }

    /// Records that a propagator has run to its end or to a conflict, and the slack that it has set.
    #[inline]
    pub fn finish(&mut self, propagator: u32, slack: Option<i64>, domains: &mut Domains) {
        let status = self.waiting.statuses[propagator as usize];
        if status.is_incremental {
            let inbox = &mut self.waiting.inboxes[status.extra as usize];
            inbox.clear();
            inbox.is_complete = true;
        } else if let Some(slack) = slack.filter(|_| status.extra != NONE) {
            domains.put(Cells(status.extra), slack as u64);
        }
    }

    /// Queues a propagator again whose run was cut short by a limit.
    pub fn repeat(&mut self, propagator: u32) {
        let status = self.waiting.statuses[propagator as usize];
        if status.is_incremental {
            self.waiting.inboxes[status.extra as usize].is_complete = false;
        }
        self.waiting.push(propagator);
    }

    /// For backtracking, which always returns to a fixpoint.
    #[inline]
    pub fn clear(&mut self) {
        let Waiting { statuses, by_priority, inboxes } = &mut self.waiting;
        for waiting in by_priority.iter_mut().filter(|it| !it.is_empty()) {
            for propagator in waiting.drain(..) {
                let status = &mut statuses[propagator as usize];
                status.is_queued = false;
                if status.is_incremental {
                    inboxes[status.extra as usize].clear();
                }
            }
        }
    }

    #[inline]
    pub fn touch(&mut self, var: View) {
        self.touched |= self.subscriptions[var.index()].1;
    }

    /// Passes on that a wide variable has lost a value between its bounds. Returns the work done.
    pub fn pass_on_hole(&mut self, var: View, domains: &Domains) -> usize {
        self.touch(var);
        let subscriptions = &self.subscriptions[var.index()].0;
        self.waiting.wake(subscriptions, (ANY, u64::MAX), NONE, domains);
        subscriptions.len()
    }

    /// Passes on that the slot of `changed` has gone from `before` to `now`. A precedence may fail, with a false literal.
    #[inline]
    pub fn pass_on(
        &mut self,
        (changed, author): (Lit, u32),
        [before, now]: [u64; 2],
        domains: &mut Domains,
        work: &mut usize,
    ) -> Result<(), (Lit, Antecedent)> {
        let (var, slot) = (changed.var(), changed.slot());
        let (mut events, mut removed) = (ANY | (u8::from(domains.is_fixed(var)) * FIXED), u64::MAX);
        if changed.is_wide() {
            events |= if slot % 2 == 0 { MIN } else { MAX };
        } else {
            removed = before & !now;
            events |= (u8::from(removed & before.wrapping_neg() & before != 0) * MIN)
                | (u8::from(removed > now) * MAX);
        }
        self.touch(var);
        let subscriptions = &self.subscriptions[var.index()].0;
        *work += 4 + subscriptions.len();
        self.waiting.wake(subscriptions, (events, removed), author, domains);
        if self.occurrences[slot & !1].is_none() & self.occurrences[slot | 1].is_none() {
            return Ok(());
        }
        for &(lit, watch) in self.occurrences[slot].iter().flat_map(|it| &it.lits) {
            *work += 2;
            if lit.holds_in(now) & !lit.holds_in(before) {
                self.waiting.use_slack(watch, watch.weight, domains);
            }
        }
        for signed in
            [MIN, MAX].into_iter().filter(|end| events & end != 0).map(|end| SignedVar::of(var, end == MAX))
        {
            let Some(occurrences) = &self.occurrences[signed.index()] else { continue };
            let bound = signed.lower_bound_in(now);
            let rise = bound.saturating_sub(signed.lower_bound_in(before));
            *work += 2 * (occurrences.terms.len() + occurrences.precedences.len());
            for &watch in &occurrences.terms {
                self.waiting.use_slack(watch, watch.weight.saturating_mul(rise), domains);
            }
            occurrences.precedences.iter().try_for_each(|precedence| precedence.follow(bound, domains))?;
        }
        Ok(())
    }
}

impl Precedence {
    #[inline]
    fn follow(&self, bound: i64, domains: &mut Domains) -> Result<(), (Lit, Antecedent)> {
        let (Self { guard, target, propagator, hint, .. }, needed) = (*self, bound + self.shift);
        if domains.lower_bound(target) >= needed || domains.is_false(guard) {
            return Ok(());
        }
        match (domains.is_true(guard), needed > !domains.lower_bound(target.negated())) {
            (true, true) => return Err((target.at_least(needed), Antecedent::Lazy { propagator, hint })),
            (true, false) => domains.narrow(target.at_least(needed), Antecedent::Lazy { propagator, hint }),
            (false, true) => domains.narrow(!guard, Antecedent::Lazy { propagator, hint: OVERFULL }),
            (false, false) => {}
        }
        Ok(())
    }
}
