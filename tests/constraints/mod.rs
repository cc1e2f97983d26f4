//! The `constraints` problem, and what it shares with `model`: the language and data files.

mod boards;
mod commands;
mod data;
mod data_files;
mod expression;
mod gallery;
mod kernel;
mod language;
mod listing;
mod plans;
mod publishing;
mod random;
mod setting;
mod steering;
mod steps;
mod tables;
mod tatham;

/// A spec with these fields in its rules, and these cases.
fn spec(rules: &str, cases: &str) -> String {
    format!("(problem: \"constraints\", rules: (\n{rules}\n), cases: [\n{cases}\n])")
}

/// The number of solutions of one constraint.
fn count(vars: &str, holds: &str) -> String {
    let rules = format!("vars: {{ {vars} }}, constraints: [(name: \"it\", holds: \"{holds}\")]");
    let line = crate::common::solve(&spec(&rules, "(ask: Count)")).remove(0);
    line["answer"]["count"].as_str().or(line["message"].as_str()).unwrap().into()
}
