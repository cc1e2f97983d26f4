//! Builds the VM's frame and code, and leaves out what the bounds on the values already decide.

use std::collections::HashMap;

use crate::compile::vm::op::{Address, Cell, ESCAPE, Op, Position, Primitive, Test};
use crate::lang::{Comparison, Interval};

/// Where a value will be at run time.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// Holds a scalar, or the address of an array or a set.
    pub cell: Cell,
    /// On what the cell holds.
    pub bounds: Interval,
    /// On all of an array's scalars, or on the members of sets.
    pub items: Interval,
}

impl Value {
    /// A block's address, if that is always the same.
    pub fn address(self) -> Option<usize> {
        self.bounds.only()?.try_into().ok()
    }

    /// Narrows the bounds that are known of the value.
    pub fn within(self, Interval { low, high }: Interval) -> Self {
        let low = low.max(self.bounds.low);
        Self { bounds: Interval { low, high: high.min(self.bounds.high).max(low) }, ..self }
    }

    pub fn holding(self, items: Interval) -> Self {
        Self { items, ..self }
    }
}

/// A position further on, by the jumps that are waiting for it.
#[derive(Default)]
pub struct Label(pub Vec<Position>);

impl Label {
    pub fn is_used(&self) -> bool {
        !self.0.is_empty()
    }
}

#[derive(Default)]
pub struct Assembler {
    pub frame: Vec<i64>,
    /// Of the routine under way.
    pub code: Vec<Op>,
    /// For each cell. One that can hold only one value holds it from the start, and is never written.
    bounds: Vec<Interval>,
    constants: HashMap<i64, Cell>,
    /// Whether the next instruction can ever run. If not, it is dropped.
    pub reachable: bool,
    /// The instructions of all routines.
    pub emitted: usize,
}

impl Assembler {
    pub fn here(&self) -> Position {
        self.code.len() as Position
    }

    pub fn cells(&self) -> usize {
        self.bounds.len()
    }

    pub fn cell(&mut self, bounds: Interval) -> Value {
        self.bounds.push(bounds);
        self.frame.push(bounds.low);
        self.at(self.bounds.len() - 1)
    }

    pub fn constant(&mut self, number: i64) -> Value {
        let bounds = Interval::point(number);
        let cell = self.constants.get(&number).copied().unwrap_or_else(|| self.cell(bounds).cell);
        self.constants.insert(number, cell);
        self.at(cell as usize)
    }

    /// The scalar in a cell.
    pub fn at(&self, cell: usize) -> Value {
        Value { cell: cell as Cell, bounds: self.bounds[cell], items: Interval::ANY }
    }

    /// A new block of cells with these bounds.
    pub fn block(&mut self, cells: impl IntoIterator<Item = Interval>) -> Value {
        let first = self.cells();
        let items = cells.into_iter().map(|bounds| self.cell(bounds).bounds).reduce(Interval::hull);
        self.constant(first as i64).holding(items.unwrap_or(Interval::ANY))
    }

    pub fn table(&mut self, values: impl IntoIterator<Item = i64>) -> Value {
        self.block(values.into_iter().map(Interval::point))
    }

    /// A cell that the code goes on to change.
    pub fn variable(&mut self, first: Value) -> Value {
        let variable = self.cell(Interval::ANY);
        self.emit(Op::Copy { into: variable.cell, from: first.cell });
        variable
    }

    pub fn update(&mut self, variable: Value, primitive: Primitive, operand: Value) {
        self.emit(Op::Compute { primitive, into: variable.cell, a: variable.cell, b: operand.cell });
    }

    pub fn emit(&mut self, op: Op) {
        if self.reachable {
            self.code.push(op);
            self.emitted += 1;
            // What follows an escape is lowered all the same, since the interpreter may get there.
            self.reachable =
                matches!(op, Op::Jump { to: ESCAPE }) || !matches!(op, Op::Jump { .. } | Op::Stop { .. });
        }
    }

    /// Emits an instruction that has no effect but its result, unless the bounds tell that.
    pub fn result(&mut self, bounds: Interval, op: impl FnOnce(Cell) -> Op) -> Value {
        if let Some(number) = bounds.only() {
            return self.constant(number);
        }
        let result = self.cell(bounds);
        self.emit(op(result.cell));
        result
    }

    /// Leaves the state to the interpreter. The value stands in for one that is never computed.
    pub fn escape(&mut self) -> Value {
        self.emit(Op::Jump { to: ESCAPE });
        self.cell(Interval::ANY)
    }

    fn place(&self, [array, index]: [Value; 2]) -> Result<usize, Address> {
        let (first, last) = (
            array.bounds.low.saturating_add(index.bounds.low),
            array.bounds.high.saturating_add(index.bounds.high),
        );
        if first == last && (0..self.cells() as i64).contains(&first) {
            return Ok(first as usize);
        }
        let reach = [first, last.saturating_add(1)].map(|end| end.clamp(0, self.cells() as i64) as Cell);
        Err(Address { array: array.cell, index: index.cell, reach })
    }

    /// The cell of a block at an offset that it is known to have.
    pub fn load(&mut self, block: Value, offset: Value, bounds: Interval) -> Value {
        match self.place([block, offset]) {
            Ok(cell) => self.at(cell),
            Err(from) => self.result(bounds, |into| Op::Load { into, from }),
        }
    }

    /// Loads from a block of constants, whose ends need not be known.
    pub fn look_up(&mut self, table: Value, offset: Value, bounds: Interval) -> Value {
        match self.place([table, offset]) {
            Ok(cell) => self.at(cell),
            Err(from) => {
                self.result(bounds, |into| Op::Load { into, from: Address { reach: [0; 2], ..from } })
            }
        }
    }

    pub fn store(&mut self, block: Value, offset: Value, value: Value) {
        match self.place([block, offset]) {
            Ok(cell) if self.bounds[cell].only().is_some() => {}
            Ok(cell) => self.emit(Op::Copy { into: cell as Cell, from: value.cell }),
            Err(into) => self.emit(Op::Store { into, from: value.cell }),
        }
    }

    fn emit_jump(&mut self, op: Op, label: &mut Label) {
        label.0.extend(self.reachable.then_some(self.here()));
        self.emit(op);
    }

    pub fn jump(&mut self, label: &mut Label) {
        self.emit_jump(Op::Jump { to: 0 }, label);
    }

    /// Jumps if the comparison comes out as `wanted`.
    pub fn jump_if(&mut self, comparison: Comparison, [a, b]: [Value; 2], wanted: bool, label: &mut Label) {
        let (test, operands) = match (comparison, wanted) {
            (Comparison::Equal, true) => (Test::Equal, [a, b]),
            (Comparison::Equal, false) => (Test::Unequal, [a, b]),
            (Comparison::Less, true) => (Test::Less, [a, b]),
            (Comparison::Less, false) => (Test::AtMost, [b, a]),
            (Comparison::AtMost, true) => (Test::AtMost, [a, b]),
            (Comparison::AtMost, false) => (Test::Less, [b, a]),
        };
        self.jump_on(test, operands, label);
    }

    pub fn jump_on(&mut self, test: Test, [a, b]: [Value; 2], label: &mut Label) {
        match decide(test, a, b) {
            Some(false) => {}
            Some(true) => self.jump(label),
            None => self.emit_jump(Op::JumpIf { test, a: a.cell, b: b.cell, to: 0 }, label),
        }
    }

    pub fn escape_on(&mut self, test: Test, [a, b]: [Value; 2]) {
        if decide(test, a, b) != Some(false) {
            self.emit(Op::JumpIf { test, a: a.cell, b: b.cell, to: ESCAPE });
        }
    }

    /// Goes back to the top of a loop while the two differ.
    pub fn repeat_until(&mut self, [a, b]: [Value; 2], top: Position) {
        self.emit(Op::JumpIf { test: Test::Unequal, a: a.cell, b: b.cell, to: top });
    }

    /// Escapes unless the index is below the length, and gives it with those bounds.
    pub fn checked_index(&mut self, index: Value, length: Value) -> Value {
        self.escape_on(Test::Outside, [index, length]);
        let last = length.bounds.high.saturating_sub(1).max(0);
        Value {
            bounds: Interval { low: index.bounds.low.clamp(0, last), high: index.bounds.high.clamp(0, last) },
            ..index
        }
    }

    /// Makes the label's jumps land here.
    pub fn land(&mut self, label: Label) {
        let here = self.here();
        self.reachable |= label.is_used();
        for position in label.0 {
            self.code[position as usize].target().into_iter().for_each(|to| *to = here);
        }
    }
}

fn decide(test: Test, a: Value, b: Value) -> Option<bool> {
    match test {
        Test::Equal | Test::AtMost | Test::Less | Test::Unequal if a.cell == b.cell => Some(test.holds(0, 0)),
        Test::Equal => Comparison::Equal.decide(a.bounds, b.bounds),
        Test::Unequal => Comparison::Equal.decide(a.bounds, b.bounds).map(|is_equal| !is_equal),
        Test::Less => Comparison::Less.decide(a.bounds, b.bounds),
        Test::AtMost => Comparison::AtMost.decide(a.bounds, b.bounds),
        Test::Outside => (a.bounds.low >= 0 && a.bounds.high < b.bounds.low).then_some(false),
    }
}
