//! A month as on a wall calendar, with one day marked.

use engine::{Figure, Jumps, Result};

use super::definition::{ADVANCES, LEAP};
use super::reckoning::Calendar;

const INK: u32 = 0x1f2933;
const FAINT_INK: u32 = 0x6b7785;
const PAPER: u32 = 0xeef1f5;
const IRREGULAR: u32 = 0xffd98a;
const MARKED: u32 = 0x1d5fd1;
const MARKED_INK: u32 = 0xffffff;

/// Of a month with more days than this, only those near the marked day and near the end are drawn.
const MOST_DAYS: i64 = 400;
const NEAR: i64 = 21;
/// A calendar with no week, or a longer one than this, is drawn in rows of ten.
const WIDEST_WEEK: u32 = 30;

struct Cell {
    row: usize,
    column: usize,
    day: i64,
    /// It repeats a weekday or stands outside the week, and so goes in a column after the week's.
    irregular: bool,
}

pub fn month(calendar: &Calendar, marked: i64) -> Result<Figure> {
    let quiet = &mut Jumps::default();
    let [year, month] = calendar.year_and_month(marked)?;
    let by_week = (1..=WIDEST_WEEK).contains(&calendar.week);
    let (days, columns) =
        (month.start..month.start + month.length, if by_week { calendar.week as usize } else { 10 });
    let reach = if month.length > MOST_DAYS { NEAR } else { MOST_DAYS };
    let around = days.start.max(marked - reach)..days.end.min(marked + reach + 1);
    let shown = around.clone().chain(around.end.max(days.end - reach)..days.end);

    let (mut cells, mut breaks) = (Vec::<Cell>::new(), Vec::new());
    for day in shown {
        let irregular = calendar.days.locate(day + calendar.origin)?.label != ADVANCES;
        let column = match (by_week, irregular) {
            (false, _) => (day - days.start) as usize % columns,
            (true, false) => calendar.weekday(day, quiet)? as usize,
            (true, true) => columns,
        };
        let (last_row, last_column, last_day) =
            cells.last().map_or((0, columns, days.start - 1), |it| (it.row, it.column, it.day));
        let mut row = last_row + usize::from(column <= last_column);
        if day > last_day + 1 {
            breaks.push(last_row + 1);
            row = last_row + 2;
        }
        cells.push(Cell { row, column, day, irregular });
    }

    let mut title = format!("{}: {}", calendar.name, calendar.spell(calendar.date(marked, quiet)?));
    if year.label == LEAP {
        title += " (leap)";
    }
    if calendar.week > 0 {
        title += &format!(", {}", calendar.day_names[calendar.weekday(marked, quiet)? as usize]);
    }
    if (cells.len() as i64) < month.length {
        title += &format!("; {} of its {} days are drawn", cells.len(), month.length);
    }
    let width = columns + usize::from(cells.iter().any(|cell| cell.column == columns));
    let mut figure = Figure::new(title, width, cells.last().map_or(1, |cell| cell.row + 1));
    figure.scale(34.0);
    for (column, name) in calendar.day_names.iter().take(if by_week { columns } else { 0 }).enumerate() {
        figure.text((column as f64 + 0.5, 0.55), 0.36, FAINT_INK, &abbreviated(name));
    }
    for row in breaks {
        figure.text((columns as f64 / 2.0, row as f64 + 0.5), 0.5, FAINT_INK, "⋮");
    }
    for Cell { row, column, day, irregular } in cells {
        let (x, y) = (column as f64, row as f64);
        figure.rectangle((x + 0.04, y + 0.04), (0.92, 0.92), if irregular { IRREGULAR } else { PAPER });
        if day == marked {
            figure.rectangle((x + 0.1, y + 0.1), (0.8, 0.8), MARKED);
        }
        let (number, ink) =
            ((day - days.start + 1).to_string(), if day == marked { MARKED_INK } else { INK });
        figure.text(
            (x + 0.5, y + if irregular { 0.36 } else { 0.5 }),
            1.2 / number.len().max(3) as f64,
            ink,
            &number,
        );
        if irregular {
            let name = &calendar.day_names[calendar.weekday(day, quiet)? as usize];
            figure.text((x + 0.5, y + 0.7), 0.3, ink, &abbreviated(name));
        }
    }
    Ok(figure)
}

fn abbreviated(name: &str) -> String {
    name.chars().take(3).collect()
}
