//! The k shortest walks: Dijkstra's algorithm, settling each state k times. Where moves can gain, potentials make the
//! costs nonnegative (Johnson, 1977).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::definition::end_value;
use super::explorer::Explorer;
use super::states::{MOST_INDEXES, too_many};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::sweep::semiring::Tropical;
use crate::sweep::trellis::Trajectory;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Finish,
    Extend,
}

/// The end of a run: its state, and the settled run and the move by which it came.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RunEnd {
    came_by: Option<(u32, u32)>,
    node: u32,
}

/// Where moves can improve a run, `potentials` has the best value of a run to each state, and `optimum` that
/// of a whole run. A run then waits its turn by how far it falls short of those, which no move lessens.
pub(super) fn best_runs(
    explorer: &mut Explorer,
    (order, k): (Tropical, usize),
    (potentials, optimum): (&[i128], i128),
    runs: &mut Vec<(i128, Trajectory)>,
    budget: &Budget,
) -> Result<()> {
    let potential = |node: u32| potentials.get(node as usize).copied().unwrap_or(0);
    let optimum =
        if potentials.is_empty() { order.least(explorer.space.scoring().end_costs) } else { optimum };
    let starts = explorer.starts(budget)?.into_iter();
    let starts = starts.map(|node| Reverse((-potential(node), Turn::Extend, RunEnd { came_by: None, node })));
    let mut queue: BinaryHeap<_> = starts.collect();
    let (mut settled, mut times_settled) = (Vec::new(), Vec::new());
    while runs.len() < k
        && let Some(Reverse((shortfall, turn, end))) = queue.pop()
    {
        if turn == Turn::Finish {
            runs.push((shortfall + optimum, retrace(&settled, end, budget)?));
            continue;
        }
        let missing = explorer.states.len() - times_settled.len();
        make_room(&mut times_settled, missing, budget)?;
        times_settled.resize(explorer.states.len(), 0);
        if times_settled[end.node as usize] == k {
            continue;
        }
        if settled.len() == MOST_INDEXES {
            return Err(too_many("runs"));
        }
        times_settled[end.node as usize] += 1;
        make_room(&mut settled, 1, budget)?;
        settled.push(end);
        let value = shortfall + potential(end.node);
        let state = explorer.states.get(end.node);
        if explorer.space.is_goal(state, budget)? {
            let total = value + end_value(&mut *explorer.space, order, state, budget)?;
            queue.push(Reverse((total - optimum, Turn::Finish, end)));
        }
        budget.reached(runs.len(), "run ranked");
        let (run, mut labels) = (settled.len() as u32 - 1, 0..);
        explorer.follow((end.node, None), budget, |node, cost| {
            if queue.len() == queue.capacity() {
                budget.reserve(2 * queue.len() * size_of::<(i128, Turn, RunEnd)>())?;
            }
            let came_by = labels.next().map(|label| (run, label));
            queue.push(Reverse((
                value + order.value(cost) - potential(node),
                Turn::Extend,
                RunEnd { came_by, node },
            )));
            budget.tick(20)
        })?;
    }
    Ok(())
}

fn retrace(settled: &[RunEnd], end: RunEnd, budget: &Budget) -> Result<Trajectory> {
    let ends = std::iter::successors(Some(end), |end| Some(settled[end.came_by?.0 as usize]));
    let ends: Vec<RunEnd> = ends.collect();
    budget.tick(10 * ends.len())?;
    let nodes = ends.iter().rev().map(|end| end.node).collect();
    let labels = ends.iter().rev().filter_map(|end| Some(end.came_by?.1)).collect();
    Ok(Trajectory { nodes, labels, lengths: Vec::new() })
}
