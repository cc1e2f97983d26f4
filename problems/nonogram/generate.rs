//! Makes a puzzle with exactly one solution.

use engine::{Generator, Random, Result};

use super::{Nonogram, Puzzle};

const DEFAULT_SIZE: usize = 15;
const MOST_SIZE: usize = 200;

/// Starts from a random picture, and fills cells in which solutions differ until there is only one.
/// That ends, at the latest, when the picture is full.
pub(super) fn unique(generator: &mut Generator) -> Result<Puzzle> {
    let (width, height) = generator.size(DEFAULT_SIZE, MOST_SIZE)?;
    let mut picture = blots(generator.random(), width, height);
    loop {
        let puzzle = Puzzle::of(&picture, width);
        let trial = generator.solve(&Nonogram, &puzzle)?;
        if trial.unique {
            return Ok(puzzle);
        }
        let mut blanks: Vec<usize> = trial.open.iter().copied().filter(|&cell| !picture[cell]).collect();
        if blanks.is_empty() {
            blanks.extend((0..picture.len()).filter(|&cell| !picture[cell]));
        }
        picture[blanks[generator.random().below(blanks.len())]] = true;
    }
}

/// Overlapping rectangles on a little over half of the grid. They grow with it, because the short
/// runs of plain noise make a large puzzle too hard for anyone.
fn blots(random: &mut Random, width: usize, height: usize) -> Vec<bool> {
    let (mut picture, mut filled) = (vec![false; width * height], 0);
    let mut span = |size: usize| {
        let length = 1 + random.below(1 + size / 8);
        let end = 1 + random.below(size + length - 1);
        end.saturating_sub(length)..end.min(size)
    };
    while filled * 100 < picture.len() * 55 {
        let (rows, columns) = (span(height), span(width));
        for cell in rows.flat_map(|row| columns.clone().map(move |column| row * width + column)) {
            filled += usize::from(!std::mem::replace(&mut picture[cell], true));
        }
    }
    picture
}
