//! What a back end must know of a routine. A cell stays in memory only if a computed address can reach it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::compile::vm::op::{Op, merged};

/// A longer state is emitted by copying memory.
pub const SHORT_STATE: usize = 16;

/// Takes the frame and the stamina, and gives what is left of that, or a negative number if it declines.
pub type Entry = unsafe extern "C" fn(*mut i64, &mut Exchange, i64) -> i64;

pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// What the function reads and writes besides the frame.
#[repr(C)]
pub struct Exchange {
    /// The free part of the buffer for moves.
    pub next: *mut u64,
    pub end: *mut u64,
    pub result: i64,
}

/// What a routine does with the frame. A cell that it does not write holds a constant, or the current state.
pub struct Plan<'r> {
    pub code: &'r [Op],
    pub frame: &'r [i64],
    pub words: usize,
    /// How many instructions name each cell as their result.
    pub writes: BTreeMap<usize, usize>,
    pub in_memory: Vec<Range<usize>>,
    pub stored_to: Vec<Range<usize>>,
}

pub fn overlaps(ranges: &[Range<usize>], cells: Range<usize>) -> bool {
    ranges.get(ranges.partition_point(|it| it.end <= cells.start)).is_some_and(|it| it.start < cells.end)
}

impl<'r> Plan<'r> {
    pub fn new(code: &'r [Op], frame: &'r [i64], words: usize) -> Self {
        let (mut writes, mut in_memory, mut stored_to) = (BTreeMap::new(), Vec::new(), Vec::new());
        for &op in code {
            if let Op::Copy { into, .. }
            | Op::Compute { into, .. }
            | Op::Checked { into, .. }
            | Op::Select { into, .. }
            | Op::Load { into, .. } = op
            {
                *writes.entry(into as usize).or_default() += 1;
            }
            match op {
                Op::Load { from, .. } => in_memory.push(from.reach()),
                Op::Store { into, .. } => stored_to.push(into.reach()),
                Op::Emit { .. } if words > SHORT_STATE => stored_to.push(words..2 * words),
                _ => {}
            }
        }
        let in_memory = merged(in_memory.into_iter().chain(stored_to.iter().cloned()));
        Self { code, frame, words, writes, in_memory, stored_to: merged(stored_to.into_iter()) }
    }

    pub fn is_written(&self, cells: Range<usize>) -> bool {
        !cells.is_empty()
            && (self.writes.range(cells.clone()).next().is_some() || overlaps(&self.stored_to, cells))
    }
}
