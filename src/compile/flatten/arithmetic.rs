//! The operators on integers.

use super::form::{Affine, Flat};
use super::gates::{Gates, Meaning};
use crate::lang::Arithmetic::{
    self, Add, And, Divide, Max, Min, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract,
};
use crate::lang::Interval;
use crate::network::model::{Operator, Rule, Sum};
use crate::network::{Literal, Relation, Var};

/// Each method gives `None` if its result may overflow.
impl Gates {
    pub fn operate(&mut self, operator: Arithmetic, a: Flat, b: Flat) -> Option<Flat> {
        let b = if matches!(operator, Divide | Remainder) { self.divisor(b) } else { b };
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return operator.apply(a, b).map(Flat::from);
        }
        let is_linear = matches!(operator, Add | Subtract)
            || (operator == Multiply && a.constant().or(b.constant()).is_some());
        if (!is_linear || matches!(a, Flat::Lookup(..)) || matches!(b, Flat::Lookup(..)))
            && let Some((var, pairs)) = self.tabulated_pair([&a, &b])
        {
            // A divisor's bounds may still include the 0 that it has been kept from.
            let is_excluded = |b| b == 0 && matches!(operator, Divide | Remainder);
            return Some(lookup(
                var,
                pairs
                    .into_iter()
                    .map(|[a, b]| operator.apply(a, if is_excluded(b) { 1 } else { b }))
                    .collect::<Option<_>>()?,
            ));
        }
        match (operator, b.constant()) {
            (Add | Subtract, _) => self.affine(a).add(operator, self.affine(b)).map(Flat::from),
            (Multiply, _) => self.multiply(a, b),
            (Divide | Remainder, _) => self.divide(a, b).map(|[quotient, remainder]| {
                Flat::Var(if operator == Divide { quotient } else { remainder })
            }),
            (Min | Max, _) => Some(self.extremum(operator, &[a, b])),
            (ShiftLeft | ShiftRight, _) if matches!(self.bounds(&b), (0.., ..63)) => {
                let shift = self.var(&b);
                let power = self.operate(ShiftLeft, 1.into(), self.scalar(shift))?;
                self.operate(if operator == ShiftLeft { Multiply } else { Divide }, a, power)
            }
            (And, Some(mask)) if (0..i64::MAX).contains(&mask) && (mask + 1).count_ones() == 1 => {
                self.operate(Remainder, a, (mask + 1).into())
            }
            _ => self.bit_by_bit(operator, [a, b]),
        }
    }

    /// The same value, but 1 where that is 0 and the expression faults.
    fn divisor(&mut self, divisor: Flat) -> Flat {
        let is_fine = self.compare([divisor.clone(), 0.into()], Relation::Unequal);
        self.needs(is_fine);
        match self.tabulated(&divisor) {
            Some((var, values)) if is_fine != Literal::TRUE => {
                lookup(var, values.iter().map(|&it| if it == 0 { 1 } else { it }).collect())
            }
            _ => self.select(is_fine, divisor, 1.into()),
        }
    }

    fn multiply(&mut self, a: Flat, b: Flat) -> Option<Flat> {
        let (a, b) = if a.constant().is_some() || (b.constant().is_none() && self.bounds(&a) == (0, 1)) {
            (b, a)
        } else {
            (a, b)
        };
        if let Some(factor) = b.constant() {
            let scaled = self.affine(a.clone()).times(factor);
            if scaled.is_some() {
                return scaled.map(Flat::from);
            }
        } else if self.bounds(&b) == (0, 1) {
            let is_one = self.truth(&b);
            return Some(self.select(is_one, a, 0.into()));
        }
        let ((a_low, a_high), (b_low, b_high), mut factors) =
            (self.bounds(&a), self.bounds(&b), [self.var(&a), self.var(&b)]);
        let corners = [
            a_low.checked_mul(b_low)?,
            a_low.checked_mul(b_high)?,
            a_high.checked_mul(b_low)?,
            a_high.checked_mul(b_high)?,
        ];
        let (low, high) = (corners.into_iter().min()?, corners.into_iter().max()?);
        let low = if factors[0] == factors[1] { low.max(0) } else { low };
        factors.sort_by_key(|var| var.index());
        let define = |gates: &mut Self, result| {
            gates.network.formula.define(Rule::Operation {
                operator: Operator::Product,
                operands: factors,
                result,
            })
        };
        Some(Flat::Var(self.shared(Meaning::Operation(Multiply, factors.into()), (low, high), define)))
    }

    /// The quotient and the remainder, for a divisor that is never 0.
    fn divide(&mut self, a: Flat, b: Flat) -> Option<[Var; 2]> {
        let ((a_low, a_high), (b_low, b_high), operands) =
            (self.bounds(&a), self.bounds(&b), vec![self.var(&a), self.var(&b)]);
        let divisors =
            [b_low, -1, 1, b_high].into_iter().filter(|&it| it != 0 && (b_low..=b_high).contains(&it));
        let quotients: Vec<i64> =
            divisors.flat_map(|b| [a_low, a_high].map(|a| a.checked_div_euclid(b))).collect::<Option<_>>()?;
        let most_left = (b_low.unsigned_abs().max(b_high.unsigned_abs()) - 1) as i64;
        let most_left = if a_low < 0 { most_left } else { most_left.min(a_high) };
        let mut is_new = false;
        let bounds = (*quotients.iter().min()?, *quotients.iter().max()?);
        let quotient =
            self.shared(Meaning::Operation(Divide, operands.clone()), bounds, |_, _| is_new = true);
        let remainder =
            self.shared(Meaning::Operation(Remainder, operands.clone()), (0, most_left), |_, _| {
                is_new = true
            });
        if is_new {
            let whole = if b_low == b_high {
                (b_low, quotient)
            } else {
                let product = self
                    .network
                    .formula
                    .hidden(if a_low < 0 { a_low.checked_sub(most_left)? } else { 0 }, a_high);
                self.network.formula.define(Rule::Operation {
                    operator: Operator::Product,
                    operands: [operands[1], quotient],
                    result: product,
                });
                for (sign, guard) in [(-1, operands[1].at_least(0)), (1, operands[1].at_most(-1))] {
                    self.network.formula.define_where(
                        guard,
                        Rule::Linear(Sum::of([(1, remainder), (sign, operands[1])], 0), Relation::Less),
                    );
                }
                (1, product)
            };
            self.network.formula.define(Rule::Linear(
                Sum::of([whole, (1, remainder), (-1, operands[0])], 0),
                Relation::Equal,
            ));
        }
        Some([quotient, remainder])
    }

    /// The least or the greatest of one or more scalars.
    pub fn extremum(&mut self, operator: Arithmetic, scalars: &[Flat]) -> Flat {
        let (is_least, operands) = (operator == Min, Vec::from_iter(scalars.iter().map(|it| self.var(it))));
        let ranges = operands.iter().map(|&var| self.network.bounds(var));
        let bounds =
            ranges.reduce(
                |a, b| if is_least { (a.0.min(b.0), a.1.min(b.1)) } else { (a.0.max(b.0), a.1.max(b.1)) },
            );
        let meaning = Meaning::Operation(operator, operands.clone());
        let define = |gates: &mut Self, result| {
            gates.network.formula.define(Rule::Extremum { result, operands, is_least })
        };
        let result = self.shared(meaning, bounds.unwrap_or_default(), define);
        self.scalar(result)
    }

    pub fn absolute(&mut self, scalar: Flat) -> Option<Flat> {
        let ((low, high), negated) =
            (self.bounds(&scalar), self.operate(Subtract, 0.into(), scalar.clone())?);
        if low >= 0 || high <= 0 {
            return Some(if low >= 0 { scalar } else { negated });
        } else if self.tabulated(&scalar).is_some() {
            return self.operate(Max, scalar, negated);
        }
        let operands = vec![self.var(&scalar), self.var(&negated)];
        let meaning = Meaning::Operation(Max, operands.clone());
        let define = |gates: &mut Self, result| {
            gates.network.formula.define(Rule::Extremum { result, operands, is_least: false })
        };
        Some(Flat::Var(self.shared(meaning, (0, high.max(-low)), define)))
    }

    /// The rare operators, whose result is only computed once the operands are fixed.
    fn bit_by_bit(&mut self, operator: Arithmetic, [a, b]: [Flat; 2]) -> Option<Flat> {
        let ((a_low, a_high), (b_low, b_high), operands) =
            (self.bounds(&a), self.bounds(&b), [self.var(&a), self.var(&b)]);
        let bits = [a_low, a_high, b_low, b_high].into_iter().fold(0, |bits, end| bits | end ^ end >> 63);
        let high = i64::MAX.unbounded_shr(bits.leading_zeros() - 1);
        let widest = Interval { low: if a_low.min(b_low) < 0 { !high } else { 0 }, high };
        let bitwise = match operator {
            And => Operator::And,
            Or => Operator::Or,
            ShiftRight if b_low >= 0 && b_high < 64 => Operator::ShiftRight,
            ShiftLeft | ShiftRight => return None,
            _ => Operator::Xor,
        };
        let define = |gates: &mut Self, result| {
            gates.network.formula.define(Rule::Operation { operator: bitwise, operands, result })
        };
        Some(Flat::Var(self.shared(
            Meaning::Operation(operator, operands.into()),
            (widest.low, widest.high),
            define,
        )))
    }

    pub fn scalar(&self, var: Var) -> Flat {
        let (low, high) = self.network.bounds(var);
        if low == high { low.into() } else { Flat::Var(var) }
    }

    /// `then` where the condition holds, and elsewhere `otherwise`.
    pub fn select(&mut self, condition: Literal, then: Flat, otherwise: Flat) -> Flat {
        let step =
            then.constant().zip(otherwise.constant()).and_then(|(a, b)| Some((a, b, a.checked_sub(b)?)));
        match (condition, step) {
            (Literal::TRUE, ..) => then,
            (Literal::FALSE, ..) => otherwise,
            (_, Some((a, b, step))) if step != i64::MIN => {
                let sum = Sum { weights: vec![(step, condition)], terms: Vec::new(), constant: b.into() };
                Affine { sum, low: a.min(b), high: a.max(b) }.into()
            }
            _ if [&then, &otherwise]
                .iter()
                .all(|it| matches!(it, Flat::Truth(_)) || matches!(it.constant(), Some(0 | 1))) =>
            {
                let (then, otherwise) = (self.truth(&then), self.truth(&otherwise));
                let cases = match (then, otherwise) {
                    (Literal::TRUE, _) => vec![condition, otherwise],
                    (_, Literal::TRUE) => vec![!condition, then],
                    _ => vec![self.all([condition, then]), self.all([!condition, otherwise])],
                };
                self.any(cases).into()
            }
            _ => {
                let index = self.var(&condition.into());
                self.pick(index, vec![otherwise, then])
            }
        }
    }

    /// One of the options, by a variable that counts from 0 to the last of them.
    pub fn pick(&mut self, index: Var, options: Vec<Flat>) -> Flat {
        if options.iter().any(Flat::is_array) {
            return Flat::Choice(index, options.into());
        } else if let Some(values) = options
            .iter()
            .map(Flat::constant)
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.counter(index) == Some(index))
        {
            return lookup(index, values);
        }
        let entries = options.iter().map(|option| self.var(option)).collect();
        let result = self.element(index, entries);
        self.scalar(result)
    }
}

fn lookup(var: Var, values: Vec<i64>) -> Flat {
    if values.iter().all(|&value| value == values[0]) {
        values[0].into()
    } else {
        Flat::Lookup(var, values.into())
    }
}
