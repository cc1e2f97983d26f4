//! Validating a spec without solving it.

use super::job::Job;
use super::options::Options;
use super::usage::Usage;
use crate::base::guard::{guarded, on_deep_stack};
use crate::base::{Error, Result};
use crate::plugin::Bounds;
use crate::session::load::spec::Spec;

/// What [`Spec::check`] finds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Review {
    /// How many cases were read.
    pub cases: u64,
    /// What is legal but probably a mistake.
    pub warnings: Vec<Error>,
    /// The faults, and the limits that were reached. The spec is valid if there is none.
    pub errors: Vec<Error>,
}

impl Spec {
    /// Reads and models every case, and explores a space for a moment.
    pub fn check(&self, options: &Options) -> Review {
        self.review(options, &Usage::default())
    }

    pub(crate) fn review(&self, options: &Options, usage: &Usage) -> Review {
        on_deep_stack(|| {
            let mut review = Review { warnings: self.source.warnings().collect(), ..Review::default() };
            let job = Job { spec: self, options, usage };
            let read = if self.has_cases() { check_cases(&job, &mut review) } else { Ok(false) };
            review.errors.extend(read.clone().err());
            // What holds for the rules as they are written need not hold under a data file's constants.
            if review.errors.is_empty() && read == Ok(false) {
                let in_rules = |error| self.source.in_field("rules", error);
                match guarded(|| self.loaded.warnings(&options.budget())) {
                    Ok(warnings) => review.warnings.extend(warnings.into_iter().map(in_rules)),
                    Err(error) => review.errors.push(in_rules(error)),
                }
            }
            review
        })
    }
}

/// Tells whether some case takes constants from a data file.
fn check_cases(job @ &Job { spec, options, .. }: &Job, review: &mut Review) -> Result<bool> {
    let (mut bounds, mut last_file, mut has_bounds) = (Bounds::default(), None, false);
    let (mut broken_rules, mut has_data) = (Vec::new(), false);
    spec.cases(options)?.for_each(|case| {
        review.cases += 1;
        let file = case.label().native.map(|place| place.file);
        has_data |= file.is_some() && case.has_constants();
        if std::mem::replace(&mut last_file, file) != file {
            bounds = Bounds::default();
        }
        let checked = guarded(|| {
            let budget = &options.budget();
            let (mut solver, ask) = job.model(case, budget)?;
            if options.strict {
                case.check_strict(&mut bounds)?;
            }
            let mut tried = solver.rehearse(ask, budget.params().trial_check_work / review.cases, budget);
            // One case is enough to show what is wrong with a rule.
            for found in [&mut tried.errors, &mut tried.warnings] {
                found.retain(|it| !broken_rules.contains(it.route()));
                broken_rules.extend(found.iter().map(Error::route).filter(|route| route.from_rules).cloned());
            }
            review.errors.extend(tried.errors.into_iter().map(|error| spec.place(case.label(), error)));
            Ok(case
                .warnings()
                .into_iter()
                .chain(job.idle_best(case.label(), ask))
                .chain(solver.doubts())
                .chain(tried.warnings))
        });
        has_bounds |= bounds.is_consulted();
        match checked {
            Ok(warnings) => review.warnings.extend(warnings.map(|warning| spec.place(case.label(), warning))),
            Err(error) => review.errors.push(spec.place(case.label(), error)),
        }
        Ok(())
    })?;
    if options.strict && !has_bounds && review.errors.is_empty() {
        let warning = Error::new("--strict has no effect, as no contest has bounds for these cases");
        review.warnings.push(spec.source.in_field("problem", warning));
    }
    Ok(has_data)
}
