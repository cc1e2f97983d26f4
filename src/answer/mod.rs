//! Questions, outcomes, events and explanations: what the parts of the engine are asked and hand back.

pub(crate) mod ask;
mod assignment;
pub(crate) mod chances;
pub(crate) mod conflict;
pub(crate) mod cost;
pub(crate) mod event;
pub(crate) mod explanation;
pub(crate) mod fitted;
pub(crate) mod logbook;
pub(crate) mod marginals;
pub(crate) mod names;
pub(crate) mod outcome;
pub(crate) mod phrasebook;
pub(crate) mod solver;
pub(crate) mod start;
pub(crate) mod tactics;
pub(crate) mod walkthrough;

pub use ask::Ask;
pub use chances::{Contrast, History, Posterior, Suspect};
pub use cost::Cost;
pub use event::Event;
pub use logbook::Series;
pub use outcome::Run;
pub use phrasebook::{Phrasebook, Technique};
pub use solver::{Model, Pin};
pub use start::Start;
pub use tactics::Strategy;
pub use walkthrough::{Grade, Request};
