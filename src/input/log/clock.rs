//! A log's timestamps, and the moves between them.

use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::{Span, SpanRelativeTo};

use super::cell::Notation;
use crate::base::text::shortened;
use crate::base::{Error, Result};

/// Times and plain numbers are held in billionths, so that decimals are exact.
const BILLION: i128 = 1_000_000_000;
/// Unix time in seconds stays below this until the year 5000, and in milliseconds has been above it since 1973.
const MOST_SECONDS: i128 = 100_000_000_000;

/// The column that says when each row was read, and how long a move takes.
#[derive(Clone, Debug)]
pub struct LogClock {
    pub(super) column: String,
    per_move: i128,
    has_unit: bool,
}

impl LogClock {
    /// `per_move` is a duration such as `10s` or `1h 30m` or, for a column of plain numbers, a number.
    ///
    /// # Errors
    /// If it is neither, or is not positive.
    pub fn new(column: &str, per_move: &str) -> Result<Self> {
        let duration =
            || per_move.trim().parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
        let number = billionths(per_move.trim());
        let Some(length) = number.or_else(|| Some(duration()?.as_nanos())).filter(|&length| length > 0)
        else {
            let error = Error::new(format_args!("`{}` is no length of a move", shortened(per_move)));
            return Err(
                error.help("write a duration such as `10s`, `5 min` or `1 day`, or a positive number")
            );
        };
        Ok(Self { column: column.into(), per_move: length, has_unit: number.is_none() })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stamp {
    Number,
    TimeOfDay,
    Local,
    WithOffset,
}

impl Stamp {
    fn name(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::TimeOfDay => "a time of day",
            Self::Local => "a date without an offset",
            Self::WithOffset => "a date with an offset",
        }
    }
}

/// Reads a column of timestamps from the top.
pub(super) struct Stopwatch<'c> {
    pub clock: &'c LogClock,
    /// The form of the first, and how many of its numbers make a second.
    form: Option<(Stamp, i128)>,
    last: i128,
    /// Whether numbers that were taken for seconds have risen.
    pub has_counted_seconds: bool,
}

impl<'c> Stopwatch<'c> {
    pub fn new(clock: &'c LogClock) -> Self {
        Self { clock, form: None, last: 0, has_counted_seconds: false }
    }

    /// The moves since the last row, to the nearest.
    #[inline]
    pub fn moves_to(&mut self, text: &str, notation: &mut Notation) -> Result<u64> {
        let (stamp, time) = match dated(text) {
            Some(dated) => dated,
            None => undated(text, notation)?,
        };
        let (&LogClock { per_move, has_unit, .. }, shown) = (self.clock, || shortened(text));
        let is_first = self.form.is_none();
        let (form, per_second) = *self.form.get_or_insert_with(|| {
            let is_too_fine = |per_second: &i128| time.abs() / BILLION / per_second >= MOST_SECONDS;
            let units = [1, 1000, 1_000_000].into_iter().take_while(|it| has_unit && is_too_fine(it));
            (stamp, units.last().map_or(1, |coarser| 1000 * coarser))
        });
        if stamp != form {
            let (own, first) = (stamp.name(), form.name());
            return Err(Error::new(format_args!("`{}` is {own}, but the first row has {first}", shown())));
        } else if stamp != Stamp::Number && !has_unit {
            let error =
                Error::new(format_args!("`{}` is a time, but the clock's `move` has no unit", shown()));
            return Err(error.help("give it one, as in `move: \"10s\"`"));
        }
        let time = if per_second == 1 { time } else { time / per_second };
        let passed = time - std::mem::replace(&mut self.last, time);
        if is_first {
            return Ok(0);
        } else if passed < 0 {
            let error = Error::new(format_args!("time runs backward: `{}` is before the row above", shown()));
            return Err(
                error.help("sort the rows by time; across midnight or summer time, give dates and offsets")
            );
        }
        self.has_counted_seconds |= passed > 0 && has_unit && stamp == Stamp::Number;
        let moves = if passed == per_move { Ok(1) } else { ((passed + per_move / 2) / per_move).try_into() };
        moves.map_err(|_| {
            Error::new(format_args!("`{}` is over the limit of 2^64 moves after the row above", shown()))
        })
    }
}

/// An ISO date, perhaps with a time and an offset.
#[inline]
fn dated(text: &str) -> Option<(Stamp, i128)> {
    let bytes = text.as_bytes();
    let pieces =
        Pieces::parse(Some(bytes).filter(|it| it.get(4) == Some(&b'-') || it.get(8) == Some(&b'T'))?).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let time = local.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_nanos();
    Some(match pieces.to_numeric_offset() {
        Some(offset) => (Stamp::WithOffset, time - i128::from(offset.seconds()) * BILLION),
        None => (Stamp::Local, time),
    })
}

/// A number, a time of day, or a date that is nearly ISO: `2026/3/4 9:05:00 UTC`.
fn undated(text: &str, notation: &mut Notation) -> Result<(Stamp, i128)> {
    if let Some(number) = billionths(&notation.plain(text)?) {
        return Ok((Stamp::Number, number));
    }
    let (date, rest) = text.split_once([' ', 'T']).unwrap_or((text, ""));
    let padded = |time: &str| format!("{}{time}", if time.find(':') == Some(1) { "0" } else { "" });
    let error = |cause| Error::new(format_args!("`{}` {cause}", shortened(text)));
    let help = "write it as ISO does, such as 2026-04-03 14:05:00, or as Unix time";
    match Vec::from_iter(date.split(['-', '/', '.']))[..] {
        [year, month, day] if year.len() == 4 => {
            let time = padded(rest.trim()).replace("UTC", "Z").replace(' ', "");
            let iso = format!("{year}-{month:0>2}-{day:0>2} {time}");
            dated(iso.trim_end()).ok_or_else(|| error("is no valid date and time").help(help))
        }
        [_, _, _] => {
            Err(error("does not begin with its year, so its day and month cannot be told apart").help(help))
        }
        _ => {
            let time = padded(text)
                .parse::<Time>()
                .ok()
                .filter(|_| text.contains(':') && !text.contains(['+', '-']));
            let time = time.ok_or_else(|| error("is no time").help(help))?;
            Ok((Stamp::TimeOfDay, time.duration_since(Time::midnight()).as_nanos()))
        }
    }
}

fn billionths(text: &str) -> Option<i128> {
    let real = text.parse::<f64>().ok().filter(|real| real.abs() < 1e27)?;
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let exact = || {
        let fraction = format!("{fraction:0<9}").get(..9)?.parse::<i128>().ok()?;
        Some(whole.parse::<i128>().ok()? * BILLION + if real < 0.0 { -fraction } else { fraction })
    };
    match whole.parse::<i128>() {
        Ok(whole) if fraction.is_empty() => Some(whole * BILLION),
        _ => exact().filter(|_| !text.contains(['e', 'E'])).or(Some((real * 1e9).round() as i128)),
    }
}
