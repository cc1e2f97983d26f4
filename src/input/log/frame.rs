//! A log as columns in memory, such as those of a pandas frame. An error's line and column are those of its cell.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::rows::Collation;
use crate::base::error::Place;
use crate::base::text::{counted, shortened};
use crate::base::{Buffer, Error, Result};
use crate::input::table::{Cell, column_named, no_column, trimmed};

/// Some rows of a column. Numbers take eight bytes each, in the machine's order.
#[derive(Clone)]
pub enum Chunk {
    /// NaN is a missing value.
    Reals(Buffer),
    /// The least integer is a missing value.
    Ints(Buffer),
    /// Times on the wall, as such integers, in ticks from 1970.
    Times {
        /// The times.
        ticks: Buffer,
        /// The nanoseconds in a tick.
        tick: i64,
        /// For each, by how many seconds it is ahead of UTC, if that is known.
        offsets: Option<Buffer>,
    },
    /// UTF-8 with a zero between cells.
    Texts {
        /// The cells.
        texts: Buffer,
        /// A letter for each: `n` for a number, `t` for a time in ISO's form, `s` for seconds, and any other for text.
        kinds: Buffer,
    },
}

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
        let mut cursors = Vec::from_iter(places.iter().map(chunks).map(ChunkCursor::new));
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

/// Goes down a column.
struct ChunkCursor<'f> {
    chunks: &'f [Chunk],
    /// The next row of the first chunk, and where its text starts.
    row: usize,
    offset: usize,
    /// `None` for a time, which is in `time`.
    cell: Option<Cell<'f>>,
    time: String,
}

fn bytes(buffer: &Buffer) -> &[u8] {
    (**buffer).as_ref()
}

fn word(buffer: &Buffer, row: usize) -> Option<[u8; 8]> {
    bytes(buffer).as_chunks().0.get(row).copied()
}

impl<'f> ChunkCursor<'f> {
    const MISSING: Cell<'static> = Cell::Text("");

    fn new(chunks: &'f [Chunk]) -> Self {
        Self { chunks, row: 0, offset: 0, cell: None, time: String::new() }
    }

    fn cell(&self) -> Cell<'_> {
        self.cell.unwrap_or(Cell::Time(&self.time))
    }

    fn advance(&mut self) {
        while let [chunk, later @ ..] = self.chunks {
            if self.take(chunk).is_some() {
                self.row += 1;
                return;
            }
            (self.chunks, self.row, self.offset) = (later, 0, 0);
        }
        self.cell = Some(Self::MISSING);
    }

    /// Reads the next cell, or gives `None` at the end of the chunk.
    fn take(&mut self, chunk: &'f Chunk) -> Option<()> {
        let int = |buffer| word(buffer, self.row).map(i64::from_ne_bytes);
        self.cell = match chunk {
            Chunk::Reals(values) => Some(Cell::Real(f64::from_ne_bytes(word(values, self.row)?))),
            Chunk::Ints(values) | Chunk::Times { ticks: values, .. } if int(values)? == i64::MIN => {
                Some(Self::MISSING)
            }
            Chunk::Ints(values) => Some(Cell::Int(int(values)?)),
            Chunk::Times { ticks, tick, offsets } => {
                let (nanoseconds, offset) =
                    (i128::from(int(ticks)?) * i128::from(*tick), offsets.as_ref().and_then(int));
                write_time(&mut self.time, nanoseconds, offset)
                    .is_none()
                    .then_some(Cell::Text("<a time out of range>"))
            }
            Chunk::Texts { texts, kinds } => {
                let (kind, rest) = (bytes(kinds).get(self.row)?, bytes(texts).get(self.offset..)?);
                let text = &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())];
                self.offset += text.len() + 1;
                let text = str::from_utf8(text).unwrap_or("<not UTF-8>");
                Some(match kind {
                    b'n' => Cell::Number(text),
                    b't' => Cell::Time(text),
                    b's' => Cell::Seconds(text),
                    _ => Cell::Text(trimmed(text)),
                })
            }
        };
        Some(())
    }
}

/// Writes a time as Python writes a `datetime`.
fn write_time(text: &mut String, nanoseconds: i128, offset: Option<i64>) -> Option<()> {
    let (seconds, fraction) = (nanoseconds.div_euclid(1_000_000_000), nanoseconds.rem_euclid(1_000_000_000));
    let since = SignedDuration::new(seconds.try_into().ok()?, fraction as i32);
    let time = DateTime::constant(1970, 1, 1, 0, 0, 0, 0).checked_add(since).ok()?;
    text.clear();
    write!(text, "{} {}", time.date(), time.time()).ok()?;
    if let Some(offset) = offset {
        let mut zone = jiff::fmt::strtime::BrokenDownTime::default();
        zone.set_offset(Some(Offset::from_seconds(offset.try_into().ok()?).ok()?));
        zone.format("%:z", &mut *text).ok()?;
    }
    Some(())
}
