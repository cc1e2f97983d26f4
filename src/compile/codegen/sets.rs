//! Operations on sets, a word at a time.

use std::ops::RangeInclusive;

use super::assembler::{Label, Value};
use super::lower::Lowering;
use crate::base::Result;
use crate::compile::vm::op::Primitive;
use crate::lang::{Arithmetic, Comparison, Domain, Expr, Interval, Scalar, Site, Term, Type};

impl Lowering<'_> {
    /// The bits that a set can have.
    fn bits_of(&self, set: Value) -> RangeInclusive<usize> {
        let (members, all) = (self.layout.members, self.layout.members.bounds());
        let bit = |member: i64| member.clamp(all.low, all.high).abs_diff(members.first) as usize;
        bit(set.items.low)..=bit(set.items.high)
    }

    /// Joins a term for each word that the set can use.
    fn over_words(
        &mut self,
        set: Value,
        joint: Primitive,
        term: impl Fn(&mut Self, Value) -> Value,
    ) -> Value {
        let (words, mut total) = (self.bits_of(set).end() / 64 + 1, self.assembler.constant(0));
        let running = (!self.is_short(words)).then(|| self.assembler.variable(total));
        self.each_offset(words, |lowering, offset| match (term(lowering, offset), running) {
            (term, Some(running)) => lowering.assembler.update(running, joint, term),
            (term, None) => total = lowering.assembler.bits(joint, total, term),
        });
        running.unwrap_or(total)
    }

    fn combined_word(&mut self, primitive: Primitive, sets: [Value; 2], offset: Value) -> Value {
        let [a, b] = sets.map(|set| self.assembler.load(set, offset, Interval::ANY));
        self.assembler.bits(primitive, a, b)
    }

    pub fn size_of_set(&mut self, set: Value) -> Value {
        let size = self.over_words(set, Primitive::Add, |Self { assembler, .. }, offset| {
            let word = assembler.load(set, offset, Interval::ANY);
            assembler.bits(Primitive::Ones, word, word)
        });
        size.within(Interval { low: 0, high: count(set.items).min(u32::MAX.into()) })
    }

    fn new_set(&mut self, site: &Site) -> Result<Value> {
        self.make_room(self.layout.members.cells, site)?;
        Ok(self.assembler.block(std::iter::repeat_n(Interval::ANY, self.layout.members.cells)))
    }

    pub fn combine_sets(
        &mut self,
        operator: Arithmetic,
        sets @ [a, b]: [Value; 2],
        site: &Site,
    ) -> Result<Value> {
        let (primitive, members) = match operator {
            Arithmetic::Or => (Primitive::Or, a.items.hull(b.items)),
            Arithmetic::And => (Primitive::And, a.items),
            _ => (Primitive::Without, a.items),
        };
        let result = self.new_set(site)?;
        self.each_offset(self.layout.members.cells, |lowering, offset| {
            let word = lowering.combined_word(primitive, sets, offset);
            lowering.assembler.store(result, offset, word);
        });
        Ok(result.holding(members))
    }

    /// A member's word in a set, and a number whose low bits are its place in that. Jumps if it has none.
    fn locate(&mut self, member: Value, outside: &mut Label) -> [Value; 2] {
        let all = self.layout.members.bounds();
        let [low, high] = [all.low, all.high].map(|it| self.assembler.constant(it));
        self.assembler.jump_if(Comparison::Less, [member, low], true, outside);
        self.assembler.jump_if(Comparison::Less, [high, member], true, outside);
        let bits = self.bits_of(member.holding(member.bounds));
        let bounds = Interval { low: *bits.start() as i64, high: *bits.end() as i64 };
        let bit = self.assembler.compute(Primitive::Subtract, [member, low], bounds);
        [self.assembler.apply(Arithmetic::Divide, bit, 64), bit]
    }

    /// Whether the set has the member, as 1 or 0. Jumps if no set can.
    pub fn member_bit(&mut self, set: Value, member: Value, outside: &mut Label) -> Value {
        let ([offset, bit], one) = (self.locate(member, outside), self.assembler.constant(1));
        let word = self.assembler.load(set, offset, Interval::ANY);
        let shifted = self.assembler.bits(Primitive::ShiftDown, word, bit);
        self.assembler.compute(Primitive::And, [shifted, one], Interval::BOOL)
    }

    /// Changes a set in place. Only the interpreter can insert a member that has no bit.
    fn put(&mut self, [set, member]: [Value; 2], is_in: bool) {
        let (mut outside, mut done) = (Label::default(), Label::default());
        let ([offset, bit], one) = (self.locate(member, &mut outside), self.assembler.constant(1));
        let (word, mask) = (
            self.assembler.load(set, offset, Interval::ANY),
            self.assembler.bits(Primitive::ShiftUp, one, bit),
        );
        let word = self.assembler.bits(if is_in { Primitive::Or } else { Primitive::Without }, word, mask);
        self.assembler.store(set, offset, word);
        if is_in && outside.is_used() {
            self.assembler.jump(&mut done);
            self.assembler.land(std::mem::take(&mut outside));
            self.assembler.escape();
        }
        [outside, done].into_iter().for_each(|label| self.assembler.land(label));
    }

    pub fn changed_set(&mut self, [set, member]: [Value; 2], is_in: bool, site: &Site) -> Result<Value> {
        let copy = self.new_set(site)?;
        self.copy(copy, set, self.layout.members.cells);
        self.put([copy, member], is_in);
        Ok(copy.holding(if is_in { set.items.hull(member.bounds) } else { set.items }))
    }

    pub fn set_of(&mut self, domain: &Domain, site: &Site) -> Result<Value> {
        if let Some(set) = self.as_set(domain)? {
            return Ok(set);
        }
        let (span, set, zero) = (self.span(domain, 8)?, self.new_set(site)?, self.assembler.constant(0));
        self.each_offset(self.layout.members.cells, |lowering, offset| {
            lowering.assembler.store(set, offset, zero)
        });
        let mut members = Interval::point(self.layout.members.first);
        self.for_each(&span, &mut |lowering| {
            let member = lowering.locals[lowering.locals.len() - 1];
            members = members.hull(member.bounds);
            lowering.put([set, member], true);
            Ok(())
        })?;
        Ok(set.holding(members))
    }

    /// A domain as a set, if it is one, or a constant array of integers that sets can hold, or a row of such.
    pub fn as_set(&mut self, domain: &Domain) -> Result<Option<Value>> {
        let Domain::Elements(expr) = domain else { return Ok(None) };
        if expr.ty == Type::SET {
            return self.value(expr).map(Some);
        } else if expr.ty.scalar != Scalar::Int || expr.ty.lengths.len() != 1 {
            return Ok(None);
        }
        let fits = |rows: usize| rows * self.layout.members.cells <= self.budget.params().codegen_table_words;
        match &expr.term {
            Term::Constant(array) if fits(1) => self.constant_sets(array, &expr.ty, &expr.site),
            Term::Index(operands) => match &operands[0].term {
                Term::Constant(rows) if fits(rows.elements().len()) => {
                    let Some(sets) = self.constant_sets(rows, &operands[0].ty, &expr.site)? else {
                        return Ok(None);
                    };
                    let index = self.value(&operands[1])?;
                    Ok(Some(self.element(&Type::SET.array(rows.elements().len()), [sets, index])))
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    /// For a search whose body only asks whether its local is in some set: a word that is 0 unless the body
    /// is `decisive` for some value.
    pub fn witnesses(&mut self, domain: &Domain, body: &Expr, decisive: bool) -> Result<Option<Value>> {
        let (member, set) = match &body.term {
            Term::Not(operand) => return self.witnesses(domain, operand, !decisive),
            Term::Member(member, set) => (&member.term, &**set),
            _ => return Ok(None),
        };
        let set = match (member, set) {
            (Term::Local(0), Domain::Elements(set)) if set.ty == Type::SET => match set.term {
                Term::Variable(index) => self.variables[index],
                Term::Local(outward @ 1..) => self.locals[self.locals.len() - outward],
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let primitive = if decisive { Primitive::And } else { Primitive::Without };
        Ok(self.as_set(domain)?.map(|values| {
            self.over_words(values, Primitive::Or, |lowering, offset| {
                lowering.combined_word(primitive, [values, set], offset)
            })
        }))
    }

    /// Lowers the body once, in a loop over the members.
    pub fn each_member(
        &mut self,
        set: Value,
        body: &mut dyn FnMut(&mut Self, Value) -> Result<()>,
    ) -> Result<()> {
        let (bits, first) = (self.bits_of(set), self.layout.members.first);
        let words = Interval { low: *bits.start() as i64 / 64, high: *bits.end() as i64 / 64 };
        let [zero, one, start, end] = [0, 1, words.low, words.high + 1].map(|it| self.assembler.constant(it));
        let offset = if words.only().is_some() { start } else { self.assembler.variable(start) };
        let (outer, mut exhausted) = (self.assembler.here(), Label::default());
        let word = self.assembler.load(set, offset.within(words), Interval::ANY);
        let base = self.assembler.apply(Arithmetic::Multiply, offset.within(words), 64);
        let base = self.assembler.apply(Arithmetic::Add, base, first);
        self.assembler.jump_if(Comparison::Equal, [word, zero], true, &mut exhausted);

        let (rest, inner) = (self.assembler.variable(word), self.assembler.here());
        let bit = self.assembler.bits(Primitive::TrailingZeros, rest, rest);
        let member = self.assembler.compute(Primitive::Add, [base, bit], set.items);
        body(self, member)?;
        let lower = self.assembler.bits(Primitive::Subtract, rest, one);
        self.assembler.update(rest, Primitive::And, lower);
        self.assembler.repeat_until([rest, zero], inner);
        self.assembler.land(exhausted);
        if words.only().is_none() {
            self.assembler.update(offset, Primitive::Add, one);
            self.assembler.repeat_until([offset, end], outer);
        }
        Ok(())
    }

    /// A sum whose terms depend on the member alone, by a table for each byte of the set. `None` if they
    /// depend on more, or some order of adding them might overflow.
    pub fn tabulated_sum(&mut self, set: Value, term: &Expr) -> Result<Option<Value>> {
        let (bits, first) = (self.bits_of(set), self.layout.members.first);
        let is_small = count(set.items) as u64 <= self.budget.params().codegen_table_members
            && count(set.items) == bits.clone().count() as i64;
        if !is_small || term.size > self.budget.params().codegen_table_term || !self.assembler.reachable {
            return Ok(None);
        }
        let (mut terms, mut bounds) = (vec![0; bits.start() % 8], Interval::point(0));
        for bit in bits.clone() {
            let Some(term) = self.folded(term, first + bit as i64)? else { return Ok(None) };
            bounds = Arithmetic::Add.bounds(bounds, Interval { low: term.min(0), high: term.max(0) });
            terms.push(term);
        }
        if bounds.low == i64::MIN || bounds.high == i64::MAX {
            return Ok(None);
        }
        self.make_room(32 * terms.len(), &term.site)?;
        let (mut total, byte_mask) = (self.assembler.constant(0), self.assembler.constant(255));
        for (byte, terms) in (*bits.start() as i64 / 8..).zip(terms.chunks(8)) {
            let subset_sum = |subset: usize| {
                (0..terms.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| terms[bit]).sum()
            };
            let table = self.derived(("sums", terms.into()), |_| (0..256).map(subset_sum));
            let [offset, shift] = [byte / 8, byte % 8 * 8].map(|it| self.assembler.constant(it));
            let word = self.assembler.load(set, offset, Interval::ANY);
            let shifted = self.assembler.bits(Primitive::ShiftDown, word, shift);
            let subset = self.assembler.bits(Primitive::And, shifted, byte_mask);
            let part = self.assembler.look_up(table, subset, table.items);
            total = self.assembler.bits(Primitive::Add, total, part);
        }
        Ok(Some(total.within(bounds)))
    }
}

/// The number of values within the bounds, or as near as 64 bits come.
pub fn count(Interval { low, high }: Interval) -> i64 {
    high.saturating_sub(low).saturating_add(1)
}
