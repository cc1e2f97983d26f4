//! Posts circuits and loops.

use std::collections::BTreeMap;

use super::rules::Lowering;
use crate::base::Result;
use crate::network::kernel::{Lit, View};
use crate::network::model::Literal;
use crate::network::propagators::graph::{Arcs, Circuit, Connected, NoEarlyLoop, NoneOrTwo};

impl Lowering<'_> {
    pub fn circuit(&mut self, next: &[View], may_skip: bool, guard: Lit) -> Result<()> {
        if next.is_empty() {
            return Ok(());
        }
        self.make_room(next.len(), next.len())?;
        let nodes = Vec::from_iter(0..next.len() as i64);
        let arcs = next.iter().map(|&var| self.among(var, &nodes, guard)).collect::<Result<Vec<_>>>()?;
        for node in (0..next.len()).filter(|_| next.len() > 1 && !may_skip) {
            self.clause(guard, [!arcs[node][node]])?;
        }
        self.distinct(next, guard)?;
        self.post(Circuit::new(Arcs::new(next.to_vec(), arcs.concat()), may_skip), guard)
    }

    /// The used edges hang together, as nodes of the line graph, and each node has none or two.
    pub fn one_loop(&mut self, used: &[Literal], edges: &[[usize; 2]], guard: Lit) -> Result<()> {
        let (used, mut meeting) = (self.lits(used), BTreeMap::<usize, Vec<usize>>::new());
        for (edge, ends) in edges.iter().enumerate() {
            ends.iter().for_each(|&end| meeting.entry(end).or_default().push(edge));
        }
        let (nodes, mut touching) = (Vec::from_iter(meeting.keys().copied()), Vec::new());
        for at_node in meeting.values() {
            self.make_room(at_node.len(), at_node.len())?;
            touching.extend((0..at_node.len()).flat_map(|b| (0..b).map(move |a| [at_node[a], at_node[b]])));
            self.post(NoneOrTwo(at_node.iter().map(|&edge| used[edge]).collect()), guard)?;
        }
        let edges =
            edges.iter().map(|ends| ends.map(|end| nodes.partition_point(|&node| node < end))).collect();
        self.clause(guard, used.iter().copied())?;
        self.post(NoEarlyLoop { used: used.clone(), edges, nodes: nodes.len() }, guard)?;
        self.post(Connected::new(used, touching), guard)
    }
}
