//! A graph of states, drawn with a row for each distance from the start.

use std::collections::{BTreeMap, HashSet};

use crate::answer::solver::StateGraph;
use crate::base::text::shortened;
use crate::plugin::figure::{Figure, Point};

/// With more arrows than this, only those of the run are named.
const MOST_LABELS: usize = 24;

const PIXELS: f64 = 34.0;
const ROW_HEIGHT: f64 = 3.0;
const BOX_HEIGHT: f64 = 0.9;
const LETTER: f64 = 0.42;
const INK: u32 = 0x1f2933;
const PAPER: u32 = 0xffffff;
const FAINT: u32 = 0x9aa5b1;
const PLAIN: u32 = 0xe4e7eb;
const MARK: u32 = 0xc2410c;
const MARKED: u32 = 0xfed7aa;

/// Draws the graph, and marks these states and the moves between them, if there are any.
pub(crate) fn draw(
    StateGraph { names, depths, arrows }: StateGraph,
    marked: &[String],
    moves: &[String],
) -> Figure {
    let longest = names.iter().map(|name| shortened(name).chars().count()).max().unwrap_or(0);
    let box_width = longest as f64 * LETTER * 0.62 + 0.6;
    let rows: Vec<&[usize]> = depths.chunk_by(|a, b| a == b).collect();
    let column = box_width.max(3.0) + 1.5;
    let width = (rows.iter().map(|row| row.len()).max().unwrap_or(1) as f64 * column + 6.0).ceil();
    let centres = rows.iter().flat_map(|row| {
        let x = |at: usize| width / 2.0 + (at as f64 + 0.5 - row.len() as f64 / 2.0) * column;
        row.iter().enumerate().map(move |(at, &depth)| (x(at), (depth as f64 + 0.5) * ROW_HEIGHT))
    });
    let centres: Vec<Point> = centres.collect();

    let title = match (marked, moves) {
        ([], _) => "The states and moves, from the start down",
        (_, []) => "The states and moves, from the start down, with the witness's states marked",
        _ => "The states and moves, from the start down, with the run marked",
    };
    let mut figure = Figure::new(title, width as usize, rows.len() * ROW_HEIGHT as usize);
    let start = names.iter().position(|name| marked.first() == Some(name));
    figure.scale(PIXELS).focus = start.map_or(width / 2.0, |start| centres[start].0);
    let mut labels = Vec::new();
    let taken: BTreeMap<_, _> = marked.windows(2).map(|pair| (&pair[0], &pair[1])).zip(moves).collect();
    for (&(from, to), (name, count)) in &arrows {
        let made = taken.get(&(&names[from], &names[to]));
        let curve = curve(centres[from], centres[to], box_width);
        let (pixels, color) = if made.is_some() { (2.5, MARK) } else { (1.0, FAINT) };
        figure.line(curve.iter().copied(), pixels, color).line(arrowhead(&curve), pixels, color);
        let middle = curve[curve.len() * 2 / 5];
        if let Some(made) = made {
            labels.push((middle, shortened(made).into_owned()));
        } else if arrows.len() <= MOST_LABELS {
            let more = if *count > 1 { format!(" +{}", count - 1) } else { String::new() };
            labels.push((middle, format!("{}{more}", shortened(name))));
        }
    }
    for ((x, y), label) in labels {
        let (size, letters) = (LETTER * 0.9, label.chars().count() as f64);
        figure.rectangle((x - 0.28 * size * letters, y - size / 2.0), (0.56 * size * letters, size), PAPER);
        figure.text((x, y), size, INK, &label);
    }
    let marked: HashSet<&String> = marked.iter().collect();
    for (name, &(x, y)) in names.iter().zip(&centres) {
        let color = if marked.contains(name) { MARKED } else { PLAIN };
        figure.rectangle((x - box_width / 2.0, y - BOX_HEIGHT / 2.0), (box_width, BOX_HEIGHT), color);
        figure.text((x, y), LETTER, INK, &shortened(name));
    }
    figure
}

/// An arc from the edge of one box to that of another. It bends to its own side, clear of the way back.
fn curve(from: Point, to: Point, box_width: f64) -> Vec<Point> {
    const PIECES: u32 = 96;
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let length = dx.hypot(dy);
    let point = |along: f64| {
        if from == to {
            let (sin, cos) = (along * std::f64::consts::TAU).sin_cos();
            return (from.0 + box_width / 2.0 + 0.3 - 0.45 * cos, from.1 - 0.35 * sin);
        }
        let most = if dy == 0.0 { 1.2 } else { 3.0 };
        let bend = (length * 0.2).min(most) * 4.0 * along * (1.0 - along) / length;
        (from.0 + dx * along - dy * bend, from.1 + dy * along + dx * bend)
    };
    let inside = |(x, y): Point, centre: Point| {
        (x - centre.0).abs() < box_width / 2.0 && (y - centre.1).abs() < BOX_HEIGHT / 2.0
    };
    let points = (0..=PIECES).map(|piece| point(f64::from(piece) / f64::from(PIECES)));
    points.filter(|&point| !inside(point, from) && !inside(point, to)).collect()
}

fn arrowhead(curve: &[Point]) -> Vec<Point> {
    let [.., before, tip] = *curve else { return Vec::new() };
    let heading = (tip.1 - before.1).atan2(tip.0 - before.0);
    let barb = |turn: f64| (tip.0 - 0.3 * (heading + turn).cos(), tip.1 - 0.3 * (heading + turn).sin());
    vec![barb(0.45), tip, barb(-0.45)]
}
