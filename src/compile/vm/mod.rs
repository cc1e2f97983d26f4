//! The virtual machine. It runs a model's routines as bytecode at first, and as machine code once that pays.
//!
//! Both give the same results and count the same work, so no answer depends on when a routine is promoted.

mod bytecode;

#[cfg(any(feature = "native", feature = "wasm"))]
mod jit;
pub mod op;

use crate::base::{Budget, Error, Result};
use op::Op;

/// The variable that holds models to one way of running, for tests and benchmarks.
const TIER_VARIABLE: &str = "ENGINE_CODE";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Plain,
    Bytecode,
    Native,
    Adaptive,
}

impl Tier {
    pub fn chosen() -> Result<Self> {
        match std::env::var_os(TIER_VARIABLE).unwrap_or_default().to_str() {
            Some("") => Ok(Self::Adaptive),
            Some("plain") => Ok(Self::Plain),
            Some("bytecode") => Ok(Self::Bytecode),
            Some("native") if cfg!(feature = "native") => Ok(Self::Native),
            _ => Err(Error::new(format_args!("this build has no such value of {TIER_VARIABLE}"))
                .help("unset it, or choose `plain`, `bytecode` or, with that feature, `native`")),
        }
    }
}

/// Code that starts from a packed state, and leaves nothing in the frame for another routine.
pub struct Routine {
    code: Vec<Op>,
    #[cfg(any(feature = "native", feature = "wasm"))]
    promotion: jit::Promotion,
}

impl Routine {
    pub fn new(code: Vec<Op>) -> Self {
        Self {
            code,
            #[cfg(any(feature = "native", feature = "wasm"))]
            promotion: jit::Promotion::default(),
        }
    }
}

/// The instructions that may still be run. Unlike a time limit, this runs out at the same point everywhere.
#[derive(Clone, Copy)]
pub struct Fuel {
    pub left: u64,
    /// Whether it was ever limited.
    pub is_rationed: bool,
}

impl Fuel {
    const PER_CALL: usize = 8;
    const PER_TICK: usize = 4;

    #[inline]
    pub fn burn(&mut self, instructions: usize, budget: &Budget) -> Result<()> {
        self.left =
            self.left.checked_sub(instructions as u64).ok_or_else(|| Error::new("the VM is out of fuel"))?;
        budget.tick(instructions / Self::PER_TICK)
    }
}

/// The moves that a routine has emitted. Each is its attempt, its cost, and the words of the next state.
#[derive(Clone, Default)]
pub struct Emitted {
    buffer: Vec<u64>,
    len: usize,
}

impl Emitted {
    #[inline]
    pub fn iter(&self, words: usize) -> impl Iterator<Item = (usize, i64, &[u64])> {
        let mut rest = &self.buffer[..self.len];
        std::iter::from_fn(move || {
            let record = rest.split_off(..2 + words)?;
            Some((record[0] as usize, record[1] as i64, &record[2..]))
        })
    }

    fn push(&mut self, attempt: u32, cost: i64, next: &[i64], budget: &Budget) -> Result<()> {
        let end = self.len + 2 + next.len();
        if end > self.buffer.len() {
            budget.reserve(2 * end * size_of::<u64>())?;
            self.buffer.resize(2 * end, 0);
        }
        let record = [attempt.into(), cost].into_iter().chain(next.iter().copied());
        self.buffer[self.len..].iter_mut().zip(record).for_each(|(word, cell)| *word = cell as u64);
        self.len = end;
        Ok(())
    }
}

/// One thread's means of running routines.
#[derive(Clone)]
pub struct Vm {
    /// It begins with the words of the current state and of the next. Its length is a power of two.
    frame: Vec<i64>,
    words: usize,
    #[cfg_attr(not(any(feature = "native", feature = "wasm")), expect(dead_code))]
    tier: Tier,
    pub fuel: Fuel,
}

impl Vm {
    pub fn new(mut frame: Vec<i64>, words: usize, tier: Tier) -> Self {
        frame.resize(frame.len().next_power_of_two(), 0);
        Self { frame, words, tier, fuel: Fuel { left: u64::MAX, is_rationed: false } }
    }

    #[inline(always)]
    fn load(&mut self, state: &[u64]) {
        match (&mut self.frame[..], state) {
            ([cell, ..], &[word]) => *cell = word as i64,
            ([first, second, ..], &[a, b]) => (*first, *second) = (a as i64, b as i64),
            (frame, _) => frame.iter_mut().zip(state).for_each(|(cell, &word)| *cell = word as i64),
        }
    }

    /// The routine's result, or `None` if it escapes.
    #[inline(always)]
    pub fn run(
        &mut self,
        routine: &Routine,
        state: &[u64],
        emitted: &mut Emitted,
        budget: &Budget,
    ) -> Result<Option<i64>> {
        self.load(state);
        #[cfg(any(feature = "native", feature = "wasm"))]
        if let Some(done) = routine.promotion.call(&mut self.frame, &mut emitted.buffer) {
            emitted.len = done.emitted;
            return self
                .fuel
                .burn(routine.code.len() + done.looped + Fuel::PER_CALL, budget)
                .map(|()| Some(done.result));
        }
        self.run_bytecode(routine, emitted, budget)
    }

    #[inline(never)]
    fn run_bytecode(
        &mut self,
        routine: &Routine,
        emitted: &mut Emitted,
        budget: &Budget,
    ) -> Result<Option<i64>> {
        emitted.len = 0;
        let next = self.words..2 * self.words;
        let emit = |attempt, cost, frame: &[i64]| emitted.push(attempt, cost, &frame[next.clone()], budget);
        let done = bytecode::execute(&routine.code, &mut self.frame, (&mut self.fuel, budget), emit)?;
        #[cfg(any(feature = "native", feature = "wasm"))]
        routine.promotion.warm(done.steps, self.tier, (&routine.code, &self.frame, self.words), budget)?;
        Ok(done.result)
    }

    /// Shows each emitted attempt with its cost, the frame and the next state. Tells whether the routine got to its end.
    pub fn inspect(
        &mut self,
        routine: &Routine,
        state: &[u64],
        budget: &Budget,
        mut each: impl FnMut(usize, i64, &[i64], Vec<u64>),
    ) -> Result<bool> {
        self.load(state);
        let emit = |attempt, cost, frame: &[i64]| {
            let next = frame[self.words..2 * self.words].iter().map(|&cell| cell as u64);
            each(attempt as usize, cost, frame, next.collect());
            budget.tick(20 + self.words)
        };
        Ok(bytecode::execute(&routine.code, &mut self.frame, (&mut self.fuel, budget), emit)?
            .result
            .is_some())
    }
}
