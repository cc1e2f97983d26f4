//! Finite automata, and their unrolling over a sequence as a layered graph.

use std::sync::Arc;

use crate::base::{Budget, Error, Result, StateSet};
use crate::sweep::graph::{Digraph, Layered, Link};

const MOST_STATES: usize = 1 << 25;

/// A finite automaton that reads values by their numbers, for [`Network::automaton`](crate::Network::automaton).
///
/// It may be nondeterministic. A sequence counts once, however many paths spell it.
///
/// ```
/// // No two 1s in a row. The state is the last value read.
/// let sparse = engine::Automaton::new([0], [0, 1], [(0, 0, 0), (0, 1, 1), (1, 0, 0)]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Automaton(Arc<Diagram>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Diagram {
    starts: Vec<usize>,
    accepting: Vec<usize>,
    /// The values on the edges, in rising order.
    alphabet: Vec<usize>,
    /// Sorted by the state they leave. Those of state `s` begin at `offsets[s]`.
    edges: Vec<Edge>,
    offsets: Vec<usize>,
    highest_state: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    /// An index into the alphabet.
    pub letter: usize,
    pub to: usize,
}

impl Automaton {
    /// An automaton with these start states, accepting states, and edges `(from, value, to)`.
    /// States are numbers from 0.
    pub fn new(
        starts: impl IntoIterator<Item = usize>,
        accepting: impl IntoIterator<Item = usize>,
        edges: impl IntoIterator<Item = (usize, usize, usize)>,
    ) -> Self {
        let (starts, accepting, arrows) = (sorted(starts), sorted(accepting), sorted(edges));
        let ends = arrows.iter().map(|&(from, _, to)| from.max(to));
        let highest_state = ends.chain(starts.iter().chain(&accepting).copied()).max().unwrap_or(0);
        let alphabet = sorted(arrows.iter().map(|arrow| arrow.1));
        let edges = arrows
            .iter()
            .map(|&(_, value, to)| Edge { letter: alphabet.partition_point(|&it| it < value), to })
            .collect();
        let states = if highest_state < MOST_STATES { highest_state + 1 } else { 0 };
        let offsets = (0..=states).map(|state| arrows.partition_point(|arrow| arrow.0 < state)).collect();
        Self(Arc::new(Diagram { starts, accepting, alphabet, edges, offsets, highest_state }))
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.0.highest_state {
            state @ MOST_STATES.. => {
                Err(Error::new(format_args!("state {state} is beyond the limit of {MOST_STATES} states")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn states(&self) -> usize {
        self.0.highest_state + 1
    }

    pub(crate) fn starts(&self) -> &[usize] {
        &self.0.starts
    }

    pub(crate) fn alphabet(&self) -> &[usize] {
        &self.0.alphabet
    }

    pub(crate) fn letters(&self) -> usize {
        self.0.alphabet.len()
    }

    #[inline]
    pub(crate) fn leaving(&self, state: usize) -> &[Edge] {
        &self.0.edges[self.0.offsets[state]..self.0.offsets[state + 1]]
    }

    pub(crate) fn is_deterministic(&self) -> bool {
        let has_choice = |state| self.leaving(state).windows(2).any(|pair| pair[0].letter == pair[1].letter);
        self.starts().len() <= 1 && !(0..self.states()).any(has_choice)
    }

    pub(crate) fn accepts(&self, state: usize) -> bool {
        self.0.accepting.binary_search(&state).is_ok()
    }

    /// Where a letter leads from these states. A value outside the alphabet leads nowhere.
    pub(crate) fn after(&self, states: &[usize], letter: Option<usize>) -> Vec<usize> {
        let edges = states.iter().flat_map(|&state| self.leaving(state));
        sorted(edges.filter(|edge| Some(edge.letter) == letter).map(|edge| edge.to))
    }
}

/// An automaton with a layer before and after each position, and an arc for each letter allowed there.
pub(crate) struct Unrolled<'a> {
    pub automaton: &'a Automaton,
    pub positions: usize,
    /// For each position and letter.
    pub allowed: &'a [bool],
}

impl Digraph for Unrolled<'_> {
    fn nodes(&self) -> usize {
        self.automaton.states()
    }

    #[inline]
    fn departures(
        &mut self,
        joint: usize,
        state: u32,
        _: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        let allowed = &self.allowed[(joint - 1) * self.automaton.letters()..];
        let edges = self.automaton.leaving(state as usize).iter().filter(|edge| allowed[edge.letter]);
        edges.map(|edge| Link::neutral(edge.to, edge.letter)).try_for_each(each)
    }
}

impl Layered for Unrolled<'_> {
    fn layers(&self) -> usize {
        self.positions + 1
    }

    fn sources(&mut self, _: &Budget) -> Result<StateSet> {
        Ok(StateSet::of(self.nodes(), self.automaton.starts().iter().copied()))
    }

    #[inline]
    fn admits(&mut self, layer: usize, state: u32, _: &Budget) -> Result<bool> {
        Ok(layer < self.layers() || self.automaton.accepts(state as usize))
    }
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
