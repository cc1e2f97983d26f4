//! A space as a chain of looks, which gives it the chain's passes, traces and explanations.

use petgraph::Direction::{self, Incoming, Outgoing};

use super::solver::Runs;
use crate::budget::Budget;
use crate::chain::Steps;
use crate::error::Result;
use crate::event::{Names, Order};
use crate::set::StateSet;

impl Names for Runs<'_> {
    fn steps(&self) -> usize {
        self.schedule.steps()
    }

    fn states(&self, _: usize) -> usize {
        self.explorer.states.len()
    }

    fn step_name(&self, step: usize) -> String {
        if self.schedule.has_looks { format!("look {}", step + 1) } else { "end".into() }
    }

    fn name(&self, _: usize, state: usize) -> String {
        self.explorer.name(state as u32)
    }

    fn order(&self) -> Order {
        Order::Arbitrary
    }

    fn listed(&self, states: &StateSet, most: usize) -> Vec<usize> {
        let words = |&state: &usize| self.explorer.states.get(state as u32);
        let mut listed: Vec<usize> = states.iter().collect();
        if most < listed.len() {
            listed.select_nth_unstable_by_key(most, words);
            listed.truncate(most);
        }
        listed.sort_unstable_by_key(words);
        listed
    }

    fn state(&self, _: usize, name: &str) -> Option<usize> {
        self.explorer.states.find(&self.explorer.space.parse(name).ok()?).map(|node| node as usize)
    }
}

impl Runs<'_> {
    /// Where a stretch of the timeline leads, or comes from.
    fn cross(
        &mut self,
        stretch: usize,
        from: &StateSet,
        direction: Direction,
        budget: &Budget,
    ) -> Result<StateSet> {
        let (legs, mut states) = (&self.schedule.stretches[stretch], from.clone());
        for index in 0..legs.len() {
            let leg = legs[if direction == Outgoing { index } else { legs.len() - 1 - index }];
            budget.tick(states.words().len())?;
            states = self.walker.image(&mut self.explorer, &states, leg.gap, direction, budget)?;
        }
        Ok(states)
    }
}

/// Keeps the states that pass a test which may fail.
pub(super) fn filter(states: &mut StateSet, mut test: impl FnMut(u32) -> Result<bool>) -> Result<()> {
    let mut outcome = Ok(());
    states.retain(|state| {
        outcome.is_ok() && test(state as u32).map_err(|error| outcome = Err(error)) == Ok(true)
    });
    outcome
}

impl Steps for Runs<'_> {
    const ALL_STATES_KNOWN: bool = false;

    fn first(&mut self, budget: &Budget) -> Result<StateSet> {
        let starts = self.explorer.starts(budget)?;
        self.explorer.add_nodes(budget)?;
        let starts = StateSet::of(self.states(0), starts.into_iter().map(|node| node as usize));
        self.cross(0, &starts, Outgoing, budget)
    }

    fn observe(&mut self, look: usize, states: &mut StateSet, budget: &Budget) -> Result<()> {
        if !self.schedule.has_looks {
            return Ok(());
        }
        filter(states, |node| self.explorer.space.fits(look, self.explorer.states.get(node), budget))
    }

    fn forward(&mut self, look: usize, earlier: &StateSet, budget: &Budget) -> Result<StateSet> {
        self.cross(look, earlier, Outgoing, budget)
    }

    /// The forward pass has expanded every state that lies between the two looks, so the graph
    /// holds all the moves that matter.
    fn backward(
        &mut self,
        look: usize,
        later: &StateSet,
        earlier: &mut StateSet,
        budget: &Budget,
    ) -> Result<()> {
        earlier.intersect(&self.cross(look, later, Incoming, budget)?);
        Ok(())
    }

    fn finish(&mut self, states: &mut StateSet, budget: &Budget) -> Result<()> {
        let mut ends = self.forward(self.steps(), states, budget)?;
        filter(&mut ends, |node| self.explorer.space.is_goal(self.explorer.states.get(node), budget))?;
        self.backward(self.steps(), &ends, states, budget)
    }

    fn gap_name(&self, look: usize) -> String {
        self.schedule.stretch_name(look)
    }

    fn objection(&self, look: usize, state: usize) -> Option<String> {
        self.explorer.space.objection(look, self.explorer.states.get(state as u32))
    }
}
