//! Branch and cut, from a fractional flow to a connected integer one.

use std::collections::VecDeque;
use std::rc::Rc;

use super::branching::{Brancher, Branching, TOLERANCE};
use super::constraint::{CyclicConstraint, first_broken};
use super::decision::Decision;
use super::dfa::Dfa;
use super::dimensions::Dimensions;
use super::divisibility::divisible;
use super::flow::flow_rows;
use super::graph::Graph;
use super::grouping::push;
use super::linear::{LinearRow, RowKind};
use super::proof::{Obligation, TreeNode};
use super::simplex::{LinearProgram, Simplex, Vertex};
use super::walk::walk;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::random::Random;

/// The branches allowed before the first restart.
const FIRST_RUN: usize = 100;
/// A walk takes about this many steps in the time of one flow.
const STEPS_PER_FLOW: usize = 500;
/// The most flows' worth of steps in a walk, which remembers each.
const LONGEST_WALK: usize = 1000;
/// How many of the first rules are also tried on their own, with the counts.
const BROAD_RULES: usize = 2;
/// Run lengths that span more than this are first tried with a smaller automaton.
const FIRST_SPAN: usize = 8;

/// What a search is run for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Decide,
    /// That there is no cycle would be of no use, so it is not proved.
    FindCycle,
}

/// How one depth-first search ends.
enum Dive {
    Cycle(Vec<usize>),
    /// Every leaf of this tree seems to have no flow.
    Exhausted(Vec<TreeNode>),
    OutOfBranches,
}

pub(super) struct BranchAndCut<'a> {
    size: Dimensions,
    simplex: &'a dyn Simplex,
    budget: &'a Budget,
    random: Random,
    /// The flows computed so far. Effort is measured in these, the same on every machine.
    flows: usize,
}

impl<'a> BranchAndCut<'a> {
    pub fn new(size: Dimensions, simplex: &'a dyn Simplex, budget: &'a Budget) -> Self {
        Self { size, simplex, budget, random: Random::new(0), flows: 0 }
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
            if let found @ Decision::Feasible(_) = self.exactly(&tight, self.soon(end), Purpose::FindCycle)? {
                return Ok(found);
            }
            span *= 2;
        }
    }

    /// If the rules resist, tries the counts with only the first few others. A conflict among those is
    /// soon found in their small graph, but comes back in endless variations in the full one.
    fn coarse_first(&mut self, rules: &[CyclicConstraint], end: usize) -> Result<Decision> {
        match self.exactly(rules, end.min(self.flows + FIRST_RUN), Purpose::Decide)? {
            Decision::Undecided => {}
            settled => return Ok(settled),
        }
        let (counts, local): (Vec<_>, Vec<_>) = copied(rules, self.budget)?
            .into_iter()
            .partition(|rule| matches!(rule, CyclicConstraint::Count { .. }));
        if local.len() > BROAD_RULES
            && let Decision::Infeasible =
                self.exactly(&[&local[..BROAD_RULES], &counts].concat(), self.soon(end), Purpose::Decide)?
        {
            return Ok(Decision::Infeasible);
        }
        self.exactly(rules, end, Purpose::Decide)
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
        Err(Error::new("the flow could not be computed accurately: its tour breaks a rule"))
    }

    /// Takes the graph's parts in turn, restarting each with ever more branches until it is settled.
    ///
    /// What floating point rules out is proved only once nothing else is left. So a search that ends
    /// in a cycle, or is restarted, pays for no proof.
    fn exactly(&mut self, rules: &[CyclicConstraint], end: usize, purpose: Purpose) -> Result<Decision> {
        let (size, budget) = (self.size, self.budget);
        let automaton = Dfa::new(rules, size, budget)?;
        let parts = Graph::new(&automaton, rules, size, budget)?.parts(|_| true, budget)?;
        let mut open: VecDeque<_> = parts.into_iter().map(|part| (part, FIRST_RUN)).collect();
        let mut obligations = Vec::new();
        while let Some((graph, branches)) = open.pop_front() {
            if self.flows >= end {
                return Ok(Decision::Undecided);
            }
            if !divisible(&graph, rules, size, budget)? {
                continue;
            }
            let costs = self.costs(&graph)?;
            let Some(rows) = flow_rows(&graph, rules, size, budget)? else {
                self.flows += 1;
                continue;
            };
            let root = self.cheapest(&costs, &rows)?;
            match self.dive(&graph, root, end.min(self.flows + branches))? {
                Dive::Cycle(cycle) => return self.checked(rules, cycle),
                Dive::Exhausted(tree) => {
                    obligations.push(Obligation { graph, rows, tree });
                    continue;
                }
                Dive::OutOfBranches => {}
            }
            let more = branches + branches / 2;
            match walk(&graph, rules, size, branches.min(LONGEST_WALK) * STEPS_PER_FLOW, budget)? {
                Decision::Feasible(cycle) => return self.checked(rules, cycle),
                Decision::Infeasible => {}
                // Probing takes up to a flow for each arc, so it waits until as much has been spent.
                Decision::Undecided if (branches..more).contains(&(graph.arcs.len() / 3).max(FIRST_RUN)) => {
                    let (usable, tree) = self.probe(&graph, &rows)?;
                    open.extend(graph.parts(|arc| usable[arc], budget)?.into_iter().map(|part| (part, more)));
                    obligations.push(Obligation { graph, rows, tree });
                }
                Decision::Undecided => open.push_back((graph, more)),
            }
        }
        match purpose {
            Purpose::Decide => self.prove(obligations, rules, end),
            Purpose::FindCycle => Ok(Decision::Undecided),
        }
    }

    fn prove(
        &mut self,
        obligations: Vec<Obligation>,
        rules: &[CyclicConstraint],
        end: usize,
    ) -> Result<Decision> {
        for obligation in obligations {
            let may_branch = || {
                self.flows += 1;
                self.flows < end
            };
            match obligation.discharge(self.size, self.simplex, may_branch, self.budget)? {
                Decision::Infeasible => {}
                Decision::Feasible(cycle) => return self.checked(rules, cycle),
                Decision::Undecided => return Ok(Decision::Undecided),
            }
        }
        Ok(Decision::Infeasible)
    }

    /// Random costs for the arcs. They mean nothing: they keep the simplex method from stalling on
    /// ties, and send each restart somewhere else.
    fn costs(&mut self, graph: &Graph) -> Result<Vec<f64>> {
        self.budget.reserve(graph.arcs.len() * size_of::<f64>())?;
        let cost = |_| self.budget.tick(4).map(|()| 1.0 + self.random.below(1024) as f64 / 1024.0);
        graph.arcs.iter().map(cost).collect()
    }

    fn cheapest(&self, costs: &[f64], rows: &[LinearRow]) -> Result<Option<Vertex>> {
        self.simplex.solve(&LinearProgram { costs, rows, presolve: true }, self.budget)
    }

    /// Which arcs some flow takes at least once, and a tree with a pruned node for each of the others.
    /// Tight counts leave few, often in separate parts.
    fn probe(&mut self, graph: &Graph, rows: &[LinearRow]) -> Result<(Vec<bool>, Vec<TreeNode>)> {
        let (mut usable, costs) = (vec![false; graph.arcs.len()], self.costs(graph)?);
        let root = self.cheapest(&costs, rows)?;
        let mut tree = vec![TreeNode { depth: 0, cut: None, pruned: root.is_none() }];
        let Some(root) = root else { return Ok((usable, tree)) };
        for arc in 0..usable.len() {
            if usable[arc] {
                continue;
            }
            self.flows += 1;
            let cut = LinearRow::sum(&[arc], RowKind::AtLeast, 1);
            if let Some(flow) = self.simplex.add_row(&root, &cut, self.budget)? {
                usable
                    .iter_mut()
                    .zip(flow.values)
                    .for_each(|(usable, value)| *usable |= value > 1.0 - TOLERANCE);
                usable[arc] = true;
            } else {
                push(&mut tree, TreeNode { depth: 1, cut: Some(cut), pruned: true }, self.budget)?;
            }
        }
        Ok((usable, tree))
    }

    fn dive(&mut self, graph: &Graph, root: Option<Vertex>, end: usize) -> Result<Dive> {
        let brancher = Brancher::new(graph, self.budget)?;
        let (mut pending, mut tree) = (Vec::new(), Vec::new());
        let (mut flow, mut depth, mut cut) = (root, 0, None);
        loop {
            self.flows += 1;
            self.budget.reached(self.flows, "flow tried");
            push(&mut tree, TreeNode { depth, cut, pruned: flow.is_none() }, self.budget)?;
            if let Some(flow) = flow.map(Rc::new) {
                let cuts = match brancher.branch(&flow.values, self.budget)? {
                    Branching::Whole(whole) => return Ok(Dive::Cycle(graph.tour(whole, self.budget)?)),
                    Branching::Cuts(cuts) => cuts,
                };
                pending.extend(cuts.into_iter().rev().map(|cut| (Rc::clone(&flow), depth + 1, cut)));
            }
            (flow, depth, cut) = match pending.pop() {
                None => return Ok(Dive::Exhausted(tree)),
                Some(_) if self.flows >= end => return Ok(Dive::OutOfBranches),
                Some((parent, depth, cut)) => {
                    (self.simplex.add_row(&parent, &cut, self.budget)?, depth, Some(cut))
                }
            };
        }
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
