//! The calendar problem and the engine's cycles, against calendars that walk day by day.

mod cycles;
mod defined;
mod explaining;
mod limits;
mod planets;
mod reference;
mod refusals;
mod search;

use serde_json::Value;

fn spec(rules: &str, cases: &[String]) -> String {
    format!("(problem: \"calendar\", rules: ({rules}), cases: [{}])", cases.join(",\n"))
}

/// The `answer` of each case.
fn answers(rules: &str, cases: &[String]) -> Vec<Value> {
    let lines = crate::common::solve(&spec(rules, cases));
    assert_eq!(lines.len(), cases.len());
    let answer =
        |(line, case): (&Value, _)| line.get("answer").unwrap_or_else(|| panic!("{case}: {line}")).clone();
    lines.iter().zip(cases).map(answer).collect()
}

/// Runs a command on a file in the native format.
fn on_native(command: &[&str], bytes: &[u8]) -> crate::common::Output {
    let file = crate::common::scratch("dates.in", bytes);
    crate::common::engine(&[command, &["specs/calendar.ron", "--input", &file]].concat())
}
