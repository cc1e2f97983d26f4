//! Partial evaluation: what the state settles of a chance is computed, and the rest becomes operations on a tape.
//!
//! Every scalar there is a float. What has no value, or has no such operations, is NaN, which sends its row to the plain
//! evaluator.

use std::rc::Rc;

use super::formulas::{binary, choose, ln_density, ln_normal, logarithm, unary};
use crate::base::Result;
use crate::base::error::unless_faulty;
use crate::hmm::tape::Binary::{Add, Divide, Equal, Less, Max, Min, Multiply, Subtract};
use crate::hmm::tape::Unary::{Exp, Floor, Round, Sqrt};
use crate::hmm::tape::{Node, Op, Tape};
use crate::lang::{
    Arithmetic, Comparison, Comprehension, Datum, Domain, Evaluator, Expr, Function, Qualifier, Scalar, Site,
    Term,
};

#[derive(Clone)]
pub(super) enum Traced {
    Known(Datum),
    Node(Node),
    Array(Rc<[Traced]>),
}

impl Traced {
    fn elements(&self) -> Option<Rc<[Self]>> {
        match self {
            Self::Known(Datum::Set(members)) => {
                Some(members.iter().map(|&it| Self::Known(it.into())).collect())
            }
            Self::Known(array) => Some(array.elements().iter().cloned().map(Self::Known).collect()),
            Self::Array(elements) => Some(elements.clone()),
            Self::Node(_) => None,
        }
    }

    fn scalars(&self) -> Vec<Self> {
        match self {
            Self::Known(Datum::Array(_)) | Self::Array(_) => {
                self.elements().iter().flat_map(|it| it.iter()).flat_map(Self::scalars).collect()
            }
            scalar => vec![scalar.clone()],
        }
    }
}

pub(super) struct Tracer<'t, 'e> {
    tape: &'t mut Tape,
    /// It has a stand-in for each local that is not known.
    evaluator: Evaluator<'e>,
    locals: Vec<Traced>,
    givens: &'t [Traced],
    /// The first expression that had no operations.
    opaque: &'t mut Option<Site>,
}

impl<'t, 'e> Tracer<'t, 'e> {
    /// Givens beyond these have their usual values.
    pub fn new(
        tape: &'t mut Tape,
        evaluator: Evaluator<'e>,
        givens: &'t [Traced],
        opaque: &'t mut Option<Site>,
    ) -> Self {
        Self { tape, evaluator, locals: Vec::new(), givens, opaque }
    }

    /// The logarithm of a chance with these parameters.
    pub fn ln_chance(&mut self, chance: &Expr, parameters: impl IntoIterator<Item = Traced>) -> Result<Node> {
        self.with_locals(parameters, |tracer| {
            if tracer.is_known(chance, 0) {
                return tracer.evaluator.ln_chance(chance).map(|ln| tracer.tape.constant(ln));
            }
            let value = tracer.node(chance)?;
            Ok(logarithm(tracer.tape, value))
        })
    }

    fn with_locals<T>(
        &mut self,
        locals: impl IntoIterator<Item = Traced>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.locals.len();
        for local in locals {
            self.evaluator.locals.push(if let Traced::Known(value) = &local {
                value.clone()
            } else {
                0.into()
            });
            self.locals.push(local);
        }
        let result = work(self);
        self.locals.truncate(outer);
        self.evaluator.locals.truncate(outer);
        result
    }

    /// For an expression with so many locals of its own around it.
    fn is_known(&self, expr: &Expr, own: usize) -> bool {
        let mut is_known = match expr.term {
            Term::Local(outward) => outward
                .checked_sub(own)
                .is_none_or(|it| matches!(self.locals.iter().nth_back(it), Some(Traced::Known(_)))),
            Term::Apply(Function::Given(place), _) => place >= self.givens.len(),
            _ => true,
        };
        expr.term.each_operand(|operand, bound| is_known = is_known && self.is_known(operand, own + bound));
        is_known
    }

    fn give_up(&mut self, expr: &Expr) -> Traced {
        self.opaque.get_or_insert_with(|| expr.site.clone());
        Traced::Node(self.tape.constant(f64::NAN))
    }

    fn node_of(&mut self, value: &Traced) -> Node {
        match *value {
            Traced::Node(node) => node,
            Traced::Known(Datum::Far { is_negative: false, ln }) => {
                let ln = self.tape.constant(f64::from_bits(ln));
                unary(self.tape, Exp, ln)
            }
            Traced::Known(ref number @ (Datum::Int(_) | Datum::Real(_))) => self.tape.constant(number.real()),
            _ => self.tape.constant(f64::NAN),
        }
    }

    fn node(&mut self, expr: &Expr) -> Result<Node> {
        self.trace(expr).map(|value| self.node_of(&value))
    }

    fn trace(&mut self, expr: &Expr) -> Result<Traced> {
        self.evaluator.budget.tick(20 + expr.size.min(200))?;
        if self.is_known(expr, 0) {
            // It may lie in a branch that no row takes.
            let known = unless_faulty(self.evaluator.in_chance(expr))?;
            return Ok(known.map_or_else(|| Traced::Node(self.tape.constant(f64::NAN)), Traced::Known));
        }
        Ok(self.operations(expr)?.unwrap_or_else(|| self.give_up(expr)))
    }

    /// `None` if there are none for it.
    fn operations(&mut self, expr: &Expr) -> Result<Option<Traced>> {
        let is_number = |it: &Expr| !it.ty.is_array() && it.ty.scalar != Scalar::Set;
        let node = match &expr.term {
            &Term::Local(outward) => return Ok(self.locals.iter().nth_back(outward).cloned()),
            &Term::Apply(Function::Given(place), _) => return Ok(Some(self.givens[place].clone())),
            Term::Let { arguments, body } => {
                let arguments = self.all(arguments)?;
                return self.with_locals(arguments, |it| it.trace(body)).map(Some);
            }
            Term::Array { parts, times } => {
                return Ok(Some(Traced::Array(
                    self.all(parts)?.iter().cycle().take(parts.len() * times).cloned().collect(),
                )));
            }
            Term::Comprehension(of) => return Ok(self.comprehension(of)?.map(|it| Traced::Array(it.into()))),
            Term::Apply(Function::Flat, arrays) => {
                return Ok(Some(Traced::Array(self.all(arrays)?.iter().flat_map(Traced::scalars).collect())));
            }
            Term::Length(array) => {
                return Ok(self.trace(array)?.elements().map(|it| Traced::Known((it.len() as i64).into())));
            }
            Term::Index(operands) => {
                let (array, index) = (self.trace(&operands[0])?, self.trace(&operands[1])?);
                return Ok(array.elements().and_then(|options| self.pick(&index, &options)));
            }
            Term::If(parts) => match self.trace(&parts[0])? {
                Traced::Known(truth) => {
                    return self.trace(&parts[if truth.int() != 0 { 1 } else { 2 }]).map(Some);
                }
                condition => {
                    let options = [self.trace(&parts[2])?, self.trace(&parts[1])?];
                    return Ok(self.pick(&condition, &options));
                }
            },
            &Term::Logic { decisive, ref operands } => {
                let ([first, second], settled) = (self.pair(operands)?, f64::from(decisive));
                if decisive {
                    choose(self.tape, first, settled, second)
                } else {
                    choose(self.tape, first, second, settled)
                }
            }
            Term::Not(operand) => self.node(operand).map(|it| binary(self.tape, Subtract, 1.0, it))?,
            Term::Abs(operand) => {
                let number = self.node(operand)?;
                let negated = binary(self.tape, Subtract, 0.0, number);
                binary(self.tape, Max, number, negated)
            }
            Term::Arithmetic(operator, operands) if is_number(expr) => {
                let operands = self.pair(operands)?;
                return Ok(self.arithmetic(*operator, operands, &expr.ty.scalar).map(Traced::Node));
            }
            Term::Compare(comparison, operands) if is_number(&operands[0]) => {
                let operands = self.pair(operands)?;
                self.compare(*comparison, operands)
            }
            Term::Member(value, domain) if is_number(value) => {
                let value = self.node(value)?;
                return self.membership(value, domain).map(|it| it.map(Traced::Node));
            }
            Term::Sum { domain, body } | Term::Search { domain, body, .. } => {
                let (op, none) = match expr.term {
                    Term::Search { decisive: true, .. } => (Max, 0.0),
                    Term::Search { .. } => (Min, 1.0),
                    _ => (Add, 0.0),
                };
                let Some(values) = self.values_of(domain)? else { return Ok(None) };
                let terms = values
                    .iter()
                    .map(|it| self.with_locals([it.clone()], |it| it.node(body)))
                    .collect::<Result<Vec<_>>>()?;
                terms
                    .into_iter()
                    .reduce(|a, b| binary(self.tape, op, a, b))
                    .unwrap_or_else(|| self.tape.constant(none))
            }
            Term::Extreme { operator, of } => {
                let terms =
                    Vec::from_iter(self.comprehension(of)?.iter().flatten().map(|it| self.node_of(it)));
                let op = if *operator == Arithmetic::Min { Min } else { Max };
                return Ok(terms.into_iter().reduce(|a, b| binary(self.tape, op, a, b)).map(Traced::Node));
            }
            Term::Apply(function, arguments) if arguments.iter().all(is_number) => {
                let arguments = arguments.iter().map(|it| self.node(it)).collect::<Result<Vec<_>>>()?;
                return Ok(self.apply(*function, &arguments).map(Traced::Node));
            }
            _ => return Ok(None),
        };
        Ok(Some(Traced::Node(node)))
    }

    fn all(&mut self, parts: &[Expr]) -> Result<Vec<Traced>> {
        parts.iter().map(|it| self.trace(it)).collect()
    }

    fn pair(&mut self, [a, b]: &[Expr; 2]) -> Result<[Node; 2]> {
        Ok([self.node(a)?, self.node(b)?])
    }

    fn pick(&mut self, index: &Traced, options: &[Traced]) -> Option<Traced> {
        if let Traced::Known(index) = index {
            let picked = usize::try_from(index.int()).ok().and_then(|it| options.get(it)).cloned();
            return Some(picked.unwrap_or_else(|| Traced::Node(self.tape.constant(f64::NAN))));
        }
        match options.first()? {
            Traced::Known(Datum::Set(_)) => None,
            Traced::Known(Datum::Array(_)) | Traced::Array(_) => {
                let rows = options.iter().map(Traced::elements).collect::<Option<Vec<_>>>()?;
                let length = Some(rows[0].len()).filter(|&it| rows.iter().all(|row| row.len() == it))?;
                (0..length)
                    .map(|at| self.pick(index, &Vec::from_iter(rows.iter().map(|row| row[at].clone()))))
                    .collect::<Option<_>>()
                    .map(Traced::Array)
            }
            _ => {
                let op = Op::Pick(self.node_of(index), options.iter().map(|it| self.node_of(it)).collect());
                Some(Traced::Node(self.tape.add(op)))
            }
        }
    }

    fn arithmetic(&mut self, operator: Arithmetic, [a, b]: [Node; 2], scalar: &Scalar) -> Option<Node> {
        let op = match (operator, scalar) {
            (Arithmetic::Add, _) => Add,
            (Arithmetic::Subtract, _) => Subtract,
            (Arithmetic::Multiply, _) => Multiply,
            (Arithmetic::Divide, Scalar::Real) => Divide,
            (Arithmetic::Min, _) | (Arithmetic::And, Scalar::Bool) => Min,
            (Arithmetic::Max, _) | (Arithmetic::Or, Scalar::Bool) => Max,
            (Arithmetic::Divide | Arithmetic::Remainder, _) => {
                let negated = binary(self.tape, Subtract, 0.0, b);
                let size = binary(self.tape, Max, b, negated);
                let times = self.apply(Function::Floor, &[a, size])?;
                let whole = binary(self.tape, Multiply, times, size);
                return Some(if operator == Arithmetic::Divide {
                    binary(self.tape, Divide, whole, b)
                } else {
                    binary(self.tape, Subtract, a, whole)
                });
            }
            _ => return None,
        };
        Some(binary(self.tape, op, a, b))
    }

    fn compare(&mut self, comparison: Comparison, [a, b]: [Node; 2]) -> Node {
        match comparison {
            Comparison::Equal => binary(self.tape, Equal, a, b),
            Comparison::Less => binary(self.tape, Less, a, b),
            Comparison::AtMost => {
                let is_more = binary(self.tape, Less, b, a);
                binary(self.tape, Subtract, 1.0, is_more)
            }
        }
    }

    fn membership(&mut self, value: Node, domain: &Domain) -> Result<Option<Node>> {
        if let &Domain::Range { ref ends, inclusive } = domain {
            let [first, end] = self.pair(ends)?;
            let is_after = self.compare(Comparison::AtMost, [first, value]);
            let is_before =
                self.compare(if inclusive { Comparison::AtMost } else { Comparison::Less }, [value, end]);
            return Ok(Some(binary(self.tape, Min, is_after, is_before)));
        }
        let none = self.tape.constant(0.0);
        Ok(self.values_of(domain)?.map(|members| {
            members.iter().fold(none, |any, member| {
                let member = self.node_of(member);
                let is_it = binary(self.tape, Equal, value, member);
                binary(self.tape, Max, any, is_it)
            })
        }))
    }

    fn apply(&mut self, function: Function, arguments: &[Node]) -> Option<Node> {
        let tape = &mut *self.tape;
        let (x, last) = (arguments[0], arguments[arguments.len() - 1]);
        let is_quotient = arguments.len() == 2 && !matches!(function, Function::Density(_));
        let number = if is_quotient { binary(tape, Divide, x, last) } else { x };
        Some(match function {
            Function::Real => number,
            Function::Exp => unary(tape, Exp, x),
            Function::Ln => logarithm(tape, x),
            Function::Sqrt => unary(tape, Sqrt, x),
            Function::Floor => unary(tape, Floor, number),
            Function::Ceil => {
                let negated = binary(tape, Subtract, 0.0, number);
                let floor = unary(tape, Floor, negated);
                binary(tape, Subtract, 0.0, floor)
            }
            Function::Round => unary(tape, Round, number),
            Function::ExactQuotient => {
                let whole = unary(tape, Floor, number);
                let is_whole = binary(tape, Equal, whole, number);
                choose(tape, is_whole, number, f64::NAN)
            }
            Function::Normal | Function::Density(_) => {
                let ln = match function {
                    Function::Density(family) => ln_density(tape, family, x, [arguments[1], last]),
                    _ => ln_normal(tape, x, arguments[1], last),
                };
                unary(tape, Exp, ln)
            }
            _ => return None,
        })
    }

    /// `None` if the rows decide which they are.
    fn values_of(&mut self, domain: &Domain) -> Result<Option<Rc<[Traced]>>> {
        match domain {
            Domain::Elements(array) => Ok(self.trace(array)?.elements()),
            range if range.parts().iter().all(|it| self.is_known(it, 0)) => {
                let mut values = Vec::new();
                let listed = self.evaluator.each(range, &mut |it| {
                    values.extend(it.locals().last().cloned().map(Traced::Known));
                    it.budget.reserve(values.len() * size_of::<Traced>()).map(|()| true)
                });
                Ok(unless_faulty(listed)?.map(|_| values.into()))
            }
            _ => Ok(None),
        }
    }

    fn comprehension(&mut self, of: &Comprehension) -> Result<Option<Vec<Traced>>> {
        let mut elements = Vec::new();
        Ok(self.gather(&of.clauses, &of.element, &mut elements)?.then_some(elements))
    }

    /// False if the rows decide which elements there are.
    fn gather(&mut self, clauses: &[Qualifier], element: &Expr, out: &mut Vec<Traced>) -> Result<bool> {
        match clauses.split_first() {
            None => out.push(self.trace(element)?),
            Some((Qualifier::If(condition), inner)) => {
                let Traced::Known(truth) = self.trace(condition)? else { return Ok(false) };
                return Ok(truth.int() == 0 || self.gather(inner, element, out)?);
            }
            Some((Qualifier::For(domain), inner)) => {
                let Some(values) = self.values_of(domain)? else { return Ok(false) };
                for value in values.iter() {
                    if !self.with_locals([value.clone()], |it| it.gather(inner, element, out))? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }
}
