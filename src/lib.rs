//! A declarative constraint solver.
//!
//! A problem is states, transitions and observations. The engine answers it exactly: what is
//! possible at each step, in how many ways, how likely, which way is best, and why the rest is impossible.
//!
//! # Calling the engine
//!
//! ```
//! use engine::session::Reply;
//! use engine::{Ask, Options, Registry, Spec};
//!
//! // Two looks at a clock with every segment hidden, one or two minutes apart.
//! let spec = r#"(problem: "clock", cases: [(seen: [
//!     Look("????????????????????????????"), Gap(1, 2), Look("????????????????????????????"),
//! ])])"#;
//! let mut options = Options::default();
//! options.ask = Some(Ask::Count);
//!
//! let answers = Spec::parse(&Registry::builtin(), spec)?.solve(&options)?;
//! assert_eq!(answers[0].reply, Some(Reply::Count("2880".into())));
//! # Ok::<(), engine::Error>(())
//! ```
//!
//! A [`Spec`] also explains, verifies, traces and reports: see [`session`]. Plugins whose specs hold
//! expressions use [`lang`], [`compile`] and [`input`].
//!
//! # Adding a problem
//!
//! Implement [`Problem`], whose [`model`](Problem::model) states a case in one of the parts listed
//! under [`Model`]. Add it to a [`Registry`], and hand that to [`main`] for the whole command line.
//! `engine new DIR` writes such a crate.
//!
//! # Features
//!
//! All are on by default.
//!
//! | feature | adds |
//! |---|---|
//! | `cli` | [`main`], which is the command line |
//! | `meter` | `cli`, with [`Meter`] as its global allocator. Without a meter, memory limits see only the largest allocations |
//! | `native` | machine code for a long-running `model`, by Cranelift. Bytecode is slower, and gives the same answers |
//! | `png` | nonograms from PNG files |
//! | `terminal` | `cli`, with colour, progress, and the source line of an error |

// Some of what the session can do is there only for the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The built-in plugins name this crate as an outside one would.
extern crate self as engine;

// In the order of their imports: each uses only those above it.
mod base;

mod answer;
pub mod lang;

mod sweep;

mod hmm;

mod chain;
pub mod network;
mod space;

mod special;

pub mod input;

pub mod compile;
mod plugin;

mod conformance;
mod report;

pub mod session;

#[cfg(feature = "cli")]
mod cli;
#[path = "../problems/mod.rs"]
mod problems;

pub use answer::{Ask, Contrast, Grade, Model, Phrasebook, Series, Strategy, Technique};
pub use base::{Budget, Decimal, Error, Meter, Params, Random, Result, StateSet, printable};
pub use chain::{Timeline, Transition};
#[cfg(feature = "cli")]
pub use cli::main;
pub use compile::flatten;
pub use conformance::Conformance;
pub use input::{Framing, Input, Mark};
pub use network::{Automaton, Network};
pub use plugin::{
    Anchor, Bounds, Claim, Draft, Figure, Generator, Inspect, Library, Look, Problem, Puzzles, Registry,
    Solution, Style, Symmetry, Trial, ValueGrid, Verdict,
};
pub use serde_json::{Value, json};
pub use session::{Answer, Options, Spec, Status};
pub use space::{
    Commentary, Guides, Met, Moment, Pattern, Promise, Resource, Scoring, Shortcuts, Space, Successors,
    backtrack,
};
pub use special::{Cycle, Filter, Grid, Item, Jumps, Rotation, Wording};
pub use sweep::Gap;

impl Registry {
    /// The problems that come with the engine. `Registry::default()` has none.
    pub fn builtin() -> Self {
        problems::register(Self::default()).expect("the built-in problems have different names")
    }
}
