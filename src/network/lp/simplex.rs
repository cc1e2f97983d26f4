//! The bounded dual simplex method, with steepest-edge pricing and a ratio test that flips bounds. It goes on from its
//! last basis after bounds have changed and rows have come or gone. Nothing here is a proof.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::basis::{Basis, DUAL_TOLERANCE, Matrix, NONBASIC, PRIMAL_TOLERANCE, Variable};
use super::factor::Entries;
use crate::base::{Budget, Random, Result};

/// Loops over arrays of numbers take less time for each step than the kernel does.
pub(super) const OPERATIONS_A_TICK: usize = 2;
/// Smaller entries are rounding errors.
const NOISE: f64 = 1e-11;
const LEAST_PIVOT: f64 = 1e-8;
/// A smaller pivot is taken only if there is no other.
const SAFE_PIVOT: f64 = 1e-4;
/// Each cost is changed by about this part of itself, so that ties do not stall the method.
const PERTURBATION: f64 = 1e-7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Optimal,
    Infeasible,
    /// The objective has passed the cutoff.
    CutOff,
    /// The steps or the work ran out. The objective is a lower bound all the same.
    Unfinished,
}

/// When a solve gives up.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub steps: usize,
    /// A reading of the budget's work.
    pub until: u64,
}

/// It is told and asked in the caller's units, and works in scaled ones.
pub(super) struct Simplex {
    matrix: Matrix,
    pub basis: Basis,
    /// A column's value is its variable's times its unit, and a row is multiplied by its scale.
    units: Vec<f64>,
    scales: Vec<f64>,
    /// Scaled, but not perturbed.
    costs: Vec<f64>,
    cost_unit: f64,
    /// The last row of the inverse. After `Infeasible` it is the ray.
    inverse_row: Vec<f64>,
    /// The last row of the tableau, with the variables that have an entry there.
    tableau_row: Vec<f64>,
    touched: Vec<u32>,
    /// That row has so many entries that they are not listed.
    is_dense: bool,
    column: Vec<f64>,
    entries: Entries,
    pub steps: u64,
    work: usize,
}

/// Scaling by one loses no precision.
fn power_of_two(size: f64) -> f64 {
    f64::from_bits(size.to_bits() & 0x7ff << 52)
}

impl Simplex {
    /// For columns with these bounds and costs, and no rows yet.
    pub fn new(columns: &[((i64, i64), i64)]) -> Self {
        let unit = |&((low, high), _): &((i64, i64), i64)| {
            power_of_two((high.abs_diff(low) as f64).clamp(1.0, 1024.0))
        };
        let units = Vec::from_iter(columns.iter().map(unit));
        let mut costs = Vec::from_iter(columns.iter().zip(&units).map(|(it, unit)| it.1 as f64 * unit));
        let mut sizes = Vec::from_iter(costs.iter().map(|cost| cost.abs()).filter(|&size| size > 0.0));
        sizes.sort_unstable_by(f64::total_cmp);
        let cost_unit = sizes.get(sizes.len() / 2).map_or(1.0, |&median| power_of_two(median));
        costs.iter_mut().for_each(|cost| *cost /= cost_unit);
        let random = &mut Random::new(0);
        let mut basis = Basis::default();
        for ((&((low, high), _), unit), &cost) in columns.iter().zip(&units).zip(&costs) {
            let jitter = PERTURBATION * (1.0 + random.below(1 << 20) as f64 / (1 << 20) as f64);
            let cost =
                if sizes.is_empty() { jitter / PERTURBATION } else { cost + jitter * (cost + cost.signum()) };
            basis.push(Variable::new(low as f64 / unit, high as f64 / unit, cost));
        }
        let (scales, inverse_row, tableau_row, touched, is_dense, column, entries, steps, work) =
            Default::default();
        let matrix = Matrix { rows: Vec::new(), columns: vec![Vec::new(); columns.len()] };

        Self {
            matrix,
            basis,
            units,
            scales,
            costs,
            cost_unit,
            inverse_row,
            tableau_row,
            touched,
            is_dense,
            column,
            entries,
            steps,
            work,
        }
    }

    pub fn add_row(&mut self, terms: &[(u32, i64)], (low, high): (i64, i64)) {
        let mut entries =
            Vec::from_iter(terms.iter().map(|&(var, it)| (var, it as f64 * self.units[var as usize])));
        let scale = power_of_two(entries.iter().fold(1.0, |most, it| it.1.abs().max(most))).recip();
        for (var, entry) in &mut entries {
            *entry *= scale;
            self.matrix.columns[*var as usize].push((self.scales.len() as u32, *entry));
        }
        let slack = Variable::new(-high as f64 * scale, -low as f64 * scale, 0.0);
        self.basis.push(Variable { position: self.scales.len() as u32, ..slack });
        self.scales.push(scale);
        self.matrix.rows.push(entries);
        (self.basis.price, self.work) = (0, self.work + 30 + 10 * terms.len());
    }

    /// Makes a nonbasic column another, which lies from 0 to `most`. Its reduced cost is negative until the next solve.
    pub fn replace_column(&mut self, column: usize, (most, cost): (i64, i64), terms: &[(u32, i64)]) {
        let (unit, Matrix { rows, columns }) = (self.units[column], &mut self.matrix);
        for (row, _) in columns[column].drain(..) {
            rows[row as usize].retain(|it| it.0 as usize != column);
        }
        for &(row, it) in terms {
            let entry = it as f64 * unit * self.scales[row as usize];
            rows[row as usize].push((column as u32, entry));
            columns[column].push((row, entry));
        }
        self.costs[column] = cost as f64 * unit / self.cost_unit;
        let jitter = PERTURBATION * Random::new(self.steps + column as u64).fraction();
        self.basis.variables[column] = Variable::new(0.0, most as f64 / unit, self.costs[column] + jitter);
        (self.basis.reduced[column], self.basis.price) = (-1.0, 0);
    }

    /// Whether a row's slack is basic, so that the solution does not rest on it.
    pub fn is_loose(&self, row: usize) -> bool {
        self.basis.variables[self.units.len() + row].position != NONBASIC
    }

    /// Drops some rows, which are loose. The others keep their order.
    pub fn retain_rows(&mut self, is_kept: &[bool]) {
        fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) {
            let mut verdicts = std::iter::repeat_n(&true, items.len() - is_kept.len()).chain(is_kept);
            items.retain(|_| verdicts.next() == Some(&true));
        }
        retain(&mut self.basis.variables, is_kept);
        retain(&mut self.basis.reduced, is_kept);
        retain(&mut self.basis.freedoms, is_kept);
        retain(&mut self.scales, is_kept);
        retain(&mut self.matrix.rows, is_kept);
        self.matrix.columns.iter_mut().for_each(Vec::clear);
        for (row, entries) in (0..).zip(&self.matrix.rows) {
            entries.iter().for_each(|&(var, entry)| self.matrix.columns[var as usize].push((row, entry)));
            self.work += 4 * entries.len();
        }
        self.basis.price = 0;
    }

    #[inline]
    pub fn set_bounds(&mut self, column: usize, (low, high): (i64, i64)) {
        let unit = self.units[column];
        self.work += 8 + self.basis.set_bounds(column, (low as f64 / unit, high as f64 / unit), &self.matrix);
    }

    #[inline]
    pub fn value(&self, column: usize) -> f64 {
        self.basis.variables[column].value * self.units[column]
    }

    pub fn objective(&self) -> f64 {
        self.basis.objective * self.cost_unit
    }

    /// The most that moving one nonbasic column to its other bound would add to the objective.
    pub fn greatest_penalty(&self) -> f64 {
        let penalties = self.basis.variables[..self.units.len()]
            .iter()
            .zip(&self.basis.reduced)
            .map(|(it, cost)| cost.abs() * (it.high - it.low));
        penalties.fold(0.0, f64::max) * self.cost_unit
    }

    /// The nonzero multipliers of a vector over the scaled rows, for the rows as they were given.
    fn multipliers(&self, vector: &[f64], times: f64) -> Entries {
        let nonzero = (0..).zip(vector).filter(|it| it.1.abs() > NOISE);
        nonzero.map(|(row, it)| (row, it * times * self.scales[row as usize])).collect()
    }

    /// Multipliers for the rows, whose sum with the objective is the bound. A positive one uses its row's upper end.
    pub fn dual_multipliers(&mut self) -> Entries {
        let (duals, work) = self.basis.duals(|var| self.costs.get(var).copied().unwrap_or(0.0));
        self.work += work;
        self.multipliers(&duals, -self.cost_unit)
    }

    /// After `Infeasible`: the multipliers of a Farkas certificate.
    pub fn ray(&self) -> Entries {
        self.multipliers(&self.inverse_row, 1.0)
    }

    /// The multipliers whose sum of rows has 1 for a basic column, and 0 for the other basic variables.
    pub fn tableau_multipliers(&mut self, column: usize) -> Option<Entries> {
        let position = Some(self.basis.variables[column].position).filter(|&it| it != NONBASIC)?;
        self.invert_row(position as usize);
        Some(self.multipliers(&self.inverse_row, self.units[column]))
    }

    fn invert_row(&mut self, position: usize) {
        self.inverse_row.clear();
        self.inverse_row.resize(self.scales.len(), 0.0);
        self.inverse_row[position] = 1.0;
        self.work += self.basis.factors.solve_transposed(&mut self.inverse_row);
    }

    pub fn solve(&mut self, cutoff: f64, effort: Effort, budget: &Budget) -> Result<Status> {
        self.work += if self.basis.price == 0 { 0 } else { self.basis.follow_drift() };
        self.tableau_row.resize(self.basis.variables.len(), 0.0);
        self.column.resize(self.scales.len(), 0.0);
        let cutoff = (cutoff + 10.0 * PERTURBATION * cutoff.abs()) / self.cost_unit;
        for step in 0.. {
            if self.basis.price == 0 || self.basis.factors.is_worn(self.basis.price) {
                self.work += self.basis.refresh(&self.matrix);
            }
            budget.tick(50 + (std::mem::take(&mut self.work) + self.scales.len() / 2) / OPERATIONS_A_TICK)?;
            let merits = self.basis.merits.iter().copied().enumerate();
            let (position, merit) = merits.fold((0, 0.0), |best, it| if it.1 > best.1 { it } else { best });
            if merit == 0.0 {
                return Ok(Status::Optimal);
            } else if self.basis.objective > cutoff {
                return Ok(Status::CutOff);
            } else if step >= effort.steps || budget.work() >= effort.until {
                break;
            }
            self.steps += 1;
            let is_feasible = self.step(position);
            self.touched.drain(..).for_each(|var| self.tableau_row[var as usize] = 0.0);
            if self.is_dense {
                self.tableau_row.fill(0.0);
            }
            if !is_feasible {
                return Ok(Status::Infeasible);
            }
        }
        Ok(Status::Unfinished)
    }

    /// Makes the variable at a position leave the basis. `false` if nothing can bring it within its bounds.
    fn step(&mut self, position: usize) -> bool {
        let leaving = self.basis.members[position] as usize;
        let excess = self.basis.variables[leaving].excess();
        self.invert_row(position);
        let weight = self.price_row();
        let Some((entering, flips)) = self.ratio_test(excess) else {
            self.inverse_row.iter_mut().for_each(|it| *it *= -excess.signum());
            return false;
        };
        let Self { matrix, basis, column, entries, work, .. } = self;
        *work += matrix.add_column(entering, 1.0, column) + basis.factors.solve(column);
        let (pivot, across) = (column[position], self.tableau_row[entering]);
        entries.clear();
        entries.extend((0..).zip(column.iter().copied()).filter(|it| it.1.abs() > NOISE));
        column.fill(0.0);
        // The pivot has been computed in two ways, which differ once the factors are no good.
        if (pivot - across).abs() > 1e-6 * across.abs() && !basis.factors.is_fresh() || pivot.abs() < NOISE {
            basis.variables[leaving].weight *= 100.0;
            basis.price = 0;
            return true;
        }
        for &var in &flips {
            let Variable { low, high, value, .. } = basis.variables[var];
            *work += basis.shift(var, if value == low { high } else { low }, matrix);
        }
        *work += if flips.is_empty() { 0 } else { basis.follow_drift() };
        *work += basis.factors.solve(&mut self.inverse_row) + 5 * entries.len() + column.len();

        let Variable { low, high, value, .. } = basis.variables[leaving];
        let bound = if excess > 0.0 { high } else { low };
        let (primal_step, reduced) = ((value - bound) / pivot, basis.reduced[entering]);
        let dual_step = if reduced * across * excess > 0.0 { reduced / across } else { 0.0 };
        for &(at, entry) in entries.iter() {
            let (member, ratio) = (&mut basis.variables[basis.members[at as usize] as usize], entry / pivot);
            member.value -= primal_step * entry;
            let gain = ratio * (ratio * weight - 2.0 * self.inverse_row[at as usize]);
            member.weight = (member.weight + gain).max(1e-4);
            basis.merits[at as usize] = member.merit();
        }
        match self.is_dense {
            true => basis
                .reduced
                .iter_mut()
                .zip(&self.tableau_row)
                .for_each(|(it, entry)| *it -= dual_step * entry),
            false => self
                .touched
                .iter()
                .for_each(|&var| basis.reduced[var as usize] -= dual_step * self.tableau_row[var as usize]),
        }
        let left = &mut basis.variables[leaving];
        (left.value, left.position) = (bound, NONBASIC);
        (basis.reduced[leaving], basis.freedoms[leaving]) = (-dual_step, left.freedom());
        (basis.reduced[entering], basis.freedoms[entering]) = (0.0, 0.0);
        let joined = &mut basis.variables[entering];
        (joined.value, joined.position) = (joined.value + primal_step, position as u32);
        joined.weight = (weight / (pivot * pivot)).max(1e-4);
        (basis.members[position], basis.merits[position]) = (entering as u32, joined.merit());
        basis.objective += primal_step * reduced;
        basis.factors.update(position, entries);
        true
    }

    /// Computes the row of the tableau. Returns the exact weight of the leaving variable.
    fn price_row(&mut self) -> f64 {
        let Self { matrix, tableau_row, touched, entries, .. } = self;
        entries.clear();
        entries.extend((0..).zip(self.inverse_row.iter().copied()).filter(|it| it.1.abs() > NOISE));
        let terms: usize = entries.iter().map(|it| 2 + matrix.rows[it.0 as usize].len()).sum();
        self.is_dense = 3 * terms > tableau_row.len();
        for &(row, times) in entries.iter() {
            let (terms, slack) = (&matrix.rows[row as usize], matrix.columns.len() + row as usize);
            tableau_row[slack] = times;
            if self.is_dense {
                terms.iter().for_each(|&(var, entry)| tableau_row[var as usize] += times * entry);
                continue;
            }
            touched.push(slack as u32);
            for &(var, entry) in terms {
                let sum = &mut tableau_row[var as usize];
                touched.extend((*sum == 0.0).then_some(var));
                // A sum that cancels must not pass for untouched.
                *sum = *sum + times * entry + 1e-100;
            }
        }
        self.work += if self.is_dense { terms / 2 + tableau_row.len() } else { 4 * terms };
        entries.iter().map(|it| it.1 * it.1).sum()
    }

    /// The variables that may enter, with the dual step at which each would. One that can mend the excess by itself rules
    /// out those with a longer step.
    fn breakpoints(&self, vars: impl Iterator<Item = usize>, excess: f64) -> Vec<Reverse<(u64, usize)>> {
        let (Basis { variables, reduced, freedoms, .. }, sign) = (&self.basis, excess.signum());
        let (mut found, mut longest) = (Vec::new(), f64::MAX);
        for var in vars {
            let freedom = f64::from(freedoms[var]);
            let (size, cost) = (self.tableau_row[var] * sign * freedom, reduced[var] * freedom);
            if (size > LEAST_PIVOT) & (cost <= longest * size) {
                let step = if cost > 0.0 { cost / size } else { 0.0 };
                if size > SAFE_PIVOT && size * (variables[var].high - variables[var].low) >= excess.abs() {
                    longest = longest.min(step + DUAL_TOLERANCE / size);
                }
                found.push(Reverse((step.to_bits(), var)));
            }
        }
        found.retain(|it| f64::from_bits(it.0.0) <= longest);
        found
    }

    /// The variable that enters, and those that flip to their other bound on the way. Breakpoints that tie within the
    /// tolerance form a group, of which the largest pivot is taken, as in Harris's test.
    fn ratio_test(&mut self, excess: f64) -> Option<(usize, Vec<usize>)> {
        let (variables, row) = (&self.basis.variables, &self.tableau_row);
        let mut breakpoints = BinaryHeap::from(match self.is_dense {
            true => self.breakpoints(0..row.len(), excess),
            false => self.breakpoints(self.touched.iter().map(|&var| var as usize), excess),
        });
        self.work += 8 * breakpoints.len();
        let (mut slope, mut flips, mut safe) = (excess.abs(), Vec::new(), None);
        loop {
            let (first, mut reach, mut best) = (flips.len(), f64::INFINITY, None::<usize>);
            while let Some(&Reverse((ratio, var))) = breakpoints.peek()
                && f64::from_bits(ratio) <= reach
            {
                breakpoints.pop();
                let size = row[var].abs();
                reach = reach.min(f64::from_bits(ratio) + DUAL_TOLERANCE / size);
                slope -= size * (variables[var].high - variables[var].low);
                best = best.filter(|&best| row[best].abs() >= size).or(Some(var));
                flips.push(var);
                self.work += 25;
            }
            let best = best?;
            safe = if row[best].abs() >= SAFE_PIVOT { Some((best, first)) } else { safe };
            if slope <= PRIMAL_TOLERANCE {
                let (entering, flipped) = safe.unwrap_or((best, first));
                flips.truncate(flipped);
                return Some((entering, flips));
            }
        }
    }
}
