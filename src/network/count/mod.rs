//! Counts solutions without listing them, as #SAT solvers do by component caching, and draws them uniformly.
//!
//! A network falls into components that no constraint ties together, and their counts multiply. Within one,
//! the counter branches on a variable and remembers each subproblem by what is left of its constraints.
//! A narrow component is swept along one order of its variables, where that is only its frontier.

mod census;
pub(super) mod counter;
mod order;
mod residual;
mod subproblem;
