//! Whether a text that differs from the answers is as right as they are, because it shows other solutions.

use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::{Assignment, Finding, Outcome};
use crate::answer::solver::{Pin, Solver};
use crate::base::guard::{guarded, on_deep_stack};
use crate::base::{Budget, Error, Result};
use crate::plugin::{AnyCase, Claim, Solution, Style};
use crate::session::load::spec::Spec;
use crate::session::render::rendering::Rendering;
use crate::session::run::job::Job;
use crate::session::run::options::Options;
use crate::session::run::usage::Usage;

impl Spec {
    /// Whether this text shows other solutions that are as right. It solves the cases again, so it is for after a
    /// plain comparison has failed.
    pub(crate) fn is_also_answered_by(&self, expected: &str, options: &Options) -> bool {
        let (job, expected) = (Job { spec: self, options, usage: &Usage::default() }, lines(expected));
        let (mut rest, mut has_alternative) = (&expected[..], false);
        let mut compare = |case: &dyn AnyCase| {
            let budget = &options.budget();
            let (mut solver, ask) = job.model(case, budget)?;
            let outcome = solver
                .solve(ask, &mut Context { ranks: job.ranks(case.label()), ..Context::quiet(budget) })?;
            let mut reader = Rereader { case, solver: &mut *solver, ask, budget };
            let ours = reader.text(&outcome)?;
            let (theirs, later) = rest.split_at_checked(lines(&ours).len()).ok_or_else(different)?;
            rest = later;
            if lines(&ours) != theirs {
                has_alternative = true;
                let other = reader.outcome(outcome, &lines(&ours), theirs).ok_or_else(different)?;
                (lines(&reader.text(&other)?) == theirs).then_some(()).ok_or_else(different)?;
            }
            Ok(())
        };
        let compared = on_deep_stack(|| self.cases(options)?.for_each(|case| guarded(|| compare(case))));
        compared.is_ok() && rest.is_empty() && has_alternative
    }
}

fn different() -> Error {
    Error::new("the answers differ")
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

struct Rereader<'a, 's> {
    case: &'a dyn AnyCase,
    solver: &'a mut (dyn Solver + 's),
    ask: Ask,
    budget: &'a Budget,
}

impl Rereader<'_, '_> {
    fn text(&self, outcome: &Outcome) -> Result<String> {
        let (Self { case, solver, budget, .. }, mut text) = (self, String::new());
        Rendering::of(*case, &**solver, self.ask, outcome, budget).text(Style::default(), &mut text)?;
        Ok(text)
    }

    /// The outcome with the solutions that their lines show where ours show its own, if those are valid.
    fn outcome(&mut self, mut outcome: Outcome, ours: &[&str], theirs: &[&str]) -> Option<Outcome> {
        let solutions = match &mut outcome {
            _ if !self.solver.answer_is_witness() => return None,
            Outcome::Own(Finding::Some(Some(first)) | Finding::Many(first, _)) => std::slice::from_mut(first),
            Outcome::Samples(solutions) | Outcome::List { solutions, .. } => &mut solutions[..],
            _ => return None,
        };
        let mut at = 0;
        for solution in solutions {
            let shown =
                self.case.show(Solution { assignment: solution, names: &*self.solver }, Style::default());
            let shown = lines(&shown);
            at += ours[at..].windows(shown.len().max(1)).position(|window| window == shown)?;
            *solution = self.solution(&theirs[at..at + shown.len()].join("\n"))?;
            at += shown.len();
        }
        match &mut outcome {
            Outcome::Own(Finding::Many(first, second)) => *second = self.rival(first, theirs.first()?)?,
            Outcome::List { solutions, .. } => {
                let distinct =
                    std::collections::HashSet::<_>::from_iter(solutions.iter().map(|it| &it.values));
                (distinct.len() == solutions.len()).then_some(())?;
            }
            _ => {}
        }
        Some(outcome)
    }

    fn solution(&self, shown: &str) -> Option<Assignment> {
        let solver = &*self.solver;
        let values: Option<Vec<i64>> = match self.case.reread(shown) {
            Some(names) if names.len() == solver.steps() => {
                names.iter().enumerate().map(|(step, name)| solver.value(step, name)).collect()
            }
            Some(_) => None,
            None => {
                let mut rest = shown;
                (0..solver.steps()).map(|step| self.next_value(step, &mut rest)).collect()
            }
        };
        let assignment = Assignment::new(values?);
        let witness = &self.case.witness(Solution { assignment: &assignment, names: solver });
        self.case
            .verify(&Claim { witness, costs: &[], history: None, solver, budget: self.budget })
            .ok()
            .map(|()| assignment)
    }

    /// The value of this step whose name comes first in the text. Of two at one place, the longer.
    fn next_value(&self, step: usize, rest: &mut &str) -> Option<i64> {
        let names = Vec::from_iter((0..self.solver.states(step)).map(|state| self.solver.name(step, state)));
        let found = |(at, _): (usize, char)| {
            let name = names
                .iter()
                .filter(|name| !name.is_empty() && rest[at..].starts_with(*name))
                .max_by_key(|name| name.len())?;
            Some((at + name.len(), self.solver.value(step, name)?))
        };
        let (end, value) = rest.char_indices().find_map(found)?;
        *rest = &rest[end..];
        Some(value)
    }

    /// What stands for the second solution in a line that says which value can differ, if it really can.
    fn rival(&mut self, first: &Assignment, line: &str) -> Option<Assignment> {
        let mut rival = first.clone();
        let named = first.values.iter().enumerate().find_map(|(step, &value)| {
            let opening = format!(
                ": {} can be `{}` or `",
                self.solver.step_name(step),
                self.solver.value_name(step, value)
            );
            Some((step, line.split_once(&opening)?.1.strip_suffix('`')?))
        });
        if let Some((step, state)) = named {
            rival.values[step] = self.solver.value(step, state)?;
            self.solver
                .explain(self.ask, Some(Pin { step, state }), self.budget)
                .ok()
                .filter(|it| it.possible)?;
        }
        Some(rival)
    }
}
