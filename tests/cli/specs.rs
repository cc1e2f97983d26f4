//! The shipped specs, and what a spec's own fields mean.

use super::{HIDDEN, files, read};
use crate::common::{engine, engine_on, scratch};

#[test]
fn every_shipped_spec_gives_what_it_expects_and_its_witnesses_hold() {
    ["specs", "specs/puzzles"].into_iter().for_each(check_shipped);
    // Planners edit the jobs' tables, so those specs have no `expect`.
    for (job, cost) in [
        ("bins", "5"),
        ("routes", "179.5"),
        ("shop", "20"),
        ("sites", "3428.05"),
        ("timetable", "[12,6]"),
        ("ward", "3"),
    ] {
        let [spec] = &files(&format!("specs/jobs/{job}"), ".ron")[..] else { panic!("{job}") };
        let solved = engine(&["solve", spec, "--format=json"]);
        assert_eq!((solved.json()[0]["answer"]["cost"].to_string(), &*solved.stderr), (cost.into(), ""));
        assert_eq!(
            engine(&["verify", spec, "--answers", &scratch("answers.jsonl", solved.stdout)]).code,
            0,
            "{spec}"
        );
    }
}

fn check_shipped(folder: &str) {
    let (specs, all) = (files(folder, ".ron"), &format!("{folder}/*.ron"));
    let solved = engine(&["solve", all]);
    assert_eq!((solved.code, &*solved.stderr), (0, ""));
    let headers: Vec<_> =
        solved.stdout.lines().filter_map(|line| line.strip_prefix("== ")?.strip_suffix(" ==")).collect();
    assert_eq!(headers, specs);

    let checked = engine(&["check", all]);
    assert_eq!((checked.code, &*checked.stderr), (0, ""));
    let answers = scratch("answers.jsonl", engine(&["solve", all, "--format=json", "--witness"]).stdout);
    for spec in &specs {
        assert!(read(spec).contains("expect:"), "{spec} expects nothing");
        let verified = engine(&["verify", spec, "--answers", &answers]);
        assert_eq!(verified.code, 0, "{spec}: {verified:?}");
    }
}

#[test]
fn every_problem_describes_itself_with_an_example_that_runs() {
    let list = engine(&["list"]).stdout;
    let problems: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(problems.len(), 8);
    for problem in problems {
        let description = engine(&["describe", problem]).stdout;
        let (_, example) = description.split_once("\nExample:\n").unwrap();
        assert_eq!(engine_on(example, &["solve", "{}"]).code, 0, "{problem}");
    }
}

#[test]
fn examples_are_written_out_and_never_over_a_users_file() {
    let mine = scratch("clock.ron", "mine");
    let folder = mine.strip_suffix("/clock.ron").unwrap();
    assert_eq!(engine(&["examples", folder]).code, 0);
    assert_eq!(read(&mine), "mine");
    assert_eq!(read(&format!("{folder}/calendar.ron")), read("specs/calendar.ron"));
    assert!(engine(&["completions", "bash"]).stdout.contains("--time-limit"));
}

#[test]
fn expect_holds_until_an_option_changes_the_cases_or_the_questions() {
    let spec = |expect: &str| {
        format!(r#"(expect: {expect:?}, ask: Count, cases: [(seen: [{HIDDEN}])], problem: "clock")"#)
    };
    assert_eq!(engine_on(&spec("  \n1440  \n\n"), &["solve", "{}"]).code, 0);
    let code = |options: &[&str]| engine_on(&spec("1441"), &[&["solve", "{}"], options].concat()).code;
    for options in [&[][..], &["--format=json"], &["--witness"], &["--threads=2"]] {
        assert_eq!(code(options), 1, "{options:?}");
    }
    for option in ["--case=1", "--ask=count", "--shard=1/2", "--input=tests/cli/samples/clock.in"] {
        assert_eq!(code(&[option]), 0, "{option}");
    }
    let failed = engine_on(&spec("1441"), &["solve", "{}"]);
    assert_eq!(failed.stdout, "1440\n");
    assert!(
        failed.stderr.contains("spec.ron:1:10: line 1 of the answers is `1440`, but `expect` has `1441`\n")
    );
}

#[test]
fn the_option_overrides_the_case_which_overrides_the_spec() {
    let spec = format!(
        r#"Spec(problem: "clock", ask: Count, cases: [(seen: [{HIDDEN}]), (seen: [{HIDDEN}], ask: Candidates, name: "b")])"#
    );
    assert_eq!(engine_on(&spec, &["solve", "{}"]).stdout, "1440\n\nambiguous, 1440 possibilities\n");
    let answers = engine_on(&spec, &["solve", "{}", "--ask=sample", "--samples=3", "--format=json"]).json();
    assert!(answers.iter().all(|line| line["answer"]["samples"].as_array().unwrap().len() == 3));
    assert_eq!(answers[1]["name"], "b");

    let sampled = |ask: &str, options: &[&str]| {
        engine_on(&spec.replace("Count", ask), &[&["solve", "{}"], options].concat())
    };
    assert_eq!(
        sampled("Sample(n: 1, seed: 1)", &["--samples=4", "--seed=9"]),
        sampled("Sample(n: 4, seed: 9)", &[])
    );
}

#[test]
fn input_is_relative_to_the_spec() {
    let input = scratch("dates.txt", "1\n1 2\n8 lis 2008\n");
    let spec = input.replace("dates.txt", "spec.ron");
    std::fs::write(&spec, r#"(problem: "calendar", input: "dates.txt")"#).unwrap();
    assert_eq!(engine(&["solve", &spec]).stdout, "sob nie\n");
}

#[test]
fn of_several_exit_codes_two_wins_then_one_then_three() {
    let bad = scratch("bad.ron", "(");
    let wrong =
        scratch("wrong.ron", format!(r#"(problem: "clock", cases: [(seen: [{HIDDEN}])], expect: "no")"#));
    let slow = scratch("slow.ron", super::limits::ENDLESS);
    let solve = |specs: &[&str]| engine(&[&["solve", "--time-limit=0.2", "specs/clock.ron"], specs].concat());
    assert_eq!(solve(&[&slow]).code, 3);
    assert_eq!(solve(&[&wrong, &slow]).code, 1);
    let all = solve(&[&bad, &slow, &wrong]);
    assert_eq!(all.code, 2);
    assert!(
        all.stdout.contains("10:07\n")
            && all.stdout.contains("unknown\n")
            && all.stdout.ends_with("1440 possibilities\n")
    );
}

#[test]
fn strict_adds_the_contests_bounds() {
    let spec = format!(r#"(problem: "clock", cases: [(seen: [{HIDDEN}, Gap(0, 121), {HIDDEN}])])"#);
    assert_eq!(engine_on(&spec, &["check", "{}"]).code, 0);
    let strict = engine_on(&spec, &["check", "{}", "--strict"]);
    assert_eq!(strict.code, 2);
    let sixty = scratch("dates.txt", format!("60\n{}", "1 2\n1 sty 2000\n".repeat(60)));
    assert_eq!(
        engine(&["check", "specs/calendar.ron", "--strict", "--input", &sixty, "--input", &sixty]).code,
        0
    );
    assert!(strict.stderr.contains(":1:74: case 1: Tmax before look 2 is 121"), "{strict:?}");
}
