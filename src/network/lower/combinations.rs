//! Variables that differ and have a known sum take one of a few sets of values, as the cells of a killer's cage do.
//!
//! Neither constraint sees that by itself. A new variable says which set it is, so that a search can learn about sets.

use std::collections::BTreeMap;

use super::rules::Lowering;
use crate::base::Result;
use crate::network::kernel::{Lit, View};
use crate::network::model::{Literal, Relation, Rule, Statement, Var};

const MOST_TERMS: usize = 8;
/// The variables have so many values between them at most, and the sets are no more than a word has bits.
const MOST_VALUES: usize = 16;
const MOST_SETS: usize = 64;

impl Lowering<'_> {
    pub fn encode_combinations(&mut self, statements: &[Statement]) -> Result<()> {
        let unguarded = || statements.iter().filter(|it| it.guard == Literal::TRUE);
        let mut groups = BTreeMap::<Var, Vec<_>>::new();
        for statement in unguarded() {
            if let Rule::Distinct(vars) = &statement.rule
                && vars.len() <= MOST_VALUES
            {
                vars.iter().for_each(|&var| groups.entry(var).or_default().push((statement, &vars[..])));
            }
        }
        for statement in unguarded().filter(|_| !groups.is_empty()) {
            let Rule::Linear(sum, Relation::Equal) = &statement.rule else { continue };
            let Some(&(sign @ (1 | -1), first)) = sum.terms.first() else { continue };
            let vars =
                Vec::from_iter(sum.terms.iter().take(MOST_TERMS).filter(|it| it.0 == sign).map(|it| it.1));
            let is_simple = vars.len() == sum.terms.len()
                && sum.weights.is_empty()
                && (1..vars.len()).all(|at| !vars[..at].contains(&vars[at]));
            let around = groups.get(&first).into_iter().flatten().copied();
            let around =
                Vec::from_iter(around.filter(|it| is_simple && vars.iter().all(|var| it.1.contains(var))));
            if vars.len() > 1 && !around.is_empty() {
                self.encode_sets((statement, &vars), sum.constant.saturating_mul((-sign).into()), &around)?;
            }
        }
        Ok(())
    }

    /// `around` are the statements that make the variables differ, with all of theirs.
    fn encode_sets(
        &mut self,
        (sum, vars): (&Statement, &[Var]),
        total: i128,
        around: &[(&Statement, &[Var])],
    ) -> Result<()> {
        let (views, domains) = (self.map.views(vars), &self.kernel.domains);
        if !views.iter().all(|it| it.is_bitset()) {
            return Ok(());
        }
        let own =
            |&var: &View| (domains.min(var)..=domains.max(var)).filter(move |&it| domains.contains(var, it));
        let mut values = Vec::from_iter(views.iter().flat_map(own));
        values.sort_unstable();
        values.dedup();
        let mut sets = Vec::new();
        if !(vars.len() + 1..=MOST_VALUES).contains(&values.len()) {
            return Ok(());
        }
        subsets(&values, (vars.len(), total), 0, &mut sets);
        self.budget.tick(1 << values.len().min(12))?;
        if !(1..=MOST_SETS).contains(&sets.len()) {
            return Ok(());
        }
        let (set, holds) = (self.kernel.integer(0, sets.len() as i64 - 1), self.guard_of(sum));
        let mut is_stated = false;
        for &(statement, all) in around {
            let differ = self.guard_of(statement);
            let others = self.map.views(&Vec::from_iter(all.iter().copied().filter(|it| !vars.contains(it))));
            for (at, &value) in values.iter().enumerate() {
                let with =
                    (0..).zip(&sets).filter(|it| it.1 >> at & 1 == 1).fold(0, |all, it| all | 1 << it.0);
                let (is_in_set, has) = (set.within(with), |var: &View| var.within(var.bit(value)));
                for other in others.iter().filter(|it| it.is_bitset()) {
                    self.clause(holds, [!differ, !is_in_set, !has(other)])?;
                }
                if !is_stated {
                    views.iter().try_for_each(|var| self.clause(holds, [!differ, !has(var), is_in_set]))?;
                    self.clause(holds, views.iter().map(has).chain([!differ, !is_in_set]))?;
                }
            }
            is_stated |= differ == Lit::TRUE;
        }
        Ok(())
    }
}

/// Adds each way to take so many of the values with this total, as a set of their places joined to those `taken`.
fn subsets(values: &[i64], (count, total): (usize, i128), taken: u64, sets: &mut Vec<u64>) {
    let sum = |part: &[i64]| part.iter().copied().map(i128::from).sum::<i128>();
    let Some(spare) = values.len().checked_sub(count) else { return };
    if sets.len() > MOST_SETS || !(sum(&values[..count])..=sum(&values[spare..])).contains(&total) {
        return;
    } else if count == 0 {
        return sets.push(taken);
    }
    for last in count - 1..values.len() {
        subsets(&values[..last], (count - 1, total - i128::from(values[last])), taken | 1 << last, sets);
    }
}
