//! One move as a product with a matrix in compressed sparse rows. That applies while the move leads from a layer's
//! states to the same states, as it mostly does.

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::sweep::graph::Weight;
use crate::sweep::kept::KeptMoves;
use crate::sweep::layer::{Accumulator, Layer};
use crate::sweep::semiring::Semiring;

/// For each state of a layer, the moves into it, by the places in the layer that they come from.
#[derive(Default)]
pub(super) struct SteadyMoves {
    nodes: Vec<u32>,
    ends: Vec<usize>,
    arcs: Vec<(u32, Weight)>,
}

impl SteadyMoves {
    /// `sums` has just given `layer` as where the same states, in another order, lead.
    pub fn new<S: Semiring>(
        kept: &KeptMoves<Weight>,
        layer: &Layer<S::Value>,
        sums: &Accumulator<S>,
        budget: &Budget,
    ) -> Result<Self> {
        let edges = |node: u32| kept.edges(node).unwrap_or_default();
        let count: usize = layer.iter().map(|entry| edges(entry.0).len()).sum();
        budget.reserve(2 * count * size_of::<(usize, u32, Weight)>())?;
        let mut arcs = Vec::with_capacity(count);
        for (from, entry) in (0..).zip(layer) {
            let place = |to: usize| sums.position(to as u32, layer);
            arcs.extend(
                edges(entry.0).iter().filter_map(|it| Some((place(it.target().index())?, from, it.weight))),
            );
        }
        arcs.sort_by_key(|arc| arc.0);
        budget.tick(10 * count)?;
        Ok(Self {
            nodes: layer.iter().map(|entry| entry.0).collect(),
            ends: (0..layer.len()).map(|to| arcs.partition_point(|arc| arc.0 <= to)).collect(),
            arcs: arcs.into_iter().map(|(_, from, weight)| (from, weight)).collect(),
        })
    }

    #[inline]
    pub fn suits<V>(&self, layer: &Layer<V>) -> bool {
        self.nodes.len() == layer.len() && self.nodes.iter().zip(layer).all(|(node, entry)| *node == entry.0)
    }

    #[inline]
    pub fn step<S: Semiring>(
        &self,
        from: &Layer<S::Value>,
        sums: &mut Accumulator<S>,
        budget: &Budget,
    ) -> Result<Layer<S::Value>> {
        let (semiring, mut to, mut start) = (sums.semiring, sums.take(), 0);
        to.extend(self.nodes.iter().zip(&self.ends).map(|(&node, &end)| {
            let (first, others) = (self.arcs[start], &self.arcs[start + 1..end]);
            let mut total = semiring.extended(&from[first.0 as usize].1, first.1);
            others
                .iter()
                .for_each(|&(place, weight)| semiring.add(&mut total, &from[place as usize].1, weight));
            start = end;
            (node, total)
        }));
        let words = from.first().map_or(1, |entry| 1 + semiring.bits(&entry.1) as usize / 64);
        budget.tick(words * self.arcs.len()).map(|()| to)
    }
}
