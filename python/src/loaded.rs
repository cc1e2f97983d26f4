//! A spec with the files that it was made from, and one call's changes to it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use engine::session::binding;
use engine::{Registry, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// Each file's content, or why it could not be read.
type Files = BTreeMap<PathBuf, Result<Arc<[u8]>, String>>;

pub struct Loaded {
    pub spec: engine::Spec,
    pub path: PathBuf,
    pub files: Files,
}

#[derive(FromPyObject)]
pub enum Log {
    File(String, PyBackedBytes),
    Columns(Vec<(Option<String>, Vec<String>)>, Option<Vec<String>>),
}

pub struct Changes {
    pub data: Option<(String, PyBackedBytes)>,
    pub log: Option<Log>,
    pub consts: Vec<(String, String)>,
}

/// A spec must not make the engine wait on a device.
fn read_regular(path: &Path) -> io::Result<Arc<[u8]>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(std::fs::read(path)?.into())
}

impl Loaded {
    /// Goes to the disk for each file that is not yet among `files`.
    pub fn open(path: PathBuf, mut files: Files) -> Result<Self> {
        let spec = engine::Spec::open_with(&Registry::builtin(), &path, |path| {
            let read = || read_regular(path).map_err(|cause| cause.to_string());
            files.entry(path.into()).or_insert_with(read).clone().map_err(io::Error::other)
        })?;
        Ok(Self { spec, path, files })
    }

    pub fn with(&self, Changes { data, log, consts }: Changes) -> Result<engine::Spec> {
        let mut copy = binding::copy(&self.spec);
        data.iter().try_for_each(|(name, content)| copy.replace_cases_with(name, &**content))?;
        match log {
            Some(Log::File(name, content)) => copy.replace_log_with(&name, &content)?,
            Some(Log::Columns(columns, times)) => binding::replace_log(&mut copy, columns, times)?,
            None => {}
        }
        consts.iter().try_for_each(|(name, expression)| copy.define(name, expression))?;
        Ok(copy)
    }
}
