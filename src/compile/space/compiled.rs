//! A compiled model, as a space for the engine to explore.

use std::sync::Arc;

use super::emission::{self, Emissions};
use super::program::{HOLDS, Program};
use crate::answer::{Contrast, Series};
use crate::base::chance::NEVER;
use crate::base::{Budget, Error, Result};
use crate::compile::codegen::compile;
use crate::compile::system::checked::Checked;
use crate::compile::system::interpreter::Interpreter;
use crate::compile::system::totals::check_moves;
use crate::compile::vm::{Emitted, Vm};
use crate::lang::excerpt;
use crate::space::{
    Commentary, Guides, Met, Moment, Pattern, Promise, Scoring, Shortcuts, Space, Successors,
};

/// A program with the VM that runs it. Each thread has its own, on cache lines of its own.
#[derive(Clone)]
#[repr(align(128))]
pub struct CompiledSpace {
    pub program: Arc<Program>,
    pub vm: Vm,
    emitted: Emitted,
    /// For each reading.
    emissions: Vec<Emissions>,
    /// For each move, whether it has been available in some state.
    pub was_made: Vec<bool>,
}

impl CompiledSpace {
    pub fn new(model: Arc<Checked>, budget: &Budget) -> Result<Self> {
        let (was_made, (program, vm)) = (vec![false; model.moves.len()], compile(model, budget)?);
        Ok(Self { program: program.into(), vm, emitted: Emitted::default(), emissions: Vec::new(), was_made })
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
        let Self { program, vm, emitted, was_made, .. } = self;
        let (group, layout) = (&program.groups[group], &program.layout);
        if group.has_chances || vm.run(&group.routine, state, emitted, budget)?.is_none() {
            let mut moves = program.available(group, (vm, state), false, budget)?;
            moves.truncate(if only_first { 1 } else { usize::MAX });
            for made in &moves {
                was_made[made.index] = true;
                found.push(&made.next, made.cost, budget)?;
                found.weigh(made.ln_chance);
            }
            return Ok(!moves.is_empty());
        }
        for (attempt, cost, next) in emitted.iter(layout.words) {
            if program.test(&program.always, &layout.model.always, (vm, next), budget)? == HOLDS {
                if vm.fuel.is_rationed {
                    was_made[program.attempts[attempt].index] = true;
                    vm.fuel.burn(layout.slots.len(), budget)?;
                }
                found.push(next, cost, budget)?;
                if only_first {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Lists the start states that have a chance.
    fn list_starts(&mut self, is_observed: bool, found: &mut Successors, budget: &Budget) -> Result<()> {
        let program = self.program.clone();
        let (layout, interpreter) = (&program.layout, Interpreter::new(&program.layout.model, budget));
        self.emissions = vec![Emissions::default(); layout.model.readings.len()];
        self.each_start(is_observed, budget, |state| {
            if layout.model.start_chance.is_none() {
                found.push(state, 0, budget)?;
            } else if let Some(ln) =
                Some(interpreter.ln_start_chance(&layout.state(state))?).filter(|&ln| ln > NEVER)
            {
                found.push(state, 0, budget)?;
                found.weigh(ln);
            }
            Ok(true)
        })
    }

    fn meets_condition(&mut self, look: usize, state: &[u64], budget: &Budget) -> Result<bool> {
        let Self { program, vm, .. } = self;
        let Some(routine) = program.looks.get(look) else { return Ok(true) };
        Ok(program.test(routine, &program.layout.model.looks[look..=look], (vm, state), budget)? == HOLDS)
    }
}

impl Space for CompiledSpace {
    fn words(&self) -> usize {
        self.program.layout.words
    }

    fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        self.list_starts(false, found, budget)
    }

    fn moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        let before = found.len();
        (0..self.program.groups.len())
            .try_for_each(|group| self.list(group, false, state, found, budget).map(drop))?;
        let (layout, moves) = (
            &self.program.layout,
            (before..found.len()).map(|at| (found.ln_chance(at), found.state(at) == state)),
        );
        check_moves(&Interpreter::new(&layout.model, budget), || layout.state(state), moves)
    }

    fn name(&self, state: &[u64]) -> String {
        self.program.layout.name(state)
    }

    fn move_name(&mut self, state: &[u64], mut index: usize, budget: &Budget) -> Result<String> {
        let Self { program, vm, .. } = self;
        for group in &program.groups {
            let mut moves = program.available(group, (vm, state), true, budget)?;
            match index.checked_sub(moves.len()) {
                Some(later) => index = later,
                None => return Ok(moves.swap_remove(index).name),
            }
        }
        Ok(String::new())
    }

    fn parse(&self, name: &str) -> Result<Vec<u64>> {
        Ok(self.program.layout.pack(&self.model().scope.parse_state(name)?))
    }

    fn is_goal(&mut self, state: &[u64], budget: &Budget) -> Result<bool> {
        let Self { program, vm, .. } = self;
        Ok(program.test(&program.goal, program.layout.model.goal.as_slice(), (vm, state), budget)? == HOLDS)
    }

    fn end_cost(&mut self, state: &[u64], budget: &Budget) -> Result<i64> {
        let Self { program, vm, .. } = self;
        let cost = program.end_cost.as_ref().zip(program.layout.model.end_cost.as_ref());
        cost.map_or(Ok(0), |(routine, written)| program.number(routine, written, (vm, state), budget))
    }

    fn guides(&self) -> Guides {
        let mut guides = Guides::default();
        (guides.bounds, guides.resources) = (self.program.bounds.len(), self.program.layout.resources());
        guides.has_forced_moves = self.program.groups.iter().any(|group| group.is_forced);
        guides
    }

    fn bound(&mut self, index: usize, state: &[u64], budget: &Budget) -> Result<i64> {
        let Self { program, vm, .. } = self;
        program.number(&program.bounds[index], &program.layout.model.bounds[index], (vm, state), budget)
    }

    fn timeline(&self) -> Option<&[Moment]> {
        self.model().timeline.as_deref()
    }

    fn fits(&mut self, look: usize, state: &[u64], budget: &Budget) -> Result<bool> {
        if !self.meets_condition(look, state, budget)? {
            return Ok(false);
        }
        let (layout, interpreter) = (&self.program.layout, Interpreter::new(self.model(), budget));
        Ok(self.model().read_at(look).all(|it| it.0.is_never_zero)
            || interpreter.misreading(look, &layout.state(state))?.is_none())
    }

    fn has_chances(&self) -> bool {
        self.model().has_chances()
    }

    fn weigh(&mut self, look: usize, states: Met, out: &mut [f64], budget: &Budget) -> Result<()> {
        if let Some(Some(_)) = self.program.looks.get(look) {
            for (&number, ln) in states.numbers().iter().zip(&mut *out) {
                *ln = if self.meets_condition(look, states.state(number), budget)? { *ln } else { NEVER };
            }
        }
        let layout = &self.program.layout;
        for (index, (reading, known)) in layout.model.readings.iter().zip(&mut self.emissions).enumerate() {
            match layout.model.evidence.value(look, index) {
                Some(value) if !reading.needs.is_empty() => {
                    known.weigh_in_row((layout, reading, value), look, states, out, budget)?
                }
                Some(value) if !reading.is_input => {
                    known.weigh((layout, reading, value), states, out, budget)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn scoring(&self) -> Scoring {
        let Program { costs, end_costs, layout, .. } = &*self.program;
        Scoring {
            costs: costs.low..=costs.high,
            end_costs: end_costs.low..=end_costs.high,
            places: layout.model.places,
            modulo: layout.model.modulo,
            counts_best: layout.model.optimal,
        }
    }

    fn shortcuts(&mut self) -> Option<&mut dyn Shortcuts> {
        Some(self)
    }

    fn commentary(&self) -> &dyn Commentary {
        self
    }
}

impl Shortcuts for CompiledSpace {
    fn observed_starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        self.list_starts(self.is_worth_observing(budget), found, budget)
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
}

impl Commentary for CompiledSpace {
    fn parse_part(&self, name: &str) -> Option<Result<Pattern>> {
        Some(self.model().scope.parse_part_of_state(name).map(|part| self.program.layout.pattern(&part)))
    }

    fn sight(&self, look: usize) -> Option<String> {
        let model = self.model();
        let read =
            Vec::from_iter(model.read_at(look).map(|(it, value)| it.show(&it.datum(value), &model.scope)));
        Some(match model.looks.get(look) {
            _ if !read.is_empty() => format!("it read {}", read.join(" ")),
            Some(condition) => format!("it saw `{}`", excerpt(condition.site.text())),
            None => "it read nothing".into(),
        })
    }

    fn objection(&self, look: usize, state: &[u64]) -> Option<String> {
        let (model, state) = (self.model(), self.program.layout.state(state));
        match Interpreter::new(model, &Budget::default()).misreading(look, &state) {
            Ok(Some((reading, value))) => {
                Some(format!("{} has no chance", reading.show(&reading.datum(value), &model.scope)))
            }
            _ => Some(format!("`{}` is false", excerpt(model.looks.get(look)?.site.text()))),
        }
    }

    fn time(&self, look: usize) -> Option<&str> {
        self.model().evidence.log()?.time(look)
    }

    fn contrast(&self, look: usize, state: &[u64], budget: &Budget) -> Result<Contrast> {
        emission::contrast(
            self.model(),
            (look, &self.program.layout.state(state)),
            &mut Default::default(),
            budget,
        )
    }

    fn move_seconds(&self) -> Option<f64> {
        self.model().move_seconds
    }

    fn readings(&self) -> Vec<Series> {
        emission::series(self.model())
    }

    fn clashing_conditions(&self, budget: &Budget) -> Result<Option<Vec<String>>> {
        self.clash(budget)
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
}
