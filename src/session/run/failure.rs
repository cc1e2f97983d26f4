//! A case without a full answer.

use crate::answer::Cost;
use crate::base::error::{Error, Kind};
use crate::session::render::reply::Status;

/// Why a case has no full answer.
#[derive(Clone)]
pub(crate) struct Failure {
    pub error: Error,
    /// No solution can beat this cost.
    pub bound: Option<Cost>,
}

impl Failure {
    pub fn status(&self) -> Status {
        if self.error.is_limit() { Status::Unknown } else { Status::Error }
    }

    /// What stands for the answer in text.
    pub fn text(&self) -> &'static str {
        if self.error.is_limit() { "unknown\n" } else { "" }
    }

    /// Whether it may go better with all of the memory.
    pub fn lacked_memory(&self) -> bool {
        self.error.kind() == Kind::Memory
    }
}
