//! Turns checked expressions of [`lang`](crate::lang) into something that the engine solves.

pub mod flatten;
