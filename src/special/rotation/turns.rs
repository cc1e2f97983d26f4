//! Finds a cycle by three methods in turns of growing length, since each is slow where another is quick.

use super::constraint::{CyclicConstraint, first_broken};
use super::decision::Decision;
use super::dimensions::Dimensions;
use super::repair::Repair;
use super::search::FlowSearch;
use super::unrolled;
use crate::answer::conflict::Feasibility;
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Result};
use crate::network::Solver;

/// The flow's first turn, in flows.
const FIRST_FLOWS: usize = 40;
/// The first turn of each of the others is this, and so much for each position and symbol.
const FIRST_TICKS: u64 = 20_000_000;
const TICKS_PER_CHOICE: u64 = 3000;
/// The arcs of the flow's graph grow with the phases and the square of the symbols. From this product
/// on, one flow is so dear that the others go first.
const LARGE_GRAPH: usize = 600;

/// On a short cycle a flow is far from whole, and the search is quick, so that gets a first try.
const FEW_ROWS: usize = 10;
const FEW_POSITIONS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Approach {
    Flow,
    Repair,
    Search,
}

/// `None` if it is proved that there is none.
pub(super) fn find_cycle(
    rules: &[CyclicConstraint],
    size: Dimensions,
    budget: &Budget,
) -> Result<Option<Vec<usize>>> {
    let (mut flow, has_others) = (FlowSearch::new(size, budget), unrolled::is_in_reach(rules, size));
    let first = TICKS_PER_CHOICE
        .saturating_mul(size.length().saturating_mul(size.symbols) as u64)
        .saturating_add(FIRST_TICKS);
    let shares =
        [(Approach::Flow, 1), (Approach::Repair, has_others.into()), (Approach::Search, has_others.into())];
    let (mut scheduler, mut solver, mut repair) = (Scheduler::new(first, 1, shares), None, None);
    if has_others && size.symbols.saturating_pow(2).saturating_mul(size.period) >= LARGE_GRAPH {
        scheduler.delay(Approach::Flow, first);
    }
    let is_short = has_others && size.length() <= FEW_ROWS.saturating_mul(size.period).min(FEW_POSITIONS);
    let mut first_try = is_short.then_some((Approach::Search, FIRST_TICKS / 4));
    while let Some((approach, ticks)) = first_try.take().or_else(|| scheduler.next(|_| true)) {
        let decision = match approach {
            Approach::Flow if has_others => {
                flow.find(rules, FIRST_FLOWS.saturating_mul((ticks / first) as usize))?
            }
            Approach::Flow => flow.find(rules, usize::MAX)?,
            Approach::Repair => {
                if repair.is_none() {
                    repair = Repair::new(rules, size, budget)?;
                }
                match repair.as_mut().map(|repair| repair.run(ticks, budget)).transpose()?.flatten() {
                    Some(cycle)
                        if first_broken(rules.iter().enumerate(), cycle, size.period, budget)?.is_none() =>
                    {
                        Decision::Feasible(cycle.to_vec())
                    }
                    _ => Decision::Undecided,
                }
            }
            Approach::Search => {
                let Solver { search, .. } = match &mut solver {
                    Some(solver) => solver,
                    None => solver.insert(Solver::new(&unrolled::network(rules, size, budget)?, budget)?),
                };
                match search.find(&[], ticks, budget)? {
                    Feasibility::Feasible => {
                        Decision::Feasible(search.assignment().values.iter().map(|&it| it as usize).collect())
                    }
                    Feasibility::Infeasible => Decision::Infeasible,
                    Feasibility::Undecided => Decision::Undecided,
                }
            }
        };
        match decision {
            Decision::Feasible(cycle) => return Ok(Some(cycle)),
            Decision::Infeasible => return Ok(None),
            Decision::Undecided => scheduler.charge(approach, ticks.saturating_mul(3)),
        }
    }
    Err(budget.out_of_time())
}
