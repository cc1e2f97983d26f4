//! Lazy clause generation: domains on a trail with a reason for each change, clauses, and propagators.
//!
//! A variable of up to 64 values is a *word* with a bit for each, and a literal on it is any set of them. A *wide*
//! variable is two bounds, and a literal on it is a bound. So bounds and sets need no Boolean variables, and nogoods
//! are learnt over the variables themselves. A wide variable gets holes and equality literals from `holes`.
//!
//! | file | its job |
//! |---|---|
//! | `view`, `lit` | affine views of variables, and literals |
//! | `domains` | the values left, the trail, and the cells that propagators keep |
//! | `holes`, `channel` | the blocks of wide variables, and their agreement with the bounds |
//! | `clauses`, `watches` | unit propagation by two watched literals |
//! | `propagator`, `queue` | what a propagator may do, and when it runs |
//! | `fixpoint`, `sweep`, `cycles` | running all of them, without quadratic time on chains or creeping round cycles |
//! | `analysis` | first-UIP nogoods, and the cores of failed assumptions |

mod analysis;
mod channel;
mod clauses;
mod cycles;
mod domains;
mod fixpoint;
mod holes;
mod lit;
mod propagator;
mod queue;
mod sweep;
mod view;
mod watches;

pub(super) use analysis::{Analysis, Learnt};
pub(super) use domains::{Antecedent, Cells, Domains, Past};
pub(super) use fixpoint::Kernel;
pub(super) use holes::{BLOCK_VALUES, Channel};
pub(super) use lit::{Lit, merge_alternatives};
pub(super) use propagator::{
    Because, Inequality, OVERFULL, Priority, Propagation, Propagator, Residue, Wake,
};
pub(super) use view::{Aligned, View, WORD_VALUES};
