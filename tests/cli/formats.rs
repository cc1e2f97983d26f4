//! Specs, answers and traces as released versions stored them. The files under `formats/` never change.

use serde_json::{Value, json};

use super::{files, read};
use crate::common::{command, engine, finish, scratch};

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Fields that hold one of several right values, or wording. Only their type is fixed, and that they are not empty.
const FREE: [&str; 11] = [
    "witness", "values", "samples", "listed", "rows", "cause", "message", "reason", "story", "steps", "grade",
];

/// Whether a program that could read `stored` finds the same in `now`. New fields are welcome.
fn keeps(stored: &Value, now: &Value, exact: bool) -> bool {
    match (stored, now) {
        (Value::Object(stored), Value::Object(now)) => stored.iter().all(|(key, value)| {
            now.get(key).is_some_and(|now| keeps(value, now, exact && !FREE.contains(&&**key)))
        }),
        (Value::Number(stored), Value::Number(now)) if exact && stored.is_f64() => {
            stored.as_f64().zip(now.as_f64()).is_some_and(|(stored, now)| (stored - now).abs() < 1e-9)
        }
        (Value::Array(stored), Value::Array(now)) if exact => {
            // Version 2 listed only the first 10,000 candidates.
            (stored.len() == now.len() || stored.len() == 10_000 && now.len() > 10_000)
                && stored.iter().zip(now).all(|(stored, now)| keeps(stored, now, true))
        }
        (Value::Array(stored), Value::Array(now)) => {
            stored.first().is_none_or(|stored| now.first().is_some_and(|now| keeps(stored, now, false)))
        }
        _ if exact => stored == now,
        (Value::String(stored), Value::String(now)) => stored.is_empty() || !now.is_empty(),
        _ => std::mem::discriminant(stored) == std::mem::discriminant(now),
    }
}

#[track_caller]
fn assert_kept(stored: &str, now: &str) {
    let (stored, now) = (lines(&read(stored)), lines(now));
    assert_eq!(stored.len(), now.len());
    for (stored, now) in stored.iter().zip(&now) {
        assert!(keeps(stored, now, true), "{stored}\nis now\n{now}");
    }
}

#[test]
fn stored_specs_give_their_stored_answers_and_those_still_verify() {
    for spec in ["tests/cli/formats/1", "tests/cli/formats/2"].map(|it| files(it, ".ron")).concat() {
        let answers = spec.replace(".ron", ".answers.jsonl");
        let solved = engine(&["solve", &spec, "--format=json", "--witness"]);
        assert_eq!(solved.code, 0, "{solved:?}");
        assert_kept(&answers, &solved.stdout);
        assert_eq!(engine(&["verify", &spec, "--answers", &answers]).code, 0, "{spec}");
    }
}

/// Runs the binary in the folder of version 2, whose files name each other.
fn beside_version_2(args: &str) -> crate::common::Output {
    let mut command = command(&Vec::from_iter(args.split(' ')));
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/formats/2"));
    finish(command)
}

#[test]
fn stored_data_files_and_logs_give_their_stored_output() {
    for row in read("tests/cli/formats/2/commands.tsv").lines() {
        let (stored, args) = row.split_once('\t').unwrap();
        let now = beside_version_2(&format!("{args} --format=json"));
        assert_eq!(now.code, 0, "{now:?}");
        assert_kept(&format!("tests/cli/formats/2/{stored}"), &now.stdout);
    }
}

#[test]
fn a_stored_plan_that_a_limit_left_unproved_still_verifies() {
    let verified = beside_version_2("verify job-shop.ron --answers job-shop.stopped.jsonl");
    assert!(verified.code == 0 && verified.stdout.starts_with("witnesses: 1 valid"), "{verified:?}");
}

#[test]
fn stored_traces_keep_their_fields() {
    // Which constraint removes a value first is the solver's choice, so a network's events may differ.
    for (name, exact) in [("clock-misread", true), ("model", true), ("money", false)] {
        let trace = scratch("trace.jsonl", "");
        beside_version_2(&format!("solve {name}.ron --case=1 --trace={trace}"));
        let stored = read(&format!("tests/cli/formats/2/{name}.trace.jsonl"));
        assert!(keeps(&lines(&stored).into(), &lines(&read(&trace)).into(), exact), "{name}");
    }
}

#[test]
fn a_stored_trace_and_explanations_keep_their_fields() {
    let (spec, trace) = ("tests/cli/formats/1/clock.ron", scratch("trace.jsonl", ""));
    engine(&["solve", spec, "--case=1", "--trace", &trace]);
    assert_kept("tests/cli/formats/1/clock.trace.jsonl", &read(&trace));
    let questions = [&["--step=2", "--state=0:05"][..], &["--step=2", "--state=0:04"], &["--case=2"]];
    let why = questions.map(|question| engine(&[&["why", spec, "--format=json"], question].concat()).stdout);
    assert_kept("tests/cli/formats/1/clock.why.jsonl", &why.concat());
}

#[test]
fn the_comparison_notices_a_field_that_is_emptied_or_changed() {
    let stored = &lines(&read("tests/cli/formats/1/clock.why.jsonl"))[2];
    for (field, planted) in [
        ("/because", json!([])),
        ("/because", json!([1])),
        ("/distrust", json!([])),
        ("/story", json!([])),
        ("/story/0/text", json!("")),
        ("/minimal", json!(false)),
    ] {
        let mut now = stored.clone();
        *now.pointer_mut(field).unwrap() = planted;
        assert!(keeps(stored, stored, true) && !keeps(stored, &now, true), "{now}");
    }
}
