//! Logs, as CSV and as JSON.

#![no_main]

const RULES: &str = r#"rules: (
    state: { "on": "bool" },
    moves: [(name: "stay", chance: 3), (name: "flip", set: { "on": "!on" })],
    readings: {
        "watts": (type: "real", chance: "normal(watts, int(on), 1)"),
        "flow": (type: "{no, yes}", chance: "if on { 0.5 } else { real(int(flow == no)) }"),
    },
    clock: (column: "time", move: "10s"),
)"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = engine_fuzz::file_of(bytes);
    let cases = ["Probabilities", "Likeliest"].map(|ask| format!("(ask: {ask}, log: {:?}),", file.path()));
    engine_fuzz::solve(&format!("(problem: \"model\", {RULES}, cases: [{}])", cases.concat()));
});
