//! The layers of a sweep, kept so that runs can be traced back through them.

use super::algebra::{Algebra, Layer};
use super::explorer::{Explorer, Path};
use super::schedule::Leg;
use super::states::make_room;
use crate::budget::Budget;
use crate::error::{Error, Result};

/// The longest run that is spelled out move by move.
pub(super) const MOST_MOVES: u64 = 5_000_000;

pub(super) struct History<V> {
    /// For each leg, its layers after 0, 1, 2, … moves, sorted by node.
    legs: Vec<(Leg, Vec<Layer<V>>)>,
    moves: u64,
    /// There is no answer without it.
    essential: bool,
}

impl<V: Clone> History<V> {
    pub fn new(essential: bool) -> Self {
        Self { legs: Vec::new(), moves: 0, essential }
    }

    pub fn begin(&mut self, leg: Leg) {
        self.legs.push((leg, Vec::new()));
    }

    pub fn record(&mut self, layer: &Layer<V>, budget: &Budget) -> Result<()> {
        let Some((_, layers)) = self.legs.last_mut() else { return Ok(()) };
        budget.reserve(size_of_val(&layer[..]))?;
        let mut layer = layer.clone();
        layer.sort_unstable_by_key(|entry| entry.0);
        self.moves += u64::from(!layers.is_empty());
        make_room(layers, 1, budget)?;
        layers.push(layer);
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.moves > MOST_MOVES
    }

    /// Ends a history that has grown too long, which is an error if it is essential.
    pub fn give_up(self) -> Result<()> {
        if self.essential { Err(too_long()) } else { Ok(()) }
    }

    /// A run that ends in one of these states. At each fork on the way back, `pick` is shown the
    /// value of the runs that come by each branch.
    pub fn trace<A: Algebra<Value = V>>(
        &self,
        (explorer, algebra): (&Explorer, A),
        ends: &Layer<V>,
        mut pick: impl FnMut(&[V]) -> usize,
        budget: &Budget,
    ) -> Result<Path> {
        let mut choose = |options: &mut dyn Iterator<Item = ((u32, usize), V)>| {
            let (branches, values): (Vec<_>, Vec<_>) = options.unzip();
            budget.tick(values.iter().map(|value| 20 + algebra.bits(value) as usize / 64).sum())?;
            Ok::<_, Error>(branches[pick(&values)])
        };
        let (mut node, _) = choose(&mut ends.iter().map(|(node, value)| ((*node, 0), value.clone())))?;
        let mut path = Path { nodes: vec![node], ..Path::default() };
        for (leg, layers) in self.legs.iter().rev() {
            let lengths = layers.iter().enumerate().skip(leg.gap.min as usize);
            let mut lengths =
                lengths.filter_map(|(length, layer)| Some(((node, length), find(layer, node)?.clone())));
            let (_, length) = choose(&mut lengths)?;
            if leg.written {
                path.gaps.push(length as u64);
            }
            for layer in layers[..length].iter().rev() {
                let (from, index) =
                    choose(&mut explorer.arrivals(node).filter_map(|(from, index, cost)| {
                        Some(((from, index), algebra.moved(find(layer, from)?, cost)))
                    }))?;
                node = from;
                path.nodes.push(from);
                path.moves.push(index);
            }
        }
        path.nodes.reverse();
        path.moves.reverse();
        path.gaps.reverse();
        Ok(path)
    }
}

pub(super) fn too_long() -> Error {
    Error::new(format_args!("a run here can be longer than the limit of {MOST_MOVES} moves for listing one"))
        .help("shorten the gaps")
}

fn find<V>(layer: &Layer<V>, node: u32) -> Option<&V> {
    layer.binary_search_by_key(&node, |entry| entry.0).ok().map(|at| &layer[at].1)
}
