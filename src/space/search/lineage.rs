//! Parent pointers: the paths by which states were reached, and the improving cycles among them.

use super::objective::{NO_PARENT, Objective};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::growth::make_room;
use crate::base::text::shortened;
use crate::space::definition::Space;
use crate::space::path::connect;
use crate::space::states::{MOST_INDEXES, States, append, too_many};

/// The states from a start to a node, given each node's state and parent. Where an improving cycle has made
/// a node its own ancestor, they are more than there are `nodes`.
pub(super) fn path_to<'s>(mut node: u32, nodes: usize, link: impl Fn(u32) -> (&'s [u64], u32)) -> Vec<u64> {
    let mut states = Vec::new();
    while node != NO_PARENT && states.len() <= nodes {
        let (state, parent) = link(node);
        states.push(state);
        node = parent;
    }
    states.into_iter().rev().flatten().copied().collect()
}

/// Fails if the path goes round a cycle that makes a run better each time.
pub(super) fn refuse_cycle(
    space: &mut dyn Space,
    objective: &Objective,
    path: &[u64],
    budget: &Budget,
) -> Result<()> {
    let (mut met, mut latest) = (States::new(objective.words), Vec::new());
    for (at, state) in path.chunks_exact(objective.words).enumerate() {
        let node = met.intern(state, budget)? as usize;
        latest.resize(met.len(), at);
        let cycle =
            &path[std::mem::replace(&mut latest[node], at) * objective.words..(at + 1) * objective.words];
        if connect(space, objective.order, cycle, budget)?.1 < 0 {
            return Err(cycle_error(space, objective, cycle, budget)?);
        }
    }
    Ok(())
}

/// The error that shows a cycle, whose first state is also its last.
pub(super) fn cycle_error(
    space: &mut dyn Space,
    objective: &Objective,
    cycle: &[u64],
    budget: &Budget,
) -> Result<Error> {
    const MOST_SHOWN: usize = 8;
    let (length, cycle) =
        (cycle.len() / objective.words - 1, &cycle[..cycle.len().min((MOST_SHOWN + 1) * objective.words)]);
    let (labels, states) =
        (connect(space, objective.order, cycle, budget)?.0, Vec::from_iter(cycle.chunks(objective.words)));
    let mut shown = shortened(&space.name(states[0])).into_owned();
    for (pair, label) in states.windows(2).zip(labels) {
        let name = space.move_name(pair[0], label as usize, budget)?;
        shown += &format!(" -[{}]-> {}", shortened(&name), shortened(&space.name(pair[1])));
    }
    if length > MOST_SHOWN {
        shown += &format!(" … ({length} moves in all)");
    }
    let asker = if objective.order.minimises() { "a negative cost" } else { "`Maximize`" };
    let message =
        format!("without a timeline, {asker} needs a model without cycles, but here is one: {shown}");
    Ok(Error::new(message).help("bound the length of a run with `steps` or `seen`"))
}

/// The ancestors of a beam's layer. A node comes after its parent.
#[derive(Default)]
pub(super) struct Lineage {
    states: Vec<u64>,
    parents: Vec<u32>,
    /// How many nodes the last pruning left.
    kept: usize,
}

impl Lineage {
    #[inline]
    pub fn push(&mut self, state: &[u64], parent: u32, budget: &Budget) -> Result<u32> {
        if self.parents.len() == MOST_INDEXES {
            return Err(too_many("states"));
        }
        make_room(&mut self.parents, 1, budget)?;
        append(&mut self.states, state, budget)?;
        self.parents.push(parent);
        Ok(self.parents.len() as u32 - 1)
    }

    pub fn path_to(&self, node: u32, words: usize) -> Vec<u64> {
        let link = |node: u32| (&self.states[node as usize * words..][..words], self.parents[node as usize]);
        path_to(node, self.parents.len(), link)
    }

    pub fn is_overgrown(&self) -> bool {
        self.parents.len() > 3 * self.kept.max(1 << 12)
    }

    /// Drops all but the last `leaves` nodes and their ancestors, and gives the first leaf's new number.
    pub fn prune(&mut self, leaves: usize, words: usize, budget: &Budget) -> Result<u32> {
        let nodes = self.parents.len();
        budget.reserve(nodes * size_of::<u32>())?;
        // First whether a node is kept, and then its new number.
        let mut numbers = vec![0; nodes];
        numbers[nodes - leaves..].fill(1);
        for node in (0..nodes).rev().filter(|&node| self.parents[node] != NO_PARENT) {
            numbers[self.parents[node] as usize] |= numbers[node];
        }
        self.kept = 0;
        for node in 0..nodes {
            if std::mem::replace(&mut numbers[node], self.kept as u32) == 1 {
                self.parents[self.kept] =
                    numbers.get(self.parents[node] as usize).copied().unwrap_or(NO_PARENT);
                self.states.copy_within(node * words..(node + 1) * words, self.kept * words);
                self.kept += 1;
            }
        }
        self.parents.truncate(self.kept);
        self.states.truncate(self.kept * words);
        budget.tick(nodes).map(|()| (self.kept - leaves) as u32)
    }
}
