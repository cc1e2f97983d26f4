//! The best run of any length. A method that proves and a beam that finds take turns, and share a scoreboard.
//!
//! Costs appear here as *values*, of which less is always better.

mod astar;
mod beam;
mod bucket_queue;
mod exhaustive;
mod expander;
mod labels;
mod lineage;
mod objective;
mod planner;
mod wave;

pub(super) use objective::{NO_RUN, Objective};
pub(super) use planner::Planner;
