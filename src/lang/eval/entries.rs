//! An array as an expression for each of its entries, so that a fault in one leaves the others their values.

use super::datum::Datum;
use super::evaluator::Evaluator;
use super::functions::Function;
use crate::base::Result;
use crate::base::error::unless_faulty;
use crate::lang::types::expr::{Domain, Expr, Qualifier, Term};
use crate::lang::types::partial::Partial;
use crate::lang::types::ty::Type;

impl Evaluator<'_> {
    /// The value of an expression, with each entry hidden that has none.
    ///
    /// # Errors
    /// At a limit.
    pub fn defined_part(&mut self, expr: &Expr) -> Result<Partial> {
        if let Some(value) = unless_faulty(self.value(expr))? {
            return Ok(Partial::of(&value, &expr.site));
        }
        let Some(entries) = self.entries(expr)? else { return Ok(Partial::Hidden) };
        let parts = entries.iter().map(|entry| self.defined_part(entry)).collect::<Result<_>>()?;
        Ok(Partial::Row(parts, expr.site.clone()))
    }

    /// An expression for each entry of an array, found without reading a variable. `None` if it is no array, or
    /// only its value can tell its length.
    pub(crate) fn entries(&mut self, array: &Expr) -> Result<Option<Vec<Expr>>> {
        let Some((length, element)) = array.ty.elements().filter(|_| array.ty.is_array()) else {
            return Ok(None);
        };
        let of = |term| Expr::new(element.clone(), term, &array.site);
        let split = match &array.term {
            Term::Array { parts, times } => {
                Some(parts.iter().cycle().take(parts.len() * times).cloned().collect())
            }
            Term::Comprehension(values) => self.rounds(&values.clauses, &values.element)?,
            Term::Let { arguments, body } => self.within(arguments, |it| it.entries(body))?,
            Term::If(parts) if !parts[0].varies() => match unless_faulty(self.holds(&parts[0]))? {
                Some(holds) => self.entries(&parts[if holds { 1 } else { 2 }])?,
                None => None,
            },
            Term::If(parts) if length != Type::RAGGED => {
                let choose = |(then, otherwise)| of(Term::If(Box::new([parts[0].clone(), then, otherwise])));
                let branches = self.entries(&parts[1])?.zip(self.entries(&parts[2])?);
                branches.map(|(then, otherwise)| then.into_iter().zip(otherwise).map(choose).collect())
            }
            Term::Apply(Function::Flat, arrays) => self.scalars(arrays)?,
            _ => None,
        };
        let index =
            |at| of(Term::Index(Box::new([array.clone(), Expr::literal(Type::INT, at as i64, &array.site)])));
        let entries = split.or_else(|| (length != Type::RAGGED).then(|| (0..length).map(index).collect()));
        self.budget.tick(entries.iter().flatten().map(|entry| 10 * entry.size.min(1000)).sum())?;
        Ok(entries)
    }

    fn scalars(&mut self, parts: &[Expr]) -> Result<Option<Vec<Expr>>> {
        let mut scalars = Vec::new();
        for part in parts {
            let inner = match self.entries(part)? {
                Some(entries) => self.scalars(&entries)?,
                None => (!part.ty.is_array()).then(|| vec![part.clone()]),
            };
            let Some(inner) = inner else { return Ok(None) };
            scalars.extend(inner);
        }
        Ok(Some(scalars))
    }

    /// The element for each choice of a comprehension's clauses.
    fn rounds(&mut self, clauses: &[Qualifier], element: &Expr) -> Result<Option<Vec<Expr>>> {
        let values = match clauses.first() {
            None => return Ok(Some(vec![element.clone()])),
            Some(Qualifier::For(Domain::Elements(array))) if array.varies() => self.entries(array)?,
            Some(clause) if clause.parts().iter().any(Expr::varies) => None,
            Some(Qualifier::If(condition)) => {
                return match unless_faulty(self.holds(condition))? {
                    Some(true) => self.rounds(&clauses[1..], element),
                    holds => Ok(holds.map(|_| Vec::new())),
                };
            }
            Some(Qualifier::For(domain)) => {
                let (mut values, ty) =
                    (Vec::new(), domain.parts()[0].ty.elements().map_or(Type::INT, |it| it.1));
                let listed = self.each(domain, &mut |it| {
                    values.extend(
                        it.locals.last().map(|value| Expr::literal(ty.clone(), value.clone(), &element.site)),
                    );
                    Ok(true)
                });
                unless_faulty(listed)?.map(|_| values)
            }
        };
        let Some(values) = values else { return Ok(None) };
        let rounds =
            values.into_iter().map(|value| self.within(&[value], |it| it.rounds(&clauses[1..], element)));
        Ok(rounds.collect::<Result<Option<Vec<_>>>>()?.map(|rounds| rounds.concat()))
    }

    /// Splits something that has these further locals, and gives each entry those.
    fn within(
        &mut self,
        arguments: &[Expr],
        split: impl FnOnce(&mut Self) -> Result<Option<Vec<Expr>>>,
    ) -> Result<Option<Vec<Expr>>> {
        let value = |it: &Expr| if it.varies() { Ok(Datum::Int(0)) } else { self.value(it) };
        let Some(values) = unless_faulty(arguments.iter().map(value).collect::<Result<Vec<_>>>())? else {
            return Ok(None);
        };
        let outer = self.locals.len();
        self.locals.extend(values);
        let entries = split(self);
        self.locals.truncate(outer);
        let bind = |entry: Expr| {
            let (ty, site) = (entry.ty.clone(), entry.site.clone());
            Expr::new(ty, Term::Let { arguments: arguments.into(), body: Box::new(entry) }, &site)
        };
        Ok(entries?.map(|entries| entries.into_iter().map(bind).collect()))
    }
}
