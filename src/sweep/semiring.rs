//! What a pass carries to each node: a number of paths, exact or modular, or the best costs.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::graph::Weight;
use crate::base::big;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};

/// A semiring without its zero: a node that no path reaches is simply absent from a layer. So a
/// count that is 0 only modulo some number still shows that there are paths.
pub(crate) trait Semiring: Copy {
    type Value: Clone + PartialEq;

    /// The value of one path with no arcs.
    fn one(self) -> Self::Value;

    /// The value of these paths after one more arc.
    fn extended(self, value: &Self::Value, _weight: Weight) -> Self::Value {
        value.clone()
    }

    /// Adds to `total` the paths of `value`, after one more arc.
    fn add(self, total: &mut Self::Value, value: &Self::Value, weight: Weight);

    /// Sets `into` to `total` plus the paths of `value`. A value with memory of its own can reuse that of `into`.
    fn add_into(self, into: &mut Self::Value, total: &Self::Value, value: &Self::Value, weight: Weight) {
        into.clone_from(total);
        self.add(into, value, weight);
    }

    /// The value of each path of `first` followed by each path of `then`.
    fn times(self, first: &Self::Value, then: &Self::Value, budget: &Budget) -> Result<Self::Value>;

    /// A factor that turns `earlier` into `later`, if one is easily found.
    fn factor(self, earlier: &Self::Value, later: &Self::Value) -> Option<Self::Value> {
        (earlier == later).then(|| self.one())
    }

    /// Whether nothing that follows from `value` can add to what follows from `total`.
    fn is_outdone(self, _value: &Self::Value, _total: &Self::Value) -> bool {
        false
    }

    /// How often a path may have to visit a node before `is_outdone` can end a gap that has an end.
    fn visits(self) -> u64 {
        1
    }

    /// The bits that a value takes beyond a fixed size.
    fn bits(self, _value: &Self::Value) -> u64 {
        0
    }

    /// The value of all of these paths together, unless there are none.
    fn sum(self, values: impl IntoIterator<Item = Self::Value>) -> Option<Self::Value> {
        values.into_iter().reduce(|mut total, value| {
            self.add(&mut total, &value, Weight::NEUTRAL);
            total
        })
    }

    /// The value of `exponent` such paths in a row.
    fn power(self, base: &Self::Value, exponent: u64, budget: &Budget) -> Result<Self::Value> {
        (0..u64::BITS).rev().try_fold(self.one(), |power, bit| {
            let square = self.times(&power, &power, budget)?;
            if exponent >> bit & 1 == 1 { self.times(&square, base, budget) } else { Ok(square) }
        })
    }
}

/// Counts exactly.
#[derive(Clone, Copy)]
pub(crate) struct Counting;

impl Semiring for Counting {
    type Value = BigUint;

    fn one(self) -> BigUint {
        1u8.into()
    }

    #[inline]
    fn add(self, total: &mut BigUint, value: &BigUint, _: Weight) {
        *total += value;
    }

    fn times(self, first: &BigUint, then: &BigUint, budget: &Budget) -> Result<BigUint> {
        big::multiply(first, then, budget)
    }

    #[inline]
    fn bits(self, value: &BigUint) -> u64 {
        value.bits()
    }
}

/// Counts modulo a number from 1 to 2⁶² − 1, which need not be prime.
#[derive(Clone, Copy)]
pub(crate) struct Modular(pub u64);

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

impl Semiring for Modular {
    type Value = u64;

    fn one(self) -> u64 {
        1 % self.0
    }

    #[inline]
    fn add(self, total: &mut u64, value: &u64, _: Weight) {
        *total = self.reduced(*total + value);
    }

    fn times(self, first: &u64, then: &u64, _: &Budget) -> Result<u64> {
        Ok(self.product(*first, *then))
    }
}

/// A semiring whose values are costs, which add up along a path, and of which the least wins.
pub(crate) trait MinPlus: Semiring<Value = i128> {}

impl MinPlus for Tropical {}

/// The best total cost. For the greatest, costs are negated, so a lower value is always better.
#[derive(Clone, Copy)]
pub(crate) struct Tropical {
    sign: i128,
}

impl Tropical {
    pub const LEAST: Self = Self { sign: 1 };
    pub const GREATEST: Self = Self { sign: -1 };

    #[inline]
    pub fn minimises(self) -> bool {
        self.sign > 0
    }

    #[inline]
    pub fn value(self, cost: i64) -> i128 {
        if self.minimises() { cost.into() } else { -i128::from(cost) }
    }

    /// The least value of a cost in this range.
    pub fn least(self, costs: RangeInclusive<i64>) -> i128 {
        self.value(*costs.start()).min(self.value(*costs.end()))
    }

    /// The cost that stands for a bound on the value. It stays a bound when it is cut to 64 bits.
    pub fn bound(self, value: i128) -> i64 {
        self.sign.saturating_mul(value).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    pub fn cost(self, value: i128) -> Result<i64> {
        (self.sign * value).try_into().map_err(|_| cost_overflow())
    }
}

pub(crate) fn cost_overflow() -> Error {
    Error::new("overflow: the total cost does not fit in a 64-bit integer")
}

impl Semiring for Tropical {
    type Value = i128;

    fn one(self) -> i128 {
        0
    }

    #[inline]
    fn extended(self, value: &i128, weight: Weight) -> i128 {
        value + self.value(weight.cost)
    }

    #[inline]
    fn add(self, total: &mut i128, value: &i128, weight: Weight) {
        *total = self.extended(value, weight).min(*total);
    }

    /// Leaves so much room that single arcs can never overflow afterwards.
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

/// The best total cost, and the number of paths that have it.
#[derive(Clone, Copy)]
pub(crate) struct Optimal<S> {
    pub order: Tropical,
    pub counting: S,
}

impl<S: Semiring> Semiring for Optimal<S> {
    type Value = (i128, S::Value);

    fn one(self) -> Self::Value {
        (0, self.counting.one())
    }

    fn extended(self, (value, count): &Self::Value, weight: Weight) -> Self::Value {
        (self.order.extended(value, weight), count.clone())
    }

    fn add(self, total: &mut Self::Value, paths: &Self::Value, weight: Weight) {
        match self.order.extended(&paths.0, weight).cmp(&total.0) {
            Ordering::Less => *total = self.extended(paths, weight),
            Ordering::Equal => self.counting.add(&mut total.1, &paths.1, weight),
            Ordering::Greater => {}
        }
    }

    fn times(self, first: &Self::Value, then: &Self::Value, budget: &Budget) -> Result<Self::Value> {
        Ok((self.order.times(&first.0, &then.0, budget)?, self.counting.times(&first.1, &then.1, budget)?))
    }

    fn factor(self, earlier: &Self::Value, later: &Self::Value) -> Option<Self::Value> {
        self.order.factor(&earlier.0, &later.0).zip(self.counting.factor(&earlier.1, &later.1))
    }

    fn is_outdone(self, paths: &Self::Value, total: &Self::Value) -> bool {
        total.0 < paths.0
    }

    fn bits(self, paths: &Self::Value) -> u64 {
        self.counting.bits(&paths.1)
    }
}

/// The `k` best costs in order, each once for each path that has it.
#[derive(Clone, Copy)]
pub(crate) struct KBest<O = Tropical> {
    pub order: O,
    pub k: usize,
}

impl<O: MinPlus> Semiring for KBest<O> {
    type Value = Vec<i128>;

    fn one(self) -> Vec<i128> {
        vec![0]
    }

    fn extended(self, costs: &Vec<i128>, weight: Weight) -> Vec<i128> {
        costs.iter().map(|cost| self.order.extended(cost, weight)).collect()
    }

    fn add(self, total: &mut Vec<i128>, costs: &Vec<i128>, weight: Weight) {
        total.extend(costs.iter().map(|cost| self.order.extended(cost, weight)));
        // The stable sort merges two sorted paths in linear time.
        total.sort();
        total.truncate(self.k);
    }

    fn times(self, first: &Vec<i128>, then: &Vec<i128>, budget: &Budget) -> Result<Vec<i128>> {
        // The pair of ranks i and j, from 1, is no better than i × j pairs.
        let pairs =
            (1..).zip(first).flat_map(|(rank, a)| then.iter().take(self.k / rank).map(move |b| (a, b)));
        let mut sums = pairs.map(|(a, b)| self.order.times(a, b, budget)).collect::<Result<Vec<_>>>()?;
        budget.tick(10 * sums.len())?;
        sums.sort_unstable();
        sums.truncate(self.k);
        Ok(sums)
    }

    fn is_outdone(self, costs: &Vec<i128>, total: &Vec<i128>) -> bool {
        total.len() == self.k && total.last() <= costs.first()
    }

    fn visits(self) -> u64 {
        self.k as u64
    }

    fn bits(self, costs: &Vec<i128>) -> u64 {
        256 * costs.len() as u64
    }
}
