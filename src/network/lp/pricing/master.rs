//! The restricted master program: the linking rows, and for each block a mixture of the paths that are known.

use super::blocks::{Decomposition, Effect};
use crate::base::{Budget, Result};
use crate::network::lp::basis::NONBASIC;
use crate::network::lp::simplex::{Effort, Simplex, Status};

/// A linking row may be broken, at so many times the highest cost. So there is always a solution.
const PENALTY: i64 = 8;
/// A mixture keeps a weight at 1 or below. A bound there would take over part of the mixture's dual.
const MOST_WEIGHT: i64 = 2;

pub(super) struct Pattern {
    pub block: usize,
    pub path: Vec<u8>,
}

pub(super) struct Master {
    simplex: Simplex,
    links: usize,
    /// The simplex method's columns from the `first` on. They are used again once they are of least use.
    slots: Vec<Option<Pattern>>,
    first: usize,
    /// For each block, the slot that it is held to.
    pub held: Vec<Option<usize>>,
}

impl Master {
    pub fn new(Decomposition { blocks, ends, others, .. }: &Decomposition) -> Self {
        let options = || blocks.iter().flat_map(|it| &it.choices).flat_map(|it| &it.options).map(|it| &it.1);
        let dearest = options().chain(others.iter().map(|it| &it.1)).map(|it| it.cost.saturating_abs()).max();
        let mut columns = Vec::from_iter(others.iter().map(|it| (it.0, it.1.cost)));
        let (mut rows, mut sizes) = (vec![Vec::new(); ends.len()], vec![(0, 0); ends.len()]);
        for (column, (_, effect)) in (0..).zip(others) {
            effect.entries.iter().for_each(|&(row, it)| rows[row as usize].push((column, it)));
        }
        for &(row, it) in options().flat_map(|it| &it.entries) {
            let (count, largest) = &mut sizes[row as usize];
            (*count, *largest) = (*count + 1, it.abs().max(*largest));
        }
        let linked = sizes.iter().filter(|it| it.0 > 0).count();
        for (row, (count, largest)) in rows.iter_mut().zip(sizes).filter(|it| it.1.0 > 0) {
            for sign in [1, -1] {
                row.push((columns.len() as u32, sign * largest));
                columns.push(((0, 2 * count), PENALTY.saturating_mul(dearest.unwrap_or(0).max(1))));
            }
        }
        let (first, slots) = (columns.len(), linked + 8 * blocks.len());
        columns.resize(first + slots, ((0, 0), 0));
        let mut simplex = Simplex::new(&columns);
        rows.iter().zip(ends).for_each(|(terms, &(low, high))| simplex.add_row(terms, (low, high.max(low))));
        blocks.iter().for_each(|_| simplex.add_row(&[], (1, 1)));
        let (slots, held) = ((0..slots).map(|_| None).collect(), vec![None; blocks.len()]);
        Self { simplex, links: ends.len(), slots, first, held }
    }

    /// Gives a path its slot, unless all are in use.
    pub fn add(&mut self, pattern: Pattern, mut effect: Effect) -> Option<usize> {
        let is_same = |it: &Pattern| it.block == pattern.block && it.path == pattern.path;
        if let known @ Some(_) = self.slots.iter().position(|it| it.as_ref().is_some_and(is_same)) {
            return known;
        }
        let basis = &self.simplex.basis;
        let uselessness = |slot: usize| match &self.slots[slot] {
            _ if basis.variables[self.first + slot].position != NONBASIC => None,
            None => Some(f64::INFINITY),
            Some(it) if self.held[it.block] == Some(slot) => None,
            Some(it) if self.held[it.block].is_some() => Some(f64::MAX),
            Some(_) => Some(basis.reduced[self.first + slot]).filter(|&it| it >= 0.0),
        };
        let spare = (0..self.slots.len()).filter_map(|slot| Some((slot, uselessness(slot)?)));
        let slot = spare.max_by(|a, b| a.1.total_cmp(&b.1))?.0;
        effect.entries.push(((self.links + pattern.block) as u32, 1));
        self.simplex.replace_column(self.first + slot, (MOST_WEIGHT, effect.cost), &effect.entries);
        self.slots[slot] = Some(pattern);
        Some(slot)
    }

    /// Holds a block to a slot, or frees it.
    pub fn hold(&mut self, block: usize, held: Option<usize>) {
        self.held[block] = held;
        for slot in
            (0..self.slots.len()).filter(|&it| self.slots[it].as_ref().is_some_and(|it| it.block == block))
        {
            let most = if held.is_none_or(|it| it == slot) { MOST_WEIGHT } else { 0 };
            self.simplex.set_bounds(self.first + slot, (0, most));
        }
    }

    pub fn solve(&mut self, until: u64, budget: &Budget) -> Result<Status> {
        self.simplex.solve(f64::INFINITY, Effort { steps: usize::MAX, until }, budget)
    }

    pub fn objective(&self) -> f64 {
        self.simplex.objective()
    }

    /// The multipliers of the linking rows, and then those of the blocks' mixtures.
    pub fn multipliers(&mut self) -> Vec<f64> {
        let mut all = vec![0.0; self.links + self.held.len()];
        self.simplex.dual_multipliers().into_iter().for_each(|(row, it)| all[row as usize] = it);
        all
    }

    pub fn pattern(&self, slot: usize) -> Option<&Pattern> {
        self.slots[slot].as_ref()
    }

    /// The paths that have a weight in the blocks that are not held, with their slots.
    pub fn mixtures(&self) -> impl Iterator<Item = (usize, &Pattern, f64)> {
        let all = (0..self.slots.len())
            .filter_map(|at| Some((at, self.pattern(at)?, self.simplex.value(self.first + at))));
        all.filter(|it| it.2 > 1e-6 && self.held[it.1.block].is_none())
    }
}
