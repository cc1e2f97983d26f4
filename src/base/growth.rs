//! Vectors that grow within a budget.

use super::budget::Budget;
use super::error::Result;

/// Asks the budget before a vector grows to hold `more` items. Growing may copy it, so the old block
/// and the whole of the new one must fit together.
#[inline(always)]
pub(crate) fn make_room<T>(items: &mut Vec<T>, more: usize, budget: &Budget) -> Result<()> {
    if items.capacity() - items.len() < more { grow(items, more, budget) } else { Ok(()) }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize, budget: &Budget) -> Result<()> {
    let extra = more.max(items.len() / 2).max(8);
    budget.reserve(items.len().saturating_add(extra).saturating_mul(size_of::<T>()))?;
    items.reserve_exact(extra);
    Ok(())
}
