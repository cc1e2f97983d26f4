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
//! A [`Spec`] also explains, verifies, traces and reports: see [`session`]. The items that most programs
//! need are re-exported here from their modules.
//!
//! # Adding a problem
//!
//! Implement [`Problem`], whose [`model`](Problem::model) states a case in one of the parts listed
//! under [`Model`]. Add it to a [`Registry`], and hand that to [`main`] for the whole command line.
//! `engine new DIR` writes such a crate.
//!
//! # Features
//!
//! All are on by default, and none adds a public item.
//!
//! | feature | adds |
//! |---|---|
//! | `meter` | a global allocator that counts bytes. Turn it off to bring your own; memory limits then see only the largest allocations |
//! | `native` | machine code for a long-running `model`, by Cranelift. Bytecode is slower, and gives the same answers |
//! | `png` | nonograms from PNG files |
//! | `terminal` | colour, progress, and the source line of an error on the command line |

// The built-in plugins name this crate as an outside one would.
extern crate self as engine;

// In the order of their imports: each uses only those above it.
pub mod base;

pub mod answer;
pub mod lang;

pub mod sweep;

mod hmm;

pub mod chain;
pub mod network;
pub mod space;

pub mod special;

pub mod input;

pub mod compile;
pub mod plugin;

pub mod conformance;
mod report;

pub mod session;

mod cli;
#[path = "../problems/mod.rs"]
mod problems;

pub use answer::{Ask, Contrast, Grade, Model, Series, Strategy};
pub use base::{Budget, Error, Params, Random, Result, StateSet, printable};
pub use chain::{Timeline, Transition};
pub use cli::main;
pub use compile::flatten;
pub use conformance::Conformance;
pub use input::{Framing, Input, Mark};
pub use network::{Automaton, Network};
pub use plugin::{
    Anchor, Bounds, Claim, Draft, Figure, Generator, Look, Problem, Registry, Solution, Style, Trial, Verdict,
};
pub use serde_json::{Value, json};
pub use session::{Answer, Options, Spec, Status};
pub use space::{Guides, Met, Moment, Pattern, Promise, Resource, Space, Successors, backtrack};
pub use special::{Cycle, Filter, Grid, Item, Jumps, Rotation, Wording};
pub use sweep::Gap;

impl Registry {
    /// The problems that come with the engine. `Registry::default()` has none.
    pub fn builtin() -> Self {
        problems::register(Self::default()).expect("the built-in problems have different names")
    }
}
