//! What one look says about a day in one calendar.

use std::fmt;
use std::num::IntErrorKind::{NegOverflow, PosOverflow};
use std::ops::RangeInclusive;

use engine::{Budget, Error, Filter, Jumps, Result, StateSet};
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};

use super::date::limited;
use super::definition::{ADVANCES, OUTSIDE, REPEATS};
use super::reckoning::Calendar;
use super::words::{position, unknown};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clue {
    pub calendar: Option<String>,
    year: Option<Choice>,
    leap: Option<bool>,
    month: Option<Choice>,
    day: Option<Choice>,
    day_of_year: Option<Choice>,
    weekday: Option<Choice>,
}

/// A number, a name, a range of either such as `"1..=7"`, or a list of those.
#[derive(Debug)]
struct Choice(Vec<String>);

impl<'de> Deserialize<'de> for Choice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Choice {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a name, a range such as \"1..=7\", or a list of those")
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(vec![number.to_string()]))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(vec![number.to_string()]))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.into()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Self(more)) = list.next_element()? {
            self.0.extend(more);
        }
        Ok(self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Year,
    Leap,
    Month,
    Day,
    DayOfYear,
    Weekday,
}

/// One field of a clue, checked against its calendar.
pub struct Test<'a> {
    calendar: &'a Calendar,
    /// The calendar's number for the search's first day.
    first_day: i64,
    field: Field,
    /// Years as they are written; everything else from 0.
    allowed: Vec<RangeInclusive<i64>>,
    /// In words: the subject is the value or, if it is denied, is not.
    subject: String,
    is_denied: bool,
    value: String,
}

impl Clue {
    pub fn tests<'a>(
        &self,
        calendar: &'a Calendar,
        first_day: i64,
        budget: &Budget,
    ) -> Result<Vec<Test<'a>>> {
        let leap = self.leap.map(|leap| Choice(vec![u8::from(leap).to_string()]));
        let fields = [
            (Field::Year, "year", &self.year),
            (Field::Leap, "leap", &leap),
            (Field::Month, "month", &self.month),
            (Field::Day, "day", &self.day),
            (Field::DayOfYear, "day_of_year", &self.day_of_year),
            (Field::Weekday, "weekday", &self.weekday),
        ];
        let place = self.calendar.as_ref().map_or(String::new(), |_| format!("{} ", calendar.name));
        let given =
            fields.into_iter().filter_map(|(field, key, choice)| Some((field, key, choice.as_ref()?)));
        let tests = given.map(|(field, key, Choice(choices))| {
            // The words repeat the choices, and each becomes one or two ranges.
            budget.reserve(choices.iter().map(|choice| 2 * choice.len() + 72).sum())?;
            let noun = key.replace('_', " ");
            let (is_denied, value) = match (field, self.leap) {
                (Field::Leap, leap) => (leap == Some(false), "leap".into()),
                _ => (false, choices.join(" or ").replace("..=", " to ")),
            };
            let subject = format!("the {place}{}", if field == Field::Leap { "year" } else { &noun });
            let allowed =
                field.ranges(&noun, choices, calendar, budget).map_err(|error| error.within(key))?;
            Ok(Test { calendar, first_day, field, allowed, subject, is_denied, value })
        });
        tests.collect()
    }
}

impl Field {
    fn ranges(
        self,
        noun: &str,
        choices: &[String],
        calendar: &Calendar,
        budget: &Budget,
    ) -> Result<Vec<RangeInclusive<i64>>> {
        if choices.is_empty() {
            return Err(
                Error::new("an empty list allows nothing").help("leave the field out to allow anything")
            );
        }
        let (names, ring) = match self {
            Self::Month => (&calendar.month_names[..], calendar.month_names.len() as i64),
            Self::Weekday if calendar.week == 0 => {
                let error = Error::new(format_args!("`{}` has no week", calendar.name));
                return Err(error.help("a calendar has one if it defines a `week` or an `epoch`"));
            }
            Self::Weekday => (&calendar.day_names[..], calendar.week.into()),
            _ => (&[][..], 0),
        };
        let most = match self {
            Self::Year | Self::Leap => None,
            Self::Month | Self::Weekday => Some(ring),
            Self::Day => Some(calendar.longest_month),
            Self::DayOfYear => Some(calendar.longest_year),
        };
        let value = |word: &str| match (word.trim().parse::<i64>(), most) {
            (Ok(number), None) => limited("the year", number),
            (Ok(number), Some(most)) if (1..=most).contains(&number) => Ok(number - 1),
            (Ok(number), Some(most)) => {
                Err(Error::new(format_args!("`{}` has no {noun} {number}", calendar.name))
                    .help(format_args!("use 1 to {most}")))
            }
            (Err(cause), None) if matches!(cause.kind(), PosOverflow | NegOverflow) => {
                Err(Error::new(format_args!("the year {} is beyond the limit of ±10^18", word.trim())))
            }
            (Err(_), _) if names.is_empty() => {
                Err(unknown(noun, word).help("write a number, or a range such as \"1..=7\""))
            }
            (Err(_), _) => position(noun, names, word),
        };
        let mut ranges = Vec::new();
        for choice in choices {
            budget.tick(50 * (1 + names.len()))?;
            let (low, high) = choice.split_once("..=").unwrap_or((choice, choice));
            match (value(low)?, value(high)?) {
                (low, high) if low <= high => ranges.push(low..=high),
                (low, high) if (0..ring).contains(&low) => ranges.extend([low..=ring - 1, 0..=high]),
                _ => {
                    return Err(Error::new(format_args!("the range `{choice}` is empty"))
                        .help("write the smaller end first"));
                }
            }
        }
        Ok(ranges)
    }
}

impl Test<'_> {
    /// What to say of a day that passes, or of one that fails.
    pub fn tell(&self, passes: bool) -> String {
        format!("{} is {}{}", self.subject, if passes == self.is_denied { "not " } else { "" }, self.value)
    }

    /// The set of the searched days that pass this test.
    pub fn passing(&self, days: usize, budget: &Budget) -> Result<StateSet> {
        let (calendar, any) = (self.calendar, Filter::default());
        let shifted = |low: i64, high: i64, by: i64| {
            self.allowed.iter().map(move |range| low.max(*range.start()) + by..=high.min(*range.end()) + by)
        };
        let allowed = self.allowed.iter().cloned();
        let (cycle, filters) = match self.field {
            Field::Year => {
                (&calendar.years, vec![any.indexes(shifted(i64::MIN, i64::MAX, -calendar.first_year))])
            }
            Field::Leap => (&calendar.years, vec![any.labels(allowed)]),
            Field::DayOfYear => (&calendar.years, vec![any.within_item(allowed)]),
            Field::Month => (&calendar.months, vec![any.labels(allowed)]),
            Field::Day => (&calendar.months, vec![any.within_item(allowed)]),
            Field::Weekday => {
                let week = i64::from(calendar.week);
                let outside = any.clone().labels(shifted(week, i64::MAX, OUTSIDE - week));
                let inside = any.labels([ADVANCES..=REPEATS]).modulo(calendar.week);
                (&calendar.days, vec![outside, inside.indexes(shifted(0, week - 1, -calendar.first_weekday))])
            }
        };
        let mut passing = StateSet::empty(days);
        for filter in &filters {
            cycle.select(filter, self.first_day + calendar.origin, &mut passing, budget)?;
        }
        Ok(passing)
    }

    /// Whether one of the search's days passes.
    pub fn passes(&self, state: usize) -> Result<bool> {
        let day = self.first_day + state as i64;
        let [year, month] = self.calendar.year_and_month(day)?;
        let value = match self.field {
            Field::Year => year.index + self.calendar.first_year,
            Field::Leap => year.label,
            Field::DayOfYear => day - year.start,
            Field::Month => month.label,
            Field::Day => day - month.start,
            Field::Weekday => self.calendar.weekday(day, &mut Jumps::default())?,
        };
        Ok(self.allowed.iter().any(|range| range.contains(&value)))
    }
}
