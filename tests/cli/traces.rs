//! Traces, as people read them.

use serde_json::Value;

use super::read;
use crate::common::{engine, scratch, shell};

#[track_caller]
fn assert_tells(args: &[&str], parts: &[&str]) {
    let trace = engine(&[&["solve"], args].concat()).stderr;
    let mut rest = &*trace;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is not in its place in\n{trace}")).1;
    }
}

#[test]
fn the_clock_tells_what_each_look_saw_and_which_times_stay() {
    let look = ["look 1 saw   .   -   ?   ?\n", "[blank] [9] : [4 5] [any]\n", "  left: 9:40 to 9:59\n"];
    let gaps =
        ["after look 1 it can only be 9:56 to 10:19\n  left: 10:00, 10:10\n", "  left: 9:40 to 9:44\n"];
    assert_tells(&["specs/clock.ron", "-v"], &[&look[..], &["11:10, and 52 more\n"], &gaps].concat());
    assert_tells(
        &["specs/clock.ron", "-vv"],
        &["19:50\n", "  removed: 9:45 to 9:59\n  left: 9:40 to 9:44\n"],
    );
    assert_tells(&["specs/clock-misread.ron", "-v"], &["  left: nothing\n", "as nothing is left at look 3"]);
}

#[test]
fn a_date_search_and_a_model_tell_what_their_looks_saw() {
    let clue = "the month is February and the day is 13";
    assert_tells(&["specs/calendar-search.ron", "-v"], &["dates, from 1950-01-01 to 2025-12-31", clue]);
    assert_tells(&["specs/model.ron", "-v"], &["it saw `floor < 2`\n  left: floor=0 door=shut, floor=1"]);
}

#[test]
fn the_calendar_states_its_question_and_shows_its_sums() {
    let parts = [
        "which weekday is 8 lis 2008 on Earth and on planet 2 and on planet 3?",
        "the pattern repeats every 400 years",
        "count off 5 × 400 years (730485 days) to reach year 2001, then count off 4 years (1461 days) to reach year 2005",
        "8 lis 2008 is Earth day 733041 + 305 + 7 = 733353",
        "733353 - 730119 = 3234",
        "3234 - 43 = 455 × 7 + 6; 6 days on from pon is nie",
        "what is 2000-01-01 of the gregorian calendar in the julian calendar?",
    ];
    assert_tells(&["specs/calendar.ron", "-v"], &parts);
    assert!(!engine(&["solve", "specs/calendar.ron", "-v"]).stderr.contains("->"));
}

#[test]
fn polylines_writes_its_points_in_brackets_and_why_reads_them() {
    let parts = [
        "which removes 6 points\n  removed (0,0), (1,0), (2,0), (3,0), (4,0): left can only be 0 there\n",
        "can meet at (0,1) to (0,3)",
    ];
    assert_tells(&["specs/polylines.ron", "-vv"], &parts);
    assert!(!engine(&["solve", "specs/polylines.ron", "-vv"]).stderr.contains(" 0,0"));
    let why = engine(&["why", "specs/polylines.ron", "--step=1", "--state=(4,1)"]).stdout;
    assert!(why.contains("impossible because of left"), "{why}");
}

#[test]
fn a_log_with_chances_has_a_trace_for_each_question() {
    let change = "look 26 at 2026-03-02 06:25:00: it read watts=311.9 flow=yes -> pump=running";
    let suspect = "watts=2480 flow=no -> pump=clogged 100.0%; a suspect";
    for ask in ["--ask=probabilities", "--ask=sample"] {
        assert_tells(&["specs/pump.ron", "-v", ask], &["looks 2-25: still pump=off", change, suspect]);
    }
    assert_tells(&["specs/pump.ron", "-v", "--ask=likeliest"], &["looks 2-25: still pump=off\n", change]);
    let all = engine(&["solve", "specs/pump.ron", "-vv"]);
    assert_eq!(all.stderr.lines().filter(|line| line.starts_with("look ")).count(), 198);
    assert_eq!(all.stdout, engine(&["solve", "specs/pump.ron"]).stdout);
}

#[test]
fn each_answer_comes_before_the_next_trace() {
    let boards = scratch("boards.txt", format!("300\n{}", "1 0 0 0 1\n1\n".repeat(300)));
    let both = shell(&format!("\"$0\" solve specs/polylines.ron --input {boards} -v 2>&1")).stdout;
    let marks = both.lines().filter(|line| *line == "TAK" || line.starts_with("specs/"));
    let expected = (1..=300).flat_map(|case| [format!("specs/polylines.ron, case {case}"), "TAK".into()]);
    assert!(marks.eq(expected), "{both}");
    assert_eq!(both.matches("Points are written").count(), 1);
}

#[test]
fn a_case_that_no_pass_narrows_says_so() {
    assert_tells(&["specs/model.ron", "-v", "--case=2"], &["case 2\nno pass removed anything\n"]);
}

#[test]
fn an_event_has_the_number_and_the_name_of_its_step() {
    for (spec, step, name) in [("clock", 2, "look 2"), ("money", 5, "M"), ("calendar", 2, "Earth month")] {
        let trace = scratch("trace.jsonl", "");
        engine(&["solve", &format!("specs/{spec}.ron"), "--case=1", "--trace", &trace]);
        let trace = read(&trace);
        let mut events = trace.lines().map(|line| line.parse::<Value>().unwrap());
        assert_eq!(events.find(|event| event["step"] == step).unwrap()["name"], name);
    }
}
