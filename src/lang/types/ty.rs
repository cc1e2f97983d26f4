//! Types, and which of them mix.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::axis::{Axis, Table};
use crate::lang::eval::datum::Datum;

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
    /// An exact number with so many digits after its point. It is held as an integer, without the point.
    Decimal(u8),
    /// A day, counted from 1 January 1970.
    Date,
    /// One of this table's rows, counted from 0.
    Row(Arc<Table>),
    /// A table's text, by its number in the scope.
    Text,
    /// A set of integers.
    Set,
    /// One of these symbols, by their numbers. Two such types mix if they share a symbol.
    Symbol(Arc<BTreeSet<i64>>),
    /// An element of `[]`. It is never computed, so it passes for anything.
    Never,
}

impl Scalar {
    /// The digits after its point, which only a decimal has.
    pub fn places(&self) -> u8 {
        if let Self::Decimal(places) = *self { places } else { 0 }
    }

    /// The integer, or else the decimal, that has so many.
    pub fn with_places(places: u8) -> Self {
        if places == 0 { Self::Int } else { Self::Decimal(places) }
    }

    pub(super) fn has_fractions(&self) -> bool {
        matches!(self, Self::Real | Self::Decimal(_))
    }
}

/// A scalar, or nested arrays of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Type {
    /// What the innermost elements are.
    pub scalar: Scalar,
    /// The lengths of the arrays around it, outermost first. See [`RAGGED`](Self::RAGGED).
    pub lengths: Vec<usize>,
    /// What indexes each of those.
    pub axes: Vec<Axis>,
}

impl Type {
    /// An integer.
    pub const INT: Self = Self::of(Scalar::Int);
    /// A truth value.
    pub const BOOL: Self = Self::of(Scalar::Bool);
    /// A real.
    pub const REAL: Self = Self::of(Scalar::Real);
    /// A date.
    pub const DATE: Self = Self::of(Scalar::Date);
    /// A set of integers.
    pub const SET: Self = Self::of(Scalar::Set);
    /// An element of `[]`.
    pub const NEVER: Self = Self::of(Scalar::Never);
    /// Stands for a length that differs from one array of the type to another.
    pub const RAGGED: usize = usize::MAX;

    /// The scalar alone.
    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lengths: Vec::new(), axes: Vec::new() }
    }

    /// An array of this type.
    #[must_use]
    pub fn array(self, length: usize) -> Self {
        self.along(Axis::Position, length)
    }

    pub(super) fn along(mut self, axis: Axis, length: usize) -> Self {
        self.lengths.insert(0, length);
        self.axes.insert(0, axis);
        self
    }

    /// Whether it is an array.
    pub fn is_array(&self) -> bool {
        !self.lengths.is_empty()
    }

    /// Whether rows, dates or symbols index it.
    pub fn has_named_axis(&self) -> bool {
        self.axes.iter().any(|axis| *axis != Axis::Position)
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
            Some((&length, inner)) => Some((
                length,
                Self { scalar: self.scalar.clone(), lengths: inner.into(), axes: self.axes[1..].into() },
            )),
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
            (Scalar::Int | Scalar::Decimal(_), Scalar::Real)
            | (Scalar::Real, Scalar::Int | Scalar::Decimal(_)) => Scalar::Real,
            (Scalar::Int | Scalar::Decimal(_), Scalar::Int | Scalar::Decimal(_)) => {
                Scalar::with_places(self.scalar.places().max(other.scalar.places()))
            }
            (ours, theirs) => (ours == theirs).then(|| ours.clone())?,
        };
        let length = |at: usize| match (self.lengths.get(at), other.lengths.get(at)) {
            (Some(ours), Some(theirs)) if ours != theirs => Self::RAGGED,
            (ours, theirs) => ours.or(theirs).copied().unwrap_or(0),
        };
        let axis = |at: usize| match [self, other].map(|ty| ty.axes.get(at).unwrap_or(&Axis::Position)) {
            [ours, theirs] if ours == theirs => Some(ours.clone()),
            [Axis::Position, _] | [_, Axis::Position] if length(at) == Self::RAGGED => Some(Axis::Position),
            [Axis::Position, named] | [named, Axis::Position] => Some(named.clone()),
            [Axis::Dates(_), Axis::Dates(_)] => Some(Axis::Position),
            _ => None,
        };
        let levels = 0..depth.max(other_depth);
        Some(Self {
            scalar,
            lengths: levels.clone().map(length).collect(),
            axes: levels.map(axis).collect::<Option<_>>()?,
        })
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
