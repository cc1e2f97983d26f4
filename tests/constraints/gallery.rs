//! The puzzles of `specs/puzzles`.

use crate::common::{engine, engine_on};

const WITH_CLUES: [&str; 12] = [
    "sudoku",
    "killer",
    "kakuro",
    "futoshiki",
    "skyscrapers",
    "slitherlink",
    "bridges",
    "minesweeper",
    "akari",
    "masyu",
    "fillomino",
    "thermo",
];

#[test]
fn each_is_explained_to_its_end_and_drawn_blank_and_solved() {
    for name in WITH_CLUES.into_iter().chain(["star-battle", "logic-grid", "nurikabe"]) {
        let spec = &format!("specs/puzzles/{name}.ron");
        let told = engine(&["explain", spec]).stdout;
        assert!(told.lines().last().is_some_and(|it| it.starts_with("Solved in ")), "{spec}: {told}");
        let [blank, solved] = [&[][..], &["--witness"]].map(|more| picture(spec, more));
        let solved = Vec::from_iter(solved.lines());
        assert!(
            blank.lines().all(|it| solved.contains(&it)) && blank.lines().count() < solved.len(),
            "{spec}"
        );
        assert!(!blank.contains("#1a56c4"), "{spec} gives its solution away");
    }
}

pub fn picture(spec: &str, more: &[&str]) -> String {
    let path = crate::common::scratch("puzzle.svg", "");
    let output = engine(&[&["report", spec, "-o", &path], more].concat());
    assert_eq!(output.code, 0, "{output:?}");
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn each_with_clues_makes_a_new_puzzle_with_one_solution() {
    for name in WITH_CLUES {
        let made = engine(&["generate", "--from", &format!("specs/puzzles/{name}.ron"), "--seed", "7"]);
        let solved = engine_on(&made.stdout, &["solve", "{}"]);
        assert!(solved.code == 0 && solved.stdout.starts_with("one solution\n"), "{name}: {made:?}");
    }
}
