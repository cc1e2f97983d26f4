//! The values of expressions.

use std::rc::Rc;

use super::form::{Affine, Flat};
use super::gates::Gates;
use super::machines::Unfoldings;
use crate::base::{Budget, Error, Result};
use crate::lang::{
    Arithmetic, Comparison, Datum, Dependence, Domain, Evaluator, Expr, Function, MOST_ELEMENTS, Qualifier,
    Scalar, Site, Term,
};
use crate::network::{Literal, Relation};

/// The limit on the rounds of all loops together.
const MOST_ROUNDS: u64 = 1 << 24;

pub(super) struct Translator<'a> {
    pub gates: Gates,
    pub budget: &'a Budget,
    /// For what is constant. It has the same locals, but only the constant ones have their values there.
    pub evaluator: Evaluator<'a>,
    pub variables: Vec<Flat>,
    pub unfoldings: Unfoldings,
    pub locals: Vec<Flat>,
    pub rounds: u64,
}

/// A loop's body. It gets the literal that the loop has this round, and tells whether to go on.
pub(super) type Round<'r, 'a> = &'r mut dyn FnMut(&mut Translator<'a>, Literal) -> Result<bool>;

pub(super) fn overflow(site: &Site) -> Error {
    site.error_with(
        "overflow: for some values of the variables, this may not fit in a 64-bit integer",
        "give the variables narrower ranges",
    )
}

pub(super) fn varying_length(site: &Site) -> Error {
    site.error_with("the length of this array depends on a variable", "pad the rows to one length")
}

pub(super) fn relation(comparison: Comparison) -> Relation {
    match comparison {
        Comparison::Equal => Relation::Equal,
        Comparison::Less => Relation::Less,
        Comparison::AtMost => Relation::AtMost,
    }
}

impl<'a> Translator<'a> {
    pub fn with_locals<T>(
        &mut self,
        values: impl IntoIterator<Item = Flat>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.locals.len();
        for value in values {
            self.evaluator.locals.push(if let Flat::Fixed(value) = &value {
                value.clone()
            } else {
                Datum::Int(0)
            });
            self.locals.push(value);
        }
        let result = work(self);
        self.locals.truncate(outer);
        self.evaluator.locals.truncate(outer);
        result
    }

    /// Does the work where the condition holds, unless that is nowhere.
    pub fn given<T>(
        &mut self,
        condition: Literal,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let depth = self.gates.depth();
        let result = self.gates.enter(condition).then(|| work(self));
        self.gates.leave(depth);
        result.transpose()
    }

    pub fn truth(&mut self, condition: &Expr) -> Result<Literal> {
        self.value(condition).map(|value| self.gates.truth(&value))
    }

    pub fn values(&mut self, parts: &[Expr]) -> Result<Vec<Flat>> {
        parts.iter().map(|part| self.value(part)).collect()
    }

    pub fn pair(&mut self, [a, b]: &[Expr; 2]) -> Result<[Flat; 2]> {
        Ok([self.value(a)?, self.value(b)?])
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Flat> {
        if !expr.varies() {
            return self.evaluator.value(expr).map(Flat::Fixed);
        }
        self.budget.tick(30)?;
        let site = &expr.site;
        Ok(match &expr.term {
            Term::Constant(value) => Flat::Fixed(value.clone()),
            Term::Local(outward) => self.locals[self.locals.len() - 1 - outward].clone(),
            _ if matches!(expr.ty.scalar, Scalar::Set | Scalar::Real) => {
                return Err(site.error_with(
                    "only in a `model` can a set depend on a variable",
                    "use an array of bools",
                ));
            }
            Term::Variable(index) => self.variables[*index].clone(),
            Term::Not(operand) => (!self.truth(operand)?).into(),
            Term::Abs(operand) => {
                self.value(operand).map(|it| self.gates.absolute(it))?.ok_or_else(|| overflow(site))?
            }
            Term::Length(array) => self.value(array).map(|array| self.gates.length(&array))?,
            Term::Arithmetic(operator, operands) => self.arithmetic(*operator, operands, expr)?,
            Term::Compare(Comparison::Equal, operands) => {
                self.pair(operands).map(|[a, b]| self.gates.equal(a, b))?.into()
            }
            Term::Compare(comparison, operands) => {
                self.pair(operands).map(|it| self.gates.compare(it, relation(*comparison)))?.into()
            }
            Term::Logic { decisive, .. } | Term::Search { decisive, .. } => {
                let depth = self.gates.depth();
                let mut steps = Vec::new();
                self.suppose(expr, !decisive, &mut steps)?;
                self.gates.leave(depth);
                let is_unsettled = self.gates.all(steps);
                (if *decisive { !is_unsettled } else { is_unsettled }).into()
            }
            Term::If(parts) => {
                let condition = self.truth(&parts[0])?;
                let then = self.given(condition, |it| it.value(&parts[1]))?.unwrap_or(0.into());
                let otherwise = self.given(!condition, |it| it.value(&parts[2]))?.unwrap_or(0.into());
                self.gates.select(condition, then, otherwise)
            }
            Term::Array { parts, times } => {
                let parts = self.values(parts)?;
                self.budget.tick(parts.len() * times)?;
                Flat::Row(parts.iter().cycle().take(parts.len() * times).cloned().collect())
            }
            Term::Index(operands) => self.index(operands, site)?,
            Term::Sum { domain, body } => self.sum(domain, body, site)?,
            Term::Extreme { operator, of } => {
                let (presences, values): (Vec<_>, Vec<_>) =
                    self.choices(&of.clauses, &of.element)?.into_iter().unzip();
                self.extreme(
                    *operator,
                    presences,
                    values,
                    of.heads().any(|it| it.0.dependence == Dependence::Variables),
                    site,
                )?
            }
            Term::Comprehension(of) => {
                let choices = self.choices(&of.clauses, &of.element)?.into_iter();
                let items = choices.map(|(is_there, item)| (is_there == Literal::TRUE).then_some(item));
                Flat::Row(items.collect::<Option<Rc<_>>>().ok_or_else(|| varying_length(site))?)
            }
            Term::Member(value, domain) => self.membership(value, domain)?.into(),
            Term::Let { arguments, body } => {
                let arguments = self.values(arguments)?;
                self.with_locals(arguments, |it| it.value(body))?
            }
            Term::Apply(Function::Flat, arguments) => {
                let mut scalars = Vec::new();
                for argument in arguments {
                    let array = self.value(argument)?;
                    if array.is_array() {
                        self.gates.append_scalars(array, &mut scalars).ok_or_else(|| varying_length(site))?;
                    }
                }
                self.budget.tick(scalars.len()).map(|()| Flat::Row(scalars.into()))?
            }
            Term::Apply(Function::RegionSize, arguments) => {
                let size = self.gates.network.formula.hidden(1, arguments[0].ty.cells().max(1) as i64);
                self.region(arguments, size, site).map(|rule| self.gates.network.formula.define(rule))?;
                self.gates.scalar(size)
            }
            Term::Holds(..) | Term::Follows(..) => {
                self.global(expr).map(|rule| self.gates.reified(rule))?.into()
            }
            Term::SetOf(_) | Term::Apply(..) => return Err(site.error("this cannot depend on a variable")),
        })
    }

    /// Goes on only where the condition comes out as `wanted`, and lists the literals that together say so.
    /// Tells whether it can.
    pub fn suppose(&mut self, condition: &Expr, wanted: bool, steps: &mut Vec<Literal>) -> Result<bool> {
        let step = |translator: &mut Self, literal: Literal, steps: &mut Vec<Literal>| {
            steps.push(literal);
            translator.gates.enter(literal)
        };
        match &condition.term {
            Term::Not(operand) => self.suppose(operand, !wanted, steps),
            Term::Logic { decisive, operands } if *decisive != wanted => {
                Ok(self.suppose(&operands[0], wanted, steps)? && self.suppose(&operands[1], wanted, steps)?)
            }
            Term::Search { decisive, domain, body } if *decisive != wanted && condition.varies() => self
                .each(domain, &mut |translator, is_there| {
                    if is_there == Literal::TRUE {
                        return translator.suppose(body, wanted, steps);
                    }
                    let truth = translator.given(is_there, |it| it.truth(body))?.unwrap_or(Literal::TRUE);
                    let passes = translator.gates.any(vec![!is_there, if wanted { truth } else { !truth }]);
                    Ok(step(translator, passes, steps))
                }),
            _ => self.truth(condition).map(|truth| step(self, if wanted { truth } else { !truth }, steps)),
        }
    }

    fn arithmetic(&mut self, operator: Arithmetic, operands: &[Expr; 2], expr: &Expr) -> Result<Flat> {
        let [a, b] = self.pair(operands)?;
        if expr.ty.scalar == Scalar::Bool {
            let [a, b] = [a, b].map(|it| self.gates.truth(&it));
            return Ok(match operator {
                Arithmetic::And => self.gates.all([a, b]).into(),
                Arithmetic::Or => self.gates.any(vec![a, b]).into(),
                _ => self.gates.select(a, (!b).into(), b.into()),
            });
        }
        if matches!(operator, Arithmetic::Divide | Arithmetic::Remainder)
            && b.constant() == Some(0)
            && operands[1].dependence != Dependence::Variables
        {
            return Err(expr.site.error("division by zero"));
        }
        self.gates.operate(operator, a, b).ok_or_else(|| overflow(&expr.site))
    }

    fn index(&mut self, operands: &[Expr; 2], site: &Site) -> Result<Flat> {
        let [array, index] = self.pair(operands)?;
        let is_within = self.gates.has_index(&array, &index);
        // Which row of a ragged array it is may depend on a variable, even if only one is possible.
        let is_own_fault = operands[1].dependence != Dependence::Variables
            && (!matches!(array, Flat::Choice(..)) && is_chosen_by_constants(&operands[0])
                || !operands[0].ty.is_ragged());
        if is_within == Literal::FALSE && is_own_fault && (array.is_array() || self.gates.hazards.is_empty())
        {
            let position = index.constant().unwrap_or(0);
            return Err(site.error(self.evaluator.scope.out_of_range(
                &operands[0].ty,
                position,
                array.most_items(),
            )));
        }
        if is_within != Literal::TRUE && self.gates.network.doubt.is_none() {
            self.gates.network.doubt = self.short_table(operands, (&array, &index), site);
        }
        self.gates.needs(is_within);
        self.budget.tick(if index.constant().is_some() { 0 } else { 20 * array.most_items() })?;
        Ok(self.gates.index(&array, index))
    }

    /// A table that lacks an entry for some value of a bare variable has most likely lost a row.
    fn short_table(
        &self,
        operands: &[Expr; 2],
        (array, index): (&Flat, &Flat),
        site: &Site,
    ) -> Option<Error> {
        let is_table = matches!(array, Flat::Fixed(_))
            && !operands[0].ty.is_ragged()
            && !operands[0].ty.has_named_axis();
        let is_bare = matches!(index, Flat::Var(_))
            && matches!(operands[1].term, Term::Variable(_) | Term::Index(_) | Term::Local(_));
        (is_table && is_bare && self.gates.depth() == 0).then(|| {
            let ((low, high), length) = (self.gates.bounds(index), array.most_items());
            let stray = if low < 0 { low } else { high };
            site.error_with(
                format_args!("this index can be {stray}, but the array has length {length}"),
                "a rule does not hold for such a value; give the array an entry for each, or narrow the variable",
            )
        })
    }

    fn sum(&mut self, domain: &Domain, body: &Expr, site: &Site) -> Result<Flat> {
        let mut total = Affine::constant(0);
        self.each(domain, &mut |translator, is_there| {
            let summand = translator.given(is_there, |it| it.value(body))?.unwrap_or(0.into());
            let summand = translator.gates.select(is_there, summand, 0.into());
            let so_far = std::mem::replace(&mut total, Affine::constant(0));
            total = so_far
                .add(Arithmetic::Add, translator.gates.affine(summand))
                .ok_or_else(|| overflow(site))?;
            Ok(true)
        })?;
        Ok(total.into())
    }

    fn extreme(
        &mut self,
        operator: Arithmetic,
        presences: Vec<Literal>,
        values: Vec<Flat>,
        may_be_empty: bool,
        site: &Site,
    ) -> Result<Flat> {
        if values.is_empty() && !may_be_empty {
            return Err(site.error(operator.fault_of_nothing()));
        }
        let is_any_there = self.gates.any(presences.clone());
        self.gates.needs(is_any_there);
        let ends = values.iter().map(|value| self.gates.bounds(value));
        let neutral =
            if operator == Arithmetic::Min { ends.map(|it| it.1).max() } else { ends.map(|it| it.0).min() };
        let Some(neutral) = neutral else { return Ok(0.into()) };
        let values = Vec::from_iter(
            presences
                .into_iter()
                .zip(values)
                .map(|(is_there, value)| self.gates.select(is_there, value, neutral.into())),
        );
        Ok(self.gates.extremum(operator, &values))
    }

    fn membership(&mut self, value: &Expr, domain: &Domain) -> Result<Literal> {
        let value = self.value(value)?;
        let collection = match domain {
            Domain::Range { ends, inclusive } => {
                return self.pair(ends).map(|ends| self.within(value, &ends, *inclusive));
            }
            Domain::Elements(collection) => self.value(collection)?,
        };
        let items = self.collected(&collection)?.into_iter().map(|(is_there, item)| {
            let is_equal = self.gates.equal(value.clone(), item);
            self.gates.all([is_there, is_equal])
        });
        let cases = items.collect();
        Ok(self.gates.any(cases))
    }

    fn within(&mut self, value: Flat, [first, end]: &[Flat; 2], inclusive: bool) -> Literal {
        let from = self.gates.compare([value.clone(), first.clone()], Relation::AtLeast);
        let to = self
            .gates
            .compare([value, end.clone()], if inclusive { Relation::AtMost } else { Relation::Less });
        self.gates.all([from, to])
    }

    /// What an array or a set can hold, each with the literal that it does.
    fn collected(&mut self, collection: &Flat) -> Result<Vec<(Literal, Flat)>> {
        let items = match collection {
            Flat::Fixed(Datum::Set(members)) => {
                members.iter().map(|&member| (Literal::TRUE, member.into())).collect()
            }
            _ => self.gates.possible_items(collection),
        };
        self.budget.tick(10 * items.len()).map(|()| items)
    }

    /// Runs the body with one more local, for each value that the domain can hold. Tells whether that was to the end.
    pub fn each(&mut self, domain: &Domain, body: Round<'_, 'a>) -> Result<bool> {
        let site = &domain.parts()[0].site;
        let mut round = |translator: &mut Self, is_there: Literal, value: Flat| {
            translator.budget.tick(10)?;
            translator.gates.network.check_size().map_err(|error| site.place(error))?;
            if is_there == Literal::FALSE {
                Ok(true)
            } else {
                translator.with_locals([value], |it| body(it, is_there))
            }
        };
        match domain {
            Domain::Range { ends, inclusive } => {
                let ends = self.pair(ends)?;
                let (first, end) = (
                    i128::from(self.gates.bounds(&ends[0]).0),
                    i128::from(self.gates.bounds(&ends[1]).1) + i128::from(*inclusive),
                );
                self.count_rounds((end - first).clamp(0, u64::MAX.into()) as u64, site)?;
                let is_fixed = ends.iter().all(|end| end.constant().is_some());
                for value in (first..end).map(|value| Flat::from(value as i64)) {
                    let is_there =
                        if is_fixed { Literal::TRUE } else { self.within(value.clone(), &ends, *inclusive) };
                    if !round(self, is_there, value)? {
                        return Ok(false);
                    }
                }
            }
            Domain::Elements(collection) => {
                let items = self.value(collection).and_then(|it| self.collected(&it))?;
                self.count_rounds(items.len() as u64, site)?;
                for (is_there, value) in items {
                    if !round(self, is_there, value)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn count_rounds(&mut self, rounds: u64, site: &Site) -> Result<()> {
        self.rounds = self.rounds.saturating_add(rounds);
        if self.rounds > MOST_ROUNDS {
            return Err(site.error(format_args!(
                "with their loops written out, the constraints are over the limit of {MOST_ROUNDS} terms"
            )));
        }
        Ok(())
    }

    /// The element for each choice that the clauses can allow, with the literal that they do.
    fn choices(&mut self, clauses: &[Qualifier], element: &Expr) -> Result<Vec<(Literal, Flat)>> {
        let mut found = Vec::new();
        self.add_choices(clauses, element, Literal::TRUE, &mut found).map(|()| found)
    }

    fn add_choices(
        &mut self,
        clauses: &[Qualifier],
        element: &Expr,
        is_there: Literal,
        found: &mut Vec<(Literal, Flat)>,
    ) -> Result<()> {
        let mut inside = |translator: &mut Self, condition: Literal| {
            let is_there = translator.gates.all([is_there, condition]);
            translator
                .given(condition, |it| it.add_choices(&clauses[1..], element, is_there, found))
                .map(|_| true)
        };
        match clauses.first() {
            Some(Qualifier::For(domain)) => self.each(domain, &mut inside).map(drop),
            Some(Qualifier::If(condition)) => {
                self.truth(condition).and_then(|condition| inside(self, condition)).map(drop)
            }
            None if found.len() == MOST_ELEMENTS => {
                Err(element.site.error(format_args!("this is over the limit of {MOST_ELEMENTS} elements")))
            }
            None => self.value(element).map(|value| found.push((is_there, value))),
        }
    }
}

/// Whether no variable decides which array this is.
fn is_chosen_by_constants(array: &Expr) -> bool {
    match &array.term {
        _ if array.dependence != Dependence::Variables => true,
        Term::Index(operands) => {
            operands[1].dependence != Dependence::Variables && is_chosen_by_constants(&operands[0])
        }
        term => matches!(term, Term::Comprehension(_) | Term::Array { .. }),
    }
}
