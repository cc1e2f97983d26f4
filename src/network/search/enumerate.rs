//! More solutions, given one: all of them in turn, or enough to show every possible value.

use std::collections::BTreeSet;

use super::branching::Guide;
use super::satisfy::{GLANCE, Search, UNLIMITED};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::{Budget, Error, Random, Result};
use crate::network::kernel::{Lit, View};

/// The limit on the candidates of one variable.
const MOST_CANDIDATES: usize = 1 << 20;
/// With so many, it is worth a look at whether the limit will be passed.
const SUSPICIOUS: usize = 1000;

/// Goes through the solutions of a search with no clause to block them. After each, it searches the branches not
/// taken, deepest first. Those hold the solutions that differ in only a few variables.
#[derive(Default)]
pub(crate) struct Solutions {
    assumptions: Vec<Lit>,
    /// For each of those, whether its opposite has been searched.
    is_second: Vec<bool>,
    stands_in_solution: bool,
    is_finished: bool,
}

impl Solutions {
    /// Leaves the kernel in the next solution. After `Undecided`, another call goes on where this one stopped.
    pub fn next(&mut self, search: &mut Search, effort: u64, budget: &Budget) -> Result<Feasibility> {
        budget.tick(20 + search.outputs.len())?;
        let end = budget.work().saturating_add(effort);
        if std::mem::take(&mut self.stands_in_solution) {
            let hard =
                (search.was_hard && search.probes() && !search.has_auxiliaries).then(|| search.phases());
            let mut decisions = search.output_decisions(&self.assumptions, budget)?;
            // Next to a solution few variables are open, and a look at them beats sorting out what is decided.
            search.cdcl.brancher.guide = Guide::Hints;
            if let Some(solution) = hard {
                if self.glance(search, decisions, budget)? {
                    return Ok(Feasible);
                }
                decisions = search.telling_decisions(&self.assumptions, &solution, budget)?;
            }
            self.descend(decisions);
            self.turn();
        }
        while !self.is_finished {
            match search.find(&self.assumptions, end.saturating_sub(budget.work()), budget)? {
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
    fn glance(&mut self, search: &mut Search, decisions: Vec<Lit>, budget: &Budget) -> Result<bool> {
        let mut branches = Self::default();
        branches.descend(decisions);
        branches.turn();
        while !branches.is_finished {
            match search.find(&[&self.assumptions[..], &branches.assumptions].concat(), GLANCE, budget)? {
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

    fn descend(&mut self, decisions: Vec<Lit>) {
        self.assumptions.extend(decisions);
        self.is_second.resize(self.assumptions.len(), false);
    }

    /// Goes over to the deepest branch not yet taken.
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

impl Search {
    /// Decisions after the assumptions that only the solution just found agrees with. They are on outputs alone, so
    /// that no solution comes up again with other auxiliaries.
    fn output_decisions(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Vec<Lit>> {
        let (domains, mut decisions) = (&self.kernel.domains, self.cdcl.path[assumptions.len()..].to_vec());
        let (made, is_output) = (decisions.len(), |lit: &Lit| {
            self.is_output.get(domains.owner(lit.var()).index()).is_some_and(|it| *it)
        });
        decisions.retain(|lit| !self.has_auxiliaries || is_output(lit));
        if decisions.len() == made {
            return Ok(decisions);
        }
        let steps = Vec::from_iter(
            decisions.drain(..).chain(self.outputs.iter().flat_map(|&var| domains.facts(var))),
        );
        let Some(level) = self.leave_learning(assumptions, budget)? else { return Ok(decisions) };
        let taken = steps.into_iter().try_for_each(|step| match self.kernel.domains.is_true(step) {
            true => Ok(()),
            false => self.kernel.decide(step, budget).map(|_| decisions.push(step)),
        });
        self.kernel.backtrack(level);
        taken.map(|()| decisions)
    }

    fn telling_decisions(
        &mut self,
        assumptions: &[Lit],
        solution: &[i64],
        budget: &Budget,
    ) -> Result<Vec<Lit>> {
        let Some(level) = self.leave_learning(assumptions, budget)? else { return Ok(Vec::new()) };
        let decisions =
            self.lookahead.as_mut().map(|it| it.telling_decisions(&mut self.kernel, solution, budget));
        self.kernel.backtrack(level);
        decisions.unwrap_or(Ok(Vec::new()))
    }

    /// Adds to the values of each output that are `seen` all others that lie on some solution.
    pub fn candidates(
        &mut self,
        seen: &mut [BTreeSet<i64>],
        name: &dyn Fn(usize) -> String,
        budget: &Budget,
    ) -> Result<()> {
        // The easy questions go first, since their answers settle many of the hard ones.
        for effort in [GLANCE, UNLIMITED] {
            for (number, var) in self.outputs.clone().into_iter().enumerate() {
                let (low, high) = self.kernel.domains.root_bounds(var);
                let (mut from, mut is_tried) = (Some(low), false);
                while let Some(first) = from.filter(|&first| first <= high) {
                    budget.reached(number, "variable settled");
                    budget.tick(20)?;
                    let next_seen = seen[number].range(first..).next().copied();
                    if next_seen == Some(first) {
                        from = first.checked_add(1);
                        continue;
                    }
                    let gap = [var.at_least(first), var.at_most(next_seen.map_or(high, |next| next - 1))];
                    let found = self.find(&gap, effort, budget)?;
                    match found {
                        Feasible => self.note_solution(seen, budget)?,
                        Infeasible => self.require(gap.map(|bound| !bound)),
                        Undecided => {}
                    }
                    from = if found == Feasible { from } else { next_seen };
                    let is_suspect =
                        seen[number].len() >= SUSPICIOUS && !std::mem::replace(&mut is_tried, true);
                    if is_suspect && self.is_teeming(var, budget)? || seen[number].len() > MOST_CANDIDATES {
                        let name = name(number);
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
    fn is_teeming(&mut self, var: View, budget: &Budget) -> Result<bool> {
        let ((low, high), parts) = (self.kernel.domains.root_bounds(var), 2 * MOST_CANDIDATES);
        let (width, random) = (high.abs_diff(low) / parts as u64, &mut Random::new(0));
        for _ in 0..128 {
            let first = low.saturating_add_unsigned(width * random.below(parts) as u64);
            let part =
                [var.at_least(first), var.at_most(first.saturating_add_unsigned(width.saturating_sub(1)))];
            if width == 0 || self.find(&part, GLANCE, budget)? != Feasible {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Notes the values of the solution just found, and steers the next toward others.
    fn note_solution(&mut self, seen: &mut [BTreeSet<i64>], budget: &Budget) -> Result<()> {
        let values = self.assignment().values;
        self.rewind();
        for (number, (seen, value)) in seen.iter_mut().zip(values).enumerate() {
            let (var, domains) = (self.outputs[number], &self.kernel.domains);
            seen.insert(value);
            let mut near = (domains.min(var)..=domains.max(var)).take(64);
            if let Some(unseen) = near.find(|&it| !seen.contains(&it) && domains.contains(var, it)) {
                self.suggest(var, unseen);
            }
        }
        budget.tick(50 * seen.len())
    }
}
