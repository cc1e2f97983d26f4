//! The semiring of chances, in floating point that neither overflows nor underflows.

use std::f64::consts::LN_2;

use super::graph::Weight;
use super::semiring::Semiring;
use crate::base::budget::Budget;
use crate::base::error::Result;

/// 2²⁵⁶, and its root. Scaling by a power of two is exact.
const UNIT: f64 = f64::from_bits((1023 + 256) << 52);
const ROOT: f64 = f64::from_bits((1023 + 128) << 52);
const LN_UNIT: f64 = 256.0 * LN_2;

/// The number `fraction × UNIT^scale`. The fraction is from `1 / ROOT` up to `ROOT`, or a sum of such, and the
/// scale is a whole number that cannot wrap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scaled {
    fraction: f64,
    scale: f64,
}

impl Scaled {
    pub const ZERO: Self = Self { fraction: 0.0, scale: f64::NEG_INFINITY };
    pub const ONE: Self = Self { fraction: 1.0, scale: 0.0 };

    #[inline(always)]
    fn new(fraction: f64, scale: f64) -> Self {
        // Positive numbers are in the order of their bits.
        let (least, most) = ((1.0 / ROOT).to_bits(), ROOT.to_bits());
        if (least..most).contains(&fraction.to_bits()) {
            Self { fraction, scale }
        } else {
            Self::rescaled(fraction, scale)
        }
    }

    #[inline]
    fn rescaled(mut fraction: f64, mut scale: f64) -> Self {
        if fraction == 0.0 {
            return Self::ZERO;
        }
        while fraction >= ROOT && fraction.is_finite() {
            (fraction, scale) = (fraction / UNIT, scale + 1.0);
        }
        while fraction < 1.0 / ROOT {
            (fraction, scale) = (fraction * UNIT, scale - 1.0);
        }
        Self { fraction, scale }
    }

    /// The power of e, whose exponent is within ±10¹⁵ or else minus infinity.
    #[inline]
    pub fn exp(exponent: f64) -> Self {
        if exponent.abs() < 88.0 {
            return Self { fraction: exponent.exp(), scale: 0.0 };
        } else if exponent == f64::NEG_INFINITY {
            return Self::ZERO;
        }
        let scale = (exponent * (1.0 / LN_UNIT) + 0.5f64.copysign(exponent)) as i64 as f64;
        Self::new((exponent - scale * LN_UNIT).exp(), scale)
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.fraction == 0.0
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        if self.scale == other.scale {
            return Self { fraction: self.fraction + other.fraction, ..self };
        }
        let (high, low) = if self.scale > other.scale { (self, other) } else { (other, self) };
        if high.scale - low.scale == 1.0 {
            Self { fraction: high.fraction + low.fraction / UNIT, ..high }
        } else {
            high
        }
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self::new(self.fraction * other.fraction, self.scale + other.scale)
    }

    /// One over a number that is not zero.
    #[inline]
    pub fn recip(self) -> Self {
        Self::new(self.fraction.recip(), -self.scale)
    }

    /// Its ratio to a number that is not less, and not zero.
    #[inline]
    pub fn over(self, whole: Self) -> f64 {
        match self.scale - whole.scale {
            0.0 => self.fraction / whole.fraction,
            ..-5.0 => 0.0,
            scales => self.fraction / whole.fraction * UNIT.powi(scales as i32),
        }
    }

    /// The natural logarithm of its ratio to any number but zero.
    #[inline]
    pub fn ln_over(self, other: Self) -> f64 {
        (self.fraction / other.fraction).ln() + (self.scale - other.scale) * LN_UNIT
    }
}

/// Sums, over paths, the product of their arcs' chances.
/// Nothing is subtracted, so each operation adds at most 2⁻⁵³ to the relative error.
#[derive(Clone, Copy)]
pub(crate) struct Real;

impl Real {
    /// An arc's chance by its logarithm. One that is too small to multiply by stays a logarithm, and so is negative.
    pub fn chance(ln: f64) -> f64 {
        if ln < -575.0 { ln.max(-1e15) } else { ln.exp() }
    }
}

impl Semiring for Real {
    type Value = Scaled;

    fn one(self) -> Scaled {
        Scaled::ONE
    }

    #[inline]
    fn extended(self, value: &Scaled, weight: Weight) -> Scaled {
        if weight.chance < 0.0 {
            value.times(Scaled::exp(weight.chance))
        } else {
            Scaled::new(value.fraction * weight.chance, value.scale)
        }
    }

    #[inline]
    fn add(self, total: &mut Scaled, value: &Scaled, weight: Weight) {
        *total = total.plus(self.extended(value, weight));
    }

    #[inline]
    fn times(self, first: &Scaled, then: &Scaled, _: &Budget) -> Result<Scaled> {
        Ok(first.times(*then))
    }
}
