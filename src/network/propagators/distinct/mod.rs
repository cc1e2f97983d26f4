//! All different. One propagator removes taken values, and others add Hall sets or Hall intervals.

mod bounds;
mod matching;
mod values;
mod word;

pub(crate) use bounds::HallIntervals;
pub(crate) use matching::Matching;
pub(crate) use values::{FixedValues, Piece, WindowedDistinct};
pub(crate) use word::Distinct;
