//! Draws a solution for a puzzle to have.

use crate::answer::conflict::Feasibility::Feasible;
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Lit, View};
use crate::network::model::Network;
use crate::network::search::{GLANCE, Solver, UNLIMITED};

/// So many values are tried for a variable before it keeps the one that it has.
const MOST_TRIES: usize = 64;

/// Literals that together say that a variable has a value. The second is `TRUE` unless it is wide.
pub(super) fn exactly(var: View, value: i64) -> [Lit; 2] {
    if var.is_wide() {
        [var.at_least(value), var.at_most(value)]
    } else {
        [var.within(var.bit(value)), Lit::TRUE]
    }
}

impl Network {
    /// A solution by chance, though not a uniform one. With `near`, only the listed variables are drawn anew, and
    /// the others keep their values where they can.
    pub(crate) fn draw(
        &self,
        near: Option<(&[i64], &[usize])>,
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Option<Vec<i64>>> {
        let search = &mut Solver::new(self, budget)?.search;
        if search.find(&[], UNLIMITED, budget)? != Feasible {
            return Ok(None);
        }
        let (mut values, mut chosen, mut order) =
            (search.assignment().values, Vec::new(), Vec::from_iter(0..self.variables.len()));
        random.shuffle(&mut order);
        let kept = |number: usize| near.filter(|it| !it.1.contains(&number)).map(|it| it.0[number]);
        order.sort_by_key(|&number| kept(number).is_some());
        for number in order {
            let (variable, var, known) = (&self.variables[number], search.outputs[number], values[number]);
            let mut wishes = match variable.states().filter(|&states| states <= MOST_TRIES) {
                Some(states) => Vec::from_iter((0..states).map(|state| variable.value(state))),
                None => Vec::from_iter((0..MOST_TRIES).map(|_| random.range(variable.low..=variable.high))),
            };
            random.shuffle(&mut wishes);
            for wish in kept(number).into_iter().chain(wishes).take_while(|&it| it != known) {
                chosen.extend(exactly(var, wish));
                let found = search.find(&chosen, GLANCE, budget)?;
                chosen.truncate(chosen.len() - 2);
                if found == Feasible {
                    budget.tick(values.len())?;
                    values = search.assignment().values;
                    break;
                }
            }
            chosen.extend(exactly(var, values[number]));
        }
        Ok(Some(values))
    }

    pub(crate) fn allows(&self, solution: &[i64], budget: &Budget) -> Result<bool> {
        let pins = self
            .variables
            .iter()
            .zip(solution)
            .flat_map(|(it, &value)| [it.var.at_least(value), it.var.at_most(value)]);
        Ok(solution.len() == self.variables.len()
            && Solver::new(self, budget)?.solve(&Vec::from_iter(pins), budget)?)
    }
}
