//! A solution in FlatZinc's own form, and as JSON.

use std::fmt::Write;

use engine::Value;

use super::meaning::value;
use super::program::{Output, Program};
use super::wording::written;

/// `values` has one for each variable, but only those that are shown need be right.
pub fn text(program: &Program, values: &[i64]) -> String {
    let mut text = String::new();
    for output in &program.outputs {
        let items =
            Vec::from_iter(scalars(program, output, values).map(|it| written(it, output.is_bool))).join(", ");
        let (name, dimensions) = (program.name(output.name), &output.dimensions);
        let ranges: String = dimensions.iter().map(|(first, last)| format!("{first}..{last}, ")).collect();
        let _ = match dimensions.len() {
            0 => writeln!(text, "{name} = {items};"),
            count => writeln!(text, "{name} = array{count}d({ranges}[{items}]);"),
        };
    }
    text.pop();
    text
}

/// The output variables as JSON. An array of several dimensions is nested.
pub fn json(program: &Program, values: &[i64]) -> Value {
    let entry = |output: &Output| {
        let scalar = |value: i64| if output.is_bool { Value::from(value == 1) } else { value.into() };
        let mut items = Vec::from_iter(scalars(program, output, values).map(scalar));
        for (first, last) in output.dimensions.iter().rev() {
            items =
                items.chunks((last.abs_diff(*first) as usize).saturating_add(1)).map(Value::from).collect();
        }
        (program.name(output.name).to_owned(), items.pop().unwrap_or(Value::Array(Vec::new())))
    };
    Value::Object(program.outputs.iter().map(entry).collect())
}

fn scalars(program: &Program, output: &Output, values: &[i64]) -> impl Iterator<Item = i64> {
    program.operands[output.operands.range()]
        .iter()
        .map(|&operand| value(operand, &|variable| values[variable]))
}
