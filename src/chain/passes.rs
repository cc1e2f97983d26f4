//! The forward and the backward pass, which leave exactly the states that lie on some timeline.

use crate::budget::Budget;
use crate::error::Result;
use crate::event::{Context, Names};
use crate::set::StateSet;
use crate::solver::Assignment;

/// Looks in a row. Chains and state spaces both offer this, and so share passes and explanations.
pub(crate) trait Steps: Names + Sized {
    /// Any state can be tested against any look. If not, only states that a run reaches can.
    const ALL_STATES_KNOWN: bool;

    /// The states that can come up at the first look.
    fn first(&mut self, budget: &Budget) -> Result<StateSet>;

    fn observe(&mut self, look: usize, states: &mut StateSet, budget: &Budget) -> Result<()>;

    /// Where the states of the previous look lead at this one.
    fn forward(&mut self, look: usize, earlier: &StateSet, budget: &Budget) -> Result<StateSet>;

    /// Keeps the states of the previous look that lead to one of this look's.
    fn backward(
        &mut self,
        look: usize,
        later: &StateSet,
        earlier: &mut StateSet,
        budget: &Budget,
    ) -> Result<()>;

    /// Keeps the states of the last look from which a run can end.
    fn finish(&mut self, _states: &mut StateSet, _budget: &Budget) -> Result<()> {
        Ok(())
    }

    /// The gap before this look, in words.
    fn gap_name(&self, look: usize) -> String;

    fn objection(&self, look: usize, state: usize) -> Option<String>;

    /// The states that come up at a look, given those of the previous one, if any.
    #[inline]
    fn arrive(&mut self, look: usize, earlier: Option<&StateSet>, budget: &Budget) -> Result<StateSet> {
        match earlier {
            Some(earlier) => self.forward(look, earlier, budget),
            None => self.first(budget),
        }
    }
}

/// A state held fixed at a look.
pub(super) type Pinned = Option<(usize, usize)>;

pub(super) fn hold(pin: Pinned, look: usize, states: &mut StateSet) {
    if let Some((_, pinned)) = pin.filter(|pin| pin.0 == look) {
        states.retain(|state| state == pinned);
    }
}

/// The candidates at every look, with a witness if one is wanted and there is one.
pub(crate) fn candidates<S: Steps>(
    steps: &mut S,
    cx: &mut Context,
) -> Result<(Vec<StateSet>, Option<Assignment>)> {
    let looks = prune(steps, None, cx.budget)?;
    if cx.listening() {
        narrate(steps, &looks, cx)?;
    }
    let witness = if cx.witness { timeline(steps, &looks, cx.budget)? } else { None };
    Ok((looks, witness))
}

pub(super) fn prune<S: Steps>(steps: &mut S, pin: Pinned, budget: &Budget) -> Result<Vec<StateSet>> {
    let mut looks: Vec<StateSet> = Vec::with_capacity(steps.steps());
    for look in 0..steps.steps() {
        if S::ALL_STATES_KNOWN {
            budget.reached(look, "looks passed forward");
        }
        let mut states = steps.arrive(look, looks.last(), budget)?;
        hold(pin, look, &mut states);
        steps.observe(look, &mut states, budget)?;
        looks.push(states);
    }
    if let Some(last) = looks.last_mut() {
        steps.finish(last, budget)?;
    }
    for look in (1..looks.len()).rev() {
        let (earlier, later) = looks.split_at_mut(look);
        steps.backward(look, &later[0], &mut earlier[look - 1], budget)?;
    }
    Ok(looks)
}

/// One timeline through pruned looks. Every candidate has a successor, so it never backtracks.
pub(super) fn timeline<S: Steps>(
    steps: &mut S,
    looks: &[StateSet],
    budget: &Budget,
) -> Result<Option<Assignment>> {
    let mut chosen: Vec<usize> = Vec::with_capacity(looks.len());
    for (look, candidates) in looks.iter().enumerate() {
        let mut options = candidates.clone();
        if let Some(&earlier) = chosen.last() {
            options.intersect(&steps.forward(look, &StateSet::of(steps.states(look), [earlier]), budget)?);
        }
        let Some(&state) = steps.listed(&options, 1).first() else { return Ok(None) };
        chosen.push(state);
    }
    Ok(Some(Assignment::of(chosen)))
}

/// Repeats the passes aloud. Keeping this apart costs `prune` nothing when nobody listens, and by
/// now a state space knows how many states it has.
fn narrate<S: Steps>(steps: &mut S, pruned: &[StateSet], cx: &mut Context) -> Result<()> {
    let mut looks: Vec<StateSet> = Vec::new();
    for look in 0..pruned.len() {
        let mut states = StateSet::full(steps.states(look));
        let order = if S::ALL_STATES_KNOWN { ["observe", "forward"] } else { ["forward", "observe"] };
        for pass in order {
            let before = states.clone();
            match pass {
                "observe" => steps.observe(look, &mut states, cx.budget)?,
                _ => states.intersect(&steps.arrive(look, looks.last(), cx.budget)?),
            }
            cx.narrowed(steps, (look, pass), (&before, &states), || match (pass, look) {
                ("observe", _) => format!("what look {} saw", look + 1),
                (_, 0) => format!("{} after the start", steps.gap_name(look)),
                _ => format!("{} after look {look}", steps.gap_name(look)),
            })?;
        }
        looks.push(states);
    }
    for (look, sets) in looks.iter().zip(pruned).enumerate().rev() {
        cx.narrowed(steps, (look, "backward"), sets, || match look + 1 {
            next if next == pruned.len() => "the run must go on to its end and the goal".into(),
            next => format!("{} before look {}", steps.gap_name(next), next + 1),
        })?;
    }
    Ok(())
}
