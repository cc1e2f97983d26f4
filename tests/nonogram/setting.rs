//! `engine generate`: new puzzles, their grades, and the cells that make a picture unique.

use engine::Random;

use super::non;
use super::reference::{Clues, Grid, grid_of, noise};
use crate::common::{Output, engine, engine_on, scratch, solve};

fn from_picture(picture: &[String], flags: &[&str]) -> Output {
    let spec = format!("(problem: \"nonogram\", cases: [(picture: {picture:?})])");
    engine_on(&spec, &[&["generate", "--from", "{}"], flags].concat())
}

/// The given cells of a generated spec. It is empty if there are none.
fn given(spec: &str) -> Grid {
    let Some((_, rest)) = spec.split_once("given: [") else { return Grid::new() };
    rest.split(']').next().unwrap().split('"').skip(1).step_by(2).map(String::from).collect()
}

/// The same with each of its cells hidden in turn.
fn with_one_fewer(given: &[String]) -> Vec<Grid> {
    let cells = given
        .iter()
        .enumerate()
        .flat_map(|(row, text)| text.match_indices(|it| it != '?').map(move |it| (row, it.0)));
    let hide = |(row, column): (usize, usize)| {
        let mut fewer = given.to_vec();
        fewer[row].replace_range(column..=column, "?");
        fewer
    };
    cells.map(hide).collect()
}

fn grade(spec: &str) -> String {
    engine_on(spec, &["explain", "{}", "--format=json"]).json()[0]["grade"].as_str().unwrap().into()
}

#[test]
fn generated_puzzles_have_one_solution_in_both_formats() {
    for (seed, size) in [("1", "1"), ("2", "2"), ("3", "9x1"), ("4", "15"), ("5", "40x30")] {
        let args = ["generate", "nonogram", "--seed", seed, "--size", size];
        let answer = solve(&engine(&args).stdout).remove(0)["answer"].take();
        assert_eq!(answer["solutions"], "one");
        let native = engine(&[&args[..], &["--native"]].concat()).stdout;
        assert_eq!(non::read(&native).json()[0]["answer"], answer);
    }
}

#[test]
fn a_generated_puzzle_has_the_grade_asked_for() {
    for (seed, wanted) in [("1", "easy"), ("2", "easy"), ("1", "hard"), ("2", "hard")] {
        let spec = engine(&["generate", "nonogram", "--size=7x6", "--seed", seed, "--grade", wanted]).stdout;
        let clues = Clues::of(&grid_of(&solve(&spec)[0]["answer"]));
        assert_eq!(
            (clues.solutions(&[]).len(), clues.is_line_solvable(&[])),
            (1, wanted == "easy"),
            "{spec}"
        );
        assert_eq!(grade(&spec), wanted);
    }
}

#[test]
fn a_grade_out_of_reach_is_said_plainly() {
    for (output, code, message) in [
        (engine(&["generate", "nonogram", "--grade=medium"]), 2, "no nonogram has the grade `medium`"),
        (from_picture(&["#.".into()], &["--grade=medium"]), 2, "no nonogram has the grade `medium`"),
        (engine(&["generate", "nonogram", "--size=2", "--grade=hard"]), 3, "no puzzle of the grade `hard`"),
        (from_picture(&["#.".into(), ".#".into()], &["--grade=hard"]), 3, "no puzzle of the grade `hard`"),
    ] {
        assert!(
            output.code == code && output.stdout.is_empty() && output.stderr.contains(message),
            "{output:?}"
        );
    }
}

#[test]
fn the_given_cells_make_a_picture_unique_and_none_can_be_spared() {
    let (mut random, mut revealed) = (Random::new(1), 0);
    for colours in ["#", "#", "rg"].repeat(8) {
        let picture = noise(&mut random, (6, 6), 28, colours);
        let (clues, spec) = (Clues::of(&picture), from_picture(&picture, &[]).stdout);
        let shown = given(&spec);
        assert_eq!(clues.solutions(&shown), std::slice::from_ref(&picture), "{spec}");
        assert!(with_one_fewer(&shown).iter().all(|fewer| clues.solutions(fewer).len() > 1), "{spec}");
        assert_eq!(
            engine_on(&spec, &["solve", "{}"]).stdout,
            format!("one solution\n{}\n", picture.join("\n"))
        );
        revealed += with_one_fewer(&shown).len();

        let easy = given(&from_picture(&picture, &["--grade=easy"]).stdout);
        assert!(clues.is_line_solvable(&easy) && clues.solutions(&easy) == [picture], "{easy:?}");
        assert!(!with_one_fewer(&easy).iter().any(|fewer| clues.is_line_solvable(fewer)), "{easy:?}");
    }
    assert!(revealed > 20, "{revealed}");
}

#[test]
fn a_hard_puzzle_needs_no_given_cell_until_it_is_to_be_easy() {
    let hard = engine(&["generate", "nonogram", "--size=7", "--grade=hard"]).stdout;
    let remade = |flags: &[&str]| engine_on(&hard, &[&["generate", "--from", "{}"], flags].concat()).stdout;
    for spec in [remade(&[]), remade(&["--grade=hard"])] {
        assert_eq!((given(&spec).len(), grade(&spec)), (0, "hard".into()));
    }
    let easy = remade(&["--grade=easy"]);
    assert_eq!((given(&easy).len(), grade(&easy)), (7, "easy".into()));
}

#[test]
fn a_picture_beyond_any_search_can_still_be_made_easy() {
    let picture = noise(&mut Random::new(1), (40, 40), 45, "#");
    let answer = solve(&from_picture(&picture, &["--grade=easy"]).stdout).remove(0)["answer"].take();
    assert_eq!((answer["solutions"].as_str(), grid_of(&answer)), (Some("one"), picture));
}

#[test]
fn credits_colours_and_given_cells_come_along() {
    let file = "title \"A \\\"flag\\\"\"\nby \"Zoë&#10;)\"\nlicense CC0-1.0\ncolor r #aa0000\nwidth 3\nheight 3\n\
                given \"??0??????\"\ngoal \"r1001r000\"\n";
    let path = scratch("flag.non", file);
    let [spec, native] = [&[][..], &["--native"]]
        .map(|flags| engine(&[&["generate", "--from", &path], flags].concat()).stdout);
    for line in [&solve(&spec)[0], &non::read(&native).json()[0]] {
        assert_eq!(
            (&line["name"], &line["answer"]["colors"]["r"]),
            (&"A \"flag\"".into(), &"#aa0000".into())
        );
        assert_eq!(grid_of(&line["answer"]), ["r#.", ".#r", "..."]);
    }
    assert!(given(&spec)[0].ends_with('.') && spec.contains("// license \"CC0-1.0\""), "{spec}");
    assert!(native.contains("by \"Zoë&#10;)\"\nlicense CC0-1.0\n"), "{native}");
}

#[test]
fn clues_alone_are_made_unique_if_they_have_a_solution() {
    let from = |case| engine(&["generate", "--from", "specs/nonogram-faulty.ron", "--case", case]);
    assert_eq!(with_one_fewer(&given(&from("1").stdout)).len(), 1);
    assert!(from("4").stderr.contains("the puzzle has no solution"));
    let path = scratch("in.non", "width 2\nheight 1\nrows\n1\ncolumns\n1\n0\ngoal 01\n");
    assert!(engine(&["generate", "--from", &path]).stderr.contains("the goal breaks the clues"));
}
