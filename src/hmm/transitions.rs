//! The transition matrix as a graph for the sweep. It has the moves of the states that have been met so far.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::Edge;

use super::model::Hmm;
use super::semirings::{ln_sum, weight_of};
use super::steady::SteadyMoves;
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::set::StateSet;
use crate::sweep::gap::Gap;
use crate::sweep::graph::{Digraph, Joint, Layered, Link, Weight};
use crate::sweep::kept::KeptMoves;
use crate::sweep::layer::{Accumulator, Layer};
use crate::sweep::semiring::Semiring;
use crate::sweep::step::{Carries, Hop, step_by_arcs};

pub(super) struct Transitions<'h> {
    pub hmm: &'h mut dyn Hmm,
    kept: KeptMoves<Weight>,
    steady: SteadyMoves,
    found: Vec<(u32, f64)>,
    /// Whether some state that has been met has no move, and whether some has several.
    pub has_dead_end: bool,
    has_forks: bool,
}

impl<'h> Transitions<'h> {
    pub fn new(hmm: &'h mut dyn Hmm) -> Self {
        Self {
            hmm,
            kept: KeptMoves::new(),
            steady: SteadyMoves::default(),
            found: Vec::new(),
            has_dead_end: false,
            has_forks: false,
        }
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
        self.hmm.moves(node, &mut self.found, budget)?;
        let (first, count) = (self.kept.graph.edge_count(), self.found.len());
        if first + count >= u32::MAX as usize {
            return Err(Error::of_kind(Kind::Memory, "the limit on the number of stored moves was reached"));
        } else if first + count > self.kept.graph.capacity().1 {
            budget.reserve(2 * (first + count) * size_of::<Edge<Weight>>())?;
        }
        self.kept.grow_to(self.nodes());
        let total = ln_sum(self.found.iter().map(|it| it.1));
        for &(to, ln) in &self.found {
            self.kept.graph.add_edge(node.into(), to.into(), weight_of(ln - total));
        }
        self.kept.mark_expanded(node, first);
        self.has_dead_end |= count == 0;
        self.has_forks |= count > 1;
        budget.tick(20 * count)
    }
}

impl Digraph for Transitions<'_> {
    #[inline]
    fn nodes(&self) -> usize {
        self.hmm.states(0)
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

impl Layered for Transitions<'_> {
    fn layers(&self) -> usize {
        self.hmm.steps()
    }

    #[inline]
    fn joint(&self, joint: usize) -> Joint {
        match self.hmm.gaps(joint) {
            gaps if matches!(gaps[..], [Gap { min: 1, max: 1 }]) => Joint::Arc,
            gaps if matches!(gaps[..], [Gap { max: 0, .. }]) => Joint::none(),
            gaps => Joint::Gaps(gaps),
        }
    }

    fn sources(&mut self, budget: &Budget) -> Result<StateSet> {
        self.found.clear();
        self.hmm.starts(&mut self.found, budget)?;
        Ok(StateSet::of(self.nodes(), self.found.iter().map(|start| start.0 as usize)))
    }

    fn admits(&mut self, layer: usize, node: u32, budget: &Budget) -> Result<bool> {
        let mut ln = [0.0];
        self.hmm.weigh(layer, &[node], &mut ln, budget).map(|()| ln[0] > f64::NEG_INFINITY)
    }
}

impl<S: Semiring> Carries<S> for Transitions<'_> {
    /// Takes the steady step between two looks where that applies, and now and then tests whether it does.
    #[inline]
    fn step(
        &mut self,
        hop: Hop,
        from: &Layer<S::Value>,
        sums: &mut Accumulator<S>,
        budget: &Budget,
    ) -> Result<Layer<S::Value>> {
        if hop.is_in_gap || hop.direction != Outgoing {
            return step_by_arcs(self, hop, from, sums, budget);
        } else if self.steady.suits(from) {
            return self.steady.step(from, sums, budget);
        }
        let next = step_by_arcs(self, hop, from, sums, budget)?;
        let is_back = |entry: &(u32, _)| sums.position(entry.0, &next).is_some();
        let is_due = hop.joint % budget.params().hmm_steady_every == 2;
        if is_due && from.len() == next.len() && from.iter().all(is_back) {
            self.steady = SteadyMoves::new(&self.kept, &next, sums, budget)?;
        }
        Ok(next)
    }

    fn has_forks(&self) -> bool {
        self.has_forks
    }
}
