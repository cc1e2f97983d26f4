//! Arithmetic, logarithms and densities as operations on a tape.

use std::f64::consts::TAU;

use crate::base::chance::NEVER;
use crate::hmm::tape::Binary::{
    self, Add, Divide, Equal, Less, LnSum, Max, Min, Multiply, Subtract, TimesLn,
};
use crate::hmm::tape::Unary::{self, Exp, Floor, Ln, LnGamma};
use crate::hmm::tape::{Node, Op, Tape};
use crate::lang::Density;

/// A node, or a number.
pub(super) trait Operand {
    fn node(self, tape: &mut Tape) -> Node;
}

impl Operand for Node {
    fn node(self, _: &mut Tape) -> Node {
        self
    }
}

impl Operand for f64 {
    fn node(self, tape: &mut Tape) -> Node {
        tape.constant(self)
    }
}

pub(super) fn binary(tape: &mut Tape, op: Binary, a: impl Operand, b: impl Operand) -> Node {
    let op = Op::Binary(op, a.node(tape), b.node(tape));
    tape.add(op)
}

pub(super) fn unary(tape: &mut Tape, op: Unary, a: Node) -> Node {
    tape.add(Op::Unary(op, a))
}

pub(super) fn choose(tape: &mut Tape, condition: Node, then: impl Operand, otherwise: impl Operand) -> Node {
    let options = [otherwise.node(tape), then.node(tape)];
    tape.add(Op::Pick(condition, options.into()))
}

/// A node's logarithm. Where it is made of powers of e, that never passes through its value, which may underflow.
pub(super) fn logarithm(tape: &mut Tape, node: Node) -> Node {
    match *tape.op(node) {
        Op::Constant(bits) => tape.constant(f64::from_bits(bits).ln()),
        Op::Unary(Exp, exponent) => exponent,
        Op::Spread(narrow) => logarithm(tape, narrow),
        Op::Pick(index, ref options) => {
            let options = options.clone().iter().map(|&it| logarithm(tape, it)).collect();
            tape.add(Op::Pick(index, options))
        }
        Op::Binary(op @ (Add | Multiply | Divide | Min | Max), a, b) if tape.is_power(node) => {
            let (a, b) = (logarithm(tape, a), logarithm(tape, b));
            let op = match op {
                Add => LnSum,
                Multiply => Add,
                Divide => Subtract,
                extreme => extreme,
            };
            binary(tape, op, a, b)
        }
        _ => unary(tape, Ln, node),
    }
}

/// The logarithm of a normal density. What does not depend on `x` is kept apart, as that is the same for all rows.
pub(super) fn ln_normal(tape: &mut Tape, x: Node, mean: Node, deviation: Node) -> Node {
    let (sharpness, ln_width) = (binary(tape, Divide, 0.5f64.sqrt(), deviation), logarithm(tape, deviation));
    let ln_peak = binary(tape, Subtract, -TAU.ln() / 2.0, ln_width);
    tape.add(Op::Bell([x, mean, sharpness, ln_peak]))
}

/// As [`Density`] defines them.
pub(super) fn ln_density(tape: &mut Tape, family: Density, x: Node, [a, b]: [Node; 2]) -> Node {
    let ln_factorial = |tape: &mut Tape, count: Node| {
        let next = binary(tape, Add, count, 1.0);
        unary(tape, LnGamma, next)
    };
    let less = |tape: &mut Tape, first: Node, others: &[Node]| {
        others.iter().fold(first, |rest, &it| binary(tape, Subtract, rest, it))
    };
    let mut is_outside = binary(tape, Less, x, 0.0);
    let mut ln = match family {
        Density::Poisson => {
            let (power, arrangements) = (binary(tape, TimesLn, x, a), ln_factorial(tape, x));
            less(tape, power, &[a, arrangements])
        }
        Density::Binomial => {
            let (misses, miss) = (binary(tape, Subtract, a, x), binary(tape, Subtract, 1.0, b));
            let (hit, missed) = (binary(tape, TimesLn, x, b), binary(tape, TimesLn, misses, miss));
            let (powers, [all, first, second]) =
                (binary(tape, Add, hit, missed), [a, x, misses].map(|it| ln_factorial(tape, it)));
            let (ways, fewer) = (less(tape, all, &[first, second]), binary(tape, Min, x, misses));
            is_outside = binary(tape, Less, fewer, 0.0);
            binary(tape, Add, ways, powers)
        }
        Density::Exponential => {
            let (ln_mean, scaled, zero) =
                (logarithm(tape, a), binary(tape, Divide, x, a), tape.constant(0.0));
            less(tape, zero, &[ln_mean, scaled])
        }
        Density::Gamma => {
            let (exponent, ln_scale, ln_shape) =
                (binary(tape, Subtract, a, 1.0), logarithm(tape, b), unary(tape, Ln, a));
            let parts = [
                binary(tape, Multiply, a, ln_scale),
                unary(tape, LnGamma, a),
                binary(tape, Subtract, ln_shape, ln_shape),
            ];
            let (power, scaled, zero) =
                (binary(tape, TimesLn, exponent, x), binary(tape, Divide, x, b), tape.constant(0.0));
            // The last part is 0, or NaN for a shape that is not positive.
            let ln_factor = less(tape, zero, &parts);
            let shape = binary(tape, Subtract, power, scaled);
            binary(tape, Add, shape, ln_factor)
        }
        Density::Lognormal => {
            let (ln_x, is_inside) = (unary(tape, Ln, x), binary(tape, Less, 0.0, x));
            let normal = ln_normal(tape, ln_x, a, b);
            is_outside = binary(tape, Subtract, 1.0, is_inside);
            binary(tape, Subtract, normal, ln_x)
        }
    };
    let counts = match family {
        Density::Poisson => vec![x],
        Density::Binomial => vec![x, a],
        _ => Vec::new(),
    };
    ln = choose(tape, is_outside, NEVER, ln);
    for count in counts {
        let whole = unary(tape, Floor, count);
        let is_whole = binary(tape, Equal, whole, count);
        ln = choose(tape, is_whole, ln, f64::NAN);
    }
    ln
}
