//! Chances are held as their natural logarithms.

/// The logarithm of a chance of 0.
pub(crate) const NEVER: f64 = f64::NEG_INFINITY;
