//! Posts a linear rule in its simplest form: a clause, an equality of two variables, or inequalities.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::rules::{Lowering, Sum};
use crate::base::{Error, Result};
use crate::network::kernel::{Inequality, Lit, View};
use crate::network::model::{self, Relation, Rule, Statement};
use crate::network::propagators::arithmetic::{AtMost, Congruence, Equation, SameValue, Unequal};

/// A longer equation is not looked at for the remainders that it forces.
const MOST_CONGRUENT_TERMS: usize = 5;

fn overflow() -> Error {
    Error::new("overflow: a sum's coefficients or terms are too large")
}

impl Lowering<'_> {
    pub fn sum(&mut self, sum: &model::Sum) -> Sum {
        Sum {
            terms: sum.terms.iter().map(|&(coefficient, var)| (coefficient, self.map.view(var))).collect(),
            weights: sum.weights.iter().map(|&(weight, literal)| (weight, self.lit(literal))).collect(),
            constant: sum.constant,
        }
    }

    pub fn linear(&mut self, sum: Sum, relation: Relation, guard: Lit) -> Result<()> {
        let sum = self.simplified(sum)?;
        let mut sum = self.shortened(sum)?;
        match (relation, &sum.terms[..], &sum.weights[..]) {
            (Relation::Less, ..) => self.at_most(&sum, 1, -1, guard),
            (Relation::AtMost, ..) => self.at_most(&sum, 1, 0, guard),
            (Relation::AtLeast, ..) => self.at_most(&sum, -1, 0, guard),
            (Relation::Greater, ..) => self.at_most(&sum, -1, -1, guard),
            (Relation::Equal, &[(1, a), (-1, b)] | &[(-1, b), (1, a)], [])
                if !a.is_wide() && !b.is_wide() && sum.constant.abs() < 1 << 62 =>
            {
                self.post(SameValue([a.affine(1, sum.constant as i64).ok_or_else(overflow)?, b]), guard)
            }
            (Relation::Equal | Relation::Unequal, &[(coefficient, var)], []) => {
                let (value, rest) = (-sum.constant).div_rem(&coefficient.into());
                let value = i64::try_from(value).ok().filter(|_| rest == 0);
                match (relation, value) {
                    (Relation::Equal, Some(value)) => {
                        self.within(var, &model::Domain::range(value, value), guard)
                    }
                    (Relation::Equal, None) => self.clause(guard, []),
                    (_, value) => {
                        let is_equal = value.map_or(Lit::FALSE, |value| self.kernel.equals(var, value));
                        self.clause(guard, [!is_equal])
                    }
                }
            }
            (Relation::Equal, ..) => {
                self.equated.extend(sum.terms.iter().filter(|it| it.1.is_wide()).map(|it| it.1.index()));
                self.at_most(&sum, 1, 0, guard).and_then(|()| self.at_most(&sum, -1, 0, guard))
            }
            (Relation::Unequal, ..) => {
                for (weight, lit) in std::mem::take(&mut sum.weights) {
                    sum.terms.push((weight, self.as_bit(lit)));
                }
                let Sum { terms, constant, .. } = self.simplified(sum)?;
                self.post(Unequal { terms, value: -constant }, guard)
            }
        }
    }

    /// A variable that is 1 where the literal is true, and otherwise 0.
    pub fn as_bit(&mut self, lit: Lit) -> View {
        let is_own = !lit.is_wide() && self.bounds(lit.var()) == (0, 1) && lit.bits() & 0b11 == 0b10;
        if is_own { lit.var() } else { self.conjunction(lit, Lit::TRUE).var() }
    }

    /// The same sum with what is fixed in the constant, one term for each variable, and no view.
    /// Its terms are then small enough that no sum of them overflows.
    pub fn simplified(&self, mut sum: Sum) -> Result<Sum> {
        self.budget.tick(20 + 10 * (sum.terms.len() + sum.weights.len()))?;
        let (domains, mut constant, mut fits) = (&self.kernel.domains, Some(sum.constant), true);
        let mut add = |amount: i128| constant = constant.and_then(|it| it.checked_add(amount));
        sum.terms.retain_mut(|(coefficient, var)| {
            let is_fixed = domains.is_fixed(*var);
            add(i128::from(*coefficient)
                * i128::from(if is_fixed { domains.min(*var) } else { var.offset() }));
            let (scaled, has_overflowed) = coefficient.overflowing_mul(var.scale());
            (*coefficient, *var, fits) = (scaled, var.base(), fits && (is_fixed || !has_overflowed));
            !is_fixed
        });
        sum.weights.retain(|&(weight, lit)| {
            add(if domains.is_true(lit) { weight.into() } else { 0 });
            weight != 0 && !domains.is_true(lit) && !domains.is_false(lit)
        });
        sum.terms.sort_unstable_by_key(|term| term.1.index());
        sum.terms.dedup_by(|next, kept| {
            if next.1 == kept.1 {
                let (total, has_overflowed) = kept.0.overflowing_add(next.0);
                (kept.0, fits) = (total, fits && !has_overflowed);
            }
            next.1 == kept.1
        });
        sum.terms.retain(|term| term.0 != 0);
        sum.constant = constant.ok_or_else(overflow)?;
        let size = |&(coefficient, var): &(i64, View)| {
            u128::from(coefficient.unsigned_abs())
                * u128::from(domains.min(var).unsigned_abs().max(domains.max(var).unsigned_abs()))
        };
        let is_small =
            sum.terms.iter().map(size).fold(sum.constant.unsigned_abs(), u128::saturating_add) < 1 << 124;
        let can_be_negated =
            sum.terms.iter().map(|it| it.0).chain(sum.weights.iter().map(|it| it.0)).all(|it| it != i64::MIN);
        if fits && is_small && can_be_negated { Ok(sum) } else { Err(overflow()) }
    }

    /// Makes a long sum a tree of partial sums, so that one change does not cost a pass over all of it.
    fn shortened(&mut self, sum: Sum) -> Result<Sum> {
        let params = self.budget.params();
        if sum.terms.len() + sum.weights.len() <= params.longest_sum.max(2 * params.partial_sum) {
            return Ok(sum);
        }
        let terms = sum.terms.chunks(params.partial_sum).map(|terms| Sum::of(terms.iter().copied(), 0));
        let weights = sum
            .weights
            .chunks(params.partial_sum)
            .map(|weights| Sum { weights: weights.to_vec(), ..Sum::default() });
        let parts: Vec<Sum> = terms.chain(weights).collect();
        let fitting = |part: &Sum| {
            let (low, high) = part.bounds(|var| self.bounds(var));
            i64::try_from(low).ok().zip(i64::try_from(high).ok())
        };
        let Some(ranges) = parts.iter().map(fitting).collect::<Option<Vec<_>>>() else { return Ok(sum) };
        let mut short = Sum { constant: sum.constant, ..Sum::default() };
        for (mut part, (low, high)) in parts.into_iter().zip(ranges) {
            let total = self.kernel.integer(low, high);
            part.terms.push((-1, total));
            self.linear(part, Relation::Equal, Lit::TRUE)?;
            short.terms.push((1, total));
        }
        self.shortened(self.simplified(short)?)
    }

    /// Posts `sign × sum ≤ most`.
    fn at_most(&mut self, sum: &Sum, sign: i64, most: i128, guard: Lit) -> Result<()> {
        let (mut terms, mut bound) = (Vec::new(), most - i128::from(sign) * sum.constant);
        let mut weights = Vec::from_iter(sum.weights.iter().map(|&(weight, lit)| (sign * weight, lit)));
        for (coefficient, var) in sum.terms.iter().map(|&(coefficient, var)| (sign * coefficient, var)) {
            match self.bounds(var) {
                (low, high) if high.abs_diff(low) == 1 => {
                    bound -= i128::from(coefficient) * i128::from(low);
                    weights.push((coefficient, var.at_least(high)));
                }
                _ => terms.push((coefficient, var)),
            }
        }
        for (weight, lit) in weights.iter_mut().filter(|it| it.0 < 0) {
            (bound, *weight, *lit) = (bound - i128::from(*weight), -*weight, !*lit);
        }
        weights.sort_by_key(|it| -it.0);
        weights.shrink_to_fit();
        let mut it = Inequality { weights, ..Inequality::of(terms, bound).ok_or_else(overflow)? };
        let divisor = it
            .terms
            .iter()
            .map(|it| it.0)
            .chain(it.weights.iter().map(|it| it.0))
            .fold(0, |all: i64, it| all.gcd(&it));
        if divisor > 1 {
            it.terms.iter_mut().for_each(|term| term.0 /= divisor);
            it.weights.iter_mut().for_each(|weight| weight.0 /= divisor);
            it.bound = it.bound.div_euclid(divisor.into());
        }
        let total: i128 = it.weights.iter().map(|it| i128::from(it.0)).sum();
        match (&it.terms[..], it.weights.last()) {
            ([], _) if total <= it.bound => Ok(()),
            ([], None) => self.clause(guard, []),
            ([], Some(lightest)) if total - i128::from(lightest.0) <= it.bound => {
                self.clause(guard, it.weights.iter().map(|it| !it.1))
            }
            (&[(_, var)], None) if var.is_negated() => self.clause(guard, [var.var().at_least(!it.bound)]),
            (&[(_, var)], None) => self.clause(guard, [var.var().at_most(it.bound)]),
            _ => self.post(AtMost(it), guard),
        }
    }

    /// Finds the wide variables on which equations can force a remainder.
    pub fn post_congruences(&mut self, statements: &[Statement]) -> Result<()> {
        let mut forcing = BTreeMap::<View, Vec<Equation>>::new();
        for statement in statements {
            let Rule::Linear(sum, Relation::Equal) = &statement.rule else { continue };
            let is_multiple = |&(coefficient, var): &(i64, model::Var)| {
                (coefficient.unsigned_abs() > 1 || var.scale().abs() > 1) && self.map.view(var).is_wide()
            };
            if sum.terms.len() > MOST_CONGRUENT_TERMS
                || !sum.weights.is_empty()
                || !sum.terms.iter().any(is_multiple)
            {
                continue;
            }
            let (sum, guard) = (self.sum(sum), self.guard_of(statement));
            let Sum { terms, constant, .. } = self.simplified(sum)?;
            for &(own, var) in terms.iter().filter(|term| term.1.is_wide()) {
                let others = Vec::from_iter(terms.iter().copied().filter(|term| term.1 != var));
                if others.iter().any(|term| term.1.is_wide() && own % term.0 != 0) {
                    forcing.entry(var).or_default().push(Equation { own, others, constant, guard });
                }
            }
        }
        // Bounds propagation does as well for one equation in which the variable has no factor.
        forcing.retain(|_, equations| equations.len() > 1 || equations[0].own.abs() > 1);
        forcing
            .into_iter()
            .try_for_each(|(var, equations)| self.post(Congruence { var, equations }, Lit::TRUE))
    }
}
