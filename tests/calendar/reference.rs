//! The shipped calendars against dates known from elsewhere.

use serde_json::json;

use super::answers;
use crate::common;

#[test]
fn known_days_convert_both_ways() {
    let known = [
        ("julian", (1582, 10, 5), (1582, 10, 15)),
        ("julian", (1, 1, 1), (0, 12, 30)),
        ("julian", (-4712, 1, 1), (-4713, 11, 24)),
        ("coptic", (1740, 1, 1), (2023, 9, 12)),
        ("ethiopic", (2000, 1, 1), (2007, 9, 12)),
        ("islamic", (1445, 9, 1), (2024, 3, 11)),
        ("indian_civil", (1879, 1, 1), (1957, 3, 22)),
        ("indian_civil", (1946, 1, 1), (2024, 3, 21)),
        ("planet 2", (1, 2, 1), (2000, 1, 15)),
    ];
    for (calendar, date, gregorian) in known {
        let convert = |date, from, to| format!("Convert(date: {date:?}, from: \"{from}\", to: \"{to}\")");
        let cases = [convert(date, calendar, "gregorian"), convert(gregorian, "gregorian", calendar)];
        let expected =
            [gregorian, date].map(|(year, month, day)| json!({ "year": year, "month": month, "day": day }));
        assert_eq!(answers("", &cases), expected, "{calendar}");
    }
}

#[test]
fn model_calendars_have_years_of_one_length() {
    for (calendar, days) in [("noleap", 365), ("all_leap", 366), ("360_day", 360)] {
        let found = answers("", &[format!("DayNumber(date: (-999, 1, 1), calendar: \"{calendar}\")")]);
        assert_eq!((&found[0]["day_number"], &found[0]["jdn"]), (&json!(-1000 * days), &json!(null)));
    }
}

#[test]
fn ten_thousand_years_hold_25_times_the_fridays_the_13th_of_400() {
    let search = r#"Search(from: (1, 1, 1), to: (10000, 12, 31), ask: Count, seen: [Look([(weekday: "fri", day: 13)])])"#;
    assert_eq!(answers("", &[search.into()]), [json!({ "count": (25 * 688).to_string() })]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_reference_row_holds() {
    for (file, columns, field) in
        [("reference.csv", [1, 0], "jdn"), ("model_calendars.csv", [0, 1], "day_number")]
    {
        let text = std::fs::read_to_string(common::shared_data().join("calendars").join(file)).unwrap();
        for row in text.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
            let [calendar, number] = columns.map(|column| row[column]);
            let cases = [
                format!("Date({field}: {number}, calendar: \"{calendar}\")"),
                format!("DayNumber(date: ({}), calendar: \"{calendar}\")", row[2..5].join(", ")),
            ];
            for found in answers("", &cases) {
                assert_eq!(
                    [field, "year", "month", "day"].map(|key| found[key].to_string()),
                    [number, row[2], row[3], row[4]]
                );
                assert_eq!(
                    found["weekday"].as_str().map(|name| name[..3].to_lowercase()).as_deref(),
                    row.get(5).copied()
                );
            }
        }
    }
}
