//! The families of distributions other than the normal one, as natural logarithms.

use libm::lgamma;

use super::gaussian::Gaussian;
use crate::base::chance::NEVER;

/// A probability or a density, whose first argument is the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Density {
    /// `poisson(k, mean)`
    Poisson,
    /// `binomial(k, n, p)`
    Binomial,
    /// `exponential(x, mean)`
    Exponential,
    /// `gamma(x, shape, scale)`
    Gamma,
    /// `lognormal(x, mean, sd)`, where those are the mean and the deviation of `ln(x)`
    Lognormal,
}

/// `x * ln(y)`, which is 0 for an `x` of 0.
fn x_ln_y(x: f64, y: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x * y.ln() }
}

impl Density {
    /// The one with this name and so many arguments.
    pub(crate) fn named(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("poisson", 2) => Self::Poisson,
            ("binomial", 3) => Self::Binomial,
            ("exponential", 2) => Self::Exponential,
            ("gamma", 3) => Self::Gamma,
            ("lognormal", 3) => Self::Lognormal,
            _ => return None,
        })
    }

    /// Its logarithm at `x`, or why it has none.
    pub(super) fn ln_at(self, x: f64, [a, b]: [f64; 2]) -> Result<f64, String> {
        let is_count = |number: f64| number >= 0.0 && number.fract() == 0.0;
        let positive = |what, number: f64| {
            Some(number).filter(|&it| it > 0.0).ok_or_else(|| format!("the {what} {number} is not positive"))
        };
        Ok(match self {
            Self::Poisson if a < 0.0 => return Err(format!("the mean {a} is negative")),
            Self::Binomial if !is_count(a) => return Err(format!("{a} is no number of trials")),
            Self::Binomial if !(0.0..=1.0).contains(&b) => {
                return Err(format!("the chance {b} is not from 0 to 1"));
            }
            Self::Poisson | Self::Binomial if x.fract() != 0.0 => {
                return Err(format!("the count {x} is not whole"));
            }
            Self::Poisson if x >= 0.0 => x_ln_y(x, a) - a - lgamma(x + 1.0),
            Self::Binomial if (0.0..=a).contains(&x) => {
                lgamma(a + 1.0) - lgamma(x + 1.0) - lgamma(a - x + 1.0)
                    + x_ln_y(x, b)
                    + x_ln_y(a - x, 1.0 - b)
            }
            Self::Poisson | Self::Binomial => NEVER,
            Self::Exponential => Self::Gamma.ln_at(x, [1.0, positive("mean", a)?])?,
            Self::Gamma => match (positive("shape", a)?, positive("scale", b)?) {
                _ if x < 0.0 => NEVER,
                (..1.0, _) if x == 0.0 => {
                    return Err("with a shape below 1, the density at 0 is infinite".into());
                }
                (shape, scale) => x_ln_y(shape - 1.0, x) - x / scale - shape * scale.ln() - lgamma(shape),
            },
            Self::Lognormal => Gaussian::normal(a, positive("deviation", b)?)
                .filter(|_| x > 0.0)
                .map_or(NEVER, |it| it.ln_at(x.ln()) - x.ln()),
        })
    }

    /// About where its values lie, and how widely.
    pub(super) fn landmark(self, [a, b]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Poisson => [a, a.sqrt()],
            Self::Binomial => [a * b, (a * b * (1.0 - b)).sqrt()],
            Self::Exponential => [a, a],
            Self::Gamma => [a * b, a.sqrt() * b],
            Self::Lognormal => [a.exp(), a.exp() * b],
        }
    }
}
