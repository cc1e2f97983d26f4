//! Mixed-integer rounding of one row, which gives lifted covers, and of a row of the tableau, which gives Gomory's cuts.
//!
//! With variables `y ≥ 0`, `Σ a y ≤ b` implies `Σ F(a) y ≤ ⌊b / d⌋` for any divisor `d`. There
//! `F(a) = ⌊a / d⌋ + max(0, a mod d − r) / (d − r)`, and `r = b mod d`. A row's activity is an integer variable too.

use crate::base::{Budget, Result};
use crate::network::lp::program::{Row, activity};
use crate::network::lp::tableau::Tableau;

/// `F` is multiplied by at most this, and rounded down.
const RESOLUTION: i64 = 1 << 12;
/// A cut with larger coefficients is rounded to this size.
const MOST_COEFFICIENT: i128 = 1 << 24;
const MOST_DIVISORS: usize = 8;
const MOST_FLIPS: usize = 12;
/// After so many rows of the tableau in a row that give no cut, the others are not tried.
const MOST_MISSES: usize = 5;

/// A column or a row's activity, measured from one of its bounds.
#[derive(Clone, Copy)]
struct Item {
    /// The rows come after the columns.
    number: u32,
    coefficient: i64,
    bounds: (i64, i64),
    value: f64,
    is_from_above: bool,
}

impl Item {
    fn new(number: u32, coefficient: i64, bounds: (i64, i64), value: f64) -> Self {
        Self {
            number,
            coefficient,
            bounds,
            value,
            is_from_above: bounds.1 as f64 - value < value - bounds.0 as f64,
        }
    }

    fn origin(&self) -> i64 {
        if self.is_from_above { self.bounds.1 } else { self.bounds.0 }
    }

    fn sign(&self) -> i64 {
        if self.is_from_above { -1 } else { 1 }
    }

    fn distance(&self) -> f64 {
        (self.value - self.origin() as f64).abs()
    }

    fn at_origin(&self) -> i128 {
        i128::from(self.coefficient) * i128::from(self.origin())
    }
}

/// `Σ coefficient × item ≤ bound`, with the items that are off their bounds first.
struct Base {
    items: Vec<Item>,
    moved: usize,
    /// What the bound is once each item is measured from its origin.
    rest: i128,
}

impl Base {
    /// The sum of some rows, less their activities. Terms that are smaller than `noise` are taken at their least.
    fn new(multipliers: &[(u32, i64)], noise: i128, tableau: &mut Tableau) -> Option<Self> {
        tableau.add_rows(multipliers);
        let (mut items, mut rest) = (Vec::new(), 0i128);
        for (column, coefficient) in tableau.sum.take() {
            let (least, most) = activity(&[(column, coefficient)], &tableau.columns);
            let (bounds, value) = (tableau.columns[column as usize].bounds, tableau.values[column as usize]);
            match most - least <= noise {
                true => rest -= least,
                false => items.push(Item::new(
                    column,
                    coefficient.try_into().ok().filter(|&it| it != i64::MIN)?,
                    bounds,
                    value,
                )),
            }
        }
        for &(number, times) in multipliers {
            let row = &tableau.active[number as usize].row;
            let number = tableau.columns.len() as u32 + number;
            items.push(Item::new(number, -times, (row.low, row.high), row.value(&tableau.values)));
        }
        items.sort_by_key(|it| it.distance() < 1e-6);
        rest = items.iter().try_fold(rest, |rest, it| rest.checked_sub(it.at_origin()))?;
        tableau.sum.work += 15 * items.len();
        Some(Self { moved: items.partition_point(|it| it.distance() >= 1e-6), items, rest })
    }

    fn flip(&mut self, at: usize) {
        let item = &mut self.items[at];
        self.rest += item.at_origin();
        item.is_from_above ^= true;
        self.rest -= item.at_origin();
    }

    /// An estimate of the cut's depth, from the items that are off their bounds.
    fn depth(&self, divisor: i64) -> f64 {
        let remainder = self.rest.rem_euclid(divisor.into()) as f64 / divisor as f64;
        if !(0.01..0.99).contains(&remainder) && (remainder < 0.01 || divisor > 1 << 30) {
            return 0.0;
        }
        let (mut excess, mut squares) = (-self.rest.div_euclid(divisor.into()) as f64, 1.0);
        for item in &self.items[..self.moved] {
            let ratio = (item.sign() * item.coefficient) as f64 / divisor as f64;
            let rounded = ratio.floor() + (ratio - ratio.floor() - remainder).max(0.0) / (1.0 - remainder);
            (excess, squares) = (excess + rounded * item.distance(), squares + rounded * rounded);
        }
        excess / f64::sqrt(squares)
    }

    /// The best of these divisors or of its halves, with the origins that suit it.
    fn round(&mut self, divisors: &[i64], tableau: &mut Tableau) -> Option<Row> {
        let deepest = |it: &Self, divisors: &[i64]| {
            let rated =
                divisors.iter().filter(|&&divisor| divisor > 1).map(|&divisor| (it.depth(divisor), divisor));
            rated.max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let divisor = deepest(self, divisors)?.1;
        let (mut depth, divisor) = deepest(self, &[divisor / 8, divisor / 4, divisor / 2, divisor])?;
        tableau.sum.work += (10 + 4 * self.moved) * (divisors.len() + 4 + self.moved.min(MOST_FLIPS));
        for at in 0..self.moved.min(MOST_FLIPS) {
            self.flip(at);
            match self.depth(divisor) {
                deeper if deeper > depth + 1e-9 => depth = deeper,
                _ => self.flip(at),
            }
        }
        (depth > 1e-3).then(|| self.cut(divisor, tableau))?
    }

    fn cut(&self, divisor: i64, tableau: &mut Tableau) -> Option<Row> {
        let remainder = self.rest.rem_euclid(divisor.into()) as i64;
        let scale = i128::from(RESOLUTION.min(divisor - remainder));
        let (mut bound, mut terms) = (self.rest.div_euclid(divisor.into()).checked_mul(scale)?, Vec::new());
        for item in self.items.iter().filter(|it| it.bounds.0 < it.bounds.1) {
            let own = item.sign() * item.coefficient;
            let above = (own.rem_euclid(divisor) - remainder).max(0);
            let part =
                if above == 0 { 0 } else { scale * i128::from(above) / i128::from(divisor - remainder) };
            let rounded = i32::try_from(scale * i128::from(own.div_euclid(divisor)) + part).ok()?;
            let coefficient = item.sign() * i64::from(rounded);
            bound += i128::from(coefficient) * i128::from(item.origin());
            terms.extend((coefficient != 0).then_some((item.number, coefficient)));
        }
        for (number, coefficient) in terms {
            match (number as usize).checked_sub(tableau.columns.len()) {
                Some(row) => tableau.sum.add_row(&tableau.active[row].row, coefficient),
                None => tableau.sum.add(number, coefficient.into()),
            }
        }
        let terms = tableau.sum.take();
        tableau.sum.work += 10 * self.items.len() + 25 * terms.len();
        coarsened(terms, bound, tableau)
    }
}

/// A cut with coefficients of a size that floating point can work with, by Chvátal's rounding.
fn coarsened(mut terms: Vec<(u32, i128)>, mut bound: i128, tableau: &Tableau) -> Option<Row> {
    let divisor = terms.iter().map(|it| it.1.abs()).max()? / MOST_COEFFICIENT + 1;
    if divisor > 1 {
        let mut at_origins = 0;
        for (column, coefficient) in &mut terms {
            let item =
                Item::new(0, 0, tableau.columns[*column as usize].bounds, tableau.values[*column as usize]);
            let (sign, origin) = (i128::from(item.sign()), i128::from(item.origin()));
            bound = bound.checked_sub(coefficient.checked_mul(origin)?)?;
            *coefficient = sign * (sign * *coefficient).div_euclid(divisor);
            at_origins += *coefficient * origin;
        }
        bound = bound.div_euclid(divisor) + at_origins;
    }
    Row::new(terms, (i128::MIN, bound), &tableau.columns)
}

pub(super) fn separate(tableau: &mut Tableau, budget: &Budget) -> Result<Vec<Row>> {
    let mut cuts = Vec::new();
    for number in 0..tableau.active.len() {
        let row = &tableau.active[number].row;
        let (value, largest) = (row.value(&tableau.values), row.largest());
        let slacks = [(1, row.high as f64 - value), (-1, value - row.low as f64)];
        budget.tick(std::mem::take(&mut tableau.sum.work) + 3 * row.terms.len())?;
        let is_knapsack = largest > 1.0 && !tableau.active[number].is_cut;
        for (sign, _) in slacks.into_iter().filter(|it| is_knapsack && it.1 < 0.3 * largest) {
            cuts.extend(of_row(number as u32, sign, tableau));
        }
    }
    let distance =
        |column: usize| Some(((tableau.fraction(column)? - 0.5).abs(), column)).filter(|it| it.0 < 0.48);
    let mut fractional = Vec::from_iter((0..tableau.columns.len()).filter_map(distance));
    fractional.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (most_terms, mut misses) = (budget.params().lp_densest_cut + tableau.columns.len() / 10, 0);
    cuts.retain(|cut| cut.terms.len() <= 2 * most_terms);
    for (_, column) in fractional.into_iter().take(budget.params().lp_cuts_at_once) {
        let cut = of_tableau(column, tableau).filter(|cut| cut.terms.len() <= most_terms);
        misses = if cut.is_some() { 0 } else { misses + 1 };
        cuts.extend(cut);
        budget.tick(std::mem::take(&mut tableau.sum.work))?;
        if misses == MOST_MISSES {
            break;
        }
    }
    Ok(cuts)
}

/// It tries the nearest bounds as origins, and then a cover: all that the optimum uses, measured from above.
fn of_row(number: u32, sign: i64, tableau: &mut Tableau) -> Vec<Row> {
    let Some(mut base) = Base::new(&[(number, sign)], 0, tableau) else { return Vec::new() };
    let mut divisors = Vec::from_iter(base.items[..base.moved].iter().map(|it| it.coefficient.abs()));
    divisors.sort_unstable_by_key(|&it| -it);
    divisors.dedup();
    divisors.truncate(MOST_DIVISORS);
    let first = base.round(&divisors, tableau);
    for at in 0..base.moved {
        let item = base.items[at];
        if item.is_from_above != (item.coefficient > 0) && (item.number as usize) < tableau.columns.len() {
            base.flip(at);
        }
    }
    let used = base.items.iter().filter(|it| it.sign() * it.coefficient < 0).map(|it| it.coefficient.abs());
    divisors.extend(used.max().filter(|_| base.moved > 0));
    first.into_iter().chain(base.round(&divisors, tableau)).collect()
}

fn of_tableau(column: usize, tableau: &mut Tableau) -> Option<Row> {
    let multipliers = tableau.simplex.tableau_multipliers(column)?;
    let (multipliers, scale) = tableau.scaled(&multipliers, 0.0)?;
    let mut base = Base::new(&multipliers, (scale * 1e-7) as i128, tableau)?;
    let divisor = base.items.iter().find(|it| it.number as usize == column)?.coefficient.abs();
    base.round(&[divisor], tableau)
}
