//! How far a case has got, who hears of that, and when it is far enough.

use std::fmt::{self, Display};
use std::panic::AssertUnwindSafe;
use std::str::FromStr;
use std::sync::Arc;

use serde_json::Value;
use web_time::Instant;

use super::decimal::Decimal;
use super::error::{Error, Result};
use super::text::counted;

/// How far a case has got. Its `Display` is a phrase such as `1200 states found`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    pub(super) amount: u64,
    pub(super) what: &'static str,
    /// The case's number, from 1. It is 0 in a call that looks at one case.
    pub case: u64,
    /// The cost of the best solution so far.
    pub incumbent: Option<i64>,
    /// A cost that no solution can beat.
    pub bound: Option<i64>,
    /// The decimal places of those two, which are given without their point.
    pub places: u8,
    /// Which cost they are about.
    pub priority: Priority,
    /// A new incumbent's variables, for a watcher [with solutions](Watcher::with_solutions).
    pub solution: Option<Value>,
    /// A new incumbent or best run, for a watcher [with plans](Watcher::with_plans).
    pub plan: Option<String>,
}

impl Progress {
    /// The incumbent and the bound, such as `best 25, bound 14`. It is empty if there is neither.
    pub fn standing(&self) -> String {
        let known =
            [("best", self.incumbent), ("bound", self.bound.filter(|it| ![i64::MIN, i64::MAX].contains(it)))];
        let words = known.into_iter().filter_map(|(word, units)| {
            Some(format!("{word} {}", Decimal { units: units?, places: self.places }))
        });
        match (Vec::from_iter(words).join(", "), self.priority) {
            (words, Priority::Changes) if !words.is_empty() => format!("changes: {words}"),
            (words, Priority::Numbered(number)) if !words.is_empty() => format!("priority {number}: {words}"),
            (words, _) => words,
        }
    }
}

impl Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.what {
            "" => f.write_str("at the start")?,
            what => match what.split_once(' ').unwrap_or((what, "")) {
                (noun, "") => f.write_str(&counted(self.amount, noun))?,
                (noun, rest) => write!(f, "{} {rest}", counted(self.amount, noun))?,
            },
        }
        Some(self.standing()).filter(|it| !it.is_empty()).map_or(Ok(()), |standing| write!(f, ", {standing}"))
    }
}

type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// A function that hears of a long case's progress, several times a second, on the thread that solves it.
pub struct Watcher {
    pub(super) watch: AssertUnwindSafe<Callback>,
    pub(super) is_eager: bool,
    pub(crate) wants_solutions: bool,
    pub(crate) wants_plans: bool,
    pub(super) case: u64,
}

impl Watcher {
    /// Wraps the function.
    pub fn new(watch: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        let watch = AssertUnwindSafe(Arc::new(watch) as Callback);
        Self { watch, is_eager: false, wants_solutions: false, wants_plans: false, case: 0 }
    }

    /// Has it also hear at once of each new incumbent or bound, however short the case.
    #[must_use]
    pub fn eager(self) -> Self {
        Self { is_eager: true, ..self }
    }

    /// The same, with each new incumbent's variables.
    #[must_use]
    pub fn with_solutions(self) -> Self {
        Self { wants_solutions: true, ..self.eager() }
    }

    /// The same, with each new incumbent as [`Spec::print_stopped`](crate::Spec::print_stopped) takes it. A run is told
    /// only where a witness is wanted.
    #[must_use]
    pub fn with_plans(self) -> Self {
        Self { wants_plans: true, ..self.eager() }
    }
}

impl Clone for Watcher {
    fn clone(&self) -> Self {
        Self { watch: AssertUnwindSafe(self.watch.0.clone()), ..*self }
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watcher")
    }
}

/// How near its bound a cost must come for an optimisation to stop. It is read from `1%` or `0.01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tolerance {
    billionths: u64,
}

impl Tolerance {
    /// Whether the bound is within it of the cost, and still leaves that unproved.
    pub(super) fn is_met(self, cost: i64, bound: i64) -> bool {
        let gap = u128::from(cost.abs_diff(bound)) * 1_000_000_000;
        gap > 0 && gap <= u128::from(cost.unsigned_abs()) * u128::from(self.billionths)
    }
}

impl FromStr for Tolerance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let percent = text.trim().strip_suffix('%');
        let share = percent
            .unwrap_or(text)
            .trim()
            .parse::<f64>()
            .ok()
            .map(|it| it / if percent.is_some() { 100.0 } else { 1.0 });
        let share = share.filter(|&it| (0.0..1.0).contains(&it) || it == 1.0 && percent.is_some());
        let error = || Error::new("write a percentage such as 1%, or a fraction below 1 such as 0.01");
        Ok(Self { billionths: (share.ok_or_else(error)? * 1e9).round() as u64 })
    }
}

impl Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.billionths as f64 / 1e7)
    }
}

/// The cost that an optimisation is at, and when it is to leave that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Aim {
    pub places: u8,
    pub priority: Priority,
    /// If this is known, a worse incumbent or bound than the last is no news.
    pub is_least: Option<bool>,
    pub gap: Option<Tolerance>,
    /// From this time or this work on, any solution will do, so that later priorities have their turn.
    pub leave_at: (Option<Instant>, Option<u64>),
}

/// Which of several costs a search is at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Priority {
    /// There is just one.
    #[default]
    Only,
    /// The number of changes from a start.
    Changes,
    /// The cost with this number, from 1.
    Numbered(usize),
}
