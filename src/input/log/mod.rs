//! Logs: a row for each look, from CSV, JSON Lines or columns in memory.

mod cell;
mod clock;
mod delimited;
mod notation;
mod objects;
mod rows;
mod table;

pub use cell::Quantity;
pub use clock::LogClock;
pub use rows::{Column, Log};

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::decode::Decoder;
use super::file::{open, open_regular};
use super::tidy::plain_form;
use crate::base::{Budget, Error, Result};
use rows::Collation;
use table::LogTable;

/// Where a spec's logs come from. A plugin keeps one for [`Problem::logs`](crate::Problem::logs).
#[derive(Debug, Default)]
pub struct Logs {
    pub(crate) files: LogFiles,
    /// The log that stands in for every case's own, and its name.
    replacement: Option<(String, LogContent)>,
}

/// Where to find the logs that cases name.
#[derive(Clone, Debug, Default)]
pub(crate) struct LogFiles {
    /// The spec's.
    pub folder: PathBuf,
    /// The files that were read with the spec, and so are not looked for on the disk.
    pub held: BTreeMap<PathBuf, Result<Arc<[u8]>>>,
}

#[derive(Debug)]
enum LogContent {
    Text(String),
    Table(LogTable),
}

impl Logs {
    /// The file is read at once, since it may be a pipe and many cases may need it. `-` is standard input.
    pub(crate) fn replace(&mut self, path: &Path) -> Result<()> {
        let (name, file): (_, Box<dyn Read + Send>) = match path == Path::new("-") {
            true => ("<stdin>".into(), Box::new(std::io::stdin())),
            false => (path.display().to_string(), Box::new(open(path)?)),
        };
        self.replace_with(&name, file)
    }

    pub(crate) fn replace_with(&mut self, name: &str, file: impl Read + Send) -> Result<()> {
        self.replacement = Some((name.into(), LogContent::Text(text_of(name, file, &Budget::default())?)));
        Ok(())
    }

    pub(crate) fn replace_with_columns(
        &mut self,
        name: &str,
        columns: Vec<(Option<String>, Vec<String>)>,
        times: Option<Vec<String>>,
    ) -> Result<()> {
        self.replacement = Some((name.into(), LogContent::Table(LogTable::new(name, columns, times)?)));
        Ok(())
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Read + Send + '_>> {
        Ok(match self.files.held.get(path) {
            Some(content) => Box::new(content.as_deref().map_err(Error::clone)?),
            None => Box::new(open_regular(path, "--log")?),
        })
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
        let (name, content) = match (&self.replacement, named.map(|name| self.files.folder.join(name))) {
            (Some(replacement), _) => replacement,
            (None, Some(path)) => {
                let name = path.display().to_string();
                let file = self.open(&path).map_err(|error| error.within("log"))?;
                own = (name.clone(), LogContent::Text(text_of(&name, file, budget)?));
                &own
            }
            (None, None) => return Ok(None),
        };
        let mut rows = Collation::new(columns, clock, budget);
        match content {
            LogContent::Text(text) if is_json(text) => objects::read(name, text, &mut rows)?,
            LogContent::Text(text) => delimited::read(name, text, &mut rows)?,
            LogContent::Table(table) => table.read(name, &mut rows)?,
        }
        rows.finish(name).map(Some)
    }
}

fn is_json(text: &str) -> bool {
    // A title above JSON is to be refused as that, and not as a header without the readings.
    let is_titled = text.lines().nth(1).is_some_and(|second| second.starts_with("{\""));
    is_titled || text.trim_start().trim_start_matches('[').trim_start().starts_with('{')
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
