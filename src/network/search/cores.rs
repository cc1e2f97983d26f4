//! Core-guided search raises the lower bound on a sum. A core is a set of terms that cannot all be at their least.
//!
//! Each core moves some weight from its terms to a new term, their total, whose least value is higher than theirs
//! together. This is OLL on integers (Gange and others, 2020), with stratification, hardening and trimmed cores.

use foldhash::HashSet;

use super::cdcl::Allowance;
use super::objective::Objective;
use super::satisfy::Search;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::{Budget, Result};
use crate::network::kernel::{Inequality, Lit, View};
use crate::network::model::{Formula, Var};
use crate::network::propagators::arithmetic::AtMost;

const FEWEST_TERMS: usize = 4;
/// No weight or value may be larger, which keeps all sums far from overflow.
const MOST_SIZE: i128 = 1 << 40;

#[derive(Clone, Copy)]
struct Term {
    weight: i64,
    part: Objective<View>,
}

/// The objective's value is at least the constant plus each term's value times its weight.
pub(super) struct Cores {
    objective: Objective<View>,
    terms: Vec<Term>,
    constant: i128,
    /// The totals of the latest cores. They wait until the other terms have no more, so that cores stay disjoint.
    waiting: Vec<Term>,
    /// Lighter terms are not yet held to their least.
    threshold: i64,
}

impl Cores {
    /// `None` unless the objective is a sum that suits the method.
    pub fn new(
        search: &mut Search,
        formula: &Formula,
        objective: Objective<Var>,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        budget.tick(10 * formula.statements.len())?;
        let Some(sum) = objective.summands(formula) else { return Ok(None) };
        let is_small = |value: i64| i128::from(value).abs() < MOST_SIZE;
        let fits = |&(weight, var): &(i64, Var)| {
            [weight, formula.bounds(var).0, formula.bounds(var).1].into_iter().all(is_small)
        };
        if sum.terms.len() + sum.weights.len() < FEWEST_TERMS
            || !(sum.terms.iter().all(fits) && sum.weights.iter().all(|it| is_small(it.0)))
            || sum.constant.unsigned_abs() >> 100 != 0
        {
            return Ok(None);
        }
        search.rewind();
        search.has_auxiliaries = true;
        let mut parts = Vec::from_iter(sum.terms.iter().map(|&(weight, var)| (weight, search.map.view(var))));
        for (weight, literal) in sum.weights {
            let (lit, copy) = (search.lit(literal), search.kernel.boolean());
            search.kernel.clause([!copy, lit]);
            search.kernel.clause([copy, !lit]);
            parts.push((weight, copy.var()));
        }
        let term = |(weight, cost): (i64, View)| Term {
            weight: weight.abs(),
            part: Objective { cost, is_least: weight > 0 },
        };
        let (terms, cost) = (Vec::from_iter(parts.into_iter().map(term)), search.map.view(objective.cost));
        let (objective, threshold) = (
            Objective { cost, is_least: objective.is_least },
            terms.iter().map(|it| it.weight).max().unwrap_or(0),
        );
        Ok(Some(Self { objective, terms, constant: sum.constant, waiting: Vec::new(), threshold }))
    }

    /// Goes on until the allowance is spent, the kernel stands in a solution, or none is left.
    pub fn advance(
        &mut self,
        search: &mut Search,
        allowance: Allowance,
        budget: &Budget,
    ) -> Result<Feasibility> {
        while self.harden(search, budget)? {
            let held = self.terms.iter().filter(|term| term.weight >= self.threshold);
            let premises =
                held.map(|term| term.part.at_most(term.part.lower_bound(&search.kernel.domains))).collect();
            match search.decide(premises, allowance, budget)? {
                Infeasible => {
                    trimmed_core(search, budget).and_then(|core| self.relax(&core, search, budget))?
                }
                Undecided => return Ok(Undecided),
                Feasible => {
                    self.widen();
                    return Ok(Feasible);
                }
            }
            if budget.work() >= allowance.until {
                return Ok(if self.harden(search, budget)? { Undecided } else { Infeasible });
            }
        }
        Ok(Infeasible)
    }

    /// Takes up the waiting totals, or else the next stratum of lighter terms.
    fn widen(&mut self) {
        if self.waiting.is_empty() {
            let lighter = self.terms.iter().map(|term| term.weight).filter(|&weight| weight < self.threshold);
            self.threshold = lighter.max().map_or(1, |weight| (weight * 7 / 10).max(1));
        }
        self.terms.append(&mut self.waiting);
    }

    /// Passes the bound on to the objective, and the room that is left above it back to each term. `false` if there is none.
    fn harden(&mut self, search: &mut Search, budget: &Budget) -> Result<bool> {
        budget.tick(20 * (self.terms.len() + self.waiting.len()))?;
        if !search.settle(budget)? {
            return Ok(false);
        }
        let (domains, all) = (&search.kernel.domains, || self.terms.iter().chain(&self.waiting));
        let bound = self.constant
            + all().map(|term| i128::from(term.weight) * term.part.lower_bound(domains)).sum::<i128>();
        let room = self.objective.upper_bound(domains) - bound;
        let limits = all().map(|term| {
            term.part.at_most(term.part.lower_bound(domains) + room.div_euclid(term.weight.into()))
        });
        let news = Vec::from_iter(
            limits.chain([!self.objective.at_most(bound - 1)]).filter(|&it| !domains.is_true(it)),
        );
        news.into_iter().for_each(|limit| search.require([limit]));
        search.settle(budget)
    }

    fn relax(&mut self, core: &[Lit], search: &mut Search, budget: &Budget) -> Result<()> {
        search.require(core.iter().map(|&premise| !premise));
        // A premise that has just been refuted by itself has raised the bound already.
        if !search.settle(budget)? || core.iter().any(|&premise| search.kernel.domains.is_false(premise)) {
            return Ok(());
        }
        let (domains, members) =
            (&search.kernel.domains, HashSet::from_iter(core.iter().map(|premise| premise.var().index())));
        let mut terms =
            Vec::from_iter(self.terms.iter_mut().filter(|term| members.contains(&term.part.cost.index())));
        let low = terms.iter().map(|term| term.part.lower_bound(domains)).sum::<i128>() + 1;
        // The total must leave every solution possible, also those beyond the present scope.
        let ends = |term: &&mut Term| {
            <[_; 2]>::from(domains.root_bounds(term.part.cost)).map(|end| term.part.value(end))
        };
        let high = terms.iter().map(ends).map(|[a, b]| a.max(b)).sum::<i128>().max(low);
        let weight = terms.iter().map(|term| term.weight).min().unwrap_or(0);
        search.rewind();
        let total = search
            .kernel
            .integer(low.clamp(-MOST_SIZE, MOST_SIZE) as i64, high.clamp(-MOST_SIZE, MOST_SIZE) as i64);
        let parts = terms.iter().map(|term| (term.part.sign(), term.part.cost)).chain([(-1, total)]);
        let Some(definition) = Inequality::of(parts, 0).filter(|_| low.abs().max(high.abs()) < MOST_SIZE)
        else {
            // Their total would not fit, so they are only counted from now on.
            self.waiting.extend(self.terms.extract_if(.., |term| members.contains(&term.part.cost.index())));
            return Ok(());
        };
        search.kernel.post(Box::new(AtMost(definition)), Lit::TRUE);
        terms.iter_mut().for_each(|term| term.weight -= weight);
        self.terms.retain(|term| term.weight > 0);
        self.waiting.push(Term { weight, part: Objective { cost: total, is_least: true } });
        Ok(())
    }
}

/// The core just found, without the premises that a short search can do without.
fn trimmed_core(search: &mut Search, budget: &Budget) -> Result<Vec<Lit>> {
    let (mut open, mut needed, params) = (Vec::from_iter(search.core()), Vec::new(), budget.params());
    let until = budget.work().saturating_add(params.trimming_work.saturating_mul(10));
    while open.len() + needed.len() > 1
        && open.len() <= params.most_trimmed
        && budget.work() < until
        && let Some(doubted) = open.pop()
    {
        if search.decide(
            [&needed[..], &open].concat(),
            Allowance::work(params.trimming_work, budget),
            budget,
        )? == Infeasible
        {
            [&mut open, &mut needed]
                .into_iter()
                .for_each(|it| it.retain(|&premise| search.core().any(|it| it == premise)));
        } else {
            needed.push(doubted);
        }
    }
    Ok([needed, open].concat())
}
