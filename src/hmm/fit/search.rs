//! Climbs from the given start and from others, and keeps the best summit.

use super::climb::Summit;
use super::curvature::Curvature;
use super::likelihood::{Coordinate, Likelihood};
use crate::base::{Budget, Error, Random, Result};

/// So often is a point pushed off that is level, but is no maximum.
const MOST_PUSHES: usize = 3;
/// Another start's summit must be so much higher to be taken, so that states do not swap their names for nothing.
const MARGIN: f64 = 1e-3;

pub(crate) struct Maximum {
    pub summit: Summit,
    /// `None` unless it has converged.
    pub curvature: Option<Curvature>,
    /// The limit that has ended the search.
    pub limit: Option<Error>,
}

/// `None` if the start has no likelihood.
pub(crate) fn maximise(
    likelihood: &dyn Likelihood,
    start: &[f64],
    (restarts, seed): (u64, u64),
    budget: &Budget,
) -> Result<Option<Maximum>> {
    let Some(start) = Summit::at(start.into(), likelihood, budget)? else { return Ok(None) };
    let mut maximum = Maximum { summit: start.clone(), curvature: None, limit: None };
    match maximum.search(likelihood, &start, (restarts, Random::new(seed)), budget) {
        Err(error) if !error.is_limit() => return Err(error),
        searched => maximum.limit = searched.err(),
    }
    maximum.summit.is_converged &= maximum.curvature.is_some();
    Ok(Some(maximum))
}

impl Maximum {
    fn search(
        &mut self,
        likelihood: &dyn Likelihood,
        start: &Summit,
        (restarts, mut random): (u64, Random),
        budget: &Budget,
    ) -> Result<()> {
        self.summit.climb(likelihood, budget)?;
        // What one look tells of a real is a measure of its size.
        let one_look =
            likelihood.scales(&start.slope).into_iter().map(|it| it * (likelihood.looks() as f64).sqrt());
        let spreads = Vec::from_iter(likelihood.coordinates().iter().zip(one_look).map(|it| match it {
            (&Coordinate::Real { spread: 0.0, .. }, one_look) => one_look,
            (&Coordinate::Real { spread, .. }, _) => spread,
            (Coordinate::Logarithm, _) => 0.7,
            (Coordinate::Logit, _) => 1.0,
        }));
        let (centre, least) = (recentred(&start.point, &self.summit, likelihood), start.slope.ln);
        for restart in 0..=restarts {
            if restart > 0 {
                log::info!("start {} of {}", restart.saturating_add(1), restarts.saturating_add(1));
                if !self.try_from(scattered(&centre, &spreads, &mut random), likelihood, least, budget)? {
                    continue;
                }
            }
            // Each new summit is measured at once, so that a limit in a later climb leaves it whole.
            for pushes in 0.. {
                if self.summit.is_converged {
                    self.curvature =
                        Curvature::at(&self.summit.point, &self.summit.slope, likelihood, budget)?;
                }
                if self.curvature.is_some() || !self.summit.is_converged || pushes == MOST_PUSHES {
                    break;
                }
                let near = Vec::from_iter(spreads.iter().map(|it| it / 10.0));
                self.try_from(scattered(&self.summit.point, &near, &mut random), likelihood, least, budget)?;
            }
        }
        Ok(())
    }

    /// Tells whether it has found a better summit. One at which no spread has collapsed is better than any at which one has.
    fn try_from(
        &mut self,
        point: Vec<f64>,
        likelihood: &dyn Likelihood,
        least: f64,
        budget: &Budget,
    ) -> Result<bool> {
        let Some(mut other) = Summit::at(point, likelihood, budget)? else { return Ok(false) };
        let climbed = other.climb(likelihood, budget);
        let rank = |it: &Summit, margin: f64| (it.collapsed.is_empty(), it.slope.ln + margin);
        let is_better = other.slope.ln >= least && rank(&other, 0.0) > rank(&self.summit, MARGIN);
        if is_better {
            (self.summit, self.curvature) = (other, None);
        }
        climbed.map(|()| is_better)
    }
}

/// The start, with each array of reals shifted as far as the log has drawn its entries. So restarts find the data
/// even if the guesses were far from it, and all but one of the states were left behind.
fn recentred(start: &[f64], summit: &Summit, likelihood: &dyn Likelihood) -> Vec<f64> {
    let array_of = |at: usize| match likelihood.coordinates()[at] {
        Coordinate::Real { array, .. } => Some(array),
        _ => None,
    };
    let (mut centre, all) = (start.to_vec(), Vec::from_iter(0..start.len()));
    for entries in all.chunk_by(|&a, &b| array_of(a) == array_of(b)).filter(|it| array_of(it[0]).is_some()) {
        let weights = &summit.slope.information;
        let pull: f64 = entries.iter().map(|&at| weights[at] * (summit.point[at] - start[at])).sum();
        let shift = pull / entries.iter().map(|&at| weights[at]).sum::<f64>();
        entries.iter().filter(|_| shift.is_finite()).for_each(|&at| centre[at] += shift);
    }
    centre
}

fn scattered(point: &[f64], spreads: &[f64], random: &mut Random) -> Vec<f64> {
    // The sum of three fractions is near enough to a normal deviate.
    point
        .iter()
        .zip(spreads)
        .map(|(from, spread)| from + spread * (0..3).map(|_| 2.0 * random.fraction() - 1.0).sum::<f64>())
        .collect()
}
