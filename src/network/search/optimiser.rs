//! One worker's strategies, which take turns on one kernel and get work by what they bring.
//!
//! In branch and bound each solution rules out all that are no better, and the search stays near it. Branch and cut does
//! the same with the linear relaxation. Cores and probing narrow the root. Local search and large neighbourhoods improve
//! the incumbent. Column generation does both.

use super::cdcl::{Allowance, Cdcl, Role};
use super::cores::Cores;
use super::heuristics::{self, Heuristic};
use super::judging::{Judge, Progress, Strategy, Worth};
use super::jump::LocalSearch;
use super::lns::Lns;
use super::objective::Objective;
use super::probing::Prober;
use super::satisfy::{GLANCE, Search};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::answer::tactics::Statistics;
use crate::base::error::unless_limited;
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Result};
use crate::network::kernel::{Lit, View};
use crate::network::lp::Pricer;
use crate::network::model::{Formula, Var};

/// Hears of each better solution, as a value for each of the formula's variables. Returns whether to go on.
pub(super) type Observer<'a> = &'a mut dyn FnMut(&[i64], &Optimiser) -> Result<bool>;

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
    judge: Judge,
    prober: Prober,
    /// These are made at their first turn. Local search has the incumbent that it last found or took over.
    local: Option<(LocalSearch, Option<i64>)>,
    /// Its turns since the relaxation was solved.
    jumps: u32,
    cores: Option<Cores>,
    lns: Option<Lns>,
    heuristic: Option<(Box<dyn Heuristic>, Option<i64>)>,
    pricer: Option<Pricer>,
    /// Values to try first.
    pub start: Vec<Lit>,
}

/// Whether strategies besides branch and bound have a say.
fn is_free(search: &Search) -> bool {
    !search.cdcl.brancher.obeys() && !search.probes()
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
            (
                Strategy::BranchAndBound,
                if params.lp_share == 0 || !is_free(search) {
                    params.bounding_share.max(1)
                } else {
                    params.bounding_share
                },
            ),
            (Strategy::BranchAndCut, params.lp_share),
            (Strategy::Cores, params.cores_share),
            (Strategy::Jump, params.jump_share),
            (Strategy::Probe, params.root_probing_share),
            (Strategy::Lns, params.lns_share),
            (Strategy::Price, params.pricing_share),
            (Strategy::Heuristic, heuristics::subject(formula).map_or(0, |_| params.heuristic_share)),
        ];
        let mut scheduler = Scheduler::new(params.turn, params.turn_growth, shares);
        for (strategy, turns) in [
            (Strategy::BranchAndCut, 1),
            (Strategy::Jump, 2),
            (Strategy::Price, 2),
            (Strategy::Probe, 3),
            (Strategy::Lns, 3),
        ] {
            scheduler.delay(
                strategy,
                params.turn.saturating_mul(turns) - params.turn / 2
                    + if strategy == Strategy::Lns { 0 } else { search.setup },
            );
        }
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
            judge: Judge::default(),
            prober: Prober::default(),
            local: None,
            jumps: 0,
            cores: None,
            lns: None,
            heuristic: None,
            pricer: None,
            start: Vec::new(),
        }
    }

    pub fn statistics(&self) -> Statistics {
        let mut statistics = Statistics { cost: self.best, bound: self.bound, ..Statistics::default() };
        self.search.tally(&mut statistics);
        statistics
    }

    /// Gives one strategy a turn.
    pub fn take_turn(&mut self, observer: Observer, budget: &Budget) -> Result<Standing> {
        let is_free = is_free(self.search);
        let is_relaxed_whole = self.search.cdcl.relaxation.as_ref().is_some_and(|it| !it.is_partial);
        let is_ready = |strategy| match strategy {
            Strategy::BranchAndBound => true,
            Strategy::BranchAndCut | Strategy::Jump | Strategy::Probe | Strategy::Heuristic => is_free,
            Strategy::Cores => is_free && self.objective.is_some(),
            // The plans of column generation break what the relaxation leaves out, so they are a poor way to a first one.
            Strategy::Price => {
                is_free && self.objective.is_some() && (self.best.is_some() || is_relaxed_whole)
            }
            Strategy::Lns => is_free && self.best.is_some(),
        };
        let Some((strategy, turn)) = self.scheduler.next(is_ready) else { return Ok(Standing::Exhausted) };
        let (start, mut standing) = (budget.work(), self.tighten(budget)?);
        let (before, until) = (self.progress(), start.saturating_add(turn));
        let mut is_first = true;
        while standing == Standing::Open && (is_first || budget.work() < until) {
            let left = until.saturating_sub(budget.work()).max(1);
            let found = match strategy {
                _ if !self.start.is_empty() => {
                    self.search.follow(&std::mem::take(&mut self.start), budget)?
                }
                Strategy::BranchAndBound => self.branch_and_bound(left, budget)?,
                Strategy::BranchAndCut => self.branch_and_cut(is_first, left, budget)?,
                Strategy::Cores => self.raise_bound(left, budget)?,
                Strategy::Probe => self.probe(until, budget)?,
                Strategy::Jump => self.jump(until, budget)?,
                Strategy::Lns => self.explore(budget)?,
                Strategy::Heuristic => self.improvise(until, budget)?,
                Strategy::Price => self.price(until, budget)?,
            };
            is_first = false;
            standing = match found {
                Feasible => self.accept(observer, budget)?,
                Infeasible => Standing::Exhausted,
                Undecided if matches!(strategy, Strategy::BranchAndBound | Strategy::Lns) => Standing::Open,
                Undecided => break,
            };
        }
        if standing == Standing::Open {
            standing = self.tighten(budget)?;
        }
        let (progress, relaxation) = ([before, self.progress()], self.search.cdcl.relaxation.as_deref());
        self.judge.judge(
            (strategy, &mut self.scheduler),
            progress,
            (self.objective, relaxation),
            budget.params(),
        );
        log::trace!(
            "{strategy:?} took {} of work, and leaves {:?} above {:?}",
            budget.work() - start,
            self.best,
            self.bound
        );
        self.scheduler.charge(strategy, turn.max(budget.work() - start));
        Ok(standing)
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
        // A proposal that has failed is no premise of the next turn.
        if !self.search.cdcl.premises().is_empty() {
            self.search.premise(Vec::new());
        }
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

    /// A turn begins at the root, with cuts.
    fn branch_and_cut(&mut self, is_first: bool, effort: u64, budget: &Budget) -> Result<Feasibility> {
        if !self.search.relax(self.formula, self.stated, budget)? {
            self.scheduler.set_share(Strategy::BranchAndCut, 0);
            self.scheduler.set_share(Strategy::BranchAndBound, budget.params().bounding_share.max(1));
            return Ok(Undecided);
        }
        if is_first && !self.search.strengthen(budget.work().saturating_add(effort), budget)? {
            return Ok(Undecided);
        }
        let (conflicts, params) = (self.search.cdcl.conflicts, budget.params());
        let role = match self.search.cdcl.brancher.random.below(100) {
            _ if self.best.is_none() && self.search.refutations() < 50 => Role::Dives,
            drawn if drawn < params.lp_pruning_percent => Role::Prunes,
            drawn
                if drawn < params.lp_pruning_percent + params.lp_diving_percent
                    || self.judge.lp_turns == 1 =>
            {
                Role::Dives
            }
            _ => Role::Branches,
        };
        let found = self.search.learn_as(role, &[], Allowance::work(effort, budget), budget)?;
        // A dive that is broken off is lost, so it may go on for a while.
        let lacking = (conflicts + params.glance_conflicts).saturating_sub(self.search.cdcl.conflicts);
        if found != Undecided
            || lacking == 0
            || !is_first
            || !matches!(self.judge.worth, Worth::Promising | Worth::Tight)
        {
            return Ok(found);
        }
        self.search.resume_as(
            role,
            Allowance {
                conflicts: lacking,
                ..Allowance::work(effort.saturating_mul(params.lp_overrun), budget)
            },
            budget,
        )
    }

    fn probe(&mut self, until: u64, budget: &Budget) -> Result<Feasibility> {
        self.search.rewind();
        let kernel = &mut self.search.kernel;
        let vars = Vec::from_iter(kernel.domains.vars().iter().map(|var| var.base()));
        let holds = self.prober.exhaust(kernel, &vars, budget.params().most_probed_values, until, budget);
        kernel.backtrack(0);
        Ok(if holds? { Undecided } else { Infeasible })
    }

    /// What local search finds is only a proposal, which the kernel completes and checks.
    fn jump(&mut self, until: u64, budget: &Budget) -> Result<Feasibility> {
        self.search.relax(self.formula, self.stated, budget)?;
        if !self.search.settle(budget)? {
            return Ok(Infeasible);
        }
        let Search { cdcl, kernel, .. } = &mut *self.search;
        let Some(relaxation) = &cdcl.relaxation else {
            self.scheduler.set_share(Strategy::Jump, 0);
            return Ok(Undecided);
        };
        let (local, known) = match &mut self.local {
            Some(local) => local,
            None => self.local.insert((
                LocalSearch::new(relaxation, cdcl.brancher.random.below(1 << 30) as u64, budget)?,
                None,
            )),
        };
        if let Some(best) = cdcl.brancher.target.as_ref().filter(|_| *known != self.best) {
            local.adopt(best);
        }
        *known = self.best;
        let room = relaxation.room(&kernel.domains).filter(|_| self.best.is_some());
        // Small steps do not lead from a poor plan to the relaxation's choice of the large things, such as the sites to open.
        self.jumps += u32::from(!relaxation.root_values.is_empty());
        if self.jumps.is_power_of_two() && budget.params().jump_rounds {
            local.round(&relaxation.root_values);
            *known = None;
        }
        let Some(proposal) = local.run(room, until, budget)? else { return Ok(Undecided) };
        let found =
            self.search.decide(proposal, Allowance::conflicts(budget.params().lns_conflicts), budget)?;
        if found == Feasible {
            *known = self.objective.map(|it| self.search.kernel.domains.min(it.cost));
        }
        Ok(if found == Feasible { found } else { Undecided })
    }

    fn improvise(&mut self, until: u64, budget: &Budget) -> Result<Feasibility> {
        if !self.search.settle(budget)? {
            return Ok(Infeasible);
        } else if self.heuristic.is_none() {
            self.heuristic =
                heuristics::heuristic(self.search, self.formula, self.stated, budget)?.map(|it| (it, None));
        }
        let (Some((heuristic, known)), Search { cdcl, kernel, .. }) =
            (&mut self.heuristic, &mut *self.search)
        else {
            return Ok(Undecided);
        };
        if let Some(best) = cdcl.brancher.target.as_ref().filter(|_| *known != self.best) {
            heuristic.adopt(best, &kernel.domains);
        }
        *known = self.best;
        let Some(proposal) = heuristic.propose(until, &mut cdcl.brancher.random, budget)? else {
            return Ok(Undecided);
        };
        let found =
            self.search.decide(proposal, Allowance::conflicts(budget.params().start_conflicts), budget)?;
        Ok(if found == Feasible { found } else { Undecided })
    }

    fn price(&mut self, until: u64, budget: &Budget) -> Result<Feasibility> {
        self.search.relax(self.formula, self.stated, budget)?;
        if !self.search.settle(budget)? {
            return Ok(Infeasible);
        }
        let Search { cdcl: Cdcl { relaxation, brancher, .. }, kernel, outputs, .. } = &mut *self.search;
        let relaxed = relaxation.as_deref().and_then(|it| Some((it, it.room(&kernel.domains)?)));
        if let (None, Some((relaxation, _))) = (&self.pricer, relaxed) {
            self.pricer =
                unless_limited(Pricer::new(relaxation, outputs, &kernel.domains, budget))?.flatten();
        }
        let (Some(pricer), Some((relaxation, room)), Some(objective)) =
            (&mut self.pricer, relaxed, self.objective)
        else {
            self.scheduler.set_share(Strategy::Price, 0);
            return budget.poll().map(|()| Undecided);
        };
        brancher.target.iter().for_each(|best| pricer.adopt(best));
        // Without the memory for it, the search goes on alone.
        let plan = unless_limited(pricer.run(room, until, &mut brancher.random, budget))?;
        let bound = pricer.bound.and_then(|it| relaxation.value_of(it));
        if plan.is_none() || pricer.is_spent {
            self.pricer = None;
            self.scheduler.set_share(Strategy::Price, 0);
            budget.poll()?;
        }
        bound.inspect(|bound| self.search.require([!objective.at_most(bound - 1)]));
        if !self.search.settle(budget)? {
            return Ok(Infeasible);
        }
        plan.flatten().map_or(Ok(Undecided), |plan| self.search.follow(&plan, budget))
    }

    fn explore(&mut self, budget: &Budget) -> Result<Feasibility> {
        let cost = self.objective.map_or(View::constant(0), |it| it.cost);
        let lns = match &mut self.lns {
            Some(lns) => lns,
            None => self.lns.insert(Lns::new(self.search, self.formula, cost, budget)?),
        };
        let is_solved = self.search.cdcl.relaxation.as_ref().is_some_and(|it| it.is_solved());
        let may_relax = is_solved && matches!(self.judge.worth, Worth::Tight | Worth::Promising);
        let Some(((objective, best), bound)) = self.objective.zip(self.best).zip(self.bound) else {
            return Ok(Undecided);
        };
        lns.explore(self.search, (objective, objective.value(best), best.abs_diff(bound)), may_relax, budget)
    }

    fn progress(&self) -> Progress {
        let Self { ref search, best, bound, .. } = *self;
        Progress {
            best,
            bound,
            conflicts: search.cdcl.conflicts,
            refutations: search.refutations(),
            facts: self.prober.facts,
            priced: self.pricer.as_ref().map(|it| {
                (it.is_promising, it.bound.and_then(|it| search.cdcl.relaxation.as_ref()?.value_of(it)))
            }),
        }
    }
}
