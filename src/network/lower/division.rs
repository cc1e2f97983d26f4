//! Decomposes quotients, remainders and powers into products and sums.

use super::decompose::Decomposer;
use crate::network::model::Relation::{Equal, Greater, Less, Unequal};
use crate::network::model::{Literal, Operator, Rule, Var};

/// From this exponent on, only the powers of -1, 0 and 1 fit in 64 bits.
const HUGE_EXPONENT: i64 = 64;

impl Decomposer<'_> {
    /// A variable that the rules to come determine, but only where they apply.
    fn fresh(&mut self, low: i64, high: i64) -> Var {
        if self.guard == Literal::TRUE {
            self.formula.hidden(low, high)
        } else {
            self.formula.auxiliary(low, high)
        }
    }

    fn no_larger_than(&mut self, var: Var) -> Var {
        let (low, high) = self.formula.bounds(var);
        let size = low.saturating_abs().max(high.saturating_abs());
        self.fresh(low.min(-size), size)
    }

    /// Adds rules under a further condition.
    fn given(&mut self, condition: Literal, add: impl FnOnce(&mut Self)) {
        let outer = self.guard;
        self.guard = !self.formula.any(vec![!outer, !condition]);
        if self.guard != Literal::FALSE {
            add(self);
        }
        self.guard = outer;
    }

    fn product(&mut self, operands: [Var; 2], result: Var) {
        self.add(Rule::Operation { operator: Operator::Product, operands, result });
    }

    pub fn quotient(&mut self, [dividend, divisor]: [Var; 2], quotient: Var) {
        let remainder = self.no_larger_than(divisor);
        self.divide([dividend, divisor], [quotient, remainder]);
    }

    pub fn remainder(&mut self, [dividend, mut divisor]: [Var; 2], remainder: Var) {
        // The least integer divided by -1 has a remainder but no quotient. Dividing by 1 leaves the same.
        if self.formula.bounds(dividend).0 == i64::MIN {
            let ((low, high), stated) = (self.formula.bounds(divisor), divisor);
            divisor = self.fresh(low, high.max(1));
            self.given(stated.equals(-1), |it| it.linear([(1, divisor)], Equal, 1));
            self.given(!stated.equals(-1), |it| it.linear([(1, divisor), (-1, stated)], Equal, 0));
        }
        let quotient = self.no_larger_than(dividend);
        self.divide([dividend, divisor], [quotient, remainder]);
    }

    /// The quotient is rounded toward 0, so the remainder has the dividend's sign.
    fn divide(&mut self, [dividend, divisor]: [Var; 2], [quotient, remainder]: [Var; 2]) {
        let (low, high) = self.formula.bounds(divisor);
        let whole = if low == high {
            (low, quotient)
        } else {
            let product = self.no_larger_than(dividend);
            self.product([divisor, quotient], product);
            self.clause([dividend.at_most(-1), product.at_least(0)]);
            (1, product)
        };
        self.linear([whole, (1, remainder), (-1, dividend)], Equal, 0);
        self.linear([(1, divisor)], Unequal, 0);
        self.clause([dividend.at_most(-1), remainder.at_least(0)]);
        self.clause([dividend.at_least(1), remainder.at_most(0)]);
        for (sign, has_sign) in [(1, divisor.at_least(1)), (-1, divisor.at_most(-1))] {
            self.given(has_sign, |it| {
                it.linear([(1, remainder), (-sign, divisor)], Less, 0);
                it.linear([(1, remainder), (sign, divisor)], Greater, 0);
            });
        }
    }

    pub fn power(&mut self, base: Var, exponent: Var, result: Var) {
        let (low, high) = self.formula.bounds(exponent);
        for times in low.max(0)..=high.min(HUGE_EXPONENT - 1) {
            self.given(exponent.equals(times), |it| it.raise(base, times, result));
        }
        let (is_negative, is_huge) = (exponent.at_most(-1), exponent.at_least(HUGE_EXPONENT));
        let is_extreme = self.formula.any(vec![is_negative, is_huge]);
        self.given(is_extreme, |it| {
            let (half, parity) = (it.no_larger_than(exponent), it.fresh(0, 1));
            it.linear([(2, half), (1, parity), (-1, exponent)], Equal, 0);
            let ([minus_one, zero, one], gives) =
                ([-1, 0, 1].map(|it| base.equals(it)), [-1, 0, 1].map(|it| result.equals(it)));
            it.clause([!minus_one, parity.at_most(0), gives[0]]);
            it.clause([!minus_one, parity.at_least(1), gives[2]]);
            it.clause([!one, gives[2]]);
            it.clause([minus_one, one, gives[1]]);
            it.clause([!is_negative, !zero]);
            it.clause([!is_huge, minus_one, zero, one]);
        });
    }

    /// By repeated squaring.
    fn raise(&mut self, base: Var, times: i64, result: Var) {
        match times {
            0 => self.linear([(1, result)], Equal, 1),
            1 => self.linear([(1, result), (-1, base)], Equal, 0),
            2 => self.product([base; 2], result),
            _ => {
                let part = self.no_larger_than(result);
                self.raise(base, if times % 2 == 0 { times / 2 } else { times - 1 }, part);
                self.product([part, if times % 2 == 0 { part } else { base }], result);
            }
        }
    }
}
