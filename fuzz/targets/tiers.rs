//! A model's expression as machine code and as bytecode, against the plain evaluator.

#![no_main]

use engine::{Registry, Spec, Status};

const STATE: &str =
    r#"consts: {"n": "2"}, state: {"x": "-2..=2", "b": "bool", "e": "{on, off}", "a": "[0..2; n]"}"#;
const MOVES: [&str; 3] = [r#"when: @, set: {"b": "!b"}"#, r#"set: {"x": @}"#, "cost: @"];
const CASES: &str = "[(ask: Count, steps: 2), (ask: Minimize, steps: 2), (ask: Maximize, steps: 1)]";

/// Each case's status and text, or `None` where a limit leaves nothing to compare.
fn answers(spec: &str, tier: &str) -> Option<Vec<(Status, String)>> {
    // SAFETY: the engine's threads have ended, and the fuzzer's own do not read the environment.
    unsafe { std::env::set_var("ENGINE_CODE", tier) };
    let mut options = engine_fuzz::options();
    options.witness = false;
    let answers = Spec::parse(&Registry::builtin(), spec).and_then(|it| it.solve(&options)).ok()?;
    answers.iter().filter_map(|it| it.error.as_ref()).for_each(engine_fuzz::assert_no_panic);
    answers.into_iter().map(|it| (it.status != Status::Unknown).then_some((it.status, it.text))).collect()
}

libfuzzer_sys::fuzz_target!(|expression: &str| {
    for fields in MOVES.map(|it| it.replace('@', &format!("{expression:?}"))) {
        let spec = format!(
            r#"(problem: "model", rules: ({STATE}, moves: [(name: "m", {fields})]), cases: {CASES})"#
        );
        let plain = answers(&spec, "plain");
        let Some(plain) = plain.filter(|all| all.iter().any(|it| it.0 != Status::Error)) else { continue };
        for tier in ["bytecode", "native"] {
            answers(&spec, tier).inspect(|compiled| assert_eq!(*compiled, plain, "{tier}: {spec}"));
        }
    }
});
