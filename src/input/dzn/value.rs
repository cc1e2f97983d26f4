//! The values of MiniZinc's constant expressions.

use std::rc::Rc;

use crate::base::text::shortened;
use crate::base::{Error, Result};

/// An error comes with its offset in the text.
pub(super) type DznResult<T> = Result<T, (usize, Error)>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum DznValue<'t> {
    Int(i64),
    Real(f64),
    Bool(bool),
    Text(Rc<str>),
    /// A name that the file does not assign, such as a member of an enum.
    Symbol(&'t str),
    /// `_` or `<>`.
    Absent,
    /// Integers, as ranges that rise and do not touch.
    Set(Rc<[(i64, i64)]>),
    /// Any other set, in the order in which it was written.
    Members(Rc<[Self]>),
    Array(Rc<DznArray<'t>>),
}

#[derive(Debug, PartialEq)]
pub(super) struct DznArray<'t> {
    pub axes: Vec<IndexSet<'t>>,
    /// Row by row.
    pub cells: Vec<DznValue<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum IndexSet<'t> {
    /// So many indexes, from `first` if they are known integers.
    Sized { first: Option<i64>, length: usize },
    /// The set of this name or, with `first`, the range that ends at it. The file does not assign it.
    Named { first: Option<i64>, name: &'t str },
}

impl IndexSet<'_> {
    pub fn from_1(length: usize) -> Self {
        Self::Sized { first: Some(1), length }
    }
}

pub(super) fn unassigned(name: &str) -> Error {
    Error::new(format_args!("the file does not assign `{}`", shortened(name)))
        .help("copy its value from the MiniZinc model into the file")
}

impl<'t> DznValue<'t> {
    pub fn list(cells: Vec<Self>) -> Self {
        Self::Array(Rc::new(DznArray { axes: vec![IndexSet::from_1(cells.len())], cells }))
    }

    pub fn of_ranges(mut ranges: Vec<(i64, i64)>) -> Self {
        ranges.retain(|range| range.0 <= range.1);
        ranges.sort_unstable();
        ranges.dedup_by(|next, last| {
            let touches = next.0 <= last.1.saturating_add(1);
            last.1 = if touches { last.1.max(next.1) } else { last.1 };
            touches
        });
        Self::Set(ranges.into())
    }

    pub fn set(mut members: Vec<Self>) -> Self {
        if let Ok(ranges) = members.iter().map(|it| it.int().map(|it| (it, it))).collect() {
            return Self::of_ranges(ranges);
        }
        let mut seen = foldhash::HashSet::default();
        members.retain(|member| seen.insert(format!("{member:?}")));
        Self::Members(members.into())
    }

    #[cold]
    pub fn mismatch(&self, wanted: &str) -> Error {
        let found = match self {
            Self::Symbol(name) => return unassigned(name),
            Self::Int(_) => "an integer",
            Self::Real(_) => "a real",
            Self::Bool(_) => "a bool",
            Self::Text(_) => "a string",
            Self::Absent => "no value",
            Self::Set(_) => "a set of integers",
            Self::Members(_) => "a set that is not of integers",
            Self::Array(_) => "an array",
        };
        Error::new(format_args!("expected {wanted}, found {found}"))
    }

    pub fn int(&self) -> Result<i64> {
        if let Self::Int(number) = *self { Ok(number) } else { Err(self.mismatch("an integer")) }
    }

    pub fn real(&self) -> Result<f64> {
        match *self {
            Self::Int(number) => Ok(number as f64),
            Self::Real(number) => Ok(number),
            _ => Err(self.mismatch("a number")),
        }
    }

    pub fn truth(&self) -> Result<bool> {
        if let Self::Bool(truth) = *self { Ok(truth) } else { Err(self.mismatch("a bool")) }
    }

    pub fn ranges(&self) -> Result<&[(i64, i64)]> {
        if let Self::Set(ranges) = self { Ok(ranges) } else { Err(self.mismatch("a set of integers")) }
    }

    /// The members of a set, or the cells of an array.
    pub fn items(&self) -> Result<Box<dyn Iterator<Item = Self> + '_>> {
        Ok(match self {
            Self::Set(ranges) => Box::new(ranges.iter().flat_map(|&(low, high)| low..=high).map(Self::Int)),
            Self::Members(members) => Box::new(members.iter().cloned()),
            Self::Array(array) => Box::new(array.cells.iter().cloned()),
            _ => return Err(self.mismatch("a set or an array")),
        })
    }

    /// How many [`items`](Self::items) it has, or `usize::MAX` if that is more.
    pub fn count(&self) -> Result<usize> {
        let length = |&(low, high): &(i64, i64)| {
            usize::try_from(high.abs_diff(low)).unwrap_or(usize::MAX).saturating_add(1)
        };
        Ok(match self {
            Self::Set(ranges) => ranges.iter().map(length).fold(0, usize::saturating_add),
            Self::Members(members) => members.len(),
            Self::Array(array) => array.cells.len(),
            _ => return Err(self.mismatch("a set or an array")),
        })
    }

    /// The work of one pass over it, as it is held.
    pub fn weight(&self) -> usize {
        match self {
            Self::Set(ranges) => 1 + ranges.len(),
            Self::Text(text) => 1 + text.len(),
            Self::Members(_) | Self::Array(_) => 1 + self.count().unwrap_or(0),
            _ => 1,
        }
    }
}
