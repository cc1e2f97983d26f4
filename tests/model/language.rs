//! The corners of the language, and its errors with their places.

use super::spec;
use crate::common::{engine_on, solve};

const STATE: &str = r#"state: { "floor": "0..=9", "door": "{open, shut}", "lamp": "[{dark, lit}; 2]" },"#;

#[test]
fn constant_conditions_hold() {
    let conditions = [
        "-1 % 7 == 6 && -7 / 2 == -4 && 7 / -2 == -3 && -7 % -2 == 1",
        "1 << 2 + 1 == 8 && 6 & 3 == 2 && 1 | 2 ^ 3 & 4 == 3 && -2 * -3 == 6",
        "-9223372036854775808 == -9_223_372_036_854_775_807 - 1 && 0xff + 0b11 + 0o7 == 265",
        "3\u{a0}\u{2212}\u{a0}1 == 2",
        "(true || 1 / 0 == 0) && if false { [1][5] } else if true { 2 } else { 1 << 64 } == 2",
        "len([[0; 3]; 2]) == 2 && len([[0; 3]; 2][0]) == 3 && len([]) == 0 && [0; len(lamp)] == [0, 0,]",
        "all(wall in [], wall[0] == 1) && !any(i in 5..5, true) && count(i in 1..=4, i % 2 == 0) == 2",
        "sum(i in 0..100_000, i) == 4_999_950_000 && sum(i in 9223372036854775806..=9223372036854775807, 1) == 2",
        "all(floor in [[1, 2], [2, 3]], floor[1] == floor[0] + 1) && open != shut",
    ];
    for condition in conditions {
        let answers = solve(&spec(
            &format!("{STATE} moves: []"),
            &format!("(ask: Count, steps: 0, goal: \"{condition}\")"),
        ));
        assert_eq!(answers[0]["answer"]["count"], "80", "{condition}: {answers:?}");
    }
}

/// Solves a spec in which `§` marks the place of an error that has all these words.
fn assert_refused(marked: &str, words: &[&str]) {
    let (before, _) = marked.split_once('§').unwrap();
    let place = format!(
        ":{}:{}:",
        before.matches('\n').count() + 1,
        before.rsplit('\n').next().unwrap().chars().count() + 1
    );
    let output = engine_on(&marked.replace('§', ""), &["solve", "{}"]);
    let is_complete = output.stderr.contains(&place) && words.iter().all(|word| output.stderr.contains(word));
    assert!(
        output.code == 2 && is_complete,
        "{marked:.400}\nshould give {place} {words:?}, not {:.400}",
        output.stderr
    );
}

#[test]
fn errors_in_expressions_point_into_the_string() {
    let conditions: [(&str, &[&str]); 19] = [
        ("§flor > 2", &["unknown name `flor`", "did you mean `floor`?"]),
        ("false && door == §shot", &["did you mean `shut`?"]),
        ("floor §= 2", &["compare with `==`"]),
        ("floor > 2 &&§", &["expected a value, found the end"]),
        ("(floor > 2§", &["expected `)`"]),
        ("1 < floor §< 3", &["cannot be chained"]),
        ("§floor + 1", &["expected a bool, found an integer"]),
        ("door == §lit", &["{open, shut}", "{dark, lit}"]),
        ("lamp == §[lit; 3]", &["; 2]", "; 3]"]),
        ("§floor[0] == 1", &["expected an array"]),
        ("§cuont(i in 0..2, true) == 1", &["did you mean `count`?"]),
        ("§min(1) == 1", &["min(a, b)"]),
        ("len([0; §floor]) == 1", &["`floor` is not a constant"]),
        ("floor == §9223372036854775808", &["64-bit"]),
        ("floor == 1§?", &["unexpected character"]),
        ("9 §/ (floor - 3) > -99", &["division by zero", "floor=3 door=open lamp=[dark,dark]"]),
        ("lamp[§floor] == lit", &["index 2 is out of range", "floor=2"]),
        ("floor §<< 62 >= 0", &["overflow", "floor=2"]),
        ("len([0; §1 << 40]) > 0", &["limit"]),
    ];
    for (condition, words) in conditions {
        assert_refused(
            &spec(&format!("{STATE} moves: []"), &format!("(seen: [Gap(0, 0), Look(\"{condition}\")])")),
            words,
        );
    }
}

#[test]
fn errors_in_rules_point_at_their_field() {
    let rules: [(&str, &str); 11] = [
        (r#"moves: [(name: "m", set: { "§flor": "1" })]"#, "did you mean `floor`?"),
        (r#"moves: [(name: "m", set: { "lamp[§true]": "lit" })]"#, "expected an integer"),
        (r#"moves: [(name: "m", set: { "door": "§1" })]"#, "expected a symbol"),
        (r#"moves: [(name: "m", set: { "lamp[0]": "lit", "§lamp[floor % 2]": "lit" })]"#, "assigns twice"),
        (r#"moves: [(name: "m", each: { "d": "§3" })]"#, "a range or an array"),
        (r#"moves: [(name: "m", each: { "d": "0..0" }, cost: "§true")]"#, "expected an integer"),
        (r#"moves: [], always: ["true", "§floor"]"#, "expected a bool"),
        (r#"moves: [], start: { "floor": "§10" }"#, "outside the type"),
        (r#"moves: [], start: { §"flor": "1" }"#, "did you mean `floor`?"),
        (r#"moves: [], consts: { "a": "§b", "b": "1" }"#, "before it is defined"),
        (r#"moves: [], consts: { §"open": "1" }"#, "already the name of a symbol"),
    ];
    for (rules, words) in rules {
        assert_refused(&spec(&format!("{STATE}\n{rules}"), "()"), &[words]);
    }
    assert_refused(&spec(r#"state: { "x": "§int" }, moves: []"#, "()"), &["expected a type"]);
    assert_refused(&spec(r#"state: { "x": "§3..3" }, moves: []"#, "()"), &["no values"]);
    assert_refused(&spec(&format!("{STATE} moves: []"), "(ask: Count, steps: 1, modulo: §0)"), &["modulus"]);
    assert_refused(&spec(&format!("{STATE} moves: []"), "(seen: [§Gap(3, 2)])"), &["minimum"]);
}

#[test]
fn long_and_deep_expressions_work_up_to_a_limit() {
    let shapes: [fn(usize) -> String; 5] = [
        |n| format!("floor{} > 0", " + floor".repeat(n * 20)),
        |n| format!("{}{{ true }}", "if floor == 1 { false } else ".repeat(n * 20)),
        |n| format!("{}true{}", "(".repeat(n), ")".repeat(n)),
        |n| format!("{}true", "!".repeat(n)),
        |n| format!("{}true{}", "any(i in 0..2, ".repeat(n), ")".repeat(n)),
    ];
    for shape in shapes {
        let run = |n, command| {
            engine_on(&spec(&format!("{STATE} moves: [], goal: \"{}\"", shape(n)), "()"), &[command, "{}"])
        };
        assert_eq!([run(240, "solve").code, run(240, "check").code], [0, 0]);
        let refused = run(2000, "solve");
        assert!(refused.code == 2 && refused.stderr.contains("limit"), "{:.300}", refused.stderr);
    }
}

#[test]
fn an_overriding_constant_keeps_its_place() {
    let rules = r#"consts: { "n": "2", "size": "n * 10" }, state: { "x": "0..size" }, moves: []"#;
    let text = spec(
        rules,
        r#"(ask: Count, steps: 0), (ask: Count, steps: 0, consts: { "n": "3", "low": "size - 4" }, goal: "x >= low")"#,
    );
    assert_eq!(engine_on(&text, &["solve", "{}"]).stdout, "20\n4\n");
    assert_eq!(engine_on(&text, &["solve", "{}", "--const", "n=1 + 4"]).stdout, "50\n4\n");
    let unknown = engine_on(&text, &["solve", "{}", "--const", "sise=1"]);
    assert!(unknown.code == 2 && unknown.stderr.contains("did you mean `size`?"), "{unknown:?}");
}

#[test]
fn a_case_cannot_set_a_constant_that_nothing_uses() {
    let rules = r#"consts: { "top": "3" }, state: { "x": "0..=top" }, moves: []"#;
    assert_refused(&spec(rules, r#"(consts: { §"tpo": "9" })"#), &["`tpo`", "did you mean `top`?"]);
}

#[test]
fn len_computes_its_argument() {
    let rules = r#"consts: { "g": "[[1, 2], [3, 4]]" }, state: { "a": "0..5" }, moves: []"#;
    let solve =
        |goal| engine_on(&spec(rules, &format!("(ask: Count, steps: 0, goal: {goal:?})")), &["solve", "{}"]);
    assert_eq!(solve("a < 2 && len(g[a]) == 2").stdout, "2\n");
    assert_eq!(solve("[0; len(g[a])] == [0, 0]").stdout, "5\n");
    for goal in ["len(g[a]) == 2", "[0; len(g[2])] == [0, 0]"] {
        let output = solve(goal);
        assert!(output.code == 2 && output.stderr.contains("index"), "{output:?}");
    }
}

#[test]
fn an_opening_look_prunes_the_start_states() {
    let rules = r#"state: { "a": "0..1_000_000_000", "b": "0..1_000_000_000", "r": "[0..256; 4]" },
        moves: [(name: "up", set: { "a": "a + 1" })]"#;
    let look = "a == 7 && b >= 5 && b < 8 && all(i in 0..4, r[i] % 200 == 60 + i)";
    let cases =
        ["Count", "Candidates"].map(|ask| format!(r#"(ask: {ask}, seen: [Look({look:?}), Look("b == 6")])"#));
    let answers = solve(&spec(rules, &cases.join(",")));
    assert_eq!(answers[0]["answer"]["count"], "1");
    assert_eq!(answers[1]["witness"]["states"][1], "a=8 b=6 r=[60,61,62,63]");
}

#[test]
fn pruning_by_an_opening_look_changes_no_count() {
    let rules = r#"state: { "a": "-9..9", "s": "{p, q, r}", "t": "{r, p}", "f": "bool", "b": "0..25" },
        always: ["b != 0"], moves: []"#;
    let parts = [
        "a == 3",
        "-2 == a",
        "a < 2",
        "a >= -4",
        "5 < b",
        "b <= 7",
        "a != 0",
        "a < b",
        "f",
        "!f",
        "s == q",
        "t == p",
        "50 / b > 4",
        "(a == 1 || b == 2)",
        "!(a < 0 && b > 3)",
        "a > 20",
    ];
    let mut random = engine::Random::new(1);
    for _ in 0..100 {
        let look = [(); 3].map(|()| parts[random.below(parts.len())]).join(" && ");
        let cases = ["", "Gap(0, 0),"].map(|gap| format!("(ask: Count, seen: [{gap} Look({look:?})])"));
        let answers = solve(&spec(rules, &cases.join(",")));
        assert!(answers[0]["answer"]["count"].is_string(), "{answers:?}");
        assert_eq!(answers[0]["answer"], answers[1]["answer"], "{look}");
    }
}

#[test]
fn start_states_are_found_by_backtracking() {
    let rules = r#"state: { "row": "[0..10; 10]" }, moves: [],
        always: ["all(i in 0..10, all(j in 0..i, row[i] != row[j] && abs(row[i] - row[j]) != i - j))"]"#;
    assert_eq!(solve(&spec(rules, "(ask: Count, steps: 0)"))[0]["answer"]["count"], "724");
    let rules = r#"state: { "x": "0..3", "on": "bool", "end": "1..4" }, moves: [], always: ["all(i in 0..end, i != x)"]"#;
    assert_eq!(solve(&spec(rules, "(ask: Count, steps: 0)"))[0]["answer"]["count"], "6");
}

#[test]
fn wide_states_keep_their_values_and_their_order() {
    let rules = r#"state: { "a": "-9223372036854775808..=9223372036854775807", "one": "7..=7", "b": "[0..1 << 40; 2]" },
        start: { "a": "0", "b": "[5, 0]" },
        moves: [(name: "m", each: { "to": "[9223372036854775807, -9223372036854775808]", "row": "[[1 << 39, 1], [2, 3]]" }, set: { "a": "to", "b": "row" })]"#;
    let answers = solve(&spec(rules, "(steps: 1), (ask: Minimize, steps: 1)"));
    let ends = ["a=-9223372036854775808", "a=9223372036854775807"]
        .map(|a| ["[2,3]", "[549755813888,1]"].map(|b| format!("{a} one=7 b={b}")));
    assert_eq!(answers[0]["answer"]["looks"][0]["states"], serde_json::json!(ends.concat()));
    assert_eq!(answers[1]["witness"]["moves"][0], "m(to=9223372036854775807, row=[549755813888,1])");
}
