//! What compiling a model gives, and how its routines fall back on the interpreter.

use std::ops::Range;

use super::layout::Layout;
use crate::base::chance::NEVER;
use crate::base::{Budget, Result};
use crate::compile::system::interpreter::{Interpreter, Successor, ln_chance};
use crate::compile::vm::op::Cell;
use crate::compile::vm::{Emitted, Routine, Vm};
use crate::lang::{Datum, Evaluator, Expr, Interval};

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
    pub has_chances: bool,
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

/// An available move, in full.
pub struct Available {
    pub index: usize,
    /// Empty unless it was asked for.
    pub name: String,
    pub next: Vec<u64>,
    pub cost: i64,
    pub ln_chance: f64,
}

/// A VM, and the state to run it on.
pub type Call<'c> = (&'c mut Vm, &'c [u64]);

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
        (vm, state): Call,
        budget: &Budget,
        otherwise: impl FnOnce(&Interpreter, &[Datum]) -> Result<i64>,
    ) -> Result<i64> {
        match vm.run(routine, state, &mut Emitted::default(), budget)? {
            Some(result) => Ok(result),
            None => self.interpret((vm, state), budget, otherwise),
        }
    }

    /// A group's available moves, in order. This is slower than its routine alone, since it sees their parameters.
    #[inline(never)]
    pub fn available(
        &self,
        group: &MoveGroup,
        (vm, state): Call,
        is_named: bool,
        budget: &Budget,
    ) -> Result<Vec<Available>> {
        let (model, mut emitted) = (&self.layout.model, Vec::new());
        let is_complete = vm.inspect(&group.routine, state, budget, |attempt, cost, frame, next| {
            let Attempt { index, arguments } = &self.attempts[attempt];
            let values = |cells: &Vec<Cell>| {
                Vec::from_iter(cells.iter().map(|&cell| Datum::Int(frame[cell as usize])))
            };
            emitted.push(arguments.as_ref().map(|cells| (*index, values(cells), next, cost)));
        })?;
        let Some(emitted) = Option::<Vec<_>>::from_iter(emitted).filter(|_| is_complete) else {
            let interpreted =
                |it: &Interpreter, state: &[Datum]| it.successors_by(group.moves.clone(), state, None);
            let packed = |Successor { index, name, state, cost, ln_chance }| Available {
                index,
                name,
                next: self.layout.pack(&state),
                cost,
                ln_chance,
            };
            return Ok(self.interpret((vm, state), budget, interpreted)?.into_iter().map(packed).collect());
        };
        let (unpacked, mut moves) =
            (if group.has_chances { self.layout.state(state) } else { Vec::new() }, Vec::new());
        for (index, arguments, next, cost) in emitted {
            if self.test(&self.always, &model.always, (vm, &next), budget)? == HOLDS {
                let made = &model.moves[index];
                let name =
                    if is_named { made.signature.name_with(&arguments, &model.scope) } else { String::new() };
                let evaluator = &mut Evaluator::new(&model.scope, &unpacked, budget).with_locals(arguments);
                let ln_chance = ln_chance(&made.chance, evaluator)?;
                moves.extend((ln_chance > NEVER).then_some(Available { index, name, next, cost, ln_chance }));
            }
        }
        vm.fuel.burn(20 * moves.len(), budget).map(|()| moves)
    }

    #[cold]
    fn interpret<T>(
        &self,
        (vm, state): Call,
        budget: &Budget,
        work: impl FnOnce(&Interpreter, &[Datum]) -> Result<T>,
    ) -> Result<T> {
        let before = budget.work();
        let result = work(&Interpreter::new(&self.layout.model, budget), &self.layout.state(state))?;
        vm.fuel.burn((budget.work() - before) as usize + 4 * self.layout.slots.len(), budget).map(|()| result)
    }
}
