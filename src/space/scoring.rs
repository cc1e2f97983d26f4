//! The costs that a space can have, and how its runs are counted.

use std::ops::RangeInclusive;

use crate::answer::ask::Ask;

/// What [`Space::scoring`](super::Space::scoring) gives. Start from `Scoring::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scoring {
    /// Bounds on the cost of any move, which by default may be any. Without a timeline, a search stops at the first
    /// goal only if no cost can be negative, and is fastest if all are equal.
    pub costs: RangeInclusive<i64>,
    /// Bounds on any [`end_cost`](super::Space::end_cost), which by default is 0.
    pub end_costs: RangeInclusive<i64>,
    /// The decimal places of the costs, which are integers without their point. At most 9.
    pub places: u8,
    /// The number modulo which runs are counted.
    pub modulo: Option<u64>,
    /// `Minimize` or `Maximize`, if `Count` is to count only the runs that are best for that question.
    pub counts_best: Option<Ask>,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { costs: i64::MIN..=i64::MAX, end_costs: 0..=0, places: 0, modulo: None, counts_best: None }
    }
}
