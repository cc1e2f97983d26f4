//! Branch and bound: each solution rules out all that are no better, and the search stays near it. It takes turns with
//! cores, which raise the lower bound, and with large neighbourhoods, which improve the incumbent.

use super::cdcl::Allowance;
use super::cores::Cores;
use super::lns::Lns;
use super::objective::Objective;
use super::satisfy::{GLANCE, Search};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::answer::tactics::Statistics;
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Result};
use crate::network::kernel::View;
use crate::network::model::{Formula, Var};

/// Hears of each better solution, as a value for each of the formula's variables. Returns whether to go on.
pub(super) type Observer<'a> = &'a mut dyn FnMut(&[i64], &Optimiser) -> Result<bool>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strategy {
    BranchAndBound,
    Cores,
    Lns,
}

/// How a turn has left the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Open,
    /// No solution is left, or no better one.
    Exhausted,
    /// Any solution was enough, or the observer wants no more.
    Satisfied,
}

/// One worker's search for any solution, or for the best.
pub(super) struct Optimiser<'a> {
    pub search: &'a mut Search,
    pub formula: &'a Formula,
    pub objective: Option<Objective<View>>,
    pub scheduler: Scheduler<Strategy>,
    /// The cost of the incumbent, and one that no solution can beat.
    pub best: Option<i64>,
    pub bound: Option<i64>,
    stated: Option<Objective<Var>>,
    /// While improvements come easily, ever larger ones are tried first. Else a wide range is walked one by one.
    stride: i128,
    /// These two are made at their first turn.
    cores: Option<Cores>,
    lns: Option<Lns>,
}

impl<'a> Optimiser<'a> {
    pub fn new(
        search: &'a mut Search,
        formula: &'a Formula,
        stated: Option<Objective<Var>>,
        budget: &Budget,
    ) -> Self {
        let params = budget.params();
        let shares = [
            (Strategy::BranchAndBound, 1),
            (Strategy::Cores, params.cores_share),
            (Strategy::Lns, params.lns_share),
        ];
        let mut scheduler = Scheduler::new(params.turn, params.turn_growth, shares);
        scheduler.delay(Strategy::Lns, 3 * params.turn);
        let objective = stated.map(|it| Objective { cost: search.map.view(it.cost), is_least: it.is_least });
        let bound = objective.map(|it| it.cost_of(it.root_lower_bound(&search.kernel.domains)));
        Self {
            search,
            formula,
            objective,
            scheduler,
            best: None,
            bound,
            stated,
            stride: 1,
            cores: None,
            lns: None,
        }
    }

    pub fn statistics(&self) -> Statistics {
        let mut statistics = Statistics { cost: self.best, bound: self.bound, ..Statistics::default() };
        self.search.tally(&mut statistics);
        statistics
    }

    /// Gives one strategy a turn.
    pub fn take_turn(&mut self, observer: Observer, budget: &Budget) -> Result<Standing> {
        let (is_free, has_best) =
            (self.objective.is_some() && !self.search.cdcl.brancher.obeys(), self.best.is_some());
        let is_ready = |strategy| match strategy {
            Strategy::BranchAndBound => true,
            Strategy::Cores => is_free,
            Strategy::Lns => is_free && has_best,
        };
        let Some((strategy, turn)) = self.scheduler.next(is_ready) else { return Ok(Standing::Exhausted) };
        let (start, before) = (budget.work(), [self.bound, self.best]);
        let mut standing = self.tighten(budget)?;
        while let Some(left @ 1..) =
            turn.checked_sub(budget.work() - start).filter(|_| standing == Standing::Open)
        {
            let found = match strategy {
                Strategy::BranchAndBound => self.branch_and_bound(left, budget)?,
                Strategy::Cores => self.raise_bound(left, budget)?,
                Strategy::Lns => self.explore(budget)?,
            };
            standing = match found {
                Feasible => self.accept(observer, budget)?,
                Infeasible => Standing::Exhausted,
                Undecided if strategy == Strategy::Cores => break,
                Undecided => Standing::Open,
            };
        }
        if standing == Standing::Open {
            standing = self.tighten(budget)?;
        }
        self.judge(strategy, before, budget);
        self.scheduler.charge(strategy, turn.max(budget.work() - start));
        Ok(standing)
    }

    fn judge(&mut self, strategy: Strategy, [bound, best]: [Option<i64>; 2], budget: &Budget) {
        let distance = |a: Option<i64>, b: Option<i64>| a.zip(b).map_or(0, |(a, b)| a.abs_diff(b));
        let (rise, params) = (distance(bound, self.bound), budget.params());
        let has_paid = match strategy {
            Strategy::BranchAndBound => true,
            Strategy::Cores => {
                rise > 0
                    && rise.saturating_mul(params.cores_turns_to_close) >= distance(self.bound, self.best)
            }
            Strategy::Lns => best != self.best,
        };
        self.scheduler.judge(strategy, has_paid, params.most_rest);
    }

    /// Takes the solution that the kernel stands in as the incumbent.
    fn accept(&mut self, observer: Observer, budget: &Budget) -> Result<Standing> {
        let domains = &self.search.kernel.domains;
        let values = self.search.map.values(domains);
        self.best = self.objective.map(|objective| domains.min(objective.cost));
        self.search.cdcl.brancher.target = self.objective.map(|_| self.search.phases());
        budget.tick(4 * values.len())?;
        if observer(&values, self)? && self.objective.is_some() {
            self.tighten(budget)
        } else {
            Ok(Standing::Satisfied)
        }
    }

    /// Takes another worker's solution as the incumbent, if it is better.
    pub fn adopt(&mut self, cost: i64, phases: &[i64]) {
        if self.objective.is_some_and(|it| self.best.is_none_or(|best| it.value(cost) < it.value(best))) {
            (self.best, self.search.cdcl.brancher.target) = (Some(cost), Some(phases.into()));
        }
    }

    /// Rules out what is no better than the incumbent, and reads the bound.
    fn tighten(&mut self, budget: &Budget) -> Result<Standing> {
        let Some(objective) = self.objective else { return Ok(Standing::Open) };
        self.best.inspect(|&best| self.search.require([objective.at_most(objective.value(best) - 1)]));
        if !self.search.settle(budget)? {
            return Ok(Standing::Exhausted);
        }
        self.bound = Some(objective.cost_of(objective.lower_bound(&self.search.kernel.domains)));
        budget.improved(self.best, self.bound);
        Ok(Standing::Open)
    }

    fn branch_and_bound(&mut self, effort: u64, budget: &Budget) -> Result<Feasibility> {
        let search = &mut *self.search;
        if let Some(proposal) = search.lowered.proposals.pop_if(|_| !search.cdcl.brancher.obeys()) {
            return search
                .find(&proposal, effort, budget)
                .map(|found| if found == Feasible { found } else { Undecided });
        }
        let (Some(objective), Some(best), Some(bound)) = (self.objective, self.best, self.bound) else {
            return search.find(&[], effort, budget);
        };
        self.stride = self.stride.min(i128::from(best.abs_diff(bound) / 2)).max(1);
        let aim = (self.stride > 1).then(|| objective.at_most(objective.value(best) - self.stride));
        let found = search.find(aim.as_slice(), if aim.is_some() { GLANCE } else { effort }, budget)?;
        match (found, aim) {
            (Feasible, _) => self.stride *= 2,
            (Infeasible, Some(aim)) => {
                search.require([!aim]);
                return Ok(if self.tighten(budget)? == Standing::Open { Undecided } else { Infeasible });
            }
            _ => self.stride /= 8,
        }
        Ok(found)
    }

    fn raise_bound(&mut self, effort: u64, budget: &Budget) -> Result<Feasibility> {
        if let (None, Some(objective)) = (&self.cores, self.stated) {
            self.cores = Cores::new(self.search, self.formula, objective, budget)?;
        }
        let Some(cores) = &mut self.cores else {
            self.scheduler.set_share(Strategy::Cores, 0);
            return Ok(Undecided);
        };
        cores.advance(self.search, Allowance::work(effort, budget), budget)
    }

    fn explore(&mut self, budget: &Budget) -> Result<Feasibility> {
        let cost = self.objective.map_or(View::constant(0), |it| it.cost);
        self.lns.get_or_insert_with(|| Lns::new(self.search, cost)).explore(self.search, budget)
    }
}
