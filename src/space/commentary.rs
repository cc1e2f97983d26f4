//! The words in which a space is explained.

use super::guides::Promise;
use super::pattern::Pattern;
use crate::answer::chances::Contrast;
use crate::answer::logbook::Series;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};

/// What a [`Space`](super::Space) adds to traces, reasons and reports. None of it changes what is possible.
pub trait Commentary {
    /// Reads the name of a part of a state, for `engine why`. With `None`, [`Space::parse`](super::Space::parse)
    /// reads it as a whole state.
    fn parse_part(&self, _name: &str) -> Option<Result<Pattern>> {
        None
    }

    /// What a look saw, for a trace, such as `the lamp is lit`.
    fn sight(&self, _look: usize) -> Option<String> {
        None
    }

    /// What the look has against a state that does not fit it, such as `the lamp is dark`.
    fn objection(&self, _look: usize, _state: &[u64]) -> Option<String> {
        None
    }

    /// When a look was taken, as users wrote it.
    fn time(&self, _look: usize) -> Option<&str> {
        None
    }

    /// For a suspect look: what it saw, beside what this state would have shown.
    ///
    /// # Errors
    /// If a limit is reached.
    fn contrast(&self, _look: usize, _state: &[u64], _budget: &Budget) -> Result<Contrast> {
        Ok(Contrast::default())
    }

    /// How many seconds a move takes, if the looks have times. A report tells the length of a gap by it.
    fn move_seconds(&self) -> Option<f64> {
        None
    }

    /// What the looks read, for the chart of a report.
    fn readings(&self) -> Vec<Series> {
        Vec::new()
    }

    /// If there is no start state: the names of some conditions that no state meets together, none of
    /// which can be dropped. `engine why` cites them.
    ///
    /// # Errors
    /// If a limit is reached.
    fn clashing_conditions(&self, _budget: &Budget) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// Points the error for a false promise at the place where that is made.
    fn blame(&self, _promise: Promise, warning: Error) -> Error {
        warning
    }
}

/// No commentary.
impl Commentary for () {}
