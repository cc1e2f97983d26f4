//! Checks quantifiers, comprehensions and aggregates, which all come down to the same loops.

use super::axis::Axis;
use super::check::{Binding, Checker, array_along};
use super::expr::{Comprehension, Dependence, Expr, Qualifier, Term};
use super::ty::{MOST_ELEMENTS, Scalar, Type};
use crate::base::Result;
use crate::base::error::unless_faulty;
use crate::lang::eval::evaluator::Evaluator;
use crate::lang::eval::operators::Arithmetic;
use crate::lang::syntax::parser::{Node, Syntax};
use crate::lang::syntax::source::Site;

impl Checker<'_> {
    pub(super) fn quantified(&mut self, function: &str, node: &Node) -> Result<Expr> {
        let values = self.clauses(node)?.0;
        self.fold(function, values, &node.children[0], &node.site)
    }

    pub(super) fn aggregate(&mut self, function: &str, array: &Node, site: &Site) -> Result<Expr> {
        if matches!(array.syntax, Syntax::Comprehension) {
            let values = self.clauses(array)?.0;
            return self.fold(function, values, &array.children[0], site);
        }
        let domain = self.bind("", array).map_err(|error| {
            if array.children.is_empty() && self.check(array).is_ok() {
                self.misuse(function, site)
            } else {
                error
            }
        })?;
        let Some(Binding { ty, dependence, .. }) = self.locals.pop().filter(|local| !local.ty.is_array())
        else {
            let error = self.mismatch("one row of values", &domain.parts()[0], array);
            return Err(error.help(format_args!("write `{function}(flat(array))` for all of them")));
        };
        let element = Expr { dependence, ..Expr::new(ty, Term::Local(0), site) };
        self.fold(function, Comprehension { clauses: vec![Qualifier::For(domain)], element }, array, site)
    }

    pub(crate) fn comprehension(&mut self, node: &Node) -> Result<(Type, Term)> {
        let (values, axis) = self.clauses(node)?;
        let unsized_heads =
            values.clauses.iter().filter(|clause| clause.rounds().is_none()).flat_map(Qualifier::parts);
        if let Some(head) = { unsized_heads }.find(|head| head.dependence == Dependence::Variables) {
            let help = "only directly inside `sum`, `count`, `min`, `max`, `all` or `any` may it depend on a variable";
            return Err(head
                .site
                .error_with("the range or the filter of this comprehension is not constant", help));
        }
        let is_closed = values.heads().all(|(head, bound)| !head.varies() && head.reach <= bound);
        let length = if is_closed {
            self.count_choices(&values.clauses)?
        } else {
            values.clauses.iter().try_fold(1usize, |all, clause| {
                Some(all.saturating_mul(clause.rounds()?).min(MOST_ELEMENTS + 1))
            })
        };
        let shape = length.map_or((Axis::Position, Type::RAGGED), |length| (axis, length));
        let ty = array_along(values.element.ty.clone(), shape, &node.site)?;
        Ok((ty, Term::Comprehension(Box::new(values))))
    }

    /// Counts the turns of some loops, up to just past the limit. `None` at a fault, which is left for when they run.
    fn count_choices(&self, clauses: &[Qualifier]) -> Result<Option<usize>> {
        let mut count = 0;
        let counted = Evaluator::new(&self.scope, &[], self.budget).each_choice(clauses, &mut |_| {
            count += 1;
            if count > MOST_ELEMENTS { Err(crate::base::Error::new("too many")) } else { Ok(()) }
        });
        Ok((unless_faulty(counted)?.is_some() || count > MOST_ELEMENTS).then_some(count))
    }

    /// With one loop and no filter, the values go by the names of what that runs over.
    fn clauses(&mut self, node: &Node) -> Result<(Comprehension, Axis)> {
        let (outer, mut axis) = (self.locals.len(), Axis::Position);
        let clause = |clause: &Node| match &clause.syntax {
            Syntax::For(name) => self.bind_along(name, &clause.children[0]).map(|(domain, own)| {
                axis = if node.children.len() == 2 { own } else { Axis::Position };
                Qualifier::For(domain)
            }),
            _ => self.expect(&clause.children[0], &Type::BOOL).map(Qualifier::If),
        };
        let clauses = node.children[1..].iter().map(clause).collect::<Result<_>>()?;
        let element = self.check(&node.children[0])?;
        self.locals.truncate(outer);
        Ok((Comprehension { clauses, element }, axis))
    }

    /// Applies an aggregate to values that were written as `element`.
    fn fold(&self, function: &str, values: Comprehension, element: &Node, site: &Site) -> Result<Expr> {
        let is_of_truths = matches!(function, "all" | "any" | "count");
        let ty = match function {
            "min" | "max" => self.ordered(&values.element, element),
            _ => self.join(&if is_of_truths { Type::BOOL } else { Type::INT }, &values.element, element),
        };
        let ty = ty.map_err(|error| match (function, &values.element.ty.scalar) {
            ("sum", Scalar::Bool) => error.help("`count` counts the true ones"),
            _ => error,
        })?;
        if let Some(operator) = Arithmetic::named(function) {
            return Ok(Expr::new(ty, Term::Extreme { operator, of: Box::new(values) }, site));
        }
        let (is_sum, decisive) = (matches!(function, "sum" | "count"), function == "any");
        Ok(values.clauses.into_iter().rfold(values.element, |inner, clause| match clause {
            Qualifier::For(domain) if is_sum => {
                let ty = if is_of_truths { Type::INT } else { ty.clone() };
                Expr::new(ty, Term::Sum { domain: Box::new(domain), body: Box::new(inner) }, site)
            }
            Qualifier::For(domain) => Expr::new(
                Type::BOOL,
                Term::Search { decisive, domain: Box::new(domain), body: Box::new(inner) },
                site,
            ),
            Qualifier::If(condition) => {
                let (ty, neutral) =
                    (inner.ty.clone(), Expr::literal(inner.ty.clone(), function == "all", site));
                Expr::new(ty, Term::If(Box::new([condition, inner, neutral])), site)
            }
        }))
    }
}
