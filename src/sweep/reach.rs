//! Forward and backward reachability, which leave exactly the nodes that lie on some path (Pesant, 2004).
//!
//! A set is a layer in the Boolean semiring, at one bit a node.

use petgraph::Direction::{Incoming, Outgoing};

use super::graph::{Joint, Layered};
use super::walk::Walker;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// A layer, and what every path must pass there.
pub(crate) type Pinned = Option<(usize, Passage)>;

#[derive(Clone, Copy)]
pub(crate) enum Passage {
    Node(usize),
    /// Any of those that the graph [marks](Layered::is_marked).
    Marked,
}

pub(super) fn hold(graph: &impl Layered, pin: Pinned, layer: usize, nodes: &mut StateSet) {
    match pin.filter(|pin| pin.0 == layer) {
        Some((_, Passage::Node(pinned))) => nodes.retain(|node| node == pinned),
        Some((_, Passage::Marked)) => nodes.retain(|node| graph.is_marked(node as u32)),
        None => {}
    }
}

/// Moves sets along a layered graph.
pub(crate) struct Reachability<'g, G> {
    pub graph: &'g mut G,
    walker: Walker,
}

impl<'g, G: Layered> Reachability<'g, G> {
    #[inline]
    pub fn new(graph: &'g mut G) -> Self {
        Self { graph, walker: Walker::default() }
    }

    /// For each layer, the nodes that lie on some path.
    pub fn prune(&mut self, pin: Pinned, budget: &Budget) -> Result<Vec<StateSet>> {
        let mut layers: Vec<StateSet> = Vec::with_capacity(self.graph.layers());
        for layer in 0..self.graph.layers() {
            let mut nodes = self.arrive(layer, layers.last(), budget)?;
            hold(self.graph, pin, layer, &mut nodes);
            self.graph.admit(layer, &mut nodes, budget)?;
            layers.push(nodes);
        }
        if let Some(last) = layers.last_mut() {
            self.finish(last, budget)?;
        }
        for joint in (1..layers.len()).rev() {
            let (earlier, later) = layers.split_at_mut(joint);
            self.backward(joint, &later[0], &mut earlier[joint - 1], budget)?;
        }
        Ok(layers)
    }

    /// The nodes that come up at a layer, given those of the previous one, if any.
    #[inline]
    pub fn arrive(&mut self, layer: usize, earlier: Option<&StateSet>, budget: &Budget) -> Result<StateSet> {
        if let Some(earlier) = earlier {
            return self.forward(layer, earlier, budget);
        }
        let sources = self.graph.sources(budget)?;
        if self.graph.joint(0).is_none() { Ok(sources) } else { self.forward(0, &sources, budget) }
    }

    /// Where a joint leads.
    #[inline]
    pub fn forward(&mut self, joint: usize, earlier: &StateSet, budget: &Budget) -> Result<StateSet> {
        let Joint::Gaps(gaps) = self.graph.joint(joint) else {
            return self.graph.image(joint, earlier, budget);
        };
        gaps.into_iter().try_fold(earlier.clone(), |nodes, gap| {
            budget.tick(nodes.words().len())?;
            self.walker.image(self.graph, &nodes, gap, (joint, Outgoing), budget)
        })
    }

    /// Keeps the nodes from which a joint leads to some of the `later` ones. A forward pass must have
    /// come this way, so that the arcs that matter are known.
    #[inline]
    pub fn backward(
        &mut self,
        joint: usize,
        later: &StateSet,
        earlier: &mut StateSet,
        budget: &Budget,
    ) -> Result<()> {
        let Joint::Gaps(gaps) = self.graph.joint(joint) else {
            return self.graph.narrow(joint, later, earlier, budget);
        };
        let sources = gaps.into_iter().try_rfold(later.clone(), |nodes, gap| {
            budget.tick(nodes.words().len())?;
            self.walker.image(self.graph, &nodes, gap, (joint, Incoming), budget)
        });
        earlier.intersect(&sources?);
        Ok(())
    }

    /// The sinks that these nodes of the last layer lead to.
    pub fn sinks(&mut self, last: &StateSet, budget: &Budget) -> Result<StateSet> {
        let end = self.graph.layers();
        let mut sinks = self.forward(end, last, budget)?;
        self.graph.admit(end, &mut sinks, budget).map(|()| sinks)
    }

    /// Keeps the nodes of the last layer that lead to a sink.
    #[inline]
    pub fn finish(&mut self, last: &mut StateSet, budget: &Budget) -> Result<()> {
        let end = self.graph.layers();
        if self.graph.joint(end).is_none() {
            return self.graph.admit(end, last, budget);
        }
        let sinks = self.sinks(last, budget)?;
        self.backward(end, &sinks, last, budget)
    }
}
