//! Totals over all paths, and each node's share of them, by the forward-backward algorithm.

use num_bigint::BigUint;

use super::layer::sorted;
use super::leap::Leap;
use super::pass::{Sweep, Swept};
use super::real::{Real, Scaled};
use super::semiring::{Counting, Semiring};
use super::step::Carries;
use crate::answer::outcome::Shares;
use crate::base::big;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// A semiring in which one value can be a part of another.
pub(crate) trait Measure: Leap {
    fn ratio(part: &Self::Value, whole: &Self::Value) -> f64;
}

impl Measure for Counting {
    fn ratio(part: &BigUint, whole: &BigUint) -> f64 {
        big::ratio(part, whole)
    }
}

impl Measure for Real {
    fn ratio(part: &Scaled, whole: &Scaled) -> f64 {
        part.over(*whole)
    }
}

impl Swept<BigUint> {
    /// The number of paths.
    pub fn count(mut self, budget: &Budget) -> Result<BigUint> {
        self.factors.push(Counting.sum(self.ends.into_iter().map(|(_, count)| count)).unwrap_or_default());
        big::product(&self.factors, budget)
    }
}

/// Each node's marginal: its forward value times its backward value, over the layer's sum of those products.
pub(crate) fn marginals<G: Carries<S>, S: Measure>(
    graph: &mut G,
    semiring: S,
    pruned: &[StateSet],
    budget: &Budget,
) -> Result<Shares> {
    let (mut futures, mut shares) = (Vec::new(), Vec::new());
    Sweep::new(graph, semiring, budget).factoring().backward(pruned, |_, future| {
        budget.reserve(size_of_val(&future[..]))?;
        futures.push(sorted(future.clone()));
        Ok(())
    })?;
    Sweep::new(graph, semiring, budget).factoring().within(pruned).forward(|_, past| {
        let Some(future) = futures.pop() else { return Ok(()) };
        let past = sorted(past.clone());
        let through =
            past.iter().zip(&future).map(|(past, future)| semiring.times(&past.1, &future.1, budget));
        let through = through.collect::<Result<Vec<_>>>()?;
        let total = semiring.sum(through.iter().cloned());
        shares.push(
            total.map_or(Vec::new(), |total| through.iter().map(|part| S::ratio(part, &total)).collect()),
        );
        Ok(())
    })?;
    Ok(shares)
}
