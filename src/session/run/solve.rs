//! Solving and tracing, for typed answers.

use serde_json::Value;

use super::batch::{self, Audience};
use super::failure::Failure;
use super::job::{Collector, Job, Usage};
use super::options::Options;
use crate::answer::event::{Event, Listener};
use crate::base::{Error, Result};
use crate::plugin::{Label, Registry, Style};
use crate::session::load::spec::Spec;
use crate::session::render::json::JsonLine;
use crate::session::render::rendering::{Rendering, witness_of};
use crate::session::render::reply::{Answer, Costed, Reply, Status};

impl Spec {
    /// Answers the cases, in order. It does not compare them with `expect`.
    ///
    /// # Errors
    /// If the cases cannot be read. A case that fails has its own [`Answer::error`].
    pub fn solve(&self, options: &Options) -> Result<Vec<Answer>> {
        self.collect(options, None)
    }

    /// Answers the cases, and shows `hear` each case's number and what each pass removes there.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn trace(&self, options: &Options, hear: impl FnMut(u64, &Event) + Send) -> Result<Vec<Answer>> {
        self.collect(options, Some(&mut Relay { case: 0, hear }))
    }

    fn collect(&self, options: &Options, audience: Option<&mut dyn Audience>) -> Result<Vec<Answer>> {
        let (job, mut all) = (&Job { spec: self, options, usage: &Usage::default() }, Vec::new());
        let fresh = || Answers { style: options.style, answers: Vec::new() };
        batch::run(job, audience, &fresh, &mut |batch| {
            all.extend(batch.answers);
            Ok(())
        })?;
        Ok(all)
    }
}

impl Registry {
    /// [`Spec::parse`] and [`Spec::solve`] in one.
    ///
    /// # Errors
    /// If the spec or its native input cannot be read. A case that fails has its own [`Answer::error`].
    pub fn solve(&self, spec: &str, options: &Options) -> Result<Vec<Answer>> {
        Spec::parse(self, spec)?.solve(options)
    }
}

struct Answers {
    style: Style,
    answers: Vec<Answer>,
}

fn bare(label: &Label, status: Status, text: String, json: Value) -> Answer {
    let (reply, so_far, witness, best, bound, error, warnings) = Default::default();
    let (case, name) = (label.number, label.name().map(String::from));
    Answer { case, name, status, reply, so_far, witness, best, bound, text, json, error, warnings }
}

impl Collector for Answers {
    fn answered(&mut self, spec: &Spec, rendering: Rendering, warnings: Vec<Error>) -> Result<()> {
        let mut text = String::new();
        rendering.text(self.style, &mut text)?;
        let json = JsonLine::answered(spec, rendering)?.write(|line| serde_json::to_value(line))?;
        let witness =
            rendering.shown_witness().map(|it| witness_of(rendering.case, rendering.solver, it, self.style));
        let (reply, bare) =
            (rendering.reply(self.style)?, bare(rendering.case.label(), rendering.status(), text, json));
        self.answers.push(match rendering.stop {
            None => Answer { reply, witness, warnings, ..bare },
            Some(stop) => {
                let best = if let Some(Reply::Best { cost, .. }) = reply {
                    Some(Costed { cost, witness })
                } else {
                    None
                };
                Answer {
                    so_far: reply,
                    best,
                    bound: stop.bound,
                    error: Some(stop.error.clone()),
                    warnings,
                    ..bare
                }
            }
        });
        Ok(())
    }

    fn failed(&mut self, spec: &Spec, label: &Label, failure: Failure) {
        let json = JsonLine::failed(spec, label, &failure).write(|line| serde_json::to_value(line));
        let bare = bare(label, failure.status(), failure.text().into(), json.unwrap_or_default());
        self.answers.push(Answer { bound: failure.bound, error: Some(failure.error), ..bare });
    }

    /// They are all kept in the end, so there is no use in pausing for them.
    fn size(&self) -> usize {
        0
    }
}

pub(crate) struct Relay<F> {
    pub case: u64,
    pub hear: F,
}

impl<F: FnMut(u64, &Event)> Listener for Relay<F> {
    fn wants_names(&self) -> bool {
        true
    }

    fn hear(&mut self, event: Event) -> Result<()> {
        (self.hear)(self.case, &event);
        Ok(())
    }
}

impl<F: FnMut(u64, &Event) + Send> Audience for Relay<F> {
    fn start_case(&mut self, _: &str, case: &Label) {
        self.case = case.number;
    }
}
