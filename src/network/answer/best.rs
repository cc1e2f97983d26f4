//! The best solution of a network, by one cost after another, and the next best.

use std::borrow::Cow;

use crate::answer::event::Context;
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Incumbent, Outcome, Scored, Unfinished};
use crate::answer::tactics::Statistics;
use crate::base::error::Kind;
use crate::base::progress::Aim;
use crate::base::{Error, Priority, Result};
use crate::network::model::{Literal, Network, Rule, Var};
use crate::network::presolve::Keep;
use crate::network::search::{Objective, Request, Solver};

/// A solution, with each of the costs.
#[derive(Clone)]
pub(super) struct Plan {
    pub values: Vec<i64>,
    pub costs: Vec<i64>,
}

impl Plan {
    pub fn scored(mut self) -> Scored {
        let cost = self.costs.pop().unwrap_or(0);
        Scored { cost, earlier: self.costs, witness: Some(Assignment::new(self.values)) }
    }
}

/// The search for a network's best solution.
pub(super) struct Optimisation<'a> {
    network: &'a Network,
    names: &'a dyn Names,
    /// The most important first.
    objectives: Vec<Objective<Var>>,
    /// What is tried first while there is no incumbent.
    start: Vec<Literal>,
    best: Option<Plan>,
    bounds: Vec<i64>,
    /// How many of the costs are proved best.
    proved: usize,
}

/// The literals that these have those values.
pub(super) fn fixing(pairs: impl IntoIterator<Item = (Var, i64)>) -> Vec<Literal> {
    pairs.into_iter().flat_map(|(var, value)| [var.at_least(value), var.at_most(value)]).collect()
}

impl Network {
    /// The most important first.
    pub(super) fn costs(&self) -> Vec<Var> {
        self.formula.earlier_costs.iter().copied().chain(self.formula.cost).collect()
    }
}

impl<'a> Optimisation<'a> {
    pub fn new(
        (network, names): (&'a Network, &'a dyn Names),
        is_least: bool,
        start: Vec<Literal>,
        best: Option<Plan>,
    ) -> Self {
        let objective =
            |(at, cost)| Objective { cost, is_least: is_least || at == 0 && network.cost_form.has_changes };
        let objectives = Vec::from_iter(network.costs().into_iter().enumerate().map(objective));
        let bound = |it: &Objective<Var>| {
            if it.is_least { network.bounds(it.cost).0 } else { network.bounds(it.cost).1 }
        };
        Self {
            network,
            names,
            bounds: objectives.iter().map(bound).collect(),
            objectives,
            start,
            best,
            proved: 0,
        }
    }

    /// The best solution and, with `ranks`, so many of the best. At a limit, what was found by then.
    pub fn answer(mut self, cx: &Context) -> Result<Outcome> {
        let mut ranked = Vec::new();
        let solved = self
            .optimise(cx)
            .and_then(|()| cx.ranks.map_or(Ok(()), |ranks| self.rank((ranks, &mut ranked), cx)));
        self.outcome(solved.err(), ranked)
    }

    pub fn outcome(mut self, limit: Option<Error>, ranked: Vec<Scored>) -> Result<Outcome> {
        let found =
            Outcome::Best { optimum: ranked.first().cloned().or(self.best.map(Plan::scored)), ranked };
        match limit {
            None => Ok(found),
            Some(limit) if limit.is_limit() => {
                let (found, bound) = (found.is_possible().then_some(found), self.bounds.pop());
                Ok(Outcome::Stopped(Box::new(Unfinished {
                    limit,
                    found,
                    bound,
                    earlier_bounds: self.bounds,
                })))
            }
            Some(error) => Err(error),
        }
    }

    /// A cost that cannot be proved in time leaves some to the later ones, so that the plan is good by those too.
    fn optimise(&mut self, cx: &Context) -> Result<()> {
        let count = self.objectives.len();
        while self.proved < count {
            let (mut near_enough, open) = (None, self.proved..count);
            for stage in open {
                let mut statistics = Statistics::default();
                let improved = self.improve(stage, &mut statistics, cx);
                if stage == self.proved {
                    let (objective, known) = (self.objectives[stage], self.bounds[stage]);
                    self.bounds[stage] = statistics
                        .bound
                        .filter(|&it| objective.value(it) > objective.value(known))
                        .unwrap_or(known);
                }
                match (improved, &self.best) {
                    (Ok(()), None) => return Ok(()),
                    (Ok(()), Some(best)) if stage == self.proved => {
                        (self.bounds[stage], self.proved) = (best.costs[stage], stage + 1)
                    }
                    (Err(limit), _) if limit.kind() == Kind::Gap => near_enough = Some(limit),
                    (Err(limit), _) if limit.kind() != Kind::Turn => return Err(limit),
                    _ => {}
                }
            }
            near_enough.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Optimises one cost, with the earlier ones no worse than the incumbent's.
    fn improve(&mut self, stage: usize, statistics: &mut Statistics, cx: &Context) -> Result<()> {
        let (objective, form, budget) = (self.objectives[stage], &self.network.cost_form, cx.budget);
        let (places, priority) = match stage.checked_sub(form.has_changes.into()) {
            None => (0, Priority::Changes),
            Some(at) => {
                (form.places[at], if form.is_list { Priority::Numbered(at + 1) } else { Priority::Only })
            }
        };
        let share = (stage + 1 < self.objectives.len()).then_some(budget.params().priority_percent);
        budget.take_aim(Aim { places, priority, is_least: Some(objective.is_least), ..budget.aim() }, share);
        self.announce(stage, None, cx);

        let (costs, mut staged) = (self.network.costs(), Cow::Borrowed(self.network));
        if costs.len() > 1 {
            let formula = &mut staged.to_mut().formula;
            (formula.cost, formula.earlier_costs) =
                (Some(objective.cost), [&costs[..stage], &costs[stage + 1..]].concat());
            for (earlier, &cost) in
                self.objectives[..stage].iter().zip(self.best.iter().flat_map(|it| &it.costs))
            {
                formula.define(Rule::Clause(vec![earlier.at_most(earlier.value(cost))]));
            }
        }
        let variables = self.network.variables.iter().map(|it| it.var);
        let start = &self
            .best
            .as_ref()
            .map_or_else(|| self.start.clone(), |best| fixing(variables.zip(best.values.iter().copied())));
        let request = Request { objective: Some(objective), within: &[], start, tactics: cx.tactics };
        let keep = &mut |Assignment { mut values, .. }, statistics: &Statistics| {
            let plan = Plan { costs: values.split_off(values.len() - costs.len()), values };
            if self.best.as_ref().is_none_or(|best| self.key(&plan) < self.key(best)) {
                self.best = Some(plan);
                self.announce(stage, statistics.bound, cx);
            }
            Ok(true)
        };
        Solver::keeping(request.keep(), &staged, budget)?
            .stream((request, false), &costs, statistics, keep, budget)
            .map(drop)
    }

    /// What is least for the best plan.
    fn key(&self, plan: &Plan) -> Vec<i128> {
        self.objectives.iter().zip(&plan.costs).map(|(objective, &cost)| objective.value(cost)).collect()
    }

    fn announce(&self, stage: usize, bound: Option<i64>, cx: &Context) {
        if let Some(best) = &self.best {
            if let Some(found) = cx.found {
                let (bounds, rising) = (self.bounds.clone(), (stage == self.proved).then_some(stage));
                found(Some(self.names), &Incumbent { best: best.clone().scored(), bounds, rising });
            }
            cx.budget.improved(Some(best.costs[stage]), bound);
        }
    }

    /// Lists the solutions of one cost after another, from the optimum on. One solver does all of that.
    fn rank(&self, (ranks, ranked): (usize, &mut Vec<Scored>), cx: &Context) -> Result<()> {
        let (budget, costs, mut level) =
            (cx.budget, self.network.costs(), self.best.as_ref().map(|it| it.costs.clone()));
        budget.take_aim(Aim { gap: None, ..budget.aim() }, None);
        let mut solver = Solver::keeping(Keep::Solutions, self.network, budget)?;
        while let Some(mut amounts) = level.take() {
            let equal = |amounts: &[i64]| fixing(costs.iter().copied().zip(amounts.iter().copied()));
            let equals = &mut solver.solutions(&equal(&amounts), budget)?;
            while ranked.len() < ranks
                && let Some(Assignment { values, .. }) = solver.next(equals, budget)?
            {
                ranked.push(Plan { values, costs: amounts.clone() }.scored());
            }
            // The next level differs first in as late a cost as it can, and is the best from there on.
            while ranked.len() < ranks
                && level.is_none()
                && let Some(last) = amounts.pop()
            {
                let (first, mut next) = (amounts.len(), amounts.clone());
                let mut worse = Some(!self.objectives[first].at_most(self.objectives[first].value(last)));
                for &objective in &self.objectives[first..] {
                    let (within, mut cost) = (&[equal(&next), Vec::from_iter(worse.take())].concat(), None);
                    let request =
                        Request { objective: Some(objective), within, start: &[], tactics: cx.tactics };
                    let keep = &mut |_, statistics: &Statistics| Ok((cost = statistics.cost, true).1);
                    solver.stream((request, true), &[], &mut Statistics::default(), keep, budget)?;
                    let Some(cost) = cost else { break };
                    next.push(cost);
                }
                level = (next.len() == costs.len()).then_some(next);
            }
        }
        Ok(())
    }
}
