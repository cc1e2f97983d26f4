//! The board and its regions, for a terminal and for a report.

use std::fmt::Write;

use engine::Figure;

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
    for row in rows {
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
    text
}

pub fn figure(case: &Case, lines: Option<&Lines>) -> Figure {
    let side = case.board.side();
    let (shown, picks) = (side.min(MOST_PAINTED), sample(side, MOST_PAINTED));
    let cell = |row, column| case.board.cell(row, column);
    let cells = picks.clone().flat_map(|row| picks.clone().map(move |column| (row, column)));

    let mut figure = Figure::new(caption(case, lines.is_some()), shown, shown);
    figure.scale((720.0 / shown as f64).min(44.0));
    let shade = |(row, column)| {
        3 * lines.map_or(REGIONS.len(), |lines| lines.region(row, column))
            + (cell(row, column).signum() + 1) as usize
    };
    figure.cells(SHADES.as_flattened(), cells.clone().map(shade));
    if side <= MOST_NUMBERED {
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

fn caption(case: &Case, solved: bool) -> String {
    let colors = if solved { [" (blue)", " (green)", " (yellow)", " (pink)"] } else { [""; 4] };
    let targets =
        (0..4).map(|region| format!("{}{} {}", REGIONS[region], colors[region], case.targets()[region]));
    let targets = targets.collect::<Vec<_>>().join(", ");
    let sampled = if case.board.side() > MOST_PAINTED { " The board is sampled to fit." } else { "" };
    format!(
        "{} {targets}. Darker cells are higher.{sampled}",
        if solved { "The lines give" } else { "No lines give" }
    )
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
