//! Code that unpacks the slots that a routine reads, and packs what a move assigns.

use std::ops::Range;

use super::arrays::cell_bounds;
use super::assembler::{Label, Value};
use super::lower::{Lowering, is_block};
use crate::base::Result;
use crate::compile::space::layout::Slot;
use crate::compile::vm::op::{Primitive, Test};
use crate::lang::{Arithmetic, Comparison, Expr, Interval, Universe};

/// Values that lie further apart get no table of their codes. Symbols never do.
const MOST_TABULATED: i64 = 1 << 20;

/// One of a variable's slots, by its address in the unpacked state.
#[derive(Clone, Copy)]
struct SlotAt {
    variable: usize,
    address: Value,
}

/// An entry of a move's `set`.
pub struct Assignment<'e> {
    place: &'e Expr,
    first: SlotAt,
    value: Value,
}

impl Lowering<'_> {
    /// Something about a slot: a constant if the slot is known or the variable's slots agree, or else from a table.
    fn about(
        &mut self,
        SlotAt { variable, address }: SlotAt,
        name: &'static str,
        property: fn(&Slot) -> i64,
    ) -> Value {
        let own = self.layout.slots_in(variable);
        let (first, slots) = (self.first_slot + own.start, &self.layout.slots[own]);
        if let Some(slot) = address.address().and_then(|address| slots.get(address.checked_sub(first)?)) {
            return self.assembler.constant(property(slot));
        }
        let column = self.derived((name, vec![variable as i64]), |_| {
            let agree = slots.windows(2).all(|pair| property(&pair[0]) == property(&pair[1]));
            slots.iter().take(if agree { 1 } else { slots.len() }).map(property)
        });
        let origin = self.assembler.apply(Arithmetic::Subtract, column, first as i64);
        self.assembler.look_up(origin, address, column.items)
    }

    fn universe(&self, slot: SlotAt) -> &Universe {
        &self.layout.model.scope.variables()[slot.variable].universe
    }

    /// Unpacks these cells, which are in order.
    pub fn unpack(&mut self, cells: &[Range<usize>]) {
        for mut cells in cells.iter().cloned() {
            while !cells.is_empty() {
                let variable = self.layout.owner(cells.start - self.first_slot);
                let end = cells.end.min(self.first_slot + self.layout.slots_in(variable).end);
                let first = self.assembler.constant(cells.start as i64);
                self.each_offset(end - cells.start, |lowering, offset| {
                    let address = lowering.assembler.arithmetic(Arithmetic::Add, [first, offset]);
                    let value = lowering.unpacked(SlotAt { variable, address });
                    lowering.assembler.store(first, offset, value);
                });
                cells.start = end;
            }
        }
    }

    fn unpacked(&mut self, slot: SlotAt) -> Value {
        let (current, offset) = (self.assembler.constant(0), self.about(slot, "word", |it| it.word as i64));
        let (shift, mask) =
            (self.about(slot, "shift", |it| it.shift.into()), self.about(slot, "mask", |it| it.mask as i64));
        let word = self.assembler.load(current, offset, Interval::ANY);
        let shifted = self.assembler.bits(Primitive::ShiftDown, word, shift);
        let (code, universe) =
            (self.assembler.bits(Primitive::And, shifted, mask), self.universe(slot).clone());
        if !universe.is_range() {
            let values = |_: &[i64]| (0..=universe.last_code()).map(|code| universe.value(code));
            let table = self.derived(("values", vec![slot.variable as i64]), values);
            return self.assembler.look_up(table, code, universe.bounds());
        }
        let (low, skipped) =
            (self.about(slot, "low", Slot::low), self.about(slot, "skipped", |it| it.skipped.into()));
        let value = self.assembler.bits(Primitive::Add, code, low);
        self.assembler.bits(Primitive::RotateUp, value, skipped)
    }

    pub fn assignment<'e>(&mut self, place: &'e Expr, value: &Expr) -> Result<Assignment<'e>> {
        let (variable, address) = self.address_of(place)?;
        Ok(Assignment { place, first: SlotAt { variable, address }, value: self.value(value)? })
    }

    /// Packs the next state. Jumps if a value is outside its type, and escapes if a place is assigned twice.
    pub fn assign(&mut self, mut assignments: Vec<Assignment>, unavailable: &mut Label) -> Result<()> {
        assignments
            .retain(|it| self.cells(&it.place.ty) > 0 && !self.layout.slots_in(it.first.variable).is_empty());
        assignments.sort_by_key(|it| it.first.address.bounds.low);
        for (at, it) in assignments.iter().enumerate() {
            let end = it.first.address.bounds.high.saturating_add(self.cells(&it.place.ty) as i64);
            for other in assignments[at + 1..].iter().take_while(|other| other.first.address.bounds.low < end)
            {
                self.make_room(1, &other.place.site)?;
                self.escape_on_overlap([it, other]);
            }
        }
        let [current, next] = [0, self.layout.words as i64].map(|it| self.assembler.constant(it));
        self.copy(next, current, self.layout.words);
        for Assignment { place: Expr { ty, .. }, first, value } in assignments {
            let held = if is_block(ty) { value.items } else { value.bounds };
            let allowed = self.universe(first).bounds();
            let fits = allowed.hull(held) == allowed;
            self.each_offset(self.cells(ty), |lowering, offset| {
                let address = lowering.assembler.arithmetic(Arithmetic::Add, [first.address, offset]);
                let cell = if is_block(ty) {
                    lowering.assembler.load(value, offset, cell_bounds(ty, value))
                } else {
                    value
                };
                let slot = SlotAt { address, ..first };
                let code = lowering.encoded(slot, cell, fits, unavailable);
                lowering.pack(slot, code, next);
            });
        }
        Ok(())
    }

    fn escape_on_overlap(&mut self, pair: [&Assignment; 2]) {
        let ([a, b], [length_a, length_b]) =
            (pair.map(|it| it.first.address), pair.map(|it| self.cells(&it.place.ty) as i64));
        if length_a == length_b {
            return self.assembler.escape_on(Test::Equal, [a, b]);
        }
        let (end_a, end_b) = (
            self.assembler.apply(Arithmetic::Add, a, length_a),
            self.assembler.apply(Arithmetic::Add, b, length_b),
        );
        let mut apart = Label::default();
        self.assembler.jump_if(Comparison::AtMost, [end_a, b], true, &mut apart);
        self.assembler.escape_on(Test::Less, [a, end_b]);
        self.assembler.land(apart);
    }

    /// A cell's code in a slot. Jumps if it has none, unless it is known that it `fits`.
    fn encoded(&mut self, slot: SlotAt, cell: Value, fits: bool, outside: &mut Label) -> Value {
        let (low, skipped) =
            (self.about(slot, "low", Slot::low), self.about(slot, "skipped", |it| it.skipped.into()));
        let rotated = self.assembler.bits(Primitive::RotateDown, cell, skipped);
        let code = self.assembler.bits(Primitive::Subtract, rotated, low);
        if !fits {
            // Flipping the top bit makes a signed comparison of an unsigned one.
            let (top, last) = (
                self.assembler.constant(i64::MIN),
                self.about(slot, "span", |it| it.span() as i64 ^ i64::MIN),
            );
            let flipped = self.assembler.bits(Primitive::Xor, code, top);
            self.assembler.jump_on(Test::Less, [last, flipped], outside);
        }
        let universe = self.universe(slot).clone();
        if universe.is_range() {
            return code;
        }
        let Interval { low, high } = universe.bounds();
        if high - low > MOST_TABULATED {
            return self.rank(code, (slot, &universe), outside);
        }
        let table = self.derived(("codes", vec![slot.variable as i64]), |_| {
            let mut codes = vec![-1; (high - low + 1) as usize];
            (0..=universe.last_code())
                .for_each(|code| codes[(universe.value(code) - low) as usize] = code as i64);
            codes
        });
        let (code, zero) = (self.assembler.look_up(table, code, table.items), self.assembler.constant(0));
        self.assembler.jump_on(Test::Less, [code, zero], outside);
        code
    }

    /// The code of a value, by its distance from the least, where the values rise and lie too far apart for a table.
    fn rank(&mut self, distance: Value, (slot, universe): (SlotAt, &Universe), outside: &mut Label) -> Value {
        let distances = || (0..=universe.last_code()).map(|code| universe.value(code) - universe.value(0));
        let mut code = self.assembler.constant(0);
        for passed in distances().skip(1) {
            let below = self.assembler.constant(passed - 1);
            let is_passed =
                self.assembler.bits(Primitive::Test(Test::Less), below, distance).within(Interval::BOOL);
            code = self.assembler.arithmetic(Arithmetic::Add, [code, is_passed]);
        }
        let table = self.derived(("distances", vec![slot.variable as i64]), |_| distances());
        let found = self.assembler.look_up(table, code, table.items);
        self.assembler.jump_if(Comparison::Equal, [found, distance], false, outside);
        code
    }

    fn pack(&mut self, slot: SlotAt, code: Value, next: Value) {
        let (offset, shift) =
            (self.about(slot, "word", |it| it.word as i64), self.about(slot, "shift", |it| it.shift.into()));
        let others = self.about(slot, "others", |it| !(it.mask << it.shift) as i64);
        let word = self.assembler.load(next, offset, Interval::ANY);
        let (kept, field) = (
            self.assembler.bits(Primitive::And, word, others),
            self.assembler.bits(Primitive::ShiftUp, code, shift),
        );
        let word = self.assembler.bits(Primitive::Or, kept, field);
        self.assembler.store(next, offset, word);
    }
}
