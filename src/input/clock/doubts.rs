//! The columns of times that could be read in two ways, which a `format` settles, or that are too coarse.

use jiff::fmt::strtime;

use super::stamp::{BILLION, HOUR, MINUTE, billionths, faulty};
use super::timestamps::{RowResult, Timestamps};
use super::written::{Freehand, RIVAL_DATES, dotted_time, leading_date};
use crate::base::{Budget, Error};

/// Dates and times that are written as one number, each with its count of digits.
const COMPACT: [(usize, &str); 12] = [
    (4, "%H%M"),
    (6, "%H%M%S"),
    (6, "%y%m%d"),
    (6, "%Y%m"),
    (7, "%Y%j"),
    (8, "%Y%m%d"),
    (8, "%d%m%Y"),
    (8, "%m%d%Y"),
    (10, "%Y%m%d%H"),
    (10, "%y%m%d%H%M"),
    (12, "%y%m%d%H%M%S"),
    (14, "%d%m%Y%H%M%S"),
];

fn digits(text: &str) -> &str {
    text.split(['.', ','])
        .next()
        .filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or_default()
}

/// `202603021405`, with or without seconds. As Unix time it would be before 1977 or after 2500.
pub(super) fn is_compact_date(text: &str) -> bool {
    matches!(digits(text).len(), 12 | 14 | 17)
        && matches!(&text[..2], "19" | "20")
        && Freehand::default().read(text).is_ok()
}

/// Refuses numbers that could as well be dates or times without their separators.
pub(super) fn refuse_compact(times: &Timestamps) -> RowResult<()> {
    let sample = || (0..times.len()).step_by(times.len().div_ceil(1000)).map(|row| &times[row]);
    for (length, form) in COMPACT.into_iter().filter(|it| times.len() > 1 && it.0 == digits(&times[0]).len())
    {
        let fits = |text: &str| {
            let read = Some(digits(text))
                .filter(|it| it.len() == length)
                .and_then(|it| strtime::parse(form, it).ok());
            read.is_some_and(|it| {
                it.year().is_none_or(|year| (1900..2100).contains(&year))
                    && (it.day().is_none() || it.to_date().is_ok())
            })
        };
        // A whole year is evidence enough to outweigh some rows with the hour 24, or with a slip.
        let allowed = if form.contains("%Y") { sample().len() / 2 } else { 0 };
        if sample().filter(|text| !fits(text)).nth(allowed).is_none() {
            let (other, format) = match is_compact_date(&times[0]) {
                true => (
                    "begin with a year of four digits",
                    if length == 12 { "%Y%m%d%H%M" } else { "%Y%m%d%H%M%S" },
                ),
                false => ("be a number of seconds", "unix"),
            };
            let error = faulty(&times[0], format_args!("may be a time in the form {form}, or {other}"));
            return Err((
                0,
                error.help(format_args!("give the clock `format: \"{form}\"` or `format: \"{format}\"`")),
            ));
        }
    }
    Ok(())
}

/// The form of dates that have their year last, if the first row has one. Some day above 12 must tell the order.
pub(super) fn date_order(times: &Timestamps, budget: &Budget) -> RowResult<Option<&'static str>> {
    let is_begun = |forms: &[&str; 2]| forms.iter().any(|form| leading_date(form, &times[0]).is_some());
    let Some(forms) = RIVAL_DATES.into_iter().find(is_begun) else { return Ok(None) };
    let (mut told, mut doubtful) = (None, None);
    times.each(budget, |row, text| {
        match told.is_none().then(|| forms.map(|form| leading_date(form, text))) {
            Some([Some(_), None]) => told = Some(forms[0]),
            Some([None, Some(_)]) => told = Some(forms[1]),
            Some([Some(one), Some(other)]) if one != other => {
                _ = doubtful.get_or_insert_with(|| (row, form_of_time(one.1)))
            }
            _ => {}
        }
        Ok(())
    })?;
    let (None, Some((row, time))) = (told, doubtful) else { return Ok(told.or(Some(forms[0]))) };
    let [one, other] = forms.map(|form| format!("`format: \"{form}{time}\"`"));
    let error = faulty(&times[row], "may have its day or its month first, and no row tells which");
    Err((row, error.help(format_args!("give the clock {one} or {other}"))))
}

/// The likely format of what follows a date.
fn form_of_time(time: &str) -> &'static str {
    match (time.matches(':').count(), time.ends_with(['m', 'M'])) {
        (0, _) if dotted_time(time.trim()).is_some() => " %H.%M.%S",
        (0, _) if matches!(time.trim().len(), 1 | 2) => " %H",
        (0, _) => "",
        (1, false) => " %H:%M",
        (_, false) => " %H:%M:%S",
        (1, true) => " %I:%M %p",
        (_, true) => " %I:%M:%S %p",
    }
}

/// Refuses `2026-03-02 06:00-07:00` above `2026-03-02 07:00-08:00`, which ISO would read as offsets.
pub(super) fn refuse_stretches(times: &Timestamps) -> RowResult<()> {
    let ends = |row: usize| {
        let (from, to) =
            times[row].rsplit_once([' ', 'T']).filter(|it| it.1.len() == 11)?.1.split_once('-')?;
        Some((from, to))
    };
    match ends(0).zip(ends(1)) {
        Some((first, second)) if first.1 == second.0 && first.1 != second.1 => {
            let error = faulty(&times[0], "may be a stretch of time, or a time with an offset");
            Err((0, error.help("keep only its start, or give the clock `format: \"%Y-%m-%d %H:%M%z\"`")))
        }
        _ => Ok(()),
    }
}

/// The value of a number's last digit, in billionths, if it has an exponent.
pub(super) fn grain_of_number(text: &str) -> Option<i128> {
    let (mantissa, exponent) = text.split_once(['e', 'E'])?;
    let decimals = mantissa.split_once(['.', ',']).map_or(0, |it| it.1.len());
    billionths(&format!("1e{}", exponent.parse::<i32>().ok()?.saturating_sub(decimals as i32)))
}

/// The least unit of a time that has no format, if it stops short of the seconds.
pub(super) fn grain_of_time(text: &str) -> Option<i128> {
    match (text.matches(':').count(), text.rsplit_once([' ', 'T', '_'])) {
        (0, Some((_, last))) if last.len() <= 2 => Some(HOUR),
        (0, None) if text.matches(['-', '/', '.']).count() == 2 => Some(24 * HOUR),
        (1, _) => Some(MINUTE),
        _ => None,
    }
}

/// Refuses a time that repeats where the column is too coarse to tell one move from the next. That is what is left
/// when a spreadsheet drops seconds or digits, or when the date has a column of its own.
pub(super) fn refuse_coarse(
    times: &Timestamps,
    is_coarse: impl Fn(&str) -> bool,
    budget: &Budget,
) -> RowResult<()> {
    let (mut are_all_coarse, mut repeated) = (true, None);
    if is_coarse(&times[0]) {
        times.each(budget, |row, text| {
            are_all_coarse &= is_coarse(text);
            repeated = repeated.or((row > 0 && *text == times[row - 1]).then_some(row));
            Ok(())
        })?;
    }
    repeated.filter(|_| are_all_coarse).map_or(Ok(()), |row| {
        let error = faulty(&times[row], "is also the time of the row above, and is too coarse to tell the moves between them");
        Err((row, error.help("export the times in full, or name all their columns, as in `column: [\"Date\", \"Time\"]`; if the rows do share a move, make the `move` longer")))
    })
}

/// Refuses numbers that are hardly the seconds that they were taken for.
pub(super) fn refuse_other_units(times: &Timestamps, first: i128, moves: &[u64]) -> RowResult<()> {
    let total = moves.iter().fold(0u64, |total, &moves| total.saturating_add(moves));
    // A spreadsheet counts days from 1900, and these are the years 1954 to 2119.
    let may_be_days = (20_000..80_000).contains(&(first / BILLION)) && total <= moves.len() as u64 / 10;
    if !(total == 0 && moves.len() > 2
        || may_be_days && moves.len() > 1 && times[0] != times[moves.len() - 1])
    {
        return Ok(());
    }
    let amount = if total == 0 { "no move between any two rows" } else { "hardly a move between the rows" };
    let error = Error::new(format_args!("as seconds, the times put {amount}"));
    Err((0, error.help("give the clock `format: \"unix\"` if they are seconds, `format: \"spreadsheet\"` if they are days, or `move` as a number in their own unit")))
}
