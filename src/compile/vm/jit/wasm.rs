//! Instructions as a WebAssembly function. The browser compiles it, and it joins this program's table of functions.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem::offset_of;

use js_sys::{Object, Reflect, Uint8Array, WebAssembly};
use wasm_bindgen::{JsCast, JsValue};
use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    InstructionSink, MemArg, MemArgTarget, MemoryType, Module, TypeSection, ValType,
};

use super::plan::{Entry, Exchange, Fallible, Plan, SHORT_STATE, overlaps};
use crate::compile::vm::op::{Address, Cell, ESCAPE, Op, Position, Primitive, Test};

// The parameters, where the next move goes, and two operands with their result. The cells' locals follow.
const FRAME: u32 = 0;
const EXCHANGE: u32 = 1;
const STAMINA: u32 = 2;
const CURSOR: u32 = 3;
const A: u32 = 4;
const B: u32 = 5;
const RESULT: u32 = 6;

/// It stays in the table for as long as the worker lives, which is one job.
pub struct Code {
    pub entry: Entry,
}

impl Code {
    pub fn new(plan: &Plan) -> Fallible<Self> {
        let index = install(&plan.module()?).map_err(|cause| format!("{cause:?}"))?;
        // SAFETY: a pointer to a function is its index in the table, and this one has the signature of `Entry`.
        Ok(Self { entry: unsafe { std::mem::transmute::<usize, Entry>(index as usize) } })
    }
}

fn install(module: &[u8]) -> Result<u32, JsValue> {
    let (imports, host) = (Object::new(), Object::new());
    Reflect::set(&host, &"memory".into(), &wasm_bindgen::memory())?;
    Reflect::set(&imports, &"host".into(), &host)?;
    let instance =
        WebAssembly::Instance::new(&WebAssembly::Module::new(&Uint8Array::from(module))?, &imports)?;
    let table: WebAssembly::Table = wasm_bindgen::function_table().dyn_into()?;
    let index = table.grow(1)?;
    table.set(index, &Reflect::get(&instance.exports(), &"run".into())?.dyn_into()?).map(|()| index)
}

/// WebAssembly jumps only to the start of a loop that it is in, or to the end of such a block.
#[derive(Clone, Copy)]
struct Scope {
    start: Position,
    end: Position,
    is_loop: bool,
}

/// Scopes for all the jumps, in the order in which they open. `None` if a jump leads into the middle of a loop.
fn scopes(code: &[Op]) -> Option<Vec<Scope>> {
    let mut by_target = BTreeMap::new();
    for (position, &(mut op)) in (0..).zip(code) {
        let Some(&mut to) = op.target() else { continue };
        if to > position {
            by_target.entry((to, false)).or_insert(Scope { start: position, end: to, is_loop: false });
        } else {
            by_target.insert((to, true), Scope { start: to, end: position + 1, is_loop: true });
        }
    }
    let (mut scopes, mut outermost) = (Vec::from_iter(by_target.into_values()), Vec::<Scope>::new());
    scopes.sort_by_key(|it| (it.end, !it.is_loop));
    for scope in &mut scopes {
        // A block may as well open earlier, so as to hold those that it overlaps.
        while let Some(inner) = outermost.pop_if(|it| it.end > scope.start) {
            (!scope.is_loop || inner.start >= scope.start).then_some(())?;
            scope.start = scope.start.min(inner.start);
        }
        outermost.push(*scope);
    }
    scopes.sort_by_key(|it| (it.start, Reverse(it.end), it.is_loop));
    Some(scopes)
}

impl Plan<'_> {
    pub fn bytes_needed(&self) -> usize {
        256 * self.code.len()
    }

    fn module(&self) -> Fallible<Vec<u8>> {
        let variables = self.writes.keys().filter(|&&at| !overlaps(&self.in_memory, at..at + 1));
        let locals = BTreeMap::from_iter(variables.copied().zip(RESULT + 1..));
        let mut function = Function::new([(1, ValType::I32), (3 + locals.len() as u32, ValType::I64)]);
        let mut translation = Translation {
            plan: self,
            out: function.instructions(),
            locals,
            open: Vec::new(),
            depths: BTreeMap::new(),
        };
        translation.body(scopes(self.code).ok_or("its loops do not nest")?);

        let memory =
            MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
        let (mut types, mut module) = (TypeSection::new(), Module::new());
        types.ty().function([ValType::I32, ValType::I32, ValType::I64], [ValType::I64]);
        module
            .section(&types)
            .section(ImportSection::new().import("host", "memory", memory))
            .section(FunctionSection::new().function(0))
            .section(ExportSection::new().export("run", ExportKind::Func, 0))
            .section(CodeSection::new().function(&function));
        Ok(module.finish())
    }
}

struct Translation<'r> {
    plan: &'r Plan<'r>,
    out: InstructionSink<'r>,
    locals: BTreeMap<usize, u32>,
    /// The ends of the open scopes. Further, each scope's place among them, by its target and whether it is a loop.
    open: Vec<Position>,
    depths: BTreeMap<(Position, bool), usize>,
}

fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

impl Translation<'_> {
    fn body(&mut self, scopes: Vec<Scope>) {
        self.out.local_get(EXCHANGE).i32_load(at(offset_of!(Exchange, next))).local_set(CURSOR);
        let mut scopes =
            [Scope { start: 0, end: ESCAPE, is_loop: false }].into_iter().chain(scopes).peekable();
        for (position, &op) in (0..).zip(self.plan.code) {
            while self.open.pop_if(|end| *end == position).is_some() {
                self.out.end();
            }
            while let Some(Scope { start, end, is_loop }) = scopes.next_if(|it| it.start == position) {
                self.depths.insert((if is_loop { start } else { end }, is_loop), self.open.len());
                self.open.push(end);
                let open = if is_loop { InstructionSink::loop_ } else { InstructionSink::block };
                open(&mut self.out, BlockType::Empty);
            }
            self.instruction(position, op);
        }
        self.open.iter().for_each(|_| _ = self.out.end());
        self.out.i64_const(-1).end();
    }

    fn label(&self, to: Position, is_loop: bool) -> u32 {
        (self.open.len() - 1 - self.depths[&(to, is_loop)]) as u32
    }

    fn instruction(&mut self, position: Position, op: Op) {
        let escape = self.label(ESCAPE, false);
        match op {
            Op::Copy { into, from } => self.write(into, |it| it.read([from])),
            Op::Compute { primitive, into, a, b } => self.write(into, |it| it.compute(primitive, a, b)),
            Op::Checked { primitive, into, a, b } => {
                self.check(primitive, a, b);
                self.out.br_if(escape);
                self.write(into, |it| _ = it.out.local_get(RESULT));
            }
            Op::Select { into, condition, yes, no } => self.write(into, |it| {
                it.read([no, yes, condition]);
                it.out.i64_eqz().select();
            }),
            Op::Load { into, from } => self.write(into, |it| {
                it.pointer(from);
                it.out.i64_load(at(0));
            }),
            Op::Store { into, from } => {
                self.pointer(into);
                self.read([from]);
                self.out.i64_store(at(0));
            }
            Op::Jump { to } => {
                let label = self.label(to, false);
                self.out.br(label);
            }
            Op::JumpIf { test, a, b, to } => {
                let label = self.label(to, to <= position);
                self.test(test, a, b);
                if to > position {
                    self.out.br_if(label);
                } else {
                    self.out
                        .if_(BlockType::Empty)
                        .local_get(STAMINA)
                        .i64_const((position + 1 - to).into())
                        .i64_sub();
                    self.out.local_tee(STAMINA).i64_const(0).i64_lt_s().br_if(escape + 1).br(label + 1).end();
                }
            }
            Op::Emit { attempt, cost } => self.emit(attempt, cost, escape),
            Op::Stop { result } => {
                self.out.local_get(EXCHANGE).local_get(CURSOR).i32_store(at(offset_of!(Exchange, next)));
                self.out.local_get(EXCHANGE);
                self.read([result]);
                self.out.i64_store(at(offset_of!(Exchange, result))).local_get(STAMINA).return_();
            }
        }
    }

    fn emit(&mut self, attempt: u32, cost: Cell, escape: u32) {
        let (words, bytes) = (self.plan.words, 8 * self.plan.words as i32);
        self.out.local_get(EXCHANGE).i32_load(at(offset_of!(Exchange, end))).local_get(CURSOR).i32_sub();
        self.out.i32_const(16 + bytes).i32_lt_u().br_if(escape);
        self.out.local_get(CURSOR).i64_const(attempt.into()).i64_store(at(0));
        let short = if words > SHORT_STATE { 0..0 } else { words as Cell..2 * words as Cell };
        for (place, cell) in (1..).zip([cost].into_iter().chain(short)) {
            self.out.local_get(CURSOR);
            self.read([cell]);
            self.out.i64_store(at(8 * place));
        }
        if words > SHORT_STATE {
            self.out.local_get(CURSOR).i32_const(16).i32_add().local_get(FRAME).i32_const(bytes).i32_add();
            self.out.i32_const(bytes).memory_copy(0, 0);
        }
        self.out.local_get(CURSOR).i32_const(16 + bytes).i32_add().local_set(CURSOR);
    }

    /// The mask keeps even a wrong address inside the frame.
    fn pointer(&mut self, address: Address) {
        self.read([address.array, address.index]);
        self.out.i64_add().i32_wrap_i64().i32_const(self.plan.frame.len() as i32 - 1).i32_and();
        self.out.i32_const(3).i32_shl().local_get(FRAME).i32_add();
    }

    fn read<const N: usize>(&mut self, cells: [Cell; N]) {
        for cell in cells.map(|it| it as usize) {
            match self.locals.get(&cell) {
                Some(&local) => self.out.local_get(local),
                None if cell < self.plan.words || self.plan.is_written(cell..cell + 1) => {
                    self.out.local_get(FRAME).i64_load(at(8 * cell))
                }
                None => self.out.i64_const(self.plan.frame[cell]),
            };
        }
    }

    fn write(&mut self, cell: Cell, value: impl FnOnce(&mut Self)) {
        if let Some(&local) = self.locals.get(&(cell as usize)) {
            value(self);
            self.out.local_set(local);
        } else {
            self.out.local_get(FRAME);
            value(self);
            self.out.i64_store(at(8 * cell as usize));
        }
    }

    fn test(&mut self, test: Test, a: Cell, b: Cell) {
        self.read([a, b]);
        match test {
            Test::Equal => self.out.i64_eq(),
            Test::Unequal => self.out.i64_ne(),
            Test::Less => self.out.i64_lt_s(),
            Test::AtMost => self.out.i64_le_s(),
            Test::Outside => self.out.i64_ge_u(),
        };
    }

    /// Sets the result, and tells whether it may have overflowed. Where a product only might, the bytecode finds out.
    fn check(&mut self, primitive: Primitive, a: Cell, b: Cell) {
        self.read([a, b]);
        self.out.local_set(B).local_set(A);
        self.compute(primitive, a, b);
        let out = self.out.local_set(RESULT);
        if primitive == Primitive::Multiply {
            for factor in [A, B] {
                out.local_get(factor).local_get(factor).i64_const(63).i64_shr_s().i64_xor().i64_clz();
            }
            out.i64_add().i64_const(66).i64_lt_u();
        } else {
            // The sum of two with the same sign has the other. A difference is such a sum the other way round.
            let [sum, term] = if primitive == Primitive::Add { [RESULT, A] } else { [A, RESULT] };
            out.local_get(sum).local_get(term).i64_xor().local_get(sum).local_get(B).i64_xor();
            out.i64_and().i64_const(0).i64_lt_s();
        }
    }

    fn compute(&mut self, primitive: Primitive, a: Cell, b: Cell) {
        match primitive {
            Primitive::Ones | Primitive::TrailingZeros => self.read([a]),
            Primitive::Min | Primitive::Max => self.read([a, b, a, b]),
            Primitive::Test(test) => self.test(test, a, b),
            _ => self.read([a, b]),
        }
        let out = &mut self.out;
        match primitive {
            Primitive::Add => out.i64_add(),
            Primitive::Subtract => out.i64_sub(),
            Primitive::Multiply => out.i64_mul(),
            Primitive::Quotient => out.i64_div_u(),
            Primitive::And => out.i64_and(),
            Primitive::Or => out.i64_or(),
            Primitive::Xor => out.i64_xor(),
            Primitive::Without => out.i64_const(-1).i64_xor().i64_and(),
            Primitive::ShiftUp => out.i64_shl(),
            Primitive::ShiftDown => out.i64_shr_u(),
            Primitive::ShiftSigned => out.i64_shr_s(),
            Primitive::RotateUp => out.i64_rotl(),
            Primitive::RotateDown => out.i64_rotr(),
            Primitive::Min => out.i64_lt_s().select(),
            Primitive::Max => out.i64_gt_s().select(),
            Primitive::Ones => out.i64_popcnt(),
            Primitive::TrailingZeros => out.i64_ctz(),
            Primitive::Test(_) => out.i64_extend_i32_u(),
        };
    }
}
