//! The engine's propagators, by family. `network/tests` holds each to its rule's meaning, checks its reasons, and
//! checks that it prunes as much as it claims.

pub(super) mod arithmetic;
mod backoff;
pub(super) mod custom;
pub(super) mod distinct;
pub(super) mod extensional;
pub(super) mod graph;
pub(super) mod packing;
pub(super) mod runs;
pub(super) mod scheduling;

pub(super) use backoff::Backoff;

/// What every propagator's file needs.
mod prelude {
    pub(super) use super::Backoff;
    pub(super) use crate::network::kernel::{
        Aligned, Because, Cells, Domains, Inequality, Lit, Past, Priority, Propagation, Propagator, Residue,
        View, Wake,
    };
    pub(super) use crate::network::model::Halt;
}
