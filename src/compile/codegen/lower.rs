//! Turns typed expressions into instructions. A condition becomes jumps, and a constant no code at all.
//! What has no instructions, such as a global constraint, is left to the interpreter.

use std::collections::HashMap;

use super::assembler::{Assembler, Label, Value};
use crate::base::{Budget, Result};
use crate::compile::space::layout::Layout;
use crate::compile::vm::op::{Op, Position, Primitive};
use crate::lang::{
    Arithmetic, Comparison, Datum, Domain, Evaluator, Expr, Function, Interval, Scalar, Site, Term, Type,
};

const MOST_CELLS: usize = 1 << 25;

pub struct Lowering<'b> {
    pub assembler: Assembler,
    pub budget: &'b Budget,
    pub layout: &'b Layout,
    /// The cell of the first slot, once a routine has unpacked it. The others follow.
    pub first_slot: usize,
    pub variables: Vec<Value>,
    pub tables: Tables,
    /// Parameters and quantifiers' variables, outermost first.
    pub locals: Vec<Value>,
    /// How many nodes a nest of loops may be unrolled to.
    pub most_unrolled: usize,
    /// How many times the loops around the current expression are unrolled.
    pub copies: usize,
    /// How many nodes unrolling has made so far.
    pub unrolled: usize,
}

impl Lowering<'_> {
    /// The number of cells of a value that is not ragged.
    pub fn cells(&self, ty: &Type) -> usize {
        ty.cells().saturating_mul(if ty.scalar == Scalar::Set { self.layout.members.cells } else { 1 })
    }

    /// Leaves an expression that has no instructions to the interpreter.
    pub fn uncompiled(&mut self, expr: &Expr) -> Result<Value> {
        let folded = expr
            .is_constant()
            .then(|| Evaluator::new(&self.layout.model.scope, &[], self.budget).value(expr));
        let value = match folded {
            Some(Ok(value)) => self.constant(&value, &expr.ty, &expr.site)?,
            Some(Err(limit)) if limit.is_limit() => return Err(limit),
            _ => None,
        };
        Ok(value.unwrap_or_else(|| self.assembler.escape()))
    }

    /// Asks before the frame grows by so many cells.
    pub fn make_room(&self, cells: usize, site: &Site) -> Result<()> {
        if (self.assembler.cells() + self.assembler.emitted).saturating_add(cells) > MOST_CELLS {
            return Err(
                site.error(format_args!("the compiled model is over the limit of {MOST_CELLS} values"))
            );
        }
        if cells > 1 {
            self.budget.reserve(cells * 32)?;
        }
        self.budget.tick(10 + cells)
    }

    /// Emits code that computes the expression. It must be reachable, and stays so.
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        self.make_room(1, &expr.site)?;
        Ok(match &expr.term {
            _ if !has_instructions(expr) => self.uncompiled(expr)?,
            Term::Constant(value) => {
                self.constant(value, &expr.ty, &expr.site)?.unwrap_or_else(|| self.assembler.escape())
            }
            Term::Variable(index) => self.variables[*index],
            Term::Local(outward) => self.locals[self.locals.len() - 1 - outward],
            Term::Length(set) if set.ty == Type::SET => self.value(set).map(|set| self.size_of_set(set))?,
            Term::Length(array) => self.value(array).map(|value| self.length(&array.ty, value))?,
            Term::Let { arguments, body } => {
                self.with_arguments(arguments, |lowering| lowering.value(body))?
            }
            Term::Arithmetic(operator, operands) if expr.ty == Type::SET => {
                let sets = self.values(operands)?;
                self.combine_sets(*operator, sets, &expr.site)?
            }
            Term::Apply(Function::Flat, arguments) => self.value(&arguments[0])?,
            Term::Apply(function, arguments) => {
                let operands = [self.value(&arguments[0])?, self.value(&arguments[1])?];
                self.changed_set(operands, *function == Function::Insert, &expr.site)?
            }
            Term::SetOf(domain) => self.set_of(domain, &expr.site)?,
            Term::Extreme { operator, of } => self.extreme(*operator, of)?,
            Term::Comprehension(of) => self.comprehension(expr, of)?,
            Term::Abs(operand) => {
                let (zero, operand) = (self.assembler.constant(0), self.value(operand)?);
                let negated = self.assembler.arithmetic(Arithmetic::Subtract, [zero, operand]);
                self.assembler
                    .arithmetic(Arithmetic::Max, [operand, negated])
                    .within(Interval { low: 0, high: i64::MAX })
            }
            Term::Arithmetic(operator, operands) => {
                let operands = self.values(operands)?;
                self.assembler.arithmetic(*operator, operands)
            }
            Term::Not(_)
            | Term::Compare(..)
            | Term::Logic { .. }
            | Term::Search { .. }
            | Term::Member(..) => {
                self.select(expr, |lowering, truth| Ok(lowering.assembler.constant(truth.into())))?
            }
            Term::If(parts) => {
                self.select(&parts[0], |lowering, truth| lowering.value(&parts[2 - usize::from(truth)]))?
            }
            Term::Array { parts, times } => {
                let values = parts.iter().map(|part| self.value(part)).collect::<Result<_>>()?;
                self.array(expr, values, *times)?
            }
            Term::Index(operands) => {
                let values = self.values(operands)?;
                self.element(&operands[0].ty, values)
            }
            Term::Sum { domain, body } => self.sum(domain, body)?,
            _ => self.uncompiled(expr)?,
        })
    }

    pub fn values(&mut self, [a, b]: &[Expr; 2]) -> Result<[Value; 2]> {
        Ok([self.value(a)?, self.value(b)?])
    }

    /// The value of an expression with one more local, if it takes no code.
    pub fn folded(&mut self, expr: &Expr, local: i64) -> Result<Option<i64>> {
        let (start, local) = (self.assembler.code.len(), self.assembler.constant(local));
        self.locals.push(local);
        let value = self.value(expr)?;
        self.locals.pop();
        Ok(value.bounds.only().filter(|_| self.assembler.code.len() == start))
            .inspect(|_| self.assembler.code.truncate(start))
    }

    fn with_arguments<T>(
        &mut self,
        arguments: &[Expr],
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (outer, values) =
            (self.locals.len(), arguments.iter().map(|it| self.value(it)).collect::<Result<Vec<_>>>()?);
        self.locals.extend(values);
        let result = body(self);
        self.locals.truncate(outer);
        result
    }

    /// Emits code that jumps if the condition comes out as `wanted`, and otherwise goes on.
    pub fn branch(&mut self, condition: &Expr, wanted: bool, label: &mut Label) -> Result<()> {
        if !self.assembler.reachable {
            return Ok(());
        }
        let mut onward = Label::default();
        match &condition.term {
            _ if !has_instructions(condition) => self.branch_on_value(condition, wanted, label)?,
            Term::Let { arguments, body } => {
                self.with_arguments(arguments, |lowering| lowering.branch(body, wanted, label))?
            }
            Term::Member(value, domain) => {
                let value = self.value(value)?;
                self.branch_on_member(value, domain, wanted, label)?;
            }
            Term::Not(operand) => self.branch(operand, !wanted, label)?,
            Term::Logic { decisive, operands } => {
                self.branch(
                    &operands[0],
                    *decisive,
                    if wanted == *decisive { &mut *label } else { &mut onward },
                )?;
                self.branch(&operands[1], wanted, label)?;
            }
            Term::Search { decisive, domain, body } => {
                if let Some(witnesses) = self.witnesses(domain, body, *decisive)? {
                    let operands = [witnesses, self.assembler.constant(0)];
                    self.assembler.jump_if(Comparison::Equal, operands, wanted != *decisive, label);
                    return Ok(());
                }
                let span = self.span(domain, body.size)?;
                let decided = if wanted == *decisive { &mut *label } else { &mut onward };
                self.for_each(&span, &mut |lowering| lowering.branch(body, *decisive, decided))?;
                if wanted != *decisive {
                    self.assembler.jump(label);
                }
            }
            Term::Compare(_, operands) if is_block(&operands[0].ty) => {
                let blocks = self.values(operands)?;
                self.jump_if_unlike(&operands[0].ty, blocks, if wanted { &mut onward } else { &mut *label });
                if wanted {
                    self.assembler.jump(label);
                }
            }
            Term::Compare(comparison, operands) => {
                let values = self.values(operands)?;
                self.assembler.jump_if(*comparison, values, wanted, label);
            }
            _ => self.branch_on_value(condition, wanted, label)?,
        }
        self.assembler.land(onward);
        Ok(())
    }

    fn branch_on_value(&mut self, condition: &Expr, wanted: bool, label: &mut Label) -> Result<()> {
        let values = [self.value(condition)?, self.assembler.constant(0)];
        self.assembler.jump_if(Comparison::Equal, values, !wanted, label);
        Ok(())
    }

    /// One of two values, by a condition. Only the branches that can be taken are lowered.
    fn select(
        &mut self,
        condition: &Expr,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Value>,
    ) -> Result<Value> {
        let (start, mut otherwise, mut end) = (self.assembler.here(), Label::default(), Label::default());
        self.branch(condition, false, &mut otherwise)?;
        if !otherwise.is_used() || !self.assembler.reachable {
            let truth = !otherwise.is_used();
            self.assembler.land(otherwise);
            return arm(self, truth);
        }
        let (fork, first) = (self.assembler.here() - 1, arm(self, true)?);
        let result = self.assembler.variable(first);
        self.assembler.jump(&mut end);
        self.assembler.land(otherwise);
        let (middle, second) = (self.assembler.here(), arm(self, false)?);
        if !self.straighten([start, fork, middle], [result, first, second]) {
            self.assembler.emit(Op::Copy { into: result.cell, from: second.cell });
            self.assembler.land(end);
        }
        Ok(result.within(first.bounds.hull(second.bounds)).holding(first.items.hull(second.items)))
    }

    /// Makes a choice without a jump, if its condition has just the one at `fork`, and its branches are short
    /// and cannot escape. The second begins at `middle`.
    fn straighten(&mut self, positions: [Position; 3], [result, first, second]: [Value; 3]) -> bool {
        let ([start, fork, middle], code) = (positions.map(|it| it as usize), &self.assembler.code);
        let is_plain = |op: &Op| {
            matches!(op, Op::Copy { .. } | Op::Compute { .. } | Op::Select { .. } | Op::Load { .. })
        };
        let Op::JumpIf { test, a, b, .. } = code[fork] else { return false };
        if code.len() - fork > self.budget.params().codegen_speculated
            || !code[fork + 1..middle - 1].iter().chain(&code[middle..]).all(is_plain)
            || code[start..fork]
                .iter()
                .rev()
                .any(|&(mut op)| op.target().is_some_and(|to| *to as usize > fork))
        {
            return false;
        }
        let condition = self.assembler.cell(Interval::BOOL).cell;
        self.assembler.code[fork] = Op::Compute { primitive: Primitive::Test(test), into: condition, a, b };
        self.assembler.code.drain(middle - 2..middle);
        self.assembler.emit(Op::Select { into: result.cell, condition, yes: second.cell, no: first.cell });
        true
    }

    fn branch_on_member(
        &mut self,
        value: Value,
        domain: &Domain,
        wanted: bool,
        label: &mut Label,
    ) -> Result<()> {
        let mut onward = Label::default();
        match self.as_set(domain)? {
            Some(set) => {
                let bit = self.member_bit(set, value, if wanted { &mut onward } else { &mut *label });
                let zero = self.assembler.constant(0);
                self.assembler.jump_if(Comparison::Equal, [bit, zero], !wanted, label);
            }
            None => self.branch_on_item(value, domain, wanted, label)?,
        }
        self.assembler.land(onward);
        Ok(())
    }
}

/// Whether a value is held as the address of its cells.
pub fn is_block(ty: &Type) -> bool {
    ty.is_array() || ty.scalar == Scalar::Set
}

/// Whether there are instructions for the expression's outermost operation, and its value is not better
/// computed once. Of ragged arrays, only constants and their rows are compiled.
fn has_instructions(expr: &Expr) -> bool {
    let is_plain = |it: &Expr| !it.ty.is_ragged() && it.ty.scalar != Scalar::Real;
    match &expr.term {
        _ if expr.ty.scalar == Scalar::Real => false,
        Term::Constant(_) | Term::Local(_) | Term::Index(_) | Term::Let { .. } => true,
        Term::Compare(_, operands) => operands.iter().all(is_plain),
        Term::Member(value, domain) => {
            !is_block(&value.ty)
                && is_plain(value)
                && !matches!(&**domain, Domain::Elements(it) if it.ty.scalar == Scalar::Real)
        }
        Term::Comprehension(of) if of.has_varying_clauses() => false,
        Term::Apply(Function::Flat, arrays) if arrays.len() > 1 => false,
        Term::Apply(Function::Insert | Function::Remove | Function::Flat, _)
        | Term::SetOf(_)
        | Term::Comprehension(_)
        | Term::Extreme { .. } => is_plain(expr) && !expr.is_constant(),
        Term::Apply(..) => false,
        _ => is_plain(expr),
    }
}

/// How a constant array is laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arrangement {
    Flat,
    /// Each row has its length in the cell before it, and the rows of an array are addresses.
    Ragged,
    /// Its innermost rows are sets.
    Sets,
}

/// The constants that are in the frame already.
#[derive(Default)]
pub struct Tables {
    /// By the address of their elements. Each is held, so that its address is not used again.
    pub arrays: HashMap<(*const Datum, Arrangement), (Datum, Option<Value>)>,
    /// The tables that the compiler itself makes, by the numbers that they are made from.
    pub derived: HashMap<(&'static str, Vec<i64>), Value>,
    pub longest_row: i64,
    pub row_addresses: Option<Interval>,
}
