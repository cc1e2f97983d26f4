//! Big-integer operations that keep to a budget.
//!
//! One multiplication cannot be stopped halfway, so its time is estimated first.

use std::time::Duration;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::budget::Budget;
use crate::error::Result;

pub(crate) fn words(number: &BigUint) -> usize {
    (number.bits() / 64) as usize + 1
}

/// Toom-3 takes about 8 ns × words^1.47 for equal factors.
fn product_time(a: usize, b: usize) -> Duration {
    Duration::from_secs_f64(8e-9 * a.max(b) as f64 * (a.min(b) as f64).powf(0.47))
}

pub(crate) fn multiply(a: &BigUint, b: &BigUint, budget: &Budget) -> Result<BigUint> {
    let (a_words, b_words) = (words(a), words(b));
    if a_words + b_words > 1 << 10 {
        budget.reserve((a_words + b_words) * 32)?;
        budget.afford(product_time(a_words, b_words))?;
    }
    budget.tick(8 + a_words.saturating_mul(b_words))?;
    Ok(a * b)
}

/// Multiplies pairwise, which keeps the factors of each product alike in size.
pub(crate) fn product(factors: &[BigUint], budget: &Budget) -> Result<BigUint> {
    match factors {
        [] => Ok(1u8.into()),
        [only] => Ok(only.clone()),
        _ => {
            let (low, high) = factors.split_at(factors.len() / 2);
            multiply(&product(low, budget)?, &product(high, budget)?, budget)
        }
    }
}

pub(crate) fn decimal(number: &BigUint, budget: &Budget) -> Result<String> {
    let size = words(number);
    if size > 1 << 10 {
        budget.reserve(size * 80)?;
        budget.afford(product_time(size, size) * 3)?;
    }
    Ok(number.to_string())
}

/// `part / whole`, for numbers too large for a float.
pub(crate) fn ratio(part: &BigUint, whole: &BigUint) -> f64 {
    let spare = whole.bits().saturating_sub(1000);
    let float = |number: &BigUint| (number >> spare).to_f64().unwrap_or(f64::NAN);
    float(part) / float(whole)
}
