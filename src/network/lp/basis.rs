//! A linear program with a basis, and the basic solution that goes with it.
//!
//! Row `i` is `Σ entry × column + slack = 0`. The variables are the columns and then the slacks, and all have finite
//! bounds. So any basis is dual feasible once each nonbasic variable is at the right bound, and no first phase is needed.

use super::factor::{Entries, Factors};

pub(super) const NONBASIC: u32 = u32::MAX;
pub(super) const PRIMAL_TOLERANCE: f64 = 1e-7;
pub(super) const DUAL_TOLERANCE: f64 = 1e-9;
/// A reduced cost that has the wrong sign by less than this is mended by shifting the cost, and not by a flip.
const MOST_SHIFT: f64 = 1e-6;

#[derive(Clone, Default)]
pub(super) struct Matrix {
    pub rows: Vec<Entries>,
    pub columns: Vec<Entries>,
}

impl Matrix {
    /// Adds a multiple of a variable's column to a vector. Returns the work done.
    #[inline]
    pub fn add_column(&self, var: usize, times: f64, vector: &mut [f64]) -> usize {
        let Some(entries) = self.columns.get(var) else {
            vector[var - self.columns.len()] += times;
            return 1;
        };
        entries.iter().for_each(|&(row, entry)| vector[row as usize] += times * entry);
        1 + entries.len()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub low: f64,
    pub high: f64,
    pub value: f64,
    pub cost: f64,

    /// If it is basic, the squared length of its row of the inverse: the dual steepest edge.
    pub weight: f64,
    pub position: u32,
}

impl Variable {
    pub fn new(low: f64, high: f64, cost: f64) -> Self {
        let value = if cost >= 0.0 { low } else { high };
        Self { low, high, value, cost, weight: 1.0, position: NONBASIC }
    }

    /// How far it lies above its bounds, or below them if that is negative.
    #[inline]
    pub fn excess(&self) -> f64 {
        self.value - self.value.max(self.low).min(self.high)
    }

    /// How much a basic variable stands to gain by leaving.
    #[inline]
    pub fn merit(&self) -> f64 {
        let excess = self.excess();
        if excess.abs() > PRIMAL_TOLERANCE { excess * excess / self.weight } else { 0.0 }
    }

    /// The bound at which it is dual feasible. If both are, the nearer.
    #[inline]
    fn resting_place(&self, reduced: f64) -> f64 {
        let is_low = match reduced.abs() > DUAL_TOLERANCE {
            true => reduced > 0.0,
            false => self.value - self.low <= self.high - self.value,
        };
        if is_low { self.low } else { self.high }
    }

    /// The way in which it can enter the basis: 1 from its lower bound, -1 from its upper, and otherwise 0.
    #[inline]
    pub fn freedom(&self) -> f32 {
        if self.position != NONBASIC || self.low >= self.high {
            0.0
        } else if self.value == self.low {
            1.0
        } else {
            -1.0
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Basis {
    pub variables: Vec<Variable>,
    /// Their reduced costs and freedoms. Each step passes over these, so they stand apart.
    pub reduced: Vec<f64>,
    pub freedoms: Vec<f32>,
    /// By position: the basic variable, and its merit.
    pub members: Vec<u32>,
    pub merits: Vec<f64>,
    pub factors: Factors,
    /// The work that the last factorisation took. It is 0 if rows have come or gone since.
    pub price: usize,
    /// What the nonbasic variables have added to each row since the basic ones were last brought in line.
    pub drift: Vec<f64>,
    /// The cost of the basic solution, which is a lower bound.
    pub objective: f64,
}

impl Basis {
    pub fn push(&mut self, variable: Variable) {
        self.reduced.push(variable.cost);
        self.freedoms.push(variable.freedom());
        self.variables.push(variable);
    }

    /// Moves a nonbasic variable, and leaves the basic ones to [`follow_drift`](Self::follow_drift).
    #[inline]
    pub fn shift(&mut self, var: usize, value: f64, matrix: &Matrix) -> usize {
        let step = value - std::mem::replace(&mut self.variables[var].value, value);
        self.objective += step * self.reduced[var];
        self.freedoms[var] = self.variables[var].freedom();
        if step == 0.0 || self.price == 0 { 0 } else { matrix.add_column(var, step, &mut self.drift) }
    }

    pub fn set_bounds(&mut self, var: usize, (low, high): (f64, f64), matrix: &Matrix) -> usize {
        let own = &mut self.variables[var];
        (own.low, own.high) = (low, high);
        match own.position {
            NONBASIC => self.shift(var, self.variables[var].resting_place(self.reduced[var]), matrix),
            position => {
                self.merits.get_mut(position as usize).into_iter().for_each(|merit| *merit = own.merit());
                1
            }
        }
    }

    pub fn follow_drift(&mut self) -> usize {
        let work = self.factors.solve(&mut self.drift);
        for (position, drift) in self.drift.iter_mut().enumerate().filter(|it| *it.1 != 0.0) {
            let member = &mut self.variables[self.members[position] as usize];
            member.value -= std::mem::take(drift);
            self.merits[position] = member.merit();
        }
        work + self.drift.len()
    }

    /// The dual value of each row, for these costs.
    pub fn duals(&self, cost: impl Fn(usize) -> f64) -> (Vec<f64>, usize) {
        let mut duals = Vec::from_iter(self.members.iter().map(|&var| cost(var as usize)));
        let work = self.factors.solve_transposed(&mut duals) + 3 * duals.len();
        (duals, work)
    }

    /// Factorises afresh, and computes all values again, which sheds the rounding errors. Returns the work done.
    pub fn refresh(&mut self, matrix: &Matrix) -> usize {
        let count = matrix.columns.len();
        let (columns, slacks) = self.variables.split_at(count);
        let basic = Vec::from_iter((0..count).filter(|&var| columns[var].position != NONBASIC));
        let (owners, mut work) = self.factors.factorise(
            &Vec::from_iter(basic.iter().map(|&var| &matrix.columns[var])),
            &Vec::from_iter(slacks.iter().map(|slack| slack.position != NONBASIC)),
        );
        basic.iter().for_each(|&var| self.variables[var].position = NONBASIC);
        let member = |(row, owner): (usize, Option<usize>)| owner.map_or(count + row, |it| basic[it]) as u32;
        self.members = owners.into_iter().enumerate().map(member).collect();
        (0..)
            .zip(&self.members)
            .for_each(|(position, &var)| self.variables[var as usize].position = position);

        let (duals, solving) = self.duals(|var| self.variables[var].cost);
        self.reduced.iter_mut().zip(&self.variables).for_each(|(reduced, it)| *reduced = it.cost);
        for (row, &dual) in duals.iter().enumerate().filter(|it| *it.1 != 0.0) {
            self.reduced[count + row] -= dual;
            matrix.rows[row].iter().for_each(|&(var, entry)| self.reduced[var as usize] -= dual * entry);
            work += 2 * matrix.rows[row].len();
        }
        self.drift = vec![0.0; duals.len()];
        self.merits = vec![0.0; duals.len()];
        for (var, (it, reduced)) in self.variables.iter_mut().zip(&mut self.reduced).enumerate() {
            let is_at_bound = it.value == it.low || it.value == it.high;
            if it.position != NONBASIC {
                (*reduced, it.value, self.freedoms[var]) = (0.0, 0.0, 0.0);
                self.merits[it.position as usize] = it.merit();
                continue;
            } else if is_at_bound && reduced.abs() < MOST_SHIFT && it.resting_place(*reduced) != it.value {
                it.cost -= std::mem::take(reduced);
            }
            it.value = it.resting_place(*reduced);
            self.freedoms[var] = it.freedom();
            work += if it.value == 0.0 { 0 } else { matrix.add_column(var, it.value, &mut self.drift) };
        }
        work += solving + self.follow_drift() + 8 * self.variables.len();
        self.objective = self.variables.iter().map(|it| it.cost * it.value).sum();
        self.price = work;
        work
    }
}
