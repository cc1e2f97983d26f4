//! Constraints that list what is allowed: elements of arrays, tables and automata.

mod element;
mod regular;
mod table;

pub(crate) use element::{Element, WordElement};
pub(crate) use regular::Regular;
pub(crate) use table::CompactTable;
