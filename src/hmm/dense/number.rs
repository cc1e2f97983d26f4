//! The numbers in which the forward-backward algorithm adds and multiplies. In either kind, only what is impossible is 0.

use crate::hmm::semirings::LEAST_FIT;
use crate::sweep::real::Scaled;

/// While each possible state arrives with this share, and each move has this chance, what underflows cannot matter.
pub(super) const FAINT: f64 = 1e-100;
/// It stands in for anything less that is not 0.
pub(super) const FLOOR: f64 = 1e-200;

pub(super) trait Number: Copy {
    const ZERO: Self;
    const ONE: Self;

    fn exp(ln: f64) -> Self;
    fn ln(self) -> f64;
    fn real(self) -> f64;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn recip(self) -> Self;
    fn is_zero(self) -> bool;

    /// Whether it is too small or too large for what follows from it to be precise.
    fn is_doubtful(self) -> bool {
        false
    }

    /// Keeps what is possible from underflowing.
    fn floored(self, _is_possible: bool) -> Self {
        self
    }
}

impl Number for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    #[inline]
    fn exp(ln: f64) -> Self {
        match ln {
            0.0 => 1.0,
            ..-700.0 => 0.0,
            _ => ln.exp(),
        }
    }

    #[inline]
    fn ln(self) -> f64 {
        self.ln()
    }

    #[inline]
    fn real(self) -> f64 {
        self
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        self * other
    }

    #[inline]
    fn recip(self) -> Self {
        1.0 / self
    }

    #[inline]
    fn is_zero(self) -> bool {
        self == 0.0
    }

    #[inline]
    fn is_doubtful(self) -> bool {
        self != 0.0 && !(FAINT..1.0 / FLOOR).contains(&self)
    }

    #[inline]
    fn floored(self, is_possible: bool) -> Self {
        if is_possible && self < FLOOR { FLOOR } else { self }
    }
}

impl Number for Scaled {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn exp(ln: f64) -> Self {
        Self::exp(if ln.is_finite() { ln.clamp(LEAST_FIT, -LEAST_FIT) } else { ln })
    }

    fn ln(self) -> f64 {
        self.ln_over(Self::ONE)
    }

    fn real(self) -> f64 {
        self.over(Self::ONE)
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self.plus(other)
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        self.times(other)
    }

    fn recip(self) -> Self {
        self.recip()
    }

    fn is_zero(self) -> bool {
        self.is_zero()
    }
}
