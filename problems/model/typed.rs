//! Types, and expressions that are known to have one.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::assembler::Value;
use super::operators::{Arithmetic, Comparison};
use super::source::Site;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Bool,
    /// One of these symbols, by their numbers. Two such types mix if they share a symbol.
    Symbol(Rc<BTreeSet<i64>>),
    /// An element of `[]`. It is never computed, so it passes for anything.
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    /// The lengths of the arrays around it, outermost first.
    pub lengths: Vec<usize>,
}

impl Type {
    pub const INT: Self = Self::of(Scalar::Int);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const NEVER: Self = Self::of(Scalar::Never);

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lengths: Vec::new() }
    }

    pub fn array(mut self, length: usize) -> Self {
        self.lengths.insert(0, length);
        self
    }

    pub fn is_array(&self) -> bool {
        !self.lengths.is_empty()
    }

    /// The number of scalars in a value.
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

    /// The type that holds the values of both, if they mix.
    pub fn join(&self, other: &Self) -> Option<Self> {
        match (&self.scalar, &other.scalar) {
            (Scalar::Never, _) if other.lengths.starts_with(&self.lengths) => Some(other.clone()),
            (_, Scalar::Never) if self.lengths.starts_with(&other.lengths) => Some(self.clone()),
            _ if self.lengths != other.lengths => None,
            (Scalar::Symbol(ours), Scalar::Symbol(theirs)) if Rc::ptr_eq(ours, theirs) => Some(self.clone()),
            (Scalar::Symbol(ours), Scalar::Symbol(theirs)) if !ours.is_disjoint(theirs) => Some(Self {
                scalar: Scalar::Symbol(Rc::new(&**ours | &**theirs)),
                lengths: self.lengths.clone(),
            }),
            (ours, theirs) => (ours == theirs).then(|| self.clone()),
        }
    }
}

pub struct Expr {
    pub ty: Type,
    pub term: Term,
    pub site: Site,
    /// The number of nodes, which tells what it costs to copy the code.
    pub size: usize,
}

pub enum Term {
    /// An integer, a truth value as 0 or 1, or a symbol's number.
    Literal(i64),
    /// A constant or a variable of the state.
    Global(Value),
    /// A parameter or a quantifier's variable, counted from the innermost.
    Local(usize),
    Not(Box<Expr>),
    Abs(Box<Expr>),
    /// The type tells the length, but computing the array may fault.
    Length(Box<Expr>, usize),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// `||` is decided by an operand that is true, and `&&` by one that is false.
    Logic {
        decisive: bool,
        operands: Box<[Expr; 2]>,
    },
    If(Box<[Expr; 3]>),
    /// The parts in a row, so many times over.
    Array {
        parts: Vec<Expr>,
        times: usize,
    },
    Index(Box<[Expr; 2]>),
    /// `any` and `all`, as for `Logic`.
    Search {
        decisive: bool,
        domain: Box<Domain>,
        body: Box<Expr>,
    },
    /// `sum`, and `count` as the sum of truth values.
    Sum {
        domain: Box<Domain>,
        body: Box<Expr>,
    },
}

/// What a parameter or a quantifier's variable runs over.
pub enum Domain {
    Range { ends: [Expr; 2], inclusive: bool },
    Elements(Expr),
}

impl Domain {
    pub fn size(&self) -> usize {
        match self {
            Self::Range { ends, .. } => ends[0].size + ends[1].size,
            Self::Elements(array) => array.size,
        }
    }
}

impl Expr {
    pub fn new(ty: Type, term: Term, site: &Site) -> Self {
        let total = |parts: &[Self]| parts.iter().map(|part| part.size).sum();
        let inner: usize = match &term {
            Term::Literal(_) | Term::Global(_) | Term::Local(_) => 0,
            Term::Not(operand) | Term::Abs(operand) | Term::Length(operand, _) => operand.size,
            Term::Arithmetic(_, operands) | Term::Compare(_, operands) => total(&operands[..]),
            Term::Logic { operands, .. } | Term::Index(operands) => total(&operands[..]),
            Term::If(parts) => total(&parts[..]),
            Term::Array { parts, .. } => total(parts).saturating_add(ty.cells()),
            Term::Search { domain, body, .. } | Term::Sum { domain, body } => domain.size() + body.size,
        };
        Self { ty, term, site: site.clone(), size: inner.saturating_add(1) }
    }
}
