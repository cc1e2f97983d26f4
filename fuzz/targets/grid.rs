//! Puzzles as text grids.

#![no_main]

const RULES: &str = r#"rules: (
    vars: { "cell": "[[1..=12; 3]; 3]" },
    constraints: [(name: "c", holds: "distinct(flat(cell))")],
    clues: { "given": "cell" },
)"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| engine_fuzz::solve_native_under("constraints", RULES, bytes));
