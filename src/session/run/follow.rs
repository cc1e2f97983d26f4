//! Follows a log as it is being written.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use same_file::Handle;

use super::options::Options;
use crate::answer::chances::{Filtered, Follow};
use crate::base::guard::guarded;
use crate::base::{Budget, Error, Result};
use crate::input::{Decoder, open};
use crate::session::load::spec::Spec;

const POLL_EVERY: Duration = Duration::from_millis(20);

/// Tells how likely each state is as the rows of a log arrive, in memory that does not grow with them.
pub struct Follower {
    follow: Box<dyn Follow>,
    options: Options,
}

impl std::fmt::Debug for Follower {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Follower").finish_non_exhaustive()
    }
}

impl Spec {
    /// Begins to follow a log of this name, under one case. It has had [`await_log`](Self::await_log).
    ///
    /// # Errors
    /// If the case is bad, or has too many states.
    pub fn follow(&self, name: &str, options: &Options) -> Result<Follower> {
        let ahead = options.moves_ahead()?;
        let follow = self.about_one_case(options, |case| {
            self.note_constants(case);
            let budget = &options.budget();
            let solver = case.model(budget)?.0;
            solver
                .analysis()
                .ok_or_else(|| Error::new("only a `model` can follow a log"))?
                .follower(name, ahead, budget)
        })?;
        Ok(Follower { follow, options: options.clone() })
    }

    /// The log that one case names.
    pub(crate) fn own_log(&self, options: &Options) -> Result<Option<PathBuf>> {
        Ok(if self.has_cases() {
            self.about_one_case(options, |case| Ok(self.log_name(case)))?.map(Into::into)
        } else {
            None
        })
    }
}

impl Follower {
    /// Takes more of the log's text, and shows each row that this completes. The limits hold for each call.
    ///
    /// # Errors
    /// At a row that is bad or impossible, once those before it have been shown.
    pub fn feed(&mut self, text: &str, mut show: impl FnMut(Filtered)) -> Result<()> {
        guarded(|| self.follow.feed(text, false, &mut show, &self.options.budget()))
    }

    /// Follows a pipe to its end, or a file for as long as the limits allow. `show` tells whether to go on.
    pub(crate) fn drain(
        &mut self,
        path: &Path,
        show: &mut dyn FnMut(&[Filtered]) -> Result<bool>,
    ) -> Result<()> {
        let (budget, texts) = (&self.options.budget(), texts_of(path)?);
        loop {
            let (text, mut rows) = (next_text(&texts, path, budget)?, Vec::new());
            let fed = guarded(|| {
                self.follow.feed(
                    text.as_deref().unwrap_or_default(),
                    text.is_none(),
                    &mut |row| rows.push(row),
                    budget,
                )
            });
            rows.last().inspect(|row| budget.reached(row.look as usize, "look"));
            if !show(&rows)? || fed.is_err() || text.is_none() {
                return fed;
            }
        }
    }
}

/// `None` at the end.
fn next_text(texts: &Receiver<io::Result<String>>, path: &Path, budget: &Budget) -> Result<Option<String>> {
    loop {
        budget.poll()?;
        match texts.recv_timeout(POLL_EVERY) {
            Ok(text) => return text.map(Some).map_err(|cause| Error::io("read", path.display(), &cause)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
    }
}

/// A thread does the waiting, so that the limits hold while the writer is silent.
fn texts_of(path: &Path) -> Result<Receiver<io::Result<String>>> {
    let (own, (sender, texts)) = (path.to_owned(), mpsc::sync_channel(2));
    if path != Path::new("-") && (path.is_file() || path.is_dir() || !path.exists()) {
        open(path)?;
    }
    let forward = move || {
        let read = || {
            let source: Box<dyn Read + Send> = match &own {
                path if path == Path::new("-") => Box::new(io::stdin()),
                path if path.is_file() => {
                    Box::new(Growing { file: Handle::from_path(path)?, path: path.clone(), read: 0 })
                }
                path => Box::new(File::open(path)?),
            };
            let (mut decoder, mut text) = (Decoder::new(source, Some), String::new());
            while decoder.read(&mut text)? && sender.send(Ok(std::mem::take(&mut text))).is_ok() {}
            Ok(())
        };
        read().or_else(|cause| sender.send(Err(cause)))
    };
    std::thread::Builder::new().spawn(forward).map_err(|cause| Error::io("read", path.display(), &cause))?;
    Ok(texts)
}

/// A file that has no end, since more may be written to it.
struct Growing {
    file: Handle,
    path: PathBuf,
    read: u64,
}

impl Read for Growing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let arrived = self.file.as_file().read(buffer)?;
            self.read += arrived as u64;
            if arrived > 0 || buffer.is_empty() {
                return Ok(arrived);
            } else if self.path.metadata()?.len() < self.read || Handle::from_path(&self.path)? != self.file {
                return Err(io::Error::other("it has been cut short or replaced"));
            }
            std::thread::sleep(POLL_EVERY);
        }
    }
}
