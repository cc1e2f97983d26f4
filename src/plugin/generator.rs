//! What a plugin is handed to make new cases.

use std::cell::Cell;
use std::collections::HashMap;

use crate::answer::Phrasebook;
use crate::answer::walkthrough::Grade;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::random::Random;

/// How a puzzle's shown clues lie on its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symmetry {
    /// The same after a half turn.
    Turn,
    /// The same with left and right swapped.
    Mirror,
    /// The same with rows and columns swapped.
    Diagonal,
}

impl Symmetry {
    /// The cell that goes with one, in a grid of this height and width. `None` if such a grid cannot have it.
    pub fn image(self, [row, column]: [usize; 2], [height, width]: [usize; 2]) -> Option<[usize; 2]> {
        match self {
            Self::Turn => Some([height.checked_sub(row + 1)?, width.checked_sub(column + 1)?]),
            Self::Mirror => Some([row, width.checked_sub(column + 1)?]),
            Self::Diagonal => (height == width).then_some([column, row]),
        }
    }
}

/// Seeded choices, the size and the grade asked for, and the engine to try cases on.
#[derive(Debug)]
pub struct Generator {
    pub(crate) random: Random,
    pub(crate) size: Option<(usize, usize)>,
    pub(crate) has_read_size: Cell<bool>,
    pub(crate) grade: Option<Grade>,
    pub(crate) has_read_grade: Cell<bool>,
    pub(crate) keep: Vec<String>,
    pub(crate) has_read_keep: Cell<bool>,
    pub(crate) symmetry: Option<Symmetry>,
    pub(crate) has_read_symmetry: Cell<bool>,
    pub(crate) words: Phrasebook,
    pub(crate) budget: Budget,
    /// The solutions of the puzzles made so far, each with the choices of clues that it has had.
    pub(crate) used: HashMap<Vec<i64>, Vec<Vec<bool>>>,
}

impl Generator {
    /// The only source of choices that keeps a seed's result the same everywhere.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    /// The symmetry from `--symmetry`. See [`Network::pair_clues`](crate::Network::pair_clues).
    pub fn symmetry(&self) -> Option<Symmetry> {
        self.has_read_symmetry.set(true);
        self.symmetry
    }

    /// Has grades worked out with these helpers, as `engine explain` will.
    pub fn use_phrasebook(&mut self, words: Phrasebook) {
        self.words = words;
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
        self.has_read_size.set(true);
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
