//! A* search (Hart, Nilsson and Raphael, 1968) with dominance. Without bounds it is Dijkstra's algorithm, and with
//! equal costs breadth-first search.

use super::bucket_queue::BucketQueue;
use super::expander::{Expander, Parents};
use super::labels::LabelStore;
use super::lineage::{path_to, refuse_cycle};
use super::objective::{NO_PARENT, NO_RUN, Objective, Scoreboard};
use super::wave::Arrival;
use crate::base::error::Result;
use crate::space::definition::Space;

pub(super) struct AStar {
    pub labels: LabelStore,
    /// No run that it has not found has a lower value.
    pub bound: i128,
    queue: BucketQueue,
    expanded: Option<usize>,
    popped: Vec<Arrival>,
    arrivals: Vec<Arrival>,
}

impl AStar {
    pub fn new(objective: &Objective) -> Self {
        let (queue, expanded, popped, arrivals) = Default::default();
        Self { labels: LabelStore::new(objective), bound: i128::MIN, queue, expanded, popped, arrivals }
    }

    /// Expands the most promising states that could beat `ceiling`.
    pub fn advance(&mut self, space: &mut dyn Space, expander: &mut Expander, ceiling: i128) -> Result<()> {
        let (before, budget) = (self.expanded.unwrap_or(0), expander.budget);
        self.arrivals.clear();
        self.popped.clear();
        if self.expanded.is_none() {
            expander.start(space, &mut self.labels, &mut self.arrivals)?;
        } else {
            budget.reached(self.labels.len(), "state found");
            let size = if expander.objective.is_uniform {
                budget.params().search_wave_states
            } else {
                (before / budget.params().astar_wave_share).clamp(1, budget.params().search_wave_states)
            };
            self.queue.pop(size, ceiling, &mut self.popped);
            budget.tick(4 + 2 * self.popped.len())?;
            expander.expand(space, Parents::Stored(&self.popped), &mut self.labels, &mut self.arrivals)?;
        }
        let after = *self.expanded.insert(before + self.popped.len());
        self.queue.push(&self.arrivals, ceiling, budget)?;
        self.bound = self.bound.max(self.queue.first().map_or(NO_RUN, |first| first.0));
        match self.arrivals.last() {
            Some(last)
                if expander.objective.may_improve() && before.leading_zeros() > after.leading_zeros() =>
            {
                refuse_cycle(space, &expander.objective, &self.path_to(last.node), budget)
            }
            _ => Ok(()),
        }
    }

    fn path_to(&self, node: u32) -> Vec<u64> {
        path_to(node, self.labels.len(), |node| (self.labels.state(node), self.labels.parent(node)))
    }

    /// Spells out the incumbent, if it has found a new one.
    pub fn settle(&self, objective: &Objective, board: &mut Scoreboard) {
        if let Some((parent, last)) = board.ending.take() {
            board.path =
                [self.path_to(if objective.keeps_paths { parent } else { NO_PARENT }), last].concat();
        }
    }
}
