//! The bytecode interpreter, which runs the instructions of a register machine one by one.

use super::Fuel;
use super::op::{ESCAPE, Op};
use crate::base::{Budget, Result};

/// How much work a long loop does between two looks at the budget.
const STINT: usize = 1 << 14;

/// What a routine has come to.
pub struct Execution {
    /// `None` if it escaped.
    pub result: Option<i64>,
    #[cfg_attr(not(any(feature = "native", feature = "wasm")), expect(dead_code))]
    pub steps: u64,
}

/// `emit` gets each attempt, its cost and the frame.
#[inline]
pub fn execute(
    code: &[Op],
    frame: &mut [i64],
    (fuel, budget): (&mut Fuel, &Budget),
    mut emit: impl FnMut(u32, i64, &[i64]) -> Result<()>,
) -> Result<Execution> {
    macro_rules! cell {
        ($cell:expr) => {
            frame[$cell as usize]
        };
    }
    let (mut next, mut work, mut steps, mut result) = (0, code.len(), 0, None);
    while let Some(op) = code.get(next) {
        (next, steps) = (next + 1, steps + 1);
        match *op {
            Op::Copy { into, from } => cell!(into) = cell!(from),
            Op::Compute { primitive, into, a, b } => cell!(into) = primitive.apply(cell!(a), cell!(b)),
            Op::Checked { primitive, into, a, b } => match primitive.apply_checked(cell!(a), cell!(b)) {
                Some(value) => cell!(into) = value,
                None => next = ESCAPE as usize,
            },
            Op::Select { into, condition, yes, no } => {
                cell!(into) = cell!(if cell!(condition) == 0 { no } else { yes })
            }
            Op::Load { into, from } => cell!(into) = cell!(cell!(from.array) + cell!(from.index)),
            Op::Store { into, from } => cell!(cell!(into.array) + cell!(into.index)) = cell!(from),
            Op::Jump { to } => next = to as usize,
            Op::JumpIf { test, a, b, to } => {
                if test.holds(cell!(a), cell!(b)) {
                    work += next.saturating_sub(to as usize);
                    next = to as usize;
                    if work > STINT {
                        fuel.burn(work - work % STINT, budget)?;
                        work %= STINT;
                    }
                }
            }
            Op::Emit { attempt, cost } => emit(attempt, cell!(cost), frame)?,
            Op::Stop { result: cell } => (result, next) = (Some(cell!(cell)), usize::MAX),
        }
    }
    fuel.burn(work + Fuel::PER_CALL, budget).map(|()| Execution { result, steps })
}
