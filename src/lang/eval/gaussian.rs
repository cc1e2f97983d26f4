//! Normal densities, as natural logarithms.

use std::f64::consts::TAU;

use super::real::HUGE;
use crate::base::chance::NEVER;

/// A multiple of a normal density, or a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    pub(super) ln_peak: f64,
    mean: f64,
    /// One over the deviation, or 0 for a constant.
    sharpness: f64,
}

impl Gaussian {
    pub(crate) fn constant(ln: f64) -> Self {
        Self { ln_peak: ln, mean: 0.0, sharpness: 0.0 }
    }

    pub(crate) fn normal(mean: f64, deviation: f64) -> Option<Self> {
        let gaussian =
            || Self { ln_peak: -deviation.ln() - TAU.ln() / 2.0, mean, sharpness: deviation.recip() };
        deviation.is_normal().then(gaussian).filter(|_| deviation > 0.0)
    }

    pub(crate) fn times(self, ln_factor: f64) -> Self {
        Self { ln_peak: self.ln_peak + ln_factor, ..self }
    }

    /// The logarithm of its value here.
    #[inline]
    pub fn ln_at(self, x: f64) -> f64 {
        self.ln_peak - (0.5 * ((x - self.mean) * self.sharpness).powi(2)).min(HUGE)
    }

    /// The logarithm of the sum of their values here.
    #[inline]
    pub fn ln_of_sum(gaussians: &[Self], x: f64) -> f64 {
        gaussians.iter().map(|gaussian| gaussian.ln_at(x)).reduce(ln_sum).unwrap_or(NEVER)
    }

    /// An upper bound on the sum of its values at so many integers. It is tight unless the curve is narrow or cut off.
    pub fn most_over(self, integers: f64) -> f64 {
        let (deviation, peak) = (self.sharpness.recip(), self.ln_peak.exp());
        // By Poisson's summation formula, the sum over all integers exceeds the area by at most this share.
        let ripple = 2.0 / (TAU * TAU / 2.0 * deviation * deviation).exp_m1();
        peak * integers.min(deviation * TAU.sqrt() * (1.0 + ripple))
    }

    /// The area under it, unless it is a constant.
    pub(crate) fn area(self) -> Option<f64> {
        (self.sharpness > 0.0).then(|| (self.ln_peak - self.sharpness.ln()).exp() * TAU.sqrt())
    }

    /// Where it peaks, unless it is a constant.
    pub fn mean(self) -> Option<f64> {
        (self.sharpness > 0.0).then_some(self.mean)
    }
}

#[inline]
fn ln_sum(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low == NEVER { high } else { high + (low - high).exp().ln_1p() }
}
