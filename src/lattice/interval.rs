//! Sums as intervals, for boards of -1, 0 and 1.
//!
//! Moving a path over one cell changes its sum by at most 1, so no sum between the least and the
//! greatest is missed. An interval is held as `[low, -high]`. A union is then a minimum and an
//! intersection a maximum in both halves, and the four corners fill one vector of eight lanes.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i32x8, u64x4};

use super::sweep::{Band, Corner, Point, Sums};
use crate::budget::Budget;
use crate::error::Result;
use crate::simd::level;

/// No sum or gap here is more than five times the number of cells, which fits at the largest side.
pub(super) type Interval = [i32; 2];

/// What four cells add to the lanes, indexed by the low two bits of each corner's cell.
static STEPS: [Point<Interval>; 256] = {
    let mut steps = [const { Point([[0; 2]; 4]) }; 256];
    let mut index = 0;
    while index < 256 * 4 {
        let (code, corner) = (index / 4, index % 4);
        let step = [0, 1, 0, -1][code >> (2 * corner) & 3] * Corner(corner).sign() as i32;
        steps[code].0[corner] = [step, -step];
        index += 1;
    }
    steps
};

impl Sums for Interval {
    type Cell = i8;

    const MOST_CELL: i64 = 1;
    const KEPT_POINTS: usize = 1 << 15;

    #[inline]
    fn zero() -> Self {
        [0, 0]
    }

    #[inline]
    fn bounds(&self) -> (i64, i64) {
        (self[0].into(), -i64::from(self[1]))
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
        previous: &[Point<Self>],
        next: &mut [Point<Self>],
        budget: &Budget,
    ) -> Result<()> {
        dispatch!(level(), simd => advance(simd, rows, previous, next));
        budget.tick(next.len())
    }

    #[inline]
    fn meet(band: &Band<Self>, shifts: [[i64; 4]; 2], _: &Budget) -> Result<bool> {
        Ok(dispatch!(level(), simd => meet(simd, band, shifts)))
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, point: &Point<Interval>) -> i32x8<S> {
    i32x8::from_slice(simd, point.0.as_flattened())
}

#[inline(always)]
fn advance<S: Simd>(
    simd: S,
    [top, bottom]: [&[i8]; 2],
    previous: &[Point<Interval>],
    next: &mut [Point<Interval>],
) {
    const RUN: usize = 32;
    let side = top.len();
    let (bottom, previous, next) = (&bottom[..side], &previous[1..=side], &mut next[1..=side]);
    // At the wall nothing is cut off, so a front's first point stays 0.
    let (mut cut_off, mut sums) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
    let mut step = |code: u8, previous: &Point<Interval>, next: &mut Point<Interval>| {
        cut_off += load(simd, &STEPS[usize::from(code)]);
        sums = sums.min(load(simd, previous) + cut_off);
        sums.store_slice(next.0.as_flattened_mut());
    };
    let code = |cells: [i8; 4]| cells.iter().rev().fold(0, |code, &cell| code << 2 | cell as u8 & 3);

    let whole = side - side % RUN;
    for start in (0..whole).step_by(RUN) {
        let [top_left, bottom_left] = [top, bottom].map(|row| &row[start..][..RUN]);
        let [top_right, bottom_right] = [top, bottom].map(|row| &row[side - start - RUN..][..RUN]);
        let codes: [u8; RUN] = std::array::from_fn(|at| {
            code([top_left[at], top_right[RUN - 1 - at], bottom_left[at], bottom_right[RUN - 1 - at]])
        });
        for ((code, previous), next) in
            codes.into_iter().zip(&previous[start..][..RUN]).zip(&mut next[start..][..RUN])
        {
            step(code, previous, next);
        }
    }
    for at in whole..side {
        step(
            code([top[at], top[side - 1 - at], bottom[at], bottom[side - 1 - at]]),
            &previous[at],
            &mut next[at],
        );
    }
}

/// Tests a point and its three mirror images at once: lane pair `c` gathers the four intervals of
/// the point that corner `c` sees at this depth and distance across.
#[inline(always)]
fn meet<S: Simd>(simd: S, band: &Band<Interval>, [upper, lower]: [[i64; 4]; 2]) -> bool {
    let lanes = |shifts: [i64; 4]| load(simd, &Point(shifts.map(|shift| [shift as i32, -shift as i32])));
    let near_shift = lanes([upper[0], upper[1], lower[2], lower[3]]);
    let far_shift = lanes([lower[0], lower[1], upper[2], upper[3]]);
    let side = band.near.len() - 1;
    let left_and_right = |front: &[Point<Interval>], at: usize, shift: i32x8<S>| {
        let mirrored = load(simd, &front[side - at]) + shift;
        (load(simd, &front[at]) + shift).max(mirrored.slide_within_blocks::<2>(mirrored))
    };
    let mut least_gap = i32x8::splat(simd, 1);
    for at in 0..=side / 2 {
        let far = left_and_right(band.far, at, far_shift);
        let all = left_and_right(band.near, at, near_shift).max(far.slide::<4>(far));
        least_gap = least_gap.min(all + (all.bitcast::<u64x4<S>>() >> 32).bitcast::<i32x8<S>>());
    }
    // The even lanes hold `low - high`.
    least_gap.simd_le(0).to_bitmask() & 0b0101_0101 != 0
}

#[cfg(test)]
mod tests {
    use super::super::exact::Exact;
    use super::*;
    use crate::Random;

    fn zeros<S: Sums>(side: usize) -> Vec<Point<S>> {
        vec![Point(std::array::from_fn(|_| S::zero())); side + 1]
    }

    #[test]
    fn every_vector_level_equals_the_scalar_sweep_of_exact_sets() -> Result<()> {
        let (mut random, budget, mut met) = (Random::new(1), Budget::default(), 0);
        for side in (1..=12).chain([31, 32, 33, 70]) {
            let (mut intervals, mut exact) = (zeros::<Interval>(side), zeros::<Exact>(side));
            for _ in 0..12 {
                let rows =
                    [(); 2].map(|()| (0..side).map(|_| random.range(-1..=1) as i8).collect::<Vec<_>>());
                let wide = rows.clone().map(|row| row.into_iter().map(i32::from).collect::<Vec<_>>());
                let shifts = [(); 2].map(|()| [(); 4].map(|()| random.range(-(side as i64)..=side as i64)));
                let (mut next, mut next_exact) = (zeros(side), zeros(side));
                Exact::advance([&wide[0], &wide[1]], &exact, &mut next_exact, &budget)?;
                let meets = Exact::meet(&Band { depth: 0, near: &exact, far: &next_exact }, shifts, &budget)?;
                met += usize::from(meets);

                for level in crate::simd::levels() {
                    dispatch!(level, simd => advance(simd, [&rows[0], &rows[1]], &intervals, &mut next));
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
