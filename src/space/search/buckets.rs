//! A priority queue for many nodes with few priorities. Among equals, the last in is the first out, so that
//! a search dives through a plateau.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use foldhash::fast::FixedState;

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

    /// Moves up to `most` nodes of the first bucket to `out`.
    pub fn pop(&mut self, most: usize, out: &mut Vec<u32>) {
        let Some((first, bucket)) = self.first().and_then(|it| Some((it, self.nodes.get_mut(&it)?))) else {
            return;
        };
        out.extend(bucket.drain(bucket.len().saturating_sub(most)..).rev());
        if bucket.is_empty() {
            self.nodes.remove(&first);
            self.order.pop();
        }
    }
}
