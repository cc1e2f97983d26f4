//! `engine_solver._native`: the engine's `session` in plain values. The Python source gives them their shape.

mod faults;
mod loaded;
mod records;
mod settings;
mod spec;
mod waiting;

use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;
use pyo3_log::{Caching, Logger};

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    // This module has its own copy of `log`, so no other extension's logger is replaced.
    let logger = Logger::new(module.py(), Caching::Nothing)?.filter(log::LevelFilter::Off);
    let logger = logger.filter_target("engine".into(), log::LevelFilter::Warn);
    logger.install().map_err(|cause| PyImportError::new_err(cause.to_string()))?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    #[cfg(debug_assertions)]
    module.add_function(wrap_pyfunction!(waiting::panic, module)?)?;
    module.add_class::<spec::Spec>()
}
