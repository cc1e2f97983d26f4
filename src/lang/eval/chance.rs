//! Chances, as natural logarithms, so that a density far out in its tail is small and not zero.

use super::datum::Datum;
use super::evaluator::Evaluator;
use super::functions::Function;
use super::gaussian::Gaussian;
use super::operators::Arithmetic;
use super::real::{HUGE, Logarithmic};
use crate::base::Result;
use crate::base::chance::NEVER;
use crate::base::error::unless_faulty;
use crate::lang::syntax::parser::Node;
use crate::lang::types::check::Checker;
use crate::lang::types::expr::{Expr, Term};
use crate::lang::types::remainder::demand_exact;
use crate::lang::types::ty::{Scalar, Type};

impl Checker<'_> {
    /// Checks a chance: a number, in which reals may depend on variables and parameters.
    ///
    /// # Errors
    /// As for [`expect`](Self::expect), and if a division of integers in a constant drops a remainder on its way here.
    pub fn chance(&mut self, node: &Node) -> Result<Expr> {
        self.reals_vary = true;
        let chance = self.expect(node, &Type::REAL);
        self.reals_vary = false;
        chance.and_then(|mut chance| demand_exact(&mut chance).map(|_| chance))
    }
}

impl Expr {
    /// Whether the form of a chance shows that it is not 0.
    pub fn is_never_zero(&self) -> bool {
        match &self.term {
            Term::Constant(number) => {
                matches!(Logarithmic::of(number), it if !it.is_negative && it.ln > NEVER)
            }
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

    /// The logarithm of an expression's value. It is NaN if the value is negative.
    fn ln(&mut self, expr: &Expr) -> Result<f64> {
        match &expr.term {
            Term::If(parts) => {
                let branch = if self.holds(&parts[0])? { 1 } else { 2 };
                return self.ln(&parts[branch]);
            }
            Term::Index(operands) => {
                if let Some(part) = self.chosen(operands)? {
                    return self.ln(part);
                }
            }
            _ => {}
        }
        let Logarithmic { is_negative, ln } = Logarithmic::of(&self.in_chance(expr)?);
        Ok(if is_negative { f64::NAN } else { ln })
    }

    /// The value of a part of a chance.
    pub(crate) fn in_chance(&mut self, expr: &Expr) -> Result<Datum> {
        let was_in_chance = std::mem::replace(&mut self.is_in_chance, true);
        let value = self.value(expr);
        self.is_in_chance = was_in_chance;
        value
    }

    /// The part that an index picks of an array that is written out. The others need not be computed.
    fn chosen<'e>(&mut self, [array, index]: &'e [Expr; 2]) -> Result<Option<&'e Expr>> {
        let Term::Array { parts, times: 1 } = &array.term else { return Ok(None) };
        Ok(usize::try_from(self.value(index)?.int()).ok().and_then(|at| parts.get(at)))
    }

    /// A chance as a function of the outermost parameter, if in this state that is a sum of Gaussians.
    ///
    /// # Errors
    /// At a limit.
    pub fn gaussians(&mut self, chance: &Expr) -> Result<Option<Vec<Gaussian>>> {
        let mut sum = Mixture { found: Vec::new(), roles: vec![Role::Read] };
        sum.roles.resize(self.locals.len(), Role::Fixed);
        Ok((unless_faulty(self.add_bells(chance, 0.0, &mut sum))? == Some(true)).then_some(sum.found))
    }

    /// Appends the Gaussians of the expression times a factor, and tells whether it has that form.
    fn add_bells(&mut self, expr: &Expr, ln_factor: f64, gaussians: &mut Mixture) -> Result<bool> {
        let (is_fixed, is_read) = (
            |it: &Expr| gaussians.is_fixed(it, 0),
            |it: &Expr| matches!(gaussians.role(it), Some(Role::Read)),
        );
        let gaussian = match &expr.term {
            _ if is_fixed(expr) => Some(Gaussian::constant(self.ln(expr)?)),
            Term::Apply(Function::Normal, arguments) => match &arguments[..] {
                [read, mean, deviation] if is_read(read) && is_fixed(mean) && is_fixed(deviation) => {
                    Gaussian::normal(self.value(mean)?.real(), self.value(deviation)?.real())
                }
                _ => None,
            },
            Term::If(parts) if is_fixed(&parts[0]) => {
                let branch = if self.holds(&parts[0])? { 1 } else { 2 };
                return self.add_bells(&parts[branch], ln_factor, gaussians);
            }
            Term::Index(operands) if is_fixed(&operands[1]) => {
                return self
                    .chosen(operands)?
                    .map_or(Ok(false), |part| self.add_bells(part, ln_factor, gaussians));
            }
            Term::Arithmetic(Arithmetic::Add, operands) if expr.ty.scalar == Scalar::Real => {
                return Ok(self.add_bells(&operands[0], ln_factor, gaussians)?
                    && self.add_bells(&operands[1], ln_factor, gaussians)?);
            }
            Term::Arithmetic(operator, operands) if expr.ty.scalar == Scalar::Real => {
                let (rest, ln) = match (operator, &**operands) {
                    (Arithmetic::Multiply, [a, b] | [b, a]) if is_fixed(a) => (b, self.ln(a)?),
                    (Arithmetic::Divide, [a, b]) if is_fixed(b) => (a, -self.ln(b)?),
                    _ => return Ok(false),
                };
                return self.add_bells(rest, ln_factor + ln, gaussians);
            }
            Term::Sum { domain, body } if domain.parts().iter().all(is_fixed) => {
                gaussians.roles.push(Role::Fixed);
                let has_form = self.each(domain, &mut |it| it.add_bells(body, ln_factor, gaussians));
                gaussians.roles.pop();
                return has_form;
            }
            Term::Let { arguments, body } => return self.add_call(arguments, body, ln_factor, gaussians),
            Term::Local(_) => {
                let Some(Role::Curve(curve)) = gaussians.role(expr).cloned() else { return Ok(false) };
                return Ok(curve.into_iter().all(|gaussian| gaussians.add(gaussian.times(ln_factor))));
            }
            _ => None,
        };
        Ok(gaussian.is_some_and(|it| gaussians.add(it.times(ln_factor))))
    }

    /// Adds the terms of a call of a def.
    fn add_call(
        &mut self,
        arguments: &[Expr],
        body: &Expr,
        ln_factor: f64,
        gaussians: &mut Mixture,
    ) -> Result<bool> {
        let (mut values, mut roles, outer) = (Vec::new(), Vec::new(), self.locals.len());
        for argument in arguments {
            let (is_fixed, known) = (gaussians.is_fixed(argument, 0), gaussians.found.len());
            values.push(if is_fixed { self.value(argument)? } else { 0.into() });
            roles.push(match gaussians.role(argument).cloned() {
                _ if is_fixed => Role::Fixed,
                Some(role) => role,
                None if self.add_bells(argument, 0.0, gaussians)? => {
                    Role::Curve(gaussians.found.split_off(known))
                }
                None => return Ok(false),
            });
        }
        self.locals.extend(values);
        gaussians.roles.extend(roles);
        let has_form = self.add_bells(body, ln_factor, gaussians);
        self.locals.truncate(outer);
        gaussians.roles.truncate(outer);
        has_form
    }
}

/// How a local depends on the value that was read.
#[derive(Clone)]
enum Role {
    Fixed,
    Read,
    Curve(Vec<Gaussian>),
}

/// A chance that is being taken apart into Gaussians.
struct Mixture {
    found: Vec<Gaussian>,
    /// For each local, outermost first.
    roles: Vec<Role>,
}

impl Mixture {
    fn role(&self, expr: &Expr) -> Option<&Role> {
        if let Term::Local(outward) = expr.term { self.roles.iter().nth_back(outward) } else { None }
    }

    /// Whether an expression that has so many locals of its own around it is the same whatever was read.
    fn is_fixed(&self, expr: &Expr, own: usize) -> bool {
        let mut reached = self.roles.iter().rev().take(expr.reach.saturating_sub(own));
        match expr.term {
            Term::Local(_) => reached.next_back().is_none_or(|it| matches!(it, Role::Fixed)),
            _ if reached.all(|it| matches!(it, Role::Fixed)) => true,
            _ => {
                let mut is_fixed = true;
                expr.term.each_operand(|operand, bound| {
                    is_fixed = is_fixed && self.is_fixed(operand, own + bound)
                });
                is_fixed
            }
        }
    }

    /// Tells whether it is a Gaussian at all, which one of a negative factor is not.
    fn add(&mut self, gaussian: Gaussian) -> bool {
        self.found.extend((gaussian.ln_peak > NEVER).then_some(gaussian));
        gaussian.ln_peak <= HUGE
    }
}
