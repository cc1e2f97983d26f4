//! What an expression becomes.

use std::rc::Rc;

use crate::lang::{Arithmetic, Datum};
use crate::network::rule::Sum;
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
        self.sum.extend(if is_minus { -1 } else { 1 }, other.sum)?;
        Some(self)
    }

    /// `None` if it, or one of its coefficients, may overflow.
    pub fn times(&self, factor: i64) -> Option<Self> {
        let (ends, mut sum) =
            ([self.low.checked_mul(factor)?, self.high.checked_mul(factor)?], Sum::default());
        sum.extend(factor, self.sum.clone())?;
        Some(Self { sum, low: ends[0].min(ends[1]), high: ends[0].max(ends[1]) })
    }
}

impl Sum {
    /// Adds a multiple of another. `None` if a coefficient overflows.
    pub(super) fn extend(&mut self, factor: i64, other: Self) -> Option<()> {
        let scaled = |coefficient: i64| coefficient.checked_mul(factor).filter(|&it| it != i64::MIN);
        other.terms.into_iter().try_for_each(|(it, var)| scaled(it).map(|it| self.terms.push((it, var))))?;
        other
            .weights
            .into_iter()
            .try_for_each(|(it, literal)| scaled(it).map(|it| self.weights.push((it, literal))))?;
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor.into())?)?;
        Some(())
    }

    /// The one variable that it reads, without any constant, if that is a small one.
    pub(super) fn only_small_var(&self) -> Option<Var> {
        let mut vars =
            self.terms.iter().map(|it| it.1.unshifted()).chain(self.weights.iter().map(|it| it.1.var()));
        vars.next().filter(|&first| !first.is_wide() && vars.all(|var| var == first))
    }

    /// Its value where that variable has this one.
    pub(super) fn at(&self, value: i64) -> i128 {
        let terms =
            self.terms.iter().map(|(it, var)| i128::from(*it) * i128::from(value.wrapping_add(var.offset())));
        let weights = self.weights.iter().filter(|it| it.1.holds_for(value)).map(|it| it.0.into());
        terms.chain(weights).fold(self.constant, i128::wrapping_add)
    }
}
