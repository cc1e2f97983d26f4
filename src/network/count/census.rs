//! A race between listing and counting. Counting learns nothing, so where solutions are few and hard to find, the
//! search is done sooner.

use num_bigint::BigUint;

use super::counter::Counter;
use crate::answer::conflict::Feasibility::{Feasible, Infeasible, Undecided};
use crate::answer::outcome::{Assignment, Outcome, Shares};
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Random, Result};
use crate::network::model::Network;
use crate::network::search::{Listing, UNLIMITED};

/// Listing gives up once its solutions have so many values in all.
const MOST_KEPT_VALUES: usize = 1 << 20;
/// With more solutions than this, they abound.
const MANY: u64 = 1000;
/// Samples that are drawn together share their way through the counts, and a limit loses them together.
const SAMPLES_AT_ONCE: usize = 10_000;

/// How many solutions there are, with a way to draw one.
enum Census<'a> {
    /// Their number, and all of them if they were to be kept.
    Listed(u64, Vec<Assignment>),
    Counted(BigUint, Box<Counter<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    List,
    Count,
}

impl Network {
    pub(crate) fn count_solutions(&self, budget: &Budget) -> Result<BigUint> {
        Ok(match self.census(false, budget)? {
            Census::Listed(count, _) => count.into(),
            Census::Counted(count, _) => count,
        })
    }

    pub(crate) fn sample(&self, n: u64, seed: u64, budget: &Budget) -> Result<Outcome> {
        let random = &mut Random::new(seed);
        match self.census(true, budget)? {
            Census::Listed(_, solutions) if !solutions.is_empty() => Outcome::samples(n, budget, || {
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
        match self.census(true, budget)? {
            Census::Listed(_, solutions) => {
                let share = |number: usize, value: i64| {
                    let through = solutions.iter().filter(|it| it.values[number] == value).count();
                    budget.tick(solutions.len()).map(|()| through as f64 / solutions.len() as f64)
                };
                values
                    .iter()
                    .enumerate()
                    .map(|(number, values)| values.iter().map(|&it| share(number, it)).collect())
                    .collect()
            }
            Census::Counted(_, mut counter) => counter.shares(values),
        }
    }

    fn census<'a>(&self, keeps_solutions: bool, budget: &'a Budget) -> Result<Census<'a>> {
        let params = budget.params();
        let (mut listing, mut listed, mut found, mut counter) =
            (Listing::new(&self.without_cost(), true, budget)?, 0, Vec::new(), None);
        let (mut scheduler, mut share) =
            (Scheduler::new(params.listing_turn / 2, 2, [(Method::List, 2), (Method::Count, 1)]), 1);
        let has_room =
            |found: &Vec<_>| found.len() < 2 || found.len() * (self.variables.len() + 8) < MOST_KEPT_VALUES;
        while let Some((method, turn)) = scheduler.next(|method| method == Method::Count || has_room(&found))
        {
            let start = budget.work();
            // Until there are two solutions, nothing is known that counting could use.
            while method == Method::List && has_room(&found) && (listed < 2 || budget.work() - start < turn) {
                match listing
                    .next(if listed < 2 { UNLIMITED } else { turn - (budget.work() - start) }, budget)?
                {
                    Feasible => listed += 1,
                    Infeasible => return Ok(Census::Listed(listed, found)),
                    Undecided => break,
                }
                found.extend(keeps_solutions.then(|| Assignment::new(listing.values.clone())));
                budget.reached(listed as usize, "solution listed");
                // Where solutions abound and no end is in sight, counting need not wait for its first turn.
                if counter.is_none()
                    && listed > MANY
                    && !listing.is_promising
                    && budget.work() - start > turn / 6
                {
                    break;
                }
            }
            if method == Method::Count {
                let probes = listing.search(budget)?.probes();
                let mut counting = counter
                    .take()
                    .map_or_else(|| Counter::new(&listing.formula, probes, budget).map(Box::new), Ok)?;
                if let Some(count) = counting.count(if has_room(&found) { turn } else { UNLIMITED })? {
                    return Ok(Census::Counted(count, counting));
                }
                (counter, share) = (
                    Some(counting),
                    if listing.is_promising { 1 } else { params.most_counting_share.min(2 * share) },
                );
                scheduler.judge(method, !listing.is_promising, params.listing_most_rest / 2);
            }
            scheduler.charge(method, turn);
            scheduler.set_share(Method::Count, share);
        }
        Err(budget.out_of_time())
    }
}
