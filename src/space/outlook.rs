//! Which states of a long gap lie on a run, so that a sweep spends nothing on the others.

use petgraph::Direction::{Incoming, Outgoing};

use super::explorer::Explorer;
use super::looks::filter;
use super::schedule::Stage;
use crate::budget::Budget;
use crate::chain::{Gap, Walker};
use crate::error::Result;
use crate::set::StateSet;

/// The rest of a timeline, followed once without values.
pub(super) struct Outlook {
    walker: Walker,
    /// By the number of stages that are left: the states from which a run can get through them.
    finishing: Vec<StateSet>,
}

impl Outlook {
    /// Looks ahead from the middle of a gap: from a `layer` with the `rest` of the gap before it, and
    /// from the states that have `arrived` at its end.
    pub fn new(
        explorer: &mut Explorer,
        (layer, rest, arrived): (&StateSet, Gap, &StateSet),
        later: &[Stage],
        budget: &Budget,
    ) -> Result<Self> {
        explorer.add_nodes(budget)?;
        let mut walker = Walker::default();
        let landed = walker.image(explorer, layer, rest, Outgoing, budget)?;
        let mut sets = vec![StateSet::of(explorer.states.len(), landed.iter().chain(arrived.iter()))];
        for (at, &stage) in later.iter().enumerate() {
            let mut states = sets[at].clone();
            budget.tick(states.words().len())?;
            match stage {
                Stage::Leg(leg) => states = walker.image(explorer, &states, leg.gap, Outgoing, budget)?,
                Stage::Test(test) => filter(&mut states, |node| explorer.passes(test, node, budget))?,
            }
            sets.push(states);
        }
        for (at, &stage) in later.iter().enumerate().rev() {
            let sources = match stage {
                Stage::Leg(leg) => walker.image(explorer, &sets[at + 1], leg.gap, Incoming, budget)?,
                Stage::Test(_) => sets[at + 1].clone(),
            };
            sets[at].intersect(&sources);
        }
        sets.reverse();
        Ok(Self { walker, finishing: sets })
    }

    /// The states that lead, by any number of moves, to one that can get through the last `left` stages.
    pub fn useful(&mut self, explorer: &mut Explorer, left: usize, budget: &Budget) -> Result<StateSet> {
        self.walker.image(explorer, &self.finishing[left], Gap { min: 0, max: u64::MAX }, Incoming, budget)
    }
}
