//! The puzzle as it is printed, and the picture for a report's passes.

use engine::{Anchor, Figure};

use super::clue::Run;
use super::palette::{self, BLANK, FILLED, INK, WHITE};
use super::puzzle::{Line, Puzzle};

const RULE: u32 = 0x9aa5b1;
const FAINT_RULE: u32 = 0xd5dae1;
/// With more numbers than this, no one could print the puzzle, and a browser would stall on it.
const MOST_NUMBERS: usize = 100_000;
/// A grid without its clues has small cells, so only one of up to this side has room for its lines' numbers.
const MOST_NUMBERED: usize = 50;
/// A credit is cut off after so many lines, and a line may have so many letters however narrow the puzzle is.
const MOST_CAPTION_LINES: usize = 12;
const LEAST_LETTERS: usize = 48;
/// In cells: the height of a caption's letters, of its lines, and the width that a letter is allowed.
const LETTER: f64 = 0.5;
const LEADING: f64 = 0.75;
const PITCH: f64 = 0.29;

/// The grid with its given cells, the clues above it and to its left, and the credits below.
pub(super) fn printed(puzzle: &Puzzle) -> Vec<Figure> {
    let (width, height) = (puzzle.width(), puzzle.height());
    let numbers: usize = puzzle.lines().map(|line| line.runs.len()).sum();
    if numbers > MOST_NUMBERS {
        let note =
            format!("The clues are not drawn, as they have {numbers} runs and {MOST_NUMBERS} is the most.");
        return vec![plain(puzzle, "The picture"), Figure::note(note)];
    }
    let depth = |of_rows| {
        let lines = puzzle.lines().filter(|line| line.is_row == of_rows);
        lines.map(|line| line.runs.len()).fold(1, usize::max) as f64
    };
    let (left, top) = (depth(true), depth(false));
    let across = left + width as f64;
    let caption = caption(puzzle, ((across / PITCH) as usize).max(LEAST_LETTERS));
    let right = caption.iter().map(|line| line.chars().count() as f64 * PITCH - across).fold(0.0, f64::max);
    let bottom = if caption.is_empty() { 0.0 } else { LEADING * (caption.len() as f64 + 0.5) };

    let mut figure = Figure::new("The puzzle", width, height);
    let (marks, shades) = (puzzle.marks(), puzzle.shades());
    let scale = (720.0 / across.max(top + height as f64)).clamp(16.0, 28.0);
    figure
        .scale(scale.floor())
        .margins([top, right, bottom, left])
        .replay(&shades)
        .indexes(1..=height, 1..=width);
    let shade = |mark| shades[palette::value(mark, &marks)];
    for line in puzzle.lines() {
        draw_clue(&mut figure, &line, if line.is_row { left } else { top }, |colour| {
            (marks[1..] != [FILLED]).then(|| shade(colour))
        });
    }
    for (cell, mark) in puzzle.givens() {
        let (x, y) = ((cell % width) as f64, (cell / width) as f64);
        figure.rectangle((x, y), (1.0, 1.0), shade(mark));
        // Without its dot, a given blank would look like an open cell, and a pale colour hardly better.
        if mark == BLANK || contrast(shade(mark)) == INK {
            figure.disc((x + 0.5, y + 0.5), 0.12, contrast(shade(mark)));
        }
        figure.constraint_spot(puzzle.given_name(cell), (x, y), (1.0, 1.0));
    }
    draw_rules(&mut figure, (width, height), (left, top));
    for (index, text) in caption.iter().enumerate() {
        let y = height as f64 + LEADING * (index + 1) as f64;
        figure.anchored_text((-left, y), Anchor::Start, LETTER, INK, text);
    }
    vec![figure]
}

/// The grid alone, which fills in as the reader steps through the solver's passes.
pub(super) fn passes(puzzle: &Puzzle) -> Figure {
    plain(puzzle, "The picture, pass by pass")
}

fn plain(puzzle: &Puzzle, title: &str) -> Figure {
    let (width, height) = (puzzle.width(), puzzle.height());
    let mut figure = Figure::new(title, width, height);
    figure.scale((720.0 / width.max(height) as f64).clamp(1.0, 28.0)).replay(&puzzle.shades());
    if width.max(height) <= MOST_NUMBERED {
        figure.indexes(1..=height, 1..=width);
    }
    for [from, to] in rules((width, height), 5) {
        figure.line([from, to], 1.0, RULE);
    }
    figure
}

/// `backing` gives the colour of a run's square, in a puzzle that has colours.
fn draw_clue(figure: &mut Figure, line: &Line, depth: f64, backing: impl Fn(char) -> Option<u32>) {
    let turned = |along: f64, across: f64| if line.is_row { (along, across) } else { (across, along) };
    let across = line.index as f64;
    figure.constraint_spot(line.to_string(), turned(-depth, across), turned(depth, 1.0));
    if line.runs.is_empty() {
        figure.text(turned(-0.5, across + 0.5), 0.62, INK, "0");
    }
    for (place, &Run { length, colour }) in line.runs.iter().rev().enumerate() {
        let (along, backing, text) = (-1.0 - place as f64, backing(colour), length.to_string());
        backing.inspect(|&shade| _ = figure.rectangle(turned(along, across), (1.0, 1.0), shade));
        let size = (1.5 / text.len() as f64).min(0.62);
        figure.text(turned(along + 0.5, across + 0.5), size, backing.map_or(INK, contrast), &text);
    }
}

/// A line between each two cells, and a strong one after every five. They run on between the clues.
fn draw_rules(figure: &mut Figure, size: (usize, usize), (left, top): (f64, f64)) {
    for (step, pixels, in_margin, in_grid) in [(1, 1.0, FAINT_RULE, RULE), (5, 1.6, RULE, INK)] {
        for [from, to] in rules(size, step) {
            let outer = if from.0 == to.0 { (from.0, -top) } else { (-left, from.1) };
            figure.line([outer, from], 1.0, in_margin).line([from, to], pixels, in_grid);
        }
    }
}

/// The ends of the lines that stand so many cells apart, and of those around the grid.
fn rules((width, height): (usize, usize), step: usize) -> impl Iterator<Item = [(f64, f64); 2]> {
    let places = |size: usize| (0..size).step_by(step).chain([size]).map(|at| at as f64);
    let upright = places(width).map(move |x| [(x, 0.0), (x, height as f64)]);
    upright.chain(places(height).map(move |y| [(0.0, y), (width as f64, y)]))
}

/// Ink or white, whichever reads better on this colour.
fn contrast(shade: u32) -> u32 {
    let [_, red, green, blue] = shade.to_be_bytes().map(u32::from);
    if 299 * red + 587 * green + 114 * blue > 140_000 { INK } else { WHITE }
}

/// The title, the author, the copyright and the licence, in lines of at most so many letters.
fn caption(puzzle: &Puzzle, letters: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, lead) in [("title", ""), ("by", "by "), ("copyright", ""), ("license", "Licence: ")] {
        let Some(credit) = puzzle.credit(key).filter(|credit| !credit.trim().is_empty()) else { continue };
        let text = Vec::from_iter(lead.chars().chain(credit.chars()).take(letters * MOST_CAPTION_LINES));
        let mut rest = &text[..];
        while rest.len() > letters {
            let end = rest[..letters].iter().rposition(|c| c.is_whitespace()).map_or(letters, |at| at + 1);
            lines.push(String::from_iter(&rest[..end]));
            rest = &rest[end..];
        }
        lines.push(String::from_iter(rest));
    }
    lines
}
