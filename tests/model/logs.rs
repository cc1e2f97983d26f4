//! Logs as people export them, and answers as tables.

use serde_json::json;

use super::spec;
use crate::common::{Output, engine, engine_on, scratch, shell};

const METER: &str = r#"state: { "busy": "bool" }, moves: [(name: "stay", chance: 9), (name: "switch", set: { "busy": "!busy" })],
    readings: { "lamp": (type: "{dark, lit}", chance: "if (lamp == lit) == busy { 0.9 } else { 0.1 }"),
        "watts": (type: "real", column: "Power (W)", chance: "normal(watts, 1200 * int(busy), 900)") }"#;
const CLEAN: &str = "time,lamp,Power (W)
2026-03-28 23:59:40,dark,2.5
2026-03-28 23:59:50,lit,
2026-03-29 00:00:19,,1250.25
2026-03-29 00:00:20,lit,-3
";
const SEEN: &str = r#"seen: [Read({ "lamp": "dark", "watts": 2.5 }), Read({ "lamp": "lit" }), Gap(3, 3), Read({ "watts": 1250.25 }),
    Gap(0, 0), Read({ "lamp": "lit", "watts": -3 })]"#;

fn on_log(log: impl AsRef<[u8]>, per_move: &str, options: &[&str]) -> Output {
    let rules = format!(r#"{METER}, clock: (column: "time", move: "{per_move}")"#);
    engine_on(
        &spec(&rules, "(ask: Probabilities)"),
        &[&["solve", "{}", "--log", &scratch("log.csv", log)], options].concat(),
    )
}

fn with_times(times: [&str; 4]) -> String {
    let rows = CLEAN.lines().skip(1).zip(times).map(|(row, time)| format!("{time}{}\n", &row[19..]));
    String::from("time,lamp,Power (W)\n") + &String::from_iter(rows)
}

#[test]
fn every_way_to_save_a_log_gives_the_same_answer() {
    let objects = r#"{"time": "2026-03-28T23:59:40", "LAMP": "dark", "Power (W)": 2.5, "note": [1]}
        {"time": "2026-03-28T23:59:50", "lamp": "lit", "Power (W)": null}

        {"time": "2026-03-29T00:00:19", "Power (W)": "1250.25"}
        {"time": "2026-03-29T00:00:20", "lamp": "Lit", "Power (W)": -3}"#;
    let each_line =
        |change: fn(&str) -> String| String::from_iter(CLEAN.lines().map(|line| change(line) + "\n"));
    let logs = [
        CLEAN.into(),
        objects.into(),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', ";").replace("1250.25", "1.250,25").replace("2.5", "2,5"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace("1250.25", "\"1,250.25\"").replace("-3", "−3"),
        CLEAN.to_uppercase(),
        CLEAN.replace(",\n", ",NA\n").replace(",,", ",n/a,"),
        format!("\u{feff}Meter 7, \"hall\"; time and lamp\n\n{}", CLEAN.replace('\n', "\r\n,,\r\n\r\n")),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|line| format!("\"a \"\"note\"\",\nof two lines\",{line},")).replacen("\nof", "", 1),
        with_times([
            "2026-03-28T23:59:40Z",
            "2026-03-29T00:59:50+01:00",
            "2026-03-29 02:00:19 +0200",
            "2026-03-29 00:00:20 UTC",
        ]),
        with_times(["2026/3/28 8:59:40", "2026/3/28 8:59:50", "2026/3/28 9:00:19", "2026/3/28 9:00:20"]),
        with_times([
            "28.3.2026 23:59:40",
            "28.03.2026 23:59:50",
            "29.03.2026 0:00:19",
            "29.03.2026 12:00:20 AM",
        ]),
        with_times(["11:59:40 AM", "11:59:50 am", "12:00:19 PM", "12:00:20 PM"]),
        with_times(["20260328235940", "20260328235950", "20260329000019", "20260329000020"]),
        with_times(["9:59:40", "9:59:50", "10:00:19", "10:00:20"]),
        with_times(["1774742380", "1774742390.4", "1774742419", "1.77474242e9"]),
        with_times(["1774742380000", "1774742390000", "1774742419000", "1774742420000"]),
    ];
    let likelihood = |output: Output| {
        output.json().first().unwrap_or_else(|| panic!("{output:?}"))["answer"]["log_likelihood"].clone()
    };
    let expected = likelihood(engine_on(
        &spec(METER, &format!("(ask: Probabilities, {SEEN})")),
        &["solve", "{}", "--format=json"],
    ));
    assert!(expected.is_f64());
    for log in logs {
        assert_eq!(likelihood(on_log(&log, "10s", &["--format=json"])), expected, "{log}");
    }
    assert_eq!(
        likelihood(on_log(with_times(["-0.1", "0", "0.25", "0.29"]), "0.1", &["--format=json"])),
        expected
    );
}

#[test]
fn a_bad_or_ambiguous_log_is_refused_with_its_place_and_cause() {
    let semicolons = CLEAN.replace(',', ";");
    let faults = [
        (
            CLEAN.replace("2026-03-28 23:59:50", "03/04/2026 10:00"),
            "3:1: case 1: row 2, column `time`: `03/04/2026 10:00` is not written as the dates above it are",
        ),
        (CLEAN.replace("00:00:20", "00:00:18"), "5:1: case 1: row 4, column `time`: time runs backward"),
        (
            CLEAN.replace("00:00:20", "00:00:20Z"),
            "a date with an offset, but the first row has a date without",
        ),
        (CLEAN.replace("03-29 00:00:20", "02-30 00:00:20"), "is no valid date"),
        (CLEAN.replace("2026-03-28 23:59:50", ""), "3:1: case 1: row 2, column `time`: the row has no time"),
        (CLEAN.replace("lamp", "light"), "1:1: case 1: no column supplies `lamp`"),
        (CLEAN.replace("(W)", "(W),lamp"), "several columns are named `lamp`"),
        (
            format!("Title\n\n{}", CLEAN.replace(",lit,-3", ",lt,-3")),
            "7:21: case 1: row 4, column `lamp`: `lt` is not one of its symbols",
        ),
        (CLEAN.replace("2.5", "2,5"), "2:1: case 1: row 1 has 4 fields, but the header has 3"),
        (CLEAN.replace(",lit,-3", ",lit"), "row 4 has 2 fields"),
        (semicolons.replace("1250.25", "1,250"), "`1,250` may be a decimal or be in thousands"),
        (CLEAN.replace("2.5", "inf"), "`inf` is not a number"),
        (CLEAN.replace("2.5", "\"1,250\""), "`1,250` may be a decimal or be in thousands"),
        (
            semicolons.replace("2.5", "1.250").replace("1250.25", "2,5"),
            "`1.250` may be a decimal or be in thousands",
        ),
        (
            CLEAN.replace('\n', ",note\n").replacen("2.5,note", "2.5,\"note", 1),
            "2:1: case 1: a quote in this row is never closed",
        ),
        (with_times(["46109.1", "46109.2", "46109.3", "46109.4"]), "no move between any two rows"),
        (r#"{"time": 1, "lamp": "lit"}"#.into(), "no column supplies `Power (W)`"),
        ("{\"time\": 1}\n{\"time\": 2, \"lamp\": 5}".into(), "2:21: case 1: row 2, column `lamp`"),
        ("time,lamp,Power (W)\n".into(), "the log has no rows"),
        (String::new(), "the log has no rows"),
    ];
    for (log, words) in faults {
        let output = on_log(&log, "10s", &[]);
        assert!(
            output.code == 2 && output.stdout.is_empty() && output.stderr.contains(words),
            "{log}\n{output:?}"
        );
    }
    assert!(on_log(CLEAN, "10", &[]).stderr.contains("`move` has no unit"));
    assert!(on_log(CLEAN, "1 month", &[]).stderr.contains("is no length of a move"));
}

#[test]
fn without_a_clock_a_row_of_empty_readings_is_a_look() {
    let looks = |log: &str| {
        let output = engine_on(
            &spec(METER, "(ask: Likeliest)"),
            &["solve", "{}", "--format=csv", "--log", &scratch("log", log)],
        );
        output.stdout.lines().count() - 1
    };
    assert_eq!(looks("lamp,Power (W)\nlit,1\n,\n\nNA,NA\ndark,2\n"), 4);
    assert_eq!(looks("id,lamp,Power (W)\n1,lit,1\n,,\n\n2,,\n3,dark,2\n"), 3);
}

#[test]
fn a_log_is_found_beside_its_spec_or_read_from_a_pipe_and_is_never_written_over() {
    let written = engine(&["solve", "specs/pump.ron"]).stdout;
    assert_eq!(shell("\"$0\" solve specs/pump.ron --log - < specs/pump.csv").stdout, written);
    let path = scratch("spec.ron", spec(METER, r#"(ask: Likeliest, log: "log.jsonl")"#));
    let log = path.replace("spec.ron", "log.jsonl");
    std::fs::write(&log, CLEAN).unwrap();
    assert!(engine(&["solve", &path, "--trace", &log]).stderr.contains("also an input"));
    assert_eq!(engine(&["solve", &path]).code, 0);
    assert!(engine(&["solve", "specs/clock.ron", "--log", &log]).stderr.contains("reads no logs"));
}

#[test]
fn a_suspect_tells_what_was_read_and_what_was_expected() {
    let rows = (0..40).map(|row| format!("{},{}\n", 10 * row, if row == 17 { "lit,9000" } else { "dark,0" }));
    let answer =
        on_log(String::from("time,lamp,Power (W)\n") + &String::from_iter(rows), "10s", &["--format=json"])
            .json();
    let mut suspect = answer[0]["answer"]["suspects"][0].clone();
    assert!(suspect["surprise"].take().as_f64() > Some(40.0));
    let expected = json!({ "look": 18, "surprise": null, "time": "170", "line": 19, "read": "lamp=lit watts=9000",
        "expected": "lamp=dark watts=0", "state": "busy=false" });
    assert_eq!(suspect, expected);
}

#[test]
fn tables_have_one_header_for_alike_cases_and_no_formulas() {
    let rules = r#"state: { "x": "-1..=0" }, start: { "x": 0 }, moves: [(name: "=SUM(A1), \"a\";@b", set: { "x": "x - 1" }, cost: -2)]"#;
    let cases = "(ask: Count, steps: 1), (ask: Count, steps: 2), (ask: Minimize), (ask: Probabilities, steps: 1), (ask: Likeliest, steps: 2)";
    let output = engine_on(&spec(rules, cases), &["solve", "{}", "--format=csv", "--witness"]);
    let expected = "case,count\n1,1\n2,0\n
case,rank,cost,step,move,state\n3,1,-2,0,,x=0\n3,1,-2,1,\"'=SUM(A1), \"\"a\"\";'@b\",x=-1\n
case,look,state,probability,surprise,x=-1\n4,1,x=-1,1.0,,1.0\n";
    assert_eq!((output.code, &*output.stdout), (0, expected));
    assert!(output.stderr.contains("case 5: it is impossible, so it has no rows"), "{output:?}");

    let all = engine(&["solve", "specs/*.ron", "--format=csv"]);
    assert_eq!(all.code, 0, "{}", all.stderr);
    assert!(all.stdout.contains("case,solutions,S,E,N,D,M,O,R,Y\n1,one,9,5,6,7,1,0,8,2\n"), "{}", all.stdout);
}

#[test]
fn a_sample_tells_which_of_its_states_the_looks_saw() {
    assert_eq!(
        on_log(CLEAN, "10s", &["--ask=sample", "--format=json"]).json()[0]["answer"]["samples"][0]["looks"],
        json!([0, 1, 4, 4])
    );
    let table = on_log(CLEAN, "10s", &["--ask=sample", "--format=csv"]).stdout;
    assert_eq!(
        Vec::from_iter(table.lines().filter_map(|row| row.rsplit(',').next())),
        ["looks", "1", "2", "", "", "3 4"]
    );
}

#[test]
fn a_log_is_the_one_case_of_a_spec_without_any() {
    let (bare, log) =
        (format!(r#"(problem: "model", ask: Likeliest, rules: ({METER}))"#), scratch("log.csv", CLEAN));
    let solved = |text: &str| engine_on(text, &["solve", "{}", "--log", &log]);
    let with = solved(&spec(METER, "(ask: Likeliest)"));
    for without in [solved(&bare), solved(&bare.replace("ask:", "cases: [], ask:"))] {
        assert_eq!((without.code, &without.stdout), (0, &with.stdout));
    }
}

#[test]
fn why_lists_only_the_first_of_many_looks() {
    let rules = r#"state: { "x": "0..2" }, start: { "x": 0 }, moves: [(name: "stay")]"#;
    let case = format!("(seen: [{}])", r#"Look("x == 1"),"#.repeat(40));
    let told = engine_on(&spec(rules, &case), &["why", "{}"]).stdout;
    assert!(told.ends_with("29, 30 and 10 more\n"), "{told}");
}
