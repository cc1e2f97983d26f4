//! Cuts short a propagation that would creep through a wide domain, as `x < y` and `y < x` do.
//!
//! The inequalities behind the latest changes are added up so that their variables cancel, with Chvátal-Gomory
//! rounding at each step. If the sum is false within the present bounds, that is the conflict which the creeping
//! would have ended in.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::domains::{Antecedent, Domains};
use super::lit::Lit;
use super::propagator::{Inequality, Posted};
use super::view::{SignedVar, View};

const MOST_TERMS: usize = 200;
/// So many of the latest changes are tried as the end of the cycle.
const STARTS: usize = 8;

/// `Σ coefficient × variable ≤ bound`, wherever the facts hold.
#[derive(Default)]
struct Combination {
    terms: BTreeMap<View, i128>,
    bound: i128,
    facts: Vec<Lit>,
}

impl Combination {
    /// Adds a multiple of an inequality, so that `var` cancels. The variables that are not on the move count as their
    /// bounds, which lets the rest be rounded. `None` on overflow.
    fn resolve(
        &mut self,
        var: View,
        inequality: &Inequality,
        is_moving: impl Fn(SignedVar) -> bool,
        domains: &Domains,
    ) -> Option<()> {
        let (mut bound, mut terms) = (inequality.bound, Vec::new());
        for &(weight, lit) in inequality.weights.iter().filter(|it| domains.is_true(it.1)) {
            bound -= i128::from(weight);
            self.facts.push(lit);
        }
        for (coefficient, signed) in inequality.terms.iter().map(|it| (i128::from(it.0), it.1)) {
            if signed.var() == var || is_moving(signed) {
                bound = bound.checked_add(if signed.is_negated() { coefficient } else { 0 })?;
                terms.push((if signed.is_negated() { -coefficient } else { coefficient }, signed.var()));
            } else {
                bound = bound.checked_sub(coefficient * i128::from(domains.lower_bound(signed)))?;
                self.facts.push(signed.at_least(domains.lower_bound(signed)));
            }
        }
        let own = terms.iter().find(|term| term.1 == var)?.0.abs();
        let times = self.terms.get(&var).map_or(1, |ours| ours.abs());
        self.terms.values_mut().try_for_each(|it| it.checked_mul(own).map(|product| *it = product))?;
        for (coefficient, var) in terms {
            let term = self.terms.entry(var).or_default();
            *term = term.checked_add(times.checked_mul(coefficient)?)?;
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        let divisor = self.terms.values().fold(0, |divisor: i128, it| divisor.gcd(it)).max(1);
        self.terms.values_mut().for_each(|coefficient| *coefficient /= divisor);
        self.bound = self.bound.checked_mul(own)?.checked_add(bound.checked_mul(times)?)?.div_euclid(divisor);
        (self.terms.len() <= MOST_TERMS).then_some(())
    }

    /// Each term's least value, with the bound that gives it.
    fn least(&self, domains: &Domains) -> impl Iterator<Item = (Option<i128>, Lit)> {
        self.terms.iter().map(|(&var, &coefficient)| match coefficient > 0 {
            true => (coefficient.checked_mul(domains.min(var).into()), var.at_least(domains.min(var))),
            false => (coefficient.checked_mul(domains.max(var).into()), var.at_most(domains.max(var))),
        })
    }
}

/// A propagator of the cycle, and facts that cannot hold together. The changes from `start` on are looked at.
pub(super) fn endless_cycle(
    domains: &Domains,
    posted: &[Posted],
    start: usize,
    work: &mut usize,
) -> Option<(u32, Vec<Lit>)> {
    let trail = &domains.trail;
    let is_moving = |var: SignedVar| {
        var.var().is_wide()
            && (start.midpoint(trail.len())..trail.len()).contains(&(domains.last[var.slot()] as usize))
    };
    let latest = (start..trail.len()).rev().take(8 * STARTS);
    let ends = latest
        .filter(|&it| trail[it].lit.is_wide() && matches!(trail[it].antecedent, Antecedent::Lazy { .. }));
    ends.take(STARTS).find_map(|mut change| {
        let mut sum = Combination::default();
        for _ in 0..domains.vars().len() + 2 {
            let Antecedent::Lazy { propagator, hint } = trail[change].antecedent else { return None };
            let Posted { propagator: author, guard, .. } = &posted[propagator as usize];
            let inequality = author.inequality_behind(hint, domains.before(change), &mut sum.facts)?;
            *work += 50 + 10 * (inequality.terms.len() + sum.terms.len());
            sum.resolve(trail[change].lit.var(), &inequality, is_moving, domains)?;
            sum.facts.push(*guard);
            if !domains.is_true(*guard) {
                return None;
            } else if sum.least(domains).try_fold(0i128, |total, (least, _)| total.checked_add(least?))?
                > sum.bound
            {
                let bounds = sum.least(domains).map(|(_, bound)| bound);
                return Some((propagator, bounds.chain(sum.facts.iter().copied()).collect()));
            }
            let earlier =
                sum.least(domains).filter_map(|(_, bound)| domains.last_before(bound.slot(), change));
            change = earlier
                .filter(|&it| it >= start && matches!(trail[it].antecedent, Antecedent::Lazy { .. }))
                .max()?;
        }
        None
    })
}
