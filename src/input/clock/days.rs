//! A column of dates.

use jiff::civil::{Date, Time};

use super::stamp::{Stamp, faulty};
use super::timestamps::RowResult;
use super::written::{Freehand, RIVAL_DATES, leading_date};
use crate::base::Result;
use crate::base::dates::day_of;

/// A spreadsheet's number for 1 January 1970.
const SPREADSHEET_1970: i64 = 25_569;

/// The day of each of a column's different texts. An error comes with the text at fault.
pub(in crate::input) fn days(texts: &[&str], format: Option<&str>) -> RowResult<Vec<i64>> {
    let mut freehand = Freehand { date: if format.is_none() { order(texts)? } else { None } };
    let read = |(at, text): (usize, &&str)| {
        format
            .map_or_else(|| unstated(text, &mut freehand), |it| stated(text, it))
            .map_err(|error| (at, error))
    };
    texts.iter().enumerate().map(read).collect()
}

fn stated(text: &str, format: &str) -> Result<i64> {
    let day = match format {
        "spreadsheet" => text.parse::<u32>().ok().map(|it| i64::from(it) - SPREADSHEET_1970),
        _ => Date::strptime(format, text).ok().filter(|date| date.year() >= 100).map(day_of),
    };
    day.ok_or_else(|| {
        faulty(text, format_args!("is no date in the format `{format}`")).help("correct one of them")
    })
}

fn unstated(text: &str, freehand: &mut Freehand) -> Result<i64> {
    match freehand.read(text) {
        Ok(Stamp::Dated { wall, .. }) if wall.time() == Time::midnight() => Ok(day_of(wall.date())),
        Ok(_) => Err(faulty(text, "has a time of day").help("keep only the date")),
        Err(_) if text.parse::<u32>().is_ok() => Err(faulty(text, "is a number, and no date")
            .help("if it is a spreadsheet's count of days, give this column `format: \"spreadsheet\"`")),
        Err(error) => {
            Err(error.help("correct it, or give this column a `format`, such as `format: \"%d/%m/%y\"`"))
        }
    }
}

/// The form of dates that have their year last. Some day above 12 must tell the order.
fn order(texts: &[&str]) -> RowResult<Option<&'static str>> {
    let readings =
        |forms: [&'static str; 2], text: &str| forms.map(|form| leading_date(form, text).map(|it| it.0));
    let is_used = |&forms: &[&'static str; 2]| texts.iter().any(|text| readings(forms, text) != [None; 2]);
    let Some(forms) = RIVAL_DATES.into_iter().find(is_used) else { return Ok(None) };
    let mut doubtful = None;
    for (at, text) in texts.iter().enumerate() {
        match readings(forms, text) {
            [Some(_), None] => return Ok(Some(forms[0])),
            [None, Some(_)] => return Ok(Some(forms[1])),
            [one, other] => doubtful = doubtful.or((one != other).then_some(at)),
        }
    }
    doubtful.map_or(Ok(Some(forms[0])), |at| {
        let error = faulty(texts[at], "may have its day or its month first, and no row tells which");
        let [one, other] = forms;
        Err((
            at,
            error.help(format_args!(
                "write the column as (type: \"date\", format: \"{one}\"), or with \"{other}\""
            )),
        ))
    })
}
