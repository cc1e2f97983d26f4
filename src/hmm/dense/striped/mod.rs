//! The forward-backward algorithm in vector registers, for a few states whose moves keep their chances.
//!
//! The lanes of a register are eight stretches of the log, so two states fill it as well as sixteen do. The passes
//! decline a log in which a possible state becomes very faint, which the general code then takes.
//!
//! | file | its job |
//! |---|---|
//! | `lanes` | a register's numbers, with their powers and logarithms |
//! | `slab` | the passes over as many stages as are held at once |
//! | `harvest` | the posterior and the expected counts, from a slab that has been passed both ways |
//! | `alphabet` | weighs equal rows once |

mod alphabet;
mod harvest;
mod lanes;
mod slab;

use std::ops::Range;

pub(crate) use alphabet::Alphabet;
use lanes::LANES;
pub(crate) use slab::Slab;
use slab::{Flows, Keep, MOST_STATES, Matrix, Stripes};

use super::table::{Chances, Counts, Detail, Sight, Stage, Table, Weights};
use crate::base::{Budget, Result};
use crate::hmm::posterior::PosteriorBuilder;
use crate::hmm::semirings::Compensated;

struct Pass<'a, C> {
    table: &'a Table,
    /// Each slab's first stage, and its stripes.
    slabs: Vec<(usize, Stripes<'a>)>,
    alphabet: Option<&'a Alphabet>,
    chances: &'a mut C,
    weights: Weights,
    matrix: Matrix,
    /// The shares before each slab.
    checkpoints: Vec<Vec<f64>>,
    slab: &'a mut Slab,
    budget: &'a Budget,
}

/// The steps whose chances are weighed together.
fn blocks(table: &Table, stripes: Stripes) -> impl Iterator<Item = Range<usize>> + use<> {
    let (length, steps) = (table.block() / LANES, stripes.steps);
    (0..steps).step_by(length).map(move |first| first..steps.min(first + length))
}

impl<'a, C: Chances> Pass<'a, C> {
    /// The forward pass, in slabs of about so many cells, and the log likelihood.
    fn run(
        (table, stages): (&'a Table, &'a [Stage]),
        (chances, alphabet): (&'a mut C, Option<&'a Alphabet>),
        (slab, cells): (&'a mut Slab, usize),
        budget: &'a Budget,
    ) -> Result<Option<(Self, f64)>> {
        if table.varies || table.states > MOST_STATES || stages.len() < budget.params().hmm_striped_stages {
            return Ok(None);
        }
        let mut weights = Weights::default();
        chances.weigh(&stages[..1], &mut weights, budget)?;
        let Some(matrix) = Matrix::new(table, &weights) else { return Ok(None) };
        // Only the first slab has idle stages, since those start anew.
        let count = (stages.len() * table.states).div_ceil(cells);
        let (mut slabs, mut first) = (Vec::new(), 0);
        for own in stages.rchunks(stages.len().div_ceil(count).next_multiple_of(LANES)).rev() {
            slabs.push((first, Stripes::new(own)));
            first += own.len();
        }
        let checkpoints = Vec::new();
        let mut pass = Self { table, slabs, alphabet, chances, weights, matrix, checkpoints, slab, budget };
        let (mut shares, mut total) = (vec![0.0; table.states], Compensated::default());
        for number in 0..pass.slabs.len() {
            pass.checkpoints.push(shares.clone());
            let Some(ln) = pass.forward(number, &mut shares)? else { return Ok(None) };
            total.add(ln);
        }
        Ok(Some((pass, total.total())))
    }

    fn forward(&mut self, number: usize, shares: &mut [f64]) -> Result<Option<f64>> {
        let Self { table, chances, weights, slab, budget, .. } = self;
        let own @ (_, stripes) = self.slabs[number];
        budget.reached(stripes.stages[0].look as usize, "look passed forward");
        budget.tick(table.work(stripes.steps))?;
        if slab.is_fitted {
            return Ok(slab.forward(&self.matrix, shares));
        }
        slab.lay_out(stripes, table.states, budget)?;
        if let Some(alphabet) = self.alphabet {
            alphabet.fit(slab, own, (*chances, weights), budget)?;
        } else {
            let (mut stages, mut emissions) = (Vec::new(), Vec::new());
            for steps in blocks(table, stripes) {
                stripes.abreast(steps.clone(), &mut stages);
                chances.weigh_by_state(&stages, weights, &mut emissions, budget)?;
                slab.fit(steps, &emissions);
            }
        }
        slab.is_fitted = self.slabs.len() == 1;
        Ok(slab.forward(&self.matrix, shares))
    }

    /// Shows each slab, from the last to the first, for as long as `visit` agrees. Tells whether that was to the end.
    fn rewind(
        &mut self,
        keep: Keep,
        mut visit: impl FnMut(&mut Self, (usize, Stripes), &Flows) -> Result<bool>,
    ) -> Result<bool> {
        let (mut betas, mut flows) = (vec![1.0; self.table.states], Flows::default());
        while let Some(mut shares) = self.checkpoints.pop() {
            let number = self.checkpoints.len();
            if number + 1 < self.slabs.len() {
                self.forward(number, &mut shares)?;
            }
            let own = self.slabs[number];
            self.budget.tick(2 * self.table.work(own.1.steps))?;
            self.slab.backward(&self.matrix, &mut betas, keep, (keep != Keep::Betas).then_some(&mut flows));
            if !visit(self, own, &flows)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The posterior of these stages. `size` is the number of looks in all.
pub(super) fn smooth(
    model @ (table, stages): (&Table, &[Stage]),
    chances: &mut impl Chances,
    size: usize,
    budget: &Budget,
) -> Result<Option<PosteriorBuilder>> {
    let room = (&mut Slab::default(), budget.params().hmm_slab_cells);
    let Some((mut pass, ln)) = Pass::run(model, (chances, None), room, budget)? else { return Ok(None) };
    let looks_in = |stages: &[Stage]| stages.iter().filter(|it| it.sight == Sight::Look).count();
    let mut earlier = looks_in(stages);
    let mut posterior = PosteriorBuilder::new(ln, (earlier, size), table.states, budget)?;
    let is_precise = pass.rewind(Keep::Betas, |pass, (_, stripes), _| {
        earlier -= looks_in(stripes.stages);
        budget.tick(stripes.stages.len() * table.states)?;
        Ok(pass.slab.record(stripes, earlier, &mut posterior))
    })?;
    Ok(is_precise.then_some(posterior))
}

/// The log likelihood. `learn` hears nothing unless there is one.
pub(super) fn expect<C: Chances>(
    model @ (table, _): (&Table, &[Stage]),
    (chances, alphabet): (&mut C, Option<&Alphabet>),
    (slab, detail): (&mut Slab, Detail),
    learn: &mut impl FnMut(&mut C, &[Stage], &Counts) -> Result<()>,
    budget: &Budget,
) -> Result<Option<f64>> {
    // A fit passes the log many times, so its memory is worth more.
    let room = (slab, 32 * budget.params().hmm_slab_cells);
    let Some((mut pass, ln)) = Pass::run(model, (chances, alphabet), room, budget)? else { return Ok(None) };
    if detail == Detail::Likelihood {
        return Ok(Some(ln));
    }
    let letters = alphabet.filter(|_| detail >= Detail::Emissions).map_or(&[][..], |it| &it.letters);
    let mut totals = Counts {
        starts: vec![0.0; table.states],
        moves: vec![0.0; table.moves.len()],
        visits: vec![0.0; letters.len() * table.states],
        is_whole: true,
    };
    let (mut stages, mut own) = (Vec::new(), Counts::default());
    let keep = if detail < Detail::Emissions { Keep::Starts } else { Keep::Visits };
    pass.rewind(keep, |pass, slab @ (_, stripes), flows| {
        pass.slab.count(table, stripes, flows, &mut totals);
        match (keep, alphabet) {
            (Keep::Visits, Some(alphabet)) => alphabet.gather(pass.slab, slab, &mut totals.visits),
            (Keep::Visits, None) => {
                for steps in blocks(table, stripes) {
                    pass.slab.visits(steps.clone(), &mut own.visits);
                    stripes.abreast(steps, &mut stages);
                    learn(pass.chances, &stages, &own)?;
                }
            }
            _ => {}
        }
        Ok(true)
    })?;
    totals.moves.iter_mut().zip(&pass.weights.moves).for_each(|(count, ln)| *count *= ln.exp());
    learn(pass.chances, letters, &totals).map(|()| Some(ln))
}
