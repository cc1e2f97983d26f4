//! A timeline as a layered graph, with sets that move a word at a time.

use std::ops::Range;

use petgraph::Direction::{self, Incoming, Outgoing};

use super::timeline::Timeline;
use super::transition::Mover;
use crate::answer::names::{Names, Order};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;
use crate::sweep::graph::{Digraph, Layered, Link};
use crate::sweep::looks::Looks;

/// The timeline is a trait object, so that the passes are compiled once for all plugins.
pub(super) struct Chain<'a> {
    pub timeline: Box<dyn Timeline + 'a>,
    mover: Mover,
}

impl<'a> Chain<'a> {
    pub fn new(timeline: impl Timeline + 'a) -> Self {
        Self { timeline: Box::new(timeline), mover: Mover::default() }
    }

    /// The states that the gap before a look leads to from one state, or comes from, as disjoint runs.
    pub fn related(
        &mut self,
        (look, direction): (usize, Direction),
        state: usize,
        runs: &mut Vec<Range<usize>>,
        budget: &Budget,
    ) -> Result<()> {
        self.mover.related(
            self.timeline.transition(),
            state,
            (self.timeline.gap(look), direction),
            runs,
            budget,
        )
    }
}

impl Digraph for Chain<'_> {
    #[inline]
    fn nodes(&self) -> usize {
        self.timeline.transition().states()
    }

    fn departures(
        &mut self,
        look: usize,
        state: u32,
        budget: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        let mut runs = Vec::new();
        self.related((look, Outgoing), state as usize, &mut runs, budget)?;
        runs.into_iter().flatten().map(|next| Link::neutral(next, next)).try_for_each(each)
    }
}

impl Layered for Chain<'_> {
    #[inline]
    fn layers(&self) -> usize {
        self.timeline.looks()
    }

    fn sources(&mut self, budget: &Budget) -> Result<StateSet> {
        budget.reserve((self.nodes() / 8 + 48).saturating_mul(self.layers() + 2))?;
        Ok(StateSet::full(self.nodes()))
    }

    fn admits(&mut self, look: usize, state: u32, budget: &Budget) -> Result<bool> {
        if look == self.layers() {
            return Ok(true);
        }
        let mut alone = StateSet::of(self.nodes(), [state as usize]);
        self.admit(look, &mut alone, budget).map(|()| !alone.is_empty())
    }

    #[inline]
    fn admit(&mut self, look: usize, states: &mut StateSet, _: &Budget) -> Result<()> {
        if look < self.layers() {
            self.timeline.observe(look, states);
        }
        Ok(())
    }

    #[inline]
    fn image(&mut self, look: usize, earlier: &StateSet, budget: &Budget) -> Result<StateSet> {
        budget.reached(look, "look passed forward");
        let (transition, gap) = (self.timeline.transition(), self.timeline.gap(look));
        let image = self.mover.image(transition, earlier, gap, Outgoing, budget)?;
        Ok(StateSet::from_words(image.to_vec(), transition.states()))
    }

    #[inline]
    fn narrow(
        &mut self,
        look: usize,
        later: &StateSet,
        earlier: &mut StateSet,
        budget: &Budget,
    ) -> Result<()> {
        let (transition, gap) = (self.timeline.transition(), self.timeline.gap(look));
        earlier.intersect_words(self.mover.image(transition, later, gap, Incoming, budget)?);
        Ok(())
    }
}

impl Looks for Chain<'_> {
    const ALL_STATES_KNOWN: bool = true;

    fn gap_name(&self, look: usize) -> String {
        format!("{} {}", self.timeline.gap(look), self.timeline.unit())
    }

    fn all_states(&self) -> String {
        let (states, plural) = (self.nodes(), self.timeline.plural());
        match states.checked_sub(1) {
            Some(last) => {
                format!("all {states} {plural}, from {} to {}", self.name(0, 0), self.name(0, last))
            }
            None => format!("no {plural}"),
        }
    }

    fn sketch(&self, look: usize) -> Vec<String> {
        self.timeline.sketch(look)
    }

    fn objection(&self, look: usize, state: usize) -> Option<String> {
        self.timeline.objection(look, state)
    }
}

impl Names for Chain<'_> {
    fn steps(&self) -> usize {
        self.timeline.looks()
    }

    fn states(&self, _: usize) -> usize {
        self.timeline.transition().states()
    }

    fn name(&self, _: usize, state: usize) -> String {
        self.timeline.name(state)
    }

    fn sight(&self, step: usize) -> Option<String> {
        self.timeline.sight(step)
    }

    fn order(&self) -> Order {
        self.timeline.transition().order()
    }

    fn state(&self, step: usize, name: &str) -> Option<usize> {
        let mut states = 0..self.states(step);
        let parsed = self.timeline.parse(name.trim()).filter(|state| states.contains(state));
        // A timeline that reads its own names has the last word, which spares a search of millions.
        if parsed.is_some() || states.is_empty() || self.timeline.parse(&self.timeline.name(0)).is_some() {
            return parsed;
        }
        states.find(|&state| self.timeline.name(state) == name.trim())
    }
}
