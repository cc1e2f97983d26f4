//! A case solved as a person would, one deduction after another.

use std::fmt::{self, Display};

use crate::base::Error;

/// How hard a puzzle or a step is: a band of its score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grade {
    /// Below 2: one constraint at a time, with the pencil marks of one variable or one value at most.
    Easy,
    /// Below 4: two or three constraints, or a few variables or values at once.
    Medium,
    /// More.
    Hard,
}

impl Grade {
    /// The scores at which `Medium` and `Hard` begin.
    const BANDS: [f64; 2] = [2.0, 4.0];

    pub(crate) fn of(score: f64) -> Self {
        [Self::Easy, Self::Medium, Self::Hard][Self::BANDS.partition_point(|&first| first <= score)]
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
    pub score: f64,
    pub technique: Option<String>,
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
    /// That of the hardest step, raised within its band by the others that are nearly as hard. Only a puzzle that the
    /// steps have solved has one.
    pub fn score(&self) -> Option<f64> {
        let hardest = self.steps.iter().map(|step| step.score).fold(1.0, f64::max);
        let others =
            self.steps.iter().map(|step| ((step.score - 1.0) / (hardest - 0.99)).powi(4)).sum::<f64>() - 1.0;
        let room = Grade::BANDS
            .into_iter()
            .find(|&next| next > hardest)
            .map_or(hardest / 2.0, |next| (next - hardest - 0.01).min(0.35));
        let score = hardest + room * others.max(0.0) / (others.max(0.0) + 20.0);
        (self.ending == Some(Ending::OneSolution)).then_some((100.0 * score).round() / 100.0)
    }

    pub fn grade(&self) -> Option<Grade> {
        self.score().map(Grade::of)
    }
}
