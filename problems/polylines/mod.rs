//! Division with Polylines (AMPPZ 2025): can two lines cut a board into four regions with given sums?

mod board;
mod draw;
mod generate;
mod lines;

use std::borrow::Cow;
use std::ops::RangeInclusive;

use engine::{
    Bounds, Budget, Claim, Draft, Error, Figure, Framing, Generator, Grid, Input, Inspect, Model, Problem,
    Result, Solution, Style, Verdict,
};
use serde::Deserialize;
use serde_json::{Value, json};

use board::Board;
use lines::{Lines, REGIONS};

/// The plugin.
pub struct Polylines {
    values: RangeInclusive<i64>,
}

/// The settings of a spec.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    values: (i64, i64),
}

impl Default for Rules {
    fn default() -> Self {
        Self { values: (-1, 1) }
    }
}

/// A board, and the sum wanted in each region.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// The cells.
    pub board: Board,
    left: i64,
    down: i64,
    right: i64,
    up: i64,
}

impl Case {
    fn new(board: Board, [left, down, right, up]: [i64; 4]) -> Self {
        Self { board, left, down, right, up }
    }

    /// Left, down, right and up.
    pub fn targets(&self) -> [i64; 4] {
        [self.left, self.down, self.right, self.up]
    }
}

impl Problem for Polylines {
    const NAME: &'static str = "polylines";
    const ABOUT: &'static str = include_str!("about.txt");
    const EXAMPLE: &'static str = include_str!("../../specs/polylines.ron");
    const FRAMING: Framing = Framing::Counted;

    type Rules = Rules;
    type Case = Case;

    fn new(Rules { values: (low, high) }: Rules) -> Result<Self> {
        let most = Grid::MOST_VALUE;
        let error = if low > high {
            Error::new(format_args!("the least value {low} is above the greatest, {high}"))
                .help(format_args!("write `({high}, {low})`"))
        } else if low < -most || high > most {
            Error::new(format_args!("the values go beyond the limit of -{most} to {most}"))
        } else {
            return Ok(Self { values: low..=high });
        };
        Err(error.within("values"))
    }

    #[inline]
    fn model<'a>(&'a self, case: &'a Case, _: &'a Budget) -> Result<Model<'a>> {
        match &case.board {
            Board::Read(grid) => Model::crossing(Cow::Borrowed(grid), case.targets()),
            Board::Written(rows) => {
                let grid =
                    Grid::new(rows, self.values.clone()).map_err(|error| hint(error).within("board"))?;
                Model::crossing(Cow::Owned(grid), case.targets())
            }
        }
    }

    #[inline]
    fn read(&self, input: &mut Input) -> Result<Option<Case>> {
        let side = input.int("the board's size", 1..=i64::MAX)?;
        if side > Grid::MOST_SIDE as i64 {
            return Err(Error::new(format_args!(
                "the board's size {side} is above the limit of {}",
                Grid::MOST_SIDE
            ))
            .help("use a smaller board, or look for a missing or extra item before this one"));
        }
        let mut targets = [0; 4];
        for (target, what) in targets.iter_mut().zip(["the sum L", "the sum D", "the sum R", "the sum U"]) {
            *target = input.int(what, i64::MIN..=i64::MAX)?;
        }
        let grid = Grid::read(input, side as usize, self.values.clone()).map_err(hint)?;
        Ok(Some(Case::new(Board::Read(grid), targets)))
    }

    fn check_strict(&self, case: &Case, bounds: &mut Bounds) -> Result<()> {
        let side = case.board.side();
        let area = (side * side) as i64;
        bounds.total("the number of cases", 1, 100_000)?;
        bounds.each("the board's size", side, 1..=2000).map_err(|error| error.within("board"))?;
        bounds.total("the number of cells in all cases", area as u64, 4_000_000)?;
        for (region, target) in REGIONS.into_iter().zip(case.targets()) {
            let what = format!("the target `{region}`");
            bounds.each(&what, target, -area..=area).map_err(|error| error.within(region))?;
        }
        let mut total = 0;
        for (row, column) in (0..side).flat_map(|row| (0..side).map(move |column| (row, column))) {
            let cell = case.board.cell(row, column);
            bounds
                .each("a cell", cell, -1..=1)
                .map_err(|error| error.within(column).within(row).within("board"))?;
            total += cell;
        }
        let sum: i64 = case.targets().iter().sum();
        if sum != total {
            return Err(Error::new(format_args!("the targets add up to {sum}, but the board to {total}"))
                .help("the contest promises that they are equal; without --strict the answer is NIE"));
        }
        Ok(())
    }

    fn show(&self, case: &Case, solution: Solution, style: Style) -> String {
        let lines = Lines::from(solution);
        let [falling, rising] = lines.words();
        let words = format!("falling {falling}\nrising  {rising}");
        if style.terminal { words + &draw::terminal(&case.board, &lines, style.color) } else { words }
    }

    fn witness(&self, _: &Case, solution: Solution) -> Value {
        let [falling, rising] = Lines::from(solution).words();
        json!({ "falling": falling, "rising": rising })
    }

    fn verify(&self, case: &Case, claim: &Claim) -> Result<()> {
        let words: [String; 2] = [claim.field("falling")?, claim.field("rising")?];
        let sums = Lines::parse(&words, case.board.side())?.sums(&case.board, claim.budget())?;
        match REGIONS.into_iter().zip(sums).zip(case.targets()).find(|((_, sum), target)| sum != target) {
            Some(((region, sum), target)) => {
                Err(Error::new(format_args!("the region `{region}` adds up to {sum}, not {target}")))
            }
            None => Ok(()),
        }
    }

    #[inline]
    fn write_verdict(&self, _: &Case, verdict: Verdict, out: &mut String) {
        let [no, yes] =
            if verdict.style().pretty { ["no (NIE)\n", "yes (TAK)\n"] } else { ["NIE\n", "TAK\n"] };
        out.push_str(if verdict.is_possible() { yes } else { no });
    }

    fn verdict_json(&self, _: &Case, verdict: Verdict) -> Value {
        json!({ "possible": verdict.is_possible() })
    }

    fn draw(&self, case: &Case, solution: Option<Solution>) -> Vec<Figure> {
        draw::figures(case, solution.map(Lines::from).as_ref())
    }

    fn generate(&self, generator: &mut Generator) -> Result<Vec<Draft>> {
        generate::edge_pair(self, generator)
    }

    fn inspect(&self) -> &dyn Inspect<Case> {
        self
    }
}

impl Inspect<Case> for Polylines {
    fn question(&self, case: &Case) -> Option<String> {
        let Case { left, down, right, up, .. } = case;
        Some(format!(
            "can two lines cut the board into the sums {left} (left), {down} (down), {right} (right) and {up} (up)?"
        ))
    }
}

/// Names the rule that lets a board hold other cells.
#[cold]
fn hint(error: Error) -> Error {
    match error.message().starts_with("a cell must be") {
        true => error.help("correct the cell, or allow it with a rule such as `rules: (values: (-9, 9))`"),
        false => error,
    }
}
