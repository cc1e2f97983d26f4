//! Traces: the events that say what each pass removed and why, and the lines that people read between them.

use std::borrow::Cow;
use std::ops::Range;

use super::names::{Names, folded, in_words};
use super::outcome::Incumbent;
use super::tactics::Tactics;
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::set::StateSet;

/// The stretches of states that a line lists, unless all are wanted.
const MOST_LISTED: usize = 8;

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

impl Event {
    /// Its line in a trace. The events of a group share one.
    pub fn sentence(&self) -> Cow<'_, str> {
        let Self { step_name, pass, before, after, cause, .. } = self;
        if self.grouped {
            cause.into()
        } else {
            format!("{step_name} {pass}: {before} -> {after}, {cause}").into()
        }
    }
}

/// How much a listener wants to be told in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verbosity {
    Silent,
    /// Each pass with its reason, and the first few states that remain.
    Passes,
    /// Also every state that goes, and every one that remains.
    States,
}

pub(crate) trait Listener {
    fn wants_names(&self) -> bool;
    fn hear(&mut self, event: Event) -> Result<()>;

    fn verbosity(&self) -> Verbosity {
        Verbosity::Silent
    }

    /// Takes a line for people, unless it is [`Verbosity::Silent`].
    fn read(&mut self, _line: &str) {}

    /// Takes a line that says how to read the others, and so need not be repeated for each case.
    fn read_legend(&mut self, line: &str) {
        self.read(line);
    }

    /// Learns that a limit has ended the trace, though not the case.
    fn cut_short(&mut self, limit: &Error) {
        log::warn!("warning: the trace is partial: {}", limit.message());
    }
}

/// What a solver is given besides its question.
pub(crate) struct Context<'a> {
    pub budget: &'a Budget,
    pub listener: Option<&'a mut dyn Listener>,
    /// A solution is wanted even where the answer does not need one.
    pub witness: bool,
    /// So many of the best solutions are wanted, and not only one.
    pub ranks: Option<usize>,
    /// So many moves after the last look are to be forecast.
    pub ahead: u64,
    pub tactics: Tactics,
    /// Hears of each better solution of an optimisation.
    pub found: Option<Found<'a>>,
}

/// A search for a run cannot lend its names, and the run is in words already.
pub(crate) type Found<'a> = &'a dyn Fn(Option<&dyn Names>, &Incumbent);

impl<'a> Context<'a> {
    #[inline]
    pub fn quiet(budget: &'a Budget) -> Self {
        Self {
            budget,
            listener: None,
            witness: false,
            ranks: None,
            ahead: 0,
            tactics: Tactics::default(),
            found: None,
        }
    }

    #[inline]
    pub fn listening(&self) -> bool {
        self.listener.is_some()
    }

    pub fn verbosity(&self) -> Verbosity {
        self.listener.as_ref().map_or(Verbosity::Silent, |listener| listener.verbosity())
    }

    /// Adds a line to the trace, if people read it.
    pub fn say(&mut self, line: impl FnOnce() -> String) -> Result<()> {
        let Some(reader) = self.listener.as_mut().filter(|it| it.verbosity() != Verbosity::Silent) else {
            return Ok(());
        };
        let line = line();
        reader.read(&line);
        self.budget.tick(200 + 4 * line.len())
    }

    /// Adds a line that says how to read the trace.
    pub fn say_once(&mut self, line: &str) {
        if let Some(reader) = self.listener.as_mut().filter(|it| it.verbosity() != Verbosity::Silent) {
            reader.read_legend(line);
        }
    }

    /// Traces a case whose answer is known, on a part of the budget that is left. A limit then ends only the
    /// trace. Tells whether the trace is whole.
    pub fn retell(&mut self, trace: impl FnOnce(&mut Context) -> Result<()>) -> Result<bool> {
        let budget = &self.budget.for_extras();
        let listener = self.listener.as_deref_mut().map(|listener| listener as _);
        match trace(&mut Context { listener, ..Context::quiet(budget) }) {
            Err(limit) if matches!(limit.kind(), Kind::Time | Kind::Memory) => {
                self.listener.iter_mut().for_each(|listener| listener.cut_short(&limit));
                Ok(false)
            }
            traced => traced.map(|()| true),
        }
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

    /// Tells the listener of such a pass, and of the states that remain.
    pub fn narrowed(
        &mut self,
        names: &dyn Names,
        at: (usize, &'static str),
        (before, after): (&StateSet, &StateSet),
        cause: impl FnOnce() -> String,
    ) -> Result<()> {
        let Some(event) = self.event(names, at, (before, after), cause)? else { return Ok(()) };
        self.emit(event)?;
        let tells_all = self.verbosity() == Verbosity::States;
        let words = |states: &StateSet| {
            in_words(names, at.0, states, if tells_all { usize::MAX } else { MOST_LISTED })
        };
        if tells_all {
            self.say(|| format!("  removed: {}", words(&before.without(after))))?;
        }
        self.say(|| format!("  left: {}", words(after)))
    }
}
