//! The plain evaluator. It walks the tree, and shares nothing with any compiled form of it.

use std::cmp::Ordering;
use std::ops::Range;

use super::datum::Datum;
use super::functions::{Function, on_sets};
use super::operators::{Arithmetic, Comparison};
use super::real;
use crate::base::{Budget, Error, Result};
use crate::lang::syntax::source::Site;
use crate::lang::types::acceptor::follows;
use crate::lang::types::expr::{Domain, Expr, Qualifier, Term};
use crate::lang::types::remainder;
use crate::lang::types::scope::Scope;
use crate::lang::types::ty::{MOST_ELEMENTS, Scalar};

/// Evaluates expressions in one state. It computes constants and checks witnesses.
#[derive(Debug)]
pub struct Evaluator<'a> {
    pub(crate) scope: &'a Scope,
    state: &'a [Datum],
    pub(crate) budget: &'a Budget,
    /// A chance may pass through reals that are too large for anything else.
    pub(super) is_in_chance: bool,
    /// Outermost first.
    pub(crate) locals: Vec<Datum>,
    slots_read: usize,
    /// See [`Function::Given`].
    givens: &'a [Datum],
    /// If they are being gathered, those of the distributions that it has evaluated.
    pub(crate) landmarks: Option<Vec<[f64; 2]>>,
}

impl<'a> Evaluator<'a> {
    /// `state` has a value for each of the scope's slots, or is empty if only constants are evaluated.
    pub fn new(scope: &'a Scope, state: &'a [Datum], budget: &'a Budget) -> Self {
        Self {
            scope,
            state,
            budget,
            is_in_chance: false,
            locals: Vec::new(),
            slots_read: 0,
            givens: &[],
            landmarks: None,
        }
    }

    #[must_use]
    pub(crate) fn with_givens(self, givens: &'a [Datum]) -> Self {
        Self { givens, ..self }
    }

    /// Gives the outermost parameters these values.
    #[must_use]
    pub fn with_locals(self, locals: Vec<Datum>) -> Self {
        Self { locals, ..self }
    }

    /// The values of the parameters that [`each`](Self::each) has bound, outermost first.
    pub fn locals(&self) -> &[Datum] {
        &self.locals
    }

    /// How many leading slots of the state cover all that has been read. No result so far depends on the others.
    pub fn slots_read(&self) -> usize {
        self.slots_read
    }

    /// Whether a condition holds.
    ///
    /// # Errors
    /// As for [`value`](Self::value).
    pub fn holds(&mut self, condition: &Expr) -> Result<bool> {
        Ok(self.int(condition)? != 0)
    }

    fn int(&mut self, expr: &Expr) -> Result<i64> {
        Ok(self.value(expr)?.int())
    }

    /// The value of an expression.
    ///
    /// # Errors
    /// On overflow, division by zero or an index out of range, and at a limit.
    pub fn value(&mut self, expr: &Expr) -> Result<Datum> {
        self.budget.tick(4)?;
        Ok(match &expr.term {
            Term::Constant(value) => value.clone(),
            Term::Local(outward) => self.locals[self.locals.len() - 1 - outward].clone(),
            Term::Variable(_) => self.read(expr)?,
            Term::Index(_) if expr.is_place() => self.read(expr)?,
            Term::Index(operands) => {
                let array = self.value(&operands[0])?;
                array.elements()[self.index(operands, array.elements().len(), &expr.site)?].clone()
            }
            Term::Not(operand) => (!self.holds(operand)?).into(),
            Term::Abs(operand) => {
                let number = self.value(operand)?;
                let negated = self.combine(Arithmetic::Subtract, [&Datum::Int(0), &number], expr)?;
                self.combine(Arithmetic::Max, [&number, &negated], expr)?
            }
            Term::Length(array) => Datum::Int(self.value(array)?.length() as i64),
            Term::Arithmetic(operator, operands) => {
                let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
                self.combine(*operator, [&left, &right], expr)?
            }
            Term::Compare(comparison, operands) => {
                let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
                self.budget.tick(if operands[0].ty.is_ragged() {
                    left.length()
                } else {
                    operands[0].ty.cells() + left.length()
                })?;
                let order = compare(&left, &right);
                Datum::from(match comparison {
                    Comparison::Equal => order.is_eq(),
                    Comparison::Less => order.is_lt(),
                    Comparison::AtMost => order.is_le(),
                })
            }
            Term::Logic { decisive, operands } => match self.holds(&operands[0])? == *decisive {
                true => (*decisive).into(),
                false => self.value(&operands[1])?,
            },
            Term::If(parts) => {
                let branch = if self.holds(&parts[0])? { 1 } else { 2 };
                self.value(&parts[branch])?
            }
            Term::Array { parts, times } => {
                let parts = self.values(parts)?;
                self.make_room(parts.len() * times)?;
                parts.iter().cycle().take(parts.len() * times).cloned().collect()
            }
            Term::Search { decisive, domain, body } => {
                let is_unsettled =
                    self.each(domain, &mut |evaluator| Ok(evaluator.holds(body)? != *decisive))?;
                (is_unsettled != *decisive).into()
            }
            Term::Sum { domain, body } => {
                let mut total = Datum::Int(0);
                self.each(domain, &mut |evaluator| {
                    let summand = evaluator.value(body)?;
                    total = evaluator.combine(Arithmetic::Add, [&total, &summand], expr)?;
                    Ok(true)
                })?;
                total
            }
            Term::Extreme { operator, of } => {
                let mut best = None;
                self.each_choice(&of.clauses, &mut |evaluator| {
                    let value = evaluator.value(&of.element)?;
                    best = Some(evaluator.combine(
                        *operator,
                        [best.as_ref().unwrap_or(&value), &value],
                        expr,
                    )?);
                    Ok(())
                })?;
                best.ok_or_else(|| self.fault(&operator.fault_of_nothing(), &expr.site))?
            }
            Term::Comprehension(of) => {
                let mut elements = Vec::new();
                self.each_choice(&of.clauses, &mut |evaluator| {
                    elements.push(evaluator.value(&of.element)?);
                    evaluator.grow(elements.len(), &expr.site)
                })?;
                elements.into_iter().collect()
            }
            Term::Member(value, domain) => {
                let value = self.value(value)?;
                self.is_member(&value, domain)?.into()
            }
            Term::SetOf(domain) => {
                let mut members = Vec::new();
                self.each(domain, &mut |evaluator| {
                    members.extend(evaluator.locals.last().map(Datum::int));
                    evaluator.grow(members.len(), &expr.site).map(|()| true)
                })?;
                Datum::set(members)
            }
            Term::Let { arguments, body } => {
                self.with_arguments(arguments, |evaluator| evaluator.value(body))?
            }
            &Term::Apply(Function::Given(place), _) if place < self.givens.len() => {
                self.givens[place].clone()
            }
            Term::Apply(function, arguments) => {
                let arguments = self.values(arguments)?;
                self.landmarks.iter_mut().for_each(|all| all.extend(function.landmark(&arguments)));
                let value = function.apply(&arguments).and_then(|value| self.finite(value));
                let value = value.map_err(|cause| match self.fault(&cause, &expr.site) {
                    error if *function == Function::ExactQuotient => error.help(remainder::HELP),
                    error => error,
                })?;
                self.make_room(value.length()).map(|()| value)?
            }
            Term::Holds(predicate, arguments) => {
                let arguments = self.values(arguments)?;
                self.budget.tick(20 * arguments.iter().map(Datum::length).sum::<usize>())?;
                predicate.holds(&arguments).map_err(|cause| self.fault(&cause, &expr.site))?.into()
            }
            Term::Follows(machine, array) => {
                follows(&**machine, self.value(array)?.elements(), self.budget)?.into()
            }
        })
    }

    pub(super) fn with_arguments<T>(
        &mut self,
        arguments: &[Expr],
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (outer, arguments) = (self.locals.len(), self.values(arguments)?);
        self.locals.extend(arguments);
        let value = body(self);
        self.locals.truncate(outer);
        value
    }

    pub(crate) fn values(&mut self, parts: &[Expr]) -> Result<Vec<Datum>> {
        parts.iter().map(|part| self.value(part)).collect()
    }

    fn is_member(&mut self, value: &Datum, domain: &Domain) -> Result<bool> {
        Ok(match domain {
            Domain::Range { ends, inclusive } => {
                let (first, end) = (self.int(&ends[0])?, self.int(&ends[1])?);
                (first..end).contains(&value.int()) || (*inclusive && first <= end && value.int() == end)
            }
            Domain::Elements(collection) => {
                let collection = self.value(collection)?;
                self.budget.tick(collection.elements().len())?;
                collection.members().contains(&value.int())
                    || collection.elements().iter().any(|it| compare(it, value).is_eq())
            }
        })
    }

    /// Runs `body` for each choice of the locals that the clauses allow.
    ///
    /// # Errors
    /// Those of `body`, and as for [`value`](Self::value).
    pub fn each_choice(
        &mut self,
        clauses: &[Qualifier],
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        match clauses.split_first() {
            None => body(self),
            Some((Qualifier::For(domain), inner)) => {
                self.each(domain, &mut |it| it.each_choice(inner, body).map(|()| true)).map(drop)
            }
            Some((Qualifier::If(condition), inner)) if self.holds(condition)? => {
                self.each_choice(inner, body)
            }
            Some(_) => Ok(()),
        }
    }

    /// Runs `body` with one more local, for each value of the domain, for as long as it returns true.
    /// Tells whether that was to the end.
    ///
    /// # Errors
    /// Those of `body`, and as for [`value`](Self::value).
    pub fn each(&mut self, domain: &Domain, body: &mut dyn FnMut(&mut Self) -> Result<bool>) -> Result<bool> {
        let values: Box<dyn Iterator<Item = Datum>> = match domain {
            Domain::Range { ends, inclusive } => match (self.int(&ends[0])?, self.int(&ends[1])?) {
                (first, last) if *inclusive => Box::new((first..=last).map(Datum::Int)),
                (first, end) => Box::new((first..end).map(Datum::Int)),
            },
            Domain::Elements(collection) => match self.value(collection)? {
                Datum::Set(members) => {
                    let first = members.first().copied();
                    let after = move |&last: &i64| members.range(last.checked_add(1)?..).next().copied();
                    Box::new(std::iter::successors(first, after).map(Datum::Int))
                }
                array => Box::new((0..array.length()).map(move |index| array.elements()[index].clone())),
            },
        };
        for value in values {
            self.budget.tick(2)?;
            self.locals.push(value);
            let goes_on = body(self);
            self.locals.pop();
            if !goes_on? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The slots of a variable, or of an element of one, as [`Checker::place`](crate::lang::Checker::place) gives it.
    ///
    /// # Errors
    /// As for [`value`](Self::value).
    pub fn slots(&mut self, place: &Expr) -> Result<Range<usize>> {
        match &place.term {
            Term::Variable(index) => Ok(self.scope.variables()[*index].slots.clone()),
            Term::Index(operands) => {
                let (array, cells) = (self.slots(&operands[0])?, place.ty.cells());
                let index = self.index(operands, operands[0].ty.lengths[0], &place.site)?;
                Ok(array.start + index * cells..array.start + (index + 1) * cells)
            }
            _ => Err(place.site.error("expected a variable, or an element of one")),
        }
    }

    fn read(&mut self, place: &Expr) -> Result<Datum> {
        let slots = self.slots(place)?;
        self.slots_read = self.slots_read.max(slots.end);
        self.make_room(slots.len())?;
        Ok(Datum::shaped(&place.ty.lengths, &mut self.state[slots].iter().cloned()))
    }

    fn index(&mut self, [array, index]: &[Expr; 2], length: usize, site: &Site) -> Result<usize> {
        let index = self.int(index)?;
        usize::try_from(index)
            .ok()
            .filter(|&index| index < length)
            .ok_or_else(|| self.fault(&self.scope.out_of_range(&array.ty, index, length), site))
    }

    /// Applies an operator whose result has the type of `expr`.
    fn combine(&self, operator: Arithmetic, [a, b]: [&Datum; 2], expr: &Expr) -> Result<Datum> {
        let result = match expr.ty.scalar {
            Scalar::Real => real::combine(operator, a, b).and_then(|value| self.finite(value)),
            Scalar::Set => self.make_room(a.length() + b.length()).map(|()| Ok(on_sets(operator, a, b)))?,
            _ => operator
                .apply(a.int(), b.int())
                .map(Datum::Int)
                .ok_or_else(|| operator.fault(a.int(), b.int())),
        };
        result.map_err(|cause| self.fault(&cause, &expr.site))
    }

    fn finite(&self, value: Datum) -> Result<Datum, String> {
        match value {
            Datum::Far { .. } if !self.is_in_chance && value.real().is_infinite() => {
                Err("overflow: the result is too large for a real".into())
            }
            _ => Ok(value),
        }
    }

    /// Accounts for the latest of so many values.
    fn grow(&self, values: usize, site: &Site) -> Result<()> {
        if values > MOST_ELEMENTS {
            return Err(site.error(format_args!("this is over the limit of {MOST_ELEMENTS} elements")));
        }
        if values.is_power_of_two() { self.make_room(values) } else { Ok(()) }
    }

    fn make_room(&self, values: usize) -> Result<()> {
        if values > 1 {
            self.budget.reserve(values * size_of::<Datum>())?;
        }
        self.budget.tick(values)
    }

    pub(crate) fn fault(&self, cause: &str, site: &Site) -> Error {
        site.fault(cause, (!self.state.is_empty()).then(|| self.scope.name_state(self.state.iter().cloned())))
    }
}

/// Compares two values as `Ord` does, but an integer and a real by their values.
fn compare(a: &Datum, b: &Datum) -> Ordering {
    match (a, b) {
        (Datum::Real(_) | Datum::Far { .. }, _) | (_, Datum::Real(_) | Datum::Far { .. }) => {
            real::compare(a, b)
        }
        (Datum::Array(a), Datum::Array(b)) => a
            .iter()
            .zip(&**b)
            .map(|(a, b)| compare(a, b))
            .find(|order| order.is_ne())
            .unwrap_or(a.len().cmp(&b.len())),
        _ => a.cmp(b),
    }
}
