//! Reachability across a gap: step by step, by the period of the sets (Brent, 1980), or by powers of the adjacency
//! matrix.

use petgraph::Direction::{self, Incoming};

use super::gap::Gap;
use super::graph::Digraph;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::{StateSet, ones};

/// Computes images on one graph, and keeps what speeds up the next.
#[derive(Default)]
pub(crate) struct Walker {
    /// For each node, the last round in which it was met.
    met: Vec<u64>,
    round: u64,
    /// Nodes stepped over so far. Powers are built once that has cost about as much as they would.
    stepped: usize,
    /// For each direction, the relations of 1, 2, 4, … steps.
    powers: [Vec<BitMatrix>; 2],
    /// The size of the graph for which the powers hold.
    powers_of: (usize, usize),
}

/// For each node, the words of its image that are not zero, with their indexes.
struct BitMatrix(Vec<Box<[(u32, u64)]>>);

impl BitMatrix {
    fn new(nodes: usize, mut row: impl FnMut(usize, &mut [u64]) -> Result<()>) -> Result<Self> {
        let mut words = vec![0; nodes.div_ceil(64)];
        let rows = (0..nodes).map(|node| {
            words.fill(0);
            row(node, &mut words)?;
            Ok((0..).zip(words.iter().copied()).filter(|&(_, word)| word != 0).collect())
        });
        rows.collect::<Result<_>>().map(Self)
    }

    fn apply(&self, from: impl Iterator<Item = (u32, u64)>, into: &mut [u64], budget: &Budget) -> Result<()> {
        let mut work = into.len();
        for (index, word) in from {
            for row in ones(word).map(|bit| &self.0[index as usize * 64 + bit]) {
                row.iter().for_each(|&(index, word)| into[index as usize] |= word);
                work += row.len();
            }
        }
        budget.tick(work)
    }
}

impl Walker {
    /// The nodes that the gap leads to or comes from, by the arcs of a joint.
    pub fn image(
        &mut self,
        graph: &mut impl Digraph,
        from: &StateSet,
        gap: Gap,
        way: (usize, Direction),
        budget: &Budget,
    ) -> Result<StateSet> {
        let from = from.iter().map(|node| node as u32).collect();
        let mut reached = self.advance(graph, from, gap.min, way, budget)?;

        // The optional steps are a breadth-first search, in which each node is met once.
        self.round += 1;
        self.met.resize(graph.nodes(), 0);
        reached.iter().for_each(|&node| self.met[node as usize] = self.round);
        let mut done = 0;
        for _ in gap.min..gap.max {
            let layer = done..reached.len();
            if layer.is_empty() {
                break;
            }
            done = layer.end;
            for index in layer {
                self.visit(graph, reached[index], way, &mut reached, budget)?;
            }
        }
        Ok(StateSet::of(graph.nodes(), reached.into_iter().map(|node| node as usize)))
    }

    /// Appends the node's neighbours that this round has not met.
    #[inline]
    fn visit(
        &mut self,
        graph: &mut impl Digraph,
        node: u32,
        way: (usize, Direction),
        found: &mut Vec<u32>,
        budget: &Budget,
    ) -> Result<()> {
        if way.1 != Incoming {
            graph.expand(node, budget)?;
        }
        if self.met.len() < graph.nodes() {
            self.met.resize(graph.nodes(), 0);
        }
        let mut work = 1;
        graph.links(way, node, budget, |link| {
            if std::mem::replace(&mut self.met[link.node as usize], self.round) != self.round {
                found.push(link.node);
            }
            work += 1;
            Ok(())
        })?;
        budget.tick(work)
    }

    /// The nodes exactly `steps` away.
    fn advance(
        &mut self,
        graph: &mut impl Digraph,
        mut layer: Vec<u32>,
        steps: u64,
        way: (usize, Direction),
        budget: &Budget,
    ) -> Result<Vec<u32>> {
        // Brent's cycle finding: each layer is compared with the last one saved at a power of two.
        let (mut saved, mut saved_at) = (layer.clone(), 0);
        let (mut next, mut taken, mut left) = (Vec::new(), 0u64, steps);
        while left > 0 && !layer.is_empty() {
            let nodes = graph.nodes();
            // After as many steps as there are nodes, all that the layer can reach has its edges.
            let edges_known = way.1 == Incoming || graph.unexpanded() == 0 || taken >= nodes as u64;
            if edges_known
                && nodes <= budget.params().sweep_power_states
                && left > 2
                && self.stepped > nodes * nodes / 16
            {
                return self.leap(graph, &layer, left, way, budget);
            }
            self.round += 1;
            self.stepped += layer.len();
            next.clear();
            for &node in &layer {
                self.visit(graph, node, way, &mut next, budget)?;
            }
            std::mem::swap(&mut layer, &mut next);
            (taken, left) = (taken + 1, left - 1);
            if saved.len() == layer.len() && saved.iter().all(|&node| self.met[node as usize] == self.round) {
                left %= taken - saved_at;
            } else if taken.is_power_of_two() {
                saved.clone_from(&layer);
                saved_at = taken;
            }
        }
        Ok(layer)
    }

    fn leap(
        &mut self,
        graph: &mut impl Digraph,
        layer: &[u32],
        steps: u64,
        way: (usize, Direction),
        budget: &Budget,
    ) -> Result<Vec<u32>> {
        let nodes = graph.nodes();
        if self.powers_of != (nodes, graph.unexpanded()) {
            (self.powers, self.powers_of) = (Default::default(), (nodes, graph.unexpanded()));
        }
        let powers = &mut self.powers[way.1.index()];
        while powers.len() <= steps.ilog2() as usize {
            let power = BitMatrix::new(nodes, |node, row| match powers.last() {
                Some(half) => half.apply(half.0[node].iter().copied(), row, budget),
                None => graph.links(way, node as u32, budget, |link| {
                    row[link.node as usize / 64] |= 1 << (link.node % 64);
                    Ok(())
                }),
            })?;
            powers.push(power);
        }
        let mut words = StateSet::of(nodes, layer.iter().map(|&node| node as usize)).words().to_vec();
        for bit in ones(steps) {
            let mut image = vec![0; words.len()];
            powers[bit].apply((0..).zip(words), &mut image, budget)?;
            words = image;
        }
        Ok(StateSet::from_words(words, nodes).iter().map(|node| node as u32).collect())
    }
}
