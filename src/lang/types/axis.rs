//! What indexes an array: positions, or names.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::{Error, Result, dates};
use crate::lang::syntax::source::excerpt;

/// A table's rows, by their names.
pub struct Table {
    name: String,
    /// Each row's key or, without keys, where it is written, such as `line 7`.
    rows: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Table {
    /// The rows have different names.
    pub(crate) fn new(name: &str, rows: Vec<String>) -> Self {
        Self { name: name.into(), numbers: rows.iter().cloned().zip(0..).collect(), rows }
    }

    /// What the rules call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of its rows, in the file's order.
    pub fn rows(&self) -> &[String] {
        &self.rows
    }

    pub(crate) fn number_of(&self, key: &str) -> Option<usize> {
        self.numbers.get(key).copied()
    }

    /// As [`number_of`](Self::number_of), with the nearest key in its error.
    pub(crate) fn row(&self, key: &str) -> Result<usize> {
        self.number_of(key).ok_or_else(|| {
            let error = Error::new(format_args!("`{}` is no key of `{}`", excerpt(key), self.name));
            error.help(format_args!("correct it, or add it to `{}`", self.name)).suggest(key, &self.rows)
        })
    }
}

/// One set of rules has only one table of a name.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Table {}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Table").field(&self.name).finish()
    }
}

/// What an array's elements go by. A value holds them in this order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axis {
    /// Integers from 0.
    Position,
    /// The rows of a table.
    Rows(Arc<Table>),
    /// The dates from this one on.
    Dates(i64),
    /// These symbols, each with its number.
    Symbols(Arc<[(i64, String)]>),
}

impl Axis {
    /// What users call the element at a position, which the array has.
    pub fn label(&self, at: usize) -> Cow<'_, str> {
        match self {
            Self::Position => at.to_string().into(),
            Self::Rows(table) => table.rows[at].as_str().into(),
            Self::Dates(first) => dates::name(first.saturating_add(at as i64)).into(),
            Self::Symbols(symbols) => symbols[at].1.as_str().into(),
        }
    }

    /// Adds a position to an array's name, as in `shift[Ana]`.
    pub fn append(&self, at: usize, name: &mut String) {
        match self {
            Self::Position => name.extend(["[", itoa::Buffer::new().format(at), "]"]),
            named => name.extend(["[", &named.label(at), "]"]),
        }
    }

    /// A heading for a column of its labels.
    pub fn title(&self) -> &str {
        match self {
            Self::Position => "index",
            Self::Rows(table) => &table.name,
            Self::Dates(_) => "date",
            Self::Symbols(_) => "symbol",
        }
    }
}
