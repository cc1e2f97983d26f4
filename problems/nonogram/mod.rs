//! Nonograms: fill a grid so that every row and column shows the runs that its clue lists.

mod case;
mod clue;
mod draw;
mod formats;
mod generate;
mod model;
mod palette;
mod puzzle;
mod reveal;

use engine::{
    Budget, Claim, Draft, Error, Figure, Framing, Generator, Input, Inspect, Look, Model, Problem, Puzzles,
    Result, Solution, Style, Verdict,
};
use serde_json::{Value, json};

use palette::{FILLED, OPEN};
pub use puzzle::Puzzle;

/// The plugin. It has no rules.
pub struct Nonogram;

impl Problem for Nonogram {
    const NAME: &'static str = "nonogram";
    const ABOUT: &'static str = "\
Fills a grid from the lengths of the runs in each row and column, and says whether that is the only way.

A case:
  rows      a clue for each row, from the top: its runs from left to right, such as [2, 1], or [].
            A run with a colour is a string, as in [\"2r\", 1]; runs of different colours may touch
  columns   a clue for each column, from the left: its runs from top to bottom
  picture   the rows of a picture, such as [\"#.r\", \"##.\"], whose clues stand in for those two
  given     the rows of the cells that are revealed, with ? for the others, such as [\"??r\", \"???\"]
  colors    how the colours are drawn, such as {\"r\": \"#d02020\", \"g\": \"green\"}

Native input is .non, .nin, .cwd, .mk, Olšák's .g, webpbn's XML, or a picture as PNG, PBM or text.
Steps are the cells, row by row, and their states are . and #, or the colours' characters.

`engine explain` solves one line by line, `engine report -o FILE.svg` prints it, and `engine generate --from PICTURE`
makes one with only that solution.";
    const EXAMPLE: &'static str = include_str!("../../specs/nonogram.ron");
    const FRAMING: Framing = Framing::Open { between: "====\n", end: "" };
    const EXTENSION: Option<&'static str> = Some("non");
    const OTHER_EXTENSIONS: &'static [&'static str] =
        &["nonpack", "nin", "cwd", "mk", "g", "xml", "pbn", "pbm", "png"];
    const SPACED: bool = true;

    type Rules = ();
    type Case = Puzzle;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, puzzle: &'a Puzzle, budget: &'a Budget) -> Result<Model<'a>> {
        Model::network(model::network(puzzle, budget)?)
    }

    fn read(&self, input: &mut Input) -> Result<Option<Puzzle>> {
        formats::read(input)
    }

    fn show(&self, puzzle: &Puzzle, solution: Solution, _: Style) -> String {
        grid(puzzle, solution).join("\n")
    }

    fn witness(&self, puzzle: &Puzzle, solution: Solution) -> Value {
        json!({ "grid": grid(puzzle, solution) })
    }

    fn verify(&self, puzzle: &Puzzle, claim: &Claim) -> Result<()> {
        puzzle.verify(&claim.field::<Vec<String>>("grid")?)
    }

    fn verdict_json(&self, puzzle: &Puzzle, verdict: Verdict) -> Value {
        let mut answer = json!({ "solutions": verdict.solutions() });
        if let Some(solution) = verdict.solution() {
            answer["grid"] = grid(puzzle, solution).into();
            let marks = puzzle.marks();
            if marks[1..] != [FILLED] {
                let shades = puzzle.shades().into_iter().map(|rgb| format!("#{rgb:06x}"));
                answer["colors"] = marks.iter().map(char::to_string).zip(shades).collect();
            }
        }
        if let Some((first, second)) = verdict.solution().zip(verdict.other()) {
            let same = first.values().iter().zip(second.values()).take_while(|(a, b)| a == b).count();
            let (row, column) = puzzle.position(same);
            answer["differs"] = json!({ "row": row, "column": column });
        }
        if let Some(reason) = verdict.reason() {
            answer["reason"] = reason.into();
        }
        answer
    }

    fn picture(&self, puzzle: &Puzzle, _: Option<Solution>) -> Vec<Figure> {
        draw::printed(puzzle)
    }

    fn draw(&self, puzzle: &Puzzle, _: Option<Solution>) -> Vec<Figure> {
        vec![draw::passes(puzzle)]
    }

    fn generate(&self, generator: &mut Generator) -> Result<Vec<Draft>> {
        Ok(vec![draft(&generate::puzzle(generator)?)])
    }

    fn puzzles(&self) -> &dyn Puzzles<Puzzle> {
        self
    }

    fn inspect(&self) -> &dyn Inspect<Puzzle> {
        self
    }
}

impl Inspect<Puzzle> for Nonogram {
    fn case_warnings(&self, puzzle: &Puzzle) -> Vec<Error> {
        puzzle.warnings.clone()
    }
}

impl Puzzles<Puzzle> for Nonogram {
    fn candidate_grid(&self, puzzle: &Puzzle, looks: &[Look]) -> Option<String> {
        let marks = puzzle.marks();
        let mark = |look: &Look| match Vec::from_iter(look.states().iter())[..] {
            [only] => marks[only],
            _ => OPEN,
        };
        Some(puzzle.grid(&Vec::from_iter(looks.iter().map(mark))).join("\n"))
    }

    fn derive(&self, puzzle: Option<&Puzzle>, generator: &mut Generator) -> Result<Draft> {
        Ok(draft(&match puzzle {
            Some(puzzle) => reveal::unique(puzzle, generator)?,
            None => generate::puzzle(generator)?,
        }))
    }
}

fn grid(puzzle: &Puzzle, solution: Solution) -> Vec<String> {
    puzzle.grid(&puzzle.picture(solution.values()))
}

fn draft(puzzle: &Puzzle) -> Draft {
    Draft::new(case::write(puzzle)).native(formats::non::write(puzzle))
}
