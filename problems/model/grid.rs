//! Values as JSON, and rows of them as text and as a drawing, for models and constraints alike.

use engine::lang::{Datum, Evaluator, Expr, Field, Node, Scalar, Scope, Variable, Written};
use engine::{Budget, Figure, Result, Value};
use serde::Deserialize;

const INK: u32 = 0x1f2328;
const PAPER: u32 = 0xffffff;
const RULE: u32 = 0xc8ccd0;
pub const MOST_DRAWN: usize = 10_000;

/// The rules' `show`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Show {
    grid: Written,
}

impl Show {
    pub fn parse(&self, field: &Field) -> Result<Node> {
        field.inner("grid").expression(&self.grid)
    }
}

/// The expression of a grid, if it has the type of one.
pub fn checked(expr: Expr, written: &Node) -> Result<Expr> {
    if expr.ty.lengths.len() == 2 {
        Ok(expr)
    } else {
        Err(written.start().error("a grid is an array of rows of scalars"))
    }
}

pub fn value_of(variable: &Variable, state: &[Datum]) -> Datum {
    Datum::shaped(&variable.ty.lengths, &mut state[variable.slots.clone()].iter().cloned())
}

pub fn json_of(scope: &Scope, scalar: &Scalar, value: &Datum) -> Value {
    match (value, scalar) {
        (Datum::Array(elements), _) => elements.iter().map(|it| json_of(scope, scalar, it)).collect(),
        (Datum::Set(members), _) => members.iter().copied().collect(),
        (_, Scalar::Int) => value.int().into(),
        (_, Scalar::Real) => value.real().into(),
        (_, Scalar::Bool) => (value.int() != 0).into(),
        _ => scope.show(scalar, value).into(),
    }
}

/// An object with each variable's value.
pub fn json(scope: &Scope, state: &[Datum]) -> Value {
    let entry = |it: &Variable| (it.name.clone(), json_of(scope, &it.ty.scalar, &value_of(it, state)));
    scope.variables().iter().map(entry).collect()
}

pub struct Grid<'s> {
    pub scope: &'s Scope,
    pub scalar: &'s Scalar,
    /// An array of rows.
    pub cells: Datum,
}

impl<'s> Grid<'s> {
    /// `None` if the expression has no value in this state.
    pub fn of(expr: &'s Expr, scope: &'s Scope, state: &[Datum]) -> Option<Self> {
        let cells = Evaluator::new(scope, state, &Budget::brief()).value(expr).ok()?;
        Some(Self { scope, scalar: &expr.ty.scalar, cells })
    }

    /// Its lines, with its columns aligned.
    pub fn rows(&self) -> Vec<String> {
        let Self { scope, scalar, cells: ref grid } = *self;
        let label = |cell: &Datum| match scalar {
            Scalar::Bool => if cell.int() == 0 { "." } else { "#" }.into(),
            _ => scope.show(scalar, cell),
        };
        let width = grid.scalars().iter().map(|cell| label(cell).chars().count()).max().unwrap_or(0);
        let padded = |cell| {
            if *scalar == Scalar::Int {
                format!("{:>width$}", label(cell))
            } else {
                format!("{:width$}", label(cell))
            }
        };
        grid.elements()
            .iter()
            .map(|row| Vec::from_iter(row.elements().iter().map(padded)).join(" ").trim_end().into())
            .collect()
    }

    pub fn figure(&self, title: &str) -> Option<Figure> {
        let Self { scope, scalar, cells: ref grid } = *self;
        let (rows, width) = (grid.elements(), grid.elements().iter().map(|row| row.elements().len()).max()?);
        if !(1..=MOST_DRAWN).contains(&(rows.len() * width)) {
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
