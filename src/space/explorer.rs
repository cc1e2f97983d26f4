//! The part of a space that has been met so far: its states and, where they are kept, its moves.

use petgraph::Direction;
use petgraph::graph::{Edge, Node};

use super::definition::{Space, Successors};
use super::path::describe;
use super::states::{MOST_INDEXES, States, too_many};
use crate::answer::outcome::Run;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::sweep::graph::{Link, Weight};
use crate::sweep::kept::KeptMoves;
use crate::sweep::trellis::Trajectory;

pub(super) struct Explorer<'a> {
    pub space: Box<dyn Space + 'a>,
    pub states: States,
    /// Even the start states that an opening look rules out are wanted, to explain why it does.
    pub lists_all_starts: bool,
    /// Edges carry costs. Nodes are numbered as the states are, but may lag behind them.
    kept: KeptMoves<i64>,
    expanded: usize,
    pub found: Successors,
}

impl<'a> Explorer<'a> {
    pub fn new(space: Box<dyn Space + 'a>) -> Self {
        let (states, found) = (States::new(space.words()), Successors::new(space.words()));
        Self { space, states, lists_all_starts: false, kept: KeptMoves::new(), expanded: 0, found }
    }

    pub fn clear(&mut self) {
        self.states = States::new(self.space.words());
        self.forget_moves();
    }

    pub fn forget_moves(&mut self) {
        (self.kept, self.expanded) = (KeptMoves::new(), 0);
    }

    pub fn name(&self, node: u32) -> String {
        self.space.name(self.states.get(node))
    }

    /// The start states, each once.
    pub fn starts(&mut self, budget: &Budget) -> Result<Vec<u32>> {
        budget.reached(self.states.len(), "state found, and the start states are being listed");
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
        self.kept.edges(node)
    }

    /// All kept moves.
    pub fn all_edges(&self) -> &[Edge<i64>] {
        self.kept.graph.raw_edges()
    }

    /// The kept moves out of a node or into it, the latest first.
    #[inline]
    pub fn links(&self, node: u32, direction: Direction) -> impl Iterator<Item = Link> {
        self.kept.links(node, direction, |&cost| Weight::costing(cost))
    }

    /// Makes a node's moves and keeps them, unless that has been done.
    #[inline]
    pub fn expand(&mut self, node: u32, budget: &Budget) -> Result<()> {
        if self.edges(node).is_some() { Ok(()) } else { self.add_edges(node, budget) }
    }

    pub fn unexpanded(&self) -> usize {
        self.states.len().saturating_sub(self.expanded)
    }

    /// Gives every state a node in the graph.
    fn add_nodes(&mut self, budget: &Budget) -> Result<()> {
        let missing = self.states.len() - self.kept.spans.len();
        if self.kept.graph.capacity().0 < self.states.len() {
            let extra = missing.max(self.kept.spans.len() / 2);
            budget.reserve((self.kept.spans.len() + extra) * size_of::<Node<()>>())?;
            self.kept.graph.reserve_exact_nodes(extra);
        }
        make_room(&mut self.kept.spans, missing, budget)?;
        self.kept.grow_to(self.states.len());
        Ok(())
    }

    #[inline(never)]
    fn add_edges(&mut self, node: u32, budget: &Budget) -> Result<()> {
        budget.reached(self.states.len(), "state found");
        self.space.moves(self.states.get(node), self.found.cleared(), budget)?;
        let (first, count) = (self.kept.graph.edge_count(), self.found.costs.len());
        if first + count > MOST_INDEXES {
            return Err(too_many("moves"));
        }
        if first + count > self.kept.graph.capacity().1 {
            let extra = count.max(first / 2);
            budget.reserve((first + extra) * size_of::<Edge<i64>>())?;
            self.kept.graph.reserve_exact_edges(extra);
        }
        let found = std::mem::replace(&mut self.found, Successors::new(0));
        let added = self.add_nodes(budget).and_then(|()| {
            found.iter().try_for_each(|(state, cost)| {
                let to = self.states.intern(state, budget)?;
                self.add_nodes(budget)?;
                self.kept.graph.add_edge(node.into(), to.into(), cost);
                Ok(())
            })
        });
        self.found = found;
        added?;
        self.kept.mark_expanded(node, first);
        self.expanded += 1;
        Ok(())
    }

    pub fn describe(&mut self, path: Trajectory, budget: &Budget) -> Result<Run> {
        let states = &self.states;
        describe(&mut *self.space, path, |node| states.get(node), budget)
    }
}
