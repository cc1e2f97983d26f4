//! The sweep from all four corners at once, generic in how it holds a set of sums.
//!
//! Each corner sees its own mirror image of the board, in which it is the top left. A path from
//! there to the point `depth` rows in and `across` columns over cuts some cells off toward the
//! corner's side wall. The sweep finds every sum that those cells can have.

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::sweep::graph::Weight;
use crate::sweep::semiring::Semiring;

/// A corner of the board. Bit 0 is set on the right, bit 1 at the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Corner(pub usize);

impl Corner {
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    pub fn name(self) -> &'static str {
        ["top left", "top right", "bottom left", "bottom right"][self.0]
    }

    /// The corners of the rising line count their sums negatively. That turns each target into a
    /// difference between two corners, and so the meeting of all four into an intersection.
    pub const fn sign(self) -> i64 {
        [1, -1, -1, 1][self.0]
    }

    /// Turns a row of `0..=last` into a depth from this corner, and back.
    #[inline]
    pub fn depth(self, row: usize, last: usize) -> usize {
        if self.0 & 2 == 0 { row } else { last - row }
    }

    /// Turns a column of `0..=last` into a distance from this corner's side wall, and back.
    #[inline]
    pub fn across(self, column: usize, last: usize) -> usize {
        if self.0 & 1 == 0 { column } else { last - column }
    }
}

/// The sums that each corner has at one depth and distance across.
#[derive(Clone, Debug, PartialEq)]
#[repr(align(32))]
pub(super) struct Quad<S>(pub [S; 4]);

/// The first and last sum of each stretch of consecutive ones, in order.
pub(super) type Stretches = Vec<(i64, i64)>;

/// Joins the stretches that touch or overlap, given them in the order of their first sums.
pub(super) fn join_touching(stretches: &mut Stretches) {
    stretches.dedup_by(|next, last| {
        let touches = next.0 <= last.1 + 1;
        if touches {
            last.1 = last.1.max(next.1);
        }
        touches
    });
}

/// A way to hold a set of sums, which is never empty.
pub(super) trait Sums: Clone {
    /// The semiring in which a sweep carries it, with a cell's value as an arc's cost.
    type Ring: Semiring<Value = Self> + Default;
    type Cell: Copy + Into<i32>;

    /// The largest size of a cell.
    const MOST_CELL: i64;

    /// A sweep of no more points than this keeps them all, and recomputes none.
    const KEPT_POINTS: usize;

    /// The least and the greatest sum.
    fn bounds(&self) -> (i64, i64);

    fn contains(&self, sum: i64) -> bool;

    fn stretches(&self) -> Stretches;

    /// The least number in all of these sets, each moved by its shift.
    fn least_common<'a>(sets: impl Iterator<Item = (&'a Self, i64)> + Clone) -> Option<i64>
    where
        Self: 'a;

    /// Takes a front one row deeper, over these rows of cells as seen from the top and the bottom.
    ///
    /// A path reaches a point either across from its neighbour, which cuts off nothing more, or
    /// from the previous front, which cuts off the new row's cells between it and the wall.
    fn advance(
        rows: [&[Self::Cell]; 2],
        previous: &[Quad<Self>],
        next: &mut [Quad<Self>],
        budget: &Budget,
    ) -> Result<()> {
        advance_in_ring(rows, previous, next, budget)
    }

    /// Whether the four sets meet anywhere on a band's two rows, each with its own shifts.
    fn meet(band: &Band<Self>, shifts: &[[i64; 4]; 2], budget: &Budget) -> Result<bool> {
        let found = band.find(budget, |site| {
            Self::least_common(site.sums.into_iter().zip(shifts[usize::from(site.row != band.depth)]))
        });
        Ok(found?.is_some())
    }
}

pub(super) fn advance_in_ring<S: Sums>(
    rows: [&[S::Cell]; 2],
    previous: &[Quad<S>],
    next: &mut [Quad<S>],
    budget: &Budget,
) -> Result<()> {
    let ring = S::Ring::default();
    for corner in Corner::ALL {
        let (row, mut cut_off) = (rows[corner.depth(0, 1)], 0);
        for at in 0..row.len() {
            cut_off += corner.sign() * i64::from(row[corner.across(at, row.len() - 1)].into());
            let (done, rest) = next.split_at_mut(at + 1);
            let (beside, before) = (&done[at].0[corner.0], &previous[at + 1].0[corner.0]);
            let most_bytes = (ring.bits(beside) + 2 * ring.bits(before)) as usize / 8;
            budget.tick(most_bytes / 16)?;
            budget.reserve(most_bytes)?;
            ring.add_into(&mut rest[0].0[corner.0], beside, before, Weight::costing(cut_off));
        }
    }
    Ok(())
}

/// A board, ready to be swept.
pub(super) struct CornerSweep<'a, S: Sums> {
    pub side: usize,
    pub cells: &'a [S::Cell],
    pub budget: &'a Budget,
}

/// The fronts at `depth` and at `side - depth`. Together they hold all four corners' sums for
/// those two rows of points.
pub(super) struct Band<'a, S> {
    pub depth: usize,
    pub near: &'a [Quad<S>],
    pub far: &'a [Quad<S>],
}

/// A point of the board, with the sums of each corner's paths to it.
pub(super) struct Meeting<'a, S> {
    pub row: usize,
    pub column: usize,
    pub sums: [&'a S; 4],
}

impl<S: Sums> Band<'_, S> {
    #[inline]
    pub fn site(&self, row: usize, column: usize) -> Meeting<'_, S> {
        let side = self.near.len() - 1;
        let sums = Corner::ALL.map(|corner| {
            let front = if corner.depth(row, side) == self.depth { self.near } else { self.far };
            &front[corner.across(column, side)].0[corner.0]
        });
        Meeting { row, column, sums }
    }

    /// Visits the band's points until `visit` finds something.
    #[inline]
    pub fn find<T>(
        &self,
        budget: &Budget,
        mut visit: impl FnMut(Meeting<S>) -> Option<T>,
    ) -> Result<Option<T>> {
        let side = self.near.len() - 1;
        let rows = [self.depth, side - self.depth];
        for &row in &rows[..if rows[0] == rows[1] { 1 } else { 2 }] {
            budget.tick(4 * side)?;
            if let Some(found) = (0..=side).find_map(|column| visit(self.site(row, column))) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

impl<S: Sums> CornerSweep<'_, S> {
    #[inline]
    pub fn row(&self, row: usize) -> &[S::Cell] {
        &self.cells[row * self.side..][..self.side]
    }

    /// The sum of the cells above each row of points.
    pub fn sums_above(&self) -> Vec<i64> {
        // Narrow sums vectorise better, and this many of the largest cells fit in one.
        const NARROW: usize = 2048;
        let sum = |cells: &[S::Cell]| i64::from(cells.iter().map(|&cell| cell.into()).sum::<i32>());
        let mut above = vec![0; self.side + 1];
        for row in 0..self.side {
            above[row + 1] = above[row] + self.row(row).chunks(NARROW).map(sum).sum::<i64>();
        }
        above
    }

    /// Computes the front at `depth` from the one before.
    #[inline]
    fn advance(&self, depth: usize, previous: &[Quad<S>], next: &mut [Quad<S>]) -> Result<()> {
        self.budget.reached(depth, "row swept");
        S::advance([self.row(depth - 1), self.row(self.side - depth)], previous, next, self.budget)
    }

    /// Visits every band, from the middle of the board outward, until `visit` finds something.
    #[inline]
    pub fn bands<T>(&self, mut visit: impl FnMut(&Band<S>) -> Result<Option<T>>) -> Result<Option<T>> {
        let middle = self.side / 2;
        self.rewind(middle, 2, |depth, near, spare| {
            // The far front goes on forward, in two buffers by turns, while the near one goes back.
            let (even, odd) = spare.split_at_mut(near.len());
            let (previous, next) = if depth % 2 == 0 { (&*odd, even) } else { (&*even, odd) };
            if depth == self.side - depth {
                next.clone_from_slice(near);
            } else {
                self.advance(self.side - depth, if depth == middle { near } else { previous }, next)?;
            }
            visit(&Band { depth, near, far: next })
        })
    }

    /// Visits the fronts from depth `deepest` back to 0, until `visit` finds something. It is lent
    /// room for `spare` more fronts.
    ///
    /// Only the first front of each block is stored, and a block is recomputed from it when its
    /// turn comes. That takes twice the time, and the square root of the memory.
    #[inline]
    pub fn rewind<T>(
        &self,
        deepest: usize,
        spare: usize,
        mut visit: impl FnMut(usize, &[Quad<S>], &mut [Quad<S>]) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (width, fronts) = (self.side + 1, deepest + 1);
        let (stride, last_block) = match fronts * width <= S::KEPT_POINTS {
            true => (fronts, 0),
            false => (fronts.isqrt() + 1, deepest / (fronts.isqrt() + 1)),
        };
        let points = (spare + last_block + stride) * width;
        self.budget.reserve(points * size_of::<Quad<S>>())?;
        let mut room = vec![Quad(std::array::from_fn(|_| S::Ring::default().one())); points];
        let (spare, stack) = room.split_at_mut(spare * width);

        // The fronts form a stack: the first of each earlier block, and then the current block.
        for block in 0..last_block {
            self.leap(block * stride, stride, &mut stack[block * width..])?;
        }
        for block in (0..=last_block).rev() {
            let (first, stack) = (block * stride, &mut stack[block * width..]);
            let count = stride.min(fronts - first);
            for offset in 1..count {
                let (previous, next) = stack[(offset - 1) * width..].split_at_mut(width);
                self.advance(first + offset, previous, &mut next[..width])?;
            }
            for offset in (0..count).rev() {
                if let Some(found) = visit(first + offset, &stack[offset * width..][..width], spare)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    /// Takes the first of three fronts, which is at `depth`, `rows` deeper and into the second.
    fn leap(&self, depth: usize, rows: usize, fronts: &mut [Quad<S>]) -> Result<()> {
        let (start, rest) = fronts.split_at_mut(self.side + 1);
        let (second, third) = rest[..2 * start.len()].split_at_mut(start.len());
        let (mut next, mut previous) = if rows % 2 == 1 { (second, third) } else { (third, second) };
        for row in 1..=rows {
            self.advance(depth + row, if row == 1 { start } else { previous }, next)?;
            std::mem::swap(&mut previous, &mut next);
        }
        Ok(())
    }
}
