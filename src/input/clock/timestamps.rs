//! The clock's times as they are written.

use crate::base::{Budget, Error, Result};
use crate::input::table::{Cell, is_nothing};

/// An error in a row, from 0.
pub(super) type RowResult<T> = Result<T, (usize, Error)>;

/// What the source of a log knows of its times, beyond their text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum TimeKind {
    #[default]
    Text,
    Numbers,
    Times,
    Seconds,
}

#[derive(Debug, Default)]
pub(in crate::input) struct Timestamps {
    text: String,
    ends: Vec<usize>,
    pub(super) kind: TimeKind,
}

impl Timestamps {
    #[inline]
    pub fn push(&mut self, cell: Cell, budget: &Budget) -> Result<()> {
        let text = cell.text();
        if text.len() < 5 && is_nothing(&text) {
            return Err(no_time());
        }
        let kind = match cell {
            Cell::Text(_) => TimeKind::Text,
            Cell::Number(_) | Cell::Int(_) | Cell::Real(_) => TimeKind::Numbers,
            Cell::Time(_) => TimeKind::Times,
            Cell::Seconds(_) => TimeKind::Seconds,
        };
        self.kind = if self.ends.is_empty() || self.kind == kind { kind } else { TimeKind::Text };
        if self.text.capacity() - self.text.len() < text.len() {
            budget.reserve(2 * (self.text.len() + text.len()))?;
        }
        crate::base::growth::make_room(&mut self.ends, 1, budget)?;
        self.text.push_str(&text);
        self.ends.push(self.text.len());
        Ok(())
    }

    /// Adds a time that is spread over several cells. An error comes with the cell at fault.
    pub fn push_parts(&mut self, cells: &[Cell], budget: &Budget) -> Result<(), (usize, Error)> {
        let mut parts = Vec::with_capacity(cells.len());
        for (at, &cell) in cells.iter().enumerate() {
            parts.push(match cell {
                _ if is_nothing(&cell.text()) => return Err((at, no_time())),
                Cell::Seconds(_) => {
                    let error = Error::new("a duration cannot be a part of a time");
                    return Err((at, error.help("add it to the date, and give the clock that one column")));
                }
                // Frames and spreadsheets keep a date as its midnight.
                Cell::Time(date) | Cell::Text(date) if at + 1 < cells.len() => [" 00:00:00", "T00:00:00"]
                    .iter()
                    .find_map(|it| date.strip_suffix(it))
                    .unwrap_or(date)
                    .into(),
                _ => cell.text(),
            });
        }
        self.push(Cell::Text(&parts.join(" ")), budget).map_err(|error| (0, error))
    }

    /// Adds some rows of others.
    pub fn extend(&mut self, others: &Self, rows: impl Iterator<Item = usize>) {
        self.kind = others.kind;
        for row in rows {
            self.text.push_str(&others[row]);
            self.ends.push(self.text.len());
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&str> {
        let end = *self.ends.get(row)?;
        Some(&self.text[row.checked_sub(1).map_or(0, |above| self.ends[above])..end])
    }

    /// Whether any has a point or a comma.
    pub(super) fn has_marks(&self) -> bool {
        memchr::memchr2(b'.', b',', self.text.as_bytes()).is_some()
    }

    /// Visits each row, within the limits.
    #[inline]
    pub(super) fn each(
        &self,
        budget: &Budget,
        mut visit: impl FnMut(usize, &str) -> Result<()>,
    ) -> RowResult<()> {
        (0..self.len()).try_for_each(|row| {
            budget.tick(30).and_then(|()| visit(row, &self[row])).map_err(|error| (row, error))
        })
    }
}

#[cold]
fn no_time() -> Error {
    Error::new("the row has no time").help("give it one, or remove the row")
}

impl std::ops::Index<usize> for Timestamps {
    type Output = str;

    #[inline]
    fn index(&self, row: usize) -> &str {
        self.get(row).unwrap_or_default()
    }
}
