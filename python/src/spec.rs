//! The calls on a spec.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use engine::session::{Event, Form, Pin};
use engine::{Error, Options, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict};

use crate::faults::{exception, exceptions, warnings};
use crate::follower::Follower;
use crate::loaded::{Changes, Data, Loaded, Log, Table};
use crate::records::{AnswerRecord, EventRecord};
use crate::settings::Settings;
use crate::waiting::wait_for;

type Deferred<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

#[derive(FromPyObject)]
enum Content {
    Read(PyBackedBytes),
    Unreadable(String),
}

#[derive(IntoPyObject)]
struct Solved {
    answers: Vec<AnswerRecord>,
    events: Vec<EventRecord>,
    idle: Vec<PyErr>,
    /// What ended the call early. Python raises it, with the answers so far.
    failure: Option<PyErr>,
}

#[pyclass(frozen, module = "engine_solver._native")]
pub struct Spec {
    loaded: Arc<Loaded>,
    /// Made by the first call, which so needs only one thread.
    changed: Option<Deferred<Result<engine::Spec>>>,
}

impl Spec {
    fn spec(&self) -> Result<&engine::Spec> {
        self.changed
            .as_deref()
            .map_or(Ok(&self.loaded.spec), |changed| changed.as_ref().map_err(Error::clone))
    }

    fn call<T: Send>(
        &self,
        py: Python,
        settings: &Settings,
        work: impl FnOnce(&engine::Spec, &Options) -> Result<T> + Send,
    ) -> PyResult<T> {
        wait_for(py, settings, |options| work(self.spec()?, options))
    }

    /// Its text, and a warning for a limit and for anything else.
    fn document(&self, py: Python, settings: &Settings, form: Form) -> PyResult<(String, Vec<PyErr>)> {
        let made = self.call(py, settings, |spec, options| spec.document(form, options))?;
        Ok((made.text, warnings(made.limit.into_iter().chain(made.warnings).collect())))
    }
}

#[pymethods]
impl Spec {
    #[new]
    fn new(py: Python, path: PathBuf, files: BTreeMap<PathBuf, Content>) -> PyResult<Self> {
        let held = |content| match content {
            Content::Read(bytes) => Ok(Arc::from(&*bytes)),
            Content::Unreadable(cause) => Err(cause),
        };
        let files = files.into_iter().map(|(path, content)| (path, held(content))).collect();
        let loaded = wait_for(py, &Settings::default(), |_| Loaded::open(path, files))?;
        Ok(Self { loaded: loaded.into(), changed: None })
    }

    /// Pickles the files, and so not what [`changed`](Self::changed) has done.
    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let files = PyDict::new(py);
        for (path, content) in &self.loaded.files {
            match content {
                Ok(bytes) => files.set_item(path.as_os_str(), PyBytes::new(py, bytes))?,
                Err(cause) => files.set_item(path.as_os_str(), cause)?,
            }
        }
        Ok((self.loaded.path.as_os_str(), files).into_pyobject(py)?.into_any())
    }

    #[getter]
    fn name(&self) -> &str {
        self.loaded.spec.name()
    }

    #[getter]
    fn problem(&self) -> &str {
        self.loaded.spec.problem()
    }

    /// A copy with other cases, another log, other tables or other constants.
    fn changed(
        &self,
        data: Option<Data>,
        logs: Option<Vec<Log>>,
        tables: Vec<Table>,
        consts: Vec<(String, String)>,
        spent: Vec<(f64, u64, bool)>,
    ) -> Self {
        let (loaded, changes) = (self.loaded.clone(), Changes { data, logs, tables, consts, spent });
        Self { loaded: loaded.clone(), changed: Some(Deferred::new(Box::new(move || loaded.with(changes)))) }
    }

    fn reads_column(&self, heading: &str) -> bool {
        self.loaded.spec.reads_column(heading)
    }

    fn table_names(&self) -> Vec<&str> {
        self.loaded.spec.table_names()
    }

    fn idle_constants(&self) -> Vec<&str> {
        self.spec().map(|spec| spec.idle_constants().collect()).unwrap_or_default()
    }

    fn solve(&self, py: Python, settings: Settings, is_traced: bool) -> Solved {
        let (mut answers, mut events) = (Vec::new(), Vec::new());
        let ended = self.call(py, &settings, |spec, options| {
            let mut hear = |case, event: &Event| events.push(EventRecord::new(case, event));
            let take = &mut |answer| answers.push(AnswerRecord::new(answer));
            spec.solve_each(options, is_traced.then_some(&mut hear), take)
        });
        match ended {
            Ok(idle) => Solved { answers, events, idle: warnings(idle), failure: None },
            Err(failure) => Solved { answers, events, idle: Vec::new(), failure: Some(failure) },
        }
    }

    fn follow(&self, py: Python, settings: Settings) -> PyResult<Follower> {
        self.call(py, &settings, |spec, options| spec.follow("<rows>", options).map(Follower::new))
    }

    /// The text and the JSON. `step` counts from 0.
    fn why(
        &self,
        py: Python,
        settings: Settings,
        step: Option<usize>,
        var: Option<&str>,
        state: Option<&str>,
    ) -> PyResult<(String, String)> {
        self.call(py, &settings, |spec, options| {
            let step = var.map(|name| spec.step_named(name, options)).transpose()?.or(step);
            let reason = spec.why(step.zip(state).map(|(step, state)| Pin { step, state }), options)?;
            Ok((reason.text, reason.json.to_string()))
        })
    }

    /// The text, the JSON, and the limit that left it unproved.
    fn repair(
        &self,
        py: Python,
        settings: Settings,
        only: Vec<String>,
    ) -> PyResult<(String, String, Option<PyErr>)> {
        let found = self.call(py, &settings, |spec, options| spec.repair(&only, options))?;
        Ok((found.text, found.json.to_string(), found.limit.map(exception)))
    }

    /// The text, the JSON, the limit that cut the steps short, and the warnings.
    fn explain(
        &self,
        py: Python,
        settings: Settings,
    ) -> PyResult<(String, String, Option<PyErr>, Vec<PyErr>)> {
        let found = self.call(py, &settings, |spec, options| spec.explain(&settings.request(), options))?;
        Ok((found.text, found.json.to_string(), found.limit.map(exception), warnings(found.warnings)))
    }

    fn picture(&self, py: Python, settings: Settings, solution: Option<&str>) -> PyResult<String> {
        self.call(py, &settings, |spec, options| match solution {
            Some(solution) => spec.draw(solution, options),
            None => spec.picture(options),
        })
    }

    fn generate(&self, py: Python, settings: Settings) -> PyResult<(String, Vec<PyErr>)> {
        self.document(py, &settings, Form::Puzzle(settings.grade().map_err(exception)?))
    }

    fn report(&self, py: Python, settings: Settings, is_svg: bool) -> PyResult<(String, Vec<PyErr>)> {
        self.document(py, &settings, if is_svg { Form::Picture } else { Form::Page })
    }

    fn book(&self, py: Python, settings: Settings) -> PyResult<(String, Vec<PyErr>)> {
        self.document(py, &settings, Form::Book)
    }

    /// The number of cases, the warnings and the errors.
    fn check(&self, py: Python, settings: Settings) -> PyResult<(u64, Vec<PyErr>, Vec<PyErr>)> {
        let review = self.call(py, &settings, |spec, options| Ok(spec.check(options)))?;
        Ok((review.cases, warnings(review.warnings), exceptions(review.errors)))
    }

    /// The valid witnesses, the skipped answers, the broken rules and the errors.
    fn verify(
        &self,
        py: Python,
        settings: Settings,
        lines: &str,
    ) -> PyResult<(usize, usize, Vec<PyErr>, Vec<PyErr>)> {
        let found =
            self.call(py, &settings, |spec, options| spec.verify("<answers>", lines.as_bytes(), options))?;
        Ok((found.valid, found.skipped, exceptions(found.broken), exceptions(found.errors)))
    }
}
