//! The table of a model that turns out to have few states, and many looks with gaps of known lengths between them.

use super::table::{Chances, Move, Sight, Stage, Table, Weights};
use crate::base::error::unless_faulty;
use crate::base::{Budget, Result};
use crate::hmm::model::Hmm;
use crate::hmm::semirings::ln_sum;

const MOST_STATES: usize = 64;
/// A move with a lower logarithm would round away the differences between the runs that take it.
const LEAST_LN: f64 = -30_000.0;

pub(in crate::hmm) struct Explored<'h> {
    hmm: &'h mut dyn Hmm,
    nodes: Vec<u32>,
    starts: Vec<f64>,
    moves: Vec<f64>,
}

impl<'h> Explored<'h> {
    /// `None` if the model is not of that kind.
    pub fn of(hmm: &'h mut dyn Hmm, budget: &Budget) -> Result<Option<(Table, Vec<Stage>, Self)>> {
        let (params, looks, mut starts) = (budget.params(), hmm.steps(), Vec::new());
        if !(params.hmm_dense_looks..u32::MAX as usize).contains(&looks) {
            return Ok(None);
        }
        hmm.starts(&mut starts, budget)?;
        let (mut moves, mut found, mut states) = (Vec::new(), Vec::new(), 0);
        while states < hmm.states(0) {
            if hmm.states(0) > MOST_STATES
                || unless_faulty(hmm.moves(states as u32, &mut found, budget))?.is_none()
            {
                return Ok(None);
            }
            let total = ln_sum(found.iter().map(|it| it.1));
            moves.extend(
                found
                    .drain(..)
                    .zip(0..)
                    .map(|((to, ln), label)| (Move { from: states as u32, to, label }, ln - total)),
            );
            states += 1;
        }
        if states == 0 || moves.iter().any(|it| it.1 < LEAST_LN) {
            return Ok(None);
        }
        budget.reserve(looks * size_of::<Stage>())?;
        let (mut stages, mut in_gaps) = (Vec::with_capacity(looks + 1), 0u64);
        for look in 0..=looks {
            let length = hmm
                .gaps(look)
                .iter()
                .try_fold(0u64, |sum, it| sum.checked_add(it.min).filter(|_| it.min == it.max));
            in_gaps = in_gaps.saturating_add(length.map_or(u64::MAX, |it| it.saturating_sub(1)));
            let Some(length) = length.filter(|_| in_gaps <= (params.hmm_dense_cells / states) as u64) else {
                return Ok(None);
            };
            stages.extend(Stage::after(
                length,
                look == 0,
                look as u32,
                if look < looks { Sight::Look } else { Sight::Goal },
            ));
        }
        moves.sort_by_key(|it| it.0);
        let (total, mut ln_starts) = (ln_sum(starts.iter().map(|it| it.1)), vec![f64::NEG_INFINITY; states]);
        starts.iter().for_each(|&(node, ln)| ln_starts[node as usize] = ln - total);
        let (listed, moves) = moves.into_iter().unzip();
        Ok(Some((
            Table::new(states, listed, false),
            stages,
            Self { hmm, nodes: (0..states as u32).collect(), starts: ln_starts, moves },
        )))
    }
}

impl Chances for Explored<'_> {
    fn weigh(&mut self, stages: &[Stage], out: &mut Weights, budget: &Budget) -> Result<()> {
        if out.starts.is_empty() {
            (out.starts, out.moves) = (self.starts.clone(), self.moves.clone());
        }
        out.emissions.clear();
        out.emissions.resize(stages.len() * self.nodes.len(), 0.0);
        let mut seen = stages
            .iter()
            .zip(out.emissions.chunks_exact_mut(self.nodes.len()))
            .filter(|it| it.0.sight != Sight::Nothing);
        seen.try_for_each(|(stage, out)| self.hmm.weigh(stage.look as usize, &self.nodes, out, budget))
    }
}
