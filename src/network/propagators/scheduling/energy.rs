//! Time-table edge finding for cumulative (Vilím, 2011; Schutt and others, 2013): what the tasks must spend within a
//! stretch of time has to fit there, and a task that would not fit beside that starts later.

use super::task::{Task, TimeWindow};
use crate::network::propagators::prelude::*;

type Window = TimeWindow<i64>;

/// It adds strength to the time-table.
pub(crate) struct Energy {
    tasks: Vec<Task>,
    capacity: View,
    backoff: Backoff,
    windows: Vec<Window>,
    deadlines: Vec<i64>,
    /// For each window, the energy of all compulsory parts from its earliest start on.
    later: Vec<i64>,
}

impl Window {
    /// How long it runs within a stretch, wherever it starts.
    fn least_overlap(&self, from: i64, to: i64) -> i64 {
        self.length.min(to - from).min(self.earliest_end() - from).min(to - self.latest).max(0)
    }

    /// The length of its compulsory part before a time.
    #[inline]
    fn part_before(&self, time: i64) -> i64 {
        (self.earliest_end().min(time) - self.latest).max(0)
    }
}

impl Energy {
    /// `None` if an energy might overflow.
    pub fn new(tasks: &[Task], capacity: View, backoff: Backoff, domains: &Domains) -> Option<Self> {
        let vars = tasks.iter().flat_map(|task| [task.start, task.length, task.need]).chain([capacity]);
        let fits =
            vars.flat_map(|var| [domains.min(var), domains.max(var)]).all(|it| it.unsigned_abs() < 1 << 24);
        let (windows, deadlines, later) = Default::default();
        (fits && tasks.len() < 1 << 10).then(|| Self {
            tasks: tasks.to_vec(),
            capacity,
            backoff,
            windows,
            deadlines,
            later,
        })
    }

    fn push_starts(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let (capacity, Self { windows, deadlines, later, .. }) = (cx.max(self.capacity), &mut *self);
        windows.sort_unstable_by_key(|it| -it.earliest);
        let after = |time: i64| {
            windows.iter().map(|it| it.need * (it.part_before(i64::MAX) - it.part_before(time))).sum::<i64>()
        };
        later.clear();
        later.extend(windows.iter().map(|it| if it.earliest < it.latest { after(it.earliest) } else { 0 }));
        deadlines.clear();
        deadlines.extend(windows.iter().filter(|it| it.earliest < it.latest).map(Window::latest_end));
        deadlines.sort_unstable();
        deadlines.dedup();
        cx.spend(4 * windows.len() * deadlines.len());
        let mut found = smallvec::SmallVec::<[_; 4]>::new();
        for &to in &*deadlines {
            // The task that gains most within the stretch by starting at its earliest.
            let (mut energy, mut hungriest) = (-after(to), (0, usize::MAX));
            for (at, it) in windows.iter().enumerate().filter(|(_, it)| it.earliest < to.min(it.latest)) {
                let least = (to - it.latest).clamp(0, it.length);
                energy += it.need * (least - it.part_before(to));
                hungriest = hungriest.max((it.need * ((to - it.earliest).min(it.length) - least), at));
                let room = capacity * (to - it.earliest) - energy - later[at];
                if room < hungriest.0 {
                    found.push((it.earliest, to, if room < 0 { at } else { hungriest.1 }));
                    break;
                }
            }
        }
        found.into_iter().try_for_each(|(from, to, at)| self.push(self.windows[at], (from, to), capacity, cx))
    }

    /// Moves a task to where no more of it lies within a stretch than the others leave room for.
    fn push(
        &mut self,
        own: Window,
        (from, to): (i64, i64),
        capacity: i64,
        cx: &mut Propagation,
    ) -> Result<(), Halt> {
        let others = || {
            self.windows.iter().filter(|it| it.task != own.task).map(|it| (it, it.least_overlap(from, to)))
        };
        let room = capacity * (to - from) - others().map(|(it, overlap)| it.need * overlap).sum::<i64>();
        let most = room.div_euclid(own.need).max(-1);
        let later = own.starts_from(to - most, &self.tasks);
        if most >= own.length.min(to - own.earliest) || most >= 0 && cx.is_true(later) {
            return Ok(());
        }
        let (mut spare, mut facts) =
            (own.need * (most + 1) - room - 1, vec![self.capacity.at_most(capacity)]);
        for (it, overlap) in others() {
            match it.need * overlap {
                energy if energy <= spare => spare -= energy,
                _ => it.cite((from + overlap - it.length, Some(to - overlap)), &self.tasks, &mut facts),
            }
        }
        cx.spend(20 * self.windows.len());
        self.backoff.paid();
        if most < 0 {
            return cx.fail(Because::Of(&facts));
        }
        own.cite((from + most + 1 - own.length, None), &self.tasks, &mut facts);
        cx.set(later, Because::Of(&facts))
    }
}

impl Propagator for Energy {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        if !self.backoff.is_due() {
            return Ok(());
        }
        self.windows.clear();
        let present = (0..self.tasks.len()).filter(|&task| cx.is_true(self.tasks[task].present));
        self.windows.extend(present.map(|task| Window::of(task, &self.tasks, cx)).filter(Window::is_solid));
        self.push_starts(cx)?;
        self.windows.iter_mut().for_each(|window| *window = window.mirrored());
        self.push_starts(cx)
    }

    fn wakes(&self) -> Vec<Wake> {
        let wakes = |it: &Task| {
            [Wake::Bounds(it.start), Wake::Min(it.length), Wake::Min(it.need), Wake::Toward(it.present)]
        };
        self.tasks.iter().flat_map(wakes).chain([Wake::Max(self.capacity)]).collect()
    }

    fn priority(&self) -> Priority {
        Priority::Dearest
    }
}
