//! A run with each state drawn, and with its variables as JSON values.

use engine::compile::Checked;
use engine::lang::Datum;
use engine::{Figure, Solution, Value, ValueGrid};

/// A witness with more scalars than this has no `values`, which would take many times the room of its `states`.
const MOST_VALUES: usize = 1 << 20;
/// A report draws so many states at each end of a run.
const DRAWN_AT_EACH_END: usize = 24;

fn grid_of<'c>(checked: &'c Checked, state: &str) -> Option<ValueGrid<'c>> {
    ValueGrid::of(checked.grid()?, checked.scope(), &checked.scope().parse_state(state).ok()?)
}

/// A run with each state drawn as its grid. `None` if the rules have no `show`.
pub fn text(checked: &Checked, solution: Solution) -> Option<String> {
    let (plain, states) = checked.grid().map(|_| (solution.to_string(), solution.names()))?;
    // A run has a line for each state, and candidates have one for all.
    let headings = if solution.moves().is_empty() && states.len() > 1 { states.join("\n") } else { plain };
    let drawn = headings.lines().zip(&states).map(|(heading, state)| {
        let rows = grid_of(checked, state)
            .map_or_else(|| vec!["(`show` has no value here)".into()], |grid| grid.rows());
        rows.iter().fold(heading.to_string(), |text, row| text + "\n  " + row)
    });
    Some(Vec::from_iter(drawn).join("\n"))
}

pub fn values(checked: &Checked, solution: Solution) -> Option<Value> {
    let scope = checked.scope();
    if solution.moves().len().saturating_mul(scope.slots().max(1)) > MOST_VALUES {
        return None;
    }
    let json = |state: Vec<Datum>| scope.json(&state);
    solution.names().iter().map(|name| scope.parse_state(name).ok().map(json)).collect()
}

pub fn figures(checked: &Checked, solution: Solution) -> Vec<Figure> {
    let states = checked.grid().map(|_| solution.names()).unwrap_or_default();
    let figure = |at: usize| {
        let title = match at.checked_sub(1).and_then(|before| solution.moves().get(before)) {
            Some(name) => format!("{at}: {name}"),
            None if solution.moves().is_empty() => format!("State {}", at + 1),
            None => "Start".into(),
        };
        grid_of(checked, &states[at])?.figure(&title)
    };
    let ends = (0..states.len()).filter(|&at| at.min(states.len() - 1 - at) < DRAWN_AT_EACH_END);
    let mut figures = Vec::from_iter(ends.filter_map(figure));
    if figures.len() < states.len() {
        figures.push(Figure::note(format!(
            "{} of the {} states are drawn: up to {DRAWN_AT_EACH_END} at each end of the run, if they have from 1 to {} cells.",
            figures.len(),
            states.len(),
            ValueGrid::MOST_DRAWN
        )));
    }
    figures
}
