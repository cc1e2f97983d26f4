//! States that are found by making moves.
//!
//! With a timeline, a space is a layered graph and every question is a sweep. Without one, or with
//! [`Guides`], the best run is found by a search.

mod backtrack;
mod commentary;
mod count_best;
mod definition;
mod explorer;
mod graph;
mod guides;
mod markov;
mod optimise;
mod path;
mod pattern;
mod promises;
mod ranked;
mod replay;
mod schedule;
mod scoring;
mod search;
mod solver;
mod state_graph;
mod states;
mod timed;

pub use backtrack::backtrack;
pub use commentary::Commentary;
pub(crate) use definition::explore;
pub use definition::{Moment, Shortcuts, Space, Successors};
pub use guides::{Guides, Promise, Resource};
pub use pattern::Pattern;
pub(crate) use replay::replay;
pub use scoring::Scoring;
pub use states::Met;
