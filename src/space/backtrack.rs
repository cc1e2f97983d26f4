//! Backtracking: lists tuples in order, and skips all that share a hopeless beginning.

use std::ops::RangeInclusive;

use crate::base::budget::Budget;
use crate::base::error::Result;

/// Shows `judge` the tuples that have a value from each place, in lexicographic order.
/// A [`Space`](crate::Space) can list its start states with this.
///
/// `judge` gets a tuple and the first place that differs from the tuple before. It returns the length
/// of a prefix that it is done with, and no other tuple with that prefix is shown. So the tuple's
/// whole length skips nothing, and 0 ends the listing.
///
/// ```
/// let mut shown = Vec::new();
/// engine::backtrack(&[0..=1, 5..=6], &engine::Budget::default(), |tuple, _| {
///     shown.push(tuple.to_vec());
///     Ok(if tuple[0] == 0 { 1 } else { 2 })
/// })?;
/// assert_eq!(shown, [[0, 5], [1, 5], [1, 6]]);
/// # Ok::<(), engine::Error>(())
/// ```
///
/// # Errors
/// Those of `judge`, or if a limit is reached.
pub fn backtrack(
    places: &[RangeInclusive<u64>],
    budget: &Budget,
    mut judge: impl FnMut(&[u64], usize) -> Result<usize>,
) -> Result<()> {
    if places.iter().any(RangeInclusive::is_empty) {
        return Ok(());
    }
    let mut tuple: Vec<u64> = places.iter().map(|place| *place.start()).collect();
    let mut changed = 0;
    loop {
        budget.tick(1 + tuple.len() - changed)?;
        let prefix = judge(&tuple, changed)?.min(tuple.len());
        let Some(open) = (0..prefix).rfind(|&at| tuple[at] < *places[at].end()) else { return Ok(()) };
        tuple[open] += 1;
        (open + 1..tuple.len()).for_each(|at| tuple[at] = *places[at].start());
        changed = open;
    }
}
