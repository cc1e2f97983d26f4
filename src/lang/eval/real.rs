//! Arithmetic on reals. One that leaves the range of floating point goes on as its logarithm, so that a
//! density far out in its tail is small and not zero, whatever it passes through.

use std::cmp::Ordering;

use super::datum::Datum;
use super::operators::Arithmetic;

/// Logarithms are kept within this, which leaves room to add many.
pub(super) const HUGE: f64 = 1e290;

/// A number as its sign and the natural logarithm of its size.
#[derive(Clone, Copy)]
pub(super) struct Logarithmic {
    pub is_negative: bool,
    pub ln: f64,
}

impl Logarithmic {
    pub fn of(number: &Datum) -> Self {
        match *number {
            Datum::Far { is_negative, ln } => Self { is_negative, ln: f64::from_bits(ln) },
            _ => Self { is_negative: number.real() < 0.0, ln: number.real().abs().ln() },
        }
    }

    pub fn positive(ln: f64) -> Self {
        Self { is_negative: false, ln }
    }

    pub fn datum(self) -> Datum {
        match self.ln.exp() {
            _ if self.ln == f64::NEG_INFINITY => plain(0.0),
            size if size.is_normal() => plain(if self.is_negative { -size } else { size }),
            _ => Datum::Far { is_negative: self.is_negative, ln: self.ln.clamp(-HUGE, HUGE).to_bits() },
        }
    }

    fn plus(self, other: Self) -> Self {
        let (large, small) = if self.ln > other.ln { (self, other) } else { (other, self) };
        if small.ln == f64::NEG_INFINITY {
            return large;
        }
        let ratio = (small.ln - large.ln).exp();
        Self {
            ln: large.ln + if large.is_negative == small.is_negative { ratio } else { -ratio }.ln_1p(),
            ..large
        }
    }
}

/// A real as a value. Adding 0 turns -0 into 0.
pub(crate) fn plain(real: f64) -> Datum {
    Datum::Real((real + 0.0).to_bits())
}

fn is_far(number: &Datum) -> bool {
    matches!(number, Datum::Far { .. })
}

pub(crate) fn compare(a: &Datum, b: &Datum) -> Ordering {
    if !is_far(a) && !is_far(b) {
        return a.real().total_cmp(&b.real());
    }
    let [a, b] = [a, b].map(Logarithmic::of);
    b.is_negative.cmp(&a.is_negative).then(if a.is_negative {
        b.ln.total_cmp(&a.ln)
    } else {
        a.ln.total_cmp(&b.ln)
    })
}

pub(super) fn combine(operator: Arithmetic, a: &Datum, b: &Datum) -> Result<Datum, String> {
    let (x, y) = (a.real(), b.real());
    let result = match operator {
        Arithmetic::Add => x + y,
        Arithmetic::Subtract => x - y,
        Arithmetic::Multiply => x * y,
        Arithmetic::Divide if y == 0.0 && !is_far(b) => return Err(format!("division by zero: {x} / 0")),
        Arithmetic::Divide => x / y,
        _ => {
            let chosen = if compare(a, b).is_lt() == (operator == Arithmetic::Min) { a } else { b };
            return Ok(if is_far(chosen) { chosen.clone() } else { plain(chosen.real()) });
        }
    };
    if result.is_normal() && !is_far(a) && !is_far(b) {
        return Ok(plain(result));
    }
    let [a, b] = [a, b].map(Logarithmic::of);
    let is_negative = a.is_negative != b.is_negative;
    Ok(match operator {
        Arithmetic::Add => a.plus(b),
        Arithmetic::Subtract => a.plus(Logarithmic { is_negative: !b.is_negative, ..b }),
        Arithmetic::Multiply => Logarithmic { is_negative, ln: a.ln + b.ln },
        _ => Logarithmic { is_negative, ln: a.ln - b.ln },
    }
    .datum())
}
