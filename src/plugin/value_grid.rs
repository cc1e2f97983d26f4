//! A two-dimensional value of the expression language, as text and as a drawing.

use super::figure::Figure;
use crate::base::Budget;
use crate::lang::{Datum, Evaluator, Expr, Scalar, Scope};

const INK: u32 = 0x1f2328;
const PAPER: u32 = 0xffffff;
const RULE: u32 = 0xc8ccd0;

/// Rows of scalars, ready to be shown.
pub struct ValueGrid<'s> {
    /// Names the symbols.
    pub scope: &'s Scope,
    /// The type of each cell.
    pub scalar: &'s Scalar,
    /// An array of rows.
    pub cells: Datum,
}

impl<'s> ValueGrid<'s> {
    /// The most cells of a [`figure`](Self::figure).
    pub const MOST_DRAWN: usize = 10_000;

    /// Evaluates an expression in a state. `None` if it has no value there.
    pub fn of(expr: &'s Expr, scope: &'s Scope, state: &[Datum]) -> Option<Self> {
        let cells = Evaluator::new(scope, state, &Budget::brief()).value(expr).ok()?;
        Some(Self { scope, scalar: &expr.ty.scalar, cells })
    }

    /// Its lines, with its columns aligned.
    pub fn rows(&self) -> Vec<String> {
        self.aligned(&self.words())
    }

    /// The same, with each row's index before it and each column's above it.
    pub fn indexed_rows(&self) -> Vec<String> {
        let (mut words, index) = (self.words(), |at: usize| format!("[{at}]"));
        let (columns, margin) =
            (words.iter().map(Vec::len).max().unwrap_or(0), index(words.len().max(1) - 1).len());
        words.insert(0, (0..columns).map(index).collect());
        let labels = std::iter::once(String::new()).chain((0..).map(index));
        labels.zip(self.aligned(&words)).map(|(label, row)| format!("{label:>margin$} {row}")).collect()
    }

    fn words(&self) -> Vec<Vec<String>> {
        let word = |cell: &Datum| match self.scalar {
            Scalar::Bool => if cell.int() == 0 { "." } else { "#" }.into(),
            scalar => self.scope.show(scalar, cell),
        };
        self.cells.elements().iter().map(|row| row.elements().iter().map(word).collect()).collect()
    }

    fn aligned(&self, words: &[Vec<String>]) -> Vec<String> {
        let width = words.iter().flatten().map(|word| word.chars().count()).max().unwrap_or(0);
        let padded = |word: &String| match self.scalar {
            Scalar::Int => format!("{word:>width$}"),
            _ => format!("{word:width$}"),
        };
        words.iter().map(|row| Vec::from_iter(row.iter().map(padded)).join(" ").trim_end().into()).collect()
    }

    /// Draws it, with a filled cell for each true bool. `None` if it is empty or too large.
    pub fn figure(&self, title: &str) -> Option<Figure> {
        let Self { scope, scalar, cells: ref grid } = *self;
        let (rows, width) = (grid.elements(), grid.elements().iter().map(|row| row.elements().len()).max()?);
        if !(1..=Self::MOST_DRAWN).contains(&(rows.len() * width)) {
            return None;
        }
        let (mut figure, right, bottom) =
            (Figure::new(title, width, rows.len()), width as f64, rows.len() as f64);
        let is_filled = |cell: &Datum| *scalar == Scalar::Bool && cell.int() != 0;
        let tones = rows
            .iter()
            .flat_map(|row| (0..width).map(|x| row.elements().get(x).is_some_and(is_filled).into()));
        figure.cells(&[PAPER, INK], tones);
        (0..=width).for_each(|x| _ = figure.line([(x as f64, 0.0), (x as f64, bottom)], 1.0, RULE));
        (0..=rows.len()).for_each(|y| _ = figure.line([(0.0, y as f64), (right, y as f64)], 1.0, RULE));
        if *scalar != Scalar::Bool {
            let longest =
                grid.scalars().iter().map(|cell| scope.show(scalar, cell).chars().count()).max()?.max(2)
                    as f64;
            figure.scale(14.0 * longest.min(5.0));
            for (y, row) in rows.iter().enumerate() {
                for (x, cell) in row.elements().iter().enumerate() {
                    figure.text(
                        (x as f64 + 0.5, y as f64 + 0.5),
                        1.2 / longest,
                        INK,
                        &scope.show(scalar, cell),
                    );
                }
            }
        }
        Some(figure)
    }
}
