//! Why a value, or a whole network, is or is not possible: a minimal conflict, and the argument from it.

use super::argument::Length;
use crate::answer::explanation::{Explanation, Fact};
use crate::base::error::unless_limited;
use crate::base::{Budget, Result};
use crate::network::model::{Literal, Network};
use crate::network::search::Solver;

/// A longer argument is not told.
const LONGEST: Length = Length { sentences: 60, depth: 4 };

/// An argument with more sentences gives way to a sum of the constraints, if there is one.
const SHORT: usize = 12;

impl Network {
    /// The numbers of some constraints that cannot all hold, or `None` if there is a solution. None of them
    /// can be dropped, unless that was too hard to tell.
    ///
    /// # Errors
    /// The first misuse of a method, and a limit.
    pub fn conflict(&self, budget: &Budget) -> Result<Option<Vec<usize>>> {
        let start = budget.work();
        let is_feasible = Solver::new(self, budget)?.solve(&[], budget)?;
        (!is_feasible).then(|| Ok(self.mus(&[], budget.work() - start, budget)?.members)).transpose()
    }

    /// The pin is a variable's number and a value.
    pub(in crate::network) fn explain(
        &self,
        pin: Option<(usize, i64)>,
        budget: &Budget,
    ) -> Result<Explanation> {
        let pin = Vec::from_iter(pin.map(|(number, value)| self.variables[number].var.equals(value)));
        let (start, mut solver) = (budget.work(), Solver::new(self, budget)?);
        if solver.solve(&pin, budget)? {
            return Ok(Explanation::possible(solver.search.assignment()));
        }
        drop(solver);
        let conflict = self.mus(&pin, budget.work() - start, budget)?;
        let is_member = |number| conflict.members.binary_search(&number).is_ok();
        let mut explanation =
            Explanation::impossible(&conflict, |member| self.constraints[member].name.as_str());
        let imbalance = self.imbalance(is_member);
        explanation.story.extend(imbalance.map(|it| Fact::Remark { text: it.reason.clone() }));
        let rule = |&member: &usize| Fact::Constraint {
            name: self.constraints[member].name.clone(),
            rule: self.describe(member),
        };
        explanation.story.extend(conflict.members.iter().map(rule));
        if imbalance.is_none() {
            explanation.story.extend(
                unless_limited(self.tell_argument(&conflict.members, &pin, budget))?.unwrap_or_default(),
            );
        }
        Ok(explanation)
    }

    fn tell_argument(&self, members: &[usize], pin: &[Literal], budget: &Budget) -> Result<Vec<Fact>> {
        let reasoning = self.argue(|number| members.binary_search(&number).is_ok(), pin, LONGEST, budget)?;
        let is_short = reasoning.is_whole && reasoning.sentences.len() <= SHORT;
        if !is_short && let Some(sentences) = self.tell_shortfall(members, pin, budget)? {
            return Ok(sentences.into_iter().map(|text| Fact::Deduction { depth: 0, text }).collect());
        }
        Ok(if reasoning.is_whole && reasoning.sentences.len() <= LONGEST.sentences {
            reasoning
                .sentences
                .into_iter()
                .map(|it| Fact::Deduction { depth: it.depth, text: it.text })
                .collect()
        } else {
            vec![Fact::Remark { text: "the argument is too long to tell".into() }]
        })
    }
}
