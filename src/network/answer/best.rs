//! The best solution of a network, and the next best.

use crate::answer::event::Context;
use crate::answer::outcome::{Outcome, Scored};
use crate::answer::tactics::Statistics;
use crate::base::{Budget, Result};
use crate::network::model::{Network, Var};
use crate::network::presolve::Keep;
use crate::network::search::{Objective, Request, Solver};

impl Solver {
    /// Keeps the latest solution in `best`, where a limit cannot take it.
    pub(super) fn keep_best(
        &mut self,
        (request, is_scoped): (Request, bool),
        statistics: &mut Statistics,
        best: &mut Option<Scored>,
        budget: &Budget,
    ) -> Result<()> {
        let keep = &mut |witness, statistics: &Statistics| {
            *best = Some(Scored { cost: statistics.cost.unwrap_or(0), witness: Some(witness) });
            Ok(true)
        };
        self.stream(request, is_scoped, statistics, keep, budget).map(drop)
    }
}

impl Network {
    /// The best solution and, with `ranks`, so many of the best. At a limit, what was found by then.
    pub(super) fn optimise(&self, objective: Objective<Var>, cx: &Context) -> Result<Outcome> {
        let (budget, mut statistics, mut optimum, mut ranked) =
            (cx.budget, Statistics::default(), None, Vec::new());
        let request = Request { objective: Some(objective), within: &[], tactics: cx.tactics };
        let solved = Solver::keeping(request.keep(), self, budget)
            .and_then(|mut solver| solver.keep_best((request, false), &mut statistics, &mut optimum, budget))
            .and_then(|()| match optimum.as_ref().zip(cx.ranks) {
                Some((optimum, ranks)) => self.rank(request, optimum.cost, (ranks, &mut ranked), budget),
                None => Ok(()),
            });
        let found = Outcome::Best { optimum: ranked.first().cloned().or(optimum), ranked };
        let Err(limit) = solved else { return Ok(found) };
        let (low, high) = self.bounds(objective.cost);
        Outcome::stopped(limit, found, statistics.bound.or(Some(if objective.is_least { low } else { high })))
    }

    /// Lists the solutions of one cost after another, from the optimum on. One solver does all of that.
    fn rank(
        &self,
        request: Request,
        optimum: i64,
        (ranks, ranked): (usize, &mut Vec<Scored>),
        budget: &Budget,
    ) -> Result<()> {
        let (mut solver, mut level) = (Solver::keeping(Keep::Solutions, self, budget)?, Some(optimum));
        while let Some((cost, objective)) = level.zip(request.objective) {
            let equals = &mut solver
                .solutions(&[objective.cost.at_least(cost), objective.cost.at_most(cost)], budget)?;
            while ranked.len() < ranks
                && let Some(witness) = solver.next(equals, budget)?
            {
                ranked.push(Scored { cost, witness: Some(witness) });
            }
            let (within, mut next) = (&[!objective.at_most(objective.value(cost))], None);
            if ranked.len() < ranks {
                solver.keep_best(
                    (Request { within, ..request }, true),
                    &mut Statistics::default(),
                    &mut next,
                    budget,
                )?;
            }
            level = next.map(|it| it.cost);
        }
        Ok(())
    }
}
