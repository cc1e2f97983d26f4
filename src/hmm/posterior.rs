//! Gathers each look's posterior probabilities, in any order, and picks the suspects.

use super::model::Witnessed;
use crate::answer::chances::{Posterior, StateNames, Suspect};
use crate::answer::marginals::{IMPOSSIBLE, Marginals, SparseRow, UNSURPRISED};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;

/// While the looks times the states are no more than this, every possible state is listed.
const FEW: usize = 1 << 20;
/// Beyond that, a probability below this is rounded to 0 and so not listed.
const NEGLIGIBLE: f64 = 1e-10;
/// Up to so many states have a cell each at every look.
const FEW_STATES: usize = 16;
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
    log_likelihood: f64,
    /// Its states are nodes.
    marginals: Marginals,
    /// For each node, whether it is possible at some look that does not list it.
    is_possible: Vec<bool>,
    /// For each look, the state that the others make likeliest, and how likely.
    expected: Vec<(u32, f32)>,
    /// The surprises of so many first looks are only lower bounds.
    pub bounded: usize,
}

impl PosteriorBuilder {
    /// For so many looks, of so many in the whole log.
    pub(super) fn new(
        log_likelihood: f64,
        (looks, all): (usize, usize),
        states: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let (width, rows) = if states <= FEW_STATES { (states, 0) } else { (0, looks) };
        budget.reserve(looks * (2 + width) * size_of::<f64>() + rows * size_of::<SparseRow>())?;
        let marginals = Marginals {
            surprises: vec![0.0; looks],
            least: if all.saturating_mul(states) > FEW { NEGLIGIBLE } else { 0.0 },
            width,
            cells: vec![0.0; looks * width],
            columns: (0..width as u32).collect(),
            rows: vec![SparseRow::default(); rows],
            listed: Vec::new(),
        };
        let (is_possible, expected) = (vec![false; states], vec![(0, 0.0); looks]);
        Ok(Self { log_likelihood, marginals, is_possible, expected, bounded: 0 })
    }

    /// Puts together the posteriors of some parts of a log. `looks` are theirs, one part after another.
    pub fn joined(
        mut parts: Vec<Self>,
        mut looks: impl Iterator<Item = u32> + Clone,
        budget: &Budget,
    ) -> Result<Self> {
        if let Some(whole) = (parts.len() == 1 && looks.clone().is_sorted()).then(|| parts.remove(0)) {
            return Ok(whole);
        }
        let all = parts.iter().map(|it| it.expected.len()).sum();
        let mut whole =
            Self::new(0.0, (all, all), parts.first().map_or(0, |it| it.is_possible.len()), budget)?;
        for Self { log_likelihood, marginals: part, is_possible, expected, .. } in parts {
            let (Marginals { surprises, cells, rows, listed, .. }, width) =
                (&mut whole.marginals, part.width);
            for (own, look) in (0..expected.len()).zip(looks.by_ref().map(|it| it as usize)) {
                (surprises[look], whole.expected[look]) = (part.surprises[own], expected[own]);
                cells[look * width..][..width].copy_from_slice(&part.cells[own * width..][..width]);
                if let Some(row) = part.rows.get(own) {
                    let listed = listed.len() + row.listed.start..listed.len() + row.listed.end;
                    rows[look] = SparseRow { listed, ..*row };
                }
            }
            make_room(listed, part.listed.len(), budget)?;
            listed.extend(part.listed);
            whole.log_likelihood += log_likelihood;
            whole.is_possible.iter_mut().zip(is_possible).for_each(|(known, is)| *known |= is);
        }
        Ok(whole)
    }

    /// The probability of each state at a look, as far as it is listed.
    pub fn at(&self, look: usize) -> Vec<f64> {
        let mut all = vec![0.0; self.is_possible.len()];
        self.marginals.at(look).for_each(|(node, it)| all[node as usize] = it);
        all
    }

    /// Sets a look of a model with few states, from a cell for each.
    #[inline(always)]
    pub(super) fn record_all(
        &mut self,
        look: usize,
        row: impl Iterator<Item = f64>,
        surprise: f64,
        expected: (u32, f32),
    ) {
        let Marginals { surprises, cells, width, .. } = &mut self.marginals;
        cells[look * *width..].iter_mut().zip(row).for_each(|(cell, it)| *cell = it);
        (surprises[look], self.expected[look]) = (surprise, expected);
    }

    #[inline]
    pub(super) fn record(
        &mut self,
        look: usize,
        shares: impl ExactSizeIterator<Item = Share>,
        surprise: Option<f64>,
        budget: &Budget,
    ) -> Result<()> {
        let Marginals { surprises, least, width, cells, rows, listed, .. } = &mut self.marginals;
        budget.tick(20 + 10 * shares.len())?;
        make_room(listed, shares.len(), budget)?;
        let (first, cells) = (listed.len(), &mut cells[look * *width..][..*width]);
        let (mut expected, mut count, mut omitted) = ((0, 0.0), 0, None);
        cells.fill(IMPOSSIBLE);
        for Share { node, with, without } in shares {
            expected = if without > expected.1 { (node, without) } else { expected };
            count += u32::from(with.is_some());
            match with.map(|it| it.min(1.0)) {
                Some(probability) if *width > 0 => cells[node as usize] = probability,
                Some(probability) if probability >= *least => listed.push((node, probability)),
                Some(tiny) => {
                    (omitted, self.is_possible[node as usize]) = (Some(omitted.unwrap_or(0.0) + tiny), true)
                }
                None => {}
            }
        }
        if let Some(row) = rows.get_mut(look) {
            *row = SparseRow { listed: first..listed.len(), count, omitted };
        }
        (surprises[look], self.expected[look]) =
            (surprise.unwrap_or(UNSURPRISED), (expected.0, expected.1 as f32));
        Ok(())
    }

    pub fn finish(mut self, hmm: &mut dyn Witnessed, budget: &Budget) -> Result<Posterior> {
        let (names, (usual_surprise, misfits)) = (self.name_states(hmm, budget)?, self.misfits());
        let mut suspects = Vec::new();
        for (look, surprise) in misfits {
            let (node, probability) = self.expected[look];
            let (state, contrast) = (hmm.name(look, node as usize), hmm.contrast(look, node, budget)?);
            let (is_lower_bound, probability) = (look < self.bounded, probability.into());
            suspects.push(Suspect { look, surprise, is_lower_bound, state, probability, contrast });
        }
        let (log_likelihood, marginals) = (self.log_likelihood, self.marginals.into());
        Ok(Posterior { log_likelihood, suspects, usual_surprise, marginals, names, ..Posterior::default() })
    }

    /// Numbers the states as an answer lists them. One that is possible but never listed has a name too.
    fn name_states(&mut self, hmm: &dyn Witnessed, budget: &Budget) -> Result<StateNames> {
        let Marginals { width, cells, columns, rows, listed, .. } = &mut self.marginals;
        if *width > 0 {
            columns
                .retain(|&node| cells.iter().skip(node as usize).step_by(*width).any(|&it| it != IMPOSSIBLE));
            let mut pairs = Vec::from_iter(columns.iter().map(|&node| (node, node)));
            let names = StateNames::numbering(hmm, &mut pairs, |it| &mut it.0, budget)?;
            pairs.into_iter().for_each(|(state, node)| columns[state as usize] = node);
            return Ok(names);
        }
        let length = listed.len();
        listed.extend((0..).zip(&self.is_possible).filter(|it| *it.1).map(|it| (it.0, 0.0)));
        let names = StateNames::numbering(hmm, listed, |it| &mut it.0, budget)?;
        listed.truncate(length);
        for row in rows {
            listed[row.listed.clone()].sort_unstable_by_key(|it| it.0);
            budget.tick(4 * row.listed.len())?;
        }
        Ok(names)
    }

    /// The median surprise, and the worst looks with theirs, worst first.
    fn misfits(&self) -> (f64, Vec<(usize, f64)>) {
        let surprises = &self.marginals.surprises;
        // Integers in the order of the reals, with the worst first, are selected several times as fast.
        let key = |it: f64| if it > 0.0 { -(it.to_bits() as i64) } else { it.abs().to_bits() as i64 };
        let real = |key: i64| f64::from_bits(key.unsigned_abs()).copysign(-key as f64);
        let mut keys = Vec::with_capacity(surprises.len());
        keys.extend(surprises.iter().filter(|&&it| it > UNSURPRISED).map(|&it| key(it)));
        let (middle, most) = (keys.len() / 2, (surprises.len() / 100).clamp(SUSPECTS.0, SUSPECTS.1));
        let Some(last) = most.min(keys.len()).checked_sub(1) else { return (0.0, Vec::new()) };
        let usual = real(*keys.select_nth_unstable(middle).1);
        keys.truncate(if last < middle { middle } else { usize::MAX });
        let least = real(*keys.select_nth_unstable(last).1);
        let mut misfits = Vec::from_iter(surprises.iter().copied().enumerate().filter(|it| it.1 >= least));
        misfits.sort_unstable_by_key(|&(look, it)| (key(it), look));
        misfits.truncate(most);
        (usual, misfits)
    }
}
