//! Exact decimals, such as amounts of money.

use std::fmt::{self, Display};

use serde_json::Value;

/// A number with so many digits after its point. `12.50` has 1250 units and 2 places, and an integer has no places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    /// The number without its point.
    pub units: i64,
    /// The digits after the point.
    pub places: u8,
}

impl Decimal {
    /// A number that needs more is a real.
    pub(crate) const MOST_PLACES: u8 = 9;
    /// Floating point holds every decimal with fewer units.
    const MOST_UNITS: f64 = 1e15;

    /// The units in 1, for at most [`MOST_PLACES`](Self::MOST_PLACES).
    pub(crate) fn scale(places: u8) -> i64 {
        10i64.pow(places.into())
    }

    /// The decimal that a real was read from, with at least so many places.
    pub(crate) fn of_real(real: f64, least_places: u8) -> Option<Self> {
        (least_places.min(Self::MOST_PLACES)..=Self::MOST_PLACES).find_map(|places| {
            let scale = Self::scale(places) as f64;
            let units = (real * scale).round();
            (units.abs() < Self::MOST_UNITS && units / scale == real)
                .then_some(Self { units: units as i64, places })
        })
    }

    /// Reads digits with an optional sign and point.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let places = u8::try_from(fraction.len()).ok().filter(|&it| it <= Self::MOST_PLACES)?;
        let units = [whole, fraction].concat().parse().ok()?;
        fraction.bytes().all(|byte| byte.is_ascii_digit()).then_some(Self { units, places })
    }

    /// Its units if it had so many places. `None` if that loses a digit or overflows.
    pub(crate) fn units_at(self, places: u8) -> Option<i64> {
        match places.checked_sub(self.places) {
            Some(more) => self.units.checked_mul(Self::scale(more)),
            None => Some(Self::scale(self.places - places))
                .filter(|it| self.units % it == 0)
                .map(|it| self.units / it),
        }
    }

    /// The nearest real.
    pub fn real(self) -> f64 {
        self.units as f64 / Self::scale(self.places) as f64
    }

    /// A JSON number or, where a reader of JSON would round that, its digits as a string.
    pub fn json(self) -> Value {
        match self.places {
            0 => self.units.into(),
            _ if (self.units as f64).abs() < Self::MOST_UNITS => self.real().into(),
            _ => self.to_string().into(),
        }
    }

    pub(crate) fn of_json(value: &Value) -> Option<Self> {
        let written = || value.as_str().filter(|it| it.contains('.')).and_then(Self::parse);
        value.as_i64().map(Self::from).or_else(|| Self::of_real(value.as_f64()?, 0)).or_else(written)
    }
}

impl From<i64> for Decimal {
    fn from(units: i64) -> Self {
        Self { units, places: 0 }
    }
}

impl Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.places == 0 {
            return self.units.fmt(f);
        }
        let (size, scale) = (self.units.unsigned_abs(), Self::scale(self.places).unsigned_abs());
        let (sign, places) = (if self.units < 0 { "-" } else { "" }, self.places.into());
        write!(f, "{sign}{}.{:0places$}", size / scale, size % scale)
    }
}
