//! Solves the one case that a page or a picture shows, and keeps what a limit leaves of it.

use super::failure::Failure;
use super::job::Job;
use super::options::Options;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::{Assignment, Outcome, Unfinished};
use crate::answer::solver::Solver;
use crate::base::error::Kind;
use crate::base::{Budget, Error, Result};
use crate::plugin::AnyCase;
use crate::session::load::spec::Spec;
use crate::session::render::reply::Document;

/// With more looks, only the chart shows the likeliest run, and its moves are not spelt out.
const MOST_LOOKS_SPELT: usize = 200;

/// A case with its answer.
pub(crate) struct Exhibit<'c> {
    pub case: &'c dyn AnyCase,
    pub solver: Box<dyn Solver + 'c>,
    pub ask: Ask,
    /// The case is written to be optimised, but something else is asked.
    pub ignores_cost: bool,
    pub outcome: Outcome,
    /// The limit that left the outcome unproved.
    pub stop: Option<Failure>,
    /// That limit's own words, without what was found.
    pub cause: String,
    pub budget: &'c Budget,
    pub options: &'c Options,
    /// What is doubtful, or left out, in the answer.
    pub warnings: Vec<Error>,
    /// A sentence for each extra that is left out.
    pub omissions: Vec<String>,
}

impl<'c> Exhibit<'c> {
    /// The search has the whole budget, and nobody listens to it. A limit is an error only if nothing was found.
    pub fn solve(
        job: &Job<'c>,
        case: &'c dyn AnyCase,
        (mut solver, ask): (Box<dyn Solver + 'c>, Ask),
        budget: &'c Budget,
    ) -> Result<Self> {
        let (ask, ranks) = (ask.among(solver.questions()), job.ranks(case.label()));
        let (witness, tactics) = (!is_about_chances(ask, &*solver), job.options.tactics(1));
        let cx = &mut Context { witness, ranks, tactics, ..Context::quiet(budget) };
        let mut cause = String::new();
        let (outcome, stop) = match job.solve(case, &mut *solver, ask, cx)? {
            Outcome::Stopped(unfinished) => {
                let form = &solver.cost_form();
                let (bound, Unfinished { limit, found, .. }) = (unfinished.exact_bound(form), *unfinished);
                cause = limit.message().into();
                let error = Unfinished::tell(limit, found.as_ref(), bound.as_ref(), form);
                let Some(found) = found else { return Err(error) };
                (found, Some(Failure { error, bound }))
            }
            outcome => (outcome, None),
        };
        let optimises = |ask| matches!(ask, Ask::Minimize | Ask::Maximize);
        let written = [job.spec.question(None, case.label()), solver.own_question()];
        let ignores_cost = !optimises(ask) && written.into_iter().any(optimises);
        let mut warnings = solver.doubts();
        outcome.add_doubts(&mut warnings);
        warnings.extend(job.idle_best(case.label(), ask));
        let (options, omissions) = (job.options, Vec::new());
        Ok(Self {
            case,
            solver,
            ask,
            ignores_cost,
            outcome,
            stop,
            cause,
            budget,
            options,
            warnings,
            omissions,
        })
    }

    pub fn is_about_chances(&self) -> bool {
        is_about_chances(self.ask, &*self.solver)
    }

    /// Does work that the answer can do without, in at most so many steps and half of what the limits have left.
    /// If it fails, a sentence says that `what` is left out.
    pub fn extra<T>(
        &mut self,
        (what, work): (&str, u64),
        task: impl FnOnce(&mut dyn Solver, &Budget) -> Result<T>,
    ) -> Option<T> {
        if self.stop.is_some() {
            return None;
        }
        let budget = &self.budget.for_extras().capped(work);
        let done = budget.poll().and_then(|()| task(&mut *self.solver, budget));
        let tell = |error: Error| {
            let reason = match error.kind() {
                Kind::Time => "that takes too long",
                Kind::Memory => "that takes too much memory",
                _ => error.message(),
            };
            self.omissions.push(format!("The page does not have {what}: {reason}."));
        };
        done.map_err(tell).ok()
    }

    /// A solution to show: the answer's own, or else one that is looked for now.
    pub fn solution(&mut self) -> Option<Assignment> {
        let is_run_wanted = self.ask == Ask::Candidates && self.solver.has_moves();
        match (&self.outcome, self.outcome.some_solution().cloned()) {
            (_, Some(own)) if !is_run_wanted => Some(own),
            (outcome, _) if !outcome.is_possible() => None,
            (Outcome::Best { .. }, _) => {
                self.warnings.extend(
                    self.solver.check_witness(&self.outcome).err().map(|it| Error::new(it.message())),
                );
                None
            }
            _ if self.ask == Ask::Fit || self.solver.analysis().is_some_and(|it| !it.is_plain()) => None,
            _ if self.is_about_chances() && self.solver.steps() > MOST_LOOKS_SPELT => None,
            _ if self.is_about_chances() => {
                let run =
                    |solver: &mut dyn Solver, budget: &Budget| solver.any_solution(Ask::Likeliest, budget);
                self.extra(("the moves of the likeliest run", self.budget.params().page_example_work), run)
                    .flatten()
            }
            _ => self
                .extra(("a solution", self.budget.params().page_example_work), |solver, budget| {
                    solver.example(budget)
                })
                .flatten(),
        }
    }

    pub fn report(&self, spec: &Spec, text: String) -> Document {
        let place = |error: &Error| spec.place(self.case.label(), error.clone());
        let limit = self.stop.as_ref().map(|stop| place(&stop.error));
        Document { text, limit, warnings: self.warnings.iter().map(place).collect() }
    }
}

fn is_about_chances(ask: Ask, solver: &dyn Solver) -> bool {
    matches!(ask, Ask::Probabilities | Ask::Likeliest | Ask::Fit)
        || solver.has_chances() && matches!(ask, Ask::Sample { .. })
}
