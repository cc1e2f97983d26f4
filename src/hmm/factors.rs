//! The sweep's semirings as ways to multiply chances.

use crate::sweep::layer::Layer;
use crate::sweep::leap::Leap;
use crate::sweep::real::{Real, Scaled};
use crate::sweep::semiring::{KBest, Semiring, Tropical};

/// A cost is minus a chance's logarithm, in this many parts of one. Sums of costs are exact.
const PARTS: f64 = (1u64 << 48) as f64;
/// A state that fits a look worse than the best one by more than this logarithm counts as that much worse.
pub(super) const LEAST_FIT: f64 = -1e15;

#[inline]
pub(super) fn cost_of(ln: f64) -> i128 {
    // The conversion to 64 bits is one instruction.
    let parts = 0.5 - ln * PARTS;
    if parts < 9e18 { (parts as i64).into() } else { parts as i128 }
}

pub(super) fn ln_of(cost: i128) -> f64 {
    -(cost as f64) / PARTS
}

#[inline]
pub(super) fn highest(logarithms: &[f64]) -> f64 {
    logarithms.iter().fold(f64::NEG_INFINITY, |top, &ln| if ln > top { ln } else { top })
}

/// The logarithm of the sum of the numbers with these logarithms.
pub(super) fn ln_sum(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    top + terms.map(|term| (term - top).exp()).sum::<f64>().ln()
}

/// A sum, and what rounding has taken from it.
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

pub(super) trait Chancy: Leap {
    /// What a look multiplies every path through a state by.
    type Factor: Copy;

    /// From its logarithm, which is at most 0.
    fn fit(ln: f64) -> Self::Factor;

    fn weigh(value: &mut Self::Value, factor: Self::Factor);

    /// The value of some paths as one factor, where it is one.
    fn as_factor(value: &Self::Value) -> Option<Self::Factor>;

    /// The logarithm of how much more the later paths weigh in all, where paths add up.
    fn ln_growth(_earlier: &Layer<Self::Value>, _later: &Layer<Self::Value>) -> Option<f64> {
        None
    }
}

impl Chancy for Real {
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

    fn ln_growth(earlier: &Layer<Scaled>, later: &Layer<Scaled>) -> Option<f64> {
        let total = |layer: &Layer<Scaled>| Self.sum(layer.iter().map(|entry| entry.1));
        Some(total(later)?.ln_over(total(earlier)?))
    }
}

impl Chancy for Tropical {
    type Factor = i128;

    #[inline]
    fn fit(ln: f64) -> i128 {
        cost_of(ln)
    }

    #[inline]
    fn weigh(value: &mut i128, factor: i128) {
        *value = value.saturating_add(factor);
    }

    fn as_factor(value: &i128) -> Option<i128> {
        Some(*value)
    }
}

impl Chancy for KBest {
    type Factor = i128;

    fn fit(ln: f64) -> i128 {
        cost_of(ln)
    }

    fn weigh(values: &mut Vec<i128>, factor: i128) {
        values.iter_mut().for_each(|value| Tropical::weigh(value, factor));
    }

    fn as_factor(_: &Vec<i128>) -> Option<i128> {
        None
    }
}
