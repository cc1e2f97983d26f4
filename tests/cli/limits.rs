//! Time, memory, interrupts and failing writes.

use super::{HIDDEN, read};
use crate::common::{engine, engine_on, scratch};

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
        [("--time-limit=0.2", "time limit of 0.2 s"), ("--max-memory=1M", "memory limit of 1 MiB")]
    {
        let output = engine_on(ENDLESS, &["solve", "{}", option]);
        assert_eq!((output.code, &*output.stdout), (3, "2\nunknown\n3\n"), "{output:?}");
        assert!(output.stderr.contains(cause) && output.stderr.contains(" state"), "{output:?}");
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
    let output = super::solve_native("clock", buses, &["--max-memory=100K"]);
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
#[cfg(target_os = "linux")]
fn a_resource_limit_leaves_a_case_unknown_whatever_the_options_say() {
    for (limit, options) in
        [("-v 1000000", ""), ("-v 200000", "--max-memory 8G --threads 16"), ("-d 100000", "")]
    {
        let script = format!("ulimit {limit}; \"$0\" solve tests/cli/faults/doubling.ron {options}");
        let output = crate::common::shell(&script);
        assert_eq!(
            (output.code, &*output.stdout),
            (3, "unknown\nend: 2 states\n  x=2\n  x=3\n"),
            "{output:?}"
        );
        assert!(output.stderr.contains("`ulimit`"), "{output:?}");
    }
    let spec = scratch("spec.ron", format!(r#"(problem: "model", cases: [{}])"#, "(),".repeat(1_000_000)));
    let output = crate::common::shell(&format!("ulimit -v 150000; \"$0\" check {spec}"));
    assert!(output.code == 3 && output.stderr.contains("cannot load"), "{output:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn many_small_blocks_stay_within_the_memory_limit() {
    use std::io::{BufRead, BufReader};

    // The program then waits on standard input, which keeps its high-water mark there to be read.
    let args =
        ["solve", "tests/cli/faults/sample-memory.ron", "/dev/stdin", "--max-memory=300M", "--threads=1"];
    let piped = std::process::Stdio::piped;
    let mut child =
        crate::common::command(&args).stdin(piped()).stdout(piped()).stderr(piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.as_mut().unwrap()).lines().nth(1).unwrap().unwrap(), "unknown");
    let status = read(&format!("/proc/{}/status", child.id()));
    let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    child.wait_with_output().unwrap();
    assert!((200 << 10..=300 << 10).contains(&peak.parse::<u64>().unwrap()), "{peak} KiB");
}

/// Each of these would be answered, or would run for ages, if its longest loop did not tick the budget.
#[test]
fn every_heavy_path_stops_at_a_small_limit_on_work() {
    let spec = |problem: &str, rest: &str| format!(r#"(problem: "{problem}", {rest})"#);
    let model = |rules: &str, case: &str| spec("model", &format!("rules: ({rules}), cases: [({case})]"));
    let walk = |states: &str| {
        format!(
            r#"state: {{"x": "0..{states}"}}, start: {{"x": 0}}, goal: "x == {states} - 1", moves: [(name: "m",
            each: {{"d": [1, 2, 7]}}, set: {{"x": "(3 * x + d) % {states}"}}, cost: "1 + (x * d) % 5")]"#
        )
    };
    let (wide, narrow) = (walk("100_000_007"), walk("211"));
    let looks = format!("cases: [(seen: [{}])]", vec![HIDDEN; 300].join(", Gap(0, 30), "));
    let lines = format!("[{}]", "[1, 1, 2],".repeat(24));
    let nonogram = spec("nonogram", &format!("cases: [(rows: {lines}, columns: {lines})]"));
    let row = |values: &str| format!("[{}],", values.repeat(100)).repeat(300);
    let board = |values| format!("cases: [(board: [{}], left: 9, down: -9, right: 7, up: -7)]", row(values));
    let shift = r#"(name: "D", demand: [70, 70, 70, 70, 70, 70, 70], block: (2, 9))"#;
    let shifts: String = (0..30).map(|index| shift.replace('D', &format!("D{index}")) + ",").collect();
    let dates = r#"Search(from: (1, 1, 1), to: (900000, 1, 1), seen: [Look([(day: "13")])])"#;

    let heavy: Vec<(String, &[&str])> = vec![
        (read("tests/cli/faults/bigcount-time-limit.ron"), &["solve"]),
        (read("tests/cli/faults/sample-memory.ron"), &["solve"]),
        (model(&wide, ""), &["solve", "solve --ask=minimize", "solve --ask=maximize", "why", "report -o -"]),
        (model(&wide, "steps: 99"), &["solve --ask=count", "solve --ask=minimize", "solve --ask=sample"]),
        (model(&walk("100_003"), "steps: 1000000000000"), &["solve --ask=maximize"]),
        (model(&narrow, "steps: 1000000000000, modulo: 1000"), &["solve --ask=count"]),
        (
            model(
                r#"state: {"x": "[0..9; 30]"}, moves: [], always: ["all(i in 20..30, all(j in 20..i, x[i] != x[j]))"]"#,
                "",
            ),
            &["solve", "why"],
        ),
        (model(r#"consts: {"c": "sum(i in 0..1 << 50, 0)"}, state: {}, moves: []"#, ""), &["check"]),
        (spec("clock", &looks), &["solve --ask=count", "solve --ask=sample", "solve --shares"]),
        (
            nonogram,
            &["solve --ask=count", "solve --ask=sample", "solve --ask=candidates", "report --ask=count -o -"],
        ),
        (spec("nonogram", &format!("cases: [(rows: [{0}], columns: [{0}])]", "[],".repeat(999))), &["check"]),
        (spec("polylines", &format!("rules: (values: (-9, 9)), {}", board("9,-4,-5,"))), &["solve", "why"]),
        (
            spec(
                "roster",
                &format!(
                    "cases: [(employees: 3000, shifts: [{shifts}], work_block: (2, 9), off_block: (1, 4))]"
                ),
            ),
            &["solve", "why"],
        ),
        (spec("calendar", &format!("cases: [{dates}]")), &["solve", "solve --ask=count"]),
    ];
    for (spec, commands) in &heavy {
        for command in *commands {
            let args: Vec<&str> = command.split(' ').chain(["{}", "--work-limit=500000"]).collect();
            let output = engine_on(spec, &args);
            let is_stopped =
                output.code == 3 && output.stderr.contains("the work limit of 500000 was reached");
            assert!(is_stopped, "{command} {spec:.300}\n{:.300}\n{:.300}", output.stdout, output.stderr);
        }
    }
}

#[test]
fn a_huge_count_is_not_given_up_before_its_time() {
    let started = std::time::Instant::now();
    let output = engine(&["solve", "tests/cli/faults/bigcount-time-limit.ron", "--time-limit=0.5"]);
    assert!(
        output.code == 0 || (output.code == 3 && started.elapsed().as_millis() >= 500),
        "{}",
        output.stderr
    );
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
