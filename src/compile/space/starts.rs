//! The start states. Backtracking lists them while they are easy to come by, and otherwise the constraint kernel.

use std::ops::RangeInclusive;

use super::compiled::CompiledSpace;
use super::program::{HOLDS, Program};
use crate::base::{Budget, Result};
use crate::compile::flatten::Flattener;
use crate::lang::{Datum, Expr, Interval, excerpt};
use crate::network::Network;
use crate::space::backtrack;

impl CompiledSpace {
    /// Whether the start states are worth judging by the first look.
    pub fn is_worth_observing(&self, budget: &Budget) -> bool {
        let sizes = self.places(false).into_iter().map(|place| place.end().saturating_add(1));
        self.program.looks.first().is_some_and(Option::is_some)
            && sizes.fold(1, u64::saturating_mul) > budget.params().starts_listed
    }

    /// The codes that are worth trying in each free slot.
    fn places(&self, is_observed: bool) -> Vec<RangeInclusive<u64>> {
        let Program { layout, free_slots, first_look, .. } = &*self.program;
        let within = |slot: usize| if is_observed { first_look[slot] } else { Interval::ANY };
        free_slots.iter().map(|&slot| layout.slots[slot].codes_around(within(slot))).collect()
    }

    /// Reports start states in order, for as long as `each` wants more. If they are observed, only those
    /// that fit the first look.
    pub fn each_start(
        &mut self,
        is_observed: bool,
        budget: &Budget,
        mut each: impl FnMut(&[u64]) -> Result<bool>,
    ) -> Result<()> {
        // The kernel burns no fuel.
        let (mut state, mut patience) = (
            self.program.first_start.clone(),
            if self.vm.fuel.is_rationed { u64::MAX } else { budget.params().starts_rejections },
        );
        backtrack(&self.places(is_observed), budget, |codes, changed| {
            let Program { layout, free_slots, .. } = &*self.program;
            for (&slot, &code) in free_slots[changed..].iter().zip(&codes[changed..]) {
                layout.slots[slot].write_code(&mut state, code);
            }
            patience = patience.wrapping_sub(1);
            if patience == u64::MAX
                && let Some(candidates) = self.solve_for_starts(is_observed, budget)?
            {
                for candidate in candidates.iter().filter(|&candidate| *candidate >= state) {
                    if self.judge(is_observed, candidate, budget)? == HOLDS && !each(candidate)? {
                        break;
                    }
                }
                return Ok(0);
            }
            let outcome = self.judge(is_observed, &state, budget)?;
            if outcome == HOLDS {
                patience = patience.saturating_add(budget.params().starts_rejections_each);
                if !each(&state)? {
                    return Ok(0);
                }
            }
            Ok(self.program.free_slots.partition_point(|&slot| (slot as i64) < outcome))
        })
    }

    /// What the routines of the conditions stop with.
    #[inline]
    fn judge(&mut self, is_observed: bool, state: &[u64], budget: &Budget) -> Result<i64> {
        let Self { program, vm, .. } = self;
        vm.fuel.burn(16 + state.len(), budget)?;
        let always = program.test(&program.always, &program.layout.model.always, (vm, state), budget)?;
        if !is_observed {
            return Ok(always);
        }
        match program.test(&program.looks[0], &program.layout.model.looks[..1], (vm, state), budget) {
            // A look need make no sense of what is no state.
            Err(error) if always != HOLDS && !error.is_limit() => Ok(always),
            seen => Ok(seen?.min(always)),
        }
    }

    /// The candidates that no condition rejects, in order. `None` if the kernel cannot take the conditions.
    fn solve_for_starts(&self, is_observed: bool, budget: &Budget) -> Result<Option<Vec<Vec<u64>>>> {
        let (model, mut candidates) = (self.model(), Vec::new());
        let conditions = Vec::from_iter(model.always.iter().chain(&model.looks[..usize::from(is_observed)]));
        let Some(network) = self.network(&conditions, budget)? else { return Ok(None) };
        network.each_solution(budget, |values| {
            candidates
                .push(self.program.layout.pack(&Vec::from_iter(values.iter().copied().map(Datum::Int))));
            if candidates.len().is_power_of_two() {
                budget.reserve(candidates.len() * size_of::<Vec<u64>>())?;
            }
            Ok(true)
        })?;
        candidates.sort_unstable();
        Ok(Some(candidates))
    }

    /// Some of `always` that no start state meets, none of which can be dropped.
    pub fn clash(&self, budget: &Budget) -> Result<Option<Vec<String>>> {
        let conditions = Vec::from_iter(&self.model().always);
        let Some(network) = self.network(&conditions, budget)? else { return Ok(None) };
        Ok(network
            .conflict(budget)?
            .map(|members| members.into_iter().map(|at| excerpt(conditions[at].site.text())).collect()))
    }

    /// A state in which a condition faults is a solution, so that the interpreter gets to report the fault.
    fn network(&self, conditions: &[&Expr], budget: &Budget) -> Result<Option<Network>> {
        let model = self.model();
        let mut given = Vec::from_iter(model.first_start.iter().map(|scalar| Some(scalar.int())));
        model.free_slots.iter().for_each(|&slot| given[slot] = None);
        let flattened = || {
            let mut strict = Flattener::new(&model.scope, &given, budget)?;
            let may_fault = conditions
                .iter()
                .map(|it| strict.require(String::new(), it, &[]))
                .collect::<Result<Vec<_>>>()?;
            if !may_fault.contains(&true) {
                return Ok(strict.finish());
            }
            let mut lenient = Flattener::new(&model.scope, &given, budget)?;
            for (condition, may_fault) in conditions.iter().zip(may_fault) {
                match may_fault {
                    true => lenient.require_unless_faulty(String::new(), condition)?,
                    false => _ = lenient.require(String::new(), condition, &[])?,
                }
            }
            Result::<_>::Ok(lenient.finish())
        };
        flattened().map(Some).or_else(|error| if error.is_limit() { Err(error) } else { Ok(None) })
    }
}
