//! Instructions as machine code, through Cranelift.

use std::collections::HashMap;
use std::mem::offset_of;
use std::sync::Mutex;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, MemFlags, Value};
use cranelift_codegen::isa::{OwnedTargetIsa, TargetFrontendConfig};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::plan::{Entry, Exchange, Fallible, Plan, SHORT_STATE, overlaps};
use crate::base::IS_CHECKED;
use crate::compile::vm::op::{Address, Cell, ESCAPE, Op, Position, Primitive, Test};

/// So many jumps in a row to one place become one, which is easier to predict.
const JUMPS_AS_ONE: usize = 4;

pub struct Code {
    pub entry: Entry,
    /// Owns the code. It is never locked, but is not `Sync` by itself.
    module: Option<Box<Mutex<JITModule>>>,
}

fn host() -> Fallible<OwnedTargetIsa> {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("unwind_info", "false")?;
    flags.set("enable_verifier", if IS_CHECKED { "true" } else { "false" })?;
    Ok(cranelift_native::builder()?.finish(settings::Flags::new(flags))?)
}

impl Code {
    pub fn new(plan: &Plan) -> Fallible<Self> {
        let isa =
            Some(host()?).filter(|isa| isa.pointer_bits() == 64).ok_or("addresses have too few bits")?;
        let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let mut context = module.make_context();
        plan.translate(&mut context.func, module.target_config());
        let function = module.declare_anonymous_function(&context.func.signature)?;
        module.define_function(function, &mut context)?;
        module.finalize_definitions()?;
        // SAFETY: the function was built with the signature of `Entry`, in the platform's C convention.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(function)) };
        Ok(Self { entry, module: Some(Box::new(module.into())) })
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.take().and_then(|module| module.into_inner().ok()) {
            // SAFETY: `entry` is the only pointer into it, and a call borrows `self`.
            unsafe { module.free_memory() }
        }
    }
}

struct Translation<'r, 'f> {
    plan: &'r Plan<'r>,
    builder: FunctionBuilder<'f>,
    config: TargetFrontendConfig,
    frame: Value,
    exchange: Value,
    stamina: Variable,
    /// Where the next move goes.
    cursor: Variable,
    blocks: HashMap<Position, Block>,
    /// The cells that are written once, and the others.
    values: HashMap<Cell, Value>,
    variables: HashMap<Cell, Variable>,
}

impl Plan<'_> {
    /// Roughly what Cranelift allocates. It has an entry for each variable in each block.
    pub fn bytes_needed(&self) -> usize {
        let variables = 2 + self.writes.values().filter(|&&count| count > 1).count();
        (1 << 19) + self.code.len() * (2048 + 2 * variables)
    }

    fn translate(&self, function: &mut Function, config: TargetFrontendConfig) {
        function.signature.params = vec![AbiParam::new(I64); 3];
        function.signature.returns = vec![AbiParam::new(I64)];
        let context = &mut FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(function, context);
        let [entry, declining] = [(); 2].map(|()| builder.create_block());
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let [frame, exchange, given] = [0, 1, 2].map(|at| builder.block_params(entry)[at]);
        let [stamina, cursor] = [(); 2].map(|()| builder.declare_var(I64));
        builder.def_var(stamina, given);
        let first = builder.ins().load(I64, MemFlags::trusted(), exchange, offset_of!(Exchange, next) as i32);
        builder.def_var(cursor, first);

        let mut blocks = HashMap::from([(ESCAPE, declining)]);
        for target in self.code.iter().filter_map(|&(mut op)| op.target().copied()) {
            blocks.entry(target).or_insert_with(|| builder.create_block());
        }
        let (values, variables) = Default::default();
        let mut translation = Translation {
            plan: self,
            builder,
            config,
            frame,
            exchange,
            stamina,
            cursor,
            blocks,
            values,
            variables,
        };
        translation.body();

        let mut builder = translation.builder;
        builder.switch_to_block(declining);
        builder.set_cold_block(declining);
        let declined = builder.ins().iconst(I64, -1);
        builder.ins().return_(&[declined]);
        builder.seal_all_blocks();
        builder.finalize();
    }
}

impl Translation<'_, '_> {
    fn body(&mut self) {
        // Whether control can reach the current instruction from the one before, and the tests that are put off.
        let (mut is_open, mut tests) = (true, Vec::new());
        for (position, &op) in (0..).zip(self.plan.code) {
            if let Some(&block) = self.blocks.get(&position) {
                is_open.then(|| self.builder.ins().jump(block, &[]));
                self.builder.switch_to_block(block);
            } else if !is_open {
                let unreachable = self.builder.create_block();
                self.builder.switch_to_block(unreachable);
            }
            is_open = !matches!(op, Op::Jump { .. } | Op::Stop { .. });
            let Op::JumpIf { test, a, b, to } = op else {
                self.instruction(op);
                continue;
            };
            let [a, b] = [a, b].map(|cell| self.read(cell));
            tests.push(self.test(test, a, b));
            let has_twin = matches!(self.plan.code.get(position as usize + 1), Some(&Op::JumpIf { to: next, .. }) if next == to);
            if has_twin
                && to > position
                && tests.len() < JUMPS_AS_ONE
                && !self.blocks.contains_key(&(position + 1))
            {
                continue;
            }
            if let Some(any) = tests.drain(..).reduce(|a, b| self.builder.ins().bor(a, b)) {
                self.jump_if(any, position, to);
            }
        }
        is_open.then(|| self.builder.ins().jump(self.blocks[&ESCAPE], &[]));
    }

    fn jump_if(&mut self, condition: Value, position: Position, to: Position) {
        let onward = self.builder.create_block();
        if to > position {
            self.builder.ins().brif(condition, self.blocks[&to], &[], onward, &[]);
        } else {
            let again = self.builder.create_block();
            self.builder.ins().brif(condition, again, &[], onward, &[]);
            self.builder.switch_to_block(again);
            let stamina = self.builder.use_var(self.stamina);
            let left = self.builder.ins().iadd_imm(stamina, -i64::from(position + 1 - to));
            self.builder.def_var(self.stamina, left);
            let is_spent = self.builder.ins().icmp_imm(IntCC::SignedLessThan, left, 0);
            self.builder.ins().brif(is_spent, self.blocks[&ESCAPE], &[], self.blocks[&to], &[]);
        }
        self.builder.switch_to_block(onward);
    }

    fn instruction(&mut self, op: Op) {
        match op {
            Op::Copy { into, from } => {
                let value = self.read(from);
                self.write(into, value);
            }
            Op::Compute { primitive, into, a, b } => {
                let [a, b] = [a, b].map(|cell| self.read(cell));
                let value = self.compute(primitive, a, b);
                self.write(into, value);
            }
            Op::Checked { primitive, into, a, b } => {
                let [a, b] = [a, b].map(|cell| self.read(cell));
                let (value, overflows) = match primitive {
                    Primitive::Add => self.builder.ins().sadd_overflow(a, b),
                    Primitive::Subtract => self.builder.ins().ssub_overflow(a, b),
                    _ => self.builder.ins().smul_overflow(a, b),
                };
                self.jump_if(overflows, 0, ESCAPE);
                self.write(into, value);
            }
            Op::Select { into, condition, yes, no } => {
                let [condition, yes, no] = [condition, yes, no].map(|cell| self.read(cell));
                let value = self.builder.ins().select(condition, yes, no);
                self.write(into, value);
            }
            Op::Load { into, from } => {
                let fixed = MemFlags::trusted().with_readonly().with_can_move();
                let flags = if self.plan.is_written(from.reach()) { MemFlags::trusted() } else { fixed };
                let pointer = self.pointer(from);
                let value = self.builder.ins().load(I64, flags, pointer, 0);
                self.write(into, value);
            }
            Op::Store { into, from } => {
                let (pointer, value) = (self.pointer(into), self.read(from));
                self.builder.ins().store(MemFlags::trusted(), value, pointer, 0);
            }
            Op::Jump { to } | Op::JumpIf { to, .. } => _ = self.builder.ins().jump(self.blocks[&to], &[]),
            Op::Emit { attempt, cost } => self.emit(attempt, cost),
            Op::Stop { result } => {
                let (result, cursor) = (self.read(result), self.builder.use_var(self.cursor));
                for (value, offset) in
                    [(result, offset_of!(Exchange, result)), (cursor, offset_of!(Exchange, next))]
                {
                    self.builder.ins().store(MemFlags::trusted(), value, self.exchange, offset as i32);
                }
                let stamina = self.builder.use_var(self.stamina);
                self.builder.ins().return_(&[stamina]);
            }
        }
    }

    fn emit(&mut self, attempt: u32, cost: Cell) {
        let (words, cursor) = (self.plan.words, self.builder.use_var(self.cursor));
        let after = self.builder.ins().iadd_imm(cursor, 8 * (2 + words as i64));
        let end = self.builder.ins().load(
            I64,
            MemFlags::trusted(),
            self.exchange,
            offset_of!(Exchange, end) as i32,
        );
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, after, end);
        self.jump_if(is_full, 0, ESCAPE);
        let mut record = vec![self.builder.ins().iconst(I64, i64::from(attempt)), self.read(cost)];
        if words > SHORT_STATE {
            let bytes = self.builder.ins().iconst(I64, 8 * words as i64);
            let (into, from) =
                (self.builder.ins().iadd_imm(cursor, 16), self.builder.ins().iadd(self.frame, bytes));
            self.builder.call_memcpy(self.config, into, from, bytes);
        } else {
            record.extend((words..2 * words).map(|cell| self.read(cell as Cell)));
        }
        for (value, offset) in record.into_iter().zip((0..).step_by(8)) {
            self.builder.ins().store(MemFlags::trusted(), value, cursor, offset);
        }
        self.builder.def_var(self.cursor, after);
    }

    /// The mask keeps even a wrong address inside the frame.
    fn pointer(&mut self, address: Address) -> Value {
        let [array, index] = [address.array, address.index].map(|cell| self.read(cell));
        let cell = self.builder.ins().iadd(array, index);
        let cell = self.builder.ins().band_imm(cell, self.plan.frame.len() as i64 - 1);
        let offset = self.builder.ins().ishl_imm(cell, 3);
        self.builder.ins().iadd(self.frame, offset)
    }

    fn read(&mut self, cell: Cell) -> Value {
        let (plan, at) = (self.plan, cell as usize);
        let constant = plan.frame[at];
        if let Some(&value) = self.values.get(&cell) {
            value
        } else if at < plan.words {
            let flags = MemFlags::trusted().with_readonly().with_can_move();
            self.builder.ins().load(I64, flags, self.frame, 8 * cell as i32)
        } else if !plan.is_written(at..at + 1) {
            self.builder.ins().iconst(I64, constant)
        } else if overlaps(&plan.in_memory, at..at + 1) {
            self.builder.ins().load(I64, MemFlags::trusted(), self.frame, 8 * cell as i32)
        } else {
            let variable = self.variable(cell);
            self.builder.use_var(variable)
        }
    }

    fn write(&mut self, cell: Cell, value: Value) {
        let (plan, at) = (self.plan, cell as usize);
        let is_in_memory = overlaps(&plan.in_memory, at..at + 1);
        if is_in_memory && at < plan.frame.len() {
            self.builder.ins().store(MemFlags::trusted(), value, self.frame, 8 * cell as i32);
        }
        if plan.writes[&at] == 1 && !overlaps(&plan.stored_to, at..at + 1) {
            self.values.insert(cell, value);
        } else if !is_in_memory {
            let variable = self.variable(cell);
            self.builder.def_var(variable, value);
        }
    }

    fn variable(&mut self, cell: Cell) -> Variable {
        *self.variables.entry(cell).or_insert_with(|| self.builder.declare_var(I64))
    }

    fn test(&mut self, test: Test, a: Value, b: Value) -> Value {
        let condition = match test {
            Test::Equal => IntCC::Equal,
            Test::Unequal => IntCC::NotEqual,
            Test::Less => IntCC::SignedLessThan,
            Test::AtMost => IntCC::SignedLessThanOrEqual,
            Test::Outside => IntCC::UnsignedGreaterThanOrEqual,
        };
        self.builder.ins().icmp(condition, a, b)
    }

    fn compute(&mut self, primitive: Primitive, a: Value, b: Value) -> Value {
        let ins = self.builder.ins();
        match primitive {
            Primitive::Add => ins.iadd(a, b),
            Primitive::Subtract => ins.isub(a, b),
            Primitive::Multiply => ins.imul(a, b),
            Primitive::Quotient => ins.udiv(a, b),
            Primitive::And => ins.band(a, b),
            Primitive::Or => ins.bor(a, b),
            Primitive::Xor => ins.bxor(a, b),
            Primitive::Without => ins.band_not(a, b),
            Primitive::ShiftUp => ins.ishl(a, b),
            Primitive::ShiftDown => ins.ushr(a, b),
            Primitive::ShiftSigned => ins.sshr(a, b),
            Primitive::RotateUp => ins.rotl(a, b),
            Primitive::RotateDown => ins.rotr(a, b),
            Primitive::Min => ins.smin(a, b),
            Primitive::Max => ins.smax(a, b),
            Primitive::Ones => ins.popcnt(a),
            Primitive::TrailingZeros => ins.ctz(a),
            Primitive::Test(test) => {
                let holds = self.test(test, a, b);
                self.builder.ins().uextend(I64, holds)
            }
        }
    }
}
