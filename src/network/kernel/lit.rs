//! The literals that reasons and clauses are made of.

use std::ops::Not;

/// The flag in the key of a variable that is held as two bounds.
pub(super) const WIDE: u32 = 1 << 31;

/// A statement about one of the kernel's variables: a set of a word's bits, or a bound on a wide variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub(crate) struct Lit {
    /// The variable's key. The lowest bit is set in an upper bound, and in a set without bit 0.
    pub(super) key: u32,
    /// The set, or the lower bound on the variable or its bitwise complement.
    pub(super) data: u64,
}

impl Lit {
    pub const TRUE: Self = Self { key: 0, data: u64::MAX };
    pub const FALSE: Self = Self { key: 1, data: 0 };

    pub fn of(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    #[inline]
    pub fn is_wide(self) -> bool {
        self.key & WIDE != 0
    }

    /// The bits that it allows, if its variable is a word.
    #[inline]
    pub fn bits(self) -> u64 {
        self.data
    }

    /// Twice its variable's index, and one more for an upper bound.
    #[inline]
    pub(super) fn side(self) -> usize {
        (self.key & !WIDE) as usize
    }

    /// The place in the domains that it is about. A word has one, and a wide variable has one for each bound.
    #[inline]
    pub fn slot(self) -> usize {
        (self.key & !WIDE & !(!self.key >> 31)) as usize
    }

    /// Whether it is true where its slot holds this word.
    #[inline]
    pub(super) fn holds_in(self, word: u64) -> bool {
        if self.is_wide() { word as i64 >= self.data as i64 } else { word & !self.data == 0 }
    }

    /// Whether it is true where its variable's base has this value.
    #[inline]
    pub fn holds_for(self, value: i64) -> bool {
        self.holds_in(match (self.is_wide(), self.key & 1) {
            (false, _) => 1 << value,
            (true, 0) => value as u64,
            (true, _) => !value as u64,
        })
    }

    /// The literal of the same slot with other data.
    #[inline]
    pub(super) fn with(self, data: u64) -> Self {
        if self.is_wide() {
            Self { data, ..self }
        } else {
            Self { key: self.key & !1 | u32::from(data & 1 == 0), data }
        }
    }

    /// The conjunction with a literal of the same slot.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        self.with(if self.is_wide() {
            (self.data as i64).max(other.data as i64) as u64
        } else {
            self.data & other.data
        })
    }

    /// The disjunction with a literal of the same slot.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        !(!self).and(!other)
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { key: self.key ^ 1, data: (!self.data).wrapping_add((self.key >> 31).into()) }
    }
}

/// Merges the literals of a disjunction that share a slot.
pub(crate) fn merge_alternatives(lits: &mut Vec<Lit>) {
    lits.sort_unstable_by_key(|lit| lit.slot());
    lits.dedup_by(|next, kept| {
        let is_same = next.slot() == kept.slot();
        if is_same {
            *kept = kept.or(*next);
        }
        is_same
    });
}
