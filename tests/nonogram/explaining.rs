//! `engine explain` and `engine why` on nonograms.

use std::collections::BTreeSet;

use engine::Random;
use serde_json::{Value, json};

use super::reference::{Clues, Grid, at, noise, placements};
use crate::common::{engine, engine_on, scratch, shared_data};

/// A row and a column from 0, and a character.
type Candidate = (usize, usize, char);

fn numbers(text: &str) -> Vec<usize> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter_map(|it| it.parse().ok())
        .map(|it: usize| it - 1)
        .collect()
}

fn removals(list: &Value) -> BTreeSet<Candidate> {
    let removal = |it: &Value| {
        let (name, value) = (it["var"].as_str().unwrap(), it["value"].as_str().unwrap());
        let [row, column] = numbers(name)[..] else { panic!("{name}") };
        assert_eq!(name, format!("row {}, column {}", row + 1, column + 1));
        (row, column, value.parse().unwrap())
    };
    list.as_array().unwrap().iter().map(removal).collect()
}

/// Each way to satisfy the constraint of this name.
fn ways(name: &str, clues: &Clues, given: &[String]) -> Vec<Vec<Candidate>> {
    let spread = |lines: Vec<String>, place: &dyn Fn(usize, char) -> Candidate| {
        lines.iter().map(|line| line.char_indices().map(|(at, mark)| place(at, mark)).collect()).collect()
    };
    match numbers(name)[..] {
        [row, column] => vec![vec![(row, column, at(given, row, column))]],
        [row] if name.starts_with("row") => {
            spread(placements(&clues.rows[row], clues.columns.len()), &|column, mark| (row, column, mark))
        }
        [column] => {
            spread(placements(&clues.columns[column], clues.rows.len()), &|row, mark| (row, column, mark))
        }
        _ => panic!("{name}"),
    }
}

/// Whether one way of each constraint agrees with the others and with `chosen`.
fn can_hold(constraints: &[Vec<Vec<Candidate>>], chosen: &[Candidate]) -> bool {
    let Some((first, rest)) = constraints.split_first() else { return true };
    let clashes = |a: &Candidate| chosen.iter().any(|b| (a.0, a.1) == (b.0, b.1) && a.2 != b.2);
    first.iter().any(|way| !way.iter().any(clashes) && can_hold(rest, &[chosen, way].concat()))
}

/// Checks each step and where they lead, and returns the grade.
fn check_explanation(picture: &Grid, given: &Grid) -> String {
    let clues = Clues::of(picture);
    let spec = clues.spec(&format!("given: {given:?}"));
    let explanation = engine_on(&spec, &["explain", "{}", "--format=json"]).json().remove(0);
    let mut gone = BTreeSet::new();
    for step in explanation["steps"].as_array().unwrap() {
        let (known, removes) = (removals(&step["given"]), removals(&step["removes"]));
        let allowed = |name: &Value| {
            let all = ways(name.as_str().unwrap(), &clues, given).into_iter();
            all.filter(|way| !way.iter().any(|it| known.contains(it))).collect()
        };
        let uses = Vec::from_iter(step["uses"].as_array().unwrap().iter().map(allowed));
        assert!(
            known.is_subset(&gone) && !removes.iter().any(|&it| can_hold(&uses, &[it])),
            "{spec}\n{step}"
        );
        gone.extend(removes);
    }
    let solutions = clues.solutions(given);
    for (row, column) in (0..picture.len()).flat_map(|row| (0..picture[0].len()).map(move |it| (row, it))) {
        for mark in picture.concat().chars().chain(['.']) {
            let is_possible = solutions.iter().any(|it| at(it, row, column) == mark);
            assert_ne!(gone.contains(&(row, column, mark)), is_possible, "{spec}");
        }
    }
    assert_eq!(explanation["complete"], true);
    assert_eq!(explanation["grade"].is_null(), solutions.len() != 1, "{spec}");
    explanation["grade"].as_str().unwrap_or("none").into()
}

#[test]
fn each_step_follows_from_what_it_cites_and_no_grade_is_medium() {
    let (mut random, mut grades) = (Random::new(1), BTreeSet::new());
    for colours in ["#", "#", "rg"].repeat(15) {
        let picture = noise(&mut random, (5, 5), 38, colours);
        let mut hidden = |mark| if random.chance(3) { mark } else { '?' };
        let given = picture.iter().map(|row| row.chars().map(&mut hidden).collect()).collect();
        grades.insert(check_explanation(&picture, &given));
    }
    // Single lines do not settle this picture, though it is the only one with its clues.
    let hard = [".#...", ".#...", "#....", ".#.##", "...##"].map(String::from).to_vec();
    grades.insert(check_explanation(&hard, &vec!["?????".into(); 5]));
    assert_eq!(Vec::from_iter(grades), ["easy", "hard", "none"]);
}

#[test]
fn a_hint_starts_from_a_part_filled_grid() {
    let filled = scratch("filled", "#?\n??\n");
    let hint = engine(&["explain", "specs/nonogram-faulty.ron", "--filled", &filled, "--hint"]);
    assert!(hint.stdout.contains("`#?` becomes `#.`"), "{hint:?}");
}

#[test]
fn why_takes_a_row_and_a_column() {
    let spec = Clues::of(&["#..".into(), ".#.".into()]).spec(r##"given: ["#??", "???"]"##);
    let why =
        |row, column| engine_on(&spec, &["why", "{}", "--row", row, "--column", column, "--format=json"]);
    assert_eq!(why("2", "1").json()[0]["because"], json!(["column 1", "given(row=1, column=1)"]));
    assert_eq!(why("1", "2").json()[0]["because"], json!(["row 1", "given(row=1, column=1)"]));
    assert!(why("3", "1").stderr.contains("there is no cell in row 3, column 1"));
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_public_pictures_are_explained() {
    for file in std::fs::read_dir(shared_data().join("nonograms/db")).unwrap() {
        let path = file.unwrap().path().display().to_string();
        assert_eq!(engine(&["explain", &path, "--format=json"]).json()[0]["complete"], true, "{path}");
    }
}
