//! Carrying a layer's values over one arc: the one method of a pass that a graph may want to replace.

use petgraph::Direction::{self, Incoming, Outgoing};

use super::graph::Layered;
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
            graph.departures(joint, node, budget, |link| {
                find(&later, link.node)
                    .map_or(budget.tick(4), |value| sums.add(node, value, link.weight, budget))
            })?;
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
