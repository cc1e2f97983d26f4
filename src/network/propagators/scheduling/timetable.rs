//! Time-table propagation for cumulative: tasks are kept off the profile of the compulsory parts, with pointwise
//! explanations (Schutt and others, 2011). The profile is kept from run to run, until the search backtracks.

use super::task::{Task, Time, TimeWindow};
use crate::network::propagators::prelude::*;

/// The positions that each task has in the scope.
const WAKES_A_TASK: usize = 4;

/// No need can be negative.
pub(crate) struct Timetable<T> {
    tasks: Vec<Task>,
    capacity: View,
    /// For each task, its window as it was when its compulsory part last changed, if it has one.
    parts: Vec<Option<TimeWindow<T>>>,
    /// The times at which the compulsory need changes, in order, and by how much.
    events: Vec<(T, T)>,
    /// Stretches of time with the compulsory need in each, where that is not 0.
    profile: Vec<(T, T, T)>,
    peak: T,
    /// The profile's number. Once backtracking has put an earlier one into the cell, it is out of date.
    version: u64,
    current: Cells,
    facts: Vec<Lit>,
}

impl<T: Time> TimeWindow<T> {
    fn events(&self) -> [(T, T); 2] {
        [(self.latest, self.need), (self.earliest_end(), -self.need)]
    }

    fn covers(&self, time: T) -> bool {
        self.latest <= time && time < self.earliest_end()
    }
}

impl<T: Time> Timetable<T> {
    pub fn new(tasks: Vec<Task>, capacity: View, domains: &mut Domains) -> Self {
        let ((events, profile, peak, version, facts), parts) = (Default::default(), vec![None; tasks.len()]);
        Self {
            tasks,
            capacity,
            parts,
            events,
            profile,
            peak,
            version,
            current: domains.add_cells([0]),
            facts,
        }
    }

    fn part(&self, task: usize, domains: &Domains) -> Option<TimeWindow<T>> {
        let window = TimeWindow::of(task, &self.tasks, domains);
        (window.covers(window.latest) && window.is_solid() && domains.is_true(self.tasks[task].present))
            .then_some(window)
    }

    /// Brings the compulsory parts up to date. Returns the times between which they have grown, if they have.
    fn update_parts(&mut self, changed: Option<&[u32]>, domains: &Domains) -> Option<(T, T)> {
        let Some(changed) = changed else {
            (0..self.tasks.len()).for_each(|task| self.parts[task] = self.part(task, domains));
            self.events.clear();
            self.events.extend(self.parts.iter().flatten().flat_map(TimeWindow::events));
            self.events.sort_unstable_by_key(|event| event.0);
            return Some((T::min_value(), T::max_value()));
        };
        let mut grown = None;
        for task in changed.iter().map(|&position| position as usize / WAKES_A_TASK) {
            let (Some(new), old) = (self.part(task, domains), self.parts[task].map(|old| old.events()))
            else {
                continue;
            };
            if old == Some(new.events()) {
                continue;
            }
            for event in old.into_iter().flatten() {
                let first = self.events.partition_point(|it| it.0 < event.0);
                self.events
                    .remove(first + self.events[first..].iter().position(|&it| it == event).unwrap_or(0));
            }
            for event in new.events() {
                self.events.insert(self.events.partition_point(|it| it.0 < event.0), event);
            }
            let (from, to) = grown.unwrap_or((new.latest, new.earliest_end()));
            (self.parts[task], grown) = (Some(new), Some((from.min(new.latest), to.max(new.earliest_end()))));
        }
        grown
    }

    /// Draws the profile from the events, and raises the capacity to its peak.
    fn draw_profile(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        self.profile.clear();
        let mut height = T::zero();
        for pair in self.events.windows(2) {
            height += pair[0].1;
            if pair[0].0 < pair[1].0 && height > T::zero() {
                self.profile.push((pair[0].0, pair[1].0, height));
            }
        }
        self.version += 1;
        cx.put(self.current, self.version);
        cx.spend(2 * self.events.len());
        let (from, to, peak) = self.profile.iter().copied().max_by_key(|it| it.2).unwrap_or_default();
        self.peak = peak;
        let (middle, height) =
            (from + ((to - from) >> 1), peak.min(T::one() + cx.max(self.capacity).into()).max(T::zero()));
        if height <= cx.min(self.capacity).into() {
            return Ok(());
        }
        self.facts.clear();
        self.cite_crowd((middle, middle), peak, height - T::one());
        cx.set(self.capacity.at_least(height), Because::Of(&self.facts))
    }

    /// Cites tasks that need more than `room` at every moment from `first` to `last`, where the profile has this
    /// height. What they need beyond that is spent on leaving some out.
    fn cite_crowd(&mut self, (first, last): (T, T), height: T, room: T) {
        let mut spare = height - room - T::one();
        for part in self.parts.iter().flatten().filter(|it| it.covers(first)) {
            if part.need <= spare {
                spare -= part.need;
            } else {
                part.cite((last + T::one() - part.length, Some(first)), &self.tasks, &mut self.facts);
            }
        }
    }

    /// Moves a task's earliest start past the stretches that have no room for it. One that may be absent is not moved,
    /// but is absent if it would be moved out of its window.
    fn push_start(&mut self, window: TimeWindow<T>, cx: &mut Propagation) -> Result<(), Halt> {
        let (capacity, one, count): (T, T, usize) =
            (cx.max(self.capacity).into(), T::one(), self.profile.len());
        let (present, own) = (self.tasks[window.task as usize].present, self.parts[window.task as usize]);
        let unmirrored = |(first, last): (T, T)| {
            if window.is_mirrored { (-last - one, -first - one) } else { (first, last) }
        };
        let (mut start, is_optional) = (window.earliest, !cx.is_true(present));
        let passed = match window.is_mirrored {
            true => count - self.profile.partition_point(|it| it.0 < -start),
            false => self.profile.partition_point(|it| it.1 <= start),
        };
        self.facts.clear();
        for stretch in passed..count {
            let (from, to, height) =
                self.profile[if window.is_mirrored { count - 1 - stretch } else { stretch }];
            let is_own = own.is_some_and(|own| own.covers(from));
            let (from, to) = if window.is_mirrored { (-to, -from) } else { (from, to) };
            cx.spend(1);
            if from >= start + window.length {
                break;
            }
            while start < to && height + window.need > capacity && !is_own {
                // A reason about one moment is the most reusable, but a long stretch is passed in one step.
                let first = (to - one).min(start + window.length - one);
                let last = if to - first > window.length << 3 { to - one } else { first };
                self.cite_crowd(unmirrored((first, last)), height, capacity - window.need);
                self.facts.push(self.capacity.at_most(capacity));
                cx.tick(self.tasks.len() + 20)?;
                start = last + one;
                if !is_optional {
                    window.cite((first + one - window.length, None), &self.tasks, &mut self.facts);
                    cx.set(window.starts_from(start, &self.tasks), Because::Of(&self.facts))?;
                    self.facts.clear();
                } else if start > window.latest {
                    window.cite_bounds((window.earliest, Some(last)), &self.tasks, &mut self.facts);
                    return cx.set(!present, Because::Of(&self.facts));
                }
            }
        }
        Ok(())
    }

    /// Looks at one task, if one of its extreme positions meets these times.
    #[inline]
    fn sweep(&mut self, task: usize, (from, to): (T, T), cx: &mut Propagation) -> Result<(), Halt> {
        let Task { start, present, .. } = self.tasks[task];
        if cx.is_false(present) || cx.is_fixed(start) && cx.is_true(present) {
            return Ok(());
        }
        let window = TimeWindow::<T>::of(task, &self.tasks, cx);
        if !window.is_solid() || window.need + self.peak <= cx.max(self.capacity).into() {
            return Ok(());
        } else if !cx.is_true(present) {
            return if window.earliest < to && from < window.latest_end() {
                self.push_start(window, cx)
            } else {
                Ok(())
            };
        }
        if window.earliest < to && from < window.earliest_end() {
            self.push_start(window, cx)?;
        }
        if window.latest < to && from < window.latest_end() {
            self.push_start(window.mirrored(), cx)
        } else {
            Ok(())
        }
    }

    /// A task that needs more than the whole capacity must be absent or empty.
    fn limit_need(&self, task: usize, cx: &mut Propagation) -> Result<(), Halt> {
        let (Task { length, need, present, .. }, most) = (self.tasks[task], cx.max(self.capacity));
        if cx.max(need) <= most {
            return Ok(());
        }
        let conditions = [length.at_least(1), !need.at_most(most), present];
        match conditions.iter().filter(|&&it| !cx.is_true(it)).count() {
            0 | 1 => {
                let open = conditions.iter().position(|&it| !cx.is_true(it)).unwrap_or(0);
                let mut facts = conditions;
                facts[open] = self.capacity.at_most(most);
                cx.set(!conditions[open], Because::Of(&facts))
            }
            _ => Ok(()),
        }
    }
}

impl<T: Time> Propagator for Timetable<T> {
    fn wakes(&self) -> Vec<Wake> {
        let wakes = |it: &Task| {
            [Wake::Bounds(it.start), Wake::Min(it.length), Wake::Min(it.need), Wake::Toward(it.present)]
        };
        self.tasks.iter().flat_map::<[_; WAKES_A_TASK], _>(wakes).chain([Wake::Max(self.capacity)]).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let of_capacity = (WAKES_A_TASK * self.tasks.len()) as u32;
        let changed =
            cx.changed.filter(|it| cx.get(self.current) == self.version && !it.contains(&of_capacity));
        let moved = || changed.into_iter().flatten().map(|&position| position as usize / WAKES_A_TASK);
        cx.set(self.capacity.at_least(0), Because::Of(&[]))?;
        moved()
            .chain((0..self.tasks.len()).filter(|_| changed.is_none()))
            .try_for_each(|task| self.limit_need(task, cx))?;
        cx.spend(changed.map_or(12 * self.tasks.len(), |it| 12 * it.len()));
        if let Some(grown) = self.update_parts(changed, cx) {
            self.draw_profile(cx)?;
            cx.spend(4 * self.tasks.len());
            (0..self.tasks.len()).try_for_each(|task| self.sweep(task, grown, cx))?;
        }
        moved().try_for_each(|task| self.sweep(task, (T::min_value(), T::max_value()), cx))
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    fn is_incremental(&self) -> bool {
        true
    }
}
