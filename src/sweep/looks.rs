//! Layered graphs whose layers are looks at a hidden state: their candidates, a witness and a trace.

use super::graph::Layered;
use super::reach::Reachability;
use crate::answer::event::Context;
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Outcome};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

pub(crate) trait Looks: Layered + Names + Sized {
    /// Any state can be tested against any look. If not, only states that a run reaches can.
    const ALL_STATES_KNOWN: bool;

    /// The gap before this look, in words.
    fn gap_name(&self, look: usize) -> String;

    fn objection(&self, look: usize, state: usize) -> Option<String>;

    /// Any one of the [marked](Layered::is_marked) states, in words.
    fn marked_name(&self) -> String {
        String::new()
    }
}

impl<G: Looks> Reachability<'_, G> {
    /// The candidates at every look.
    pub fn candidates(&mut self, cx: &mut Context) -> Result<Vec<StateSet>> {
        let looks = self.prune(None, cx.budget)?;
        if cx.listening() {
            self.narrate(&looks, cx)?;
        }
        Ok(looks)
    }

    /// The answer to `Candidates`.
    pub fn answer(&mut self, cx: &mut Context) -> Result<Outcome> {
        let looks = self.candidates(cx)?;
        let witness = if cx.witness { self.timeline(&looks, cx.budget)? } else { None };
        Ok(Outcome::Candidates { looks, witness })
    }

    /// One timeline through pruned looks. Every candidate has a successor, so it never backtracks.
    pub(super) fn timeline(&mut self, looks: &[StateSet], budget: &Budget) -> Result<Option<Assignment>> {
        let mut chosen: Vec<usize> = Vec::with_capacity(looks.len());
        for (look, candidates) in looks.iter().enumerate() {
            let mut options = candidates.clone();
            if let Some(&earlier) = chosen.last() {
                options.intersect(&self.forward(
                    look,
                    &StateSet::of(self.graph.nodes(), [earlier]),
                    budget,
                )?);
            }
            let Some(&state) = self.graph.listed(&options, 1).first() else { return Ok(None) };
            chosen.push(state);
        }
        Ok(Some(Assignment::of(chosen)))
    }

    /// Repeats the passes aloud. Keeping this apart costs pruning nothing when nobody listens, and by
    /// now a state space knows how many states it has.
    fn narrate(&mut self, pruned: &[StateSet], cx: &mut Context) -> Result<()> {
        let mut looks: Vec<StateSet> = Vec::new();
        for look in 0..pruned.len() {
            let mut states = StateSet::full(self.graph.nodes());
            let order = if G::ALL_STATES_KNOWN { ["observe", "forward"] } else { ["forward", "observe"] };
            for pass in order {
                let before = states.clone();
                match pass {
                    "observe" => self.graph.admit(look, &mut states, cx.budget)?,
                    _ => states.intersect(&self.arrive(look, looks.last(), cx.budget)?),
                }
                cx.narrowed(self.graph, (look, pass), (&before, &states), || match (pass, look) {
                    ("observe", _) => format!("what look {} saw", look + 1),
                    (_, 0) => format!("{} after the start", self.graph.gap_name(look)),
                    _ => format!("{} after look {look}", self.graph.gap_name(look)),
                })?;
            }
            looks.push(states);
        }
        for (look, sets) in looks.iter().zip(pruned).enumerate().rev() {
            cx.narrowed(self.graph, (look, "backward"), sets, || match look + 1 {
                next if next == pruned.len() => "the run must go on to its end and the goal".into(),
                next => format!("{} before look {}", self.graph.gap_name(next), next + 1),
            })?;
        }
        Ok(())
    }
}
