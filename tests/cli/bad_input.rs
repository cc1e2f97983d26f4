//! Bad input exits with 2, its place, its cause and a fix, and costs no earlier answer.

use super::{HIDDEN, read, solve_native};
use crate::common::{Output, engine, engine_on};

#[track_caller]
fn assert_refused(output: &Output, place: &str, cause: &str) {
    assert_eq!(output.code, 2, "{output:?}");
    assert!(output.stderr.contains(&format!("{place}: ")) && output.stderr.contains(cause), "{output:?}");
}

#[test]
fn native_files() {
    let look = "? ".repeat(28);
    for (problem, input, answered, place, cause) in [
        ("calendar", "2\n1 2\n1 sty 2000\n1 2\n29 lut 2100\n".into(), "sob pon\n", "5:1", "2100"),
        ("calendar", "1\n1 9\n1 sty 2000\n".into(), "", "2:3", "prime"),
        ("calendar", "3\n1 2\n1 sty 2000\n".into(), "sob pon\n", "3:11", "case 2 of 3"),
        ("calendar", "1\n1 2\n1 sty 2000\n7\n".into(), "sob pon\n", "4:1", "after the last case"),
        ("polylines", "1\n1 0 0 0 7\n7\n".into(), "", "3:1", "not 7"),
        ("polylines", "1\n20001 0 0 0 0\n".into(), "", "2:1", "20000"),
        ("polylines", "999999999999\n20000 0 0 0 0\n1\n".into(), "", "3:2", "the file ends"),
        (
            "clock",
            format!("1\n{look}\n1\n? | {look}"),
            "ambiguous, 1440 possibilities\n",
            "4:3",
            "`|` cannot be mark 2",
        ),
        ("clock", format!("2\n{look}\n 9 3\n{look}"), "", "3:2", "minimum, 9, is above"),
        ("clock", "99999999999999999999999\n".into(), "", "1:1", "must be from 0 to 10000000"),
        ("clock", "0\n1\n".into(), "", "2:1", "after the last case"),
        ("clock", "\n\0\n".repeat(2).replacen('\n', "  ", 1), "", "1:3", "found `␀`"),
        ("clock", String::new(), "", "1:1", "empty"),
    ] {
        let output = solve_native(problem, &input, &[]);
        assert_refused(&output, &format!("input.txt:{place}"), cause);
        assert!(output.stderr.contains("help: "), "{output:?}");
        assert_eq!(output.stdout, answered);
    }
}

#[test]
fn a_place_is_right_far_into_a_file() {
    let input = format!("50001\n{}1 2\n\u{a0}1 styx 2000\n", "1 2\r\n1 paź 2000\n".repeat(50_000));
    let output = solve_native("calendar", input, &["--threads=3"]);
    assert_refused(&output, "input.txt:100003:4", "styx");
    assert_eq!(output.stdout.lines().count(), 50_000);
}

#[test]
fn a_file_cut_anywhere_is_answered_or_refused() {
    let registry = engine::Registry::builtin();
    for problem in ["calendar", "clock", "polylines"] {
        let (text, path) =
            (read(&format!("tests/cli/samples/{problem}.in")), crate::common::scratch("cut.txt", ""));
        for end in 0..text.len().min(400) {
            std::fs::write(&path, &text[..end]).unwrap();
            if let Err(error) = crate::common::answers(
                &registry,
                &format!("(problem: {problem:?}, input: {path:?})"),
                &Default::default(),
            ) {
                assert!(
                    error.to_string().starts_with(&path) && !error.message().contains("panic"),
                    "{error}"
                );
            }
        }
    }
}

#[test]
fn specs() {
    for (spec, place, cause) in [
        (r#"(problem: "clok")"#, "1:11", "did you mean `clock`?"),
        (r#"(problm: "clock")"#, "1:2", "did you mean `problem`?"),
        ("(problem: \"clock\",\n  rule: ())", "2:3", "did you mean `rules`?"),
        (r#"(problem: "clock", cases: [(nam: "x", seen: [])])"#, "1:29", "did you mean `name`?"),
        (r#"(problem: "clock", ask: count)"#, "1:25", "did you mean `Count`?"),
        (r#"(problem: "clock", ask: Count, ask: Count)"#, "1:32", "`ask` is repeated"),
        (r#"(problem: "clock", rules: (glyphs: {7: "a", 7: "b"}))"#, "1:45", "`7` is repeated"),
        (r#"(problem: "clock", rules: (glyphs: {7: "a\u{62}z"}))"#, "1:48", "`z` is not a segment"),
        (r#"(problem: "clock", /* ( */ rules: (jumps: [("1:59", "24:00")]))"#, "1:53", "not a time"),
        (
            r##"(problem: "clock", cases: [(name: r#"]")"#, seen: [Look("??? |")])])"##,
            "1:62",
            "cannot be mark 4",
        ),
        (r#"(problem: "clock", rules: (glyphs: {7: "a", 0x7: "b"}))"#, "1:45", "`0x7` is repeated"),
        (
            r#"(problem: "calendar", cases: [Search(from: (1, 1, 1), to: (1, 1, 2), seen: [Look([(year: "-5..=-10")])])])"#,
            "1:90",
            "is empty",
        ),
        (r#"(problem: "clock", cases: [], input: "x")"#, "1:38", "both `cases` and `input`"),
        (r#"(problem: "clock")"#, "1:11", "no cases"),
        (r#"(problem: "clock", input: ".")"#, "1:27", "directory"),
        (r#"(problem: "clock", input: "missing.txt")"#, "1:27", "cannot read"),
        (r#"(problem: "clock", cases: ["#, "1:28", "ends too early"),
        ("", "1:1", "a spec starts like this"),
        (&"[".repeat(100_000), "1:65", "limit of 64"),
    ] {
        assert_refused(&engine_on(spec, &["solve", "{}"]), &format!("spec.ron:{place}"), cause);
    }
    if cfg!(unix) {
        assert_refused(
            &engine_on(r#"(problem: "clock", input: "/dev/zero")"#, &["solve", "{}"]),
            "1:27",
            "device",
        );
    }
}

#[test]
fn a_bad_case_does_not_stop_the_batch() {
    let spec = format!(
        r#"(problem: "clock", cases: [(seen: []), (ask: Maximize, seen: [{HIDDEN}]), (seen: [{HIDDEN}])])"#
    );
    let output = engine_on(&spec, &["solve", "{}", "--format=json"]);
    assert_refused(
        &output,
        "1:46",
        "it can answer `Candidates`, `Count`, `Sample`, `Probabilities` and `Likeliest`",
    );
    assert_eq!(
        output.json().iter().map(|line| line["status"].clone()).collect::<Vec<_>>(),
        ["error", "error", "solved"]
    );
}

#[test]
fn options() {
    for option in [
        "--case=0",
        "--case=9",
        "--shard=3/2",
        "--threads=0",
        "--time-limit=-1",
        "--max-memory=1X",
        "--const=a=1",
    ] {
        let output = engine(&["solve", "specs/clock.ron", option]);
        assert_eq!((output.code, &*output.stdout), (2, ""), "{option}");
    }
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let moves = r#"moves: [(name: "\u{1b}[2J\u{9b}", set: {"x": "x + 1"})]"#;
    let model = format!(
        r#"(problem: "model", rules: (state: {{"x": "0..2"}}, {moves}), cases: [(name: "\u{{9b}}", ask: Minimize, steps: 1)])"#
    );
    for (spec, args) in [
        (&*model, &["solve", "{}", "--witness", "-vv"][..]),
        (&model, &["solve", "{}", "--witness", "--format=json"]),
        (&model, &["why", "{}"]),
        (r#"(problem: "clock", cases: [(seen: [Look("\u{9b}")])])"#, &["check", "{}"]),
        ("(problem: \"\u{1b}[2J\u{9b}\")", &["solve", "{}"]),
    ] {
        let Output { stdout, stderr, .. } = engine_on(spec, args);
        let shown = stdout + &stderr;
        assert!(shown.contains("9b") && !shown.contains(['\u{1b}', '\u{9b}']), "{shown:?}");
    }
}
