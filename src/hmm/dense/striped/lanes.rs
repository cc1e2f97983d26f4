//! Eight numbers in a vector register, and their powers and logarithms. No operation is fused, so every machine gets
//! the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

pub(super) const LANES: usize = 8;

/// As they lie in memory, on one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::from_slice(simd, &self.0)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, value: f64x8<S>) {
        value.store_slice(&mut self.0);
    }
}

/// Adding it rounds a number, and leaves that in the low bits as an exponent.
const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
/// ln 2, in a part whose multiples are exact and a rest.
const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];

/// For logarithms from -700 to 0.
#[inline(always)]
pub(super) fn exp<S: Simd>(ln: f64x8<S>) -> f64x8<S> {
    /// Taylor's, from the power 0.
    const FACTORS: [f64; 14] = {
        let (mut factors, mut power) = ([1.0; 14], 1);
        while power < factors.len() {
            (factors[power], power) = (factors[power - 1] / power as f64, power + 1);
        }
        factors
    };
    let rounded = ln * LOG2_E + ROUNDER;
    let rest = (ln - (rounded - ROUNDER) * LN_2[0]) - (rounded - ROUNDER) * LN_2[1];
    // Estrin's scheme has a short chain of operations. The first terms come last, which keeps the precision.
    let [_, _, a, b, c, d, e, f, g, h, i, j, k, l] = FACTORS;
    let (square, fourth) = (rest * rest, (rest * rest) * (rest * rest));
    let low = (rest * b + a) + square * (rest * d + c);
    let middle = (rest * f + e) + square * (rest * h + g);
    let high = (rest * j + i) + square * (rest * l + k);
    let series = (square * (low + fourth * (middle + fourth * high)) + rest) + 1.0;
    series * (rounded.bitcast::<u64x8<S>>() << 52).bitcast::<f64x8<S>>()
}

/// For positive numbers of full precision, by the series of `2 artanh((m - 1) / (m + 1))` for a mantissa near 1.
#[inline(always)]
pub(super) fn ln<S: Simd>(simd: S, value: f64x8<S>) -> f64x8<S> {
    let bits = value.bitcast::<u64x8<S>>();
    let exponent = (bits + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
    let mantissa = (bits + 1f64.to_bits() - (exponent << 52)).bitcast::<f64x8<S>>();
    let exponent = (exponent + (ROUNDER - 1023.0).to_bits()).bitcast::<f64x8<S>>() - ROUNDER;
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let (square, mut series) = (ratio * ratio, f64x8::splat(simd, 0.0));
    for odd in [21.0, 19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * square + 2.0 / odd;
    }
    exponent * LN_2[0] + (exponent * LN_2[1] + series * ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_and_logarithms_are_right_to_three_units_in_the_last_place() {
        for level in crate::base::simd::levels() {
            for x in (1..70_000).map(|it| f64::from(it) * -0.009_999_7) {
                let found = fearless_simd::dispatch!(level, simd => {
                    let of = |it: f64| f64x8::splat(simd, it);
                    [exp(of(x))[0], ln(simd, of(x.exp()))[7], ln(simd, of((-x).exp()))[3]]
                });
                for (found, right) in found.into_iter().zip([x.exp(), x.exp().ln(), (-x).exp().ln()]) {
                    assert!((found / right - 1.0).abs() <= 3.0 * f64::EPSILON, "{x}: {found} and {right}");
                }
            }
        }
    }
}
