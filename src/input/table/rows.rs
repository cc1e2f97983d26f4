//! Reads the rows below a header, and refuses those that would be lost or misread.

use super::cell::is_figure;
use super::header::{self, TableHeader};
use super::names::{column_named, folded, no_column};
use super::notation::Habit;
use super::records::{CsvRecord, Records};
use super::units;
use crate::base::error::Place;
use crate::base::excerpt::Excerpt;
use crate::base::text::{counted, shortened};
use crate::base::{Budget, Error, Result};
use crate::input::decode::unless_undecoded;
use crate::input::position::Position;

/// The rows that show how a table is laid out and how it writes numbers.
const FIRST_ROWS: usize = 100;

/// The columns to read, which are called *fields* and numbered in this order.
pub(crate) struct Sought<'a> {
    pub names: &'a [&'a str],
    /// Whether a text is a value of a field. One that says that there is no value is not.
    pub fits: &'a dyn Fn(usize, &str) -> bool,
    /// The field that tells the rows apart, if there is one. Every row has it.
    pub key: Option<usize>,
    /// A row may have no value at all.
    pub has_gaps: bool,
    /// Errors count so many rows that are not in the text.
    pub rows_left_out: usize,
}

/// The text of a table, read a row at a time.
pub(crate) struct TableReader<'t> {
    file: &'t str,
    text: &'t str,
    budget: &'t Budget,
    records: Records<'t>,
    delimiter: u8,
    habit: Habit,
    /// The header's line, from 1, and where the rows begin.
    top: (u64, usize),
    /// The fields of a whole row, and those up to the last that is read.
    width: usize,
    needed: usize,
    /// The column of each field.
    columns: Vec<usize>,
    /// Each row begins with a name that has no heading, as R writes them.
    has_row_names: bool,
    /// Every column is read and may be empty, so that a row of empty cells is a row like any other.
    keeps_empty_rows: bool,
    row: CsvRecord<'t>,
    rows: usize,
    /// Whether some row has left out its last fields, or left them empty.
    has_short_rows: bool,
    /// The first blank line after the last row.
    gap: Option<usize>,
    is_double_spaced: bool,
}

impl<'t> TableReader<'t> {
    /// Reads as far as the first row. `None` if the text is blank.
    pub fn open(file: &'t str, text: &'t str, sought: &Sought, budget: &'t Budget) -> Result<Option<Self>> {
        let Some(TableHeader { record: header, delimiter, .. }) = header::find(text, sought.names, budget)?
        else {
            return Ok(None);
        };
        // A delimiter at the end of the header begins no column.
        let headings = Vec::from_iter(header.cells().take(header.width()));
        let column = |name: &&str| column_named(name, &headings)?.ok_or_else(|| no_column(name, &headings));
        let columns = sought.names.iter().map(column).collect::<Result<Vec<_>>>();
        let mut columns = columns.map_err(|error| placed(file, text, header.offset, error))?;

        let mut start = header.offset + header.written.len();
        let first = Records::new(text, start, delimiter, budget).take(FIRST_ROWS)?;
        let has_row_names = has_row_names(&header, &first);
        for (column, name) in columns.iter_mut().zip(sought.names) {
            *column += usize::from(has_row_names && !name.is_empty());
        }
        let field = |column| columns.iter().position(|&it| it == column);
        let fits = |column, cell: &str| field(column).is_some_and(|field| (sought.fits)(field, cell));
        let key = sought.key.map(|key| columns[key]);
        if let Some(last) = first[..units::count(&first, &columns, key, fits)].last() {
            start = last.offset + last.written.len();
        }
        let width = header.width() + usize::from(has_row_names);
        Ok(Some(Self {
            file,
            text,
            budget,
            records: Records::new(text, start, delimiter, budget),
            delimiter,
            habit: Habit::of_table(delimiter, first.iter().flat_map(CsvRecord::cells)),
            top: (Position::START.after(&text.as_bytes()[..start]).line, start),
            width,
            needed: columns.iter().max().map_or(0, |last| last + 1),
            keeps_empty_rows: sought.has_gaps
                && sought.key.is_none()
                && (0..width).all(|column| field(column).is_some()),
            columns,
            has_row_names,
            row: CsvRecord::default(),
            rows: sought.rows_left_out,
            has_short_rows: false,
            gap: None,
            is_double_spaced: text[start..].starts_with('\n')
                && first.iter().skip(1).all(|row| row.blanks > 0),
        }))
    }

    /// What the table as a whole suggests about its decimal mark.
    pub fn habit(&self) -> Habit {
        self.habit
    }

    /// Moves to the next row. False after the last.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        while self.records.read(&mut self.row)? {
            let (row, filled) = (&self.row, self.row.width());
            let is_blank = filled == 0 && !row.written.contains('"') && row.len() < self.width.max(2);
            if row.blanks > 0 || is_blank {
                self.gap.get_or_insert(row.offset - row.blanks);
            }
            if is_blank || filled == 0 && !self.keeps_empty_rows {
                continue;
            }
            self.rows += 1;
            if let Some(gap) = self.gap.take()
                && self.width == 1
                && self.keeps_empty_rows
                && self.rows > 1
                && !self.is_double_spaced
            {
                let error = Error::new("in a table of one column, a blank line may be a row without a value");
                return Err(self.at(gap, error.help("write NA if it is, and otherwise remove the line")));
            }
            self.check(filled).map_err(|error| self.at(self.row.offset, error))?;
            self.has_short_rows |= filled < self.width;
            return Ok(true);
        }
        Ok(false)
    }

    #[inline]
    pub fn cell(&self, field: usize) -> &str {
        self.row.cell(self.columns[field])
    }

    /// The row's line in the file, from 1.
    #[inline]
    pub fn line(&self) -> u64 {
        self.top.0 + self.row.line
    }

    /// Puts an error at a field of this row.
    pub fn blame(&self, field: usize, error: Error) -> Error {
        self.at(self.columns.get(field).map_or(self.row.offset, |&column| self.row.offset_of(column)), error)
    }

    fn at(&self, offset: usize, error: Error) -> Error {
        placed(self.file, self.text, offset, error)
    }

    /// `filled` counts the row's fields up to the last that is not empty.
    #[inline]
    fn check(&self, filled: usize) -> Result<()> {
        let (row, rest) = (&self.row, &self.text[self.row.offset + self.row.written.len()..]);
        if row.has_several_lines || rest.is_empty() {
            self.check_quotes()?;
        }
        if rest.bytes().all(|byte| byte <= b' ' || byte == self.delimiter) && filled > 0 {
            self.check_last()?;
        }
        // Where a row has a name or spaces part the fields, one that is missing may be any of them.
        let least = if self.has_row_names || self.delimiter == b' ' { self.width } else { self.needed };
        if row.len() < least || filled > self.width {
            let (number, fields) = (self.rows, counted(row.len(), "field"));
            let names = if self.has_row_names { ", with the row's name" } else { "" };
            let error = Error::new(format_args!(
                "row {number} has {fields}, but the header has {}{names}",
                self.width
            ));
            return Err(error.help("give each column a heading, quote a field that holds the delimiter, and remove any line that is no row"));
        }
        Ok(())
    }

    #[cold]
    fn check_quotes(&self) -> Result<()> {
        let written = self.row.written;
        // The parser lets a quoted field run on to the end.
        let continued = format!("{written}\nend\n");
        if Records::new(&continued, 0, self.delimiter, self.budget)
            .take(2)?
            .last()
            .is_some_and(|it| it.offset == 0)
        {
            return Err(Error::new("a quote in this row is never closed").help("remove it, or close it"));
        }
        let looks_like_row = |line: &&str| {
            let cells =
                Vec::from_iter(line.split(char::from(self.delimiter)).map(|it| it.trim_matches([' ', '"'])));
            let is_alike = |&column: &usize| is_figure(cells[column]) || !is_figure(self.row.cell(column));
            cells.len() >= self.width.max(2) && self.columns.iter().all(is_alike)
        };
        if written.lines().filter(looks_like_row).count() > 1 {
            let error = Error::new("quotes make one row of several lines that each look like a row");
            return Err(error.help("remove a stray quote, or put the quoted text on one line"));
        }
        Ok(())
    }

    #[cold]
    fn check_last(&self) -> Result<()> {
        const TOTALS: &str = "total,totals,grand total,sum,average,mean,summe,gesamt,somme,totale,suma,razem";
        let row = &self.row;
        let label = row.cells().find(|cell| !cell.is_empty()).unwrap_or_default();
        if label == "```" {
            return Err(Error::new("this is the fence of a code block").help("remove both fences"));
        }
        let is_total = TOTALS.split(',').any(|word| word == folded(label).trim_end_matches(':'))
            && row.cells().any(is_figure);
        if is_total && self.rows > 1 && !self.text[self.top.1..row.offset].contains(label) {
            let error = Error::new(format_args!("the last row, `{}`, sums up the others", shortened(label)));
            return Err(error.help("remove it"));
        }
        let is_cut = row.len() == self.needed && row.len() < self.width && !row.written.ends_with('\n');
        if is_cut && self.rows > 1 && !self.has_short_rows {
            let error =
                Error::new("the file ends in the middle of a row, so its last value may be cut short");
            return Err(error.help("remove the row, or end it with a line break"));
        }
        Ok(())
    }
}

/// R's `write.table` quotes the rows' names, which are numbers from 1 unless it is told otherwise. A decimal comma
/// between commas also makes a field too many, so bare numbers only count before a field that is no number.
fn has_row_names(header: &CsvRecord, rows: &[CsvRecord]) -> bool {
    let is_quoted = |record: &CsvRecord| record.written.starts_with('"');
    let is_named = |(number, row): (u64, &CsvRecord)| {
        let name = row.cell(0).parse::<u64>().ok();
        match is_quoted(header) && is_quoted(row) {
            true => name.map_or(!is_figure(row.cell(0)), |name| name > 0),
            false => name == Some(number) && row.cell(1).parse::<f64>().is_err(),
        }
    };
    let width = header.width() + 1;
    header.len() == header.width()
        && rows.iter().filter(|row| row.width() == width).count() * 2 > rows.len()
        && (1..).zip(rows).all(|row| row.1.len() == width && is_named(row))
}

#[cold]
fn placed(file: &str, text: &str, offset: usize, error: Error) -> Error {
    if error.is_limit() {
        return error;
    }
    let Position { line, column, .. } = Position::START.after(&text.as_bytes()[..offset]);
    unless_undecoded(text, error)
        .placed(|_| Place { excerpt: Excerpt::around(text, offset), ..Place::new(file, line, column) })
}
