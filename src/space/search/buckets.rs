//! A priority queue for many nodes with few priorities. Among equals, the last in is the first out, so that
//! a search dives through a plateau.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use foldhash::fast::FixedState;

use super::aim::estimate;
use super::wave::Arrival;
use crate::base::budget::Budget;
use crate::base::error::Result;

/// An estimate, and the part of it that is a bound on the rest.
type Urgency = (i128, i64);

#[derive(Default)]
pub(super) struct Buckets {
    order: BinaryHeap<Reverse<Urgency>>,
    nodes: HashMap<Urgency, Vec<u32>, FixedState>,
}

impl Buckets {
    pub fn push(&mut self, arrivals: &[Arrival], best: i128, budget: &Budget) -> Result<()> {
        for equals in arrivals.chunk_by(|a, b| (a.value, a.rest) == (b.value, b.rest)) {
            let urgency = equals[0].priority();
            if urgency.0 >= best {
                continue;
            }
            if self.nodes.len() == self.nodes.capacity() {
                budget.reserve(4 * self.nodes.len() * size_of::<(Urgency, Vec<u32>)>())?;
            }
            let bucket = self.nodes.entry(urgency).or_insert_with(|| {
                self.order.push(Reverse(urgency));
                Vec::new()
            });
            if bucket.len() + equals.len() > bucket.capacity() {
                budget.reserve(2 * (bucket.len() + equals.len()) * size_of::<u32>())?;
            }
            bucket.extend(equals.iter().map(|arrival| arrival.node));
        }
        Ok(())
    }

    pub fn first(&self) -> Option<Urgency> {
        self.order.peek().map(|first| first.0)
    }

    /// Fills `out` up to `most` with the first nodes whose estimate is below `ceiling`.
    pub fn pop(&mut self, most: usize, ceiling: i128, out: &mut Vec<Arrival>) {
        while out.len() < most
            && let Some(first @ (total, rest)) = self.first().filter(|first| first.0 < ceiling)
            && let Some(bucket) = self.nodes.get_mut(&first)
        {
            let (value, kept) = (total - estimate(0, rest), bucket.len().saturating_sub(most - out.len()));
            out.extend(bucket.drain(kept..).rev().map(|node| Arrival { value, rest, node, serial: 0 }));
            if kept == 0 {
                self.nodes.remove(&first);
                self.order.pop();
            }
        }
    }
}
