//! How likely each cell of a line is to be filled, given a weight for each value of each cell.

use crate::network::model::Runs;

/// The fast path for a line's marginals in the semiring of chances. Tables are indexed by run, then by how far it has slid.
#[derive(Default)]
pub(super) struct LineMarginals {
    /// For each cell, the weight of its being blank and filled.
    weights: Vec<[f64; 2]>,
    /// For each cell, the total weight of the arrangements in which it is blank and filled.
    pub masses: Vec<[f64; 2]>,
    /// The weight of the run's own cells and of the blank after it.
    placed: Vec<f64>,
    /// The weight of all that lies before the run.
    before: Vec<f64>,
    /// The weight of all that lies after the current run.
    after: Vec<f64>,
}

impl LineMarginals {
    /// Fills in `masses`, and returns the work done.
    pub fn compute(&mut self, runs: &Runs, weights: impl Iterator<Item = [f64; 2]>) -> usize {
        let Self { weights: cells, masses, placed, before, after } = self;
        let (width, count) = (runs.slack.unwrap_or(0) + 1, runs.lengths.len());
        cells.clear();
        cells.extend(weights.chain([[1.0, 0.0]]));
        masses.clear();
        masses.resize(cells.len(), [0.0; 2]);
        placed.resize(count * width, 0.0);
        before.resize(count * width, 0.0);

        // `after` is free for now, and carries the weight up to the end of the previous run.
        after.clear();
        after.resize(width, 0.0);
        after[0] = 1.0;
        let mut start = 0;
        for (run, &length) in runs.lengths.iter().enumerate() {
            let (placed, before) = (&mut placed[run * width..][..width], &mut before[run * width..][..width]);
            placed.iter_mut().zip(&cells[start + length..]).for_each(|(weight, cell)| *weight = cell[0]);
            for offset in start..start + length {
                placed.iter_mut().zip(&cells[offset..]).for_each(|(weight, cell)| *weight *= cell[1]);
            }
            let mut carried = 0.0;
            for (slide, cell) in cells[start..][..width].iter().enumerate() {
                before[slide] = after[slide] + carried;
                carried = before[slide] * cell[0];
                after[slide] = before[slide] * placed[slide];
            }
            start += length + 1;
        }

        let mut tail = 1.0;
        for slide in (0..width).rev() {
            after[slide] = tail;
            tail *= cells[(start + slide).saturating_sub(1)][0];
        }
        for (run, &length) in runs.lengths.iter().enumerate().rev() {
            start -= length + 1;
            let (placed, before) = (&mut placed[run * width..][..width], &before[run * width..][..width]);
            let mut later = 0.0;
            for (slide, cell) in cells[start..][..width].iter().enumerate().rev() {
                let here = placed[slide] * after[slide];
                later = later * cell[0] + here;
                after[slide] = later;
                placed[slide] = here * before[slide];
            }
            for offset in start..start + length {
                masses[offset..].iter_mut().zip(&*placed).for_each(|(mass, weight)| mass[1] += weight);
            }
        }
        let total = after[0];
        masses.iter_mut().for_each(|mass| mass[0] = (total - mass[1]).max(0.0));
        width * (runs.total() as usize + 2 * count) / 2 + 3 * cells.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Budget, Random, Result, StateSet};
    use crate::network::model::Unrolled;
    use crate::sweep::graph::{Digraph, Layered, Link, Weight};
    use crate::sweep::marginals::marginals;
    use crate::sweep::reach::Reachability;
    use crate::sweep::real::Real;
    use crate::sweep::step::Carries;

    /// A line's automaton, with a chance for each value of each cell.
    struct Weighted<'a>(Unrolled<'a>, &'a [[f64; 2]]);

    impl Digraph for Weighted<'_> {
        fn nodes(&self) -> usize {
            self.0.nodes()
        }
        fn departures(
            &mut self,
            joint: usize,
            node: u32,
            budget: &Budget,
            mut each: impl FnMut(Link) -> Result<()>,
        ) -> Result<()> {
            let chances = self.1[joint - 1];
            self.0.departures(joint, node, budget, |link| {
                each(Link { weight: Weight { cost: 0, chance: chances[link.label as usize] }, ..link })
            })
        }
    }

    impl Layered for Weighted<'_> {
        fn layers(&self) -> usize {
            self.0.layers()
        }
        fn sources(&mut self, budget: &Budget) -> Result<StateSet> {
            self.0.sources(budget)
        }
        fn admits(&mut self, layer: usize, node: u32, budget: &Budget) -> Result<bool> {
            self.0.admits(layer, node, budget)
        }
    }

    impl Carries<Real> for Weighted<'_> {}

    #[test]
    fn the_fast_path_equals_the_general_marginals() -> Result<()> {
        let (mut random, budget) = (Random::new(1), &Budget::default());
        for _ in 0..300 {
            let line: Vec<bool> = (0..1 + random.below(30)).map(|_| random.chance(45)).collect();
            let lengths = line.split(|&filled| !filled).map(<[bool]>::len).filter(|&length| length > 0);
            let runs = Runs::new(lengths.collect(), line.len());
            let chances: Vec<_> =
                line.iter().map(|_| [(); 2].map(|()| random.range(1..=99) as f64 / 100.0)).collect();
            let mut fast = LineMarginals::default();
            fast.compute(&runs, chances.iter().copied());

            let automaton = &runs.automaton();
            let allowed = &vec![true; automaton.letters() * line.len()];
            let graph = &mut Weighted(Unrolled { automaton, positions: line.len(), allowed }, &chances);
            let pruned = Reachability::new(graph).prune(None, budget)?;
            let shares = marginals(graph, Real, &pruned, budget)?;
            let follows_filled = |state| {
                (0..=state)
                    .flat_map(|it| automaton.leaving(it))
                    .any(|edge| edge.to == state && edge.letter == 1)
            };
            for (cell, [blank, filled]) in fast.masses[..line.len()].iter().enumerate() {
                let states = pruned[cell + 1].iter().zip(&shares[cell + 1]);
                let expected: f64 =
                    states.filter(|&(state, _)| follows_filled(state)).map(|(_, share)| share).sum();
                assert!(
                    (filled / (blank + filled) - expected).abs() < 1e-9,
                    "{runs} in {line:?}, cell {cell}"
                );
            }
        }
        Ok(())
    }
}
