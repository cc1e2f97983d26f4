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
    /// Tours that all pass the depot, by a literal for each pair of places, row by row. A place that follows itself is left out.
    Routes {
        goes: Vec<Literal>,
        depot: usize,
    },
    /// Each item is in one of the bins, and each load is the sum of the sizes of its items.
    Pack {
        bins: Vec<Var>,
        sizes: Arc<[i64]>,
        loads: Vec<Var>,
    },
    Disjunctive(Vec<Task>),
    /// A disjunctive in which the next task after each waits for a setup. Those go row by row.
    Setups {
        tasks: Vec<Task>,
        setups: Arc<[i64]>,
    },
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
    /// So many cells of a grid, which go row by row, are joined to one through cells with its value.
    Region {
        cells: Vec<Var>,
        width: usize,
        at: usize,
        size: Var,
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
            | Rule::Routes { goes: literals, .. } | Rule::Connected { on: literals, .. }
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
            Rule::Cardinality { vars, counts, .. } | Rule::Pack { bins: vars, loads: counts, .. } => vars.into_iter().chain(counts).for_each($var),
            Rule::Inverse(sides) | Rule::LexLess(sides) => sides.into_iter().flatten().for_each($var),
            Rule::Element { index, entries, result } => {
                [index].into_iter().chain(entries).chain([result]).for_each($var);
            }
            Rule::Extremum { result, operands, .. } | Rule::Region { size: result, cells: operands, .. } => operands.into_iter().chain([result]).for_each($var),
            Rule::Operation { operands, result, .. } => operands.into_iter().chain([result]).for_each($var),
            Rule::Disjunctive(tasks) | Rule::Setups { tasks, .. } => each_part!(tasks in $var, $literal),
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

    /// The equations behind `Routes` and `Pack`, for their propagation and their relaxation. Each sum is 0.
    pub fn equations(&self, bounds: impl Fn(Var) -> (i64, i64)) -> Vec<Sum> {
        let counted = |literals: &mut dyn Iterator<Item = &Literal>, total: i128| Sum {
            weights: literals.map(|&it| (1, it)).collect(),
            terms: Vec::new(),
            constant: -total,
        };
        match self {
            &Self::Routes { ref goes, depot } => {
                let places = goes.len().isqrt();
                let degrees = (0..places).filter(|&place| place != depot).flat_map(|place| {
                    [
                        counted(&mut goes[place * places..][..places].iter(), 1),
                        counted(&mut goes[place..].iter().step_by(places), 1),
                    ]
                });
                degrees.chain([counted(&mut [goes[depot * places + depot]].iter(), 0)]).collect()
            }
            Self::Pack { bins, sizes, loads } => {
                let load = |(bin, &load): (i64, &Var)| {
                    let may_hold = |it: &(&i64, &Var)| (bounds(*it.1).0..=bounds(*it.1).1).contains(&bin);
                    let weights = sizes
                        .iter()
                        .zip(bins)
                        .filter(may_hold)
                        .map(|(&size, var)| (size, var.equals(bin)))
                        .collect();
                    Sum { weights, ..Sum::of([(-1, load)], 0) }
                };

                let total = Sum::of(
                    loads.iter().map(|&load| (-1, load)),
                    sizes.iter().map(|&it| i128::from(it)).sum(),
                );
                (0..).zip(loads).map(load).chain([total]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Its variables, some perhaps more than once.
    pub fn scope(&self) -> Vec<Var> {
        let (mut scope, mut of_literals) = (Vec::new(), Vec::new());
        self.visit(&mut |&var| scope.push(var), &mut |literal| of_literals.push(literal.var()));
        [of_literals, scope].concat()
    }
}
