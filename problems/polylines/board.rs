//! A case's board, from either format.

use engine::Grid;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(from = "Vec<Vec<i64>>")]
pub enum Board {
    /// Rows from a spec. They are checked when the model is built, so that an error finds its place.
    Written(Vec<Vec<i64>>),
    /// Checked while it was read.
    Read(Grid),
}

impl From<Vec<Vec<i64>>> for Board {
    fn from(rows: Vec<Vec<i64>>) -> Self {
        Self::Written(rows)
    }
}

impl Board {
    pub fn side(&self) -> usize {
        match self {
            Self::Written(rows) => rows.len(),
            Self::Read(grid) => grid.side(),
        }
    }

    /// Every command builds the model first, which refuses a board that is ragged or did not fit in memory.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> i64 {
        match self {
            Self::Written(rows) => rows[row][column],
            Self::Read(grid) => grid.cell(row, column).expect("the model has accepted the board"),
        }
    }
}
