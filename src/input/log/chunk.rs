//! The columns of a log in memory, as the buffers that hold their cells.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::base::Buffer;
use crate::input::table::{Cell, trimmed};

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

impl Chunk {
    /// Shows each cell, or `None` for one that is missing, and counts them. `None` unless they are numbers.
    #[inline]
    pub(super) fn each_number(&self, mut show: impl FnMut(Option<Cell>)) -> Option<usize> {
        let (Self::Reals(values) | Self::Ints(values)) = self else { return None };
        let words = bytes(values).as_chunks().0;
        if let Self::Reals(_) = self {
            words
                .iter()
                .map(|&it| f64::from_ne_bytes(it))
                .for_each(|it| show((!it.is_nan()).then_some(Cell::Real(it))));
        } else {
            words
                .iter()
                .map(|&it| i64::from_ne_bytes(it))
                .for_each(|it| show((it > i64::MIN).then_some(Cell::Int(it))));
        }
        Some(words.len())
    }
}

/// Goes down a column.
pub(super) struct ChunkCursor<'f> {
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

    pub fn new(chunks: &'f [Chunk]) -> Self {
        Self { chunks, row: 0, offset: 0, cell: None, time: String::new() }
    }

    pub fn cell(&self) -> Cell<'_> {
        self.cell.unwrap_or(Cell::Time(&self.time))
    }

    pub fn advance(&mut self) {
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
