//! Shrinks a set of constraints that cannot all hold to a minimal unsatisfiable subset (MUS).

use crate::base::error::{Result, unless_limited};

/// Whether some constraints can all hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feasibility {
    Feasible,
    Infeasible,
    /// It was too hard to tell.
    Undecided,
}

impl Feasibility {
    pub fn of(is_feasible: bool) -> Self {
        if is_feasible { Self::Feasible } else { Self::Infeasible }
    }
}

/// Constraints that are proved to conflict.
pub(crate) struct Conflict {
    pub members: Vec<usize>,
    /// It is also proved that none can be dropped.
    pub minimal: bool,
}

/// Drops constraints, in blocks and then singly, while the rest still conflict.
///
/// `suspects` conflict to begin with, and the earlier ones are dropped by preference. `possible` is
/// asked about a mask over `0..total`, and is told which ones it has just lost. A conflict of
/// k among n suspects takes O(k log n) questions. A time or memory limit ends the shrinking early,
/// since what is left is still a conflict.
pub(crate) fn minimise(
    total: usize,
    suspects: &[usize],
    mut possible: impl FnMut(&[bool], &[usize]) -> Result<Feasibility>,
) -> Result<Conflict> {
    let mut kept = vec![false; total];
    suspects.iter().for_each(|&suspect| kept[suspect] = true);
    let mut minimal = true;
    let mut blocks = vec![suspects];
    while let Some(block) = blocks.pop().filter(|block| !block.is_empty()) {
        block.iter().for_each(|&member| kept[member] = false);
        let answer = unless_limited(possible(&kept, block))?;
        if answer == Some(Feasibility::Infeasible) {
            continue;
        }
        block.iter().for_each(|&member| kept[member] = true);
        let Some(answer) = answer else {
            minimal = false;
            break;
        };
        if block.len() == 1 {
            minimal &= answer == Feasibility::Feasible;
        } else {
            let (early, late) = block.split_at(block.len() / 2);
            blocks.extend([late, early]);
        }
    }
    Ok(Conflict { members: (0..total).filter(|&member| kept[member]).collect(), minimal })
}

/// The same where nothing less than a minimal conflict will do, so that a limit is an error.
pub(crate) fn minimise_fully(
    total: usize,
    suspects: &[usize],
    mut possible: impl FnMut(&[bool], &[usize]) -> Result<Feasibility>,
) -> Result<Vec<usize>> {
    let mut limit = None;
    let conflict = minimise(total, suspects, |kept, dropped| {
        possible(kept, dropped).inspect_err(|it| limit = Some(it.clone()))
    })?;
    limit.map_or(Ok(conflict.members), Err)
}
