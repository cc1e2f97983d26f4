//! The best run where any move might improve on any goal: every state is found, and then dynamic programming takes
//! them in topological order (Kahn, 1962).

use petgraph::Direction::Incoming;

use super::expander::Expander;
use super::lineage::{cycle_error, path_to};
use super::objective::{NO_PARENT, NO_RUN};
use crate::base::error::{Error, Result};
use crate::space::explorer::Explorer;

#[derive(Default)]
pub(super) struct Exhaustive {
    /// The explorer numbers the start states first.
    starts: Option<usize>,
    expanded: usize,
}

impl Exhaustive {
    /// Expands some more states, and tells whether that was all of them.
    pub fn advance(&mut self, explorer: &mut Explorer, expander: &mut Expander) -> Result<bool> {
        if self.starts.is_none() {
            self.starts = Some(explorer.starts(expander.budget)?.len());
        }
        let (arcs, last) = (explorer.all_edges().len(), self.expanded + 1024);
        while self.expanded < explorer.states.len().min(last) {
            explorer.expand(self.expanded as u32, expander.budget)?;
            self.expanded += 1;
        }
        expander.effort += (1024 + explorer.all_edges().len() - arcs) as u64;
        Ok(self.expanded == explorer.states.len())
    }

    /// Puts the best run on the scoreboard, and gives the least value of a run to each state.
    pub fn conclude(&self, explorer: &mut Explorer, expander: &mut Expander) -> Result<Vec<i128>> {
        let (nodes, starts, budget) = (explorer.states.len(), self.starts.unwrap_or(0), expander.budget);
        budget.reserve(nodes * 28)?;
        let (mut values, mut parents, mut waiting) =
            (vec![NO_RUN; nodes], vec![NO_PARENT; nodes], vec![0u32; nodes]);
        values[..starts].fill(0);
        explorer.all_edges().iter().for_each(|edge| waiting[edge.target().index()] += 1);

        let mut ready: Vec<u32> = (0..starts as u32).filter(|&node| waiting[node as usize] == 0).collect();
        let (objective, mut best) = (&expander.objective, (NO_RUN, NO_PARENT));
        while let Some(node) = ready.pop() {
            let value = values[node as usize];
            let ending = objective.ending(&mut *explorer.space, explorer.states.get(node), budget)?;
            best = ending.map(|end| (value + end, node)).filter(|it| it.0 < best.0).unwrap_or(best);
            for edge in explorer.edges(node).unwrap_or_default() {
                budget.tick(4)?;
                let (to, through) = (edge.target().index(), value + objective.order.value(edge.weight));
                if through < values[to] {
                    (values[to], parents[to]) = (through, node);
                }
                waiting[to] -= 1;
                if waiting[to] == 0 {
                    ready.push(to as u32);
                }
            }
        }
        if let Some(stuck) = waiting.iter().position(|&waiting| waiting > 0) {
            return Err(cycle_behind(stuck as u32, &waiting, explorer, expander)?);
        }
        expander.board.best = best.0;
        expander.board.path =
            path_to(best.1, nodes, |node| (explorer.states.get(node), parents[node as usize]));
        Ok(values)
    }
}

/// Every node that still waits has a predecessor that does too.
fn cycle_behind(
    mut node: u32,
    waiting: &[u32],
    explorer: &mut Explorer,
    expander: &Expander,
) -> Result<Error> {
    let (mut walked, mut met) = (Vec::new(), vec![false; waiting.len()]);
    while !std::mem::replace(&mut met[node as usize], true) {
        walked.push(node);
        let sources = explorer.links(node, Incoming).map(|link| link.node);
        node = sources.filter(|&from| waiting[from as usize] > 0).min().unwrap_or(node);
    }
    let around = walked.iter().rev().take_while(|&&other| other != node);
    let nodes = [&node].into_iter().chain(around).chain([&node]);
    let cycle = Vec::from_iter(nodes.flat_map(|&node| explorer.states.get(node)).copied());
    cycle_error(&mut *explorer.space, &expander.objective, &cycle, expander.budget)
}
