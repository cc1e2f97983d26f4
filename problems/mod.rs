//! The built-in problems. They use only the engine's public API.

pub mod clock;
pub mod polylines;

use engine::{Registry, Result};

/// Adds every built-in problem, a line each.
pub fn register(mut registry: Registry) -> Result<Registry> {
    registry = registry.with::<clock::Clock>()?;
    registry = registry.with::<polylines::Polylines>()?;
    Ok(registry)
}
