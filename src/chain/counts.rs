//! The fast path for counting and drawing timelines. A gap leads to runs of neighbouring states,
//! and with running totals a run sums in one subtraction, however wide the gap is.

use std::ops::Range;

use num_bigint::BigUint;
use petgraph::Direction;

use super::graph::Chain;
use crate::base::big;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::random::Random;
use crate::sweep::graph::{Digraph, Link, Weight};
use crate::sweep::layer::{Accumulator, Layer};
use crate::sweep::semiring::Counting;
use crate::sweep::step::{Carries, Hop, step_by_arcs};
use crate::sweep::trellis::Picker;

/// The counts of a sorted layer, added up from 0.
fn running_totals(layer: &Layer<BigUint>, budget: &Budget) -> Result<Vec<BigUint>> {
    budget.reserve(layer.len() * 40)?;
    let mut totals = Vec::with_capacity(layer.len() + 1);
    totals.push(BigUint::ZERO);
    for (at, (_, count)) in layer.iter().enumerate() {
        budget.tick(10 + big::words(&totals[at]))?;
        totals.push(&totals[at] + count);
    }
    Ok(totals)
}

/// Where a run of states lies in a sorted layer. It looks first just past the `last` run, where a pass mostly finds it.
fn indexes(layer: &Layer<BigUint>, run: &Range<usize>, last: &Range<usize>) -> Range<usize> {
    let index = |from: usize, state: usize| {
        let near = from.saturating_sub(1)..layer.len().min(from + 8);
        match layer[near.clone()].iter().position(|entry| entry.0 as usize >= state) {
            Some(further @ 1..) => near.start + further,
            _ => layer.partition_point(|entry| (entry.0 as usize) < state),
        }
    };
    index(last.start, run.start)..index(last.end, run.end)
}

impl Carries<Counting> for Chain<'_> {
    fn step(
        &mut self,
        hop: Hop,
        from: &Layer<BigUint>,
        sums: &mut Accumulator<Counting>,
        budget: &Budget,
    ) -> Result<Layer<BigUint>> {
        let Some(wanted) = hop.wanted else { return step_by_arcs(self, hop, from, sums, budget) };
        budget.reached(hop.joint, "look counted");
        budget.reserve(wanted.count() * 60)?;
        let (totals, mut runs, mut last) = (running_totals(from, budget)?, Vec::new(), 0..0);
        let mut layer = Vec::with_capacity(wanted.count());
        for state in wanted.iter() {
            self.related((hop.joint, hop.direction.opposite()), state, &mut runs, budget)?;
            let mut count = BigUint::ZERO;
            for run in &runs {
                last = indexes(from, run, &last);
                count += &totals[last.end];
                count -= &totals[last.start];
            }
            budget.tick((1 + runs.len()) * (5 + big::words(&count)))?;
            layer.push((state as u32, count));
        }
        Ok(layer)
    }
}

/// Draws a run of states by its total, and then a state within it.
pub(super) struct ByRuns {
    random: Random,
    /// For each look, the running totals of its layer, once they have been needed.
    totals: Vec<Vec<BigUint>>,
    runs: Vec<Range<usize>>,
}

impl ByRuns {
    pub fn new(seed: u64, looks: usize) -> Self {
        Self { random: Random::new(seed), totals: vec![Vec::new(); looks], runs: Vec::new() }
    }

    fn draw(&mut self, look: usize, layer: &Layer<BigUint>, budget: &Budget) -> Result<u32> {
        let totals = &mut self.totals[look];
        if totals.is_empty() {
            *totals = running_totals(layer, budget)?;
        }
        budget.tick(100 + self.runs.len() * big::words(&totals[layer.len()]))?;
        let runs: Vec<_> = self.runs.iter().map(|run| indexes(layer, run, &(0..0))).collect();
        let sums: Vec<_> = runs.iter().map(|run| &totals[run.end] - &totals[run.start]).collect();
        let run = self.random.weighted(sums.iter());
        let rank = &totals[runs[run].start] + self.random.below_big(&sums[run]);
        Ok(layer[totals.partition_point(|total| *total <= rank) - 1].0)
    }
}

/// For the trellis of a backward pass.
impl Picker<Chain<'_>, Counting> for ByRuns {
    fn pick(&mut self, _: Counting, branches: &[(&BigUint, Weight)], _: &Budget) -> Result<usize> {
        Ok(self.random.weighted(branches.iter().map(|branch| branch.0)))
    }

    fn end(
        &mut self,
        (chain, _): (&mut Chain<'_>, Counting),
        first: &Layer<BigUint>,
        budget: &Budget,
    ) -> Result<u32> {
        self.runs.clear();
        self.runs.push(0..chain.nodes());
        self.draw(0, first, budget)
    }

    fn link(
        &mut self,
        (chain, _): (&mut Chain<'_>, Counting),
        (way, state): ((usize, Direction), u32),
        next: &Layer<BigUint>,
        budget: &Budget,
    ) -> Result<Link> {
        chain.related(way, state as usize, &mut self.runs, budget)?;
        self.draw(way.0, next, budget).map(|next| Link::neutral(next as usize, next as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::super::timeline::Timeline;
    use super::super::transition::Transition;
    use super::*;
    use crate::base::set::StateSet;
    use crate::sweep::gap::Gap;
    use crate::sweep::graph::Layered;
    use crate::sweep::marginals::marginals;
    use crate::sweep::reach::Reachability;

    struct Seen(Transition, Vec<(Gap, StateSet)>);

    impl Timeline for Seen {
        fn transition(&self) -> &Transition {
            &self.0
        }
        fn looks(&self) -> usize {
            self.1.len()
        }
        fn observe(&self, look: usize, states: &mut StateSet) {
            states.intersect(&self.1[look].1);
        }
        fn gap(&self, look: usize) -> Gap {
            self.1[look].0
        }
        fn name(&self, state: usize) -> String {
            state.to_string()
        }
    }

    /// A chain without any of its overrides.
    struct General<'a>(&'a mut Chain<'static>);

    impl Digraph for General<'_> {
        fn nodes(&self) -> usize {
            self.0.nodes()
        }
        fn departures(
            &mut self,
            look: usize,
            state: u32,
            budget: &Budget,
            each: impl FnMut(Link) -> Result<()>,
        ) -> Result<()> {
            self.0.departures(look, state, budget, each)
        }
    }

    impl Layered for General<'_> {
        fn layers(&self) -> usize {
            self.0.layers()
        }
        fn sources(&mut self, budget: &Budget) -> Result<StateSet> {
            self.0.sources(budget)
        }
        fn admits(&mut self, look: usize, state: u32, budget: &Budget) -> Result<bool> {
            self.0.admits(look, state, budget)
        }
    }

    impl Carries<Counting> for General<'_> {}

    #[test]
    fn the_fast_paths_equal_the_general_passes() -> Result<()> {
        let (mut random, budget, mut possible) = (Random::new(1), &Budget::default(), 0);
        for _ in 0..600 {
            let states = 1 + random.below(90);
            let transition = match random.below(3) {
                0 => Transition::ring(states),
                1 => Transition::line(states),
                _ => Transition::graph(
                    states,
                    (0..2 * states).map(|_| (random.below(states), random.below(states))),
                ),
            };
            let looks = (0..1 + random.below(5)).map(|_| {
                let min = random.below(6) as u64;
                let gap = Gap { min, max: min + random.below(9) as u64 };
                (gap, StateSet::of(states, (0..states).filter(|_| random.chance(30))))
            });
            let chain = &mut Chain::new(Seen(transition, looks.collect()));
            let pruned = Reachability::new(chain).prune(None, budget)?;
            assert_eq!(pruned, Reachability::new(&mut General(chain)).prune(None, budget)?);
            assert_eq!(
                marginals(chain, Counting, &pruned, budget)?,
                marginals(&mut General(chain), Counting, &pruned, budget)?
            );
            possible += usize::from(!pruned[0].is_empty());
        }
        assert!((200..590).contains(&possible), "{possible}");
        Ok(())
    }
}
