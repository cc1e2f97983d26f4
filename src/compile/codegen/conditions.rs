//! Conditions as routines that say, when they fail, how much of the state is to blame.
//!
//! If only the first few slots are, no state that begins with the same values needs to be tried as a
//! start. That turns the listing of start states into backtracking, for puzzles such as eight queens.

use std::collections::BTreeMap;

use super::assembler::Label;
use super::lower::Lowering;
use crate::base::Result;
use crate::compile::space::program::HOLDS;
use crate::compile::vm::op::{Cell, Op, Position, Test};
use crate::lang::{Expr, Interval};

impl Lowering<'_> {
    /// Emits the code for all of these conditions, which is none if they always hold.
    pub fn conditions(&mut self, conditions: &[Expr]) -> Result<()> {
        let mut failures = BTreeMap::<usize, Label>::new();
        for condition in conditions {
            let (first, mut broken) = (self.assembler.here(), Label::default());
            self.branch(condition, false, &mut broken)?;
            let read = self.slots_read_so_far(first);
            for jump in broken.0 {
                failures.entry(read[(jump - first) as usize]).or_default().0.push(jump);
            }
        }
        if self.assembler.here() > 0 {
            self.stop(HOLDS);
        }
        for (slots, label) in failures {
            self.assembler.land(label);
            self.stop(slots as i64);
        }
        Ok(())
    }

    pub fn stop(&mut self, result: i64) {
        let result = self.assembler.constant(result).cell;
        self.assembler.emit(Op::Stop { result });
    }

    /// For each instruction from `first` on, the leading slots on which getting past it can depend.
    fn slots_read_so_far(&self, first: Position) -> Vec<usize> {
        let mut read = vec![0; (self.assembler.here() - first) as usize];
        for (at, &op) in self.assembler.code[first as usize..].iter().enumerate() {
            read[at] = self.state_read(op).map(|cells| cells.end - self.first_slot).max().unwrap_or(0);
        }
        (1..read.len()).for_each(|at| read[at] = read[at].max(read[at - 1]));
        // All of a loop's body comes before its next round. Jumps that are still waiting go to 0.
        for (at, op) in self.assembler.code[first as usize..].iter().enumerate().rev() {
            if let Op::JumpIf { to, .. } = *op
                && let Some(top) =
                    to.checked_sub(first).map(|top| top as usize).filter(|&top| to > 0 && top <= at)
            {
                let last = read[at];
                read[top..at].iter_mut().take_while(|slots| **slots < last).for_each(|slots| *slots = last);
            }
        }
        read
    }

    /// Bounds on each slot of a state that meets the conditions just emitted, from the comparisons with
    /// constants that they open with. They spare a listing from trying a billion values for `x == 7`.
    pub fn opening_bounds(&self) -> Vec<Interval> {
        let (mut bounds, code, frame) =
            (vec![Interval::ANY; self.layout.slots.len()], &self.assembler.code, &self.assembler.frame);
        let slot = |cell: Cell| {
            (cell as usize).checked_sub(self.first_slot).filter(|&slot| slot < self.layout.slots.len())
        };
        for &op in code {
            let Op::JumpIf { test, a, b, to } = op else { break };
            if !matches!(code.get(to as usize), Some(&Op::Stop { result }) if frame[result as usize] != HOLDS)
            {
                break;
            }
            // Nothing has been computed yet, so a cell outside the state holds a constant.
            let (a_value, b_value, margin) =
                (frame[a as usize], frame[b as usize], (test == Test::AtMost).into());
            let (slot, low, high) = match (slot(a), slot(b), test) {
                (Some(slot), None, Test::Unequal) => (slot, b_value, b_value),
                (None, Some(slot), Test::Unequal) => (slot, a_value, a_value),
                (Some(slot), None, Test::Less | Test::AtMost) => {
                    (slot, b_value.saturating_add(margin), i64::MAX)
                }
                (None, Some(slot), Test::Less | Test::AtMost) => {
                    (slot, i64::MIN, a_value.saturating_sub(margin))
                }
                _ => continue,
            };
            bounds[slot] = Interval { low: bounds[slot].low.max(low), high: bounds[slot].high.min(high) };
        }
        bounds
    }
}
