//! The `tables` of a spec: files whose rows have names, for [`lang`](crate::lang).

mod declared;
mod reading;

pub use declared::TableRules;

use std::path::Path;
use std::sync::{PoisonError, RwLock};

use serde_json::Value;

use super::log::{LogFiles, Logs};
use super::{Data, Input};
use crate::base::{Budget, Buffer, Error, Result};
use crate::lang::{Dataset, Entries, Field, excerpt};
use declared::Declared;
use reading::Sheet;

/// The tables of some rules. A plugin shows them through [`Inspect::tables`](crate::Inspect::tables), so that the
/// engine can point them at the spec's folder, or at `--table`.
#[derive(Debug, Default)]
pub struct Tables {
    declared: Vec<Declared>,
    /// Where each one is read from.
    sources: RwLock<Vec<Logs>>,
}

impl Tables {
    /// Parses the rules' `tables`.
    ///
    /// # Errors
    /// If one is neither a table nor a grid, or a column's type is bad.
    pub fn new(field: &Field, written: Entries<TableRules>) -> Result<Self> {
        let declared = Declared::all(field, written)?;
        Ok(Self { sources: RwLock::new(declared.iter().map(|_| Logs::default()).collect()), declared })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(|it| &*it.name.name)
    }

    /// The files that the rules name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().filter_map(|it| it.file.as_deref())
    }

    pub(crate) fn lend_files(&self, files: &LogFiles) {
        self.sources
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .iter_mut()
            .for_each(|it| it.files = files.clone());
    }

    /// Has a table read from this file, or from this content under the file's name.
    pub(crate) fn replace(&self, name: &str, file: &Path, content: Option<Buffer>) -> Result<()> {
        let at = self.names().position(|known| known == name).ok_or_else(|| {
            let error = Error::new(format_args!("the rules have no table `{}`", excerpt(name)));
            error.help("declare it under `tables`").suggest(name, self.names())
        })?;
        let source = &mut self.sources.write().unwrap_or_else(PoisonError::into_inner)[at];
        match content {
            _ if source.is_replaced() => Err(Error::new(format_args!("the table `{name}` is given twice"))),
            Some(content) => {
                source.replace_with(&file.display().to_string(), content);
                Ok(())
            }
            None => source.replace(file),
        }
    }

    /// As [`Input::data`], where a key may also replace one of these tables by a list of objects.
    ///
    /// # Errors
    /// As for that.
    pub fn data(&self, input: &mut Input) -> Result<Option<Data>> {
        input.data_with(&|key| self.names().any(|name| name == key))
    }

    /// Reads them for a case that has this data.
    ///
    /// # Errors
    /// If a file cannot be read or lacks a column, at a cell that does not fit, and at a limit.
    pub fn read(&self, data: &Data, budget: &Budget) -> Result<Dataset> {
        let sources = self.sources.read().unwrap_or_else(PoisonError::into_inner);
        let given = Vec::from_iter(self.declared.iter().zip(&*sources).map(|(declared, source)| {
            let rows = data.tables.iter().find(|it| it.0 == declared.name.name && !source.is_replaced());
            rows.map(|it| held(&it.1))
        }));
        let sheet = |(at, declared)| {
            let given: &Option<Logs> = &given[at];
            Sheet {
                declared,
                source: given.as_ref().unwrap_or(&sources[at]),
                is_data: given.is_some(),
                budget,
            }
        };
        reading::dataset(&Vec::from_iter(self.declared.iter().enumerate().map(sheet)))
    }
}

/// The rows of a data file as JSON Lines. A grid may also be an object of objects.
fn held(rows: &Value) -> Logs {
    let labelled = |(label, row): (&String, &Value)| {
        let cells = row.as_object().into_iter().flatten().map(|(key, cell)| (key.as_str(), cell.clone()));
        format!("{}\n", Value::from_iter([("", label.as_str().into())].into_iter().chain(cells)))
    };
    let lines = match rows {
        Value::Object(rows) => rows.iter().map(labelled).collect(),
        _ => String::from_iter(rows.as_array().into_iter().flatten().map(|row| format!("{row}\n"))),
    };
    let mut source = Logs::default();
    source.replace_with("<data>", std::sync::Arc::new(if lines.is_empty() { "[]".into() } else { lines }));
    source
}
