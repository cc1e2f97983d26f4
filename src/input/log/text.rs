//! A log as text, in either of its formats.

use super::rows::{Collation, Log, Wanted};
use super::{delimited, objects};
use crate::base::{Budget, Result};

pub(super) fn read(name: &str, text: &str, wanted: Wanted, budget: &Budget) -> Result<Log> {
    let read = if objects::is_json(text) { objects::read } else { delimited::read };
    Collation::gather(wanted, budget, |rows| read(name, text, rows))
}
