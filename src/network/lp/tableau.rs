//! A program in the simplex method. A row is in use only from when a solution breaks it, until it has long been loose.

use super::program::{Column, Program, Row, RowSum};
use super::simplex::{Effort, OPERATIONS_A_TICK, Simplex, Status};
use crate::base::{Budget, Result};
use crate::network::kernel::{Domains, Lit, View};

const MOST_FIRST_ROWS: usize = 5000;

/// What a column is in the kernel.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    Value(View),
    Truth(Lit),
    /// Only the relaxation has it.
    None,
}

impl Link {
    pub fn var(self) -> Option<View> {
        match self {
            Self::Value(var) => Some(var),
            Self::Truth(lit) => Some(lit.var()),
            Self::None => None,
        }
    }

    #[inline]
    pub fn bounds(self, domains: &Domains) -> Option<(i64, i64)> {
        match self {
            Self::Value(var) => Some((domains.min(var), domains.max(var))),
            Self::Truth(lit) => Some((domains.is_true(lit).into(), (!domains.is_false(lit)).into())),
            Self::None => None,
        }
    }

    pub fn at_least(self, bound: i64) -> Lit {
        match self {
            Self::Value(var) => var.at_least(bound),
            Self::Truth(lit) if bound == 1 => lit,
            _ => Lit::of(bound <= 0),
        }
    }

    /// Its value where the kernel's variables have these.
    pub fn value_in(self, phases: &[i64]) -> Option<i64> {
        phases.get(self.var()?.index()).map(|&base| self.value_at(base))
    }

    /// Its value where its variable's base has this one.
    pub fn value_at(self, base: i64) -> i64 {
        match self {
            Self::Value(var) => var.value(base),
            Self::Truth(lit) => lit.holds_for(base).into(),
            Self::None => 0,
        }
    }
}

pub(super) struct Entry {
    pub row: Row,
    pub is_cut: bool,
    /// The solutions in a row that have not rested on it.
    idle: u32,
}

pub(super) struct Tableau {
    pub columns: Vec<Column>,
    pub links: Vec<Link>,
    pub simplex: Simplex,
    /// In the order of the simplex method's rows.
    pub active: Vec<Entry>,
    pub pool: Vec<Entry>,
    /// The columns' bounds as last read, and their values in the last optimum.
    pub bounds: Vec<(i64, i64)>,
    pub values: Vec<f64>,
    pub sum: RowSum,
    pool_terms: usize,
}

impl Tableau {
    pub fn new(Program { columns, rows, .. }: Program, links: Vec<Link>) -> Self {
        let simplex = Simplex::new(&Vec::from_iter(columns.iter().map(|it| (it.bounds, it.cost))));
        let (bounds, values) = (columns.iter().map(|it| it.bounds).collect(), vec![0.0; columns.len()]);
        let (active, pool, sum, pool_terms) = Default::default();
        let mut it = Self { columns, links, simplex, active, pool, bounds, values, sum, pool_terms };
        for entry in rows.into_iter().map(|row| Entry { row, is_cut: false, idle: 0 }) {
            // An equation is seldom met by chance.
            if entry.row.is_equation() && it.active.len() < MOST_FIRST_ROWS {
                it.activate(entry);
            } else {
                it.pool_terms += entry.row.terms.len();
                it.pool.push(entry);
            }
        }
        it
    }

    /// Takes over the kernel's bounds. Returns whether they have only narrowed, and still hold the last optimum.
    pub fn read(&mut self, domains: &Domains) -> bool {
        let mut is_kept = true;
        for (column, (link, known)) in self.links.iter().zip(&mut self.bounds).enumerate() {
            if let Some((low, high)) = link.bounds(domains).filter(|now| now != known) {
                let holds_value = (low as f64 - 1e-6..=high as f64 + 1e-6).contains(&self.values[column]);
                is_kept &= holds_value && known.0 <= low && high <= known.1;
                *known = (low, high);
                self.simplex.set_bounds(column, *known);
            }
        }
        if domains.level() == 0 {
            self.columns.iter_mut().zip(&self.bounds).for_each(|(column, &bounds)| column.bounds = bounds);
        }
        self.sum.work += 3 * self.links.len();
        is_kept
    }

    /// Solves until no row of the pool is broken.
    pub fn solve(&mut self, cutoff: f64, mut effort: Effort, budget: &Budget) -> Result<Status> {
        loop {
            budget.tick(std::mem::take(&mut self.sum.work) / OPERATIONS_A_TICK)?;
            let before = self.simplex.steps;
            let status = self.simplex.solve(cutoff, effort, budget)?;
            if status != Status::Optimal {
                return Ok(status);
            }
            effort.steps = effort.steps.saturating_sub(1 + (self.simplex.steps - before) as usize);
            self.values
                .iter_mut()
                .enumerate()
                .for_each(|(column, value)| *value = self.simplex.value(column));
            for (row, entry) in self.active.iter_mut().enumerate() {
                entry.idle = if self.simplex.is_loose(row) { entry.idle + 1 } else { 0 };
            }
            self.sum.work +=
                2 * (self.values.len() + self.active.len() + self.pool_terms) + 4 * self.pool.len();
            if !self.take_broken_rows(budget) {
                return Ok(status);
            }
        }
    }

    fn take_broken_rows(&mut self, budget: &Budget) -> bool {
        let efficacy = |(at, entry): (usize, &Entry)| Some((at, entry.row.efficacy(&self.values)?));
        let mut broken = Vec::from_iter(self.pool.iter().enumerate().filter_map(efficacy));
        if broken.is_empty() {
            return false;
        }
        // Long clauses make the basis dense, so they wait in case the other rows have no solution.
        if broken.len() > budget.params().lp_rows_at_once
            && broken.iter().any(|it| !self.pool[it.0].row.is_long_clause())
        {
            broken.retain(|it| !self.pool[it.0].row.is_long_clause());
        }
        broken.sort_by(|a, b| b.1.total_cmp(&a.1));
        broken.truncate(budget.params().lp_rows_at_once.max(self.active.len() / 2));
        broken.sort_unstable_by_key(|it| !it.0);
        let entries = Vec::from_iter(broken.into_iter().map(|(at, _)| self.pool.swap_remove(at)));
        self.pool_terms -= entries.iter().map(|it| it.row.terms.len()).sum::<usize>();
        self.retire(|entry| entry.idle > budget.params().lp_idle_solves, true);
        entries.into_iter().for_each(|entry| self.activate(entry));
        true
    }

    fn activate(&mut self, entry: Entry) {
        self.simplex.add_row(&entry.row.terms, (entry.row.low, entry.row.high.max(entry.row.low)));
        self.active.push(Entry { idle: 0, ..entry });
    }

    /// At an optimum: adds cuts, and forgets the earlier ones that no longer bind.
    pub fn add_cuts(&mut self, cuts: Vec<Row>, is_root: bool) {
        self.retire(|entry| is_root && entry.is_cut && entry.idle > 3, false);
        cuts.into_iter().for_each(|row| self.activate(Entry { row, is_cut: true, idle: 0 }));
    }

    fn retire(&mut self, is_idle: impl Fn(&Entry) -> bool, is_pooled: bool) {
        let stays = |(row, entry): (usize, &Entry)| !(is_idle(entry) && self.simplex.is_loose(row));
        let is_kept = Vec::from_iter(self.active.iter().enumerate().map(stays));
        if is_kept.contains(&false) {
            self.simplex.retain_rows(&is_kept);
            let mut verdicts = is_kept.into_iter();
            for entry in self.active.extract_if(.., |_| verdicts.next() == Some(false)).filter(|_| is_pooled)
            {
                self.pool_terms += entry.row.terms.len();
                self.pool.push(entry);
            }
        }
    }

    /// How far above a whole number a column is in the last optimum, if it is not one.
    #[inline]
    pub fn fraction(&self, column: usize) -> Option<f64> {
        Some(self.values[column] - self.values[column].floor()).filter(|it| (1e-5..1.0 - 1e-5).contains(it))
    }
}
