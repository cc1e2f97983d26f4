//! The plugin interface, and the adapter that turns a typed plugin into trait objects.

mod checks;
mod erased;
pub(crate) mod figure;
mod generator;
mod problem;
mod registry;
mod setter;
mod trial;
mod value_grid;
mod views;

pub use checks::{Bounds, Claim};
pub(crate) use erased::{AnyCase, Batch, Label, Loaded, NativePlace, Plugin};
pub use figure::{Anchor, Figure};
pub use generator::{Draft, Generator, Symmetry};
pub use problem::{Inspect, Library, Problem, Puzzles};
pub use registry::Registry;
pub use trial::Trial;
pub use value_grid::ValueGrid;
pub use views::{Look, Solution, Style, Verdict};
