//! What a plugin is handed to make new cases.

use super::Problem;
use crate::ask::Ask;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::event::Context;
use crate::random::Random;
use crate::solver::{Finding, Outcome};

/// Seeded choices, the size asked for, and the engine to try cases on.
#[derive(Debug)]
pub struct Generator {
    pub(crate) random: Random,
    pub(crate) size: Option<(usize, usize)>,
    pub(crate) budget: Budget,
}

impl Generator {
    /// The only source of choices that keeps a seed's result the same everywhere.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    /// The limits on generating.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The width and height from `--size WxH`. They are equal for `--size N` and for the default.
    ///
    /// # Errors
    /// If either is not from 1 to `most`.
    pub fn size(&self, default: usize, most: usize) -> Result<(usize, usize)> {
        let (width, height) = self.size.unwrap_or((default, default));
        match [width, height].into_iter().find(|size| !(1..=most).contains(size)) {
            Some(size) => {
                Err(Error::new(format_args!("the size {size} is outside the limit of 1 to {most}")))
            }
            None => Ok((width, height)),
        }
    }

    /// The number from `--size N`, for a problem whose size is one number.
    ///
    /// # Errors
    /// If it is not from 1 to `most`, or a width and a different height were given.
    pub fn length(&self, default: usize, most: usize) -> Result<usize> {
        match self.size(default, most)? {
            (width, height) if width == height => Ok(width),
            _ => Err(Error::new("this problem's size is one number").help("write --size N")),
        }
    }

    /// Solves a case and tells whether it has no solution, one, or more.
    ///
    /// # Errors
    /// If the case is bad or a limit is reached.
    pub fn solve<P: Problem>(&self, problem: &P, case: &P::Case) -> Result<Trial> {
        let mut solver = problem.model(case, &self.budget)?.0;
        let outcome = solver.solve(Ask::Solve, &mut Context::quiet(&self.budget))?;
        let open = match &outcome {
            Outcome::Own(Finding::One(_)) => Some(Vec::new()),
            Outcome::Own(Finding::Many(first, second)) => Some(
                (0..first.values.len()).filter(|&step| first.values[step] != second.values[step]).collect(),
            ),
            Outcome::Candidates { looks, .. } => {
                Some((0..looks.len()).filter(|&step| looks[step].count() > 1).collect())
            }
            _ => None,
        };
        let possible = outcome.is_possible();
        Ok(Trial {
            possible,
            unique: possible && open.as_ref().is_some_and(Vec::is_empty),
            open: open.unwrap_or_default(),
        })
    }
}

/// What the engine found out about a case that is being generated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// There is a solution.
    pub possible: bool,
    /// There is proved to be exactly one.
    pub unique: bool,
    /// Some of the steps or variables at which solutions differ.
    pub open: Vec<usize>,
}

/// The text of one generated case.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) ron: String,
    pub(crate) native: Option<String>,
}

impl Draft {
    /// A case as it stands in a spec's `cases`.
    pub fn new(ron: impl Into<String>) -> Self {
        Self { ron: ron.into(), native: None }
    }

    /// Adds the same case in the native format, with a final newline.
    #[must_use]
    pub fn native(self, text: impl Into<String>) -> Self {
        Self { native: Some(text.into()), ..self }
    }
}
