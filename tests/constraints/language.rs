//! What the expressions mean, against values worked out without the engine, and what is refused.

use super::{count, spec};
use crate::common::{engine_on, solve};

#[test]
fn constant_expressions_have_their_values() {
    for truth in [
        "[r * 10 + c for r in 0..3 for c in 0..r if c != 1] == [10, 20]",
        "sum([3, 4]) == 7 && min([3, 4]) == 3 && max(i in 1..=4, -i) == -1 && count([true, false, true]) == 2",
        "all([]) && !any([]) && sum([]) == 0",
        "flat([[1], [], [2, 3]]) == [1, 2, 3] && len([[1], [], [2, 3]][2]) == 2 && int(2 > 1) == 1",
        "3 in [1, 3] && 5 in 2..=5 && !(5 in 2..5) && 1 + 1 in set([2]) && [1, 2] in [[1], [1, 2]]",
        "set(1..4) | set([7]) == set([7, 3, 2, 1]) && set(1..4) & set([3, 9]) == set([3]) && set(1..4) - set([2]) == set([1, 3])",
        "len(insert(set([2]), 2)) == 1 && remove(set([2]), 2) == set([]) && subset(set([]), set([1])) && [i for i in set([5, 2])] == [2, 5]",
        "1 / 2.0 == 0.5 && real(3) > 2.5 && sqrt(16) == 4 && abs(ln(exp(2)) - 2) < 1e-12 && sum([1, 0.5]) == 1.5",
        "abs(normal(1, 0, 2) - 0.17603266338) < 1e-10",
        "circuit([1, 2, 0]) && !circuit([1, 0, 2]) && circuit([0]) && !circuit([1, 3, 0])",
        "disjunctive([0, 2, 1], [2, 1, 0]) && !disjunctive([0, 1], [2, 1]) && cumulative([0, 1], [2, 2], [1, 2], 3) && !cumulative([0, 1], [2, 2], [2, 2], 3)",
        "connected([[false]]) && connected([[true, true], [false, true]]) && !connected([[true, false], [false, true]])",
        "one_loop([true; 3], [[5, 6], [6, 7], [7, 5]]) && !one_loop([false; 3], [[5, 6], [6, 7], [7, 5]])",
        "runs([true, false, true, true], [1, 2]) && runs([false], []) && lex_less([1, 2], [1, 3]) && !lex_less([1], [1]) && table([1, 2], [[0, 0], [1, 2]])",
    ] {
        assert_eq!(count(r#""x": "0..3""#, truth), "3", "{truth}");
        assert_eq!(count(r#""x": "0..3""#, &format!("!({truth})")), "0", "{truth}");
    }
}

#[test]
fn counts_are_the_known_ones() {
    let queens = "distinct(q) && distinct([q[i] + i for i in 0..8]) && distinct([q[i] - i for i in 0..8])";
    assert_eq!(count(r#""q": "[0..8; 8]""#, queens), "92");
    let latin = "all(row in g, distinct(row)) && all(c in 0..4, distinct([row[c] for row in g]))";
    assert_eq!(count(r#""g": "[[0..4; 4]; 4]""#, latin), "576");
    assert_eq!(count(r#""g": "[[0..4; 2]; 2]""#, "distinct([row[c] for row in g for c in 0..2])"), "24");
    assert_eq!(count(r#""next": "[0..7; 7]""#, "circuit(next)"), "720");
    assert_eq!(count(r#""g": "[[bool; 3]; 3]""#, "connected(g)"), "219");
    assert_eq!(count(r#""b": "[bool; 100]""#, "count(b) == 50"), "100891344545564193334812497256");
    assert_eq!(
        count(r#""x": "-9223372036854775808..=9223372036854775807""#, "x != 0"),
        "18446744073709551615"
    );
    assert_eq!(count(r#""x": "0..1 << 40", "y": "0..1 << 40""#, "x + y == 10 && x < y"), "5");
    assert_eq!(count(r#""x": "0..1 << 60", "y": "0..1 << 60""#, "x < y && y < x"), "0");
}

#[test]
fn wide_variables_have_each_solution_counted_once() {
    let pairs = (-70..70).flat_map(|x| (0..90).map(move |y| (x, y)));
    let expected = pairs.filter(|(x, y)| x * x + 3 * y < 400 && x != y).count();
    assert_eq!(
        count(r#""x": "-70..70", "y": "0..90""#, "x * x + 3 * y < 400 && x != y"),
        expected.to_string()
    );
}

#[test]
fn a_fault_from_a_variable_only_breaks_its_instance() {
    assert_eq!(count(r#""x": "-2..=2""#, "6 / x > 0"), "2");
    assert_eq!(count(r#""x": "-2..=2""#, "!(6 / x > 0)"), "2");
    assert_eq!(count(r#""x": "-2..=2""#, "x == 0 || 6 / x > 0"), "3");
    assert_eq!(count(r#""x": "-2..=2""#, "6 / x > 0 || true"), "4");
    assert_eq!(count(r#""x": "0..=5""#, "all(i in 0..x, [1, 1, 1][i] == 1)"), "4");
    assert_eq!(count(r#""a": "[0..2; 3]""#, "any(i in 0..3, a[i] == 1 && i < 2 && a[i + 1] == 1)"), "3");
}

#[test]
fn mistakes_are_named() {
    for (holds, message) in [
        ("a[3] == 0", "the index 3 is out of range for an array of length 3"),
        ("x / 0 == 1", "division by zero"),
        ("x * 9223372036854775807 > 0", "overflow"),
        ("min([]) == x", "`min` of nothing"),
        ("distinct([a[i] for i in 0..x])", "is not constant"),
        ("x < sqrt(2)", "a real cannot depend on a variable"),
        ("table(a, [[1, 2]])", "a row of the table has length 2, not 3"),
        ("table(a, [a])", "cannot depend on a variable"),
        ("disjunctive(a, [1, 1])", "has length 2, not 3"),
        ("connected([x == 1], [[0, 1]])", "an edge ends at 1"),
        ("x in set(a)", "only in a `model`"),
        ("follows(missing, a)", "expected the name of a machine"),
        ("sum(i in 0..1 << 40, x) == 0", "over the limit"),
        ("sum([[x]]) == 0", "expected one row of values"),
    ] {
        let found = count(r#""x": "0..3", "a": "[0..3; 3]""#, holds);
        assert!(found.contains(message), "{holds}: {found}");
    }
}

#[test]
fn defs_see_only_their_parameters_and_what_came_before() {
    let message = |defs: &str, holds: &str| {
        let rules = format!(
            r#"vars: {{ "x": "0..9" }}, defs: {{ {defs} }}, constraints: [(name: "it", each: {{ "i": "0..1" }}, holds: "{holds}")]"#
        );
        solve(&spec(&rules, "(ask: Count)"))[0].to_string()
    };
    assert!(message(r#""f(x)": "x + 1", "g": "f(f(x))""#, "g < 5").contains(r#""count":"3""#));
    assert!(message(r#""f(a)": "a + i""#, "f(x) > 0").contains("unknown name `i`"));
    assert!(message(r#""f(a)": "f(a)""#, "true").contains("cannot use itself"));
    assert!(message(r#""f": "g", "g": "1""#, "true").contains("used before it is defined"));
    assert!(message(r#""f(a)": "a""#, "f(1, 2) > 0").contains("wrong arguments"));
}

#[test]
fn a_sequence_counts_once_however_many_runs_accept_it() {
    let rules = r#"
        consts: { "wanted": "2" },
        vars: { "word": "[{a, b}; 5]" },
        automata: { "has_bs": (
            reads: "letter", state: { "seen": "0..=wanted" }, start: { "seen": "0" }, goal: "seen == wanted",
            moves: [(name: "skip"), (name: "take", when: "letter == b", set: { "seen": "seen + 1" })],
        ) }"#;
    let cases = ["follows(has_bs, word)", "!follows(has_bs, word)"]
        .map(|holds| format!(r#"(ask: Count, constraints: [(name: "it", holds: "{holds}")]),"#));
    let counts =
        Vec::from_iter(solve(&spec(rules, &cases.concat())).iter().map(|it| it["answer"]["count"].clone()));
    assert_eq!(counts, ["26", "6"]);
}

#[test]
fn sets_of_any_size_are_states() {
    let spec = r#"(problem: "model", rules: (
        state: { "left": "set(70..200)", "few": "[set(-2..1); 1]" }, start: { "left": "set([70, 134, 199])", "few": "[set([])]" },
        moves: [(name: "drop", each: { "j": "left" }, set: { "left": "remove(left, j)", "few[0]": "insert(few[0], j % 3 - 2)" }, cost: "j * len(left)")],
        goal: "len(left) == 0"), cases: [(ask: Minimize), (ask: Count, steps: 3)])"#;
    let answers = solve(spec);
    assert_eq!(answers[0]["answer"]["cost"], 70 * 3 + 134 * 2 + 199);
    assert_eq!(answers[0]["witness"]["states"][1], "left={134,199} few=[{-1}]");
    assert_eq!(answers[1]["answer"]["count"], "6");
}

#[test]
fn a_model_runs_a_comprehension_over_its_variables() {
    let spec = r#"(problem: "model", rules: (
        state: { "a": "[0..4; 3]" }, start: { "a": "[0, 1, 2]" },
        moves: [(name: "turn", set: { "a": "[(x + 1) % 4 for x in a]" })], goal: "a == [3, 0, 1]"), cases: [(ask: Minimize)])"#;
    assert_eq!(solve(spec)[0]["answer"]["cost"], 3);
}

#[test]
fn a_table_that_is_too_short_for_its_variable_draws_a_warning() {
    let warned = |cost: &str, command: &str| {
        let consts = r#"consts: { "pay": "[9, 5]", "rows": "[[1], [1, 2, 3]]", "rate": "[1.0, 2.0, 3.0]" }"#;
        let rules = format!(r#"{consts}, vars: {{ "who": "0..3" }}, cost: "{cost}""#);
        engine_on(&spec(&rules, "(ask: Minimize)"), &[command, "{}"]).stderr
    };
    for command in ["solve", "check"] {
        assert!(warned("pay[who]", command).contains("this index can be 2, but the array has length 2"));
        for meant in ["if who < 2 { pay[who] } else { 0 }", "pay[who - 1]", "rows[1][who]"] {
            assert_eq!(warned(meant, command), "", "{meant}");
        }
    }
    assert_eq!(warned("rate[who]", "solve"), "");
}
