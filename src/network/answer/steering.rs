//! A network changed for what a planner asks: to stay near an earlier plan, or to give up the fewest constraints.

use std::collections::BTreeSet;

use super::best::{Optimisation, Plan};
use crate::answer::cost::CostForm;
use crate::answer::event::Context;
use crate::answer::explanation::family;
use crate::answer::names::Names;
use crate::answer::outcome::{Mended, Outcome};
use crate::answer::start::StartValues;
use crate::base::error::unless_limited;
use crate::base::text::shortened;
use crate::base::{Budget, Error, Result};
use crate::network::model::{Domain, Literal, Network, Rule, Sum, Var};
use crate::network::presolve::Keep;
use crate::network::search::Solver;

/// The work for completing a start whose hidden variables are open to choice.
const COMPLETING_WORK: u64 = 1_000_000_000;

impl Network {
    /// A hidden variable that counts the true ones of these literals, and so many more.
    fn tally(&mut self, literals: impl IntoIterator<Item = Literal>, more: usize) -> Var {
        let sum = Sum {
            weights: literals.into_iter().map(|it| (1, it)).collect(),
            terms: Vec::new(),
            constant: more as i128,
        };
        self.formula.total(sum).expect("a count fits in 64 bits")
    }

    /// Makes the number of values that differ from a start the first cost.
    pub(super) fn count_changes(&mut self, start: &StartValues) {
        let changed =
            self.variables.iter().zip(&start.values).filter_map(|(it, &value)| Some(!it.var.equals(value?)));
        let changes = self.tally(Vec::from_iter(changed), start.impossible);
        self.formula.cost.get_or_insert(Var::constant(0));
        self.formula.earlier_costs.insert(0, changes);
        self.cost_form.has_changes = true;
    }

    /// The plan with these values, if they are all there and are a solution.
    pub(super) fn plan_of(&self, values: &[Option<i64>], budget: &Budget) -> Result<Option<Plan>> {
        let Some(values) = values.iter().copied().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let mut fixed = self.clone();
        for (variable, &value) in self.variables.iter().zip(&values) {
            fixed.formula.define(Rule::Within(variable.var, Domain::range(value, value)));
        }
        let mut solver = Solver::keeping(Keep::Solutions, &fixed, budget)?;
        let brief = self.formula.has_auxiliaries.then(|| budget.for_extras().capped(COMPLETING_WORK));
        unless_limited(solver.solve(&[], brief.as_ref().unwrap_or(budget)))?;
        let costs = self.costs().into_iter().map(|cost| solver.value(cost)).collect::<Option<_>>();
        Ok(costs.filter(|_| solver.value(Var::constant(0)).is_some()).map(|costs| Plan { values, costs }))
    }

    /// The constraints of these families, or else all that a user has stated.
    fn of_families(&self, only: &[String]) -> Result<Vec<usize>> {
        let is_of = |name: &str, family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with(['(', '[']))
        };
        let names =
            || self.constraints.iter().map(|it| &*it.name).chain(self.families.iter().map(|it| &**it));
        if let Some(stray) = only.iter().find(|family| !names().any(|name| is_of(name, family))) {
            let error = Error::new(format_args!(
                "no constraint that must hold, and no clue, is named `{}`",
                shortened(stray)
            ));
            return Err(error.suggest(stray, BTreeSet::from_iter(names().map(family))));
        }
        let is_stated =
            |name: &str| self.families.is_empty() || self.families.iter().any(|family| is_of(name, family));
        let is_chosen = |name: &str| {
            if only.is_empty() { is_stated(name) } else { only.iter().any(|family| is_of(name, family)) }
        };
        Ok((0..self.constraints.len()).filter(|&number| is_chosen(&self.constraints[number].name)).collect())
    }

    /// Each of the constraints gets a selector, as a further variable, and the cost is the number that are off.
    pub(super) fn repair(&self, only: &[String], names: &dyn Names, cx: &Context) -> Result<Mended> {
        let (chosen, mut relaxed) = (self.of_families(only)?, self.without_cost().into_owned());
        cx.budget.tick(100 * self.formula.statements.len())?;
        let mut selectors = vec![Literal::TRUE; self.constraints.len()];
        for &number in &chosen {
            selectors[number] = relaxed.named(String::new(), Domain::range(0, 1), None).at_most(0);
        }
        for at in 0..relaxed.formula.statements.len() {
            let statement = &relaxed.formula.statements[at];
            let (guard, selector) =
                (statement.guard, statement.owner.map_or(Literal::TRUE, |it| selectors[it as usize]));
            relaxed.formula.statements[at].guard = !relaxed.formula.any(vec![!guard, !selector]);
        }
        let dropped = relaxed.tally(chosen.iter().map(|&number| !selectors[number]), 0);
        relaxed.set_cost(dropped, None);
        (relaxed.formula.earlier_costs, relaxed.imbalances, relaxed.cost_form) =
            (Vec::new(), Vec::new(), CostForm::default());
        let (outcome, stop) = match Optimisation::new((&relaxed, names), true, Vec::new(), None).answer(cx)? {
            Outcome::Stopped(it) => (it.found, Some((it.limit, it.bound.unwrap_or(0)))),
            outcome => (Some(outcome), None),
        };
        let found = outcome.as_ref().and_then(Outcome::witness).cloned().map(|mut solution| {
            let flags = solution.values.split_off(self.variables.len());
            let dropped = chosen.iter().zip(flags).filter(|it| it.1 == 1);
            (dropped.map(|(&number, _)| self.constraints[number].name.clone()).collect(), solution)
        });
        Ok(Mended { found, stop })
    }
}
