//! The semirings in which chances are multiplied: sums of products for the forward algorithm, and their minimal
//! costs for the Viterbi algorithm. Also arithmetic on logarithms.

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::sweep::graph::Weight;
use crate::sweep::layer::Layer;
use crate::sweep::leap::Leap;
use crate::sweep::real::{Real, Scaled};
use crate::sweep::semiring::{KBest, MinPlus, Semiring};

/// A cost is minus a chance's logarithm, in this many parts of one. Sums of costs are exact.
const PARTS: f64 = (1u64 << 48) as f64;
/// A state that fits a look worse than the best one by more than this logarithm counts as that much worse.
pub(super) const LEAST_FIT: f64 = -1e15;

#[inline]
fn cost_of(ln: f64) -> i128 {
    // The conversion to 64 bits is one instruction.
    let parts = 0.5 - ln * PARTS;
    if parts < 9e18 { (parts as i64).into() } else { parts as i128 }
}

pub(super) fn ln_of(cost: i128) -> f64 {
    -(cost as f64) / PARTS
}

/// The weight of a move whose probability has this logarithm.
pub(super) fn weight_of(ln: f64) -> Weight {
    let chance = Real::chance(ln);
    Weight { cost: if chance < 0.0 { 0 } else { cost_of(ln) as i64 }, chance }
}

/// The max-product semiring, as sums of costs. They stop growing at [`Viterbi::MOST`].
#[derive(Clone, Copy)]
pub(super) struct Viterbi;

impl Viterbi {
    pub const MOST: i128 = 1 << 125;

    /// A move that is too unlikely for a cost of 64 bits has its logarithm in place of its chance.
    #[inline]
    pub fn cost(weight: Weight) -> i128 {
        if weight.chance < 0.0 { cost_of(weight.chance) } else { weight.cost.into() }
    }
}

impl Semiring for Viterbi {
    type Value = i128;

    fn one(self) -> i128 {
        0
    }

    #[inline]
    fn extended(self, value: &i128, weight: Weight) -> i128 {
        if weight.chance < 0.0 {
            (value + Self::cost(weight)).min(Self::MOST)
        } else {
            value + Self::cost(weight)
        }
    }

    #[inline]
    fn add(self, total: &mut i128, value: &i128, weight: Weight) {
        *total = self.extended(value, weight).min(*total);
    }

    #[inline]
    fn times(self, first: &i128, then: &i128, _: &Budget) -> Result<i128> {
        Ok((first + then).min(Self::MOST))
    }

    fn factor(self, earlier: &i128, later: &i128) -> Option<i128> {
        Some(later - earlier)
    }

    #[inline]
    fn is_outdone(self, value: &i128, total: &i128) -> bool {
        total <= value
    }
}

impl MinPlus for Viterbi {}
impl Leap for Viterbi {}

#[inline]
pub(super) fn highest(logarithms: &[f64]) -> f64 {
    logarithms.iter().fold(f64::NEG_INFINITY, |top, &ln| if ln > top { ln } else { top })
}

/// Log-sum-exp: the logarithm of the sum of the numbers with these logarithms.
pub(crate) fn ln_sum(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    top + terms.map(|term| (term - top).exp()).sum::<f64>().ln()
}

/// A sum, and what rounding has taken from it (Neumaier's compensated summation).
#[derive(Default)]
pub(super) struct Compensated(f64, f64);

impl Compensated {
    #[inline]
    pub fn add(&mut self, term: f64) {
        let sum = (self.0 + term).max(f64::MIN);
        self.1 += if self.0.abs() >= term.abs() { self.0 - sum + term } else { term - sum + self.0 };
        (self.0, self.1) = (sum, if sum == f64::MIN { 0.0 } else { self.1 });
    }

    pub fn total(&self) -> f64 {
        self.0 + self.1
    }
}

/// A semiring whose values can be multiplied by an emission probability.
pub(super) trait Emitting: Leap {
    /// What a look multiplies every path through a state by.
    type Factor: Copy;

    /// The factor with this logarithm, which is at most 0.
    fn fit(ln: f64) -> Self::Factor;

    fn weigh(value: &mut Self::Value, factor: Self::Factor);

    /// The value of some paths as one factor, where it is one.
    fn as_factor(value: &Self::Value) -> Option<Self::Factor>;

    /// The total probability in a layer, in a semiring that adds probabilities up.
    fn mass(_layer: &Layer<Self::Value>) -> Option<Scaled> {
        None
    }
}

impl Emitting for Real {
    type Factor = Scaled;

    #[inline]
    fn fit(ln: f64) -> Scaled {
        Scaled::exp(ln)
    }

    #[inline]
    fn weigh(value: &mut Scaled, factor: Scaled) {
        *value = value.times(factor);
    }

    fn as_factor(value: &Scaled) -> Option<Scaled> {
        Some(*value)
    }

    fn mass(layer: &Layer<Scaled>) -> Option<Scaled> {
        Self.sum(layer.iter().map(|entry| entry.1))
    }
}

impl Emitting for Viterbi {
    type Factor = i128;

    #[inline]
    fn fit(ln: f64) -> i128 {
        cost_of(ln)
    }

    #[inline]
    fn weigh(value: &mut i128, factor: i128) {
        *value = (*value + factor).min(Self::MOST);
    }

    fn as_factor(value: &i128) -> Option<i128> {
        Some(*value)
    }
}

impl Emitting for KBest<Viterbi> {
    type Factor = i128;

    fn fit(ln: f64) -> i128 {
        cost_of(ln)
    }

    fn weigh(values: &mut Vec<i128>, factor: i128) {
        values.iter_mut().for_each(|value| Viterbi::weigh(value, factor));
    }

    fn as_factor(_: &Vec<i128>) -> Option<i128> {
        None
    }
}
