//! Costs as users read them: with decimal places, and in order of priority.

use std::fmt::{self, Display};

use serde_json::Value;

use crate::base::Decimal;

/// What a solution costs, or what none can beat.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// One amount for each priority, the most important first.
    pub parts: Vec<Decimal>,
    /// How many values differ from the start, where the fewest are wanted. That comes before any part.
    pub changes: Option<i64>,
    /// The spec writes a list, if only of one cost.
    is_list: bool,
}

impl Cost {
    /// The units of its last part, which is all of an ordinary integer cost.
    pub fn units(&self) -> i64 {
        self.parts.last().map_or(0, |last| last.units)
    }

    /// A number, or a list of them, without the changes.
    pub fn json(&self) -> Value {
        match self.parts[..] {
            [only] if !self.is_list => only.json(),
            _ => self.parts.iter().map(|part| part.json()).collect(),
        }
    }

    /// As a bound: whether it says nothing.
    pub(crate) fn is_vacuous(&self) -> bool {
        self.changes.is_none()
            && self.parts.first().is_some_and(|it| [i64::MIN, i64::MAX].contains(&it.units))
    }

    /// The same with the changes, such as `21 with 7 changes`.
    pub(crate) fn in_words(&self) -> String {
        match self.changes {
            Some(changes) => format!("{self} with {}", crate::base::text::counted(changes, "change")),
            None => self.to_string(),
        }
    }
}

impl Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts[..] {
            [only] if !self.is_list => only.fmt(f),
            _ => write!(f, "[{}]", Vec::from_iter(self.parts.iter().map(Decimal::to_string)).join(", ")),
        }
    }
}

/// How the integers that a search works with make a [`Cost`].
#[derive(Clone, Debug)]
pub(crate) struct CostForm {
    /// For each priority.
    pub places: Vec<u8>,
    pub is_list: bool,
    /// The number of changes comes before the priorities.
    pub has_changes: bool,
}

impl Default for CostForm {
    fn default() -> Self {
        Self::single(0)
    }
}

impl CostForm {
    pub fn single(places: u8) -> Self {
        Self { places: vec![places.min(Decimal::MOST_PLACES)], is_list: false, has_changes: false }
    }

    pub fn cost(&self, earlier: &[i64], last: i64) -> Cost {
        let mut all = earlier.iter().copied().chain([last]);
        let changes = self.has_changes.then(|| all.next()).flatten();
        let part = |(units, &places)| match units {
            i64::MIN | i64::MAX => units.into(),
            _ => Decimal { units, places },
        };
        Cost { parts: all.zip(&self.places).map(part).collect(), changes, is_list: self.is_list }
    }

    /// The units of each priority in an answer's `cost`, if it has this form.
    pub fn parse(&self, cost: &Value) -> Option<Vec<i64>> {
        let parts = if self.is_list { cost.as_array()? } else { std::slice::from_ref(cost) };
        let units = |(part, &places)| Decimal::of_json(part)?.units_at(places);
        parts
            .iter()
            .zip(&self.places)
            .map(units)
            .collect::<Option<_>>()
            .filter(|_| parts.len() == self.places.len())
    }
}
