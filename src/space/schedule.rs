//! A timeline, cut into the stretches between its looks.

use smallvec::SmallVec;

use super::definition::{Moment, Space};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::sweep::gap::Gap;

/// A gap, and whether the timeline spells it out. A run reports the lengths of only those.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub gap: Gap,
    pub written: bool,
}

const ONE_MOVE: Leg = Leg { gap: Gap { min: 1, max: 1 }, written: false };

/// The steps of a space are its looks or, if there is none, the end of the run.
pub(super) struct Schedule {
    legs: Vec<Leg>,
    /// The legs are cut into those before each step, and then those after the last.
    /// Both are empty for a timeline of looks alone, which are one move apart.
    cuts: Vec<usize>,
    steps: usize,
    pub has_looks: bool,
    pub has_timeline: bool,
}

impl Schedule {
    pub fn new(timeline: Option<&[Moment]>) -> Self {
        if let Some(looks @ [_, ..]) = timeline.filter(|it| it.iter().all(|it| matches!(it, Moment::Look))) {
            return Self {
                legs: Vec::new(),
                cuts: Vec::new(),
                steps: looks.len(),
                has_looks: true,
                has_timeline: true,
            };
        }
        let (mut cuts, mut legs) = (vec![0], Vec::new());
        if timeline.is_none() {
            legs.push(Leg { gap: Gap::ANY, written: false });
        }
        for &moment in timeline.unwrap_or_default() {
            if let Moment::Gap(gap) = moment {
                legs.push(Leg { gap, written: true });
                continue;
            } else if cuts.len() > 1 && cuts.last() == Some(&legs.len()) {
                legs.push(ONE_MOVE);
            }
            cuts.push(legs.len());
        }
        let has_looks = cuts.len() > 1;
        cuts.extend(std::iter::repeat_n(legs.len(), if has_looks { 1 } else { 2 }));
        Self { legs, steps: cuts.len() - 2, cuts, has_looks, has_timeline: timeline.is_some() }
    }

    #[inline]
    pub fn steps(&self) -> usize {
        self.steps
    }

    #[inline]
    fn stretch(&self, step: usize) -> &[Leg] {
        match self.cuts.get(step..step + 2) {
            Some(cuts) => &self.legs[cuts[0]..cuts[1]],
            None if (1..self.steps).contains(&step) => &[ONE_MOVE],
            None => &[],
        }
    }

    fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.stretches().flatten()
    }

    /// The legs before each step, then those after the last.
    pub fn stretches(&self) -> impl DoubleEndedIterator<Item = &[Leg]> + ExactSizeIterator {
        (0..self.steps() + 1).map(|step| self.stretch(step))
    }

    #[inline(always)]
    pub fn gaps(&self, step: usize) -> SmallVec<[Gap; 2]> {
        match self.stretch(step) {
            [leg] => SmallVec::from_buf_and_len([leg.gap; 2], 1),
            legs => legs.iter().map(|leg| leg.gap).collect(),
        }
    }

    /// Whether a run can be in this state at a step, or after the last one can end in it.
    #[inline]
    pub fn admits(
        &self,
        space: &mut (impl Space + ?Sized),
        step: usize,
        state: &[u64],
        budget: &Budget,
    ) -> Result<bool> {
        match step {
            _ if step == self.steps() => space.is_goal(state, budget),
            _ if self.has_looks => space.fits(step, state, budget),
            _ => Ok(true),
        }
    }

    /// Of the lengths of all legs, those that a run reports.
    pub fn written(&self, lengths: Vec<u64>) -> Vec<u64> {
        self.legs().zip(lengths).filter(|(leg, _)| leg.written).map(|(_, length)| length).collect()
    }

    /// The lengths of all legs, from those that a run of so many moves reports.
    pub fn lengths(&self, written: &[u64], moves: u64) -> Result<Vec<u64>> {
        let gaps = self.legs().filter(|leg| leg.written).count();
        if written.len() != gaps {
            return Err(Error::new(format_args!("{} lengths are given for {gaps} gaps", written.len())));
        }
        let mut written = written.iter().copied();
        let length = |&Leg { gap, written: is_written }| match is_written.then(|| written.next()).flatten() {
            None => Ok(moves.clamp(gap.min, gap.max)),
            Some(length) if (gap.min..=gap.max).contains(&length) => Ok(length),
            Some(length) => {
                Err(Error::new(format_args!("a gap of {gap} moves is given the length {length}")))
            }
        };
        let lengths = self.legs().map(length).collect::<Result<Vec<_>>>()?;
        match lengths.iter().copied().fold(0, u64::saturating_add) {
            total if total == moves => Ok(lengths),
            total => {
                Err(Error::new(format_args!("the timeline takes {total} moves, but the run has {moves}")))
            }
        }
    }

    /// Given the lengths of all legs, how many moves come before each look.
    pub fn moves_to_looks(&self, lengths: &[u64]) -> Vec<u64> {
        let (mut moves, mut lengths) = (0, lengths.iter());
        let reach = |legs: &[Leg]| {
            moves += lengths.by_ref().take(legs.len()).sum::<u64>();
            moves
        };
        self.stretches().take(if self.has_looks { self.steps } else { 0 }).map(reach).collect()
    }

    /// The fewest and the most moves in a run.
    pub fn length(&self) -> (u128, u128) {
        if self.cuts.is_empty() {
            (self.steps as u128 - 1, self.steps as u128 - 1)
        } else {
            total(&self.legs)
        }
    }

    /// The moves before a step, in words.
    pub fn stretch_name(&self, step: usize) -> String {
        match total(self.stretch(step)) {
            _ if !self.has_timeline => "any number of moves".into(),
            (1, 1) => "1 move".into(),
            (min, max) if min == max => format!("{min} moves"),
            (min, max) => format!("{min} to {max} moves"),
        }
    }
}

fn total<'a>(legs: impl IntoIterator<Item = &'a Leg>) -> (u128, u128) {
    let add = |(min, max), leg: &Leg| (min + u128::from(leg.gap.min), max + u128::from(leg.gap.max));
    legs.into_iter().fold((0, 0), add)
}
