//! A log that is still being written. Each batch of whole lines goes through the reader of whole logs, after the
//! header and a few earlier rows: the first ones, which show how the file writes things, and the first and the last of
//! each sequence, from which its moves are counted.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::rows::{Column, Log, Wanted};
use super::{objects, text};
use crate::base::{Budget, Error, Result};
use crate::input::clock::LogClock;

const FIRST_ROWS: usize = 20;
/// A row that is still open after so many bytes will never be closed.
const LONGEST_ROW: usize = 1 << 20;
/// A header may have so many lines above it.
const MOST_TITLES: usize = 100;

pub(crate) struct Arrivals {
    name: String,
    columns: Vec<Column>,
    clock: Option<LogClock>,
    /// All before the first row. `None` until that has come.
    head: Option<String>,
    /// The text of those earlier rows, by their numbers.
    earlier: BTreeMap<usize, String>,
    /// For each sequence, its last row, unless that is its first.
    lasts: HashMap<String, Option<usize>>,
    /// What has not been read yet.
    pending: String,
    rows: usize,
    lines: usize,
}

/// Some rows that have come.
pub(crate) struct Batch {
    /// Its rows before `first` are earlier ones.
    pub log: Log,
    pub first: usize,
    /// What to add to its rows and its lines for those of the whole log.
    pub left_out: (usize, u64),
}

fn lines_in(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

impl Arrivals {
    pub fn new(name: &str, columns: Vec<Column>, clock: Option<LogClock>) -> Self {
        let (head, earlier, lasts, pending, rows, lines) = Default::default();
        Self { name: name.into(), columns, clock, head, earlier, lasts, pending, rows, lines }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Takes more of the text, and shows the rows that it completes. Those before a bad one are shown before its error.
    pub fn take(
        &mut self,
        more: &str,
        is_last: bool,
        show: &mut dyn FnMut(Batch) -> Result<()>,
        budget: &Budget,
    ) -> Result<()> {
        self.pending.push_str(more);
        let end = if is_last { self.pending.len() } else { self.whole_lines()? };
        let rest = self.pending.split_off(end);
        let whole = std::mem::replace(&mut self.pending, rest);
        let (error, line) = match self.read(&whole, budget) {
            Ok(Some(batch)) => return show(batch),
            Ok(None) if is_last && self.rows == 0 => {
                return Err(Error::new(format_args!("the log {} has no rows", self.name)));
            }
            Ok(None) => {
                self.pending.insert_str(0, &whole);
                return Ok(());
            }
            Err(error) if error.is_limit() => return Err(error),
            Err(error) => (error.clone(), error.line_and_column().map_or(0, |it| it.0 as usize)),
        };
        let good = String::from_iter(whole.split_inclusive('\n').take(line.saturating_sub(self.lines + 1)));
        if let Ok(Some(batch)) = self.read(&good, budget) {
            show(batch)?;
        } else if self.head.is_none() && !is_last && lines_in(&whole) <= MOST_TITLES && !looks_tabular(&whole)
        {
            // The header may be yet to come, below a title.
            self.pending.insert_str(0, &whole);
            return Ok(());
        }
        Err(error)
    }

    /// Where the last line ends that is not inside a quoted field.
    fn whole_lines(&self) -> Result<usize> {
        let is_json = self.pending.trim_start().starts_with('{');
        let (mut end, mut is_quoted) = (0, false);
        for at in memchr::memchr2_iter(b'\n', b'"', self.pending.as_bytes()) {
            match &self.pending.as_bytes()[at.saturating_sub(1)..=at] {
                [.., b'\n'] if !is_quoted => end = at + 1,
                // A quote within a field, as in `5"`, opens nothing.
                [before, b'"'] if !is_quoted && before.is_ascii_alphanumeric() => {}
                [.., b'"'] => is_quoted = !is_quoted && !is_json,
                _ => {}
            }
        }
        if self.pending.len() - end > LONGEST_ROW {
            return Err(Error::new(format_args!(
                "a row of {} is over the limit of {LONGEST_ROW} bytes",
                self.name
            ))
            .help("close its quote, or end its line"));
        }
        Ok(end)
    }

    /// `None`, and no change, if the text has no row.
    fn read(&mut self, fresh: &str, budget: &Budget) -> Result<Option<Batch>> {
        if fresh.trim().is_empty() {
            return Ok(None);
        }
        let known = String::from_iter(self.head.iter().chain(self.earlier.values()).map(String::as_str));
        let (first, left_out) =
            (self.earlier.len(), (self.rows - self.earlier.len(), (self.lines - lines_in(&known)) as u64));
        let whole = known + fresh;
        let wanted = Wanted {
            columns: &self.columns,
            clock: self.clock.as_ref(),
            is_log: true,
            fault: None,
            rows_left_out: Some(left_out.0),
        };
        let log =
            text::read(&self.name, &whole, wanted, budget).map_err(|error| error.lowered(left_out.1))?;
        if log.rows() <= first {
            return Ok(None);
        }
        let starts = Vec::from_iter(
            [0].into_iter().chain(memchr::memchr_iter(b'\n', whole.as_bytes()).map(|end| end + 1)),
        );
        let start = |row: usize| {
            log.line(row).and_then(|line| starts.get(line as usize - 1).copied()).unwrap_or(whole.len())
        };
        self.head.get_or_insert_with(|| whole[..start(0)].into());
        let first_rows = if objects::is_json(&whole) { 1 } else { FIRST_ROWS };
        for (rows, name) in log.parts().iter().zip(log.sequences().iter().map(String::as_str).chain([""])) {
            let mut keep = |row: usize| {
                self.earlier.insert(
                    row + left_out.0,
                    format!("{}\n", whole[start(row)..start(row + 1)].trim_end_matches('\n')),
                )
            };
            let fresh = &rows[rows.partition_point(|&row| (row as usize) < first)..];
            let Some(&last) = fresh.last() else { continue };
            let is_kept = |row: u32| row == rows[0] || row as usize + left_out.0 < first_rows;
            fresh.iter().filter(|&&row| is_kept(row) || row == last).for_each(|&row| _ = keep(row as usize));
            let stale =
                self.lasts.insert(name.into(), (!is_kept(last)).then_some(last as usize + left_out.0));
            stale.flatten().inspect(|row| _ = self.earlier.remove(row));
        }
        (self.rows, self.lines) = (log.rows() + left_out.0, self.lines + lines_in(fresh));
        Ok(Some(Batch { log, first, left_out }))
    }
}

/// Whether its last line has a figure, and the one above as many fields: a header, and a row that is at fault.
fn looks_tabular(text: &str) -> bool {
    let fields = |line: &str| line.matches([',', ';', '\t', '|']).count();
    let mut lines = text.lines().rev().filter(|it| !it.trim().is_empty());
    match (lines.next(), lines.next()) {
        (Some(last), _) if last.starts_with('{') => true,
        (Some(last), Some(above)) => {
            fields(last) == fields(above) && (fields(last) > 0 || last.trim().parse::<f64>().is_ok())
        }
        _ => false,
    }
}
