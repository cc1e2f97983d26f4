//! What everything else stands on: errors, limits, sets of states and seeded choices.

pub(crate) mod big;
pub(crate) mod budget;
pub(crate) mod chance;
pub(crate) mod dates;
mod decimal;
pub(crate) mod error;
pub(crate) mod excerpt;
pub(crate) mod growth;
pub(crate) mod guard;
pub(crate) mod machine;
pub(crate) mod meter;
pub(crate) mod params;
pub(crate) mod predicates;
pub(crate) mod progress;
pub(crate) mod random;
pub(crate) mod scheduler;
pub(crate) mod set;
pub(crate) mod simd;
pub(crate) mod text;

pub use budget::{Budget, Cancel};
pub use decimal::Decimal;
pub use error::{Error, Result};
pub use meter::Meter;
pub use params::Params;
pub use progress::{Priority, Progress, Tolerance, Watcher};
pub use random::Random;
pub use set::StateSet;
pub use text::printable;

/// Whether the engine makes the checks of itself that are too dear for a release.
pub(crate) const IS_CHECKED: bool = cfg!(any(debug_assertions, checked));

/// Bytes that a caller lends, so that they need no copy.
pub type Buffer = std::sync::Arc<dyn AsRef<[u8]> + Send + Sync + std::panic::RefUnwindSafe>;
