//! The questions that can be put to a case.

use serde::Deserialize;

use crate::base::error::{Error, Result};

pub(crate) const MOST_SAMPLES: u64 = 10_000_000;

/// A question, as a spec's `ask` field writes it.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Ask {
    /// The problem's own question.
    #[default]
    Solve,
    /// The states at each step that lie on some solution.
    Candidates,
    /// The number of solutions.
    Count,
    /// The least cost of a solution.
    Minimize,
    /// The greatest cost of a solution.
    Maximize,
    /// Solutions drawn independently: uniformly or, where there are chances, by their probability.
    Sample {
        /// How many to draw.
        #[serde(default = "one")]
        n: u64,
        /// The same seed draws the same solutions.
        #[serde(default = "one")]
        seed: u64,
    },
    /// Distinct solutions.
    List {
        /// The most to list.
        n: u64,
    },
    /// Any one solution, without looking for a second.
    Satisfy,
    /// How likely each state is at each look, given everything seen.
    Probabilities,
    /// The likeliest run, given everything seen.
    Likeliest,
    /// The constants under which everything seen is likeliest.
    Fit,
}

fn one() -> u64 {
    1
}

impl Ask {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Solve => "Solve",
            Self::Satisfy => "Satisfy",
            Self::Candidates => "Candidates",
            Self::Probabilities => "Probabilities",
            Self::Likeliest => "Likeliest",
            Self::Fit => "Fit",
            Self::Count => "Count",
            Self::Minimize => "Minimize",
            Self::Maximize => "Maximize",
            Self::Sample { .. } => "Sample",
            Self::List { .. } => "List",
        }
    }

    /// The question of this name, for one solution where it takes a number.
    pub(crate) fn named(name: &str) -> Option<Self> {
        use Ask::*;
        let numbered = [Sample { n: 1, seed: 1 }, List { n: 1 }];
        let plain = [Solve, Satisfy, Candidates, Probabilities, Likeliest, Fit, Count, Minimize, Maximize];
        plain.into_iter().chain(numbered).find(|ask| ask.name() == name)
    }

    /// Resolves `Solve` to the first of a model's questions, and leaves any other question as it is.
    pub(crate) fn among(self, questions: &[&str]) -> Self {
        questions.first().filter(|_| self == Self::Solve).and_then(|name| Self::named(name)).unwrap_or(self)
    }

    /// Checks the question against the names of those that a model can answer.
    #[inline]
    pub(crate) fn check(self, answered: &[&str]) -> Result<()> {
        match self {
            Self::Solve => Ok(()),
            _ if !answered.contains(&self.name()) => {
                Err(Error::new(format_args!("this case cannot answer `{}`", self.name()))
                    .help(format_args!("it can answer {}", describe(answered))))
            }
            Self::Sample { n, .. } | Self::List { n } if !(1..=MOST_SAMPLES).contains(&n) => {
                Err(Error::new(format_args!("n is {n}, outside the limit of 1 to {MOST_SAMPLES} solutions")))
            }
            _ => Ok(()),
        }
    }
}

/// The questions in words, the default one first.
pub(crate) fn describe(questions: &[&str]) -> String {
    crate::base::text::listed(questions.iter().map(|&name| match name {
        "Solve" => "its own question (`Solve`, the default)".into(),
        name => format!("`{name}`"),
    }))
}
