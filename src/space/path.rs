//! From the states of a run to its moves, and to the problem's words.

use super::definition::{Space, Successors, end_value};
use crate::answer::outcome::{Assignment, Run};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::sweep::semiring::Tropical;
use crate::sweep::trellis::Trajectory;

/// The run through these states, whose gaps have these lengths, and its value.
pub(super) fn spell_out(
    space: &mut dyn Space,
    order: Tropical,
    (path, lengths): (&[u64], Vec<u64>),
    budget: &Budget,
) -> Result<(i128, Assignment)> {
    let (words, (labels, value)) = (space.words(), connect(space, order, path, budget)?);
    let value = value + end_value(space, order, &path[path.len() - words..], budget)?;
    let moves = Trajectory { nodes: (0..=labels.len() as u32).collect(), labels, lengths };
    let run = describe(space, moves, |node| &path[node as usize * words..][..words], budget)?;
    Ok((value, Assignment::of_run(run)))
}

/// The best move from each of these states to the next, and the value of all of them.
pub(super) fn connect(
    space: &mut dyn Space,
    order: Tropical,
    path: &[u64],
    budget: &Budget,
) -> Result<(Vec<u32>, i128)> {
    let (states, mut found) = (|| path.chunks_exact(space.words()), Successors::new(space.words()));
    let (mut labels, mut total) = (Vec::new(), 0);
    for (from, to) in states().zip(states().skip(1)) {
        space.moves(from, found.cleared(), budget)?;
        let leading = found.iter().zip(0..).filter(|((state, _), _)| *state == to);
        if let Some((value, label)) = leading.map(|((_, cost), label)| (order.value(cost), label)).min() {
            labels.push(label);
            total += value;
        }
    }
    Ok((labels, total))
}

/// Puts a path into the problem's words.
pub(super) fn describe<'s>(
    space: &mut dyn Space,
    path: Trajectory,
    state: impl Fn(u32) -> &'s [u64],
    budget: &Budget,
) -> Result<Run> {
    let mut run = Run { moves: Vec::new(), states: Vec::new(), gaps: path.lengths, looks: Vec::new() };
    for (at, &node) in path.nodes.iter().enumerate() {
        let name = space.name(state(node));
        budget.tick(100 + name.len())?;
        run.states.push(name);
        if let Some(&index) = path.labels.get(at) {
            run.moves.push(space.move_name(state(node), index as usize, budget)?);
        }
    }
    Ok(run)
}
