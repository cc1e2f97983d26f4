//! `engine_solver._native`: the engine's `session` in plain values. The Python source gives them their shape.

mod buffers;
mod faults;
mod follower;
mod loaded;
mod model;
mod records;
mod settings;
mod spec;
mod terms;
mod waiting;

use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;
use pyo3_log::{Caching, Logger};

/// Lets a memory limit see every allocation of this module.
#[global_allocator]
static METER: engine::Meter = engine::Meter;

/// A file's text, as the command line decodes it.
#[pyfunction]
fn text_of(name: &str, content: &[u8]) -> PyResult<String> {
    engine::session::decode(name, content).map_err(faults::exception)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    // This module has its own copy of `log`, so no other extension's logger is replaced.
    let logger = Logger::new(module.py(), Caching::Nothing)?.filter(log::LevelFilter::Off);
    let logger = logger.filter_target("engine".into(), log::LevelFilter::Warn);
    logger.install().map_err(|cause| PyImportError::new_err(cause.to_string()))?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("MOST_VALUES", engine::lang::PackedArray::MOST_VALUES)?;
    module.add_function(wrap_pyfunction!(text_of, module)?)?;
    #[cfg(debug_assertions)]
    module.add_function(wrap_pyfunction!(waiting::panic, module)?)?;
    module.add_class::<model::Model>()?;
    module.add_class::<terms::Var>()?;
    module.add_class::<terms::Literal>()?;
    module.add_class::<spec::Spec>()
}
