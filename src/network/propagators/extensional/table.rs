//! Domain consistency for a list of allowed rows, by Compact-Table (Demeulenaere and others, 2016).

use crate::base::StateSet;
use crate::network::propagators::prelude::*;

/// One value of one column.
struct Support {
    is_taken: Lit,
    rows: Vec<u64>,
    /// The word in which a valid row was last found for it.
    residue: usize,
}

/// Each variable is known to have one of its column's values.
pub(crate) struct CompactTable {
    /// The values of each column. Those that are left come first, and a cell of `sizes` tells how many they are.
    columns: Vec<Vec<u32>>,
    sizes: Cells,
    supports: Vec<Support>,
    /// A bit for each row that is still possible.
    valid: Cells,
    /// The words of `valid`. Those that are not 0 come first, and `limit` tells how many they are.
    words: Vec<u32>,
    limit: Cells,
    /// The variables of the supports' literals, each with its column.
    scope: Vec<(View, usize)>,
    all_rows: Vec<u64>,
    scratch: Vec<u64>,
}

impl CompactTable {
    /// Each column lists its values, as the literal that it is taken and the rows that have it.
    pub fn new(rows: usize, values: Vec<Vec<(Lit, Vec<usize>)>>, domains: &mut Domains) -> Self {
        let (all_rows, mut supports, mut columns, mut scope) =
            (StateSet::full(rows).words().to_vec(), Vec::new(), Vec::new(), Vec::new());
        for (column, values) in values.into_iter().enumerate() {
            columns.push(Vec::from_iter(supports.len() as u32..(supports.len() + values.len()) as u32));
            scope.extend(values.iter().map(|value| (value.0.var(), column)));
            let support = |(is_taken, with)| Support {
                is_taken,
                rows: StateSet::of(rows, with).words().to_vec(),
                residue: 0,
            };
            supports.extend(values.into_iter().map(support));
        }
        scope.dedup();
        Self {
            sizes: domains.add_cells(columns.iter().map(|values| values.len() as u64)),
            valid: domains.add_cells(all_rows.iter().copied()),
            limit: domains.add_cells([all_rows.len() as u64]),
            words: (0..all_rows.len() as u32).collect(),
            columns,
            supports,
            scope,
            all_rows,
            scratch: Vec::new(),
        }
    }

    /// Drops the rows of the values that a column has lost. Tells whether it has lost any.
    fn update(&mut self, column: usize, cx: &mut Propagation) -> bool {
        let (values, before) = (&mut self.columns[column], cx.get(self.sizes.at(column)) as usize);
        let mut size = before;
        for at in (0..before).rev() {
            if cx.is_false(self.supports[values[at] as usize].is_taken) {
                size -= 1;
                values.swap(at, size);
            }
        }
        if size == before {
            return false;
        }
        // The shorter of the two lists of values says which rows are left.
        let (listed, flip) =
            if before - size <= size { (&values[size..before], u64::MAX) } else { (&values[..size], 0) };
        let mut limit = cx.get(self.limit) as usize;
        cx.spend(before + limit * (2 + listed.len()));
        for at in (0..limit).rev() {
            let word = self.words[at] as usize;
            let rows = listed.iter().fold(0, |rows, &value| rows | self.supports[value as usize].rows[word]);
            let valid = cx.get(self.valid.at(word)) & (rows ^ flip);
            cx.put(self.valid.at(word), valid);
            if valid == 0 {
                limit -= 1;
                self.words.swap(at, limit);
            }
        }
        cx.put(self.limit, limit as u64);
        cx.put(self.sizes.at(column), size as u64);
        true
    }

    /// Removes a column's values that are in no valid row.
    fn filter(&mut self, column: usize, cx: &mut Propagation) -> Result<(), Halt> {
        let (values, mut size) = (&mut self.columns[column], cx.get(self.sizes.at(column)) as usize);
        let words = &self.words[..cx.get(self.limit) as usize];
        cx.spend(2 * size);
        for at in (0..size).rev() {
            let (support, valid) = (&mut self.supports[values[at] as usize], cx.cells(self.valid));
            if support.rows[support.residue] & valid[support.residue] != 0 {
                continue;
            }
            match words.iter().map(|&word| word as usize).find(|&word| support.rows[word] & valid[word] != 0)
            {
                Some(word) => support.residue = word,
                None => {
                    cx.set(!support.is_taken, Because::Later(values[at]))?;
                    size -= 1;
                    values.swap(at, size);
                    cx.put(self.sizes.at(column), size as u64);
                }
            }
            cx.spend(words.len());
        }
        Ok(())
    }
}

impl Propagator for CompactTable {
    fn wakes(&self) -> Vec<Wake> {
        self.scope.iter().map(|it| Wake::Any(it.0)).collect()
    }

    /// A hint is the support that has no row left, and is beyond them for a failure.
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let has_changed = match cx.changed {
            Some(positions) => {
                positions.iter().fold(false, |any, &at| self.update(self.scope[at as usize].1, cx) | any)
            }
            None => (0..self.columns.len()).fold(true, |any, column| self.update(column, cx) | any),
        };
        if cx.get(self.limit) == 0 {
            return cx.fail(Because::Later(u32::MAX));
        }
        (0..self.columns.len()).filter(|_| has_changed).try_for_each(|column| self.filter(column, cx))
    }

    fn explain(&mut self, hint: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let left = &mut self.scratch;
        left.clone_from(self.supports.get(hint as usize).map_or(&self.all_rows, |own| &own.rows));
        let removed = self.supports.iter().filter(|it| past.is_false(it.is_taken));
        for is_free in [true, false] {
            for support in removed.clone().filter(|it| past.holds_at_root(!it.is_taken) == is_free) {
                if left.iter().zip(&support.rows).any(|(left, rows)| left & rows != 0) {
                    left.iter_mut().zip(&support.rows).for_each(|(left, rows)| *left &= !rows);
                    facts.push(!support.is_taken);
                }
            }
        }
        self.supports.len() * (4 + self.all_rows.len() / 2)
    }

    fn is_idempotent(&self) -> bool {
        true
    }

    fn is_incremental(&self) -> bool {
        true
    }
}
