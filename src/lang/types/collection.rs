//! Ranges, `{…}` and tables. Each is at once a type, something to loop over and, unless it is of integers, an axis.

use std::sync::Arc;

use super::axis::{Axis, Table};
use super::ty::Scalar;
use super::universe::Universe;
use crate::lang::eval::operators::Interval;

#[derive(Clone, Debug)]
pub(super) struct Collection {
    pub element: Scalar,
    /// `None` if it is empty.
    pub values: Option<Universe>,
    pub axis: Axis,
}

pub(super) fn between(low: i64, high: Option<i64>) -> Option<Universe> {
    high.filter(|&high| low <= high).map(|high| Universe::within(Interval { low, high }))
}

impl Collection {
    pub fn of_table(table: &Arc<Table>) -> Self {
        let values = between(0, Some(table.rows().len() as i64 - 1));
        Self { element: Scalar::Row(table.clone()), values, axis: Axis::Rows(table.clone()) }
    }

    /// It stays below [`Type::RAGGED`](super::ty::Type::RAGGED).
    pub fn len(&self) -> usize {
        self.values.as_ref().map_or(0, |it| it.last_code().min(u32::MAX as u64 - 2) as usize + 1)
    }
}
