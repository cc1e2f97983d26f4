//! Puts times on one scale, through offsets, zones and leap seconds, and counts the moves between them.

use jiff::civil::{DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::stamp::{BILLION, EPOCH, Stamp, Whereabouts, faulty};
use super::timestamps::{RowResult, Timestamps};
use crate::base::text::shortened;
use crate::base::{Budget, Error, Result};

/// The zones are part of the program, so a log reads the same on every machine.
pub(super) fn zone_named(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| {
        let error = Error::new(format_args!("`{}` is no known time zone", shortened(name)));
        let known = Vec::from_iter(jiff::tz::db().available().map(|it| it.to_string()));
        error.help("name one such as `Europe/Berlin`, `America/New_York` or `UTC`").suggest(name, known)
    })
}

/// Times that can be compared with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scale {
    Number,
    Undated,
    Local,
    Universal,
}

impl Scale {
    fn name(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Undated => "a time without a date",
            Self::Local => "a date without an offset",
            Self::Universal => "a date with an offset",
        }
    }
}

pub(super) struct Instants<'c> {
    zone: Option<&'c TimeZone>,
    scale: Option<Scale>,
    /// For each row, in billionths.
    times: Vec<i128>,
    /// The rows in an hour that came twice, each with how much later the second time is. `times` has the first.
    folds: Vec<(usize, i128)>,
    /// The leap seconds so far, and the minute that the last one ended.
    leaps: (i128, Option<DateTime>),
    last_undated: Option<DateTime>,
    /// Whether every row has a date, and the very start of it as its time.
    pub are_midnights: bool,
}

impl<'c> Instants<'c> {
    pub fn new(zone: Option<&'c TimeZone>, rows: usize, budget: &Budget) -> Result<Self> {
        budget.reserve(rows * (size_of::<i128>() + size_of::<u64>()))?;
        Ok(Self {
            zone,
            scale: None,
            times: Vec::with_capacity(rows),
            folds: Vec::new(),
            leaps: (0, None),
            last_undated: None,
            are_midnights: true,
        })
    }

    pub fn first(&self) -> i128 {
        self.times.first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn push(&mut self, stamp: Stamp, text: &str) -> Result<()> {
        self.are_midnights &= matches!(stamp, Stamp::Dated { wall, .. } if wall.time() == Time::midnight());
        let (scale, time) = match stamp {
            Stamp::Number(number) => (Scale::Number, number),
            Stamp::Undated(wall) => (Scale::Undated, self.undated(wall, text)?),
            Stamp::Dated { wall, place, is_sixtieth } => {
                let offset = self.offset(wall, place, text)?;
                let time = wall.duration_since(EPOCH).as_nanos() - offset.map_or(0, billionths_of);
                let leaps = if is_sixtieth { self.leap(wall) } else { self.leaps.0 };
                (if offset.is_some() { Scale::Universal } else { Scale::Local }, time + leaps * BILLION)
            }
        };
        let first = *self.scale.get_or_insert(scale);
        if scale != first {
            let error =
                faulty(text, format_args!("is {}, but the first row has {}", scale.name(), first.name()));
            let are_dates = [scale, first].iter().all(|it| matches!(it, Scale::Local | Scale::Universal));
            return Err(if are_dates {
                error.help("give the clock a `zone` for the times without an offset")
            } else {
                error
            });
        }
        self.times.push(time);
        Ok(())
    }

    fn undated(&mut self, wall: DateTime, text: &str) -> Result<i128> {
        if self.zone.is_some() {
            return Err(faulty(text, "has no full date, so the clock's `zone` cannot place it")
                .help("remove the `zone`"));
        }
        let day = |time: DateTime| (time.month(), time.day());
        if self.last_undated.replace(wall).is_some_and(|last| day(last) < (2, 29) && day(wall) > (2, 29)) {
            let error = faulty(text, "has no year, so it is not known whether February had 29 days");
            return Err(error.help("add the year to the times"));
        }
        Ok(wall.duration_since(EPOCH).as_nanos())
    }

    /// The seconds to add to a time with the second 60. Leap seconds end June or December, in UTC, and lengthen the
    /// log. Any other such time was rounded up.
    #[cold]
    fn leap(&mut self, wall: DateTime) -> i128 {
        let is_leap =
            matches!((wall.month(), wall.day(), wall.minute()), (6, 30, 59) | (12, 31, 59) | (1 | 7, 1, 59));
        let minute = wall.with().subsec_nanosecond(0).build().ok();
        if is_leap && self.leaps.1 != minute {
            self.leaps = (self.leaps.0 + 1, minute);
        }
        self.leaps.0 + i128::from(!is_leap)
    }

    #[inline]
    fn offset(&mut self, wall: DateTime, place: Whereabouts, text: &str) -> Result<Option<Offset>> {
        match (place, self.zone) {
            (Whereabouts::Offset(offset), _) => Ok(Some(offset)),
            (Whereabouts::Unsaid, None) => Ok(None),
            (Whereabouts::Unsaid, Some(zone)) => self.offset_in(zone, wall, text).map(Some),
            (Whereabouts::Zone(name), _) => self.offset_in(&zone_named(&name)?, wall, text).map(Some),
            (Whereabouts::Abbreviation(name), zone) => abbreviated(&name, zone, wall, text).map(Some),
        }
    }

    fn offset_in(&mut self, zone: &TimeZone, wall: DateTime, text: &str) -> Result<Offset> {
        match zone.to_ambiguous_timestamp(wall).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(offset),
            AmbiguousOffset::Fold { before, after } => {
                self.folds.push((self.times.len(), billionths_of(before) - billionths_of(after)));
                Ok(before)
            }
            AmbiguousOffset::Gap { .. } => {
                let zone = zone.iana_name().unwrap_or("its zone");
                let error =
                    faulty(text, format_args!("does not exist in {zone}, whose clocks went forward then"));
                Err(error.help("check the zone; a logger that keeps no summer time needs none"))
            }
        }
    }

    /// The moves before each row. A row lies at the move nearest to its time, counted from the first row's.
    pub fn moves(mut self, per_move: i128, written: &Timestamps, budget: &Budget) -> RowResult<Vec<u64>> {
        let folds = std::mem::take(&mut self.folds);
        let is_same_hour = |&(row, shift): &(usize, i128), next: &(usize, i128)| {
            next.0 == row + 1 && (self.times[next.0] - self.times[row]).abs() < shift
        };
        let runs = Vec::from_iter(
            folds.chunk_by(is_same_hour).map(|run| (run[0].0..run[0].0 + run.len(), run[0].1)),
        );
        for (rows, shift) in runs {
            let turn = self.turn(rows.clone(), shift, per_move).ok_or_else(|| {
                let error = faulty(
                    &written[rows.start],
                    "came twice, as the clocks went back, and the rows around it do not tell which it is",
                );
                (rows.start, error.help("write its offset after it, as in 2026-10-25 02:30:00+02:00"))
            })?;
            self.times[turn..rows.end].iter_mut().for_each(|time| *time += shift);
        }
        let (first, mut moves, mut reached) = (self.first(), Vec::with_capacity(self.times.len()), 0);
        written.each(budget, |row, text| {
            let passed = self.times[row] - self.times[row.saturating_sub(1)];
            if passed < 0 {
                let error = Error::new(format_args!("time runs backward: `{}` is before the row above", shortened(text)));
                return Err(error.help("sort the rows by time, or name the column that parts them into runs as `sequence`; across midnight give dates, as in `column: [\"Date\", \"Time\"]`, and across the end of summer time give the clock a `zone`"));
            }
            let nearest = if passed == per_move { reached + 1 } else { nearest_move(self.times[row] - first, per_move) };
            let since = u64::try_from(nearest - std::mem::replace(&mut reached, nearest));
            moves.push(since.map_err(|_| faulty(text, "is over the limit of 2^64 moves after the row above"))?);
            Ok(())
        })?;
        Ok(moves)
    }

    /// Of some rows in an hour that came twice, the first that is in its second passing. `None` if that is in doubt.
    fn turn(&self, rows: std::ops::Range<usize>, shift: i128, per_move: i128) -> Option<usize> {
        let (times, last) = (&self.times, rows.end - 1);
        let backward = (rows.start.max(1)..rows.end).find(|&row| times[row] < times[row - 1]);
        let repeated = (rows.len() == 2 && times[rows.start] == times[last]).then_some(last);
        let later = |row: usize| times[row] + if rows.contains(&row) { shift } else { 0 };
        let is_alike = |row: usize| {
            nearest_move(times[row] - times[0], per_move) == nearest_move(later(row) - later(0), per_move)
        };
        let must_be_first = times.get(rows.end).is_some_and(|&next| next < later(last));
        let is_first = must_be_first || (rows.start..times.len().min(rows.end + 1)).all(is_alike);
        backward.or(repeated).or(is_first.then_some(rows.end))
    }
}

fn nearest_move(elapsed: i128, per_move: i128) -> i128 {
    (elapsed + per_move / 2) / per_move
}

fn billionths_of(offset: Offset) -> i128 {
    i128::from(offset.seconds()) * BILLION
}

/// The offset at which a zone goes by this abbreviation.
fn abbreviated(name: &str, zone: Option<&TimeZone>, wall: DateTime, text: &str) -> Result<Offset> {
    let Some(zone) = zone else {
        let error =
            faulty(text, format_args!("ends in `{}`, which does not tell its offset", shortened(name)));
        return Err(error.help("give the clock a `zone`, such as `zone: \"Europe/Berlin\"`"));
    };
    let either = zone.to_ambiguous_timestamp(wall);
    let infos = [either.earlier(), either.later()].into_iter().flatten().map(|it| zone.to_offset_info(it));
    infos
        .into_iter()
        .find(|it| it.abbreviation().eq_ignore_ascii_case(name))
        .map(|it| it.offset())
        .ok_or_else(|| {
            faulty(
                text,
                format_args!("is not how {} writes that time", zone.iana_name().unwrap_or("the zone")),
            )
            .help("check the clock's `zone`")
        })
}
