//! One solution.

use crate::base::growth::make_room;
use crate::base::{Budget, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Assignment {
    pub values: Vec<i64>,
    pub run: Option<Box<Run>>,
}

/// A solution of a state space, already in the problem's words.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The name of each move.
    pub moves: Vec<String>,
    /// The start state, and the state after each move.
    pub states: Vec<String>,
    /// The moves in each gap that the timeline spells out.
    pub gaps: Vec<u64>,
    /// In a run that was found by its chances: for each look, the index of its state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub looks: Vec<u64>,
}

impl Assignment {
    #[inline]
    pub fn new(values: Vec<i64>) -> Self {
        Self { values, run: None }
    }

    /// Adds it to a list, if that leaves some memory for writing the list out.
    pub fn join(self, list: &mut Vec<Self>, budget: &Budget) -> Result<()> {
        let size = 64 + 8 * self.values.len() + self.run.as_ref().map_or(0, |run| 128 * run.states.len());
        budget.reserve(list.len().saturating_mul(size / 4))?;
        make_room(list, 1, budget).map(|()| list.push(self))
    }

    pub fn of_run(run: Run) -> Self {
        Self { values: Vec::new(), run: Some(Box::new(run)) }
    }

    pub fn of(states: impl IntoIterator<Item = usize>) -> Self {
        Self::new(states.into_iter().map(|state| state as i64).collect())
    }
}
