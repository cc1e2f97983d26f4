//! Chances, as natural logarithms, so that a density far out in its tail is small and not zero.

use std::f64::consts::TAU;

use super::check::Checker;
use super::datum::Datum;
use super::evaluate::Evaluator;
use super::functions::Function;
use super::operators::Arithmetic;
use super::parser::Node;
use super::typed::{Expr, Scalar, Term, Type};
use crate::base::Result;
use crate::base::error::unless_faulty;

const NEVER: f64 = f64::NEG_INFINITY;
/// Logarithms are kept within this, which leaves room to add many.
const HUGE: f64 = 1e290;

/// A multiple of a normal density, or a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bell {
    ln_peak: f64,
    mean: f64,
    /// One over the deviation, or 0 for a constant.
    sharpness: f64,
}

impl Bell {
    fn normal(mean: f64, deviation: f64) -> Option<Self> {
        let bell = || Self { ln_peak: -deviation.ln() - TAU.ln() / 2.0, mean, sharpness: deviation.recip() };
        deviation.is_normal().then(bell).filter(|_| deviation > 0.0)
    }

    /// The logarithm of its value here.
    #[inline]
    pub fn ln_at(self, x: f64) -> f64 {
        self.ln_peak - (0.5 * ((x - self.mean) * self.sharpness).powi(2)).min(HUGE)
    }

    /// The logarithm of the sum of their values here.
    #[inline]
    pub fn ln_of_sum(bells: &[Self], x: f64) -> f64 {
        bells.iter().map(|bell| bell.ln_at(x)).reduce(ln_sum).unwrap_or(NEVER)
    }

    /// Where it peaks, unless it is a constant.
    pub fn mean(self) -> Option<f64> {
        (self.sharpness > 0.0).then_some(self.mean)
    }
}

#[inline]
fn ln_sum(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low == NEVER { high } else { high + (low - high).exp().ln_1p() }
}

impl Checker<'_> {
    /// Checks a chance: a number, in which reals may depend on variables and parameters.
    ///
    /// # Errors
    /// As for [`expect`](Self::expect), and at a fraction of integers that comes to 0.
    pub fn chance(&mut self, node: &Node) -> Result<Expr> {
        self.reals_vary = true;
        let chance = self.expect(node, &Type::REAL);
        self.reals_vary = false;
        chance.and_then(|chance| refuse_lost_fraction(&chance).map(|()| chance))
    }
}

fn refuse_lost_fraction(chance: &Expr) -> Result<()> {
    match &chance.term {
        Term::If(parts) => parts[1..].iter().try_for_each(refuse_lost_fraction),
        Term::Arithmetic(operator, operands) => match (operator, &operands[0].term, &operands[1].term) {
            (Arithmetic::Divide, &Term::Constant(Datum::Int(a)), &Term::Constant(Datum::Int(b)))
                if 0 < a && a < b =>
            {
                let cause = format!("{a} / {b} divides integers, and so is 0");
                Err(chance.site.error_with(cause, format_args!("write `{a}.0 / {b}`")))
            }
            _ if chance.ty == Type::REAL => operands.iter().try_for_each(refuse_lost_fraction),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

impl Expr {
    /// Whether the form of a chance shows that it is not 0.
    pub fn is_never_zero(&self) -> bool {
        match &self.term {
            Term::Constant(number) => number.real() > 0.0,
            Term::Apply(Function::Normal | Function::Exp, _) => true,
            Term::If(parts) => parts[1..].iter().all(Self::is_never_zero),
            Term::Let { body, .. } => body.is_never_zero(),
            Term::Arithmetic(Arithmetic::Add | Arithmetic::Multiply, operands) => {
                operands.iter().all(Self::is_never_zero)
            }
            _ => false,
        }
    }
}

impl Evaluator<'_> {
    /// The logarithm of a chance. Minus infinity stands for 0.
    ///
    /// # Errors
    /// If the chance is negative, and as for [`value`](Self::value).
    pub fn ln_chance(&mut self, chance: &Expr) -> Result<f64> {
        match self.ln(chance)? {
            ln if ln.is_nan() => {
                let cause = format!("the chance {} is negative", self.value(chance)?.real());
                Err(self.fault(&cause, &chance.site.beginning()))
            }
            ln => Ok(ln),
        }
    }

    /// Not a number, if the value is negative.
    fn ln(&mut self, expr: &Expr) -> Result<f64> {
        let ln = match &expr.term {
            _ if expr.ty.scalar != Scalar::Real => f64::NAN,
            Term::If(parts) => {
                let branch = if self.holds(&parts[0])? { 1 } else { 2 };
                return self.ln(&parts[branch]);
            }
            Term::Let { arguments, body } => return self.with_arguments(arguments, |it| it.ln(body)),
            Term::Index(operands) => match &operands[0].term {
                Term::Array { parts, times: 1 } => {
                    let part =
                        usize::try_from(self.value(&operands[1])?.int()).ok().and_then(|at| parts.get(at));
                    part.map_or(Ok(f64::NAN), |part| self.ln(part))?
                }
                _ => f64::NAN,
            },
            Term::Arithmetic(operator, operands) => {
                match (operator, self.ln(&operands[0])?, self.ln(&operands[1])?) {
                    (_, a, b) if a.is_nan() || b.is_nan() => f64::NAN,
                    (Arithmetic::Add, a, b) => ln_sum(a, b),
                    (Arithmetic::Multiply, a, b) => a + b,
                    (Arithmetic::Divide, a, b) if b > NEVER => a - b,
                    (Arithmetic::Min, a, b) => a.min(b),
                    (Arithmetic::Max, a, b) => a.max(b),
                    _ => f64::NAN,
                }
            }
            Term::Sum { domain, body } => {
                let mut total = NEVER;
                self.each(domain, &mut |it| {
                    total = ln_sum(total, it.ln(body)?);
                    Ok(!total.is_nan())
                })?;
                total
            }
            Term::Apply(Function::Exp, arguments) => self.value(&arguments[0])?.real(),
            Term::Apply(Function::Normal, arguments) => {
                let values = self.values(arguments)?;
                Bell::normal(values[1].real(), values[2].real())
                    .map_or(f64::NAN, |it| it.ln_at(values[0].real()))
            }
            _ => f64::NAN,
        };
        let ln = if ln.is_nan() { self.value(expr)?.real().ln() } else { ln };
        Ok(if ln == NEVER { ln } else { ln.clamp(-HUGE, HUGE) })
    }

    /// A chance as a function of the outermost parameter, if in this state that is a sum of bells.
    ///
    /// # Errors
    /// At a limit.
    pub fn bells(&mut self, chance: &Expr) -> Result<Option<Vec<Bell>>> {
        let mut bells = Vec::new();
        Ok((unless_faulty(self.add_bells(chance, 0.0, &mut bells))? == Some(true)).then_some(bells))
    }

    /// Appends the bells of the expression times a factor, and tells whether it has that form.
    fn add_bells(&mut self, expr: &Expr, ln_factor: f64, bells: &mut Vec<Bell>) -> Result<bool> {
        let depth = self.locals.len();
        let is_fixed = |expr: &Expr| expr.reach < depth;
        let is_read = |expr: &Expr| matches!(expr.term, Term::Local(outward) if outward + 1 == depth);
        let bell = match &expr.term {
            _ if is_fixed(expr) => Some(Bell { ln_peak: self.ln(expr)?, mean: 0.0, sharpness: 0.0 }),
            Term::Apply(Function::Normal, arguments) => match &arguments[..] {
                [read, mean, deviation] if is_read(read) && is_fixed(mean) && is_fixed(deviation) => {
                    Bell::normal(self.value(mean)?.real(), self.value(deviation)?.real())
                }
                _ => None,
            },
            Term::If(parts) if is_fixed(&parts[0]) => {
                let branch = if self.holds(&parts[0])? { 1 } else { 2 };
                return self.add_bells(&parts[branch], ln_factor, bells);
            }
            Term::Arithmetic(operator, operands) if expr.ty.scalar == Scalar::Real => {
                let (rest, ln) = match (operator, &**operands) {
                    (Arithmetic::Add, [a, b]) if self.add_bells(a, ln_factor, bells)? => (b, 0.0),
                    (Arithmetic::Multiply, [a, b] | [b, a]) if is_fixed(a) => (b, self.ln(a)?),
                    (Arithmetic::Divide, [a, b]) if is_fixed(b) => (a, -self.ln(b)?),
                    _ => return Ok(false),
                };
                return self.add_bells(rest, ln_factor + ln, bells);
            }
            Term::Sum { domain, body } if domain.parts().iter().all(is_fixed) => {
                return self.each(domain, &mut |it| it.add_bells(body, ln_factor, bells));
            }
            _ => None,
        };
        let bell =
            bell.map(|it| Bell { ln_peak: it.ln_peak + ln_factor, ..it }).filter(|it| it.ln_peak <= HUGE);
        bells.extend(bell.filter(|it| it.ln_peak > NEVER));
        Ok(bell.is_some())
    }
}
