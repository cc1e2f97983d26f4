//! Sums the rows in integers. Any multipliers give a true inequality, so rounding them can only make it weaker.

use super::factor::Entries;
use super::program::activity;
use super::tableau::{Link, Tableau};
use crate::network::kernel::{Domains, Inequality, View};

/// No multiplier times a coefficient is larger.
const MOST_PRODUCT: f64 = (1u64 << 50) as f64;
/// A multiple of the numbers up to 16, so that simple fractions stay exact.
const DENOMINATOR: f64 = 720_720.0;

/// `sign × cost` is at least the constant and the columns' costs.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub sign: i64,
    pub cost: View,
    pub constant: i128,
}

impl Goal {
    /// The most that the columns' costs may add up to.
    pub fn room(self, domains: &Domains) -> i128 {
        let end = if self.sign > 0 { domains.max(self.cost) } else { domains.min(self.cost) };
        i128::from(self.sign) * i128::from(end) - self.constant
    }
}

impl Tableau {
    /// The multipliers as integers, and what they were multiplied by. `beside` must bear that factor too.
    pub fn scaled(&mut self, multipliers: &Entries, beside: f64) -> Option<(Vec<(u32, i64)>, f64)> {
        let size = |&(row, times): &(u32, f64)| times.abs() * self.active[row as usize].row.largest();
        let largest = multipliers.iter().map(size).fold(beside, f64::max);
        let mut scale =
            f64::from_bits((MOST_PRODUCT / largest / DENOMINATOR).to_bits() & 0x7ff << 52) * DENOMINATOR;
        scale = if beside > 0.0 { scale.floor() } else { scale };
        let integers = multipliers.iter().map(|&(row, times)| (row, (times * scale).round() as i64));
        let is_usable = scale > 0.0 && scale.is_finite() && multipliers.iter().all(|it| it.1.is_finite());
        is_usable.then(|| (integers.filter(|it| it.1 != 0).collect(), scale))
    }

    /// Adds the rows to the sum under way, and returns the most that they can add up to.
    pub fn add_rows(&mut self, multipliers: &[(u32, i64)]) -> Option<i128> {
        let ends = Vec::from_iter(multipliers.iter().map(|&(row, times)| {
            let row = &self.active[row as usize].row;
            self.sum.add_row(row, times);
            i128::from(times) * i128::from(if times > 0 { row.high } else { row.low })
        }));
        ends.into_iter().try_fold(0, i128::checked_add)
    }

    /// The sum of the rows, and of the objective if there is a goal. It is for the bounds as last read, so it leaves out
    /// the literals that have no part there. `None` if it would change nothing but the lower bound of a node.
    pub fn lemma(
        &mut self,
        multipliers: &Entries,
        goal: Option<Goal>,
        domains: &Domains,
    ) -> Option<Inequality> {
        let dearest = goal.map_or(0, |goal| {
            self.columns
                .iter()
                .fold(goal.cost.scale().unsigned_abs(), |most, it| most.max(it.cost.unsigned_abs()))
        });
        let (multipliers, scale) = self.scaled(multipliers, dearest as f64)?;
        let (bound, times) = (self.add_rows(&multipliers), if goal.is_some() { scale as i64 } else { 0 });
        for (number, column) in (0..).zip(&self.columns).filter(|it| it.1.cost != 0 && times != 0) {
            self.sum.add(number, i128::from(times) * i128::from(column.cost));
        }
        let (sum, mut bound, mut terms, mut weights) = (self.sum.take(), bound?, Vec::new(), Vec::new());
        self.sum.work += 10 * sum.len() + 2 * self.columns.len();
        if let Some(Goal { sign, cost, constant }) = goal {
            let offset = i128::from(sign) * i128::from(cost.offset()) - constant;
            bound = bound.checked_add(offset.checked_mul(times.into())?)?;
            terms.push((-times * sign * cost.scale(), cost.base()));
        }
        let noise = if goal.is_some() { times >> 24 } else { 1 << 16 };
        for (column, coefficient) in sum {
            let ((least, most), short) =
                (activity(&[(column, coefficient)], &self.columns), i64::try_from(coefficient).ok()?);
            match self.links[column as usize] {
                Link::Truth(lit) if most - least > noise.into() => {
                    bound -= least;
                    weights.push((short.checked_abs()?, if short > 0 { lit } else { !lit }));
                }
                Link::Value(var) if most - least > noise.into() => {
                    bound -= coefficient * i128::from(var.offset());
                    match terms.first_mut().filter(|first| first.1 == var.base()) {
                        Some(cost) => cost.0 = cost.0.checked_add(short)?,
                        None => terms.push((short * var.scale(), var.base())),
                    }
                }
                _ => bound -= least,
            }
        }
        let mut lemma = Inequality::of(terms, bound).filter(|it| it.bound.unsigned_abs() < 1 << 124)?;
        let raised = lemma.terms.iter().map(|it| i128::from(it.0) * i128::from(domains.lower_bound(it.1)));
        let taken = weights.iter().filter(|it| domains.is_true(it.1)).map(|it| i128::from(it.0));
        let slack = lemma.bound - raised.chain(taken).sum::<i128>();
        let is_too_heavy = |it: &(i64, _)| (0..it.0.into()).contains(&slack) && !domains.is_false(it.1);
        let narrows = lemma.terms.iter().any(|&(coefficient, var)| {
            let room = (!domains.lower_bound(var.negated())).abs_diff(domains.lower_bound(var));
            i128::from(coefficient) * i128::from(room) > slack
                && (domains.level() == 0 || goal.is_none_or(|goal| goal.cost.index() != var.var().index()))
        });
        weights.retain(|it| domains.is_true(it.1) || is_too_heavy(it));
        (slack < 0 || narrows || weights.iter().any(|it| !domains.is_true(it.1))).then(|| {
            self.sum.work += 20 * weights.len();
            weights.sort_unstable_by_key(|it| (-it.0, it.1));
            lemma.weights = weights;
            lemma
        })
    }
}
