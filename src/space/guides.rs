//! Dual bounds, dominance and forced moves: what a space promises, so that a search for the best run can prune.
//! They are those of domain-independent dynamic programming (Kuroiwa and Beck, 2023).

/// The promises of a [`Space`](super::Space). A false one can cost the best run; `engine check` tries them.
///
/// They apply to `Minimize` and `Maximize` without `best`, and change no other answer.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Guides {
    /// How many [bounds](super::Space::bound) there are.
    pub bounds: usize,
    /// Of two states that differ only in these, one that is no worse in each, and in its cost so far,
    /// replaces the other.
    pub resources: Vec<Resource>,
    /// Whether [`worthwhile_moves`](super::Shortcuts::worthwhile_moves) leaves any move out.
    pub has_forced_moves: bool,
}

impl Guides {
    pub(super) fn is_empty(&self) -> bool {
        self.bounds == 0 && self.resources.is_empty() && !self.has_forced_moves
    }

    /// For each word of a state, the bits that belong to no resource.
    pub(super) fn key_mask(&self, words: usize) -> Vec<u64> {
        let mut mask = vec![u64::MAX; words];
        self.resources.iter().for_each(|resource| mask[resource.word] &= !resource.mask);
        mask
    }

    /// Whether `a` is no worse than `b` in every resource.
    #[inline]
    pub(super) fn prefers(&self, a: &[u64], b: &[u64]) -> bool {
        self.resources.iter().all(|resource| match (resource.rank(a), resource.rank(b)) {
            (a, b) if resource.is_set => a & !b == 0,
            (a, b) => a <= b,
        })
    }
}

/// Some bits of a state, read as an unsigned number of which less, or more, is never worse.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    word: usize,
    mask: u64,
    /// The bits that are inverted so that less is better.
    inverted: u64,
    pub(super) is_set: bool,
}

impl Resource {
    /// Less is better in these bits of this word.
    pub fn less(word: usize, mask: u64) -> Self {
        Self { word, mask, inverted: 0, is_set: false }
    }

    /// More is better in these bits of this word.
    pub fn more(word: usize, mask: u64) -> Self {
        Self { inverted: mask, ..Self::less(word, mask) }
    }

    /// Reads the bits as a set instead, which is less than another if it is a subset.
    #[must_use]
    pub fn as_set(self) -> Self {
        Self { is_set: true, ..self }
    }

    #[inline]
    pub(super) fn rank(&self, state: &[u64]) -> u64 {
        (state[self.word] ^ self.inverted) & self.mask
    }

    /// A number that orders sets too, by their size.
    pub(super) fn used(&self, state: &[u64]) -> u64 {
        if self.is_set { self.rank(state).count_ones().into() } else { self.rank(state) }
    }
}

/// One of the [`Guides`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promise {
    /// The bound with this index.
    Bound(usize),
    /// The resources.
    Dominance,
    /// The forced moves.
    Forced,
}
