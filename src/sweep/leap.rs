//! Each semiring's way across a gap in time that grows with the logarithm of its length.

use num_bigint::BigUint;

use super::gap::Gap;
use super::layer::Layer;
use super::matrix::{Subgraph, by_matrix_powers};
use super::real::Real;
use super::recurrence;
use super::semiring::{Counting, KBest, MinPlus, Modular, Optimal, Semiring, Tropical};
use crate::base::budget::Budget;
use crate::base::error::Result;

pub(crate) trait Leap: Semiring {
    /// About how many operations a leap takes on small values.
    fn leap_work(self, nodes: f64, steps: f64) -> f64 {
        nodes.powi(3) * steps.log2()
    }

    fn leap(
        self,
        part: &Subgraph,
        from: Layer<Self::Value>,
        gap: Gap,
        budget: &Budget,
    ) -> Result<Layer<Self::Value>> {
        by_matrix_powers(self, part, from, gap, budget)
    }
}

impl Leap for Tropical {}
impl<O: MinPlus> Leap for KBest<O> {}
impl Leap for Real {}
impl<S: Semiring> Leap for Optimal<S> {}

impl Leap for Counting {
    fn leap(
        self,
        part: &Subgraph,
        from: Layer<BigUint>,
        gap: Gap,
        budget: &Budget,
    ) -> Result<Layer<BigUint>> {
        if !part.has_crossing_cycles() {
            return by_matrix_powers(self, part, from, gap, budget);
        }
        // The counts then gain, between them, a bit or more with each arc.
        let room = budget.reserve((gap.max / 8).try_into().unwrap_or(usize::MAX));
        room.and_then(|()| by_matrix_powers(self, part, from, gap, budget)).map_err(|error| {
            error.prefixed("the count is enormous without `modulo`").help("ask for it `modulo` some number")
        })
    }
}

impl Leap for Modular {
    fn leap_work(self, nodes: f64, steps: f64) -> f64 {
        nodes * nodes * (nodes + 2.0 * steps.log2())
    }

    fn leap(self, part: &Subgraph, from: Layer<u64>, gap: Gap, budget: &Budget) -> Result<Layer<u64>> {
        recurrence::leap(self, part, &from, gap, budget)
    }
}
