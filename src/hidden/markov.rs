//! The moves that have been met so far, each with its probability.

use std::ops::Range;

use petgraph::Direction::{self, Incoming};
use petgraph::graph::{DiGraph, Edge};
use petgraph::visit::EdgeRef;

use super::factors::{cost_of, ln_sum};
use super::source::Hidden;
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::set::StateSet;
use crate::sweep::gap::Gap;
use crate::sweep::graph::{Digraph, Joint, Layered, Link, Weight};
use crate::sweep::layer::Layer;
use crate::sweep::leap::Leap;
use crate::sweep::pass::{Sweep, Swept};
use crate::sweep::real::Real;
use crate::sweep::semiring::Semiring;
use crate::sweep::step::Carries;
use crate::sweep::trellis::Trellis;

const UNEXPANDED: Range<u32> = u32::MAX..u32::MAX;
/// Less than this, a move's logarithm would not fit in a cost.
const LEAST_LN: f64 = -30_000.0;

pub(super) struct Markov<'h, H> {
    pub hidden: &'h mut H,
    graph: DiGraph<(), Weight>,
    /// For each node, its edges, which are added together and in the order of its moves.
    spans: Vec<Range<u32>>,
    found: Vec<(u32, f64)>,
    /// Whether some state that has been met has no move, and whether some has several.
    pub has_dead_end: bool,
    has_forks: bool,
}

/// How the states of one look lead to those of the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Interlude {
    NoMove,
    OneMove,
    Longer,
}

impl Interlude {
    #[inline]
    pub fn of(gaps: &[Gap]) -> Self {
        match gaps {
            [] | [Gap { max: 0, .. }] => Self::NoMove,
            [Gap { min: 1, max: 1 }] => Self::OneMove,
            _ => Self::Longer,
        }
    }
}

impl<'h, H: Hidden> Markov<'h, H> {
    pub fn new(hidden: &'h mut H) -> Self {
        let (graph, spans, found, has_dead_end, has_forks) = Default::default();
        Self { hidden, graph, spans, found, has_dead_end, has_forks }
    }

    /// The moves of a node, if it has been expanded.
    #[inline]
    pub fn edges(&self, node: u32) -> Option<&[Edge<Weight>]> {
        let span = self.spans.get(node as usize)?;
        self.graph.raw_edges().get(span.start as usize..span.end as usize)
    }

    #[inline]
    pub fn known_links(&self, node: u32, direction: Direction) -> impl Iterator<Item = Link> {
        self.graph.edges_directed(node.into(), direction).map(move |edge| {
            let label = edge.id().index() as u32 - self.spans[edge.source().index()].start;
            let other = if direction == Incoming { edge.source() } else { edge.target() };
            Link { node: other.index() as u32, label, weight: *edge.weight() }
        })
    }

    #[inline(never)]
    fn add_edges(&mut self, node: u32, budget: &Budget) -> Result<()> {
        self.found.clear();
        self.hidden.moves(node, &mut self.found, budget)?;
        let (first, count) = (self.graph.edge_count(), self.found.len());
        if first + count >= u32::MAX as usize {
            return Err(Error::of_kind(Kind::Memory, "the limit on the number of stored moves was reached"));
        } else if first + count > self.graph.capacity().1 {
            budget.reserve(2 * (first + count) * size_of::<Edge<Weight>>())?;
        }
        (self.spans.len()..self.nodes()).for_each(|_| _ = self.graph.add_node(()));
        self.spans.resize(self.nodes(), UNEXPANDED);
        let total = ln_sum(self.found.iter().map(|it| it.1));
        for &(to, ln) in &self.found {
            let ln = (ln - total).max(LEAST_LN);
            let weight = Weight { cost: cost_of(ln) as i64, chance: ln.exp().max(Real::LEAST_CHANCE) };
            self.graph.add_edge(node.into(), to.into(), weight);
        }
        self.spans[node as usize] = first as u32..(first + count) as u32;
        self.has_dead_end |= count == 0;
        self.has_forks |= count > 1;
        budget.tick(20 * count)
    }

    /// Carries a layer over a joint of any length, summed over those lengths.
    pub fn cross<S: Leap>(
        &mut self,
        (semiring, trellis): (S, Option<Trellis<S::Value>>),
        (joint, direction): (usize, Direction),
        layer: Layer<S::Value>,
        budget: &Budget,
    ) -> Result<Swept<S::Value>> {
        Sweep::new(self, semiring, budget).recording(trellis).across((joint, direction), layer)
    }
}

impl<H: Hidden> Digraph for Markov<'_, H> {
    #[inline]
    fn nodes(&self) -> usize {
        self.hidden.nodes()
    }

    #[inline]
    fn expand(&mut self, node: u32, budget: &Budget) -> Result<()> {
        if self.edges(node).is_some() { Ok(()) } else { self.add_edges(node, budget) }
    }

    #[inline]
    fn departures(
        &mut self,
        _: usize,
        node: u32,
        _: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        let edges = (0..).zip(self.edges(node).unwrap_or_default());
        edges
            .map(|(label, edge)| Link { node: edge.target().index() as u32, label, weight: edge.weight })
            .try_for_each(each)
    }

    #[inline]
    fn arrivals(
        &mut self,
        _: usize,
        node: u32,
        _: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        self.known_links(node, Incoming).try_for_each(each)
    }
}

impl<H: Hidden> Layered for Markov<'_, H> {
    fn layers(&self) -> usize {
        self.hidden.layers()
    }

    fn joint(&self, joint: usize) -> Joint {
        Joint::Gaps(self.hidden.gaps(joint))
    }

    fn sources(&mut self, budget: &Budget) -> Result<StateSet> {
        self.hidden.sources(budget)
    }

    fn admits(&mut self, layer: usize, node: u32, budget: &Budget) -> Result<bool> {
        self.hidden.admits(layer, node, budget)
    }
}

impl<H: Hidden, S: Semiring> Carries<S> for Markov<'_, H> {
    fn has_forks(&self) -> bool {
        self.has_forks
    }
}
