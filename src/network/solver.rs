//! The questions about a network, each answered on plain values.

use std::collections::BTreeSet;

use num_bigint::BigUint;

use super::counting::counter::Counter;
use super::definition::Network;
use super::kernel::literal::Literal;
use super::search::listing::{self, Listing};
use super::search::objective::Objective;
use super::search::portfolio::{Search, UNLIMITED};
use super::search::team::Quest;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::answer::event::Context;
use crate::answer::outcome::{Assignment, Outcome, Scored, Shares};
use crate::answer::tactics::Statistics;
use crate::base::{Budget, Random, Result};

/// Up to this many solutions are kept while listing takes turns with counting.
const MOST_KEPT_VALUES: usize = 1 << 20;
/// Listing's first turn. Counting gets half as much at first, and up to several times as much later.
const FIRST_TURN: u64 = 12_000_000;
const COUNTING_SHARE: u64 = 16;
/// Samples that are drawn together share their way through the counts, and a limit loses them together.
const SAMPLES_AT_ONCE: usize = 10_000;

/// A search for the solutions of a network, one after another.
pub(crate) struct Solutions<'a> {
    network: &'a Network,
    pub(super) search: Search<'a>,
    listing: Listing,
}

/// How many solutions there are, with a way to draw one.
enum Census<'a> {
    Listed(Vec<Assignment>),
    Counted(BigUint, Box<Counter<'a>>),
}

impl Network {
    /// Shows `visit` the variables' values in each solution, for as long as it returns true.
    ///
    /// # Errors
    /// Those of `visit`, the first misuse of a method, and a limit.
    pub fn each_solution(
        &self,
        budget: &Budget,
        mut visit: impl FnMut(&[i64]) -> Result<bool>,
    ) -> Result<()> {
        self.check()?;
        let mut solutions = Solutions::new(self, budget)?;
        while let Some(solution) = solutions.next()?
            && visit(&solution.values)?
        {}
        Ok(())
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.misuse.clone().map_or(self.check_size(), Err)
    }

    pub(super) fn assignment(&self, search: &Search) -> Assignment {
        Assignment::new(self.variables.iter().map(|it| search.kernel.domains.min(it.var)).collect())
    }

    pub(super) fn search<'a>(&'a self, budget: &'a Budget) -> Result<Search<'a>> {
        let (mut kernel, proposals) = self.build_for_search(budget)?;
        kernel.is_refuted |= self.imbalance(|_| true).is_some();
        let mut search = Search::new(self, kernel)?;
        search.proposals = proposals;
        Ok(search)
    }

    pub(crate) fn count_solutions(&self, budget: &Budget) -> Result<BigUint> {
        Ok(match self.without_cost().census(budget)? {
            Census::Listed(solutions) => solutions.len().into(),
            Census::Counted(count, _) => count,
        })
    }

    pub(crate) fn sample(&self, n: u64, seed: u64, budget: &Budget) -> Result<Outcome> {
        let random = &mut Random::new(seed);
        let network = self.without_cost();
        match network.census(budget)? {
            Census::Listed(solutions) if !solutions.is_empty() => Outcome::samples(n, budget, || {
                budget.tick(20 + self.variables.len())?;
                Ok(solutions[random.below(solutions.len())].clone())
            }),
            Census::Counted(total, mut counter) if total != BigUint::ZERO => {
                let (mut left, mut batch) = (n as usize, Vec::new().into_iter());
                Outcome::samples(n, budget, || {
                    if batch.len() == 0 {
                        batch = counter.sample(left.min(SAMPLES_AT_ONCE), random)?.into_iter();
                        left -= batch.len();
                    }
                    Ok(batch.next().unwrap_or_default())
                })
            }
            _ => Ok(Outcome::Samples(Vec::new())),
        }
    }

    /// For each variable and each of these values of it, the share of the solutions that have it.
    pub(crate) fn shares(&self, values: &[Vec<i64>], budget: &Budget) -> Result<Shares> {
        let network = self.without_cost();
        match network.census(budget)? {
            Census::Listed(solutions) => {
                let share = |number: usize, value: i64| {
                    let through = solutions.iter().filter(|it| it.values[number] == value).count();
                    budget.tick(solutions.len()).map(|()| through as f64 / solutions.len() as f64)
                };
                values
                    .iter()
                    .enumerate()
                    .map(|(number, values)| values.iter().map(|&value| share(number, value)).collect())
                    .collect()
            }
            Census::Counted(_, mut counter) => counter.shares(values),
        }
    }

    /// Counting learns nothing, so where solutions are few and hard to find, the search is done sooner.
    /// The two take turns.
    fn census<'a>(&'a self, budget: &'a Budget) -> Result<Census<'a>> {
        let (mut solutions, mut found, mut counter) = (Solutions::new(self, budget)?, Vec::new(), None);
        let has_room =
            |found: &Vec<_>| found.len() < 2 || found.len() * (self.variables.len() + 8) < MOST_KEPT_VALUES;
        for turn in (0..).map(|round| FIRST_TURN.saturating_mul(1 << u32::min(round, 60))) {
            let end = budget.work().saturating_add(turn);
            // Until there are two, nothing is known that counting could use.
            while has_room(&found) && (found.len() < 2 || budget.work() < end) {
                match solutions.next_within(if found.len() < 2 {
                    UNLIMITED
                } else {
                    end.saturating_sub(budget.work())
                })? {
                    Feasible => found.push(self.assignment(&solutions.search)),
                    Infeasible => return Ok(Census::Listed(found)),
                    Undecided => break,
                }
                budget.reached(found.len(), "solution listed");
            }
            let mut counting = match counter.take() {
                Some(counting) => counting,
                None => Box::new(Counter::new(self, self.build(budget)?, solutions.search.probes())?),
            };
            match counting.count(if has_room(&found) {
                turn.saturating_mul(COUNTING_SHARE.min(turn / FIRST_TURN)) / 2
            } else {
                UNLIMITED
            })? {
                Some(count) => return Ok(Census::Counted(count, counting)),
                None => counter = Some(counting),
            }
        }
        Err(budget.out_of_time())
    }

    /// The values of each variable that lie on some solution, and one solution.
    pub(super) fn candidates(&self, budget: &Budget) -> Result<(Vec<BTreeSet<i64>>, Option<Assignment>)> {
        let mut solutions = Solutions::new(self, budget)?;
        let Some(first) = solutions.next()? else {
            return Ok((vec![BTreeSet::new(); self.variables.len()], None));
        };
        let mut seen = Vec::from_iter(first.values.iter().map(|&value| BTreeSet::from([value])));
        if solutions.next()?.is_some() {
            listing::candidates(&mut solutions.search, &self.variables, &mut seen)?;
        }
        Ok((seen, Some(first)))
    }

    /// The best solution and, with `ranks`, so many of the best. At a limit, what was found by then.
    pub(super) fn optimise(&self, objective: Objective, cx: &Context) -> Result<Outcome> {
        let (budget, ranks, mut statistics) = (cx.budget, cx.ranks, Statistics::default());
        let (mut optimum, mut ranked) = (None, Vec::new());
        let quest = Quest { objective: Some(objective), within: Literal::TRUE, tactics: cx.tactics };
        let solved = self.best(quest, budget, &mut statistics, &mut optimum).and_then(|()| {
            let mut level = optimum.as_ref().map(|it| it.cost);
            while let (Some(cost), Some(k)) = (level, ranks) {
                let mut equals = Solutions::new(self, budget)?;
                [objective.cost.at_least(cost), objective.cost.at_most(cost)]
                    .into_iter()
                    .try_for_each(|it| equals.search.require([it]))?;
                while ranked.len() < k
                    && let Some(witness) = equals.next()?
                {
                    ranked.push(Scored { cost, witness: Some(witness) });
                }
                let mut next = None;
                if ranked.len() < k {
                    let within = !objective.reaches(objective.value(cost));
                    self.best(Quest { within, ..quest }, budget, &mut Statistics::default(), &mut next)?;
                }
                level = next.map(|it| it.cost);
            }
            Ok(())
        });
        let found = Outcome::Best { optimum: ranked.first().cloned().or(optimum), ranked };
        let Err(limit) = solved else { return Ok(found) };
        let (low, high) = self.range(objective.cost);
        Outcome::stopped(limit, found, statistics.bound.or(Some(if objective.is_least { low } else { high })))
    }

    /// Keeps the latest solution in `best`, where a limit cannot take it.
    pub(super) fn best(
        &self,
        quest: Quest,
        budget: &Budget,
        statistics: &mut Statistics,
        best: &mut Option<Scored>,
    ) -> Result<()> {
        let keep = &mut |witness, statistics: &Statistics| {
            *best = Some(Scored { cost: statistics.cost.unwrap_or(0), witness: Some(witness) });
            Ok(true)
        };
        self.pursue(quest, budget, statistics, keep).map(drop)
    }
}

impl<'a> Solutions<'a> {
    pub fn new(network: &'a Network, budget: &'a Budget) -> Result<Self> {
        Ok(Self { network, search: network.search(budget)?, listing: Listing::default() })
    }

    pub fn next(&mut self) -> Result<Option<Assignment>> {
        Ok((self.next_within(UNLIMITED)? == Feasible).then(|| self.last()))
    }

    /// After `Undecided`, another call goes on where this one stopped.
    pub fn next_within(&mut self, effort: u64) -> Result<Feasibility> {
        self.search.kernel.budget.tick(20 + self.network.variables.len())?;
        self.listing.next(&mut self.search, effort)
    }

    /// The solution that has just been found.
    pub fn last(&self) -> Assignment {
        self.network.assignment(&self.search)
    }

    /// Up to `most` solutions, and whether that is all.
    pub fn list(mut self, most: usize) -> Result<Outcome> {
        let mut solutions = Vec::new();
        loop {
            let joined = match self.next() {
                Ok(Some(solution)) if solutions.len() < most => {
                    solution.join(&mut solutions, self.search.kernel.budget)
                }
                Ok(further) => return Ok(Outcome::List { solutions, complete: further.is_none() }),
                Err(limit) => Err(limit),
            };
            if let Err(limit) = joined {
                return Outcome::stopped(limit, Outcome::List { solutions, complete: false }, None);
            }
        }
    }
}
