//! Dense sets of states.

use std::ops::Range;

use super::simd::vectorised;

/// A set of states, numbered from 0, at one bit each.
///
/// ```
/// let mut minutes = engine::StateSet::full(60);
/// minutes.retain(|minute| minute % 15 == 0);
/// assert_eq!(minutes.iter().collect::<Vec<_>>(), [0, 15, 30, 45]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateSet {
    // The padding of the last word is zero. `bitvec` has no words of 64 bits on a 32-bit machine.
    words: Vec<u64>,
    universe: usize,
}

impl StateSet {
    /// None of the states `0..universe`.
    #[inline]
    pub fn empty(universe: usize) -> Self {
        Self::from_words(vec![0; universe.div_ceil(64)], universe)
    }

    /// All of the states `0..universe`.
    #[inline]
    pub fn full(universe: usize) -> Self {
        Self::from_words(vec![!0; universe.div_ceil(64)], universe)
    }

    pub(crate) fn of(universe: usize, states: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::empty(universe);
        states.into_iter().for_each(|state| set.insert(state));
        set
    }

    #[inline]
    pub(crate) fn from_words(mut words: Vec<u64>, universe: usize) -> Self {
        words.truncate(universe.div_ceil(64));
        if let Some(last) = words.last_mut() {
            *last &= !0 >> (universe.wrapping_neg() % 64);
        }
        Self { words, universe }
    }

    /// How many states there are, in the set or not.
    #[inline]
    pub fn universe(&self) -> usize {
        self.universe
    }

    /// How many states are in the set.
    #[inline]
    pub fn count(&self) -> usize {
        let words = self.words();
        vectorised!(words.iter().map(|word| word.count_ones() as usize).sum())
    }

    /// Whether no state is in the set.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words().iter().fold(0, |any, word| any | word) == 0
    }

    /// Whether the state is in the set.
    #[inline]
    pub fn contains(&self, state: usize) -> bool {
        self.words().get(state / 64).is_some_and(|word| word >> (state % 64) & 1 == 1)
    }

    /// Adds a state.
    ///
    /// # Panics
    /// If it is outside the universe.
    #[inline]
    pub fn insert(&mut self, state: usize) {
        assert!(state < self.universe, "state {state} is outside the universe");
        self.words[state / 64] |= 1 << (state % 64);
    }

    /// Adds the states of the range that are in the universe.
    pub fn insert_range(&mut self, range: Range<usize>) {
        let end = range.end.min(self.universe());
        for index in range.start / 64..end.div_ceil(64) {
            self.words[index] |=
                low_bits(end - 64 * index) & !low_bits(range.start.saturating_sub(64 * index));
        }
    }

    /// Keeps the states that pass the test.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (index, word) in self.words_mut().iter_mut().enumerate() {
            for bit in ones(*word) {
                *word &= !(u64::from(!keep(index * 64 + bit)) << bit);
            }
        }
    }

    /// Keeps the states that pass a test which may fail.
    pub(crate) fn try_retain<E>(&mut self, mut keep: impl FnMut(usize) -> Result<bool, E>) -> Result<(), E> {
        for (index, word) in self.words_mut().iter_mut().enumerate() {
            for bit in ones(*word) {
                *word &= !(u64::from(!keep(index * 64 + bit)?) << bit);
            }
        }
        Ok(())
    }

    /// Reads the states as a table with `width` to a row, and keeps those whose row and column
    /// are both set in the masks. Rows past the 64th are dropped.
    ///
    /// # Panics
    /// If `width` is not from 1 to 64.
    #[inline]
    pub fn retain_product(&mut self, rows: u64, columns: u64, width: usize) {
        assert!((1..=64).contains(&width), "a row holds 1 to 64 states");
        let columns = columns & !0 >> (64 - width);
        let kept = |row: usize| if row < 64 { columns & (rows >> row & 1).wrapping_neg() } else { 0 };
        for (chunk, words) in self.words_mut().chunks_mut(64).enumerate() {
            for at in ones(occupied(words)) {
                let first = 64 * (64 * chunk + at);
                let (row, into_row) = (first / width, first % width);
                let mut mask = kept(row) >> into_row;
                for later in 1..=63usize.div_ceil(width) {
                    mask |= kept(row + later).unbounded_shl((later * width - into_row) as u32);
                }
                words[at] &= mask;
            }
        }
    }

    /// Keeps the states that are also in `other`.
    #[inline]
    pub fn intersect(&mut self, other: &Self) {
        self.intersect_words(other.words());
    }

    #[inline]
    pub(crate) fn intersect_words(&mut self, other: &[u64]) {
        let words = self.words_mut();
        let (shared, beyond) = words.split_at_mut(other.len().min(words.len()));
        shared.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
        if !beyond.is_empty() {
            beyond.fill(0);
        }
    }

    /// Adds the states of `other`, and widens the universe to hold them.
    pub(crate) fn unite(&mut self, other: &Self) {
        if self.universe() < other.universe() {
            self.words.resize(other.words.len(), 0);
            self.universe = other.universe;
        }
        self.words_mut().iter_mut().zip(other.words()).for_each(|(word, other)| *word |= other);
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        let mut rest = self.clone();
        rest.words_mut().iter_mut().zip(other.words()).for_each(|(word, other)| *word &= !other);
        rest
    }

    /// The states in increasing order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.words().iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| index * 64 + bit))
    }

    /// The maximal runs of consecutive states.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let mut from = 0;
        std::iter::from_fn(move || {
            let start = self.first_from(from, true)?;
            from = self.first_from(start, false).unwrap_or(self.universe);
            Some(start..from)
        })
    }

    /// The first state from this one on that is in the set, or that is not.
    pub(crate) fn first_from(&self, from: usize, is_member: bool) -> Option<usize> {
        let mut words = self.words.iter().enumerate().skip(from / 64);
        let found = words.find_map(|(index, &word)| {
            let wanted = if is_member { word } else { !word } & !low_bits(from.saturating_sub(64 * index));
            ones(wanted).next().map(|bit| 64 * index + bit)
        });
        found.filter(|&state| state < self.universe)
    }

    pub(crate) fn last(&self) -> Option<usize> {
        self.words.iter().rposition(|&word| word != 0).map(|at| 64 * at + self.words[at].ilog2() as usize)
    }

    #[inline]
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }
}

/// The positions of a word's set bits, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// A bit for each of up to 64 words that is not 0. Which ones are cannot be predicted, so this takes no branch on them.
#[inline(always)]
pub(crate) fn occupied(words: &[u64]) -> u64 {
    words.iter().rfold(0, |bits, &word| bits << 1 | u64::from(word != 0))
}

/// A word with its lowest `count` bits set, or all of them.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= 64 { !0 } else { (1 << count) - 1 }
}

/// Adds to `into` the bits of `from`, each moved up by `shift` places. Those past the end are lost.
#[inline(always)]
pub(crate) fn or_shifted_up(into: &mut [u64], from: &[u64], shift: usize) {
    let Some([first, rest @ ..]) = into.get_mut(shift / 64..) else { return };
    let Some((lowest, highest)) = from.first().zip(from.last()) else { return };
    let bits = shift % 64;
    *first |= lowest << bits;
    for ((word, low), high) in rest.iter_mut().zip(from).zip(&from[1..]) {
        *word |= high << bits | low >> 1 >> (63 - bits);
    }
    if let Some(word) = rest.get_mut(from.len() - 1) {
        *word |= highest >> 1 >> (63 - bits);
    }
}

/// Adds to `into` the bits of `from`, each moved down by `shift` places. Those below 0 are lost.
#[inline(always)]
pub(crate) fn or_shifted_down(into: &mut [u64], from: &[u64], shift: usize) {
    let Some(from @ [.., highest]) = from.get(shift / 64..) else { return };
    let bits = shift % 64;
    for ((word, low), high) in into.iter_mut().zip(from).zip(&from[1..]) {
        *word |= low >> bits | high << 1 << (63 - bits);
    }
    if let Some(word) = into.get_mut(from.len() - 1) {
        *word |= highest >> bits;
    }
}

#[test]
fn a_product_keeps_the_states_whose_row_and_column_are_set() {
    let mut random = super::random::Random::new(1);
    for width in 1..=64 {
        let [rows, columns] = [(); 2].map(|()| random.range(i64::MIN..=i64::MAX) as u64);
        let (mut product, mut plain) = (StateSet::full(width * 70), StateSet::full(width * 70));
        product.retain_product(rows, columns, width);
        plain.retain(|state| {
            state / width < 64 && rows >> (state / width) & columns >> (state % width) & 1 == 1
        });
        assert_eq!(product, plain, "width {width}");
    }
}

#[test]
fn ranges_come_back_as_runs() {
    let mut random = super::random::Random::new(2);
    for _ in 0..500 {
        let (universe, [start, end]) = (random.below(200), [(); 2].map(|()| random.below(220)));
        let (mut set, kept) = (StateSet::empty(universe), start..end.min(universe));
        set.insert_range(start..end);
        assert_eq!(set, StateSet::of(universe, kept.clone()));
        assert_eq!(set.last(), kept.clone().next_back());
        assert!(set.runs().eq(Some(kept).filter(|it| !it.is_empty())));
    }
}
