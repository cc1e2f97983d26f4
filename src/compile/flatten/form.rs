//! What an expression becomes.

use std::rc::Rc;

use crate::lang::{Arithmetic, Datum};
use crate::network::model::Sum;
use crate::network::{Literal, Var};

#[derive(Clone, Debug)]
pub(super) enum Flat {
    Fixed(Datum),
    Truth(Literal),
    Var(Var),
    Sum(Rc<Affine>),
    /// A value for each of a small variable's, which count from 0.
    Lookup(Var, Rc<[i64]>),
    Row(Rc<[Flat]>),
    /// One of some arrays, by a variable that counts from 0.
    Choice(Var, Rc<[Flat]>),
}

impl Flat {
    pub fn constant(&self) -> Option<i64> {
        match *self {
            Self::Fixed(Datum::Int(number)) => Some(number),
            _ => None,
        }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Fixed(Datum::Array(_)) | Self::Row(_) | Self::Choice(..))
    }

    /// The greatest length that the array can have.
    pub fn most_items(&self) -> usize {
        match self {
            Self::Fixed(array) => array.elements().len(),
            Self::Row(items) => items.len(),
            Self::Choice(_, rows) => rows.iter().map(Self::most_items).max().unwrap_or(0),
            _ => 0,
        }
    }
}

impl From<i64> for Flat {
    fn from(number: i64) -> Self {
        Self::Fixed(Datum::Int(number))
    }
}

impl From<Literal> for Flat {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::TRUE => 1.into(),
            Literal::FALSE => 0.into(),
            _ => Self::Truth(literal),
        }
    }
}

impl From<Affine> for Flat {
    fn from(form: Affine) -> Self {
        if form.low == form.high { form.low.into() } else { Self::Sum(Rc::new(form)) }
    }
}

/// A sum with bounds on its value. No coefficient is `i64::MIN`, so each can be negated.
#[derive(Clone, Debug)]
pub(super) struct Affine {
    pub sum: Sum,
    pub low: i64,
    pub high: i64,
}

impl Affine {
    pub fn constant(number: i64) -> Self {
        Self { sum: Sum::of([], number.into()), low: number, high: number }
    }

    /// `None` if it may overflow.
    pub fn add(mut self, operator: Arithmetic, other: Self) -> Option<Self> {
        let is_minus = operator == Arithmetic::Subtract;
        let (to_low, to_high) = if is_minus { (other.high, other.low) } else { (other.low, other.high) };
        (self.low, self.high) = (operator.apply(self.low, to_low)?, operator.apply(self.high, to_high)?);
        self.sum.add(if is_minus { -1 } else { 1 }, &other.sum)?;
        Some(self)
    }

    /// `None` if it, or one of its coefficients, may overflow.
    pub fn times(&self, factor: i64) -> Option<Self> {
        let (ends, mut sum) =
            ([self.low.checked_mul(factor)?, self.high.checked_mul(factor)?], Sum::default());
        sum.add(factor, &self.sum)?;
        Some(Self { sum, low: ends[0].min(ends[1]), high: ends[0].max(ends[1]) })
    }
}
