//! A log's timestamps, and the moves between them.

mod days;
mod doubts;
mod pattern;
mod stamp;
mod timeline;
mod timestamps;
mod written;

pub(super) use days::days;
pub(super) use timestamps::Timestamps;

use std::borrow::Cow;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo};

use crate::base::text::shortened;
use crate::base::{Budget, Error, Result};
use crate::input::table::{DecimalMark, Habit, Notation};
use crate::input::tidy::plain_form;
use pattern::TimePattern;
use stamp::{BILLION, DAY, Stamp, Whereabouts, billionths, faulty};
use timeline::{Instants, zone_named};
use timestamps::{RowResult, TimeKind};
use written::Freehand;

/// Unix time in seconds stays below this until the year 5000, and in milliseconds has been above it since 1973.
const MOST_SECONDS: i128 = 100_000_000_000;

/// The columns that say when each row was read, and how long a move takes.
#[derive(Clone, Debug)]
pub struct LogClock {
    columns: Vec<String>,
    per_move: i128,
    has_unit: bool,
    format: Option<TimeFormat>,
    zone: Option<TimeZone>,
    decimal_mark: Option<DecimalMark>,
}

#[derive(Clone, Debug)]
enum TimeFormat {
    Unix,
    /// Days from the end of 1899, on the wall.
    Spreadsheet,
    Pattern(TimePattern),
}

/// How the times of one log are read.
enum TimeReader<'c> {
    /// So many of them make a second, or make 1 if the move has no unit.
    Numbers(Notation, i128),
    Days(Notation),
    Pattern(&'c TimePattern),
    Freehand(Freehand),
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
        let (format, zone, decimal_mark) = Default::default();
        Ok(Self {
            columns: vec![column.into()],
            per_move: length,
            has_unit: number.is_none(),
            format,
            zone,
            decimal_mark,
        })
    }

    /// Adds a column that has the next part of each time, as the time of day follows the date. The parts are read
    /// with a space between them.
    ///
    /// # Errors
    /// If it has that column already, or the move has no unit.
    pub fn with_column(mut self, column: &str) -> Result<Self> {
        if self.columns.iter().any(|known| known == column) {
            return Err(Error::new(format_args!("`{}` is listed twice", shortened(column))));
        }
        self.columns.push(column.into());
        self.if_consistent()
    }

    /// How many seconds a move takes, unless its length is a plain number.
    pub fn move_seconds(&self) -> Option<f64> {
        self.has_unit.then(|| self.per_move as f64 / BILLION as f64)
    }

    /// Says how the times are written: as for `strftime`, as `unix` time, or as the days of a `spreadsheet`.
    ///
    /// # Errors
    /// If it is none of these, or the move has no unit.
    pub fn with_format(self, format: &str) -> Result<Self> {
        let format = match format {
            "unix" => TimeFormat::Unix,
            "spreadsheet" => TimeFormat::Spreadsheet,
            _ => TimeFormat::Pattern(TimePattern::new(&tidied(format))?),
        };
        Self { format: Some(format), ..self }.if_consistent()
    }

    /// Names the zone of the times that have no offset, such as `Europe/Berlin`.
    ///
    /// # Errors
    /// If there is no such zone, or the times are numbers.
    pub fn with_zone(self, zone: &str) -> Result<Self> {
        Self { zone: Some(zone_named(zone)?), ..self }.if_consistent()
    }

    /// Says how times that are numbers are written.
    ///
    /// # Errors
    /// If the format is that of `strftime`.
    pub fn with_decimal_mark(self, mark: DecimalMark) -> Result<Self> {
        Self { decimal_mark: Some(mark), ..self }.if_consistent()
    }

    fn if_consistent(self) -> Result<Self> {
        let is_for_times = self.format.is_some() || self.zone.is_some() || self.columns.len() > 1;
        match (&self.format, &self.zone) {
            _ if is_for_times && !self.has_unit => {
                Err(Error::new("this is for times, but the clock's `move` has no unit").help(GIVE_UNIT))
            }
            (Some(TimeFormat::Unix), Some(_)) => {
                Err(Error::new("Unix time is the same in every zone").help("remove the `zone`"))
            }
            (Some(TimeFormat::Pattern(_)), _) if self.decimal_mark.is_some() => {
                Err(Error::new("the `format` already says how the times are written")
                    .help("remove the `decimal_mark`"))
            }
            _ => Ok(self),
        }
    }

    /// The headings of its columns.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(String::as_str)
    }

    /// Tells a time from a unit, such as `UTC+1` or `seconds since 1970`.
    pub(super) fn may_be_time(text: &str) -> bool {
        text.bytes().filter(u8::is_ascii_digit).count() > 2
            && !text.contains(" since ")
            && !text.starts_with(['[', '('])
    }

    /// The moves before each row. Unless there are no `parts`, the rows of each have a time of their own.
    pub(super) fn moves(
        &self,
        (times, parts): (&Timestamps, &[Vec<u32>]),
        habit: Habit,
        budget: &Budget,
    ) -> RowResult<Vec<u64>> {
        if times.len() == 0 {
            return Ok(Vec::new());
        }
        let reader = &mut self.reader(times, habit, budget)?;
        if parts.is_empty() {
            return self.moves_of_sequence(times, reader, budget);
        }
        let mut moves = vec![0; times.len()];
        for rows in parts {
            let mut own = Timestamps::default();
            own.extend(times, rows.iter().map(|&row| row as usize));
            let found = self
                .moves_of_sequence(&own, reader, budget)
                .map_err(|(at, error)| (rows[at] as usize, error))?;
            rows.iter().zip(found).for_each(|(&row, found)| moves[row as usize] = found);
        }
        Ok(moves)
    }

    fn moves_of_sequence(
        &self,
        times: &Timestamps,
        reader: &mut TimeReader,
        budget: &Budget,
    ) -> RowResult<Vec<u64>> {
        let mut instants =
            Instants::new(self.zone.as_ref(), times.len(), budget).map_err(|limit| (0, limit))?;
        times.each(budget, |_, text| instants.push(self.stamp(reader, text)?, text))?;
        let (first, has_only_dates) = (instants.first(), instants.are_midnights);
        let moves = instants.moves(self.per_move, times, budget)?;
        // A lone midnight may be written in full, but a frame's dates cannot be told from their midnights.
        let are_days =
            has_only_dates && (times.kind == TimeKind::Times || times[0] != times[times.len() - 1]);
        let grain = |text: &str| match &*reader {
            _ if are_days => Some(DAY),
            _ if !matches!(times.kind, TimeKind::Text | TimeKind::Numbers) => None,
            TimeReader::Pattern(pattern) => pattern.grain,
            TimeReader::Numbers(_, per_unit) => doubts::grain_of_number(text).map(|it| it / per_unit),
            TimeReader::Days(_) => doubts::grain_of_number(text).map(|it| it.saturating_mul(86_400)),
            TimeReader::Freehand(_) => doubts::grain_of_time(text),
        };
        doubts::refuse_coarse(times, |text| grain(text).is_some_and(|it| it > self.per_move), budget)?;
        if self.format.is_none()
            && self.has_unit
            && matches!((times.kind, reader), (TimeKind::Text | TimeKind::Numbers, TimeReader::Numbers(..)))
        {
            doubts::refuse_other_units(times, first, &moves)?;
        }
        Ok(moves)
    }

    fn reader(&self, times: &Timestamps, habit: Habit, budget: &Budget) -> RowResult<TimeReader<'_>> {
        let notation = || self.notation(times, habit, budget);
        let first = Notation::default().read(&times[0], 0).ok().and_then(|it| billionths(&it.plain));
        match (&self.format, times.kind) {
            (_, TimeKind::Seconds) => return Ok(TimeReader::Numbers(notation()?, 1)),
            _ if !self.has_unit => return Ok(TimeReader::Numbers(notation()?, 1)),
            (_, TimeKind::Times) => return Ok(TimeReader::Freehand(Freehand::default())),
            (Some(TimeFormat::Pattern(pattern)), _) => return Ok(TimeReader::Pattern(pattern)),
            (Some(TimeFormat::Spreadsheet), _) => return notation().map(TimeReader::Days),
            (Some(TimeFormat::Unix), _) => {}
            (None, _) => {
                doubts::refuse_compact(times)?;
                if first.is_none() || doubts::is_compact_date(&times[0]) {
                    doubts::refuse_stretches(times)?;
                    return Ok(TimeReader::Freehand(Freehand { date: doubts::date_order(times, budget)? }));
                }
            }
        }
        let is_coarse_enough =
            |per_second: &i128| first.unwrap_or(0).abs() / BILLION / per_second < MOST_SECONDS;
        let per_second = [1, 1000, 1_000_000].into_iter().find(is_coarse_enough).unwrap_or(BILLION);
        Ok(TimeReader::Numbers(notation()?, per_second))
    }

    /// Works out how a column of numbers writes its decimals and thousands.
    fn notation(&self, times: &Timestamps, habit: Habit, budget: &Budget) -> RowResult<Notation> {
        let stated = if times.kind == TimeKind::Text { self.decimal_mark } else { Some(DecimalMark::Point) };
        let mut notation = Notation::new(stated);
        if stated.is_none() && times.has_marks() {
            times.each(budget, |row, text| notation.read(text, row).map(drop))?;
        }
        Ok(Notation::new(notation.settle(habit)?.or(stated)))
    }

    #[inline]
    fn stamp(&self, reader: &mut TimeReader, text: &str) -> Result<Stamp> {
        let number = |notation: &mut Notation| {
            billionths(&notation.read(text, 0)?.plain).ok_or_else(|| self.no_number(text))
        };
        match reader {
            TimeReader::Numbers(notation, 1) => number(notation).map(Stamp::Number),
            TimeReader::Numbers(notation, per_second) => Ok(Stamp::Number(number(notation)? / *per_second)),
            TimeReader::Days(notation) => {
                // A spreadsheet keeps its times to the millisecond.
                let milliseconds = number(notation)?.checked_mul(86_400).map(|it| (it + 500_000) / 1_000_000);
                let since = milliseconds.and_then(|it| it.try_into().ok()).map(SignedDuration::from_millis);
                let wall =
                    since.and_then(|it| DateTime::constant(1899, 12, 30, 0, 0, 0, 0).checked_add(it).ok());
                let wall = wall.ok_or_else(|| faulty(text, "is no day of a spreadsheet"))?;
                Ok(Stamp::dated(wall, Whereabouts::Unsaid, ""))
            }
            TimeReader::Pattern(pattern) => pattern.read(&tidied(text)),
            TimeReader::Freehand(forms) => forms.read(&tidied(text)),
        }
    }

    #[cold]
    fn no_number(&self, text: &str) -> Error {
        let is_time = Freehand::default().read(text).is_ok() || text.contains([':', '/']);
        match &self.format {
            None if is_time && !self.has_unit => {
                faulty(text, "is a time, but the clock's `move` has no unit").help(GIVE_UNIT)
            }
            None if self.has_unit => faulty(text, "is no number, but the first row has one"),
            None => faulty(text, "is no number"),
            Some(_) => faulty(text, "is no number, which the clock's `format` asks for"),
        }
    }
}

const GIVE_UNIT: &str = "give it one, as in `move: \"10s\"`";

#[inline]
fn tidied(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.chars().filter_map(plain_form).collect() }
}
