//! How a column writes its numbers: which of `.` and `,` is the decimal mark, and which marks thousands.
//!
//! Most numbers show it themselves. One such as `1.250` does not, and is settled once the whole column is known.

use std::borrow::Cow;

use crate::base::text::shortened;
use crate::base::{Error, Result};
use crate::input::tidy::plain_form;

/// The sign between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum DecimalMark {
    /// `1,250.5`
    Point,
    /// `1.250,5`
    Comma,
}

use DecimalMark::{Comma, Point};

impl TryFrom<String> for DecimalMark {
    type Error = &'static str;

    fn try_from(sign: String) -> Result<Self, Self::Error> {
        match &*sign {
            "." => Ok(Point),
            "," => Ok(Comma),
            _ => Err("a decimal mark is \".\" or \",\""),
        }
    }
}

impl DecimalMark {
    fn other(self) -> Self {
        if self == Point { Comma } else { Point }
    }

    fn sign(self) -> char {
        if self == Point { '.' } else { ',' }
    }
}

/// What is known of a table beyond one column. It only speaks where no number of the column does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Habit {
    /// What parts the fields, if that leaves the comma free.
    delimiter: Option<u8>,
    has_points: bool,
    has_commas: bool,
}

impl Habit {
    pub(super) fn of_table<'c>(delimiter: u8, mut some_cells: impl Iterator<Item = &'c str>) -> Self {
        // Where dates have dots, numbers have commas.
        let has_dotted_date = |cell: &str| {
            let parts = Vec::from_iter(cell.split([' ', ',']).next().unwrap_or_default().split('.'));
            matches!(parts[..], [_, _, year] if year.len() == 4) && parts.iter().all(|it| is_digits(it))
        };
        let has_comma =
            |cell: &str| cell.split_once(',').is_some_and(|it| is_digits(it.0) && is_digits(it.1));
        let has_commas =
            delimiter == b'\t' && some_cells.any(|cell| has_comma(cell) || has_dotted_date(cell));
        Self { delimiter: Some(delimiter).filter(|&it| it != b','), has_points: false, has_commas }
    }

    /// Adds what these other columns have shown of the file's way to write numbers.
    pub fn beside<'n>(mut self, columns: impl IntoIterator<Item = &'n Notation>) -> Self {
        for column in columns {
            self.has_points |= column.is_shown[Point as usize];
            self.has_commas |= column.is_shown[Comma as usize] || column.doubtful[Comma as usize].is_some();
        }
        self
    }

    fn presumes(self, mark: DecimalMark, has_bare_integers: bool) -> bool {
        match (mark, self.delimiter) {
            (Comma, delimiter) => delimiter == Some(b';') && !self.has_points,
            (Point, _) if self.has_commas => false,
            (Point, None) => true,
            // A program that writes three decimals writes them in every row, so `980` beside `1.250` tells of thousands.
            (Point, Some(delimiter)) => !has_bare_integers && (delimiter != b';' || self.has_points),
        }
    }
}

/// A number with a point as its decimal mark, and no mark for thousands. A text that is no number stays as it is.
pub(crate) struct Numeral<'t> {
    pub plain: Cow<'t, str>,
    /// Its mark was taken to be decimal, and may yet turn out to mark thousands.
    pub is_doubtful: bool,
}

/// What a column's numbers have shown so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notation {
    stated: Option<DecimalMark>,
    /// For each mark, whether some number shows it to be the decimal one.
    is_shown: [bool; 2],
    /// For each mark, the first number in which it may be either, with its row.
    doubtful: [Option<(usize, String)>; 2],
    /// Some number has a point or a comma that can only mark thousands.
    has_thousands: bool,
    has_bare_integers: bool,
}

impl Notation {
    pub fn new(stated: Option<DecimalMark>) -> Self {
        Self { stated, ..Self::default() }
    }

    /// # Errors
    /// If the number does not have the mark that was stated.
    #[inline]
    pub fn read<'t>(&mut self, text: &'t str, row: usize) -> Result<Numeral<'t>> {
        let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match &unsigned[whole..] {
            [] => self.has_bare_integers |= whole > 0,
            [b'.', fraction @ ..]
                if self.stated != Some(Comma) && fraction.iter().all(u8::is_ascii_digit) =>
            {
                let may_group = fraction.len() == 3 && (1..=3).contains(&whole) && unsigned[0] != b'0';
                if may_group && self.stated.is_none() {
                    self.doubtful[Point as usize].get_or_insert_with(|| (row, text.into()));
                    return Ok(Numeral { plain: text.into(), is_doubtful: true });
                }
                self.is_shown[Point as usize] |= !may_group && !fraction.is_empty();
            }
            _ => return self.read_marked(text, row),
        }
        Ok(Numeral { plain: text.into(), is_doubtful: false })
    }

    fn read_marked<'t>(&mut self, text: &'t str, row: usize) -> Result<Numeral<'t>> {
        let tidy = String::from_iter(text.chars().filter_map(plain_form));
        let sure = |plain: String| Ok(Numeral { plain: plain.into(), is_doubtful: false });
        let (mark, plain, is_doubtful) = match (with_mark(&tidy, Point), with_mark(&tidy, Comma), self.stated)
        {
            (None, None, _) => return Ok(Numeral { plain: text.into(), is_doubtful: false }),
            (Some(plain), _, Some(Point)) | (_, Some(plain), Some(Comma)) => return sure(plain),
            (.., Some(mark)) => {
                let (text, sign) = (shortened(text), mark.sign());
                let error =
                    Error::new(format_args!("`{text}` is not a number with `{sign}` as its decimal mark"));
                return Err(error.help("correct the number, or the `decimal_mark` in the rules"));
            }
            (Some(plain), Some(other), None) if plain == other => return sure(plain),
            (Some(plain), Some(_), None) if tidy.contains('.') => (Point, plain, true),
            (Some(_), Some(plain), None) => (Comma, plain, true),
            (Some(plain), None, None) => (Point, plain, false),
            (None, Some(plain), None) => (Comma, plain, false),
        };
        if is_doubtful {
            self.doubtful[mark as usize].get_or_insert_with(|| (row, text.into()));
        } else {
            self.is_shown[mark as usize] = true;
            self.has_thousands |= tidy.contains(mark.other().sign());
        }
        Ok(Numeral { plain: plain.into(), is_doubtful })
    }

    /// The column's decimal mark, if some number left it in doubt.
    ///
    /// # Errors
    /// With the row of the first number that may still be read in two ways.
    pub fn settle(&self, habit: Habit) -> Result<Option<DecimalMark>, (usize, Error)> {
        let mut settled = None;
        for mark in [Point, Comma] {
            let Some((row, number)) = &self.doubtful[mark as usize] else { continue };
            settled = match (self.is_shown[mark as usize], self.is_shown[mark.other() as usize]) {
                (true, false) => Some(mark),
                // One stray `2,5` among decimal points must not make thousands of them all.
                (false, true) if self.has_thousands => Some(mark.other()),
                (false, false) if settled.is_none() && habit.presumes(mark, self.has_bare_integers) => {
                    Some(mark)
                }
                _ => return Err((*row, ambiguous(number, mark))),
            };
        }
        Ok(settled)
    }

    /// Whether some number was misread, given the mark that has been settled.
    pub fn has_misread(&self, mark: DecimalMark) -> bool {
        self.doubtful[mark.other() as usize].is_some()
    }
}

fn ambiguous(number: &str, mark: DecimalMark) -> Error {
    let (own, other) = (mark.sign(), mark.other().sign());
    Error::new(format_args!("`{number}` may be a decimal or be in thousands")).help(format_args!(
        "give this column `decimal_mark: \"{own}\"` in the rules if it is a decimal, or `decimal_mark: \"{other}\"` if it is {}",
        number.replace(own, "")
    ))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The plain form of a number, if it is one with this decimal mark.
fn with_mark(text: &str, mark: DecimalMark) -> Option<String> {
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (sign, unsigned) = mantissa.split_at(usize::from(mantissa.starts_with(['-', '+'])));
    let (whole, fraction) = unsigned.split_once(mark.sign()).unwrap_or((unsigned, ""));
    let mut plain = String::from(sign);
    match whole.chars().find(|c| !c.is_ascii_digit()) {
        None => plain += whole,
        Some(gap) if [mark.other().sign(), ' ', '\'', '’'].contains(&gap) && exponent.is_empty() => {
            let groups = Vec::from_iter(whole.split(gap));
            let [first, middle @ .., last] = &groups[..] else { return None };
            // India has groups of two before the last.
            let is_grouped = (1..=3).contains(&first.len())
                && last.len() == 3
                && [2, 3]
                    .into_iter()
                    .any(|size| middle.iter().all(|it| it.len() == size) && first.len() <= size);
            (is_grouped && !first.starts_with('0') && groups.iter().all(|it| is_digits(it))).then_some(())?;
            plain.extend(groups);
        }
        Some(_) => return None,
    }
    if !fraction.is_empty() {
        plain.extend([".", Some(fraction).filter(|it| is_digits(it))?]);
    }
    plain += exponent;
    plain.parse::<f64>().is_ok().then_some(plain)
}
