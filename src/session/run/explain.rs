//! A case solved step by step.

use serde_json::{Value, json};

use super::options::Options;
use crate::answer::solver::Solver;
use crate::answer::walkthrough::{Candidate, Course, Ending, Grade, Inference, Request};
use crate::base::text::counted;
use crate::base::{Error, Result};
use crate::plugin::Label;
use crate::session::load::filled;
use crate::session::load::spec::Spec;

/// What [`Spec::explain`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Walkthrough {
    /// In order.
    pub steps: Vec<Deduction>,
    /// Whether the steps remove every value that is in no solution, or leave some variable no value.
    pub complete: bool,
    /// How hard a person finds it, if the steps end in a single solution.
    pub score: Option<f64>,
    /// The band of that score.
    pub grade: Option<Grade>,
    /// The limit that has cut the steps short, if one has.
    pub limit: Option<Error>,
    /// The player's entries that are wrong, and what else `engine explain` would remark on standard error.
    pub warnings: Vec<Error>,
    /// What `engine explain` prints.
    pub text: String,
    /// What `engine explain --format json` prints.
    pub json: Value,
}

/// One step. Its removals follow from `uses` and `given` alone, and from no fewer of `uses`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Deduction {
    /// The names of constraints and clues.
    pub uses: Vec<String>,
    /// The removals of earlier steps that it needs.
    pub given: Vec<Removal>,
    /// Its own.
    pub removes: Vec<Removal>,
    /// A sentence and, where several constraints act together, their argument on further lines.
    pub text: String,
    /// How hard a person finds it, from 1.
    pub score: f64,
    /// The puzzle's name for steps of its shape.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub technique: Option<String>,
}

/// A value that a variable cannot have.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Removal {
    /// Such as `cell[0][2]`.
    pub var: String,
    /// As answers print it.
    pub value: String,
}

impl Spec {
    /// Solves one case of variables and constraints as a person would. A limit keeps the steps found until then.
    ///
    /// # Errors
    /// If the case or the filled grid is bad, or the problem is of another kind.
    pub fn explain(&self, request: &Request, options: &Options) -> Result<Walkthrough> {
        // A fault in the filled grid is passed by, so that it is not placed in the spec.
        self.about_one_case(options, |case| {
            let budget = &options.budget();
            self.note_constants(case);
            let (solver, words) = match self
                .charge_case(case.label(), budget)
                .and_then(|()| Ok((case.model(budget)?.0, case.phrasebook(budget)?)))
            {
                Ok(both) => both,
                Err(limit) if limit.is_limit() => {
                    return Ok(Ok(self.walkthrough(
                        Course { limit: Some(limit), ..Course::default() },
                        case.label(),
                        None,
                    )));
                }
                Err(error) => return Err(error),
            };
            let filled = request.filled.as_deref().filter(|_| solver.has_variables());
            Ok(match filled.map_or(Ok(Vec::new()), |text| filled::parse(text, &*solver)) {
                Ok(entries) => Ok(self.walkthrough(
                    solver.course((request, &words), &entries, budget)?,
                    case.label(),
                    Some(&*solver),
                )),
                Err(fault) => Err(fault),
            })
        })?
    }

    fn walkthrough(&self, course: Course, label: &Label, solver: Option<&dyn Solver>) -> Walkthrough {
        let removals = |all: &[Candidate]| {
            let removal = |&Candidate { variable, state }| {
                solver.map(|names| Removal {
                    var: names.step_name(variable),
                    value: names.name(variable, state),
                })
            };
            all.iter().filter_map(removal).collect()
        };
        let (complete, score, grade, last_line) =
            (course.ending.is_some(), course.score(), course.grade(), summary(&course));
        let step = |Inference { uses, given, removes, text, score, technique, .. }| Deduction {
            score,
            technique,
            uses,
            given: removals(&given),
            removes: removals(&removes),
            text,
        };
        let steps = Vec::from_iter(course.steps.into_iter().map(step));
        let lines = (1..).zip(&steps).map(|(number, step)| format!("{number}. {}\n", step.text));
        let text = lines.chain([last_line + "\n"]).collect();

        let mut json = json!({ "spec": self.name(), "problem": self.problem(), "case": label.number });
        (json["steps"], json["complete"]) = (json!(steps), complete.into());
        (json["score"], json["grade"]) = (score.into(), grade.map(|it| it.to_string()).into());
        if !course.mistakes.is_empty() {
            json["mistakes"] = json!(course.mistakes);
        }
        let mistakes =
            course.mistakes.iter().map(|it| Error::new(format_args!("the filled grid is wrong: {it}")));
        let warnings = mistakes
            .chain(solver.into_iter().flat_map(Solver::doubts).map(|it| self.place(label, it)))
            .collect();
        let limit = course.limit.map(|limit| self.place(label, limit));
        Walkthrough { steps, complete, score, grade, limit, warnings, text, json }
    }
}

pub(crate) fn summary(course: &Course) -> String {
    let steps = counted(course.steps.len(), "step");
    let grade = course
        .score()
        .map(|score| format!(" Score: {score:.2}. Grade: {}.", Grade::of(score)))
        .unwrap_or_default();
    match course.ending {
        Some(Ending::OneSolution) => format!("Solved in {steps}.{grade}"),
        Some(Ending::NoSolution) if !course.mistakes.is_empty() => {
            format!("The filled grid cannot be completed, as shown in {steps}.")
        }
        Some(Ending::NoSolution) => format!("Impossible, shown in {steps}."),
        Some(Ending::Open(open)) => {
            format!("Many solutions: {steps} leave {} open.", counted(open, "variable"))
        }
        None if course.limit.is_some() => {
            format!("A limit was reached after {steps}.")
        }
        None => format!("Not finished after {steps}."),
    }
}
