//! Times in a stated `format`, which is that of `strftime`.

use jiff::civil::{Date, date};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::TimeZone;

use super::stamp::{DAY, HOUR, MINUTE, Stamp, Whereabouts, faulty};
use crate::base::text::shortened;
use crate::base::{Error, Result};

/// It stands in for a year that is not written, since it has every date.
const LEAP_YEAR: i16 = 2000;

#[derive(Clone, Debug)]
pub(super) struct TimePattern {
    /// As it is stated, and then with the other forms of an offset that `%z` takes in C and in Python.
    formats: Vec<String>,
    /// The least unit that it writes, in billionths of a second, if it stops short of the seconds.
    pub grain: Option<i128>,
}

impl TimePattern {
    /// # Errors
    /// If no time could be read by it, or only one that lacks a part.
    pub fn new(format: &str) -> Result<Self> {
        let refused = |cause: &str| {
            Error::new(format_args!("the format `{}` {cause}", shortened(format))).help(
                "write it as strftime does, such as \"%d/%m/%Y %H:%M:%S\", or write \"unix\" or \"spreadsheet\"",
            )
        };
        let sample =
            date(2026, 11, 23).at(15, 47, 38, 0).to_zoned_datetime(TimeZone::UTC).map_err(Error::new)?;
        let readable = format.replace("%Z", "UTC");
        let read = strtime::format(&readable, &sample).and_then(|text| strtime::parse(&readable, text));
        let read = read.map_err(|_| refused("has a `%` that cannot be read"))?;
        let is_whole = read.to_date().is_ok();
        let parts = [
            ("year (%Y)", is_whole || read.year().is_some()),
            ("month (%m)", is_whole || read.month().is_some()),
            ("day (%d)", is_whole || read.day().is_some()),
            ("hour (%H)", read.hour().is_some()),
            ("minute (%M)", read.minute().is_some()),
            ("second (%S)", read.second().is_some()),
        ];
        let mut from_first = parts.iter().skip_while(|it| !it.1).skip_while(|it| it.1);
        match from_first.next() {
            _ if read.timestamp().is_some() => {}
            _ if parts.iter().all(|it| !it.1) => return Err(refused("has no part of a time")),
            Some((missing, _)) if from_first.any(|it| it.1) => {
                return Err(refused(&format!("lacks the {missing}")));
            }
            _ if read.hour().is_some_and(|hour| hour != 15) => {
                return Err(refused("has the hour of 12, but no %p"));
            }
            _ if !is_whole && (read.day_of_year().is_some() || read.iso_week().is_some()) => {
                return Err(refused("has too few parts to tell the date"));
            }
            _ => {}
        }
        let mut formats = Vec::from(["%z", "%:z", "%:::z", "%Z"].map(|offset| format.replace("%z", offset)));
        formats.dedup();
        let units = [Some(365 * DAY), Some(28 * DAY), Some(DAY), Some(HOUR), Some(MINUTE), None];
        let least = parts.iter().rposition(|it| it.1).filter(|_| read.timestamp().is_none());
        Ok(Self { formats, grain: least.and_then(|part| units[part]) })
    }

    pub fn read(&self, text: &str) -> Result<Stamp> {
        let mut tries = self.formats.iter().map(|format| read(format, text));
        let first = tries.next().unwrap_or_else(|| Err(String::new()));
        first.or_else(|cause| tries.find_map(Result::ok).ok_or(cause)).map_err(|cause| {
            faulty(text, format_args!("does not fit the format `{}`: {cause}", shortened(&self.formats[0])))
                .help("correct the time, or the clock's `format`")
        })
    }
}

fn read(format: &str, text: &str) -> Result<Stamp, String> {
    let cause = |error: jiff::Error| error.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
    let (mut time, mut place) = match format.split_once("%Z") {
        None => (strtime::parse(format, text).map_err(cause)?, Whereabouts::Unsaid),
        // jiff reads no abbreviations, so it is given this one as plain text.
        Some((before, after)) => {
            let rest =
                text.get(BrokenDownTime::parse_prefix(before, text).map_err(cause)?.1..).unwrap_or_default();
            let name = rest.split(|c: char| !c.is_ascii_alphabetic()).next().filter(|it| !it.is_empty());
            let name = name.ok_or("it has no zone")?;
            (strtime::parse(format!("{before}{name}{after}"), text).map_err(cause)?, Whereabouts::named(name))
        }
    };
    if let Some(instant) = time.timestamp() {
        return Ok(Stamp::Number(
            instant.as_nanosecond()
                + i128::from(time.subsec_nanosecond().unwrap_or(0) - instant.subsec_nanosecond()),
        ));
    } else if let Some(offset) = time.offset() {
        place = Whereabouts::Offset(offset);
    } else if let Some(zone) = time.iana_time_zone() {
        place = Whereabouts::Zone(zone.into());
    }
    time.set_hour(time.hour().or(Some(0))).map_err(cause)?;
    let of_day = time.to_time().map_err(cause)?;
    let on = |year| Date::new(year, time.month().unwrap_or(1), time.day().unwrap_or(1)).map_err(cause);
    let date = match (time.year(), time.day(), time.month()) {
        (Some(..1000), ..) => return Err("a year of two digits is `%y`".into()),
        (None, ..) if time.iso_week_year().is_none() => {
            let wall = on(LEAP_YEAR)?.to_datetime(of_day);
            let ahead = if let Whereabouts::Offset(offset) = place { offset.seconds() } else { 0 };
            return Ok(Stamp::Undated(wall.saturating_sub(jiff::SignedDuration::from_secs(ahead.into()))));
        }
        (Some(year), None, _) => time
            .to_date()
            .or_else(|error| if time.day_of_year().is_some() { Err(cause(error)) } else { on(year) })?,
        _ => time.to_date().map_err(cause)?,
    };
    Ok(Stamp::dated(date.to_datetime(of_day), place, text))
}
