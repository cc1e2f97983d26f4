//! Numbered states seen through looks. Each look is a layer, and an arc says that the gap can lead there.

mod counts;
mod graph;
mod markov;
mod solver;
mod timeline;
mod transition;
mod window;

pub use timeline::Timeline;
pub use transition::Transition;
