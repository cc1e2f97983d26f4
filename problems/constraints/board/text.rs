//! A board in a terminal.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Place;
use super::{Board, Mark, Square};

/// What stands where. Margins are at 0 and at the far end, lines at odd places, and cells at even ones.
#[derive(Default)]
struct Lattice(BTreeMap<Square, String>);

fn middle((row, column): Square) -> Square {
    (2 * row + 2, 2 * column + 2)
}

impl Lattice {
    fn put(&mut self, at: Square, text: &str) {
        self.0.insert(at, text.into());
    }

    fn get(&self, at: Square) -> &str {
        self.0.get(&at).map_or("", String::as_str)
    }

    /// Rows and columns with nothing in them are left out.
    fn lines(&self) -> Vec<String> {
        let mut widths = BTreeMap::new();
        for (&(_, x), text) in self.0.iter().filter(|it| !it.1.is_empty()) {
            let width: &mut usize = widths.entry(x).or_default();
            *width = text.chars().count().max(*width);
        }
        let line = |y| {
            let (mut line, mut before) = (String::new(), None);
            for (&x, &width) in &widths {
                let text = self.get((y, x));
                match (before.replace(text), text) {
                    (None, _) => {}
                    (Some(stroke @ ("-" | "=")), "-" | "=" | "+") | (Some("+"), stroke @ "-") => {
                        line += stroke
                    }
                    _ => line += " ",
                }
                line +=
                    &if matches!(text, "-" | "=") { text.repeat(width) } else { format!("{text:>width$}") };
            }
            line.trim_end().into()
        };
        let rows = BTreeSet::from_iter(self.0.iter().filter(|it| !it.1.is_empty()).map(|it| it.0.0));
        rows.into_iter().map(line).collect()
    }
}

impl Board<'_> {
    /// A value that is not known is `?`. Cages are left out.
    pub fn text(&self) -> String {
        let mut lattice = Lattice::default();
        let is_dotted = self.has(&[Place::Across, Place::Down]);
        for cell in (0..self.rows).flat_map(|row| (0..self.columns).map(move |column| (row, column))) {
            lattice.put(middle(cell), if self.is_ruled { "." } else { " " });
        }
        for (row, column) in (0..=self.rows).flat_map(|row| (0..=self.columns).map(move |it| (row, it))) {
            lattice.put((2 * row + 1, 2 * column + 1), if is_dotted { "+" } else { "" });
        }
        self.fence(&mut lattice);
        let mut marks =
            Vec::from_iter(self.marks.iter().filter(|it| !self.is_covered(it) || it.layer.is_shading()));
        marks.sort_by_key(|it| {
            (it.layer.place != Place::Link, it.layer.is_shading(), it.layer.place != Place::Block)
        });
        marks.into_iter().for_each(|mark| self.write(mark, &mut lattice));
        lattice.lines().join("\n")
    }

    fn fence(&self, lattice: &mut Lattice) {
        let sides = Vec::from_iter(Self::borders(&self.regions).map(|(cell, (down, right))| {
            let (y, x) = middle(cell);
            (y.saturating_add_signed(down), x.saturating_add_signed(right))
        }));
        let (mut level, mut upright) = (BTreeSet::new(), BTreeSet::new());
        for (y, x) in sides {
            lattice.put((y, x), if y % 2 == 1 { "-" } else { "|" });
            if y % 2 == 1 {
                level.extend([(y, x - 1), (y, x + 1)])
            } else {
                upright.extend([(y - 1, x), (y + 1, x)])
            }
        }
        // A line that only passes through a corner needs no room of its own there.
        let (rows, columns) = (
            BTreeSet::from_iter(level.iter().map(|it| it.0)),
            BTreeSet::from_iter(upright.iter().map(|it| it.1)),
        );
        for &corner in level.union(&upright).filter(|it| rows.contains(&it.0) && columns.contains(&it.1)) {
            let sign = if !upright.contains(&corner) {
                "-"
            } else if level.contains(&corner) {
                "+"
            } else {
                "|"
            };
            lattice.put(corner, sign);
        }
    }

    fn write(&self, &Mark { layer, at, to, value, .. }: &Mark, lattice: &mut Lattice) {
        if value.is_none() && layer.is_printed() {
            if layer.place == Place::Circle {
                lattice.put(middle(at), "o");
            }
            return;
        }
        let ((y, x), word) = (middle(at), value.map_or_else(|| "?".into(), |it| self.word(layer, it)));
        let stroke = |signs: [&'static str; 2]| {
            value.map_or("?", |it| if it < 1 { " " } else { signs[usize::from(it > 1)] })
        };
        let sums =
            lattice.get((y, x)).split_once('\\').map(|(down, right)| (down.to_owned(), right.to_owned()));
        let (down, right) = sums.unwrap_or_default();
        match layer.place {
            Place::Corner | Place::Line | Place::Arrow => {}
            // A printed tint is no answer, and would hide one.
            Place::Shade | Place::Disc
                if value == Some(0) || word.is_empty() || layer.is_printed() && layer.words.is_empty() => {}
            Place::Shade | Place::Disc => lattice.put((y, x), &word),
            Place::Block if value == Some(0) => {}
            Place::Cell if word.is_empty() || value == Some(0) && layer.is_shading() => {}
            Place::Cell | Place::Circle | Place::Block => lattice.put((y, x), &word),
            Place::SumRight => lattice.put((y, x), &format!("{down}\\{word}")),
            Place::SumDown => lattice.put((y, x), &format!("{word}\\{right}")),
            Place::Top => lattice.put((0, x), &word),
            Place::Bottom => lattice.put((2 * self.rows + 2, x), &word),
            Place::Left => lattice.put((y, 0), &word),
            Place::Right => lattice.put((y, 2 * self.columns + 2), &word),
            Place::Across => lattice.put((y - 1, x), stroke(["-", "="])),
            Place::Down => lattice.put((y, x - 1), stroke(["|", "‖"])),
            Place::Beside => lattice.put((y, x + 1), &word),
            Place::Below => lattice.put((y + 1, x), &word),
            Place::Link if value.is_some_and(|it| it < 1) => {}
            Place::Link => {
                let (from, to) = (middle(at.min(to)), middle(at.max(to)));
                if from.0 == to.0 {
                    (from.1 + 1..to.1).for_each(|x| lattice.put((y, x), stroke(["-", "="])));
                } else if from.1 == to.1 {
                    (from.0 + 1..to.0).for_each(|y| lattice.put((y, x), stroke(["|", "‖"])));
                }
            }
        }
    }
}
