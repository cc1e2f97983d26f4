//! A square of integers, held at a byte a cell where that is enough.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::input::Input;

/// A board of up to this many unit cells needs no allocation.
const INLINE: usize = 64;

type UnitCells = SmallVec<[i8; INLINE]>;

/// The cells of a square board, for [`Model::crossing`](crate::Model::crossing).
///
/// ```
/// let grid = engine::Grid::new(&[vec![1, 0], vec![-1, 1]], -1..=1)?;
/// assert_eq!((grid.side(), grid.cell(1, 0)), (2, Some(-1)));
/// # Ok::<(), engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Grid {
    side: usize,
    cells: Cells,
}

#[derive(Clone, Debug)]
pub(super) enum Cells {
    /// Every cell is -1, 0 or 1.
    Unit(UnitCells),
    Wide(Vec<i32>),
    /// They outgrew the memory limit while they were read.
    Dropped,
}

impl Grid {
    /// The limit on the number of rows and columns.
    pub const MOST_SIDE: usize = 20_000;

    /// The limit on a cell's distance from 0.
    pub const MOST_VALUE: i64 = 1_000_000;

    /// A grid of these rows, whose cells must lie within `values`.
    ///
    /// # Errors
    /// If they are not a square, or a cell or the size is out of range. The error names row and column.
    pub fn new(rows: &[Vec<i64>], values: RangeInclusive<i64>) -> Result<Self> {
        let (side, values) = (checked_side(rows.len())?, within_limit(values));
        let mut cells = Cells::Unit(UnitCells::new());
        for (index, row) in rows.iter().enumerate() {
            if row.len() != side {
                let error =
                    Error::new(format_args!("row {} has a length of {}, not {side}", index + 1, row.len()));
                return Err(error.help("a board has as many columns as rows").within(index));
            }
            if let Some(column) = row.iter().position(|cell| !values.contains(cell)) {
                let (low, high) = values.into_inner();
                let error =
                    Error::new(format_args!("a cell must be from {low} to {high}, not {}", row[column]));
                return Err(error.within(column).within(index));
            }
            row.iter().for_each(|&cell| cells.push(cell as i32));
        }
        Ok(Self { side, cells })
    }

    /// Reads `side` rows of `side` cells, which must lie within `values`.
    ///
    /// Memory is taken as the cells arrive. If they outgrow the limit, the rest are only checked,
    /// and the answer for this grid will be `unknown`.
    ///
    /// # Errors
    /// If a cell is missing or out of range, or `side` is.
    #[inline(always)]
    pub fn read(input: &mut Input, side: usize, values: RangeInclusive<i64>) -> Result<Self> {
        let (side, values) = (checked_side(side)?, within_limit(values));
        let units = (*values.start()).clamp(-1, 2) as i8..=(*values.end()).clamp(-2, 1) as i8;
        let mut first = [0; INLINE];
        let read = input.digits(units.clone(), INLINE.min(side * side), &mut first);
        let mut cells = Cells::Unit(UnitCells::from_buf_and_len(first, read));
        if read < side * side {
            cells.read(input, side * side - read, units, values)?;
        }
        Ok(Self { side, cells })
    }

    /// The number of rows, and of columns.
    #[inline]
    pub fn side(&self) -> usize {
        self.side
    }

    /// A cell, counting from 0 at the top left. `None` outside the grid, or if it did not fit in memory.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Option<i64> {
        let index = (row < self.side && column < self.side).then(|| row * self.side + column)?;
        match &self.cells {
            Cells::Unit(cells) => Some(cells[index].into()),
            Cells::Wide(cells) => Some(cells[index].into()),
            Cells::Dropped => None,
        }
    }

    #[inline]
    pub(super) fn cells(&self) -> &Cells {
        &self.cells
    }
}

#[inline]
fn checked_side(side: usize) -> Result<usize> {
    if (1..=Grid::MOST_SIDE).contains(&side) {
        return Ok(side);
    }
    Err(Error::new(format_args!("the board has {side} rows, outside the limit of 1 to {}", Grid::MOST_SIDE)))
}

#[inline]
fn within_limit(values: RangeInclusive<i64>) -> RangeInclusive<i64> {
    (*values.start()).max(-Grid::MOST_VALUE)..=(*values.end()).min(Grid::MOST_VALUE)
}

impl Cells {
    fn push(&mut self, cell: i32) {
        match self {
            Self::Unit(cells) if cell.abs() <= 1 => cells.push(cell as i8),
            Self::Unit(cells) => {
                *self = Self::Wide(cells.iter().map(|&unit| unit.into()).chain([cell]).collect())
            }
            Self::Wide(cells) => cells.push(cell),
            Self::Dropped => {}
        }
    }

    /// Appends `missing` cells: in bulk while they are `units`, and the others one by one.
    fn read(
        &mut self,
        input: &mut Input,
        mut missing: usize,
        units: RangeInclusive<i8>,
        values: RangeInclusive<i64>,
    ) -> Result<()> {
        const BATCH: usize = 2048;
        while missing > 0 {
            let batch = missing.min(BATCH);
            self.make_room(batch, missing, input);
            missing -= match self {
                Self::Unit(cells) => {
                    let held = cells.len();
                    cells.extend_from_slice(&[0; BATCH][..batch]);
                    let read = input.digits(units.clone(), batch, &mut cells[held..]);
                    cells.truncate(held + read);
                    read
                }
                Self::Wide(_) => 0,
                Self::Dropped => input.digits(units.clone(), batch, &mut [0; BATCH]),
            };
            if missing > 0 {
                let cell = input.int("a cell", values.clone())? as i32;
                if matches!(self, Self::Unit(cells) if cell.abs() > 1 && !input.fits(5 * cells.len())) {
                    *self = Self::Dropped;
                }
                self.make_room(1, missing, input);
                self.push(cell);
                missing -= 1;
            }
        }
        Ok(())
    }

    /// Makes room for `more` of the `missing` cells, or drops them all if that breaks the memory limit.
    fn make_room(&mut self, more: usize, missing: usize, input: &Input) {
        let (held, capacity, size) = match self {
            Self::Unit(cells) => (cells.len(), cells.capacity(), 1),
            Self::Wide(cells) => (cells.len(), cells.capacity(), 4),
            Self::Dropped => return,
        };
        // Room follows the text that has arrived, and never goes past the size of the board.
        let growth = held.max(more).max(input.unread().len()).min(missing);
        match self {
            _ if held + more <= capacity => {}
            Self::Unit(cells) if input.fits(size * (held + growth)) => cells.reserve_exact(growth),
            Self::Wide(cells) if input.fits(size * (held + growth)) => cells.reserve_exact(growth),
            _ => *self = Self::Dropped,
        }
    }
}
