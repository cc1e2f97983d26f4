//! Gathers what a report shows of one case.

use serde_json::Value;

use super::explain::summary;
use super::history::accusation;
use super::job::{Job, Usage};
use super::options::Options;
use super::picture::{pictures, state_graph, states_of};
use super::render::Rendering;
use super::spec::Spec;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::{Outcome, Shares};
use crate::answer::solver::Solver;
use crate::answer::walkthrough::{Course, Request};
use crate::base::error::unless_limited;
use crate::base::{Budget, Result, printable};
use crate::plugin::{AnyCase, Solution, Style};
use crate::report::map::{self, Recorder};
use crate::report::{Page, history, puzzle};

/// Shares only shade the map, so they get about a second.
const WORK_FOR_SHARES: u64 = 300_000_000;
/// An explanation gets a few seconds. `engine explain` goes on from there.
const WORK_FOR_STEPS: u64 = 1_000_000_000;
const MOST_SUSPECTS: usize = 100;

impl Spec {
    /// One case as a self-contained HTML page.
    ///
    /// # Errors
    /// If the case is bad, or a limit is reached.
    pub fn report(&self, options: &Options) -> Result<String> {
        self.page(options, &Usage::default())
    }

    pub(crate) fn page(&self, options: &Options, usage: &Usage) -> Result<String> {
        self.about_one_case(options, |case| Ok(page(&Job { spec: self, options, usage }, case)?.html()))
    }
}

fn page(job: &Job, case: &dyn AnyCase) -> Result<Page> {
    let (budget, label, mut recorder) = (&job.options.budget(), case.label(), Recorder::default());
    let (mut solver, ask) = job.model(case, budget)?;
    let is_chancy = matches!(ask, Ask::Probabilities | Ask::Likeliest);
    let cx = &mut Context {
        budget,
        listener: if is_chancy { None } else { Some(&mut recorder) },
        witness: !is_chancy,
        ranks: job.ranks(label),
        ..Context::quiet(budget)
    };
    let outcome = solver.solve(ask, cx)?.finished()?;

    let rendering = Rendering::of(case, &*solver, ask, &outcome, budget);
    let (status, mut answer) = (rendering.status().name(), String::new());
    rendering.text(Style::default(), &mut answer)?;
    let assignment = outcome.some_solution();
    let mut figures = case.draw(assignment.map(|assignment| Solution { assignment, names: &*solver }));
    figures.extend(state_graph(&mut *solver, assignment, budget)?);
    let pictures = pictures(case, &*solver, assignment);
    let is_puzzle = solver.has_variables() && !matches!(ask, Ask::Minimize | Ask::Maximize);
    let course = if is_puzzle { course(&*solver, budget)? } else { None };
    let puzzle = (course.is_some() || !pictures.is_empty()).then(|| {
        let (summary, states) = (course.as_ref().map(summary), assignment.map(|it| states_of(it, &*solver)));
        puzzle::data(
            &pictures,
            &course.unwrap_or_default(),
            &summary.unwrap_or_default(),
            states.as_deref(),
            &*solver,
        )
    });
    let shares = shares(&mut *solver, &outcome, budget)?;
    let map = if is_chancy { map::none() } else { recorder.map(&*solver, &shares, budget)? };
    let chances = if is_chancy { chances(&mut *solver, &outcome, budget)? } else { None };
    let why = match outcome.is_possible() {
        true => String::new(),
        false => solver.explain(ask, None, budget)?.lines("the case").join("\n"),
    };
    let origin = format!("{}, case {}", job.spec.name(), label.number);
    Ok(Page {
        title: job.spec.title(case),
        origin,
        status,
        answer,
        why,
        pictures,
        puzzle,
        figures,
        map,
        chances,
    })
}

/// `None` if the case is too large to explain.
fn course(solver: &dyn Solver, budget: &Budget) -> Result<Option<Course>> {
    let course = solver.course(&Request::default(), &[], &budget.for_extras().capped(WORK_FOR_STEPS));
    budget.poll()?;
    Ok(course.ok().filter(|course| course.limit.is_none() || !course.steps.is_empty()))
}

/// The chart shows the answers to both questions, whichever was asked.
fn chances(solver: &mut dyn Solver, asked: &Outcome, budget: &Budget) -> Result<Option<Value>> {
    if !asked.is_possible() {
        return Ok(None);
    }
    let other = if matches!(asked, Outcome::Probabilities(_)) { Ask::Likeliest } else { Ask::Probabilities };
    let other = &solver.solve(other, &mut Context::quiet(budget))?;
    let ((Outcome::Probabilities(Some(posterior)), Outcome::Likeliest { histories, .. })
    | (Outcome::Likeliest { histories, .. }, Outcome::Probabilities(Some(posterior)))) = (asked, other)
    else {
        return Ok(None);
    };
    let suspects = posterior
        .outstanding()
        .take(MOST_SUSPECTS)
        .map(|it| (it.look, printable(&accusation(it, solver)).into()));
    Ok(Some(history::chart(posterior, histories.first(), &Vec::from_iter(suspects), solver)))
}

fn shares(solver: &mut dyn Solver, outcome: &Outcome, budget: &Budget) -> Result<Shares> {
    match outcome {
        Outcome::Candidates { looks, .. } if !looks.is_empty() && map::fits(solver.states(0)) => {
            let shares = solver.shares(looks, &budget.for_extras().capped(WORK_FOR_SHARES));
            Ok(unless_limited(shares.map(Option::unwrap_or_default))?.unwrap_or_default())
        }
        _ => Ok(Shares::new()),
    }
}
