//! Compiles a checked model into bytecode for the VM. Interval analysis removes most run-time checks.

mod arithmetic;
mod arrays;
mod assembler;
mod conditions;
mod loops;
mod lower;
mod packing;
mod sets;
mod tables;

use std::ops::Range;
use std::sync::Arc;

use super::space::layout::Layout;
use super::space::members::Members;
use super::space::program::{Attempt, MoveGroup, Program};
use super::system::checked::{Checked, Move};
use super::vm::op::{ESCAPE, Op, merged};
use super::vm::{Routine, Tier, Vm};
use crate::base::{Budget, Result};
use crate::lang::{Expr, Interval, Scalar, Variable};
use assembler::{Assembler, Label};
use lower::{Lowering, is_block};

pub fn compile(model: Arc<Checked>, budget: &Budget) -> Result<(Program, Vm)> {
    let (tier, members) = (Tier::chosen()?, Members::of(&model.scope)?);
    budget.reserve(model.scope.slots() * 96)?;
    let layout = Layout::new(model.clone(), members);
    let mut lowering = Lowering::new(&layout, budget);
    let (mut groups, mut attempts, mut costs, mut first) = (Vec::new(), Vec::new(), None, 0);
    for alike in model.moves.chunk_by(|a, b| a.is_forced == b.is_forced) {
        for (index, body) in (first..).zip(alike) {
            let set: usize = body.set.iter().map(|(place, value)| place.size + value.size).sum();
            lowering.for_each_choice(&body.each, body.when.size + set + body.cost.size, &mut |lowering| {
                let cost = lowering.attempt((index, body), &mut attempts)?;
                costs = costs.into_iter().chain(cost).reduce(Interval::hull);
                Ok(())
            })?;
        }
        lowering.stop(0);
        let moves = first..first + alike.len();
        first = moves.end;
        let has_chances = alike.iter().any(|it| it.chance.is_some());
        groups.push(MoveGroup {
            moves,
            is_forced: alike[0].is_forced,
            has_chances,
            routine: lowering.routine(tier),
        });
    }

    let mut number = |expr: &Expr| {
        let value = lowering.value(expr)?;
        lowering.assembler.emit(Op::Stop { result: value.cell });
        Result::<_>::Ok((lowering.routine(tier), value.bounds))
    };
    let bounds = model.bounds.iter().map(|bound| Ok(number(bound)?.0)).collect::<Result<_>>()?;
    let (end_cost, end_costs) = model.end_cost.as_ref().map(number).transpose()?.unzip();

    let mut first_look = None;
    lowering.most_unrolled = budget.params().unroll_condition_nodes;
    let mut conditions = |conditions: &[Expr], is_look: bool| {
        lowering.conditions(conditions)?;
        if is_look {
            first_look.get_or_insert_with(|| lowering.opening_bounds());
        }
        Ok((lowering.assembler.here() > 0).then(|| lowering.routine(tier)))
    };
    let (always, goal) = (conditions(&model.always, false)?, conditions(model.goal.as_slice(), false)?);
    let looks = model.looks.chunks(1).map(|look| conditions(look, true)).collect::<Result<_>>()?;
    let vm = Vm::new(lowering.assembler.frame, layout.words, tier);
    let program = Program {
        first_start: layout.pack(&model.first_start),
        free_slots: model.free_slots.iter().flat_map(|&scalar| layout.slots_of(scalar..scalar + 1)).collect(),
        first_look: first_look.unwrap_or_default(),
        costs: costs.unwrap_or(Interval::point(0)),
        end_costs: end_costs.unwrap_or(Interval::point(0)),
        layout,
        groups,
        attempts,
        always,
        goal,
        looks,
        bounds,
        end_cost,
    };
    Ok((program, vm))
}

impl<'b> Lowering<'b> {
    fn new(layout: &'b Layout, budget: &'b Budget) -> Self {
        let (mut assembler, first_slot) = (Assembler::default(), 2 * layout.words);
        assembler.reachable = true;
        let packed = std::iter::repeat_n(Interval::ANY, first_slot);
        assembler.block(packed.chain(layout.slots.iter().map(|slot| slot.bounds())));
        let variable = |(index, it): (usize, &Variable)| {
            let first = first_slot + layout.slots_in(index).start;
            if !is_block(&it.ty) {
                return assembler.at(first);
            }
            let Interval { low, high } = it.universe.bounds();
            assembler.constant(first as i64).holding(Interval { low, high: high.max(low) })
        };
        let variables = layout.model.scope.variables().iter().enumerate().map(variable).collect();
        let (tables, locals, most_unrolled) = (Default::default(), Vec::new(), budget.params().unroll_nodes);
        Self {
            assembler,
            budget,
            layout,
            first_slot,
            variables,
            tables,
            locals,
            most_unrolled,
            copies: 1,
            unrolled: 0,
        }
    }

    /// The cells of the unpacked state that an instruction may read.
    fn state_read(&self, op: Op) -> impl Iterator<Item = Range<usize>> + use<> {
        let (first, end) = (self.first_slot, self.first_slot + self.layout.slots.len());
        op.reads()
            .map(move |cells| cells.start.max(first)..cells.end.min(end))
            .filter(|cells| !cells.is_empty())
    }

    /// Ends a routine, and puts before it the code that unpacks what it reads.
    fn routine(&mut self, tier: Tier) -> Routine {
        let mut body = std::mem::take(&mut self.assembler.code);
        self.assembler.reachable = true;
        if tier == Tier::Plain {
            return Routine::new(vec![Op::Jump { to: ESCAPE }]);
        }
        self.unpack(&merged(body.iter().flat_map(|&op| self.state_read(op))));
        body.iter_mut().filter_map(Op::target).for_each(|to| *to += self.assembler.here());
        Routine::new([std::mem::take(&mut self.assembler.code), body].concat())
    }

    /// Where `when` holds and the types allow it, the code emits the move. Gives the bounds on its cost.
    fn attempt(
        &mut self,
        (index, body): (usize, &Move),
        attempts: &mut Vec<Attempt>,
    ) -> Result<Option<Interval>> {
        let (mut unavailable, mut costs) = (Label::default(), None);
        self.branch(&body.when, false, &mut unavailable)?;
        if self.assembler.reachable {
            let assignments =
                body.set.iter().map(|(place, value)| self.assignment(place, value)).collect::<Result<_>>()?;
            self.assign(assignments, &mut unavailable)?;
        }
        if self.assembler.reachable {
            let cost = self.value(&body.cost)?;
            self.assembler.emit(Op::Emit { attempt: attempts.len() as u32, cost: cost.cell });
            let are_plain =
                body.signature.parameters.iter().all(|(_, ty)| !is_block(ty) && ty.scalar != Scalar::Real);
            let arguments = are_plain.then(|| self.locals.iter().map(|local| local.cell).collect());
            attempts.push(Attempt { index, arguments });
            costs = Some(cost.bounds);
        }
        self.assembler.land(unavailable);
        Ok(costs)
    }
}
