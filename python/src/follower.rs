//! A log that is followed, a row at a time.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;

use crate::faults::exception;

#[pyclass(frozen, module = "engine_solver._native")]
pub struct Follower(Mutex<engine::session::Follower>);

impl Follower {
    pub fn new(follower: engine::session::Follower) -> Self {
        Self(Mutex::new(follower))
    }
}

#[pymethods]
impl Follower {
    /// Takes a row as a line of JSON, and gives the same for what is then known. A row is too brief for a thread of its own.
    fn push(&self, py: Python, line: &str) -> PyResult<String> {
        let mut known = String::new();
        let feed =
            || self.0.lock().unwrap_or_else(PoisonError::into_inner).feed(line, |row| known = row.json());
        py.detach(feed).map_err(exception)?;
        Ok(known)
    }
}
