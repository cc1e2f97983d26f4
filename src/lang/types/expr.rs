//! Expressions that are known to have a type.

use std::sync::Arc;

use super::acceptor::Acceptor;
use super::ty::Type;
use crate::base::Error;
use crate::base::Result;
use crate::lang::eval::datum::Datum;
use crate::lang::eval::functions::Function;
use crate::lang::eval::operators::{Arithmetic, Comparison};
use crate::lang::eval::predicate::Predicate;
use crate::lang::syntax::parser::Node;
use crate::lang::syntax::source::Site;

/// What an expression's value depends on, besides constants and parameters that run over constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dependence {
    Nothing,
    /// The lengths of arrays of variables.
    Lengths,
    Variables,
}

/// An expression whose names are resolved and whose types are checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expr {
    /// The type of its value.
    pub ty: Type,
    /// How that value comes about.
    pub term: Term,
    /// Where a fault in it is shown.
    pub site: Site,
    /// The number of nodes, which tells what it costs to copy its code.
    pub size: usize,
    pub(crate) dependence: Dependence,
    /// How many of the locals around it, from the innermost, cover those that it reads.
    pub(crate) reach: usize,
    pub(crate) remainder: Remainder,
}

/// The kinds of expression. Operands are evaluated from left to right.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Term {
    /// A literal, a symbol, or the value of a named constant.
    Constant(Datum),
    /// One of the [`Scope`](crate::lang::Scope)'s variables, by its index.
    Variable(usize),
    /// A parameter or a quantifier's variable, counted from the innermost.
    Local(usize),
    /// `!` on a bool.
    Not(Box<Expr>),
    /// `abs`.
    Abs(Box<Expr>),
    /// `len` of an array or a set. Even if the type tells it, computing the array may fault.
    Length(Box<Expr>),
    /// An operator on two integers, reals or sets or, bit by bit, on two bools.
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    /// A comparison. Arrays can be equal too.
    Compare(Comparison, Box<[Expr; 2]>),
    /// `||` or `&&`.
    Logic {
        /// The value of an operand that settles the result: true for `||`.
        decisive: bool,
        /// The second is evaluated only if the first does not settle it.
        operands: Box<[Expr; 2]>,
    },
    /// A condition and two branches, of which one is evaluated.
    If(Box<[Expr; 3]>),
    /// `[a, b]` or `[a; n]`.
    Array {
        /// The elements in a row.
        parts: Vec<Expr>,
        /// How often they are repeated.
        times: usize,
    },
    /// An array and an index.
    Index(Box<[Expr; 2]>),
    /// `any` or `all`, which stop as soon as they are settled.
    Search {
        /// The value of the body that settles the result: true for `any`.
        decisive: bool,
        /// What the new local runs over.
        domain: Box<Domain>,
        /// The condition.
        body: Box<Expr>,
    },
    /// `sum`, and `count` as the sum of truth values.
    Sum {
        /// What the new local runs over.
        domain: Box<Domain>,
        /// The summand.
        body: Box<Expr>,
    },
    /// `min` or `max` of many values. Of none, it is a fault.
    Extreme {
        /// [`Arithmetic::Min`] or [`Arithmetic::Max`].
        operator: Arithmetic,
        /// The values.
        of: Box<Comprehension>,
    },
    /// `[element for name in domain if condition]`.
    Comprehension(Box<Comprehension>),
    /// `value in domain`.
    Member(Box<Expr>, Box<Domain>),
    /// `set(domain)`.
    SetOf(Box<Domain>),
    /// A call of a def.
    Let {
        /// They are evaluated first, and each becomes a new local.
        arguments: Vec<Expr>,
        /// The def's expression.
        body: Box<Expr>,
    },
    /// A built-in function and its arguments.
    Apply(Function, Vec<Expr>),
    /// A global constraint and its arguments.
    Holds(Predicate, Vec<Expr>),
    /// `follows`: a machine and the array that it reads.
    Follows(Arc<dyn Acceptor>, Box<Expr>),
}

/// Values that are made by loops and filters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comprehension {
    /// Outermost first.
    pub clauses: Vec<Qualifier>,
    /// The value for each choice of the new locals.
    pub element: Expr,
}

/// One clause of a [`Comprehension`].
#[derive(Clone, Debug)]
pub enum Qualifier {
    /// A new local runs over this.
    For(Domain),
    /// Only the choices for which this holds are kept.
    If(Expr),
}

/// What a parameter or a quantifier's variable runs over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Domain {
    /// `a..b` or `a..=b`.
    Range {
        /// `a` and `b`.
        ends: [Expr; 2],
        /// Whether `b` is in it.
        inclusive: bool,
    },
    /// The elements of an array, or the members of a set in rising order.
    Elements(Expr),
}

impl Domain {
    /// The number of nodes in its expressions.
    pub fn size(&self) -> usize {
        self.parts().iter().map(|part| part.size).sum()
    }

    pub(crate) fn parts(&self) -> &[Expr] {
        match self {
            Self::Range { ends, .. } => ends,
            Self::Elements(array) => std::slice::from_ref(array),
        }
    }

    pub(crate) fn dependence(&self) -> Dependence {
        self.parts().iter().map(|part| part.dependence).fold(Dependence::Nothing, Ord::max)
    }
}

impl Qualifier {
    pub(crate) fn parts(&self) -> &[Expr] {
        match self {
            Self::For(domain) => domain.parts(),
            Self::If(condition) => std::slice::from_ref(condition),
        }
    }

    /// The number of values, where the type of an array tells it.
    pub(crate) fn rounds(&self) -> Option<usize> {
        let Self::For(Domain::Elements(array)) = self else { return None };
        array.ty.lengths.first().copied().filter(|&length| length != Type::RAGGED)
    }
}

impl Comprehension {
    /// Whether its clauses read a variable.
    pub fn has_varying_clauses(&self) -> bool {
        self.heads().any(|(head, _)| head.varies())
    }

    /// The expressions of its clauses, each with the number of new locals around it.
    pub(crate) fn heads(&self) -> impl Iterator<Item = (&Expr, usize)> {
        let mut bound = 0;
        self.clauses.iter().flat_map(move |clause| {
            let outside = bound;
            bound += usize::from(matches!(clause, Qualifier::For(_)));
            clause.parts().iter().map(move |part| (part, outside))
        })
    }

    /// The number of new locals around its element.
    pub(crate) fn loops(&self) -> usize {
        self.clauses.iter().filter(|clause| matches!(clause, Qualifier::For(_))).count()
    }
}

impl Term {
    /// Shows its operands, each with the number of new locals around it.
    pub(crate) fn each_operand(&self, mut visit: impl FnMut(&Expr, usize)) {
        let mut all = |parts: &[Expr], bound| parts.iter().for_each(|part| visit(part, bound));
        let one = std::slice::from_ref::<Expr>;
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Local(_) => {}
            Self::Not(it) | Self::Abs(it) | Self::Length(it) | Self::Follows(_, it) => all(one(it), 0),
            Self::Arithmetic(_, operands)
            | Self::Compare(_, operands)
            | Self::Logic { operands, .. }
            | Self::Index(operands) => all(&operands[..], 0),
            Self::If(parts) => all(&parts[..], 0),
            Self::Array { parts, .. } | Self::Apply(_, parts) | Self::Holds(_, parts) => all(parts, 0),
            Self::Search { domain, body, .. } | Self::Sum { domain, body } => {
                all(domain.parts(), 0);
                all(one(body), 1);
            }
            Self::Extreme { of, .. } | Self::Comprehension(of) => {
                of.heads().for_each(|(part, bound)| all(one(part), bound));
                all(one(&of.element), of.loops());
            }
            Self::Member(value, domain) => [one(value), domain.parts()].into_iter().for_each(|it| all(it, 0)),
            Self::SetOf(domain) => all(domain.parts(), 0),
            Self::Let { arguments, body } => {
                all(arguments, 0);
                all(one(body), arguments.len());
            }
        }
    }
}

impl Expr {
    /// If it is `routes` on a whole variable: that variable's index, and the depot.
    pub fn routes(&self) -> Option<(usize, usize)> {
        let Term::Holds(Predicate::Routes, arguments) = &self.term else { return None };
        match (&arguments[0].term, &arguments[1].term) {
            (&Term::Variable(arcs), Term::Constant(depot)) => Some(arcs).zip(depot.int().try_into().ok()),
            _ => None,
        }
    }

    /// Passes it on if it is an array of rows, as a grid to show must be.
    ///
    /// # Errors
    /// If it has another type.
    pub fn into_grid(self, written: &Node) -> Result<Self> {
        if self.ty.lengths.len() == 2 {
            Ok(self)
        } else {
            Err(written.start().error("a grid is an array of rows of scalars"))
        }
    }

    pub(crate) fn new(ty: Type, term: Term, site: &Site) -> Self {
        let (mut size, mut dependence, mut reach) = match &term {
            Term::Variable(_) => (1, Dependence::Variables, 0),
            Term::Local(outward) => (1, Dependence::Nothing, outward + 1),
            Term::Array { .. } | Term::Comprehension(_) if !ty.is_ragged() => {
                (ty.cells().saturating_add(1), Dependence::Nothing, 0)
            }
            _ => (1, Dependence::Nothing, 0),
        };
        term.each_operand(|operand, bound| {
            size = size.saturating_add(operand.size);
            dependence = dependence.max(operand.dependence);
            reach = reach.max(operand.reach.saturating_sub(bound));
        });
        Self { ty, term, site: site.clone(), size, dependence, reach, remainder: Remainder::Unknown }
    }

    pub(crate) fn literal(ty: Type, value: impl Into<Datum>, site: &Site) -> Self {
        Self::new(ty, Term::Constant(value.into()), site)
    }

    /// Whether it reads a variable, or a local that depends on one.
    pub fn varies(&self) -> bool {
        self.dependence != Dependence::Nothing
    }

    /// Whether it is a variable, or an element of one.
    pub(crate) fn is_place(&self) -> bool {
        match &self.term {
            Term::Index(operands) => operands[0].is_place(),
            term => matches!(term, Term::Variable(_)),
        }
    }

    /// Whether it reads no variable and no local from outside it.
    pub fn is_constant(&self) -> bool {
        self.dependence == Dependence::Nothing && self.reach == 0
    }
}

/// What is known of the divisions behind a value.
#[derive(Clone, Debug, Default)]
pub(crate) enum Remainder {
    /// Only what the expression itself shows.
    #[default]
    Unknown,
    /// It is a constant, and this error tells of a remainder that was dropped on the way to it.
    Dropped(Error),
    /// It stands in `floor`.
    Meant,
}
