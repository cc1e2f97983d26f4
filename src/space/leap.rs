//! Crossing a huge gap by repeated squaring.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::algebra::{Algebra, Layer, Tally};
use super::explorer::Explorer;
use crate::budget::Budget;
use crate::chain::{Digraph, Gap};
use crate::error::Result;
use crate::set::StateSet;

/// All that some states lead to, numbered afresh from those states on.
pub(super) struct Part {
    pub graph: DiGraph<(), i64>,
    /// The explorer's number for each node.
    pub nodes: Vec<u32>,
}

impl Part {
    /// Keeps to the `useful` states, if those are known.
    /// `None` if it holds a state that the explorer has not met, since there may be no end of those.
    pub fn around(
        explorer: &mut Explorer,
        from: impl Iterator<Item = u32>,
        useful: Option<&StateSet>,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let mut part = Self { graph: DiGraph::new(), nodes: Vec::new() };
        let mut locals = vec![None; explorer.states.len()];
        let mut local = |part: &mut Self, node: u32| {
            Some(*locals.get_mut(node as usize)?.get_or_insert_with(|| {
                part.nodes.push(node);
                part.graph.add_node(())
            }))
        };
        from.for_each(|node| _ = local(&mut part, node));
        let mut done = 0;
        while let Some(&node) = part.nodes.get(done as usize) {
            explorer.expand(node, budget)?;
            for edge in explorer.edges(node).unwrap_or_default() {
                budget.tick(4)?;
                if useful.is_some_and(|useful| !useful.contains(edge.target().index())) {
                    continue;
                }
                let Some(to) = local(&mut part, edge.target().index() as u32) else { return Ok(None) };
                part.graph.add_edge(done.into(), to, edge.weight);
            }
            done += 1;
        }
        Ok(Some(part))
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

/// A linear map that stands for 1 move at first, and for twice as many after each squaring.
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

/// For each node, the layer that it leads to.
struct Matrix<'b, A: Algebra> {
    algebra: A,
    rows: Vec<Layer<A::Value>>,
    tally: Tally<A>,
    budget: &'b Budget,
}

impl<A: Algebra> Squaring for Matrix<'_, A> {
    type Vector = Layer<A::Value>;

    fn square(&mut self) -> Result<()> {
        let rows = (0..self.rows.len()).map(|row| self.apply(&self.rows[row].clone()));
        self.rows = rows.collect::<Result<_>>()?;
        Ok(())
    }

    fn apply(&mut self, vector: &Self::Vector) -> Result<Self::Vector> {
        for (node, first) in vector {
            for (to, then) in &self.rows[*node as usize] {
                self.tally.add(*to, &self.algebra.times(first, then, self.budget)?, 0, self.budget)?;
            }
        }
        Ok(self.tally.take(Vec::new()))
    }

    fn sum(&mut self, a: &Self::Vector, b: &Self::Vector) -> Result<Self::Vector> {
        a.iter().chain(b).try_for_each(|(node, value)| self.tally.add(*node, value, 0, self.budget))?;
        Ok(self.tally.take(Vec::new()))
    }
}

pub(super) fn by_matrix_powers<A: Algebra>(
    algebra: A,
    part: &Part,
    from: Layer<A::Value>,
    gap: Gap,
    budget: &Budget,
) -> Result<Layer<A::Value>> {
    let mut matrix = Matrix { algebra, rows: Vec::new(), tally: Tally::new(algebra), budget };
    for node in part.graph.node_indices() {
        for edge in part.graph.edges(node) {
            matrix.tally.add(edge.target().index() as u32, &algebra.start(), *edge.weight(), budget)?;
        }
        matrix.rows.push(matrix.tally.take(Vec::new()));
    }
    matrix.across(gap, from)
}

pub(super) fn power<A: Algebra>(
    algebra: A,
    base: A::Value,
    exponent: u64,
    budget: &Budget,
) -> Result<A::Value> {
    (0..u64::BITS).rev().try_fold(algebra.start(), |power, bit| {
        let square = algebra.times(&power, &power, budget)?;
        if exponent >> bit & 1 == 1 { algebra.times(&square, &base, budget) } else { Ok(square) }
    })
}
