//! Maximum likelihood: the point at which a log is likeliest, and how well the log determines it.
//!
//! A point's coordinates are free: a positive constant is there as its logarithm, and a chance as its logit.
//!
//! | file | its job |
//! |---|---|
//! | `likelihood` | what is maximised |
//! | `climb` | L-BFGS, in coordinates that are scaled so that its first step is about one of Baum and Welch's |
//! | `curvature` | standard errors, from the observed information |
//! | `search` | restarts, and the way off a saddle |

mod climb;
mod curvature;
mod likelihood;
mod search;

pub(crate) use likelihood::{Coordinate, Likelihood, Slope};
pub(crate) use search::maximise;
