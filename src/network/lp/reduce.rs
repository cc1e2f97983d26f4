//! Makes a program smaller and tighter, with the same integer solutions on the columns that are left.

use super::program::{Meaning, Program, Row, activity};
use crate::base::{Budget, Result};

/// Costs stay far enough below 64 bits to be scaled.
const MOST_COST: u64 = 1 << 45;

impl Program {
    pub fn reduce(&mut self, budget: &Budget) -> Result<()> {
        budget.tick(40 * self.rows.iter().map(|row| 4 + row.terms.len()).sum::<usize>())?;
        self.merge_parallel_rows();
        self.eliminate_totals();
        self.rows.retain(|row| !row.is_redundant(&self.columns));
        (0..self.rows.len()).for_each(|row| self.tighten(row));
        self.drop_unused_columns();
        Ok(())
    }

    fn merge_parallel_rows(&mut self) {
        self.rows.sort_by(|a, b| a.terms.cmp(&b.terms));
        self.rows.dedup_by(|next, kept| {
            let (low, high) = (kept.low.max(next.low), kept.high.min(next.high));
            (next.terms == kept.terms && low <= high).then(|| (kept.low, kept.high) = (low, high)).is_some()
        });
    }

    /// A column that only one equation has is that row's slack. It goes, and its cost passes to the row's other columns.
    fn eliminate_totals(&mut self) {
        let mut rows_of = vec![Vec::new(); self.columns.len()];
        for (number, row) in self.rows.iter().enumerate() {
            row.terms.iter().for_each(|term| rows_of[term.0 as usize].push(number));
        }
        let mut is_spent = vec![false; self.rows.len()];
        let mut is_needed = vec![false; self.columns.len()];
        self.circuits
            .iter()
            .flat_map(|it| &it.arcs)
            .filter_map(|arc| arc.term)
            .for_each(|it| is_needed[it.0 as usize] = true);
        let objective =
            self.columns.iter().position(|it| it.cost != 0 && matches!(it.meaning, Meaning::Value(_)));
        let mut open = Vec::from_iter((0..self.columns.len()).rev().chain(objective));
        while let Some(column) = open.pop() {
            let (rows, is_objective) = (&rows_of[column], Some(column) == objective);
            let defines = |&number: &usize| {
                let row = &self.rows[number];
                let at = row.terms.binary_search_by_key(&(column as u32), |term| term.0).ok()?;
                // Where one of several is chosen, none of them is a mere slack.
                let is_choice = self.columns[column].bounds == (0, 1) && row.low == 1 && row.terms.len() > 2;
                let is_branched_on =
                    self.columns[column].priority.is_some() && row.owner.is_some() && !is_objective;
                (row.is_equation() && row.terms[at].1.abs() == 1 && !is_choice && !is_branched_on)
                    .then_some((number, at))
            };
            let may_go =
                is_objective && self.columns[column].cost != 0 || rows.len() == 1 && !is_needed[column];
            let definitions = rows.iter().filter(|&&row| may_go && !is_spent[row]).filter_map(defines);
            let Some((number, at)) = definitions.max_by_key(|it| self.rows[it.0].terms.len()) else {
                continue;
            };
            if self.pass_cost_on(number, at).is_none() || rows.len() > 1 {
                continue;
            }
            let row = &mut self.rows[number];
            let (least, most) = activity(&[row.terms.remove(at)], &self.columns);
            let (lowest, highest) = activity(&row.terms, &self.columns);
            let (low, high) = (i128::from(row.low) - most, i128::from(row.low) - least);
            // The search keeps the objective's own bounds, and as a row they would make every vertex degenerate.
            let (low, high) =
                if is_objective { (lowest, highest) } else { (low.max(lowest), high.min(highest)) };
            (row.low, row.high, is_spent[number]) = (low as i64, high as i64, true);
            rows_of[column].clear();
            let is_redundant = low == lowest && high == highest;
            for &(other, _) in row.terms.iter().filter(|_| is_redundant) {
                rows_of[other as usize].retain(|&it| it != number);
                open.push(other as usize);
            }
        }
    }

    /// Subtracts from the objective the multiple of an equation that cancels one of its terms.
    fn pass_cost_on(&mut self, row: usize, at: usize) -> Option<()> {
        let Row { terms, low, .. } = &self.rows[row];
        let times = self.columns[terms[at].0 as usize].cost * terms[at].1;
        let cost = |&(column, it): &(u32, i64)| {
            self.columns[column as usize]
                .cost
                .checked_sub(times.checked_mul(it)?)
                .filter(|it| it.unsigned_abs() < MOST_COST)
        };
        let costs = terms.iter().map(cost).collect::<Option<Vec<_>>>()?;
        terms.iter().zip(costs).for_each(|(term, cost)| self.columns[term.0 as usize].cost = cost);
        self.constant += i128::from(times) * i128::from(*low);
        Some(())
    }

    /// In a row with one side, no column of two values needs a coefficient above what the row can be broken by.
    fn tighten(&mut self, number: usize) {
        let row = &self.rows[number];
        let (least, most) = activity(&row.terms, &self.columns);
        let (sign, mut bound, excess) = match (i128::from(row.low), i128::from(row.high)) {
            (low, high) if low <= least => (1, high, most - high),
            (low, high) if high >= most => (-1, -low, low - least),
            _ => return,
        };
        let mut terms = Vec::from_iter(row.terms.iter().map(|it| (it.0, sign * i128::from(it.1))));
        for (column, coefficient) in &mut terms {
            let (low, high) = self.columns[*column as usize].bounds;
            let surplus =
                if high - low == 1 { *coefficient - (*coefficient).clamp(-excess, excess) } else { 0 };
            bound -= surplus * i128::from(if surplus > 0 { high } else { low });
            *coefficient -= surplus;
        }
        if let Some(tight) = Row::new(terms, (i128::MIN, bound), &self.columns) {
            self.rows[number] = Row { owner: row.owner, ..tight };
        }
    }

    fn drop_unused_columns(&mut self) {
        let mut is_used = Vec::from_iter(self.columns.iter().map(|column| column.cost != 0));
        let arcs = self.circuits.iter_mut().flat_map(|it| &mut it.arcs).filter_map(|arc| arc.term.as_mut());
        let mut terms = Vec::from_iter(self.rows.iter_mut().flat_map(|row| &mut row.terms).chain(arcs));
        terms.iter().for_each(|term| is_used[term.0 as usize] = true);
        let numbers =
            is_used.iter().scan(0, |next, &it| Some(std::mem::replace(next, *next + u32::from(it))));
        let numbers = Vec::from_iter(numbers);
        terms.iter_mut().for_each(|term| term.0 = numbers[term.0 as usize]);
        let mut is_used = is_used.into_iter();
        self.columns.retain(|_| is_used.next() == Some(true));
    }
}
