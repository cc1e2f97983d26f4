//! Seeded random choices that are the same on every machine.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// A seeded source of choices.
///
/// It draws from a ChaCha8 stream and maps words to ranges itself, so a seed keeps its meaning
/// across machines and across versions of the random-number crates.
#[derive(Clone, Debug)]
pub struct Random {
    stream: ChaCha8Rng,
    tape: Option<Tape>,
}

/// Recorded choices. Editing and replaying them shrinks a failing test case.
#[derive(Clone, Debug)]
struct Tape {
    choices: Vec<u64>,
    used: usize,
    replaying: bool,
}

impl Random {
    /// The stream for this seed.
    pub fn new(seed: u64) -> Self {
        Self::stream(seed, 0)
    }

    /// One of a seed's unrelated streams.
    pub(crate) fn stream(seed: u64, number: u64) -> Self {
        let mut key = [0; 32];
        key[8..16].copy_from_slice(&number.to_le_bytes());
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self { stream: ChaCha8Rng::from_seed(key), tape: None }
    }

    pub(crate) fn recording(seed: u64) -> Self {
        Self { tape: Some(Tape { choices: Vec::new(), used: 0, replaying: false }), ..Self::new(seed) }
    }

    pub(crate) fn replaying(choices: Vec<u64>) -> Self {
        Self { tape: Some(Tape { choices, used: 0, replaying: true }), ..Self::new(0) }
    }

    pub(crate) fn into_choices(self) -> Vec<u64> {
        self.tape.map_or_else(Vec::new, |tape| tape.choices.into_iter().take(tape.used).collect())
    }

    fn up_to(&mut self, most: u64) -> u64 {
        let mask = u64::MAX.unbounded_shr(most.leading_zeros());
        let fresh = loop {
            let drawn = self.stream.next_u64() & mask;
            if drawn <= most {
                break drawn;
            }
        };
        let Some(tape) = &mut self.tape else { return fresh };
        if tape.used == tape.choices.len() {
            tape.choices.push(if tape.replaying { 0 } else { fresh });
        }
        tape.used += 1;
        tape.choices[tape.used - 1].min(most)
    }

    /// A number in `0..bound`, or 0 if `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        self.up_to(bound.saturating_sub(1) as u64) as usize
    }

    /// A number in the range, or its start if it is empty.
    pub fn range(&mut self, range: RangeInclusive<i64>) -> i64 {
        let (low, high) = range.into_inner();
        low.saturating_add_unsigned(self.up_to(high.max(low).abs_diff(low)))
    }

    /// True `percent` times in a hundred.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) >= 100usize.saturating_sub(percent)
    }

    /// A number from 0 up to 1.
    pub(crate) fn fraction(&mut self) -> f64 {
        self.up_to((1 << 53) - 1) as f64 / (1u64 << 53) as f64
    }

    /// Puts the items in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// A number in `0..bound`, where `bound` is not 0.
    pub(crate) fn below_big(&mut self, bound: &BigUint) -> BigUint {
        let (digits, spare) = (bound.bits().div_ceil(32), bound.bits().wrapping_neg() % 32);
        loop {
            let drawn = BigUint::new((0..digits).map(|_| self.stream.next_u32()).collect()) >> spare;
            if drawn < *bound {
                return drawn;
            }
        }
    }

    /// The index of an item, drawn in proportion to its weight. Some weight is not 0.
    pub(crate) fn weighted<'a>(&mut self, weights: impl Iterator<Item = &'a BigUint> + Clone) -> usize {
        let mut left = self.below_big(&weights.clone().sum());
        let passed = weights.take_while(|&weight| {
            let beyond = left >= *weight;
            if beyond {
                left -= weight;
            }
            beyond
        });
        passed.count()
    }
}
