//! The questions that a chain answers.

use num_bigint::BigUint;

use super::counts::ByRuns;
use super::graph::Chain;
use super::timeline::Timeline;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::explanation::{Explanation, Fact};
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Outcome, Shares};
use crate::answer::solver::{Model, Pin, Predicates, Solver};
use crate::base::big;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, unless_limited};
use crate::base::set::StateSet;
use crate::hmm;
use crate::sweep::explain::explain;
use crate::sweep::looks::Looks;
use crate::sweep::marginals::marginals;
use crate::sweep::pass::{Sweep, unvisited};
use crate::sweep::reach::{Passage, Reachability};
use crate::sweep::semiring::Counting;
use crate::sweep::trellis::Trellis;

/// Beyond this many looks, `why` does not wait for an exact share.
const MOST_LOOKS_FOR_SHARE: usize = 2000;

impl<'a> Model<'a> {
    /// The model of a [`Timeline`].
    pub fn chain(timeline: impl Timeline + 'a) -> Self {
        Self(Box::new(Chain::new(timeline)))
    }
}

impl Solver for Chain<'_> {
    fn questions(&self) -> &'static [&'static str] {
        &["Candidates", "Count", "Sample", "Probabilities", "Likeliest"]
    }

    fn check(&self, ask: Ask) -> Result<()> {
        if self.is_countable() || matches!(ask, Ask::Solve | Ask::Candidates) {
            return Ok(());
        }
        Err(Error::new("timelines are counted only up to the limit of 2^32 states"))
    }

    fn has_chances(&self) -> bool {
        self.timeline.has_chances()
    }

    fn plural(&self) -> &str {
        self.timeline.plural()
    }

    fn noun(&self) -> &str {
        self.timeline.plural().strip_suffix('s').filter(|_| self.steps() == 1).unwrap_or("timeline")
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        if hmm::is_asked(ask, self.has_chances()) {
            if cx.listening() {
                Reachability::new(self).candidates(cx)?;
            }
            let outcome = hmm::answer(self, ask, cx)?;
            return hmm::narrate(self, &outcome, cx).map(|()| outcome);
        }
        if matches!(ask, Ask::Solve | Ask::Candidates) {
            return Reachability::new(self).answer(cx);
        }
        let looks = Reachability::new(self).candidates(cx)?;
        Ok(match ask {
            Ask::Sample { n, seed } => self.sample(&looks, n, seed, cx.budget)?,
            _ => Outcome::count(self.count(&looks, cx.budget)?),
        })
    }

    fn shares(&mut self, looks: &[StateSet], budget: &Budget) -> Result<Option<Shares>> {
        self.is_countable().then(|| marginals(self, Counting, looks, budget)).transpose()
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        let pin = pin.map(|pin| pin.resolve(self)).transpose()?;
        let mut explanation = explain(&mut Reachability::new(self), pin.map(through), budget)?;
        let is_quick = self.steps() <= MOST_LOOKS_FOR_SHARE && self.is_countable() && !self.has_chances();
        if let Some(pin) = pin.filter(|_| explanation.possible && is_quick) {
            explanation.story.extend(unless_limited(self.share(pin, budget))?);
        }
        Ok(explanation)
    }

    fn predicates(&self) -> Option<&dyn Predicates> {
        Some(self)
    }
}

impl Chain<'_> {
    /// Whether its states fit the 32 bits in which a layer numbers its nodes.
    fn is_countable(&self) -> bool {
        u32::try_from(self.states(0).saturating_sub(1)).is_ok()
    }

    fn count(&mut self, looks: &[StateSet], budget: &Budget) -> Result<BigUint> {
        if looks.is_empty() {
            return Ok(1u8.into());
        }
        Sweep::new(self, Counting, budget).factoring().within(looks).forward(unvisited)?.count(budget)
    }

    fn sample(&mut self, looks: &[StateSet], n: u64, seed: u64, budget: &Budget) -> Result<Outcome> {
        if looks.is_empty() {
            return Outcome::samples(n, budget, || budget.tick(10).map(|()| Assignment::default()));
        }
        let sweep = Sweep::new(self, Counting, budget).factoring().recording(Some(Trellis::essential()));
        let swept = sweep.backward(looks, unvisited)?;
        let Some(trellis) = swept.trellis.filter(|_| !swept.ends.is_empty()) else {
            return Ok(Outcome::Samples(Vec::new()));
        };
        let mut picker = ByRuns::new(seed, looks.len());
        let mut draw = || trellis.trace((&mut *self, Counting), &swept.ends, &mut picker, budget);
        Outcome::samples(n, budget, || {
            Ok(Assignment::of(draw()?.nodes.into_iter().map(|state| state as usize)))
        })
    }

    /// The share of one possible state.
    fn share(&mut self, pin: (usize, usize), budget: &Budget) -> Result<Fact> {
        let mut count =
            |pin| Reachability::new(self).prune(pin, budget).and_then(|looks| self.count(&looks, budget));
        let (through, total) = (count(Some(through(pin)))?, count(None)?);
        Ok(Fact::Share {
            share: big::ratio(&through, &total),
            through: through.to_string(),
            total: total.to_string(),
        })
    }
}

impl Predicates for Chain<'_> {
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

fn through((look, state): (usize, usize)) -> (usize, Passage) {
    (look, Passage::Node(state))
}
