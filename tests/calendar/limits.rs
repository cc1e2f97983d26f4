//! Every kind of case, in every kind of calendar, on the first and last days that have a number.

use serde_json::Value;

use super::{answers, spec};
use crate::common;

const LIMIT: i64 = 1_000_000_000_000_000_000;

/// Years of one day whose rule begins as early as it can, and years with more months than days.
const RULES: &str = r#"calendars: {
    "brief": (months: [(days: 1)], leap: Divisible(by: [1000000000000000000], offset: -1), epoch: Jdn(0)),
    "sparse": (months: [(days: 1), (days: 0, leap_days: 1), (days: 0, leap_days: 1)], leap: Divisible(by: [9])),
}"#;

const CALENDARS: [&str; 13] = [
    "gregorian",
    "julian",
    "coptic",
    "ethiopic",
    "islamic",
    "indian_civil",
    "noleap",
    "all_leap",
    "360_day",
    "planet 2",
    "planet 997",
    "brief",
    "sparse",
];

fn tuple(date: &Value) -> String {
    format!("({}, {}, {})", date["year"], date["month"], date["day"])
}

#[test]
fn the_first_and_last_days_are_answered() {
    for (name, day) in CALENDARS.iter().flat_map(|name| [(name, -LIMIT), (name, LIMIT)]) {
        let by_number = format!("Date(day_number: {day}, calendar: {name:?})");
        let answer = answers(RULES, std::slice::from_ref(&by_number)).remove(0);
        let (date, month) = (tuple(&answer), &answer["month"]);
        let mut cases = vec![by_number, format!("DayNumber(date: {date}, calendar: {name:?})")];
        cases.extend(answer["jdn"].as_i64().map(|jdn| format!("Date(jdn: {jdn}, calendar: {name:?})")));
        assert!(answers(RULES, &cases).iter().all(|other| *other == answer), "{cases:?}");

        let weekday = answer["weekday"].as_str().map_or(String::new(), |it| format!("weekday: {it:?}"));
        let look = format!("Look([(month: {month}, day: {}, {weekday})])", answer["day"]);
        cases.push(format!("Convert(date: {date}, from: {name:?}, to: {name:?})"));
        assert_eq!(tuple(&answers(RULES, &cases[cases.len() - 1..])[0]), date);
        cases.push(format!("Search(from: {date}, to: {date}, calendar: {name:?}, seen: [{look}])"));
        for case in cases {
            let why = common::engine_on(&spec(RULES, &[case]), &["why", "{}"]);
            assert!(why.stdout.starts_with("case 1 is possible"), "{why:?}");
        }
    }
}

#[test]
fn the_gregorian_limits_are_whole_cycles_from_a_known_date() {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    for day in [-LIMIT, 1 - LIMIT, LIMIT] {
        let cases = [day, day.rem_euclid(DAYS_IN_400_YEARS)].map(|day| format!("Date(day_number: {day})"));
        let [far, mut near] = answers("", &cases).try_into().unwrap();
        near["year"] = (near["year"].as_i64().unwrap() + 400 * day.div_euclid(DAYS_IN_400_YEARS)).into();
        assert_eq!((tuple(&far), &far["weekday"]), (tuple(&near), &near["weekday"]));
    }
}

#[test]
fn a_refusal_names_the_value_and_its_limit() {
    let range = "is beyond the limit of `gregorian`, whose dates run from -2737907006988507-05-14 to 2737907006988508-08-21";
    for (case, message) in [
        ("DayNumber(date: (3000000000000000, 1, 1))", &format!("the year 3000000000000000 {range}")[..]),
        ("DayNumber(date: (2737907006988508, 12, 31))", &format!("2737907006988508-12-31 {range}")),
        (
            "Date(day_number: 1000000000000000001)",
            "the day number 1000000000000000001 is beyond the limit of ±10^18",
        ),
        ("Date(jdn: -9223372036854775808)", "from JDN -999999999998278574 to 1000000000001721426"),
        (
            r#"Convert(date: (-1000000000000000000, 1, 1), from: "brief", to: "brief")"#,
            "the year -1000000000000000000 is beyond the limit of `brief`",
        ),
        (
            r#"Convert(date: (-999999999999999999, 1, 1), from: "brief", to: "gregorian")"#,
            &format!("brief -999999999999999999-01-01 {range}"),
        ),
        (
            r#"Search(from: (-999999999999999999, 1, 1), to: (-999999999999999990, 1, 1), calendar: "brief",
                seen: [Look([(calendar: "gregorian", day: 1)])])"#,
            &format!("brief -999999999999999999-01-01 {range}"),
        ),
        (
            "Search(from: (1, 1, 1), to: (1, 1, 1), seen: [Look([(year: 10000000000000000000)])])",
            "the year 10000000000000000000 is beyond the limit",
        ),
    ] {
        let run = common::engine_on(&spec(RULES, &[case.into()]), &["check", "{}"]);
        assert!(run.code == 2 && run.stderr.contains(message), "{run:?} lacks {message}");
    }
}

#[test]
fn the_longest_search_keeps_to_the_limits_on_time_and_memory() {
    let looks = vec![r#"Look([(day: [1, 3, 5], weekday: "Friday")])"#; 50].join(", Gap(1, 2), ");
    let spec = spec("", &[format!("Search(from: (1, 1, 1), to: (1095000, 1, 1), seen: [{looks}])")]);
    for (limit, message) in [("--max-memory=20M", "memory limit"), ("--time-limit=0.05", "time limit")] {
        let run = common::engine_on(&spec, &["solve", "{}", limit]);
        assert!(run.code == 3 && (run.stdout.clone() + &run.stderr).contains(message), "{run:?}");
    }
}
