//! What one step does to a state, and what a gap does to a set of them.

use std::collections::BTreeSet;
use std::ops::Range;

use petgraph::Direction::{self, Outgoing};
use petgraph::graph::{DiGraph, NodeIndex};

use super::window::Window;
use crate::answer::names::Order;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;
use crate::sweep::gap::Gap;
use crate::sweep::walk::Walker;

/// The states `0..n` and the steps between them.
#[derive(Clone, Debug)]
pub struct Transition(Shape);

#[derive(Clone, Debug)]
enum Shape {
    Window(Window),
    Graph(DiGraph<(), ()>),
}

impl Transition {
    /// Each state is followed by the next, and the last by the first.
    pub fn ring(states: usize) -> Self {
        Self(Shape::Window(Window { states, wraps: true }))
    }

    /// Each state is followed by the next, and the last by none.
    pub fn line(states: usize) -> Self {
        Self(Shape::Window(Window { states, wraps: false }))
    }

    /// A state may be followed by any that it has an edge to.
    ///
    /// # Panics
    /// If an edge names a state outside `0..states`.
    pub fn graph(states: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut graph = DiGraph::with_capacity(states, states);
        (0..states).for_each(|_| _ = graph.add_node(()));
        for (from, to) in edges {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
        Self(Shape::Graph(graph))
    }

    #[inline]
    pub(crate) fn states(&self) -> usize {
        match &self.0 {
            Shape::Window(window) => window.states,
            Shape::Graph(graph) => graph.node_count(),
        }
    }

    pub(super) fn order(&self) -> Order {
        let wraps = match &self.0 {
            Shape::Window(window) => window.wraps,
            Shape::Graph(graph) => {
                graph.node_indices().next_back().is_some_and(|last| graph.contains_edge(last, 0.into()))
            }
        };
        if wraps { Order::Ring } else { Order::Line }
    }

    /// The states that may follow one, each once.
    pub(super) fn successors(&self, state: usize) -> BTreeSet<usize> {
        match &self.0 {
            Shape::Window(window) => window.related(state, Gap::exactly(1), true).flatten().collect(),
            Shape::Graph(graph) => graph.neighbors(NodeIndex::new(state)).map(NodeIndex::index).collect(),
        }
    }

    /// Whether the gap can lead from one state to another, worked out apart from the passes.
    pub(super) fn leads(&self, from: usize, gap: Gap, to: usize, budget: &Budget) -> Result<bool> {
        let graph = match &self.0 {
            Shape::Graph(graph) => graph,
            &Shape::Window(Window { states, wraps }) => {
                let slack = to as i128 - from as i128 - i128::from(gap.min);
                let slack = if wraps { slack.rem_euclid(states as i128) } else { slack };
                return Ok((0..=i128::from(gap.max - gap.min)).contains(&slack));
            }
        };
        let successors = |&node: &NodeIndex| Ok(graph.neighbors(node).collect());
        Ok(gap
            .reach(BTreeSet::from([NodeIndex::new(from)]), successors, budget)?
            .contains(&NodeIndex::new(to)))
    }
}

/// Moves sets along a transition, and keeps its buffers from one look to the next.
#[derive(Default)]
pub(super) struct Mover {
    image: Vec<u64>,
    walker: Walker,
}

impl Mover {
    /// The words of the set of states that the gap leads to, or comes from.
    #[inline]
    pub fn image(
        &mut self,
        transition: &Transition,
        from: &StateSet,
        gap: Gap,
        direction: Direction,
        budget: &Budget,
    ) -> Result<&[u64]> {
        match &transition.0 {
            Shape::Window(window) => {
                budget.tick(from.words().len())?;
                Ok(window.image(from.words(), gap, direction == Outgoing, &mut self.image))
            }
            Shape::Graph(graph) => {
                let image = self.walker.image(&mut &*graph, from, gap, (0, direction), budget)?;
                image.words().clone_into(&mut self.image);
                Ok(&self.image)
            }
        }
    }

    /// Where a gap leads from one state, or comes from, as disjoint runs of states.
    pub fn related(
        &mut self,
        transition: &Transition,
        state: usize,
        (gap, direction): (Gap, Direction),
        runs: &mut Vec<Range<usize>>,
        budget: &Budget,
    ) -> Result<()> {
        runs.clear();
        match &transition.0 {
            Shape::Window(window) => runs.extend(window.related(state, gap, direction == Outgoing)),
            Shape::Graph(graph) => {
                let alone = StateSet::of(graph.node_count(), [state]);
                runs.extend(self.walker.image(&mut &*graph, &alone, gap, (0, direction), budget)?.runs());
            }
        }
        Ok(())
    }
}
