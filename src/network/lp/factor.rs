//! The sparse LU factors of a basis, by Markowitz's rule, with updates in product form.

/// Smaller numbers are rounding errors.
const TINY: f64 = 1e-13;
/// A pivot is at least this part of the largest entry of its column.
const THRESHOLD: f64 = 0.1;
const SINGULAR: f64 = 1e-9;
const NONE: u32 = u32::MAX;

pub(super) type Entries = Vec<(u32, f64)>;

#[derive(Clone, Copy)]
struct Head {
    pivot: u32,
    /// Where its entries end.
    end: u32,
    inverse: f64,
}

/// A product of matrices that each differ from the identity in one column.
#[derive(Clone, Default)]
struct Etas {
    heads: Vec<Head>,
    entries: Entries,
}

impl Etas {
    fn clear(&mut self) {
        self.heads.clear();
        self.entries.clear();
    }

    /// Ends a matrix with the entries that were added since the last.
    fn close(&mut self, pivot: u32, value: f64) {
        if value != 1.0 || self.entries.len() > self.heads.last().map_or(0, |last| last.end as usize) {
            self.heads.push(Head { pivot, end: self.entries.len() as u32, inverse: value.recip() });
        }
    }

    /// Applies their inverses in order. Returns the work done.
    fn scatter(&self, vector: &mut [f64]) -> usize {
        let (mut start, mut work) = (0, self.heads.len());
        for &Head { pivot, end, inverse } in &self.heads {
            let own = &mut vector[pivot as usize];
            if own.abs() > TINY {
                *own *= inverse;
                let (times, entries) = (*own, &self.entries[start..end as usize]);
                entries.iter().for_each(|&(at, entry)| vector[at as usize] -= entry * times);
                work += 4 + entries.len();
            }
            start = end as usize;
        }
        work
    }

    /// Applies the transposes of their inverses, the last first.
    fn gather(&self, vector: &mut [f64]) -> usize {
        for (number, &Head { pivot, end, inverse }) in self.heads.iter().enumerate().rev() {
            let start = number.checked_sub(1).map_or(0, |earlier| self.heads[earlier].end);
            let entries = &self.entries[start as usize..end as usize];
            let sum: f64 = entries.iter().map(|&(at, entry)| entry * vector[at as usize]).sum();
            vector[pivot as usize] = (vector[pivot as usize] - sum) * inverse;
        }
        2 * self.heads.len() + self.entries.len()
    }
}

/// Each column of the basis has the position of its pivot's row, so that solving needs no permutation.
#[derive(Clone, Default)]
pub(super) struct Factors {
    lower: Etas,
    /// Both ways round, so that each solve can skip the zeros of its vector.
    upper_columns: Etas,
    upper_rows: Etas,
    updates: Etas,
}

impl Factors {
    /// Solves `B x = vector` in place (FTRAN). Returns the work done.
    pub fn solve(&self, vector: &mut [f64]) -> usize {
        [&self.lower, &self.upper_columns, &self.updates].iter().map(|it| it.scatter(vector)).sum()
    }

    /// The same for the transpose (BTRAN).
    pub fn solve_transposed(&self, vector: &mut [f64]) -> usize {
        self.updates.gather(vector) + self.upper_rows.scatter(vector) + self.lower.gather(vector)
    }

    /// Replaces the column at a position, given the new one as solved for.
    pub fn update(&mut self, position: usize, column: &[(u32, f64)]) {
        let mut pivot = 1.0;
        for &(at, entry) in column {
            if at as usize == position { pivot = entry } else { self.updates.entries.push((at, entry)) }
        }
        self.updates.close(position as u32, pivot);
    }

    pub fn is_fresh(&self) -> bool {
        self.updates.heads.is_empty()
    }

    /// Whether the updates have cost as much as factorising does.
    pub fn is_worn(&self, price: usize) -> bool {
        self.updates.heads.len() >= 100 || self.updates.heads.len() * self.updates.entries.len() > price
    }

    /// Factorises the basis of these columns and a unit column for each row that `is_unit`. Returns the column at each
    /// position, and the work done. Where there is none, it is the unit column, which so stands in for a dependent one.
    pub fn factorise(&mut self, columns: &[&Entries], is_unit: &[bool]) -> (Vec<Option<usize>>, usize) {
        self.lower.clear();
        self.updates.clear();
        let mut active = Elimination::new(columns, is_unit);
        let (mut pivots, mut owners) = (Vec::new(), vec![None; is_unit.len()]);
        while let Some((row, column)) = active.choose() {
            pivots.push((row, column, active.eliminate(row, column, &mut self.lower)));
            owners[row as usize] = Some(column as usize);
        }
        let mut positions = vec![NONE; columns.len()];
        pivots.iter().for_each(|&(row, column, _)| positions[column as usize] = row);

        // What is left of a pivot's row is its row of U. A row that lost its pivot is solved last, and has only its 1.
        let units = (0..).zip(is_unit).filter(|it| *it.1).map(|(row, _)| (row, 1.0));
        let mut starts = vec![0; is_unit.len() + 1];
        self.upper_rows.clear();
        for (row, pivot) in units.chain(pivots.iter().map(|it| (it.0, it.2))) {
            for &(column, entry) in &active.rows[row as usize] {
                if let Some(position) = Some(positions[column as usize]).filter(|&it| it != NONE) {
                    self.upper_rows.entries.push((position, entry));
                    starts[position as usize] += 1;
                }
            }
            self.upper_rows.close(row, pivot);
        }
        self.upper_columns.clear();
        for &(row, _, pivot) in pivots.iter().rev() {
            let start = self.upper_columns.entries.len();
            self.upper_columns
                .entries
                .resize(start + std::mem::replace(&mut starts[row as usize], start), (0, 0.0));
            self.upper_columns.close(row, pivot);
        }
        let mut start = 0;
        for head in &self.upper_rows.heads {
            for &(position, entry) in &self.upper_rows.entries[start..head.end as usize] {
                self.upper_columns.entries[starts[position as usize]] = (head.pivot, entry);
                starts[position as usize] += 1;
            }
            start = head.end as usize;
        }
        (owners, active.work + 30 * is_unit.len() + 10 * start)
    }
}

/// Gaussian elimination under way.
struct Elimination {
    rows: Vec<Entries>,
    is_done: Vec<bool>,
    /// The rows in which each column has an entry, among them some that are done, and the number of the others.
    patterns: Vec<Vec<u32>>,
    counts: Vec<u32>,
    /// The columns by their counts. An entry is void if its column's count has changed since.
    by_count: Vec<Vec<u32>>,
    least_count: usize,
    short_rows: Vec<u32>,
    /// For each column, its place in the pivot's row.
    places: Vec<u32>,
    work: usize,
}

impl Elimination {
    fn new(columns: &[&Entries], is_unit: &[bool]) -> Self {
        let (mut rows, mut work) = (vec![Entries::new(); is_unit.len()], 0);
        let mut pattern = |(number, column): (u32, &&Entries)| {
            work += 40 + 15 * column.len();
            column.iter().for_each(|&(row, entry)| rows[row as usize].push((number, entry)));
            column.iter().map(|it| it.0).filter(|&row| !is_unit[row as usize]).collect()
        };
        let patterns: Vec<Vec<u32>> = (0..).zip(columns).map(&mut pattern).collect();
        let short_rows = (0..).zip(&rows).filter(|it| it.1.len() == 1).map(|it| it.0).collect();
        let (counts, places) = (vec![0; columns.len()], vec![NONE; columns.len()]);
        let (is_done, by_count) = (is_unit.to_vec(), Vec::new());
        let mut it =
            Self { rows, is_done, patterns, counts, by_count, least_count: 1, short_rows, places, work };
        (0..columns.len()).for_each(|column| it.set_count(column as u32, it.patterns[column].len() as u32));
        it
    }

    fn set_count(&mut self, column: u32, count: u32) {
        self.counts[column as usize] = count;
        self.by_count.resize_with(self.by_count.len().max(count as usize + 1), Vec::new);
        self.by_count[count as usize].push(column);
        self.least_count = self.least_count.min(count as usize).max(1);
    }

    /// The shortest row in which a column's entry is large enough.
    fn best_row(&mut self, column: u32) -> Option<u32> {
        let Self { rows, patterns, is_done, work, .. } = self;
        patterns[column as usize].retain(|&row| !is_done[row as usize]);
        let size = |&row: &u32| {
            *work += 4 + rows[row as usize].len() / 2;
            (row, rows[row as usize].iter().find(|it| it.0 == column).map_or(0.0, |it| it.1.abs()))
        };
        let sizes = smallvec::SmallVec::<[_; 16]>::from_iter(patterns[column as usize].iter().map(size));
        let least = (THRESHOLD * sizes.iter().fold(0.0, |most, it| it.1.max(most))).max(SINGULAR);
        sizes.iter().filter(|it| it.1 >= least).map(|it| it.0).min_by_key(|&row| rows[row as usize].len())
    }

    /// A row and a column: singletons first, as they cause no fill-in.
    fn choose(&mut self) -> Option<(u32, u32)> {
        loop {
            let column = match self.short_rows.pop_if(|_| self.least_count > 1) {
                Some(row) => match self.rows[row as usize][..] {
                    [(column, _)] if !self.is_done[row as usize] && self.counts[column as usize] > 0 => {
                        column
                    }
                    _ => continue,
                },
                None => match self.by_count.get_mut(self.least_count)?.pop() {
                    Some(column) if self.counts[column as usize] as usize == self.least_count => column,
                    void => {
                        self.least_count += usize::from(void.is_none());
                        continue;
                    }
                },
            };
            self.counts[column as usize] = 0;
            if let Some(row) = self.best_row(column) {
                return Some((row, column));
            }
        }
    }

    /// Returns the pivot, which leaves its row.
    fn eliminate(&mut self, row: u32, column: u32, lower: &mut Etas) -> f64 {
        let take = |entries: &mut Entries| {
            entries.iter().position(|it| it.0 == column).map_or(0.0, |at| entries.swap_remove(at).1)
        };
        let mut own = std::mem::take(&mut self.rows[row as usize]);
        let pivot = take(&mut own);
        own.retain(|it| self.counts[it.0 as usize] > 0);
        self.is_done[row as usize] = true;
        (0..).zip(&own).for_each(|(place, it)| self.places[it.0 as usize] = place);
        let mut last_met = vec![NONE; own.len()];
        for other in std::mem::take(&mut self.patterns[column as usize]).into_iter().filter(|&it| it != row) {
            let entries = &mut self.rows[other as usize];
            let times = take(entries) / pivot;
            if times.abs() > TINY {
                lower.entries.push((other, times));
                for (column, entry) in entries.iter_mut().take(if own.is_empty() { 0 } else { usize::MAX }) {
                    let place = self.places[*column as usize] as usize;
                    if let Some(met) = own.get(place) {
                        *entry -= times * met.1;
                        last_met[place] = other;
                    }
                }
                for (&(column, entry), _) in own.iter().zip(&last_met).filter(|it| *it.1 != other) {
                    entries.push((column, -times * entry));
                    self.patterns[column as usize].push(other);
                    self.counts[column as usize] += 1;
                }
            }
            self.work += 10 + 2 * (entries.len() + own.len());
            self.short_rows.extend((entries.len() == 1).then_some(other));
        }
        lower.close(row, 1.0);
        for &(column, _) in &own {
            self.places[column as usize] = NONE;
            self.set_count(column, self.counts[column as usize] - 1);
        }
        self.work += 40 + 6 * own.len();
        self.rows[row as usize] = own;
        pivot
    }
}
