//! Variables, and statements about one variable.

use std::ops::Not;

use num_integer::Integer;

use super::domain::Domain;
use crate::base::set::{low_bits, ones};

/// An integer variable of a network, a constant, or an affine view `scale × variable + offset`.
///
/// The variable behind a view is called its *base*. Variable 0 has only the value 0, so its views are the constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var {
    index: u32,
    scale: i32,
    offset: i64,
}

impl Var {
    /// A variable that has only this value. It belongs to every network.
    pub const fn constant(value: i64) -> Self {
        Self { index: 0, scale: 1, offset: value }
    }

    pub(crate) fn at(index: usize) -> Self {
        Self { index: index as u32, scale: 1, offset: 0 }
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(crate) fn base(self) -> Self {
        Self::at(self.index())
    }

    #[inline]
    pub(crate) fn scale(self) -> i64 {
        self.scale.into()
    }

    #[inline]
    pub(crate) fn offset(self) -> i64 {
        self.offset
    }

    /// `scale × self + offset`, unless those numbers overflow. The caller makes sure that its values do not.
    pub(crate) fn affine(self, scale: i64, offset: i64) -> Option<Self> {
        let offset = i128::from(self.offset) * i128::from(scale) + i128::from(offset);
        if self.index == 0 || scale == 0 {
            return offset.try_into().ok().map(Self::constant);
        }
        let scale = i32::try_from(self.scale().checked_mul(scale)?).ok()?;
        Some(Self { index: self.index, scale, offset: offset.try_into().ok()? })
    }

    /// The same view of another view, in place of its base.
    pub(crate) fn through(self, image: Self) -> Option<Self> {
        image.affine(self.scale(), self.offset)
    }

    /// Its value where its base has this one.
    #[inline]
    pub(crate) fn value(self, base: i64) -> i64 {
        base.wrapping_mul(self.scale()).wrapping_add(self.offset)
    }

    /// The values of its base for which it lies in a set.
    pub(crate) fn preimage(self, values: &Domain) -> Domain {
        let scale = i128::from(self.scale);
        Domain::of_intervals(values.intervals().iter().filter_map(|&(low, high)| {
            let [low, high] = if scale > 0 { [low, high] } else { [high, low] };
            let [low, high] = [low, high].map(|end| i128::from(end) - i128::from(self.offset));
            let low = Integer::div_ceil(&low, &scale).max(i64::MIN.into());
            let high = Integer::div_floor(&high, &scale).min(i64::MAX.into());
            (low <= high).then_some((low as i64, high as i64))
        }))
    }

    /// The statement that it is at least this much.
    pub fn at_least(self, bound: impl Into<i128>) -> Literal {
        let bound = bound.into().clamp(-1 << 100, 1 << 100) - i128::from(self.offset);
        let from = |least: i128| match i64::try_from(least) {
            Ok(i64::MIN) => Literal::TRUE,
            Ok(least) => Literal::new(self.index, (false, u64::MAX, true), least),
            Err(_) => Literal::of(least < 0),
        };
        match self.scale {
            1 => from(bound),
            scale @ 2.. => from(Integer::div_ceil(&bound, &scale.into())),
            scale => !from(Integer::div_floor(&bound, &scale.into()) + 1),
        }
    }

    /// The statement that it is at most this much.
    pub fn at_most(self, bound: impl Into<i128>) -> Literal {
        !self.at_least(bound.into().saturating_add(1))
    }

    /// The statement that it has this value.
    pub fn equals(self, value: i64) -> Literal {
        let distance = i128::from(value) - i128::from(self.offset);
        let (base, rest) = if self.scale == 1 { (distance, 0) } else { distance.div_rem(&self.scale.into()) };
        match i64::try_from(base) {
            Ok(base) if rest == 0 => Literal::new(self.index, (false, 1, false), base),
            _ => Literal::FALSE,
        }
    }
}

/// A statement about one variable, such as `x ≥ 3`, `x ≠ 7` or `x ∈ {1, 4}`. `!` gives its negation.
///
/// Its truth may change from value to value within a window of 64, and is constant below and above that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    index: u32,
    /// The first value of the window, which is the least whose truth differs from `below`.
    first: i64,
    bits: u64,
    below: bool,
    above: bool,
}

fn filled(truth: bool) -> u64 {
    u64::from(truth).wrapping_neg()
}

impl Literal {
    /// Always true.
    pub const TRUE: Self = Self { index: 0, first: 0, bits: u64::MAX, below: true, above: true };
    /// Always false.
    pub const FALSE: Self = Self { index: 0, first: 0, bits: 0, below: false, above: false };

    pub(crate) fn of(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    /// From its truth below, within and above the window of 64 values that starts at `first`.
    pub(crate) fn new(index: u32, (below, bits, above): (bool, u64, bool), first: i64) -> Self {
        let (loose, same) =
            (Self { index, first, bits, below, above }, (bits ^ filled(below)).trailing_zeros());
        match first.checked_add(same.into()) {
            _ if index == 0 => Self::of(loose.holds_for(0)),
            Some(first) if same < 64 || below != above => Self { first, bits: loose.window(first), ..loose },
            _ => Self::of(below),
        }
    }

    /// The statement that a variable, which is no view, lies in a set. `None` if that does not fit a window.
    pub(crate) fn membership(var: Var, values: &Domain) -> Option<Self> {
        let (below, above) = (values.contains(i64::MIN), values.contains(i64::MAX));
        let edges = values.intervals().iter().flat_map(|&(low, high)| {
            [Some(low).filter(|&low| low > i64::MIN), high.checked_add(1)].into_iter().flatten()
        });
        let Some((first, end)) = edges.clone().next().zip(edges.last()) else { return Some(Self::of(below)) };
        let beyond = !Domain::range(first, i64::MAX).window(first) & filled(above);
        (end.abs_diff(first) <= 64)
            .then(|| Self::new(var.index, (below, values.window(first) | beyond, above), first))
    }

    #[inline]
    pub(crate) fn var(self) -> Var {
        Var::at(self.index as usize)
    }

    /// Whether it is true where its variable has this value.
    #[inline]
    pub(crate) fn holds_for(self, value: i64) -> bool {
        match value.abs_diff(self.first) {
            _ if value < self.first => self.below,
            bit @ ..64 => self.bits >> bit & 1 == 1,
            _ => self.above,
        }
    }

    /// Its truth for each of the 64 values from `first` on.
    #[inline]
    pub(crate) fn window(self, first: i64) -> u64 {
        let shift = first.abs_diff(self.first).min(64) as u32;
        match first >= self.first {
            true => (self.bits ^ filled(self.above)).unbounded_shr(shift) ^ filled(self.above),
            false => (self.bits ^ filled(self.below)).unbounded_shl(shift) ^ filled(self.below),
        }
    }

    /// If it is `x ≥ value` or the negation of that: the value, and whether it is the former.
    #[inline]
    pub(crate) fn as_bound(self) -> Option<(i64, bool)> {
        (self.below != self.above && self.bits == filled(self.above)).then_some((self.first, self.above))
    }

    /// If it is `x = value` or the negation of that: the value, and whether it is the former.
    #[inline]
    pub(crate) fn as_equality(self) -> Option<(i64, bool)> {
        (self.below == self.above && self.bits ^ filled(self.above) == 1).then_some((self.first, !self.above))
    }

    /// All the integers for which it is true.
    pub(crate) fn values(self) -> Domain {
        if self.index == 0 {
            return if self.below { Domain::range(i64::MIN, i64::MAX) } else { Domain::default() };
        }
        let varying = 64 - (self.bits ^ filled(self.above)).leading_zeros();
        let inside =
            ones(self.bits & low_bits(varying as usize)).filter_map(|it| self.first.checked_add(it as i64));
        let below = self.first.checked_sub(1).filter(|_| self.below).map(|end| (i64::MIN, end));
        let above =
            self.first.checked_add(varying.into()).filter(|_| self.above).map(|start| (start, i64::MAX));
        Domain::of_intervals(below.into_iter().chain(inside.map(|value| (value, value))).chain(above))
    }

    /// The same statement about a view, in place of its variable.
    pub(crate) fn about(self, view: Var) -> Self {
        match (self.as_bound(), self.as_equality()) {
            _ if self.index == 0 => self,
            _ if view.index == 0 => Self::of(self.holds_for(view.offset)),
            _ if view == view.base() => Self { index: view.index, ..self },
            (Some((value, is_lower)), _) => view.at_least(value).if_else_not(is_lower),
            (_, Some((value, is_equal))) => view.equals(value).if_else_not(is_equal),
            // A view spreads its base's values out, so they still fit a window.
            _ => Self::membership(view.base(), &view.preimage(&self.values()).union(&self.overflowing(view)))
                .unwrap_or(Self::FALSE),
        }
    }

    /// The values of a view's base for which the view is beyond 64 bits, at the ends where this is true.
    fn overflowing(self, view: Var) -> Domain {
        let (low, high) = view.preimage(&Domain::range(i64::MIN, i64::MAX)).bounds();
        let [at_low, at_high] = [low, high].map(|end| self.holds_for(view.value(end)));
        Domain::of_intervals(
            [at_low.then_some((i64::MIN, low)), at_high.then_some((high, i64::MAX))].into_iter().flatten(),
        )
    }

    /// Itself, or with `false` its negation.
    #[inline]
    pub(crate) fn if_else_not(self, is_itself: bool) -> Self {
        if is_itself { self } else { !self }
    }

    /// The one form that all literals have which agree with it on these values of its variable.
    pub(crate) fn canonical(self, domain: &Domain) -> Self {
        let ((min, max), present) = (domain.bounds(), domain.window(self.first));
        let (below, above) = (self.holds_for(min), self.holds_for(max));
        let [unlike_below, unlike_above] = [below, above].map(|end| (self.bits ^ filled(end)) & present);
        if unlike_below == 0 {
            let next =
                self.first.checked_add(64).and_then(|end| domain.ceiling(end)).filter(|_| below != above);
            return next
                .map_or(Self::of(below), |next| Self::new(self.index, (below, filled(above), above), next));
        }
        let varying = low_bits(unlike_below.trailing_zeros().max(64 - unlike_above.leading_zeros()) as usize);
        let bits = (filled(below) ^ unlike_below) & varying | filled(above) & !varying;
        Self::new(self.index, (below, bits, above), self.first)
    }

    /// The disjunction with a literal on the same variable, whose values all lie in the window from `first` on.
    pub(crate) fn or(self, other: Self, first: i64) -> Self {
        let bits = self.window(first) | other.window(first);
        Self::new(self.index.max(other.index), (bits & 1 == 1, bits, bits >> 63 == 1), first)
    }
}

impl Not for Literal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { bits: !self.bits, below: !self.below, above: !self.above, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    fn some_literal(random: &mut Random) -> Literal {
        let bits = [1, u64::MAX, random.range(0..=i64::MAX) as u64, 0b1011][random.below(4)];
        Literal::new(1, (random.chance(50), bits, random.chance(50)), random.range(-70..=70))
    }

    #[test]
    fn literals_keep_their_meaning_in_every_form() {
        let random = &mut Random::new(0);
        for _ in 0..2000 {
            let literal = some_literal(random);
            let view = Var::at(2).affine([1, -1, 3, -7][random.below(4)], random.range(-9..=9)).unwrap();
            let domain = Domain::of_values((0..1 + random.below(9)).map(|_| random.range(-150..=150)));
            let (values, canonical) = (literal.values(), literal.canonical(&domain));
            for value in -200..=200 {
                assert_eq!(values.contains(value), literal.holds_for(value));
                assert_eq!(values.complement().contains(value), (!literal).holds_for(value));
                assert_eq!(literal.about(view).holds_for(value), literal.holds_for(view.value(value)));
                assert_eq!(view.at_least(5).holds_for(value), view.value(value) >= 5);
            }
            assert!(domain.values().all(|it| canonical.holds_for(it) == literal.holds_for(it)));
            assert_eq!(Literal::membership(Var::at(1), &values), Some(literal));
            let other = some_literal(random);
            let agrees = domain.values().all(|it| other.holds_for(it) == literal.holds_for(it));
            assert_eq!(
                other.canonical(&domain) == canonical,
                agrees,
                "{literal:?} and {other:?} on {domain:?}"
            );
        }
    }
}
