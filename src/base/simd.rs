//! Picks the vector instructions of the machine at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);

#[inline]
pub(crate) fn level() -> Level {
    *LEVEL
}

/// The best level, and the one that every machine of this architecture has.
#[cfg(test)]
pub(crate) fn levels() -> [Level; 2] {
    [level(), Level::baseline()]
}

/// Runs plain code compiled once for each instruction set. It reaches only what is inlined into it.
macro_rules! vectorised {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(crate::base::simd::level(), $simd => $body)
    };
    ($body:expr) => {
        fearless_simd::dispatch!(crate::base::simd::level(), _simd => $body)
    };
}
pub(crate) use vectorised;
