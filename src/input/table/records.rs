//! Delimited text cut into records, each with its place.

use std::io::{self, Read};

use csv::{Reader, ReaderBuilder, StringRecord};

use super::cell::trimmed;
use crate::base::{Budget, Error, Result};

#[derive(Clone, Default)]
pub(super) struct CsvRecord<'t> {
    fields: StringRecord,
    /// As it stands in the file, with its line end.
    pub written: &'t str,
    pub offset: usize,
    /// How many lines come before it, from where the reading began.
    pub line: u64,
    /// The empty lines just above it.
    pub blanks: usize,
    pub has_several_lines: bool,
}

impl CsvRecord<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// The text of a field, which is empty beyond the last one.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let cell = trimmed(self.fields.get(column).unwrap_or_default());
        // The parser takes a quote after a space for text.
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, trimmed)
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The fields up to the last that is not empty.
    #[inline]
    pub fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Where a cell's text starts in the file.
    pub fn offset_of(&self, column: usize) -> usize {
        let before = column + self.fields.iter().take(column).map(str::len).sum::<usize>();
        let found = self.written.get(before..).and_then(|rest| rest.find(self.cell(column)));
        self.offset + found.map_or(0, |found| before + found)
    }
}

pub(super) struct Records<'t> {
    text: &'t str,
    start: usize,
    reader: Reader<Metered<'t>>,
}

/// Keeps the limits inside a record too, however long it is.
struct Metered<'t> {
    rest: &'t [u8],
    budget: &'t Budget,
    limit: Option<Error>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.limit = self.budget.tick(self.rest.len().min(buffer.len())).err();
        if self.limit.is_some() { Err(io::ErrorKind::Other.into()) } else { self.rest.read(buffer) }
    }
}

impl<'t> Records<'t> {
    pub fn new(text: &'t str, start: usize, delimiter: u8, budget: &'t Budget) -> Self {
        let source = Metered { rest: &text.as_bytes()[start..], budget, limit: None };
        let reader =
            ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(source);
        Self { text, start, reader }
    }

    /// Reads the next record. False at the end of the text.
    #[inline]
    pub fn read(&mut self, record: &mut CsvRecord<'t>) -> Result<bool> {
        let (from, line) =
            (self.start + self.reader.position().byte() as usize, self.reader.position().line());
        match self.reader.read_record(&mut record.fields) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(cause) => {
                return Err(self.reader.get_mut().limit.take().unwrap_or_else(|| Error::new(cause)));
            }
        }
        let passed = &self.text[from..self.start + self.reader.position().byte() as usize];
        record.written = passed.trim_start_matches('\n');
        record.blanks = passed.len() - record.written.len();
        (record.offset, record.line) = (from + record.blanks, line - 1 + record.blanks as u64);
        let line_ends = self.reader.position().line() - 1 - record.line;
        record.has_several_lines = line_ends > u64::from(record.written.ends_with('\n'));
        Ok(true)
    }

    /// The next records that are not empty, up to `most`.
    pub fn take(&mut self, most: usize) -> Result<Vec<CsvRecord<'t>>> {
        let (mut records, mut record) = (Vec::new(), CsvRecord::default());
        while records.len() < most && self.read(&mut record)? {
            if record.width() > 0 {
                records.push(std::mem::take(&mut record));
            }
        }
        Ok(records)
    }
}
