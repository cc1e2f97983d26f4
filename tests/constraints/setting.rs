//! `generate --from`, and hints from a part-filled grid.

use serde_json::Value;

use crate::common::{Output, engine, engine_on, scratch};

const SUDOKU: &str = "specs/puzzles/sudoku.ron";

/// All 288 sudokus of 4 by 4.
fn small_sudokus() -> Vec<Vec<u64>> {
    let clash =
        |a: usize, b: usize| a / 4 == b / 4 || a % 4 == b % 4 || (a / 8, a % 4 / 2) == (b / 8, b % 4 / 2);
    (0..16).fold(vec![Vec::new()], |grids, cell| {
        let longer = grids.iter().flat_map(|grid| (1..=4).map(move |digit| [&grid[..], &[digit]].concat()));
        longer.filter(|grid| (0..cell).all(|it| !clash(it, cell) || grid[it] != grid[cell])).collect()
    })
}

fn generate(spec: &str, more: &[&str]) -> Output {
    engine(&[&["generate", "--from", spec], more].concat())
}

fn entries(rows: &Value) -> Vec<Option<u64>> {
    rows.as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap()).map(Value::as_u64).collect()
}

#[test]
fn a_new_puzzle_has_one_solution_and_no_spare_clue() {
    let (grids, made) = (small_sudokus(), generate(SUDOKU, &["--const", "b=2", "--native", "--cases", "20"]));
    let count = |clues: &[Option<u64>]| {
        grids
            .iter()
            .filter(|grid| clues.iter().zip(*grid).all(|(clue, it)| clue.is_none_or(|clue| clue == *it)))
            .count()
    };
    assert_eq!((grids.len(), made.json().len()), (288, 20));
    for line in made.json() {
        let clues = entries(&line["clues"]["given"]);
        assert_eq!((count(&clues), &line["b"]), (1, &2.into()), "{line}");
        for shown in (0..16).filter(|&it| clues[it].is_some()) {
            let mut fewer = clues.clone();
            fewer[shown] = None;
            assert!(count(&fewer) > 1, "{line}");
        }
    }
    let solved = engine(&["solve", SUDOKU, "--input", &scratch("made.jsonl", &made.stdout), "--format=json"]);
    assert!(solved.json().iter().all(|it| it["answer"]["solutions"] == "one"), "{solved:?}");
}

#[test]
fn the_seed_decides_the_puzzle_and_the_grade_is_that_of_its_explanation() {
    assert_eq!(generate(SUDOKU, &["--seed", "5"]), generate(SUDOKU, &["--seed", "5"]));
    assert_ne!(generate(SUDOKU, &["--native"]), generate(SUDOKU, &["--native", "--seed", "2"]));
    for (spec, grade) in ["easy", "medium", "hard"]
        .into_iter()
        .flat_map(|it| [(SUDOKU, it), ("specs/puzzles/futoshiki.ron", it)])
    {
        let made = generate(spec, &["--grade", grade]).stdout;
        let told = engine_on(&made, &["explain", "{}", "--format=json"]).json().remove(0);
        assert_eq!((&told["grade"], &told["complete"]), (&grade.into(), &true.into()), "{made}");
    }
}

#[test]
fn what_cannot_be_made_is_said_plainly() {
    let small = generate(SUDOKU, &["--const", "b=2", "--grade", "hard"]);
    assert_eq!((small.code, &*small.stdout), (3, ""));
    assert!(small.stderr.contains("no puzzle of the grade `hard` was found"), "{small:?}");
    let rules = |more: &str| super::spec(&format!(r#"vars: {{ "x": "[0..3; 2]" }}, {more}"#), "");
    for (spec, option, cause) in [
        (rules(""), "--seed=1", "no `clues`"),
        (rules(r#"clues: { "k": "x" }"#), "--grade=medium", "no puzzle of the grade `medium`"),
        (rules(r#"clues: { "k": "x" }"#), "--keep=kk", "--keep names no clue"),
        (rules(r#"clues: { "k": "x[0]" }"#), "--seed=1", "each try had a second solution"),
        (rules(r#"clues: { "k": "x" }, secret: { "j": "true" }"#), "--seed=1", "no clue `j`"),
        (
            rules(r#"clues: { "k": "x" }, constraints: [(name: "no", holds: "x[0] > 5")]"#),
            "--seed=1",
            "no solution",
        ),
    ] {
        let output = engine_on(&spec, &["generate", "--from", "{}", option]);
        assert!(output.stdout.is_empty() && output.stderr.contains(cause), "{spec}\n{output:?}");
    }
}

#[test]
fn a_constant_that_the_rules_lack_draws_a_warning() {
    let spec = super::spec(r#"consts: { "n": "2" }, vars: { "x": "0..n" }, clues: { "k": "x" }"#, "");
    let warning =
        |constant| engine_on(&spec, &["generate", "--from", "{}", "--native", "--const", constant]).stderr;
    assert!(warning("n=3").is_empty() && warning("m=3").contains("--const m has no effect"));
}

#[test]
fn kept_clues_are_all_shown_and_secret_ones_never() {
    let line = generate("specs/puzzles/skyscrapers.ron", &["--keep", "top", "--native"]).json().remove(0);
    assert!(line["clues"]["top"].as_array().unwrap().iter().all(Value::is_u64), "{line}");
    let made = generate("specs/puzzles/minesweeper.ron", &["--keep", "around", "--native"]);
    let shown = entries(&made.json()[0]["clues"]["around"]);
    assert_eq!((shown.iter().flatten().count(), shown.contains(&Some(9))), (49 - 12, false));
}

#[test]
fn a_case_passes_on_its_constants_and_constraints() {
    let rules = r#"consts: { "n": "2" }, vars: { "x": "[0..n; n]" }, clues: { "k": "x" }"#;
    let case = r#"(consts: { "n": "2 + 2" }, constraints: [(name: "a \"rise\"", each: { "i": "1..n" }, holds: "x[i - 1] < x[i]")])"#;
    let made = engine_on(&super::spec(rules, case), &["generate", "--from", "{}", "--case", "1"]).stdout;
    assert_eq!(engine_on(&made, &["solve", "{}"]).stdout, "one solution\nx = [0, 1, 2, 3]\n");
    assert!(!made.contains("\"k\": \"["), "{made}");
}

fn hint(filled: &str) -> Output {
    let input = scratch(
        "small.json",
        r#"{"b": 2, "clues": {"given": [[1, null, null, null], [null, null, 2, null], [null, 3, null, null], [null, null, null, 4]]}}"#,
    );
    engine(&[
        "explain",
        SUDOKU,
        "--input",
        &input,
        "--filled",
        &scratch("filled.txt", filled),
        "--format=json",
    ])
}

#[test]
fn a_filled_grid_is_read_however_it_is_written() {
    let clean = hint("1 2 4 3\n_ _ 2 _\n_ 3 _ _\n_ _ _ 4\n");
    let first = &clean.json()[0]["steps"][0];
    assert!(
        clean.stderr.is_empty() && first["uses"].to_string().contains("the entry at cell[0]"),
        "{clean:?}"
    );
    for filled in [
        "1243..2..3.....4",
        "\u{feff}1243\r\n0020\r\n0300\r\n0004\r\n",
        "1,2,4,3\n,,2,\n,3,,\n,,,4\n",
        "1\t2\t4\t3\n\t\t2\t\n\t3\t\t\n\t\t\t4.0\n",
        "\"1\";\"2\";\"4\";\"3\";\n;;\"2\";\"\";\n;3;;;\n;;;4;\n",
        "+-----+-----+\n| 1 2 | 4 3 |\n| ? ? | 2 ? |\n+-----+-----+\n| ? 3 | ? ? |\n| ? ? | ? 4 |\n+-----+-----+\n",
        r#"{"cell": [[1, 2, 4, 3], [null, null, 2, null], [null, 3, null, null], [null, null, null, 4]]}"#,
    ] {
        assert_eq!(hint(filled).json()[0]["steps"], clean.json()[0]["steps"], "{filled}");
    }
}

#[test]
fn a_wrong_or_misshapen_filled_grid_is_named() {
    let wrong = hint("14.. ..2. .3.. ...4");
    assert!(wrong.stderr.contains("r1c2 is not 4 in any solution"), "{wrong:?}");
    for (filled, cause) in [
        ("12", "expected 16 values, found 2"),
        ("sep=,\n1,,,\n,,,\n,,,\n,,,\n,,,\n", "expected 16 values, found 20"),
        ("1 2 4 7\n_ _ _ _ _ _ _ _ _ _ _ _", "`7` is no value of cell[0][3]"),
    ] {
        let output = hint(filled);
        assert!(output.code == 2 && (output.stderr + &output.stdout).contains(cause), "{filled}");
    }
}

#[test]
fn a_number_of_two_digits_is_not_read_as_two_values() {
    let (spec, filled) =
        (super::spec(r#"vars: { "x": "[1..=12; 4]" }"#, "()"), scratch("filled.txt", "11 2 3"));
    let output = engine_on(&spec, &["explain", "{}", "--filled", &filled]);
    assert!(
        output.stderr.contains("expected 4 values, found 3") && !output.stderr.contains("spec.ron"),
        "{output:?}"
    );
}

#[test]
fn a_hint_does_not_wait_for_the_rest_and_a_name_cannot_forge_a_step() {
    let rules = r#"vars: { "y": "0..3", "x": "[0..14; 15]" }, constraints: [
        (name: "a\n2. b", holds: "y == 1"),
        (name: "apart", each: { "i": "0..15", "j": "0..i" }, holds: "x[i] != x[j]")]"#;
    let output = engine_on(&super::spec(rules, "()"), &["explain", "{}", "--hint"]);
    assert_eq!((output.code, output.stdout.lines().count()), (0, 2), "{output:?}");
}

#[test]
fn a_constraint_that_never_holds_is_said_to_be_one() {
    let rules = r#"vars: { "x": "[0..3; 9]" }, constraints: [(name: "fits", holds: "[1, 2, 3][x[4]] > 3")]"#;
    for command in ["why", "explain"] {
        let told = engine_on(&super::spec(rules, "()"), &[command, "{}"]).stdout;
        assert!(told.contains("holds for no values at all"), "{told}");
    }
}
