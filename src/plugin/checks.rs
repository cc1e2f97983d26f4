//! What a plugin is handed to check a witness or a contest's bounds.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::answer::solver::{ClaimedRun, Model, Predicates, Solver};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::space::{Space, replay};

/// A witness from an answer file, to be checked.
pub struct Claim<'a> {
    pub(crate) witness: &'a Value,
    pub(crate) costs: &'a [i64],
    /// The part of a `Likeliest` answer that the witness belongs to.
    pub(crate) history: Option<&'a Value>,
    pub(crate) solver: &'a dyn Solver,
    pub(crate) budget: &'a Budget,
}

impl<'a> Claim<'a> {
    /// The whole witness.
    pub fn witness(&self) -> &'a Value {
        self.witness
    }

    /// Whether the witness has this field.
    pub fn has(&self, field: &str) -> bool {
        self.witness.get(field).is_some()
    }

    /// A field of the witness.
    ///
    /// # Errors
    /// If it is missing or of another type.
    pub fn field<T: DeserializeOwned>(&self, field: &str) -> Result<T> {
        let value = self
            .witness
            .get(field)
            .ok_or_else(|| Error::new(format_args!("the witness has no `{field}`")))?;
        T::deserialize(value)
            .map_err(|cause| Error::new(format_args!("the witness's `{field}` is bad: {cause}")))
    }

    /// The cost that the answer says this witness has. A decimal is without its point.
    pub fn cost(&self) -> Option<i64> {
        self.costs.last().copied()
    }

    /// The same for each priority, the most important first. It is empty if the answer tells no cost.
    pub fn costs(&self) -> &'a [i64] {
        self.costs
    }

    /// The logarithm of the probability that the answer says this witness has, together with what was seen.
    pub fn log_probability(&self) -> Option<f64> {
        self.history?["log_probability"].as_f64()
    }

    /// The state that the answer says this witness is in at a look, from 0.
    pub fn state_at(&self, look: usize) -> Option<&'a str> {
        self.history?["states"][look].as_str()
    }

    /// The limits on checking it.
    pub fn budget(&self) -> &'a Budget {
        self.budget
    }

    /// Checks the default witness of a [`Space`] by making its moves in this one, which may be a plainer
    /// statement of the rules than the one that is solved.
    ///
    /// # Errors
    /// With the rule that the witness breaks, and at a limit.
    pub fn replay(&self, space: &mut dyn Space) -> Result<()> {
        replay(space, &self.testimony()?, self.budget)
    }

    fn testimony(&self) -> Result<ClaimedRun> {
        let states = self.field("states")?;
        let looks = self.has("looks").then(|| self.field("looks")).transpose()?;
        let is_run = self.has("moves") || looks.is_some() || self.cost().is_some() || self.history.is_some();
        let moves_and_gaps = if is_run { Some((self.field("moves")?, self.field("gaps")?)) } else { None };
        let at_looks =
            || (0..self.solver.steps()).map(|look| self.state_at(look).map(String::from)).collect();
        let likeliest = self.log_probability().map(|ln| (ln, at_looks()));
        Ok(ClaimedRun { states, moves_and_gaps, looks, cost: self.cost(), likeliest })
    }

    /// Making moves changes a model, so a run is replayed in a `fresh` one.
    pub(super) fn check<'m>(&self, fresh: impl FnOnce() -> Result<Model<'m>>) -> Result<()> {
        match self.solver.predicates() {
            Some(predicates) => self.check_states(predicates),
            None => fresh()?.0.replay(&self.testimony()?, self.budget),
        }
    }

    fn check_states(&self, predicates: &dyn Predicates) -> Result<()> {
        let names: Vec<String> = self.field("states")?;
        if names.len() != self.solver.steps() {
            return Err(Error::new(format_args!(
                "{} states are given for {} steps",
                names.len(),
                self.solver.steps()
            )));
        }
        let (kept, mut values) = (vec![true; predicates.constraints().len()], Vec::new());
        for (step, name) in names.iter().enumerate() {
            let unknown =
                || Error::new(format_args!("`{name}` is no state of {}", self.solver.step_name(step)));
            values.push(self.solver.value(step, name).ok_or_else(unknown)?);
            if let Some(broken) = predicates.broken(&kept, &values, self.budget)? {
                // A constraint is only tried at its last variable, which need not be the one to blame.
                let culprit = match self.solver.has_variables() {
                    true => "the witness".into(),
                    false => format!("`{name}` at {}", self.solver.step_name(step)),
                };
                return Err(Error::new(format_args!("{culprit} breaks {broken}")));
            }
        }
        match predicates.cost(&values).zip(self.cost()) {
            Some((cost, claimed)) if cost != claimed.into() => {
                Err(Error::new(format_args!("the witness costs {cost}, not {claimed}")))
            }
            _ => Ok(()),
        }
    }
}

/// A contest's bounds, kept over all the cases of one file.
#[derive(Debug, Default)]
pub struct Bounds {
    totals: HashMap<&'static str, u64>,
    is_consulted: AtomicBool,
}

impl Bounds {
    /// Whether the plugin has any bounds.
    pub(crate) fn is_consulted(&self) -> bool {
        self.is_consulted.load(Relaxed) || !self.totals.is_empty()
    }

    /// Holds a value of this case to a range.
    ///
    /// # Errors
    /// If it is outside.
    pub fn each(&self, what: &str, value: impl TryInto<i128>, range: RangeInclusive<i64>) -> Result<()> {
        self.is_consulted.store(true, Relaxed);
        let (value, (low, high)) = (value.try_into().unwrap_or(i128::MAX), range.into_inner());
        if (low.into()..=high.into()).contains(&value) {
            return Ok(());
        }
        Err(broken(format_args!("{what} is {value}, outside the contest's {low} to {high}")))
    }

    /// Adds to a total over all cases, such as their number.
    ///
    /// # Errors
    /// When the total first goes above `most`.
    pub fn total(&mut self, what: &'static str, amount: u64, most: u64) -> Result<()> {
        let total = self.totals.entry(what).or_default();
        let before = std::mem::replace(total, total.saturating_add(amount));
        if before > most || *total <= most {
            return Ok(());
        }
        Err(broken(format_args!("{what} is above the contest's {most}")))
    }
}

fn broken(message: std::fmt::Arguments) -> Error {
    Error::new(message).help("only --strict holds a case to the contest's bounds")
}
