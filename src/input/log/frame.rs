//! A log as columns in memory, such as those of a pandas frame. An error's line and column are those of its cell.

use super::chunk::{Chunk, ChunkCursor};
use super::rows::Collation;
use crate::base::error::Place;
use crate::base::text::{counted, shortened};
use crate::base::{Error, Result};
use crate::input::table::{column_named, no_column};

/// A column of a frame. One that the rules do not read needs no chunks.
#[derive(Clone)]
pub struct FrameColumn {
    /// If no column has one, they are the readings in their order, and then the clock's.
    pub heading: Option<String>,
    /// Its length.
    pub rows: usize,
    /// Its cells, in order.
    pub chunks: Vec<Chunk>,
}

pub(super) struct LogFrame {
    columns: Vec<FrameColumn>,
    /// Serves the clock where no column does.
    index: Option<FrameColumn>,
}

fn at(name: &str, (row, column): (usize, usize), error: Error) -> Error {
    if error.is_limit() {
        error
    } else {
        error.placed(|_| Place::new(name, row as u64 + 1, column as u64 + 1))
    }
}

impl LogFrame {
    pub fn new(name: &str, columns: Vec<FrameColumn>, index: Option<FrameColumn>) -> Result<Self> {
        let first = columns.first().map_or(0, |it| it.rows);
        let Some((place, odd)) = columns.iter().enumerate().find(|it| it.1.rows != first) else {
            return Ok(Self { columns, index });
        };
        let column =
            odd.heading.as_ref().map_or((place + 1).to_string(), |it| format!("`{}`", shortened(it)));
        let error =
            format_args!("column {column} has {}, but the first has {first}", counted(odd.rows, "row"));
        Err(at(name, (odd.rows.min(first), place), Error::new(error)))
    }

    pub fn read(&self, name: &str, rows: &mut Collation) -> Result<()> {
        let Some(length) = self.columns.first().map(|it| it.rows).filter(|&it| it > 0) else { return Ok(()) };
        let places =
            self.places(&rows.fields(), rows.clock_field()).map_err(|error| at(name, (0, 0), error))?;
        let chunks =
            |&place: &usize| self.columns.get(place).or(self.index.as_ref()).map_or(&[][..], |it| &it.chunks);
        let fields = Vec::from_iter(places.iter().map(chunks));
        if rows.take_numbers(length, &fields)? {
            return Ok(());
        }
        let mut cursors = Vec::from_iter(fields.into_iter().map(ChunkCursor::new));
        (0..length).try_for_each(|row| {
            cursors.iter_mut().for_each(ChunkCursor::advance);
            let pushed = rows.push(row as u64 + 1, |field| cursors[field].cell());
            pushed.map_err(|(field, error)| at(name, (row, places.get(field).copied().unwrap_or(0)), error))
        })
    }

    /// The column of each field. The index comes after the last.
    fn places(&self, fields: &[&str], clock: Option<usize>) -> Result<Vec<usize>> {
        let (width, by_index) =
            (self.columns.len(), clock.filter(|&first| self.index.is_some() && first + 1 == fields.len()));
        if self.columns.iter().any(|it| it.heading.is_some()) {
            let headings =
                Vec::from_iter(self.columns.iter().map(|it| it.heading.as_deref().unwrap_or_default()));
            let place = |(field, name): (usize, &&str)| {
                let index = (by_index == Some(field)).then_some(width);
                column_named(name, &headings)?.or(index).ok_or_else(|| no_column(name, &headings))
            };
            return fields.iter().enumerate().map(place).collect();
        }
        if fields.is_empty() || width == fields.len() || by_index == Some(width) {
            return Ok(Vec::from_iter(0..fields.len()));
        }
        let wanted = Vec::from_iter(fields.iter().map(|field| shortened(field))).join("`, `");
        let error =
            format_args!("the log has {}, but the rules read `{wanted}`", counted(width, "unnamed column"));
        Err(Error::new(error).help("name the columns, or give them in that order"))
    }
}
