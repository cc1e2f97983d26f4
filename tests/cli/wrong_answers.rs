//! Ordinary specs that would get a confident wrong answer, or a part of one, from a plain reading.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::read;
use crate::common::{Output, engine, engine_on, scratch};

fn fault(name: &str, more: &[&str]) -> Output {
    engine(&[&["solve", &format!("tests/cli/faults/{name}")], more].concat())
}

#[track_caller]
fn assert_refused(output: &Output, words: &[&str]) {
    assert!(output.code == 2 && words.iter().all(|it| output.stderr.contains(it)), "{output:?}");
}

#[test]
fn a_hidden_entry_of_a_clue_says_nothing_even_where_it_has_no_value() {
    assert_eq!(fault("hidden-clue.ron", &["--format=json"]).json()[0]["answer"]["solutions"], "many");
    for (clue, shown) in [
        ("[6 / x[0], 6 / x[1]]", "[6, _]"),
        ("[[7][x[i] - 1] for i in 0..3 if i < 2]", "[7, _]"),
        ("[[6 / v] for v in x]", "[[6], _]"),
        ("flat([[6 / v for v in x]], [1 / x[1]])", "[6, _, _]"),
        ("shares(6)", "[6, _]"),
        ("[q + 1 for q in shares(6)]", "[7, _]"),
        ("if x[0] > 0 { shares(6) } else { [0, 0] }", "[6, _]"),
    ] {
        let spec = format!(
            r#"(problem: "constraints", rules: (vars: {{ "x": "[0..=1; 2]" }}, clues: {{ "q": "{clue}" }},
                defs: {{ "shares(n)": "[n / v for v in x]" }}), cases: [(clues: {{ "q": "{shown}" }})])"#
        );
        let listed = engine_on(&spec, &["solve", "{}", "--ask=list", "--format=json"]);
        let solutions = listed.json()[0]["answer"]["listed"].clone();
        let solutions =
            BTreeSet::from_iter(solutions.as_array().unwrap().iter().map(|it| it["x"].to_string()));
        assert_eq!(Vec::from_iter(solutions), ["[1,0]", "[1,1]"], "{clue}");
        let verified = engine_on(&spec, &["verify", "{}", "--answers", &scratch("answers", listed.stdout)]);
        assert!(verified.stdout.starts_with("witnesses: 2 valid"), "{clue}: {verified:?}");
    }
}

#[test]
fn a_new_puzzle_shows_the_entries_that_have_a_value() {
    let rules = r#"(problem: "constraints", rules: (vars: { "x": "[0..=3; 2]" }, clues: { "q": "[6 / v for v in x]" },
        constraints: [(name: "gap", holds: "x[1] == 0 && x[0] > 0")]))"#;
    let made = engine_on(rules, &["generate", "--from", "{}"]);
    assert!(
        made.code == 0 && made.stdout.contains(", _]") && made.stdout.contains("one solution"),
        "{made:?}"
    );
}

#[test]
fn a_price_that_maximising_would_earn_is_refused() {
    assert_refused(&fault("soft-maximize.ron", &[]), &["soft-maximize.ron:2:", "negative"]);
    let spec = read("tests/cli/faults/soft-maximize.ron");
    assert_eq!(engine_on(&spec.replace("soft: 5", "soft: -5"), &["solve", "{}"]).stdout, "0\n");
    let worst = engine_on(&spec.replace("Maximize", "Minimize"), &["solve", "{}", "--ask=maximize"]);
    assert_eq!((&*worst.stdout, &*worst.stderr), ("5\n", ""));
}

#[test]
fn solving_tries_each_kind_of_promise() {
    assert_refused(&fault("false-bound.ron", &[]), &["this bound is false", "`p=1`"]);
    let spec = read("tests/cli/faults/false-bound.ron").replace("50", "1");
    assert_eq!(engine_on(&spec, &["solve", "{}"]).stdout, "2\n");
    let forced = spec.replace(r#"cost: "10""#, r#"cost: "10", forced: true"#);
    assert_refused(&engine_on(&forced, &["solve", "{}"]), &["a forced move is wrong"]);
    let preferred = spec.replace("bounds:", r#"prefer: { "p": Less }, bounds:"#);
    assert_refused(&engine_on(&preferred, &["solve", "{}"]), &["this preference is false"]);
}

#[test]
fn every_candidate_is_listed() {
    let look = &fault("many-candidates.ron", &["--format=json"]).json()[0]["answer"]["looks"][0];
    assert_eq!(
        (look["states"].as_array().unwrap().len(), &look["states"][19_998]),
        (19_999, &json!("19999"))
    );
    assert_eq!(fault("many-candidates.ron", &[]).stdout.lines().count(), 20_000);
}

#[test]
fn what_is_far_past_a_size_limit_is_refused_before_much_work() {
    assert_refused(&fault("doubling-defs.ron", &["--work-limit=100000"]), &["over the limit"]);
    assert_refused(&fault("wide-candidates.ron", &["--work-limit=5000000"]), &["candidates"]);
    let sparse = read("tests/cli/faults/wide-candidates.ron").replace("x > 5", "x < 2000 || x == 1 << 61");
    assert!(engine_on(&sparse, &["solve", "{}"]).stdout.starts_with("x: 2001 states"));
}

fn with_data(spec: &str, data: &str) -> Output {
    engine_on(spec, &["solve", "{}", "--input", &scratch("data.json", data)])
}

#[test]
fn constants_use_the_keys_of_the_data_and_a_missing_one_is_named() {
    let spec = read("tests/cli/faults/data-order.ron");
    assert_eq!(with_data(&spec, r#"{"size": [1, 2]}"#).stdout, "possible\nx = [0, 0]\n");
    assert_refused(
        &with_data(&spec, r#"{"sizes": [1, 2]}"#),
        &["`size`", "data.json", "did you mean `sizes`"],
    );
}

#[test]
fn a_whole_real_in_data_serves_as_an_integer_and_stays_a_real_where_it_can() {
    let shop = |time| {
        with_data(&read("specs/job-shop.ron"), &format!(r#"{{"machine": [[0, 1], [1, 0]], "time": {time}}}"#))
    };
    assert_eq!(shop("[[3.0, 4.0], [3.0, 4.0]]").stdout, "7\n");
    assert_refused(&shop("[[3.0, 4.0], [3.5, 4.0]]"), &["data.json", "`time[1][0]` is 3.5"]);
    let half = r#"(problem: "constraints", ask: Minimize, rules: (vars: { "x": "bool" }, cost: "round(10 * (a / b))"))"#;
    assert_eq!(with_data(half, r#"{"a": 1.0, "b": 2.0}"#).stdout, "5\n");
    let clued =
        r#"(problem: "constraints", ask: Count, rules: (vars: { "x": "[0..3; 2]" }, clues: { "x": "x" }))"#;
    assert_eq!(with_data(clued, r#"{"clues": {"x": [2.0, null]}}"#).stdout, "3\n");
}

#[test]
fn a_bad_symbol_in_data_has_its_index() {
    let spec = r#"(problem: "constraints", rules: (vars: { "x": "{early, late}" },
        constraints: [(name: "c", holds: "x == wish[0][0]")]))"#;
    assert_refused(&with_data(spec, r#"{"wish": [["late"], ["erly"]]}"#), &["`wish[1][0]`", "`early`"]);
}

#[test]
fn rounding_is_exact_on_a_quotient_of_integers() {
    for (expression, value) in [
        ("round(2.5)", 3),
        ("floor(-0.5)", -1),
        ("ceil(7 / 2)", 4),
        ("floor(7 / -2)", -4),
        ("round(-7 / 2)", -4),
        ("round(5 / 4)", 1),
        ("ceil(9007199254740993 / 1)", 9_007_199_254_740_993i64),
    ] {
        let spec = format!(
            r#"(problem: "constraints", ask: Minimize, cases: [()], rules: (vars: {{ "x": "bool" }}, cost: "{expression}"))"#
        );
        assert_eq!(engine_on(&spec, &["solve", "{}"]).stdout, format!("{value}\n"), "{expression}");
    }
}

#[test]
fn the_least_integer_has_a_remainder_by_minus_one() {
    assert_eq!(
        engine(&["flatzinc", "tests/cli/faults/least-mod.fzn", "-a"]).stdout,
        "z = 0;\n----------\n==========\n"
    );
    let divisors = "var -3..3: d :: output_var; var int: z :: output_var;
        constraint int_mod(-9223372036854775808, d, z); solve satisfy;";
    assert_eq!(engine(&["solve", &scratch("mod.fzn", divisors), "--ask=count"]).stdout, "6\n");
}

#[test]
fn puzzles_of_one_seed_differ_from_grade_to_grade_and_within_a_book() {
    let mut solutions = BTreeSet::new();
    for grade in ["easy", "medium", "hard"] {
        let book = engine(&[
            "generate",
            "--from=specs/puzzles/sudoku.ron",
            "--cases=2",
            "--seed=5",
            "--grade",
            grade,
        ]);
        let answers = engine_on(&book.stdout, &["solve", "{}", "--format=json"]).json();
        solutions.extend(answers.iter().map(|it| it["answer"]["values"].to_string()));
    }
    assert_eq!(solutions.len(), 6);

    let three = r#"(problem: "constraints", rules: (vars: { "x": "1..=3" }, clues: { "given": "x" }))"#;
    let all = engine_on(three, &["generate", "--from", "{}", "--cases=5", "--native"]);
    assert_eq!(
        (all.code, BTreeSet::from_iter(all.stdout.lines()).len(), all.stdout.lines().count()),
        (3, 3, 3)
    );
}

#[test]
fn only_steps_that_end_in_a_single_solution_have_a_grade() {
    for options in [
        &["specs/nonogram-faulty.ron"][..],
        &["specs/money.ron", "--steps=1"],
        &["specs/money.ron", "--work-limit=1"],
    ] {
        assert_eq!(
            engine(&[&["explain", "--format=json"], options].concat()).json()[0].get("grade"),
            Some(&Value::Null)
        );
        assert!(!engine(&[&["explain"], options].concat()).stdout.contains("Grade"));
    }
}

fn with_log(spec: &str, log: &str, format: &str) -> Output {
    engine_on(spec, &["solve", "{}", "--log", &scratch("log.csv", log), "--format", format])
}

const STEP: &str = "x\n0\n0\n10\n10\n";

#[test]
fn a_table_of_probabilities_has_every_state() {
    let spec = read("tests/cli/faults/flat.ron");
    for (states, rows) in [(100, 90_000), (300, 2), (20_000, 2)] {
        let table = with_log(
            &spec.replace("0..100", &format!("0..{states}")),
            &format!("y\n{}", "1\n".repeat(rows)),
            "csv",
        );
        let last = Vec::from_iter(table.stdout.lines().last().unwrap().split(','));
        let total = match &last[5..] {
            [] => last[3].parse::<f64>().unwrap() * ((table.stdout.lines().count() - 1) / rows) as f64,
            columns => columns.iter().map(|it| it.parse::<f64>().unwrap()).sum(),
        };
        assert!((total - 1.0).abs() < 1e-9, "{states} states sum to {total}");
    }
}

#[test]
fn a_remainder_that_is_dropped_on_the_way_into_a_chance_is_an_error() {
    let spec = read("tests/cli/faults/whole-division.ron");
    assert_refused(&with_log(&spec, STEP, "text"), &["3 / 300", "floor"]);
    let with = |chance: &str| {
        let spec = spec.replace("chance: \"p\"", &format!("chance: {chance:?}"));
        with_log(
            &spec.replace("state:", r#"defs: { "twice(w)": "2 * w", "pick(i)": "[0.5, 0.1][i]" }, state:"#),
            STEP,
            "text",
        )
    };
    for chance in
        ["0.5 + p", "twice(7 / 2)", "twice(int(s == a) / 2) + 1", "real(switches / 2)", "sum([1, p])"]
    {
        assert_refused(&with(chance), &["divides integers"]);
    }
    for chance in [
        "rows / switches",
        "pick(p)",
        "pick(int(s == a) / 2)",
        "if p == 0 { 1 } else { 2 }",
        "floor(7 / 2)",
        "real(switches) / rows",
    ] {
        assert_eq!(with(chance).code, 0, "{chance}");
    }
}

#[test]
fn a_state_without_a_move_needs_the_rules_to_say_so() {
    let spec = read("tests/cli/faults/dead-end.ron");
    assert_refused(&with_log(&spec, STEP, "text"), &["s=b", "dead_ends: true"]);
    assert_refused(&with_log(&spec, &format!("x\n{}", "0\n".repeat(100)), "text"), &["s=b"]);
    let ended = with_log(&spec.replace("state:", "dead_ends: true, state:"), STEP, "json");
    assert_eq!(ended.json()[0]["answer"]["looks"][2]["states"], json!(["s=a"]));
}

#[test]
fn the_chances_of_a_finite_reading_sum_to_at_most_one() {
    let spec = read("tests/cli/faults/over-one.ron");
    assert_refused(&with_log(&spec, "y\n0\n", "text"), &["sum to 100", "s=a"]);
    let with = |ty: &str, chance: &str| {
        let reading = format!(r#"readings: {{ "y": (type: "{ty}", chance: "{chance}") }}))"#);
        with_log(&format!("{}{reading}", spec.split_once("readings:").unwrap().0), "y\n1\n", "text").code
    };
    assert_eq!(
        [with("0..4", "0.3"), with("0..1000000", "normal(y, 1, 0.1)"), with("0..9", "1.0 / (y + 1)")],
        [2; 3]
    );
    assert_eq!(
        [with("0..4", "0.25"), with("0..1000000", "normal(y, 1, 2)"), with("0..9", "0.1 / y")],
        [0; 3]
    );
}

#[test]
fn a_chance_far_out_in_a_tail_survives_whatever_it_passes_through() {
    let spec = read("tests/cli/faults/underflow.ron");
    let density = "normal(x, if s == a { 0 } else { 10 }, 1)";
    let with = |form: &str| {
        with_log(
            &spec.replace(&format!("id({density})"), &form.replace("P", density)),
            "x\n0\n0\n60\n10\n",
            "text",
        )
    };
    let inline = with("P");
    assert!(inline.stdout.contains("look 3: s=b 100.0%"), "{inline:?}");
    assert_eq!(with("id(P)").stdout, inline.stdout);
    for form in
        ["2 * P - P", "sqrt(P * P)", "exp(ln(P))", "max([P, P / 2])", "if P > 0 { P } else { 0 }", "abs(-P)"]
    {
        assert!(with(form).stdout.lines().take(5).eq(inline.stdout.lines().take(5)), "{form}");
    }
}

#[test]
fn a_move_keeps_a_share_that_floating_point_cannot_hold() {
    let spec = read("tests/cli/faults/underflow.ron").replace(r#"chance: "0.01""#, r#"chance: "exp(-900)""#);
    // A flip costs 900, and each row that is read in the wrong state 50.
    let log = |rows| format!("x\n{}{}", "0\n".repeat(40), "10\n".repeat(rows));
    let last = |rows| {
        with_log(&spec, &log(rows), "csv").stdout.lines().last().unwrap().split(',').nth(2).map(String::from)
    };
    assert_eq!([last(17), last(19)], ["s=a", "s=b"].map(|it| Some(it.into())));
}

#[test]
fn flatzinc_has_the_names_and_shapes_of_the_ozn_file_beside_it() {
    let (file, flat) =
        ("tests/cli/faults/names.fzn", scratch("names.fzn", read("tests/cli/faults/names.fzn")));
    let why = engine(&["why", file, "--var=cell[1,1]", "--state=2"]);
    assert!(why.stdout.starts_with("2 at cell[1,1] is impossible"), "{why:?}");
    let [named, unnamed] = [file, &flat].map(|it| engine(&["solve", it, "--format=json"]));
    assert_eq!(named.json()[0]["answer"]["values"]["cell"][1][1], 2);
    for answers in [named.stdout, unnamed.stdout] {
        assert!(
            engine(&["verify", file, "--answers", &scratch("answers", answers)])
                .stdout
                .starts_with("witnesses: 1 valid")
        );
    }
    // MiniZinc itself reads the solver's output by the flat names.
    assert!(engine(&["flatzinc", file]).stdout.starts_with("X_INTRODUCED_0_ = array1d(1..4, "));
    std::fs::write(flat.replace(".fzn", ".ozn"), read("tests/cli/faults/names.ozn").replace("_0_", "_9_"))
        .unwrap();
    assert!(engine(&["solve", &flat]).stdout.contains("X_INTRODUCED_0_ = "));
}
