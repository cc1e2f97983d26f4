//! The plugin interface, and the adapter that turns a typed plugin into trait objects.

mod checks;
mod erased;
mod generator;
mod problem;
mod registry;
mod views;

pub use checks::{Bounds, Claim};
pub(crate) use erased::{AnyCase, Batch, Label, Loaded, NativePlace, Plugin, Typed};
pub use generator::{Draft, Generator, Trial};
pub use problem::Problem;
pub use registry::Registry;
pub use views::{Look, Solution, Style, Verdict};
