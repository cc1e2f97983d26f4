//! What compiling a model gives, and how its routines fall back on the interpreter.

use std::ops::Range;

use engine::lang::{Datum, Expr, Interval};
use engine::{Budget, Result};

use super::interpreter::{Interpreter, Successor};
use super::layout::Layout;
use super::machine::op::Cell;
use super::machine::{Emitted, Machine, Routine};

/// What conditions come to if they hold. Otherwise they give the number of leading slots that they have read.
pub const HOLDS: i64 = i64::MAX;

/// A point in the code that emits a move.
pub struct Attempt {
    /// Which of the rules' moves it is.
    pub index: usize,
    /// Where its parameters are, if they are all plain scalars.
    pub arguments: Option<Vec<Cell>>,
}

/// Some moves in a row that are all forced, or all not. Their routine does not test `always`.
pub struct MoveGroup {
    pub moves: Range<usize>,
    pub is_forced: bool,
    pub routine: Routine,
}

/// The routines of conditions are `None` where they always hold.
pub struct Program {
    pub layout: Layout,
    pub first_start: Vec<u64>,
    pub free_slots: Vec<usize>,
    /// Bounds on each slot of a state that fits the first look.
    pub first_look: Vec<Interval>,
    pub groups: Vec<MoveGroup>,
    pub attempts: Vec<Attempt>,
    pub costs: Interval,
    pub always: Option<Routine>,
    pub goal: Option<Routine>,
    pub looks: Vec<Option<Routine>>,
    pub bounds: Vec<Routine>,
    pub end_cost: Option<Routine>,
    pub end_costs: Interval,
}

/// A machine, and the state to run it on.
pub type Call<'c> = (&'c mut Machine, &'c [u64]);

impl Program {
    /// Runs the routine of these conditions.
    #[inline(always)]
    pub fn test(
        &self,
        routine: &Option<Routine>,
        written: &[Expr],
        call: Call,
        budget: &Budget,
    ) -> Result<i64> {
        let Some(routine) = routine else { return Ok(HOLDS) };
        self.run(routine, call, budget, |interpreter, state| {
            let blamed = interpreter.breach(written, state)?;
            Ok(blamed.map_or(HOLDS, |scalars| self.layout.slots_of(0..scalars).end as i64))
        })
    }

    /// Runs the routine of this expression.
    #[inline(always)]
    pub fn number(&self, routine: &Routine, written: &Expr, call: Call, budget: &Budget) -> Result<i64> {
        self.run(routine, call, budget, |interpreter, state| interpreter.number(written, state))
    }

    #[inline(always)]
    fn run(
        &self,
        routine: &Routine,
        (machine, state): Call,
        budget: &Budget,
        otherwise: impl FnOnce(&Interpreter, &[Datum]) -> Result<i64>,
    ) -> Result<i64> {
        match machine.run(routine, state, &mut Emitted::default(), budget)? {
            Some(result) => Ok(result),
            None => self.interpret((machine, state), budget, otherwise),
        }
    }

    pub fn interpret_moves(&self, group: &MoveGroup, call: Call, budget: &Budget) -> Result<Vec<Successor>> {
        self.interpret(call, budget, |interpreter, state| {
            interpreter.successors_by(group.moves.clone(), state, None)
        })
    }

    #[cold]
    fn interpret<T>(
        &self,
        (machine, state): Call,
        budget: &Budget,
        work: impl FnOnce(&Interpreter, &[Datum]) -> Result<T>,
    ) -> Result<T> {
        let before = budget.work();
        let result = work(&Interpreter { checked: &self.layout.model, budget }, &self.layout.state(state))?;
        machine
            .fuel
            .burn((budget.work() - before) as usize + 4 * self.layout.slots.len(), budget)
            .map(|()| result)
    }
}
