//! An integer program, in exact numbers.

use num_integer::Integer;

use crate::network::model::{Literal, Var};

/// No column has a larger bound, and no row a larger activity. So a sum of rows times 52-bit multipliers fits 128 bits.
pub(super) const MOST_VALUE: u64 = 1 << 40;
pub(super) const MOST_ACTIVITY: u128 = 1 << 58;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Value(Var),
    /// It is 1 where the literal is true, and otherwise 0.
    Truth(Literal),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub meaning: Meaning,
    /// With nothing assumed.
    pub bounds: (i64, i64),
    pub cost: i64,
    /// The number of the first hint that has its variable, if any has.
    pub priority: Option<u32>,
}

/// `low ≤ Σ coefficient × column ≤ high`. An open side has the bound that the columns imply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    /// In the order of the columns, each at most once.
    pub terms: Vec<(u32, i64)>,
    pub low: i64,
    pub high: i64,
    /// The number of the user's constraint that it comes from.
    pub owner: Option<u32>,
}

/// An arc of a circuit is taken `constant + coefficient × column` times.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub ends: [usize; 2],
    pub term: Option<(u32, i64)>,
    pub constant: i64,
}

/// A quantity that grows along a circuit, such as a load or a time.
#[derive(Clone)]
pub(crate) struct Dimension {
    /// For each node that has it, its least and its greatest value.
    pub windows: Vec<Option<(i64, i64)>>,
    /// For each pair of nodes, by how much it grows along that arc, if that is known.
    pub steps: Vec<Option<i64>>,
    /// For each node, by how much it grows at least on the way there from any node that has it.
    pub demands: Vec<Option<i64>>,
    /// For each node, its least value if it is the first after a depot, and its greatest if it is the last before one.
    pub ends: Vec<(i64, i64)>,
}

#[derive(Clone)]
pub(super) struct Circuit {
    pub nodes: usize,
    /// The node that may be passed any number of times.
    pub depot: Option<usize>,
    pub arcs: Vec<Arc>,
    /// For each pair of nodes.
    pub has_arc: Vec<bool>,
    /// There are none where a node may be left out.
    pub dimensions: Vec<Dimension>,
}

#[derive(Clone, Default)]
pub(super) struct Program {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// The objective's value is this and the columns' costs.
    pub constant: i128,
    pub circuits: Vec<Circuit>,
    /// Some rule has no rows, or only weaker ones.
    pub is_partial: bool,
}

/// The least and the greatest value of a sum.
pub(super) fn activity<T: Copy + Into<i128>>(terms: &[(u32, T)], columns: &[Column]) -> (i128, i128) {
    terms.iter().fold((0, 0), |(least, most): (i128, i128), &(column, coefficient)| {
        let ((low, high), coefficient) = (columns[column as usize].bounds, coefficient.into());
        let times = |end: i64| match i64::try_from(coefficient) {
            Ok(short) => i128::from(short) * i128::from(end),
            Err(_) => coefficient.saturating_mul(end.into()),
        };
        let (a, b) = (times(low), times(high));
        (least.saturating_add(a.min(b)), most.saturating_add(a.max(b)))
    })
}

impl Row {
    /// In lowest terms, with coefficients that add up to no less than 0. `None` if its numbers are too large.
    pub fn new(mut terms: Vec<(u32, i128)>, (low, high): (i128, i128), columns: &[Column]) -> Option<Self> {
        terms.sort_unstable_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            (next.0 == kept.0).then(|| kept.1 = kept.1.saturating_add(next.1)).is_some()
        });
        terms.retain(|term| term.1 != 0);
        let narrow =
            |&(column, it): &(u32, i128)| (it.unsigned_abs() < MOST_ACTIVITY).then_some((column, it as i64));
        let mut terms = terms.iter().map(narrow).collect::<Option<Vec<_>>>()?;
        let size = |&(column, it): &(u32, i64)| {
            let (low, high) = columns[column as usize].bounds;
            u128::from(it.unsigned_abs()) * u128::from(low.unsigned_abs().max(high.unsigned_abs()))
        };
        if terms.iter().map(size).sum::<u128>() >= MOST_ACTIVITY {
            return None;
        }
        let divisor =
            terms.iter().fold(0, |all: i64, term| if all == 1 { 1 } else { all.gcd(&term.1) }).max(1);
        let total: i128 = terms.iter().map(|term| i128::from(term.1)).sum();
        let sign =
            if total == 0 { terms.first().map_or(1, |it| it.1.signum()) } else { total.signum() as i64 };
        terms.iter_mut().for_each(|term| term.1 = term.1 / divisor * sign);
        let (low, high) = if sign > 0 { (low, high) } else { (high.saturating_neg(), low.saturating_neg()) };
        let (least, most) = activity(&terms, columns);
        let low = Integer::div_ceil(&low, &divisor.into()).clamp(least, most + 1);
        let high = Integer::div_floor(&high, &divisor.into()).clamp(least - 1, most);
        Some(Self { terms, low: low as i64, high: high as i64, owner: None })
    }

    pub fn is_redundant(&self, columns: &[Column]) -> bool {
        let (least, most) = activity(&self.terms, columns);
        i128::from(self.low) <= least && most <= self.high.into()
    }

    /// Whether it is a clause of three or more literals, which cuts off little.
    pub fn is_long_clause(&self) -> bool {
        let negative = self.terms.iter().filter(|term| term.1 < 0).count() as i64;
        let positive = self.terms.len() as i64 - negative;
        self.terms.len() > 2
            && [(1 - negative, positive), (-negative, positive - 1)].contains(&(self.low, self.high))
    }

    pub fn is_equation(&self) -> bool {
        self.low == self.high
    }

    pub fn largest(&self) -> f64 {
        self.terms.iter().map(|term| term.1.unsigned_abs()).max().unwrap_or(1) as f64
    }

    #[inline]
    pub fn value(&self, values: &[f64]) -> f64 {
        self.terms.iter().map(|&(column, it)| it as f64 * values[column as usize]).sum()
    }

    /// The distance by which a point misses it, if that is more than a rounding error.
    #[inline]
    pub fn efficacy(&self, values: &[f64]) -> Option<f64> {
        let value = self.value(values);
        let violation =
            Some((self.low as f64 - value).max(value - self.high as f64)).filter(|&it| it > 1e-6)?;
        let length = self.terms.iter().map(|term| (term.1 as f64).powi(2)).sum::<f64>().sqrt().max(1.0);
        Some(violation / length).filter(|&it| it > 1e-6)
    }
}

/// A sum of rows under way.
#[derive(Default)]
pub(super) struct RowSum {
    coefficients: Vec<i128>,
    touched: Vec<u32>,
    pub work: usize,
}

impl RowSum {
    #[inline]
    pub fn add(&mut self, column: u32, amount: i128) {
        if self.coefficients.len() <= column as usize {
            self.coefficients.resize(column as usize + 1, 0);
        }
        let sum = &mut self.coefficients[column as usize];
        if *sum == 0 {
            self.touched.push(column);
        }
        *sum += amount;
    }

    pub fn add_row(&mut self, row: &Row, times: i64) {
        row.terms.iter().for_each(|&(column, it)| self.add(column, i128::from(it) * i128::from(times)));
        self.work += 5 + 3 * row.terms.len();
    }

    /// Its terms, after which it is empty again.
    pub fn take(&mut self) -> Vec<(u32, i128)> {
        self.work += 6 * self.touched.len();
        let taken = |column: u32| (column, std::mem::take(&mut self.coefficients[column as usize]));
        self.touched.drain(..).map(taken).filter(|term| term.1 != 0).collect()
    }
}
