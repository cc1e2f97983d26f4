//! What a sweep carries to each state: a number of runs, exact or modular, or the best cost.

use num_bigint::BigUint;

use super::leap::{Part, by_matrix_powers};
use super::recurrence;
use super::states::make_room;
use crate::big;
use crate::budget::Budget;
use crate::chain::Gap;
use crate::error::{Error, Result};
use crate::set::StateSet;

/// The states that some runs reach, each once and with the value of those runs.
pub(super) type Layer<V> = Vec<(u32, V)>;

/// A semiring without its zero: a state that no run reaches is simply absent from a layer. So a
/// count that is 0 only modulo some number still shows that there are runs.
pub(super) trait Algebra: Copy {
    type Value: Clone + PartialEq;

    /// The value of one run with no moves.
    fn start(self) -> Self::Value;

    /// The value of these runs after one more move.
    fn moved(self, value: &Self::Value, _cost: i64) -> Self::Value {
        value.clone()
    }

    /// Adds to `total` the runs of `value`, after one more move.
    fn add(self, total: &mut Self::Value, value: &Self::Value, cost: i64);

    /// The value of each run of `first` followed by each run of `then`.
    fn times(self, first: &Self::Value, then: &Self::Value, budget: &Budget) -> Result<Self::Value>;

    /// A factor that turns `earlier` into `later`, if one is easily found.
    fn factor(self, earlier: &Self::Value, later: &Self::Value) -> Option<Self::Value> {
        (earlier == later).then(|| self.start())
    }

    /// Whether nothing that follows from `value` can add to what follows from `total`.
    fn is_outdone(self, _value: &Self::Value, _total: &Self::Value) -> bool {
        false
    }

    /// The bits that a value takes beyond a fixed size.
    fn bits(self, _value: &Self::Value) -> u64 {
        0
    }

    /// About how many operations [`leap`](Self::leap) takes on small values.
    fn leap_work(self, nodes: f64, steps: f64) -> f64 {
        nodes.powi(3) * steps.log2()
    }

    /// Crosses a gap in time that grows with the logarithm of its length.
    fn leap(
        self,
        part: &Part,
        from: Layer<Self::Value>,
        gap: Gap,
        budget: &Budget,
    ) -> Result<Layer<Self::Value>> {
        by_matrix_powers(self, part, from, gap, budget)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Exact;

impl Algebra for Exact {
    type Value = BigUint;

    fn start(self) -> BigUint {
        1u8.into()
    }

    #[inline]
    fn add(self, total: &mut BigUint, value: &BigUint, _: i64) {
        *total += value;
    }

    fn times(self, first: &BigUint, then: &BigUint, budget: &Budget) -> Result<BigUint> {
        big::multiply(first, then, budget)
    }

    #[inline]
    fn bits(self, value: &BigUint) -> u64 {
        value.bits()
    }

    fn leap(self, part: &Part, from: Layer<BigUint>, gap: Gap, budget: &Budget) -> Result<Layer<BigUint>> {
        if !part.has_crossing_cycles() {
            return by_matrix_powers(self, part, from, gap, budget);
        }
        // The counts then gain, between them, a bit or more with each move.
        let room = budget.reserve((gap.max / 8).try_into().unwrap_or(usize::MAX));
        room.and_then(|()| by_matrix_powers(self, part, from, gap, budget)).map_err(|error| {
            error.prefixed("the count is enormous without `modulo`").help("ask for it `modulo` some number")
        })
    }
}

/// Counts modulo a number from 1 to 2⁶² − 1, which need not be prime.
#[derive(Clone, Copy)]
pub(super) struct Modular(pub u64);

impl Modular {
    /// Reduces a number below twice the modulus.
    #[inline]
    pub fn reduced(self, number: u64) -> u64 {
        number.min(number.wrapping_sub(self.0))
    }

    pub fn product(self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.0)) as u64
    }
}

impl Algebra for Modular {
    type Value = u64;

    fn start(self) -> u64 {
        1 % self.0
    }

    #[inline]
    fn add(self, total: &mut u64, value: &u64, _: i64) {
        *total = self.reduced(*total + value);
    }

    fn times(self, first: &u64, then: &u64, _: &Budget) -> Result<u64> {
        Ok(self.product(*first, *then))
    }

    fn leap_work(self, nodes: f64, steps: f64) -> f64 {
        nodes * nodes * (nodes + 2.0 * steps.log2())
    }

    fn leap(self, part: &Part, from: Layer<u64>, gap: Gap, budget: &Budget) -> Result<Layer<u64>> {
        recurrence::leap(self, part, &from, gap, budget)
    }
}

/// The best total cost. For the greatest, costs are negated, so a lower value is always better.
#[derive(Clone, Copy)]
pub(super) struct Best {
    sign: i128,
}

impl Best {
    pub const LEAST: Self = Self { sign: 1 };
    pub const GREATEST: Self = Self { sign: -1 };

    pub fn minimises(self) -> bool {
        self.sign > 0
    }

    #[inline]
    pub fn value(self, cost: i64) -> i128 {
        self.sign * i128::from(cost)
    }

    pub fn cost(self, value: i128) -> Result<i64> {
        (self.sign * value).try_into().map_err(|_| cost_overflow())
    }
}

fn cost_overflow() -> Error {
    Error::new("overflow: the total cost does not fit in a 64-bit integer")
}

impl Algebra for Best {
    type Value = i128;

    fn start(self) -> i128 {
        0
    }

    #[inline]
    fn moved(self, value: &i128, cost: i64) -> i128 {
        value + self.value(cost)
    }

    #[inline]
    fn add(self, total: &mut i128, value: &i128, cost: i64) {
        *total = self.moved(value, cost).min(*total);
    }

    /// Leaves so much room that single moves can never overflow afterwards.
    #[inline]
    fn times(self, first: &i128, then: &i128, _: &Budget) -> Result<i128> {
        first.checked_add(*then).filter(|sum| sum.unsigned_abs() < 1 << 125).ok_or_else(cost_overflow)
    }

    fn factor(self, earlier: &i128, later: &i128) -> Option<i128> {
        later.checked_sub(*earlier)
    }

    #[inline]
    fn is_outdone(self, value: &i128, total: &i128) -> bool {
        total <= value
    }
}

/// A layer that is being added up.
pub(super) struct Tally<A: Algebra> {
    algebra: A,
    entries: Layer<A::Value>,
    /// Where each node was last put. The entry there tells whether that still holds, so this is never cleared.
    positions: Vec<u32>,
}

impl<A: Algebra> Tally<A> {
    pub fn new(algebra: A) -> Self {
        Self { algebra, entries: Vec::new(), positions: Vec::new() }
    }

    /// A node's place in the entries, or in the layer last taken.
    #[inline]
    pub fn position(&self, node: u32, layer: &Layer<A::Value>) -> Option<usize> {
        let at = *self.positions.get(node as usize)? as usize;
        (layer.get(at)?.0 == node).then_some(at)
    }

    pub fn get(&self, node: u32) -> Option<&A::Value> {
        self.position(node, &self.entries).map(|at| &self.entries[at].1)
    }

    /// Adds the runs of `value`, after a move of this cost to the node.
    #[inline]
    pub fn add(&mut self, node: u32, value: &A::Value, cost: i64, budget: &Budget) -> Result<()> {
        budget.tick(1 + self.algebra.bits(value) as usize / 64)?;
        if let Some(at) = self.position(node, &self.entries) {
            self.algebra.add(&mut self.entries[at].1, value, cost);
            return Ok(());
        }
        let known = self.positions.len();
        if node as usize >= known {
            make_room(&mut self.positions, node as usize + 1 - known, budget)?;
            self.positions.resize(self.positions.capacity(), 0);
        }
        self.positions[node as usize] = self.entries.len() as u32;
        make_room(&mut self.entries, 1, budget)?;
        self.entries.push((node, self.algebra.moved(value, cost)));
        Ok(())
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().map(|entry| entry.0 as usize)
    }

    /// Drops from the layer last taken the nodes that are not wanted.
    pub fn trim(&mut self, layer: &mut Layer<A::Value>, wanted: &StateSet) {
        layer.retain(|entry| wanted.contains(entry.0 as usize));
        (0..).zip(layer).for_each(|(at, entry)| self.positions[entry.0 as usize] = at);
    }

    /// Hands over the layer, and starts the next in the memory of a spent one.
    pub fn take(&mut self, mut spent: Layer<A::Value>) -> Layer<A::Value> {
        spent.clear();
        std::mem::replace(&mut self.entries, spent)
    }
}
