//! A timeline, cut into the stretches between its looks.

use super::definition::{Moment, Space};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::sweep::gap::Gap;

/// A gap, and whether the timeline spells it out. A run reports the lengths of only those.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub gap: Gap,
    pub written: bool,
}

/// The steps of a space are its looks or, if there is none, the end of the run.
pub(super) struct Schedule {
    /// The legs before each step, then those after the last.
    pub stretches: Vec<Vec<Leg>>,
    pub has_looks: bool,
    pub has_timeline: bool,
}

impl Schedule {
    pub fn new(timeline: Option<&[Moment]>) -> Self {
        let unwritten = |gap| Leg { gap, written: false };
        let (mut stretches, mut legs) = (Vec::new(), Vec::new());
        if timeline.is_none() {
            legs.push(unwritten(Gap::ANY));
        }
        for &moment in timeline.unwrap_or_default() {
            match moment {
                Moment::Gap(gap) => legs.push(Leg { gap, written: true }),
                Moment::Look if legs.is_empty() && !stretches.is_empty() => {
                    stretches.push(vec![unwritten(Gap::exactly(1))]);
                }
                Moment::Look => stretches.push(std::mem::take(&mut legs)),
            }
        }
        let has_looks = !stretches.is_empty();
        stretches.push(legs);
        if !has_looks {
            stretches.push(Vec::new());
        }
        Self { stretches, has_looks, has_timeline: timeline.is_some() }
    }

    pub fn steps(&self) -> usize {
        self.stretches.len() - 1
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
        let legs = self.stretches.iter().flatten();
        legs.zip(lengths).filter(|(leg, _)| leg.written).map(|(_, length)| length).collect()
    }

    /// The fewest and the most moves in a run.
    pub fn length(&self) -> (u128, u128) {
        total(self.stretches.iter().flatten())
    }

    /// The moves before a step, in words.
    pub fn stretch_name(&self, step: usize) -> String {
        match total(&self.stretches[step]) {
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
