//! Runs of given lengths in a line, as a nonogram's clue has them.

use std::fmt::{self, Display};

use super::automaton::Automaton;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Runs {
    pub lengths: Vec<usize>,
    pub cells: usize,
    /// How far the runs can slide. `None` if they do not fit.
    pub slack: Option<usize>,
}

impl Runs {
    pub fn new(lengths: Vec<usize>, cells: usize) -> Self {
        let mut runs = Self { lengths, cells, slack: None };
        runs.slack = (cells as u128).checked_sub(runs.needed()).map(|slack| slack as usize);
        runs
    }

    pub fn total(&self) -> u128 {
        self.lengths.iter().map(|&length| length as u128).sum()
    }

    /// The cells that the runs and the gaps between them take.
    pub fn needed(&self) -> u128 {
        self.total() + self.lengths.len().saturating_sub(1) as u128
    }

    /// An automaton for the rule, with a state for each cell of the tightest arrangement.
    pub fn automaton(&self) -> Automaton {
        let (mut edges, mut state) = (vec![(0, 0, 0)], 0);
        for &length in &self.lengths {
            edges.extend((state..state + length).map(|from| (from, 1, from + 1)));
            state += length + 1;
            edges.extend([(state - 1, 0, state), (state, 0, state)]);
        }
        Automaton::new([0], [state.saturating_sub(1), state], edges)
    }
}

impl Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.lengths.split_first() else { return f.write_str("0") };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|length| write!(f, " {length}"))
    }
}
