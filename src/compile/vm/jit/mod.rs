//! The JIT compiler: machine code for a routine that has run as bytecode for long enough to pay for it.
//!
//! The code either does all that the bytecode would, or declines: on an escape, when the buffer for moves is
//! full, and after some milliseconds, since it cannot look at the budget. Then the bytecode starts afresh.
//!
//! | file | its job |
//! |---|---|
//! | `plan` | which cells are constants, which are variables, and which stay in memory |
//! | `cranelift` | the back end of the command and of Python |
//! | `wasm` | the back end in a browser, which compiles WebAssembly further |

#![allow(unsafe_code, reason = "generated code is called through a pointer")]

#[cfg_attr(feature = "native", path = "cranelift.rs")]
#[cfg_attr(not(feature = "native"), path = "wasm.rs")]
mod back_end;
mod plan;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use back_end::Code;
use plan::{Exchange, Plan};

use super::Tier;
use super::op::Op;
use crate::base::{Budget, Error, Result};

/// The work that loops may do in one call.
const STAMINA: i64 = 1 << 26;

#[derive(Default)]
pub struct Promotion {
    steps: AtomicU64,
    /// With the length of its frame. `None` if the routine is to stay bytecode.
    code: OnceLock<Option<(Code, usize)>>,
}

pub struct Completion {
    pub result: i64,
    /// The words written to the buffer.
    pub emitted: usize,
    /// The instructions of loops that were repeated.
    pub looped: usize,
}

impl Promotion {
    /// Runs the machine code. `None` if there is none yet, or it declines.
    #[inline(always)]
    pub fn call(&self, frame: &mut [i64], buffer: &mut [u64]) -> Option<Completion> {
        let (code, _) = self.code.get()?.as_ref().filter(|it| it.1 == frame.len())?;
        let room = buffer.as_mut_ptr_range();
        let mut exchange = Exchange { next: room.start, end: room.end, result: 0 };
        // SAFETY: the code is alive, and the back end gave the function this signature. It masks every
        // computed address into a frame of this length, and writes a move only if it fits before `end`.
        let left = unsafe { (code.entry)(frame.as_mut_ptr(), &mut exchange, STAMINA) };
        let emitted = (exchange.next.addr() - room.start.addr()) / size_of::<u64>();
        (left >= 0).then(|| Completion {
            result: exchange.result,
            emitted,
            looped: (STAMINA - left) as usize,
        })
    }

    /// Notes steps of the bytecode, and compiles it once they have cost as much as that will.
    pub fn warm(
        &self,
        steps: u64,
        tier: Tier,
        (code, frame, words): (&[Op], &[i64], usize),
        budget: &Budget,
    ) -> Result<()> {
        let is_due = || {
            self.steps.fetch_add(steps + 8, Relaxed)
                >= budget.params().jit_steps + budget.params().jit_steps_per_op * code.len() as u64
        };
        if self.code.get().is_some() || !(tier == Tier::Native || tier == Tier::Adaptive && is_due()) {
            return Ok(());
        }
        let mut failure = None;
        self.code.get_or_init(|| {
            let plan = (code.len() <= budget.params().jit_most_ops).then(|| Plan::new(code, frame, words))?;
            budget.reserve(plan.bytes_needed()).ok()?;
            Code::new(&plan)
                .map(|code| (code, frame.len()))
                .map_err(|cause| failure = Some(format!("a model cannot have machine code: {cause}")))
                .ok()
        });
        failure.iter().for_each(|failure| log::debug!("{failure}"));
        failure.filter(|_| tier == Tier::Native).map_or(Ok(()), |failure| Err(Error::new(failure)))
    }
}
