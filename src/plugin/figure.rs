//! Drawings as data. A plugin never writes markup, so users' text stays text in the page.

pub(crate) type Point = (f64, f64);

#[derive(Clone, Debug)]
pub(crate) enum Stroke {
    Rectangle {
        corner: Point,
        size: Point,
    },
    Disc {
        centre: Point,
        radius: f64,
    },
    Line {
        points: Vec<Point>,
        pixels: f64,
        is_dashed: bool,
    },
    Text {
        at: Point,
        anchor: Anchor,
        size: f64,
        text: String,
    },
    /// Text whose letters are each one cell wide.
    Typed {
        at: Point,
        text: String,
    },
}

/// Which part of a text stands at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// Its middle.
    Middle,
    /// Its beginning.
    Start,
    /// Its end.
    End,
    /// Its beginning, and it reads upward.
    Foot,
}

/// When a stroke is seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Showing {
    Always,
    InSolution,
    Among { variable: usize, states: Vec<usize> },
}

#[derive(Clone, Debug)]
pub(crate) struct Ink {
    pub stroke: Stroke,
    pub color: u32,
    pub showing: Showing,
}

/// What stands in some part of a picture.
#[derive(Clone, Debug)]
pub(crate) enum Occupant {
    Variable { number: usize, has_marks: bool },
    Constraint(String),
}

/// A drawing for a report: coloured cells, with lines and text over them.
///
/// Coordinates are in cells, from the top left. Colours are `0xRRGGBB`.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(crate) title: String,
    pub(crate) size: (usize, usize),
    pub(crate) margins: [f64; 4],
    pub(crate) scale: f64,
    pub(crate) cells: String,
    pub(crate) palette: Vec<u32>,
    pub(crate) replayed: bool,
    pub(crate) shapes: Vec<Ink>,
    /// Each with its corner and its size.
    pub(crate) spots: Vec<(Occupant, Point, Point)>,
    /// The numbers that a page writes beside the rows, and above the columns.
    pub(crate) indexes: [Vec<usize>; 2],
    /// The `x` that a page scrolls to, if the figure is too wide for it.
    pub(crate) focus: f64,
    showing: Showing,
}

impl Figure {
    /// An empty drawing of `width` by `height` cells. The page shrinks one that is too wide, as far as its text
    /// stays legible.
    pub fn new(title: impl Into<String>, width: usize, height: usize) -> Self {
        let (margins, cells, palette, shapes, spots) = Default::default();
        Self {
            title: title.into(),
            size: (width, height),
            margins,
            scale: 28.0,
            cells,
            palette,
            replayed: false,
            shapes,
            spots,
            indexes: Default::default(),
            focus: 0.0,
            showing: Showing::Always,
        }
    }

    /// A sentence that stands among the figures. Where they show only a part of something, it says how much.
    pub fn note(sentence: impl Into<String>) -> Self {
        Self::new(sentence, 0, 0)
    }

    /// Lines of a solution's text as a drawing, with a cell for each letter, so that columns stay aligned. Like what
    /// is drawn [when solved](Self::when_solved), they are no part of the blank puzzle. Only an SVG file has
    /// it, since a page has the solution's text anyway.
    pub fn listing(title: impl Into<String>, text: &str) -> Self {
        const MOST_LETTERS: usize = 120;
        const LEADING: f64 = 2.2;
        let lines = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.chars())));
        let lines = Vec::from_iter(lines.iter().flat_map(|line| wrapped(line, MOST_LETTERS)));
        let width = lines.iter().map(|line| line.len()).max().unwrap_or(0);
        let mut figure = Self::new(title, width + 1, (lines.len() as f64 * LEADING).ceil() as usize);
        figure.showing = Showing::InSolution;
        for (row, line) in lines.into_iter().enumerate() {
            let (at, text) = ((0.0, (row as f64 + 0.5) * LEADING), String::from_iter(line));
            figure.shape(Stroke::Typed { at, text }, 0x1c2430);
        }
        figure.scale(8.4);
        figure
    }

    /// Numbers the rows and the columns on a page, as the sentences of an explanation do. A file for print has
    /// no numbers.
    pub fn indexes(
        &mut self,
        rows: impl IntoIterator<Item = usize>,
        columns: impl IntoIterator<Item = usize>,
    ) -> &mut Self {
        self.indexes = [Vec::from_iter(rows), Vec::from_iter(columns)];
        self
    }

    /// Sets the size of a cell in pixels, which is 28 at first.
    pub fn scale(&mut self, pixels: f64) -> &mut Self {
        self.scale = pixels;
        self
    }

    /// Leaves so many cells of room at the top, the right, the bottom and the left. The grid's corner stays at
    /// `(0, 0)`, so what stands above it or to its left has negative coordinates.
    pub fn margins(&mut self, cells: [f64; 4]) -> &mut Self {
        self.margins = cells;
        self
    }

    /// Colours the cells, row by row, by indexes into a palette of at most 26. A cell costs one byte.
    pub fn cells(&mut self, palette: &[u32], tones: impl IntoIterator<Item = usize>) -> &mut Self {
        self.palette = palette.to_vec();
        self.cells = tones.into_iter().map(|tone| char::from(b'a' + tone.min(25) as u8)).collect();
        self
    }

    /// Lets the cells fill in as the reader steps through the passes or the explanation. Cell `i` is step or
    /// variable `i`, and takes the palette's colour for its state once only one is left.
    pub fn replay(&mut self, palette: &[u32]) -> &mut Self {
        (self.palette, self.replayed) = (palette.to_vec(), true);
        self
    }

    /// A filled rectangle with its top-left corner at `(x, y)`.
    pub fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), color: u32) -> &mut Self {
        self.shape(Stroke::Rectangle { corner: (x, y), size: (width, height) }, color)
    }

    /// A filled circle.
    pub fn disc(&mut self, centre: (f64, f64), radius: f64, color: u32) -> &mut Self {
        self.shape(Stroke::Disc { centre, radius }, color)
    }

    /// A line through the points, `pixels` thick at any scale.
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        pixels: f64,
        color: u32,
    ) -> &mut Self {
        self.shape(Stroke::Line { points: points.into_iter().collect(), pixels, is_dashed: false }, color)
    }

    /// A thin dashed line through the points.
    pub fn dashes(&mut self, points: impl IntoIterator<Item = (f64, f64)>, color: u32) -> &mut Self {
        self.shape(Stroke::Line { points: points.into_iter().collect(), pixels: 1.0, is_dashed: true }, color)
    }

    /// Text centred on `(x, y)`, with letters `size` cells high.
    pub fn text(&mut self, (x, y): (f64, f64), size: f64, color: u32, text: &str) -> &mut Self {
        self.anchored_text((x, y), Anchor::Middle, size, color, text)
    }

    /// Text that begins or ends at a point.
    pub fn anchored_text(
        &mut self,
        at: (f64, f64),
        anchor: Anchor,
        size: f64,
        color: u32,
        text: &str,
    ) -> &mut Self {
        self.shape(Stroke::Text { at, anchor, size, text: text.into() }, color)
    }

    /// In a [picture](crate::Problem::picture): what `draw` adds is seen once a variable has only some of these
    /// states left. States number its values from 0.
    pub fn when(
        &mut self,
        variable: usize,
        states: impl IntoIterator<Item = usize>,
        draw: impl FnOnce(&mut Self),
    ) -> &mut Self {
        self.shown(Showing::Among { variable, states: states.into_iter().collect() }, draw)
    }

    /// In a picture: what `draw` adds is seen only in the whole solution.
    pub fn when_solved(&mut self, draw: impl FnOnce(&mut Self)) -> &mut Self {
        self.shown(Showing::InSolution, draw)
    }

    /// In a picture: the rectangle that is marked when a step uses or changes this variable.
    pub fn spot(&mut self, variable: usize, corner: (f64, f64), size: (f64, f64)) -> &mut Self {
        self.spots.push((Occupant::Variable { number: variable, has_marks: false }, corner, size));
        self
    }

    /// A [`spot`](Self::spot) in which the values left are also pencilled.
    pub fn pencil_spot(&mut self, variable: usize, corner: (f64, f64), size: (f64, f64)) -> &mut Self {
        self.spots.push((Occupant::Variable { number: variable, has_marks: true }, corner, size));
        self
    }

    /// In a picture: the rectangle that is marked when a step uses the constraint or clue of this name.
    pub fn constraint_spot(
        &mut self,
        name: impl Into<String>,
        corner: (f64, f64),
        size: (f64, f64),
    ) -> &mut Self {
        self.spots.push((Occupant::Constraint(name.into()), corner, size));
        self
    }

    fn shown(&mut self, showing: Showing, draw: impl FnOnce(&mut Self)) -> &mut Self {
        let outer = std::mem::replace(&mut self.showing, showing);
        draw(self);
        self.showing = outer;
        self
    }

    fn shape(&mut self, stroke: Stroke, color: u32) -> &mut Self {
        self.shapes.push(Ink { stroke, color, showing: self.showing.clone() });
        self
    }

    pub(crate) fn is_listing(&self) -> bool {
        self.shapes.first().is_some_and(|ink| matches!(ink.stroke, Stroke::Typed { .. }))
    }

    pub(crate) fn is_note(&self) -> bool {
        self.size == (0, 0) && self.shapes.is_empty()
    }

    /// The top-left corner and the size of all of it.
    pub(crate) fn frame(&self) -> (Point, Point) {
        let [top, right, bottom, left] = self.margins;
        ((0.0 - left, 0.0 - top), (left + self.size.0 as f64 + right, top + self.size.1 as f64 + bottom))
    }
}

/// The pieces of a line, each ended at a space if it has one.
pub(crate) fn wrapped(mut line: &[char], most: usize) -> Vec<&[char]> {
    let mut pieces = Vec::new();
    while line.len() > most {
        let end = line[..most].iter().rposition(|c| c.is_whitespace()).map_or(most, |at| at + 1);
        pieces.push(&line[..end]);
        line = &line[end..];
    }
    pieces.push(line);
    pieces
}
