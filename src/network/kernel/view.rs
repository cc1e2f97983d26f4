//! The ways to look at a variable: through an affine map, from one end, or aligned with others.

use num_integer::Integer;

use super::lit::{Lit, WIDE};

/// The most values of a variable that is held as one word.
pub(crate) const WORD_VALUES: u64 = 64;

/// An affine view `scale × base + offset` of one of the kernel's variables. The base of a word is the number of its bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct View {
    /// Twice the variable's index, and the flag [`WIDE`].
    pub(super) key: u32,
    scale: i32,
    offset: i64,
}

impl View {
    /// Variable 0 has only the value 0.
    pub const fn constant(value: i64) -> Self {
        Self { key: 0, scale: 1, offset: value }
    }

    #[inline]
    pub(super) fn of_key(key: u32) -> Self {
        Self { key: key & !1, scale: 1, offset: 0 }
    }

    pub(super) fn new(index: usize, low: i64, high: i64) -> Self {
        match high.abs_diff(low) < WORD_VALUES {
            true => Self { key: 2 * index as u32, scale: 1, offset: low },
            false => Self::of_key((2 * index as u32) | WIDE),
        }
    }

    /// `scale × self + offset`. `None` if those numbers overflow.
    pub fn affine(self, scale: i64, offset: i64) -> Option<Self> {
        let offset = i64::try_from(i128::from(self.offset) * i128::from(scale) + i128::from(offset)).ok()?;
        let scale = i32::try_from(self.scale().checked_mul(scale)?).ok()?;
        Some(if self.key == 0 || scale == 0 {
            Self::constant(offset)
        } else {
            Self { scale, offset, ..self }
        })
    }

    /// The variable as the kernel holds it.
    #[inline]
    pub fn base(self) -> Self {
        Self::of_key(self.key)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.slot() / 2
    }

    #[inline]
    pub(super) fn slot(self) -> usize {
        (self.key & !WIDE) as usize
    }

    #[inline]
    pub fn is_wide(self) -> bool {
        self.key & WIDE != 0
    }

    /// Whether it is a word whose bits stand for consecutive values, so that it can be [`Aligned`] with others.
    #[inline]
    pub fn is_bitset(self) -> bool {
        !self.is_wide() && self.scale == 1
    }

    #[inline]
    pub fn scale(self) -> i64 {
        self.scale.into()
    }

    #[inline]
    pub fn offset(self) -> i64 {
        self.offset
    }

    /// Its value where its base has this one.
    #[inline]
    pub fn value(self, base: i64) -> i64 {
        base.wrapping_mul(self.scale()).wrapping_add(self.offset)
    }

    /// The value of its base for which it has this one, if there is such an integer.
    #[inline]
    pub fn base_value(self, value: i64) -> Option<i64> {
        if self.scale == 1 {
            return value.checked_sub(self.offset);
        }
        let (base, rest) = (i128::from(value) - i128::from(self.offset)).div_rem(&self.scale.into());
        base.try_into().ok().filter(|_| rest == 0)
    }

    #[inline]
    pub fn at_least(self, bound: impl Into<i128>) -> Lit {
        let bound = bound.into().saturating_sub(self.offset.into());
        if self.scale == 1 { self.base_at_least(bound) } else { self.scaled_at_least(bound) }
    }

    #[inline]
    pub fn at_most(self, bound: impl Into<i128>) -> Lit {
        !self.at_least(bound.into().saturating_add(1))
    }

    fn scaled_at_least(self, bound: i128) -> Lit {
        let bound = bound.clamp(-1 << 100, 1 << 100);
        match self.scale {
            -1 => !self.base_at_least(1 - bound),
            1.. => self.base_at_least(Integer::div_ceil(&bound, &self.scale.into())),
            _ => !self.base_at_least(Integer::div_floor(&bound, &self.scale.into()) + 1),
        }
    }

    #[inline]
    fn base_at_least(self, bound: i128) -> Lit {
        if !self.is_wide() {
            return self.within(u64::MAX.unbounded_shl(bound.clamp(0, 64) as u32));
        }
        match i64::try_from(bound) {
            Ok(i64::MIN) => Lit::TRUE,
            Ok(bound) => Lit { key: self.key, data: bound as u64 },
            Err(_) => Lit::of(bound < 0),
        }
    }

    /// For a word: the bit of a value, or 0 if it has none.
    #[inline]
    pub fn bit(self, value: i64) -> u64 {
        self.base_value(value).map_or(0, |bit| 1u64.unbounded_shl(u32::try_from(bit).unwrap_or(64)))
    }

    /// For a word: the literal that its value's bit is among these.
    #[inline]
    pub fn within(self, bits: u64) -> Lit {
        Lit { key: self.key | u32::from(bits & 1 == 0), data: bits }
    }

    /// For two bitsets: bits of the other, as bits of this one for the same values.
    #[inline]
    pub fn translate(self, bits: u64, from: Self) -> u64 {
        let shift = u32::try_from(from.offset.abs_diff(self.offset)).unwrap_or(64);
        if from.offset >= self.offset { bits.unbounded_shl(shift) } else { bits.unbounded_shr(shift) }
    }

    /// The least value that a literal rules out, which an upper bound on this view implies.
    pub fn least_excluded(self, lit: Lit) -> i128 {
        self.excluded(lit, self.scale < 0)
    }

    /// The greatest value that a literal rules out, which a lower bound on this view implies.
    pub fn greatest_excluded(self, lit: Lit) -> i128 {
        self.excluded(lit, self.scale > 0)
    }

    fn excluded(self, lit: Lit, is_lower_bound_on_base: bool) -> i128 {
        let signed = SignedVar::of(self, !is_lower_bound_on_base);
        let last = i128::from(signed.asked_by(lit)) - 1;
        (if is_lower_bound_on_base { last } else { !last }) * i128::from(self.scale) + i128::from(self.offset)
    }
}

impl Lit {
    /// Its variable's base.
    #[inline]
    pub fn var(self) -> View {
        View::of_key(self.key)
    }
}

/// A variable's base `x`, or its bitwise complement `!x = -x - 1`, which cannot overflow. An upper bound on one is a
/// lower bound on the other, so code for lower bounds serves both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SignedVar(u32);

impl SignedVar {
    #[inline]
    pub fn of(var: View, is_negated: bool) -> Self {
        Self(var.key | u32::from(is_negated))
    }

    #[inline]
    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn var(self) -> View {
        View::of_key(self.0)
    }

    /// Twice its variable's index, and one more if it is negated.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !WIDE) as usize
    }

    #[inline]
    pub(super) fn slot(self) -> usize {
        Lit { key: self.0, data: 0 }.slot()
    }

    /// Its lower bound where its slot holds this word.
    #[inline]
    pub(super) fn lower_bound_in(self, word: u64) -> i64 {
        match (self.0 & WIDE != 0, self.is_negated()) {
            (true, _) => word as i64,
            (false, false) => word.trailing_zeros().into(),
            (false, true) => i64::from(word.leading_zeros()) - 64,
        }
    }

    #[inline]
    pub fn at_least(self, bound: i64) -> Lit {
        match (self.0 & WIDE != 0, self.is_negated()) {
            (true, _) if bound == i64::MIN => Lit::TRUE,
            (true, _) => Lit { key: self.0, data: bound as u64 },
            (false, false) => self.var().within(u64::MAX.unbounded_shl(bound.clamp(0, 64) as u32)),
            (false, true) => self.var().within(!u64::MAX.unbounded_shl(-bound.clamp(-64, 0) as u32)),
        }
    }

    /// The least lower bound that makes a literal true, which some lower bound does.
    #[inline]
    pub fn asked_by(self, lit: Lit) -> i64 {
        match (self.0 & WIDE != 0, self.is_negated()) {
            (true, _) => lit.data as i64,
            (false, false) => 64 - i64::from(lit.data.leading_ones()),
            (false, true) => -i64::from(lit.data.trailing_ones()),
        }
    }
}

/// A word as seen through a window of 64 values, so that several words have the same bit for the same value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aligned {
    /// Its own bits for the values that lie in the window.
    mask: u64,
    key: u32,
    turn: u32,
}

impl Aligned {
    /// A bitset, in the window of another.
    pub fn new(var: View, origin: View) -> Self {
        Self::shifted(var, u64::MAX, i128::from(var.offset) - i128::from(origin.offset), u64::MAX)
    }

    /// Those of a word's `own` bits that fall within `window` when they are moved up by `shift`.
    pub fn shifted(var: View, own: u64, shift: i128, window: u64) -> Self {
        let distance = u32::try_from(shift.unsigned_abs()).unwrap_or(64);
        let fitting =
            if shift >= 0 { window.unbounded_shr(distance) } else { window.unbounded_shl(distance) };
        Self { mask: own & fitting, key: var.key, turn: shift.rem_euclid(64) as u32 }
    }

    #[inline]
    pub fn var(self) -> View {
        View::of_key(self.key)
    }

    /// Its own bits as those of the window.
    #[inline]
    pub fn align(self, own: u64) -> u64 {
        (own & self.mask).rotate_left(self.turn)
    }

    /// The literal that it has one of these values of the window.
    #[inline]
    pub fn within(self, bits: u64) -> Lit {
        self.var().within(bits.rotate_right(self.turn) & self.mask)
    }
}
