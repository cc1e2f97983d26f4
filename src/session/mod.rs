//! The library's front door: load a [`Spec`], then solve, explain, verify, trace or report its cases.
//!
//! Nothing here prints, handles a signal or keeps state between calls. To stop a call from another
//! thread, put a [`Cancel`] into its [`Options`].
//!
//! ```
//! use engine::session::{Cause, Pin, Reply};
//! use engine::{Options, Registry, Spec};
//!
//! let spec = Spec::open(&Registry::builtin(), "specs/model.ron")?;
//! let mut options = Options::default();
//!
//! let reason = spec.why(Some(Pin { step: 1, state: "floor=5 door=open" }), &options)?;
//! assert_eq!((reason.possible, reason.because), (false, vec![Cause::Look(1)]));
//!
//! (options.case, options.best) = (Some(3), Some(2));
//! let Some(Reply::Best { ranked, .. }) = spec.solve(&options)?.remove(0).reply else { panic!() };
//! assert_eq!((ranked[0].cost, ranked[1].cost), (28, 30));
//! # Ok::<(), engine::Error>(())
//! ```
//!
//! # Bindings
//!
//! The Python package is a thin layer over this module, and a binding for another language needs no more.
//!
//! | to | use |
//! |---|---|
//! | do without a disk | [`Spec::open_with`], [`Spec::replace_cases_with`], [`decode`] |
//! | load once, and vary each call | [`Spec::try_clone`], and then [`Spec::define`] or new data |
//! | pass large data without a copy | [`Spec::lend_log`], [`Spec::lend_frame`], [`Spec::lend_arrays`], [`Spec::charge`] |
//! | get answers as they come, with their JSON as text | [`Spec::solve_each`], [`Options::lean`] |
//! | build a model rule by rule, and solve it again and again | [`Incremental`] |
//! | show answers, and save them as JSON or CSV | [`Spec::print_each`] |
//! | draw | [`Spec::document`], [`Spec::draw`] |
//! | stay responsive | [`spawn_deep`], [`Cancel`], [`Watcher`] |

mod load;
mod render;
mod run;
mod verify;

pub use crate::answer::chances::{Filtered, Forecast};
pub use crate::answer::fitted::{Entry, Estimate, Fitted};
pub use crate::answer::{Cost, Event, Grade, History, Pin, Posterior, Request, Run, Start, Suspect};
pub use crate::base::guard::spawn_deep;
pub use crate::base::{Buffer, Cancel, Priority, Progress, Tolerance, Watcher};
pub use load::filled::decode;
pub use load::spec::{Spec, Spent};
pub(crate) use render::followed::write_followed;
pub use render::reply::{Answer, Candidates, Costed, Document, Reply, Status, Witness};
pub use run::check::Review;
pub use run::document::Form;
pub use run::explain::{Deduction, Removal, Walkthrough};
pub use run::follow::Follower;
pub use run::incremental::Incremental;
pub use run::options::Options;
pub use run::printout::Printout;
pub use run::repair::Repair;
pub use run::solve::Hearer;
pub use run::why::{Cause, Reason};
pub use verify::stored::Verification;

pub(crate) use crate::answer::event::{Listener, Verbosity};
pub(crate) use crate::answer::tactics::{Statistics, Tactics};
pub(crate) use crate::input::open;
#[cfg(feature = "terminal")]
pub(crate) use crate::input::reread;
pub(crate) use crate::plugin::Label;
pub(crate) use load::filled::read as read_entries;
pub(crate) use render::collector::{Collector, Format, Forms};
pub(crate) use run::batch::CaseListener;
pub(crate) use run::generate::GenerateRequest;
pub(crate) use run::job::MOST_RANKS;
pub(crate) use run::stream::SearchListener;
pub(crate) use run::usage::Usage;
