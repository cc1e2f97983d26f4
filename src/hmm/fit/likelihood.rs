//! What a fit maximises.

use crate::base::{Budget, Result};
use crate::hmm::dense::Detail;

#[derive(Clone, Copy)]
pub(crate) enum Coordinate {
    Real {
        /// The distance over which other starts are spread, or 0 if nothing suggests one.
        spread: f64,
        /// The same for all entries of one array.
        array: usize,
    },
    Logarithm,
    Logit,
}

#[derive(Clone, Default)]
pub(crate) struct Slope {
    /// The log likelihood.
    pub ln: f64,
    pub gradient: Vec<f64>,
    /// If it was asked for: about the diagonal of the Fisher information that there would be if the states were seen.
    pub information: Vec<f64>,
}

pub(crate) trait Likelihood {
    fn coordinates(&self) -> &[Coordinate];

    fn looks(&self) -> usize;

    /// Whether some emission depends on a coordinate.
    fn is_emitted(&self, at: usize) -> bool;

    /// `None` where the log is impossible, or some chance has no value.
    fn slope(&self, point: &[f64], detail: Detail, budget: &Budget) -> Result<Option<Slope>>;

    /// For each coordinate, about its standard error if the states were seen. That of a logarithm or a logit is held
    /// so low that a step along the gradient changes it by no more than 1.
    fn scales(&self, slope: &Slope) -> Vec<f64> {
        let scale = |((coordinate, gradient), information): ((&Coordinate, &f64), &f64)| match coordinate {
            Coordinate::Real { .. } if *information < 1e-200 => 0.0,
            Coordinate::Real { .. } => information.sqrt().recip(),
            _ => (information.max(gradient.abs()) + 1e-6).sqrt().recip(),
        };
        self.coordinates().iter().zip(&slope.gradient).zip(&slope.information).map(scale).collect()
    }
}

/// The point with one coordinate changed by so much.
pub(super) fn moved(point: &[f64], at: usize, by: f64) -> Vec<f64> {
    let mut point = point.to_vec();
    point[at] += by;
    point
}
