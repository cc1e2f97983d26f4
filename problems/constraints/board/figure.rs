//! A board as a picture.

use std::collections::BTreeMap;

use engine::{Anchor, Figure};

use super::layout::{Layer, Place};
use super::{Board, Mark, Square, joins};

const INK: u32 = 0x1f2328;
/// What the solver writes.
const PEN: u32 = 0x1a56c4;
/// What the solver tints.
const WASH: u32 = 0xa9c4f0;
const PAPER: u32 = 0xffffff;
const RULE: u32 = 0xb4bac2;
const SHADE: u32 = 0x9aa5b4;
const BLOCK: u32 = 0xd0d5dc;

const CELL_PIXELS: f64 = 44.0;
/// A letter's width for each unit of its height.
const LETTER: f64 = 0.6;
/// The most of a cell's width that its word takes, so that the words of neighbours stay apart.
const WORD_WIDTH: f64 = 0.72;
const LABEL: f64 = 0.42;
const NOTE: f64 = 0.34;
const CORNER: f64 = 0.27;
/// How far a cage's outline lies inside its cells.
const INSET: f64 = 0.08;

type Point = (f64, f64);

fn letters(text: &str) -> f64 {
    text.chars().count() as f64 * LETTER
}

impl Board<'_> {
    /// `notes` stand below it. One that is the name of a constraint is marked when a step uses that.
    /// `numbering` has the number of the first row and column, and the step from one row's to the next one's.
    pub fn figure(&self, title: &str, notes: &[String], numbering: Option<(usize, usize)>) -> Figure {
        let longest = Place::MARGINS.map(|place| {
            let own = self.marks.iter().filter(|it| it.layer.place == place);
            let width =
                |it: &Mark| it.value.map_or(0.0, |value| LABEL * letters(&self.word(it.layer, value)));
            own.map(width).reduce(f64::max)
        });
        let in_cells = self.marks.iter().filter(|it| it.layer.place == Place::Cell && !it.layer.is_shading());
        let words = in_cells.flat_map(|it| {
            let values = it.decider.iter().flat_map(|decider| &decider.1).chain(&it.value);
            values.map(|&value| letters(&self.word(it.layer, value)))
        });
        let longest_in_cell = words.fold(LETTER, f64::max);
        let mut figure =
            Painter { board: self, longest, longest_in_cell, corners: BTreeMap::new() }.paint(title, notes);
        let rows = if self.rows > 1 { self.rows } else { 0 };
        if let Some((first, stride)) = numbering {
            figure.indexes((0..rows).map(|row| first + row * stride), first..first + self.columns);
        }
        figure
    }
}

struct Painter<'p> {
    board: &'p Board<'p>,
    /// For each margin, the width of the longest word that may stand in it.
    longest: [Option<f64>; 4],
    /// The width of the longest word in a cell, so that all of them get one size.
    longest_in_cell: f64,
    /// The width of what each cell already has in its corner.
    corners: BTreeMap<Square, f64>,
}

impl Painter<'_> {
    fn paint(mut self, title: &str, notes: &[String]) -> Figure {
        let board = self.board;
        let (mut figure, (right, bottom)) =
            (Figure::new(title, board.columns, board.rows), self.far_corner());
        let mut margins = Place::MARGINS.map(|it| self.margin(it));
        for (line, note) in notes.iter().enumerate() {
            let (corner, width) =
                ((-margins[3], bottom + margins[2] + 0.3 + 0.5 * line as f64), NOTE * letters(note));
            figure.anchored_text((corner.0 + 0.1, corner.1 + 0.25), Anchor::Start, NOTE, INK, note);
            figure.constraint_spot(note, corner, (width + 0.2, 0.5));
            margins[1] = margins[1].max(corner.0 + width + 0.2 - right);
        }
        margins[2] += if notes.is_empty() { 0.0 } else { 0.3 + 0.5 * notes.len() as f64 };
        figure.scale(self.pixels()).margins(margins);

        let is_under = |it: &&Mark| {
            it.layer.is_shading()
                || it.layer.place.is_tint()
                || matches!(it.layer.place, Place::Block | Place::Link)
        };
        board.marks.iter().filter(is_under).for_each(|mark| self.show(mark, &mut figure));
        self.rule(&mut figure);
        board.marks.iter().filter(|it| !is_under(it)).for_each(|mark| self.show(mark, &mut figure));
        figure
    }

    /// Of a cell.
    fn pixels(&self) -> f64 {
        CELL_PIXELS * (self.longest_in_cell / (3.0 * LETTER)).clamp(1.0, 1.25)
    }

    fn far_corner(&self) -> Point {
        (self.board.columns as f64, self.board.rows as f64)
    }

    fn longest(&self, place: Place) -> Option<f64> {
        self.longest[Place::MARGINS.iter().position(|&it| it == place)?]
    }

    fn margin(&self, place: Place) -> f64 {
        self.longest(place).map_or(0.15, |width| (width + 0.35).max(0.9))
    }

    /// Draws the lines of the blank puzzle.
    fn rule(&self, figure: &mut Figure) {
        let (right, bottom) = self.far_corner();
        let (xs, ys) =
            ((0..=self.board.columns).map(|it| it as f64), (0..=self.board.rows).map(|it| it as f64));
        if self.board.has(&[Place::Across, Place::Down]) {
            xs.clone().for_each(|x| ys.clone().for_each(|y| _ = figure.disc((x, y), 0.055, INK)));
        }
        if self.board.is_ruled {
            xs.for_each(|x| _ = figure.line([(x, 0.0), (x, bottom)], 1.0, RULE));
            ys.for_each(|y| _ = figure.line([(0.0, y), (right, y)], 1.0, RULE));
            figure.line([(0.0, 0.0), (right, 0.0), (right, bottom), (0.0, bottom), (0.0, 0.0)], 2.5, INK);
        }
        for (cell, (down, right)) in Board::borders(&self.board.cages) {
            let ends = [(right, down), (-right, -down)].map(|along| {
                let goes_on = joins(&self.board.cages, cell, along);
                let turns_out = goes_on && joins(&self.board.cages, cell, (along.0 + down, along.1 + right));
                let reach = 0.5
                    + if turns_out {
                        INSET
                    } else if goes_on {
                        0.0
                    } else {
                        -INSET
                    };
                side(cell, (down, right), 0.5 - INSET, along, reach)
            });
            figure.dashes(ends, INK);
        }
        let fence = |color, figure: &mut Figure| {
            for (cell, (down, right)) in Board::borders(&self.board.regions).filter(|it| it.1 > (0, 0)) {
                let ends =
                    [(right, down), (-right, -down)].map(|along| side(cell, (down, right), 0.5, along, 0.5));
                figure.line(ends, 2.5, color);
            }
        };
        if self.board.has_found_regions {
            _ = figure.when_solved(|it| fence(PEN, it))
        } else {
            fence(INK, figure)
        }
    }

    /// Draws a mark for each value that it may come to have.
    fn show(&mut self, mark: &Mark, figure: &mut Figure) {
        let (layer, (corner, size)) = (mark.layer, self.area(mark));
        let is_seen = !self.board.is_covered(mark) || layer.is_shading();
        match (&mark.decider, mark.value) {
            (Some((slot, values)), _) => {
                let variable = self.board.scope.owner(*slot);
                let is_itself = |(code, &value)| variable.value(code).int() == value;
                let is_plain = layer.place == Place::Cell && layer.expr.ty.scalar == variable.ty.scalar;
                match is_seen && is_plain && values.len() > 2 && (0..).zip(values).all(is_itself) {
                    true if self.board.cages.is_empty() => figure.pencil_spot(*slot, corner, size),
                    true => figure.pencil_spot(*slot, (corner.0 + 0.12, corner.1 + 0.24), (0.76, 0.68)),
                    false => figure.spot(*slot, corner, size),
                };
                let mut states = BTreeMap::<_, Vec<_>>::new();
                values
                    .iter()
                    .enumerate()
                    .for_each(|(state, &value)| states.entry(value).or_default().push(state));
                for (value, states) in states.into_iter().filter(|_| is_seen) {
                    figure.when(*slot, states, |it| self.draw(mark, value, it));
                }
            }
            (None, Some(value)) if layer.is_printed() => {
                self.draw(mark, value, figure);
                mark.name.iter().for_each(|name| _ = figure.constraint_spot(name, corner, size));
                if layer.place == Place::Corner {
                    *self.corners.entry(mark.at).or_default() +=
                        CORNER * letters(&self.board.word(layer, value)) + 0.04;
                }
            }
            (None, None) if layer.place == Place::Circle => _ = ring(mark.at, INK, figure),
            (None, Some(value)) if is_seen => _ = figure.when_solved(|it| self.draw(mark, value, it)),
            _ => {}
        }
    }

    /// The corner and the size of the rectangle around a mark.
    fn area(&self, &Mark { layer, at, to, .. }: &Mark) -> (Point, Point) {
        let ((x, y), (right, bottom)) = ((at.1 as f64, at.0 as f64), self.far_corner());
        let depth = || self.margin(layer.place);
        match layer.place {
            Place::Cell
            | Place::Circle
            | Place::Block
            | Place::Line
            | Place::Arrow
            | Place::Shade
            | Place::Disc => ((x, y), (1.0, 1.0)),
            Place::Corner => ((x + self.corners.get(&at).unwrap_or(&0.0), y), (0.45, 0.34)),
            Place::SumRight => ((x + 0.46, y + 0.06), (0.5, 0.5)),
            Place::SumDown => ((x + 0.04, y + 0.46), (0.5, 0.5)),
            Place::Top => ((x, -depth()), (1.0, depth())),
            Place::Bottom => ((x, bottom), (1.0, depth())),
            Place::Left => ((-depth(), y), (depth(), 1.0)),
            Place::Right => ((right, y), (depth(), 1.0)),
            Place::Across => ((x, y - 0.12), (1.0, 0.24)),
            Place::Down => ((x - 0.12, y), (0.24, 1.0)),
            Place::Beside => ((x + 0.82, y + 0.3), (0.36, 0.4)),
            Place::Below => ((x + 0.3, y + 0.82), (0.4, 0.36)),
            Place::Link => {
                let corner = (at.1.min(to.1) as f64 + 0.35, at.0.min(to.0) as f64 + 0.35);
                (corner, (at.1.abs_diff(to.1) as f64 + 0.3, at.0.abs_diff(to.0) as f64 + 0.3))
            }
        }
    }

    fn tint<'f>(
        &self,
        &Mark { layer, at, path, .. }: &Mark,
        value: i64,
        figure: &'f mut Figure,
    ) -> &'f mut Figure {
        let usual = match layer.place {
            _ if !layer.is_printed() => WASH,
            Place::Arrow => SHADE,
            _ => BLOCK,
        };
        match (layer.place, layer.tint.color(value, usual)) {
            (_, None) => {}
            (Place::Line, Some(color)) => layer.tint.line(path, (color, self.pixels()), figure),
            (Place::Arrow, Some(color)) => layer.tint.arrow(path, (color, self.pixels()), figure),
            (Place::Shade, Some(color)) => layer.tint.shade(at, color, figure),
            (_, Some(color)) => layer.tint.disc(at, color, figure),
        }
        figure
    }

    fn draw(&self, mark @ &Mark { layer, at, to, .. }: &Mark, value: i64, figure: &mut Figure) {
        let ((corner, size), word) = (self.area(mark), &self.board.word(layer, value));
        let middle = (corner.0 + size.0 / 2.0, corner.1 + size.1 / 2.0);
        let ((x, y), color) = ((at.1 as f64, at.0 as f64), if layer.is_printed() { INK } else { PEN });
        let fitted = |most: f64| most.min(0.9 * size.0 / letters(word));
        match layer.place {
            Place::Line | Place::Arrow | Place::Shade | Place::Disc => self.tint(mark, value, figure),
            Place::Block if value == 0 => figure,
            Place::Block => figure.rectangle(corner, size, BLOCK),
            Place::Cell if layer.is_shading() && value == 0 && self.board.taken.contains(&at) => figure,
            Place::Cell if layer.is_shading() && value == 0 => figure.disc(middle, 0.04, SHADE),
            Place::Cell if layer.is_shading() => figure.rectangle(corner, size, SHADE),
            Place::Across => strokes(layer, [(x, y), (x + 1.0, y)], value, figure),
            Place::Down => strokes(layer, [(x, y), (x, y + 1.0)], value, figure),
            Place::Link if value < 1 => figure,
            Place::Link => {
                strokes(layer, [at, to].map(|it| (it.1 as f64 + 0.5, it.0 as f64 + 0.5)), value, figure)
            }
            _ if word.is_empty() => figure,
            Place::Cell => figure.text(middle, (WORD_WIDTH / self.longest_in_cell).min(0.58), color, word),
            Place::Circle => ring(at, color, figure).text(middle, fitted(0.48), color, word),
            Place::Corner => figure
                .rectangle((corner.0 + 0.04, y + 0.04), (CORNER * letters(word) + 0.06, 0.26), PAPER)
                .anchored_text((corner.0 + 0.07, y + 0.18), Anchor::Start, CORNER, color, word),
            Place::SumRight | Place::SumDown => {
                figure.line([(x, y), (x + 1.0, y + 1.0)], 1.0, INK).text(middle, fitted(0.34), color, word)
            }
            Place::Beside | Place::Below => {
                figure.disc(middle, 0.19, PAPER).text(middle, fitted(0.46), color, word)
            }
            Place::Left => figure.anchored_text((-0.25, middle.1), Anchor::End, LABEL, color, word),
            Place::Right => {
                figure.anchored_text((corner.0 + 0.25, middle.1), Anchor::Start, LABEL, color, word)
            }
            Place::Top | Place::Bottom if self.longest(layer.place) < Some(0.9) => {
                figure.text(middle, LABEL, color, word)
            }
            Place::Top | Place::Bottom => {
                figure.anchored_text((middle.0, corner.1 + size.1 - 0.2), Anchor::Foot, LABEL, color, word)
            }
        };
    }
}

fn ring((row, column): Square, color: u32, figure: &mut Figure) -> &mut Figure {
    let middle = (column as f64 + 0.5, row as f64 + 0.5);
    figure.disc(middle, 0.42, color).disc(middle, 0.38, PAPER)
}

/// The point that lies `depth` one way and `reach` another from a cell's middle. A way is down and to the right.
fn side(cell: Square, way: (isize, isize), depth: f64, along: (isize, isize), reach: f64) -> Point {
    let coordinate =
        |line: usize, way: isize, along: isize| line as f64 + 0.5 + depth * way as f64 + reach * along as f64;
    (coordinate(cell.1, way.1, along.1), coordinate(cell.0, way.0, along.0))
}

/// Draws so many parallel lines, up to four, or a faint cross for none.
fn strokes<'f>(
    layer: &Layer,
    ends @ [from, to]: [Point; 2],
    count: i64,
    figure: &'f mut Figure,
) -> &'f mut Figure {
    let (count, color) = (count.clamp(0, 4), if layer.is_printed() { INK } else { PEN });
    let length = (to.0 - from.0).hypot(to.1 - from.1).max(1.0);
    for line in 0..count {
        let shift = 0.08 * (2 * line + 1 - count) as f64 / length;
        let shifted = ends.map(|(x, y)| (x + shift * (to.1 - from.1), y - shift * (to.0 - from.0)));
        figure.line(shifted, if layer.place == Place::Link { 2.0 } else { 3.5 }, color);
    }
    if count == 0 && !layer.is_printed() {
        figure.text(((from.0 + to.0) / 2.0, (from.1 + to.1) / 2.0), 0.3, RULE, "×");
    }
    figure
}
