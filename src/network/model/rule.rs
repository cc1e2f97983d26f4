//! The kinds of constraint.

use std::sync::Arc;

use super::automaton::Automaton;
use super::custom::CustomRule;
use super::domain::Domain;
use super::runs::Runs;
use super::sum::{Relation, Sum};
use super::term::{Literal, Var};

/// A task covers the times from its start for its length, if it is present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Task {
    pub start: Var,
    pub length: Var,
    pub need: Var,
    pub present: Literal,
}

impl Task {
    pub fn new(start: Var, length: Var, need: Var) -> Self {
        Self { start, length, need, present: Literal::TRUE }
    }
}

/// A function of two integers that is not linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Product,
    /// Rounded toward 0.
    Quotient,
    /// What that leaves, which has the dividend's sign.
    Remainder,
    /// A negative exponent divides 1 by the power.
    Power,
    And,
    Or,
    Xor,
    ShiftRight,
}

/// Pairs of nodes.
pub(crate) type Edges = Arc<[[usize; 2]]>;

/// Indexes count from 0 in all of them. [`Rule::holds`] defines each.
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Clause(Vec<Literal>),
    /// An odd number of the literals are true.
    Odd(Vec<Literal>),
    Within(Var, Domain),
    /// The sum stands in this relation to 0.
    Linear(Sum, Relation),
    Count {
        vars: Vec<Var>,
        value: i64,
        least: usize,
        most: usize,
    },
    /// The global cardinality constraint: each of the values is taken as often as its count says.
    Cardinality {
        vars: Vec<Var>,
        values: Vec<i64>,
        counts: Vec<Var>,
    },
    Distinct(Vec<Var>),
    /// Two permutations that undo each other.
    Inverse([Vec<Var>; 2]),
    Element {
        index: Var,
        entries: Vec<Var>,
        result: Var,
    },
    Extremum {
        result: Var,
        operands: Vec<Var>,
        is_least: bool,
    },
    Operation {
        operator: Operator,
        operands: [Var; 2],
        result: Var,
    },
    Table {
        vars: Vec<Var>,
        rows: Arc<[Vec<i64>]>,
    },
    /// The automaton reads each value less `origin`.
    Regular {
        vars: Vec<Var>,
        automaton: Automaton,
        origin: i64,
    },
    Runs {
        filled: Vec<Literal>,
        runs: Runs,
    },
    /// With `may_skip`, a node that follows itself is left out.
    Circuit {
        next: Vec<Var>,
        may_skip: bool,
    },
    Disjunctive(Vec<Task>),
    Cumulative {
        tasks: Vec<Task>,
        capacity: Var,
    },
    /// Each axis has a position and a size for each box. Unless it is strict, a box with a size of 0 may lie anywhere.
    NoOverlap {
        axes: Vec<Vec<[Var; 2]>>,
        is_strict: bool,
    },
    Connected {
        on: Vec<Literal>,
        edges: Edges,
    },
    OneLoop {
        used: Vec<Literal>,
        edges: Edges,
    },
    LexLess([Vec<Var>; 2]),
    Custom {
        vars: Vec<Var>,
        rule: Arc<dyn CustomRule>,
    },
    /// The negation of a global constraint. It is only tested once its variables are fixed.
    Not(Box<Rule>),
}

/// Calls `$var` and `$literal` on the parts of a rule. It is a macro so that it serves both kinds of reference.
macro_rules! each_part {
    ($rule:expr, $var:ident, $literal:ident, $again:ident) => {
        match $rule {
            Rule::Clause(literals)
            | Rule::Odd(literals)
            | Rule::Runs { filled: literals, .. }
            | Rule::Connected { on: literals, .. }
            | Rule::OneLoop { used: literals, .. } => literals.into_iter().for_each($literal),
            Rule::Within(var, _) => $var(var),
            Rule::Linear(Sum { terms, weights, .. }, _) => {
                terms.into_iter().for_each(|(_, var)| $var(var));
                weights.into_iter().for_each(|(_, literal)| $literal(literal));
            }
            Rule::Count { vars, .. }
            | Rule::Distinct(vars)
            | Rule::Table { vars, .. }
            | Rule::Regular { vars, .. }
            | Rule::Circuit { next: vars, .. }
            | Rule::Custom { vars, .. } => vars.into_iter().for_each($var),
            Rule::Cardinality { vars, counts, .. } => vars.into_iter().chain(counts).for_each($var),
            Rule::Inverse(sides) | Rule::LexLess(sides) => sides.into_iter().flatten().for_each($var),
            Rule::Element { index, entries, result } => {
                [index].into_iter().chain(entries).chain([result]).for_each($var);
            }
            Rule::Extremum { result, operands, .. } => operands.into_iter().chain([result]).for_each($var),
            Rule::Operation { operands, result, .. } => operands.into_iter().chain([result]).for_each($var),
            Rule::Disjunctive(tasks) => each_part!(tasks in $var, $literal),
            Rule::Cumulative { tasks, capacity } => {
                each_part!(tasks in $var, $literal);
                $var(capacity);
            }
            Rule::NoOverlap { axes, .. } => axes.into_iter().flatten().flatten().for_each($var),
            Rule::Not(rule) => rule.$again($var, $literal),
        }
    };
    ($tasks:ident in $var:ident, $literal:ident) => {
        for Task { start, length, need, present } in $tasks {
            [start, length, need].into_iter().for_each(&mut *$var);
            $literal(present);
        }
    };
}

#[allow(clippy::into_iter_on_ref)]
impl Rule {
    /// Shows each of its variables and literals.
    pub fn visit(&self, var: &mut dyn FnMut(&Var), literal: &mut dyn FnMut(&Literal)) {
        each_part!(self, var, literal, visit);
    }

    /// Lets each of its variables and literals be replaced.
    pub fn rewrite(&mut self, var: &mut dyn FnMut(&mut Var), literal: &mut dyn FnMut(&mut Literal)) {
        each_part!(self, var, literal, rewrite);
    }

    /// Its variables, some perhaps more than once.
    pub fn scope(&self) -> Vec<Var> {
        let (mut scope, mut of_literals) = (Vec::new(), Vec::new());
        self.visit(&mut |&var| scope.push(var), &mut |literal| of_literals.push(literal.var()));
        [of_literals, scope].concat()
    }
}
