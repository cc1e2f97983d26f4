//! Time, memory, interrupts and failing writes.

use crate::common::{engine, engine_on, scratch};
use crate::{HIDDEN, read};

/// A quick case, one that would take years, and another quick one.
pub const ENDLESS: &str = r#"(
    problem: "model",
    rules: (state: {"x": "0..=1 << 60"}, start: {"x": "0"}, moves: [(name: "up", set: {"x": "x + 1"})]),
    ask: Minimize,
    cases: [(goal: "x == 2"), (goal: "x < 0 || x == 1 << 59"), (goal: "x == 3")],
    expect: "2\n576460752303423488\n3",
)"#;

#[test]
fn a_limit_leaves_its_case_unknown_and_says_how_far_it_got() {
    for (option, cause) in
        [("--time-limit=0.2", "time limit of 0.2 s"), ("--max-memory=8M", "memory limit of 8 MiB")]
    {
        let output = engine_on(ENDLESS, &["solve", "{}", option]);
        assert_eq!((output.code, &*output.stdout), (3, "2\nunknown\n3\n"), "{output:?}");
        assert!(output.stderr.contains(cause) && output.stderr.contains("states"), "{output:?}");
        let line = &engine_on(ENDLESS, &["solve", "{}", option, "--format=json"]).json()[1];
        assert!(line["status"] == "unknown" && line.get("answer").is_none(), "{line}");
    }
}

#[test]
fn expect_still_holds_the_answers_around_an_unknown() {
    for (right, wrong) in [(r#""2\n"#, r#""1\n"#), (r#"\n3""#, r#"\n4""#)] {
        assert_eq!(engine_on(&ENDLESS.replace(right, wrong), &["solve", "{}", "--max-memory=1M"]).code, 1);
    }
}

#[test]
fn a_case_too_large_to_read_is_unknown_to_every_command() {
    let look = format!("{}\n", "?".repeat(28));
    let buses = format!("9000\n{}1\n{look}", vec![&*look; 9000].join("0 1\n"));
    let output = crate::solve_native("clock", buses, &["--max-memory=100K"]);
    assert_eq!((output.code, &*output.stdout), (3, "unknown\n\nambiguous, 1440 possibilities\n"));

    let board = scratch("board.txt", format!("1\n400 0 0 0 0\n{}", "0 ".repeat(160_000)));
    let on_board = |args: &[&str]| engine(&[args, &["specs/polylines.ron", "--input", &board]].concat());
    let answers = scratch("answers.jsonl", on_board(&["solve", "--witness", "--format=json"]).stdout);
    assert_eq!(on_board(&["verify", "--answers", &answers, "--max-memory=100K"]).code, 3);
    assert_eq!(on_board(&["check", "--strict", "--max-memory=100K"]).code, 3);
}

#[test]
fn a_case_that_fits_alone_is_answered_on_any_number_of_threads() {
    let case = format!("(seen: [{}]),", vec![HIDDEN; 10_000].join(", Gap(0, 1), "));
    let spec = format!(r#"(problem: "clock", cases: [{}])"#, case.repeat(3));
    let solve = |options: &[&str]| engine_on(&spec, &[&["solve", "{}"], options].concat());
    let alone = solve(&["--max-memory=5M", "--threads=1"]);
    assert_eq!(alone.code, 0);
    assert!(solve(&["--max-memory=5M", "--threads=8"]) == alone);
    assert_eq!(solve(&["--max-memory=1M"]).stdout, "unknown\n\nunknown\n\nunknown\n");
    assert_eq!(solve(&["--ask=count", "--time-limit=0.05"]).code, 3);
}

#[test]
#[cfg(unix)]
fn an_interrupt_keeps_the_answers_already_found() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let spec = scratch("spec.ron", ENDLESS);
    let mut child =
        crate::common::command(&["solve", &spec, "--threads=1"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(answers.next().unwrap().unwrap(), "2");
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let rest: Vec<_> = answers.map(Result::unwrap).collect();
    assert!(["unknown".to_string(), "3".into()].starts_with(&rest), "{rest:?}");
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn an_unwritable_output_is_an_error() {
    let full = cfg!(target_os = "linux").then_some("/dev/full");
    for path in ["no/such/folder/file", "specs"].into_iter().chain(full) {
        for args in [["solve", "specs/clock.ron", "--trace", path], ["report", "specs/clock.ron", "-o", path]]
        {
            let output = engine(&args);
            assert!(output.code == 2 && output.stderr.contains("cannot write"), "{output:?}");
        }
    }
    if let Some(full) = full {
        let mut solve = crate::common::command(&["solve", "specs/clock.ron"]);
        assert_eq!(
            solve.stdout(std::fs::File::create(full).unwrap()).output().unwrap().status.code(),
            Some(2)
        );
    }
}

#[test]
fn a_failed_report_or_a_slip_costs_no_file() {
    let page = scratch("page.html", "a good page");
    assert_eq!(engine_on(ENDLESS, &["report", "{}", "--case=2", "--time-limit=0.1", "-o", &page]).code, 3);
    assert_eq!(engine_on("(", &["report", "{}", "-o", &page]).code, 2);
    assert_eq!(engine(&["solve", "specs/clock.ron", "--input", &page, "--trace", &page]).code, 2);
    assert_eq!(read(&page), "a good page");

    let spec = scratch("spec.ron", read("specs/clock.ron"));
    assert_eq!(engine(&["report", &spec, "-o", &spec]).code, 2);
    assert_eq!(engine(&["solve", "--trace", &spec, "specs/clock.ron"]).code, 2);
    assert_eq!(read(&spec), read("specs/clock.ron"));
}
