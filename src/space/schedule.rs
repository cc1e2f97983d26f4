//! A timeline, cut into the stretches between its looks.

use super::Moment;
use crate::chain::Gap;

/// A gap, and whether the timeline spells it out. A run reports the lengths of only those.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub gap: Gap,
    pub written: bool,
}

/// What a state must pass at a step, or at the end of the run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    Look(usize),
    /// The step that stands for the end of a run without looks. Every state passes.
    Unobserved,
    Goal,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Leg(Leg),
    Test(Test),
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
            legs.push(unwritten(Gap { min: 0, max: u64::MAX }));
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

    /// All that a run goes through, in order.
    pub fn stages(&self) -> Vec<Stage> {
        let stretches = self.stretches.iter().enumerate();
        let stages = stretches.flat_map(|(step, legs)| {
            legs.iter().copied().map(Stage::Leg).chain([Stage::Test(self.test(step))])
        });
        stages.collect()
    }

    pub fn test(&self, step: usize) -> Test {
        match step {
            _ if step == self.steps() => Test::Goal,
            _ if self.has_looks => Test::Look(step),
            _ => Test::Unobserved,
        }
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

/// A state, by its words, that every run must be in at a step.
pub(super) type Held<'a> = Option<(usize, &'a [u64])>;
