//! What is open at one level of a tree of options, as bit sets. All of it is inlined, so as to be vectorised.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use crate::base::set::{low_bits, ones};

/// Sets are padded to blocks of so many words, which fill a vector register.
const BLOCK: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Shape {
    /// In a set of options, and in a set of rows.
    pub words: usize,
    pub row_words: usize,
    /// The binary digits for a row's number of options.
    digits: usize,
}

impl Shape {
    pub const SMALLEST: Self = Self { words: BLOCK, row_words: BLOCK, digits: 4 };
    pub const SMALL: Self = Self { words: 2 * BLOCK, ..Self::SMALLEST };

    /// `longest` is the most options in a row, which must be below 2¹⁴.
    pub fn new(options: usize, rows: usize, longest: usize) -> Self {
        let digits = [4, 6, 9].into_iter().find(|digits| longest < 1 << digits).unwrap_or(14);
        Self { words: Self::words_for(options), row_words: Self::words_for(rows), digits }
    }

    pub fn words_for(members: usize) -> usize {
        members.div_ceil(64).next_multiple_of(BLOCK)
    }

    /// The words of a level.
    #[inline(always)]
    pub fn size(self) -> usize {
        3 * self.words + (1 + self.digits) * self.row_words
    }
}

pub(super) struct Level<'a> {
    shape: Shape,
    pub open: &'a mut [u64],
    pub taken: &'a mut [u64],
    /// The rows that still need an option.
    pub uncovered: &'a mut [u64],
    /// The options that were open at the last [`count`](Self::count).
    pub counted: &'a mut [u64],
    /// How many of those each row has. A block of rows has a block for each digit, from the lowest.
    numbers: &'a mut [[u64; BLOCK]],
}

impl<'a> Level<'a> {
    #[inline(always)]
    pub fn last(levels: &'a mut [u64], shape: Shape) -> Self {
        let start = levels.len() - shape.size();
        let (open, rest) = levels[start..][..shape.size()].split_at_mut(shape.words);
        let (taken, rest) = rest.split_at_mut(shape.words);
        let (uncovered, rest) = rest.split_at_mut(shape.row_words);
        let (counted, rest) = rest.split_at_mut(shape.words);
        Self { shape, open, taken, uncovered, counted, numbers: rest.as_chunks_mut().0 }
    }

    /// The tables have, for each option, the options that it rules out and the rows that it is in.
    #[inline(always)]
    pub fn take(&mut self, option: usize, excluded: &[u64], covers: &[u64]) {
        let Shape { words, row_words, .. } = self.shape;
        subtract(self.open, &excluded[option * words..][..words]);
        subtract(self.uncovered, &covers[option * row_words..][..row_words]);
        self.taken[option / 64] |= 1 << (option % 64);
    }

    /// Counts the open options of all rows at once, and returns the work.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, covers: &[u64]) -> usize {
        match self.shape.digits {
            4 => self.count_with::<S, 4>(simd, covers),
            6 => self.count_with::<S, 6>(simd, covers),
            9 => self.count_with::<S, 9>(simd, covers),
            _ => self.count_with::<S, 14>(simd, covers),
        }
    }

    #[inline(always)]
    fn count_with<S: Simd, const DIGITS: usize>(&mut self, simd: S, covers: &[u64]) -> usize {
        subtract(self.counted, self.open);
        let (lost, left) = (members(self.counted), members(self.open));
        let (covers, blocks) = (covers.as_chunks::<BLOCK>().0, self.shape.row_words / BLOCK);
        // It starts from 0 the first time, and where that is the shorter way. To count down is to count up in the complement.
        let (options, flip) =
            if lost == 0 || left < lost { (&*self.open, 0) } else { (&*self.counted, u64::MAX) };
        let flip = u64x4::splat(simd, flip);
        for (block, numbers) in self.numbers.as_chunks_mut::<DIGITS>().0.iter_mut().enumerate() {
            let mut digits = [flip; DIGITS];
            for (digit, before) in digits.iter_mut().zip(&*numbers) {
                *digit &= !u64x4::from_slice(simd, before);
            }
            for (word, &bits) in options.iter().enumerate() {
                for bit in ones(bits) {
                    let mut carry = u64x4::from_slice(simd, &covers[(64 * word + bit) * blocks + block]);
                    for digit in &mut digits {
                        (*digit, carry) = (*digit ^ carry, *digit & carry);
                    }
                }
            }
            for (after, &digit) in numbers.iter_mut().zip(&digits) {
                *after = (digit ^ flip).into();
            }
        }
        self.counted.copy_from_slice(self.open);
        blocks * (self.shape.words + lost.min(left) * DIGITS / 6)
    }

    #[inline(always)]
    fn digits(&self, word: usize) -> impl DoubleEndedIterator<Item = u64> {
        let blocks = &self.numbers[word / BLOCK * self.shape.digits..][..self.shape.digits];
        blocks.iter().map(move |it| it[word % BLOCK])
    }

    /// The uncovered rows of a word that have fewer than two options.
    #[inline(always)]
    pub fn scarce(&self, word: usize) -> u64 {
        self.digits(word).skip(1).fold(self.uncovered[word], |rows, digit| rows & !digit)
    }

    /// Once no row is scarce: the first uncovered one of these with the fewest options, and their number.
    #[inline(always)]
    pub fn shortest(&self, among: Range<usize>) -> Option<(usize, u32)> {
        let mut best = (0, u32::MAX);
        for (word, &rows) in self.uncovered.iter().enumerate() {
            let below = |row: usize| low_bits(row.saturating_sub(64 * word));
            let (mut rows, mut count) = (rows & below(among.end) & !below(among.start), 0);
            for digit in self.digits(word).rev() {
                let with_zero = rows & !digit;
                count = 2 * count + u32::from(with_zero == 0);
                rows = select_unpredictable(with_zero == 0, rows, with_zero);
            }
            let own = (64 * word + rows.trailing_zeros() as usize, count);
            best = select_unpredictable((rows != 0) & (count < best.1), own, best);
            if best.1 == 2 {
                break;
            }
        }
        (best.1 != u32::MAX).then_some(best)
    }
}

#[inline(always)]
pub(super) fn first_of_both<S: Simd>(simd: S, a: &[u64], b: &[u64]) -> Option<usize> {
    for (block, (a, b)) in a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0).enumerate() {
        let both = u64x4::from_slice(simd, a) & u64x4::from_slice(simd, b);
        let word = both.simd_eq(0).to_bitmask().trailing_ones() as usize;
        if word < BLOCK {
            return Some(64 * (BLOCK * block + word) + (a[word] & b[word]).trailing_zeros() as usize);
        }
    }
    None
}

#[inline(always)]
pub(super) fn members(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

#[inline(always)]
fn subtract(set: &mut [u64], gone: &[u64]) {
    for (block, gone) in set.as_chunks_mut::<BLOCK>().0.iter_mut().zip(gone.as_chunks::<BLOCK>().0) {
        *block = std::array::from_fn(|word| block[word] & !gone[word]);
    }
}
