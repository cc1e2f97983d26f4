//! A compiled model, as a space for the engine to explore.

use std::ops::RangeInclusive;
use std::sync::Arc;

use engine::lang::{Datum, excerpt};
use engine::{Ask, Budget, Error, Guides, Moment, Pattern, Promise, Result, Space, Successors};

use super::checked::Checked;
use super::compiler::compile;
use super::machine::{Emitted, Machine};
use super::program::{HOLDS, Program};

/// Each thread has one, on cache lines of its own.
#[derive(Clone)]
#[repr(align(128))]
pub struct Runner {
    pub program: Arc<Program>,
    pub machine: Machine,
    emitted: Emitted,
    /// For each move, whether it has been available in some state.
    pub was_made: Vec<bool>,
}

impl Runner {
    pub fn new(model: Arc<Checked>, budget: &Budget) -> Result<Self> {
        let (was_made, (program, machine)) = (vec![false; model.moves.len()], compile(model, budget)?);
        Ok(Self { program: program.into(), machine, emitted: Emitted::default(), was_made })
    }

    pub fn model(&self) -> &Checked {
        &self.program.layout.model
    }

    /// Lists a group's available moves, in the order of the rules and of their parameters. If only the first
    /// is wanted, tells whether there is one.
    #[inline]
    fn list(
        &mut self,
        group: usize,
        only_first: bool,
        state: &[u64],
        found: &mut Successors,
        budget: &Budget,
    ) -> Result<bool> {
        let Self { program, machine, emitted, was_made } = self;
        let (group, layout) = (&program.groups[group], &program.layout);
        if machine.run(&group.routine, state, emitted, budget)?.is_none() {
            let mut moves = program.interpret_moves(group, (machine, state), budget)?;
            moves.truncate(if only_first { 1 } else { usize::MAX });
            moves.iter().for_each(|made| was_made[made.index] = true);
            moves.iter().try_for_each(|made| found.push(&layout.pack(&made.state), made.cost, budget))?;
            return Ok(!moves.is_empty());
        }
        for (attempt, cost, next) in emitted.iter(layout.words) {
            if program.test(&program.always, &layout.model.always, (machine, next), budget)? == HOLDS {
                if machine.fuel.is_rationed {
                    was_made[program.attempts[attempt].index] = true;
                    machine.fuel.burn(layout.slots.len(), budget)?;
                }
                found.push(next, cost, budget)?;
                if only_first {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The name of a group's available move with this index, or else how many there are.
    fn name_in(
        &mut self,
        group: usize,
        state: &[u64],
        index: usize,
        budget: &Budget,
    ) -> Result<Result<String, usize>> {
        let Self { program, machine, .. } = self;
        let (group, model, mut emitted) = (&program.groups[group], &program.layout.model, Vec::new());
        let is_complete = machine.inspect(&group.routine, state, budget, |attempt, frame, next| {
            let attempt = &program.attempts[attempt];
            let arguments = attempt
                .arguments
                .as_ref()
                .map(|cells| cells.iter().map(|&cell| Datum::Int(frame[cell as usize])));
            emitted.push(arguments.map(|arguments| (attempt.index, Vec::from_iter(arguments), next)));
        })?;
        let Some(emitted) = Option::<Vec<_>>::from_iter(emitted).filter(|_| is_complete) else {
            let moves = program.interpret_moves(group, (machine, state), budget)?;
            return Ok(moves.get(index).map(|made| made.name.clone()).ok_or(moves.len()));
        };
        let mut available = 0;
        for (which, arguments, next) in emitted {
            available +=
                usize::from(program.test(&program.always, &model.always, (machine, &next), budget)? == HOLDS);
            if available > index {
                return Ok(Ok(model.moves[which].signature.name_with(&arguments, &model.scope)));
            }
        }
        Ok(Err(available))
    }
}

impl Space for Runner {
    fn words(&self) -> usize {
        self.program.layout.words
    }

    fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        self.each_start(false, budget, |state| found.push(state, 0, budget).map(|()| true))
    }

    fn observed_starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        self.each_start(self.is_worth_observing(), budget, |state| {
            found.push(state, 0, budget).map(|()| true)
        })
    }

    fn moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        (0..self.program.groups.len())
            .try_for_each(|group| self.list(group, false, state, found, budget).map(drop))
    }

    fn worthwhile_moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        for is_forced in [true, false] {
            for group in 0..self.program.groups.len() {
                if self.program.groups[group].is_forced == is_forced
                    && self.list(group, is_forced, state, found, budget)?
                    && is_forced
                {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn name(&self, state: &[u64]) -> String {
        self.program.layout.name(state)
    }

    fn move_name(&mut self, state: &[u64], mut index: usize, budget: &Budget) -> Result<String> {
        for group in 0..self.program.groups.len() {
            match self.name_in(group, state, index, budget)? {
                Ok(name) => return Ok(name),
                Err(available) => index -= available,
            }
        }
        Ok(String::new())
    }

    fn parse(&self, name: &str) -> Result<Vec<u64>> {
        Ok(self.program.layout.pack(&self.model().scope.parse_state(name)?))
    }

    fn parse_part(&self, name: &str) -> Result<Pattern> {
        Ok(self.program.layout.pattern(&self.model().scope.parse_part_of_state(name)?))
    }

    fn is_goal(&mut self, state: &[u64], budget: &Budget) -> Result<bool> {
        let Self { program, machine, .. } = self;
        Ok(program.test(&program.goal, program.layout.model.goal.as_slice(), (machine, state), budget)?
            == HOLDS)
    }

    fn costs(&self) -> RangeInclusive<i64> {
        self.program.costs.low..=self.program.costs.high
    }

    fn end_cost(&mut self, state: &[u64], budget: &Budget) -> Result<i64> {
        let Self { program, machine, .. } = self;
        let cost = program.end_cost.as_ref().zip(program.layout.model.end_cost.as_ref());
        cost.map_or(Ok(0), |(routine, written)| program.number(routine, written, (machine, state), budget))
    }

    fn end_costs(&self) -> RangeInclusive<i64> {
        self.program.end_costs.low..=self.program.end_costs.high
    }

    fn guides(&self) -> Guides {
        let mut guides = Guides::default();
        (guides.bounds, guides.resources) = (self.program.bounds.len(), self.program.layout.resources());
        guides.has_forced_moves = self.program.groups.iter().any(|group| group.is_forced);
        guides
    }

    fn bound(&mut self, index: usize, state: &[u64], budget: &Budget) -> Result<i64> {
        let Self { program, machine, .. } = self;
        program.number(&program.bounds[index], &program.layout.model.bounds[index], (machine, state), budget)
    }

    fn blame(&self, promise: Promise, warning: Error) -> Error {
        let forced = self.model().moves.iter().position(|it| it.is_forced).unwrap_or(0);
        match promise {
            Promise::Bound(index) => warning.within(index).within("bounds"),
            Promise::Dominance => warning.within("prefer"),
            _ => warning.within("forced").within(forced).within("moves"),
        }
        .in_rules()
    }

    fn fork(&self) -> Option<Box<dyn Space + Send>> {
        Some(Box::new(self.clone()))
    }

    fn timeline(&self) -> Option<&[Moment]> {
        self.model().timeline.as_deref()
    }

    fn fits(&mut self, look: usize, state: &[u64], budget: &Budget) -> Result<bool> {
        let Self { program, machine, .. } = self;
        Ok(program.test(
            &program.looks[look],
            &program.layout.model.looks[look..=look],
            (machine, state),
            budget,
        )? == HOLDS)
    }

    fn objection(&self, look: usize, _: &[u64]) -> Option<String> {
        Some(format!("`{}` is false", excerpt(self.model().looks[look].site.text())))
    }

    fn modulo(&self) -> Option<u64> {
        self.model().modulo
    }

    fn counts_best(&self) -> Option<Ask> {
        self.model().optimal
    }

    fn clashing_conditions(&mut self, budget: &Budget) -> Result<Option<Vec<String>>> {
        self.clash(budget)
    }
}
