//! What the charts share: colours, the room that a text takes, and columns of values.

use engine::Budget;
use engine::lang::{Axis, Datum, Evaluator, Expr, Scope};

pub const INK: u32 = 0x1c2430;
pub const FAINT: u32 = 0x566173;
pub const RULE: u32 = 0xd4d8dd;
/// Fills on which `INK` is legible.
pub const FILLS: [u32; 10] =
    [0xfbe3a1, 0xb9d7f5, 0xc9bdf0, 0xf1f3f5, 0xbfe5c0, 0xf6c1bb, 0xb5e6e4, 0xf3c8e6, 0xe0d3b8, 0xd7e79c];
pub const LINES: [u32; 8] = [0x0b62c4, 0xd1495b, 0x1a8a4a, 0xc77700, 0x7b4bc4, 0x008b99, 0xb8368f, 0x6b6b1f];
/// A chart's cell is a pixel, and its letters are so high.
pub const LETTER: f64 = 12.0;
/// A chart with more tasks, places or cells is not drawn.
pub const MOST_MARKS: usize = 20_000;

/// About how wide a text is.
pub fn width(text: &str) -> f64 {
    text.chars().map(|letter| if letter < '\u{1100}' { 0.58 } else { 1.0 }).sum::<f64>() * LETTER
}

pub fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref())).fold(0.0, f64::max)
}

/// Evaluates a chart's expressions in a solution.
pub struct Reader<'a> {
    pub scope: &'a Scope,
    pub state: &'a [Datum],
    pub budget: Budget,
}

impl Reader<'_> {
    pub fn scalars(&self, expr: &Expr) -> Option<Vec<Datum>> {
        Some(Evaluator::new(self.scope, self.state, &self.budget).value(expr).ok()?.scalars())
    }

    pub fn word(&self, expr: &Expr, value: &Datum) -> String {
        engine::printable(&self.scope.show(&expr.ty.scalar, value)).into_owned()
    }

    /// The `labels`, or else the names of so many elements of an array.
    pub fn labels(&self, labels: Option<&Expr>, array: &Expr, count: usize) -> Option<Vec<String>> {
        let axis = array.ty.axes.first().filter(|_| array.ty.lengths[0] == count).unwrap_or(&Axis::Position);
        let words = match labels {
            Some(labels) => Vec::from_iter(self.scalars(labels)?.iter().map(|it| self.word(labels, it))),
            None => (0..count).map(|at| engine::printable(&axis.label(at)).into_owned()).collect(),
        };
        (words.len() == count).then_some(words)
    }
}
