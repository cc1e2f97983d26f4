//! Runs one worker, and if the question stays open, further ones with other settings on threads of their own.

use super::judging::Strategy;
use super::objective::Objective;
use super::optimiser::{Optimiser, Standing};
use super::pool::{Incumbent, Message, SharedPool};
use super::satisfy::Search;
use crate::answer::tactics::{Statistics, Tactics};
use crate::base::guard::{guarded, spawn_deep};
use crate::base::{Budget, Cancel, Result, machine};
use crate::network::lower::Purpose;
use crate::network::model::{Formula, Literal, Var};
use crate::network::presolve::Keep;

/// What a search is after.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// Without one, any solution will do.
    pub objective: Option<Objective<Var>>,
    /// Only solutions in which these are true count.
    pub within: &'a [Literal],
    /// What to try first.
    pub start: &'a [Literal],
    pub tactics: Tactics,
}

impl Request<'_> {
    /// What presolve must keep for it, if the objective is the network's own cost.
    pub fn keep(self) -> Keep {
        if self.within.is_empty() { Keep::Best(self.objective.map(|it| it.sign())) } else { Keep::Solutions }
    }
}

/// Hears of each better solution, as a value for each of the formula's variables. Returns whether to go on.
pub(super) type OnValues<'a> = &'a mut dyn FnMut(&[i64], &Statistics) -> Result<bool>;

/// The first worker, which runs on the caller's thread and alone reports to it.
pub(super) struct Portfolio<'a> {
    pub formula: &'a Formula,
    pub request: Request<'a>,
    /// Every worker's kernel has the same variables up to this index.
    pub common: usize,
    /// The work that lowering takes.
    pub setup: u64,
    pub statistics: &'a mut Statistics,
    pub found: OnValues<'a>,
}

/// A worker's place in the pool.
#[derive(Clone, Copy)]
struct Member<'a> {
    pool: &'a SharedPool,
    number: usize,
    common: usize,
    /// What its budget's work is short of its clock.
    offset: u64,
}

impl Member<'_> {
    /// Sends what a turn has brought, and takes in the others' nogoods and incumbents. Returns their messages.
    fn exchange(
        self,
        optimiser: &mut Optimiser,
        (incumbent, standing): (Option<Incumbent>, Standing),
        budget: &Budget,
    ) -> Result<Vec<std::sync::Arc<Message>>> {
        let (clock, params) = (self.offset.wrapping_add(budget.work()), budget.params());
        let mut nogoods = optimiser.search.cdcl.outbox.replace(Vec::new()).unwrap_or_default();
        nogoods.extend(
            optimiser
                .objective
                .zip(optimiser.bound)
                .map(|(it, bound)| [!it.at_most(it.value(bound) - 1)].into()),
        );
        nogoods.retain(|nogood| nogood.iter().all(|lit| lit.var().index() < self.common));
        self.pool.send(Message {
            sender: self.number,
            clock,
            incumbent,
            nogoods,
            statistics: optimiser.statistics(),
            standing,
        });
        if standing != Standing::Open {
            return Ok(Vec::new());
        }
        let lag = params
            .turn
            .saturating_mul(params.sharing_lag)
            .saturating_add(clock / params.turn_growth * params.sharing_lag);
        let messages = self.pool.receive(self.number, clock.saturating_sub(lag), budget)?;
        for message in &messages {
            if let (Some(incumbent), Some(cost)) = (&message.incumbent, message.statistics.cost) {
                optimiser.adopt(cost, &incumbent.phases[..self.common]);
            }
            message.nogoods.iter().for_each(|nogood| optimiser.search.import(nogood));
        }
        Ok(messages)
    }

    fn work(self, formula: &Formula, request: Request, budget: &Budget) -> Result<()> {
        let search = &mut Search::new(formula, Purpose::Search, budget)?;
        search.lits(request.within.iter().copied()).into_iter().for_each(|lit| search.require([lit]));
        search.adopt(Tactics {
            seed: request.tactics.seed.wrapping_add(self.number as u64),
            obeys_hints: false,
            ..request.tactics
        });
        if self.number % 2 == 1 {
            search.cdcl.brancher.set_hints(Vec::new());
        }
        let optimiser = &mut Optimiser::new(search, formula, request.objective, budget);
        let (shares, params) = (&mut optimiser.scheduler, budget.params());
        match self.number % 4 {
            1 => {
                [Strategy::Cores, Strategy::Probe].into_iter().for_each(|it| shares.set_share(it, 0));
                shares.set_share(Strategy::Lns, 3 * params.lns_share);
            }
            2 => shares.set_share(Strategy::BranchAndCut, 4 * params.lp_share),
            3 => shares.set_share(Strategy::Cores, 4 * params.cores_share),
            _ => shares.set_share(Strategy::Jump, 4 * params.jump_share),
        }
        loop {
            let mut incumbent = None;
            let keep = &mut |values: &[i64], it: &Optimiser| {
                incumbent = Some(Incumbent { values: values.into(), phases: it.search.phases() });
                Ok(true)
            };
            let standing = optimiser.take_turn(keep, budget)?;
            self.exchange(optimiser, (incumbent, standing), budget)?;
            if standing != Standing::Open {
                return Ok(());
            }
        }
    }
}

impl Portfolio<'_> {
    /// Tells whether no solution, or no better one, is left. What it requires of the search stays required.
    pub fn run(&mut self, search: &mut Search, budget: &Budget) -> Result<bool> {
        search.lits(self.request.within.iter().copied()).into_iter().for_each(|lit| search.require([lit]));
        search.adopt(self.request.tactics);
        let optimiser = &mut Optimiser::new(search, self.formula, self.request.objective, budget);
        optimiser.start = optimiser.search.lits(self.request.start.iter().copied());
        let workers = self.request.tactics.workers.clamp(1, machine::most_threads());
        let alone =
            budget.work().saturating_add(if workers > 1 { budget.params().work_alone } else { u64::MAX });
        let mut standing = Ok(Standing::Open);
        while matches!(standing, Ok(Standing::Open)) && budget.work() < alone {
            standing = self.take_turn(optimiser, false, budget).map(|it| it.1);
        }
        let mut others = vec![Statistics::default(); workers];
        if matches!(standing, Ok(Standing::Open)) {
            standing = self.run_together(optimiser, &mut others, budget);
        }
        self.update(optimiser);
        for other in others {
            let Statistics { decisions, conflicts, restarts, .. } = self.statistics;
            (*decisions, *conflicts, *restarts) =
                (*decisions + other.decisions, *conflicts + other.conflicts, *restarts + other.restarts);
        }
        if matches!(standing, Ok(Standing::Exhausted)) {
            self.statistics.bound = self.statistics.cost;
        }
        Ok(standing? == Standing::Exhausted)
    }

    fn update(&mut self, optimiser: &Optimiser) {
        optimiser.search.tally(self.statistics);
        self.statistics.bound = optimiser.bound;
    }

    /// Reports a solution, unless it is no better than the last. Returns whether to go on.
    fn report(&mut self, values: &[i64], cost: Option<i64>) -> Result<bool> {
        let value = |cost: Option<i64>| {
            self.request.objective.zip(cost).map(|(objective, cost)| objective.value(cost))
        };
        if self.statistics.cost.is_some() && value(cost) >= value(self.statistics.cost) {
            return Ok(true);
        }
        self.statistics.cost = cost;
        Ok((self.found)(values, self.statistics)? && cost.is_some())
    }

    fn take_turn(
        &mut self,
        optimiser: &mut Optimiser,
        is_shared: bool,
        budget: &Budget,
    ) -> Result<(Option<Incumbent>, Standing)> {
        let mut incumbent = None;
        let observer = &mut |values: &[i64], it: &Optimiser| {
            incumbent = is_shared.then(|| Incumbent { values: Vec::new(), phases: it.search.phases() });
            self.update(it);
            self.report(values, it.best)
        };
        optimiser.take_turn(observer, budget).map(|standing| (incumbent, standing))
    }

    fn run_together(
        &mut self,
        optimiser: &mut Optimiser,
        others: &mut [Statistics],
        budget: &Budget,
    ) -> Result<Standing> {
        let (workers, stop, formula, request) = (others.len(), Cancel::default(), self.formula, self.request);
        // The others say nothing until they have lowered the formula, so nobody waits for that.
        let pool = &SharedPool::new(&Vec::from_iter(
            (0..workers).map(|number| if number == 0 { 0 } else { self.setup }),
        ));
        let first = Member { pool, number: 0, common: self.common, offset: budget.work().wrapping_neg() };
        let result = std::thread::scope(|scope| {
            for number in 1..workers {
                let (member, share) =
                    (Member { number, offset: 0, ..first }, budget.share(workers, stop.clone()));
                let work = move || {
                    // A worker that fails only leaves the work to the others.
                    let _ = guarded(|| member.work(formula, request, &share()));
                    pool.leave(number);
                };
                if spawn_deep(scope, work).is_err() {
                    pool.leave(number);
                }
            }
            let result = guarded(|| self.lead(first, optimiser, others, budget));
            stop.cancel();
            result
        });
        // Solutions that are on their way when time is up still count. At a limit on work, they would vary from run to run.
        if result.as_ref().is_err_and(|error| error.is_limit()) && !budget.limits_work() {
            for message in pool.take(0, u64::MAX) {
                if self.hear(&message)? != Standing::Open {
                    return Ok(message.standing);
                }
            }
        }
        result
    }

    fn lead(
        &mut self,
        member: Member,
        optimiser: &mut Optimiser,
        others: &mut [Statistics],
        budget: &Budget,
    ) -> Result<Standing> {
        let phases = optimiser.search.cdcl.brancher.target.clone().filter(|_| optimiser.best.is_some());
        let mut news = (phases.map(|phases| Incumbent { values: Vec::new(), phases }), Standing::Open);
        while news.1 == Standing::Open {
            for message in member.exchange(optimiser, news, budget)? {
                others[message.sender] = message.statistics;
                if let finished @ (Standing::Exhausted | Standing::Satisfied) = self.hear(&message)? {
                    return Ok(finished);
                }
            }
            news = self.take_turn(optimiser, true, budget)?;
        }
        Ok(news.1)
    }

    fn hear(&mut self, message: &Message) -> Result<Standing> {
        match &message.incumbent {
            Some(incumbent) if !self.report(&incumbent.values, message.statistics.cost)? => {
                Ok(Standing::Satisfied)
            }
            _ => Ok(message.standing),
        }
    }
}
