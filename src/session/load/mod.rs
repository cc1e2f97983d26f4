//! Opens a spec, and reads its cases.

pub(super) mod cases;
pub(super) mod catalog;
pub(super) mod filled;
pub(super) mod spec;
