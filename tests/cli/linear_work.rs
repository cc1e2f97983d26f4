//! Wide domains and long chains take work and memory in proportion to their size.

use crate::common::{Output, engine, engine_on};

fn run(command: &str, rules: &str, limits: [&str; 2]) -> Output {
    let spec = format!(r#"(problem: "constraints", ask: Satisfy, cases: [()], rules: ({rules}))"#);
    engine_on(&spec, &[command, "{}", limits[0], limits[1]])
}

#[test]
fn remainders_that_clash_are_refuted_at_once() {
    let rules = r#"vars: { "n": "0..=1000000000000" }, constraints: [(name: "both", holds: "n % 10 == 3 && n % 4 == 2")]"#;
    assert_eq!(run("solve", rules, ["--work-limit=100000", "--max-memory=8M"]).stdout, "impossible\n");
    let by_cases = engine(&["solve", "tests/cli/faults/creep-time-limit.ron", "--work-limit=1000000"]);
    assert_eq!(by_cases.stdout, "impossible\n");
}

#[test]
fn a_long_chain_of_precedences_is_solved() {
    let rules = r#"vars: { "at": "[0..=900000; 20000]" },
        constraints: [(name: "later", each: { "k": "1..20000" }, holds: "at[k - 1] + 7 <= at[k]")]"#;
    let output = run("solve", rules, ["--work-limit=100000000", "--max-memory=50M"]);
    assert!(output.code == 0 && output.stdout.contains("139993"), "{output:?}");
}

#[test]
fn a_wide_permutation_is_solved() {
    let rules =
        r#"vars: { "seat": "[0..700; 700]" }, constraints: [(name: "apart", holds: "distinct(seat)")]"#;
    let output = run("solve", rules, ["--work-limit=200000000", "--max-memory=60M"]);
    let seats = output.stdout.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
    assert_eq!(std::collections::BTreeSet::from_iter(seats).len(), 700, "{output:?}");
}

#[test]
fn every_link_of_a_long_chain_is_shown_to_be_needed() {
    let rules = r#"vars: { "on": "[bool; 4001]" },
        constraints: [(name: "turn", each: { "k": "0..4001" }, holds: "on[k] != on[(k + 1) % 4001]")]"#;
    let output = run("why", rules, ["--work-limit=100000000", "--format=json"]);
    let conflict = &output.json()[0]["because"];
    assert_eq!(conflict.as_array().map(Vec::len), Some(4001), "{:.300}", output.stdout);
}
