//! Two monotone lines across a board, which cut it into four regions with given sums.
//!
//! The lines share some point of the lattice. That point splits them into four paths, one from
//! each corner, which are independent but for their sums. A sweep finds the sums that each corner
//! can have at every point, and the targets can be met where those agree.

mod crossing;
mod exact;
mod explain;
mod goal;
pub(crate) mod grid;
mod interval;
mod search;
mod small;
mod sweep;
mod trace;

pub use grid::Grid;
