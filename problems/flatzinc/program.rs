//! A FlatZinc file as it was read, with its names resolved and its types checked.

use std::ops::Range;

use engine::network::{Pick, Prefer};

use super::builtins::{Builtin, Form};

/// The least and the greatest value of a run of integers.
pub type Interval = (i64, i64);

/// An integer without declared bounds. They are opposites, so that it can be negated.
pub const UNBOUNDED: Interval = (-i64::MAX, i64::MAX);

/// An argument's scalar: a constant or a variable. A bool is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Constant(i64),
    Variable(u32),
}

/// A stretch of one of the program's pools.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slice {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Scalar(Operand),
    Array(Slice),
    Set(Slice),
}

#[derive(Debug)]
pub struct Variable {
    pub name: Slice,
    /// Its intervals, in rising order.
    pub domain: Slice,
    pub is_bool: bool,
    pub is_introduced: bool,
}

#[derive(Debug)]
pub struct Constraint {
    pub builtin: &'static Builtin,
    pub form: Form,
    pub arguments: Slice,
    pub line: u32,
    /// What the model calls it. It is empty if there is no such name.
    pub name: Slice,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: Slice,
    pub is_bool: bool,
    /// The indexes of each dimension. A scalar has none.
    pub dimensions: Vec<Interval>,
    pub operands: Slice,
}

#[derive(Debug)]
pub struct Branching {
    pub operands: Vec<Operand>,
    pub pick: Pick,
    pub prefer: Prefer,
}

/// Items refer to shared pools, so that a file of millions needs few allocations.
#[derive(Debug, Default)]
pub struct Program {
    pub variables: Vec<Variable>,
    pub constraints: Vec<Constraint>,
    pub outputs: Vec<Output>,
    /// The outputs as the file has them, if `outputs` are as the model has them.
    pub own_outputs: Vec<Output>,
    /// With whether it is to be least.
    pub objective: Option<(Operand, bool)>,
    pub search: Vec<Branching>,
    pub arguments: Vec<Argument>,
    pub operands: Vec<Operand>,
    pub intervals: Vec<Interval>,
    pub names: String,
}

/// The arguments of one constraint, which are known to fit its signature.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    program: &'a Program,
    pub arguments: &'a [Argument],
}

impl Slice {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Operand {
    pub fn constant(self) -> Option<i64> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    pub fn variable(self) -> Option<usize> {
        if let Self::Variable(number) = self { Some(number as usize) } else { None }
    }
}

impl Program {
    pub fn name(&self, name: Slice) -> &str {
        &self.names[name.range()]
    }

    pub fn domain(&self, variable: usize) -> &[Interval] {
        &self.intervals[self.variables[variable].domain.range()]
    }

    pub fn call(&self, constraint: &Constraint) -> Call<'_> {
        Call { program: self, arguments: &self.arguments[constraint.arguments.range()] }
    }

    /// The variables that tell solutions apart, each with the name that users know, in the order of
    /// output. Without any output, they are those that the compiler did not introduce.
    pub fn shown(&self) -> impl Iterator<Item = (usize, impl Fn() -> String)> {
        let places = self.outputs.iter().flat_map(|output| {
            let operands = self.operands[output.operands.range()].iter().enumerate();
            operands.filter_map(move |(place, operand)| Some((operand.variable()?, Some((output, place)))))
        });
        let own = (0..self.variables.len())
            .filter(|&it| self.outputs.is_empty() && !self.variables[it].is_introduced);
        let mut is_listed = vec![false; self.variables.len()];
        let new = places
            .chain(own.map(|it| (it, None)))
            .filter(move |it| !std::mem::replace(&mut is_listed[it.0], true));
        new.map(move |(variable, place)| {
            let name = move || match place {
                Some((output, place)) => indexed(self.name(output.name), &output.dimensions, place),
                None => self.name(self.variables[variable].name).into(),
            };
            (variable, name)
        })
    }
}

/// The name of an array's item, such as `x[2,3]`.
pub fn indexed(name: &str, dimensions: &[Interval], mut place: usize) -> String {
    let mut indexes = Vec::new();
    for &(first, last) in dimensions.iter().rev() {
        let length = last.abs_diff(first) as usize + 1;
        indexes.insert(0, (first + (place % length) as i64).to_string());
        place /= length;
    }
    if indexes.is_empty() { name.into() } else { format!("{name}[{}]", indexes.join(",")) }
}

impl<'a> Call<'a> {
    /// The argument at this place as an array. A scalar is an array of one.
    pub fn array(self, at: usize) -> &'a [Operand] {
        match &self.arguments[at] {
            Argument::Scalar(operand) => std::slice::from_ref(operand),
            Argument::Array(slice) => &self.program.operands[slice.range()],
            Argument::Set(_) => &[],
        }
    }

    pub fn scalar(self, at: usize) -> Operand {
        self.array(at)[0]
    }

    pub fn constant(self, at: usize) -> i64 {
        self.scalar(at).constant().unwrap_or(0)
    }

    pub fn constants(self, at: usize) -> impl Iterator<Item = i64> + 'a {
        self.array(at).iter().filter_map(|operand| operand.constant())
    }

    pub fn set(self, at: usize) -> &'a [Interval] {
        if let Argument::Set(slice) = self.arguments[at] {
            &self.program.intervals[slice.range()]
        } else {
            &[]
        }
    }

    /// The operands of the first so many arguments.
    pub fn operands(self, count: usize) -> impl Iterator<Item = Operand> + 'a {
        (0..count).flat_map(move |at| self.array(at)).copied()
    }

    /// The bool of a reified or half-reified form.
    pub fn last(self) -> Operand {
        self.scalar(self.arguments.len() - 1)
    }
}

pub fn contains(set: &[Interval], value: i64) -> bool {
    set.get(set.partition_point(|interval| interval.1 < value)).is_some_and(|interval| interval.0 <= value)
}
