//! A chain of looks over numbered states, pruned forward and backward.

mod explain;
mod gap;
mod passes;
mod tally;
mod transition;
mod walk;
mod window;

pub(crate) use explain::explain;
pub use gap::Gap;
pub(crate) use passes::{Steps, candidates};
pub use transition::Transition;
pub(crate) use walk::{Digraph, Walker};

use petgraph::Direction::{Incoming, Outgoing};

use crate::ask::Ask;
use crate::budget::Budget;
use crate::error::{Result, unless_limited};
use crate::event::{Context, Names, Order};
use crate::explanation::Explanation;
use crate::set::StateSet;
use crate::solver::{Model, Outcome, Pin, Plain, Solver};
use transition::Mover;

/// A hidden state that is looked at several times, with some steps between the looks.
///
/// A solution is one state for each look. Looks and states count from 0.
pub trait Timeline {
    /// The states, and what one step does to them.
    fn transition(&self) -> &Transition;

    /// The number of looks.
    fn looks(&self) -> usize;

    /// Removes the states that this look rules out.
    fn observe(&self, look: usize, states: &mut StateSet);

    /// The steps between the previous look and this one, which is not the first.
    fn gap(&self, look: usize) -> Gap;

    /// What users call a state.
    fn name(&self, state: usize) -> String;

    /// Reads a state's name. Without this, the engine compares with every state's name.
    fn parse(&self, _name: &str) -> Option<usize> {
        None
    }

    /// What users call steps, such as `min`.
    fn unit(&self) -> &str {
        "steps"
    }

    /// What the look saw that rules the state out, such as `the lamp is dark`.
    fn objection(&self, _look: usize, _state: usize) -> Option<String> {
        None
    }
}

impl<'a> Model<'a> {
    /// The model of a [`Timeline`].
    pub fn chain(timeline: impl Timeline + 'a) -> Self {
        Self(Box::new(Chain { timeline, mover: Mover::default() }))
    }
}

struct Chain<T> {
    timeline: T,
    mover: Mover,
}

impl<T: Timeline> Names for Chain<T> {
    fn steps(&self) -> usize {
        self.timeline.looks()
    }

    fn states(&self, _: usize) -> usize {
        self.timeline.transition().states()
    }

    fn step_name(&self, step: usize) -> String {
        format!("look {}", step + 1)
    }

    fn name(&self, _: usize, state: usize) -> String {
        self.timeline.name(state)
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

impl<T: Timeline> Steps for Chain<T> {
    const ALL_STATES_KNOWN: bool = true;

    fn first(&mut self, budget: &Budget) -> Result<StateSet> {
        budget.reserve((self.states(0) / 8 + 48).saturating_mul(self.steps() + 2))?;
        Ok(StateSet::full(self.states(0)))
    }

    #[inline]
    fn observe(&mut self, look: usize, states: &mut StateSet, _: &Budget) -> Result<()> {
        self.timeline.observe(look, states);
        Ok(())
    }

    #[inline]
    fn forward(&mut self, look: usize, earlier: &StateSet, budget: &Budget) -> Result<StateSet> {
        let (transition, gap) = (self.timeline.transition(), self.timeline.gap(look));
        let image = self.mover.image(transition, earlier, gap, Outgoing, budget)?;
        Ok(StateSet::from_words(image.to_vec(), transition.states()))
    }

    #[inline]
    fn backward(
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

    fn gap_name(&self, look: usize) -> String {
        format!("{} {}", self.timeline.gap(look), self.timeline.unit())
    }

    fn objection(&self, look: usize, state: usize) -> Option<String> {
        self.timeline.objection(look, state)
    }
}

impl<T: Timeline> Solver for Chain<T> {
    fn questions(&self) -> &'static [&'static str] {
        &["Candidates", "Count", "Sample"]
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        let (looks, witness) = candidates(self, cx)?;
        Ok(match ask {
            Ask::Count => Outcome::count(self.count(&looks, cx.budget)?),
            Ask::Sample { n, seed } => Outcome::Samples(self.sample(&looks, n, seed, cx.budget)?),
            _ => {
                let shares = if cx.shares { self.shares(&looks, cx.budget)? } else { Vec::new() };
                Outcome::Candidates { looks, shares, witness }
            }
        })
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        let pin = pin.map(|pin| pin.resolve(self)).transpose()?;
        let mut explanation = explain(self, pin, budget)?;
        if let Some(pin) = pin.filter(|_| explanation.possible) {
            explanation.story.extend(unless_limited(self.share(pin, budget))?.flatten());
        }
        Ok(explanation)
    }

    fn plain(&self) -> Option<&dyn Plain> {
        Some(self)
    }
}

impl<T: Timeline> Plain for Chain<T> {
    fn constraints(&self) -> Vec<serde_json::Value> {
        (1..=self.steps()).map(Into::into).collect()
    }

    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>> {
        let look = values.len() - 1;
        let state = values[look] as usize;
        if let [.., earlier, _] = *values
            && !self.timeline.transition().leads(earlier as usize, self.timeline.gap(look), state, budget)?
        {
            return Ok(Some(format!("the gap of {} before look {}", self.gap_name(look), look + 1)));
        }
        let mut alone = StateSet::of(self.states(look), [state]);
        if kept[look] {
            self.timeline.observe(look, &mut alone);
        }
        Ok(alone.is_empty().then(|| self.step_name(look)))
    }
}
