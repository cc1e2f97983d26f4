//! The JIT compiler: machine code for a routine that has run as bytecode for long enough to pay for it.
//!
//! The code either does all that the bytecode would, or declines: on an escape, when the buffer for moves is
//! full, and after some milliseconds, since it cannot look at the budget. Then the bytecode starts afresh.

#![allow(unsafe_code, reason = "generated code is called through a pointer")]

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::Tier;
use super::cranelift::{Exchange, Translator};
use super::op::Op;
use crate::base::{Budget, Error, Result};

/// The work that loops may do in one call.
const STAMINA: i64 = 1 << 26;

/// Takes the frame and the stamina, and gives what is left of that, or a negative number if it declines.
type Entry = unsafe extern "C" fn(*mut i64, &mut Exchange, i64) -> i64;

#[derive(Default)]
pub struct Promotion {
    steps: AtomicU64,
    /// `None` if the routine is to stay bytecode.
    code: OnceLock<Option<MachineCode>>,
}

struct MachineCode {
    entry: Entry,
    cells: usize,
    /// Owns the code. It is never locked, but is not `Sync` by itself.
    module: Option<Box<Mutex<JITModule>>>,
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
        let code = self.code.get()?.as_ref().filter(|code| code.cells == frame.len())?;
        let room = buffer.as_mut_ptr_range();
        let mut exchange = Exchange { next: room.start, end: room.end, result: 0 };
        // SAFETY: the module is alive, and `Translator` gave the function this signature. It masks every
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
            let translator =
                (code.len() <= budget.params().jit_most_ops).then(|| Translator::new(code, frame, words))?;
            budget.reserve(translator.bytes_needed()).ok()?;
            let compiled = MachineCode::new(translator, frame.len());
            compiled
                .map_err(|cause| failure = Some(format!("a model cannot have machine code: {cause}")))
                .ok()
        });
        failure.iter().for_each(|failure| log::debug!("{failure}"));
        failure.filter(|_| tier == Tier::Native).map_or(Ok(()), |failure| Err(Error::new(failure)))
    }
}

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn host() -> Fallible<OwnedTargetIsa> {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("unwind_info", "false")?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
    Ok(cranelift_native::builder()?.finish(settings::Flags::new(flags))?)
}

impl MachineCode {
    fn new(translator: Translator, cells: usize) -> Fallible<Self> {
        let isa =
            Some(host()?).filter(|isa| isa.pointer_bits() == 64).ok_or("addresses have too few bits")?;
        let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let mut context = module.make_context();
        translator.translate(&mut context.func, module.target_config());
        let function = module.declare_anonymous_function(&context.func.signature)?;
        module.define_function(function, &mut context)?;
        module.finalize_definitions()?;
        // SAFETY: the function was built with the signature of `Entry`, in the platform's C convention.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(function)) };
        Ok(Self { entry, cells, module: Some(Box::new(module.into())) })
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.take().and_then(|module| module.into_inner().ok()) {
            // SAFETY: `entry` is the only pointer into it, and a call borrows `self`.
            unsafe { module.free_memory() }
        }
    }
}
