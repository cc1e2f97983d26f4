//! Answers and events as dicts. JSON stays text, which Python parses only if it is asked for.

use std::collections::HashMap;

use engine::session::{Answer, Event, Posterior, Reply};
use pyo3::prelude::*;

use crate::faults::{exception, warnings};

#[derive(IntoPyObject)]
pub struct AnswerRecord {
    case: u64,
    name: Option<String>,
    status: &'static str,
    text: String,
    line: String,
    solution: Option<String>,
    error: Option<PyErr>,
    warnings: Vec<PyErr>,
    posterior: Option<PosteriorRecord>,
}

impl AnswerRecord {
    pub fn new(answer: Answer) -> Self {
        let Answer { case, name, text, line, handle: solution, .. } = answer;
        let (status, error, warnings) =
            (answer.status.name(), answer.error.map(exception), warnings(answer.warnings));
        let posterior = match &answer.reply {
            Some(Reply::Probabilities(posterior)) => Some(PosteriorRecord::new(posterior)),
            _ => None,
        };
        Self { case, name, status, text, line, solution, error, warnings, posterior }
    }
}

/// Spares a long log the parsing of its JSON.
#[derive(IntoPyObject)]
struct PosteriorRecord {
    log_likelihood: f64,
    looks: usize,
    states: Vec<String>,
    /// A look, a state and its probability, each time as `struct` packs `<IId`.
    cells: Vec<u8>,
}

impl PosteriorRecord {
    fn new(posterior: &Posterior) -> Self {
        let (looks, states, mut cells) = (posterior.looks(), posterior.states(), Vec::new());
        let numbers: HashMap<&str, u32> = states.iter().map(String::as_str).zip(0..).collect();
        for look in 0..looks {
            for (state, probability) in posterior.at(look) {
                cells.extend((look as u32).to_le_bytes());
                cells.extend(numbers[state].to_le_bytes());
                cells.extend(probability.to_le_bytes());
            }
        }
        Self { log_likelihood: posterior.log_likelihood, looks, states: states.into(), cells }
    }
}

#[derive(IntoPyObject)]
pub struct EventRecord {
    case: u64,
    step: usize,
    name: String,
    pass: &'static str,
    before: u64,
    after: u64,
    removed: Vec<String>,
    cause: String,
}

impl EventRecord {
    pub fn new(case: u64, event: &Event) -> Self {
        let Event { step, step_name, pass, before, after, removed_names, cause, .. } = event.clone();
        Self { case, step: step + 1, name: step_name, pass, before, after, removed: removed_names, cause }
    }
}
