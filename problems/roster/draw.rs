//! A roster as a table of weeks, in text and in colour.

use std::fmt::Write;

use engine::{Figure, printable};

use super::case::{Case, WEEKDAYS};

const INK: u32 = 0x1f2933;
const PAPER: u32 = 0xffffff;
const DAY_OFF: u32 = 0xeef1f4;
const SHIFT_COLORS: [u32; 8] =
    [0xffd966, 0xf4a582, 0x9db8e8, 0xa8d8a8, 0xd5b3e5, 0x8fd6d6, 0xf2b6cf, 0xcfc3a5];
const WEEKS_IN_A_FIGURE: usize = 50;
const MOST_FIGURES: usize = 40;

/// The widths of a table's columns: that of the weeks' numbers, and that of a day.
fn widths(case: &Case) -> (usize, usize) {
    (
        case.employees.to_string().len().max(4),
        case.symbols().map(|name| printable(name).chars().count()).fold(3, usize::max),
    )
}

/// The names in the cells of a [`table`].
pub fn days_of(case: &Case, table: &str) -> Vec<String> {
    let (margin, width) = widths(case);
    let week = |line: &str| {
        let cells = Vec::from_iter(line.chars().skip(margin + 2));
        Vec::from_iter(cells.chunks(width + 1).map(|cell| String::from_iter(cell).trim_end().to_owned()))
    };
    table.lines().skip(1).flat_map(week).collect()
}

pub fn table(case: &Case, days: &[i64]) -> String {
    let names: Vec<_> = case.symbols().map(printable).collect();
    let ((margin, width), mut text) = (widths(case), String::new());
    let mut write_row = |label: &str, cells: &mut dyn Iterator<Item = &str>| {
        let _ = write!(text, "{}{label:>margin$} ", if text.is_empty() { "" } else { "\n" });
        cells.for_each(|cell| _ = write!(text, " {cell:width$}"));
        text.truncate(text.trim_end().len());
    };
    write_row("week", &mut WEEKDAYS.into_iter());
    for (week, row) in (1_usize..).zip(days.chunks(WEEKDAYS.len())) {
        write_row(&week.to_string(), &mut row.iter().map(|&day| &*names[day as usize]));
    }
    text
}

pub fn figures(case: &Case, days: &[i64]) -> Vec<Figure> {
    let pages = days.chunks(WEEKS_IN_A_FIGURE * WEEKDAYS.len()).take(MOST_FIGURES);
    let (drawn, all) = (WEEKS_IN_A_FIGURE * MOST_FIGURES, days.len() / WEEKDAYS.len());
    let note = (drawn < all).then(|| Figure::note(format!("These are the first {drawn} of {all} weeks.")));
    pages.enumerate().map(|(page, days)| figure(case, page * WEEKS_IN_A_FIGURE, days)).chain(note).collect()
}

/// The top row holds the weekdays, and the left column the weeks' numbers.
fn figure(case: &Case, weeks_before: usize, days: &[i64]) -> Figure {
    let (names, weeks): (Vec<_>, _) = (case.symbols().collect(), days.len() / WEEKDAYS.len());
    let title = format!("Weeks {} to {} of {}", weeks_before + 1, weeks_before + weeks, case.employees);
    let mut figure = Figure::new(title, WEEKDAYS.len() + 1, weeks + 1);
    figure.scale(40.0);
    let mut cell = |column: usize, row: usize, color: u32, text: &str| {
        let (x, y) = (column as f64, row as f64);
        figure.rectangle((x + 0.03, y + 0.03), (0.94, 0.94), color);
        figure.text((x + 0.5, y + 0.5), (1.3 / text.chars().count() as f64).min(0.42), INK, text);
    };
    (1..).zip(WEEKDAYS).for_each(|(column, weekday)| cell(column, 0, PAPER, weekday));
    for (row, week) in (1..).zip(days.chunks(WEEKDAYS.len())) {
        cell(0, row, PAPER, &(weeks_before + row).to_string());
        for (column, symbol) in (1..).zip(week.iter().map(|&day| day as usize)) {
            let color =
                symbol.checked_sub(1).map_or(DAY_OFF, |shift| SHIFT_COLORS[shift % SHIFT_COLORS.len()]);
            cell(column, row, color, names[symbol]);
        }
    }
    figure
}
