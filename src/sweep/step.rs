//! Carrying a layer's values over one arc: the one method of a pass that a graph may want to replace.

use petgraph::Direction::{self, Incoming, Outgoing};

use super::graph::{Digraph, Layered};
use super::layer::{Accumulator, Layer, find, sorted};
use super::semiring::Semiring;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// Which arcs a layer is carried over, and what the pass needs of the result.
#[derive(Clone, Copy)]
pub(crate) struct Hop<'a> {
    pub joint: usize,
    pub direction: Direction,
    /// The only nodes on the other side that matter, if they are known.
    pub wanted: Option<&'a StateSet>,
    pub numbering: Numbering,
    pub is_in_gap: bool,
}

/// How long the nodes must keep their numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbering {
    /// Only those of the new layer are read again, so the graph may forget the others.
    Passing,
    Kept,
    /// Their arcs will be followed again too.
    Retraced,
}

pub(crate) trait Carries<S: Semiring>: Layered + Sized {
    /// The layer one arc on. Within a gap, it must be the last that was taken from `sums`.
    fn step(
        &mut self,
        hop: Hop,
        from: &Layer<S::Value>,
        sums: &mut Accumulator<S>,
        budget: &Budget,
    ) -> Result<Layer<S::Value>> {
        step_by_arcs(self, hop, from, sums, budget)
    }

    /// Whether it has stopped forgetting nodes, so that two layers of a gap can be compared.
    fn is_settled(&self) -> bool {
        true
    }

    /// Whether some node may have several arcs. If none has, powers of the graph are no larger than it is.
    fn has_forks(&self) -> bool {
        true
    }
}

/// One node's value in a backward pass: the sum over its arcs to the nodes that have a `later` value.
#[inline]
pub(crate) fn pull<'v, S: Semiring<Value: 'v>>(
    graph: &mut impl Digraph,
    semiring: S,
    (joint, node): (usize, u32),
    later: impl Fn(u32) -> Option<&'v S::Value>,
    budget: &Budget,
) -> Result<Option<S::Value>> {
    let (mut total, mut work) = (None, 0);
    graph.departures(joint, node, budget, |link| {
        work += later(link.node).map_or(4, |value| {
            match &mut total {
                Some(total) => semiring.add(total, value, link.weight),
                None => total = Some(semiring.extended(value, link.weight)),
            }
            1 + semiring.bits(value) as usize / 64
        });
        Ok(())
    })?;
    budget.tick(work).map(|()| total)
}

/// The general step, which follows each arc in turn.
#[inline]
pub(crate) fn step_by_arcs<S: Semiring>(
    graph: &mut impl Layered,
    Hop { joint, direction, wanted, .. }: Hop,
    from: &Layer<S::Value>,
    sums: &mut Accumulator<S>,
    budget: &Budget,
) -> Result<Layer<S::Value>> {
    // Pulling the values spares a graph from knowing the arcs into a node.
    if let (Incoming, Some(wanted)) = (direction, wanted) {
        let later = sorted(from.clone());
        for node in wanted.iter().map(|node| node as u32) {
            if let Some(total) = pull(graph, sums.semiring, (joint, node), |to| find(&later, to), budget)? {
                sums.insert(node, total, budget)?;
            }
        }
        return Ok(sums.take());
    }
    for (node, value) in from {
        if direction == Outgoing {
            graph.expand(*node, budget)?;
        }
        graph.links((joint, direction), *node, budget, |link| {
            sums.add(link.node, value, link.weight, budget)
        })?;
    }
    Ok(sums.take())
}
