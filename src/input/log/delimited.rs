//! A log as a table with a header.

use super::rows::Collation;
use crate::base::error::Place;
use crate::base::{Error, Result};
use crate::input::table::{Cell, Sought, TableReader};

pub(super) fn read(file: &str, text: &str, rows: &mut Collation) -> Result<()> {
    let sought = Sought {
        names: &rows.fields(),
        fits: &|field, text| rows.fits(field, text),
        key: rows.clock_field(),
        has_gaps: rows.is_log,
        rows_left_out: rows.rows_left_out.unwrap_or(0),
    };
    let Some(mut table) = TableReader::open(file, text, &sought, rows.budget)? else {
        let error = Error::new("the file is empty").help("a table without rows still needs its headings");
        return if rows.is_log { Ok(()) } else { Err(error.placed(|_| Place::new(file, 1, 1))) };
    };
    rows.habit = table.habit();
    while table.advance()? {
        let pushed = rows.push(table.line(), |field| Cell::Text(table.cell(field)));
        pushed.map_err(|(field, error)| table.blame(field, error))?;
    }
    Ok(())
}
