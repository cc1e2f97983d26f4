//! Answers and events as dicts. JSON stays text, which Python parses only if it is asked for.

use engine::session::{Answer, Event, Posterior, Reply};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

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
        let posterior = match answer.reply {
            Some(Reply::Probabilities(posterior)) => Some(PosteriorRecord(posterior)),
            _ => None,
        };
        Self { case, name, status, text, line, solution, error, warnings, posterior }
    }
}

/// Spares a long log the writing of its text and of its JSON.
#[pyclass(frozen, module = "engine_solver._native")]
struct PosteriorRecord(Posterior);

#[pymethods]
impl PosteriorRecord {
    #[getter]
    fn log_likelihood(&self) -> f64 {
        self.0.log_likelihood
    }

    #[getter]
    fn states(&self) -> &[String] {
        self.0.states()
    }

    /// The probabilities as floats, state by state.
    fn matrix<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let looks = self.0.looks();
        PyByteArray::new_with(py, size_of::<f64>() * looks * self.0.states().len(), |bytes| {
            let cells = bytes.as_chunks_mut().0;
            self.0.for_each(|look, state, it| cells[state as usize * looks + look] = it.to_ne_bytes());
            Ok(())
        })
    }

    fn text(&self) -> String {
        self.0.text()
    }

    fn looks_json(&self) -> String {
        self.0.looks_json()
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
