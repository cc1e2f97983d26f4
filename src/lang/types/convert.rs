//! Where two types mix but are held differently: integers as decimals, decimals as reals, and texts as rows or dates.

use super::check::Checker;
use super::expr::{Comprehension, Domain, Expr, Qualifier, Term};
use super::ty::{Scalar, Type};
use crate::base::{Decimal, Error, Result, dates};
use crate::lang::eval::datum::Datum;
use crate::lang::eval::functions::Function;
use crate::lang::eval::operators::Arithmetic;
use crate::lang::eval::real::plain;
use crate::lang::syntax::source::excerpt;

impl Checker<'_> {
    /// The same value, held as a wider type holds it. An integer passes for a real as it is.
    ///
    /// # Errors
    /// If a constant then overflows.
    pub fn widened(&self, expr: Expr, wider: &Scalar) -> Result<Expr> {
        let (from, to) = (expr.ty.scalar.places(), wider.places());
        let is_exact = matches!(expr.ty.scalar, Scalar::Int | Scalar::Decimal(_));
        if !is_exact || from >= to && (from == 0 || *wider != Scalar::Real) {
            return Ok(expr);
        }
        let Term::Constant(value) = &expr.term else { return Ok(each_widened(expr, wider)) };
        let value = self.mapped(value, &|units| match (Decimal { units, places: from }, wider) {
            (number, Scalar::Real) => Ok(plain(number.real())),
            (number, _) => number.units_at(to).map(Datum::Int).ok_or_else(|| {
                expr.site.error(format_args!(
                    "overflow: {number} with {to} decimal places does not fit in 64 bits"
                ))
            }),
        })?;
        Ok(Expr { ty: Type { scalar: wider.clone(), ..expr.ty }, term: Term::Constant(value), ..expr })
    }

    /// A constant text as the row or the date that it names, where one of those is wanted.
    pub(super) fn resolved(&self, expr: Expr, wanted: &Scalar) -> Result<Expr> {
        if expr.ty.scalar != Scalar::Text
            || !expr.is_constant()
            || !matches!(wanted, Scalar::Row(_) | Scalar::Date)
        {
            return Ok(expr);
        }
        let value = self.mapped(&self.value_of(&expr)?, &|number| {
            let text = &self.scope.texts[number as usize];
            let no_date = || {
                Error::new(format_args!("`{}` is no date", excerpt(text))).help("write it as `2027-03-07`")
            };
            let found = match wanted {
                Scalar::Row(table) => table.row(text).map(|row| row as i64),
                _ => dates::parse(text).ok_or_else(no_date),
            };
            found.map(Datum::Int).map_err(|error| expr.site.place(error))
        })?;
        Ok(Expr::literal(Type { scalar: wanted.clone(), ..expr.ty }, value, &expr.site))
    }

    fn mapped(&self, value: &Datum, change: &dyn Fn(i64) -> Result<Datum>) -> Result<Datum> {
        self.budget.tick(4)?;
        match value {
            Datum::Array(elements) => elements.iter().map(|it| self.mapped(it, change)).collect(),
            scalar => change(scalar.int()),
        }
    }
}

fn each_widened(expr: Expr, wider: &Scalar) -> Expr {
    let (ty, site, places) =
        (Type { scalar: wider.clone(), ..expr.ty.clone() }, expr.site.clone(), expr.ty.scalar.places());
    let scale = |places| Expr::literal(Type::INT, Decimal::scale(places), &site);
    let term = match expr.ty.elements() {
        Some((_, element)) => {
            let local = Expr { dependence: expr.dependence, ..Expr::new(element, Term::Local(0), &site) };
            let (element, clauses) =
                (each_widened(local, wider), vec![Qualifier::For(Domain::Elements(expr))]);
            Term::Comprehension(Box::new(Comprehension { clauses, element }))
        }
        None if *wider == Scalar::Real => Term::Apply(Function::Real, vec![expr, scale(places)]),
        None => Term::Arithmetic(Arithmetic::Multiply, Box::new([expr, scale(wider.places() - places)])),
    };
    Expr::new(ty, term, &site)
}
