//! Modular counts over a huge gap, by the linear recurrence that they obey (Fiduccia, 1985).
//!
//! A matrix is a root of its characteristic polynomial (Cayley–Hamilton), so any power of it equals a
//! polynomial in it of degree below its size. Squaring such a polynomial takes n² operations where
//! squaring the matrix takes n³. Nothing here divides, so the modulus need not be prime.

use petgraph::Direction::Outgoing;

use super::gap::Gap;
use super::graph::Weight;
use super::layer::Layer;
use super::matrix::{Squaring, Subgraph};
use super::semiring::{Modular, Semiring};
use super::walk::Walker;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// Coefficients, from the constant one up.
type Polynomial = Vec<u64>;

pub(super) fn leap(
    ring: Modular,
    part: &Subgraph,
    from: &Layer<u64>,
    gap: Gap,
    budget: &Budget,
) -> Result<Layer<u64>> {
    let nodes = part.nodes.len();
    let edges = || part.graph.raw_edges().iter().map(|edge| (edge.source().index(), edge.target().index()));
    budget.reserve((nodes * nodes).saturating_mul(12))?;
    let mut matrix = vec![vec![0; nodes]; nodes];
    edges().for_each(|(from, to)| ring.add(&mut matrix[from][to], &ring.one(), Weight::NEUTRAL));
    to_hessenberg(ring, &mut matrix, budget)?;

    let mut powers =
        Powers { ring, modulus: characteristic(ring, &matrix, budget)?, power: Vec::new(), budget };
    powers.power = powers.remainder(vec![0, ring.one()]);
    let polynomial = powers.across(gap, powers.remainder(vec![ring.one()]))?;

    // Horner's rule, with one move of the whole layer for each multiplication.
    let mut counts = vec![0; nodes];
    for &coefficient in polynomial.iter().rev() {
        budget.tick(nodes + part.graph.edge_count())?;
        let mut next = vec![0; nodes];
        from.iter().for_each(|&(node, count)| next[node as usize] = ring.product(count, coefficient));
        edges().for_each(|(from, to)| ring.add(&mut next[to], &counts[from], Weight::NEUTRAL));
        counts = next;
    }

    // A count of 0 does not tell whether a state is reached.
    let from = StateSet::of(nodes, from.iter().map(|&(node, _)| node as usize));
    let reached = Walker::default().image(&mut &part.graph, &from, gap, (0, Outgoing), budget)?;
    Ok(reached.iter().map(|node| (node as u32, counts[node])).collect())
}

/// A factor prepared for many multiplications without division (Shoup's method).
#[derive(Clone, Copy)]
struct Factor {
    ring: Modular,
    value: u64,
    scaled: u64,
}

impl Factor {
    fn new(ring: Modular, value: u64) -> Self {
        Self { ring, value, scaled: ((u128::from(value) << 64) / u128::from(ring.0)) as u64 }
    }

    fn negated(ring: Modular, value: u64) -> Self {
        Self::new(ring, ring.reduced(ring.0 - value))
    }

    /// `total + self * other`.
    #[inline]
    fn add_to(self, total: u64, other: u64) -> u64 {
        let quotient = ((u128::from(other) * u128::from(self.scaled)) >> 64) as u64;
        let product = other.wrapping_mul(self.value).wrapping_sub(quotient.wrapping_mul(self.ring.0));
        self.ring.reduced(total + self.ring.reduced(product))
    }

    fn add_row(self, totals: &mut [u64], row: &[u64]) {
        if self.value != 0 {
            totals.iter_mut().zip(row).for_each(|(total, &other)| *total = self.add_to(*total, other));
        }
    }
}

/// Clears everything below the subdiagonal, by changes of basis. Where elimination would divide by
/// the pivot, this runs Euclid's algorithm on the two rows.
fn to_hessenberg(ring: Modular, matrix: &mut [Vec<u64>], budget: &Budget) -> Result<()> {
    for pivot in 1..matrix.len() {
        let column = pivot - 1;
        for row in pivot + 1..matrix.len() {
            while matrix[row][column] != 0 {
                budget.tick(2 * matrix.len())?;
                if let Some(quotient) = matrix[row][column].checked_div(matrix[pivot][column]) {
                    let (upper, lower) = matrix.split_at_mut(row);
                    Factor::negated(ring, quotient).add_row(&mut lower[0][column..], &upper[pivot][column..]);
                    let inverse = Factor::new(ring, quotient);
                    matrix.iter_mut().for_each(|line| line[pivot] = inverse.add_to(line[pivot], line[row]));
                }
                if matrix[row][column] != 0 {
                    matrix.swap(pivot, row);
                    matrix.iter_mut().for_each(|line| line.swap(pivot, row));
                }
            }
        }
    }
    Ok(())
}

/// The characteristic polynomial of a Hessenberg matrix, from those of its leading blocks.
fn characteristic(ring: Modular, matrix: &[Vec<u64>], budget: &Budget) -> Result<Polynomial> {
    let mut blocks = vec![vec![ring.one()]];
    for last in 0..matrix.len() {
        budget.tick(last * last)?;
        let mut next = [&[0], &blocks[last][..]].concat();
        let mut subdiagonal = ring.one();
        for row in (0..=last).rev() {
            Factor::negated(ring, ring.product(matrix[row][last], subdiagonal))
                .add_row(&mut next, &blocks[row]);
            subdiagonal = ring.product(subdiagonal, matrix[row][row.saturating_sub(1)]);
        }
        blocks.push(next);
    }
    Ok(blocks.pop().unwrap_or_default())
}

/// x, x², x⁴, … modulo a monic polynomial.
struct Powers<'b> {
    ring: Modular,
    modulus: Polynomial,
    power: Polynomial,
    budget: &'b Budget,
}

impl Powers<'_> {
    fn remainder(&self, mut polynomial: Polynomial) -> Polynomial {
        let degree = self.modulus.len() - 1;
        for top in (degree..polynomial.len()).rev() {
            Factor::negated(self.ring, polynomial[top])
                .add_row(&mut polynomial[top - degree..], &self.modulus);
        }
        polynomial.resize(degree, 0);
        polynomial
    }
}

impl Squaring for Powers<'_> {
    type Vector = Polynomial;

    fn square(&mut self) -> Result<()> {
        self.power = self.apply(&self.power.clone())?;
        Ok(())
    }

    fn apply(&mut self, polynomial: &Polynomial) -> Result<Polynomial> {
        let mut product = vec![0; 2 * polynomial.len()];
        for (degree, &coefficient) in polynomial.iter().enumerate() {
            self.budget.tick(product.len())?;
            Factor::new(self.ring, coefficient).add_row(&mut product[degree..], &self.power);
        }
        Ok(self.remainder(product))
    }

    fn sum(&mut self, a: &Polynomial, b: &Polynomial) -> Result<Polynomial> {
        Ok(a.iter().zip(b).map(|(a, b)| self.ring.reduced(a + b)).collect())
    }
}
