//! The part of a space that has been met so far: its states and, where they are kept, its moves.

use std::ops::Range;

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, Edge, Node};
use petgraph::visit::EdgeRef;

use super::schedule::Test;
use super::states::{MOST_INDEXES, States, make_room, too_many};
use super::{Space, Successors};
use crate::budget::Budget;
use crate::chain::Digraph;
use crate::error::Result;
use crate::solver::Run;

const UNEXPANDED: Range<u32> = u32::MAX..u32::MAX;

/// A run in numbers.
#[derive(Default)]
pub(super) struct Path {
    pub nodes: Vec<u32>,
    /// For each node but the last, which of its moves is made.
    pub moves: Vec<usize>,
    pub gaps: Vec<u64>,
}

pub(super) struct Explorer<'a> {
    pub space: Box<dyn Space + 'a>,
    pub states: States,
    /// Even the start states that an opening look rules out are wanted, to explain why it does.
    pub lists_all_starts: bool,
    /// Edges carry costs. Nodes are numbered as the states are, but may lag behind them.
    graph: DiGraph<(), i64>,
    /// For each node, its edges, which are added together and in the order of its moves.
    spans: Vec<Range<u32>>,
    expanded: usize,
    found: Successors,
}

impl<'a> Explorer<'a> {
    pub fn new(space: Box<dyn Space + 'a>) -> Self {
        let (states, found) = (States::new(space.words()), Successors::new(space.words()));
        Self {
            space,
            states,
            lists_all_starts: false,
            graph: DiGraph::new(),
            spans: Vec::new(),
            expanded: 0,
            found,
        }
    }

    pub fn clear(&mut self) {
        self.states = States::new(self.space.words());
        self.forget_moves();
    }

    pub fn forget_moves(&mut self) {
        (self.graph, self.spans, self.expanded) = Default::default();
    }

    pub fn name(&self, node: u32) -> String {
        self.space.name(self.states.get(node))
    }

    #[inline]
    pub fn passes(&mut self, test: Test, node: u32, budget: &Budget) -> Result<bool> {
        match test {
            Test::Look(look) => self.space.fits(look, self.states.get(node), budget),
            Test::Unobserved => Ok(true),
            Test::Goal => self.space.is_goal(self.states.get(node), budget),
        }
    }

    /// The start states, each once.
    pub fn starts(&mut self, budget: &Budget) -> Result<Vec<u32>> {
        budget.reached(self.states.len(), "states found, and the start states are being listed");
        let mut found = Successors::new(self.space.words());
        if self.lists_all_starts {
            self.space.starts(&mut found, budget)?;
        } else {
            found = Successors::observed_starts(&mut *self.space, budget)?;
        }
        budget.reserve(found.costs.len() * size_of::<u32>())?;
        let mut nodes = Vec::with_capacity(found.costs.len());
        for (state, _) in found.iter() {
            nodes.push(self.states.intern(state, budget)?);
        }
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }

    /// Makes a node's moves without keeping them, and reports the target and the cost of each.
    /// The node is one of `numbering`, if that is given.
    #[inline]
    pub fn follow(
        &mut self,
        (node, numbering): (u32, Option<&States>),
        budget: &Budget,
        mut each: impl FnMut(u32, i64) -> Result<()>,
    ) -> Result<()> {
        budget.tick(4)?;
        self.space.moves(numbering.unwrap_or(&self.states).get(node), self.found.cleared(), budget)?;
        for (state, cost) in self.found.iter() {
            each(self.states.intern(state, budget)?, cost)?;
        }
        Ok(())
    }

    /// The kept moves of a node, if it has been expanded.
    #[inline]
    pub fn edges(&self, node: u32) -> Option<&[Edge<i64>]> {
        let span = self.spans.get(node as usize)?;
        self.graph.raw_edges().get(span.start as usize..span.end as usize)
    }

    /// The kept moves into a node: from where, which move of that node, and at what cost.
    pub fn arrivals(&self, node: u32) -> impl Iterator<Item = (u32, usize, i64)> {
        self.graph.edges_directed(node.into(), Incoming).map(|edge| {
            let from = edge.source().index();
            (from as u32, edge.id().index() - self.spans[from].start as usize, *edge.weight())
        })
    }

    /// Gives every state a node in the graph.
    pub fn add_nodes(&mut self, budget: &Budget) -> Result<()> {
        let missing = self.states.len() - self.spans.len();
        if self.graph.capacity().0 < self.states.len() {
            let extra = missing.max(self.spans.len() / 2);
            budget.reserve((self.spans.len() + extra) * size_of::<Node<()>>())?;
            self.graph.reserve_exact_nodes(extra);
        }
        make_room(&mut self.spans, missing, budget)?;
        self.spans.resize(self.states.len(), UNEXPANDED);
        (0..missing).for_each(|_| _ = self.graph.add_node(()));
        Ok(())
    }

    #[inline(never)]
    fn add_edges(&mut self, node: u32, budget: &Budget) -> Result<()> {
        budget.reached(self.states.len(), "states found");
        self.space.moves(self.states.get(node), self.found.cleared(), budget)?;
        let (first, count) = (self.graph.edge_count(), self.found.costs.len());
        if first + count > MOST_INDEXES {
            return Err(too_many("moves"));
        }
        if first + count > self.graph.capacity().1 {
            let extra = count.max(first / 2);
            budget.reserve((first + extra) * size_of::<Edge<i64>>())?;
            self.graph.reserve_exact_edges(extra);
        }
        let found = std::mem::replace(&mut self.found, Successors::new(0));
        let added = self.add_nodes(budget).and_then(|()| {
            found.iter().try_for_each(|(state, cost)| {
                let to = self.states.intern(state, budget)?;
                self.add_nodes(budget)?;
                self.graph.add_edge(node.into(), to.into(), cost);
                Ok(())
            })
        });
        self.found = found;
        added?;
        self.spans[node as usize] = first as u32..(first + count) as u32;
        self.expanded += 1;
        Ok(())
    }

    /// The path through these nodes that takes, from each to the next, the move with the least `sign * cost`.
    pub fn connect(&mut self, nodes: Vec<u32>, sign: i128, budget: &Budget) -> Result<Path> {
        let mut moves = Vec::with_capacity(nodes.len());
        for pair in nodes.windows(2) {
            self.space.moves(self.states.get(pair[0]), self.found.cleared(), budget)?;
            let leading =
                self.found.iter().enumerate().filter(|(_, (to, _))| *to == self.states.get(pair[1]));
            moves.extend(
                leading.min_by_key(|&(_, (_, cost))| sign * i128::from(cost)).map(|(index, _)| index),
            );
        }
        Ok(Path { nodes, moves, gaps: Vec::new() })
    }

    /// Puts a path into the problem's words.
    pub fn describe(&mut self, path: Path, budget: &Budget) -> Result<Run> {
        let mut run = Run { moves: Vec::new(), states: Vec::new(), gaps: path.gaps };
        for (at, &node) in path.nodes.iter().enumerate() {
            let name = self.name(node);
            budget.tick(100 + name.len())?;
            run.states.push(name);
            if let Some(&index) = path.moves.get(at) {
                run.moves.push(self.space.move_name(self.states.get(node), index, budget)?);
            }
        }
        Ok(run)
    }
}

impl Digraph for Explorer<'_> {
    type Edge = i64;

    fn graph(&self) -> &DiGraph<(), i64> {
        &self.graph
    }

    #[inline]
    fn expand(&mut self, node: u32, budget: &Budget) -> Result<()> {
        if self.edges(node).is_some() { Ok(()) } else { self.add_edges(node, budget) }
    }

    fn is_complete(&self) -> bool {
        self.expanded == self.states.len()
    }
}
