//! The nonogram problem: answers against every grid, hard puzzles, and the commands around them.

mod explaining;
mod formats;
mod non;
mod pictures;
mod printing;
mod reference;
mod setting;

use std::collections::BTreeSet;

use crate::common::{engine, engine_on, scratch, shared_data, solve};
use crate::problems::nonogram::{Nonogram, Puzzle};
use engine::{Conformance, Random};
use reference::{Clue, Clues, Grid, agrees, grid_of, noise, runs};
use serde_json::json;

fn clues(puzzle: &Puzzle) -> Clues {
    let [rows, columns] = [&puzzle.rows, &puzzle.columns].map(|clues| {
        clues.iter().map(|clue| clue.iter().map(|run| (run.length, run.colour)).collect::<Clue>()).collect()
    });
    Clues { rows, columns }
}

/// The rows that these values begin. The blank is 0, and the colours follow in the order of their characters.
fn rows(puzzle: &Puzzle, values: &[i64]) -> Grid {
    let colours =
        BTreeSet::from_iter(puzzle.rows.iter().chain(&puzzle.columns).flatten().map(|run| run.colour));
    let marks = Vec::from_iter(['.'].into_iter().chain(colours).chain(['#']));
    values
        .chunks(puzzle.columns.len())
        .map(|row| row.iter().map(|&it| marks[it as usize]).collect())
        .collect()
}

/// A small puzzle, which is sometimes spoilt and sometimes has given cells.
fn small_puzzle(random: &mut Random, (width, height): (usize, usize), colours: &str) -> Puzzle {
    let (size, density) = ((1 + random.below(width), 1 + random.below(height)), 20 + random.below(50));
    let picture = noise(random, size, density, colours);
    let mut clues = Clues::of(&picture);
    match random.below(6) {
        4 => random.shuffle(&mut clues.columns),
        5 => clues.rows[0].push((1, '#')),
        _ => {}
    }
    let [rows, columns] = clues.fields();
    let mut puzzle: Puzzle =
        serde_json::from_str(&format!(r#"{{"rows": {rows}, "columns": {columns}}}"#)).unwrap();
    if random.chance(40) {
        let given = |cell| [cell, cell, '.'].get(random.below(20)).copied().unwrap_or('?');
        puzzle.given = picture.concat().chars().map(given).collect();
    }
    puzzle
}

fn compare_with_enumeration(size: (usize, usize), colours: &str, cases: u64) {
    let fits = |puzzle: &Puzzle, values: &[i64]| {
        let grid = rows(puzzle, values);
        Clues::of(&grid) == clues(puzzle) && agrees(&grid, &[String::from_iter(&puzzle.given)])
    };
    let last_row_fits = |puzzle: &Puzzle, values: &[i64]| {
        !values.len().is_multiple_of(puzzle.columns.len()) || {
            let grid = rows(puzzle, values);
            runs(grid[grid.len() - 1].chars()) == clues(puzzle).rows[grid.len() - 1]
        }
    };
    let puzzle = |random: &mut Random| small_puzzle(random, size, colours);
    Conformance::new(Nonogram, puzzle, fits).viable(last_row_fits).cases(cases).run();
}

#[test]
fn every_answer_equals_enumeration() {
    compare_with_enumeration((6, 5), "#", 200);
}

#[test]
fn every_answer_in_colour_equals_enumeration() {
    compare_with_enumeration((4, 4), "#rg", 150);
}

#[test]
fn long_sparse_lines_count_as_their_parts_multiply() {
    // Twelve pairs of diagonals share two rows, and full columns keep them apart.
    let clues = Clues::of(&["#..#.".repeat(12), ".#.#.".repeat(12)]);
    assert_eq!(engine_on(&clues.spec(""), &["solve", "{}", "--ask", "count"]).stdout, "4096\n");
}

#[test]
fn pieces_that_recur_are_counted_once() {
    let rooks = Clues { rows: vec![vec![(1, '#')]; 10], columns: vec![vec![(1, '#')]; 10] };
    assert_eq!(engine_on(&rooks.spec(""), &["solve", "{}", "--ask", "count"]).stdout, "3628800\n");
}

#[test]
fn random_puzzles_that_need_search_are_solved() {
    let mut random = Random::new(1);
    for (size, density, colours) in [
        ((25, 25), 45, "#"),
        ((25, 25), 40, "#"),
        ((25, 25), 35, "#"),
        ((70, 8), 40, "#"),
        ((130, 140), 80, "#"),
        ((15, 15), 30, "rg"),
        ((70, 30), 80, "abcdefghijklmnopqrstuvwxy"),
    ] {
        let clues = Clues::of(&noise(&mut random, size, density, colours));
        assert_eq!(Clues::of(&grid_of(&solve(&clues.spec(""))[0]["answer"])), clues);
    }
}

#[test]
fn a_hard_puzzle_stops_at_the_time_limit() {
    let clues = Clues::of(&noise(&mut Random::new(1), (120, 120), 40, "#"));
    let output = engine_on(&clues.spec(""), &["solve", "{}", "--time-limit", "0.2", "--format", "json"]);
    assert_eq!((output.code, &output.json()[0]["status"]), (3, &json!("unknown")));
}

#[test]
fn many_solutions_name_a_cell_and_none_a_reason() {
    let lines = engine(&["solve", "specs/nonogram-faulty.ron", "--format", "json"]).json();
    let many = json!({ "solutions": "many", "grid": ["#.", ".#"], "differs": { "row": 1, "column": 1 } });
    assert_eq!(lines[0]["answer"], many);
    let reason = "the rows fill 4 cells, but the columns fill 3";
    assert_eq!(lines[2]["answer"], json!({ "solutions": "none", "reason": reason }));
    let why = engine(&["why", "specs/nonogram-faulty.ron", "--case", "2", "--format", "json"]).json();
    assert_eq!(why[0]["because"], json!(["row 1"]));
}

#[test]
fn verify_checks_a_grid_against_the_clues() {
    let answers = engine(&["solve", "specs/nonogram.ron", "--format", "json"]).stdout;
    let verify =
        |text: &str| engine(&["verify", "specs/nonogram.ron", "--answers", &scratch("answers", text)]).code;
    assert_eq!(verify(&answers), 0);
    for wrong in ["...#....", "....#..", "....#..x"] {
        assert_eq!(verify(&answers.replacen("....#...", wrong, 1)), 1, "{wrong}");
    }
}

#[test]
fn sums_refute_a_colour_puzzle_at_once() {
    let mut clues = Clues::of(&noise(&mut Random::new(1), (40, 40), 40, "rg"));
    let answer = |clues: &Clues| solve(&clues.spec("")).remove(0)["answer"].take();
    clues.rows[0].push((1, 'b'));
    let reason = "the rows fill 1 cell with `b`, but the columns fill 0";
    assert_eq!(answer(&clues), json!({ "solutions": "none", "reason": reason }));
    clues.rows[1] = vec![(usize::MAX, 'r'), (1, 'r'), (1, 'g')];
    let reason =
        format!("row 2 needs {} cells for its runs of {}r 1r 1g, but has 40", (1u128 << 64) + 2, u64::MAX);
    assert_eq!(answer(&clues)["reason"], reason);
    let why = engine_on(&clues.spec(""), &["why", "{}", "--format", "json"]).json();
    assert_eq!(why[0]["because"], json!(["row 2"]));
}

#[test]
fn verify_checks_colours_and_given_cells() {
    let spec = Clues::of(&["r.g".into(), ".rg".into()]).spec(r#"given: ["r??", "???"]"#);
    let answers = engine_on(&spec, &["solve", "{}", "--format", "json"]).stdout;
    let verify =
        |text: &str| engine_on(&spec, &["verify", "{}", "--answers", &scratch("answers", text)]).code;
    assert_eq!(verify(&answers), 0);
    for wrong in [r#"".rg","r.g""#, r#""g.r",".rg""#, r##""#.g",".#g""##] {
        assert_eq!(verify(&answers.replace(r#""r.g",".rg""#, wrong)), 1, "{wrong}");
    }
}

#[test]
fn the_grid_of_candidates_shows_what_all_solutions_share() {
    let mut random = Random::new(2);
    for colours in ["#", "rg"].repeat(8) {
        let clues = Clues::of(&noise(&mut random, (5, 4), 35, colours));
        let solutions = clues.solutions(&[]);
        let shared = |row, column| {
            let marks = Vec::from_iter(solutions.iter().map(|it| reference::at(it, row, column)));
            if marks.iter().all(|&mark| mark == marks[0]) { marks[0] } else { '?' }
        };
        let grid = (0..4).flat_map(|row| (0..5).map(move |column| shared(row, column)).chain(['\n']));
        let ask = |flags: &[&str]| {
            engine_on(&clues.spec(""), &[&["solve", "{}", "--ask=candidates"], flags].concat())
        };
        assert_eq!(ask(&["--grid"]).stdout, String::from_iter(grid));
        assert!(ask(&[]).stdout.starts_with("row 1, column 1: "));
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_public_puzzles_are_solved() {
    for folder in ["nonograms/db", "nonograms/tournament"] {
        for file in std::fs::read_dir(shared_data().join(folder)).unwrap() {
            let path = file.unwrap().path().display().to_string();
            let on_file = |args: &[&str]| engine(&[args, &["specs/nonogram.ron", "--input", &path]].concat());
            let solved = on_file(&["solve", "--format", "json"]);
            assert_eq!(
                on_file(&["verify", "--answers", &scratch("answers", &solved.stdout)]).code,
                0,
                "{path}"
            );
            let (text, answer) = (std::fs::read_to_string(&path).unwrap(), &solved.json()[0]["answer"]);
            let found = grid_of(answer).concat().replace('#', "1").replace('.', "0");
            if let Some(goal) = text.lines().find_map(|line| line.strip_prefix("goal ")) {
                assert_eq!(
                    (&answer["solutions"], &*found),
                    (&json!("one"), goal.trim_matches('"')),
                    "{path}"
                );
            }
        }
    }
}
