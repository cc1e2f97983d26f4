//! Tables as people export them: titles, headers, delimiters, rows of units, and the notation of numbers.
//!
//! Nothing here knows what a table is for. A reader names the columns that it wants, takes their cells row by
//! row, and gives each column of numbers a [`Notation`].

mod cell;
mod header;
mod names;
mod notation;
mod records;
mod rows;
mod units;

pub(crate) use cell::{Cell, is_nothing, trimmed};
pub(crate) use names::{column_named, folded, no_column};
pub use notation::DecimalMark;
pub(crate) use notation::{Habit, Notation, Numeral};
pub(crate) use rows::{Sought, TableReader};
