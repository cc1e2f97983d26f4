//! Time and memory limits, interrupts and progress, all polled from the loops that do the work.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::error::{Error, Kind, Result};
use crate::meter;

/// Units of work, each a few nanoseconds, between two looks at the clock.
const POLL_EVERY: u64 = 1 << 14;
/// The default limit is half of the machine's memory. Below this much, nobody asks what that is.
const SURELY_AVAILABLE: u64 = 32 << 20;
const FIRST_PROGRESS: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);

pub(crate) static INTERRUPTED: AtomicBool = AtomicBool::new(false);

static DEFAULT_MEMORY: LazyLock<u64> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let total = system.cgroup_limits().map_or(system.total_memory(), |group| group.total_memory);
    if total == 0 { 4 << 30 } else { total / 2 }
});

/// What each case may spend.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limits {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
    /// How many other cases share the memory.
    pub rivals: u64,
    pub show_progress: Option<fn(&str)>,
}

impl Limits {
    fn memory(&self) -> u64 {
        self.memory.unwrap_or_else(|| *DEFAULT_MEMORY) / (self.rivals + 1)
    }

    #[inline]
    pub fn allow(&self, bytes: u64) -> bool {
        (self.memory.is_none() && bytes < SURELY_AVAILABLE) || bytes <= self.memory()
    }
}

/// The time and memory left to one case.
///
/// The engine's parts keep to it by themselves. A plugin needs it only in a loop or an allocation
/// whose size comes from the input.
#[derive(Debug)]
pub struct Budget {
    limits: Limits,
    deadline: Option<Instant>,
    held_at_start: isize,
    work: Cell<u64>,
    next_poll: Cell<u64>,
    next_progress: Cell<Option<Instant>>,
    reached: Cell<(u64, &'static str)>,
}

impl Budget {
    #[inline]
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            deadline: limits.time.and_then(|time| Instant::now().checked_add(time)),
            held_at_start: meter::held(),
            work: Cell::new(0),
            next_poll: Cell::new(POLL_EVERY),
            next_progress: Cell::new(None),
            reached: Cell::new((0, "")),
        }
    }

    /// Accounts for `work` small steps, each of a few nanoseconds.
    ///
    /// # Errors
    /// When the time is up, too much memory is held, or the user has pressed Ctrl-C.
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
        let held = meter::held().wrapping_sub(self.held_at_start).max(0) as u64;
        if self.limits.allow(held.saturating_add(bytes as u64)) { Ok(()) } else { Err(self.out_of_memory()) }
    }

    /// Asks before one operation that cannot be stopped halfway.
    pub(crate) fn afford(&self, estimate: Duration) -> Result<()> {
        match self.time_left() {
            Some(left) if estimate > left => Err(self.out_of_time()),
            _ => Ok(()),
        }
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// For work that the answer can do without: the same memory, but only half of the time left.
    pub(crate) fn for_extras(&self) -> Self {
        let deadline = self.time_left().map(|left| Instant::now() + left / 2);
        Self { deadline, held_at_start: self.held_at_start, ..Self::new(self.limits) }
    }

    /// The work ticked so far. Unlike the time, it is the same on every machine.
    pub(crate) fn work(&self) -> u64 {
        self.work.get()
    }

    /// Records how far the work has got, such as `(1200, "states explored")`.
    #[inline]
    pub(crate) fn reached(&self, amount: usize, what: &'static str) {
        self.reached.set((amount as u64, what));
    }

    #[cold]
    pub(crate) fn poll(&self) -> Result<()> {
        if INTERRUPTED.load(Relaxed) {
            return Err(self.stop(Kind::Interrupted, "interrupted".into()));
        }
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(self.out_of_time());
        }
        self.reserve(0)?;
        self.next_poll.set(self.work.get().saturating_add(POLL_EVERY));
        if let Some(show) = self.limits.show_progress {
            match self.next_progress.get() {
                None => self.next_progress.set(Some(now + FIRST_PROGRESS)),
                Some(due) if now >= due => {
                    show(&self.progress());
                    self.next_progress.set(Some(now + PROGRESS_EVERY));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn progress(&self) -> String {
        match self.reached.get() {
            (_, "") => "at the start".into(),
            (amount, what) => format!("{amount} {what}"),
        }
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
        self.stop(Kind::Memory, format!("the memory limit of {size} was reached"))
            .help("raise --max-memory, which takes a size such as 512M")
    }

    fn stop(&self, kind: Kind, cause: String) -> Error {
        Error::of_kind(kind, format_args!("{cause} ({})", self.progress()))
    }
}

impl Default for Budget {
    /// No time limit, and half of the machine's memory.
    fn default() -> Self {
        Self::new(Limits::default())
    }
}
