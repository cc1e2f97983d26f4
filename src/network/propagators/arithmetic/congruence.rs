//! The remainders that equations force on a wide variable, combined by the Chinese remainder theorem.
//!
//! Bounds propagation alone finds the next value with `x = 4p + 1` and `x = 6q + 3` by small steps, and with large
//! moduli by very many. This rounds the bounds to it at once.

use num_integer::{ExtendedGcd, Integer};

use crate::network::propagators::prelude::*;

/// No modulus is larger, so that the product of two fits.
const MOST_MODULUS: i128 = 1 << 63;

/// `own × variable + Σ others + constant = 0`, where the guard is true.
pub(crate) struct Equation {
    pub own: i64,
    pub others: Vec<(i64, View)>,
    pub constant: i128,
    pub guard: Lit,
}

/// It adds strength to the inequalities that enforce the equations.
pub(crate) struct Congruence {
    pub var: View,
    pub equations: Vec<Equation>,
}

/// The solutions of `a × x ≡ b` as a remainder and a modulus, if there are any.
fn solve(a: i128, b: i128, modulus: i128) -> Option<(i128, i128)> {
    let ExtendedGcd { gcd, x: inverse, .. } = a.rem_euclid(modulus).extended_gcd(&modulus);
    (b % gcd == 0).then(|| ((b.rem_euclid(modulus) / gcd * inverse).rem_euclid(modulus / gcd), modulus / gcd))
}

impl Propagator for Congruence {
    fn wakes(&self) -> Vec<Wake> {
        let others = self.equations.iter().flat_map(|it| it.others.iter().map(|term| Wake::Fixed(term.1)));
        others
            .chain(self.equations.iter().map(|it| Wake::Toward(it.guard)))
            .chain([Wake::Bounds(self.var)])
            .collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let (mut remainder, mut modulus, mut facts) = (0, 1, Vec::new());
        for Equation { own, others, constant, guard } in &self.equations {
            let divisor =
                others.iter().filter(|it| !cx.is_fixed(it.1)).fold(0, |all: i64, it| all.gcd(&it.0));
            if divisor <= 1 || !cx.is_true(*guard) || modulus * i128::from(divisor) > MOST_MODULUS {
                continue;
            }
            let fixed = others.iter().filter(|it| it.0 % divisor != 0);
            let rest = fixed.clone().map(|&(it, var)| i128::from(it) * i128::from(cx.min(var))).sum::<i128>()
                + constant;
            facts.extend(fixed.flat_map(|it| cx.facts(it.1)).chain([*guard]));
            cx.spend(60);
            // The variable is `remainder + modulus × k`, so this equation asks something of k.
            let [own, rest] = [(*own).into(), rest].map(|it: i128| it % i128::from(divisor));
            match solve(own * modulus, -rest - own * remainder, divisor.into()) {
                Some((k, period)) => (remainder, modulus) = (remainder + modulus * k, modulus * period),
                None => return cx.fail(Because::Of(&facts)),
            }
        }
        let (var, [min, max]) = (self.var, [cx.min(self.var), cx.max(self.var)].map(i128::from));
        let (least, most) =
            (min + (remainder - min).rem_euclid(modulus), max - (max - remainder).rem_euclid(modulus));
        for (known, follows) in [
            (var.at_least(least - modulus + 1), var.at_least(least)),
            (var.at_most(most + modulus - 1), var.at_most(most)),
        ] {
            if !cx.is_true(follows) {
                cx.set(follows, Because::Of(&[&facts[..], &[known]].concat()))?;
            }
        }
        Ok(())
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        true
    }
}
