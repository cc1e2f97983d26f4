//! The contest's question, the weekdays of one date on Earth and on planets, and its text format.

use engine::{Bounds, Budget, Error, Input, Jumps, Result};
use serde::Deserialize;
use smallvec::SmallVec;

use super::date::Date;
use super::shelf::{PLANETS_BELOW, PLANETS_EPOCH, Shelf};
use super::words::{POLISH_WEEK, polish_month};

const YEARS: std::ops::RangeInclusive<i64> = 2000..=1_000_000_000;
const MOST_PLANETS: usize = 1000;

pub type Planets = SmallVec<[u32; 8]>;

/// A date on Earth. One from a spec stays text until its case is checked, so that it fails alone.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub enum EarthDate {
    Text(String),
    Read(Date),
}

impl From<String> for EarthDate {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl EarthDate {
    #[inline(always)]
    pub fn get(&self, shelf: &Shelf) -> Result<Date> {
        match self {
            Self::Read(date) => Ok(*date),
            Self::Text(text) => parse_date(shelf, text).map_err(|error| error.within("date")),
        }
    }
}

fn parse_date(shelf: &Shelf, text: &str) -> Result<Date> {
    let mut input = Input::from_text(text);
    let date = read_date(shelf, &mut input)?;
    input.end_after("the date's year").map(|()| date)
}

#[inline(always)]
pub fn read(shelf: &Shelf, input: &mut Input) -> Result<(Planets, EarthDate)> {
    let mut planets = Planets::new();
    for _ in 0..input.int("the number of planets", 0..=MOST_PLANETS as i64)? {
        let prime = input.int("a planet's prime", 0..=i64::from(PLANETS_BELOW) - 1)? as u32;
        shelf.planet(prime)?;
        planets.push(prime);
    }
    Ok((planets, EarthDate::Read(read_date(shelf, input)?)))
}

#[inline(always)]
fn read_date(shelf: &Shelf, input: &mut Input) -> Result<Date> {
    let (day, day_mark) = (input.int("the day of the month", 1..=31)?, input.mark());
    let month = polish_month(input.word("a month")?).map_err(|error| input.place(input.mark(), error))?;
    let date = Date { day, month, year: input.int("the year", YEARS)? };
    // The model checks every date, but only here can an error point at the day. 31 and the end of
    // February are all that can be missing.
    if (day == 31) | ((month == 2) & (day > 28)) {
        shelf.earth.day_number(date, &mut Jumps::default()).map_err(|error| input.place(day_mark, error))?;
    }
    Ok(date)
}

/// The number of the date's day on every planet.
#[inline]
pub fn planets_day(shelf: &Shelf, earth_day: i64) -> Result<i64> {
    Ok(earth_day + shelf.earth.required_epoch()? - PLANETS_EPOCH)
}

/// Builds the calendars of a long list of planets where a limit can stop it.
#[inline]
pub fn prepare(shelf: &Shelf, planets: &[u32], budget: &Budget) -> Result<()> {
    const WORK_PER_MONTH: usize = 50;
    if (9..=MOST_PLANETS).contains(&planets.len()) {
        for &prime in planets {
            // `weekdays` reports a bad prime, at its place.
            budget.tick(shelf.planet(prime).map_or(0, |planet| planet.month_names.len() * WORK_PER_MONTH))?;
        }
    }
    Ok(())
}

#[inline(always)]
pub fn weekdays(shelf: &Shelf, planets: &[u32], date: Date, jumps: &mut Jumps) -> Result<Vec<i64>> {
    if planets.len() > MOST_PLANETS {
        let error =
            Error::new(format_args!("{} planets are above the limit of {MOST_PLANETS}", planets.len()));
        return Err(error.within("planets"));
    }
    jumps.remark(|| {
        let planets = String::from_iter(planets.iter().map(|prime| format!(" and on planet {prime}")));
        format!("which weekday is {} on Earth{planets}?", shelf.earth.spell(date))
    });
    jumps.remark(|| shelf.earth.tell_numbering());
    let earth_day = shelf.earth.day_number(date, jumps)?;
    let mut weekdays = Vec::with_capacity(planets.len() + 1);
    weekdays.push(shelf.earth.weekday(earth_day, jumps)?);
    let day = planets_day(shelf, earth_day)?;
    jumps.remark(|| {
        let start = earth_day - day;
        format!("the planets' day 0 is 1 sty 2000, Earth day {start}, so the date is their day {earth_day} - {start} = {day}")
    });
    for (index, &prime) in planets.iter().enumerate() {
        let planet = shelf.planet(prime).map_err(|error| error.within(index).within("planets"))?;
        if jumps.are_heard() {
            jumps.remark(|| {
                let (common, leap) = (7 * prime * prime, planet.longest_year);
                format!("on {}, a common year has {common} days and a leap year {leap}; each extra day is a second nie", planet.name)
            });
            planet.date(day, jumps)?;
        }
        weekdays.push(planet.weekday(day, jumps)?);
    }
    Ok(weekdays)
}

#[inline]
pub fn write(weekdays: &[i64], out: &mut String) {
    for &weekday in weekdays {
        // With the length in sight, the copy is two moves and not a call.
        out.push_str(&POLISH_WEEK[weekday as usize][..3]);
        out.push(' ');
    }
    out.pop();
}

pub fn write_in_words(planets: &[u32], weekdays: &[i64], out: &mut String) {
    let places = std::iter::once("Earth".into()).chain(planets.iter().map(|prime| format!("planet {prime}")));
    let told =
        places.zip(weekdays).map(|(place, &weekday)| format!("{} on {place}", POLISH_WEEK[weekday as usize]));
    out.push_str(&Vec::from_iter(told).join(", "));
}

pub fn check_strict(planets: &[u32], date: Date, bounds: &mut Bounds) -> Result<()> {
    bounds.each("the number of planets", planets.len(), 1..=8).map_err(|error| error.within("planets"))?;
    for (index, &prime) in planets.iter().enumerate() {
        let at_prime = |error: Error| error.within(index).within("planets");
        bounds.each("a planet's prime", prime, 2..=50).map_err(at_prime)?;
        if let Some(earlier) = planets[..index].last().filter(|&&earlier| earlier >= prime) {
            let error = Error::new(format_args!(
                "{prime} follows {earlier}, but the contest's primes are increasing"
            ));
            return Err(at_prime(error.help("sort them, and give each once")));
        }
    }
    bounds.each("the year", date.year, 2000..=3000).map_err(|error| error.within("date"))
}
