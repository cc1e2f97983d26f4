//! The Viterbi algorithm (Viterbi, 1967), and its list form for the k likeliest runs.

use super::backtrace::backtrace;
use super::dense::{self, Explored};
use super::filter::{Forward, forward};
use super::model::Hmm;
use super::semirings::{Emitting, Viterbi, ln_of};
use super::transitions::Transitions;
use crate::answer::chances::{History, StateNames};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, unless_faulty};
use crate::sweep::semiring::KBest;
use crate::sweep::trellis::{MOST_MOVES, Picker, Rank, Trajectory, too_long};

/// The likeliest run, or so many `ranks` of them. With `witness` or ranks, each is spelt out move by move.
pub(super) fn likeliest(
    hmm: &mut dyn Hmm,
    (ranks, witness): (Option<usize>, bool),
    budget: &Budget,
) -> Result<Vec<History>> {
    if let Some(k) = ranks {
        return decode(hmm, (KBest { order: Viterbi, k }, |costs| costs), true, budget);
    }
    let mut found = None;
    if let Some((table, stages, mut chances)) = Explored::of(hmm, budget)? {
        // A fault may lie in a state that is not possible there.
        found = unless_faulty(dense::decode((&table, &stages), &mut chances, witness, budget))?.flatten();
    }
    let Some(mut run) = found else { return decode(hmm, (Viterbi, |cost| vec![cost]), witness, budget) };
    let joints = 0..if witness { hmm.steps() + 1 } else { 0 };
    run.path.lengths.extend(joints.flat_map(|joint| hmm.gaps(joint)).map(|gap| gap.min));
    Ok(vec![history(hmm, run.ln, (run.at_looks, witness.then_some(run.path)), budget)?])
}

/// A run for each of the costs that `listed` finds in the semiring's total.
fn decode<S: Emitting<Factor = i128>>(
    hmm: &mut dyn Hmm,
    (semiring, listed): (S, impl Fn(S::Value) -> Vec<i128>),
    is_spelt: bool,
    budget: &Budget,
) -> Result<Vec<History>>
where
    for<'h> Rank: Picker<Transitions<'h>, S>,
{
    let spells_moves = is_spelt && hmm.spells_moves();
    let graph = &mut Transitions::new(hmm);
    let Some(Forward { pass, total, ln_scale }) = forward(graph, (semiring, None), budget)? else {
        return Ok(Vec::new());
    };
    let costs = listed(total);
    if costs.last() >= Some(&Viterbi::MOST) {
        return Err(Error::new("overflow: the logarithm of a run's probability is below -10^23"));
    }
    let rank = |(rank, &value)| Rank { value, ties: rank - costs.partition_point(|&it| it < value) };
    let trails = backtrace(pass, costs.iter().enumerate().map(rank), spells_moves)?;
    let runs = trails.into_iter().map(|trail| (trail.at_looks, is_spelt.then_some(trail.path)));
    runs.zip(&costs).map(|(run, &cost)| history(hmm, ln_scale + ln_of(cost), run, budget)).collect()
}

fn history(
    hmm: &mut dyn Hmm,
    log_probability: f64,
    (mut states, path): (Vec<u32>, Option<Trajectory>),
    budget: &Budget,
) -> Result<History> {
    if path.as_ref().is_some_and(|path| path.labels.len() as u64 > MOST_MOVES) {
        return Err(too_long());
    }
    let run = path.map(|path| hmm.solution(&states, path, budget)).transpose()?;
    let names = StateNames::numbering(hmm, &mut states, |state| state, budget)?;
    Ok(History { log_probability, names, states, run })
}
