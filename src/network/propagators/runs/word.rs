//! Words of several widths, with one bit for each cell of a line.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Shl, Shr};

use crate::base::set::{ones, or_shifted_down, or_shifted_up};

pub(crate) trait Word:
    Copy
    + Send
    + 'static
    + Eq
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const ZERO: Self;

    fn of(low: u64) -> Self;

    fn set(&mut self, bit: usize, value: bool);

    fn clear(&mut self, bit: usize);

    fn get(&self, bit: usize) -> bool;

    /// The 64 bits from `64 * index` on.
    fn limb(&self, index: usize) -> u64;

    /// The bits that are set here and not in `other`.
    #[inline(always)]
    fn ones_without(self, other: Self) -> impl Iterator<Item = usize> {
        (0..size_of::<Self>() / 8)
            .flat_map(move |at| ones(self.limb(at) & !other.limb(at)).map(move |bit| 64 * at + bit))
    }

    /// Adds the bits that a set bit reaches by moving up, each move leaving a bit that is in `open`.
    fn flood_up(mut self, mut open: Self) -> Self {
        let mut stride = 1;
        while self & open != Self::ZERO {
            self = self | (self & open) << stride;
            open = open & open >> stride;
            stride *= 2;
        }
        self
    }

    /// Adds the bits that a set bit reaches by moving down, each move entering a bit that is in `open`.
    #[inline(always)]
    fn flood_down(mut self, mut open: Self) -> Self {
        for doubling in 0..(8 * size_of::<Self>()).ilog2() {
            self = self | self >> (1 << doubling) & open;
            open = open & open >> (1 << doubling);
        }
        self
    }
}

macro_rules! machine_word {
    ($($word:ty),*) => {$(
        impl Word for $word {
            const ZERO: Self = 0;

            fn of(low: u64) -> Self {
                low.into()
            }

            fn set(&mut self, bit: usize, value: bool) {
                *self |= Self::from(value) << bit;
            }

            fn get(&self, bit: usize) -> bool {
                self >> bit & 1 == 1
            }

            fn clear(&mut self, bit: usize) {
                *self &= !(1 << bit);
            }

            fn limb(&self, index: usize) -> u64 {
                (self >> (64 * index)) as u64
            }

            /// The carry of an addition does it in one step.
            #[inline(always)]
            fn flood_up(self, open: Self) -> Self {
                self | ((self & open).wrapping_add(open) ^ open)
            }
        }
    )*};
}
machine_word!(u64, u128);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Wide<const N: usize>([u64; N]);

impl<const N: usize> Word for Wide<N> {
    const ZERO: Self = Self([0; N]);

    fn of(low: u64) -> Self {
        Self(from_fn(|index| if index == 0 { low } else { 0 }))
    }

    fn set(&mut self, bit: usize, value: bool) {
        self.0[bit / 64].set(bit % 64, value);
    }

    fn get(&self, bit: usize) -> bool {
        self.0[bit / 64].get(bit % 64)
    }

    fn clear(&mut self, bit: usize) {
        self.0[bit / 64].clear(bit % 64);
    }

    fn limb(&self, index: usize) -> u64 {
        self.0[index]
    }
}

impl<const N: usize> BitAnd for Wide<N> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl<const N: usize> BitOr for Wide<N> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl<const N: usize> Shl<usize> for Wide<N> {
    type Output = Self;

    fn shl(self, shift: usize) -> Self {
        let mut shifted = Self::ZERO;
        or_shifted_up(&mut shifted.0, &self.0, shift);
        shifted
    }
}

impl<const N: usize> Shr<usize> for Wide<N> {
    type Output = Self;

    fn shr(self, shift: usize) -> Self {
        let mut shifted = Self::ZERO;
        or_shifted_down(&mut shifted.0, &self.0, shift);
        shifted
    }
}
