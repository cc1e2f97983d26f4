//! The settings of a call.

use std::sync::Arc;
use std::time::Duration;

use crate::answer::Start;
use crate::answer::ask::Ask;
use crate::answer::tactics::{Strategy, Tactics};
use crate::base::budget::{Budget, Cancel, Limits};
use crate::base::{Error, Params, Result, Tolerance, Watcher};
use crate::plugin::{Style, Symmetry};

const MOST_AHEAD: u64 = 100_000;

/// What to ask of a spec's cases, and within which limits. Start from `Options::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Overrides the questions in the spec.
    pub ask: Option<Ask>,
    /// Adds a solution to each answer that has one.
    pub witness: bool,
    /// Adds to each candidate the share of the solutions that passes through it.
    pub shares: bool,
    /// The time for each case. There is no limit by default.
    pub time_limit: Option<Duration>,
    /// The bytes for each case. The default is half of the machine's memory.
    pub max_memory: Option<u64>,
    /// Overrides `n` where the question is `Sample` or `List`.
    pub samples: Option<u64>,
    /// Overrides `seed` where the question is `Sample`, and seeds a search over variables.
    pub seed: Option<u64>,
    /// The values from which a search over variables starts. If they are a solution, the answer is no worse.
    pub start: Option<Arc<Start>>,
    /// Before any cost, as few values as possible are to differ from the start.
    pub fewest_changes: bool,
    /// Stops an optimisation, as a limit would, once its best is so near its bound.
    pub gap: Option<Tolerance>,
    /// The work for each case, in steps of a few nanoseconds. Unlike a time limit, it stops a case at
    /// the same point on every machine. Another release may count differently.
    pub work_limit: Option<u64>,
    /// Lets another thread stop the work.
    pub cancel: Option<Cancel>,
    /// Hears how a long case is getting on.
    pub watcher: Option<Watcher>,
    /// Ranks so many of the best solutions where the question is `Minimize`, `Maximize` or `Likeliest`.
    pub best: Option<u64>,
    /// Where the question is `Fit`, also climbs from so many other starts.
    pub restarts: Option<u64>,
    /// Where the question is `Probabilities`, or a log is followed, forecasts so many moves.
    pub ahead: Option<u64>,
    /// Takes only this case, from 1. Where one case is looked at, the default is the first.
    pub case: Option<u64>,
    /// `(k, n)` takes only every nth case, starting with the kth.
    pub shard: Option<(u64, u64)>,
    /// How many cases to solve at once. Those that the cases leave idle help to search for a best run. The
    /// default is one. No answer depends on it.
    pub threads: Option<usize>,
    /// How many differently set searches work together on one network's `Satisfy`, `Minimize` or
    /// `Maximize`. The default is the threads divided by the cases. Which of several right solutions is
    /// shown depends on it.
    pub portfolio: Option<usize>,
    /// How a state space's best run is searched for. Of several best runs, each may show another.
    pub search: Option<Strategy>,
    /// The clues, by name, that a new puzzle shows even where it could spare them.
    pub keep: Vec<String>,
    /// The symmetry that a new puzzle's shown clues keep.
    pub symmetry: Option<Symmetry>,
    /// Also holds the cases to a contest's bounds, when they are checked.
    pub strict: bool,
    /// For a caller in another language, which parses JSON itself: an answer has its [`line`](crate::Answer::line)
    /// and its [`handle`](crate::Answer::handle) in place of `json` and the typed values. A posterior is still
    /// a `reply`. With several looks its `text` is empty and its line has no looks, as a long log's are slow to write.
    pub lean: bool,
    /// Tuning numbers in place of the defaults.
    pub params: Option<Arc<Params>>,
    /// Where the text of solutions is going.
    pub style: Style,
}

impl Options {
    pub(crate) fn limits(&self) -> Limits {
        Limits { time: self.time_limit, work: self.work_limit, memory: self.max_memory, rivals: 0 }
    }

    pub(crate) fn budget(&self) -> Budget {
        self.shared_budget(0)
    }

    /// The budget for a case that shares the memory with so many others.
    pub(crate) fn shared_budget(&self, rivals: usize) -> Budget {
        Budget::new(
            Limits { rivals: rivals as u64, ..self.limits() },
            self.cancel.clone(),
            self.watcher.clone(),
        )
        .with_params(self.params.clone())
    }

    /// For one of so many cases. They share out the threads by their number alone, so that timing changes no answer.
    pub(crate) fn tactics(&self, cases: u64) -> Tactics {
        let threads = self.threads.unwrap_or(1) as u64;
        Tactics {
            workers: self.portfolio.unwrap_or(if cases > threads {
                0
            } else {
                (threads / cases.max(1)) as usize
            }),
            strategy: self.search.unwrap_or_default(),
            seed: self.seed.unwrap_or(0),
            restarts: self.restarts.unwrap_or(0),
            ..Tactics::default()
        }
    }

    /// How many moves to forecast.
    pub(crate) fn moves_ahead(&self) -> Result<u64> {
        match self.ahead {
            Some(moves) if !(1..=MOST_AHEAD).contains(&moves) => Err(Error::new(format_args!(
                "`ahead` is {moves}, outside the limit of 1 to {MOST_AHEAD} moves"
            ))),
            moves => Ok(moves.unwrap_or(0)),
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(Cancel::is_cancelled)
    }
}
