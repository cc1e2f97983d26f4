//! A solution as text, as JSON and as a drawing.

use engine::lang::{Datum, Variable};
use engine::{Figure, Value};

use super::super::model::grid::{self, Grid, value_of};
use super::checked::Checked;

fn state(values: &[i64]) -> Vec<Datum> {
    values.iter().copied().map(Datum::Int).collect()
}

pub fn json(checked: &Checked, values: &[i64]) -> Value {
    grid::json(&checked.scope, &state(values))
}

/// The grid of `show`, unless there is none or it has no value.
fn shown_grid<'c>(checked: &'c Checked, state: &[Datum]) -> Option<Grid<'c>> {
    Grid::of(checked.grid.as_ref()?, &checked.scope, state)
}

pub fn text(checked: &Checked, values: &[i64]) -> String {
    let (scope, state) = (&checked.scope, &state(values));
    if let Some(grid) = shown_grid(checked, state) {
        return grid.rows().join("\n");
    }
    let variable = |it: &Variable| match (it.ty.lengths.len(), value_of(it, state)) {
        (2, cells) if !it.slots.is_empty() => {
            format!("{} =\n  {}", it.name, Grid { scope, scalar: &it.ty.scalar, cells }.rows().join("\n  "))
        }
        (_, value) => format!("{} = {}", it.name, scope.show(&it.ty.scalar, &value).replace(',', ", ")),
    };
    Vec::from_iter(scope.variables().iter().map(variable)).join("\n")
}

/// The values in a [`text`], as the variables name them. A grid of `show` has them only if it is the variables.
pub fn names_in(checked: &Checked, text: &str) -> Vec<String> {
    let values = text
        .lines()
        .map(|line| line.split_once(" =").filter(|_| checked.grid.is_none()).map_or(line, |it| it.1));
    let name = |word| match word {
        "#" => "true",
        "." => "false",
        _ => word,
    };
    values
        .flat_map(|line| line.split([' ', ',', '[', ']']))
        .filter(|word| !word.is_empty())
        .map(|word| name(word).into())
        .collect()
}

pub fn figures(checked: &Checked, values: &[i64]) -> Vec<Figure> {
    let (scope, state) = (&checked.scope, &state(values));
    if let Some(grid) = shown_grid(checked, state) {
        return grid.figure("Solution").into_iter().collect();
    }
    let variable = |it: &Variable| {
        let cells = (it.ty.lengths.len()..2).fold(value_of(it, state), |inner, _| Datum::from_iter([inner]));
        Grid { scope, scalar: &it.ty.scalar, cells }.figure(&it.name)
    };
    scope
        .variables()
        .iter()
        .filter(|it| (1..=2).contains(&it.ty.lengths.len()))
        .filter_map(variable)
        .collect()
}
