//! Layered graphs whose layers are looks at a hidden state: their candidates, a witness and a trace.

use super::graph::Layered;
use super::reach::Reachability;
use crate::answer::event::{Context, Verbosity};
use crate::answer::names::{Names, in_words};
use crate::answer::outcome::{Assignment, Outcome};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// The stretches of states that the cause of an event lists.
const MOST_IN_CAUSE: usize = 3;

pub(crate) trait Looks: Layered + Names + Sized {
    /// Any state can be tested against any look. If not, only states that a run reaches can.
    const ALL_STATES_KNOWN: bool;

    /// The gap before this look, in words.
    fn gap_name(&self, look: usize) -> String;

    /// The states with which a trace begins, in words.
    fn all_states(&self) -> String {
        format!("all {} states that the engine has met", self.nodes())
    }

    /// Lines of text that draw what a look saw.
    fn sketch(&self, _look: usize) -> Vec<String> {
        Vec::new()
    }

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
        if pruned.iter().any(|states| states.count() < self.graph.nodes()) {
            cx.say_once(
                "A line such as `20 -> 5` counts what is possible at one look, before and after a pass.",
            );
            cx.say_once("`observe` keeps what fits that look, `forward` what the earlier looks can lead to, and `backward` what can lead to the later ones.");
            cx.say(|| format!("each look starts with {}", self.graph.all_states()))?;
        }
        let mut looks: Vec<StateSet> = Vec::new();
        for look in 0..pruned.len() {
            let mut states = StateSet::full(self.graph.nodes());
            let arriving = self.arrive(look, looks.last(), cx.budget)?;
            self.draw(look, cx)?;
            let order = if G::ALL_STATES_KNOWN { ["observe", "forward"] } else { ["forward", "observe"] };
            for pass in order {
                let before = states.clone();
                match pass {
                    "observe" => self.graph.admit(look, &mut states, cx.budget)?,
                    _ => states.intersect(&arriving),
                }
                cx.narrowed(self.graph, (look, pass), (&before, &states), || match (pass, looks.last()) {
                    ("observe", _) => {
                        self.graph.sight(look).unwrap_or_else(|| format!("what look {} saw", look + 1))
                    }
                    (_, None) => format!("{} after the start", self.graph.gap_name(look)),
                    (_, Some(earlier)) => self.across(look, "after", (look - 1, earlier), &arriving),
                })?;
            }
            looks.push(states);
        }
        for (look, sets) in looks.iter().zip(pruned).enumerate().rev() {
            let Some(later) = pruned.get(look + 1) else {
                let cause = || "the run must go on to its end and the goal".into();
                cx.narrowed(self.graph, (look, "backward"), sets, cause)?;
                continue;
            };
            let mut leading = StateSet::full(self.graph.nodes());
            if G::ALL_STATES_KNOWN {
                self.backward(look + 1, later, &mut leading, cx.budget)?;
            }
            let cause = || self.across(look + 1, "before", (look + 1, later), &leading);
            cx.narrowed(self.graph, (look, "backward"), sets, cause)?;
        }
        Ok(())
    }

    fn draw(&self, look: usize, cx: &mut Context) -> Result<()> {
        let sketch = if cx.verbosity() == Verbosity::Silent { Vec::new() } else { self.graph.sketch(look) };
        let heading = format!("look {} saw", look + 1);
        let headings = std::iter::once(&*heading).chain(std::iter::repeat(""));
        headings
            .zip(sketch)
            .try_for_each(|(lead, line)| cx.say(|| format!("{lead:0$}  {line}", heading.len())))
    }

    /// Such as `16 to 20 min after look 1 it can only be 9:56 to 10:19`. The gap is the one before the look
    /// `joint`, `other` is the look at its far end with the states there, and `allowed` is where those lead.
    fn across(&self, joint: usize, way: &str, other: (usize, &StateSet), allowed: &StateSet) -> String {
        let gap = format!("{} {way} look {}", self.graph.gap_name(joint), other.0 + 1);
        match other.1.is_empty() {
            true => format!("as nothing is left at look {}", other.0 + 1),
            // A space observes last, so what is allowed is also what the pass leaves.
            false if !G::ALL_STATES_KNOWN => gap,
            false if allowed.is_empty() => format!("nothing lies {gap}"),
            false => format!("{gap} it can only be {}", in_words(self.graph, joint, allowed, MOST_IN_CAUSE)),
        }
    }
}
