//! One value of a log.

use std::ops::RangeInclusive;

use super::notation::Notation;
use crate::base::text::shortened;
use crate::base::{Error, Result};

const NOTHING: [&str; 9] = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "-"];

/// What a column holds. Each value is read as 64 bits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Quantity {
    /// A finite number, by its [bits](f64::to_bits).
    Real,
    /// An integer in this range.
    Int(RangeInclusive<i64>),
    /// 0 or 1.
    Bool,
    /// One of these names, by the number beside it.
    Symbol(Vec<(String, i64)>),
}

pub(super) fn is_nothing(text: &str) -> bool {
    NOTHING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

impl Quantity {
    /// `None` if the cell says that nothing was read.
    #[inline]
    pub(super) fn read(&self, text: &str, notation: &mut Notation) -> Result<Option<i64>> {
        let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let value = match self {
            Self::Real => {
                let real = notation.plain(text)?.parse::<f64>().ok().filter(|real| real.is_finite());
                real.map(|real| (real + 0.0).to_bits() as i64)
            }
            Self::Int(range) => whole(&notation.plain(text)?).filter(|number| range.contains(number)),
            Self::Bool if among(["true", "yes", "1", "1.0"]) => Some(1),
            Self::Bool => among(["false", "no", "0", "0.0"]).then_some(0),
            Self::Symbol(symbols) => symbols.iter().find(|it| it.0 == text).map(|it| it.1).or_else(|| {
                let lower = text.to_lowercase();
                let mut alike = symbols.iter().filter(|it| it.0.to_lowercase() == lower);
                alike.next().filter(|_| alike.next().is_none()).map(|it| it.1)
            }),
        };
        if value.is_some() || is_nothing(text) { Ok(value) } else { Err(self.refusal(text)) }
    }

    #[cold]
    fn refusal(&self, text: &str) -> Error {
        let error = |what: &str| Error::new(format_args!("`{}` is not {what}", shortened(text)));
        match self {
            Self::Real => error("a number").help("leave the cell empty, or write NA, where nothing was read"),
            Self::Int(range) => error(&format!("a whole number from {} to {}", range.start(), range.end())),
            Self::Bool => error("a bool").help("write true or false, yes or no, or 1 or 0"),
            Self::Symbol(symbols) => {
                error("one of its symbols").suggest(text, symbols.iter().map(|it| &it.0))
            }
        }
    }
}

/// A table with gaps often writes its integers as `3.0`.
fn whole(text: &str) -> Option<i64> {
    let (digits, fraction) = text.split_once('.').unwrap_or((text, ""));
    digits.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}
