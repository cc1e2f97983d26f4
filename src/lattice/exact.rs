//! Sums as exact sets, for boards with wider cells, where an interval would hide holes.

use super::sweep::{Corner, Point, Sums};
use crate::budget::Budget;
use crate::error::Result;

/// A bit set that stores only its nonzero words, in order. Its size follows the span of the sums
/// when they are dense, and their number when a few huge cells scatter them.
#[derive(Clone, Debug)]
pub(super) struct Exact(Vec<Word>);

/// Bit `b` stands for the sum `64 * index + b`.
#[derive(Clone, Copy, Debug)]
struct Word {
    index: i64,
    bits: u64,
}

impl Exact {
    /// Which of the 64 sums from `first` on are in the set. `cursor` only moves forward, so that
    /// asking in increasing order takes one pass.
    fn window(&self, first: i64, cursor: &mut usize) -> u64 {
        let index = first >> 6;
        while self.0.get(*cursor).is_some_and(|word| word.index < index) {
            *cursor += 1;
        }
        let words = self.0[*cursor..].iter().take(2).take_while(|word| word.index <= index + 1);
        let pair = words.fold(0, |pair, word| pair | u128::from(word.bits) << (64 * (word.index - index)));
        (pair >> (first & 63)) as u64
    }

    /// Becomes the union of `plain` and of `moved` with `shift` added to every sum.
    fn unite(&mut self, plain: &Self, moved: &Self, shift: i64) {
        let (words, mut plain) = (&mut self.0, plain.0.iter().copied().peekable());
        words.clear();
        let mut add = |index: i64, bits: u64| {
            while let Some(word) = plain.next_if(|word| word.index <= index) {
                words.push(word);
            }
            match words.last_mut() {
                Some(last) if last.index == index => last.bits |= bits,
                _ if bits != 0 => words.push(Word { index, bits }),
                _ => {}
            }
        };
        for word in &moved.0 {
            let (index, pair) = (word.index + (shift >> 6), u128::from(word.bits) << (shift & 63));
            add(index, pair as u64);
            add(index + 1, (pair >> 64) as u64);
        }
        words.extend(plain);
    }
}

impl Sums for Exact {
    type Cell = i32;

    const MOST_CELL: i64 = super::Grid::MOST_VALUE;
    const KEPT_POINTS: usize = 64;

    fn zero() -> Self {
        Self(vec![Word { index: 0, bits: 1 }])
    }

    fn bounds(&self) -> (i64, i64) {
        let (first, last) = (self.0[0], self.0[self.0.len() - 1]);
        (
            64 * first.index + i64::from(first.bits.trailing_zeros()),
            64 * last.index + i64::from(last.bits.ilog2()),
        )
    }

    fn contains(&self, sum: i64) -> bool {
        let word = self.0.binary_search_by_key(&(sum >> 6), |word| word.index);
        word.is_ok_and(|word| self.0[word].bits >> (sum & 63) & 1 == 1)
    }

    fn least_common<'a>(sets: impl Iterator<Item = (&'a Self, i64)> + Clone) -> Option<i64> {
        let (low, high) = super::goal::overlap(sets.clone());
        let (smallest, shift) = sets.clone().min_by_key(|(set, _)| set.0.len()).filter(|_| low <= high)?;
        let mut cursors = [0; 4];
        smallest.0.iter().find_map(|word| {
            let first = 64 * word.index + shift;
            let common =
                sets.clone().zip(&mut cursors).try_fold(word.bits, |bits, ((set, shift), cursor)| {
                    Some(bits & set.window(first - shift, cursor)).filter(|&bits| bits != 0)
                });
            Some(first + i64::from(common?.trailing_zeros()))
        })
    }

    fn advance(
        rows: [&[i32]; 2],
        previous: &[Point<Self>],
        next: &mut [Point<Self>],
        budget: &Budget,
    ) -> Result<()> {
        for corner in Corner::ALL {
            let (row, mut cut_off) = (rows[corner.depth(0, 1)], 0);
            for at in 0..row.len() {
                cut_off += corner.sign() * i64::from(row[corner.across(at, row.len() - 1)]);
                let (done, rest) = next.split_at_mut(at + 1);
                let (beside, before) = (&done[at].0[corner.0], &previous[at + 1].0[corner.0]);
                let most_words = beside.0.len() + 2 * before.0.len();
                budget.tick(most_words)?;
                budget.reserve(most_words * size_of::<Word>())?;
                rest[0].0[corner.0].unite(beside, before, cut_off);
            }
        }
        Ok(())
    }
}
