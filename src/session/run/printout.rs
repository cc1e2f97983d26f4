//! One solve, with its answers in every form that the command prints.

use super::options::Options;
use super::usage::Usage;
use crate::base::{Error, Result};
use crate::plugin::Style;
use crate::session::load::spec::Spec;
use crate::session::render::collector::{Format, Forms};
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
        let options =
            &Options { style: Style { pretty: true, ..options.style }, lean: true, ..options.clone() };
        let also = &[Format::Pretty, Format::Json, Format::Csv];
        let (forms, usage) = (Forms { format: Format::LeanValues, also, plain: false }, &Usage::default());
        let mut header = String::new();
        self.collect((options, forms), usage, None, &mut |mut batch| {
            batch.others[2].join_tables(&mut header);
            let [pretty, json, csv] = [0, 1, 2].map(|at| std::mem::take(&mut batch.others[at].text));
            take(Printout { answers: batch.answers, pretty, json, csv });
            Ok(())
        })?;
        Ok(usage.warnings(options))
    }
}
