//! Date search: a timeline whose states are the days of a range.

use engine::{Budget, Error, Gap, Jumps, Result, StateSet, Timeline, Transition};
use serde::Deserialize;

use super::clue::{Clue, Test};
use super::date::Date;
use super::reckoning::Calendar;
use super::shelf::Shelf;

/// Over a million Earth years, at 50 MB for each look.
const MOST_DAYS: i64 = 400_000_000;

#[derive(Debug, Deserialize)]
pub enum Seen {
    /// Clues to one day, all of which hold.
    Look(Vec<Clue>),
    Gap(u64, u64),
}

pub struct Search<'a> {
    calendar: &'a Calendar,
    first_day: i64,
    transition: Transition,
    looks: Vec<Look<'a>>,
}

struct Look<'a> {
    after: Gap,
    tests: Vec<Test<'a>>,
    passing: StateSet,
}

impl<'a> Search<'a> {
    pub fn new(
        shelf: &'a Shelf,
        calendar: &'a Calendar,
        [from, to]: [Date; 2],
        seen: &[Seen],
        budget: &Budget,
    ) -> Result<Self> {
        let number =
            |date, key| calendar.day_number(date, &mut Jumps::default()).map_err(|error| error.within(key));
        let (first_day, last_day) = (number(from, "from")?, number(to, "to")?);
        let days = match last_day - first_day + 1 {
            ..=0 => Err(Error::new(format_args!("the range ends on {to}, before it begins"))
                .help("swap `from` and `to`")),
            days @ ..=MOST_DAYS => Ok(days as usize),
            days => Err(Error::new(format_args!("a range of {days} days is above the limit of {MOST_DAYS}"))
                .help("split it")),
        };
        let days = days.map_err(|error| error.within("to"))?;
        let mut search = Self { calendar, first_day, transition: Transition::line(days), looks: Vec::new() };

        let out_of_turn = |cause: &str| Error::new(cause).help("write `Look([…]), Gap(min, max), Look([…])`");
        let mut after = Some(Gap::exactly(0));
        for (index, item) in seen.iter().enumerate() {
            match (item, after.take()) {
                (Seen::Look(clues), Some(gap)) => search.add(shelf, (gap, clues), days, budget),
                (Seen::Look(_), None) => Err(out_of_turn("two looks have no gap between them")),
                (&Seen::Gap(min, max), None) if index + 1 < seen.len() => {
                    Gap::new(min, max).map(|gap| after = Some(gap))
                }
                (Seen::Gap(..), _) => Err(out_of_turn("a gap must stand between two looks")),
            }
            .map_err(|error| error.within(index).within("seen"))?;
        }
        if seen.is_empty() {
            return Err(out_of_turn("a search needs a look").within("seen"));
        }
        Ok(search)
    }

    fn add(
        &mut self,
        shelf: &'a Shelf,
        (after, clues): (Gap, &[Clue]),
        days: usize,
        budget: &Budget,
    ) -> Result<()> {
        let mut tests = Vec::new();
        for (index, clue) in clues.iter().enumerate() {
            budget.tick(300)?;
            tests.extend(
                self.tests(shelf, clue, days, budget).map_err(|error| error.within(index).within(0))?,
            );
        }
        // The look's own set, and that of one test at a time.
        budget.reserve(days / 4)?;
        budget.tick(20 + days / 64)?;
        let mut passing = StateSet::full(days);
        for test in &tests {
            budget.tick(days / 64)?;
            passing.intersect(&test.passing(days, budget)?);
        }
        self.looks.push(Look { after, tests, passing });
        Ok(())
    }

    fn tests(&self, shelf: &'a Shelf, clue: &Clue, days: usize, budget: &Budget) -> Result<Vec<Test<'a>>> {
        let at_name = |error: Error| error.within("calendar");
        let calendar =
            clue.calendar.as_ref().map_or(Ok(self.calendar), |name| shelf.named(name)).map_err(at_name)?;
        let first_day = self.first_day + self.calendar.shift_to(calendar).map_err(at_name)?;
        for state in [0, days - 1] {
            let day = format!("{} {}", self.calendar.name, self.name(state));
            calendar.check_day(first_day + state as i64, &day).map_err(at_name)?;
        }
        clue.tests(calendar, first_day, budget)
    }
}

impl Timeline for Search<'_> {
    fn transition(&self) -> &Transition {
        &self.transition
    }

    fn looks(&self) -> usize {
        self.looks.len()
    }

    fn observe(&self, look: usize, states: &mut StateSet) {
        states.intersect(&self.looks[look].passing);
    }

    fn gap(&self, look: usize) -> Gap {
        self.looks[look].after
    }

    fn name(&self, state: usize) -> String {
        let day = self.first_day + state as i64;
        self.calendar
            .date(day, &mut Jumps::default())
            .map_or_else(|_| format!("day {day}"), |date| date.to_string())
    }

    fn parse(&self, name: &str) -> Option<usize> {
        let day = self.calendar.day_number(Date::parse(name)?, &mut Jumps::default()).ok()?;
        (day - self.first_day).try_into().ok()
    }

    fn unit(&self) -> &str {
        "days"
    }

    fn plural(&self) -> &str {
        "dates"
    }

    fn sight(&self, look: usize) -> Option<String> {
        let clues = Vec::from_iter(self.looks[look].tests.iter().map(|test| test.tell(true)));
        (!clues.is_empty()).then(|| clues.join(" and "))
    }

    fn objection(&self, look: usize, state: usize) -> Option<String> {
        let failed = self.looks[look].tests.iter().find(|test| test.passes(state) == Ok(false));
        failed.map(|test| test.tell(false))
    }
}
