//! An infeasible relaxation as one sum that a person can check: some constraints need more than the others allow.

use std::collections::BTreeMap;

use super::encode::encode;
use super::linearise::Linearisation;
use super::program::activity;
use super::simplex::{Effort, Status};
use super::tableau::{Link, Tableau};
use crate::base::{Budget, Result};
use crate::network::model::{Formula, Statement, Sum};

/// The smallest multiplier is tried as each whole number up to this.
const MOST_TIMES: i32 = 60;

/// Each side is constraints' numbers, with how many times each is counted, and a bound on one and the same total.
pub(crate) struct Shortfall {
    pub needs: (BTreeMap<usize, u64>, i128),
    /// The variables' ranges are part of this side, and may be all of it.
    pub allows: (BTreeMap<usize, u64>, i128),
    /// The ranges, or what the rules of hidden variables add, count too.
    pub has_ranges: bool,
}

/// For these statements of a decomposed formula. `None` unless small whole multipliers refute their relaxation.
pub(crate) fn shortfall(
    formula: &Formula,
    is_kept: &dyn Fn(&Statement) -> bool,
    budget: &Budget,
) -> Result<Option<Shortfall>> {
    let linear = Linearisation::new(formula, formula.domains.clone(), is_kept, budget)?;
    let program = encode(&linear, &Sum::default(), budget)?;
    let links = vec![Link::None; program.columns.len()];
    let (tableau, until) =
        (&mut Tableau::new(program, links), budget.work().saturating_add(budget.params().shrinking_work));
    if tableau.solve(f64::INFINITY, Effort { steps: usize::MAX, until }, budget)? != Status::Infeasible {
        return Ok(None);
    }
    let mut ray = tableau.simplex.ray();
    let largest = ray.iter().fold(0.0, |most, it| it.1.abs().max(most));
    ray.retain(|it| it.1.abs() > 1e-7 * largest);
    let least = ray.iter().fold(largest, |least, it| it.1.abs().min(least));
    Ok((1..=MOST_TIMES).find_map(|times| {
        let scaled = |&(row, it): &(u32, f64)| (row, (it / least * f64::from(times)).round() as i64);
        checked(&Vec::from_iter(ray.iter().map(scaled)), tableau)
    }))
}

fn checked(multipliers: &[(u32, i64)], tableau: &mut Tableau) -> Option<Shortfall> {
    let (bound, terms) = (tableau.add_rows(multipliers), tableau.sum.take());
    let least = activity(&terms, &tableau.columns).0;
    let missing = least.checked_sub(bound?).filter(|&it| it > 0)?;
    let mut it = Shortfall { needs: Default::default(), allows: Default::default(), has_ranges: least != 0 };
    for &(row, times) in multipliers {
        let row = &tableau.active[row as usize].row;
        let Some(owner) = row.owner else {
            it.has_ranges = true;
            continue;
        };
        let side = if times < 0 { &mut it.needs } else { &mut it.allows };
        let count = side.0.entry(owner as usize).or_default();
        *count = times.unsigned_abs().max(*count);
        side.1 += i128::from(times.abs()) * i128::from(if times < 0 { row.low } else { row.high });
    }
    match it.needs.0.is_empty() {
        true => it.needs.1 = it.allows.1 + missing,
        false => it.allows.1 = it.needs.1 - missing,
    }
    Some(it)
}
