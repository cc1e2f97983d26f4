//! A log with sequences and inputs, whole and as it grows.

#![no_main]

use engine::{Registry, Spec};

const RULES: &str = r#"rules: (
    consts: { "mean": "[0.0, 2.0]", "sd": "1.0" }, fit: { "mean": "real", "sd": "positive" },
    state: { "on": "bool" }, sequence: "room", inputs: { "outside": "real" },
    moves: [(name: "stay"), (name: "flip", set: { "on": "!on" }, chance: "exp(-abs(outside))")],
    readings: { "watts": (type: "real", chance: "normal(watts, mean[int(on)], sd)") },
    clock: (column: "time", move: "1 h", zone: "Europe/Berlin"),
)"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (file, mut options) = (engine_fuzz::file_of(text.as_bytes()), engine_fuzz::options());
    let spec = format!("(problem: \"model\", {RULES}, cases: [(ask: Fit, log: {:?})])", file.path());
    engine_fuzz::solve(&spec);

    options.ahead = Some(1);
    let mut spec = Spec::parse(&Registry::builtin(), &spec).expect("the spec is right");
    let Ok(mut follower) = spec.await_log().and_then(|()| spec.follow("log", &options)) else { return };
    for piece in text.split_inclusive([',', '\n']) {
        follower.feed(piece, drop).err().iter().for_each(engine_fuzz::assert_no_panic);
    }
});
