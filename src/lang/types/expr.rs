//! Types, and expressions that are known to have one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::acceptor::Acceptor;
use crate::lang::eval::datum::Datum;
use crate::lang::eval::functions::{Function, Predicate};
use crate::lang::eval::operators::{Arithmetic, Comparison};

use crate::base::Error;
use crate::base::Result;
use crate::lang::syntax::parser::Node;
use crate::lang::syntax::source::Site;

/// The limit on the scalars of an array, and on the members of a set.
pub(crate) const MOST_ELEMENTS: usize = 1 << 22;

/// A type that is no array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scalar {
    /// A 64-bit integer.
    Int,
    /// A truth value.
    Bool,
    /// A finite floating-point number. An integer passes for one.
    Real,
    /// A set of integers.
    Set,
    /// One of these symbols, by their numbers. Two such types mix if they share a symbol.
    Symbol(Arc<BTreeSet<i64>>),
    /// An element of `[]`. It is never computed, so it passes for anything.
    Never,
}

/// A scalar, or nested arrays of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Type {
    /// What the innermost elements are.
    pub scalar: Scalar,
    /// The lengths of the arrays around it, outermost first. See [`RAGGED`](Self::RAGGED).
    pub lengths: Vec<usize>,
}

impl Type {
    /// An integer.
    pub const INT: Self = Self::of(Scalar::Int);
    /// A truth value.
    pub const BOOL: Self = Self::of(Scalar::Bool);
    /// A real.
    pub const REAL: Self = Self::of(Scalar::Real);
    /// A set of integers.
    pub const SET: Self = Self::of(Scalar::Set);
    /// An element of `[]`.
    pub const NEVER: Self = Self::of(Scalar::Never);
    /// Stands for a length that differs from one array of the type to another.
    pub const RAGGED: usize = usize::MAX;

    /// The scalar alone.
    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lengths: Vec::new() }
    }

    /// An array of this type.
    #[must_use]
    pub fn array(mut self, length: usize) -> Self {
        self.lengths.insert(0, length);
        self
    }

    /// Whether it is an array.
    pub fn is_array(&self) -> bool {
        !self.lengths.is_empty()
    }

    /// Whether some of its lengths are not known.
    pub fn is_ragged(&self) -> bool {
        self.lengths.contains(&Self::RAGGED)
    }

    /// The number of scalars in a value, unless it is ragged.
    pub fn cells(&self) -> usize {
        self.lengths.iter().fold(1, |cells, &length| length.saturating_mul(cells))
    }

    /// An array's length and the type of its elements.
    pub fn elements(&self) -> Option<(usize, Self)> {
        match self.lengths.split_first() {
            Some((&length, inner)) => {
                Some((length, Self { scalar: self.scalar.clone(), lengths: inner.into() }))
            }
            None => (self.scalar == Scalar::Never).then_some((0, Self::NEVER)),
        }
    }

    /// The type that holds the values of both, if they mix. Where their lengths differ, it is ragged.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let (depth, other_depth) = (self.lengths.len(), other.lengths.len());
        let scalar = match (&self.scalar, &other.scalar) {
            (Scalar::Never, theirs) if depth <= other_depth => theirs.clone(),
            (ours, Scalar::Never) if other_depth <= depth => ours.clone(),
            _ if depth != other_depth => return None,
            (Scalar::Symbol(ours), Scalar::Symbol(theirs)) if Arc::ptr_eq(ours, theirs) => {
                self.scalar.clone()
            }
            (Scalar::Symbol(ours), Scalar::Symbol(theirs)) if !ours.is_disjoint(theirs) => {
                Scalar::Symbol(Arc::new(&**ours | &**theirs))
            }
            (Scalar::Int, Scalar::Real) | (Scalar::Real, Scalar::Int) => Scalar::Real,
            (ours, theirs) => (ours == theirs).then(|| ours.clone())?,
        };
        let length = |at: usize| match (self.lengths.get(at), other.lengths.get(at)) {
            (Some(ours), Some(theirs)) if ours != theirs => Self::RAGGED,
            (ours, theirs) => ours.or(theirs).copied().unwrap_or(0),
        };
        Some(Self { scalar, lengths: (0..depth.max(other_depth)).map(length).collect() })
    }

    /// Whether both know a length, and differ in it.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        self.lengths.iter().zip(&other.lengths).any(|(a, b)| a != b && *a.max(b) != Self::RAGGED)
    }

    /// This type with the lengths that a value of it has.
    pub(super) fn fitted_to(mut self, value: &Datum) -> Self {
        let (mut arrays, depth) = (vec![value], self.lengths.len());
        for (level, length) in self.lengths.iter_mut().enumerate() {
            let Some(first) = arrays.first().map(|array| array.elements().len()) else { break };
            if arrays.iter().all(|array| array.elements().len() == first) {
                *length = first;
            }
            if level + 1 < depth {
                arrays = arrays.into_iter().flat_map(Datum::elements).collect();
            }
        }
        self
    }
}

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
    /// One of the [`Scope`](super::Scope)'s variables, by its index.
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
