//! A figure for variables that have no picture of their own.

use crate::answer::names::Names;
use crate::base::text::shortened;
use crate::plugin::figure::{Anchor, Figure};

const MOST_ROWS: usize = 300;
const MOST_COLUMNS: usize = 40;

/// A row for each variable, with its values struck out as they go. `None` if that would be too large to read, or
/// if some variable has too many values to list.
pub(crate) fn draw(names: &dyn Names) -> Option<Figure> {
    const LETTER: f64 = 0.5;
    let (rows, width) =
        (0..names.steps(), |text: &str| shortened(text).chars().count() as f64 * LETTER * 0.6 + 0.4);
    let columns = rows.clone().map(|row| names.states(row)).max()?;
    if rows.len() > MOST_ROWS || rows.clone().any(|row| !(1..=MOST_COLUMNS).contains(&names.states(row))) {
        return None;
    }
    let labels = rows.clone().flat_map(|row| (0..names.states(row)).map(move |state| names.name(row, state)));
    let cell = labels.map(|label| width(&label)).fold(1.0, f64::max);
    let mut figure = Figure::new("The values", (cell * columns as f64).ceil() as usize, rows.len());
    figure.margins([0.0, 0.0, 0.0, rows.clone().map(|row| width(&names.step_name(row))).fold(0.0, f64::max)]);
    for row in rows {
        let (y, states) = (row as f64 + 0.5, names.states(row));
        figure.anchored_text((-0.2, y), Anchor::End, LETTER, 0x566173, &shortened(&names.step_name(row)));
        figure.spot(row, (0.0, y - 0.5), (cell * states as f64, 1.0));
        for state in 0..states {
            let x = cell * state as f64;
            figure.when(row, [state], |it| _ = it.rectangle((x, y - 0.45), (cell, 0.9), 0xd5e3fa));
            figure.text((x + cell / 2.0, y), LETTER, 0x1c2430, &shortened(&names.name(row, state)));
            let others = (0..states).filter(|&other| other != state);
            figure.when(row, others, |it| {
                _ = it.line([(x + 0.15, y + 0.2), (x + cell - 0.15, y - 0.2)], 1.5, 0xb3362b)
            });
        }
    }
    Some(figure)
}
