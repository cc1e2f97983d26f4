//! Data and logs as Python hands them over. Their bytes are lent to the engine, not copied.

use std::sync::Arc;

use engine::input::{Chunk, FrameColumn};
use engine::lang::{PackedArray, Type};
use engine::session::Buffer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// An array's lengths, the name of its scalar, and its values.
#[derive(FromPyObject)]
pub struct Array(Vec<usize>, String, PyBackedBytes);

/// A heading, a number of rows, and chunks: each a kind, two buffers and the nanoseconds in a tick.
#[derive(FromPyObject)]
pub struct Column(Option<String>, usize, Vec<(String, PyBackedBytes, Option<PyBackedBytes>, i64)>);

pub fn lent(bytes: PyBackedBytes) -> Buffer {
    /// Nothing can change the bytes, so a panic cannot leave them broken.
    struct Lent(std::panic::AssertUnwindSafe<PyBackedBytes>);

    impl AsRef<[u8]> for Lent {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    Arc::new(Lent(std::panic::AssertUnwindSafe(bytes)))
}

impl From<Array> for PackedArray {
    fn from(Array(lengths, scalar, values): Array) -> Self {
        let scalar = match &*scalar {
            "real" => Type::REAL,
            "bool" => Type::BOOL,
            _ => Type::INT,
        };
        Self { lengths, scalar, values: lent(values) }
    }
}

impl From<Column> for FrameColumn {
    fn from(Column(heading, rows, chunks): Column) -> Self {
        let chunks = chunks.into_iter().map(|(kind, values, more, tick)| {
            match (&*kind, lent(values), more.map(lent)) {
                ("texts", texts, Some(kinds)) => Chunk::Texts { texts, kinds },
                ("times", ticks, offsets) => Chunk::Times { ticks, tick, offsets },
                ("reals", values, _) => Chunk::Reals(values),
                (_, values, _) => Chunk::Ints(values),
            }
        });
        Self { heading, rows, chunks: chunks.collect() }
    }
}
