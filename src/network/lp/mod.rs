//! A linear relaxation inside the search.
//!
//! Floating point only finds multipliers. The rows are then summed in integers, and the sum is an ordinary inequality
//! that the kernel enforces and explains. So a bound, a conflict and reduced-cost fixing are all exact, and are learnt from.
//!
//! | file | its job |
//! |---|---|
//! | `linearise`, `encode`, `reduce`, `program` | a formula as an integer program |
//! | `dimensions`, `makespans` | the loads and times that grow along a circuit, and the variables by which tasks have ended |
//! | `simplex`, `basis`, `factor` | the dual simplex method |
//! | `tableau` | the program beside a kernel: its bounds, and the rows that are in use |
//! | `relaxation` | what a search calls, at the root and at a node |
//! | `certificate`, `lemmas` | duals and rays as inequalities, and their place in the kernel |
//! | `cuts` | rounding, cover, clique, implied-bound, subtour and capacity cuts |
//! | `branching` | pseudo-costs, strong branching and diving |
//! | `pricing` | column generation, where the program falls into blocks |
//! | `shortfall` | an infeasible relaxation as a sum that a person can check |

mod basis;
mod branching;
mod certificate;
mod cuts;
mod dimensions;
mod encode;
mod factor;
mod lemmas;
mod linearise;
mod makespans;
mod pricing;
mod program;
mod reduce;
mod relaxation;
mod shortfall;
mod simplex;
mod tableau;
#[cfg(test)]
mod tests;

pub(super) use dimensions::Implications;
pub(super) use pricing::Pricer;
pub(super) use program::{Column, Dimension, Row};
pub(super) use relaxation::Relaxation;
pub(super) use shortfall::{Shortfall, shortfall};
pub(super) use tableau::Link;
