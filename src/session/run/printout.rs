//! One solve, with its answers in every form that the command prints.

use super::job::Job;
use super::options::Options;
use super::usage::Usage;
use crate::answer::outcome::Incumbent;
use crate::base::error::{Error, Kind, Result};
use crate::plugin::Style;
use crate::session::load::spec::Spec;
use crate::session::render::collector::{Collector, Format, Forms};
use crate::session::render::reply::Answer;

/// The answers to some cases. Each text goes on from that of the printout before.
#[derive(Debug)]
#[non_exhaustive]
pub struct Printout {
    /// As under [`Options::lean`].
    pub answers: Vec<Answer>,
    /// What `--format pretty` prints.
    pub pretty: String,
    /// What `--format json` prints.
    pub json: String,
    /// What `--format csv` prints.
    pub csv: String,
    /// The header of the last table so far. A table that follows with the same header is joined to that one.
    pub csv_header: String,
}

const FORMS: Forms =
    Forms { format: Format::LeanValues, also: &[Format::Pretty, Format::Json, Format::Csv], plain: false };

impl Printout {
    /// `header` is that of the table so far.
    fn of(mut batch: Collector, header: &mut String) -> Self {
        batch.others[2].join_tables(header);
        let [pretty, json, csv] = [0, 1, 2].map(|at| std::mem::take(&mut batch.others[at].text));
        Self { answers: batch.answers, pretty, json, csv, csv_header: header.clone() }
    }
}

fn for_printing(options: &Options) -> Options {
    Options { style: Style { pretty: true, ..options.style }, lean: true, ..options.clone() }
}

impl Spec {
    /// Answers the cases once, for a front end that both shows the answers and lets them be saved. Gives a warning for
    /// each option that had no effect.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn print_each(
        &self,
        options: &Options,
        take: &mut (dyn FnMut(Printout) + Send),
    ) -> Result<Vec<Error>> {
        let (options, usage, mut header) = (&for_printing(options), &Usage::default(), String::new());
        self.collect((options, FORMS), usage, None, &mut |batch| {
            take(Printout::of(batch, &mut header));
            Ok(())
        })?;
        Ok(usage.warnings(options))
    }

    /// What `--case` prints for an optimisation that is stopped now, from the last [`plan`](crate::session::Progress::plan) that
    /// its watcher has heard of, and the last [`bound`](crate::session::Progress::bound) since. It takes no search and checks
    /// nothing, so it serves to show a search as it goes, and where the searching thread had to be ended. `csv_header` is
    /// that of the printout before, or empty.
    ///
    /// # Errors
    /// If the case is bad, or the text is no plan of it.
    pub fn print_stopped(
        &self,
        plan: &str,
        bound: Option<i64>,
        csv_header: &str,
        options: &Options,
    ) -> Result<Printout> {
        let options = &for_printing(options);
        self.about_one_case(options, |case| {
            let incumbent: Incumbent = serde_json::from_str(plan).map_err(Error::new)?;
            let (job, budget) = (Job { spec: self, options, usage: &Usage::default() }, &options.budget());
            let (solver, ask) = job.model(case, budget)?;
            let values = incumbent.best.witness.as_ref().map(|it| it.values.len());
            if values != Some(if solver.has_variables() { solver.steps() } else { 0 }) {
                return Err(Error::new("the plan is of another case"));
            }
            let stop = incumbent.stopped(Error::of_kind(Kind::Interrupted, "interrupted"), bound);
            let (bound, mut out) =
                (stop.exact_bound(&solver.cost_form()), Collector::new(FORMS, options.style));
            out.is_alone = case.label().number == 1;
            job.keep(case, (&*solver, ask, true), (stop.limit, stop.found, &bound), budget, &mut out)?;
            Ok(Printout::of(out, &mut csv_header.into()))
        })
    }
}
