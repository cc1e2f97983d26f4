//! Data files, for both declared problems.

use crate::common::{Output, engine_on, scratch};

const SPEC: &str = r#"(problem: "constraints", ask: Count, rules: (
    consts: { "top": "1", "cost": "[[0]]", "on": "true", "first": "red" },
    vars: { "x": "[0..=top; 2]", "c": "{red, blue}" },
    constraints: [(name: "it", holds: "on && sum(x) <= sum(flat(cost)) && c == first")],
    clues: { "given": "x" },
))"#;

fn run(name: &str, data: &str, more: &[&str]) -> Output {
    engine_on(SPEC, &[&["solve", "{}", "--input", &scratch(name, data)], more].concat())
}

#[test]
fn every_form_gives_the_same_answer() {
    for (name, data) in [
        ("a.json", r#"{"top": 3, "cost": [[1, 0], [0, 1]], "on": true, "first": "blue"}"#),
        ("a.json", "\u{feff}[\r\n {\"top\": 3,\r\n \"cost\": [[2], []]}\r\n]\r\n"),
        ("a.dzn", "% data\ntop = 3; cost = [| 1, 0\n | 0, 1 |]; /* more */ on = true; first = blue"),
        ("a.dzn", "top=3;\ncost = array2d(1..2, 0..1, [3, -1, 0, 0,]);\n"),
    ] {
        assert_eq!(run(name, data, &[]).stdout, "6\n", "{data}");
    }
}

#[test]
fn lines_are_cases_with_names_and_clues() {
    let data =
        "{\"name\": \"free\", \"cost\": [[9]]}\n{\"cost\": [[9]], \"clues\": {\"given\": [1, null]}}\n";
    let lines = run("cases.jsonl", data, &["--format", "json", "--const", "top=2"]).json();
    assert_eq!(
        (&lines[0]["name"], &lines[0]["answer"]["count"], &lines[1]["answer"]["count"]),
        (&"free".into(), &"9".into(), &"3".into())
    );
}

#[test]
fn bad_data_is_refused_with_its_cause() {
    for (data, message) in [
        (r#"{"tpo": 3}"#, "the rules have no constant `tpo`"),
        (r#"{"first": "top"}"#, "\"top\" is no symbol"),
        (r#"{"top": 3.5}"#, "`top` is 3.5"),
        (r#"{"top": null}"#, "in `top`: a value is missing"),
        (r#"{"top": {"a": 1}}"#, "an object is not a value"),
        (r#"{"top": 9223372036854775808}"#, "does not fit"),
        (r#"{"clues": {"given": [1]}}"#, "expected a row of 2 entries, found 1"),
        (r#"{"clues": {"gven": [1, 1]}}"#, "no clue `gven`"),
        ("top = 3;\ncost = [1 2];", "2:11"),
        ("top = 3; top = 4;", "assigned twice"),
        ("cost = array2d(1..2, 1..2, [1]);", "1 values for 4 places"),
        ("top = 1..99999999999;", "limited"),
        ("3 4 5", "expected a row of 2 cells"),
    ] {
        let output = run("bad.txt", data, &[]);
        assert!(output.code == 2 && output.stderr.contains(message), "{data}: {output:?}");
    }
}

#[test]
fn a_model_reads_data_too() {
    let spec = r#"(problem: "model", ask: Minimize, rules: (consts: { "next": "[[1], []]" }, state: { "at": "0..len(next)" }, start: { "at": "0" },
        moves: [(name: "go", each: { "to": "next[at]" }, set: { "at": "to" })], goal: "len(next[at]) == 0"))"#;
    let data = scratch("graph.json", r#"{"next": [[1, 2], [0], [1, 3], []]}"#);
    assert_eq!(engine_on(spec, &["solve", "{}", "--input", &data]).stdout, "2\n");
}

#[test]
fn data_that_lacks_a_key_does_not_borrow_the_example() {
    let shop = include_str!("../../specs/job-shop.ron");
    let solve = |spec: &str, data: &str, more: &[&str]| {
        engine_on(spec, &[&["solve", "{}", "--input", &scratch("shop.json", data)], more].concat())
    };
    let ones = |jobs| format!(r#"{{"time": {:?}}}"#, vec![[1; 4]; jobs]);
    let undeclared = shop.replace(r#"data: ["machine", "time"],"#, "");
    for (spec, jobs) in [(shop, 5), (shop, 2), (&undeclared, 2)] {
        let output = solve(spec, &ones(jobs), &[]);
        assert!(output.code == 2 && output.stderr.contains("but lacks `machine`"), "{output:?}");
    }
    assert_eq!(solve(shop, "{}", &[]).stdout, "21\n");
    assert_eq!(solve(shop, &ones(1), &["--const=machine=[[0, 1, 2, 3]]"]).stdout, "4\n");
    assert_eq!(solve(&undeclared, &ones(5), &[]).stdout, "6\n");
    let misspelt = solve(&shop.replace(r#""time"],"#, r#""times"],"#), "{}", &[]);
    assert!(misspelt.stderr.contains("did you mean `time`"), "{misspelt:?}");
}

#[test]
fn data_may_leave_a_table_or_a_default_of_the_same_length() {
    let spec = r#"(problem: "constraints", ask: Maximize, rules: (
        consts: { "worth": "[1, 2]", "times": "[3, 3]", "bonus": "[0, 10]" }, vars: { "x": "0..=1" },
        cost: "sum(i in 0..len(worth), worth[i] * times[i]) + bonus[x]"))"#;
    let data = scratch("data.json", r#"{"worth": [5]}"#);
    assert_eq!(engine_on(spec, &["solve", "{}", "--input", &data]).stdout, "25\n");
}
