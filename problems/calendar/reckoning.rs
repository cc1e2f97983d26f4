//! A calendar ready for use: from a date to its day number and back, and to its weekday.

use std::fmt::Display;
use std::ops::RangeInclusive;

use engine::{Cycle, Error, Item, Jumps, Result, Wording};

use super::date::{Date, LIMIT, limited};
use super::definition::{COMMON, Definition, LEAP, OUTSIDE, REPEATS};
use super::words::{ENGLISH_WEEK, position};

const WITHIN_LIMIT: &str = "use a day within 10^18 days of the calendar's 1-1-1";

/// Day number 0 is the first day of year 1. In each of the cycles that run through all years, that
/// day is at the offset `origin`.
#[derive(Debug)]
pub struct Calendar {
    pub name: String,
    /// The Julian Day Number of day 0.
    pub epoch: Option<i64>,
    pub origin: i64,
    /// Years, labelled common or leap. Item 0 is the year `first_year`.
    pub years: Cycle,
    pub first_year: i64,
    /// The years that have a day whose number is within the limit.
    reach: RangeInclusive<i64>,
    /// The months of all years, and those of a common and of a leap year alone.
    pub months: Cycle,
    months_of: [Cycle; 2],
    pub month_names: Vec<String>,
    pub longest_month: i64,
    pub longest_year: i64,
    /// Days, counted where they advance the weekday. Item 0 has the weekday `first_weekday`.
    pub days: Cycle,
    pub first_weekday: i64,
    /// The number of weekdays, which is 0 if there is no week.
    pub week: u32,
    /// The weekdays, and then the days outside the week.
    pub day_names: Vec<String>,
}

impl Calendar {
    /// `epoch` is the definition's, as a Julian Day Number.
    pub fn new(name: String, definition: &Definition, epoch: Option<i64>) -> Result<Self> {
        definition.check()?;
        let weave = |kinds: &[Cycle; 2]| definition.leap.weave(kinds).map_err(|error| error.within("leap"));
        let outside = definition.outside_names();
        let years = weave(&[definition.year(COMMON), definition.year(LEAP)])?;
        let months_of = [definition.months(COMMON)?, definition.months(LEAP)?];
        let days = weave(&[definition.days(COMMON, &outside)?, definition.days(LEAP, &outside)?])?;
        let years_before = definition.leap.years_before_first();
        let origin = years.find(years_before)?.start;
        let year_of = |day| years.locate(day + origin).map(|year| year.index + 1 - years_before);
        let reach = year_of(-LIMIT)?..=year_of(LIMIT)?;
        let leap_months = definition.months.iter().map(|month| month.length(LEAP) as i64);

        let (weekdays, first) = match (&definition.week, epoch) {
            (Some(week), _) => {
                let first = week.first.as_ref().map_or(Ok(0), |first| position("weekday", &week.days, first));
                (week.days.clone(), first.map_err(|error| error.within("first").within("week"))?)
            }
            // Julian Day 0 was a Monday.
            (None, Some(epoch)) => (ENGLISH_WEEK.map(String::from).into(), epoch.rem_euclid(7)),
            (None, None) => (Vec::new(), 0),
        };
        Ok(Self {
            name,
            epoch,
            origin,
            years,
            reach,
            first_year: 1 - years_before,
            months: weave(&[definition.months_with_days(COMMON)?, definition.months_with_days(LEAP)?])?,
            months_of,
            month_names: definition.month_names(),
            longest_month: leap_months.clone().max().unwrap_or(0),
            longest_year: leap_months.sum(),
            first_weekday: first - (days.locate(origin - 1)?.index + 1),
            days,
            week: weekdays.len() as u32,
            day_names: [weekdays, outside].concat(),
        })
    }

    /// The same calendar with faster jumps, for up to 400 kB.
    pub fn tabulated(self) -> Self {
        let (years, days) = (self.years.tabulated(), self.days.tabulated());
        Self { years, days, months_of: self.months_of.map(Cycle::tabulated), ..self }
    }

    /// The day number of a date. An error points into the tuple `(year, month, day)`.
    #[inline(always)]
    pub fn day_number(&self, date: Date, jumps: &mut Jumps) -> Result<i64> {
        if !self.reach.contains(&date.year) {
            return Err(self.beyond(format_args!("the year {}", date.year)).within(Date::YEAR));
        }
        let year = jumps.find(&self.years, date.year - self.first_year, move |year| self.tell_year(year))?;
        if !(1..=self.month_names.len() as i64).contains(&date.month) {
            return Err(self.no_month(date));
        }
        let month = jumps.find(self.months_of(year), date.month - 1, move |month| {
            let name = &self.month_names[month.index as usize];
            let landing = format!("{name} begins {} into the year", days(month.start));
            self.tell_month(landing).starting("from the start of that year".into())
        })?;
        if !(1..=month.length).contains(&date.day) {
            return Err(self.no_day(date, month.length));
        }
        let day = year.start - self.origin + month.start + date.day - 1;
        self.check_day(day, &date)?;
        jumps.remark(move || {
            let sum = format!("{} + {} + {} = {day}", year.start - self.origin, month.start, date.day - 1);
            format!("so {} is {} day {sum}", self.spell(date), self.name)
        });
        Ok(day)
    }

    pub fn date(&self, day: i64, jumps: &mut Jumps) -> Result<Date> {
        let offset = limited("the day number", day)? + self.origin;
        let year = jumps.locate(&self.years, offset, |year| self.tell_year(year))?;
        let day_in = |month: Item| offset - year.start - month.start + 1;
        let month = jumps.locate(self.months_of(year), offset - year.start, |month| {
            let (passed, name) = (offset - year.start, &self.month_names[month.index as usize]);
            let start = format!("day {day} is {} into that year", days(passed));
            let landing = format!("that leaves day {} of the {} in {name}", day_in(month), month.length);
            let landing = if month.index == 0 { format!("{start}; {landing}") } else { landing };
            self.tell_month(landing).starting(format!("{start}; from its start"))
        })?;
        Ok(Date { year: year.index + self.first_year, month: month.index + 1, day: day_in(month) })
    }

    /// Refuses a day number that is beyond the limit, calling its day `what`.
    #[inline]
    pub fn check_day(&self, day: i64, what: &dyn Display) -> Result<()> {
        if (-LIMIT..=LIMIT).contains(&day) { Ok(()) } else { Err(self.beyond(what)) }
    }

    /// The number of the day with a Julian Day Number.
    pub fn day_of_jdn(&self, jdn: i64) -> Result<i64> {
        let epoch = self.required_epoch()?;
        let (first, last) = (epoch - LIMIT, epoch + LIMIT);
        if (first..=last).contains(&jdn) {
            return Ok(jdn - epoch);
        }
        Err(Error::new(format_args!(
            "the Julian Day Number {jdn} is beyond the limit of `{}`, whose days run from JDN {first} to {last}",
            self.name
        ))
        .help(WITHIN_LIMIT))
    }

    /// The day's place in `day_names`. The calendar must have a week.
    #[inline(always)]
    pub fn weekday(&self, day: i64, jumps: &mut Jumps) -> Result<i64> {
        let Item { index, label, .. } = self.days.locate(day + self.origin)?;
        if label >= OUTSIDE {
            let place = i64::from(self.week) + label - OUTSIDE;
            jumps
                .remark(move || format!("day {day} is {}, outside the week", self.day_names[place as usize]));
            return Ok(place);
        }
        let words = move |weekday| self.tell_weekday(day, (index, label), weekday);
        jumps.around(self.week, index + self.first_weekday, words)
    }

    /// The year that holds a day, and the month, with their starts as day numbers.
    pub fn year_and_month(&self, day: i64) -> Result<[Item; 2]> {
        let mut found = [self.years.locate(day + self.origin)?, self.months.locate(day + self.origin)?];
        found.iter_mut().for_each(|item| item.start -= self.origin);
        Ok(found)
    }

    /// What to add to a day number of this calendar to get the other's for the same day.
    pub fn shift_to(&self, other: &Self) -> Result<i64> {
        if std::ptr::eq(self, other) { Ok(0) } else { Ok(self.required_epoch()? - other.required_epoch()?) }
    }

    pub fn required_epoch(&self) -> Result<i64> {
        self.epoch.ok_or_else(|| {
            Error::new(format_args!(
                "`{}` has no epoch, so its days are no days of any other calendar",
                self.name
            ))
            .help("use `DayNumber` and `Date` to count its own days, or define a calendar with an `epoch`")
        })
    }

    /// Writes a date such as `8 November 2008`, with more words where two numbers would meet.
    pub fn spell(&self, date: Date) -> String {
        let (Date { year, day, .. }, month) = (date, &self.month_names[date.month as usize - 1]);
        match month.ends_with(|c: char| c.is_ascii_digit()) {
            true => format!("day {day} of {month} of year {year}"),
            false => format!("{day} {month} {year}"),
        }
    }

    /// How its days are numbered, for the start of a trace.
    pub fn tell_numbering(&self) -> String {
        format!("{} days are numbered from day 0, the first day of year 1", self.name)
    }

    #[inline]
    fn months_of(&self, year: Item) -> &Cycle {
        &self.months_of[usize::from(year.label == LEAP)]
    }

    #[cold]
    fn beyond(&self, what: impl Display) -> Error {
        match [-LIMIT, LIMIT].map(|day| self.date(day, &mut Jumps::default())) {
            [Ok(first), Ok(last)] => Error::new(format_args!(
                "{what} is beyond the limit of `{}`, whose dates run from {first} to {last}",
                self.name
            ))
            .help(WITHIN_LIMIT),
            [Err(error), _] | [_, Err(error)] => error,
        }
    }

    #[cold]
    fn no_month(&self, date: Date) -> Error {
        Error::new(format_args!("`{}` has no month {}", self.name, date.month))
            .help(format_args!(
                "a date is (year, month, day), with a month from 1 to {}",
                self.month_names.len()
            ))
            .within(Date::MONTH)
    }

    #[cold]
    fn no_day(&self, date: Date, length: i64) -> Error {
        let in_leap_year = self.months_of[LEAP as usize].find(date.month - 1);
        let only_in_leap_years = in_leap_year.is_ok_and(|month| (1..=month.length).contains(&date.day));
        let reason =
            if only_in_leap_years { format!("{} is not a leap year, so ", date.year) } else { String::new() };
        let name = &self.month_names[date.month as usize - 1];
        let error =
            Error::new(format_args!("{} does not exist: {reason}{name} has {length} days", self.spell(date)));
        match length {
            0 => error.help("use another month, or a leap year"),
            _ => error.help(format_args!("use a day from 1 to {length}")),
        }
        .within(Date::DAY)
    }

    fn tell_year(&self, year: Item) -> Wording {
        let (number, kind) =
            (year.index + self.first_year, if year.label == LEAP { "leap" } else { "common" });
        let landing = format!("year {number}, a {kind} year, begins on day {}", year.start - self.origin);
        let start = match self.origin {
            0 => "from the start of year 1".into(),
            origin => format!("from the start of year {}, which is day {}", self.first_year, -origin),
        };
        let wording = Wording::new(format!("{} year", self.name), ("year", "day"), landing);
        wording.starting(start).numbered_from(self.first_year)
    }

    fn tell_month(&self, landing: String) -> Wording {
        Wording::new(format!("{} month", self.name), ("month", "day"), landing).named(&self.month_names)
    }

    fn tell_weekday(&self, day: i64, (index, label): (i64, i64), weekday: i64) -> Wording {
        let (week, first) = (i64::from(self.week), self.days.locate(self.origin).map_or(0, |day| day.index));
        let name = |weekday: i64| &self.day_names[weekday.rem_euclid(week) as usize];
        let (passed, moves) = (day.abs(), (index - first).abs());
        let weeks = format!("{} × {week} + {}", moves / week, moves % week);
        let way = if day < 0 { "back" } else { "on" };
        let sum = match passed - moves {
            0 => format!("{passed} = {weeks}"),
            idle => format!(
                "the week stands still on {idle} of the {} in between; {passed} - {idle} = {weeks}",
                days(passed)
            ),
        };
        let landing = format!(
            "day 0 is {}, and {sum}; {} {way} from {0} is {}{}",
            name(first + self.first_weekday),
            days(moves % week),
            name(weekday),
            if label == REPEATS { ", the same as the day before" } else { "" }
        );
        let wording = Wording::new(format!("{} weekday", self.name), ("day", "day"), landing);
        wording.without_skips().named(&self.day_names[..self.week as usize])
    }
}

/// `1 day`, `2 days`.
pub fn days(count: i64) -> String {
    format!("{count} day{}", if count == 1 { "" } else { "s" })
}
