//! Logs, traces and `verify`, as other programs see them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::read;
use crate::common::{command, engine, scratch};

#[test]
fn the_log_shows_passes_by_option_or_by_environment() {
    let verbose = engine(&["solve", "specs/clock.ron", "-v"]);
    assert!(verbose.stderr.contains("look 2 forward: 60 -> 2, 16 to 20 min after look 1"), "{verbose:?}");
    assert!(!verbose.stderr.contains("removed"));
    let logged = command(&["solve", "specs/clock.ron"]).env("RUST_LOG", "engine=debug").output().unwrap();
    assert_eq!(logged.stderr, verbose.stderr.as_bytes());
    assert!(engine(&["-vv", "solve", "specs/clock.ron"]).stderr.contains("  removed: 10:00 to 9:39\n"));
}

#[test]
fn replaying_the_names_in_a_trace_gives_the_answer() {
    let minute =
        |name: &str| name.split(':').fold(0, |minutes, part| minutes * 60 + part.parse::<u64>().unwrap());
    let (trace, input) = (scratch("trace.jsonl", ""), "--input=tests/cli/samples/clock.in");
    let answers = engine(&["solve", "specs/clock.ron", input, "--format=json", "--trace", &trace]).json();
    let mut left = BTreeMap::<_, BTreeSet<u64>>::new();
    for event in read(&trace).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let states = left
            .entry((event["case"].as_u64(), event["step"].as_u64()))
            .or_insert_with(|| (0..1440).collect());
        assert_eq!(event["before"], states.len());
        for run in event["removed"].as_array().unwrap().iter().map(|run| run.as_str().unwrap()) {
            let [first, last] = <[_; 2]>::from(run.split_once("..=").unwrap_or((run, run))).map(minute);
            assert!(
                (first..=first + (last + 1440 - first) % 1440).all(|time| states.remove(&(time % 1440))),
                "{run}"
            );
        }
        assert_eq!(event["after"], states.len());
    }
    for answer in answers {
        for (step, look) in (1..).zip(answer["answer"]["looks"].as_array().unwrap()) {
            let states = look["states"].as_array().unwrap().iter().map(|name| minute(name.as_str().unwrap()));
            assert_eq!(left[&(answer["case"].as_u64(), Some(step))], states.collect());
        }
    }
}

#[test]
fn verify_names_the_rule_that_an_altered_answer_breaks() {
    let line = &engine(&["solve", "specs/clock.ron", "--format=json", "--witness"]).json()[0];
    for (pointer, value, code, message) in [
        ("/witness/states/0", json!("9:44"), 0, ""),
        ("/witness/states/0", json!("9:45"), 1, "breaks the gap"),
        ("/witness/states/2", json!("10:08"), 1, "breaks look 3"),
        ("/witness/states", json!([]), 1, "0 times are given for 3 looks"),
        ("/witness", Value::Null, 1, "no witness"),
        ("/answer/looks/1/states/0", json!("10:10"), 1, "which the answer leaves out"),
        ("/answer", json!({ "possible": false }), 1, "says that there is no solution"),
        ("/status", json!("impossible"), 1, "shows a solution"),
        ("/case", json!(2), 2, "has no case 2"),
        ("/case", json!("one"), 2, "answers.jsonl:1:"),
        ("/problem", json!("model"), 2, "not `clock`"),
    ] {
        let mut altered = line.clone();
        *altered.pointer_mut(pointer).unwrap() = value;
        let output = engine(&[
            "verify",
            "specs/clock.ron",
            "--answers",
            &scratch("answers.jsonl", altered.to_string()),
        ]);
        assert!(output.code == code && output.stderr.contains(message), "{pointer}: {output:?}");
    }
}
