//! More solutions, given one: all of them in turn, or enough to show every possible value.

use std::collections::BTreeSet;

use super::branching::Guide;
use super::portfolio::{GLANCE, Search, UNLIMITED};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::{Error, Random, Result};
use crate::network::kernel::literal::{Literal, Var};
use crate::network::variable::NamedVariable;

/// The limit on the candidates of one variable.
const MOST_CANDIDATES: usize = 1 << 20;
/// With so many, it is worth a look at whether the limit will be passed.
const SUSPICIOUS: usize = 1000;

/// Goes through the solutions with no clause to block them. After each, it searches the branches not
/// taken, deepest first. Those hold the solutions that differ in only a few variables.
#[derive(Default)]
pub(crate) struct Listing {
    assumptions: Vec<Literal>,
    /// For each of those, whether its opposite has been searched.
    is_second: Vec<bool>,
    stands_in_solution: bool,
    is_finished: bool,
}

impl Listing {
    /// Leaves the kernel in the next solution. After `Undecided` it can be called again.
    pub fn next(&mut self, search: &mut Search, effort: u64) -> Result<Feasibility> {
        let end = search.kernel.budget.work().saturating_add(effort);
        if std::mem::take(&mut self.stands_in_solution) {
            let hard = search.hard_solution();
            let mut decisions = search.decisions(&self.assumptions)?;
            // Next to a solution few variables are open, and a look at them beats sorting out what is settled.
            search.learner.chooser.guide = Guide::Hints;
            if let Some(solution) = hard {
                if self.glance(search, decisions)? {
                    return Ok(Feasible);
                }
                decisions = search.telling_decisions(&self.assumptions, &solution)?;
            }
            self.descend(decisions);
            self.turn();
        }
        while !self.is_finished {
            match search.find(&self.assumptions, end.saturating_sub(search.kernel.budget.work()))? {
                Infeasible => self.turn(),
                found => {
                    self.stands_in_solution = found == Feasible;
                    return Ok(found);
                }
            }
        }
        Ok(Infeasible)
    }

    /// Moves to a solution that branches off these decisions, if one is easy to find. Otherwise nothing changes.
    fn glance(&mut self, search: &mut Search, decisions: Vec<Literal>) -> Result<bool> {
        let mut branches = Self::default();
        branches.descend(decisions);
        branches.turn();
        while !branches.is_finished {
            match search.find(&[&self.assumptions[..], &branches.assumptions].concat(), GLANCE)? {
                Infeasible => branches.turn(),
                Undecided => break,
                Feasible => {
                    self.assumptions.extend(branches.assumptions);
                    self.is_second.extend(branches.is_second);
                    self.stands_in_solution = true;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn descend(&mut self, decisions: Vec<Literal>) {
        self.assumptions.extend(decisions);
        self.is_second.resize(self.assumptions.len(), false);
    }

    fn turn(&mut self) {
        let Some(last) = self.is_second.iter().rposition(|&is_second| !is_second) else {
            return self.is_finished = true;
        };
        self.assumptions.truncate(last + 1);
        self.is_second.truncate(last + 1);
        (self.assumptions[last], self.is_second[last]) = (!self.assumptions[last], true);
        // A walk through a wide variable's values would otherwise leave one bound behind for each.
        if let ([.., older, newer], [.., true, _]) = (&mut self.assumptions[..], &self.is_second[..])
            && newer.is_wide()
            && older.slot() == newer.slot()
        {
            *older = older.and(*newer);
            self.assumptions.pop();
            self.is_second.pop();
        }
    }
}

/// Adds to the values of each variable that are `seen` all others that lie on some solution.
pub(crate) fn candidates(
    search: &mut Search,
    variables: &[NamedVariable],
    seen: &mut [BTreeSet<i64>],
) -> Result<()> {
    // The easy questions go first, since their answers settle many of the hard ones.
    for effort in [GLANCE, UNLIMITED] {
        for (number, NamedVariable { name, var, low, high, .. }) in variables.iter().enumerate() {
            let (mut from, mut is_tried) = (Some(*low), false);
            while let Some(first) = from.filter(|first| first <= high) {
                search.kernel.budget.reached(number, "variable settled");
                search.kernel.budget.tick(20)?;
                let next_seen = seen[number].range(first..).next().copied();
                if next_seen == Some(first) {
                    from = first.checked_add(1);
                    continue;
                }
                let gap = [var.at_least(first), var.at_most(next_seen.map_or(*high, |next| next - 1))];
                match search.find(&gap, effort)? {
                    Feasible => note_solution(search, variables, seen)?,
                    Infeasible => search.require(gap.map(|bound| !bound)).map(|()| from = next_seen)?,
                    Undecided => from = next_seen,
                }
                let is_teeming = seen[number].len() >= SUSPICIOUS
                    && !std::mem::replace(&mut is_tried, true)
                    && is_teeming(search, *var)?;
                if is_teeming || seen[number].len() > MOST_CANDIDATES {
                    return Err(Error::new(format_args!(
                        "`{name}` has more than the limit of {MOST_CANDIDATES} candidates"
                    )));
                }
            }
        }
    }
    Ok(())
}

/// Cuts a variable's range into twice as many parts as it may have candidates, and tells whether 128 random parts
/// each have one. Within the limit, the odds of that are 2⁻¹²⁸.
fn is_teeming(search: &mut Search, var: Var) -> Result<bool> {
    search.rewind();
    let (low, high, parts) =
        (search.kernel.domains.min(var), search.kernel.domains.max(var), 2 * MOST_CANDIDATES);
    let (width, random) = (high.abs_diff(low) / parts as u64, &mut Random::new(0));
    for _ in 0..128 {
        let first = low.saturating_add_unsigned(width * random.below(parts) as u64);
        let part = [var.at_least(first), var.at_most(first.saturating_add_unsigned(width.saturating_sub(1)))];
        if width == 0 || search.find(&part, GLANCE)? != Feasible {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Notes the values of the solution just found, and steers the next toward others.
fn note_solution(search: &mut Search, variables: &[NamedVariable], seen: &mut [BTreeSet<i64>]) -> Result<()> {
    let values = Vec::from_iter(variables.iter().map(|it| search.kernel.domains.min(it.var)));
    search.rewind();
    for ((variable, seen), value) in variables.iter().zip(seen).zip(values) {
        seen.insert(value);
        let mut near = (variable.low..=variable.high).take(64);
        if let Some(unseen) =
            near.find(|&it| !seen.contains(&it) && search.kernel.domains.contains(variable.var, it))
        {
            search.suggest(variable.var, unseen);
        }
    }
    search.kernel.budget.tick(50 * variables.len())
}
