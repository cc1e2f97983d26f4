//! The keywords of a call, which `_settings.py` has already checked.

use std::time::Duration;

use engine::session::{Request, Start};
use engine::{Ask, Error, Grade, Options, Result, Strategy, Symmetry};
use pyo3::prelude::*;

const QUESTIONS: [(&str, Ask); 11] = [
    ("solve", Ask::Solve),
    ("satisfy", Ask::Satisfy),
    ("candidates", Ask::Candidates),
    ("count", Ask::Count),
    ("minimize", Ask::Minimize),
    ("maximize", Ask::Maximize),
    ("sample", Ask::Sample { n: 1, seed: 1 }),
    ("list", Ask::List { n: 100 }),
    ("probabilities", Ask::Probabilities),
    ("likeliest", Ask::Likeliest),
    ("fit", Ask::Fit),
];
const SEARCHES: [(&str, Strategy); 3] =
    [("auto", Strategy::Auto), ("astar", Strategy::AStar), ("beam", Strategy::Beam)];
const GRADES: [(&str, Grade); 3] = [("easy", Grade::Easy), ("medium", Grade::Medium), ("hard", Grade::Hard)];

const SYMMETRIES: [(&str, Symmetry); 3] =
    [("turn", Symmetry::Turn), ("mirror", Symmetry::Mirror), ("diagonal", Symmetry::Diagonal)];

#[derive(Default, FromPyObject)]
pub struct Settings {
    ask: Option<String>,
    search: Option<String>,
    grade: Option<String>,
    symmetry: Option<String>,
    witness: bool,
    grid: bool,
    hint: bool,
    shares: bool,
    strict: bool,
    time_limit: Option<f64>,
    work_limit: Option<u64>,
    max_memory: Option<u64>,
    samples: Option<u64>,
    seed: Option<u64>,
    best: Option<u64>,
    restarts: Option<u64>,
    ahead: Option<u64>,
    case: Option<u64>,
    shard: Option<(u64, u64)>,
    threads: Option<usize>,
    portfolio: Option<usize>,
    steps: Option<usize>,
    filled: Option<String>,
    keep: Vec<String>,
    /// Its name and its text.
    start: Option<(String, String)>,
    fewest_changes: bool,
    gap: Option<String>,
    /// Takes a case's number, its incumbent, its bound, their places, a phrase, the priority and a new solution.
    pub callback: Option<Py<PyAny>>,
    /// Tells whether to stop.
    #[pyo3(attribute("stop"))]
    pub is_stopped: Option<Py<PyAny>>,
}

fn chosen<T: Copy>(keyword: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(name));
    found.map(|choice| choice.1).ok_or_else(|| {
        Error::new(format_args!("`{keyword}` cannot be `{name}`"))
            .suggest(name, choices.iter().map(|it| it.0))
    })
}

impl Settings {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.ask = self.ask.as_ref().map(|name| chosen("ask", name, &QUESTIONS)).transpose()?;
        options.search = self.search.as_ref().map(|name| chosen("search", name, &SEARCHES)).transpose()?;
        options.symmetry =
            self.symmetry.as_ref().map(|name| chosen("symmetry", name, &SYMMETRIES)).transpose()?;
        options.time_limit =
            self.time_limit.map(|it| Duration::try_from_secs_f64(it).unwrap_or(Duration::MAX));
        (options.work_limit, options.max_memory) = (self.work_limit, self.max_memory);
        (options.witness, options.shares, options.strict) = (self.witness, self.shares, self.strict);
        (options.samples, options.seed, options.best) = (self.samples, self.seed, self.best);
        (options.restarts, options.ahead) = (self.restarts, self.ahead);
        (options.case, options.shard) = (self.case, self.shard);
        (options.threads, options.portfolio) = (self.threads, self.portfolio);
        (options.style.grid, options.keep) = (self.grid, self.keep.clone());
        options.start =
            self.start.as_ref().map(|(name, text)| Start::parse(name, text)).transpose()?.map(Into::into);
        options.gap = self
            .gap
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(|error: Error| error.prefixed("`gap`"))?;
        (options.fewest_changes, options.lean) = (self.fewest_changes, true);
        Ok(options)
    }

    pub fn grade(&self) -> Result<Option<Grade>> {
        self.grade.as_ref().map(|name| chosen("grade", name, &GRADES)).transpose()
    }

    pub fn request(&self) -> Request {
        let mut request = Request::default();
        (request.steps, request.hint, request.filled) = (self.steps, self.hint, self.filled.clone());
        request
    }
}
