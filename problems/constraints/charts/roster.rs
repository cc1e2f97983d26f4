//! An array that goes by names, as a table with its headings.

use std::collections::BTreeSet;

use engine::lang::{Axis, Datum, Scalar, Scope, Type};
use engine::{Anchor, Figure};

use super::ink::{FAINT, FILLS, INK, LETTER, MOST_MARKS, RULE, widest};

/// For people, a wider table is cut into blocks of columns.
const LONGEST_LINE: usize = 100;
const ROW: f64 = 22.0;

pub struct Roster<'a> {
    scalar: &'a Scalar,
    /// Each by all of its indexes but the last.
    rows: Vec<String>,
    /// An array of one index has one column, without a heading.
    columns: Vec<String>,
    /// The day of the week of the first column, from 0 for Monday, if the columns are dates.
    first_weekday: Option<usize>,
    /// Row by row.
    cells: Vec<(i64, String)>,
}

impl<'a> Roster<'a> {
    /// `None` unless the array goes by names, is rectangular and has some value.
    pub fn of(scope: &Scope, ty: &'a Type, value: &Datum) -> Option<Self> {
        if !ty.has_named_axis() || ty.is_ragged() || ty.cells() == 0 {
            return None;
        }
        let labels = |level: usize| {
            (0..ty.lengths[level]).map(move |at| engine::printable(&ty.axes[level].label(at)).into_owned())
        };
        let depth = (ty.lengths.len() - 1).max(1);
        let rows = (1..depth).fold(Vec::from_iter(labels(0)), |outer, level| {
            outer.iter().flat_map(|row| labels(level).map(move |label| format!("{row}, {label}"))).collect()
        });
        let columns = if depth < ty.lengths.len() { labels(depth).collect() } else { vec![String::new()] };
        // Day 0 was a Thursday.
        let first_weekday = match ty.axes.get(depth) {
            Some(&Axis::Dates(first)) => Some((first.rem_euclid(7) + 3) as usize % 7),
            _ => None,
        };
        let cell = |value: &Datum| match &ty.scalar {
            Scalar::Bool => (value.int(), if value.int() == 0 { "." } else { "#" }.into()),
            scalar => (value.int(), engine::printable(&scope.show(scalar, value)).into_owned()),
        };
        Some(Self {
            scalar: &ty.scalar,
            rows,
            columns,
            first_weekday,
            cells: value.scalars().iter().map(cell).collect(),
        })
    }

    /// Its lines, with the columns aligned.
    pub fn lines(&self, is_for_people: bool) -> Vec<String> {
        let (letters, count) = (|text: &String| text.chars().count(), self.columns.len());
        let margin = self.rows.iter().map(letters).max().unwrap_or(0);
        let width = self.cells.iter().map(|it| &it.1).chain(&self.columns).map(letters).max().unwrap_or(0);
        let block = match (LONGEST_LINE.saturating_sub(margin) / (width + 1)).max(1) {
            fitting if !is_for_people || count <= fitting => count,
            fitting if self.first_weekday.is_some() => (fitting / 7).max(1) * 7,
            fitting => fitting,
        };
        let line = |label: &str, words: &mut dyn Iterator<Item = &String>| {
            let padded = words.map(|word| match self.scalar {
                Scalar::Int | Scalar::Decimal(_) => format!(" {word:>width$}"),
                _ => format!(" {word:width$}"),
            });
            format!("{label:margin$} {}", String::from_iter(padded)).trim_end().to_owned()
        };
        let mut lines = Vec::new();
        for first in (0..count).step_by(block) {
            let part = first..count.min(first + block);
            lines.extend((first > 0).then(String::new));
            lines.extend(Some(line("", &mut self.columns[part.clone()].iter())).filter(|it| !it.is_empty()));
            let rows = self.rows.iter().zip(self.cells.chunks(count));
            lines.extend(
                rows.map(|(label, cells)| line(label, &mut cells[part.clone()].iter().map(|it| &it.1))),
            );
        }
        lines
    }

    /// `None` if it is too large to draw.
    pub fn figure(&self, title: &str) -> Option<Figure> {
        let (count, is_bool) = (self.columns.len(), *self.scalar == Scalar::Bool);
        if self.cells.len() > MOST_MARKS {
            return None;
        }
        let side = (widest(self.cells.iter().map(|it| &it.1)) + 6.0).max(ROW).ceil();
        let (right, bottom) = (side * count as f64, ROW * self.rows.len() as f64);
        let mut figure = Figure::new(title, right as usize, bottom as usize);
        let values = Vec::from_iter(BTreeSet::from_iter(self.cells.iter().map(|it| it.0)));
        for (at, (value, word)) in self.cells.iter().enumerate() {
            let (x, y) = (side * (at % count) as f64, ROW * (at / count) as f64);
            let fill = match self.scalar {
                Scalar::Bool => (*value != 0).then_some(0x3b73b9),
                Scalar::Symbol(_) | Scalar::Row(_) => {
                    values.binary_search(value).ok().map(|at| FILLS[at % FILLS.len()])
                }
                _ => None,
            };
            fill.inspect(|&fill| _ = figure.rectangle((x, y), (side, ROW), fill));
            if !is_bool {
                figure.text((x + side / 2.0, y + ROW / 2.0), LETTER, INK, word);
            }
        }
        for row in 0..=self.rows.len() {
            figure.line([(0.0, ROW * row as f64), (right, ROW * row as f64)], 1.0, RULE);
        }
        for (row, label) in self.rows.iter().enumerate() {
            figure.anchored_text((-6.0, ROW * (row as f64 + 0.5)), Anchor::End, LETTER, INK, label);
        }
        for column in 0..=count {
            let begins_week = self.first_weekday.is_some_and(|first| (first + column) % 7 == 0);
            figure.line(
                [(side * column as f64, 0.0), (side * column as f64, bottom)],
                1.0,
                if begins_week { FAINT } else { RULE },
            );
        }
        let top = self.headings(side, &mut figure);
        figure.scale(1.0).margins([top, 3.0 * LETTER, 2.0, widest(&self.rows) + LETTER]);
        Some(figure)
    }

    /// Draws them over columns of this width, and tells the room that they take.
    fn headings(&self, side: f64, figure: &mut Figure) -> f64 {
        let (longest, line) = (widest(&self.columns), LETTER + 3.0);
        for (column, label) in self.columns.iter().enumerate() {
            let x = side * (column as f64 + 0.5);
            match self.first_weekday.zip(label.rsplit_once('-')) {
                Some((first, (month, day))) => {
                    let weekday = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"][(first + column) % 7];
                    figure.text((x, -0.6 * line), LETTER, INK, day).text(
                        (x, -1.6 * line),
                        LETTER,
                        FAINT,
                        weekday,
                    );
                    let is_soon_over = self.columns.get(column + 2).is_some_and(|it| !it.starts_with(month));
                    if day == "01" || column == 0 && !is_soon_over {
                        figure.anchored_text(
                            (x - side / 2.0, -2.6 * line),
                            Anchor::Start,
                            LETTER,
                            INK,
                            month,
                        );
                    }
                }
                None if longest <= side => _ = figure.text((x, -0.6 * line), LETTER, INK, label),
                None => _ = figure.anchored_text((x, -4.0), Anchor::Foot, LETTER, INK, label),
            }
        }
        match self.first_weekday {
            Some(_) => 3.2 * line,
            None if longest <= side => longest.min(1.2 * line) + 2.0,
            None => longest + LETTER,
        }
    }
}
