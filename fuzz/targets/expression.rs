//! The expressions of `model`, in each place that takes one.

#![no_main]

const PLACES: [&str; 7] = [
    r#"consts: {"c": @}, state: {"x": "0..=3"}, moves: []"#,
    r#"state: {"x": @}, moves: []"#,
    r#"STATE, moves: [(name: "m", when: @)]"#,
    r#"STATE, moves: [(name: "m", each: {"i": @})]"#,
    r#"STATE, moves: [(name: "m", set: {"x": @})]"#,
    r#"STATE, moves: [(name: "m", set: {@: "1"})]"#,
    r#"STATE, moves: [(name: "m", cost: @)]"#,
];

const STATE: &str =
    r#"consts: {"n": "2"}, state: {"x": "-2..=2", "b": "bool", "e": "{on, off}", "a": "[0..2; n]"}"#;

libfuzzer_sys::fuzz_target!(|expression: &str| {
    for place in PLACES {
        let rules = place.replace("STATE", STATE).replace('@', &format!("{expression:?}"));
        engine_fuzz::solve(&format!(
            "(problem: \"model\", rules: ({rules}), cases: [(ask: Minimize, steps: 1)])"
        ));
    }
});
