//! Lines and columns, worked out from offsets only when they are needed.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x32};

/// A byte offset with its line and column. Both count from 1, the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub offset: u64,
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// The position after the first `length` bytes, if they are a few short lines, as a small case is.
    /// Counting in a block of fixed size takes a handful of vector instructions and no branch.
    #[inline(always)]
    pub fn after_short_lines(self, text: &[u8], length: usize) -> Option<Self> {
        if length <= 64 {
            self.after_block::<64>(text, length)
        } else {
            self.after_block::<128>(text, length)
        }
    }

    #[inline(always)]
    fn after_block<const BLOCK: usize>(self, text: &[u8], length: usize) -> Option<Self> {
        let masks = const { &[[1u8; BLOCK], [0; BLOCK]] };
        let block =
            text.first_chunk::<BLOCK>().filter(|block| block.get(length.wrapping_sub(1)) == Some(&b'\n'))?;

        let mask: &[u8; BLOCK] = masks.as_flattened()[BLOCK - length..].first_chunk()?;
        let ends = block.iter().zip(mask).map(|(&byte, wanted)| u8::from(byte == b'\n') & wanted);
        Some(Self {
            offset: self.offset + length as u64,
            line: self.line + u64::from(ends.sum::<u8>()),
            column: 1,
        })
    }

    /// The position after this text.
    #[inline(always)]
    pub fn after(self, text: &[u8]) -> Self {
        let offset = self.offset + text.len() as u64;
        let line = self.line + dispatch!(crate::base::simd::level(), simd => line_ends(simd, text));
        let last_line = text.iter().rev().take_while(|&&byte| byte != b'\n');
        let characters = last_line.filter(|&&byte| byte & 0xc0 != 0x80).count() as u64;
        Self { offset, line, column: characters + if line == self.line { self.column } else { 1 } }
    }
}

/// Counts line ends. This runs once for each case that is not tiny, so the ragged end must be cheap too.
#[inline(always)]
fn line_ends<S: Simd>(simd: S, text: &[u8]) -> u64 {
    let Some(last) = text.last_chunk::<32>() else {
        return text.iter().filter(|&&byte| byte == b'\n').count() as u64;
    };
    let (blocks, rest) = text.as_chunks::<32>();
    let in_rest = u8x32::load_array_ref(simd, last).simd_eq(b'\n').to_bitmask() >> (32 - rest.len());
    let mut count = u64::from(in_rest.count_ones());
    for block in blocks {
        count += u64::from(u8x32::load_array_ref(simd, block).simd_eq(b'\n').to_bitmask().count_ones());
    }
    count
}
