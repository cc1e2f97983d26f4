//! Holes and equality literals for wide variables.
//!
//! The integers are cut into *blocks* of 63. When a value of a wide variable is first mentioned, its block gets a word
//! of its own, with a bit for each of its values and one for "outside this block". So `x = 7` and `x ∉ {3, 9}` are
//! ordinary literals on that word, and a bound that passes many values costs one change for each block.

use super::lit::Lit;
use super::view::View;
use crate::base::set::low_bits;

pub(crate) const BLOCK_VALUES: i64 = 63;
pub(super) const OUTSIDE: u64 = 1;
const NO_LINK: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Holes {
    /// By a variable's index: its place in `owners` if it is wide, and in `blocks` if it is a block.
    pub links: Vec<u32>,
    pub owners: Vec<Owner>,
    pub blocks: Vec<Block>,
}

#[derive(Debug, Default)]
pub(super) struct Owner {
    /// The intervals that it never had, in rising order.
    pub gaps: Box<[(i64, i64)]>,
    /// The number of each of its blocks, in rising order, with its place among all blocks.
    pub blocks: Vec<(i64, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub word: View,
    pub owner: View,
    /// Bit 1 stands for the value `63 × number`.
    pub number: i64,
}

/// A step of the channel. Each but `Gap` has the place of its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    /// A block loses the values below the lower bound, or above the upper one.
    Trim { block: u32, is_upper: bool },
    /// Both bounds lie in a block.
    Inside(u32),
    /// The value lies in a block, so a bound does.
    Confine(u32),
    /// A bound passes values that its block has lost.
    Hop(u32),
    /// A bound passes a gap.
    Gap,
}

impl Block {
    pub fn value(self, bit: u32) -> i128 {
        i128::from(self.number) * i128::from(BLOCK_VALUES) + i128::from(bit) - 1
    }

    /// The bits of its values that are at least this one.
    pub fn from(self, value: i128) -> u64 {
        !low_bits((value - self.value(0)).clamp(1, 64) as usize)
    }

    pub fn between(self, low: i128, high: i128) -> u64 {
        self.from(low) & !self.from(high + 1)
    }
}

impl Holes {
    pub fn add_variable(&mut self) {
        self.links.push(NO_LINK);
    }

    /// Whether the channel has to hear of a change to this variable.
    #[inline]
    pub fn concerns(&self, var: View) -> bool {
        self.links[var.index()] != NO_LINK
    }

    pub fn set_gaps(&mut self, var: View, gaps: Box<[(i64, i64)]>) {
        if !gaps.is_empty() {
            self.owner_mut(var).gaps = gaps;
        }
    }

    pub fn owner_mut(&mut self, var: View) -> &mut Owner {
        if !self.concerns(var) {
            self.links[var.index()] = self.owners.len() as u32;
            self.owners.push(Owner::default());
        }
        &mut self.owners[self.links[var.index()] as usize]
    }

    #[inline]
    pub fn owner(&self, var: View) -> Option<&Owner> {
        self.owners.get(self.links[var.index()] as usize).filter(|_| var.is_wide())
    }

    #[inline]
    pub fn block(&self, word: View) -> Option<Block> {
        self.blocks.get(self.links[word.index()] as usize).filter(|_| !word.is_wide()).copied()
    }

    /// The literal that a view has a value. `None` if that would need a new block.
    #[inline]
    pub fn equality(&self, var: View, value: i64) -> Option<Lit> {
        if !var.is_wide() {
            return Some(var.within(var.bit(value)));
        }
        let Some(value) = var.base_value(value) else { return Some(Lit::FALSE) };
        let owner = self.owner(var)?;
        match owner.block_at(value) {
            Some(block) => Some(self.blocks[block as usize].word.within(2 << value.rem_euclid(BLOCK_VALUES))),
            None => owner.gap_at(value).map(|_| Lit::FALSE),
        }
    }
}

impl Owner {
    /// The position of the first block that is not wholly below a value.
    #[inline]
    pub fn position(&self, value: i64) -> usize {
        let number = value.div_euclid(BLOCK_VALUES);
        // Blocks mostly follow each other without a break.
        let guess = self.blocks.first().map_or(0, |first| number.wrapping_sub(first.0) as usize);
        match self.blocks.get(guess) {
            Some(block) if block.0 == number => guess,
            _ => self.blocks.partition_point(|block| block.0 < number),
        }
    }

    #[inline]
    pub fn block_at(&self, value: i64) -> Option<u32> {
        self.blocks
            .get(self.position(value))
            .filter(|it| it.0 == value.div_euclid(BLOCK_VALUES))
            .map(|it| it.1)
    }

    pub fn gaps_from(&self, value: i64) -> &[(i64, i64)] {
        &self.gaps[self.gaps.partition_point(|gap| gap.1 < value)..]
    }

    pub fn gap_at(&self, value: i64) -> Option<(i64, i64)> {
        self.gaps_from(value).first().filter(|gap| gap.0 <= value).copied()
    }
}
