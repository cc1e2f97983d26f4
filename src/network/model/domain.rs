//! Sets of integers.

use smallvec::SmallVec;

use crate::base::set::low_bits;

/// A set of integers, as intervals that are in rising order and do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Domain(SmallVec<[(i64, i64); 1]>);

impl Domain {
    pub fn range(low: i64, high: i64) -> Self {
        if low <= high { Self(SmallVec::from_buf([(low, high)])) } else { Self::default() }
    }

    /// The union of any intervals, each its least and its greatest value.
    pub fn of_intervals(intervals: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut intervals = SmallVec::<[_; 1]>::from_iter(intervals.into_iter().filter(|it| it.0 <= it.1));
        intervals.sort_unstable();
        intervals.dedup_by(|next: &mut (i64, i64), kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        intervals.shrink_to_fit();
        Self(intervals)
    }

    pub fn of_values(values: impl IntoIterator<Item = i64>) -> Self {
        Self::of_intervals(values.into_iter().map(|value| (value, value)))
    }

    pub fn intervals(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub fn values(&self) -> impl Iterator<Item = i64> + Clone {
        self.0.iter().flat_map(|&(low, high)| low..=high)
    }

    /// The intervals that are missing between the least and the greatest value.
    pub fn gaps(&self) -> impl Iterator<Item = (i64, i64)> {
        self.0.windows(2).map(|pair| (pair[0].1 + 1, pair[1].0 - 1))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The least and the greatest value. Both are 0 for the empty set.
    #[inline]
    pub fn bounds(&self) -> (i64, i64) {
        self.0.first().zip(self.0.last()).map_or((0, 0), |(first, last)| (first.0, last.1))
    }

    pub fn size(&self) -> u128 {
        self.0.iter().map(|&(low, high)| u128::from(high.abs_diff(low)) + 1).sum()
    }

    /// The value that has so many below it.
    pub fn nth(&self, mut below: u64) -> Option<i64> {
        self.0.iter().find_map(|&(low, high)| {
            let value = (below <= high.abs_diff(low)).then(|| low.wrapping_add_unsigned(below));
            below = below.wrapping_sub(high.abs_diff(low)).wrapping_sub(1);
            value
        })
    }

    fn intervals_from(&self, value: i64) -> &[(i64, i64)] {
        &self.0[self.0.partition_point(|interval| interval.1 < value)..]
    }

    /// The least value that is at least this one.
    pub fn ceiling(&self, value: i64) -> Option<i64> {
        self.intervals_from(value).first().map(|interval| interval.0.max(value))
    }

    pub fn contains(&self, value: i64) -> bool {
        self.ceiling(value) == Some(value)
    }

    /// A bit for each of the 64 values from `first` on that is in the set.
    pub fn window(&self, first: i64) -> u64 {
        let count = |end: i64| (i128::from(end) - i128::from(first) + 1).clamp(0, 64) as usize;
        let near = self.intervals_from(first).iter().take_while(|it| it.0 <= first.saturating_add(63));
        near.fold(0, |bits, &(low, high)| {
            bits | low_bits(count(high)) & !low_bits(count(low).saturating_sub(1))
        })
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let overlaps = |&(low, high): &(i64, i64)| {
            let near = other.intervals_from(low).iter().take_while(move |it| it.0 <= high);
            near.map(move |it| (it.0.max(low), it.1.min(high)))
        };
        Self(self.0.iter().flat_map(overlaps).collect())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::of_intervals(self.0.iter().chain(&other.0).copied())
    }

    /// All other 64-bit integers.
    pub fn complement(&self) -> Self {
        let (low, high) = self.bounds();
        let below = low.checked_sub(1).map(|end| (i64::MIN, end));
        let above = high.checked_add(1).map(|start| (start, i64::MAX));
        match self.is_empty() {
            true => Self::range(i64::MIN, i64::MAX),
            false => Self(below.into_iter().chain(self.gaps()).chain(above).collect()),
        }
    }
}
