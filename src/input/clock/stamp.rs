//! One time, before it is put on a common scale.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use crate::base::Error;
use crate::base::text::shortened;

/// Times and plain numbers are held in billionths, so that decimals are exact.
pub(super) const BILLION: i128 = 1_000_000_000;
pub(super) const MINUTE: i128 = 60 * BILLION;
pub(super) const HOUR: i128 = 60 * MINUTE;
pub(super) const DAY: i128 = 24 * HOUR;
pub(super) const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

#[derive(Debug)]
pub(super) enum Stamp {
    /// In billionths of its unit, which is the second if it has one.
    Number(i128),
    /// A time that does not say which day or year it is in.
    Undated(DateTime),
    Dated {
        wall: DateTime,
        place: Whereabouts,
        /// It has the second 60, and `wall` has 59.
        is_sixtieth: bool,
    },
}

/// What a time says of its zone.
#[derive(Debug)]
pub(super) enum Whereabouts {
    Unsaid,
    Offset(Offset),
    /// Such as `Europe/Berlin`.
    Zone(String),
    /// Such as `CEST`, which several zones may share.
    Abbreviation(String),
}

impl Whereabouts {
    pub fn named(name: &str) -> Self {
        match name {
            _ if ["Z", "UTC", "GMT"].iter().any(|it| it.eq_ignore_ascii_case(name)) => {
                Self::Offset(Offset::UTC)
            }
            _ if name.contains('/') => Self::Zone(name.into()),
            _ => Self::Abbreviation(name.into()),
        }
    }
}

impl Stamp {
    /// `text` is how it was written, as the parsers take the second 60 for 59.
    #[inline]
    pub fn dated(wall: DateTime, place: Whereabouts, text: &str) -> Self {
        Self::Dated { wall, place, is_sixtieth: wall.second() == 59 && has_sixtieth(wall.time(), text) }
    }

    pub fn of_day(time: Time) -> Self {
        Self::Undated(Date::constant(1970, 1, 1).to_datetime(time))
    }
}

#[cold]
fn has_sixtieth(time: Time, text: &str) -> bool {
    text.contains(":60") || text.contains(&format!("{:02}{:02}60", time.hour(), time.minute()))
}

/// An error about a time, which is quoted before the cause.
#[cold]
pub(super) fn faulty(text: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("`{}` {cause}", shortened(text)))
}

/// Parses a number in its plain form, as a count of billionths.
pub(super) fn billionths(text: &str) -> Option<i128> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(i128::from(whole) * BILLION);
    }
    let real = text.parse::<f64>().ok().filter(|real| real.abs() < 1e27)?;
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let exact = || {
        let fraction = format!("{fraction:0<9}").get(..9)?.parse::<i128>().ok()?;
        Some(whole.parse::<i128>().ok()? * BILLION + if real < 0.0 { -fraction } else { fraction })
    };
    exact().filter(|_| !text.contains(['e', 'E'])).or(Some((real * 1e9).round() as i128))
}
