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
            (&Coordinate::Real(0.0), one_look) => one_look,
            (&Coordinate::Real(spread), _) => spread,
            (Coordinate::Logarithm, _) => 0.7,
            (Coordinate::Logit, _) => 1.0,
        }));
        for restart in 1..=restarts {
            log::info!("start {} of {}", restart + 1, restarts.saturating_add(1));
            self.try_from(
                scattered(&start.point, &spreads, &mut random),
                likelihood,
                start.slope.ln,
                budget,
            )?;
        }
        for pushes in 0.. {
            if self.summit.is_converged {
                self.curvature = Curvature::at(&self.summit.point, &self.summit.slope, likelihood, budget)?;
            }
            if self.curvature.is_some() || !self.summit.is_converged || pushes == MOST_PUSHES {
                break;
            }
            let near = Vec::from_iter(spreads.iter().map(|it| it / 10.0));
            self.try_from(
                scattered(&self.summit.point, &near, &mut random),
                likelihood,
                start.slope.ln,
                budget,
            )?;
        }
        Ok(())
    }

    /// A summit at which no spread has collapsed is better than any at which one has.
    fn try_from(
        &mut self,
        point: Vec<f64>,
        likelihood: &dyn Likelihood,
        least: f64,
        budget: &Budget,
    ) -> Result<()> {
        let Some(mut other) = Summit::at(point, likelihood, budget)? else { return Ok(()) };
        let climbed = other.climb(likelihood, budget);
        let rank = |it: &Summit, margin: f64| (it.collapsed.is_empty(), it.slope.ln + margin);
        if other.slope.ln >= least && rank(&other, 0.0) > rank(&self.summit, MARGIN) {
            self.summit = other;
        }
        climbed
    }
}

fn scattered(point: &[f64], spreads: &[f64], random: &mut Random) -> Vec<f64> {
    // The sum of three fractions is near enough to a normal deviate.
    point
        .iter()
        .zip(spreads)
        .map(|(from, spread)| from + spread * (0..3).map(|_| 2.0 * random.fraction() - 1.0).sum::<f64>())
        .collect()
}
