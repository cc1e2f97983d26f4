//! Limits on time, work and memory, cancelling and progress, all polled from the loops that do the work.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde_json::Value;
use web_time::Instant;

use super::error::{Error, Kind, Result};
use super::params::Params;
use super::progress::{Aim, Progress, Watcher};
use super::{machine, meter};

/// Units of work, each a few nanoseconds, between two looks at the clock.
const POLL_EVERY: u64 = 1 << 14;
/// Below this much, nobody asks what the machine has.
const SURELY_AVAILABLE: u64 = 2 << 20;
const FIRST_PROGRESS: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);
const LEAST_GRACE: Duration = Duration::from_millis(100);

/// What each case may spend.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    pub time: Option<Duration>,
    pub work: Option<u64>,
    pub memory: Option<u64>,
    /// How many other cases share the memory.
    pub rivals: u64,
}

impl Limits {
    fn memory(&self) -> u64 {
        self.memory.map_or_else(machine::default_memory, |asked| asked.min(machine::most_memory()))
    }

    /// A twelfth is kept back for what the meter cannot see: the program, and holes between blocks.
    #[inline]
    pub fn allow(&self, bytes: u64) -> bool {
        (self.memory.is_none() && bytes < SURELY_AVAILABLE)
            || bytes.saturating_add(bytes / 11) <= self.memory() / (self.rivals + 1)
    }
}

/// Stops work from another thread. Its clones stop the same work.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Signals>);

#[derive(Debug, Default)]
struct Signals {
    is_cancelled: AtomicBool,
    /// How many stopped cases are writing out what they have found.
    writing: AtomicUsize,
}

impl Cancel {
    /// Makes the cases under way `unknown`, and leaves the later ones unread. It cannot be undone.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Whether a stopped case is still writing out what it has found, which is worth waiting for.
    pub(crate) fn is_writing(&self) -> bool {
        self.0.writing.load(Relaxed) > 0
    }
}

/// The time and memory left to one case.
///
/// The engine's parts keep to it by themselves. A plugin needs it only in a loop or an allocation
/// whose size comes from the input. By default it has no time limit, and half of the memory.
#[derive(Debug)]
pub struct Budget {
    limits: Limits,
    params: Option<Arc<Params>>,
    cancel: Option<Cancel>,
    watcher: Option<Watcher>,
    deadline: Option<Instant>,
    held_at_start: isize,
    /// The time and the bytes that went into the case before it began.
    charged: Cell<(Duration, u64)>,
    work: Cell<u64>,
    next_poll: Cell<u64>,
    next_progress: Cell<Option<Instant>>,
    reached: Cell<(usize, &'static str)>,
    standing: Cell<(Option<i64>, Option<i64>)>,
    aim: Cell<Aim>,
    is_patient: Cell<bool>,
    /// The incumbent that the watcher is yet to hear of.
    solution: RefCell<(Option<Value>, Option<String>)>,
}

/// Lasts as long as a budget's [patience](Budget::patience).
pub(crate) struct Patience<'b>(&'b Budget);

impl Drop for Patience<'_> {
    fn drop(&mut self) {
        self.0.is_patient.set(false);
        self.0.next_poll.set(0);
    }
}

impl Budget {
    pub(crate) fn new(limits: Limits, cancel: Option<Cancel>, watcher: Option<Watcher>) -> Self {
        let (deadline, held_at_start, work, next_poll, next_progress, reached, standing) = Default::default();
        let mut budget = Self {
            limits,
            params: None,
            cancel,
            watcher,
            deadline,
            held_at_start,
            charged: Cell::default(),
            work,
            next_poll,
            next_progress,
            reached,
            standing,
            aim: Cell::default(),
            is_patient: Cell::default(),
            solution: RefCell::default(),
        };
        budget.restart();
        budget
    }

    pub(crate) fn with_params(self, params: Option<Arc<Params>>) -> Self {
        Self { params, ..self }
    }

    /// The tuning numbers travel with the budget, as that reaches every method.
    #[inline]
    pub(crate) fn params(&self) -> &Params {
        self.params.as_deref().unwrap_or(&Params::DEFAULT)
    }

    /// Starts afresh, for another case.
    #[inline]
    pub(crate) fn restart(&mut self) {
        self.deadline = self.limits.time.and_then(|time| Instant::now().checked_add(time));
        self.held_at_start = meter::held();
        (self.charged, self.work, self.next_progress, self.reached, self.standing) = Default::default();
        (self.aim, self.is_patient) = Default::default();
        self.next_poll.set(self.limits.work.map_or(POLL_EVERY, |most| most.min(POLL_EVERY)));
    }

    /// Counts what a caller spent on the case's data.
    pub(crate) fn charge(&self, time: Duration, bytes: u64) -> Result<()> {
        self.charged.set((time, bytes));
        self.poll()
    }

    fn deadline(&self) -> Option<Instant> {
        self.deadline.map(|deadline| deadline.checked_sub(self.charged.get().0).unwrap_or_else(Instant::now))
    }

    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    /// Says which case the progress is that of.
    #[inline]
    pub(crate) fn number_case(&mut self, case: u64) {
        self.watcher.iter_mut().for_each(|watcher| watcher.case = case);
    }

    /// A budget for a second try at a case, with all of the memory and the time that the first try left.
    pub(crate) fn alone(&self, time_left: Option<Duration>) -> Self {
        let deadline = time_left.and_then(|left| Instant::now().checked_add(left));
        Self { deadline, ..self.sibling(Limits { rivals: 0, ..self.limits }) }
    }

    /// A budget for work that the answer can do without: the same memory, but half of the time and work left.
    pub(crate) fn for_extras(&self) -> Self {
        let deadline = self.time_left().map(|left| Instant::now() + left / 2);
        let work = self.limits.work.map(|most| most.saturating_sub(self.work()) / 2);
        Self { deadline, held_at_start: self.held_at_start, ..self.sibling(Limits { work, ..self.limits }) }
    }

    /// About a second's work, for a hook that is given no budget but evaluates what a user wrote.
    pub fn brief() -> Self {
        Self::default().capped(200_000_000)
    }

    pub(crate) fn capped(mut self, work: u64) -> Self {
        self.limits.work = Some(self.limits.work.map_or(work, |most| most.min(work)));
        self
    }

    /// A budget for keeping what a stopped case has found: a little more work, whatever stopped it.
    pub(crate) fn for_salvage(&self, work: u64) -> Self {
        Self::new(Limits { time: None, work: Some(work), ..self.limits }, None, None)
            .with_params(self.params.clone())
    }

    /// Runs the writing of what a stopped case has found. Only the memory limit holds for it.
    pub(crate) fn write_out<T>(&self, write: impl FnOnce(&Self) -> T) -> T {
        let limits = Limits { time: None, work: None, ..self.limits };
        let writing = self.cancel.as_ref().map(|cancel| &cancel.0.writing);
        writing.inspect(|it| _ = it.fetch_add(1, Relaxed));
        let written = write(&Self { held_at_start: self.held_at_start, ..Self::new(limits, None, None) });
        writing.inspect(|it| _ = it.fetch_sub(1, Relaxed));
        written
    }

    /// While the result lives, no limit on time or work cuts anything short, though all counts toward them.
    pub(crate) fn patience(&self) -> Patience<'_> {
        self.is_patient.set(true);
        Patience(self)
    }

    /// How long writing out may take, if the time is limited.
    pub(crate) fn grace(&self) -> Option<Duration> {
        self.limits.time.map(|time| (time / 2).max(LEAST_GRACE))
    }

    /// For one of so many threads that work on this case, to be made there. It has its part of the memory.
    /// Its time ends with `stop`, since the thread that waits for it watches the clock.
    pub(crate) fn share(&self, workers: usize, stop: Cancel) -> impl FnOnce() -> Self + Send + use<> {
        let (work, rivals) = (self.limits.work, (self.limits.rivals + 1) * workers as u64 - 1);
        let limits = Limits {
            time: None,
            work: work.map(|most| most.saturating_sub(self.work())),
            rivals,
            ..self.limits
        };
        let params = self.params.clone();
        move || Self::new(limits, Some(stop), None).with_params(params)
    }

    /// Whether other cases share the memory.
    pub(crate) fn has_rivals(&self) -> bool {
        self.limits.rivals > 0
    }

    pub(crate) fn limits_effort(&self) -> bool {
        self.limits.time.is_some() || self.limits_work()
    }

    pub(crate) fn limits_work(&self) -> bool {
        self.limits.work.is_some()
    }

    #[inline]
    pub(crate) fn held(&self) -> u64 {
        meter::held().wrapping_sub(self.held_at_start).max(0) as u64 + self.charged.get().1
    }

    fn sibling(&self, limits: Limits) -> Self {
        Self::new(limits, self.cancel.clone(), self.watcher.clone()).with_params(self.params.clone())
    }

    /// Accounts for `work` small steps, each of a few nanoseconds.
    ///
    /// # Errors
    /// When the time or the work is used up, too much memory is held, or the case is cancelled.
    #[inline]
    pub fn tick(&self, work: usize) -> Result<()> {
        let done = self.work.get().saturating_add(work as u64);
        self.work.set(done);
        if done >= self.next_poll.get() { self.poll() } else { Ok(()) }
    }

    /// Asks before allocating `bytes` more.
    ///
    /// # Errors
    /// When they would not fit in the memory limit.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if self.limits.allow(self.held().saturating_add(bytes as u64)) {
            Ok(())
        } else {
            Err(self.out_of_memory())
        }
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline().map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The work ticked so far. Unlike the time, it is the same on every machine.
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// Records how far the work has got, such as `(1200, "state explored")`. The first word gets its plural.
    #[inline]
    pub(crate) fn reached(&self, amount: usize, what: &'static str) {
        self.reached.set((amount, what));
    }

    /// Records the best cost so far and the proved bound.
    #[inline]
    pub(crate) fn improved(&self, incumbent: Option<i64>, bound: Option<i64>) {
        let (Aim { is_least, gap, .. }, known) = (self.aim.get(), self.standing.get());
        let better = |new: Option<i64>, old: Option<i64>, is_lower| match is_least {
            Some(is_least) => {
                new.into_iter().chain(old).reduce(if is_least == is_lower { i64::min } else { i64::max })
            }
            None => new,
        };
        let standing = (better(incumbent, known.0, true), better(bound, known.1, false));
        if self.standing.replace(standing) != standing {
            self.watcher.iter().filter(|watcher| watcher.is_eager).for_each(|watcher| self.tell(watcher));
            gap.inspect(|_| self.next_poll.set(0));
        }
    }

    /// Keeps an incumbent for the watcher, which hears of it with its cost.
    pub(crate) fn attach(&self, solution: Option<Value>, plan: Option<String>) {
        self.solution.replace((solution, plan));
    }

    pub(crate) fn aim(&self) -> Aim {
        self.aim.get()
    }

    /// Turns to another cost. With `percent`, any solution will do once so much of the time or work left is used.
    pub(crate) fn take_aim(&self, aim: Aim, percent: Option<u32>) {
        let time = percent.zip(self.time_left()).map(|(percent, left)| Instant::now() + left / 100 * percent);
        let work = percent
            .zip(self.limits.work)
            .map(|(percent, most)| self.work() + most.saturating_sub(self.work()) / 100 * u64::from(percent));
        self.aim.set(Aim { leave_at: (time, work), ..aim });
        self.standing.take();
    }

    #[cold]
    fn tell(&self, watcher: &Watcher) {
        let ((incumbent, bound), Aim { places, priority, .. }) = (self.standing.get(), self.aim.get());
        let (case, (solution, plan)) = (watcher.case, self.solution.take());
        (watcher.watch.0)(Progress {
            case,
            incumbent,
            bound,
            places,
            priority,
            solution,
            plan,
            ..self.progress()
        });
    }

    /// Fails if the incumbent is good enough, by the gap or for the time being.
    fn check_aim(&self, now: Instant) -> Result<()> {
        let (Aim { gap, leave_at: (time, work), .. }, (Some(cost), bound)) =
            (self.aim.get(), self.standing.get())
        else {
            return Ok(());
        };
        match gap.filter(|gap| bound.is_some_and(|bound| gap.is_met(cost, bound))) {
            Some(gap) => {
                Err(Error::of_kind(Kind::Gap, format_args!("the gap of {gap} was reached"))
                    .help("lower --gap"))
            }
            None if time.is_some_and(|it| now >= it) || work.is_some_and(|it| self.work() >= it) => {
                Err(Error::of_kind(Kind::Turn, "the turn of this priority is over"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.watcher.is_some()
    }

    fn progress(&self) -> Progress {
        let (amount, what) = self.reached.get();
        Progress { amount: amount as u64, what, ..Progress::default() }
    }

    #[cold]
    pub(crate) fn poll(&self) -> Result<()> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            return Err(self.stop(Kind::Interrupted, "interrupted".into()));
        }
        let (now, most_work) = (Instant::now(), self.limits.work.unwrap_or(u64::MAX));
        if self.is_patient.get() {
            self.next_poll.set(self.work().saturating_add(POLL_EVERY));
            return self.reserve(0);
        }
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            return Err(self.out_of_time());
        }
        if self.limits.work.is_some() && self.work() >= most_work {
            let cause = format!("the work limit of {most_work} was reached");
            return Err(self.stop(Kind::Time, cause).help("raise --work-limit"));
        }
        self.reserve(0)?;
        self.check_aim(now)?;
        self.next_poll.set(self.work().saturating_add(POLL_EVERY).min(most_work));
        if let Some(watcher) = &self.watcher {
            match self.next_progress.get() {
                None if watcher.is_eager => self.next_progress.set(Some(now + PROGRESS_EVERY)),
                None => self.next_progress.set(Some(now + FIRST_PROGRESS)),
                Some(due) if now >= due => {
                    self.tell(watcher);
                    self.next_progress.set(Some(now + PROGRESS_EVERY));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn out_of_time(&self) -> Error {
        let seconds = self.limits.time.unwrap_or_default().as_secs_f64();
        self.stop(Kind::Time, format!("the time limit of {seconds} s was reached")).help("raise --time-limit")
    }

    #[cold]
    pub(crate) fn out_of_memory(&self) -> Error {
        let size = match self.limits.memory() {
            bytes @ ..0x10_0000 => format!("{bytes} bytes"),
            bytes => format!("{} MiB", (bytes as f64 / 10_485.76).round() / 100.0),
        };
        let help = if self.limits.memory() < machine::most_memory() {
            "raise --max-memory, which takes a size such as 512M"
        } else {
            "that is all that the machine, the process's control group and its `ulimit` leave for a case"
        };
        self.stop(Kind::Memory, format!("the memory limit of {size} was reached")).help(help)
    }

    fn stop(&self, kind: Kind, cause: String) -> Error {
        Error::of_kind(kind, format_args!("{cause} ({})", self.progress()))
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::default(), None, None)
    }
}
