//! Dates as numbers of days from 1 January 1970.

use jiff::SignedDuration;
use jiff::civil::Date;

const FIRST: Date = Date::constant(1970, 1, 1);

pub(crate) fn day_of(date: Date) -> i64 {
    date.duration_since(FIRST).as_hours() / 24
}

/// `None` if there is no such date in the years 1 to 9999.
pub(crate) fn day_of_parts(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
    date.ok().filter(|_| year > 0).map(day_of)
}

/// Reads a date such as `2027-03-07`.
pub(crate) fn parse(text: &str) -> Option<i64> {
    Date::strptime("%Y-%m-%d", text).ok().filter(|_| text.len() == 10).map(day_of)
}

pub(crate) fn name(day: i64) -> String {
    let date =
        day.checked_mul(24 * 3600).and_then(|it| FIRST.checked_add(SignedDuration::from_secs(it)).ok());
    date.map_or_else(|| format!("day {day} from 1970"), |date| date.to_string())
}
