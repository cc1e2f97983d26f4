//! Bounds propagation for the greatest or least of some variables, and for the product of two.

use num_integer::Integer;

use crate::network::model::Operator;
use crate::network::propagators::prelude::*;

/// Some operand reaches the result. That none goes beyond it is left to inequalities.
pub(crate) struct Extremum {
    pub result: View,
    pub operands: Vec<View>,
    pub is_least: bool,
    pub facts: Vec<Lit>,
}

impl Extremum {
    /// Cites that the result was out of reach for all operands but the one at this position.
    fn cite_rivals(&self, position: u32, past: Past, facts: &mut Vec<Lit>) {
        let reaches = |var: View| {
            if self.is_least {
                var.at_most(past.max(self.result))
            } else {
                var.at_least(past.min(self.result))
            }
        };
        let rivals = (0..).zip(&self.operands).filter(|it| it.0 != position);
        facts.extend(rivals.map(|(_, &rival)| !reaches(rival)).chain([reaches(self.result)]));
    }
}

impl Propagator for Extremum {
    /// For the least, all values are read with the opposite sign.
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let Self { result, ref operands, is_least, ref mut facts } = *self;
        let low =
            |cx: &Propagation, var| if is_least { -i128::from(cx.max(var)) } else { cx.min(var).into() };
        let high =
            |cx: &Propagation, var| if is_least { -i128::from(cx.min(var)) } else { cx.max(var).into() };
        let reaches =
            |var: View, value: i128| if is_least { var.at_most(-value) } else { var.at_least(value) };

        let beyond = operands.iter().map(|&operand| high(cx, operand) + 1).max().unwrap_or(0);
        if beyond <= high(cx, result) {
            facts.clear();
            facts.extend(operands.iter().map(|&operand| !reaches(operand, beyond)));
            cx.set(!reaches(result, beyond), Because::Of(facts))?;
        }
        let floor = low(cx, result);
        let mut able = operands.iter().filter(|&&operand| high(cx, operand) >= floor);
        if let (Some(&only), None) = (able.next(), able.next())
            && low(cx, only) < floor
        {
            let position = operands.iter().position(|&operand| operand == only).unwrap_or(0);
            cx.set(reaches(only, floor), Because::Later(position as u32))?;
        }
        Ok(())
    }

    fn explain(&mut self, position: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        self.cite_rivals(position, past, facts);
        0
    }

    fn inequality_behind(&self, position: u32, past: Past, facts: &mut Vec<Lit>) -> Option<Inequality> {
        self.cite_rivals(position, past, facts);
        let sign = if self.is_least { -1 } else { 1 };
        Inequality::of([(sign, self.result), (-sign, self.operands[position as usize])], 0)
    }

    fn wakes(&self) -> Vec<Wake> {
        let [outer, inner]: [fn(View) -> Wake; 2] =
            if self.is_least { [Wake::Min, Wake::Max] } else { [Wake::Max, Wake::Min] };
        self.operands.iter().copied().map(outer).chain([inner(self.result)]).collect()
    }
}

/// No factor can be negative, nor the result. That makes for shorter reasons.
pub(crate) struct PositiveProduct(pub Product);

impl Propagator for PositiveProduct {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let Product { factors: [x, y], result } = self.0;
        let (lows, highs) = ([cx.min(x), cx.min(y)], [cx.max(x), cx.max(y)]);
        let product = |[a, b]: [i64; 2]| i128::from(a) * i128::from(b);
        cx.set(result.at_least(product(lows)), Because::Of(&[x.at_least(lows[0]), y.at_least(lows[1])]))?;
        let ceilings = [x.at_most(highs[0]), y.at_most(highs[1])];
        let zero = highs.iter().position(|&high| high == 0);
        cx.set(result.at_most(product(highs)), Because::Of(zero.map_or(&ceilings, |at| &ceilings[at..=at])))?;
        for (own, other) in [(x, y), (y, x)] {
            let (low, high) = (cx.min(other), cx.max(other));
            if product([cx.min(own), high]) < cx.min(result).into() && high > 0 {
                let least = (cx.min(result) - 1) / high + 1;
                let ceiling = if least > 1 { other.at_most(high) } else { Lit::TRUE };
                cx.set(
                    own.at_least(least),
                    Because::Of(&[result.at_least(product([least - 1, high]) + 1), ceiling]),
                )?;
            }
            if product([cx.max(own), low]) > cx.max(result).into() {
                let most = cx.max(result) / low;
                cx.set(
                    own.at_most(most),
                    Because::Of(&[!result.at_least(product([most + 1, low])), other.at_least(low)]),
                )?;
            }
        }
        Ok(())
    }

    fn wakes(&self) -> Vec<Wake> {
        self.0.wakes()
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }
}

pub(crate) struct Product {
    pub factors: [View; 2],
    pub result: View,
}

impl Propagator for Product {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let ends = |cx: &Propagation, var| [cx.min(var), cx.max(var)].map(i128::from);
        let bounds = |var: View, [low, high]: [i128; 2]| [var.at_least(low), var.at_most(high)];
        let corners = |[a, b]: [i128; 2], [c, d]: [i128; 2]| [(a, c), (a, d), (b, c), (b, d)];
        let confine =
            |cx: &mut Propagation, var: View, lows: [i128; 4], highs: [i128; 4], facts: [[Lit; 2]; 2]| {
                cx.set(
                    var.at_least(lows.into_iter().fold(i128::MAX, i128::min)),
                    Because::Of(facts.as_flattened()),
                )?;
                cx.set(
                    var.at_most(highs.into_iter().fold(i128::MIN, i128::max)),
                    Because::Of(facts.as_flattened()),
                )
            };
        let ([x, y], z) = (self.factors, self.result);
        let (xs, ys) = (ends(cx, x), ends(cx, y));
        let products = corners(xs, ys).map(|(a, b)| a * b);
        confine(cx, z, products, products, [bounds(x, xs), bounds(y, ys)])?;
        for (own, other) in [(x, y), (y, x)] {
            let (zs, others) = (ends(cx, z), ends(cx, other));
            if others[0] > 0 || others[1] < 0 {
                let quotients = corners(zs, others);
                let (lows, highs) = (
                    quotients.map(|(a, b)| Integer::div_ceil(&a, &b)),
                    quotients.map(|(a, b)| Integer::div_floor(&a, &b)),
                );
                confine(cx, own, lows, highs, [bounds(z, zs), bounds(other, others)])?;
            } else if zs[0] > 0 && others[0] == 0 {
                cx.set(other.at_least(1), Because::Of(&[z.at_least(1), other.at_least(0)]))?;
            }
        }
        Ok(())
    }

    fn wakes(&self) -> Vec<Wake> {
        [self.factors[0], self.factors[1], self.result].map(Wake::Bounds).into()
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }
}

/// A rare operator, which is only computed once its operands are known.
pub(crate) struct Application {
    pub operator: Operator,
    pub operands: [View; 2],
    pub result: View,
}

impl Propagator for Application {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let [a, b] = self.operands;
        if !cx.is_fixed(a) || !cx.is_fixed(b) {
            return Ok(());
        }
        let facts = [cx.facts(a), cx.facts(b)];
        let Some(value) = self.operator.apply(cx.min(a), cx.min(b)) else {
            return cx.fail(Because::Of(facts.as_flattened()));
        };
        cx.set(self.result.at_least(value), Because::Of(facts.as_flattened()))?;
        cx.set(self.result.at_most(value), Because::Of(facts.as_flattened()))
    }

    fn wakes(&self) -> Vec<Wake> {
        [self.operands[0], self.operands[1], self.result].map(Wake::Fixed).into()
    }
}
