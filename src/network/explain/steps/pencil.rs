//! The values that are left, as a player's pencil marks have them.

use crate::answer::walkthrough::Candidate;
use crate::base::StateSet;

#[derive(Clone)]
pub(super) struct Pencil {
    pub left: Vec<StateSet>,
}

pub(super) fn candidates(
    variable: usize,
    states: impl Iterator<Item = usize>,
) -> impl Iterator<Item = Candidate> {
    states.map(move |state| Candidate { variable, state })
}

impl Pencil {
    pub fn has(&self, candidate: Candidate) -> bool {
        self.left[candidate.variable].contains(candidate.state)
    }

    pub fn is_open(&self, variable: usize) -> bool {
        self.left[variable].count() > 1
    }

    pub fn left_of(&self, variable: usize) -> impl Iterator<Item = Candidate> {
        candidates(variable, self.left[variable].iter())
    }

    pub fn missing(&self, variable: usize) -> impl Iterator<Item = Candidate> {
        let left = &self.left[variable];
        candidates(variable, (0..left.universe()).filter(|&state| !left.contains(state)))
    }

    /// How many variables these removals, which are in order, leave with one value.
    pub fn settled_by(&self, removes: &[Candidate]) -> usize {
        let settles = |own: &&[Candidate]| {
            own.iter().filter(|&&it| self.has(it)).count() + 1 == self.left[own[0].variable].count()
        };
        by_variable(removes).filter(settles).count()
    }

    pub fn strike(&mut self, removes: &[Candidate]) {
        for own in by_variable(removes) {
            self.left[own[0].variable]
                .retain(|state| own.binary_search_by_key(&state, |it| it.state).is_err());
        }
    }
}

pub(super) fn by_variable(candidates: &[Candidate]) -> impl Iterator<Item = &[Candidate]> {
    candidates.chunk_by(|a, b| a.variable == b.variable)
}

pub(super) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::from_iter(items);
    all.sort_unstable();
    all.dedup();
    all
}
