//! Every suite, in one binary, so that the engine is linked once. `cargo test --test all model::` runs one.

mod common;
// Compiled here as in an outside crate, the built-in plugins can use only the public API.
#[path = "../problems/mod.rs"]
#[allow(dead_code)]
mod problems;

mod architecture;
mod calendar;
mod cli;
mod clock;
mod conformance;
mod constraints;
mod flatzinc;
mod kit;
mod model;
mod network;
mod nonogram;
mod outside;
mod polylines;
mod roster;
mod session;
mod spaces;
mod tutorial;
