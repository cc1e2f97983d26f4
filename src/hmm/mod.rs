//! A state that moves by chance and is seen through noise: how likely each state is, and which runs are likeliest.
//!
//! Both questions carry a semiring of the sweep from look to look (`filter`), and then walk back over its layers.
//! Chances give each state's probability (`smooth`) and random runs; their logarithms, as costs, give the
//! likeliest runs (`retrace`). A gap of several moves is left to the sweep itself. `steady` and `narrow` are
//! fast paths.

mod factors;
mod filter;
mod ledger;
mod markov;
mod narrate;
mod narrow;
mod retrace;
mod smooth;
mod source;
mod steady;

pub(crate) use narrate::narrate;
pub(crate) use source::Hidden;

use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::Outcome;
use crate::base::error::Result;

/// Whether the question is one for [`answer`], in a model that does or does not declare chances.
pub(crate) fn is_asked(ask: Ask, has_chances: bool) -> bool {
    matches!(ask, Ask::Probabilities | Ask::Likeliest) || has_chances && matches!(ask, Ask::Sample { .. })
}

pub(crate) fn answer(hidden: &mut impl Hidden, ask: Ask, cx: &Context) -> Result<Outcome> {
    Ok(match ask {
        Ask::Sample { n, seed } => Outcome::Samples(retrace::sample(hidden, (n, seed), cx.budget)?),
        Ask::Likeliest => Outcome::Likeliest {
            histories: retrace::likeliest(hidden, (cx.ranks, cx.witness), cx.budget)?,
            ranked: cx.ranks.is_some(),
        },
        _ => Outcome::Probabilities(smooth::probabilities(hidden, cx.budget)?.map(Box::new)),
    })
}
