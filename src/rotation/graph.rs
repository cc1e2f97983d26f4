//! The automaton crossed with the phases, and walks in that graph.

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Shape;
use super::automaton::{Automaton, Edge};
use super::rule::Rule;
use crate::budget::Budget;
use crate::error::{Error, Result};

const MOST_ARCS: usize = 2_000_000;

/// An edge of the automaton, taken at one phase.
#[derive(Clone, Copy)]
pub(super) struct Arc<'a> {
    pub from: usize,
    pub to: usize,
    pub phase: usize,
    pub edge: &'a Edge,
}

pub(super) struct Graph<'a> {
    pub nodes: usize,
    /// Ordered by phase.
    pub arcs: Vec<Arc<'a>>,
}

impl<'a> Graph<'a> {
    /// Leaves out the arcs whose symbol is counted 0 times at their phase.
    pub fn new(automaton: &'a Automaton, rules: &[Rule], shape: Shape, budget: &Budget) -> Result<Self> {
        let arcs = automaton.edges.len().saturating_mul(shape.period);
        if arcs > MOST_ARCS {
            return Err(Error::new(format_args!(
                "the rules need more than the limit of {MOST_ARCS} transitions"
            )));
        }
        budget.reserve(arcs * 4 * size_of::<Arc>())?;
        let banned = rules.iter().filter_map(|rule| match *rule {
            Rule::Count { phase, symbol, most: 0, .. } => Some((phase, symbol)),
            _ => None,
        });
        let banned: foldhash::HashSet<_> = banned.collect();
        let node = |phase: usize, state: usize| phase % shape.period * automaton.states + state;
        let arcs = (0..shape.period).flat_map(|phase| {
            let arc = move |edge: &'a Edge| Arc {
                from: node(phase, edge.from),
                to: node(phase + 1, edge.to),
                phase,
                edge,
            };
            automaton.edges.iter().map(arc)
        });
        let arcs = arcs.filter(|arc| !banned.contains(&(arc.phase, arc.edge.symbol))).collect();
        Ok(Self { nodes: shape.period * automaton.states, arcs })
    }

    /// The strongly connected parts that the kept arcs form. A closed walk stays within one.
    pub fn parts(&self, keep: impl Fn(usize) -> bool) -> Vec<Self> {
        let kept = || self.arcs.iter().enumerate().filter(|&(index, _)| keep(index)).map(|(_, &arc)| arc);
        let part = strong_parts(self.nodes, kept().map(|arc| (arc.from, arc.to)));
        let inner = kept().filter(|arc| part[arc.from] == part[arc.to]);
        let parts = grouped(inner.map(|arc| (part[arc.from], arc)));
        parts.into_values().map(|arcs| Self { nodes: self.nodes, arcs }).collect()
    }

    /// The indexes of the arcs that pass a test.
    pub fn select(&self, test: impl Fn(&Arc) -> bool) -> Vec<usize> {
        (0..self.arcs.len()).filter(|&index| test(&self.arcs[index])).collect()
    }

    /// The symbols along an Euler tour, from phase 0, of a connected flow (Hierholzer's method).
    pub fn tour(&self, mut flow: Vec<usize>, budget: &Budget) -> Result<Vec<usize>> {
        let length = flow.iter().sum::<usize>();
        budget.reserve(length.saturating_mul(3 * size_of::<usize>()))?;
        let used = (0..flow.len()).filter(|&arc| flow[arc] > 0);
        let Some(mut node) = used.clone().next().map(|arc| self.arcs[arc].from) else {
            return Ok(Vec::new());
        };
        let mut exits = vec![std::collections::VecDeque::new(); self.nodes];
        used.for_each(|arc| exits[self.arcs[arc].from].push_back(arc));
        let (mut path, mut symbols) = (Vec::new(), Vec::with_capacity(length));
        loop {
            budget.tick(4)?;
            if let Some(arc) = exits[node].pop_front() {
                flow[arc] -= 1;
                // Taking the exits in turn mixes the kinds of lap, rather than bunching each kind.
                if flow[arc] > 0 {
                    exits[node].push_back(arc);
                }
                path.push(arc);
                node = self.arcs[arc].to;
            } else if let Some(arc) = path.pop() {
                symbols.push(self.arcs[arc].edge.symbol);
                node = self.arcs[arc].from;
            } else {
                symbols.reverse();
                return Ok(symbols);
            }
        }
    }
}

/// For each node, the number of its strongly connected component.
pub(super) fn strong_parts(nodes: usize, arcs: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let graph = DiGraph::<(), (), usize>::from_edges(arcs);
    let mut part = vec![usize::MAX; nodes];
    for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|node| part[node.index()] = number);
    }
    part
}

pub(super) fn grouped<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
