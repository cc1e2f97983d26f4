//! Sums as intervals, for boards of -1, 0 and 1.
//!
//! Moving a path over one cell changes its sum by at most 1, so no sum between the least and the
//! greatest is missed. An interval is held as `[low, -high]`. A union is then a minimum and an
//! intersection a maximum in both halves, and the four corners fill one vector of eight lanes.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i8x32, i32x8, u8x32, u64x4};

use super::sweep::{Band, Corner, Quad, Stretches, Sums};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::simd::level;
use crate::sweep::graph::Weight;
use crate::sweep::semiring::Semiring;

/// The least and the greatest of some sums. None is over five times the number of cells, which fits in 32 bits.
pub(super) type SumRange = [i32; 2];

/// The columns whose steps are looked up together.
const RUN: usize = 32;

/// What four cells add to the lanes, indexed by the low two bits of each corner's cell.
static STEPS: [Quad<SumRange>; 256] = {
    let mut steps = [const { Quad([[0; 2]; 4]) }; 256];
    let mut index = 0;
    while index < 256 * 4 {
        let (code, corner) = (index / 4, index % 4);
        let step = [0, 1, 0, -1][code >> (2 * corner) & 3] * Corner(corner).sign() as i32;
        steps[code].0[corner] = [step, -step];
        index += 1;
    }
    steps
};

/// Intervals under their hull and under the sum of their ends.
#[derive(Clone, Copy, Default)]
pub(super) struct SumRanges;

impl Semiring for SumRanges {
    type Value = SumRange;

    #[inline]
    fn one(self) -> SumRange {
        [0, 0]
    }

    fn extended(self, range: &SumRange, weight: Weight) -> SumRange {
        [range[0] + weight.cost as i32, range[1] - weight.cost as i32]
    }

    fn add(self, total: &mut SumRange, range: &SumRange, weight: Weight) {
        let range = self.extended(range, weight);
        *total = [total[0].min(range[0]), total[1].min(range[1])];
    }

    fn times(self, first: &SumRange, then: &SumRange, _: &Budget) -> Result<SumRange> {
        Ok([first[0] + then[0], first[1] + then[1]])
    }
}

impl Sums for SumRange {
    type Ring = SumRanges;
    type Cell = i8;

    const MOST_CELL: i64 = 1;
    const KEPT_POINTS: usize = 1 << 15;

    #[inline]
    fn bounds(&self) -> (i64, i64) {
        (self[0].into(), -i64::from(self[1]))
    }

    fn stretches(&self) -> Stretches {
        vec![self.bounds()]
    }

    #[inline]
    fn contains(&self, sum: i64) -> bool {
        let (low, high) = self.bounds();
        (low..=high).contains(&sum)
    }

    #[inline]
    fn least_common<'a>(sets: impl Iterator<Item = (&'a Self, i64)> + Clone) -> Option<i64> {
        let (low, high) = super::goal::overlap(sets);
        (low <= high).then_some(low)
    }

    #[inline]
    fn advance(
        rows: [&[i8]; 2],
        previous: &[Quad<Self>],
        next: &mut [Quad<Self>],
        budget: &Budget,
    ) -> Result<()> {
        dispatch!(level(), simd => advance(simd, rows, previous, next));
        budget.tick(next.len())
    }

    #[inline]
    fn meet(band: &Band<Self>, shifts: &[[i64; 4]; 2], _: &Budget) -> Result<bool> {
        Ok(dispatch!(level(), simd => meet(simd, band, shifts)))
    }
}

// What follows has no closures, which would be compiled without the vector instructions.

#[inline(always)]
fn load<S: Simd>(simd: S, point: &Quad<SumRange>) -> i32x8<S> {
    i32x8::from_slice(simd, point.0.as_flattened())
}

/// A walk from the four walls along a row of points.
pub(super) struct Walk<S: Simd> {
    /// The cells passed so far.
    cut_off: i32x8<S>,
    sums: i32x8<S>,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { cut_off: i32x8::splat(simd, 0), sums: i32x8::splat(simd, 0) }
    }

    /// The sum of the cells passed from the top left.
    #[inline(always)]
    pub fn top_row_sum(&self) -> i64 {
        self.cut_off[0].into()
    }

    /// Passes the four cells of an index into [`STEPS`].
    #[inline(always)]
    pub fn step(&mut self, simd: S, code: u8, previous: &Quad<SumRange>, next: &mut Quad<SumRange>) {
        self.cut_off += load(simd, &STEPS[usize::from(code)]);
        self.sums = self.sums.min(load(simd, previous) + self.cut_off);
        self.sums.store_slice(next.0.as_flattened_mut());
    }
}

/// The part of an index into [`STEPS`] that the left corners give, for a run of columns.
#[inline(always)]
fn left_codes<S: Simd>(simd: S, [top, bottom]: [&[i8]; 2], start: usize) -> u8x32<S> {
    let top: u8x32<S> = i8x32::from_slice(simd, &top[start..][..RUN]).bitcast();
    let bottom: u8x32<S> = i8x32::from_slice(simd, &bottom[start..][..RUN]).bitcast();
    (top & 3) | (bottom & 3) << 4
}

#[inline(always)]
fn advance<S: Simd>(simd: S, rows: [&[i8]; 2], previous: &[Quad<SumRange>], next: &mut [Quad<SumRange>]) {
    let side = rows[0].len();
    // At the wall nothing is cut off, so a front's first point stays 0.
    let (previous, next) = (&previous[1..][..side], &mut next[1..][..side]);
    let mut walk = Walk::new(simd);
    for start in (0..side - side % RUN).step_by(RUN) {
        let codes = left_codes(simd, rows, start) | left_codes(simd, rows, side - start - RUN).reverse() << 2;
        let (previous, next) = (&previous[start..][..RUN], &mut next[start..][..RUN]);
        for at in 0..RUN {
            walk.step(simd, codes[at], &previous[at], &mut next[at]);
        }
    }
    let (top, bottom) = (rows[0], &rows[1][..side]);
    for at in side - side % RUN..side {
        let mirrored = side - 1 - at;
        let code = top[at] & 3 | (top[mirrored] & 3) << 2 | (bottom[at] & 3) << 4 | bottom[mirrored] << 6;
        walk.step(simd, code as u8, &previous[at], &mut next[at]);
    }
}

/// The shifts for a front whose top corners are on one row of points and bottom corners on another.
#[inline(always)]
pub(super) fn shift_lanes<S: Simd>(simd: S, top: &[i64; 4], bottom: &[i64; 4]) -> i32x8<S> {
    let [a, b, c, d] = [top[0] as i32, top[1] as i32, bottom[2] as i32, bottom[3] as i32];
    i32x8::load_array(simd, [a, a, b, b, c, c, d, d]) * i32x8::load_array(simd, [1, -1, 1, -1, 1, -1, 1, -1])
}

/// Intersects each corner's interval with that of the corner across from it, for the same point.
#[inline(always)]
fn across<S: Simd>(simd: S, front: &[Quad<SumRange>], at: usize, shift: i32x8<S>) -> i32x8<S> {
    let mirrored = load(simd, &front[front.len() - 1 - at]) + shift;
    (load(simd, &front[at]) + shift).max(mirrored.slide_within_blocks::<2>(mirrored))
}

#[inline(always)]
fn meet<S: Simd>(simd: S, band: &Band<SumRange>, [upper, lower]: &[[i64; 4]; 2]) -> bool {
    any_closed(least_gaps(simd, band, shift_lanes(simd, upper, lower), shift_lanes(simd, lower, upper)))
}

/// Whether some gap from [`least_gaps`] is no gap. The even lanes hold `low - high`.
#[inline(always)]
pub(super) fn any_closed<S: Simd>(gaps: i32x8<S>) -> bool {
    gaps.simd_le(0).to_bitmask() & 0b0101_0101 != 0
}

/// Tests a point and its three mirror images at once: lane pair `c` gathers the four intervals of
/// the point that corner `c` sees at this depth and distance across.
#[inline(always)]
pub(super) fn least_gaps<S: Simd>(
    simd: S,
    band: &Band<SumRange>,
    near_shift: i32x8<S>,
    far_shift: i32x8<S>,
) -> i32x8<S> {
    let (near, far) = (band.near, &band.far[..band.near.len()]);
    let mut least_gap = i32x8::splat(simd, 1);
    for at in 0..near.len().div_ceil(2) {
        let (top, bottom) = across(simd, far, at, far_shift).split();
        let all = across(simd, near, at, near_shift).max(bottom.combine(top));
        least_gap = least_gap.min(all + (all.bitcast::<u64x4<S>>() >> 32).bitcast::<i32x8<S>>());
    }
    least_gap
}

#[cfg(test)]
mod tests {
    use super::super::exact::SumSet;
    use super::*;
    use crate::base::Random;

    fn zeros<S: Sums>(side: usize) -> Vec<Quad<S>> {
        vec![Quad(std::array::from_fn(|_| S::Ring::default().one())); side + 1]
    }

    #[test]
    fn every_vector_level_equals_the_scalar_sweep_of_exact_sets() -> Result<()> {
        let (mut random, budget, mut met) = (Random::new(1), Budget::default(), 0);
        for side in (1..=12).chain([31, 32, 33, 70]) {
            let (mut intervals, mut exact) = (zeros::<SumRange>(side), zeros::<SumSet>(side));
            for _ in 0..12 {
                let rows =
                    [(); 2].map(|()| (0..side).map(|_| random.range(-1..=1) as i8).collect::<Vec<_>>());
                let wide = rows.clone().map(|row| row.into_iter().map(i32::from).collect::<Vec<_>>());
                let shifts = &[(); 2].map(|()| [(); 4].map(|()| random.range(-(side as i64)..=side as i64)));
                let (mut next, mut next_exact) = (zeros(side), zeros(side));
                SumSet::advance([&wide[0], &wide[1]], &exact, &mut next_exact, &budget)?;
                let meets =
                    SumSet::meet(&Band { depth: 0, near: &exact, far: &next_exact }, shifts, &budget)?;
                met += usize::from(meets);

                for level in crate::base::simd::levels() {
                    dispatch!(level, simd => advance(simd, [&rows[0], &rows[1]], &intervals, &mut next));
                    let mut general = zeros(side);
                    super::super::sweep::advance_in_ring(
                        [&rows[0], &rows[1]],
                        &intervals,
                        &mut general,
                        &budget,
                    )?;
                    assert_eq!(next, general);
                    for (interval, set) in
                        next.iter().flat_map(|it| &it.0).zip(next_exact.iter().flat_map(|it| &it.0))
                    {
                        let (low, high) = interval.bounds();
                        assert_eq!((low, high), set.bounds());
                        assert!((low..=high).all(|sum| set.contains(sum)));
                    }
                    let band = Band { depth: 0, near: &intervals, far: &next };
                    assert_eq!(dispatch!(level, simd => meet(simd, &band, shifts)), meets);
                }
                (intervals, exact) = (next, next_exact);
            }
        }
        assert!((20..170).contains(&met), "both answers are tested: {met}");
        Ok(())
    }
}
