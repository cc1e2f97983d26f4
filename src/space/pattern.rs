//! Part of a state.

/// The states that have given values in some of their bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub(super) words: Vec<u64>,
    known: Vec<u64>,
}

impl Pattern {
    /// The states that agree with `words` in the bits that are set in `known`.
    pub fn new(words: Vec<u64>, known: Vec<u64>) -> Self {
        Self { words, known }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.known.iter().all(|&known| known == u64::MAX)
    }

    #[inline]
    pub(super) fn matches(&self, state: &[u64]) -> bool {
        state
            .iter()
            .zip(&self.words)
            .zip(&self.known)
            .all(|((word, wanted), known)| (word ^ wanted) & known == 0)
    }
}
