//! `why`, `verify`, traces and `expect` on declared constraints.

use engine::json;

use super::spec;
use crate::common::{engine_on, scratch};

const LATIN: &str = r#"
    vars: { "cell": "[[1..=3; 3]; 3]" },
    constraints: [
        (name: "row", each: { "r": "0..3" }, holds: "distinct(cell[r])"),
        (name: "column", each: { "c": "0..3" }, holds: "distinct([cell[r][c] for r in 0..3])"),
    ],
    clues: { "given": "cell" },
    cost: "cell[2][2]""#;
const TWO_GIVEN: &str = r#"clues: { "given": "[[1, 2, _], [_; 3], _]" }"#;

#[test]
fn why_cites_instances_and_clues_and_tells_the_argument() {
    let why = |more: &[&str]| {
        engine_on(
            &spec(LATIN, &format!("({TWO_GIVEN})")),
            &[&["why", "{}", "--var", "cell[1][2]", "--state"], more].concat(),
        )
    };
    let reason = why(&["3", "--format", "json"]).json().remove(0);
    assert_eq!((&reason["possible"], &reason["minimal"]), (&json!(false), &json!(true)));
    assert_eq!(reason["because"], json!(["row(r=0)", "column(c=2)", "given[0][0]", "given[0][1]"]));
    assert!(why(&["3"]).stdout.contains("by given[0][1], cell[0][1] is 2"), "{}", why(&["3"]).stdout);
    assert_eq!(why(&["1", "--format", "json"]).json()[0]["possible"], true);
    assert!(why(&["4"]).stderr.contains("no state of cell[1][2]"));
}

#[test]
fn why_takes_a_variable_by_what_sentences_call_it() {
    let why = |template: &str, name: &str| {
        let rules = format!(r#"{LATIN}, names: {{ "cell": "{template}" }}"#);
        engine_on(&spec(&rules, &format!("({TWO_GIVEN})")), &["why", "{}", "--var", name, "--state", "3"])
    };
    let (by_name, by_index) = (why("r{r + 1}c{c + 1}", "r2c3"), why("r{r + 1}c{c + 1}", "cell[1][2]"));
    assert_eq!((by_name.stderr.as_str(), by_name.stdout), ("", by_index.stdout));
    assert!(why("r{r + 1}", "r2").stderr.contains("several variables are called `r2`"));
    assert!(why("r{r + 1}", "r4").stderr.contains("there is no variable `r4`"));
}

#[test]
fn verify_evaluates_each_constraint_and_the_cost() {
    let spec = spec(LATIN, &format!("(ask: Minimize, {TWO_GIVEN})"));
    let verify = |cost: i64, cell: engine::Value| {
        let line =
            json!({ "case": 1, "status": "solved", "answer": { "cost": cost, "values": { "cell": cell } } });
        engine_on(&spec, &["verify", "{}", "--answers", &scratch("answers.jsonl", line.to_string())])
    };
    assert_eq!(verify(2, json!([[1, 2, 3], [2, 3, 1], [3, 1, 2]])).code, 0);
    for (cost, cell, message) in [
        (1, json!([[1, 2, 3], [2, 3, 1], [3, 1, 2]]), "costs 2, not 1"),
        (2, json!([[1, 2, 3], [2, 3, 1], [1, 3, 2]]), "column(c=0)"),
        (2, json!([[2, 3, 1], [1, 2, 3], [3, 1, 2]]), "given[0][0]"),
        (2, json!([[1, 2, 3], [2, 3, 1], [4, 1, 2]]), "no value of its type"),
    ] {
        let output = verify(cost, cell);
        assert!(output.code == 1 && output.stderr.contains(message), "{output:?}");
    }
}

#[test]
fn a_trace_names_the_variable_the_values_and_the_constraint() {
    let log = engine_on(&spec(LATIN, &format!("({TWO_GIVEN})")), &["solve", "{}", "-v"]).stderr;
    assert!(
        log.lines().any(|line| ["cell[0][2]", "row(r=0)"].iter().all(|part| line.contains(part))),
        "{log}"
    );
}

#[test]
fn expect_may_show_any_valid_solution() {
    let code = |head: &str, expected: &str| {
        engine_on(&format!("({head}, expect: {expected:?})"), &["solve", "{}"]).code
    };
    let nonogram = r#"problem: "nonogram", cases: [(rows: [[1], [1]], columns: [[1], [1]])]"#;
    let many = |a: char, b: char, grid: &str| {
        format!("many solutions: row 1, column 1 can be `{a}` or `{b}`\n{grid}")
    };
    assert_eq!(
        [
            many('#', '.', "#.\n.#"),
            many('.', '#', ".#\n#."),
            many('#', '.', "#.\n#."),
            many('#', '.', ".#\n#.")
        ]
        .map(|it| code(nonogram, &it)),
        [0, 0, 1, 1]
    );

    let roster = r#"problem: "roster", cases: [(employees: 2, shifts: [(name: "M", demand: [1, 1, 1, 1, 1, 1, 1], block: [7, 7])], work_block: [7, 7], off_block: [7, 7])]"#;
    let (head, on, off) =
        ("week  Mon Tue Wed Thu Fri Sat Sun", "M   M   M   M   M   M   M", "-   -   -   -   -   -   -");
    assert_eq!(
        [(on, off), (off, on), (on, on)].map(|(a, b)| code(roster, &format!("{head}\n   1  {a}\n   2  {b}"))),
        [0, 0, 1]
    );

    let declared = r#"problem: "constraints", rules: (vars: { "x1": "[1..=2; 2]" }, constraints: [(name: "it", holds: "distinct(x1)")]), cases: [(ask: List(n: 2))]"#;
    assert_eq!(
        ["x1 = [1, 2]\nx1 = [2, 1]", "x1 = [2, 1]\nx1 = [1, 2]", "x1 = [2, 1]\nx1 = [2, 1]"]
            .map(|it| code(declared, it)),
        [0, 0, 1]
    );
}

#[test]
fn samples_are_uniform() {
    // Half of the choices of `x` lead to one solution each, and the other half to 99.
    let rules = r#"vars: { "x": "bool", "y": "1..=99", "free": "[bool; 40]" }, constraints: [(name: "it", holds: "x || y == 1")]"#;
    let line = crate::common::solve(&spec(rules, "(ask: Sample(n: 2000, seed: 7))")).remove(0);
    let rare = line["answer"]["samples"].as_array().unwrap().iter().filter(|it| it["x"] == false).count();
    assert!((6..=40).contains(&rare), "{rare} of 2000, where 20 are expected");
}
