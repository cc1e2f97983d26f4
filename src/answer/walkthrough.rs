//! A case solved as a person would, one deduction after another.

use std::fmt::{self, Display};

use crate::base::Error;

/// How hard a puzzle is, by the most constraints that one step needs. Clues are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grade {
    /// One.
    Easy,
    /// Two or three.
    Medium,
    /// More.
    Hard,
}

impl Grade {
    pub(crate) const MOST_FOR_MEDIUM: usize = 3;

    pub(crate) fn of(constraints: usize) -> Self {
        match constraints {
            0 | 1 => Self::Easy,
            2..=Self::MOST_FOR_MEDIUM => Self::Medium,
            _ => Self::Hard,
        }
    }
}

impl Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["easy", "medium", "hard"][*self as usize])
    }
}

/// Where an explanation starts and ends. `Request::default()` asks for all of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Stops after so many steps.
    pub steps: Option<usize>,
    /// Stops at the first value that is settled, and keeps only the steps that it rests on.
    pub hint: bool,
    /// What a player has entered so far: a grid of values with `_` for an open one, or a JSON object like an
    /// answer's `values` with `null`.
    pub filled: Option<String>,
}

/// A variable and one of its states, both by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Candidate {
    pub variable: usize,
    pub state: usize,
}

/// One step.
#[derive(Clone, Debug)]
pub(crate) struct Inference {
    /// Constraints and clues.
    pub uses: Vec<String>,
    pub grade: Grade,
    /// The variables that those read.
    pub reads: Vec<usize>,
    pub given: Vec<Candidate>,
    pub removes: Vec<Candidate>,
    pub text: String,
}

/// The steps, as far as they were asked for and the limits allowed.
#[derive(Debug, Default)]
pub(crate) struct Course {
    pub steps: Vec<Inference>,
    pub ending: Option<Ending>,
    pub limit: Option<Error>,
    /// What is wrong with the player's entries.
    pub mistakes: Vec<String>,
}

/// How the steps of an explanation end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    NoSolution,
    OneSolution,
    /// So many variables have several values left.
    Open(usize),
}

impl Course {
    /// The grade of the hardest step. Only a puzzle that the steps have solved has one.
    pub fn grade(&self) -> Option<Grade> {
        let hardest = self.steps.iter().map(|step| step.grade).max().unwrap_or(Grade::Easy);
        (self.ending == Some(Ending::OneSolution)).then_some(hardest)
    }
}
