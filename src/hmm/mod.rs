//! Hidden Markov models: a state that moves by chance and is seen through noise (Rabiner, 1989).
//!
//! A *look* is an observation. A pass has a *stage* for the start states, one for each look, and one for the goal.
//!
//! | file | its job |
//! |---|---|
//! | `model` | what a part of the engine supplies: start, transition and emission probabilities |
//! | `transitions` | the moves met so far, as a graph for the sweep; `steady` is its fast step |
//! | `filter` | the forward algorithm, in any of the `semirings`: the sweep predicts, and each look updates |
//! | `forward_backward`, `posterior` | each state's posterior probability, and the looks that fit worst |
//! | `viterbi`, `backtrace` | the likeliest runs, and runs drawn from the posterior |
//! | `dense` | the same recursions on a table of all states and moves |
//! | `tape` | chances as formulas in a row's columns and in constants, with their derivatives |
//! | `fit` | the constants under which a log is likeliest |
//! | `narrate` | the trace |
//!
//! The sweep's `Checkpoints` drives every recursion, forward and then back.

mod backtrace;
pub(crate) mod dense;
mod filter;
pub(crate) mod fit;
mod forward_backward;
mod model;
mod narrate;
mod posterior;
mod semirings;
mod steady;
pub(crate) mod tape;
mod transitions;
mod viterbi;

pub(crate) use model::{Hmm, Witnessed};
pub(crate) use narrate::narrate;
pub(crate) use posterior::PosteriorBuilder;
pub(crate) use semirings::ln_sum;

use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::Outcome;
use crate::base::error::Result;

/// Whether the question is one for [`answer`], in a model that does or does not declare chances.
pub(crate) fn is_asked(ask: Ask, has_chances: bool) -> bool {
    matches!(ask, Ask::Probabilities | Ask::Likeliest) || has_chances && matches!(ask, Ask::Sample { .. })
}

/// Answers `Sample`, `Likeliest` or `Probabilities`.
pub(crate) fn answer(hmm: &mut dyn Hmm, ask: Ask, cx: &Context) -> Result<Outcome> {
    Ok(match ask {
        Ask::Sample { n, seed } => Outcome::Samples(backtrace::sample(hmm, (n, seed), cx.budget)?),
        Ask::Likeliest => Outcome::Likeliest {
            histories: viterbi::likeliest(hmm, (cx.ranks, cx.witness), cx.budget)?,
            ranked: cx.ranks.is_some(),
        },
        _ => Outcome::Probabilities(forward_backward::probabilities(hmm, cx.budget)?.map(Box::new)),
    })
}
