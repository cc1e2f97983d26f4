//! Integers divide as integers, so `3 / 300` is 0. Where that would make a chance wrong, it is an error.

use super::expr::{Comprehension, Domain, Expr, Qualifier, Remainder, Term};
use super::ty::Type;
use crate::base::Result;
use crate::lang::eval::functions::Function;
use crate::lang::eval::operators::Arithmetic::{Add, Divide, Max, Min, Multiply, Subtract};

pub(crate) const HELP: &str =
    "write `real(a) / b` or `3.0 / b` for the fraction, or `floor(a / b)` to round down";

/// Makes each division of integers whose quotient goes into the value fail where it has a remainder, and tells
/// whether there is one. Those that only choose, as an index or in a condition, stay as they are.
pub(crate) fn demand_exact(expr: &mut Expr) -> Result<bool> {
    let mut flow = Flow::default();
    flow.follow(expr).map(|()| flow.divides)
}

#[derive(Default)]
struct Flow {
    /// For each local that is bound inside the expression, outermost first: whether it goes into the value.
    locals: Vec<bool>,
    divides: bool,
}

impl Flow {
    fn follow(&mut self, expr: &mut Expr) -> Result<()> {
        match &expr.remainder {
            Remainder::Unknown => {}
            Remainder::Dropped(error) => return Err(error.clone()),
            Remainder::Meant => return Ok(()),
        }
        match &mut expr.term {
            Term::Local(outward) => {
                self.locals.iter_mut().nth_back(*outward).into_iter().for_each(|it| *it = true)
            }
            Term::Arithmetic(Divide, operands) if expr.ty == Type::INT => {
                self.all(&mut **operands)?;
                expr.term = Term::Apply(Function::ExactQuotient, operands.to_vec());
                self.divides = true;
            }
            Term::Arithmetic(Add | Subtract | Multiply | Divide | Min | Max, operands) => {
                self.all(&mut **operands)?
            }
            Term::Abs(operand) => self.follow(operand)?,
            Term::Index(operands) => self.follow(&mut operands[0])?,
            Term::If(parts) => self.all(&mut parts[1..])?,
            Term::Apply(Function::Floor, _) => {}
            Term::Array { parts, .. } | Term::Apply(_, parts) => self.all(parts)?,
            Term::Sum { domain, body } => {
                self.locals.push(false);
                self.follow(body)?;
                self.leave(domain)?;
            }
            Term::Extreme { of, .. } | Term::Comprehension(of) => self.comprehension(of)?,
            Term::Let { arguments, body } => {
                let outer = self.locals.len();
                self.locals.resize(outer + arguments.len(), false);
                self.follow(body)?;
                let used = self.locals.split_off(outer);
                arguments.iter_mut().zip(used).filter(|it| it.1).try_for_each(|it| self.follow(it.0))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn all(&mut self, parts: &mut [Expr]) -> Result<()> {
        parts.iter_mut().try_for_each(|part| self.follow(part))
    }

    fn comprehension(&mut self, of: &mut Comprehension) -> Result<()> {
        self.locals.resize(self.locals.len() + of.loops(), false);
        self.follow(&mut of.element)?;
        of.clauses.iter_mut().rev().try_for_each(|clause| match clause {
            Qualifier::For(domain) => self.leave(domain),
            Qualifier::If(_) => Ok(()),
        })
    }

    /// Ends the scope of the local that runs over the domain.
    fn leave(&mut self, domain: &mut Domain) -> Result<()> {
        match (self.locals.pop(), domain) {
            (Some(true), Domain::Elements(array)) => self.follow(array),
            _ => Ok(()),
        }
    }
}
