//! How errors look, and what they make of RON as people type it.

use super::solve_native;
use crate::common::{engine, engine_on, scratch};

fn model(rules: &str, case: &str) -> String {
    format!(r#"(problem: "model", rules: ({rules}), cases: [({case})])"#)
}

/// The text above the carets.
fn pointed_at(stderr: &str) -> String {
    let lines: Vec<&str> = stderr.lines().collect();
    let carets = lines.iter().position(|line| line.ends_with('^')).unwrap_or_else(|| panic!("{stderr}"));
    lines[carets - 1]
        .chars()
        .zip(lines[carets].chars())
        .filter(|pair| pair.1 == '^')
        .map(|pair| pair.0)
        .collect()
}

#[test]
fn an_error_shows_its_line_a_caret_and_the_fix() {
    let output = engine_on("(\n  problem: \"clock\",\n  rule: (),\n)", &["check", "{}"]);
    let (first, rest) = output.stderr.split_once('\n').unwrap();
    assert!(first.starts_with("error: ") && first.ends_with("spec.ron:3:3: unknown key `rule`"), "{first}");
    assert_eq!(rest, "  |\n3 |   rule: (),\n  |   ^^^^\n  |\n  = help: did you mean `rules`?\n");
}

#[test]
fn the_caret_finds_the_fault_in_every_kind_of_file() {
    let long = model(
        &format!(
            r#"state: {{"x": "0..2"}}, moves: [], goal: "{0} nope && {0} x > 0""#,
            "x < 2 &&".repeat(500)
        ),
        "",
    );
    let stderr = engine_on(&long, &["check", "{}"]).stderr;
    assert!(pointed_at(&stderr) == "nope" && stderr.len() < 600, "{stderr}");
    assert_eq!(pointed_at(&solve_native("calendar", "1\n1 2\n1 styx 2000\n", &[]).stderr), "styx");
    // This is noticed when the reader has moved on.
    assert_eq!(pointed_at(&solve_native("polylines", "1\n 1 0 0 0 0\n0\n", &["--ask=count"]).stderr), "1");
    let answers = scratch("answers.jsonl", r#"{"case": oops}"#);
    assert_eq!(pointed_at(&engine(&["verify", "specs/clock.ron", "--answers", &answers]).stderr), "oops");
}

#[test]
fn slips_are_named() {
    for (file, place, cause) in [
        ("continued-string", "4:17", "unknown name `nope`"),
        ("thousands", "1:109", "the comma in `1,000`"),
        ("curly-quotes", "1:10", "curly quote"),
        ("bare-range", "1:82", "`2..=3` is missing its quotes"),
        ("repeated-key", "1:75", "the key `3`"),
    ] {
        let output = engine(&["solve", &format!("tests/cli/faults/{file}.ron")]);
        let first = output.stderr.lines().next().unwrap_or_default();
        assert!(
            output.code == 2 && first.contains(&format!(":{place}: ")) && first.contains(cause),
            "{output:?}"
        );
    }
    let rules = r#"state: {"x": "0..2"}, moves: []"#;
    for (spec, at, cause) in [
        (model(rules, "steps: 12,000,000"), "12", "write `12000000` or `12_000_000`"),
        (model(rules, "steps: 1 000"), "1", "the space in `1 000`"),
        (model(rules, "steps: 1'000"), "1", "the apostrophe in `1'000`"),
        (model(rules, "steps: 1.000"), "1", "the point in `1.000`"),
        (model(rules, "seen: [Gap(1, 2,500)]"), "2", "the comma in `2,500`"),
        (model(rules, "goal: “x == 1”"), "“", "curly quote"),
        (model(rules, r#"goal: "x == 1”, name: "a""#), "”", "curly quote"),
        (model(r#"state: {"x": 0..9}, moves: []"#, ""), "0", r#"write "0..9""#),
        (model(r#"state: {"x": bool}, moves: []"#, ""), "bool", r#"write "bool""#),
        (model(rules, r#"goal: "\xc3\xa9 \u{3d}= \"""#), "\\", "unexpected character"),
        (model(rules, r#"consts: {"a": 1, "\x61": 2}"#), r#""\x61""#, "is repeated"),
        (model(rules, "steps: 1, r#steps: 2"), "r", "is repeated"),
        (r#"(problem: "clock", rules: (glyphs: {7: "a", b'\x07': "b"}))"#.into(), "b", "is repeated"),
        (r#"(problem: "clock", rules: {(1, 2): 0, (1, 0x2,): 0})"#.into(), "(", "is repeated"),
    ] {
        let output = engine_on(&spec, &["solve", "{}"]);
        assert!(output.code == 2 && output.stderr.contains(cause), "{spec}\n{}", output.stderr);
        assert_eq!(pointed_at(&output.stderr), at, "{}", output.stderr);
    }
}

#[test]
fn check_doubts_a_number_that_is_read_as_two() {
    let output = engine_on(
        &model(r#"state: {"x": "0..2"}, moves: [], goal: "x > 0""#, "seen: [Gap(1,000)]"),
        &["check", "{}"],
    );
    assert!(output.stderr.contains("`1,000` is read as several numbers"), "{output:?}");
}

#[test]
fn all_of_rons_grammar_is_read() {
    assert_eq!(engine(&["solve", "tests/cli/faults/spaced-header.ron"]).stdout, "one solution\n#\n");
    for start in [
        "#![enable(implicit_some)] #/* ] */![enable(\nunwrap_newtypes,)] Puzzle (problem: \"nonogram\"",
        r#"(r#problem: "non\x6f\u{67}ram""#,
        "(\u{85}\u{2028}problem\u{b}:\u{a0}r#\"nonogram\"#",
        "(/* /* ( */ \" */ problem: \"nono\\\n   gram\"",
    ] {
        let spec =
            format!("{start}, cases: Some([(name: r\"\\\", rows: [[0b1_]], columns: [[+1u64,],])])) // end");
        let output = engine_on(&spec, &["solve", "{}"]);
        assert_eq!(output.stdout, "one solution\n#\n", "{spec}\n{}", output.stderr);
    }
}

#[test]
fn an_expression_may_be_a_bare_number_bool_or_list() {
    let rules = r#"consts: {"n": 3, "on": true, "w": [[-1, 2], [3, "n"]]}, state: {"x": "0..=n"}, start: {"x": 0},
        moves: [(name: "up", when: true, set: {"x": "x + 1"}, cost: 5)], goal: "on && x == w[1][1]""#;
    assert_eq!(engine_on(&model(rules, "ask: Minimize"), &["solve", "{}"]).stdout, "15\n");
}
