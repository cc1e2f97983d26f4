//! Dates and times in the forms that need no `format`.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{Pieces, TimeZoneAnnotationKind};

use super::stamp::{Stamp, Whereabouts, faulty};
use crate::base::{Error, Result};

/// Wherever dates have dots, the day comes first.
const DATES: [&str; 13] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%Y%m%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d/%b/%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%a, %d %b %Y",
];
/// The forms with the day first, each beside the one that it may be taken for.
pub(super) const RIVAL_DATES: [[&str; 2]; 2] = [["%d/%m/%Y", "%m/%d/%Y"], ["%d-%m-%Y", "%m-%d-%Y"]];

pub(super) const STATE_FORMAT: &str = "give the clock a `format`, such as `format: \"%d/%m/%Y %H:%M\"`";

/// Reads the times of one column.
#[derive(Default)]
pub(super) struct Freehand {
    /// The form of the last date, which is tried first.
    pub date: Option<&'static str>,
}

impl Freehand {
    #[inline]
    pub fn read(&mut self, text: &str) -> Result<Stamp> {
        iso(text).map_or_else(|| self.read_loosely(text), Ok)
    }

    fn read_loosely(&mut self, text: &str) -> Result<Stamp> {
        let mut forms = self.date.into_iter().chain(DATES);
        if let Some((form, (date, rest))) = forms.find_map(|form| Some((form, leading_date(form, text)?))) {
            self.date = Some(form);
            return on(date, rest).ok_or_else(|| unreadable(text, true));
        }
        let time =
            of_24_hours(text).parse().ok().filter(|_| text.contains(':') && !text.contains(['+', '-', '/']));
        time.map(Stamp::of_day).ok_or_else(|| unreadable(text, false))
    }
}

/// The date that a text begins with, if it has this form and a year of four digits, and the rest.
pub(super) fn leading_date<'t>(form: &str, text: &'t str) -> Option<(Date, &'t str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if digits == 0 && !form.starts_with("%b") && !form.starts_with("%B") && !form.starts_with("%a")
        || form == "%Y%m%d" && digits < 8
    {
        return None;
    }
    let (read, length) = BrokenDownTime::parse_prefix(form, text).ok()?;
    let rest = text
        .get(length..)
        .filter(|rest| form == "%Y%m%d" || !rest.starts_with(|c: char| c.is_ascii_digit()))?;
    Some((read.to_date().ok().filter(|date| date.year() >= 1000)?, rest))
}

#[inline]
fn iso(text: &str) -> Option<Stamp> {
    let bytes = text.as_bytes();
    // ISO would take `06-10` for six o'clock, ten hours behind UTC.
    let is_dashed = bytes.len() == 16 && bytes[13] == b'-';
    let is_likely = bytes.get(4) == Some(&b'-') && !is_dashed || bytes.get(8) == Some(&b'T');
    let pieces = Pieces::parse(Some(bytes).filter(|_| is_likely)?).ok()?;
    let place = match (pieces.to_numeric_offset(), pieces.time_zone_annotation().map(|it| it.kind())) {
        (Some(offset), _) | (None, Some(&TimeZoneAnnotationKind::Offset(offset))) => {
            Whereabouts::Offset(offset)
        }
        (None, Some(TimeZoneAnnotationKind::Named(name))) => Whereabouts::Zone(name.as_str().into()),
        (None, _) => Whereabouts::Unsaid,
    };
    Some(Stamp::dated(pieces.date().to_datetime(pieces.time().unwrap_or_default()), place, text))
}

/// A date with what follows it: a time, and perhaps an offset or the name of a zone.
fn on(date: Date, rest: &str) -> Option<Stamp> {
    let rest = rest.strip_prefix(" - ").unwrap_or(rest).trim_start_matches([' ', ',', 'T', '_', ':']);
    let is_zone = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_ascii_alphabetic() || "/_".contains(c))
            && !["am", "pm"].iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    let (time, zone) = match rest.rsplit_once(' ') {
        Some((time, zone)) if is_zone(zone) => (time, Some(zone)),
        _ => rest.strip_suffix("UTC").map_or((rest, None), |time| (time, Some("UTC"))),
    };
    // `06:00 - 07:00` is a stretch of time.
    if time.contains("- ") {
        return None;
    }
    let time = dotted_time(time).map_or_else(|| of_24_hours(time).replace(' ', ""), |it| it.to_string());
    let (date, time) =
        match time.strip_prefix("24:00").filter(|it| !it.starts_with(':') || it.starts_with(":00")) {
            Some(rest) => (date.tomorrow().ok()?, format!("00:00{rest}")),
            None => (date, time),
        };
    // The digits after the seconds are thousandths.
    let time = match time.len() == 9 && time.bytes().all(|byte| byte.is_ascii_digit()) {
        true => format!("{}.{}", &time[..6], &time[6..]),
        false => time,
    };
    let mut stamp = iso(format!("{date} {time}").trim_end())?;
    if let (Stamp::Dated { place: place @ Whereabouts::Unsaid, .. }, Some(zone)) = (&mut stamp, zone) {
        *place = Whereabouts::named(zone);
    }
    Some(stamp)
}

/// A time of day such as `18.00.00`. Only a date before it tells that it is none itself.
pub(super) fn dotted_time(text: &str) -> Option<Time> {
    let is_likely = matches!(text.as_bytes(), [.., b'.', _, _, b'.', _, _]);
    Time::strptime("%H.%M.%S", Some(text).filter(|_| is_likely)?).ok()
}

/// A time of day with two digits for its hour, of 24.
fn of_24_hours(time: &str) -> String {
    let forms = if time.ends_with(['m', 'M']) { &["%I:%M:%S%.f %p", "%I:%M %p", "%I %p"][..] } else { &[] };
    match forms.iter().find_map(|form| Time::strptime(form, time).ok()) {
        Some(time) => time.to_string(),
        None => format!("{}{time}", if time.find(':').unwrap_or(time.len()) == 1 { "0" } else { "" }),
    }
}

#[cold]
fn unreadable(text: &str, is_date_read: bool) -> Error {
    if dotted_time(text).is_some() {
        let help = "for a time, give the clock `format: \"%H.%M.%S\"`, or name the date's column too, as in `column: [\"Date\", \"Time\"]`";
        return match Date::strptime("%d.%m.%y", text) {
            Ok(_) => faulty(text, "may be a time of day, or a date with a year of two digits")
                .help(format_args!("{help}; for a date, give it `format: \"%d.%m.%y\"`")),
            Err(_) => faulty(text, "is a time of day with dots, which needs a date or a format").help(help),
        };
    }
    let (date, time) = text.split_once([' ', 'T', ',']).unwrap_or((text, ""));
    let parts = Vec::from_iter(date.split(['-', '/', '.']));
    let is_number = |part: &&str| part.parse::<u16>().is_ok();
    let cause = match parts[..] {
        [first, _, last] if parts.iter().all(is_number) => match (first.len(), last.len()) {
            (..=2, ..=2) => "has a year of two digits, so the order of its parts is in doubt",
            (..=2, 4)
                if RIVAL_DATES.as_flattened().iter().any(|form| leading_date(form, text).is_some())
                    && !date.contains('.')
                    && !is_date_read =>
            {
                "is not written as the dates above it are, so the order of its day and month is in doubt"
            }
            _ if time.len() == 5 && time.as_bytes()[2] == b'-' => "may end in minutes or in an offset",
            _ => "is no valid date and time",
        },
        _ => "is no time in a known form",
    };
    faulty(text, cause).help(format_args!("correct it, or {STATE_FORMAT}"))
}
