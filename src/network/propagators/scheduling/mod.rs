//! Tasks that share a resource.

mod edge_finding;
mod energy;
mod task;
mod timetable;

pub(crate) use edge_finding::EdgeFinding;
pub(crate) use energy::Energy;
pub(crate) use task::{Task, fits_i64};
pub(crate) use timetable::Timetable;
