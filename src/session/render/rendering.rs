//! Puts an outcome into text, and into typed values.

use std::fmt::Write;

use super::history::{write_history, write_probabilities};
use super::reply::{Candidates, Costed, Reply, Status, Witness};
use crate::answer::Cost;
use crate::answer::ask::Ask;
use crate::answer::explanation::percent;
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Finding, Outcome, Scored, Shares};
use crate::answer::solver::Solver;
use crate::base::big::decimal;
use crate::base::text::printable;
use crate::base::{Budget, Result, StateSet};
use crate::plugin::{AnyCase, Look, Solution, Style, Verdict};
use crate::session::run::failure::Failure;

/// About what a state's name takes in an answer, in bytes.
const NAME_SIZE: usize = 100;

pub(crate) fn witness_of(
    case: &dyn AnyCase,
    names: &dyn Names,
    assignment: &Assignment,
    style: Style,
) -> Witness {
    let solution = Solution { assignment, names };
    let (values, run) = (assignment.values.clone(), assignment.run.as_deref().cloned());
    Witness { values, run, text: case.show(solution, style), json: case.witness(solution) }
}

/// An outcome, with all that it takes to put it into words.
#[derive(Clone, Copy)]
pub(crate) struct Rendering<'a> {
    pub case: &'a dyn AnyCase,
    pub solver: &'a dyn Solver,
    pub outcome: &'a Outcome,
    pub shares: Option<&'a Shares>,
    pub budget: &'a Budget,
    pub witness: bool,
    pub ask: Ask,
    /// The limit before which the outcome was found, if it is not the full answer.
    pub stop: Option<&'a Failure>,
}

impl<'a> Rendering<'a> {
    /// A full answer, without a witness or shares.
    pub fn of(
        case: &'a dyn AnyCase,
        solver: &'a dyn Solver,
        ask: Ask,
        outcome: &'a Outcome,
        budget: &'a Budget,
    ) -> Self {
        Self { case, solver, outcome, shares: None, budget, witness: false, ask, stop: None }
    }

    pub fn status(&self) -> Status {
        match self.stop {
            Some(stop) => stop.status(),
            None if self.outcome.is_possible() => Status::Solved,
            None => Status::Impossible,
        }
    }

    pub fn solution(&self, assignment: &'a Assignment) -> Solution<'a> {
        Solution { assignment, names: self.solver }
    }

    pub fn cost(&self, scored: &Scored) -> Cost {
        scored.exact(&self.solver.cost_form())
    }

    /// The witness, if it is wanted and the plugin has a form for it.
    pub fn shown_witness(&self) -> Option<&'a Assignment> {
        self.outcome.witness().filter(|it| self.witness && !self.case.witness(self.solution(it)).is_null())
    }

    #[inline(always)]
    pub fn text(&self, style: Style, out: &mut String) -> Result<()> {
        self.stop.inspect(|stop| out.push_str(stop.text()));
        match self.outcome {
            Outcome::Own(Finding::Some(Some(first))) if self.stop.is_some() => {
                self.show(first, false, style, out)
            }
            Outcome::Own(finding) => {
                self.case.write_verdict(Verdict { finding, names: self.solver, style }, out);
                if self.witness && !self.solver.answer_is_witness() {
                    self.write_witness(style, out)
                } else {
                    Ok(())
                }
            }
            _ => self.common_text(style, out),
        }
    }

    /// The answer to a question that is not the problem's own.
    fn common_text(&self, style: Style, out: &mut String) -> Result<()> {
        let (names, grid) = (self.solver, style.grid.then(|| self.grid()).flatten());
        match self.outcome {
            // A bare cost would be taken for the optimum.
            Outcome::Best { ranked, .. } if self.stop.is_some() && ranked.is_empty() => {}
            _ if grid.is_some() => out.extend([grid.as_deref().unwrap_or_default(), "\n"]),
            Outcome::Candidates { looks, .. } => {
                for (step, states) in looks.iter().enumerate() {
                    let written = out.len();
                    self.budget.reserve(states.count().saturating_mul(size_of::<(usize, usize)>()))?;
                    self.case.write_look(Look { step, states, names }, out);
                    if self.shares.is_some() {
                        let Candidates { states, shares, .. } = self.candidates(step, states)?;
                        for (name, share) in states.iter().zip(shares.unwrap_or_default()) {
                            let _ = writeln!(out, "  {:>6}  {}", percent(share), printable(name));
                        }
                    }
                    self.budget.tick(out.len() - written)?;
                }
            }
            Outcome::Count { count, .. } => _ = writeln!(out, "{}", decimal(count, self.budget)?),
            Outcome::Best { ranked, .. } if !ranked.is_empty() => {
                for scored in ranked {
                    let _ = writeln!(out, "{}", self.cost(scored).in_words());
                    scored
                        .witness
                        .iter()
                        .filter(|_| self.witness)
                        .try_for_each(|it| self.show(it, false, style, out))?;
                }
                return Ok(());
            }
            Outcome::Best { optimum: Some(optimum), .. } => {
                _ = writeln!(out, "{}", self.cost(optimum).in_words())
            }
            Outcome::Samples(solutions) | Outcome::List { solutions, .. } if !solutions.is_empty() => {
                (0..).zip(solutions).try_for_each(|(index, it)| self.show(it, index > 0, style, out))?;
                if let (Outcome::List { complete: false, .. }, None) = (self.outcome, self.stop) {
                    out.push_str("and more\n");
                }
            }
            Outcome::Stopped(unfinished) => return Err(unfinished.limit.clone()),
            Outcome::Fit(Some(fitted)) => super::fitted::write(fitted, out),
            Outcome::Probabilities(Some(posterior)) => {
                write_probabilities(posterior, names, style.pretty, out)
            }
            Outcome::Likeliest { histories, .. } if !histories.is_empty() => {
                for history in histories {
                    write_history(history, names, out);
                    self.budget.tick(20 * history.states.len())?;
                    history
                        .run
                        .iter()
                        .filter(|_| self.witness)
                        .try_for_each(|it| self.show(it, false, style, out))?;
                }
                return Ok(());
            }
            _ => out.push_str("impossible\n"),
        }
        self.write_witness(style, out)
    }

    fn write_witness(&self, style: Style, out: &mut String) -> Result<()> {
        self.shown_witness().map_or(Ok(()), |witness| self.show(witness, false, style, out))
    }

    /// The candidates as a grid, if there are some and the plugin has one.
    pub fn grid(&self) -> Option<String> {
        let Outcome::Candidates { looks, .. } = self.outcome else { return None };
        let looks =
            Vec::from_iter((0..).zip(looks).map(|(step, states)| Look { step, states, names: self.solver }));
        self.outcome.is_possible().then(|| self.case.candidate_grid(&looks))?
    }

    /// A solution of several lines is set off from one that it `follows`.
    pub(crate) fn show(
        &self,
        assignment: &'a Assignment,
        follows: bool,
        style: Style,
        out: &mut String,
    ) -> Result<()> {
        let shown = self.case.show(self.solution(assignment), style);
        let _ = writeln!(out, "{}{shown}", if follows && shown.contains('\n') { "\n" } else { "" });
        self.budget.tick(shown.len())
    }

    pub fn candidates(&self, step: usize, set: &StateSet) -> Result<Candidates> {
        self.budget.reserve(set.count().saturating_mul(2 * NAME_SIZE))?;
        let listed = self.solver.listed(set, usize::MAX);
        self.budget.tick(set.words().len())?;
        let shares = self.shares.and_then(|shares| shares.get(step)).map(|shares| {
            let numbered: Vec<usize> = set.iter().collect();
            listed.iter().map(|state| shares[numbered.partition_point(|other| other < state)]).collect()
        });
        let name = |state| self.budget.tick(50).map(|()| self.solver.name(step, state));
        let states = listed.into_iter().map(name).collect::<Result<_>>()?;
        Ok(Candidates { name: self.solver.step_name(step), count: set.count(), states, shares })
    }

    pub fn reply(&self, style: Style) -> Result<Option<Reply>> {
        let witness = |assignment: &Assignment| {
            let witness = witness_of(self.case, self.solver, assignment, style);
            self.budget.tick(100 + witness.text.len()).map(|()| witness)
        };
        let witnesses = |solutions: &[Assignment]| solutions.iter().map(witness).collect::<Result<_>>();
        let costed = |it: &Scored| {
            Ok(Costed {
                cost: it.cost,
                exact: self.cost(it),
                witness: it.witness.as_ref().map(witness).transpose()?,
            })
        };
        Ok(Some(match self.outcome {
            Outcome::Own(finding) => Reply::Verdict(self.case.verdict_json(Verdict {
                finding,
                names: self.solver,
                style: Style::default(),
            })),
            Outcome::Candidates { looks, .. } => Reply::Candidates(
                (0..).zip(looks).map(|(step, set)| self.candidates(step, set)).collect::<Result<_>>()?,
            ),
            Outcome::Count { count, .. } => Reply::Count(decimal(count, self.budget)?),
            Outcome::Best { optimum: Some(optimum), ranked } => Reply::Best {
                cost: optimum.cost,
                exact: self.cost(optimum),
                ranked: ranked.iter().map(costed).collect::<Result<_>>()?,
            },
            Outcome::Samples(solutions) => Reply::Samples(witnesses(solutions)?),
            Outcome::List { solutions, complete } => {
                Reply::List { listed: witnesses(solutions)?, complete: *complete }
            }
            Outcome::Fit(Some(fitted)) => Reply::Fit((**fitted).clone()),
            Outcome::Probabilities(Some(posterior)) => Reply::Probabilities((**posterior).clone()),
            Outcome::Likeliest { histories, .. } if !histories.is_empty() => {
                Reply::Likeliest(histories.clone())
            }
            _ => return Ok(None),
        }))
    }
}
