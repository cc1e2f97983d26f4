//! Setting a puzzle: a solution by chance, and the clues that it cannot do without.

mod draw;
mod thin;

pub(crate) use thin::{Clue, Puzzle};
