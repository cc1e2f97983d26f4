//! Traces, `why` and reports.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::common::{engine, scratch};

#[test]
fn every_jump_narrows_its_step_down_to_one_item() {
    let trace = scratch("trace.jsonl", b"");
    assert_eq!(engine(&["solve", "specs/calendar.ron", "--trace", &trace]).code, 0);
    let mut left = BTreeMap::new();
    for line in std::fs::read_to_string(trace).unwrap().lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        let [case, step, before, after] =
            ["case", "step", "before", "after"].map(|key| event[key].as_u64().unwrap());
        assert!(
            after < before && left.insert((case, step), after).is_none_or(|earlier| earlier == before),
            "{line}"
        );
    }
    assert!(left.len() > 30 && left.values().all(|&states| states == 1));
}

#[test]
fn why_takes_a_state_of_a_jump_or_of_a_look() {
    for (spec, step, state, because) in [
        ("specs/calendar.ron", "1", "2008", None),
        ("specs/calendar.ron", "3", "SOB", None),
        ("specs/calendar.ron", "3", "nie", Some(json!(["Earth weekday"]))),
        ("specs/calendar-search.ron", "1", "2004-2-13", None),
        ("specs/calendar-search.ron", "1", "1998-02-13", Some(json!([2]))),
    ] {
        let found =
            &engine(&["why", spec, "--case", "1", "--step", step, "--state", state, "--format", "json"])
                .json()[0];
        assert_eq!(
            (&found["possible"], found.get("because")),
            (&json!(because.is_none()), because.as_ref()),
            "{state}"
        );
    }
}

#[test]
fn a_report_draws_each_month_and_stays_small_on_the_largest_planet() {
    let page = scratch("report.html", b"");
    for (case, caption) in [("2", "planet 2: day 15 of month 2 of year 2 (leap), nie"), ("3", "planet 997: ")]
    {
        let run = engine(&["report", "specs/calendar.ron", "--case", case, "-o", &page]);
        let html = std::fs::read_to_string(&page).unwrap();
        assert!(run.code == 0 && html.contains(caption) && html.len() < 500_000, "{}", run.stderr);
    }
}

#[test]
fn the_sums_in_a_trace_are_right_and_lead_to_the_answer() {
    let cases = [-800_000, -1, 0, 1, 364, 365, 738_955].into_iter().flat_map(|day| {
        ["gregorian", "indian_civil", "planet 2", "planet 5"]
            .map(|calendar| format!("Date(day_number: {day}, calendar: {calendar:?})"))
    });
    let spec = format!("(problem: \"calendar\", cases: [{}])", Vec::from_iter(cases).join(", "));
    let output = crate::common::engine_on(&spec, &["solve", "{}", "-v"]);
    let weekdays = Vec::from_iter(output.stderr.lines().filter(|line| line.contains(" weekday: ")));
    assert_eq!(weekdays.len(), 28, "{output:?}");
    for (line, answer) in weekdays.into_iter().zip(output.stdout.lines()) {
        let (sum, end) = line.rsplit_once("; ").unwrap();
        let (days, weeks) = sum.rsplit([';', ',']).next().unwrap().split_once(" = ").unwrap();
        let numbers = |text: &str| Vec::from_iter(text.split(' ').filter_map(|it| it.parse::<usize>().ok()));
        let (days, weeks, words) = (numbers(days), numbers(weeks), Vec::from_iter(end.split([' ', ','])));
        assert_eq!(days[0] - days.get(1).unwrap_or(&0), weeks[0] * 7 + weeks[2], "{line}");
        let place = |name| {
            let names =
                "pon wto sro czw pia sob nie Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
            names.split(' ').position(|it| it == name).unwrap() % 7
        };
        let moved = if words[2] == "back" { 7 - weeks[2] } else { weeks[2] };
        assert!((place(words[4]) + moved) % 7 == place(words[6]) && answer.ends_with(words[6]), "{line}");
    }
}
