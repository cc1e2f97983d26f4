//! Compiles `problems/` as an outside crate, so that the built-ins can use only the public API.

#[path = "../problems/mod.rs"]
mod problems;

use engine::{Options, Registry};

#[test]
fn the_plugins_answer_the_same_from_outside() {
    let (outside, builtin) = (problems::register(Registry::default()).unwrap(), Registry::builtin());
    for problem in ["calendar", "clock", "model", "nonogram", "polylines", "roster"] {
        let spec =
            std::fs::read_to_string(format!("{}/specs/{problem}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let [ours, theirs] = [&outside, &builtin].map(|registry| {
            let answers = registry.solve(&spec, &Options::default()).unwrap();
            answers.into_iter().map(|answer| answer.json).collect::<Vec<_>>()
        });
        assert!(!ours.is_empty() && ours == theirs, "{problem}");
    }
}
