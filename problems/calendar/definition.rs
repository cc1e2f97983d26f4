//! A calendar as a spec writes it, and the cycles that it describes.

use std::collections::BTreeMap;

use engine::{Cycle, Error, Result};
use serde::Deserialize;

/// The labels in a cycle of years.
pub const COMMON: i64 = 0;
pub const LEAP: i64 = 1;

/// The labels in a cycle of days. Days outside the week go on from `OUTSIDE`, a label for each name.
pub const ADVANCES: i64 = 0;
pub const REPEATS: i64 = 1;
pub const OUTSIDE: i64 = 2;

const MOST_NAMES: usize = 10_000;
const MOST_DAYS_IN_YEAR: u64 = 1_000_000_000;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub months: Vec<Month>,
    #[serde(default)]
    pub leap: Leap,
    pub week: Option<Week>,
    pub epoch: Option<Epoch>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Month {
    pub name: Option<String>,
    pub days: u32,
    /// The days that a leap year adds at the end.
    #[serde(default)]
    pub leap_days: u32,
    /// The days that have the same weekday as the day before.
    #[serde(default)]
    pub repeats: Vec<u32>,
    /// The days that have a name of their own in place of a weekday.
    #[serde(default)]
    pub outside: BTreeMap<u32, String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Leap {
    #[default]
    Never,
    /// Leap if the first divisor divides `year + offset`, unless the second does, unless the third does…
    Divisible {
        by: Vec<u64>,
        #[serde(default)]
        offset: i64,
    },
    Remainders {
        cycle: u64,
        leap: Vec<u64>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Week {
    pub days: Vec<String>,
    /// The weekday with which year 1 begins.
    pub first: Option<String>,
}

/// The first day of year 1.
#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Epoch {
    Jdn(i64),
    Gregorian(i64, i64, i64),
}

impl Definition {
    /// Checks all but the leap rule, which [`Leap::weave`] does.
    pub fn check(&self) -> Result<()> {
        let in_months = |error: Error| error.within("months");
        check_names("month", &self.month_names()).map_err(in_months)?;
        for (index, month) in self.months.iter().enumerate() {
            month.check(&self.leap).map_err(|error| in_months(error.within(index)))?;
        }
        if self.months.iter().all(|month| month.days == 0) {
            return Err(in_months(Error::new("a common year has no days").help("give some month `days`")));
        }
        if self.months.iter().map(|month| month.length(LEAP)).sum::<u64>() > MOST_DAYS_IN_YEAR {
            return Err(in_months(Error::new(format_args!(
                "a year is above the limit of {MOST_DAYS_IN_YEAR} days"
            ))));
        }
        let irregular = self.months.iter().position(|month| month.repeats.len() + month.outside.len() > 0);
        match (&self.week, self.epoch, irregular) {
            (Some(week), ..) => {
                check_names("weekday", &week.days).map_err(|error| error.within("days").within("week"))
            }
            (None, None, Some(index)) => {
                let error =
                    Error::new("`repeats` and `outside` need a week").help("give the calendar a `week`");
                Err(in_months(error.within(index)))
            }
            _ => Ok(()),
        }
    }

    /// A month without a name goes by its number.
    pub fn month_names(&self) -> Vec<String> {
        let numbered = self.months.iter().zip(1..);
        numbered
            .map(|(month, number)| month.name.clone().unwrap_or_else(|| format!("month {number}")))
            .collect()
    }

    /// The names of the days outside the week, sorted, each once.
    pub fn outside_names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.months.iter().flat_map(|month| month.outside.values().cloned()).collect();
        names.sort();
        names.dedup();
        names
    }

    /// The months of one kind of year, labelled from 0.
    pub fn months(&self, kind: i64) -> Result<Cycle> {
        self.months_from(0, kind)
    }

    /// The months of a kind of year without the empty ones, so that many years never hold more months than days.
    pub fn months_with_days(&self, kind: i64) -> Result<Cycle> {
        self.months_from(1, kind)
    }

    fn months_from(&self, least_days: u64, kind: i64) -> Result<Cycle> {
        let lengths = self.months.iter().map(|month| month.length(kind));
        let labelled = lengths.zip(0..).filter(|&(days, _)| days >= least_days);
        let months: Vec<_> = labelled.map(|(days, label)| Cycle::item(days as u32, label)).collect();
        Cycle::runs(months.iter().map(|month| (month, 1)))
    }

    /// The days of one kind of year, of which only those that advance the weekday are counted.
    pub fn days(&self, kind: i64, outside_names: &[String]) -> Result<Cycle> {
        let (ordinary, mut runs) = (Cycle::item(1, ADVANCES), Vec::new());
        for month in &self.months {
            let label = |name| OUTSIDE + outside_names.partition_point(|other| other < name) as i64;
            let mut irregular: BTreeMap<_, _> = month.repeats.iter().map(|&day| (day, REPEATS)).collect();
            irregular.extend(month.outside.iter().map(|(&day, name)| (day, label(name))));
            let mut done = 0;
            for (&day, &label) in irregular.range(..=month.length(kind) as u32) {
                runs.extend([(ordinary.clone(), u64::from(day) - done - 1), (Cycle::filler(1, label), 1)]);
                done = day.into();
            }
            runs.push((ordinary.clone(), month.length(kind) - done));
        }
        Cycle::runs(runs.iter().map(|(part, times)| (part, *times)))
    }

    /// One kind of year as a single item.
    pub fn year(&self, kind: i64) -> Cycle {
        Cycle::item(self.months.iter().map(|month| month.length(kind)).sum::<u64>() as u32, kind)
    }
}

impl Month {
    pub fn length(&self, kind: i64) -> u64 {
        u64::from(self.days) + if kind == LEAP { self.leap_days.into() } else { 0 }
    }

    fn check(&self, leap: &Leap) -> Result<()> {
        let longest = self.length(LEAP);
        if longest == 0 {
            return Err(Error::new("this month never has a day").help("give it `days` or `leap_days`"));
        }
        if self.leap_days > 0 && matches!(leap, Leap::Never) {
            let error = Error::new("this month has leap days, but no year is leap");
            return Err(error.help("add a rule such as `leap: Divisible(by: [4])`").within("leap_days"));
        }
        let missing = |day: u32| !(1..=longest).contains(&u64::from(day));
        let no_day = |day| {
            Error::new(format_args!("this month has no day {day}"))
                .help(format_args!("its days are 1 to {longest}"))
        };
        if let Some(&day) = self.outside.keys().find(|&&day| missing(day)) {
            return Err(no_day(day).on_key().within(day).within("outside"));
        }
        for (index, &day) in self.repeats.iter().enumerate() {
            let error = match day {
                _ if missing(day) => no_day(day),
                _ if !self.outside.contains_key(&day) => continue,
                _ => Error::new(format_args!(
                    "day {day} cannot both repeat a weekday and stand outside the week"
                )),
            };
            return Err(error.within(index).within("repeats"));
        }
        Ok(())
    }
}

fn check_names(what: &str, names: &[String]) -> Result<()> {
    if !(1..=MOST_NAMES).contains(&names.len()) {
        return Err(Error::new(format_args!(
            "{} {what}s are outside the limit of 1 to {MOST_NAMES}",
            names.len()
        )));
    }
    let mut seen = std::collections::BTreeSet::new();
    match names.iter().position(|name| !seen.insert(name.to_lowercase())) {
        Some(index) => {
            Err(Error::new(format_args!("two {what}s are called `{}`", names[index])).within(index))
        }
        None => Ok(()),
    }
}

impl Leap {
    /// Puts copies of a common and a leap year in the order of this rule.
    pub fn weave(&self, [common, leap]: &[Cycle; 2]) -> Result<Cycle> {
        match self {
            Self::Never => Ok(common.clone()),
            Self::Divisible { by, .. } => nest(by, common, leap).map_err(|error| error.within("by")),
            &Self::Remainders { cycle, leap: ref remainders } => {
                if cycle == 0 {
                    return Err(Error::new("a cycle needs at least one year").within("cycle"));
                }
                if let Some(index) = remainders.iter().position(|&remainder| remainder >= cycle) {
                    let error = Error::new(format_args!(
                        "{} is no remainder of division by {cycle}",
                        remainders[index]
                    ));
                    return Err(error
                        .help(format_args!("use 0 to {}", cycle - 1))
                        .within(index)
                        .within("leap"));
                }
                let mut years: Vec<_> =
                    remainders.iter().map(|&year| if year == 0 { cycle } else { year }).collect();
                years.sort_unstable();
                years.dedup();
                let earlier = std::iter::once(&0).chain(&years);
                let runs = years
                    .iter()
                    .zip(earlier)
                    .flat_map(|(year, earlier)| [(common, year - earlier - 1), (leap, 1)]);
                Cycle::runs(runs.chain([(common, cycle - years.last().unwrap_or(&0))]))
                    .map_err(|_| too_long(cycle).within("cycle"))
            }
        }
    }

    /// How many years of the woven cycle come before year 1.
    pub fn years_before_first(&self) -> i64 {
        match self {
            Self::Divisible { by, offset } => {
                by.last().and_then(|&period| offset.checked_rem_euclid(period as i64))
            }
            _ => None,
        }
        .unwrap_or(0)
    }
}

fn too_long(years: u64) -> Error {
    Error::new(format_args!("a leap rule that repeats after {years} years is beyond the limit of 10^18 days"))
        .help("use a rule that repeats sooner")
}

/// Each divisor's block is a row of the previous one's, and overturns the rule in its last year.
fn nest(divisors: &[u64], common: &Cycle, leap: &Cycle) -> Result<Cycle> {
    if divisors.is_empty() {
        return Err(Error::new("there is no divisor").help("write, for example, `by: [4, 100, 400]`"));
    }
    // The block so far, as the rule so far has it and with its last year overturned.
    let (mut usual, mut overturned, mut years) = (common.clone(), leap.clone(), 1);
    for (index, &divisor) in divisors.iter().enumerate() {
        if divisor == 0 || divisor % years != 0 || (index > 0 && divisor == years) {
            let error = Error::new(format_args!("the divisor {divisor} is not a larger multiple of {years}"));
            return Err(error
                .help("each divisor makes an exception to the one before, as in [4, 100, 400]")
                .within(index));
        }
        let ending = |last| {
            Cycle::runs([(&usual, divisor / years - 1), (last, 1)])
                .map_err(|_| too_long(divisor).within(index))
        };
        (usual, overturned) = (ending(&overturned)?, ending(&usual)?);
        years = divisor;
    }
    Ok(usual)
}
