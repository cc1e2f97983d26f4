//! What the Python package needs beyond the library. It is built from the same source, so this may change freely.

use std::io;
use std::sync::Arc;
use std::thread::{Scope, ScopedJoinHandle};

use serde_json::Value;

use super::load::spec::Spec;
pub use super::load::spec::Spent;
use super::render::json::JsonLine;
use super::render::rendering::Rendering;
use super::render::reply::Witness;
use super::run::batch;
use super::run::failure::Failure;
use super::run::generate::Commission;
use super::run::job::{Collector, Job, Usage};
use super::run::options::Options;
use super::run::solve::Relay;
use crate::answer::outcome::{Outcome, Run};
use crate::answer::{Event, Grade, Posterior};
pub use crate::base::Buffer;
use crate::base::{Error, Result, guard};
use crate::input::{FrameColumn, Input, PackedArray, folded};
use crate::plugin::{Label, Style};

/// An answer whose JSON is text, which is far smaller than a tree.
#[derive(Debug, Default)]
pub struct Parcel {
    pub case: u64,
    pub name: Option<String>,
    pub status: &'static str,
    pub text: String,
    pub line: String,
    /// For [`draw`]: any solution that the solver had at hand, whether or not it was asked for.
    pub solution: Option<String>,
    pub posterior: Option<Box<Posterior>>,
    pub error: Option<Error>,
    pub warnings: Vec<Error>,
}

pub type Hearer<'a> = &'a mut (dyn FnMut(u64, &Event) + Send);

/// Hands `take` each answer in its turn, so an error keeps those before it. Returns a warning for each idle option.
pub fn solve(
    spec: &Spec,
    options: &Options,
    hear: Option<Hearer>,
    mut take: impl FnMut(Parcel) + Send,
) -> Result<Vec<Error>> {
    let (job, mut relay) =
        (&Job { spec, options, usage: &Usage::default() }, hear.map(|hear| Relay { case: 0, hear }));
    let fresh = || Parcels { style: options.style, parcels: Vec::new() };
    batch::run(job, relay.as_mut().map(|it| it as _), &fresh, &mut |batch| {
        batch.parcels.into_iter().for_each(&mut take);
        Ok(())
    })?;
    // After a cancel, an option may only not have had its turn.
    let idle = job.usage.idle(options).filter(|_| !options.is_cancelled());
    let warning = |(option, purpose)| {
        Error::new(format_args!("{option} has no effect")).help(format_args!("it is for {purpose}"))
    };
    Ok(idle.map(warning).collect())
}

/// A page or, if it `is_svg`, a picture, with a warning if its solution is not proved, and any others.
pub fn report(spec: &Spec, is_svg: bool, options: &Options) -> Result<(String, Vec<Error>)> {
    let usage = &Usage::default();
    let report = if is_svg { spec.print_picture(options, usage) } else { spec.page(options, usage) }?;
    Ok((report.text, report.limit.into_iter().chain(report.warnings).collect()))
}

/// The picture of a [`Parcel::solution`].
pub fn draw(spec: &Spec, solution: &str, options: &Options) -> Result<String> {
    let (values, run, json): (_, Option<_>, _) = serde_json::from_str(solution).map_err(Error::new)?;
    let run = run.map(|(moves, states, gaps, looks)| Run { moves, states, gaps, looks });
    spec.picture_of(&Witness { values, run, text: String::new(), json }, options)
}

/// `json` is the witness's own, which a picture needs only where there are neither variables nor a run.
fn packed(values: &[i64], run: Option<&Run>, json: impl FnOnce() -> Option<Value>) -> Option<String> {
    let json = if run.is_none() { json() } else { None };
    let run = run.map(|run| (&run.moves, &run.states, &run.gaps, &run.looks));
    serde_json::to_string(&(values, run, json)).ok()
}

/// As [`Spec::generate`], with a warning for each idle option.
pub fn generate(spec: &Spec, grade: Option<Grade>, options: &Options) -> Result<(String, Vec<Error>)> {
    let wanted = Commission { seed: options.seed.unwrap_or(1), grade, ..Commission::default() };
    spec.derive(&wanted, options).map(|it| (it.text, it.warnings))
}

/// A spec to change for one call, from one that is never changed.
pub fn copy(spec: &Spec) -> Spec {
    spec.copy()
}

/// As [`Spec::replace_log_with`], without a copy.
pub fn lend_log(spec: &mut Spec, name: &str, content: Buffer) -> Result<()> {
    spec.change_logs(|logs| {
        logs.replace_with(name, content);
        Ok(())
    })
}

/// As [`Spec::replace_log`]. `index` serves the clock where no column does. An error is placed at its cell's row
/// and column.
pub fn lend_frame(spec: &mut Spec, columns: Vec<FrameColumn>, index: Option<FrameColumn>) -> Result<()> {
    spec.change_logs(|logs| logs.replace_with_frame("<log>", columns, index))
}

/// Tells whether the rules read the column with a heading.
pub fn read_columns(spec: &mut Spec) -> impl Fn(&str) -> bool + Send + Sync + use<> {
    let logs = Arc::get_mut(&mut spec.loaded).and_then(|loaded| loaded.logs());
    let names = logs.map(|logs| logs.columns.clone()).unwrap_or_default();
    move |heading| names.as_ref().is_none_or(|names| names.contains(&folded(heading)))
}

/// Has arrays stand in for values of the native file, by the line of their case and their key.
pub fn attach(spec: &mut Spec, arrays: impl IntoIterator<Item = ((u64, String), PackedArray)>) {
    spec.attached = Some(Arc::new(arrays.into_iter().collect()));
}

/// Counts against each case's limits what was spent on its data. The last entry holds for all later cases too.
pub fn charge(spec: &mut Spec, spent: Vec<Spent>) {
    spec.spent = spent;
}

/// A file's bytes as the command line reads them.
pub fn text(name: &str, content: &[u8]) -> Result<String> {
    Ok(Input::new(content, name.into(), Default::default()).rest()?.into())
}

/// Starts a thread whose stack is deep enough that a call needs no other.
pub fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> io::Result<ScopedJoinHandle<'s, T>> {
    guard::spawn_deep(scope, work)
}

pub fn idle_constants(spec: &Spec) -> Vec<&str> {
    spec.idle_constants().collect()
}

/// The states that some look lists, in the order of their values.
pub fn states(posterior: &Posterior) -> &[String] {
    &posterior.names.0
}

struct Parcels {
    style: Style,
    parcels: Vec<Parcel>,
}

impl Parcel {
    fn of(label: &Label, line: JsonLine) -> Result<Self> {
        let line = line.write(serde_json::to_string)?;
        Ok(Self { case: label.number, name: label.name().map(String::from), line, ..Self::default() })
    }
}

impl Collector for Parcels {
    fn answered(&mut self, spec: &Spec, rendering: Rendering, warnings: Vec<Error>) -> Result<()> {
        let mut parcel = Parcel::of(rendering.case.label(), JsonLine::answered(spec, rendering)?)?;
        rendering.text(self.style, &mut parcel.text)?;
        match rendering.outcome {
            // A watcher is to hear the bound meet the incumbent.
            Outcome::Best { optimum: Some(it), .. } if rendering.stop.is_none() => {
                rendering.budget.improved(Some(it.cost), Some(it.cost))
            }
            Outcome::Probabilities(posterior) => parcel.posterior.clone_from(posterior),
            _ => {}
        }
        let solution = rendering.outcome.some_solution().and_then(|it| {
            let json = || (!rendering.solver.has_variables()).then(|| rendering.solution(it).to_json());
            packed(&it.values, it.run.as_deref(), json)
        });
        let error = rendering.stop.map(|stop| stop.error.clone());
        self.parcels.push(Parcel { status: rendering.status().name(), error, solution, warnings, ..parcel });
        Ok(())
    }

    fn failed(&mut self, spec: &Spec, label: &Label, failure: Failure) {
        let parcel = Parcel::of(label, JsonLine::failed(spec, label, &failure)).unwrap_or_default();
        let (status, text) = (failure.status().name(), failure.text().into());
        self.parcels.push(Parcel { status, text, error: Some(failure.error), ..parcel });
    }

    /// The caller keeps them all, so there is no use in pausing for them.
    fn size(&self) -> usize {
        0
    }
}
