//! The section that steps through a puzzle's explanation on its picture.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::name_lists::NameLists;
use super::page::{FIGURES_SCRIPT, Section};
use super::{inline, markup};
use crate::answer::names::Names;
use crate::answer::walkthrough::{Candidate, Inference};
use crate::plugin::figure::{Figure, Occupant, Point};

const MOST_BYTES: usize = 3_000_000;

/// `solution` has each variable's state, and `summary` stands after the last step.
pub(crate) fn section(
    pictures: &[Figure],
    (all_steps, summary): (&[Inference], &str),
    solution: Option<&[usize]>,
    names: &dyn Names,
) -> Section {
    let pairs = |all: &[Candidate]| Vec::from_iter(all.iter().flat_map(|it| [it.variable, it.state]));
    let mut bytes = 0;
    let has_room = |step: &&Inference| {
        bytes += step.text.len()
            + 20 * step.uses.len()
            + 8 * (step.reads.len() + step.given.len() + step.removes.len());
        bytes <= MOST_BYTES
    };
    let steps = Vec::from_iter(all_steps.iter().take_while(has_room).map(|step| {
        let (given, removes) = (pairs(&step.given), pairs(&step.removes));
        json!({ "text": step.text, "uses": step.uses, "reads": step.reads, "given": given, "removes": removes })
    }));
    let summary = match (steps.len(), all_steps.len()) {
        (shown, all) if shown < all => {
            format!(
                "{summary} The page has the first {shown} of these {all} steps, and `engine explain` prints them all."
            )
        }
        _ => summary.into(),
    };
    let mut lists = NameLists::default();
    let variables = Vec::from_iter((0..names.steps()).map(|variable| lists.index(names, variable)));
    let data = json!({
        "pictures": Vec::from_iter(pictures.iter().filter(|it| !it.is_note()).map(places)),
        "names": lists.lists,
        "variables": variables,
        "steps": steps,
        "summary": summary,
        "solution": solution,
    });
    let html = format!(
        include_str!("assets/steps.html"),
        heading = if solution.is_some() { "The solution, step by step" } else { "Step by step" },
        pictures = String::from_iter(pictures.iter().map(|figure| inline::changing(figure, solution))),
        data = markup::data(data),
    );
    Section { html, scripts: &[FIGURES_SCRIPT, include_str!("assets/steps.js")] }
}

/// Where a picture has its variables, constraints and clues. A variable is given if a clue stands in its place.
fn places(figure: &Figure) -> Value {
    let key = |corner: Point, size: Point| [corner.0, corner.1, size.0, size.1].map(f64::to_bits);
    let (mut spots, mut clues, mut variables) = (Vec::new(), HashSet::new(), Vec::new());
    for &(ref occupant, corner @ (x, y), size @ (width, height)) in &figure.spots {
        match occupant {
            Occupant::Variable { number, has_marks } => {
                spots.push(json!([number, x, y, width, height, has_marks]));
                variables.push((*number, key(corner, size)));
            }
            Occupant::Constraint(name) => {
                spots.push(json!([name, x, y, width, height]));
                clues.insert(key(corner, size));
            }
        }
    }
    let (columns, rows) = if figure.replayed { figure.size } else { (0, 0) };
    let cells = (0..columns * rows)
        .map(|cell| (cell, key(((cell % columns) as f64, (cell / columns) as f64), (1.0, 1.0))));
    let givens = variables.into_iter().chain(cells).filter(|(_, place)| clues.contains(place)).map(|it| it.0);
    json!({ "spots": spots, "givens": Vec::from_iter(givens) })
}
