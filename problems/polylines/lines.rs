//! A pair of lines: their words, and the regions they make, straight from the problem's rules.

use engine::{Budget, Error, Result, Solution};

use super::board::Board;

/// The regions, in the order of the targets.
pub const REGIONS: [&str; 4] = ["left", "down", "right", "up"];

/// For each row from the top, the number of cells to the left of each line.
pub struct Lines {
    pub falling: Vec<usize>,
    pub rising: Vec<usize>,
}

impl From<Solution<'_>> for Lines {
    fn from(solution: Solution) -> Self {
        let mut falling: Vec<usize> = solution.values().iter().map(|&cells| cells as usize).collect();
        let rising = falling.split_off(falling.len() / 2);
        Self { falling, rising }
    }
}

impl Lines {
    /// Reads the steps of the falling and the rising line.
    pub fn parse([falling, rising]: &[String; 2], side: usize) -> Result<Self> {
        let (falling, mut rising) =
            (walk("falling", falling, 'D', side)?, walk("rising", rising, 'U', side)?);
        rising.reverse();
        Ok(Self { falling, rising })
    }

    /// The steps of the falling and the rising line.
    pub fn words(&self) -> [String; 2] {
        [spell(self.falling.iter(), 'D'), spell(self.rising.iter().rev(), 'U')]
    }

    /// A cell's region, as an index into [`REGIONS`].
    #[inline]
    pub fn region(&self, row: usize, column: usize) -> usize {
        let (below_falling, above_rising) = (column < self.falling[row], column < self.rising[row]);
        match (below_falling, above_rising) {
            (true, true) => 0,
            (true, false) => 1,
            (false, false) => 2,
            (false, true) => 3,
        }
    }

    pub fn sums(&self, board: &Board, budget: &Budget) -> Result<[i64; 4]> {
        let (side, mut sums) = (board.side(), [0; 4]);
        for row in 0..side {
            budget.tick(side)?;
            for column in 0..side {
                sums[self.region(row, column)] += board.cell(row, column);
            }
        }
        Ok(sums)
    }
}

/// The column at which a line takes each of its vertical steps.
fn walk(line: &str, word: &str, vertical: char, side: usize) -> Result<Vec<usize>> {
    let (mut column, mut columns) = (0, Vec::new());
    for step in word.chars() {
        match step {
            'R' => column += 1,
            _ if step == vertical => columns.push(column),
            _ => {
                return Err(Error::new(format_args!(
                    "the {line} line takes steps R and {vertical}, not {step:?}"
                )));
            }
        }
    }
    if (column, columns.len()) == (side, side) {
        return Ok(columns);
    }
    Err(Error::new(format_args!(
        "the {line} line needs {side} steps each of R and {vertical} to reach its corner, not {column} and {}",
        columns.len()
    )))
}

fn spell<'a>(columns: impl ExactSizeIterator<Item = &'a usize>, vertical: char) -> String {
    let (side, mut word, mut at) = (columns.len(), String::new(), 0);
    for &column in columns {
        word.extend((at..column).map(|_| 'R').chain([vertical]));
        at = column;
    }
    word.extend((at..side).map(|_| 'R'));
    word
}
