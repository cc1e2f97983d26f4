//! New cases on the edge of what is possible.

use std::fmt::Write;

use engine::{Draft, Generator, Grid, Random, Result};

use super::board::Board;
use super::lines::Lines;
use super::{Case, Polylines};

/// One random board with two sets of targets. The first can be met. The second, which has moved 1
/// from one region to another, cannot.
pub fn edge_pair(problem: &Polylines, generator: &mut Generator) -> Result<Vec<Draft>> {
    let side = generator.length(8, 2000)?;
    let area = (side * side) as i64;
    loop {
        let random = generator.random();
        let rows: Vec<Vec<i64>> =
            (0..side).map(|_| (0..side).map(|_| random.range(-1..=1)).collect()).collect();
        let (lines, mut regions) = (random_lines(random, side), [0, 1, 2, 3]);
        random.shuffle(&mut regions);

        let mut case = Case::new(Board::Read(Grid::new(&rows, -1..=1)?), [0; 4]);
        let start = lines.sums(&case.board, generator.budget())?;
        let moved = |amount: i64| {
            let mut targets = start;
            targets[regions[0]] += amount;
            targets[regions[1]] -= amount;
            targets
        };
        let (mut possible, mut impossible) = (0, 2 * area + 1);
        while impossible - possible > 1 {
            let middle = possible.midpoint(impossible);
            case = Case::new(case.board, moved(middle));
            *if generator.solve(problem, &case)?.possible { &mut possible } else { &mut impossible } = middle;
        }
        // On a tiny board the step off the edge can also leave the contest's bounds.
        if moved(impossible).iter().all(|target| target.abs() <= area) {
            let pair = [("on the edge", possible), ("just off the edge", impossible)];
            return Ok(pair.map(|(name, amount)| draft(name, &rows, moved(amount))).into());
        }
    }
}

fn random_lines(random: &mut Random, side: usize) -> Lines {
    let [mut falling, mut rising] =
        [(); 2].map(|()| (0..side).map(|_| random.below(side + 1)).collect::<Vec<_>>());
    falling.sort_unstable();
    rising.sort_unstable_by(|a, b| b.cmp(a));
    Lines { falling, rising }
}

fn draft(name: &str, rows: &[Vec<i64>], [left, down, right, up]: [i64; 4]) -> Draft {
    let mut ron =
        format!("(\n    name: {name:?},\n    left: {left}, down: {down}, right: {right}, up: {up},\n");
    let mut native = format!("{} {left} {down} {right} {up}\n", rows.len());
    ron += "    board: [\n";
    for row in rows {
        let cells =
            |width, joint| row.iter().map(|cell| format!("{cell:width$}")).collect::<Vec<_>>().join(joint);
        let _ = writeln!(ron, "        [{}],", cells(2, ", "));
        let _ = writeln!(native, "{}", cells(1, " "));
    }
    Draft::new(ron + "    ],\n)").native(native)
}
