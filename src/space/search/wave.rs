//! States that are expanded together.

use super::objective::estimate;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::space::states::append;

/// A state that a search has reached, by the number under which its method keeps it.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub value: i128,
    pub rest: i64,
    pub node: u32,
}

impl Arrival {
    #[inline]
    pub fn estimate(&self) -> i128 {
        estimate(self.value, self.rest)
    }

    /// The least goes first: the lowest estimate, and then the nearest to its end.
    #[inline]
    pub fn priority(&self) -> (i128, i64) {
        (self.estimate(), self.rest)
    }
}

#[derive(Default)]

pub(super) struct Wave {
    pub arrivals: Vec<Arrival>,
    pub states: Vec<u64>,
}

impl Wave {
    pub fn len(&self) -> usize {
        self.arrivals.len()
    }

    pub fn clear(&mut self) {
        self.arrivals.clear();
        self.states.clear();
    }

    #[inline]
    pub fn push(&mut self, arrival: Arrival, state: &[u64], budget: &Budget) -> Result<()> {
        make_room(&mut self.arrivals, 1, budget)?;
        append(&mut self.states, state, budget)?;
        self.arrivals.push(arrival);
        Ok(())
    }
}
