//! Reasons in the problem's own words.
//!
//! | file | its job |
//! |---|---|
//! | `why`, `mus`, `model_rotation` | a minimal unsatisfiable subset of the constraints |
//! | `argument` | the deductions and cases by which such a subset fails |
//! | `trace` | what follows without guessing, one removal at a time |
//! | `steps` | a puzzle solved as a person would |
//! | `narrator`, `wording` | the kernel's reasons in terms of constraints, and those as sentences |

mod argument;
mod model_rotation;
mod mus;
mod narrator;
mod steps;
mod sums;
mod trace;
mod why;
mod wording;

pub(super) use trace::Tracer;
