//! Solving and tracing.

use super::batch::{self, CaseListener, Sink};
use super::job::Job;
use super::options::Options;
use super::usage::Usage;
use crate::answer::event::{Event, Listener};
use crate::base::{Error, Result};
use crate::plugin::Label;
use crate::session::load::spec::Spec;
use crate::session::render::collector::{Format, Forms};
use crate::session::render::reply::Answer;

/// Hears a case's number, and what a pass removes there.
pub type Hearer<'a> = &'a mut (dyn FnMut(u64, &Event) + Send);

impl Spec {
    /// Answers the cases, in order. It does not compare them with `expect`.
    ///
    /// # Errors
    /// If the cases cannot be read. A case that fails has its own [`Answer::error`].
    pub fn solve(&self, options: &Options) -> Result<Vec<Answer>> {
        let mut all = Vec::new();
        self.solve_each(options, None, &mut |answer| all.push(answer)).map(|_| all)
    }

    /// Answers the cases, and shows `hear` each case's number and what each pass removes there.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn trace(&self, options: &Options, mut hear: impl FnMut(u64, &Event) + Send) -> Result<Vec<Answer>> {
        let mut all = Vec::new();
        self.solve_each(options, Some(&mut hear), &mut |answer| all.push(answer)).map(|_| all)
    }

    /// Hands `take` each answer in its turn, so that an error loses none before it. Gives a warning for each option
    /// that had no effect.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn solve_each(
        &self,
        options: &Options,
        hear: Option<Hearer>,
        take: &mut (dyn FnMut(Answer) + Send),
    ) -> Result<Vec<Error>> {
        let (usage, mut relay) = (&Usage::default(), hear.map(|hear| Relay { case: 0, hear }));
        let forms = Forms {
            format: if options.lean { Format::LeanValues } else { Format::Values },
            ..Forms::default()
        };
        self.collect((options, forms), usage, relay.as_mut().map(|it| it as _), &mut |batch| {
            batch.answers.into_iter().for_each(&mut *take);
            Ok(())
        })?;
        Ok(usage.warnings(options))
    }

    /// Answers the cases, and hands them over in order, batch by batch.
    pub(crate) fn collect(
        &self,
        (options, forms): (&Options, Forms),
        usage: &Usage,
        listener: Option<&mut dyn CaseListener>,
        sink: Sink,
    ) -> Result<()> {
        let mut skips_blank =
            self.plugin.is_spaced() && forms.format == Format::Text || forms.format == Format::Pretty;
        batch::run(&Job { spec: self, options, usage }, listener, forms, &mut |mut batch| {
            if !batch.text.is_empty() && std::mem::take(&mut skips_blank) {
                batch.text.remove(0);
            }
            sink(batch)
        })
    }
}

/// Passes the events of a trace on to the caller.
struct Relay<'a> {
    case: u64,
    hear: Hearer<'a>,
}

impl Listener for Relay<'_> {
    fn wants_names(&self) -> bool {
        true
    }

    fn hear(&mut self, event: Event) -> Result<()> {
        (self.hear)(self.case, &event);
        Ok(())
    }
}

impl CaseListener for Relay<'_> {
    fn start_case(&mut self, _: &str, case: &Label) {
        self.case = case.number;
    }
}
