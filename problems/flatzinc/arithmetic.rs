//! Posts the integer functions.

use engine::network::Relation::{Equal, Greater, Less, Unequal};
use engine::network::{Literal, Var};

use super::builtins::Kind;
use super::poster::Poster;
use super::program::Call;

/// From this exponent on, only the powers of -1, 0 and 1 fit in 64 bits.
const HUGE_EXPONENT: i64 = 64;

/// Does nothing for other kinds.
pub fn post(poster: &mut Poster, kind: Kind, call: Call) {
    let mut three = || [0, 1, 2].map(|at| poster.bindings.var(call.scalar(at)));
    match kind {
        Kind::Times => {
            let [a, b, product] = three();
            poster.rules().product([a, b], product);
        }
        Kind::Quotient | Kind::Remainder => {
            let [dividend, mut divisor, result] = three();
            if kind == Kind::Remainder && poster.network().bounds(dividend).0 == i64::MIN {
                divisor = poster.without_minus_one(divisor);
            }
            let other = poster.no_larger_than(if kind == Kind::Quotient { divisor } else { dividend });
            poster.divide(
                [dividend, divisor],
                if kind == Kind::Quotient { [result, other] } else { [other, result] },
            );
        }
        Kind::Power => {
            let [base, exponent, result] = three();
            poster.power(base, exponent, result);
        }
        Kind::Absolute => {
            let [value, size] = [0, 1].map(|at| poster.bindings.var(call.scalar(at)));
            let (low, high) = poster.network().bounds(value);
            let opposite = poster.network().auxiliary(high.saturating_neg()..=low.saturating_neg());
            poster.rules().linear([(1, value), (1, opposite)], Equal, 0);
            poster.rules().clause([size.at_least(0)]);
            poster.rules().maximum([value, opposite], size);
        }
        Kind::Extremum { is_least, result } => {
            let operands =
                if result == 0 { poster.bindings.vars(call.array(1)) } else { three()[..2].to_vec() };
            let result = poster.bindings.var(call.scalar(result));
            if is_least {
                poster.rules().minimum(operands, result)
            } else {
                poster.rules().maximum(operands, result)
            }
        }
        Kind::Element => {
            let ([index, result], entries) =
                ([0, 2].map(|at| poster.bindings.var(call.scalar(at))), call.array(1));
            // An index into a flattened matrix often reaches only one row of it.
            let (low, high) = poster.network().bounds(index);
            let [first, last] = [low.max(1), high.min(entries.len() as i64)];
            let entries = poster.bindings.vars(if first <= last {
                &entries[first as usize - 1..last as usize]
            } else {
                &[]
            });
            let index = poster.counted_from(index, first, entries.len());
            poster.rules().element(index, entries, result);
        }
        _ => {}
    }
}

impl Poster<'_, '_> {
    /// An index that counts from `first`, as one that counts from 0.
    pub fn counted_from(&mut self, index: Var, first: i64, length: usize) -> Var {
        let (low, high) = self.network().bounds(index);
        let shifted = first.checked_neg().and_then(|by| self.network().shifted(index, by));
        shifted.filter(|_| high.abs_diff(low) < 64 || length > 64).unwrap_or_else(|| {
            let copy = self.network().auxiliary(0..=(length as i64 - 1).max(0));
            self.rules().linear([(1, index), (-1, copy)], Equal, first);
            copy
        })
    }

    /// A divisor that leaves the same remainders. The least integer divided by -1 has a remainder, but no quotient.
    fn without_minus_one(&mut self, divisor: Var) -> Var {
        let (low, high) = self.network().bounds(divisor);
        let (is_minus_one, other) =
            (self.network().comparison(divisor, Equal, -1), self.network().auxiliary(low..=high.max(1)));
        self.given(is_minus_one, |poster| poster.rules().linear([(1, other)], Equal, 1));
        self.given(!is_minus_one, |poster| poster.rules().linear([(1, other), (-1, divisor)], Equal, 0));
        other
    }

    fn no_larger_than(&mut self, var: Var) -> Var {
        let (low, high) = self.network().bounds(var);
        let size = low.saturating_abs().max(high.saturating_abs());
        self.network().auxiliary(low.min(-size)..=size)
    }

    /// Runs `post` with a further condition.
    pub fn given(&mut self, condition: Literal, post: impl FnOnce(&mut Self)) {
        let outer = self.guard;
        self.guard = !self.network().any_of([!outer, !condition]);
        post(self);
        self.guard = outer;
    }

    /// The quotient is rounded toward 0, so the remainder has the dividend's sign.
    fn divide(&mut self, [dividend, divisor]: [Var; 2], [quotient, remainder]: [Var; 2]) {
        let (low, high) = self.network().bounds(divisor);
        let whole = if low == high {
            (low, quotient)
        } else {
            let product = self.no_larger_than(dividend);
            self.rules().product([divisor, quotient], product);
            self.rules().clause([dividend.at_most(-1), product.at_least(0)]);
            (1, product)
        };
        self.rules().linear([whole, (1, remainder), (-1, dividend)], Equal, 0);
        self.rules().linear([(1, divisor)], Unequal, 0);
        self.rules().clause([dividend.at_most(-1), remainder.at_least(0)]);
        self.rules().clause([dividend.at_least(1), remainder.at_most(0)]);
        for (sign, has_sign) in [(1, divisor.at_least(1)), (-1, divisor.at_most(-1))] {
            self.given(has_sign, |poster| {
                poster.rules().linear([(1, remainder), (-sign, divisor)], Less, 0);
                poster.rules().linear([(1, remainder), (sign, divisor)], Greater, 0);
            });
        }
    }

    fn power(&mut self, base: Var, exponent: Var, result: Var) {
        let (low, high) = self.network().bounds(exponent);
        for times in low.max(0)..=high.min(HUGE_EXPONENT - 1) {
            let is_chosen = self.network().comparison(exponent, Equal, times);
            self.given(is_chosen, |poster| poster.raise(base, times, result));
        }
        if low >= 0 && high < HUGE_EXPONENT {
            return;
        }
        let (is_negative, is_huge) = (exponent.at_most(-1), exponent.at_least(HUGE_EXPONENT));
        let (is_extreme, parity) =
            (self.network().any_of([is_negative, is_huge]), self.network().auxiliary(0..=1));
        self.given(is_extreme, |poster| {
            let half = poster.no_larger_than(exponent);
            poster.rules().linear([(2, half), (1, parity), (-1, exponent)], Equal, 0);
            let [minus_one, zero, one] = [-1, 0, 1].map(|it| poster.network().comparison(base, Equal, it));
            let gives = [-1, 0, 1].map(|it| poster.network().comparison(result, Equal, it));
            poster.rules().clause([!minus_one, parity.at_most(0), gives[0]]);
            poster.rules().clause([!minus_one, parity.at_least(1), gives[2]]);
            poster.rules().clause([!one, gives[2]]);
            poster.rules().clause([minus_one, one, gives[1]]);
            poster.rules().clause([!is_negative, !zero]);
            poster.rules().clause([!is_huge, minus_one, zero, one]);
        });
    }

    fn raise(&mut self, base: Var, times: i64, result: Var) {
        match times {
            0 => self.rules().linear([(1, result)], Equal, 1),
            1 => self.rules().linear([(1, result), (-1, base)], Equal, 0),
            2 => self.rules().product([base; 2], result),
            _ => {
                let part = self.no_larger_than(result);
                self.raise(base, if times % 2 == 0 { times / 2 } else { times - 1 }, part);
                self.rules().product([part, if times % 2 == 0 { part } else { base }], result);
            }
        }
    }
}
