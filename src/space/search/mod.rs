//! The best run of any length. A method that proves and a beam that finds take turns, and share a scoreboard.
//!
//! Costs appear here as *values*, of which less is always better.

mod aim;
mod beam;
mod best_first;
mod buckets;
mod exhaustive;
mod expander;
mod labels;
mod lineage;
mod planner;
mod wave;

pub(super) use aim::{Aim, NO_RUN};
pub(super) use planner::Planner;
