//! The kinds of case, with their models, answers and drawings.

use engine::{Budget, Error, Figure, Jumps, Model, Result, Style, printable};
use serde::Deserialize;
use serde_json::{Value, json};

use super::contest::{self, EarthDate, Planets};
use super::date::Date;
use super::draw;
use super::reckoning::{Calendar, days};
use super::search::{Search, Seen};
use super::shelf::{GREGORIAN, Shelf};
use super::words::POLISH_WEEK;

const MOST_FIGURES: usize = 24;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Case {
    Weekdays { planets: Planets, date: EarthDate },
    Convert { date: Date, from: String, to: String },
    DayNumber { date: Date, calendar: Option<String> },
    Date { day_number: Option<i64>, jdn: Option<i64>, calendar: Option<String> },
    Search { from: Date, to: Date, calendar: Option<String>, seen: Vec<Seen> },
}

/// The day that a `Convert`, a `DayNumber` or a `Date` is about, in the calendar of its answer.
struct Day<'a> {
    number: i64,
    date: Date,
    jdn: Option<i64>,
    weekday: Option<&'a str>,
}

impl Case {
    #[inline]
    pub fn model<'a>(&'a self, shelf: &'a Shelf, budget: &Budget) -> Result<Model<'a>> {
        match self {
            Self::Weekdays { planets, date } => {
                let date = date.get(shelf)?;
                contest::prepare(shelf, planets, budget)?;
                // Inlined, its silent run is compiled without any of the recording.
                Model::jumps(
                    #[inline(always)]
                    move |jumps| contest::weekdays(shelf, planets, date, jumps),
                )
            }
            Self::Search { from, to, seen, .. } => {
                Search::new(shelf, self.calendar(shelf)?, [*from, *to], seen, budget).map(Model::chain)
            }
            _ => Model::jumps(move |jumps| self.one_day(shelf, jumps)),
        }
    }

    /// The calendar in which the answer is given.
    fn calendar<'a>(&self, shelf: &'a Shelf) -> Result<&'a Calendar> {
        match self {
            Self::Weekdays { .. } => Ok(&shelf.earth),
            Self::Convert { to, .. } => shelf.named(to).map_err(|error| error.within("to")),
            Self::DayNumber { calendar, .. }
            | Self::Date { calendar, .. }
            | Self::Search { calendar, .. } => shelf
                .named(calendar.as_deref().unwrap_or(GREGORIAN))
                .map_err(|error| error.within("calendar")),
        }
    }

    /// The values that [`Self::day`] reads: the day number, year, month and day, and any weekday.
    fn one_day(&self, shelf: &Shelf, jumps: &mut Jumps) -> Result<Vec<i64>> {
        let calendar = self.calendar(shelf)?;
        jumps.remark(|| self.question(calendar));
        let dated = |number, jumps: &mut Jumps| {
            jumps.remark(|| calendar.tell_numbering());
            let date = calendar.date(number, jumps)?;
            jumps.remark(|| format!("so {} day {number} is {}", calendar.name, calendar.spell(date)));
            Ok::<_, Error>((number, date))
        };
        let at = |key: &'static str| move |error: Error| error.within(key);
        let (number, date) = match *self {
            Self::Convert { date, ref from, .. } => {
                let source = shelf.named(from).map_err(at("from"))?;
                let shift = source.shift_to(calendar).map_err(at(if source.epoch.is_none() {
                    "from"
                } else {
                    "to"
                }))?;
                jumps.remark(|| source.tell_numbering());
                let number = source.day_number(date, jumps).map_err(at("date"))? + shift;
                calendar.check_day(number, &format_args!("{} {date}", source.name)).map_err(at("date"))?;
                jumps.remark(|| {
                    let (order, sign) = if shift < 0 { ("after", '-') } else { ("before", '+') };
                    let (name, apart, own) = (&calendar.name, shift.abs(), number - shift);
                    format!("{name} year 1 begins {} {order} {} year 1, so it is {name} day {own} {sign} {apart} = {number}", days(apart), source.name)
                });
                dated(number, jumps).map_err(at("date"))?
            }
            Self::DayNumber { date, .. } => {
                jumps.remark(|| calendar.tell_numbering());
                (calendar.day_number(date, jumps).map_err(at("date"))?, date)
            }
            Self::Date { day_number: Some(number), jdn: None, .. } => {
                dated(number, jumps).map_err(at("day_number"))?
            }
            Self::Date { day_number: None, jdn: Some(jdn), .. } => {
                let epoch = calendar.required_epoch().map_err(at("jdn"))?;
                let number = calendar.day_of_jdn(jdn).map_err(at("jdn"))?;
                jumps.remark(|| {
                    format!(
                        "{} begins on the Julian Day Number {epoch}, so {jdn} is its day {number}",
                        calendar.name
                    )
                });
                dated(number, jumps).map_err(at("jdn"))?
            }
            _ => return Err(Error::new("a `Date` needs exactly one of `day_number` and `jdn`")),
        };
        let mut values = vec![number, date.year, date.month, date.day];
        if calendar.week > 0 && !matches!(self, Self::Convert { .. }) {
            values.push(calendar.weekday(number, jumps)?);
        }
        Ok(values)
    }

    pub fn question_in_words(&self, shelf: &Shelf) -> Option<String> {
        match self {
            Self::Weekdays { date, .. } => {
                Some(format!("which weekday is {} on each planet?", shelf.earth.spell(date.get(shelf).ok()?)))
            }
            _ => Some(self.question(self.calendar(shelf).ok()?)),
        }
    }

    /// What a case about one day asks, for the start of a trace.
    fn question(&self, Calendar { name, .. }: &Calendar) -> String {
        match self {
            Self::Convert { date, from, .. } => {
                format!("what is {date} of the {from} calendar in the {name} calendar?")
            }
            Self::DayNumber { date, .. } => {
                format!("what is the day number of {date} in the {name} calendar?")
            }
            Self::Date { jdn: Some(jdn), .. } => {
                format!("which date of the {name} calendar has the Julian Day Number {jdn}?")
            }
            Self::Date { day_number: Some(number), .. } => {
                format!("which date is day {number} of the {name} calendar?")
            }
            _ => String::new(),
        }
    }

    fn day<'a>(&self, shelf: &'a Shelf, values: &[i64]) -> Day<'a> {
        let calendar = self.calendar(shelf).ok();
        Day {
            number: values[0],
            date: (values[1], values[2], values[3]).into(),
            jdn: calendar.and_then(|calendar| Some(calendar.epoch? + values[0])),
            weekday: calendar
                .zip(values.get(4))
                .map(|(calendar, &place)| &*calendar.day_names[place as usize]),
        }
    }

    /// Appends the answer, without a newline, of any kind of case but a search.
    #[inline]
    pub fn write(&self, shelf: &Shelf, values: &[i64], style: Style, out: &mut String) {
        if let Self::Weekdays { .. } = self {
            return contest::write(values, out);
        }
        let Day { number, date, jdn, weekday } = self.day(shelf, values);
        out.push_str(&match (self, jdn) {
            (Self::DayNumber { .. }, Some(jdn)) if style.pretty => {
                format!("day {number}, Julian Day Number {jdn}")
            }
            (Self::DayNumber { .. }, Some(jdn)) => format!("day {number}, JDN {jdn}"),
            (Self::DayNumber { .. }, None) => format!("day {number}"),
            _ => date.to_string(),
        });
        out.extend(weekday.map(|weekday| format!(", {}", printable(weekday))));
    }

    /// The answer of any kind of case but a search, as JSON.
    pub fn json(&self, shelf: &Shelf, values: &[i64]) -> Value {
        if let Self::Weekdays { .. } = self {
            return json!({ "weekdays": values.iter().map(|&day| POLISH_WEEK[day as usize]).collect::<Value>() });
        }
        let Day { number, date: Date { year, month, day }, jdn, weekday } = self.day(shelf, values);
        let mut answer = json!({ "year": year, "month": month, "day": day });
        if !matches!(self, Self::Convert { .. }) {
            answer["day_number"] = number.into();
            answer["jdn"] = jdn.into();
            answer["weekday"] = weekday.into();
        }
        answer
    }

    /// The month around each day of the solution, in each calendar that the case speaks of.
    pub fn draw(&self, shelf: &Shelf, values: &[i64]) -> Result<Vec<Figure>> {
        let calendar = self.calendar(shelf)?;
        let number = |date| calendar.day_number(date, &mut Jumps::default());
        let also_in = |other: Result<&'_ Calendar>, day: i64| {
            other.and_then(|other| draw::month(other, day + calendar.shift_to(other)?))
        };
        let mut figures = match self {
            Self::Weekdays { planets, date } => {
                let day = number(date.get(shelf)?)?;
                let calendars =
                    std::iter::once(Ok(calendar)).chain(planets.iter().map(|&prime| shelf.planet(prime)));
                calendars.take(MOST_FIGURES).map(|other| also_in(other, day)).collect()
            }
            Self::Convert { from, .. } => {
                [shelf.named(from), Ok(calendar)].map(|other| also_in(other, values[0])).into_iter().collect()
            }
            Self::DayNumber { .. } | Self::Date { .. } => Ok(vec![draw::month(calendar, values[0])?]),
            Self::Search { from, .. } => {
                let first = number(*from)?;
                values.iter().take(MOST_FIGURES).map(|state| draw::month(calendar, first + state)).collect()
            }
        }?;
        // Each planet has a value, and so has each look of a search.
        if values.len() > MOST_FIGURES {
            figures.push(Figure::note(format!(
                "These are the first {MOST_FIGURES} of {} months.",
                values.len()
            )));
        }
        Ok(figures)
    }
}
