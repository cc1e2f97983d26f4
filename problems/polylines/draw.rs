//! The board and its regions, for a terminal and for a report.

use std::fmt::Write;

use engine::{Anchor, Figure};

use super::Case;
use super::board::Board;
use super::lines::{Lines, REGIONS};

/// Boards up to this side show their numbers.
const MOST_NUMBERED: usize = 24;
/// A larger board is sampled down to this many cells a side.
const MOST_PAINTED: usize = 2000;

const LETTERS: [char; 4] = ['L', 'D', 'R', 'U'];
/// Black on blue, green, yellow and magenta.
const ANSI: [&str; 4] = ["\x1b[30;104m", "\x1b[30;102m", "\x1b[30;103m", "\x1b[30;105m"];
const RESET: &str = "\x1b[0m";

/// For each region, and then for none, the shade of a negative, a zero and a positive cell.
const SHADES: [[u32; 3]; 5] = [
    [0xe3f0fc, 0xbfdcf7, 0x8fc0ee],
    [0xe5f6e3, 0xc2e8bd, 0x93d48b],
    [0xfdf4d9, 0xf9e3a1, 0xf2cb5c],
    [0xf7e6f7, 0xebc6ea, 0xdb9dd9],
    [0xf6f6f6, 0xdedede, 0xbdbdbd],
];
const INK: u32 = 0x1b1b1b;
const FAINT: u32 = 0x6b7785;
const FALLING: u32 = 0xc62828;
const RISING: u32 = 0x1a3c9e;

/// The rows or columns that stand for a board when only `most` can be shown.
fn sample(side: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let shown = side.min(most);
    (0..shown).map(move |index| (2 * index + 1) * side / (2 * shown))
}

/// Each cell with its region's letter, or only a sample of the letters. Every row starts a new line.
pub fn terminal(board: &Board, lines: &Lines, color: bool) -> String {
    let side = board.side();
    let numbered = side <= MOST_NUMBERED;
    let number = |row, column| board.cell(row, column).to_string();
    let (rows, columns) = (sample(side, MOST_NUMBERED), sample(side, 2 * MOST_NUMBERED));
    let widths = rows.clone().flat_map(|row| columns.clone().map(move |column| number(row, column).len()));
    let width = widths.max().unwrap_or(1) + 1;
    let mut text = String::new();
    for row in rows.clone() {
        text.push('\n');
        for column in columns.clone() {
            let region = lines.region(row, column);
            text.push_str(if color { ANSI[region] } else { "" });
            if numbered {
                let _ = write!(text, "{:>width$}", number(row, column));
            }
            text.push(LETTERS[region]);
        }
        text.push_str(if color { RESET } else { "" });
    }
    if !numbered {
        let _ = write!(text, "\n({} of {side} rows and {} of {side} columns)", rows.count(), columns.count());
    }
    text
}

pub fn figures(case: &Case, lines: Option<&Lines>) -> Vec<Figure> {
    vec![board(case, lines), key(case, lines.is_some())]
}

fn board(case: &Case, lines: Option<&Lines>) -> Figure {
    let side = case.board.side();
    let (shown, picks) = (side.min(MOST_PAINTED), sample(side, MOST_PAINTED));
    let cell = |row, column| case.board.cell(row, column);
    let cells = picks.clone().flat_map(|row| picks.clone().map(move |column| (row, column)));

    let part =
        if shown < side { format!(", by {shown} of its {side} rows and columns") } else { String::new() };
    let mut figure = Figure::new(format!("The board{part}. Darker cells are higher"), shown, shown);
    figure.scale((720.0 / shown as f64).min(52.0));
    let shade = |(row, column)| {
        3 * lines.map_or(REGIONS.len(), |lines| lines.region(row, column))
            + (cell(row, column).signum() + 1) as usize
    };
    figure.cells(SHADES.as_flattened(), cells.clone().map(shade));
    if side <= MOST_NUMBERED {
        // The numbers of the points, as the trace writes them.
        let (margin, size) = (0.6, 0.26 + side as f64 / 150.0);
        figure.margins([margin, 0.25, 0.25, margin]);
        for (at, number) in (0..=side).map(|at| (at as f64, at.to_string())) {
            figure.text((at, -0.35), size, FAINT, &number).text((-0.35, at), size, FAINT, &number);
        }
        for (row, column) in cells {
            let number = cell(row, column).to_string();
            let size = (1.4 / number.len() as f64).min(0.45);
            figure.text((column as f64 + 0.5, row as f64 + 0.5), size, INK, &number);
        }
    }
    if let Some(lines) = lines {
        let zoom = shown as f64 / side as f64;
        let [falling, rising] = lines.words();
        // Where the lines overlap, the thinner one lies on top.
        for (word, start, pixels, color) in [(falling, 0, 6.0, FALLING), (rising, side, 3.0, RISING)] {
            figure.line(corners(&word, start).into_iter().map(|(x, y)| (x * zoom, y * zoom)), pixels, color);
        }
    }
    figure
}

/// The targets and, with a solution, the colours of the regions and the lines.
fn key(case: &Case, is_solved: bool) -> Figure {
    let regions = (0..4).map(|it| (format!("{} {}", REGIONS[it], case.targets()[it]), SHADES[it][2], 0.7));
    let lines = [("falling line".into(), FALLING, 0.25), ("rising line".into(), RISING, 0.13)];
    let rows = Vec::from_iter(regions.chain(lines.into_iter().filter(|_| is_solved)));
    let letters = rows.iter().map(|row| row.0.len()).max().unwrap_or(0).max(12);
    let mut figure = Figure::new(
        if is_solved { "The lines give" } else { "The sums wanted" },
        2 + letters * 3 / 8,
        rows.len(),
    );
    figure.scale(24.0);
    for (row, (text, color, height)) in rows.iter().enumerate() {
        let middle = row as f64 + 0.5;
        if is_solved {
            figure.rectangle((0.0, middle - height / 2.0), (0.7, *height), *color);
        }
        figure.anchored_text((f64::from(u8::from(is_solved)), middle), Anchor::Start, 0.6, INK, text);
    }
    figure
}

/// The ends and turns of a line that starts on the left wall, `start` rows down.
fn corners(word: &str, start: usize) -> Vec<(f64, f64)> {
    let mut points = vec![(0.0, start as f64)];
    for run in word.as_bytes().chunk_by(PartialEq::eq) {
        let ((x, y), length) = (points[points.len() - 1], run.len() as f64);
        points.push(match run[0] {
            b'R' => (x + length, y),
            b'D' => (x, y + length),
            _ => (x, y - length),
        });
    }
    points
}
