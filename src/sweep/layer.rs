//! The values that a pass has carried to some nodes.

use super::graph::Weight;
use super::semiring::Semiring;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::base::set::StateSet;

/// The nodes that some paths reach, each once and with the value of those paths.
pub(crate) type Layer<V> = Vec<(u32, V)>;

pub(crate) fn sorted<V>(mut layer: Layer<V>) -> Layer<V> {
    layer.sort_unstable_by_key(|entry| entry.0);
    layer
}

/// A node's value in a sorted layer.
pub(crate) fn find<V>(layer: &Layer<V>, node: u32) -> Option<&V> {
    layer.binary_search_by_key(&node, |entry| entry.0).ok().map(|at| &layer[at].1)
}

/// A layer that is being added up.
pub(crate) struct Accumulator<S: Semiring> {
    pub semiring: S,
    entries: Layer<S::Value>,
    /// Where each node was last put. The entry there tells whether that still holds, so this is never cleared.
    positions: Vec<u32>,
}

impl<S: Semiring> Accumulator<S> {
    pub fn new(semiring: S) -> Self {
        Self { semiring, entries: Vec::new(), positions: Vec::new() }
    }

    /// A node's place in the entries, or in the layer last taken.
    #[inline]
    pub fn position(&self, node: u32, layer: &Layer<S::Value>) -> Option<usize> {
        let at = *self.positions.get(node as usize)? as usize;
        (layer.get(at)?.0 == node).then_some(at)
    }

    pub fn get(&self, node: u32) -> Option<&S::Value> {
        self.position(node, &self.entries).map(|at| &self.entries[at].1)
    }

    /// Adds the paths of `value`, after an arc of this weight to the node.
    #[inline(always)]
    pub fn add(&mut self, node: u32, value: &S::Value, weight: Weight, budget: &Budget) -> Result<()> {
        budget.tick(1 + self.semiring.bits(value) as usize / 64)?;
        if let Some(at) = self.position(node, &self.entries) {
            self.semiring.add(&mut self.entries[at].1, value, weight);
            return Ok(());
        }
        self.insert(node, self.semiring.extended(value, weight), budget)
    }

    /// Adds a node that the layer does not have yet.
    #[inline(always)]
    pub fn insert(&mut self, node: u32, value: S::Value, budget: &Budget) -> Result<()> {
        let known = self.positions.len();
        if node as usize >= known {
            make_room(&mut self.positions, node as usize + 1 - known, budget)?;
            self.positions.resize(self.positions.capacity(), 0);
        }
        self.positions[node as usize] = self.entries.len() as u32;
        make_room(&mut self.entries, 1, budget)?;
        self.entries.push((node, value));
        Ok(())
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().map(|entry| entry.0 as usize)
    }

    /// Drops from the layer last taken the nodes that are not wanted.
    pub fn trim(&mut self, layer: &mut Layer<S::Value>, wanted: &StateSet) {
        layer.retain(|entry| wanted.contains(entry.0 as usize));
        (0..).zip(layer).for_each(|(at, entry)| self.positions[entry.0 as usize] = at);
    }

    /// Hands over the layer, and starts another.
    pub fn take(&mut self) -> Layer<S::Value> {
        std::mem::take(&mut self.entries)
    }

    /// Builds the next layer in the memory of a spent one.
    pub fn recycle(&mut self, mut spent: Layer<S::Value>) {
        spent.clear();
        self.entries = spent;
    }
}
