//! The values of expressions.

use std::collections::BTreeSet;
use std::sync::Arc;

/// A value. Its [`Type`](crate::lang::Type) tells how to read it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Datum {
    /// An integer, a truth value as 0 or 1, or a symbol's number.
    Int(i64),
    /// A finite real, by its [bits](f64::to_bits).
    Real(u64),
    /// A real that is too small or too large for those.
    Far {
        /// Its sign.
        is_negative: bool,
        /// The bits of the natural logarithm of its size.
        ln: u64,
    },
    /// The members of a set.
    Set(Arc<BTreeSet<i64>>),
    /// The elements of an array.
    Array(Arc<Vec<Datum>>),
}

impl Datum {
    /// The number, or 0 if it is none.
    #[inline]
    pub fn int(&self) -> i64 {
        if let Self::Int(number) = *self { number } else { 0 }
    }

    /// The real or the integer, or 0 if it is neither.
    pub fn real(&self) -> f64 {
        match *self {
            Self::Real(bits) => f64::from_bits(bits),
            Self::Far { is_negative, ln } => f64::from_bits(ln).exp() * if is_negative { -1.0 } else { 1.0 },
            _ => self.int() as f64,
        }
    }

    /// The members, or none if it is no set.
    pub fn members(&self) -> &BTreeSet<i64> {
        static NONE: BTreeSet<i64> = BTreeSet::new();
        if let Self::Set(members) = self { members } else { &NONE }
    }

    /// The set of these members.
    pub fn set(members: impl IntoIterator<Item = i64>) -> Self {
        Self::Set(Arc::new(members.into_iter().collect()))
    }

    /// The number of an array's elements, or of a set's members.
    pub(crate) fn length(&self) -> usize {
        self.elements().len() + self.members().len()
    }

    /// The elements, or none if it is no array.
    #[inline]
    pub fn elements(&self) -> &[Self] {
        if let Self::Array(elements) = self { elements } else { &[] }
    }

    /// Its scalars, row by row.
    pub fn scalars(&self) -> Vec<Self> {
        let mut scalars = Vec::new();
        self.append_scalars(&mut scalars);
        scalars
    }

    fn append_scalars(&self, scalars: &mut Vec<Self>) {
        match self {
            Self::Array(elements) => elements.iter().for_each(|element| element.append_scalars(scalars)),
            scalar => scalars.push(scalar.clone()),
        }
    }

    /// Nested arrays of these lengths around the scalars.
    pub fn shaped(lengths: &[usize], scalars: &mut dyn Iterator<Item = Self>) -> Self {
        match lengths.split_first() {
            Some((&length, inner)) => (0..length).map(|_| Self::shaped(inner, scalars)).collect(),
            None => scalars.next().unwrap_or(Self::Int(0)),
        }
    }
}

impl From<i64> for Datum {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl FromIterator<Self> for Datum {
    fn from_iter<I: IntoIterator<Item = Self>>(elements: I) -> Self {
        Self::Array(Arc::new(elements.into_iter().collect()))
    }
}
