//! Finite automata over a sequence of variables, pruned by a forward and a backward pass.

use super::MOST_VALUES;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::set::ones;

const MOST_STATES: usize = 1 << 25;

/// A finite automaton that reads values by their numbers, for [`Network::automaton`](super::Network::automaton).
///
/// It may be nondeterministic. A sequence counts once, however many paths spell it.
///
/// ```
/// // No two 1s in a row. The state is the last value read.
/// let sparse = engine::Automaton::new([0], [0, 1], [(0, 0, 0), (0, 1, 1), (1, 0, 0)]);
/// ```
#[derive(Clone, Debug)]
pub struct Automaton {
    pub(super) starts: Vec<usize>,
    accepting: Vec<usize>,
    /// Sorted by the state they leave. Those of state `s` begin at `offsets[s]`.
    pub(super) edges: Vec<Edge>,
    offsets: Vec<usize>,
    highest_state: usize,
    highest_value: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub values: u64,
}

impl Automaton {
    /// An automaton with these start states, accepting states, and edges `(from, value, to)`.
    /// States are numbers from 0.
    pub fn new(
        starts: impl IntoIterator<Item = usize>,
        accepting: impl IntoIterator<Item = usize>,
        edges: impl IntoIterator<Item = (usize, usize, usize)>,
    ) -> Self {
        let (starts, accepting) = (sorted(starts), sorted(accepting));
        let arrows = sorted(edges.into_iter().map(|(from, value, to)| (from, to, value)));
        let ends = arrows.iter().map(|&(from, to, _)| from.max(to));
        let highest_state = ends.chain(starts.iter().chain(&accepting).copied()).max().unwrap_or(0);
        let highest_value = arrows.iter().map(|&(.., value)| value).max().unwrap_or(0);
        let merge = |parallel: &[(usize, usize, usize)]| {
            let values = parallel.iter().fold(0, |all, &(.., value)| all | 1 << (value % MOST_VALUES));
            Edge { from: parallel[0].0, to: parallel[0].1, values }
        };
        let edges: Vec<_> = arrows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(merge).collect();
        let states = if highest_state < MOST_STATES { highest_state + 1 } else { 0 };
        let offsets = (0..=states).map(|state| edges.partition_point(|edge| edge.from < state)).collect();
        Self { starts, accepting, edges, offsets, highest_state, highest_value }
    }

    pub(super) fn check(&self, has_value: impl Fn(usize) -> Result<()>) -> Result<()> {
        if self.highest_state >= MOST_STATES {
            let state = self.highest_state;
            return Err(Error::new(format_args!(
                "state {state} is beyond the limit of {MOST_STATES} states"
            )));
        }
        has_value(self.highest_value)
    }

    pub(super) fn states(&self) -> usize {
        self.highest_state + 1
    }

    pub(super) fn leaving(&self, state: usize) -> &[Edge] {
        &self.edges[self.offsets[state]..self.offsets[state + 1]]
    }

    pub(super) fn accepts(&self, state: usize) -> bool {
        self.accepting.binary_search(&state).is_ok()
    }

    /// Keeps exactly the values that lie on an accepting path. `false` if there is no such path.
    pub(super) fn filter(&self, domains: &mut [u64], budget: &Budget) -> Result<bool> {
        let words = self.states().div_ceil(64);
        budget.reserve((domains.len() + 1).saturating_mul(words * 8))?;
        // One set of states for each place between two variables, all in one allocation.
        let mut layers = vec![0u64; (domains.len() + 1) * words];
        self.starts.iter().for_each(|&state| layers[state / 64] |= 1 << (state % 64));
        for (position, &domain) in domains.iter().enumerate() {
            let (here, next) = layers[position * words..].split_at_mut(words);
            let mut work = words;
            retain(here, |state| {
                for edge in self.leaving(state) {
                    next[edge.to / 64] |= u64::from(edge.values & domain != 0) << (edge.to % 64);
                    work += 2;
                }
                true
            });
            budget.tick(work)?;
        }
        retain(&mut layers[domains.len() * words..], |state| self.accepts(state));
        for (position, domain) in domains.iter_mut().enumerate().rev() {
            let (here, next) = layers[position * words..].split_at_mut(words);
            let mut supported = 0;
            retain(here, |state| {
                let onward =
                    self.leaving(state).iter().filter(|edge| next[edge.to / 64] >> (edge.to % 64) & 1 == 1);
                let values = onward.fold(0, |all, edge| all | edge.values) & *domain;
                supported |= values;
                values != 0
            });
            *domain = supported;
        }
        Ok(layers[..words].iter().any(|&word| word != 0))
    }
}

fn retain(states: &mut [u64], mut keep: impl FnMut(usize) -> bool) {
    for (index, word) in states.iter_mut().enumerate() {
        *word = ones(*word).filter(|bit| keep(index * 64 + bit)).fold(0, |kept, bit| kept | 1 << bit);
    }
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
