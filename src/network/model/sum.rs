//! Linear sums, and how they compare.

use super::term::{Literal, Var};

/// How two integers compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `>=`
    AtLeast,
    /// `>`
    Greater,
}

impl Relation {
    pub(crate) fn holds(self, difference: i128) -> bool {
        match self {
            Self::Less => difference < 0,
            Self::AtMost => difference <= 0,
            Self::Equal => difference == 0,
            Self::Unequal => difference != 0,
            Self::AtLeast => difference >= 0,
            Self::Greater => difference > 0,
        }
    }

    /// The relation that holds exactly where this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    /// The same relation, with its sides swapped.
    #[must_use]
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            Self::Equal | Self::Unequal => self,
        }
    }

    pub(crate) fn sign(self) -> &'static str {
        ["<", "<=", "==", "!=", ">=", ">"][self as usize]
    }
}

/// `constant + Σ coefficient × variable + Σ weight × [literal]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sum<V = Var, L = Literal> {
    pub terms: Vec<(i64, V)>,
    pub weights: Vec<(i64, L)>,
    pub constant: i128,
}

impl<V, L> Default for Sum<V, L> {
    fn default() -> Self {
        Self { terms: Vec::new(), weights: Vec::new(), constant: 0 }
    }
}

impl<V: Copy, L> Sum<V, L> {
    pub fn of(terms: impl IntoIterator<Item = (i64, V)>, constant: i128) -> Self {
        Self { terms: terms.into_iter().collect(), weights: Vec::new(), constant }
    }

    /// Bounds on its value, from those of the variables. They saturate.
    pub fn bounds(&self, of: impl Fn(V) -> (i64, i64)) -> (i128, i128) {
        let terms = self.terms.iter().map(|&(coefficient, var)| (coefficient, of(var)));
        let all = terms.chain(self.weights.iter().map(|it| (it.0, (0, 1))));
        all.fold((self.constant, self.constant), |(low, high), (coefficient, (min, max))| {
            let [a, b] = [min, max].map(|end| i128::from(coefficient) * i128::from(end));
            (low.saturating_add(a.min(b)), high.saturating_add(a.max(b)))
        })
    }
}

impl Sum {
    /// Its value, given that of each variable that is no view. It saturates.
    pub fn value(&self, of: impl Fn(Var) -> i64) -> i128 {
        let terms =
            self.terms.iter().map(|&(it, var)| i128::from(it) * i128::from(var.value(of(var.base()))));
        let weights =
            self.weights.iter().filter(|it| it.1.holds_for(of(it.1.var()))).map(|it| i128::from(it.0));
        terms.chain(weights).fold(self.constant, i128::saturating_add)
    }

    /// Adds a multiple of another. `None` if a coefficient overflows, or could not be negated.
    pub fn add(&mut self, factor: i64, other: &Self) -> Option<()> {
        let scaled = |coefficient: i64| coefficient.checked_mul(factor).filter(|&it| it != i64::MIN);
        other.terms.iter().try_for_each(|&(it, var)| scaled(it).map(|it| self.terms.push((it, var))))?;
        other
            .weights
            .iter()
            .try_for_each(|&(it, literal)| scaled(it).map(|it| self.weights.push((it, literal))))?;
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor.into())?)?;
        Some(())
    }
}
