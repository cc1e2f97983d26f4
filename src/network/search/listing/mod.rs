//! Goes through all solutions, by two methods that take turns.
//!
//! Where conflicts are cheap, plain backtracking is many times as fast as clause learning. Where they are not, it may
//! never end. Each goes through all the solutions by itself, a solution is passed on by whichever meets it first, and
//! the list is complete once either is done.
//!
//! | file | its job |
//! |---|---|
//! | `backtrack` | depth-first search, with no reasons and nothing learnt |
//! | `propagating` | its tree on a kernel, for any formula |
//! | `options` | its tree on bit sets, for small domains under `distinct`, sums and rules on pairs |
//! | `compile`, `level`, `totals` | how that tree is made, one level of it, and its sums |

mod backtrack;
mod compile;
mod level;
mod options;
mod propagating;
mod totals;

use std::sync::Arc;

use foldhash::HashSet;

use self::backtrack::{Backtracker, Walk};
use self::propagating::Propagating;
use super::enumerate::Solutions;
use super::satisfy::Search;
use super::solver::presolved;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Result};
use crate::network::lower::Purpose;
use crate::network::model::{Formula, Network};
use crate::network::presolve::Keep;

/// Once clause learning has found solutions with so many values in all, it goes on alone.
const MOST_REMEMBERED: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Learn,
    Backtrack,
}

/// What a method has done so far.
#[derive(Clone, Copy, Default)]
struct Record {
    work: u64,
    solutions: u64,
}

pub(crate) struct Listing {
    pub formula: Arc<Formula>,
    /// A small problem is often done before it needs one.
    search: Option<Search>,
    /// The outputs' values in the last solution.
    pub values: Vec<i64>,
    learning: Solutions,
    /// It is made at its first turn.
    walk: Option<Box<dyn Walk>>,
    scheduler: Scheduler<Method>,
    /// The method whose turn it is, the work left to it, and the work that it has had.
    turn: Option<(Method, u64, u64)>,
    records: [Record; 2],
    /// The part of its tree that backtracking had been through before its last turn.
    progress: f64,
    /// At that pace, backtracking will come to an end.
    pub is_promising: bool,
    /// The solutions that clause learning has passed on, and that backtracking is yet to meet.
    early: HashSet<Vec<i64>>,
}

impl Listing {
    /// Unless it `may_backtrack`, the solutions come in the order of the solver's own search.
    pub fn new(network: &Network, may_backtrack: bool, budget: &Budget) -> Result<Self> {
        let (formula, params) = (Arc::new(presolved(Keep::Solutions, network, budget)?.0), budget.params());
        let (mut share, mut search) = (if may_backtrack { params.backtracking_share } else { 0 }, None);
        let mut options = if share > 0 { compile::options(&formula, None, budget)? } else { None };
        if options.is_none() {
            let search = search_of(&formula, &mut search, budget)?;
            share *= u64::from(!search.kernel.is_refuted);
            options = if share > 0 { compile::options(&formula, Some(search), budget)? } else { None };
        }
        let mut scheduler =
            Scheduler::new(params.backtracking_turn, 4, [(Method::Backtrack, share), (Method::Learn, 1)]);
        scheduler.delay(
            if options.is_some() { Method::Learn } else { Method::Backtrack },
            2 * params.backtracking_turn,
        );
        let walk = options.map(|it| Box::new(Backtracker::new(it)) as _);
        let (values, learning, turn, records, progress, is_promising, early) = Default::default();
        Ok(Self {
            formula,
            search,
            values,
            learning,
            walk,
            scheduler,
            turn,
            records,
            progress,
            is_promising,
            early,
        })
    }

    /// That of clause learning.
    pub fn search(&mut self, budget: &Budget) -> Result<&mut Search> {
        search_of(&self.formula, &mut self.search, budget)
    }

    /// Finds a solution that it has not had. After `Undecided`, another call goes on where this one stopped.
    pub fn next(&mut self, effort: u64, budget: &Budget) -> Result<Feasibility> {
        let end = budget.work().saturating_add(effort);
        loop {
            let (method, left, spent) = match self.turn.take() {
                Some(turn) => turn,
                None => self
                    .scheduler
                    .next(|_| true)
                    .map_or((Method::Learn, u64::MAX, 0), |(method, turn)| (method, turn, 0)),
            };
            let start = budget.work();
            let found = self.work(method, left.min(end.saturating_sub(start)).max(1), budget)?;
            let work = budget.work() - start;
            self.records[method as usize].work += work;
            match work < left {
                true => self.turn = Some((method, left - work, spent + work)),
                false => self.judge(method, spent + work, budget),
            }
            if found != Undecided || budget.work() >= end {
                return Ok(found);
            }
        }
    }

    /// `Undecided` also for a solution that the other method has had.
    fn work(&mut self, method: Method, effort: u64, budget: &Budget) -> Result<Feasibility> {
        let Self { formula, search, values, walk, early, .. } = self;
        let found = match (method, walk.as_mut()) {
            (Method::Learn, _) => self.learning.next(search_of(formula, search, budget)?, effort, budget)?,
            (Method::Backtrack, Some(walk)) => {
                walk.next(budget.work().saturating_add(effort), values, budget)?
            }
            (Method::Backtrack, None) => {
                let Some(tree) = Propagating::new(formula, budget)? else { return Ok(Infeasible) };
                *walk = Some(Box::new(Backtracker::new(tree)));
                Undecided
            }
        };
        if found != Feasible {
            return Ok(found);
        }
        self.records[method as usize].solutions += 1;
        if method == Method::Backtrack {
            return Ok(if !early.is_empty() && early.remove(&values[..]) { Undecided } else { Feasible });
        }
        let search = search_of(formula, search, budget)?;
        if walk.as_ref().is_some_and(|it| it.has_passed(&search.map.values(&search.kernel.domains))) {
            return Ok(Undecided);
        }
        *values = search.assignment().values;
        if early.len() * (values.len() + 8) < MOST_REMEMBERED {
            early.insert(values.clone());
        } else {
            self.scheduler.set_share(Method::Backtrack, 0);
        }
        Ok(Feasible)
    }

    /// Backtracking leads while it gets through its tree, or finds solutions the faster.
    fn judge(&mut self, method: Method, work: u64, budget: &Budget) {
        let (params, [learning, backtracking]) = (budget.params(), self.records);
        if let Some(walk) = self.walk.as_ref().filter(|_| method == Method::Backtrack) {
            let before = std::mem::replace(&mut self.progress, walk.progress());
            self.is_promising = (1.0 - self.progress) * (work as f64)
                < (self.progress - before) * (params.backtracking_patience * backtracking.work) as f64;
        }
        let is_faster = u128::from(backtracking.solutions) * u128::from(learning.work)
            > u128::from(learning.solutions) * u128::from(backtracking.work);
        let leads = (self.is_promising || is_faster) == (method == Method::Backtrack);
        let most_rest = if method == Method::Backtrack {
            params.backtracking_share * params.listing_most_rest
        } else {
            params.listing_most_rest / 2
        };
        self.scheduler.judge(method, leads, most_rest);
        self.scheduler.charge(method, work);
    }
}

fn search_of<'s>(
    formula: &Arc<Formula>,
    made: &'s mut Option<Search>,
    budget: &Budget,
) -> Result<&'s mut Search> {
    match made {
        Some(search) => Ok(search),
        None => Ok(made.insert(Search::relaxing(formula.clone(), Purpose::Search, budget)?)),
    }
}
