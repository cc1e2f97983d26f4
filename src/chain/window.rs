//! Gaps on a ring or a line, where the image of a set is a window of shifts.

use std::ops::Range;

use super::Gap;
use crate::set::{low_bits, or_shifted_down, or_shifted_up};
use crate::simd::vectorised;

#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub states: usize,
    pub wraps: bool,
}

impl Window {
    /// The gap as a first shift and a number of further ones, both at most `states`.
    /// Backward on a ring, that is the equivalent forward window.
    #[inline(always)]
    fn shifts(self, gap: Gap, forward: bool) -> (usize, usize) {
        let states = self.states as u64;
        let (first, more) = match (self.wraps, forward) {
            (true, true) => (gap.min % states, gap.max - gap.min),
            (true, false) => (states - gap.max % states, gap.max - gap.min),
            (false, _) => (gap.min.min(states), gap.max - gap.min),
        };
        (first as usize, more.min(states - 1) as usize)
    }

    /// Writes the image of `from` into `into`, in time linear in the words whatever the gap.
    /// The padding of the last word is left undefined.
    #[inline]
    pub fn image(self, from: &[u64], gap: Gap, forward: bool, scratch: &mut [u64], into: &mut [u64]) {
        if self.states > 0 {
            vectorised!(self.image_inline(from, gap, forward, scratch, into));
        }
    }

    #[inline(always)]
    fn image_inline(self, from: &[u64], gap: Gap, forward: bool, scratch: &mut [u64], into: &mut [u64]) {
        let (first, more) = self.shifts(gap, forward);
        if !self.wraps && !forward {
            // Mirrored, a backward window is a forward one.
            into.iter_mut().zip(from.iter().rev()).for_each(|(word, from)| *word = from.reverse_bits());
            widen(into, more, scratch);
            scratch.reverse();
            scratch.iter_mut().for_each(|word| *word = word.reverse_bits());
            into.fill(0);
            return or_shifted_down(into, scratch, first);
        }
        let end = widen(from, more, scratch);
        into.fill(0);
        if self.wraps {
            let overhang = end.saturating_sub(self.states);
            for (index, word) in scratch.iter_mut().take(overhang.div_ceil(64)).enumerate() {
                *word |= low_bits(overhang - index * 64);
            }
            scratch[from.len() - 1] &= !0 >> (self.states.wrapping_neg() % 64);
            or_shifted_down(into, scratch, self.states - first);
        }
        or_shifted_up(into, scratch, first);
    }

    /// The image of one state: a run, or two if it wraps.
    pub fn related(self, state: usize, gap: Gap, forward: bool) -> impl Iterator<Item = Range<usize>> {
        let (first, more) = self.shifts(gap, forward);
        let runs = match (self.wraps, forward) {
            (true, _) => {
                let start = (state + first) % self.states;
                let end = start + more + 1;
                [0..end.saturating_sub(self.states), start..end.min(self.states)]
            }
            (false, true) => [0..0, state + first..(state + first + more + 1).min(self.states)],
            (false, false) => [0..0, state.saturating_sub(first + more)..(state + 1).saturating_sub(first)],
        };
        runs.into_iter().filter(|run| !run.is_empty())
    }
}

/// Extends every set bit by `more` places upward, and returns the position just past the highest.
#[inline(always)]
fn widen(from: &[u64], more: usize, into: &mut [u64]) -> usize {
    // Across words only the highest bit so far matters.
    let mut end = 0usize;
    for (index, (word, &bits)) in into.iter_mut().zip(from).enumerate() {
        *word = low_bits(end.saturating_sub(index * 64));
        let own_end = index * 64 + 64 - bits.leading_zeros() as usize + more;
        end = std::hint::select_unpredictable(bits == 0, end, own_end);
    }
    // Within a word, six doublings reach any width.
    let shifts: [usize; 6] =
        std::array::from_fn(|round| (more + 1).saturating_sub(1 << round).min(1 << round));
    for (word, &bits) in into.iter_mut().zip(from) {
        *word |= shifts.iter().fold(bits, |bits, shift| bits | bits << shift);
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Random, StateSet};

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

            for image in [Window::image, Window::image_inline] {
                let (mut scratch, mut into) = (from.words().to_vec(), from.words().to_vec());
                image(window, from.words(), gap, forward, &mut scratch, &mut into);
                assert_eq!(StateSet::from_words(into, states), expected, "{window:?} {gap:?} {forward}");
            }
            let related = from.iter().flat_map(|state| window.related(state, gap, forward)).flatten();
            assert_eq!(StateSet::of(states, related), expected);
        }
    }
}
