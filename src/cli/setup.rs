//! Turns the options that commands share into the engine's terms.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::args::{AskName, CaseSource, LimitArgs, Question, Steering};
use super::console::{self, Console, Exit};
use super::interrupt::CANCEL;
use crate::base::{Error, Result};
use crate::session::{Options, Spec, Start, Usage, read_entries};
use crate::{Ask, Registry};

impl LimitArgs {
    pub fn options(&self) -> Options {
        Options {
            time_limit: self.time_limit,
            work_limit: self.work_limit.map(Into::into),
            max_memory: self.max_memory,
            params: self.tuning.params(),
            cancel: Some(CANCEL.clone()),
            watcher: super::progress::logged().or_else(console::progress),
            ..Options::default()
        }
    }
}

impl Question {
    pub fn options(&self, source: &CaseSource) -> Options {
        let ask = self.ask.map(|name| match name {
            AskName::Solve => Ask::Solve,
            AskName::Candidates => Ask::Candidates,
            AskName::Satisfy => Ask::Satisfy,
            AskName::Probabilities => Ask::Probabilities,
            AskName::Likeliest => Ask::Likeliest,
            AskName::Fit => Ask::Fit,
            AskName::Count => Ask::Count,
            AskName::Minimize => Ask::Minimize,
            AskName::Maximize => Ask::Maximize,
            AskName::Sample => Ask::Sample { n: 1, seed: 1 },
            AskName::List => Ask::List { n: 100 },
        });
        let Self { samples, seed, best, restarts, ahead, .. } = *self;
        Options { ask, samples, seed, best, restarts, ahead, ..source.options() }
    }
}

impl Steering {
    pub fn applied_to(&self, options: Options) -> Result<Options> {
        let start =
            self.start.as_ref().map(|path| Start::parse(&path.display().to_string(), &read_entries(path)?));
        let start = start.map(|it| if self.only.is_empty() { it } else { it?.only(&self.only) });
        Ok(Options {
            start: start.transpose()?.map(Into::into),
            fewest_changes: self.fewest_changes,
            gap: self.gap,
            ..options
        })
    }
}

/// As many as were asked for, or else one for each core.
pub fn threads(asked: Option<NonZeroUsize>) -> Option<usize> {
    asked.or_else(|| std::thread::available_parallelism().ok()).map(NonZeroUsize::get)
}

impl CaseSource {
    pub fn options(&self) -> Options {
        Options {
            case: self.case.map(Into::into),
            shard: self.shard,
            style: console::style(),
            ..self.limits.options()
        }
    }

    /// The specs to open. If none is given, the name of the first input must tell the problem.
    pub fn specs(&self, given: &[PathBuf], registry: &Registry) -> Result<Vec<PathBuf>> {
        let paths = super::files::expand(if given.is_empty() { &self.input } else { given });
        match paths.first() {
            Some(first) if given.is_empty() && registry.problem_of(first).is_some() => {
                Ok(vec![first.clone()])
            }
            Some(_) if !given.is_empty() => Ok(paths),
            _ => Err(Error::new("the name of the input does not tell its problem, so a SPEC is required")
                .help("give a spec as well; only a FlatZinc file or a nonogram, named such as *.fzn or *.non, needs none")),
        }
    }

    /// Opens the spec of a command that takes only one.
    pub fn open_one(&self, registry: &Registry, given: Option<&PathBuf>) -> Result<Spec> {
        self.open(registry, given.unwrap_or(&self.specs(given.cloned().as_slice(), registry)?[0]))
    }

    pub fn open(&self, registry: &Registry, path: &Path) -> Result<Spec> {
        let mut spec = self.open_without_log(registry, path)?;
        super::files::expand(&self.log).iter().try_for_each(|log| spec.add_log(log))?;
        Ok(spec)
    }

    pub fn open_without_log(&self, registry: &Registry, path: &Path) -> Result<Spec> {
        let mut spec = Spec::open(registry, path)?;
        if !self.input.is_empty() {
            spec.replace_cases(&super::files::expand(&self.input))?;
        }

        self.tables.iter().try_for_each(|(name, file)| spec.replace_table(name, file, None))?;
        self.constants.iter().try_for_each(|(name, expression)| spec.define(name, expression))?;
        Ok(spec)
    }
}

/// Works through several specs. A bad one does not stop the others.
pub fn for_each_spec(
    paths: &[PathBuf],
    console: &mut Console,
    mut work: impl FnMut(&Path, &mut Console) -> Result<()>,
) {
    for path in paths {
        let result = work(path, console);
        console.end_cases();
        if let Err(error) = result {
            console.report(&error);
        }
        if console.closed || CANCEL.is_cancelled() {
            return;
        }
    }
}

pub fn warn_of_idle_options(usage: &Usage, options: &Options, console: &mut Console) {
    // After a failure, an option may only not have had its turn.
    if console.exit != Exit::BadInput && !console.closed && !options.is_cancelled() {
        usage.idle(options).for_each(|(option, purpose)| console.idle(option, purpose));
    }
}

pub fn warn_of_idle_constants(spec: &Spec, console: &mut Console) {
    for name in spec.idle_constants() {
        console.idle(&format!("--const {name}"), "cases that have this constant");
    }
}
