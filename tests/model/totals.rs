//! Chances whose total shows a slip, and those that only look as if it did.

use crate::common::{Output, engine_on, scratch};

const FLIP: &str = r#"(name: "flip", set: { "at": "1 - at" }, chance: "0.01")"#;
const BELL: &str = "normal(x, at, 1)";

fn run(command: &str, moves: &str, density: &str, more: &str) -> Output {
    let spec = format!(
        r#"(problem: "model", ask: Probabilities, rules: (state: {{ "at": "0..=1" }}, start: {{ "at": 0 }}, {more}
            moves: [{moves}], readings: {{ "x": (type: "real", chance: "{density}") }}))"#
    );
    engine_on(&spec, &[command, "{}", "--log", &scratch("log.csv", "x\n0.01\n0.5\n0.99\n")])
}

#[track_caller]
fn assert_refused(moves: &str, density: &str, cause: &str) {
    for command in ["solve", "check"] {
        let output = run(command, moves, density, "");
        assert!(output.code == 2 && output.stdout.is_empty() && output.stderr.contains(cause), "{output:?}");
    }
}

#[test]
fn probabilities_that_leave_out_staying_put_are_refused() {
    assert_refused(FLIP, BELL, "from the state at=0 sum to only 0.01");
    assert_refused(&FLIP.replace("0.01", "[1, 0.6][at]"), BELL, "from the state at=1 sum to only 0.6");
    let stay = r#"(name: "stay", when: "at == 0", chance: "0.9")"#;
    assert_refused(&format!("{stay}, {FLIP}"), BELL, "from the state at=1 sum to only 0.01");
}

#[test]
fn weights_are_divided_by_their_sum() {
    let certain = run("solve", &FLIP.replace("0.01", "1"), BELL, "");
    assert!(certain.stdout.contains("look 2: at=1 100.0%"), "{certain:?}");
    let walk = r#"(name: "step", each: { "d": "[-1, 1]" }, set: { "at": "at + d" }, chance: "0.5")"#;
    for (moves, more) in [(FLIP, "weights: true,"), (walk, ""), (&FLIP.replace("0.01", "exp(-3)"), "")] {
        assert_eq!(run("solve", moves, BELL, more), certain, "{moves}");
    }
    let even = |stay| {
        run("solve", &format!("(name: \"stay\", chance: {stay}), {}", FLIP.replace("0.01", stay)), BELL, "")
    };
    assert!(even("1").code == 0 && even("0.01") == even("1"));
}

#[test]
fn a_check_refuses_a_state_without_a_move() {
    assert_refused(r#"(name: "fail", when: "at == 0", set: { "at": 1 })"#, BELL, "at=1 has no move");
}

#[test]
fn percentages_in_a_density_are_refused() {
    let stay = r#"(name: "stay")"#;
    for (density, area) in [
        ("95 * normal(x, at, 1) + 5 * normal(x, 0, 9)", "100"),
        ("normal(x, at, 1) + normal(x, 0, 9)", "2"),
        ("95 * normal(x, at, 1) + 0.001", "95"),
        ("95 * exp(-abs(x - at)) / 2", "more than 2"),
        ("if (x > 0.7) == (at == 1) { 90 } else { 10 }", "more than 2"),
    ] {
        assert_refused(stay, density, &format!("an area of {area} in place of 1, in the state at=0"));
    }
    for density in [
        "0.95 * normal(x, at, 0.01) + 0.05 * normal(x, 0, 9)",
        "2 * normal(x, 0, 1)",
        "50 * exp(-50 * x)",
        "0.5 / sqrt(x)",
        "if x > 0.7 { 0.9 } else { 0.1 }",
    ] {
        assert_eq!(run("solve", stay, density, "").code, 0, "{density}");
    }
}
