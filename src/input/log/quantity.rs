//! What a column of a log holds.

use std::ops::RangeInclusive;

use crate::base::text::shortened;
use crate::base::{Decimal, Error};
use crate::input::table::{Cell, folded, is_nothing};

/// What a column holds. Each value is read as 64 bits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Quantity {
    /// A finite number, by its [bits](f64::to_bits).
    Real,
    /// An integer in this range.
    Int(RangeInclusive<i64>),
    /// An exact number, which [`Log::decimal`](super::Log::decimal) unpacks.
    Decimal,
    /// Any text, by its place in [`Log::texts`](super::Log::texts).
    Text,
    /// 0 or 1.
    Bool,
    /// One of these names, by the number beside it.
    Symbol(Vec<(String, i64)>),
}

impl Quantity {
    pub(super) fn is_number(&self) -> bool {
        matches!(self, Self::Real | Self::Decimal | Self::Int(_))
    }

    /// Parses a cell, or gives `None` if it holds no such value. A number has to be in its plain form.
    #[inline(always)]
    pub(super) fn value(&self, cell: Cell) -> Option<i64> {
        match (self, cell) {
            (Self::Real, Cell::Real(real)) => bits(real),
            (Self::Real, Cell::Int(number)) => bits(number as f64),
            (Self::Int(range), Cell::Int(number)) => Some(number).filter(|it| range.contains(it)),
            _ => self.value_of_text(cell),
        }
    }

    fn value_of_text(&self, cell: Cell) -> Option<i64> {
        match self {
            Self::Real => bits(cell.text().parse().ok()?),
            Self::Int(range) => whole(&cell.text()).filter(|it| range.contains(it)),
            Self::Decimal => {
                decimal(&cell.text()).and_then(|it| Some(it.units.checked_mul(16)? | i64::from(it.places)))
            }
            Self::Text => (!is_nothing(&cell.text())).then_some(0),
            Self::Bool => cell.truth().map(i64::from),
            Self::Symbol(symbols) => symbol(symbols, &cell.text()),
        }
    }

    #[cold]
    pub(super) fn refusal(&self, text: &str) -> Error {
        let error = |what: &str| Error::new(format_args!("`{}` is not {what}", shortened(text)));
        match self {
            Self::Real => error("a number").help(
                "write digits alone, with no unit; where nothing was read, write NA or leave the cell empty",
            ),
            Self::Decimal if text.parse::<f64>().is_ok() => {
                error(&format!("a decimal of at most {} places and 17 digits", Decimal::MOST_PLACES))
                    .help("round it, or make the column `real`")
            }
            Self::Decimal => error("a number").help("write digits alone, with no unit or currency"),
            Self::Text => error("a text"),
            Self::Int(range) if *range == (i64::MIN..=i64::MAX) => {
                error("a whole number").help("write digits alone, or make the column `decimal`")
            }
            Self::Int(range) => error(&format!("a whole number from {} to {}", range.start(), range.end())),
            Self::Bool => error("a bool").help("write true or false, yes or no, or 1 or 0"),
            Self::Symbol(symbols) => {
                error("one of its symbols").suggest(text, symbols.iter().map(|it| &it.0))
            }
        }
    }
}

#[inline]
fn bits(real: f64) -> Option<i64> {
    real.is_finite().then(|| (real + 0.0).to_bits() as i64)
}

#[inline]
fn symbol(symbols: &[(String, i64)], text: &str) -> Option<i64> {
    let only = |is_alike: &dyn Fn(&str) -> bool| {
        let mut alike = symbols.iter().filter(|it| is_alike(&it.0));
        alike.next().filter(|_| alike.next().is_none()).map(|it| it.1)
    };
    symbols.iter().find(|it| it.0 == text).map(|it| it.1).or_else(|| match text.is_ascii() {
        true => only(&|name| name.eq_ignore_ascii_case(text)),
        false => Some(folded(text)).and_then(|text| only(&|name| folded(name) == text)),
    })
}

/// Programs write 0.1 + 0.2 as `0.30000000000000004`, of which a spreadsheet shows 15 digits.
fn decimal(text: &str) -> Option<Decimal> {
    Decimal::parse(text)
        .or_else(|| Decimal::of_real(format!("{:.14e}", text.parse::<f64>().ok()?).parse().ok()?, 0))
}

/// A table with gaps often writes its integers as `3.0`, and a spreadsheet may write `1.2E+03`.
fn whole(text: &str) -> Option<i64> {
    if text.contains(['e', 'E']) {
        let real = text.parse::<f64>().ok().filter(|real| real.fract() == 0.0 && real.abs() < 1e15);
        return real.map(|real| real as i64);
    }
    let (digits, fraction) = text.split_once('.').unwrap_or((text, ""));
    digits.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}
