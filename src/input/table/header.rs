//! Finds a table's header below any title, and with it the delimiter.

use super::cell::is_figure;
use super::names::folded;
use super::records::{CsvRecord, Records};
use crate::base::{Budget, Result};

const MOST_TITLE_LINES: usize = 99;
/// A heading that a spreadsheet wraps takes several lines, and a stray quote in a title would take them all.
const MOST_HEADER_LINES: usize = 50;
/// A table of one column has no delimiter, and a tab leaves its commas alone.
const DELIMITERS: [u8; 5] = *b"\t;,| ";

pub(super) struct TableHeader<'t> {
    pub record: CsvRecord<'t>,
    pub delimiter: u8,
    /// The column of each name that it has.
    places: Vec<usize>,
}

impl TableHeader<'_> {
    fn rank(&self) -> (usize, usize) {
        (self.places.len(), self.record.cells().filter(|cell| !cell.is_empty()).count())
    }
}

/// The line that has the most of these names. `None` if the text is blank.
pub(super) fn find<'t>(text: &'t str, names: &[&str], budget: &'t Budget) -> Result<Option<TableHeader<'t>>> {
    // The first column of a grid has no name, and its cells may well repeat its headings.
    let is_grid = names.len() > 1 && names[0].is_empty();
    let names = Vec::from_iter(names[is_grid.into()..].iter().map(|name| folded(name)));
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let starts = Vec::from_iter([0].into_iter().chain(ends).take(MOST_TITLE_LINES + MOST_HEADER_LINES + 1));
    let mut best = None::<TableHeader>;
    for (line, &start) in starts.iter().enumerate().take(MOST_TITLE_LINES + 1) {
        let end = starts.get(line + MOST_HEADER_LINES).copied().unwrap_or(text.len());
        let is_complete = best.as_ref().is_some_and(|it| it.places.len() == names.len());
        if is_complete && is_grid {
            break;
        }
        let Some(found) = best_cut(&text[..end], start, &names, budget)? else { continue };
        if is_complete && found.record.cells().any(is_figure) && found.places.len() < names.len() {
            break;
        }
        let is_better = |known: &TableHeader| match (found.places.len(), known.places.len()) {
            (0, 0) => found.rank() > known.rank(),
            // A title may name the one column that is read, as in `Channel:,watts`. A row of symbols may too.
            (own, other) if own == other => {
                let is_alike = found.places == known.places && found.record.width() == known.record.width();
                is_complete && !is_alike && found.record.width() >= known.record.width()
            }
            (own, other) => own > other,
        };
        if best.as_ref().is_none_or(is_better) {
            best = Some(found);
        }
    }
    Ok(best)
}

/// The record that starts here, cut by the delimiter that shows the most names, and then the most columns.
fn best_cut<'t>(
    text: &'t str,
    start: usize,
    names: &[String],
    budget: &'t Budget,
) -> Result<Option<TableHeader<'t>>> {
    let mut best = None::<TableHeader>;
    for delimiter in DELIMITERS {
        let mut record = CsvRecord::default();
        if !Records::new(text, start, delimiter, budget).read(&mut record)? || record.blanks > 0 {
            break;
        }
        let heading = |cell: &str| budget.tick(20 * (1 + cell.len())).map(|()| folded(cell));
        let headings = record.cells().map(heading).collect::<Result<Vec<_>>>()?;
        let places =
            Vec::from_iter(names.iter().filter_map(|name| headings.iter().position(|it| it == name)));
        let found = TableHeader { record, delimiter, places };
        let beats = |known: &TableHeader| match delimiter {
            // Titles and headings have spaces too, so spaces only part a header that a row then matches.
            b' ' => found.places.len() > known.places.len() && found.places.len() == names.len(),
            _ => found.rank() > known.rank(),
        };
        if found.record.width() > 0
            && best.as_ref().is_none_or(beats)
            && (delimiter != b' ' || heads_rows(text, &found, budget)?)
        {
            best = Some(found);
        }
    }
    Ok(best)
}

/// Whether the next line has as many fields, or one more for the row's name, and a figure among them.
fn heads_rows(text: &str, header: &TableHeader, budget: &Budget) -> Result<bool> {
    let (record, width) = (&header.record, header.record.width());
    let below = Records::new(text, record.offset + record.written.len(), header.delimiter, budget).take(1)?;
    let is_plain =
        |record: &CsvRecord| record.cells().all(|cell| !cell.contains([',', ';', '\t']) || is_figure(cell));
    Ok(is_plain(record)
        && below.iter().any(|row| (width..=width + 1).contains(&row.width()) && row.cells().any(is_figure)))
}
