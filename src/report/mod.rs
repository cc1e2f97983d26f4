//! One case as a self-contained HTML page.

mod figure;
mod map;

pub use figure::Figure;

use html_escape::encode_text;
use serde_json::json;

use crate::budget::Budget;
use crate::error::Result;
use crate::event::Context;
use crate::plugin::{AnyCase, Solution, Style};
use crate::run::{Job, Rendering};
use crate::solver::Outcome;
use crate::text::printable;
use map::Recorder;

/// The most bytes of an answer or an explanation that a page quotes.
const MOST_QUOTED: usize = 100_000;
/// Shares take exact counts, which grow with every look.
const MOST_STEPS_FOR_SHARES: usize = 200;

pub(crate) fn page(job: &Job, case: &dyn AnyCase, budget: &Budget) -> Result<String> {
    let (mut solver, ask) = job.model(case, budget)?;
    let mut recorder = Recorder::default();
    let shares = solver.steps() <= MOST_STEPS_FOR_SHARES && solver.steps() > 0 && map::fits(solver.states(0));
    let outcome =
        solver.solve(ask, &mut Context { budget, listener: Some(&mut recorder), witness: true, shares })?;

    let mut answer = String::new();
    Rendering { case, solver: &*solver, outcome: &outcome, budget, witness: false, shares: false }
        .text(Style::default(), &mut answer)?;
    let assignment = match &outcome {
        Outcome::Samples(solutions) | Outcome::List { solutions, .. } => solutions.first(),
        other => other.witness(),
    };
    let map = recorder.map(&*solver, &outcome, budget)?;
    let mut figures = case.draw(assignment.map(|assignment| Solution { assignment, names: &*solver }));
    figures.extend(solver.draw(assignment, budget)?);
    let why = match outcome.is_possible() {
        true => String::new(),
        false => solver.explain(ask, None, budget)?.lines("the case").join("\n"),
    };

    let label = case.label();
    let title = label
        .name()
        .map(String::from)
        .unwrap_or_else(|| format!("{}, case {}", job.spec.plugin.name(), label.number));
    let origin = format!("{}, case {}", job.spec.source.name, label.number);
    let data = json!({ "map": map, "figures": figures.iter().map(Figure::data).collect::<Vec<_>>() });
    Ok(format!(
        include_str!("page.html"),
        title = encode_text(&printable(&title)),
        origin = encode_text(&printable(&origin)),
        status = if outcome.is_possible() { "solved" } else { "impossible" },
        answer = quoted(&answer),
        why = quoted(&why),
        figures = figures.iter().map(Figure::markup).collect::<String>(),
        // Without a `<`, nothing in the data can end its element.
        data = data.to_string().replace('<', "\\u003c"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
    ))
}

fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    for line in text.lines() {
        if quoted.len() + line.len() > MOST_QUOTED {
            return quoted + "… (engine solve and engine why print the rest)";
        }
        quoted = quoted + &encode_text(&printable(line)) + "\n";
    }
    quoted
}
