//! A whole explanation, its first steps, or a hint.

use foldhash::HashMap;

use super::graph::ConstraintGraph;
use super::pencil::by_variable;
use super::stepper::Stepper;
use crate::answer::walkthrough::{Course, Ending, Grade, Inference, Request};
use crate::base::{Budget, Result};
use crate::network::model::{Literal, Network};
use crate::network::search::Solver;

/// Once the steps asked for are there, finding out whether they are the last may take this much.
const WORK_FOR_ENDING: u64 = 50_000_000;
const BYTES_PER_REMOVAL: usize = 600;

impl Network {
    /// `entries` are a player's: each a variable's number and a value. They count as clues.
    pub(in crate::network) fn course(
        &self,
        request: &Request,
        entries: &[(usize, i64)],
        budget: &Budget,
    ) -> Result<Course> {
        let mut course = Course::default();
        match self.teach(request, entries, budget, &mut course) {
            Err(error) if !error.is_limit() => Err(error),
            taught => Ok(Course { limit: taught.err(), ..course }),
        }
    }

    fn teach(
        &self,
        request: &Request,
        entries: &[(usize, i64)],
        budget: &Budget,
        course: &mut Course,
    ) -> Result<()> {
        budget.reserve(self.footprint())?;
        let mut network = self.without_cost().into_owned();
        for &(number, value) in entries {
            let variable = &self.variables[number];
            let (name, label) = (format!("the entry at {}", variable.name), variable.label(value));
            let (entry, has) =
                (network.constraint(name, format!("it is {label}")), variable.var.equals(value));
            network.when(Literal::TRUE).clause([has]);
            network.as_clue(entry);
        }
        course.mistakes = self.mistakes(&network, entries, budget)?;

        let graph = &ConstraintGraph::new(network, budget)?;
        let (mut stepper, mut settled) = (Stepper::new(graph, budget)?, None);
        let open = Vec::from_iter((0..self.variables.len()).map(|it| stepper.pencil.is_open(it)));
        let mut told = 0;
        while settled.is_none()
            && request.steps.is_none_or(|most| course.steps.len() < most)
            && let Some(step) = stepper.step()?
        {
            settled = by_variable(&step.removes)
                .map(|own| own[0].variable)
                .find(|&it| request.hint && open[it] && !stepper.pencil.is_open(it));
            // Each is also spelt out as text and as JSON.
            budget.reserve(BYTES_PER_REMOVAL * (told + step.given.len() + step.removes.len()))?;
            told += step.given.len() + step.removes.len();
            course.steps.push(step);
            budget.reached(course.steps.len(), "step");
        }
        let taken = course.steps.len();
        settled.inspect(|&variable| keep_grounds_of(variable, &mut course.steps));
        let ending = match settled.is_some() || request.steps == Some(taken) {
            true => stepper.ending(&budget.for_extras().capped(WORK_FOR_ENDING)).unwrap_or_default(),
            false => stepper.ending(budget)?,
        };
        course.ending = ending.filter(|&ending| course.steps.len() == taken || ending == Ending::NoSolution);
        if request.hint && course.ending == Some(Ending::OneSolution) && !open.contains(&true) {
            course.steps.clear();
        }
        Ok(())
    }

    /// What makes a case impossible that has a solution without the entries.
    fn mistakes(
        &self,
        with_entries: &Self,
        entries: &[(usize, i64)],
        budget: &Budget,
    ) -> Result<Vec<String>> {
        if entries.is_empty() || Solver::new(with_entries, budget)?.solve(&[], budget)? {
            return Ok(Vec::new());
        }
        let (values, Some(_)) = self.candidates(budget)? else { return Ok(Vec::new()) };
        let wrong = entries.iter().filter(|(number, value)| !values[*number].contains(value));
        let told = Vec::from_iter(wrong.map(|&(number, value)| {
            let variable = &self.variables[number];
            format!("{} is not {} in any solution", variable.name, variable.label(value))
        }));
        Ok(if told.is_empty() {
            vec!["each entry is in some solution, but no solution has them all".into()]
        } else {
            told
        })
    }

    /// The grade that an explanation has, or `None` if it is above `hardest`.
    pub(crate) fn grade(&self, hardest: Grade, budget: &Budget) -> Result<Option<Grade>> {
        budget.reserve(self.footprint())?;
        Stepper::new(&ConstraintGraph::new(self.without_cost().into_owned(), budget)?, budget)?.grade(hardest)
    }

    /// Roughly the bytes of a copy and its constraint graph.
    fn footprint(&self) -> usize {
        300 * (self.variables.len() + self.formula.statements.len() + self.constraints.len())
    }
}

/// Keeps the steps that remove a value of this variable, and those that they rest on.
fn keep_grounds_of(variable: usize, steps: &mut Vec<Inference>) {
    let authors = HashMap::from_iter(
        steps.iter().enumerate().flat_map(|(number, step)| step.removes.iter().map(move |&it| (it, number))),
    );
    let mut is_needed =
        Vec::from_iter(steps.iter().map(|step| step.removes.iter().any(|it| it.variable == variable)));
    for (number, step) in steps.iter().enumerate().rev() {
        if is_needed[number] {
            step.given.iter().for_each(|it| is_needed[authors[it]] = true);
        }
    }
    let mut is_needed = is_needed.into_iter();
    steps.retain(|_| is_needed.next() == Some(true));
}
