//! The passes again, carrying numbers of timelines in place of bits: counts, shares and samples.

use std::ops::Range;

use num_bigint::BigUint;
use petgraph::Direction::{self, Incoming, Outgoing};

use super::passes::prune;
use super::{Chain, Timeline};
use crate::big;
use crate::budget::Budget;
use crate::error::Result;
use crate::explanation::Fact;
use crate::random::Random;
use crate::set::StateSet;
use crate::solver::Assignment;

/// Beyond this many looks, `why` does not wait for an exact share.
const MOST_LOOKS_FOR_SHARE: usize = 2000;

/// The number of timelines that reach each candidate of one look.
struct Layer {
    states: Vec<usize>,
    /// Running totals from 0, so that a run of states sums with one subtraction.
    totals: Vec<BigUint>,
}

impl Layer {
    fn indexes(&self, run: &Range<usize>) -> Range<usize> {
        let index = |state| self.states.partition_point(|&other| other < state);
        index(run.start)..index(run.end)
    }

    /// The same, trying first just past the indexes of the last run, where a sweep mostly finds them.
    fn indexes_after(&self, last: &Range<usize>, run: &Range<usize>) -> Range<usize> {
        let index = |from: usize, state: usize| {
            let near = from.saturating_sub(1)..self.states.len().min(from + 8);
            match self.states[near.clone()].iter().position(|&other| other >= state) {
                Some(further @ 1..) => near.start + further,
                _ => self.states.partition_point(|&other| other < state),
            }
        };
        index(last.start, run.start)..index(last.end, run.end)
    }

    fn sum(&self, indexes: Range<usize>) -> BigUint {
        &self.totals[indexes.end] - &self.totals[indexes.start]
    }

    fn weight(&self, index: usize) -> BigUint {
        self.sum(index..index + 1)
    }

    /// A state from these runs, drawn in proportion to its timelines.
    fn draw(&self, runs: &[Range<usize>], random: &mut Random) -> usize {
        let sums: Vec<_> = runs.iter().map(|run| self.sum(self.indexes(run))).collect();
        let run = random.weighted(sums.iter());
        let rank = &self.totals[self.indexes(&runs[run]).start] + random.below_big(&sums[run]);
        self.states[self.totals.partition_point(|total| *total <= rank) - 1]
    }
}

impl<T: Timeline> Chain<T> {
    /// Sweeps the looks in one direction and returns the total as a list of factors. Layers go to
    /// `keep` in the order of the sweep.
    ///
    /// At a look with one candidate the count so far is factored out, which keeps the numbers
    /// small on long chains and changes no ratio within a look.
    fn sweep(
        &mut self,
        looks: &[StateSet],
        direction: Direction,
        budget: &Budget,
        mut keep: impl FnMut(Layer),
    ) -> Result<Vec<BigUint>> {
        let (mut factors, mut runs, mut previous) = (Vec::new(), Vec::new(), None::<Layer>);
        for done in 0..looks.len() {
            budget.reached(done, "looks counted");
            let look = if direction == Outgoing { done } else { looks.len() - 1 - done };
            budget.reserve(looks[look].count() * 40)?;
            let states: Vec<usize> = looks[look].iter().collect();
            let mut totals = Vec::with_capacity(states.len() + 1);
            let (mut total, mut indexes) = (BigUint::ZERO, 0..0);
            for &state in &states {
                totals.push(total.clone());
                budget.tick(10 + big::words(&total))?;
                let Some(previous) = &previous else {
                    total += 1u8;
                    continue;
                };
                let gap = self.timeline.gap(if direction == Outgoing { look } else { look + 1 });
                let from = (gap, direction.opposite());
                self.mover.related(self.timeline.transition(), state, from, &mut runs, budget)?;
                for run in &runs {
                    indexes = previous.indexes_after(&indexes, run);
                    total += &previous.totals[indexes.end];
                    total -= &previous.totals[indexes.start];
                }
            }
            if states.len() == 1 {
                factors.push(std::mem::replace(&mut total, 1u8.into()));
            }
            totals.push(total);
            previous.replace(Layer { states, totals }).map(&mut keep);
        }
        if let Some(last) = previous {
            factors.push(last.sum(0..last.states.len()));
            keep(last);
        }
        Ok(factors)
    }

    /// For each look, the timelines from its candidates to the end.
    fn futures(&mut self, looks: &[StateSet], budget: &Budget) -> Result<Vec<Layer>> {
        let mut layers = Vec::new();
        self.sweep(looks, Incoming, budget, |layer| layers.push(layer))?;
        layers.reverse();
        Ok(layers)
    }

    pub(super) fn count(&mut self, looks: &[StateSet], budget: &Budget) -> Result<BigUint> {
        big::product(&self.sweep(looks, Outgoing, budget, drop)?, budget)
    }

    pub(super) fn sample(
        &mut self,
        looks: &[StateSet],
        n: u64,
        seed: u64,
        budget: &Budget,
    ) -> Result<Vec<Assignment>> {
        if looks.iter().any(StateSet::is_empty) {
            return Ok(Vec::new());
        }
        let (futures, mut random) = (self.futures(looks, budget)?, Random::new(seed));
        let mut draw = || {
            let transition = self.timeline.transition();
            let mut runs = Vec::from_iter(std::iter::once(0..transition.states()));
            let mut states = Vec::with_capacity(futures.len());
            for (look, layer) in futures.iter().enumerate() {
                budget.tick(100)?;
                if let Some(&earlier) = states.last() {
                    self.mover.related(
                        transition,
                        earlier,
                        (self.timeline.gap(look), Outgoing),
                        &mut runs,
                        budget,
                    )?;
                }
                states.push(layer.draw(&runs, &mut random));
            }
            Ok(Assignment::of(states))
        };
        (0..n).map(|_| draw()).collect()
    }

    /// For each look and candidate, the share of all timelines that passes through it.
    pub(super) fn shares(&mut self, looks: &[StateSet], budget: &Budget) -> Result<Vec<Vec<f64>>> {
        let (futures, mut pasts) = (self.futures(looks, budget)?, Vec::new());
        self.sweep(looks, Outgoing, budget, |layer| pasts.push(layer))?;
        let shares = pasts.iter().zip(&futures).map(|(past, future)| {
            let through =
                (0..past.states.len()).map(|at| big::multiply(&past.weight(at), &future.weight(at), budget));
            let through = through.collect::<Result<Vec<_>>>()?;
            let total = through.iter().sum();
            Ok(through.iter().map(|part| big::ratio(part, &total)).collect())
        });
        shares.collect()
    }

    /// The share of one possible state.
    pub(super) fn share(&mut self, pin: (usize, usize), budget: &Budget) -> Result<Option<Fact>> {
        if self.timeline.looks() > MOST_LOOKS_FOR_SHARE {
            return Ok(None);
        }
        let mut count = |pin| prune(self, pin, budget).and_then(|looks| self.count(&looks, budget));
        let (through, total) = (count(Some(pin))?, count(None)?);
        Ok(Some(Fact::Share {
            share: big::ratio(&through, &total),
            through: through.to_string(),
            total: total.to_string(),
        }))
    }
}
