//! Logs: a row for each look, from CSV, JSON Lines or columns in memory.

mod chunk;
mod delimited;
mod follow;
mod frame;
mod objects;
mod pipe;
mod quantity;
mod rows;
mod text;

pub use chunk::Chunk;
pub(crate) use follow::{Arrivals, Batch};
pub use frame::FrameColumn;
pub use quantity::Quantity;
pub use rows::{Column, Log};

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::clock::LogClock;
use super::decode::text_of;
use super::file::{open, open_regular, read_whole};
use super::table::folded;
use crate::base::error::Place;
use crate::base::{Budget, Buffer, Error, Result};
use frame::LogFrame;
use pipe::Pipe;
use rows::Collation;
pub(super) use rows::{CellFault, Wanted};

/// Where a spec's logs come from. A plugin keeps one for [`Problem::logs`](crate::Problem::logs).
#[derive(Debug, Default)]
pub struct Logs {
    pub(crate) files: LogFiles,
    /// The headings that cases may read, folded, if they are known.
    pub(crate) columns: Option<Vec<String>>,
    /// The logs that stand in for every case's own, and their names.
    replacements: Vec<(String, LogContent)>,
}

/// Where to find the logs that cases name.
#[derive(Clone, Debug, Default)]
pub(crate) struct LogFiles {
    /// The spec's.
    pub folder: PathBuf,
    /// The files that were read with the spec, and so are not looked for on the disk.
    pub held: BTreeMap<PathBuf, Result<Arc<[u8]>>>,
}

/// A file is only read by a case, and so within that case's limits.
enum LogContent {
    File(PathBuf),
    Pipe(Pipe),
    Held(Buffer),
    Frame(LogFrame),
    /// It is to be followed, and so has no rows yet.
    Awaited,
}

impl std::fmt::Debug for LogContent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("LogContent")
    }
}

impl Logs {
    /// For a plugin that reads no other columns than these. Python then converts only these of a frame.
    pub fn of_columns<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { columns: Some(names.into_iter().map(folded).collect()), ..Self::default() }
    }

    /// Gives each case its own log back.
    pub(crate) fn clear(&mut self) {
        self.replacements.clear();
    }

    pub(crate) fn await_rows(&mut self) {
        self.replacements = vec![(String::new(), LogContent::Awaited)];
    }

    /// Adds this file to the logs that stand in for every case's own. `-` is standard input.
    pub(crate) fn replace(&mut self, path: &Path) -> Result<()> {
        let (is_stdin, own) = (path == Path::new("-"), path.to_owned());
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        if self.replacements.iter().any(|it| it.0 == name) {
            return Err(Error::new(format_args!("the log {name} is given twice")));
        }
        let content = if is_stdin {
            Pipe::new(|| Ok(std::io::stdin())).map(LogContent::Pipe)
        } else if path.exists() && !path.is_file() && !path.is_dir() {
            Pipe::new(|| File::open(own)).map(LogContent::Pipe)
        } else {
            open(path)?;
            Ok(LogContent::File(own))
        };
        let content = content.map_err(|cause| Error::io("read", &name, &cause))?;
        self.replacements.push((name, content));
        Ok(())
    }

    pub(crate) fn replace_with(&mut self, name: &str, content: Buffer) {
        self.replacements.push((name.into(), LogContent::Held(content)));
    }

    pub(super) fn is_replaced(&self) -> bool {
        !self.replacements.is_empty()
    }

    pub(crate) fn replace_with_frame(
        &mut self,
        name: &str,
        columns: Vec<FrameColumn>,
        index: Option<FrameColumn>,
    ) -> Result<()> {
        self.replacements.push((name.into(), LogContent::Frame(LogFrame::new(name, columns, index)?)));
        Ok(())
    }

    /// Reads these columns of the log that a case names, or of the one that replaces it. `None` without either.
    ///
    /// # Errors
    /// If the file cannot be read or lacks a column, at a bad row, and at a limit.
    pub fn read(
        &self,
        named: Option<&str>,
        (columns, clock): (&[Column], Option<&LogClock>),
        budget: &Budget,
    ) -> Result<Option<Log>> {
        self.gather(named, Wanted { columns, clock, is_log: true, fault: None, rows_left_out: None }, budget)
    }

    pub(super) fn gather(&self, named: Option<&str>, wanted: Wanted, budget: &Budget) -> Result<Option<Log>> {
        match (&self.replacements[..], named.map(|name| self.files.folder.join(name))) {
            ([], None) => Ok(None),
            ([], Some(path)) => {
                let (name, field) = (path.display().to_string(), if wanted.is_log { "log" } else { "file" });
                let content = match self.files.held.get(&path) {
                    Some(held) => LogContent::Held(Arc::new(held.clone().map_err(|it| it.within(field))?)),
                    None => LogContent::File(path),
                };
                content.read(&name, wanted, budget).map(Some)
            }
            ([(name, content)], _) => content.read(name, wanted, budget).map(Some),
            (several, _) => {
                let mut log = Log::default();
                for (name, content) in several {
                    log.append(name, content.read(name, wanted, budget)?, budget)?;
                }
                Ok(Some(log))
            }
        }
    }
}

impl LogContent {
    fn read(&self, name: &str, wanted: Wanted, budget: &Budget) -> Result<Log> {
        let Wanted { columns, clock, is_log, .. } = wanted;
        let (field, option) = if is_log { ("log", "--log") } else { ("file", "--table") };
        let of_clock = clock.into_iter().flat_map(LogClock::columns);
        let words = Vec::from_iter(columns.iter().flat_map(Column::words).chain(of_clock));
        let decoded = |bytes: &[u8]| text_of(name, bytes, &words, budget);
        let of_text = |text: String| text::read(name, &text, wanted, budget);
        let mut log = match self {
            LogContent::Awaited => return Ok(Log::default()),
            LogContent::File(path) => {
                let file = open_regular(path, option).map_err(|error| error.within(field))?;
                let text = decoded(&read_whole(name, file, budget)?)?;
                of_text(text)
            }
            LogContent::Pipe(pipe) => of_text(decoded(&pipe.bytes(name, budget)?)?),
            LogContent::Held(bytes) => of_text(decoded((**bytes).as_ref())?),
            LogContent::Frame(frame) => Collation::gather(wanted, budget, |rows| frame.read(name, rows)),
        }?;
        if log.rows() == 0 && is_log {
            return Err(Error::new("the log has no rows").placed(|_| Place::new(name, 1, 1)));
        }
        log.files = vec![(0, name.into())];
        Ok(log)
    }
}
