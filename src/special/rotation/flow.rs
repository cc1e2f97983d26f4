//! A closed walk as an integer flow: a network with a variable for how often it takes each arc.
//!
//! That the flow must hang together is too much to state. A flow that falls apart gets a rule against one of its islands.

use super::constraint::CyclicConstraint;
use super::decision::Decision;
use super::dimensions::Dimensions;
use super::graph::Graph;
use super::grouping::grouped;
use crate::answer::conflict::Feasibility;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::network::{Literal, Network, Pick, Prefer, Relation, Solver, Var};

/// What an arc takes in the network, its solver and the relaxation, at a guess.
const BYTES_AN_ARC: usize = 1500;

pub(super) struct Flow {
    network: Network,
    arcs: Vec<Var>,
    solver: Option<Solver>,
}

impl Flow {
    /// The balance at each node, the laps and the counts.
    pub fn new(graph: &Graph, rules: &[CyclicConstraint], size: Dimensions, budget: &Budget) -> Result<Self> {
        budget.reserve(graph.arcs.len().saturating_mul(BYTES_AN_ARC))?;
        let (mut network, laps) = (Network::new(), size.laps as i64);
        let arcs = graph.arcs.iter().map(|_| network.auxiliary(0..=laps)).collect();
        let mut flow = Self { network, arcs, solver: None };
        flow.network.constraint("flow", "");
        let arcs = || graph.arcs.iter().zip(flow.arcs.clone());
        let moving = arcs().filter(|(arc, _)| arc.from != arc.to);
        let balances =
            grouped(moving.flat_map(|(arc, var)| [(arc.from, (-1, var)), (arc.to, (1, var))]), budget)?;
        let holding = grouped(arcs().map(|(arc, var)| ((arc.phase, arc.edge.symbol), var)), budget)?;
        let openings =
            || arcs().flat_map(|(arc, var)| arc.edge.opens.iter().map(move |&rule| (rule, arc.phase, var)));
        let runs = grouped(openings().map(|(rule, _, var)| (rule, var)), budget)?;
        let starts = grouped(openings().map(|(rule, phase, var)| ((rule, phase), var)), budget)?;
        balances
            .into_values()
            .for_each(|terms| flow.network.when(Literal::TRUE).linear(terms, Relation::Equal, 0));

        // Totals are branched on before arcs, the coarsest first. That settles at once, say, that runs of two cannot
        // cover an odd number of positions.
        flow.tier(runs.into_values(), size.length() as i64);
        let totals = std::collections::BTreeMap::from_iter(
            holding.keys().copied().zip(flow.tier(holding.values().cloned(), laps)),
        );
        flow.tier(starts.into_values(), laps);
        let first_phase = totals.range((0, 0)..(1, 0)).map(|it| (1, *it.1));
        flow.network.when(Literal::TRUE).linear(first_phase, Relation::Equal, laps);
        for rule in rules {
            if let CyclicConstraint::Count { phase, symbol, least, most } = *rule {
                let total = totals.get(&(phase, symbol)).copied().unwrap_or(Var::constant(0));
                flow.network.when(Literal::TRUE).clause([total.at_least(least as i128)]);
                flow.network.when(Literal::TRUE).clause([total.at_most(most as i128)]);
            }
        }
        budget.tick(10 * rules.len()).map(|()| flow)
    }

    /// A total for each of these sets of arcs, to be branched on in their turn.
    fn tier(&mut self, sets: impl Iterator<Item = Vec<Var>>, most: i64) -> Vec<Var> {
        let total = |arcs: Vec<Var>| {
            let total = self.network.auxiliary(0..=most);
            let terms = arcs.into_iter().map(|arc| (1, arc)).chain([(-1, total)]);
            self.network.when(Literal::TRUE).linear(terms, Relation::Equal, 0);
            total
        };
        let totals = Vec::from_iter(sets.map(total));
        self.network.branch(totals.iter().copied(), Pick::InOrder, Prefer::Greatest);
        totals
    }

    /// Searches until the work reaches `until`. Another call goes on from there.
    pub fn search(&mut self, graph: &Graph, until: u64, budget: &Budget) -> Result<Decision> {
        loop {
            let solver = match &mut self.solver {
                Some(solver) => solver.extend(&self.network, budget).map(|()| solver)?,
                None => self.solver.insert(Solver::new(&self.network, budget)?),
            };
            match solver.dive(until, budget)? {
                Feasibility::Feasible => {}
                Feasibility::Infeasible => return Ok(Decision::Infeasible),
                Feasibility::Undecided => return Ok(Decision::Undecided),
            }
            let flow = Vec::from_iter(self.arcs.iter().map(|&arc| solver.value(arc).unwrap_or(0) as usize));
            let islands = graph.parts(|arc| flow[arc] > 0, budget)?;
            match islands.iter().min_by_key(|island| island.arcs.len()).filter(|_| islands.len() > 1) {
                Some(island) => self.rule_out(island, graph, budget)?,
                None => return graph.tour(flow, budget).map(Decision::Feasible),
            }
        }
    }

    /// A closed walk leaves an island's nodes, or avoids them, or keeps to them.
    fn rule_out(&mut self, island: &Graph, graph: &Graph, budget: &Budget) -> Result<()> {
        let mut is_inside = vec![false; graph.nodes];
        island.arcs.iter().for_each(|arc| is_inside[arc.from] = true);
        let sets = [
            graph.select(|arc| is_inside[arc.from] && !is_inside[arc.to], budget)?,
            graph.select(|arc| is_inside[arc.from], budget)?,
            graph.select(|arc| !is_inside[arc.from], budget)?,
        ];
        let ways = [(Relation::AtLeast, 1), (Relation::AtMost, 0), (Relation::AtMost, 0)];
        let choices = [0; 3].map(|_| self.network.auxiliary(0..=1));
        for ((set, (relation, number)), choice) in sets.into_iter().zip(ways).zip(choices) {
            let terms = Vec::from_iter(set.into_iter().map(|arc| (1, self.arcs[arc])));
            self.network.when(choice.at_least(1)).linear(terms, relation, number);
        }
        self.network.when(Literal::TRUE).linear(choices.map(|it| (1, it)), Relation::Equal, 1);
        Ok(())
    }
}
