//! The moves of the nodes that have been expanded, kept so that they are made only once.

use std::ops::Range;

use petgraph::Direction::{self, Incoming};
use petgraph::graph::{DiGraph, Edge};
use petgraph::visit::EdgeRef;

use super::graph::{Link, Weight};

const UNEXPANDED: Range<u32> = u32::MAX..u32::MAX;

/// A graph that grows as nodes are expanded. Its owner reserves the memory and adds the edges.
pub(crate) struct KeptMoves<W> {
    pub graph: DiGraph<(), W>,
    /// For each node, its edges, which are added together and in the order of its moves.
    pub spans: Vec<Range<u32>>,
}

impl<W> KeptMoves<W> {
    pub fn new() -> Self {
        Self { graph: DiGraph::new(), spans: Vec::new() }
    }

    /// Adds unexpanded nodes until there are this many.
    pub fn grow_to(&mut self, nodes: usize) {
        (self.spans.len()..nodes).for_each(|_| _ = self.graph.add_node(()));
        self.spans.resize(nodes, UNEXPANDED);
    }

    /// Makes the edges from `first` on the moves of a node.
    pub fn mark_expanded(&mut self, node: u32, first: usize) {
        self.spans[node as usize] = first as u32..self.graph.edge_count() as u32;
    }

    /// The moves of a node, if it has been expanded.
    #[inline]
    pub fn edges(&self, node: u32) -> Option<&[Edge<W>]> {
        let span = self.spans.get(node as usize)?;
        self.graph.raw_edges().get(span.start as usize..span.end as usize)
    }

    /// The moves out of a node or into it, the latest first.
    #[inline]
    pub fn links(
        &self,
        node: u32,
        direction: Direction,
        weight: impl Fn(&W) -> Weight,
    ) -> impl Iterator<Item = Link> {
        self.graph.edges_directed(node.into(), direction).map(move |edge| {
            let first = self.spans.get(edge.source().index()).map_or(0, |span| span.start);
            let other = if direction == Incoming { edge.source() } else { edge.target() };
            let label = (edge.id().index() as u32).wrapping_sub(first);
            Link { node: other.index() as u32, label, weight: weight(edge.weight()) }
        })
    }
}
