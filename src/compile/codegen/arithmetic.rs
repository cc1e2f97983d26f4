//! The language's operators as primitives, with checks only where the bounds allow a fault.

use super::assembler::{Assembler, Value};
use crate::compile::vm::op::{Op, Primitive, Test};
use crate::lang::{Arithmetic, Interval};

impl Assembler {
    /// A primitive whose result is known to be within these bounds.
    pub fn compute(&mut self, primitive: Primitive, [a, b]: [Value; 2], bounds: Interval) -> Value {
        use Primitive::{
            Add, And, Multiply, Or, RotateDown, RotateUp, ShiftDown, ShiftSigned, ShiftUp, Subtract, Without,
            Xor,
        };
        match (primitive, a.bounds.only(), b.bounds.only()) {
            (_, Some(a), Some(b)) => self.constant(primitive.apply(a, b)),
            (And | Multiply | Without, Some(0), _) | (And | Multiply, _, Some(0)) => self.constant(0),
            (
                Add | Subtract | Or | Xor | Without | ShiftUp | ShiftDown | ShiftSigned | RotateUp
                | RotateDown,
                _,
                Some(0),
            )
            | (Multiply, _, Some(1))
            | (And, _, Some(-1)) => a.within(bounds),
            (Add | Or | Xor, Some(0), _) | (Multiply, Some(1), _) | (And, Some(-1), _) => b.within(bounds),
            _ => self.result(bounds, |into| Op::Compute { primitive, into, a: a.cell, b: b.cell }),
        }
    }

    /// A primitive on words whose values say nothing.
    pub fn bits(&mut self, primitive: Primitive, a: Value, b: Value) -> Value {
        self.compute(primitive, [a, b], Interval::ANY)
    }

    /// An operator with a constant on its right.
    pub fn apply(&mut self, operator: Arithmetic, a: Value, b: i64) -> Value {
        let b = self.constant(b);
        self.arithmetic(operator, [a, b])
    }

    /// A fault among constants is not folded, so it is raised only if the code runs.
    pub fn arithmetic(&mut self, operator: Arithmetic, [a, b]: [Value; 2]) -> Value {
        if let Some(result) = a.bounds.only().zip(b.bounds.only()).and_then(|(a, b)| operator.apply(a, b)) {
            return self.constant(result);
        }
        let bounds = operator.bounds(a.bounds, b.bounds);
        let primitive = match operator {
            Arithmetic::Add => Primitive::Add,
            Arithmetic::Subtract => Primitive::Subtract,
            Arithmetic::Multiply => Primitive::Multiply,
            Arithmetic::And => Primitive::And,
            Arithmetic::Or => Primitive::Or,
            Arithmetic::Xor => Primitive::Xor,
            Arithmetic::Min => Primitive::Min,
            Arithmetic::Max => Primitive::Max,
            Arithmetic::Divide | Arithmetic::Remainder => return self.divide(operator, [a, b], bounds),
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => return self.shift(operator, [a, b], bounds),
            #[allow(unreachable_patterns, reason = "from outside the engine, the list of operators is open")]
            _ => return self.escape(),
        };
        let can_overflow = matches!(primitive, Primitive::Add | Primitive::Subtract | Primitive::Multiply);
        if !can_overflow || (bounds.low > i64::MIN && bounds.high < i64::MAX) {
            return self.compute(primitive, [a, b], bounds);
        }
        let result = self.cell(Interval::ANY);
        self.emit(Op::Checked { primitive, into: result.cell, a: a.cell, b: b.cell });
        result.within(bounds)
    }

    /// A negative divisor is rare, and left to the interpreter.
    fn divide(&mut self, operator: Arithmetic, [a, b]: [Value; 2], bounds: Interval) -> Value {
        let [zero, top] = [0, 63].map(|it| self.constant(it));
        if b.bounds.high <= 0 {
            return self.escape().within(bounds);
        }
        self.escape_on(Test::AtMost, [b, zero]);
        if let Some(power) = b.bounds.only().filter(|b| b.count_ones() == 1) {
            let (primitive, operand) = match operator {
                Arithmetic::Divide => (Primitive::ShiftSigned, self.constant(power.trailing_zeros().into())),
                _ => (Primitive::And, self.constant(power - 1)),
            };
            return self.compute(primitive, [a, operand], bounds);
        }
        // The complement of a negative number's quotient is the quotient of its complement.
        let sign = if a.bounds.low >= 0 { zero } else { self.bits(Primitive::ShiftSigned, a, top) };
        let magnitude = self.bits(Primitive::Xor, a, sign);
        let quotient = self.bits(Primitive::Quotient, magnitude, b);
        let quotient = self.bits(Primitive::Xor, quotient, sign);
        if operator == Arithmetic::Divide {
            return quotient.within(bounds);
        }
        let whole = self.bits(Primitive::Multiply, quotient, b);
        self.compute(Primitive::Subtract, [a, whole], bounds)
    }

    fn shift(&mut self, operator: Arithmetic, [a, b]: [Value; 2], bounds: Interval) -> Value {
        let width = self.constant(64);
        let amount = self.checked_index(b, width);
        if operator == Arithmetic::ShiftRight {
            return self.compute(Primitive::ShiftSigned, [a, amount], bounds);
        }
        let shifted = self.bits(Primitive::ShiftUp, a, amount);
        match operator.apply(a.bounds.high, amount.bounds.high).filter(|_| a.bounds.low >= 0) {
            Some(high) => shifted.within(Interval { low: 0, high }),
            None => {
                let back = self.bits(Primitive::ShiftSigned, shifted, amount);
                self.escape_on(Test::Unequal, [back, a]);
                shifted.within(bounds)
            }
        }
    }
}
