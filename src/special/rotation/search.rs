//! Looks for a connected integer flow, in the smallest graph that will tell.

use std::collections::VecDeque;

use super::constraint::{CyclicConstraint, first_broken};
use super::decision::Decision;
use super::dfa::Dfa;
use super::dimensions::Dimensions;
use super::divisibility::divisible;
use super::flow::Flow;
use super::graph::Graph;
use super::walk::walk;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};

/// The flows in a part's first turn.
const FIRST_RUN: usize = 100;
/// One flow stands for so much work, and so much more for each arc.
const WORK_A_FLOW: u64 = 20_000;
const WORK_AN_ARC: u64 = 150;
/// A walk takes about this many steps in the time of one flow.
const STEPS_PER_FLOW: usize = 500;
/// The most flows' worth of steps in a walk, which remembers each.
const LONGEST_WALK: usize = 1000;
/// How many of the first rules are also tried on their own, with the counts.
const BROAD_RULES: usize = 2;
/// Run lengths that span more than this are first tried with a smaller automaton.
const FIRST_SPAN: usize = 8;

pub(super) struct FlowSearch<'a> {
    size: Dimensions,
    budget: &'a Budget,
    /// The effort so far. It is measured in flows, each about the work of one node of a search.
    flows: usize,
}

impl<'a> FlowSearch<'a> {
    pub fn new(size: Dimensions, budget: &'a Budget) -> Self {
        Self { size, budget, flows: 0 }
    }

    /// Looks for a cycle that obeys the rules, and gives up after about `effort` flows.
    ///
    /// A far upper bound on a run costs many states and seldom matters. So the rules are tried
    /// without it, which can prove them impossible, and with a nearer one, which can find a cycle.
    pub fn find(&mut self, rules: &[CyclicConstraint], effort: usize) -> Result<Decision> {
        let (end, length) = (self.flows.saturating_add(effort), self.size.length());
        let mut span = FIRST_SPAN;
        loop {
            let Some(loose) = with_far_bounds(rules, span, length, |_| length, self.budget)? else {
                return self.coarse_first(rules, end);
            };
            match self.coarse_first(&loose, end)? {
                Decision::Feasible(cycle) if !self.obeys(rules, &cycle)? => {}
                settled => return Ok(settled),
            }
            let tight =
                with_far_bounds(rules, span, length, |least| least + span, self.budget)?.unwrap_or_default();
            if let found @ Decision::Feasible(_) = self.exactly(&tight, self.soon(end))? {
                return Ok(found);
            }
            span *= 2;
        }
    }

    /// If the rules resist, tries the counts with only the first few others. A conflict among those is
    /// soon found in their small graph, but comes back in endless variations in the full one.
    fn coarse_first(&mut self, rules: &[CyclicConstraint], end: usize) -> Result<Decision> {
        match self.exactly(rules, end.min(self.flows + FIRST_RUN))? {
            Decision::Undecided => {}
            settled => return Ok(settled),
        }
        let (counts, local): (Vec<_>, Vec<_>) = copied(rules, self.budget)?
            .into_iter()
            .partition(|rule| matches!(rule, CyclicConstraint::Count { .. }));
        if local.len() > BROAD_RULES
            && let Decision::Infeasible =
                self.exactly(&[&local[..BROAD_RULES], &counts].concat(), self.soon(end))?
        {
            return Ok(Decision::Infeasible);
        }
        self.exactly(rules, end)
    }

    /// The end of a short try, of about two restarts.
    fn soon(&self, end: usize) -> usize {
        end.min(self.flows + 3 * FIRST_RUN)
    }

    fn obeys(&self, rules: &[CyclicConstraint], cycle: &[usize]) -> Result<bool> {
        Ok(cycle.len() == self.size.length()
            && first_broken(rules.iter().enumerate(), cycle, self.size.period, self.budget)?.is_none())
    }

    fn checked(&self, rules: &[CyclicConstraint], cycle: Vec<usize>) -> Result<Decision> {
        if self.obeys(rules, &cycle)? {
            return Ok(Decision::Feasible(cycle));
        }
        Err(Error::new("the tour of a flow breaks a rule"))
    }

    /// Takes the graph's parts in turn, each with ever more effort until it is settled.
    fn exactly(&mut self, rules: &[CyclicConstraint], end: usize) -> Result<Decision> {
        let (size, budget) = (self.size, self.budget);
        let automaton = Dfa::new(rules, size, budget)?;
        let parts = Graph::new(&automaton, rules, size, budget)?.parts(|_| true, budget)?;
        let mut open: VecDeque<_> = parts.into_iter().map(|part| (part, None, FIRST_RUN)).collect();
        while let Some((graph, flow, turn)) = open.pop_front() {
            let mut flow: Flow = match flow {
                _ if self.flows >= end => return Ok(Decision::Undecided),
                Some(flow) => flow,
                None if divisible(&graph, rules, size, budget)? => Flow::new(&graph, rules, size, budget)?,
                None => continue,
            };
            let (start, unit) = (budget.work(), WORK_A_FLOW + WORK_AN_ARC * graph.arcs.len() as u64);
            let until = start.saturating_add(unit.saturating_mul(turn.min(end - self.flows) as u64));
            let mut decision = flow.search(&graph, until, budget)?;
            self.flows += 1 + ((budget.work() - start) / unit) as usize;
            budget.reached(self.flows, "flow tried");
            if decision == Decision::Undecided {
                decision = walk(&graph, rules, size, turn.min(LONGEST_WALK) * STEPS_PER_FLOW, budget)?;
            }
            match decision {
                Decision::Feasible(cycle) => return self.checked(rules, cycle),
                Decision::Infeasible => {}
                Decision::Undecided => open.push_back((graph, Some(flow), turn + turn / 2)),
            }
        }
        Ok(Decision::Infeasible)
    }
}

fn copied(rules: &[CyclicConstraint], budget: &Budget) -> Result<Vec<CyclicConstraint>> {
    budget.reserve(size_of_val(rules))?;
    rules.iter().map(|rule| rule.copied(budget)).collect()
}

/// The rules with each upper bound that lies over `span` above its lower one replaced, if any does.
fn with_far_bounds(
    rules: &[CyclicConstraint],
    span: usize,
    length: usize,
    replace: impl Fn(usize) -> usize,
    budget: &Budget,
) -> Result<Option<Vec<CyclicConstraint>>> {
    let (mut rules, mut any) = (copied(rules, budget)?, false);
    for rule in &mut rules {
        if let CyclicConstraint::Runs { least, most, .. } = rule
            && (least.saturating_add(span + 1)..length).contains(most)
        {
            (*most, any) = (replace(*least), true);
        }
    }
    Ok(any.then_some(rules))
}
