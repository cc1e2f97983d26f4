//! The `model` problem: its language, its answers, and the commands on top of them.

mod answers;
mod chances;
mod commands;
mod expression;
mod following;
mod guides;
mod language;
mod learning;
mod log_files;
mod logs;
mod long_runs;
mod optimising;
mod plain;
mod planning;
mod tiers;
mod totals;

/// A spec with these fields in its rules, and these cases.
fn spec(rules: &str, cases: &str) -> String {
    format!("(problem: \"model\", rules: (\n{rules}\n), cases: [\n{cases}\n])")
}
