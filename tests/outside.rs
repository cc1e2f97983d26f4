//! The built-in plugins answer the same when they are compiled as part of an outside crate.

use engine::{Options, Registry};

use crate::problems;

#[test]
fn the_plugins_answer_the_same_from_outside() {
    let outside = Registry::default().with::<problems::clock::Clock>().unwrap();
    let (outside, builtin) = (outside.with::<problems::roster::Roster>().unwrap(), Registry::builtin());
    for problem in ["clock", "roster"] {
        let spec =
            std::fs::read_to_string(format!("{}/specs/{problem}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let [ours, theirs] = [&outside, &builtin].map(|registry| {
            let answers = crate::common::answers(registry, &spec, &Options::default()).unwrap();
            answers.into_iter().map(|answer| answer.json).collect::<Vec<_>>()
        });
        assert!(!ours.is_empty() && ours == theirs, "{problem}");
    }
}
