//! Finding solutions: one, all of them in turn, or the best.
//!
//! Effort is counted in ticks of work and never timed, so the same question always gets the same answer.
//!
//! | file | its job |
//! |---|---|
//! | `solver` | the owned, incremental solver: assumptions, cores and further constraints |
//! | `satisfy` | one kernel with its search, and the strategies that look for one solution |
//! | `cdcl`, `vivify`, `branching`, `vsids`, `heap`, `hints` | conflict-driven clause learning, and its decisions |
//! | `relaxed` | the same with the linear relaxation |
//! | `lookahead`, `probing`, `packed`, `beliefs` | depth-first search with failed literals and belief propagation |
//! | `enumerate`, `queries` | all solutions, and all candidates |
//! | `listing` | the same in turns with plain backtracking |
//! | `optimiser`, `judging`, `objective`, `cores` | branch and bound, branch and cut, and core-guided bounds |
//! | `jump`, `lns`, `neighbourhoods` | local search, and large neighbourhoods |
//! | `heuristics` | local search on routes and on bins |
//! | `portfolio`, `pool` | unlike workers on threads, and what they share |

mod beliefs;
mod branching;
mod cdcl;
mod cores;
mod enumerate;
mod heap;
mod heuristics;
mod hints;
mod judging;
mod jump;
mod listing;
mod lns;
mod lookahead;
mod neighbourhoods;
mod objective;
mod optimiser;
mod packed;
mod pool;
mod portfolio;
mod probing;
mod queries;
mod relaxed;
mod satisfy;
mod solver;
mod vivify;
mod vsids;

pub(super) use cdcl::Allowance;

pub(crate) use listing::Listing;
pub(super) use objective::Objective;
pub(super) use portfolio::Request;
pub(super) use probing::Prober;
pub(crate) use satisfy::{GLANCE, Search, UNLIMITED};
pub(crate) use solver::Query;
pub use solver::Solver;
