//! The values that are left, as a player's pencil marks have them.

use crate::answer::walkthrough::Candidate;
use crate::base::StateSet;

pub(super) struct Pencil {
    pub left: Vec<StateSet>,
    /// For each variable, a clue that gives its value outright and that no step has used yet. A player reads such
    /// a value off the page, so it is all that is left, though no step has removed the others.
    pub printed: Vec<Option<usize>>,
}

fn of(variable: usize, states: impl Iterator<Item = usize>) -> impl Iterator<Item = Candidate> {
    states.map(move |state| Candidate { variable, state })
}

impl Pencil {
    pub fn new(states: impl Iterator<Item = usize>) -> Self {
        let left = Vec::from_iter(states.map(StateSet::full));
        Self { printed: vec![None; left.len()], left }
    }

    pub fn has(&self, candidate: Candidate) -> bool {
        self.left[candidate.variable].contains(candidate.state)
    }

    pub fn is_open(&self, variable: usize) -> bool {
        self.left[variable].count() > 1
    }

    pub fn left_of(&self, variable: usize) -> impl Iterator<Item = Candidate> {
        of(variable, self.left[variable].iter())
    }

    pub fn missing(&self, variable: usize) -> impl Iterator<Item = Candidate> {
        let left = &self.left[variable];
        of(variable, (0..left.universe()).filter(|&state| !left.contains(state)))
    }

    /// What steps have removed from these variables.
    pub fn removed(&self, variables: &[usize]) -> Vec<Candidate> {
        variables.iter().filter(|&&it| self.printed[it].is_none()).flat_map(|&it| self.missing(it)).collect()
    }

    pub fn printed_on(&self, variables: &[usize]) -> impl Iterator<Item = usize> {
        variables.iter().filter_map(|&it| self.printed[it])
    }

    /// How many variables these removals, which are in order, leave with one value.
    pub fn settled_by(&self, removes: &[Candidate]) -> usize {
        by_variable(removes).filter(|own| own.len() + 1 == self.left[own[0].variable].count()).count()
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
