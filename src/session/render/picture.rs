//! One case as an SVG file.

use std::path::Path;

use serde::Deserialize;

use super::reply::{Document, Witness};
use crate::answer::ask::Ask;
use crate::answer::names::{Names, Order};
use crate::answer::outcome::{Assignment, Run};
use crate::answer::solver::Solver;
use crate::base::{Budget, Error, Result};
use crate::plugin::{AnyCase, Figure, Solution, Style};
use crate::report::{graph, svg, table};
use crate::session::load::spec::Spec;
use crate::session::run::exhibit::Exhibit;
use crate::session::run::job::Job;
use crate::session::run::options::Options;
use crate::session::run::usage::Usage;

impl Spec {
    /// One case as an SVG file that is fit to print: the blank puzzle or, with [`Options::witness`], a solution.
    /// A plan, which has no blank form, is always drawn solved.
    /// At a limit that is the best solution so far, and the picture says that it is not proved.
    ///
    /// # Errors
    /// If the case is bad, if it has no blank picture or no solution to show, or if a limit is reached before any.
    pub fn picture(&self, options: &Options) -> Result<String> {
        self.print_picture(options, &Usage::default()).map(|report| report.text)
    }

    /// The SVG picture of a solution that is already known.
    ///
    /// # Errors
    /// If the case is bad or has no picture, or the witness is of another case.
    pub fn picture_of(&self, witness: &Witness, options: &Options) -> Result<String> {
        self.about_one_case(options, |case| {
            let budget = &options.budget();
            let mut solver = case.model(budget)?.0;
            let run = witness.run.clone().or_else(|| looks_by_name(witness, &*solver));
            let assignment = Assignment { values: witness.values.clone(), run: run.map(Into::into) };
            if solver.has_variables() && assignment.values.len() != solver.steps() {
                return Err(Error::new("the witness is of another case"));
            }
            let figures = figures(case, &mut *solver, Some(&assignment), budget)?;
            check_drawn(&figures, "the solution's text shows it")?;
            Ok(self.svg(case, &figures, Some(&assignment), &*solver))
        })
    }

    /// The picture of the solution that an [`Answer::handle`](crate::Answer::handle) stands for.
    ///
    /// # Errors
    /// As for [`picture_of`](Self::picture_of).
    pub fn draw(&self, handle: &str, options: &Options) -> Result<String> {
        let (values, run, json): (_, Option<_>, _) = serde_json::from_str(handle).map_err(Error::new)?;
        let run = run.map(|(moves, states, gaps, looks)| Run { moves, states, gaps, looks });
        self.picture_of(&Witness { values, run, text: String::new(), json }, options)
    }

    pub(crate) fn print_picture(&self, options: &Options, usage: &Usage) -> Result<Document> {
        self.about_one_case(options, |case| {
            let (job, budget) = (&Job { spec: self, options, usage }, &options.budget());
            let (mut solver, ask) = job.model(case, budget)?;
            // A plan has no blank form.
            let is_plan = || {
                solver.has_variables()
                    && matches!(ask, Ask::Minimize | Ask::Maximize | Ask::Satisfy)
                    && case.picture(None).is_empty()
                    && (ask != Ask::Satisfy || !solver.arrays().is_empty())
            };
            if !options.witness && !is_plan() {
                let figures = figures(case, &mut *solver, None, budget)?;
                check_drawn(&figures, "a solution may have one; add --witness to draw it")?;
                return Ok(Document {
                    text: self.svg(case, &figures, None, &*solver),
                    limit: None,
                    warnings: Vec::new(),
                });
            }
            let is_about_all = solver.has_variables() && matches!(ask, Ask::Count | Ask::Candidates);
            let mut exhibit =
                Exhibit::solve(job, case, (solver, if is_about_all { Ask::Satisfy } else { ask }), budget)?;
            budget.write_out(|unhurried| {
                let assignment = &exhibit.solution_to_draw()?;
                let mut figures = figures(case, &mut *exhibit.solver, Some(assignment), unhurried)?;
                if figures.iter().all(Figure::is_note) {
                    let text = case.show(Solution { assignment, names: &*exhibit.solver }, Style::default());
                    figures.push(Figure::listing("", &text));
                }
                let stop = exhibit.stop.iter().map(|stop| format!("Not proved: {}.", stop.error.message()));
                figures.splice(0..0, stop.map(Figure::note));
                Ok(exhibit.report(self, self.svg(case, &figures, Some(assignment), &*exhibit.solver)))
            })
        })
    }

    fn svg(
        &self,
        case: &dyn AnyCase,
        figures: &[Figure],
        assignment: Option<&Assignment>,
        names: &dyn Names,
    ) -> String {
        let states = assignment.map(|it| states_of(it, names));
        svg::file(&self.title(case), figures, states.as_deref())
    }

    /// The case's name, or else that of the spec's file.
    pub(crate) fn title(&self, case: &dyn AnyCase) -> String {
        let stem =
            Path::new(self.name()).file_stem().and_then(|it| it.to_str()).filter(|it| !it.starts_with('<'));
        match (case.label().name(), stem.unwrap_or(self.problem()), case.label().number) {
            (Some(name), ..) | (None, name, 1) => name.into(),
            (None, stem, number) => format!("{stem}, case {number}"),
        }
    }
}

/// A space numbers its states as it finds them, so only their names carry over to another solver.
fn looks_by_name(witness: &Witness, names: &dyn Names) -> Option<Run> {
    let states =
        witness.json.get("states").filter(|_| names.order() == Order::Arbitrary && !names.has_variables());
    let (states, (moves, gaps, looks)) = (Vec::deserialize(states?).ok()?, Default::default());
    Some(Run { moves, states, gaps, looks })
}

impl Exhibit<'_> {
    fn solution_to_draw(&mut self) -> Result<Assignment> {
        if !self.outcome.is_possible() {
            return Err(Error::new("there is no solution to draw").help("`engine why` tells why"));
        }
        self.solver.check_witness(&self.outcome)?;
        let solution = match self.outcome.some_solution() {
            Some(own) => Some(own.clone()),
            None if self.is_about_chances() => self.solver.any_solution(Ask::Likeliest, self.budget)?,
            None => self.solver.example(self.budget)?,
        };
        solution.ok_or_else(|| Error::new("the solution is too long to draw"))
    }
}

/// The first of these that draws anything: the puzzle, the plugin's other figures, a table of the variables'
/// values, and the graph of the states. Notes on what is not drawn are kept.
fn figures(
    case: &dyn AnyCase,
    solver: &mut dyn Solver,
    assignment: Option<&Assignment>,
    budget: &Budget,
) -> Result<Vec<Figure>> {
    let solution = assignment.map(|assignment| Solution { assignment, names: solver });
    let (mut figures, is_bare) =
        (case.picture(solution), |figures: &[Figure]| figures.iter().all(Figure::is_note));
    // A puzzle that stands alone is printed without a heading.
    if let [puzzle] = &mut figures[..]
        && !puzzle.is_note()
    {
        puzzle.title.clear();
    }
    if is_bare(&figures) {
        figures.extend(case.draw(solution));
    }
    if is_bare(&figures) && solver.has_variables() {
        figures.extend(table::draw(solver));
    }
    if is_bare(&figures) {
        figures.extend(state_graph(solver, assignment, budget)?);
    }
    Ok(figures)
}

fn check_drawn(figures: &[Figure], help: &str) -> Result<()> {
    if figures.iter().all(Figure::is_note) {
        let notes =
            String::from_iter(figures.iter().map(|note| format!(". {}", note.title.trim_end_matches('.'))));
        return Err(Error::new(format_args!("there is no picture of this case{notes}")).help(help));
    }
    Ok(())
}

pub(super) fn state_graph(
    solver: &mut dyn Solver,
    assignment: Option<&Assignment>,
    budget: &Budget,
) -> Result<Option<Figure>> {
    Ok(solver.state_graph(budget)?.map(|states| {
        let solution = assignment.map(|assignment| Solution { assignment, names: solver });
        graph::draw(
            states,
            &solution.map(Solution::names).unwrap_or_default(),
            solution.map_or(&[], Solution::moves),
        )
    }))
}

/// The state of each step in a solution. One that has no number gets `usize::MAX`.
pub(super) fn states_of(assignment: &Assignment, names: &dyn Names) -> Vec<usize> {
    let state = |(step, &value): (usize, &i64)| match names.has_variables() {
        true => (0..names.states(step)).find(|&state| names.value_of(step, state) == value),
        false => usize::try_from(value).ok(),
    };
    assignment.values.iter().enumerate().map(|it| state(it).unwrap_or(usize::MAX)).collect()
}
