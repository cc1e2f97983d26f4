//! Gaps on a ring or a line, where the image of a set is a window of shifts.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::base::set::{low_bits, occupied};
use crate::base::simd::vectorised;
use crate::sweep::gap::Gap;

#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub states: usize,
    pub wraps: bool,
}

impl Window {
    /// The gap as the lowest shift and a number of further ones. On a ring, no shift is negative.
    #[inline(always)]
    fn shifts(self, gap: Gap, forward: bool) -> (isize, usize) {
        let states = self.states as u64;
        let around = |steps: u64| if steps < states { steps } else { steps % states };
        let (near, far) = (gap.min.min(states), gap.max.min(states));
        let (first, more) = match (self.wraps, forward) {
            (true, true) => (around(gap.min) as isize, (gap.max - gap.min).min(states - 1)),
            (true, false) => ((states - around(gap.max)) as isize, (gap.max - gap.min).min(states - 1)),
            (false, true) => (near as isize, far - near),
            (false, false) => (-(far as isize), far - near),
        };
        (first, more as usize)
    }

    /// The image of `from`, in time linear in the words whatever the gap. The padding of its last word is undefined.
    #[inline]
    pub fn image<'r>(self, from: &[u64], gap: Gap, forward: bool, room: &'r mut Vec<u64>) -> &'r [u64] {
        room.clear();
        room.resize(from.len() + 3, 0);
        vectorised!(self.add_image(from, gap, forward, room));
        &room[1..=from.len()]
    }

    /// `into` has a spare word before its first state, and two after its last.
    #[inline(always)]
    fn add_image(self, from: &[u64], gap: Gap, forward: bool, into: &mut [u64]) {
        // Candidates soon gather in a few neighbouring words, and only those need any work.
        let (mut low, mut end) = (usize::MAX, 0);
        for (chunk, words) in from.chunks(64).enumerate() {
            if let occupied @ 1.. = occupied(words) {
                low = low.min(64 * chunk + occupied.trailing_zeros() as usize);
                end = 64 * chunk + occupied.ilog2() as usize + 1;
            }
        }
        let Some(from) = from.get(low..end) else { return };
        let ((first, more), states) = (self.shifts(gap, forward), self.states as isize);
        let around =
            |place: isize| select_unpredictable(self.wraps & (place >= states), place - states, place);
        let (mut place, step) =
            (around(64 * low as isize + first), if self.wraps && states < 64 { 64 % states } else { 64 });
        for word in widened(from, more) {
            if (-63..states).contains(&place) {
                let at = (place + 64) as usize;
                into[at / 64] |= word << (at % 64);
                into[at / 64 + 1] |= word >> 1 >> (63 - at % 64);
            }
            place = around(place + step);
        }
        if self.wraps {
            let (at, bit) = (self.states / 64 + 1, self.states % 64);
            let beyond = into[at] >> bit | into[at + 1] << 1 << (63 - bit);
            (0..64).step_by(self.states).for_each(|turn| into[1] |= beyond >> turn);
        }
    }

    /// The image of one state: a run, or two if it wraps.
    pub fn related(self, state: usize, gap: Gap, forward: bool) -> impl Iterator<Item = Range<usize>> {
        let (first, more) = self.shifts(gap, forward);
        let (start, states) = (state as isize + first, self.states as isize);
        let start = if self.wraps { start % states } else { start };
        let end = start + more as isize + 1;
        let wrapped = if self.wraps { end - states } else { 0 };
        let runs = [0..wrapped, start.max(0)..end.min(states)].into_iter().filter(|run| !run.is_empty());
        runs.map(|run| run.start as usize..run.end as usize)
    }
}

/// Extends every set bit by `more` places upward.
#[inline(always)]
fn widened(from: &[u64], more: usize) -> impl Iterator<Item = u64> {
    // Within a word, six doublings reach any width. Across words only the highest bit so far matters.
    let shifts: [usize; 6] =
        std::array::from_fn(|round| (more + 1).saturating_sub(1 << round).min(1 << round));
    let mut end = 0usize;
    (0..from.len() + more.div_ceil(64)).map(move |index| {
        let (bits, carried) =
            (from.get(index).copied().unwrap_or(0), low_bits(end.saturating_sub(index * 64)));
        end = select_unpredictable(bits == 0, end, index * 64 + 64 - bits.leading_zeros() as usize + more);
        carried | shifts.iter().fold(bits, |bits, shift| bits | bits << shift)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Random, StateSet};

    #[test]
    fn images_equal_single_shifts_on_the_vector_and_the_portable_path() {
        let mut random = Random::new(1);
        for _ in 0..3000 {
            let window = Window { states: 1 + random.below(300), wraps: random.chance(50) };
            let (states, forward, density) = (window.states, random.chance(50), 1 + random.below(12));
            let from = StateSet::of(states, (0..states).filter(|_| random.chance(density)));
            let (min, spread) = (random.below(400) as u64, [1, 8, 70, 400][random.below(4)]);
            let gap = Gap { min, max: min + random.below(spread) as u64 };

            let moved = from.iter().flat_map(|state| {
                (gap.min..=gap.max)
                    .map(move |by| state as i64 + if forward { by as i64 } else { -(by as i64) })
            });
            let moved = moved.map(|to| if window.wraps { to.rem_euclid(states as i64) } else { to });
            let expected = StateSet::of(
                states,
                moved.filter_map(|to| usize::try_from(to).ok().filter(|&to| to < states)),
            );

            let mut room = vec![0; from.words().len() + 3];
            window.add_image(from.words(), gap, forward, &mut room);
            for image in [room[1..].to_vec(), window.image(from.words(), gap, forward, &mut room).to_vec()] {
                assert_eq!(StateSet::from_words(image, states), expected, "{window:?} {gap:?} {forward}");
            }
            let related = from.iter().flat_map(|state| window.related(state, gap, forward)).flatten();
            assert_eq!(StateSet::of(states, related), expected);
        }
    }
}
