//! A space as a hidden Markov model.

use smallvec::SmallVec;

use super::definition::Successors;
use super::explorer::Explorer;
use super::graph::RunGraph;
use super::states::Met;
use crate::answer::chances::Contrast;
use crate::answer::outcome::Assignment;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::hmm::{Hmm, Witnessed};
use crate::sweep::gap::Gap;
use crate::sweep::trellis::Trajectory;

impl Explorer<'_> {
    /// Numbers the states that have just been found.
    fn take_chances(&mut self, out: &mut Vec<(u32, f64)>, budget: &Budget) -> Result<()> {
        make_room(out, self.found.len(), budget)?;
        for (at, (state, _)) in self.found.iter().enumerate() {
            out.push((self.states.intern(state, budget)?, self.found.ln_chance(at)));
        }
        Ok(())
    }
}

impl Hmm for RunGraph<'_> {
    fn spells_moves(&self) -> bool {
        true
    }

    #[inline(always)]
    fn gaps(&self, joint: usize) -> SmallVec<[Gap; 2]> {
        self.schedule.gaps(joint)
    }

    fn starts(&mut self, out: &mut Vec<(u32, f64)>, budget: &Budget) -> Result<()> {
        self.restart();
        let explorer = &mut self.explorer;
        budget.reached(0, "state found, and the start states are being listed");
        explorer.space.starts(explorer.found.cleared(), budget)?;
        explorer.take_chances(out, budget)?;
        explorer.found = Successors::new(explorer.space.words());
        out.sort_by_key(|start| start.0);
        out.dedup_by_key(|start| start.0);
        Ok(())
    }

    fn moves(&mut self, node: u32, out: &mut Vec<(u32, f64)>, budget: &Budget) -> Result<()> {
        let explorer = &mut self.explorer;
        explorer.space.moves(explorer.states.get(node), explorer.found.cleared(), budget)?;
        explorer.take_chances(out, budget)
    }

    #[inline]
    fn weigh(&mut self, look: usize, nodes: &[u32], out: &mut [f64], budget: &Budget) -> Result<()> {
        let Explorer { space, states, .. } = &mut self.explorer;
        if self.schedule.has_looks && look < self.schedule.steps() {
            return space.weigh(look, Met { numbers: nodes, states }, out, budget);
        }
        for (&node, ln) in nodes.iter().zip(out) {
            if !self.schedule.admits(&mut **space, look, states.get(node), budget)? {
                *ln = f64::NEG_INFINITY;
            }
        }
        Ok(())
    }

    fn solution(&mut self, _: &[u32], path: Trajectory, budget: &Budget) -> Result<Assignment> {
        let looks = self.schedule.moves_to_looks(&path.lengths);
        let mut solution = self.witness(path, budget)?;
        solution.run.iter_mut().for_each(|run| run.looks.clone_from(&looks));
        Ok(solution)
    }
}

impl Witnessed for RunGraph<'_> {
    fn contrast(&mut self, look: usize, node: u32, budget: &Budget) -> Result<Contrast> {
        self.explorer.space.commentary().contrast(look, self.explorer.states.get(node), budget)
    }
}
