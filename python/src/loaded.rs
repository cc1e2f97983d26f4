//! A spec with the files that it was made from, and one call's changes to it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use engine::session::Spent;
use engine::{Registry, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::buffers::{Array, Column, lent};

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
    Frame(String, Vec<Column>, Option<Column>),
}

/// A file's name and content, and the arrays that stand in for some of its values, by line and key.
pub type Data = (String, PyBackedBytes, Vec<(u64, String, Array)>);

/// A table's name, and the name and the content of its file.
pub type Table = (String, (PathBuf, PyBackedBytes));

pub struct Changes {
    pub data: Option<Data>,
    /// With none at all, the log is to be followed.
    pub logs: Option<Vec<Log>>,
    pub tables: Vec<Table>,
    pub consts: Vec<(String, String)>,
    /// For each case, the seconds and bytes that its conversion took, and whether a limit stopped it.
    pub spent: Vec<(f64, u64, bool)>,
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

    pub fn with(&self, Changes { data, logs, tables, consts, spent }: Changes) -> Result<engine::Spec> {
        let mut copy = self.spec.try_clone()?;
        if let Some((name, content, arrays)) = data {
            copy.replace_cases_with(&name, &*content)?;
            copy.lend_arrays(arrays.into_iter().map(|(line, key, array)| ((line, key), array.into())));
        }
        if logs.as_ref().is_some_and(Vec::is_empty) {
            copy.await_log()?;
        }
        for log in logs.into_iter().flatten() {
            match log {
                Log::File(name, content) => copy.lend_log(&name, lent(content))?,
                Log::Frame(name, columns, index) => copy.lend_frame(
                    &name,
                    columns.into_iter().map(Into::into).collect(),
                    index.map(Into::into),
                )?,
            }
        }
        for (name, (file, content)) in tables {
            copy.replace_table(&name, &file, Some(lent(content)))?;
        }
        consts.iter().try_for_each(|(name, expression)| copy.define(name, expression))?;
        let spent = spent.into_iter().map(|(seconds, bytes, is_cut)| Spent {
            time: Duration::from_secs_f64(seconds),
            bytes,
            is_cut,
        });
        copy.charge(spent.collect());
        Ok(copy)
    }
}
