//! The picture for reports.

use engine::Figure;

use super::Puzzle;

const PAPER: u32 = 0xffffff;
const INK: u32 = 0x1f2933;
const RULE: u32 = 0x9aa5b1;

/// The grid, which fills in as the reader steps through the deductions, ruled every five cells.
pub(super) fn picture(puzzle: &Puzzle) -> Figure {
    let (width, height) = (puzzle.width(), puzzle.height());
    let mut figure = Figure::new("The picture", width, height);
    figure.scale((720.0 / width.max(height) as f64).clamp(1.0, 28.0)).replay(&[PAPER, INK]);
    let rules = |size: usize| (0..size).step_by(5).chain([size]).map(|at| at as f64);
    for x in rules(width) {
        figure.line([(x, 0.0), (x, height as f64)], 1.0, RULE);
    }
    for y in rules(height) {
        figure.line([(0.0, y), (width as f64, y)], 1.0, RULE);
    }
    figure
}
