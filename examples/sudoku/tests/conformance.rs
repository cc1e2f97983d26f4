//! Holds the plugin to plain enumeration.

use engine::{Conformance, Random};
use sudoku::Sudoku;

/// A full grid with some digits rubbed out, and now and then a wrong clue.
fn puzzle(random: &mut Random) -> String {
    let rubbed = [random.below(9), random.below(9), random.below(9)];
    let digits = (0..81).map(|cell| (cell / 9 * 3 + cell / 27 + cell) % 9);
    let mut cells: Vec<_> = digits.map(|it| if rubbed.contains(&it) { 0 } else { it + 1 }).collect();
    if random.chance(30) {
        cells[random.below(81)] = 1 + random.below(9);
    }
    cells.iter().map(usize::to_string).collect()
}

/// Whether the last value fits its clue and the values before it. The value 0 is the digit 1.
fn last_fits(puzzle: &str, values: &[i64]) -> bool {
    let (cell, value) = (values.len() - 1, values[values.len() - 1]);
    let units = |cell: usize| [cell / 9, cell % 9, cell / 27 * 3 + cell % 9 / 3];
    let sees = |other| (0..3).any(|kind| units(other)[kind] == units(cell)[kind]);
    [b'0', b'1' + value as u8].contains(&puzzle.as_bytes()[cell])
        && (0..cell).all(|other| values[other] != value || !sees(other))
}

#[test]
fn agrees_with_enumeration() {
    Conformance::new(Sudoku, puzzle, |puzzle, values| (1..=81).all(|n| last_fits(puzzle, &values[..n])))
        .viable(|puzzle, values| last_fits(puzzle, values))
        .cases(20)
        .run();
}
