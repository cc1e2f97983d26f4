//! Pruning events: what each pass removed, and why.

use std::ops::Range;

use super::names::{Names, folded};
use super::tactics::Tactics;
use crate::base::budget::Budget;
use crate::base::crew::SpareThreads;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// One pass's effect on one step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// The look or the variable, from 0.
    pub step: usize,
    /// What users call it.
    pub step_name: String,
    /// Such as `forward` or `propagate`.
    pub pass: &'static str,
    /// How many states the step had.
    pub before: u64,
    /// How many it has left.
    pub after: u64,
    pub(crate) removed: Vec<Range<usize>>,
    /// The states that went, in the problem's words. Neighbours are folded, as in `9:46..=9:50`.
    pub removed_names: Vec<String>,
    /// Why they went.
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
    /// So many of the best solutions are wanted, and not only one.
    pub ranks: Option<usize>,
    pub tactics: Tactics,
    pub spare: Option<&'a SpareThreads>,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn quiet(budget: &'a Budget) -> Self {
        Self { budget, listener: None, witness: false, ranks: None, tactics: Tactics::default(), spare: None }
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
