//! The objective of a search with its dual bounds, and the incumbent.

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::space::definition::{Space, end_value};
use crate::space::guides::Guides;
use crate::space::pattern::Pattern;
use crate::sweep::semiring::Tropical;

/// Above the value of every run.
pub(in crate::space) const NO_RUN: i128 = i128::MAX;
/// The bound on the rest of a run about which nothing is known.
pub(super) const UNBOUNDED: i64 = i64::MIN;
pub(super) const NO_PARENT: u32 = u32::MAX;

#[derive(Clone)]
pub(in crate::space) struct Objective {
    pub order: Tropical,
    pub words: usize,
    pub guides: Guides,
    /// The states in which the run must end, if they are given.
    pub end: Option<Pattern>,
    /// Whether the best run is wanted, and not only its value.
    pub keeps_paths: bool,
    /// Whether the first way to each state is known to be the best, as in a breadth-first search.
    pub is_uniform: bool,
    pub(super) least_move: i128,
    least_end: i128,
}

/// What becomes of a state that a search has reached.
pub(super) struct Evaluation {
    /// The value of the run that ends here.
    pub ending: Option<i128>,
    /// A bound on the rest of any run that goes on.
    pub rest: i64,
}

impl Objective {
    pub fn new(space: &dyn Space, order: Tropical, guides: Guides) -> Self {
        let (least_move, least_end) =
            (order.least(space.scoring().costs), order.least(space.scoring().end_costs));
        let is_uniform = least_move >= 0
            && space.scoring().costs.start() == space.scoring().costs.end()
            && guides.bounds == 0
            && guides.resources.is_empty();
        let (words, end, keeps_paths) = (space.words(), None, true);
        Self { order, words, guides, end, keeps_paths, is_uniform, least_move, least_end }
    }

    /// Whether a move can make a run better.
    pub fn may_improve(&self) -> bool {
        self.least_move < 0
    }

    /// Whether one more move can lead from this value to a run that is as good as `best`.
    pub fn may_go_on(&self, value: i128, best: i128) -> bool {
        self.may_improve() || value + self.least_move + self.least_end <= best
    }

    /// A bound on the rest of any run, by the range of the costs alone.
    #[inline]
    pub(super) fn floor(&self) -> i64 {
        if self.may_improve() { UNBOUNDED } else { narrowed(self.least_end) }
    }

    /// The value of the run that ends in this state, beyond that of its moves.
    #[inline(always)]
    pub fn ending(&self, space: &mut dyn Space, state: &[u64], budget: &Budget) -> Result<Option<i128>> {
        let may_end =
            self.end.as_ref().is_none_or(|end| end.matches(state)) && space.is_goal(state, budget)?;
        may_end.then(|| end_value(space, self.order, state, budget)).transpose()
    }

    /// Evaluates the bounds and the goal in a state. `None` if no run through it can beat `best`.
    #[inline(always)]
    pub(super) fn evaluate(
        &self,
        space: &mut dyn Space,
        (state, value): (&[u64], i128),
        best: i128,
        budget: &Budget,
    ) -> Result<Option<Evaluation>> {
        let mut rest =
            if self.may_improve() { UNBOUNDED } else { narrowed(self.least_move + self.least_end) };
        for index in 0..self.guides.bounds {
            match space.bound(index, state, budget).map(|bound| narrowed(self.order.value(bound))) {
                Ok(bound) if estimate(value, bound) >= best => return Ok(None),
                Ok(bound) => rest = rest.max(bound),
                // A bound need make no sense where nothing is left to do.
                Err(fault) if !fault.is_limit() && space.is_goal(state, budget)? => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Some(Evaluation { ending: self.ending(space, state, budget)?.map(|end| value + end), rest }))
    }
}

/// Clamps a lower bound to 64 bits, which leaves it a lower bound.
#[inline]
fn narrowed(bound: i128) -> i64 {
    bound.clamp(UNBOUNDED.into(), i64::MAX.into()) as i64
}

/// A bound on the value of a whole run. Without a bound on the rest, it is far below any cost.
#[inline]
pub(super) fn estimate(value: i128, rest: i64) -> i128 {
    value + if rest == UNBOUNDED { -(1 << 100) } else { i128::from(rest) }
}

/// What the methods of a search know together.
pub(in crate::space) struct Scoreboard {
    /// The incumbent's value.
    pub best: i128,
    /// Its states one after another, if paths are kept.
    pub path: Vec<u64>,
    /// Its last state and the node before that, until the method that found it has spelt out the path.
    pub(super) ending: Option<(u32, Vec<u64>)>,
    /// Of the states in which the problem is at fault, the one with the least estimate. The fault counts
    /// only if that is below the optimum, so it does not matter which states a method tries in vain.
    pub(super) fault: Option<(i128, Error)>,
}

impl Scoreboard {
    pub(super) fn new(best: i128) -> Self {
        Self { best, path: Vec::new(), ending: None, fault: None }
    }

    pub(super) fn end(&mut self, value: i128, parent: u32, state: &[u64]) {
        if value < self.best {
            (self.best, self.ending) = (value, Some((parent, state.into())));
        }
    }

    /// Notes a fault, and passes a limit on.
    #[cold]
    pub(super) fn fail(&mut self, estimate: i128, error: Error) -> Result<()> {
        if error.is_limit() {
            return Err(error);
        }
        if self.fault.as_ref().is_none_or(|fault| estimate < fault.0) {
            self.fault = Some((estimate, error));
        }
        Ok(())
    }
}
