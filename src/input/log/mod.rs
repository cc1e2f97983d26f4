//! Logs: a row for each look, from CSV or JSON Lines.

mod cell;
mod clock;
mod delimited;
mod notation;
mod objects;
mod rows;

pub use cell::Quantity;
pub use clock::LogClock;
pub use rows::{Column, Log};

use std::io::Read;
use std::path::{Path, PathBuf};

use super::decode::Decoder;
use super::file::{open, open_regular};
use super::tidy::plain_form;
use crate::base::{Budget, Error, Result};
use rows::Collation;

/// Where a spec's logs come from. A plugin keeps one for [`Problem::logs`](crate::Problem::logs).
#[derive(Debug, Default)]
pub struct Logs {
    /// The spec's.
    pub(crate) folder: PathBuf,
    /// The name and the text of the log that stands in for every case's own.
    replacement: Option<(String, String)>,
}

impl Logs {
    /// The file is read at once, since it may be a pipe and many cases may need it. `-` is standard input.
    pub(crate) fn replace(&mut self, path: &Path) -> Result<()> {
        let (name, file): (_, Box<dyn Read + Send>) = match path == Path::new("-") {
            true => ("<stdin>".into(), Box::new(std::io::stdin())),
            false => (path.display().to_string(), Box::new(open(path)?)),
        };
        self.replacement = Some((name.clone(), text_of(&name, file, &Budget::default())?));
        Ok(())
    }

    /// Reads these columns of the log that a case names, or of the one that replaces it. `None` without either.
    ///
    /// # Errors
    /// If the file cannot be read or lacks a column, at its first bad row, and at a limit.
    pub fn read(
        &self,
        named: Option<&str>,
        (columns, clock): (&[Column], Option<&LogClock>),
        budget: &Budget,
    ) -> Result<Option<Log>> {
        let own;
        let (name, text) = match (&self.replacement, named.map(|name| self.folder.join(name))) {
            (Some(replacement), _) => replacement,
            (None, Some(path)) => {
                let name = path.display().to_string();
                let file = open_regular(&path, "--log").map_err(|error| error.within("log"))?;
                own = (name.clone(), text_of(&name, file, budget)?);
                &own
            }
            (None, None) => return Ok(None),
        };
        let mut rows = Collation::new(columns, clock, budget);
        // A title above JSON is to be refused as that, and not as a header without the readings.
        let is_titled = text.lines().nth(1).is_some_and(|second| second.starts_with("{\""));
        if is_titled || text.trim_start().trim_start_matches('[').trim_start().starts_with('{') {
            objects::read(name, text, &mut rows)?;
        } else {
            delimited::read(name, text, &mut rows)?;
        }
        rows.finish(name).map(Some)
    }
}

fn text_of(name: &str, file: impl Read + Send, budget: &Budget) -> Result<String> {
    let unreadable = |cause| Error::io("read", name, &cause);
    let (mut decoder, mut text) = (Decoder::new(file, plain_form).map_err(unreadable)?, String::new());
    while decoder.read(&mut text).map_err(unreadable)? {
        budget.reserve(text.len())?;
        budget.tick(1 << 12)?;
    }
    Ok(text)
}
