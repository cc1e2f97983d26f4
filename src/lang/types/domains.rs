//! Checks what a loop runs over, and what a variable ranges over.

use std::sync::Arc;

use super::axis::Axis;
use super::check::{Checker, array_type};
use super::collection::{Collection, between};
use super::expr::{Domain, Expr};
use super::ty::{Scalar, Type};
use super::universe::Universe;
use crate::base::Result;
use crate::base::error::unless_faulty;
use crate::lang::eval::datum::Datum;
use crate::lang::eval::evaluator::Evaluator;
use crate::lang::eval::operators::Interval;
use crate::lang::syntax::parser::{Node, Syntax};
use crate::lang::syntax::source::Site;

impl Collection {
    /// Its values in an array that counts from 0.
    pub fn array(&self, site: &Site) -> Result<Expr> {
        let ty = array_type(Type::of(self.element.clone()), self.len(), site)?;
        let values =
            self.values.iter().flat_map(|it| (0..=it.last_code()).map(|code| Datum::Int(it.value(code))));
        Ok(Expr::literal(ty, Datum::from_iter(values), site))
    }

    fn domain(&self, site: &Site) -> Result<Domain> {
        let Some(Interval { low, high }) =
            self.values.as_ref().filter(|it| it.is_range()).map(Universe::bounds)
        else {
            return self.array(site).map(Domain::Elements);
        };
        let ends = [low, high].map(|end| Expr::literal(Type::of(self.element.clone()), end, site));
        Ok(Domain::Range { ends, inclusive: true })
    }
}

impl Checker<'_> {
    /// Evaluates a constant range, a `{…}`, or the name of one or of a table. `None` for anything else.
    pub(super) fn collection(&mut self, node: &Node) -> Result<Option<Collection>> {
        Ok(match &node.syntax {
            Syntax::Name(name) if self.locals[self.hidden_locals..].iter().all(|it| it.name != *name) => {
                let global = self.scope.globals.get_mut(name).filter(|it| it.collection.is_some());
                global.and_then(|global| {
                    global.is_used = true;
                    global.collection.clone()
                })
            }
            Syntax::Binary(sign @ (".." | "..=")) => {
                let ends = self.as_constant(|checker| checker.ends(node))?;
                let (low, end) = (self.value_of(&ends[0])?.int(), self.value_of(&ends[1])?.int());
                let axis = if ends[0].ty == Type::DATE { Axis::Dates(low) } else { Axis::Position };
                let values = between(low, end.checked_sub((*sign == "..").into()));
                Some(Collection { element: ends[0].ty.scalar.clone(), values, axis })
            }
            Syntax::Braces if node.has_symbols() => {
                let is_stray =
                    |member: &Node| member.name().is_ok_and(|name| !self.scope.numbers.contains_key(name));
                if let Some(stray) = node.children.iter().find(|member| is_stray(member)) {
                    return Err(self.check(stray).err().unwrap_or_else(|| {
                        stray.site.error_with(
                            "expected the name of a symbol",
                            "an array is `[a, b]`, and a set `set([a, b])`",
                        )
                    }));
                }
                let numbers = self.scope.number_symbols(node)?;
                let named =
                    numbers.iter().map(|&number| (number, self.scope.symbols[number as usize].clone()));
                let element = Scalar::Symbol(Arc::new(numbers.iter().copied().collect()));
                Some(Collection {
                    element,
                    values: Universe::listed(&numbers),
                    axis: Axis::Symbols(named.collect()),
                })
            }
            Syntax::Braces => {
                let mut members = Vec::new();
                for member in &node.children {
                    members.push((self.integer(member)?, member.start()));
                }
                members.sort_by_key(|it| it.0);
                if let Some([_, (number, site)]) = members.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    return Err(site.error(format_args!("`{number}` is listed twice")));
                } else if members[members.len() - 1].0.checked_sub(members[0].0).is_none() {
                    return Err(node
                        .site
                        .error("overflow: these lie further apart than a 64-bit integer can tell"));
                }
                let values = Universe::listed(&Vec::from_iter(members.iter().map(|it| it.0)));
                Some(Collection { element: Scalar::Int, values, axis: Axis::Position })
            }
            _ => None,
        })
    }

    pub(super) fn value_of(&self, constant: &Expr) -> Result<Datum> {
        Evaluator::new(&self.scope, &[], self.budget).value(constant)
    }

    /// The ends of a range: two integers, or two dates.
    fn ends(&mut self, range: &Node) -> Result<[Expr; 2]> {
        let first = self.check(&range.children[0])?;
        let ty = if first.ty == Type::DATE { Type::DATE } else { Type::INT };
        Ok([self.fitted(first, &ty, &range.children[0])?, self.expect(&range.children[1], &ty)?])
    }

    /// Checks what a loop runs over. Gives the type of what it holds too, and the axis of an array with an entry for each.
    pub(crate) fn domain(&mut self, node: &Node) -> Result<(Domain, Type, Axis)> {
        if let Syntax::Binary(sign @ (".." | "..=")) = node.syntax {
            let ends = self.ends(node)?;
            let (ty, is_fixed) = (ends[0].ty.clone(), ends.iter().all(Expr::is_constant));
            let first =
                (is_fixed && ty == Type::DATE).then(|| unless_faulty(self.value_of(&ends[0]))).transpose()?;
            let axis = first.flatten().map_or(Axis::Position, |first| Axis::Dates(first.int()));
            return Ok((Domain::Range { ends, inclusive: sign == "..=" }, ty, axis));
        } else if let Some(collection) = self.collection(node)? {
            return Ok((collection.domain(&node.site)?, Type::of(collection.element), collection.axis));
        }
        let values = self.check(node)?;
        let element =
            if values.ty == Type::SET { Some(Type::INT) } else { values.ty.elements().map(|it| it.1) };
        let element = element.ok_or_else(|| self.mismatch("a set, a range or an array", &values, node))?;
        let axis = values.ty.axes.first().cloned().unwrap_or(Axis::Position);
        Ok((Domain::Elements(values), element, axis))
    }
}

impl Node {
    /// Whether it is a `{…}` of symbols, and not of integers.
    pub(crate) fn has_symbols(&self) -> bool {
        matches!(self.syntax, Syntax::Braces) && self.children.first().is_none_or(|it| it.name().is_ok())
    }
}
