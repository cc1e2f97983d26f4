//! Puts a question to each case: the options, the worker threads, and a file for each kind of call.

pub(super) mod batch;
pub(super) mod check;
pub(super) mod document;
pub(super) mod exhibit;
pub(super) mod explain;
pub(super) mod failure;
pub(super) mod follow;
pub(super) mod generate;
pub(super) mod incremental;
pub(super) mod job;
pub(super) mod options;
pub(super) mod printout;
pub(super) mod repair;
pub(super) mod solve;
pub(super) mod stream;
pub(super) mod usage;
pub(super) mod why;
