//! The rows of units that loggers write below a header.

use super::cell::{is_figure, is_nothing};
use super::records::CsvRecord;

/// Units, and what was done to the samples, as in `Avg`.
pub(super) const MOST_ROWS: usize = 3;

/// How many of the first rows hold units. `read` are the columns that are read, of which every row needs the `key`,
/// and `fits` tells whether a text is a value of one of them.
///
/// A row of units has no value and no figure. A first row with a word in place of its number looks the same, so the
/// row must also lack its key, or lack a figure in a column that is not read, or hold known units.
pub(super) fn count(
    rows: &[CsvRecord],
    read: &[usize],
    key: Option<usize>,
    fits: impl Fn(usize, &str) -> bool,
) -> usize {
    let is_valueless = |row: &&CsvRecord| {
        row.cells().all(|cell| !is_figure(cell) || is_unit(cell))
            && read.iter().all(|&column| !fits(column, row.cell(column)))
    };
    let count = rows.iter().take(MOST_ROWS).take_while(is_valueless).count();
    let (true, Some(values)) = (count > 0, rows.get(count)) else { return 0 };
    let words =
        Vec::from_iter(read.iter().map(|&column| rows[0].cell(column)).filter(|cell| !is_nothing(cell)));
    // A logger that fails writes the same word in every column.
    let is_label = |(column, cell): (usize, &str)| {
        is_figure(cell) && !read.contains(&column) && !words.contains(&rows[0].cell(column))
    };
    let has_labels = !words.is_empty() && values.cells().enumerate().any(is_label);
    if has_labels || key.is_some_and(|key| is_figure(values.cell(key)) || fits(key, values.cell(key))) {
        count
    } else {
        usize::from(!words.is_empty() && words.into_iter().all(is_unit))
    }
}

fn is_unit(text: &str) -> bool {
    const UNITS: &str = "% ° °C °F deg degC degF K A V W Wh VA var Ah J N Pa bar psi Hz rpm Ohm Ω S m g t l L s sec min h \
        d day dB dBm lx lux ppm ppb mol rad ft in mph B bit";
    let is_known = |word: &str| UNITS.split(' ').any(|unit| unit == word);
    let is_factor = |factor: &str| {
        let word = factor.trim_end_matches(|c: char| c.is_numeric() || "^-".contains(c));
        word.is_empty()
            || is_known(word)
            || word.strip_prefix(|c| "nuµμmcdhkMG".contains(c)).is_some_and(is_known)
    };
    let is_bracketed = text.starts_with(['[', '(']) && text.ends_with([']', ')']) && !is_figure(&text[1..]);
    // `1/min` is a unit, and `5 min` a value.
    let factors = text.strip_prefix("1/").unwrap_or(text);
    let has_word = factors.starts_with(|c: char| c.is_alphabetic() || "%°".contains(c));
    is_bracketed || has_word && factors.split(['/', '*', '·', ' ']).all(is_factor)
}
