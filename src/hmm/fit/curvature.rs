//! Standard errors, from the observed information: minus the Hessian of the log likelihood, by differences of gradients.
//!
//! In scaled coordinates, that is about the share of the information which is left once the states are hidden. A small
//! ridge makes it invertible, and a variance that depends on the ridge is one that the log does not determine.

use super::likelihood::{Likelihood, Slope};
use crate::base::{Budget, Result};

const STEP: f64 = 1e-4;
/// The least that serves is taken. If none does, the point is no maximum.
const RIDGES: [f64; 3] = [1e-4, 1e-3, 1e-2];
/// The most that a determined variance grows when the ridge is halved.
const MOST_GROWTH: f64 = 1.1;

pub(crate) struct Curvature {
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
        for (at, scale) in scales.iter().enumerate() {
            budget.reached(at, "standard error");
            let mut near = point.to_vec();
            near[at] += STEP * scale;
            let Some(other) = likelihood.slope(&near, false, budget)? else { return Ok(None) };
            let changes = slope.gradient.iter().zip(other.gradient).zip(&scales);
            information
                .push(Vec::from_iter(changes.map(|((own, other), scale)| (own - other) * scale / STEP)));
        }
        budget.tick(scales.len().pow(3))?;
        let factors = RIDGES
            .into_iter()
            .find_map(|ridge| Some([cholesky(&information, ridge)?, cholesky(&information, 2.0 * ridge)?]));
        Ok(factors.map(|factors| Self { scales, factors }))
    }

    /// The standard error of a quantity with this gradient, unless the log does not determine it.
    pub fn error(&self, gradient: &[f64]) -> Option<f64> {
        let [near, far] = self.factors.each_ref().map(|factor| {
            let mut solved = Vec::new();
            for ((row, slope), scale) in factor.iter().zip(gradient).zip(&self.scales) {
                solved.push((slope * scale - dot(row, &solved)) / row[solved.len()]);
            }
            dot(&solved, &solved)
        });
        let is_blind = gradient.iter().zip(&self.scales).any(|(&slope, &scale)| slope != 0.0 && scale == 0.0);
        (!is_blind && near <= MOST_GROWTH * far).then(|| (2.0 * near - far).sqrt())
    }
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
