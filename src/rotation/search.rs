//! Branch and cut, from a fractional flow to a connected integer one.

use std::rc::Rc;

use super::Shape;
use super::automaton::Automaton;
use super::flow::{Cut, Flow, numerical};
use super::graph::{Graph, grouped};
use super::lattice::divisible;
use super::rule::{Rule, first_broken};
use super::walk::walk;
use crate::budget::Budget;
use crate::error::Result;
use crate::random::Random;

/// A flow this close to a whole number is taken for it. The tour is rechecked in integers.
const TOLERANCE: f64 = 1e-5;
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

pub(super) enum Found {
    Cycle(Vec<usize>),
    Impossible,
    GaveUp,
}

pub(super) struct Search<'a> {
    shape: Shape,
    budget: &'a Budget,
    random: Random,
    /// The flows computed so far. Effort is measured in these, the same on every machine.
    flows: usize,
}

impl<'a> Search<'a> {
    pub fn new(shape: Shape, budget: &'a Budget) -> Self {
        Self { shape, budget, random: Random::new(0), flows: 0 }
    }

    /// Looks for a cycle that obeys the rules, and gives up after about `effort` flows.
    ///
    /// A far upper bound on a run costs many states and seldom matters. So the rules are tried
    /// without it, which can prove them impossible, and with a nearer one, which can find a cycle.
    pub fn find(&mut self, rules: &[Rule], effort: usize) -> Result<Found> {
        let (end, length) = (self.flows.saturating_add(effort), self.shape.length());
        let mut span = FIRST_SPAN;
        loop {
            let Some(loose) = with_far_bounds(rules, span, length, |_| length) else {
                return self.coarse_first(rules, end);
            };
            match self.coarse_first(&loose, end)? {
                Found::Cycle(cycle) if !self.obeys(rules, &cycle)? => {}
                settled => return Ok(settled),
            }
            let tight = with_far_bounds(rules, span, length, |least| least + span).unwrap_or_default();
            if let found @ Found::Cycle(_) = self.exactly(&tight, self.soon(end))? {
                return Ok(found);
            }
            span *= 2;
        }
    }

    /// If the rules resist, tries the counts with only the first few others. A conflict among those is
    /// soon found in their small graph, but comes back in endless variations in the full one.
    fn coarse_first(&mut self, rules: &[Rule], end: usize) -> Result<Found> {
        match self.exactly(rules, end.min(self.flows + FIRST_RUN))? {
            Found::GaveUp => {}
            settled => return Ok(settled),
        }
        let (counts, local): (Vec<_>, Vec<_>) =
            rules.iter().cloned().partition(|rule| matches!(rule, Rule::Count { .. }));
        if local.len() > BROAD_RULES
            && let Found::Impossible =
                self.exactly(&[&local[..BROAD_RULES], &counts].concat(), self.soon(end))?
        {
            return Ok(Found::Impossible);
        }
        self.exactly(rules, end)
    }

    /// The end of a short try, of about two restarts.
    fn soon(&self, end: usize) -> usize {
        end.min(self.flows + 3 * FIRST_RUN)
    }

    fn obeys(&self, rules: &[Rule], cycle: &[usize]) -> Result<bool> {
        Ok(cycle.len() == self.shape.length()
            && first_broken(rules.iter().enumerate(), cycle, self.shape.period, self.budget)?.is_none())
    }

    /// Takes the graph's parts in turn, restarting each with ever more branches until it is settled.
    fn exactly(&mut self, rules: &[Rule], end: usize) -> Result<Found> {
        let automaton = Automaton::new(rules, self.shape, self.budget)?;
        let parts = Graph::new(&automaton, rules, self.shape, self.budget)?.parts(|_| true);
        let mut open: std::collections::VecDeque<_> =
            parts.into_iter().map(|part| (part, FIRST_RUN)).collect();
        while let Some((graph, branches)) = open.pop_front() {
            if self.flows >= end {
                return Ok(Found::GaveUp);
            }
            if !divisible(&graph, rules, self.shape, self.budget)? {
                continue;
            }
            let mut found = self.dive(&graph, rules, end.min(self.flows + branches))?;
            if let Found::GaveUp = found {
                found = walk(
                    &graph,
                    rules,
                    self.shape,
                    branches.min(LONGEST_WALK) * STEPS_PER_FLOW,
                    self.budget,
                )?;
            }
            let more = branches + branches / 2;
            match found {
                Found::Cycle(cycle) if self.obeys(rules, &cycle)? => return Ok(Found::Cycle(cycle)),
                Found::Cycle(_) => return Err(numerical("its tour breaks a rule")),
                Found::Impossible => {}
                // Probing takes up to a flow for each arc, so it waits until as much has been spent.
                Found::GaveUp if (branches..more).contains(&(graph.arcs.len() / 3).max(FIRST_RUN)) => {
                    let usable = self.probe(&graph, rules)?;
                    open.extend(graph.parts(|arc| usable[arc]).into_iter().map(|part| (part, more)));
                }
                Found::GaveUp => open.push_back((graph, more)),
            }
        }
        Ok(Found::Impossible)
    }

    /// Which arcs some flow takes at least once. Tight counts leave few, often in separate parts.
    fn probe(&mut self, graph: &Graph, rules: &[Rule]) -> Result<Vec<bool>> {
        let mut usable = vec![false; graph.arcs.len()];
        let Some(root) = Flow::new(graph, rules, self.shape, &mut self.random, self.budget)? else {
            return Ok(usable);
        };
        for arc in 0..usable.len() {
            if usable[arc] {
                continue;
            }
            self.flows += 1;
            if let Some(flow) = root.cut(&Cut::at_least(vec![arc], 1.0), self.budget)? {
                usable
                    .iter_mut()
                    .zip(flow.values())
                    .for_each(|(usable, value)| *usable |= value > 1.0 - TOLERANCE);
                usable[arc] = true;
            }
        }
        Ok(usable)
    }

    /// One depth-first search.
    fn dive(&mut self, graph: &Graph, rules: &[Rule], end: usize) -> Result<Found> {
        let tiers = tiers(graph);
        let mut flow = Flow::new(graph, rules, self.shape, &mut self.random, self.budget)?;
        let mut pending = Vec::new();
        loop {
            self.flows += 1;
            self.budget.reached(self.flows, "flows tried");
            if let Some(flow) = flow.map(Rc::new) {
                let values = flow.values();
                let Some(cuts) = make_whole(&tiers, &values).or_else(|| connect(graph, &values)) else {
                    let whole = values.iter().map(|value| value.round() as usize).collect();
                    return Ok(Found::Cycle(graph.tour(whole, self.budget)?));
                };
                pending.extend(cuts.into_iter().rev().map(|cut| (Rc::clone(&flow), cut)));
            }
            flow = match pending.pop() {
                None => return Ok(Found::Impossible),
                Some(_) if self.flows >= end => return Ok(Found::GaveUp),
                Some((parent, cut)) => parent.cut(&cut, self.budget)?,
            };
        }
    }
}

/// The rules with each upper bound that lies over `span` above its lower one replaced, if any does.
fn with_far_bounds(
    rules: &[Rule],
    span: usize,
    length: usize,
    replace: impl Fn(usize) -> usize,
) -> Option<Vec<Rule>> {
    let (mut rules, mut any) = (rules.to_vec(), false);
    for rule in &mut rules {
        if let Rule::Runs { least, most, .. } = rule
            && (least.saturating_add(span + 1)..length).contains(most)
        {
            (*most, any) = (replace(*least), true);
        }
    }
    any.then_some(rules)
}

/// Sets of arcs whose total flow must be whole, coarsest first: the runs of each rule, those that
/// begin at each phase, each symbol at each phase, and single arcs. A branch on a coarse total
/// settles at once, say, that runs of two cannot cover an odd number of positions.
fn tiers(graph: &Graph) -> [Vec<Vec<usize>>; 4] {
    let arcs = || graph.arcs.iter().enumerate();
    let openings =
        || arcs().flat_map(|(index, arc)| arc.edge.opens.iter().map(move |&rule| (rule, arc.phase, index)));
    [
        grouped(openings().map(|(rule, _, index)| (rule, index))).into_values().collect(),
        grouped(arcs().map(|(index, arc)| ((arc.phase, arc.edge.symbol), index))).into_values().collect(),
        grouped(openings().map(|(rule, phase, index)| ((rule, phase), index))).into_values().collect(),
        arcs().map(|(index, _)| vec![index]).collect(),
    ]
}

/// Branches on a fractional total of the first tier that has one: up first, where that is nearest.
fn make_whole(tiers: &[Vec<Vec<usize>>], values: &[f64]) -> Option<Vec<Cut>> {
    let (arcs, total) = tiers.iter().find_map(|tier| {
        let totals = tier.iter().map(|arcs| (arcs, arcs.iter().map(|&arc| values[arc]).sum::<f64>()));
        let fractional = totals.filter(|(_, total)| (total - total.round()).abs() > TOLERANCE);
        fractional.max_by(|(_, a), (_, b)| a.fract().total_cmp(&b.fract()))
    })?;
    Some(vec![Cut::at_least(arcs.clone(), total.ceil()), Cut::at_most(arcs.clone(), total.floor())])
}

/// Branches on one island of a flow that falls apart. A closed walk leaves the island's nodes, or
/// avoids them, or keeps to them, and this flow does none of the three.
fn connect(graph: &Graph, values: &[f64]) -> Option<Vec<Cut>> {
    let islands = graph.parts(|arc| values[arc] > 0.5);
    let island = islands.iter().min_by_key(|island| island.arcs.len()).filter(|_| islands.len() > 1)?;
    let mut inside = vec![false; graph.nodes];
    island.arcs.iter().for_each(|arc| inside[arc.from] = true);
    Some(vec![
        Cut::at_least(graph.select(|arc| inside[arc.from] && !inside[arc.to]), 1.0),
        Cut::at_most(graph.select(|arc| inside[arc.from]), 0.0),
        Cut::at_most(graph.select(|arc| !inside[arc.from]), 0.0),
    ])
}
