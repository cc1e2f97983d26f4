//! A chain as a hidden Markov model: every state is as likely a start as any other, and so is each step from a state.

use smallvec::SmallVec;

use super::graph::Chain;
use crate::answer::chances::Contrast;
use crate::answer::outcome::Assignment;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;
use crate::hmm::{Hmm, Witnessed};
use crate::sweep::gap::Gap;
use crate::sweep::graph::{Digraph, Layered};
use crate::sweep::trellis::Trajectory;

impl Hmm for Chain<'_> {
    fn spells_moves(&self) -> bool {
        false
    }

    fn gaps(&self, joint: usize) -> SmallVec<[Gap; 2]> {
        (1..self.layers()).contains(&joint).then(|| self.timeline.gap(joint)).into_iter().collect()
    }

    fn starts(&mut self, out: &mut Vec<(u32, f64)>, budget: &Budget) -> Result<()> {
        budget.reserve(self.nodes() * size_of::<(u32, f64)>())?;
        out.extend((0..self.nodes()).map(|state| (state as u32, 0.0)));
        Ok(())
    }

    fn moves(&mut self, node: u32, out: &mut Vec<(u32, f64)>, _: &Budget) -> Result<()> {
        out.extend(
            self.timeline.transition().successors(node as usize).into_iter().map(|to| (to as u32, 0.0)),
        );
        Ok(())
    }

    fn weigh(&mut self, look: usize, nodes: &[u32], out: &mut [f64], budget: &Budget) -> Result<()> {
        if look < self.layers() {
            let mut fitting = StateSet::of(self.nodes(), nodes.iter().map(|&node| node as usize));
            self.timeline.observe(look, &mut fitting);
            for (state, ln) in nodes.iter().map(|&node| node as usize).zip(out) {
                *ln += if fitting.contains(state) {
                    self.timeline.ln_likelihood(look, state)
                } else {
                    f64::NEG_INFINITY
                };
            }
        }
        budget.tick(self.nodes() / 64 + nodes.len())
    }

    fn solution(&mut self, at_looks: &[u32], _: Trajectory, _: &Budget) -> Result<Assignment> {
        Ok(Assignment::of(at_looks.iter().map(|&state| state as usize)))
    }
}

impl Witnessed for Chain<'_> {
    fn contrast(&mut self, look: usize, node: u32, _: &Budget) -> Result<Contrast> {
        Ok(self.timeline.contrast(look, node as usize))
    }
}
