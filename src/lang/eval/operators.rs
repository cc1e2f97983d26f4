//! Integer operators: their exact results, and bounds on their results.

/// The least and the greatest value that something can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The least.
    pub low: i64,
    /// The greatest.
    pub high: i64,
}

impl Interval {
    /// Every 64-bit integer.
    pub const ANY: Self = Self { low: i64::MIN, high: i64::MAX };
    /// Both truth values.
    pub const BOOL: Self = Self { low: 0, high: 1 };

    /// One value.
    pub fn point(value: i64) -> Self {
        Self { low: value, high: value }
    }

    /// The value, if there is only one.
    pub fn only(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// An operator on two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arithmetic {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`, which leaves a remainder that is never negative.
    Divide,
    /// `%`
    Remainder,
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `min`
    Min,
    /// `max`
    Max,
}

use Arithmetic::{Add, And, Divide, Max, Min, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor};

const SIGNS: [(&str, Arithmetic); 12] = [
    ("+", Add),
    ("-", Subtract),
    ("*", Multiply),
    ("/", Divide),
    ("%", Remainder),
    ("&", And),
    ("|", Or),
    ("^", Xor),
    ("<<", ShiftLeft),
    (">>", ShiftRight),
    ("min", Min),
    ("max", Max),
];

impl Arithmetic {
    pub(crate) fn named(sign: &str) -> Option<Self> {
        SIGNS.into_iter().find(|&(other, _)| other == sign).map(|(_, operator)| operator)
    }

    /// The result, or `None` on overflow or division by zero.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Add => a.checked_add(b),
            Subtract => a.checked_sub(b),
            Multiply => a.checked_mul(b),
            Divide => a.checked_div_euclid(b),
            Remainder => a.checked_rem_euclid(b),
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            ShiftLeft => a.checked_shl(b.try_into().ok()?).filter(|shifted| shifted >> b == a),
            ShiftRight => a.checked_shr(b.try_into().ok()?),
            Min => Some(a.min(b)),
            Max => Some(a.max(b)),
        }
    }

    /// Why [`apply`](Self::apply) has no result.
    pub fn fault(self, a: i64, b: i64) -> String {
        let sign = SIGNS.into_iter().find(|&(_, other)| other == self).map_or("", |(sign, _)| sign);
        match self {
            Divide | Remainder if b == 0 => format!("division by zero: {a} {sign} 0"),
            ShiftLeft | ShiftRight if !(0..64).contains(&b) => {
                format!("overflow: {a} {sign} {b} shifts by other than 0 to 63")
            }
            _ => format!("overflow: {a} {sign} {b} does not fit in a 64-bit integer"),
        }
    }

    /// Why `min` or `max` of no values has no result.
    pub fn fault_of_nothing(self) -> String {
        format!("`{}` of nothing has no value", if self == Min { "min" } else { "max" })
    }

    /// An interval that holds every result that is not a fault.
    pub fn bounds(self, a: Interval, b: Interval) -> Interval {
        let corners = |operator: fn(i64, i64) -> i64| {
            let corner = |a, b| Interval::point(operator(a, b));
            corner(a.low, b.low)
                .hull(corner(a.low, b.high))
                .hull(corner(a.high, b.low))
                .hull(corner(a.high, b.high))
        };
        let up_to = |high| Interval { low: 0, high };
        match self {
            Add => corners(i64::saturating_add),
            Subtract => corners(i64::saturating_sub),
            Multiply => corners(i64::saturating_mul),
            Min => corners(i64::min),
            Max => corners(i64::max),
            Divide if b.low > 0 => corners(i64::div_euclid),
            Remainder => up_to((b.low.unsigned_abs().max(b.high.unsigned_abs()).max(1) - 1) as i64),
            And if b.low >= 0 => up_to(b.high),
            And | ShiftRight if a.low >= 0 => up_to(a.high),
            Divide | Or | Xor if a.low >= 0 && b.low >= 0 => up_to(i64::MAX),
            ShiftLeft if a.low >= 0 => up_to(i64::MAX),
            _ => Interval::ANY,
        }
    }
}

/// A comparison. The other three are these under a negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `==`
    Equal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
}

impl Comparison {
    /// The comparison behind a sign, and whether the sign negates it.
    pub(crate) fn named(sign: &str) -> Option<(Self, bool)> {
        let negated = matches!(sign, "!=" | ">=" | ">");
        match sign {
            "==" | "!=" => Some((Self::Equal, negated)),
            "<" | ">=" => Some((Self::Less, negated)),
            "<=" | ">" => Some((Self::AtMost, negated)),
            _ => None,
        }
    }

    /// The result, if it is the same for all values within these bounds.
    pub fn decide(self, a: Interval, b: Interval) -> Option<bool> {
        let (always, never) = match self {
            Self::Equal => (a == b && a.low == a.high, a.high < b.low || b.high < a.low),
            Self::Less => (a.high < b.low, a.low >= b.high),
            Self::AtMost => (a.high <= b.low, a.low > b.high),
        };
        (always || never).then_some(always)
    }
}
