//! Sudoku, as a plugin outside the engine. docs/plugins.md walks through it.

use engine::{
    Budget, Draft, Error, Figure, Framing, Generator, Input, Model, Network, Problem, Result, Solution, Style,
};

/// The clue in each of the 81 cells, if it has one. Spaces and line ends are skipped.
fn clues(puzzle: &str) -> Result<Vec<Option<usize>>> {
    let marks = puzzle.chars().enumerate().filter(|(_, mark)| !mark.is_whitespace());
    let clue = |(index, mark)| match mark {
        '1'..='9' => Ok(Some(mark as usize - '0' as usize)),
        '.' | '0' => Ok(None),
        _ => Err(Error::new(format!("`{mark}` is no cell")).help("use 1 to 9, or `.`").at_character(index)),
    };
    let clues = marks.map(clue).collect::<Result<Vec<_>>>()?;
    match clues.len() {
        81 => Ok(clues),
        cells => Err(Error::new(format!("a puzzle has 81 cells, not {cells}"))),
    }
}

fn network(puzzle: &str) -> Result<Network> {
    let mut network = Network::new();
    for (cell, clue) in clues(puzzle)?.into_iter().enumerate() {
        let name = format!("r{}c{}", cell / 9 + 1, cell % 9 + 1);
        let variable = network.variable(&name, 1..=9);
        if let Some(digit) = clue {
            let given = network.fix(format!("{name} = {digit}"), variable, digit - 1);
            network.as_clue(given);
        }
    }
    for n in 0..9 {
        let corner = n / 3 * 27 + n % 3 * 3;
        network.all_different(format!("row {}", n + 1), (0..9).map(|i| n * 9 + i));
        network.all_different(format!("column {}", n + 1), (0..9).map(|i| i * 9 + n));
        network.all_different(format!("box {}", n + 1), (0..9).map(|i| corner + i / 3 * 9 + i % 3));
    }
    Ok(network)
}

pub struct Sudoku;

impl Problem for Sudoku {
    const NAME: &str = "sudoku";
    const ABOUT: &str = "Fills a 9 by 9 grid so that no row, column or box repeats a digit.

A case is a string of 81 cells, row by row: 1 to 9 for a clue, `.` or 0 for an empty cell.
Native input has a puzzle a line, and ignores what follows a `:`.";
    const EXAMPLE: &str = include_str!("../specs/sudoku.ron");

    type Rules = ();
    type Case = String;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, puzzle: &'a String, _: &'a Budget) -> Result<Model<'a>> {
        Model::network(network(puzzle)?)
    }

    const FRAMING: Framing = Framing::LINES;

    fn read(&self, input: &mut Input) -> Result<Option<String>> {
        let Some(line) = input.line()? else { return Ok(None) };
        let puzzle = line.split_once(':').map_or(line, |(puzzle, _)| puzzle);
        clues(puzzle)?;
        Ok(Some(puzzle.into()))
    }

    fn show(&self, _: &String, solution: Solution, _: Style) -> String {
        solution.names().chunks(9).map(|row| row.join(" ")).collect::<Vec<_>>().join("\n")
    }

    fn generate(&self, generator: &mut Generator) -> Result<Vec<Draft>> {
        let digits = |values: &[i64]| String::from_iter(values.iter().map(|value| (value + 1).to_string()));
        let rules = network(&".".repeat(81))?;
        let (solution, shown) = generator.puzzle(&rules, |values, _| network(&digits(values)))?;
        let cell = |(digit, is_shown)| if is_shown { digit } else { '.' };
        let puzzle = String::from_iter(digits(&solution).chars().zip(shown).map(cell));
        Ok(vec![Draft::new(format!("{puzzle:?}")).native(puzzle + "\n")])
    }

    fn picture(&self, puzzle: &String, _: Option<Solution>) -> Vec<Figure> {
        let mut figure = Figure::new("The grid, with its clues in black", 9, 9);
        figure.scale(44.0).indexes(1..=9, 1..=9);
        for (cell, clue) in clues(puzzle).into_iter().flatten().enumerate() {
            let (x, y) = ((cell % 9) as f64, (cell / 9) as f64);
            let write = |figure: &mut Figure, digit: usize, color| {
                figure.text((x + 0.5, y + 0.5), 0.6, color, &digit.to_string());
            };
            if let Some(digit) = clue {
                write(figure.spot(cell, (x, y), (1.0, 1.0)), digit, 0x000000);
                continue;
            }
            figure.pencil_spot(cell, (x, y), (1.0, 1.0));
            for state in 0..9 {
                figure.when(cell, [state], |it| write(it, state + 1, 0x2266cc));
            }
        }
        for n in 0..=9 {
            let (at, pixels) = (f64::from(n), if n % 3 == 0 { 2.0 } else { 0.5 });
            figure.line([(at, 0.0), (at, 9.0)], pixels, 0x000000);
            figure.line([(0.0, at), (9.0, at)], pixels, 0x000000);
        }
        vec![figure]
    }
}
