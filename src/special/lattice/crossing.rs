//! Two crossing lines as a model.

use std::borrow::Cow;

use super::exact::SumSet;
use super::goal::{Goal, REGIONS};
use super::grid::{Cells, Grid};
use super::interval::SumRange;
use super::small;
use super::sweep::{CornerSweep, Sums};
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::explanation::Explanation;
use crate::answer::names::Names;
use crate::answer::outcome::{Finding, Outcome};
use crate::answer::solver::{Model, Pin, Solver};
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};

/// Far beyond any board's sums, and small enough that no sum of targets overflows.
const MOST_TARGET: u64 = 10u64.pow(18);

impl<'a> Model<'a> {
    /// Two lines along the edges of the cells, one falling from the top left to the bottom right
    /// and one rising from the bottom left to the top right. `targets` are the sums wanted in the
    /// regions left of both, below both, right of both and above both.
    ///
    /// A solution's values are, for each row from the top, the number of cells to the left of the
    /// falling line, and then the same for the rising line. The states of the model's only step
    /// are the points at which the lines may cross, named `ROW,COLUMN` from `0,0` at the top left.
    ///
    /// # Errors
    /// If a target is beyond ±10¹⁸. The error names it as `left`, `down`, `right` or `up`.
    /// A grid that outgrew the memory limit while it was read gives that limit's error.
    #[inline(always)]
    pub fn crossing(grid: Cow<'a, Grid>, targets: [i64; 4]) -> Result<Self> {
        if let Some(region) = targets.iter().position(|target| target.unsigned_abs() > MOST_TARGET) {
            let error =
                Error::new(format_args!("the target {} is beyond the limit of ±10^18", targets[region]));
            return Err(error.within(REGIONS[region]));
        }
        if let Cells::Dropped = grid.cells() {
            return Err(dropped(&grid));
        }
        let grid = match grid {
            Cow::Borrowed(grid) => Held::Lent(grid),
            Cow::Owned(grid) => Held::Own(Box::new(grid)),
        };
        Ok(Self(Box::new(Crossing { grid, targets })))
    }
}

#[cold]
fn dropped(grid: &Grid) -> Error {
    let cells = grid.side().pow(2);
    Error::of_kind(Kind::Memory, format_args!("the memory limit was reached ({cells} cells to hold)"))
        .help("raise --max-memory")
}

/// Unlike a `Cow`, it is small.
enum Held<'a> {
    Lent(&'a Grid),
    Own(Box<Grid>),
}

impl std::ops::Deref for Held<'_> {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        match self {
            Self::Lent(grid) => grid,
            Self::Own(grid) => grid,
        }
    }
}

pub(super) struct Crossing<'a> {
    grid: Held<'a>,
    pub targets: [i64; 4],
}

/// Evaluates `$body` with a sweep in the algebra that suits the grid's cells.
macro_rules! with_sweep {
    ($grid:expr, $budget:expr, |$sweep:ident| $body:expr) => {{
        let (side, budget) = ($grid.side(), $budget);
        match $grid.cells() {
            Cells::Unit(cells) => {
                let $sweep = &CornerSweep::<SumRange> { side, cells, budget };
                $body
            }
            Cells::Wide(cells) => {
                let $sweep = &CornerSweep::<SumSet> { side, cells, budget };
                $body
            }
            Cells::Dropped => Err(dropped(&$grid)),
        }
    }};
}

impl Crossing<'_> {
    pub fn side(&self) -> usize {
        self.grid.side()
    }

    #[inline]
    pub fn goal<'g>(&self, kept: [bool; 4], above: &'g [i64]) -> Option<Goal<'g>> {
        Goal::new(self.targets, kept, above)
    }

    #[inline(never)]
    fn decide<S: Sums>(&self, sweep: &CornerSweep<S>, cx: &mut Context) -> Result<Finding> {
        let above = sweep.sums_above();
        if cx.listening() {
            self.trace(sweep, &above, cx)?;
        }
        Ok(match self.goal([true; 4], &above) {
            Some(goal) if sweep.is_possible(&goal, None)? => {
                Finding::Some(if cx.witness { sweep.lines(&goal, None)? } else { None })
            }
            _ => Finding::None(None),
        })
    }
}

impl Names for Crossing<'_> {
    fn steps(&self) -> usize {
        1
    }

    fn states(&self, _: usize) -> usize {
        (self.grid.side() + 1).pow(2)
    }

    fn step_name(&self, _: usize) -> String {
        "crossing points".into()
    }

    fn name(&self, _: usize, state: usize) -> String {
        let width = self.grid.side() + 1;
        format!("{},{}", state / width, state % width)
    }

    fn state(&self, _: usize, name: &str) -> Option<usize> {
        let width = self.grid.side() + 1;
        let number = |text: &str| text.trim().parse::<usize>().ok().filter(|&number| number < width);
        let (row, column) = name.trim().trim_start_matches('(').trim_end_matches(')').split_once(',')?;
        Some(number(row)? * width + number(column)?)
    }
}

impl Solver for Crossing<'_> {
    fn questions(&self) -> &'static [&'static str] {
        &["Solve"]
    }

    fn solve(&mut self, _: Ask, cx: &mut Context) -> Result<Outcome> {
        if let Cells::Unit(cells) = self.grid.cells()
            && self.grid.side() <= small::MOST_SIDE
            && !(cx.witness || cx.listening())
        {
            let possible =
                small::is_possible(crate::base::simd::level(), self.grid.side(), cells, &self.targets);
            return Ok(Outcome::Own(if possible { Finding::Some(None) } else { Finding::None(None) }));
        }
        with_sweep!(self.grid, cx.budget, |sweep| self.decide(sweep, cx)).map(Outcome::Own)
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        let width = self.grid.side() + 1;
        let pin =
            pin.map(|pin| pin.resolve(self)).transpose()?.map(|(_, state)| (state / width, state % width));
        with_sweep!(self.grid, budget, |sweep| self.why(sweep, pin))
    }
}
