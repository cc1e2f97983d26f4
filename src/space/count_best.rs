//! Counts the best runs, as the paths of the shortest-path graph.

use num_bigint::BigUint;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

use super::definition::end_value;
use super::explorer::Explorer;
use super::graph::RunGraph;
use super::guides::Guides;
use super::search::{NO_RUN, Objective, Planner};
use crate::answer::event::Context;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::text::shortened;
use crate::sweep::graph::Weight;
use crate::sweep::pass::{Sweep, unvisited};
use crate::sweep::semiring::{Optimal, Semiring, Tropical};

/// The best runs, added up in `counting`. `None` if there is no run.
pub(super) fn count_best<S: Semiring<Value: Into<BigUint>>>(
    graph: &mut RunGraph,
    semiring @ Optimal { order, counting }: Optimal<S>,
    cx: &Context,
) -> Result<Option<BigUint>> {
    if !graph.schedule.has_timeline {
        return Ok(count_shortest(&mut graph.explorer, order, counting, cx)?.map(Into::into));
    }
    let mut ends = Sweep::new(graph, semiring, cx.budget).forward(unvisited)?.ends;
    for (node, (value, _)) in &mut ends {
        *value += end_value(&mut *graph.explorer.space, order, graph.explorer.states.get(*node), cx.budget)?;
    }
    Ok(semiring.sum(ends.into_iter().map(|end| end.1)).map(|best| best.1.into()))
}

/// Counts the paths of the shortest-path graph, whose moves arrive at the least value that their state can have.
fn count_shortest<S: Semiring>(
    explorer: &mut Explorer,
    order: Tropical,
    counting: S,
    cx: &Context,
) -> Result<Option<S::Value>> {
    let mut objective = Objective::new(&*explorer.space, order, Guides::default());
    objective.keeps_paths = false;
    // Asking for ranks keeps the planner to the method that knows every distance.
    let cx = &Context { ranks: Some(1), ..Context::quiet(cx.budget) };
    let (mut planner, budget) = (Planner::new(explorer, objective.clone(), false, cx), cx.budget);
    planner.run()?;
    let optimum = planner.board().best;
    if optimum == NO_RUN {
        return Ok(None);
    }
    let (distance, mut tight) = (planner.distances()?, DiGraph::<u32, ()>::new());
    let (source, sink) = (tight.add_node(0), tight.add_node(0));
    let mut places = std::collections::HashMap::new();
    let mut join = |tight: &mut DiGraph<u32, ()>, from: NodeIndex, node: u32| {
        let to = *places.entry(node).or_insert_with(|| tight.add_node(node));
        tight.add_edge(from, to, ());
    };
    for start in explorer.starts(budget)?.into_iter().filter(|&start| distance.to(explorer, start) == Some(0))
    {
        join(&mut tight, source, start);
    }
    let mut moves = Vec::new();
    for from in (2..).map(NodeIndex::new) {
        let Some(&node) = tight.node_weight(from) else { break };
        let value = distance.to(explorer, node).unwrap_or(0);
        if objective.ending(&mut *explorer.space, explorer.states.get(node), budget)? == Some(optimum - value)
        {
            tight.add_edge(from, sink, ());
        }
        if objective.may_go_on(value, optimum) {
            explorer.follow((node, None), budget, |to, cost| {
                moves.push((to, value + order.value(cost)));
                budget.tick(20)
            })?;
        }
        for (to, _) in moves.drain(..).filter(|&(to, through)| distance.to(explorer, to) == Some(through)) {
            join(&mut tight, from, to);
        }
    }
    count_paths(&tight, [source, sink], counting, budget)?.map_err(|node| {
        let state = shortened(&explorer.name(node)).into_owned();
        Error::new(format_args!(
            "the best runs are endless, since they can go round a cycle through {state} for nothing"
        ))
        .help("bound the length of a run with `steps` or `seen`, or give those moves a cost")
    })
}

/// The paths between two nodes, or else the weight of a node on a cycle that they can take.
fn count_paths<S: Semiring>(
    graph: &DiGraph<u32, ()>,
    [source, sink]: [NodeIndex; 2],
    counting: S,
    budget: &Budget,
) -> Result<Result<Option<S::Value>, u32>> {
    budget.reserve(graph.node_count() * 64 + graph.edge_count() * 16)?;
    let mut backward = Dfs::new(Reversed(graph), sink);
    while backward.next(Reversed(graph)).is_some() {}
    let useful = petgraph::visit::NodeFiltered(graph, backward.discovered);
    let order = match toposort(&useful, None) {
        Ok(order) => order,
        Err(cycle) => return Ok(Err(graph[cycle.node_id()])),
    };
    let mut counts = vec![None; graph.node_count()];
    counts[source.index()] = Some(counting.one());
    for from in order.into_iter().filter(|&from| from != sink) {
        let Some(count) = counts[from.index()].take() else { continue };
        for to in graph.neighbors(from) {
            budget.tick(4 + counting.bits(&count) as usize / 64)?;
            match &mut counts[to.index()] {
                Some(total) => counting.add(total, &count, Weight::NEUTRAL),
                unreached => *unreached = Some(count.clone()),
            }
        }
    }
    Ok(Ok(counts[sink.index()].take()))
}
