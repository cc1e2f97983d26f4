//! Gathers each look's posterior probabilities, from the last look to the first, and picks the suspects.

use super::model::Witnessed;
use crate::answer::chances::{Posterior, PosteriorRow, StateNames, Suspect};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;

/// While the looks times the states are no more than this, every possible state is listed.
const FEW: usize = 1 << 20;
/// Beyond that, a probability below this is rounded to 0 and so not listed.
const NEGLIGIBLE: f64 = 1e-10;
/// A hundredth of the looks are suspects, within these bounds.
const SUSPECTS: (usize, usize) = (100, 10_000);

/// A state at a look.
pub(super) struct Share {
    pub node: u32,
    /// Its probability, if it is possible, and its probability given only the other looks.
    pub with: Option<f64>,
    pub without: f64,
}

pub(crate) struct PosteriorBuilder {
    /// Its looks are in reverse, and its states are nodes.
    posterior: Posterior,
    least: f64,
    /// For each node, whether it is possible at some look that does not list it.
    is_possible: Vec<bool>,
    /// For each look, the state that the others make likeliest, and how likely.
    expected: Vec<(u32, f32)>,
    /// The surprises of so many first looks are only lower bounds.
    pub bounded: usize,
}

impl PosteriorBuilder {
    pub(super) fn new(log_likelihood: f64, (looks, states): (usize, usize)) -> Self {
        let least = if looks.saturating_mul(states) > FEW { NEGLIGIBLE } else { 0.0 };
        let posterior = Posterior { log_likelihood, ..Posterior::default() };
        Self { posterior, least, is_possible: vec![false; states], expected: Vec::new(), bounded: 0 }
    }

    /// Makes room for so many looks at once.
    pub(super) fn expect_looks(&mut self, looks: usize, budget: &Budget) -> Result<()> {
        make_room(&mut self.posterior.listed, looks * self.is_possible.len().min(4), budget)?;
        make_room(&mut self.expected, looks, budget)?;
        make_room(&mut self.posterior.rows, looks, budget)
    }

    /// Puts together the posteriors of some parts of a log. `looks` are theirs, each part's from its first to its last.
    pub fn joined(mut parts: Vec<Self>, looks: impl Iterator<Item = u32>) -> Option<Self> {
        let mut whole = parts.pop()?;
        for Self { posterior, is_possible, expected, .. } in parts.into_iter().rev() {
            let known = whole.posterior.listed.len();
            let shifted = |row: PosteriorRow| PosteriorRow {
                listed: known + row.listed.start..known + row.listed.end,
                ..row
            };
            whole.posterior.log_likelihood += posterior.log_likelihood;
            whole.posterior.rows.extend(posterior.rows.into_iter().map(shifted));
            whole.posterior.listed.extend(posterior.listed);
            whole.expected.extend(expected);
            whole.is_possible.iter_mut().zip(is_possible).for_each(|(known, is)| *known |= is);
        }
        let (rows, expected) = (whole.posterior.rows.clone(), whole.expected.clone());
        for (look, (row, expected)) in looks.zip(rows.into_iter().zip(expected).rev()) {
            let at = whole.expected.len() - 1 - look as usize;
            (whole.posterior.rows[at], whole.expected[at]) = (row, expected);
        }
        Some(whole)
    }

    /// The probability of each state at a look, as far as it is listed.
    pub fn at(&self, look: usize) -> Vec<f64> {
        let (Posterior { rows, listed, .. }, mut all) = (&self.posterior, vec![0.0; self.is_possible.len()]);
        listed[rows[rows.len() - 1 - look].listed.clone()]
            .iter()
            .for_each(|&(node, it)| all[node as usize] = it);
        all
    }

    /// Adds the look before the last one added.
    #[inline]
    pub(super) fn record(
        &mut self,
        shares: impl ExactSizeIterator<Item = Share>,
        surprise: Option<f64>,
        budget: &Budget,
    ) -> Result<()> {
        let Posterior { rows, listed, .. } = &mut self.posterior;
        budget.tick(20 + 10 * shares.len())?;
        make_room(listed, shares.len(), budget)?;
        make_room(rows, 1, budget)?;
        let (first, least) = (listed.len(), self.least);
        let (mut expected, mut count, mut omitted) = ((0, 0.0), 0, 0.0);
        for Share { node, with, without } in shares {
            expected = if without > expected.1 { (node, without) } else { expected };
            count += u32::from(with.is_some());
            match with {
                Some(probability) if probability >= least => listed.push((node, probability.min(1.0))),
                Some(tiny) => (omitted, self.is_possible[node as usize]) = (omitted + tiny, true),
                None => {}
            }
        }

        rows.push(PosteriorRow { listed: first..listed.len(), count, omitted, surprise });
        self.expected.push((expected.0, expected.1 as f32));
        Ok(())
    }

    pub fn finish(self, hmm: &mut dyn Witnessed, budget: &Budget) -> Result<Posterior> {
        let Self { mut posterior, expected, is_possible, bounded, .. } = self;
        // A state that is never listed still has a name, and so a column.
        let listed = posterior.listed.len();
        posterior.listed.extend((0..).zip(is_possible).filter(|it| it.1).map(|it| (it.0, 0.0)));
        posterior.rows.reverse();
        posterior.names = StateNames::numbering(hmm, &mut posterior.listed, |it| &mut it.0, budget)?;
        posterior.listed.truncate(listed);
        for row in &posterior.rows {
            posterior.listed[row.listed.clone()].sort_unstable_by_key(|it| it.0);
            budget.tick(4 * row.listed.len())?;
        }
        let mut misfits =
            Vec::from_iter((0..).zip(&posterior.rows).filter_map(|(look, it)| Some((look, it.surprise?))));
        let worse = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        let (middle, most) = (misfits.len() / 2, (posterior.looks() / 100).clamp(SUSPECTS.0, SUSPECTS.1));
        if !misfits.is_empty() {
            posterior.usual_surprise = misfits.select_nth_unstable_by(middle, worse).1.1;
            misfits.truncate(if most < middle { middle } else { usize::MAX });
        }
        if most < misfits.len() {
            misfits.select_nth_unstable_by(most, worse);
            misfits.truncate(most);
        }
        misfits.sort_unstable_by(worse);
        for (look, surprise) in misfits {
            let (node, probability) = expected[expected.len() - 1 - look];
            let (state, contrast) = (hmm.name(look, node as usize), hmm.contrast(look, node, budget)?);
            posterior.suspects.push(Suspect {
                look,
                surprise,
                is_lower_bound: look < bounded,
                state,
                probability: probability.into(),
                contrast,
            });
        }
        Ok(posterior)
    }
}
