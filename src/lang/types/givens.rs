//! What a chance is given from outside: the columns of a log's row, and the constants that are being fitted.

use super::check::Checker;
use super::expr::{Dependence, Expr, Term};
use super::scope::Variable;
use super::ty::{Scalar, Type};
use crate::base::{Error, Result};
use crate::lang::eval::functions::Function;
use crate::lang::syntax::field::Definition;
use crate::lang::syntax::parser::Syntax;

fn given(place: usize, usual: Expr) -> Expr {
    let (ty, site) = (usual.ty.clone(), usual.site.clone());
    Expr {
        dependence: Dependence::Variables,
        ..Expr::new(ty, Term::Apply(Function::Given(place), vec![usual]), &site)
    }
}

impl Checker<'_> {
    /// Lets later chances read a column.
    pub(crate) fn give_column(
        &mut self,
        place: usize,
        column: &Variable,
        declared: &Definition,
    ) -> Result<()> {
        if self.givens.iter().any(|it| it.0 == column.name) {
            return Err(declared.blame(Error::new(format_args!("`{}` is declared twice", column.name))));
        }
        let usual = Expr::literal(column.ty.clone(), 0, &declared.value.site);
        self.givens.push((column.name.clone(), given(place, usual)));
        Ok(())
    }

    /// Has chances take a constant from this place, and tells its value as reals.
    pub(crate) fn give_constant(&mut self, place: usize, declared: &Definition) -> Result<Expr> {
        let Definition { name, .. } = declared;
        let no_constant = || {
            Error::new(format_args!("`{name}` is no constant"))
                .help("give it a value to start from, under `consts`")
        };
        let (ty, value) = self
            .scope
            .constant(name)
            .ok_or_else(|| declared.blame(no_constant().suggest(name, self.scope.globals.keys())))?;
        if ty.is_ragged() || !matches!(ty.scalar, Scalar::Int | Scalar::Decimal(_) | Scalar::Real) {
            return Err(declared.blame(Error::new(format_args!(
                "only a number, or a rectangle of numbers, can be fitted, and `{name}` is {}",
                self.scope.describe(ty)
            ))));
        }
        let start =
            self.widened(Expr::literal(ty.clone(), value.clone(), &declared.value.site), &Scalar::Real)?;
        let start = Expr { ty: Type { scalar: Scalar::Real, ..start.ty }, ..start };
        self.givens.push((name.clone(), given(place, start.clone())));
        Ok(start)
    }

    /// Has chances work out anew the constants that come from those given.
    pub(crate) fn give_dependents(&mut self, constants: &[&Definition]) -> Result<()> {
        for declared @ Definition { name, value, .. } in constants {
            let is_computed = value.has(&|it| matches!(it, Syntax::Name(_) | Syntax::Call(_)));
            if !is_computed || self.givens.iter().any(|it| it.0 == *name) || self.collection(value)?.is_some()
            {
                continue;
            }
            self.reals_vary = true;
            let expr = self.check(value);
            self.reals_vary = false;
            match expr? {
                expr if expr.givens().is_empty() => {}
                expr if expr.ty.scalar == Scalar::Real => self.givens.push((name.clone(), expr)),
                _ => {
                    return Err(declared.blame(Error::new(format_args!(
                        "`{name}` comes from a constant that is fitted, so it must be a real"
                    ))));
                }
            }
        }
        Ok(())
    }
}

impl Expr {
    /// The places of the givens that it reads, in order.
    pub(crate) fn givens(&self) -> Vec<usize> {
        let mut places = Vec::new();
        if let Term::Apply(Function::Given(place), _) = self.term {
            places.push(place);
        }
        self.term.each_operand(|operand, _| {
            places.extend(if operand.varies() { operand.givens() } else { Vec::new() })
        });
        places.sort_unstable();
        places.dedup();
        places
    }
}
