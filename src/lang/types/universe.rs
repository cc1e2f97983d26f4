//! The values that a variable's type allows.

use std::sync::Arc;

use crate::lang::eval::operators::Interval;

/// The values that one scalar of a variable can have, of which there is at least one. Each has a
/// code, from 0 in the order of the type.
#[derive(Clone, Debug)]
pub struct Universe {
    bounds: Interval,
    /// The numbers of its symbols, unless they are simply those within the bounds.
    listed: Option<Arc<[i64]>>,
}

impl Universe {
    /// All the integers within these bounds.
    pub fn within(bounds: Interval) -> Self {
        Self { bounds, listed: None }
    }

    pub(crate) fn listed(numbers: &[i64]) -> Option<Self> {
        let bounds = numbers.iter().map(|&number| Interval::point(number)).reduce(Interval::hull)?;
        let is_run = numbers.iter().copied().eq(bounds.low..=bounds.high);
        Some(Self { bounds, listed: (!is_run).then(|| numbers.into()) })
    }

    /// The least and the greatest value.
    #[inline]
    pub fn bounds(&self) -> Interval {
        self.bounds
    }

    /// Whether the codes count up from the least value to the greatest.
    #[inline]
    pub fn is_range(&self) -> bool {
        self.listed.is_none()
    }

    /// One less than the number of values.
    pub fn last_code(&self) -> u64 {
        self.listed
            .as_ref()
            .map_or(self.bounds.high.abs_diff(self.bounds.low), |listed| listed.len() as u64 - 1)
    }

    /// A value's code, if it is one of them.
    #[inline]
    pub fn code(&self, value: i64) -> Option<u64> {
        match &self.listed {
            None => {
                (self.bounds.low..=self.bounds.high).contains(&value).then(|| value.abs_diff(self.bounds.low))
            }
            Some(listed) => listed.iter().position(|&other| other == value).map(|code| code as u64),
        }
    }

    /// The value with this code, which must be no more than the last.
    #[inline]
    pub fn value(&self, code: u64) -> i64 {
        self.listed
            .as_ref()
            .map_or(self.bounds.low.wrapping_add_unsigned(code), |listed| listed[code as usize])
    }
}
