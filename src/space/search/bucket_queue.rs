//! A bucket queue (Dial, 1969): the open list of A*, for many nodes with few priorities. Among equals, the last in is
//! the first out, so that the search dives through a plateau.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use foldhash::fast::FixedState;

use super::objective::estimate;
use super::wave::Arrival;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::pool::{ThreadPool, in_parallel};

/// An estimate, and the part of it that is a bound on the rest.
type Priority = (i128, i64);

const PARTS: usize = 4;

#[derive(Default)]
pub(super) struct BucketQueue {
    order: BinaryHeap<Reverse<Priority>>,
    parts: [QueuePart; PARTS],
}

/// The buckets that one thread fills.
#[derive(Default)]
#[repr(align(128))]
struct QueuePart {
    nodes: HashMap<Priority, Vec<u32>, FixedState>,
    /// Those that are not yet in the order.
    opened: Vec<Priority>,
}

fn part_of((total, rest): Priority) -> usize {
    (total as usize).wrapping_add(rest as usize >> 1) % PARTS
}

impl QueuePart {
    fn add(&mut self, priority: Priority, equals: &[Arrival], budget: &Budget) -> Result<()> {
        if self.nodes.len() == self.nodes.capacity() {
            budget.reserve(4 * self.nodes.len() * size_of::<(Priority, Vec<u32>)>())?;
        }
        let bucket = self.nodes.entry(priority).or_insert_with(|| {
            self.opened.push(priority);
            Vec::new()
        });
        if bucket.len() + equals.len() > bucket.capacity() {
            budget.reserve(2 * (bucket.len() + equals.len()) * size_of::<u32>())?;
        }
        bucket.extend(equals.iter().map(|arrival| arrival.node));
        Ok(())
    }
}

impl BucketQueue {
    /// Adds the nodes whose estimate is below `ceiling`.
    pub fn push(
        &mut self,
        (arrivals, ceiling): (&[Arrival], i128),
        spare: Option<&ThreadPool>,
        budget: &Budget,
    ) -> Result<()> {
        let fill = |(first, parts): (usize, &mut [QueuePart]), budget: &Budget| {
            arrivals.chunk_by(|a, b| (a.value, a.rest) == (b.value, b.rest)).try_for_each(|equals| {
                let priority = equals[0].priority();
                let part =
                    parts.get_mut(part_of(priority).wrapping_sub(first)).filter(|_| priority.0 < ceiling);
                part.map_or(Ok(()), |part| part.add(priority, equals, budget))
            })
        };
        // A few buckets are quick to fill.
        let wanted = if self.order.len() < 256 {
            1
        } else {
            PARTS.min(arrivals.len() / budget.params().search_queued_per_thread)
        };
        ThreadPool::lend(spare, wanted, |threads| match PARTS.div_ceil(threads) {
            PARTS => fill((0, &mut self.parts), budget),
            each => in_parallel((0..).step_by(each).zip(self.parts.chunks_mut(each)).collect(), budget, fill),
        })?;
        self.parts.iter_mut().for_each(|part| self.order.extend(part.opened.drain(..).map(Reverse)));
        Ok(())
    }

    pub fn first(&self) -> Option<Priority> {
        self.order.peek().map(|first| first.0)
    }

    /// Fills `out` up to `most` with the first nodes whose estimate is below `ceiling`.
    pub fn pop(&mut self, most: usize, ceiling: i128, out: &mut Vec<Arrival>) {
        while out.len() < most
            && let Some(first @ (total, rest)) = self.first().filter(|first| first.0 < ceiling)
            && let Some(bucket) = self.parts[part_of(first)].nodes.get_mut(&first)
        {
            let (value, kept) = (total - estimate(0, rest), bucket.len().saturating_sub(most - out.len()));
            out.extend(bucket.drain(kept..).rev().map(|node| Arrival { value, rest, node, serial: 0 }));
            if kept == 0 {
                self.parts[part_of(first)].nodes.remove(&first);
                self.order.pop();
            }
        }
    }
}
