//! Bad input gets its place and its cause.

use super::{on_native, spec};
use crate::common;

#[test]
fn bad_native_input_is_placed_and_earlier_answers_are_kept() {
    for (case, message) in [
        ("1 2\n29 lut 2100", ":5:1: 29 lut 2100 does not exist: 2100 is not a leap year, so lut has 28 days"),
        ("1 2\n31 kwi 2001", ":5:1: 31 kwi 2001 does not exist: kwi has 30 days"),
        ("2 2 9\n1 sty 2000", ":4:5: 9 is not a prime"),
        ("1 1009\n1 sty 2000", "limit"),
        ("1 2\n1 lsi 2000", "did you mean `lis`?"),
        ("1 2\n31 gru 1999", ":5:8: the year must be from 2000 to 1000000000"),
        ("1 2\n1 sty", "ends where the year should be"),
    ] {
        let run = on_native(&["solve"], format!("2\n1 2\n1 sty 2000\n{case}\n").as_bytes());
        assert_eq!((run.code, &*run.stdout), (2, "sob pon\n"));
        assert!(run.stderr.contains(message) && run.stderr.contains("help:"), "{}", run.stderr);
    }
}

#[test]
fn only_strict_holds_cases_to_the_contests_bounds() {
    assert_eq!(on_native(&["check", "--strict"], b"1 8 2 3 5 7 11 13 17 47 31 gru 3000").code, 0);
    let too_many = format!("101{}", " 1 2 1 sty 2000".repeat(101));
    let nine = "1 9 2 3 5 7 11 13 17 19 23 1 sty 2000";
    for input in [
        "1 1 53 1 sty 2000",
        "1 2 3 2 1 sty 2000",
        "1 2 3 3 1 sty 2000",
        "1 0 1 sty 2000",
        "1 1 2 1 sty 3001",
        nine,
        &too_many,
    ] {
        assert_eq!(
            [&["check"][..], &["check", "--strict"]].map(|command| on_native(command, input.as_bytes()).code),
            [0, 2],
            "{input}"
        );
    }
}

/// `^` in the rules or the case marks the place at which the error must point.
fn assert_refused(rules: &str, case: &str, message: &str) {
    let marked = spec(rules, &[case.into()]);
    let run = common::engine_on(&marked.replace('^', ""), &["check", "{}"]);
    let place = format!(":1:{}: ", marked.find('^').unwrap() + 1);
    assert!(
        run.code == 2 && run.stderr.contains(&place) && run.stderr.contains(message),
        "{marked}\n{}",
        run.stderr
    );
}

#[test]
fn bad_cases_are_placed() {
    for (case, message) in [
        (r#"Weekdays(planets: [2, ^4], date: "8 lis 2008")"#, "4 is not a prime"),
        (r#"Weekdays(planets: [2], date: "8 ^nov 2008")"#, "`nov` is no month"),
        (r#"Weekdays(planets: [2], date: ^"30 lut 2008")"#, "lut has 29 days"),
        (r#"Weekdays(planets: [2], date: "8 lis 2008 ^r.")"#, "comes after the date's year"),
        (r#"Convert(date: (1900, 2, ^29), from: "gregorian", to: "julian")"#, "1900 is not a leap year"),
        (r#"Convert(date: (1900, ^14, 1), from: "coptic", to: "julian")"#, "from 1 to 13"),
        (r#"Convert(date: (1, 1, 1), from: ^"julain", to: "julian")"#, "did you mean `julian`?"),
        (r#"Convert(date: (1, 1, 1), from: "julian", to: ^"noleap")"#, "no epoch"),
        ("DayNumber(date: (^9223372036854775807, 1, 1))", "limit"),
        ("DayNumber(date: (^-100000000000000000, 1, 1))", "limit"),
        ("Date(day_number: ^-9223372036854775808)", "limit"),
        ("^Date(day_number: 1, jdn: 1)", "exactly one"),
        ("Search(from: (2, 1, 1), to: ^(1, 1, 1), seen: [Look([])])", "before it begins"),
        ("Search(from: (1, 1, 1), to: ^(9999999, 1, 1), seen: [Look([])])", "limit"),
    ] {
        assert_refused("", case, message);
    }
    for (seen, message) in [
        ("Look([]), ^Look([])", "no gap"),
        ("Look([]), ^Gap(1, 2)", "between two looks"),
        ("Look([]), ^Gap(3, 2), Look([])", "above its maximum"),
        ("Look([(), (day: ^32)])", "use 1 to 31"),
        (r#"Look([(weekday: ^"Firday")])"#, "did you mean `Friday`?"),
        (r#"Look([(year: ^"5..=4")])"#, "is empty"),
        (r#"Look([(calendar: ^"360_day", day: 1)])"#, "no epoch"),
    ] {
        assert_refused("", &format!("Search(from: (1, 1, 1), to: (2, 1, 1), seen: [{seen}])"), message);
    }
}

#[test]
fn bad_definitions_are_placed() {
    for (definition, message) in [
        ("months: ^[]", "limit"),
        ("months: ^[(days: 4000000000)]", "limit"),
        ("months: [(days: 1), ^(days: 0)]", "never has a day"),
        ("months: [(days: 1, leap_days: ^1)]", "no year is leap"),
        ("months: [(days: 1, repeats: [^2])]", "no day 2"),
        (r#"months: [^(days: 1, outside: {1: "a"})]"#, "need a week"),
        (r#"months: [(name: "a", days: 1), ^(name: "A", days: 1)]"#, "two months"),
        ("months: [(days: 1)], leap: Divisible(by: [4, ^10])", "multiple of 4"),
        ("months: [(days: 9)], leap: Divisible(by: [^18446744073709551615])", "limit"),
        ("months: [(days: 1)], leap: Remainders(cycle: 4, leap: [^4])", "use 0 to 3"),
        (r#"months: [(days: 1)], week: (days: ["a"], first: ^"b")"#, "no weekday"),
        ("months: [(days: 1)], epoch: Gregorian(1, 2, ^30)", "does not exist"),
    ] {
        assert_refused(&format!("calendars: {{\"a\": ({definition})}}"), "", message);
    }
    assert_refused(r#"calendars: {^"Julian": (months: [(days: 1)])}"#, "", "already a calendar");
}
