//! Standard errors, from the observed information: minus the Hessian of the log likelihood, by differences of gradients.
//!
//! In scaled coordinates, that is about the share of the information which is left once the states are hidden. A small
//! ridge makes it invertible, and a variance that depends on the ridge is one that the log does not determine.

use super::likelihood::{Coordinate, Likelihood, Slope, moved};
use crate::base::{Budget, Result};
use crate::hmm::dense::Detail;

const STEP: f64 = 1e-4;
/// The least that serves is taken. If none does, the point is no maximum.
const RIDGES: [f64; 3] = [1e-4, 1e-3, 1e-2];
/// The most that a determined variance grows when the ridge is halved.
const MOST_GROWTH: f64 = 1.1;

/// A logarithm or a logit with more information than this is well inside its range.
const FAINT: f64 = 0.1;
/// A change of so much takes one to an end of its range.
const FAR: f64 = 100.0;
/// A smaller loss of log likelihood is none.
const SLIGHT: f64 = 0.01;

pub(crate) struct Curvature {
    /// For each coordinate, whether its maximum is at an end of its range. The errors take those as fixed.
    pub is_at_end: Vec<bool>,
    scales: Vec<f64>,
    /// Cholesky factors of the information, with a ridge and with twice that.
    factors: [Vec<Vec<f64>>; 2],
}

impl Curvature {
    /// `None` unless the point is a maximum.
    pub(super) fn at(
        point: &[f64],
        slope: &Slope,
        likelihood: &dyn Likelihood,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let (scales, mut information) = (likelihood.scales(slope), Vec::new());
        let ends = (0..point.len()).map(|at| is_at_end(point, at, slope, likelihood, budget));
        let is_at_end = ends.collect::<Result<Vec<_>>>()?;
        let free = || (0..point.len()).filter(|&at| !is_at_end[at]);
        for at in free() {
            budget.reached(at, "standard error");
            let near = moved(point, at, STEP * scales[at]);
            let detail = if likelihood.is_emitted(at) { Detail::Emissions } else { Detail::Moves };
            let Some(other) = likelihood.slope(&near, detail, budget)? else { return Ok(None) };
            let change = |of: usize| (slope.gradient[of] - other.gradient[of]) * scales[of] / STEP;
            information.push(Vec::from_iter(free().map(change)));
        }
        // What the cheaper passes have left out is the same the other way round.
        let (emitted, others): (Vec<_>, Vec<_>) =
            free().enumerate().partition(|it| likelihood.is_emitted(it.1));
        for (row, _) in others {
            emitted.iter().for_each(|&(column, _)| information[row][column] = information[column][row]);
        }
        budget.tick(scales.len().pow(3))?;
        let factors = RIDGES
            .into_iter()
            .find_map(|ridge| Some([cholesky(&information, ridge)?, cholesky(&information, 2.0 * ridge)?]));
        Ok(factors.map(|factors| Self { is_at_end, scales, factors }))
    }

    /// The standard error of a quantity with this gradient, unless the log does not determine it.
    pub fn error(&self, gradient: &[f64]) -> Option<f64> {
        let free =
            || gradient.iter().zip(&self.scales).zip(&self.is_at_end).filter(|it| !it.1).map(|it| it.0);
        let [near, far] = self.factors.each_ref().map(|factor| {
            let mut solved = Vec::new();
            for (row, (slope, scale)) in factor.iter().zip(free()) {
                solved.push((slope * scale - dot(row, &solved)) / row[solved.len()]);
            }
            dot(&solved, &solved)
        });
        let is_blind = free().any(|(&slope, &scale)| slope != 0.0 && scale == 0.0);
        (!is_blind && near <= MOST_GROWTH * far).then(|| (2.0 * near - far).sqrt())
    }
}

/// Whether the likelihood falls towards just one end of a coordinate's range.
fn is_at_end(
    point: &[f64],
    at: usize,
    slope: &Slope,
    likelihood: &dyn Likelihood,
    budget: &Budget,
) -> Result<bool> {
    if matches!(likelihood.coordinates()[at], Coordinate::Real { .. }) || slope.information[at] > FAINT {
        return Ok(false);
    }
    let falls = |by: f64| -> Result<bool> {
        Ok(likelihood
            .slope(&moved(point, at, by), Detail::Likelihood, budget)?
            .is_none_or(|it| it.ln < slope.ln - SLIGHT))
    };
    Ok(falls(-FAR)? != falls(FAR)?)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The rows of the lower factor of the matrix's symmetric part, if that is positive definite with the ridge.
fn cholesky(matrix: &[Vec<f64>], ridge: f64) -> Option<Vec<Vec<f64>>> {
    let mut rows = Vec::<Vec<f64>>::new();
    for (own, entries) in matrix.iter().enumerate() {
        let mut row = Vec::new();
        for (other, earlier) in rows.iter().enumerate() {
            row.push(((entries[other] + matrix[other][own]) / 2.0 - dot(&row, earlier)) / earlier[other]);
        }
        row.push(Some(entries[own] + ridge - dot(&row, &row)).filter(|&it| it > 0.0)?.sqrt());
        rows.push(row);
    }
    Some(rows)
}
