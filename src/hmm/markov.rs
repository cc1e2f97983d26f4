//! The moves that have been met so far, each with its probability.

use petgraph::Direction::{self, Incoming};
use petgraph::graph::Edge;

use super::factors::{cost_of, ln_sum};
use super::source::Hidden;
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::set::StateSet;
use crate::sweep::gap::Gap;
use crate::sweep::graph::{Digraph, Joint, Layered, Link, Weight};
use crate::sweep::kept::KeptMoves;
use crate::sweep::layer::Layer;
use crate::sweep::leap::Leap;
use crate::sweep::pass::{Sweep, Swept};
use crate::sweep::real::Real;
use crate::sweep::semiring::Semiring;
use crate::sweep::step::Carries;
use crate::sweep::trellis::Trellis;

/// Less than this, a move's logarithm would not fit in a cost.
const LEAST_LN: f64 = -30_000.0;

pub(super) struct Markov<'h, H> {
    pub hidden: &'h mut H,
    kept: KeptMoves<Weight>,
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
        Self { hidden, kept: KeptMoves::new(), found: Vec::new(), has_dead_end: false, has_forks: false }
    }

    /// The moves of a node, if it has been expanded.
    #[inline]
    pub fn edges(&self, node: u32) -> Option<&[Edge<Weight>]> {
        self.kept.edges(node)
    }

    /// The moves into a node from those that have been expanded.
    #[inline]
    pub fn known_arrivals(&self, node: u32) -> impl Iterator<Item = Link> {
        self.kept.links(node, Incoming, |&weight| weight)
    }

    #[inline(never)]
    fn add_edges(&mut self, node: u32, budget: &Budget) -> Result<()> {
        self.found.clear();
        self.hidden.moves(node, &mut self.found, budget)?;
        let (first, count) = (self.kept.graph.edge_count(), self.found.len());
        if first + count >= u32::MAX as usize {
            return Err(Error::of_kind(Kind::Memory, "the limit on the number of stored moves was reached"));
        } else if first + count > self.kept.graph.capacity().1 {
            budget.reserve(2 * (first + count) * size_of::<Edge<Weight>>())?;
        }
        self.kept.grow_to(self.nodes());
        let total = ln_sum(self.found.iter().map(|it| it.1));
        for &(to, ln) in &self.found {
            let ln = ln - total;
            let weight = Weight { cost: cost_of(ln.max(LEAST_LN)) as i64, chance: Real::chance(ln) };
            self.kept.graph.add_edge(node.into(), to.into(), weight);
        }
        self.kept.mark_expanded(node, first);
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
        self.known_arrivals(node).try_for_each(each)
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
