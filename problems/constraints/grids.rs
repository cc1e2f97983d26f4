//! Puzzles as text: one a line, as sudokus are shared, or rows with blank lines between puzzles.

use engine::input::Data;
use engine::lang::{Datum, Field, Origin, Scalar, Term, excerpt};
use engine::{Error, Input, Result, Value};

use super::checked::Checked;

/// Stands for a `.` among bools, until the rest of its puzzle tells what it means.
const DOT: &str = ".";

/// What a text grid fills: the last of the clues.
pub struct Blank {
    clue: String,
    /// It is 0 for a single row.
    height: usize,
    width: usize,
    /// The words that stand for values, other than numbers.
    words: Vec<(String, Value)>,
    takes_numbers: bool,
    /// Else a `0` is an open cell.
    has_zero: bool,
}

impl Blank {
    /// `None` unless the clue is a row or a grid.
    pub fn of(checked: &Checked) -> Option<Self> {
        let (clue, scope) = (
            checked.clues.last().filter(|it| !it.expr.ty.is_ragged() && it.expr.ty.cells() > 0)?,
            &checked.scope,
        );
        let (scalar, (height, width)) = (
            &clue.expr.ty.scalar,
            match clue.expr.ty.lengths[..] {
                [height, width] => (height, width),
                [width] => (0, width),
                _ => return None,
            },
        );
        let own = checked
            .layout
            .iter()
            .flat_map(|it| it.words_of(&clue.name))
            .zip(0..)
            .filter(|it| !it.0.is_empty());
        let mut words = Vec::from_iter(
            own.map(|(word, value)| (word.clone(), scope.json_of(scalar, &Datum::Int(value)))),
        );
        match scalar {
            Scalar::Bool => words.extend(
                [("#", true), ("1", true), ("0", false)]
                    .map(|(word, truth)| (word.into(), truth.into()))
                    .into_iter()
                    .chain([(".".into(), DOT.into())]),
            ),
            Scalar::Symbol(symbols) => words.extend(
                symbols
                    .iter()
                    .map(|&it| scope.show(scalar, &it.into()))
                    .map(|name| (name.clone(), name.into())),
            ),
            _ => {}
        }
        let has_zero = !matches!(clue.expr.term, Term::Variable(index) if !scope.variables()[index].allows(&Datum::Int(0)));

        Some(Self {
            clue: clue.name.clone(),
            height,
            width,
            words,
            takes_numbers: *scalar == Scalar::Int,
            has_zero,
        })
    }

    fn cells(&self) -> usize {
        self.height.max(1) * self.width
    }

    fn value(&self, word: &str) -> Option<Value> {
        let number = || {
            word.parse::<i64>()
                .ok()
                .filter(|&it| self.takes_numbers && (it != 0 || self.has_zero))
                .map(Value::from)
        };
        let open = || ["", ".", "_", "?", "-", "*", "0"].contains(&word).then_some(Value::Null);
        self.words.iter().find(|it| it.0 == word).map(|it| it.1.clone()).or_else(number).or_else(open)
    }

    /// The ways to cut a line into cells: at its commas, at its spaces, letter by letter, and the same for its first word.
    fn readings(line: &str) -> impl Iterator<Item = Vec<&str>> {
        let is_gap = |letter: char| letter.is_whitespace() || "|,;\"".contains(letter);
        let letters = move |text| {
            Vec::from_iter(str::split_inclusive(text, |_| true).filter(|it| !it.starts_with(is_gap)))
        };
        (0..4).map(move |way| match way {
            0 => line.split([',', ';', '\t']).map(|it| it.trim_matches([' ', '"'])).collect(),
            1 => line.split(is_gap).filter(|it| !it.is_empty()).collect(),
            2 => letters(line),
            _ => letters(
                line.trim().split(|letter| is_gap(letter) || letter == ':').next().unwrap_or_default(),
            ),
        })
    }

    /// The values of a line that is a row or, if it may be, a whole puzzle.
    fn row(&self, line: &str, may_be_whole: bool) -> Result<Vec<Value>> {
        let fits = |(way, words): &(usize, Vec<&str>)| {
            may_be_whole && words.len() == self.cells() || *way < 3 && words.len() == self.width
        };
        let mut stray = None;
        for (_, words) in Self::readings(line).enumerate().filter(fits) {
            match words.iter().map(|&word| self.value(word).ok_or(word)).collect() {
                Ok(values) => return Ok(values),
                Err(word) => stray = stray.or(Some(word)),
            }
        }
        Err(match stray {
            Some(word) => Error::new(format_args!("`{}` is no value of `{}`", excerpt(word), self.clue))
                .help("write `.` for an open cell"),
            None => {
                let found = Self::readings(line).nth(2).map_or(0, |it| it.len());
                let error = Error::new(format_args!(
                    "expected a row of {} cells or a puzzle of {}, found {found}",
                    self.width,
                    self.cells()
                ));
                error.help(
                    "write `.` for an open cell; for another size, change the rules' constants; --const does that for one run",
                )
            }
        })
    }

    /// Whether the input begins as such a grid does, and not as JSON or an assignment.
    pub fn is_next(input: &mut Input) -> Result<bool> {
        let start = input.peek(1 << 12)?.trim_start();
        let is_code = start.starts_with(['{', '[', ']', '%', '/', '`'])
            || start.lines().take(4).any(|line| line.contains('=') && !is_rule(line));
        Ok(!start.is_empty() && !is_code)
    }

    /// Reads the next puzzle. A line of words before it is its name.
    pub fn read(&self, input: &mut Input) -> Result<Option<Data>> {
        let mut cells = Vec::new();
        while cells.len() < self.cells() {
            let Some(line) = input.line()? else { break };
            let is_title = line.split(|it: char| !it.is_alphabetic()).any(|word| word.chars().count() > 2)
                || line.starts_with("# ");
            match self.row(line, cells.is_empty()) {
                _ if line.trim().is_empty() || line.starts_with("sep=") => {}
                Ok(row) if !is_rule(line) || !line.contains('+') => cells.extend(row),
                _ if is_rule(line) => {}
                _ if cells.is_empty()
                    && is_title
                    && !line.split_whitespace().any(|word| word == "_")
                    && line.chars().filter(|it| ".0123456789".contains(*it)).count() < self.cells() / 2 =>
                {
                    let name =
                        line.trim_matches(|it: char| it.is_whitespace() || "#,;\"".contains(it)).to_owned();
                    input.name_case(name);
                }
                row => {
                    return Err(
                        input.place_in_line(row.err().unwrap_or_else(|| Error::new("expected a row")))
                    );
                }
            }
        }
        if cells.is_empty() {
            return Ok(None);
        } else if cells.len() < self.cells() {
            return Err(input.place_in_line(Error::new(format_args!(
                "the last puzzle has only {} of its {} rows",
                cells.len() / self.width,
                self.height
            ))));
        }
        // Answers print false as a dot, so it is false where open cells have another mark.
        let dot = if cells.contains(&Value::Null) { Value::Bool(false) } else { Value::Null };
        cells.iter_mut().filter(|it| **it == DOT).for_each(|it| *it = dot.clone());
        let value = if self.height == 0 { cells.into() } else { cells.chunks(self.width).collect() };
        let clues =
            Field::top(Origin::Data, "data").given(&[(self.clue.clone(), value)].into_iter().collect())?;
        Ok(Some(Data::of_clues(clues)))
    }
}

/// A line such as `------+------`.
fn is_rule(line: &str) -> bool {
    (line.contains("--") || line.contains("==")) && line.chars().all(|it| "-=+|*.: ".contains(it))
}
