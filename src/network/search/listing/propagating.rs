//! The tree of a kernel's propagators, which branches on the variable with the fewest values.

use super::backtrack::{Choice, Tree};
use crate::base::{Budget, Result};
use crate::network::kernel::{Kernel, Lit, View};
use crate::network::lower::{Purpose, lower};
use crate::network::model::{Formula, Var};

pub(super) struct Propagating {
    kernel: Kernel,
    outputs: Vec<View>,
    /// The outputs' own variables.
    bases: Vec<(Var, View)>,
    /// For each level: the bases before this one are fixed.
    first_open: Vec<usize>,
}

impl Propagating {
    /// `None` if propagation finds that there is no solution.
    pub fn new(formula: &Formula, budget: &Budget) -> Result<Option<Self>> {
        let (mut kernel, map) = lower(formula, Purpose::Count, budget)?;
        let bases = formula.outputs.iter().map(|var| (var.base(), map.view(var.base()))).collect();
        Ok(kernel.propagate(budget)?.then(|| Self {
            kernel,
            outputs: map.views(&formula.outputs),
            bases,
            first_open: vec![0],
        }))
    }

    /// The most that a variable's first branch leaves it.
    fn pivot(&self, var: View) -> i64 {
        let (low, high) = (self.kernel.domains.min(var), self.kernel.domains.max(var));
        if var.is_wide() { low.wrapping_add_unsigned(high.abs_diff(low) / 2) } else { low }
    }
}

impl Tree for Propagating {
    type Handle = Lit;

    fn choose(&mut self) -> Option<Choice<Lit>> {
        let (domains, first) = (&self.kernel.domains, self.first_open.last_mut()?);
        *first += self.bases[*first..].iter().take_while(|it| domains.is_fixed(it.1)).count();
        let mut best = None::<(u64, Var, View)>;
        for &(var, view) in &self.bases[*first..] {
            let spread = domains.spread(view);
            if spread > 0 && best.is_none_or(|it| spread < it.0) {
                best = Some((spread, var, view));
                if spread == 1 {
                    break;
                }
            }
        }
        let Some((spread, var, view)) = best else {
            let view = domains.vars().iter().map(|it| it.base()).find(|&it| !domains.is_fixed(it))?;
            return Some(Choice { handle: view.at_most(self.pivot(view)), literal: None, ways: 2 });
        };
        let (pivot, ways) = (self.pivot(view), if view.is_wide() { 2 } else { spread as u32 + 1 });
        Some(Choice { handle: view.at_most(pivot), literal: Some(var.at_most(pivot)), ways })
    }

    fn descend(&mut self, lit: Lit, is_first: bool, budget: &Budget) -> Result<bool> {
        self.first_open.push(self.first_open[self.first_open.len() - 1]);
        budget.tick(20 + self.bases.len())?;
        self.kernel.decide(if is_first { lit } else { !lit }, budget)
    }

    fn undo(&mut self) {
        self.first_open.pop();
        self.kernel.backtrack(self.first_open.len() - 1);
    }

    fn read(&mut self, values: &mut Vec<i64>) {
        values.clear();
        values.extend(self.outputs.iter().map(|&var| self.kernel.domains.min(var)));
    }
}
