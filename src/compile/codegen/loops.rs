//! Loops over a range, an array or a set. Short constant ones are unrolled, so that their bodies fold.

use super::assembler::{Label, Value};
use super::lower::Lowering;
use super::sets::count;
use crate::base::Result;
use crate::compile::vm::op::{Op, Primitive, Test};
use crate::lang::{Arithmetic, Comparison, Comprehension, Domain, Expr, Interval, Qualifier, Type};

/// A domain whose ends have been computed.
pub enum Span<'d> {
    Members(Value),
    Counted {
        ends: [Value; 2],
        inclusive: bool,
        /// If the loop is over an array, whose indexes the ends are.
        array: Option<(&'d Type, Value)>,
        /// The number of values, if the loop is unrolled.
        unrolled: Option<usize>,
    },
}

impl Span<'_> {
    fn most_rounds(&self) -> i64 {
        match self {
            Self::Members(set) => count(set.items),
            Self::Counted { ends: [first, end], .. } => {
                count(Interval { low: first.bounds.low, high: end.bounds.high }).max(0)
            }
        }
    }
}

impl Lowering<'_> {
    /// Computes the ends of a loop whose body has `size` nodes.
    pub fn span<'d>(&mut self, domain: &'d Domain, size: usize) -> Result<Span<'d>> {
        let (ends, inclusive, array) = match domain {
            Domain::Range { ends, inclusive } => (self.values(ends)?, *inclusive, None),
            Domain::Elements(set) if set.ty == Type::SET => return self.value(set).map(Span::Members),
            Domain::Elements(array) => {
                let value = self.value(array)?;
                ([self.assembler.constant(0), self.length(&array.ty, value)], false, Some((&array.ty, value)))
            }
            #[allow(unreachable_patterns, reason = "from outside the engine, the list of domains is open")]
            _ => return Err(crate::base::Error::new("a model cannot run over this")),
        };
        let room = if self.unrolled < self.budget.params().unroll_total_nodes {
            self.most_unrolled / self.copies / size.max(1)
        } else {
            0
        };
        let count = ends[0].bounds.only().zip(ends[1].bounds.only());
        let count =
            count.map(|(low, high)| (i128::from(high) - i128::from(low) + i128::from(inclusive)).max(0));
        let unrolled =
            count.and_then(|count| usize::try_from(count).ok()).filter(|&count| count <= room.max(1));
        self.unrolled += unrolled.unwrap_or(0) * size;
        Ok(Span::Counted { ends, inclusive, array, unrolled })
    }

    /// Lowers the body with one more local, once for each value or once in a loop.
    pub fn for_each(&mut self, span: &Span, body: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut iteration = |lowering: &mut Self, index: Value| {
            if lowering.assembler.reachable {
                let local = match *span {
                    Span::Counted { array: Some((ty, array)), .. } => lowering.item(ty, [array, index]),
                    _ => index,
                };
                lowering.locals.push(local);
                body(lowering)?;
                lowering.locals.pop();
            }
            Ok(())
        };
        match *span {
            Span::Members(set) => self.each_member(set, &mut iteration)?,
            Span::Counted { ends: [first, _], unrolled: Some(count), .. } => {
                let outer = self.copies;
                self.copies *= count.max(1);
                for offset in 0..count as i64 {
                    let index = self.assembler.constant(first.bounds.low + offset);
                    iteration(self, index)?;
                }
                self.copies = outer;
            }
            Span::Counted { ends: ends @ [first, end], inclusive, .. } => {
                let (mut after, comparison) =
                    (Label::default(), if inclusive { Comparison::AtMost } else { Comparison::Less });
                self.assembler.jump_if(comparison, ends, false, &mut after);
                let [one, beyond] = [1, inclusive.into()].map(|it| self.assembler.constant(it));
                let stop = self.assembler.bits(Primitive::Add, end, beyond);
                let (counter, top) = (self.assembler.variable(first), self.assembler.here());
                let high = end.bounds.high.saturating_sub((!inclusive).into());
                iteration(self, counter.within(Interval { low: first.bounds.low, high }))?;
                self.assembler.update(counter, Primitive::Add, one);
                self.assembler.repeat_until([counter, stop], top);
                self.assembler.land(after);
            }
        }
        Ok(())
    }

    /// Lowers the body for each choice of the locals that the clauses allow. It has `size` nodes.
    pub fn for_each_choice(
        &mut self,
        clauses: &[Qualifier],
        size: usize,
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        match clauses.split_first() {
            _ if !self.assembler.reachable => Ok(()),
            None => body(self),
            Some((Qualifier::For(domain), inner)) => {
                let size_of = |clause: &Qualifier| match clause {
                    Qualifier::For(domain) => domain.size(),
                    Qualifier::If(condition) => condition.size,
                };
                let span = self.span(domain, inner.iter().map(size_of).sum::<usize>() + size)?;
                self.for_each(&span, &mut |lowering| lowering.for_each_choice(inner, size, body))
            }
            Some((Qualifier::If(condition), inner)) => {
                let mut skipped = Label::default();
                self.branch(condition, false, &mut skipped)?;
                self.for_each_choice(inner, size, body)?;
                self.assembler.land(skipped);
                Ok(())
            }
        }
    }

    /// Jumps if whether the domain has the value comes out as `wanted`.
    pub fn branch_on_item(
        &mut self,
        value: Value,
        domain: &Domain,
        wanted: bool,
        label: &mut Label,
    ) -> Result<()> {
        let (span, mut onward) = (self.span(domain, 1)?, Label::default());
        if let Span::Counted { ends: [first, end], inclusive, array: None, .. } = span {
            let comparison = if inclusive { Comparison::AtMost } else { Comparison::Less };
            self.assembler.jump_on(
                Test::Less,
                [value, first],
                if wanted { &mut onward } else { &mut *label },
            );
            self.assembler.jump_if(comparison, [value, end], wanted, label);
        } else {
            self.for_each(&span, &mut |lowering| {
                let item = lowering.locals[lowering.locals.len() - 1];
                lowering.assembler.jump_on(
                    Test::Equal,
                    [value, item],
                    if wanted { &mut *label } else { &mut onward },
                );
                Ok(())
            })?;
            if !wanted {
                self.assembler.jump(label);
            }
        }
        self.assembler.land(onward);
        Ok(())
    }

    pub fn extreme(&mut self, operator: Arithmetic, of: &Comprehension) -> Result<Value> {
        let (primitive, neutral) =
            if operator == Arithmetic::Min { (Primitive::Min, i64::MAX) } else { (Primitive::Max, i64::MIN) };
        let [zero, one, neutral] = [0, 1, neutral].map(|it| self.assembler.constant(it));
        let (best, has_any, mut bounds) =
            (self.assembler.variable(neutral), self.assembler.variable(zero), None);
        self.for_each_choice(&of.clauses, of.element.size, &mut |lowering| {
            let value = lowering.value(&of.element)?;
            lowering.assembler.update(best, primitive, value);
            lowering.assembler.emit(Op::Copy { into: has_any.cell, from: one.cell });
            bounds = Some(value.bounds.hull(bounds.unwrap_or(value.bounds)));
            Ok(())
        })?;
        self.assembler.escape_on(Test::Equal, [has_any, zero]);
        Ok(best.within(bounds.unwrap_or(Interval::ANY)))
    }

    pub fn sum(&mut self, domain: &Domain, body: &Expr) -> Result<Value> {
        let (span, mut total) = (self.span(domain, body.size)?, self.assembler.constant(0));
        if let Span::Members(set) = span
            && let Some(total) = self.tabulated_sum(set, body)?
        {
            return Ok(total);
        }
        let is_unrolled = matches!(span, Span::Counted { unrolled: Some(_), .. });
        let running = (!is_unrolled).then(|| self.assembler.variable(total));
        self.for_each(&span, &mut |lowering| {
            let term = lowering.value(body)?;
            let Some(running @ Value { cell: into, .. }) = running else {
                total = lowering.assembler.arithmetic(Arithmetic::Add, [total, term]);
                return Ok(());
            };
            let bounds =
                Arithmetic::Multiply.bounds(term.bounds, Interval { low: 0, high: span.most_rounds() });
            if bounds.low > -i64::MAX && bounds.high < i64::MAX {
                lowering.assembler.update(running, Primitive::Add, term);
            } else {
                lowering.assembler.emit(Op::Checked {
                    primitive: Primitive::Add,
                    into,
                    a: into,
                    b: term.cell,
                });
            }
            total = running.within(Interval {
                low: if bounds.low == -i64::MAX { i64::MIN } else { bounds.low },
                ..bounds
            });
            Ok(())
        })?;
        Ok(total)
    }
}
