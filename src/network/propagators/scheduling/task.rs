//! Tasks, and their time windows as seen from either end of time.

use std::ops::{AddAssign, SubAssign};

use num_traits::{PrimInt, Signed};

use crate::network::propagators::prelude::*;

/// The numbers that a schedule is computed in: `i64` where nothing can overflow it, and otherwise `i128`.
pub(crate) trait Time:
    PrimInt + Signed + Default + AddAssign + SubAssign + From<i64> + Into<i128> + Send + 'static
{
}

impl Time for i64 {}
impl Time for i128 {}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Task {
    pub start: View,
    pub length: View,
    pub need: View,
    pub present: Lit,
}

pub(crate) fn fits_i64(tasks: &[Task], capacity: View, domains: &Domains) -> bool {
    let vars = tasks.iter().flat_map(|task| [task.start, task.length, task.need]).chain([capacity]);
    vars.flat_map(|var| [domains.min(var), domains.max(var)]).all(|bound| bound.unsigned_abs() < 1 << 36)
}

/// A task's earliest and latest start, with its least length and need. In a mirror, time runs the other way, so that
/// code for earliest starts also serves latest ends.
#[derive(Clone, Copy, Default)]
pub(super) struct TimeWindow<T> {
    pub task: u32,
    pub is_mirrored: bool,
    pub earliest: T,
    pub latest: T,
    pub length: T,
    pub need: T,
}

impl<T: Time> TimeWindow<T> {
    #[inline]
    pub fn of(task: usize, tasks: &[Task], domains: &Domains) -> Self {
        let Task { start, length, need, .. } = tasks[task];
        let [earliest, latest, length, need] =
            [domains.min(start), domains.max(start), domains.min(length), domains.min(need)].map(Into::into);
        Self { task: task as u32, is_mirrored: false, earliest, latest, length, need }
    }

    /// Whether it takes up something if it is present.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.length > T::zero() && self.need > T::zero()
    }

    #[inline]
    pub fn mirrored(self) -> Self {
        let (earliest, latest) = (-self.latest - self.length, -self.earliest - self.length);
        Self { earliest, latest, is_mirrored: !self.is_mirrored, ..self }
    }

    #[inline]
    pub fn earliest_end(&self) -> T {
        self.earliest + self.length
    }

    #[inline]
    pub fn latest_end(&self) -> T {
        self.latest + self.length
    }

    #[inline]
    pub fn starts_from(&self, time: T, tasks: &[Task]) -> Lit {
        let start = tasks[self.task as usize].start;
        if self.is_mirrored { start.at_most(-time - self.length) } else { start.at_least(time) }
    }

    /// Adds the facts that it starts from one time to another, and is as long and as needy as it is.
    #[inline]
    pub fn cite_bounds(&self, (from, to): (T, Option<T>), tasks: &[Task], facts: &mut Vec<Lit>) {
        facts.push(self.starts_from(from, tasks));
        facts.extend(to.map(|to| !self.starts_from(to + T::one(), tasks)));
        let Task { length, need, .. } = tasks[self.task as usize];
        let amounts = [(length, self.length), (need, self.need)].into_iter().filter(|it| it.0.index() > 0);
        facts.extend(amounts.map(|(var, least)| var.at_least(least)));
    }

    /// The same, and that it is present.
    #[inline]
    pub fn cite(&self, starts: (T, Option<T>), tasks: &[Task], facts: &mut Vec<Lit>) {
        self.cite_bounds(starts, tasks, facts);
        facts.extend(Some(tasks[self.task as usize].present).filter(|&it| it != Lit::TRUE));
    }
}
