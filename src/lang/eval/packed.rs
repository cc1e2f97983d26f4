//! Arrays of data that come as buffers, and only become values within a case's limits.

use std::fmt;

use super::datum::Datum;
use crate::base::{Budget, Buffer, Decimal, Result};
use crate::lang::types::ty::{MOST_ELEMENTS, Scalar, Type};

/// A rectangular array of numbers or bools, as a caller holds it in memory.
#[derive(Clone)]
pub struct PackedArray {
    /// The outermost first.
    pub lengths: Vec<usize>,
    /// [`Type::INT`], [`Type::REAL`] or [`Type::BOOL`].
    pub scalar: Type,
    /// Row by row, eight bytes each in the machine's order. A real is finite, and a bool is the integer 0 or 1.
    pub values: Buffer,
}

impl PackedArray {
    /// A larger array is refused by its lengths, and so needs no values.
    pub const MOST_VALUES: usize = MOST_ELEMENTS;

    /// Its values, if they are reals.
    pub(crate) fn reals(&self) -> impl Iterator<Item = f64> {
        let bytes = if self.scalar == Type::REAL { (*self.values).as_ref() } else { &[] };
        bytes.as_chunks().0.iter().map(|&word| f64::from_ne_bytes(word))
    }

    /// Turns whole reals into integers.
    pub(crate) fn make_whole(&mut self) {
        if self.scalar == Type::REAL {
            let bytes = Vec::from_iter(self.reals().flat_map(|real| (real as i64).to_ne_bytes()));
            (self.scalar, self.values) = (Type::INT, std::sync::Arc::new(bytes));
        }
    }

    /// The places of its values, if they are reals that were all read from decimals.
    pub(crate) fn places(&self) -> Option<u8> {
        let places = self.reals().try_fold(1, |places, real| Some(Decimal::of_real(real, places)?.places))?;
        (self.scalar == Type::REAL && self.reals().all(|real| Decimal::of_real(real, places).is_some()))
            .then_some(places)
    }

    /// With `places`, its reals become decimals.
    pub(crate) fn unpacked(&self, places: Option<u8>, budget: &Budget) -> Result<Datum> {
        self.part((&self.lengths, places), &mut (*self.values).as_ref().as_chunks().0.iter().copied(), budget)
    }

    fn part(
        &self,
        (lengths, places): (&[usize], Option<u8>),
        words: &mut impl Iterator<Item = [u8; 8]>,
        budget: &Budget,
    ) -> Result<Datum> {
        budget.tick(1)?;
        let Some((&length, inner)) = lengths.split_first() else {
            let word = words.next().unwrap_or_default();
            return Ok(match (&self.scalar.scalar, places) {
                (_, Some(places)) => {
                    Decimal::of_real(f64::from_ne_bytes(word), places).unwrap_or_default().units.into()
                }
                (Scalar::Real, _) => Datum::Real((f64::from_ne_bytes(word) + 0.0).to_bits()),
                _ => Datum::Int(i64::from_ne_bytes(word)),
            });
        };
        let mut elements = Vec::with_capacity(length);
        for _ in 0..length {
            elements.push(self.part((inner, places), words, budget)?);
        }
        Ok(Datum::Array(elements.into()))
    }
}

impl fmt::Debug for PackedArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PackedArray").field("lengths", &self.lengths).finish_non_exhaustive()
    }
}
