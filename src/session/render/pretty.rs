//! An answer for people: the case and its question, the answer in words, and its solution.

use std::fmt::Write;

use super::rendering::Rendering;
use super::reply::Candidates;
use crate::answer::Cost;
use crate::answer::ask::Ask;
use crate::answer::explanation::percent;
use crate::answer::names::{Order, in_words};
use crate::answer::outcome::{Finding, Outcome};
use crate::answer::solver::Solver;
use crate::base::big::decimal;
use crate::base::text::{counted, printable};
use crate::base::{Result, StateSet};
use crate::plugin::{AnyCase, Label, Style, Verdict};

/// A list that would make a line longer than this gets a line for each item.
const WIDTH: usize = 100;

/// Appends a case's number, its name and its question.
pub(crate) fn heading(label: &Label, question: Option<&str>, style: Style, out: &mut String) {
    let name = label.name().map(|name| format!(" \"{}\"", printable(name))).unwrap_or_default();
    let question = question.map(|question| format!(": {}", printable(question))).unwrap_or_default();
    let [bold, plain] = if style.color { ["\x1b[1m", "\x1b[0m"] } else { [""; 2] };
    let _ = writeln!(out, "{bold}case {}{name}{question}{plain}", label.number);
}

pub(crate) fn question(case: &dyn AnyCase, solver: &dyn Solver, ask: Ask) -> String {
    let noun = solver.noun();
    match ask.among(solver.questions()) {
        Ask::Solve => case.question().unwrap_or("is there a solution, and is it the only one?".into()),
        Ask::Satisfy => format!("is there a {noun}?"),
        Ask::Candidates if solver.has_variables() => "which values can each variable have?".into(),
        Ask::Candidates => format!("which {} are possible?", solver.plural()),
        Ask::Count => format!("how many {noun}s are there?"),
        Ask::Minimize => "what is the least cost?".into(),
        Ask::Maximize => "what is the greatest cost?".into(),
        Ask::Sample { .. } => format!("what does a random {noun} look like?"),
        Ask::List { .. } => format!("which {noun}s are there?"),
        Ask::Probabilities => "how likely is each state?".into(),
        Ask::Fit => "which constants make the log likeliest?".into(),
        Ask::Likeliest => format!("which {noun} is the likeliest?"),
    }
}

impl<'a> Rendering<'a> {
    pub fn pretty(&self, style: Style, out: &mut String) -> Result<()> {
        let mut answer = String::new();
        self.in_words(style, &mut answer)?;
        heading(self.case.label(), Some(&question(self.case, self.solver, self.ask)), style, out);
        answer.lines().for_each(|line| out.extend([if line.is_empty() { "" } else { "  " }, line, "\n"]));
        Ok(())
    }

    pub(super) fn in_words(&self, style: Style, out: &mut String) -> Result<()> {
        let (names, noun) = (self.solver, self.solver.noun());
        let plain = Self { stop: None, ..*self };
        match self.outcome {
            Outcome::Own(Finding::Some(Some(first))) if self.stop.is_some() => {
                let _ = writeln!(out, "a {noun}, not proved to be the only one");
                return self.show(first, false, style, out);
            }
            Outcome::Own(finding) => {
                self.case.write_verdict(Verdict { finding, names, style }, out);
                if self.solver.answer_is_witness() {
                    return Ok(());
                }
            }
            _ if !self.outcome.is_possible() => _ = writeln!(out, "impossible: there is no {noun}"),
            Outcome::Candidates { looks, .. } => {
                let grid = self.grid();
                out.extend(grid.iter().flat_map(|grid| [&**grid, "\n"]));
                let is_told = |set: &StateSet| grid.is_none() || !style.grid && set.count() > 1;
                for (step, set) in looks.iter().enumerate().filter(|it| is_told(it.1)) {
                    self.look_in_words(step, set, out)?;
                }
            }
            Outcome::Count { count, .. } => {
                _ = writeln!(out, "{}", self.solver.count_in_words(&decimal(count, self.budget)?));
            }
            Outcome::Best { optimum: Some(optimum), ranked } => {
                let _ = writeln!(out, "{}", self.cost_in_words(&self.cost(optimum)));
                optimum.witness.iter().for_each(|it| self.changes_in_words(&it.values, out));
                for (rank, scored) in (1..).zip(ranked) {
                    let _ = writeln!(out, "\nrank {rank}, cost {}", self.cost(scored).in_words());
                    scored.witness.iter().try_for_each(|it| self.show(it, false, style, out))?;
                }
                if !ranked.is_empty() {
                    out.extend(self.stop.map(|_| "\nthe later ranks are unknown\n"));
                    return Ok(());
                }
            }
            Outcome::Samples(solutions) | Outcome::List { solutions, .. } => {
                out.extend(self.tally().map(|tally| tally + "\n"));
                solutions.iter().try_for_each(|it| self.show(it, true, style, out))?;
            }
            _ => return plain.text(style, out),
        }
        self.shown_witness().map_or(Ok(()), |witness| self.show(witness, false, style, out))
    }

    /// How many solutions a list or a sample has.
    pub(super) fn tally(&self) -> Option<String> {
        let (Outcome::Samples(solutions) | Outcome::List { solutions, .. }) = self.outcome else {
            return None;
        };
        let remark = match self.outcome {
            Outcome::List { complete: true, .. } => ", and there is no other",
            Outcome::List { .. } if self.stop.is_some() => ", and there may be more",
            Outcome::List { .. } => ", and there are more",
            _ if self.stop.is_some() => " drawn before the limit",
            _ => " drawn",
        };
        (!solutions.is_empty()).then(|| format!("{}{remark}", counted(solutions.len(), self.solver.noun())))
    }

    fn changes_in_words(&self, values: &[i64], out: &mut String) {
        for (step, (&before, &now)) in self.solver.kept().iter().zip(values).enumerate() {
            if let Some(before) = before.filter(|&it| it != now) {
                let [before, now] = [before, now].map(|it| self.solver.value_name(step, it));
                let _ = writeln!(
                    out,
                    "  {}",
                    printable(&format!("{}: {before} → {now}", self.solver.step_name(step)))
                );
            }
        }
    }

    fn cost_in_words(&self, cost: &Cost) -> String {
        let (best, side) = if self.ask == Ask::Maximize { ("greatest", "more") } else { ("least", "less") };
        let bound = self.stop.and_then(|stop| stop.bound.as_ref()).filter(|&bound| bound != cost);
        let of_cost = match bound {
            None => format!("{best} cost {cost}, proved"),
            Some(bound) if bound.is_vacuous() || bound.changes != cost.changes => {
                format!("cost {cost}, not proved the {best}")
            }
            Some(bound) => format!("cost {cost}, not proved the {best}; none costs {side} than {bound}"),
        };
        match (cost.changes, bound.and_then(|it| it.changes)) {
            (None, _) => of_cost,
            (Some(changes), Some(least)) if least < changes => format!(
                "{}, not proved the fewest, which is at least {least}; cost {cost}",
                counted(changes, "change")
            ),
            (Some(changes), _) => {
                format!("{}, the fewest; with those, {of_cost}", counted(changes, "change"))
            }
        }
    }

    fn look_in_words(&self, step: usize, set: &StateSet, out: &mut String) -> Result<()> {
        let Candidates { name, count, states, shares } = self.candidates(step, set)?;
        let items = match shares {
            Some(shares) => {
                states.iter().zip(shares).map(|it| format!("{} ({})", it.0, percent(it.1))).collect()
            }
            None if self.solver.order() == Order::Arbitrary => in_ranges(&states),
            None => {
                vec![in_words(self.solver, step, set, usize::MAX)]
            }
        };
        let noun = if self.solver.has_variables() { "values" } else { self.solver.plural() };
        let count = if count == 1 { String::new() } else { format!(", {count} {noun}") };
        let is_short = items.iter().map(|item| item.len() + 2).sum::<usize>() < WIDTH
            && !items.iter().any(|item| item.contains([',', '=']));
        let (first, joint) = if is_short || items.len() == 1 { (" ", ", ") } else { ("\n  ", "\n  ") };
        let items = Vec::from_iter(items.iter().map(|item| printable(item))).join(joint);
        let _ = writeln!(out, "{}{count}:{first}{items}", printable(&name));
        Ok(())
    }
}

/// Folds three or more consecutive integers into a range.
fn in_ranges(names: &[String]) -> Vec<String> {
    let follows = |a: &String, b: &String| a.parse::<i128>().is_ok_and(|a| b.parse() == Ok(a + 1));
    let fold = |run: &[String]| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        few => few.into(),
    };
    names.chunk_by(follows).flat_map(fold).collect()
}
