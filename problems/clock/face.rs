//! The display: 28 segments, what each time lights, and which times fit what was seen.

use engine::{Input, Result};

pub const MINUTES: usize = 24 * 60;
pub const MARKS: usize = 28;
pub const PLACES: [&str; 4] = ["first", "second", "third", "last"];

/// The segments in the order in which a look lists them: row by row, across all four digits.
const ROWS: [&str; 5] = ["a", "fb", "g", "ec", "d"];
/// The marks that are horizontal segments: rows `a`, `g` and `d`.
const HORIZONTAL: u32 = 0x0f00_f00f;

/// The digit (from 0) and the segment letter of each mark.
pub fn segments() -> impl Iterator<Item = (usize, char)> {
    ROWS.into_iter()
        .flat_map(|row| (0..4).flat_map(move |digit| row.chars().map(move |letter| (digit, letter))))
}

/// What one look saw, a bit for each mark. A segment in neither set was hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face {
    pub lit: u32,
    pub dark: u32,
}

impl Face {
    #[inline]
    pub fn read(input: &mut Input) -> Result<Self> {
        let [across, upright, dark, _] =
            input.marks("a look", MARKS, *b"-|.?", [HORIZONTAL, !HORIZONTAL, !0, !0])?;
        Ok(Self { lit: across | upright, dark })
    }

    pub fn mark(self, index: usize) -> char {
        match (self.lit >> index & 1, self.dark >> index & 1, HORIZONTAL >> index & 1) {
            (1, _, 1) => '-',
            (1, ..) => '|',
            (_, 1, _) => '.',
            _ => '?',
        }
    }

    /// The marks at which this look contradicts a display that lights these segments.
    pub fn clashes(self, shown: u32) -> u32 {
        self.lit & !shown | self.dark & shown
    }

    /// The five lines of the native format.
    pub fn lines(self) -> [String; 5] {
        let mut marks = (0..MARKS).map(|index| self.mark(index).to_string());
        ROWS.map(|row| {
            let marks: Vec<_> = marks.by_ref().take(4 * row.len()).collect();
            if row.len() == 1 { format!(" {}", marks.join("   ")) } else { marks.join(" ") }
        })
    }
}

/// The hours and the minutes that fit, a bit each. The times that fit are their product.
#[derive(Clone, Copy)]
pub struct Fit {
    pub hours: u64,
    pub minutes: u64,
}

impl Fit {
    const ALL: Self = Self { hours: !0, minutes: !0 };

    fn and(self, other: Self) -> Self {
        Self { hours: self.hours & other.hours, minutes: self.minutes & other.minutes }
    }
}

pub struct Display {
    hours: [u32; 24],
    minutes: [u32; 60],
    /// What fits each pattern of seven marks: four tables for lit marks, then four for dark ones.
    tables: Box<[[Fit; 128]; 8]>,
}

impl Display {
    pub fn new(glyphs: &[String], leading_zero: bool) -> Self {
        let lights = |place: usize, digit: usize| {
            let lit = segments()
                .enumerate()
                .filter(|&(_, (at, letter))| at == place && glyphs[digit].contains(letter));
            lit.fold(0u32, |marks, (index, _)| marks | 1 << index)
        };
        let tens = |hour: usize| if hour < 10 && !leading_zero { 0 } else { lights(0, hour / 10) };
        let hours = std::array::from_fn(|hour| tens(hour) | lights(1, hour % 10));
        let minutes = std::array::from_fn(|minute| lights(2, minute / 10) | lights(3, minute % 10));

        let mut tables = Box::new([[Fit::ALL; 128]; 8]);
        for (index, (place, _)) in segments().enumerate() {
            for (half, lit) in [(0, 1), (4, 0)] {
                let fitting = |faces: &[u32]| {
                    (0..faces.len()).map(|at| u64::from(faces[at] >> index & 1 == lit) << at).sum()
                };
                let fit = if place < 2 {
                    Fit { hours: fitting(&hours), ..Fit::ALL }
                } else {
                    Fit { minutes: fitting(&minutes), ..Fit::ALL }
                };
                let entries = tables[half + index / 7].iter_mut().enumerate();
                entries
                    .filter(|(marks, _)| marks >> (index % 7) & 1 == 1)
                    .for_each(|(_, entry)| *entry = entry.and(fit));
            }
        }
        Self { hours, minutes, tables }
    }

    /// The segments that a time lights.
    pub fn shows(&self, time: usize) -> u32 {
        self.hours[time / 60] | self.minutes[time % 60]
    }

    /// The digits that fit a look in each place, such as `the digits that fit are [blank] [9] : [4 5] [any]`.
    pub fn digits(&self, face: Face) -> String {
        let fitting = |place: usize| {
            let own = segments()
                .enumerate()
                .filter(|(_, (at, _))| *at == place)
                .map(|(index, _)| 1 << index)
                .sum::<u32>();
            // The minutes by which this place goes up by one, and the digits that it has.
            let (minutes, digits) = [(600, 3), (60, 10), (10, 6), (1, 10)][place];
            let shown = |digit: usize| self.shows(digit * minutes) & own;
            let fits = (0..digits).filter(|&digit| face.clashes(shown(digit)) & own == 0);
            match Vec::from_iter(fits.map(|it| if shown(it) == 0 { "blank".into() } else { it.to_string() }))
            {
                names if names.is_empty() => "none".into(),
                names if names.len() == digits => "any".into(),
                names => names.join(" "),
            }
        };
        let [first, second, third, last] = [0, 1, 2, 3].map(fitting);
        format!("the digits that fit are [{first}] [{second}] : [{third}] [{last}]")
    }

    #[inline]
    pub fn fit(&self, face: Face) -> Fit {
        let marks = u64::from(face.lit) | u64::from(face.dark) << MARKS;
        (0..8).fold(Fit::ALL, |fit, table| fit.and(self.tables[table][(marks >> (7 * table)) as usize & 127]))
    }
}

/// Appends a minute of the day, such as `9:05`.
#[inline]
pub fn write_time(time: usize, out: &mut String) {
    let digit = |value: usize| char::from(b'0' + (value % 10) as u8);
    if time >= 600 {
        out.push(digit(time / 600));
    }
    out.extend([digit(time / 60), ':', digit(time % 60 / 10), digit(time)]);
}

pub fn time_name(time: usize) -> String {
    let mut name = String::new();
    write_time(time, &mut name);
    name
}

pub fn parse_time(name: &str) -> Option<usize> {
    let (hours, minutes) = name.trim().split_once(':').filter(|(_, minutes)| minutes.len() == 2)?;
    let (hours, minutes): (usize, usize) = (hours.parse().ok()?, minutes.parse().ok()?);
    (hours < 24 && minutes < 60).then(|| hours * 60 + minutes)
}
