//! Checks stored answers, and those that a spec expects.

pub(super) mod alternative;
pub(super) mod consistency;
pub(super) mod stored;
