//! A bucket queue (Dial, 1969): the open list of A*, for many nodes with few priorities. Among equals, the last in is
//! the first out, so that the search dives through a plateau.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use foldhash::fast::FixedState;

use super::objective::estimate;
use super::wave::Arrival;
use crate::base::budget::Budget;
use crate::base::error::Result;

/// An estimate, and the part of it that is a bound on the rest.
type Priority = (i128, i64);

#[derive(Default)]
pub(super) struct BucketQueue {
    order: BinaryHeap<Reverse<Priority>>,
    buckets: HashMap<Priority, Vec<u32>, FixedState>,
}

impl BucketQueue {
    /// Adds the nodes whose estimate is below `ceiling`.
    pub fn push(&mut self, arrivals: &[Arrival], ceiling: i128, budget: &Budget) -> Result<()> {
        for equals in arrivals
            .chunk_by(|a, b| (a.value, a.rest) == (b.value, b.rest))
            .filter(|it| it[0].estimate() < ceiling)
        {
            if self.buckets.len() == self.buckets.capacity() {
                budget.reserve(4 * self.buckets.len() * size_of::<(Priority, Vec<u32>)>())?;
            }
            let bucket = self.buckets.entry(equals[0].priority()).or_insert_with_key(|&priority| {
                self.order.push(Reverse(priority));
                Vec::new()
            });
            if bucket.len() + equals.len() > bucket.capacity() {
                budget.reserve(2 * (bucket.len() + equals.len()) * size_of::<u32>())?;
            }
            bucket.extend(equals.iter().map(|arrival| arrival.node));
        }
        Ok(())
    }

    pub fn first(&self) -> Option<Priority> {
        self.order.peek().map(|first| first.0)
    }

    /// Fills `out` up to `most` with the first nodes whose estimate is below `ceiling`.
    pub fn pop(&mut self, most: usize, ceiling: i128, out: &mut Vec<Arrival>) {
        while out.len() < most
            && let Some(first @ (total, rest)) = self.first().filter(|first| first.0 < ceiling)
            && let Some(bucket) = self.buckets.get_mut(&first)
        {
            let (value, kept) = (total - estimate(0, rest), bucket.len().saturating_sub(most - out.len()));
            out.extend(bucket.drain(kept..).rev().map(|node| Arrival { value, rest, node }));
            if kept == 0 {
                self.buckets.remove(&first);
                self.order.pop();
            }
        }
    }
}
