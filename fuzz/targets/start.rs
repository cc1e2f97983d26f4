//! The values that a search starts from.

#![no_main]

use engine::session::Start;

const SPEC: &str = r#"(problem: "constraints", ask: Minimize, cases: [()], rules: (
    consts: {"days": "date(2027, 3, 1)..=date(2027, 3, 2)"},
    vars: {"x": "[[1..=12; 2]; 2]", "b": "bool", "e": "[{on, off}; days]"},
    constraints: [(name: "c", holds: "distinct(flat(x))")],
    cost: "x[0][0] + int(b)",
))"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut options = engine_fuzz::options();
    let Ok(start) = Start::parse("start", text) else { return };
    (options.start, options.fewest_changes) = (Some(start.into()), text.len() % 2 == 0);
    engine_fuzz::solve_with(SPEC, &options);
});
