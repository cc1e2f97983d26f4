//! Sums as exact sets, for boards with wider cells, where an interval would hide holes.

use super::sweep::{Stretches, Sums, join_touching};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::ones;
use crate::sweep::graph::Weight;
use crate::sweep::semiring::Semiring;

/// A bit set that stores only its nonzero words, in order. Its size follows the span of the sums
/// when they are dense, and their number when a few huge cells scatter them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SumSet(Vec<Block>);

/// Bit `b` stands for the sum `64 * index + b`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Block {
    index: i64,
    bits: u64,
}

impl SumSet {
    fn iter(&self) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(|block| ones(block.bits).map(|bit| 64 * block.index + bit as i64))
    }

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
                _ if bits != 0 => words.push(Block { index, bits }),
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

/// Sets of sums under union and under the sum of each pair.
#[derive(Clone, Copy, Default)]
pub(super) struct SumSets;

impl Semiring for SumSets {
    type Value = SumSet;

    fn one(self) -> SumSet {
        SumSet(vec![Block { index: 0, bits: 1 }])
    }

    fn extended(self, sums: &SumSet, weight: Weight) -> SumSet {
        let mut moved = SumSet(Vec::new());
        self.add(&mut moved, sums, weight);
        moved
    }

    fn add(self, total: &mut SumSet, sums: &SumSet, weight: Weight) {
        total.unite(&total.clone(), sums, weight.cost);
    }

    #[inline]
    fn add_into(self, into: &mut SumSet, total: &SumSet, sums: &SumSet, weight: Weight) {
        into.unite(total, sums, weight.cost);
    }

    fn times(self, first: &SumSet, then: &SumSet, budget: &Budget) -> Result<SumSet> {
        let mut product = SumSet(Vec::new());
        for sum in first.iter() {
            budget.tick(product.0.len() + then.0.len())?;
            self.add(&mut product, then, Weight::costing(sum));
        }
        Ok(product)
    }

    #[inline]
    fn bits(self, sums: &SumSet) -> u64 {
        8 * size_of_val(&sums.0[..]) as u64
    }
}

impl Sums for SumSet {
    type Ring = SumSets;
    type Cell = i32;

    const MOST_CELL: i64 = super::grid::Grid::MOST_VALUE;
    const KEPT_POINTS: usize = 64;

    fn bounds(&self) -> (i64, i64) {
        let (first, last) = (self.0[0], self.0[self.0.len() - 1]);
        (
            64 * first.index + i64::from(first.bits.trailing_zeros()),
            64 * last.index + i64::from(last.bits.ilog2()),
        )
    }

    fn stretches(&self) -> Stretches {
        let mut stretches = Vec::from_iter(self.iter().map(|sum| (sum, sum)));
        join_touching(&mut stretches);
        stretches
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
}
