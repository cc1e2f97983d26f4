//! Graphs with labelled, weighted arcs, and such graphs in layers.

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;
use smallvec::SmallVec;

use super::gap::Gap;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// What an arc does to a path. Each semiring reads the part that it needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weight {
    pub cost: i64,
    pub chance: f64,
}

impl Weight {
    pub const NEUTRAL: Self = Self::costing(0);

    #[inline]
    pub const fn costing(cost: i64) -> Self {
        Self { cost, chance: 1.0 }
    }
}

/// An arc, seen from one of its ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// The other end.
    pub node: u32,
    /// Tells it from the other arcs that leave the same node: a move's number, or a variable's value.
    pub label: u32,
    pub weight: Weight,
}

impl Link {
    #[inline]
    pub fn neutral(node: usize, label: usize) -> Self {
        Self { node: node as u32, label: label as u32, weight: Weight::NEUTRAL }
    }
}

/// Numbered nodes, which may find their arcs only when asked. The arcs may differ from joint to joint.
pub(crate) trait Digraph {
    /// A bound on the numbers of the nodes met so far.
    fn nodes(&self) -> usize;

    /// Makes sure that the arcs out of this node are known.
    fn expand(&mut self, _node: u32, _budget: &Budget) -> Result<()> {
        Ok(())
    }

    /// How many nodes have yet to be expanded.
    fn unexpanded(&self) -> usize {
        0
    }

    /// Reports the known arcs out of a node.
    fn departures(
        &mut self,
        joint: usize,
        node: u32,
        budget: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()>;

    /// Reports the known arcs into a node.
    fn arrivals(
        &mut self,
        joint: usize,
        node: u32,
        budget: &Budget,
        mut each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        budget.tick(self.nodes())?;
        (0..self.nodes() as u32).try_for_each(|from| {
            let arriving =
                |link: Link| if link.node == node { each(Link { node: from, ..link }) } else { Ok(()) };
            self.departures(joint, from, budget, arriving)
        })
    }

    #[inline]
    fn links(
        &mut self,
        (joint, direction): (usize, Direction),
        node: u32,
        budget: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        match direction {
            Outgoing => self.departures(joint, node, budget, each),
            Incoming => self.arrivals(joint, node, budget, each),
        }
    }
}

impl<E> Digraph for &DiGraph<(), E> {
    fn nodes(&self) -> usize {
        self.node_count()
    }

    fn departures(
        &mut self,
        _: usize,
        node: u32,
        _: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        self.edges(node.into())
            .map(|edge| Link::neutral(edge.target().index(), edge.id().index()))
            .try_for_each(each)
    }

    fn arrivals(
        &mut self,
        _: usize,
        node: u32,
        _: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        let edges = self.edges_directed(node.into(), Incoming);
        edges.map(|edge| Link::neutral(edge.source().index(), edge.id().index())).try_for_each(each)
    }
}

/// How a path gets from one layer to the next.
pub(crate) enum Joint {
    /// By one arc.
    Arc,
    /// By any number of arcs within each of these gaps in turn. All such joints of a graph have the same arcs.
    Gaps(SmallVec<[Gap; 2]>),
}

impl Joint {
    /// The path stays where it is.
    #[inline]
    pub fn none() -> Self {
        Self::Gaps(SmallVec::new())
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Self::Gaps(gaps) if gaps.is_empty())
    }
}

/// A graph whose paths start at a source, pass one admitted node of each layer, and end at a sink.
///
/// Joint `k` leads to layer `k`. The joint after the last layer leads to the sinks, which count as one
/// more layer where nodes are admitted.
pub(crate) trait Layered: Digraph {
    fn layers(&self) -> usize;

    #[inline]
    fn joint(&self, joint: usize) -> Joint {
        if joint == 0 || joint == self.layers() { Joint::none() } else { Joint::Arc }
    }

    fn sources(&mut self, budget: &Budget) -> Result<StateSet>;

    fn admits(&mut self, layer: usize, node: u32, budget: &Budget) -> Result<bool>;

    /// Whether the node is one of those that a question is about, where not all of them may have been met yet.
    fn is_marked(&self, _node: u32) -> bool {
        false
    }

    /// Keeps the nodes that the layer admits.
    fn admit(&mut self, layer: usize, nodes: &mut StateSet, budget: &Budget) -> Result<()> {
        budget.tick(nodes.count())?;
        nodes.try_retain(|node| self.admits(layer, node as u32, budget))
    }

    /// Where a joint of one arc leads.
    fn image(&mut self, joint: usize, earlier: &StateSet, budget: &Budget) -> Result<StateSet> {
        let mut image = StateSet::empty(self.nodes());
        budget.tick(image.words().len())?;
        for node in earlier.iter() {
            self.departures(joint, node as u32, budget, |link| {
                image.insert(link.node as usize);
                budget.tick(2)
            })?;
        }
        Ok(image)
    }

    /// Keeps the nodes from which a joint of one arc leads to some of the `later` ones.
    fn narrow(
        &mut self,
        joint: usize,
        later: &StateSet,
        earlier: &mut StateSet,
        budget: &Budget,
    ) -> Result<()> {
        earlier.try_retain(|node| {
            let mut leads = false;
            self.departures(joint, node as u32, budget, |link| {
                leads |= later.contains(link.node as usize);
                budget.tick(2)
            })?;
            Ok(leads)
        })
    }
}

/// One thing that a path goes through.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Arc(usize),
    Gap(usize, Gap),
    Layer(usize),
}

/// The stages of crossing a joint, and then of the layer on its other side.
pub(super) fn stages(graph: &impl Layered, joint: usize, direction: Direction) -> SmallVec<[Stage; 3]> {
    let mut stages: SmallVec<_> = match graph.joint(joint) {
        Joint::Arc => [Stage::Arc(joint)].into_iter().collect(),
        Joint::Gaps(gaps) => gaps.into_iter().map(|gap| Stage::Gap(joint, gap)).collect(),
    };
    if direction == Incoming {
        stages.reverse();
    }
    stages.push(Stage::Layer(joint - usize::from(direction == Incoming)));
    stages
}
