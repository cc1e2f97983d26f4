//! Pruning events: what each pass removed, and why.

use std::ops::Range;

use crate::budget::Budget;
use crate::error::Result;
use crate::set::StateSet;

/// How a model calls its steps and states. Both count from 0 here.
pub(crate) trait Names {
    fn steps(&self) -> usize;
    fn states(&self, step: usize) -> usize;
    fn step_name(&self, step: usize) -> String;
    fn name(&self, step: usize, state: usize) -> String;

    /// A solution's value at a step, in words. In most models that value is a state.
    fn value_name(&self, step: usize, value: i64) -> String {
        self.name(step, value as usize)
    }

    fn order(&self) -> Order {
        Order::Line
    }

    /// The first `most` states of a set, in the order in which answers list them.
    fn listed(&self, states: &StateSet, most: usize) -> Vec<usize> {
        states.iter().take(most).collect()
    }

    /// The state with this name, whatever its letter case.
    fn state(&self, step: usize, name: &str) -> Option<usize> {
        let among = |same: fn(&str, &str) -> bool| {
            (0..self.states(step)).find(|&state| same(&self.name(step, state), name.trim()))
        };
        among(|a, b| a == b).or_else(|| among(str::eq_ignore_ascii_case))
    }
}

/// What it means for states to have neighbouring numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Line,
    Ring,
    Arbitrary,
}

/// The first `most` runs of a set as pairs of first and last state. On a ring, a run may wrap.
pub(crate) fn folded(names: &dyn Names, states: &StateSet, most: usize) -> Vec<(usize, usize)> {
    if names.order() == Order::Arbitrary {
        return names.listed(states, most).into_iter().map(|state| (state, state)).collect();
    }
    // On a ring, the first run may be the end of the last.
    let needed = if names.order() == Order::Ring { usize::MAX } else { most };
    let mut runs: Vec<_> = states.runs().take(needed).map(|run| (run.start, run.end - 1)).collect();
    if let (Order::Ring, [(0, head_end), .., (_, tail_end)]) = (names.order(), &mut runs[..])
        && *tail_end + 1 == states.universe()
    {
        *tail_end = *head_end;
        runs.remove(0);
    }
    runs.truncate(most);
    runs
}

/// One pass's effect on one step.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub step: usize,
    pub step_name: String,
    pub pass: &'static str,
    pub before: u64,
    pub after: u64,
    pub removed: Vec<Range<usize>>,
    /// `removed` in the problem's words, if the listener wants that.
    pub removed_names: Vec<String>,
    pub cause: String,
    /// The cause tells the whole deduction, of which this event is one part.
    pub grouped: bool,
}

pub(crate) trait Listener {
    fn wants_names(&self) -> bool;
    fn hear(&mut self, event: Event) -> Result<()>;
}

/// What a solver is given besides its question.
pub(crate) struct Context<'a> {
    pub budget: &'a Budget,
    pub listener: Option<&'a mut dyn Listener>,
    /// A solution is wanted even where the answer does not need one.
    pub witness: bool,
    /// Candidates should come with the share of the solutions that passes through each.
    pub shares: bool,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn quiet(budget: &'a Budget) -> Self {
        Self { budget, listener: None, witness: false, shares: false }
    }

    #[inline]
    pub fn listening(&self) -> bool {
        self.listener.is_some()
    }

    pub fn emit(&mut self, event: Event) -> Result<()> {
        self.budget.tick(100 + event.removed.len())?;
        self.listener.as_mut().map_or(Ok(()), |listener| listener.hear(event))
    }

    /// Describes a pass that narrowed a step from one set to another. `None` if it changed nothing.
    pub fn event(
        &self,
        names: &dyn Names,
        (step, pass): (usize, &'static str),
        (before, after): (&StateSet, &StateSet),
        cause: impl FnOnce() -> String,
    ) -> Result<Option<Event>> {
        let removed = before.without(after);
        if removed.is_empty() {
            return Ok(None);
        }
        let mut removed_names = Vec::new();
        if self.listener.as_ref().is_some_and(|listener| listener.wants_names()) {
            for (first, last) in folded(names, &removed, usize::MAX) {
                self.budget.tick(100)?;
                let name = names.name(step, first);
                removed_names.push(if first == last {
                    name
                } else {
                    format!("{name}..={}", names.name(step, last))
                });
            }
        }
        Ok(Some(Event {
            step,
            step_name: names.step_name(step),
            pass,
            before: before.count() as u64,
            after: after.count() as u64,
            removed: removed.runs().collect(),
            removed_names,
            cause: cause(),
            grouped: false,
        }))
    }

    /// Tells the listener of such a pass.
    pub fn narrowed(
        &mut self,
        names: &dyn Names,
        at: (usize, &'static str),
        sets: (&StateSet, &StateSet),
        cause: impl FnOnce() -> String,
    ) -> Result<()> {
        self.event(names, at, sets, cause)?.map_or(Ok(()), |event| self.emit(event))
    }
}
