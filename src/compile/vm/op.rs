//! The instructions. Constants, the state and every intermediate value are cells of one frame, and an array or a
//! set is the address of its first cell.

use std::ops::Range;

/// An index into the frame.
pub type Cell = u32;
/// An index into a routine's code.
pub type Position = u32;

/// A jump here leaves the state to the interpreter, which also words every fault.
pub const ESCAPE: Position = Position::MAX;

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Copy {
        into: Cell,
        from: Cell,
    },
    Compute {
        primitive: Primitive,
        into: Cell,
        a: Cell,
        b: Cell,
    },
    /// An addition, subtraction or multiplication that escapes if it overflows.
    Checked {
        primitive: Primitive,
        into: Cell,
        a: Cell,
        b: Cell,
    },
    Select {
        into: Cell,
        condition: Cell,
        yes: Cell,
        no: Cell,
    },
    Load {
        into: Cell,
        from: Address,
    },
    Store {
        into: Address,
        from: Cell,
    },
    Jump {
        to: Position,
    },
    /// The only jump that may go backward.
    JumpIf {
        test: Test,
        a: Cell,
        b: Cell,
        to: Position,
    },
    /// Reports the move to the next state.
    Emit {
        attempt: u32,
        cost: Cell,
    },
    Stop {
        result: Cell,
    },
}

/// The cell at the sum of two cells.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub array: Cell,
    pub index: Cell,
    /// The first and the end of the cells that it can be, but for constants.
    pub reach: [Cell; 2],
}

/// An operation on two words that always has a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Add,
    Subtract,
    Multiply,
    /// Of unsigned numbers. The divisor is never 0.
    Quotient,
    And,
    Or,
    Xor,
    Without,
    /// Shifts take their amount modulo 64.
    ShiftUp,
    ShiftDown,
    ShiftSigned,
    RotateUp,
    RotateDown,
    Min,
    Max,
    /// These two read only the first word.
    Ones,
    TrailingZeros,
    Test(Test),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Equal,
    Unequal,
    Less,
    AtMost,
    /// The first is not in `0..second`, read as unsigned numbers.
    Outside,
}

impl Test {
    #[inline(always)]
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Self::Equal => a == b,
            Self::Unequal => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Outside => a as u64 >= b as u64,
        }
    }
}

impl Primitive {
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Quotient => (a as u64).checked_div(b as u64).unwrap_or(0) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Without => a & !b,
            Self::ShiftUp => a.wrapping_shl(b as u32),
            Self::ShiftDown => (a as u64).wrapping_shr(b as u32) as i64,
            Self::ShiftSigned => a.wrapping_shr(b as u32),
            Self::RotateUp => a.rotate_left(b as u32),
            Self::RotateDown => a.rotate_right(b as u32),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Ones => a.count_ones().into(),
            Self::TrailingZeros => a.trailing_zeros().into(),
            Self::Test(test) => test.holds(a, b).into(),
        }
    }

    #[inline(always)]
    pub fn apply_checked(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            _ => a.checked_mul(b),
        }
    }
}

impl Address {
    pub fn reach(self) -> Range<usize> {
        self.reach[0] as usize..self.reach[1] as usize
    }
}

impl Op {
    /// The cells that it may read, but for the next state that it emits.
    pub fn reads(self) -> impl Iterator<Item = Range<usize>> {
        let (cells, reach) = match self {
            Self::Copy { from: a, .. } | Self::Emit { cost: a, .. } | Self::Stop { result: a } => {
                (Some([a; 3]), None)
            }
            Self::Compute { a, b, .. } | Self::Checked { a, b, .. } | Self::JumpIf { a, b, .. } => {
                (Some([a, b, b]), None)
            }
            Self::Select { condition, yes, no, .. } => (Some([condition, yes, no]), None),
            Self::Load { from, .. } => (Some([from.array, from.index, from.index]), Some(from.reach())),
            Self::Store { into, from } => (Some([into.array, into.index, from]), None),
            Self::Jump { .. } => (None, None),
        };
        cells.into_iter().flatten().map(|cell| cell as usize..cell as usize + 1).chain(reach)
    }

    /// Where it may jump, unless that is an escape.
    pub fn target(&mut self) -> Option<&mut Position> {
        match self {
            Self::Jump { to } | Self::JumpIf { to, .. } if *to != ESCAPE => Some(to),
            _ => None,
        }
    }
}

/// Merges ranges of cells into ones that are in order and apart.
pub fn merged(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges = Vec::from_iter(ranges.filter(|range| !range.is_empty()));
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, range| {
        let touches = next.start <= range.end;
        range.end = if touches { range.end.max(next.end) } else { range.end };
        touches
    });
    ranges
}
