//! Building, comparing and indexing blocks of cells.

use super::assembler::{Label, Value};
use super::lower::{Lowering, is_block};
use crate::base::Result;
use crate::compile::vm::op::{Primitive, Test};
use crate::lang::{Arithmetic, Comprehension, Datum, Evaluator, Expr, Interval, Scalar, Term, Type};

/// Bounds on the cells of a block of this type.
pub fn cell_bounds(ty: &Type, block: Value) -> Interval {
    if ty.scalar == Scalar::Set { Interval::ANY } else { block.items }
}

impl Lowering<'_> {
    /// Whether code for each of so many cells is better than a loop.
    pub fn is_short(&self, cells: usize) -> bool {
        cells <= 4 || (cells <= 64 && cells * self.copies <= 512)
    }

    /// Lowers the body for each offset below `count`, or once in a loop.
    pub fn each_offset(&mut self, count: usize, mut body: impl FnMut(&mut Self, Value)) {
        if self.is_short(count) {
            for offset in 0..count as i64 {
                let offset = self.assembler.constant(offset);
                body(self, offset);
            }
            return;
        }
        let [zero, one, end] = [0, 1, count as i64].map(|it| self.assembler.constant(it));
        let (offset, top) = (self.assembler.variable(zero), self.assembler.here());
        body(self, offset.within(Interval { low: 0, high: count as i64 - 1 }));
        self.assembler.update(offset, Primitive::Add, one);
        self.assembler.repeat_until([offset, end], top);
    }

    pub fn copy(&mut self, into: Value, from: Value, cells: usize) {
        self.each_offset(cells, |Self { assembler, .. }, offset| {
            let value = assembler.load(from, offset, Interval::ANY);
            assembler.store(into, offset, value);
        });
    }

    pub fn jump_if_unlike(&mut self, ty: &Type, blocks: [Value; 2], label: &mut Label) {
        self.each_offset(self.cells(ty), |Self { assembler, .. }, offset| {
            let cells = blocks.map(|block| assembler.load(block, offset, cell_bounds(ty, block)));
            assembler.jump_on(Test::Unequal, cells, label);
        });
    }

    /// Builds the array of a comprehension whose clauses are constant.
    pub fn comprehension(&mut self, expr: &Expr, of: &Comprehension) -> Result<Value> {
        let mut choices = Vec::new();
        Evaluator::new(&self.layout.model.scope, &[], self.budget).each_choice(&of.clauses, &mut |it| {
            choices.push(it.locals().to_vec());
            Ok(())
        })?;
        if !choices.iter().flatten().all(|local| matches!(local, Datum::Int(_))) {
            return self.uncompiled(expr);
        }
        let (outer, mut values) = (self.locals.len(), Vec::new());
        for locals in choices {
            self.locals.extend(locals.iter().map(|local| self.assembler.constant(local.int())));
            values.push(self.value(&of.element)?);
            self.locals.truncate(outer);
        }
        self.array(expr, values, 1)
    }

    /// Lays the parts out side by side. Those that are constant are in place before the code runs.
    pub fn array(&mut self, expr: &Expr, values: Vec<Value>, times: usize) -> Result<Value> {
        if expr.ty.scalar == Scalar::Never && expr.ty.cells() > 0 {
            // Computing the parts always faults, so the array is nowhere.
            return Ok(self.assembler.cell(Interval::ANY));
        }
        let (all, element) =
            (self.cells(&expr.ty), expr.ty.elements().map_or(Type::NEVER, |(_, element)| element));
        self.make_room(all, &expr.site)?;
        let (values, cells) = (&values[..if all == 0 { 0 } else { values.len() }], self.cells(&element));
        let bounds = |part: Value, offset: usize| match part
            .address()
            .filter(|at| at + cells <= self.assembler.cells())
        {
            _ if !is_block(&element) => part.bounds,
            Some(address) => self.assembler.at(address + offset).bounds,
            None => cell_bounds(&element, part),
        };
        let period = Vec::from_iter(
            values.iter().flat_map(|&part| (0..cells).map(move |offset| bounds(part, offset))),
        );
        let array = self.assembler.block(period.iter().copied().cycle().take(all));
        let varies = |cells: &[Interval]| cells.iter().any(|bounds| bounds.only().is_none());
        for (at, &part) in values.iter().enumerate().filter(|(at, _)| varies(&period[at * cells..][..cells]))
        {
            let offset = self.assembler.constant((at * cells) as i64);
            if is_block(&element) {
                let into = self.assembler.arithmetic(Arithmetic::Add, [array, offset]);
                self.copy(into, part, cells);
            } else {
                self.assembler.store(array, offset, part);
            }
        }
        if times > 1 && varies(&period) {
            let rest = self.assembler.apply(Arithmetic::Add, array, period.len() as i64);
            self.copy(rest, array, all - period.len());
        }
        let members = values
            .iter()
            .map(|part| part.items)
            .reduce(Interval::hull)
            .filter(|_| element.scalar == Scalar::Set);
        Ok(array.holding(members.unwrap_or(array.items)))
    }

    pub fn length(&mut self, ty: &Type, array: Value) -> Value {
        match ty.elements().map_or(0, |(length, _)| length) {
            Type::RAGGED => {
                let before = self.assembler.constant(-1);
                self.assembler.look_up(array, before, Interval { low: 0, high: self.tables.longest_row })
            }
            length => self.assembler.constant(length as i64),
        }
    }

    /// An element of an array of this type.
    pub fn element(&mut self, ty: &Type, [array, index]: [Value; 2]) -> Value {
        let length = self.length(ty, array);
        if length.bounds.high == 0 {
            return self.assembler.escape();
        }
        let index = self.assembler.checked_index(index, length);
        self.item(ty, [array, index])
    }

    /// An element of an array, without the check of its index, which is known to be in range.
    pub fn item(&mut self, ty: &Type, [array, index]: [Value; 2]) -> Value {
        let element = ty.elements().map_or(Type::NEVER, |(_, element)| element);
        match (ty.is_ragged(), is_block(&element)) {
            (true, true) => {
                let addresses = self.tables.row_addresses.unwrap_or(Interval::ANY);
                self.assembler.look_up(array, index, addresses).holding(array.items)
            }
            (true, false) => self.assembler.look_up(array, index, array.items),
            (false, true) => self.address_in(array, index, &element).holding(array.items),
            (false, false) => self.assembler.load(array, index, array.items),
        }
    }

    fn address_in(&mut self, array: Value, index: Value, element: &Type) -> Value {
        let offset = self.assembler.apply(Arithmetic::Multiply, index, self.cells(element) as i64);
        self.assembler.arithmetic(Arithmetic::Add, [array, offset])
    }

    /// The variable of a place, and the place's address in the unpacked state.
    pub fn address_of(&mut self, place: &Expr) -> Result<(usize, Value)> {
        match &place.term {
            Term::Index(operands) => {
                let ((variable, array), index) = (self.address_of(&operands[0])?, self.value(&operands[1])?);
                let length = self.length(&operands[0].ty, array);
                let index = self.assembler.checked_index(index, length);
                Ok((variable, self.address_in(array, index, &place.ty)))
            }
            &Term::Variable(variable) => Ok((
                variable,
                self.assembler.constant((self.first_slot + self.layout.slots_in(variable).start) as i64),
            )),
            _ => Err(place.site.error("expected a variable, or an element of one")),
        }
    }
}
