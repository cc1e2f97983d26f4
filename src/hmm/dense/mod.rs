//! The recursions on a model whose states and moves have all been found, with every state in each layer.
//!
//! They are the fast path for many looks at a few states. They alone can take a log of several sequences, moves whose
//! chances change from row to row, and the expected counts from which a gradient comes.
//!
//! | file | its job |
//! |---|---|
//! | `table` | the moves, the stages of a pass, and the chances of a block of stages |
//! | `number` | plain floating point for as long as that is provably as good, and else numbers with exponents of their own |
//! | `sum_product`, `max_product` | the scaled forward-backward algorithm, and the Viterbi algorithm |
//! | `striped` | the forward-backward algorithm in vector registers, for up to 16 states |
//! | `explored` | the table of any [`Hmm`](super::model::Hmm) that turns out to be small |

mod explored;
mod max_product;
mod number;
mod striped;
mod sum_product;
mod table;

pub(super) use explored::Explored;
pub(crate) use max_product::decode;
pub(crate) use striped::{Alphabet, Slab};
pub(crate) use sum_product::{Belief, expect, smooth};
pub(crate) use table::{Chances, Counts, Detail, Entry, Move, Sight, Stage, Table, Weights, by_state};
