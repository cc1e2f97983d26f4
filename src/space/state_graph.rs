//! A small space in full, for a report.

use super::definition::{Space, Successors};
use super::states::States;
use crate::answer::solver::StateGraph;
use crate::base::budget::Budget;
use crate::base::error::Result;

const MOST_STATES: usize = 64;
const MOST_ARROWS: usize = 400;

/// The states within `most_moves` of the start, unless there are too many to draw.
pub(super) fn state_graph(
    space: &mut dyn Space,
    most_moves: u128,
    budget: &Budget,
) -> Result<Option<StateGraph>> {
    let (mut states, mut found) = (States::new(space.words()), Successors::observed_starts(space, budget)?);
    let mut state_graph = StateGraph::default();
    let mut from = None::<usize>;
    loop {
        for (index, (state, _)) in found.iter().enumerate() {
            let to = states.intern(state, budget)? as usize;
            if to >= MOST_STATES || state_graph.arrows.len() > MOST_ARROWS {
                return Ok(None);
            }
            if to == state_graph.names.len() {
                state_graph.names.push(space.name(state));
                state_graph.depths.push(from.map_or(0, |from| state_graph.depths[from] + 1));
            }
            let Some(from) = from else { continue };
            let (name, count) = state_graph.arrows.entry((from, to)).or_default();
            if *count == 0 {
                *name = space.move_name(states.get(from as u32), index, budget)?;
            }
            *count += 1;
        }
        let next = from.map_or(0, |from| from + 1);
        if state_graph.depths.get(next).is_none_or(|&depth| depth as u128 >= most_moves) {
            return Ok(Some(state_graph).filter(|state_graph| !state_graph.names.is_empty()));
        }
        space.moves(states.get(next as u32), found.cleared(), budget)?;
        from = Some(next);
    }
}
