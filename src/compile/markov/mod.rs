//! A transition system with chances, as a table of all its states and moves whose chances are formulas.
//!
//! | file | its job |
//! |---|---|
//! | `trace`, `formulas` | turn a chance, in one state, into operations on a tape |
//! | `coordinates` | the constants of a fit, as formulas in free coordinates |
//! | `tabulated`, `weigher` | the table, and its chances for a block of rows |
//! | `stages` | a timeline or a log, in parts that threads can take |
//! | `fitting`, `forecast`, `follow` | `Fit`, `--ahead` and `--follow` |
//! | `spread` | a reading's distribution in one state |
//! | `analysis` | picks the questions that need the table, and answers them |

mod analysis;
mod coordinates;
mod fitting;
mod follow;
mod forecast;
mod formulas;
mod spread;
mod stages;
mod tabulated;
mod trace;
mod weigher;

pub use analysis::model;
