//! Gathers what a report shows of one case.

use serde_json::Value;

use super::history::{accusation, outstanding};
use super::job::{Job, Usage};
use super::options::Options;
use super::render::Rendering;
use super::spec::Spec;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::{Outcome, Shares};
use crate::answer::solver::Solver;
use crate::base::error::unless_limited;
use crate::base::{Budget, Result, printable};
use crate::plugin::{AnyCase, Solution, Style};
use crate::report::map::{self, Recorder};
use crate::report::{Page, graph, history};

/// Shares only shade the map, so they get about a second.
const WORK_FOR_SHARES: u64 = 300_000_000;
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

    let rendering =
        Rendering { case, solver: &*solver, outcome: &outcome, shares: None, budget, witness: false };
    let (status, mut answer) = (rendering.status().name(), String::new());
    rendering.text(Style::default(), &mut answer)?;
    let assignment = match &outcome {
        Outcome::Samples(solutions) | Outcome::List { solutions, .. } => solutions.first(),
        other => other.witness(),
    };
    let mut figures = case.draw(assignment.map(|assignment| Solution { assignment, names: &*solver }));
    if let Some(states) = solver.state_graph(budget)? {
        let solution = assignment.map(|assignment| Solution { assignment, names: &*solver });
        let marked = solution.map(Solution::names).unwrap_or_default();
        figures.push(graph::draw(states, &marked, solution.map_or(&[], Solution::moves)));
    }
    let shares = shares(&mut *solver, &outcome, budget)?;
    let map = if is_chancy { map::none() } else { recorder.map(&*solver, &shares, budget)? };
    let chances = if is_chancy { chances(&mut *solver, &outcome, budget)? } else { None };
    let why = match outcome.is_possible() {
        true => String::new(),
        false => solver.explain(ask, None, budget)?.lines("the case").join("\n"),
    };
    let title =
        label.name().map_or_else(|| format!("{}, case {}", job.spec.problem(), label.number), String::from);
    let origin = format!("{}, case {}", job.spec.name(), label.number);
    Ok(Page { title, origin, status, answer, why, figures, map, chances })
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
    let suspects = outstanding(posterior)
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
