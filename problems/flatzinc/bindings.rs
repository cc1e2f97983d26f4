//! What each variable of a file becomes in the network.
//!
//! Many only name something that the network can say directly: a bool as an integer, a comparison with a
//! constant, or another variable plus a constant. Those get no variable, and their definitions are dropped.

use engine::network::{Literal, Relation, Var};
use engine::{Budget, Network, Result};

use super::builtins::{Form, Kind};
use super::program::{Constraint, Operand, Program};

/// A longer chain of definitions is broken by a variable.
const MOST_CHAINED: usize = 50;

#[derive(Clone, Copy)]
pub enum Binding {
    Integer(Var),
    Truth(Literal),
}

#[derive(Clone, Copy)]
enum State {
    Free,
    /// By the constraint of this number.
    Definable(usize),
    Bound(Binding),
}

pub struct Bindings<'a> {
    pub program: &'a Program,
    pub network: Network,
    states: Vec<State>,
    /// For each constraint, whether a binding has made it true.
    pub is_absorbed: Vec<bool>,
}

impl<'a> Bindings<'a> {
    /// The variables in `named` become the network's own, in this order.
    pub fn new(program: &'a Program, named: Vec<(usize, String)>, budget: &Budget) -> Result<Self> {
        let (states, is_absorbed) =
            (vec![State::Free; program.variables.len()], vec![false; program.constraints.len()]);
        let mut bindings = Self { program, network: Network::new(), states, is_absorbed };
        for (number, constraint) in program.constraints.iter().enumerate() {
            budget.tick(5)?;
            if let Some(variable) = bindings.candidates(constraint).into_iter().flatten().find(|&it| {
                matches!(bindings.states[it], State::Free) && named.len() < program.variables.len()
            }) {
                bindings.states[variable] = State::Definable(number);
            }
        }
        if named.is_empty() {
            bindings.network.integer("nothing", 0..=0);
        }
        for (variable, name) in named {
            budget.tick(50)?;
            let number = match program.variables[variable].is_bool {
                true => bindings.network.variable(name, ["false", "true"]),
                false => bindings.network.integer(name, bindings.hull(variable)),
            };
            bindings.states[variable] = State::Bound(Binding::Integer(bindings.network.var(number)));
        }
        for variable in 0..program.variables.len() {
            budget.tick(5)?;
            bindings.resolve(Operand::Variable(variable as u32), 0);
        }
        Ok(bindings)
    }

    fn hull(&self, variable: usize) -> std::ops::RangeInclusive<i64> {
        let domain = self.program.domain(variable);
        domain.first().map_or(0, |first| first.0)..=domain.last().map_or(0, |last| last.1)
    }

    /// The variables that the constraint could define, the likelier first.
    fn candidates(&self, constraint: &Constraint) -> [Option<usize>; 2] {
        let call = self.program.call(constraint);
        let later_first =
            |a: Operand, b: Operand| [a.variable().max(b.variable()), a.variable().min(b.variable())];
        let is_on_bools = constraint.builtin.signature.starts_with('b');
        match (constraint.builtin.kind, constraint.form) {
            (Kind::Compare(Relation::Equal), Form::Plain) if constraint.builtin.name == "bool2int" => {
                [call.scalar(1).variable(), None]
            }
            (Kind::Compare(Relation::Equal), Form::Plain) => later_first(call.scalar(0), call.scalar(1)),
            (Kind::Compare(Relation::Unequal), Form::Plain) if is_on_bools => {
                later_first(call.scalar(0), call.scalar(1))
            }
            (Kind::Compare(_), Form::Reified) if call.operands(2).any(|it| it.constant().is_some()) => {
                [call.last().variable(), None]
            }
            (Kind::Within, Form::Reified) => [call.last().variable(), None],
            (Kind::Linear(Relation::Equal), Form::Plain) if call.scalar(2).constant().is_some() => {
                match (call.array(0), call.array(1)) {
                    (
                        [Operand::Constant(1), Operand::Constant(-1)]
                        | [Operand::Constant(-1), Operand::Constant(1)],
                        &[a, b],
                    ) => later_first(a, b),
                    _ => [None; 2],
                }
            }
            _ => [None; 2],
        }
    }

    fn resolve(&mut self, operand: Operand, depth: usize) -> Binding {
        let variable = match operand {
            Operand::Constant(value) => return Binding::Integer(Var::constant(value)),
            Operand::Variable(number) => number as usize,
        };
        if let State::Definable(number) = self.states[variable]
            && depth < MOST_CHAINED
        {
            // If the definitions go round in a circle, it gets a variable on the way.
            self.states[variable] = State::Free;
            let defined = self.define(operand, &self.program.constraints[number], depth + 1);
            if let (Some(binding), State::Free) = (defined, self.states[variable]) {
                (self.states[variable], self.is_absorbed[number]) = (State::Bound(binding), true);
            }
        }
        if let State::Bound(binding) = self.states[variable] {
            return binding;
        }
        let binding = Binding::Integer(self.network.auxiliary(self.hull(variable)));
        self.states[variable] = State::Bound(binding);
        binding
    }

    fn define(&mut self, own: Operand, constraint: &Constraint, depth: usize) -> Option<Binding> {
        let call = self.program.call(constraint);
        let other = |a: Operand, b: Operand| if a == own { b } else { a };
        let mut integer = |operand| {
            let binding = self.resolve(operand, depth);
            self.var_of(binding)
        };
        Some(match (constraint.builtin.kind, constraint.form) {
            (Kind::Compare(relation), Form::Plain) => {
                let binding = self.resolve(other(call.scalar(0), call.scalar(1)), depth);
                if relation == Relation::Equal { binding } else { Binding::Truth(!binding.truth()) }
            }
            (Kind::Compare(relation), _) => {
                let (var, relation, value) = match call.scalar(1).constant() {
                    Some(value) => (integer(call.scalar(0)), relation, value),
                    None => (integer(call.scalar(1)), relation.mirrored(), call.constant(0)),
                };
                Binding::Truth(self.network.comparison(var, relation, value))
            }
            (Kind::Within, _) => {
                let var = integer(call.scalar(0));
                Binding::Truth(self.network.membership(var, call.set(1)))
            }
            _ => {
                let (at, operands) = (usize::from(call.array(1)[0] != own), call.array(1));
                let (var, shift) =
                    (integer(operands[1 - at]), call.array(0)[at].constant()?.checked_mul(call.constant(2))?);
                Binding::Integer(self.network.affine(var, 1, shift)?)
            }
        })
    }

    fn var_of(&mut self, binding: Binding) -> Var {
        match binding {
            Binding::Integer(var) => var,
            Binding::Truth(literal) => self.network.indicator(literal),
        }
    }

    pub fn binding(&mut self, operand: Operand) -> Binding {
        self.resolve(operand, 0)
    }

    pub fn var(&mut self, operand: Operand) -> Var {
        let binding = self.binding(operand);
        self.var_of(binding)
    }

    pub fn vars(&mut self, operands: &[Operand]) -> Vec<Var> {
        operands.iter().map(|&operand| self.var(operand)).collect()
    }

    pub fn literal(&mut self, operand: Operand) -> Literal {
        self.binding(operand).truth()
    }
}

impl Binding {
    pub fn truth(self) -> Literal {
        match self {
            Self::Integer(var) => var.at_least(1),
            Self::Truth(literal) => literal,
        }
    }
}
