//! Sums: bounded from above, or kept from one value.

use smallvec::SmallVec;

use crate::network::kernel::OVERFULL;
use crate::network::propagators::prelude::*;

/// Bounds consistency for an inequality whose weights are in falling order, and in which no variable has two terms.
pub(crate) struct AtMost(pub Inequality);

#[inline]
fn times(coefficient: i64, value: i64) -> i128 {
    i128::from(coefficient) * i128::from(value)
}

/// A division in 64 bits is many times as fast.
#[inline]
fn steps_within(amount: i128, coefficient: i64) -> i128 {
    match u64::try_from(amount) {
        _ if coefficient == 1 => amount,
        Ok(amount) => (amount / coefficient as u64).into(),
        Err(_) => amount / i128::from(coefficient),
    }
}

impl Inequality {
    /// Removes the values that would take the sum over its bound. Hints count from `first_hint`, for the terms and then
    /// the weights. Returns how much the sum can rise before there is more to remove.
    #[inline]
    pub fn enforce(&self, first_hint: u32, cx: &mut Propagation) -> Result<i128, Halt> {
        let mut slack =
            self.bound - self.terms.iter().map(|it| times(it.0, cx.lower_bound(it.1))).sum::<i128>();
        for &(weight, lit) in &self.weights {
            slack -= i128::from(weight * i64::from(cx.is_true(lit)));
        }
        if slack < 0 {
            cx.fail(Because::Later(first_hint.wrapping_add(OVERFULL)))?;
        } else if cx.is_trial {
            return Ok(slack);
        }
        // The most that any one term can still add.
        let mut reach = 0;
        for (hint, &(coefficient, var)) in (first_hint..).zip(&self.terms) {
            let least = cx.lower_bound(var);
            let mut room = i128::from((!cx.lower_bound(var.negated())).abs_diff(least));
            if room * i128::from(coefficient) > slack {
                room = steps_within(slack, coefficient);
                cx.set(var.negated().at_least(!((i128::from(least) + room) as i64)), Because::Later(hint))?;
            }
            reach = reach.max(room * i128::from(coefficient));
        }
        for (hint, &(weight, lit)) in (first_hint + self.terms.len() as u32..).zip(&self.weights) {
            if i128::from(weight) <= slack {
                reach = reach.max(weight.into());
                break;
            } else if !cx.is_true(lit) {
                cx.set(!lit, Because::Later(hint))?;
            }
        }
        Ok(slack - reach)
    }

    /// What the sum overshoots by is spent on leaving facts out, and then on weakening one.
    pub fn explain(&self, hint: u32, wanted: Lit, past: Past, facts: &mut Vec<Lit>) {
        let (Self { terms, weights, bound }, hint) = (self, hint as usize);
        let own = match terms.get(hint) {
            Some(&(coefficient, var)) => {
                i128::from(coefficient) * -i128::from(var.negated().asked_by(wanted))
            }
            None => weights.get(hint - terms.len()).map_or(0, |it| it.0.into()),
        };
        let mut spare = own - bound - 1;
        if let (&[(1, a), (1, b)], [], 0 | 1) = (&terms[..], &weights[..], hint) {
            return facts.push([b, a][hint].at_least((-spare).max(i64::MIN.into()) as i64));
        }
        // The facts that do not hold at the root, each with what it adds to the sum.
        let mut raised = SmallVec::<[(i128, Lit, usize); 32]>::new();
        for &(weight, lit) in weights.iter().rev().filter(|it| past.is_true(it.1)) {
            spare += i128::from(weight);
            raised.extend((!past.holds_at_root(lit)).then_some((weight.into(), lit, usize::MAX)));
        }
        for (at, &(coefficient, var)) in terms.iter().enumerate().filter(|it| it.0 != hint) {
            let (least, at_root) = (past.lower_bound(var), past.present().root_lower_bound(var));
            spare += times(coefficient, least);
            if least > at_root {
                raised.push((
                    times(coefficient, least) - times(coefficient, at_root),
                    var.at_least(least),
                    at,
                ));
            }
        }
        let mut last = usize::MAX;
        for (amount, fact, at) in raised {
            if amount <= spare {
                spare -= amount;
            } else {
                facts.push(fact);
                last = at;
            }
        }
        if let (Some(&(coefficient, var)), Some(fact)) = (terms.get(last), facts.last_mut()) {
            *fact = var.at_least((i128::from(var.asked_by(*fact)) - steps_within(spare, coefficient)) as i64);
        }
    }
}

impl Propagator for AtMost {
    fn wakes(&self) -> Vec<Wake> {
        let terms = self
            .0
            .terms
            .iter()
            .map(|it| if it.1.is_negated() { Wake::Max(it.1.var()) } else { Wake::Min(it.1.var()) });
        terms.chain(self.0.weights.iter().map(|it| Wake::Toward(it.1))).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        cx.slack = Some(self.0.enforce(0, cx)?.min((i64::MAX - 1).into()) as i64);
        Ok(())
    }

    fn explain(&mut self, hint: u32, wanted: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        self.0.explain(hint, wanted, past, facts);
        0
    }

    fn priority(&self) -> Priority {
        if self.0.terms.len() + self.0.weights.len() <= 4 { Priority::Cheap } else { Priority::Middling }
    }

    fn residue(&mut self, domains: &Domains, _: bool, out: &mut Residue) -> bool {
        let (mut left, mut most) = (self.0.bound, 0);
        let terms =
            self.0.terms.iter().map(|&(it, var)| (var.var(), times(it, !domains.lower_bound(var.negated()))));
        let weights =
            self.0.weights.iter().filter(|it| !domains.is_false(it.1)).map(|it| (it.1.var(), it.0.into()));
        for (var, greatest) in terms.chain(weights) {
            if domains.is_fixed(var) { left -= greatest } else { most += greatest }
        }
        if most > left {
            out.words.extend([left as u64, (left >> 64) as u64]);
            out.close_whole();
        }
        true
    }

    fn inequality(&self) -> Option<&Inequality> {
        Some(&self.0)
    }
}

/// `Σ coefficient × variable ≠ value`.
pub(crate) struct Unequal {
    pub terms: Vec<(i64, View)>,
    pub value: i128,
}

impl Unequal {
    /// What the fixed terms leave for the others to avoid.
    fn left(&self, domains: &Domains) -> i128 {
        let fixed = self.terms.iter().filter(|term| domains.is_fixed(term.1));
        self.value - fixed.map(|&(coefficient, var)| times(coefficient, domains.min(var))).sum::<i128>()
    }

    /// The value that the one open term must avoid.
    fn avoided(&self, coefficient: i64, domains: &Domains) -> Option<i64> {
        match (self.left(domains), coefficient) {
            (left, 1 | -1) => (left * i128::from(coefficient)).try_into().ok(),
            (left, _) => (left / i128::from(coefficient))
                .try_into()
                .ok()
                .filter(|_| left % i128::from(coefficient) == 0),
        }
    }
}

impl Propagator for Unequal {
    fn wakes(&self) -> Vec<Wake> {
        self.terms.iter().map(|term| Wake::Fixed(term.1)).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let mut open = (0..).zip(&self.terms).filter(|(_, term)| !cx.is_fixed(term.1));
        let (hint, &(coefficient, var)) = match (open.next(), open.next()) {
            (None, _) if self.left(cx) == 0 => return cx.fail(Because::Later(OVERFULL)),
            (Some(only), None) => only,
            _ => return Ok(()),
        };
        match self.avoided(coefficient, cx) {
            Some(value) if !var.is_wide() => cx.set(!var.within(var.bit(value)), Because::Later(hint)),
            Some(value) => {
                let others = self.terms.iter().filter(|term| term.1 != var).flat_map(|term| cx.facts(term.1));
                cx.remove(var, value, &others.collect::<SmallVec<[_; 4]>>())
            }
            None => Ok(()),
        }
    }

    fn explain(&mut self, hint: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        facts.extend(
            (0..).zip(&self.terms).filter(|it| it.0 != hint).flat_map(|(_, term)| past.facts(term.1)),
        );
        0
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    fn residue(&mut self, domains: &Domains, _: bool, out: &mut Residue) -> bool {
        let (left, mut range) = (self.left(domains), [0; 2]);
        let open = self.terms.iter().filter(|term| !domains.is_fixed(term.1));
        for &(coefficient, var) in open.clone() {
            let ends = [domains.min(var), domains.max(var)].map(|end| times(coefficient, end));
            range = [range[0] + ends[0].min(ends[1]), range[1] + ends[0].max(ends[1])];
        }
        let is_reachable = match open.collect::<SmallVec<[_; 4]>>()[..] {
            [&(coefficient, var)] => {
                self.avoided(coefficient, domains).is_some_and(|it| domains.contains(var, it))
            }
            _ => (range[0]..=range[1]).contains(&left),
        };
        if is_reachable {
            out.words.extend([left as u64, (left >> 64) as u64]);
            out.close_whole();
        }
        true
    }
}

/// Two bitsets have the same value.
pub(crate) struct SameValue(pub [View; 2]);

impl Propagator for SameValue {
    fn wakes(&self) -> Vec<Wake> {
        self.0.map(Wake::Any).into()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        (0..2).try_for_each(|side| {
            let (own, other) = (self.0[side], self.0[1 - side]);
            cx.set(own.within(own.translate(cx.bits(other), other)), Because::Later(side as u32))
        })
    }

    fn explain(&mut self, side: u32, wanted: Lit, _: Past, facts: &mut Vec<Lit>) -> usize {
        let (own, other) = (self.0[side as usize], self.0[1 - side as usize]);
        facts.push(other.within(!other.translate(!wanted.bits(), own)));
        0
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    fn is_idempotent(&self) -> bool {
        true
    }
}
