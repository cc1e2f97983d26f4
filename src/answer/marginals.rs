//! Each state's probability at each look, as a posterior holds them.

use std::ops::Range;

/// The cell of a state that is not possible. One that is may have a probability that underflows to 0.
pub(crate) const IMPOSSIBLE: f64 = -1.0;
/// The surprise of a look that saw nothing.
pub(crate) const UNSURPRISED: f64 = f64::NEG_INFINITY;

/// A few states have a cell each at every look. Of many, only those that are listed are kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marginals {
    pub surprises: Vec<f64>,
    /// The least probability that is listed.
    pub least: f64,
    /// With few states: so many cells for each look, and which of them each state's is.
    pub width: usize,
    pub cells: Vec<f64>,
    pub columns: Vec<u32>,
    /// With many.
    pub rows: Vec<SparseRow>,
    pub listed: Vec<(u32, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SparseRow {
    pub listed: Range<usize>,
    /// How many states are possible, and the probability of those that are not listed.
    pub count: u32,
    pub omitted: Option<f64>,
}

impl Marginals {
    #[inline]
    pub fn looks(&self) -> usize {
        self.surprises.len()
    }

    /// `None` if the look saw nothing.
    #[inline]
    pub fn surprise(&self, look: usize) -> Option<f64> {
        Some(self.surprises[look]).filter(|&it| it > UNSURPRISED)
    }

    /// The number of probabilities held.
    pub fn size(&self) -> usize {
        self.cells.len() + self.listed.len()
    }

    #[inline]
    fn cells_at(&self, look: usize) -> &[f64] {
        self.cells
            .get(look.saturating_mul(self.width)..)
            .and_then(|it| it.get(..self.width))
            .unwrap_or_default()
    }

    /// The states that a look lists, in order.
    #[inline]
    pub fn at(&self, look: usize) -> impl Iterator<Item = (u32, f64)> {
        let cells = self.cells_at(look);
        let few = (0..).zip(&self.columns).filter_map(|(state, &at)| Some((state, *cells.get(at as usize)?)));
        let many = self.rows.get(look).map_or(&[][..], |row| &self.listed[row.listed.clone()]);
        few.filter(|it| it.1 >= self.least).chain(many.iter().copied())
    }

    /// Shows each look's states. For many looks, that is faster.
    #[inline]
    pub fn for_each(&self, mut show: impl FnMut(usize, u32, f64)) {
        for (look, cells) in self.cells.chunks_exact(self.width.max(1)).enumerate() {
            for (state, &at) in self.columns.iter().enumerate() {
                if cells[at as usize] >= self.least {
                    show(look, state as u32, cells[at as usize]);
                }
            }
        }
        for (look, row) in self.rows.iter().enumerate() {
            self.listed[row.listed.clone()].iter().for_each(|&(state, it)| show(look, state, it));
        }
    }

    /// How many states are possible at a look and, if it does not list them all, the probability of the others.
    pub fn tally(&self, look: usize) -> (u32, Option<f64>) {
        let possible = || self.cells_at(look).iter().copied().filter(|&it| it != IMPOSSIBLE);
        match self.rows.get(look) {
            Some(row) => (row.count, row.omitted),
            None => {
                (possible().count() as u32, possible().filter(|&it| it < self.least).reduce(|a, b| a + b))
            }
        }
    }

    /// With the looks in this order.
    pub fn in_order(&self, order: &[usize]) -> Self {
        Self {
            surprises: order.iter().map(|&look| self.surprises[look]).collect(),
            cells: order.iter().flat_map(|&look| self.cells_at(look)).copied().collect(),
            rows: order.iter().filter_map(|&look| self.rows.get(look).cloned()).collect(),
            listed: self.listed.clone(),
            columns: self.columns.clone(),
            ..*self
        }
    }
}
