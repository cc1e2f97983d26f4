//! A log as a table with a header.

use super::rows::Collation;
use crate::base::Result;
use crate::input::table::{Cell, Sought, TableReader};

pub(super) fn read(file: &str, text: &str, rows: &mut Collation) -> Result<()> {
    let sought = Sought {
        names: &rows.fields(),
        fits: &|field, text| rows.fits(field, text),
        key: rows.clock_field(),
    };
    let Some(mut table) = TableReader::open(file, text, &sought, rows.budget)? else { return Ok(()) };
    rows.habit = table.habit();
    while table.advance()? {
        let pushed = rows.push(table.line(), |field| Cell::Text(table.cell(field)));
        pushed.map_err(|(field, error)| table.blame(field, error))?;
    }
    Ok(())
}
