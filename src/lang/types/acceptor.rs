//! Machines that read an array, for `follows`.

use std::collections::BTreeSet;
use std::fmt::Debug;

use crate::base::{Budget, Result};
use crate::lang::eval::datum::Datum;

/// A machine that reads values one at a time. It may be nondeterministic.
///
/// Each method fails if the machine's own expressions do, or at a limit.
pub trait Acceptor: Debug + Send + Sync {
    /// The states that it may start in.
    fn starts(&self, budget: &Budget) -> Result<BTreeSet<Vec<Datum>>>;

    /// The states that it may be in after reading a value.
    fn after(&self, state: &[Datum], value: i64, budget: &Budget) -> Result<Vec<Vec<Datum>>>;

    /// Whether it may end in this state.
    fn accepts(&self, state: &[Datum], budget: &Budget) -> Result<bool>;
}

pub(crate) fn follows(machine: &dyn Acceptor, values: &[Datum], budget: &Budget) -> Result<bool> {
    let mut states = machine.starts(budget)?;
    for value in values {
        for state in std::mem::take(&mut states) {
            states.extend(machine.after(&state, value.int(), budget)?);
        }
    }
    states.iter().try_fold(false, |found, state| Ok(found || machine.accepts(state, budget)?))
}
