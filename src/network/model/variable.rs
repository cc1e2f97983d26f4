//! A variable as users know it.

use std::collections::HashSet;
use std::sync::Arc;

use super::term::Var;
use crate::base::{Error, Result};

/// A variable with more values than this is not listed value by value in traces and reports.
pub(crate) const MOST_STATES: u64 = 1 << 12;
pub(super) const MOST_NAMED_VALUES: usize = 1 << 20;

/// Values with their names, in the order of the type.
pub(crate) type Labels = Arc<[(i64, String)]>;

/// Its *states* number its values from 0.
#[derive(Clone, Debug)]
pub(crate) struct NamedVariable {
    pub name: String,
    pub var: Var,
    pub low: i64,
    pub high: i64,
    /// `None` if its values are plain integers.
    pub labels: Option<Labels>,
}

impl NamedVariable {
    /// `None` if it has too many.
    pub fn states(&self) -> Option<usize> {
        match &self.labels {
            Some(labels) => Some(labels.len()),
            None => Some(self.high.abs_diff(self.low))
                .filter(|&spread| spread < MOST_STATES)
                .map(|it| it as usize + 1),
        }
    }

    pub fn value(&self, state: usize) -> i64 {
        self.labels.as_ref().map_or(self.low.wrapping_add(state as i64), |labels| labels[state].0)
    }

    pub fn state(&self, value: i64) -> Option<usize> {
        let in_order = (self.low..=self.high).contains(&value).then(|| value.abs_diff(self.low) as usize);
        let Some(labels) = &self.labels else { return in_order };
        let is_there = |&state: &usize| labels.get(state).is_some_and(|label| label.0 == value);
        in_order.filter(is_there).or_else(|| (0..labels.len()).find(is_there))
    }

    pub fn label(&self, value: i64) -> String {
        let label = self.labels.as_ref().zip(self.state(value));
        label.map_or_else(|| value.to_string(), |(labels, state)| labels[state].1.clone())
    }

    /// Its name within a sentence, where a comma of its own would mislead.
    pub fn mention(&self) -> String {
        if self.name.contains(", ") && !self.name.ends_with([')', ']']) {
            format!("({})", self.name)
        } else {
            self.name.clone()
        }
    }

    /// A value within a sentence, where `.` would pass for its end.
    pub fn mention_value(&self, value: i64) -> String {
        let label = self.label(value);
        if label.chars().any(char::is_alphanumeric) { label } else { format!("`{label}`") }
    }

    /// The value with this name, whatever its letter case.
    pub fn parse(&self, name: &str) -> Option<i64> {
        let Some(labels) = &self.labels else {
            return name.trim().parse().ok().filter(|value| (self.low..=self.high).contains(value));
        };
        let among = |same: fn(&str, &str) -> bool| labels.iter().find(|label| same(&label.1, name.trim()));
        among(|a, b| a == b).or_else(|| among(str::eq_ignore_ascii_case)).map(|label| label.0)
    }
}

pub(super) fn check_labels(labels: &Labels) -> Result<()> {
    if !(1..=MOST_NAMED_VALUES).contains(&labels.len()) {
        return Err(Error::new(format_args!(
            "the number of values is outside the limit of 1 to {MOST_NAMED_VALUES}"
        )));
    }
    let mut met = HashSet::new();
    match labels.iter().find(|label| !met.insert(&label.1)) {
        Some((_, name)) => Err(Error::new(format_args!("two values are named `{name}`"))),
        None => Ok(()),
    }
}
