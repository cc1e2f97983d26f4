//! Climbs from one start. L-BFGS runs in rounds, before each of which the coordinates are scaled anew.

use std::cell::RefCell;

use argmin::core::{CostFunction, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

use super::likelihood::{Coordinate, Likelihood, Slope, moved};
use crate::base::{Budget, Error, Result};
use crate::hmm::dense::Detail;

/// A logarithm that has fallen by the first of these, while the log still presses on it, may be collapsing. At the
/// second it is.
const FALLS: [f64; 2] = [9.0, 27.0];
/// A single look that a spread fits exactly has about 1.
const PRESSURE: f64 = 0.25;

#[derive(Clone)]
pub(crate) struct Summit {
    pub point: Vec<f64>,
    pub slope: Slope,
    pub is_converged: bool,
    /// The coordinates of the spreads that go to 0, as the likelihood grows without bound.
    pub collapsed: Vec<usize>,
}

impl Summit {
    /// `None` if it has no likelihood.
    pub(super) fn at(point: Vec<f64>, likelihood: &dyn Likelihood, budget: &Budget) -> Result<Option<Self>> {
        Ok(likelihood.slope(&point, Detail::Information, budget)?.map(|slope| Self {
            point,
            slope,
            is_converged: false,
            collapsed: Vec::new(),
        }))
    }

    /// Goes as high as it can. It is at the highest point so far also after a limit.
    pub(super) fn climb(&mut self, likelihood: &dyn Likelihood, budget: &Budget) -> Result<()> {
        let (start, params) = (self.point.clone(), budget.params());
        let (mut steps, mut taken, mut caution) = (params.fit_first_round, 0, 1.0);
        let fallen = |summit: &Self, fall: f64| {
            let is_pressed = |&at: &usize| {
                matches!(likelihood.coordinates()[at], Coordinate::Logarithm)
                    && summit.slope.information[at] > PRESSURE
            };
            Vec::from_iter(
                (0..start.len()).filter(is_pressed).filter(|&at| summit.point[at] < start[at] - fall),
            )
        };
        let (tolerance, mut has_stalled) = (10f64.powi(-i32::from(params.fit_digits)), false);
        loop {
            has_stalled |= caution < 1.0;
            if has_stalled || self.promise(likelihood) < tolerance {
                self.probe_exact_fits(likelihood, budget)?;
            }
            let (scales, promise) = (likelihood.scales(&self.slope), self.promise(likelihood));
            log::info!("log likelihood {:.4}", self.slope.ln);
            self.is_converged = promise < tolerance && fallen(self, FALLS[1]).is_empty();
            if self.is_converged
                || taken >= params.fit_most_steps
                || caution < 1e-6
                || !fallen(self, FALLS[1]).is_empty()
            {
                self.collapsed = if self.is_converged { Vec::new() } else { fallen(self, FALLS[0]) };
                return Ok(());
            }
            let before = self.slope.ln;
            self.round(
                likelihood,
                (&Vec::from_iter(scales.iter().map(|it| it * caution)), tolerance.sqrt() * caution / 2.0),
                steps,
                budget,
            )?;
            caution =
                if self.slope.ln > before + 1e-3 * promise.min(tolerance) { 1.0 } else { caution / 30.0 };
            (taken, steps) = (taken + steps, (2 * steps).min(params.fit_longest_round));
            let Some(slope) = likelihood.slope(&self.point, Detail::Information, budget)? else {
                return Ok(());
            };
            self.slope = slope;
        }
    }

    /// About twice what one more step would gain.
    fn promise(&self, likelihood: &dyn Likelihood) -> f64 {
        let scales = likelihood.scales(&self.slope);
        scales.iter().zip(&self.slope.gradient).map(|(scale, slope)| (scale * slope).powi(2)).sum()
    }

    /// The information is estimated from the residuals, so it is far too low for a mean that fits its rows exactly.
    /// Where that may be so, the curvature is measured instead.
    fn probe_exact_fits(&mut self, likelihood: &dyn Likelihood, budget: &Budget) -> Result<()> {
        for (at, scale) in likelihood.scales(&self.slope).into_iter().enumerate() {
            let is_real = matches!(likelihood.coordinates()[at], Coordinate::Real { .. });
            if is_real && (scale == 0.0 || (scale * self.slope.gradient[at]).abs() > 1.0) {
                let step = 1e-7 * self.point[at].abs().max(1.0);
                if let Some(near) =
                    likelihood.slope(&moved(&self.point, at, step), Detail::Emissions, budget)?
                {
                    let information = &mut self.slope.information[at];
                    *information = information.max((self.slope.gradient[at] - near.gradient[at]) / step);
                }
            }
        }
        Ok(())
    }

    fn round(
        &mut self,
        likelihood: &dyn Likelihood,
        (scales, tolerance): (&[f64], f64),
        steps: u64,
        budget: &Budget,
    ) -> Result<()> {
        let (origin, zero) = (self.clone(), vec![0.0; scales.len()]);
        let last = RefCell::new((
            zero.clone(),
            0.0,
            origin.slope.gradient.iter().zip(scales).map(|(slope, scale)| -slope * scale).collect(),
        ));
        let (best, stop) = (RefCell::new(self), RefCell::new(None));
        let solver = LBFGS::new(MoreThuenteLineSearch::new(), steps as usize)
            .with_tolerance_grad(tolerance)
            .map_err(Error::new)?;
        let descent = Descent { likelihood, budget, origin: &origin, scales, last, best, stop: &stop };
        // A line search that fails only ends the round.
        let _ = Executor::new(descent, solver)
            .configure(|state| state.param(zero).max_iters(steps))
            .ctrlc(false)
            .run();
        stop.take().map_or(Ok(()), Err)
    }
}

/// What the optimiser minimises: the loss since the round's origin, by scaled offsets from it.
struct Descent<'a> {
    likelihood: &'a dyn Likelihood,
    budget: &'a Budget,
    origin: &'a Summit,
    scales: &'a [f64],
    /// The offsets last asked about, with their loss and its gradient.
    last: RefCell<(Vec<f64>, f64, Vec<f64>)>,
    best: RefCell<&'a mut Summit>,
    stop: &'a RefCell<Option<Error>>,
}

impl Descent<'_> {
    fn visit(&self, offsets: &[f64]) -> Result<(), argmin::core::Error> {
        if self.last.borrow().0 == offsets {
            return Ok(());
        }
        let point = Vec::from_iter(
            self.origin
                .point
                .iter()
                .zip(offsets)
                .zip(self.scales)
                .map(|((from, by), scale)| from + by * scale),
        );
        let found = self.likelihood.slope(&point, Detail::Emissions, self.budget).map_err(|error| {
            self.stop.replace(Some(error));
            argmin::core::Error::msg("stopped")
        })?;
        let (loss, gradient) = match found {
            Some(Slope { ln, gradient, .. }) => {
                let best = &mut **self.best.borrow_mut();
                if ln > best.slope.ln {
                    (best.point, best.slope.ln) = (point, ln);
                }
                (
                    self.origin.slope.ln - ln,
                    gradient.iter().zip(self.scales).map(|(slope, scale)| -slope * scale).collect(),
                )
            }
            // A bowl leads the line search back.
            None => (
                1.0 + offsets.iter().map(|it| it * it).sum::<f64>(),
                offsets.iter().map(|it| 2.0 * it).collect(),
            ),
        };
        self.last.replace((offsets.into(), loss, gradient));
        Ok(())
    }
}

impl CostFunction for Descent<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, offsets: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        self.visit(offsets).map(|()| self.last.borrow().1)
    }
}

impl Gradient for Descent<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, offsets: &Vec<f64>) -> Result<Vec<f64>, argmin::core::Error> {
        self.visit(offsets).map(|()| self.last.borrow().2.clone())
    }
}
