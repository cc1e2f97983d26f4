//! A transition system as a spec writes it, parsed and checked, and the interpreter that says what it means.

pub(super) mod automata;
pub(super) mod checked;
pub(super) mod evidence;
pub(super) mod fit;
pub(super) mod interpreted;
pub(super) mod interpreter;
pub(super) mod rules;
pub(super) mod totals;
