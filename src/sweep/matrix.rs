//! Crosses a huge gap by powers of the transfer matrix, which repeated squaring gives.

use petgraph::Direction::{self, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::gap::Gap;
use super::graph::{Digraph, Weight};
use super::layer::{Accumulator, Layer};
use super::semiring::Semiring;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// All that some nodes lead to, numbered afresh from those nodes on.
pub(crate) struct Subgraph {
    pub graph: DiGraph<(), Weight>,
    /// The whole graph's number for each node.
    pub nodes: Vec<u32>,
}

impl Subgraph {
    /// Keeps to the `useful` nodes, if those are known.
    /// `None` if it holds a node that the graph has not met, since there may be no end of those.
    pub fn around(
        whole: &mut impl Digraph,
        way: (usize, Direction),
        from: impl Iterator<Item = u32>,
        useful: Option<&StateSet>,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let mut part = Self { graph: DiGraph::new(), nodes: Vec::new() };
        let mut locals = vec![None; whole.nodes()];
        let mut local = |part: &mut Self, node: u32| {
            Some(*locals.get_mut(node as usize)?.get_or_insert_with(|| {
                part.nodes.push(node);
                part.graph.add_node(())
            }))
        };
        from.for_each(|node| _ = local(&mut part, node));
        let (mut done, mut is_closed) = (0, true);
        while is_closed && let Some(&node) = part.nodes.get(done as usize) {
            if way.1 == Outgoing {
                whole.expand(node, budget)?;
            }
            whole.links(way, node, budget, |link| {
                if useful.is_none_or(|useful| useful.contains(link.node as usize)) {
                    let to = local(&mut part, link.node);
                    is_closed &= to.map(|to| part.graph.add_edge(done.into(), to, link.weight)).is_some();
                }
                budget.tick(4)
            })?;
            done += 1;
        }
        Ok(is_closed.then_some(part))
    }

    /// Whether some node lies on two cycles, so that the number of walks grows exponentially.
    pub fn has_crossing_cycles(&self) -> bool {
        let mut component_of = vec![0; self.nodes.len()];
        for (component, nodes) in kosaraju_scc(&self.graph).iter().enumerate() {
            nodes.iter().for_each(|node| component_of[node.index()] = component);
        }
        self.graph.node_indices().any(|node| {
            let stays = |next: &NodeIndex| component_of[next.index()] == component_of[node.index()];
            self.graph.neighbors(node).filter(stays).count() > 1
        })
    }
}

/// A linear map that stands for 1 arc at first, and for twice as many after each squaring.
pub(super) trait Squaring {
    type Vector: Clone;

    fn square(&mut self) -> Result<()>;
    fn apply(&mut self, vector: &Self::Vector) -> Result<Self::Vector>;
    fn sum(&mut self, a: &Self::Vector, b: &Self::Vector) -> Result<Self::Vector>;

    /// The sum of the vector's images after each of the gap's lengths.
    ///
    /// At bit `j`, `block` sums over 2^j consecutive lengths, and `total` over as many as the lower
    /// bits of their number say. The bits of the minimum shift both along.
    fn across(&mut self, gap: Gap, vector: Self::Vector) -> Result<Self::Vector> {
        let (mut shift, mut lengths) = (gap.min, u128::from(gap.max - gap.min) + 1);
        let (mut block, mut total) = (vector, None);
        loop {
            if lengths & 1 == 1 {
                total = Some(match &total {
                    Some(total) => self.apply(total).and_then(|later| self.sum(&block, &later))?,
                    None => block.clone(),
                });
            }
            if lengths > 1 {
                block = self.apply(&block).and_then(|later| self.sum(&block, &later))?;
            }
            if shift & 1 == 1 {
                total = total.map(|total| self.apply(&total)).transpose()?;
                if lengths > 1 {
                    block = self.apply(&block)?;
                }
            }
            (shift, lengths) = (shift >> 1, lengths >> 1);
            if shift == 0 && lengths == 0 {
                return Ok(total.unwrap_or(block));
            }
            self.square()?;
        }
    }
}

/// A sparse matrix over a semiring. Each node's row is the layer that the node leads to.
struct Matrix<'b, S: Semiring> {
    semiring: S,
    rows: Vec<Layer<S::Value>>,
    sums: Accumulator<S>,
    budget: &'b Budget,
}

impl<S: Semiring> Squaring for Matrix<'_, S> {
    type Vector = Layer<S::Value>;

    fn square(&mut self) -> Result<()> {
        let rows = (0..self.rows.len()).map(|row| self.apply(&self.rows[row].clone()));
        self.rows = rows.collect::<Result<_>>()?;
        Ok(())
    }

    fn apply(&mut self, vector: &Self::Vector) -> Result<Self::Vector> {
        for (node, first) in vector {
            for (to, then) in &self.rows[*node as usize] {
                self.sums.add(
                    *to,
                    &self.semiring.times(first, then, self.budget)?,
                    Weight::NEUTRAL,
                    self.budget,
                )?;
            }
        }
        Ok(self.sums.take())
    }

    fn sum(&mut self, a: &Self::Vector, b: &Self::Vector) -> Result<Self::Vector> {
        a.iter()
            .chain(b)
            .try_for_each(|(node, value)| self.sums.add(*node, value, Weight::NEUTRAL, self.budget))?;
        Ok(self.sums.take())
    }
}

pub(super) fn by_matrix_powers<S: Semiring>(
    semiring: S,
    part: &Subgraph,
    from: Layer<S::Value>,
    gap: Gap,
    budget: &Budget,
) -> Result<Layer<S::Value>> {
    let mut matrix = Matrix { semiring, rows: Vec::new(), sums: Accumulator::new(semiring), budget };
    for node in part.graph.node_indices() {
        for edge in part.graph.edges(node) {
            matrix.sums.add(edge.target().index() as u32, &semiring.one(), *edge.weight(), budget)?;
        }
        matrix.rows.push(matrix.sums.take());
    }
    matrix.across(gap, from)
}
