//! `--format pretty`.

use super::files;
use crate::common::{engine, shell};

#[test]
fn each_case_has_its_question_its_answer_in_words_and_its_solution() {
    for (spec, expected) in [
        (
            "flatzinc",
            "of weight 20 or less\": what is the greatest cost?\n  greatest cost 33, proved\n  gold = 1;\n",
        ),
        ("calendar-search", "\ncase 2 \"Fridays the 13th\": how many dates are there?\n  688 dates\n"),
        ("calendar", "on each planet?\n  sob on Earth, nie on planet 2"),
        ("clock", "which times are possible?\n  look 1, 5 times: 9:40 to 9:44\n  look 2: 10:00\n"),
        ("calendar-search", "which dates are possible?\n  look 1, 2 dates: "),
        ("calendar-fixed", "what is 2024-07-04 of the gregorian calendar in the fixed calendar?"),
        ("calendar", "  day 730119, Julian Day Number 2451545, Saturday\n"),
        ("job-shop", "  start =\n        [0] [1] [2] [3]\n    [0] "),
        ("nurses", "  shift =\n        [0]   [1]   [2] "),
        ("pump", "`surprise` measures the misfit, and a typical look has 4.7:\n"),
        ("model-keypad", "  805313014 runs, modulo 1000000007\n"),
        ("model-river", "  least cost 7, proved\n  start "),
        ("polylines", "(up)?\n  no (NIE)\n"),
    ] {
        let output = engine(&["solve", &format!("specs/{spec}.ron"), "--format=pretty"]);
        assert!(output.code == 0 && output.stdout.contains(expected), "{}", output.stdout);
    }
}

#[test]
fn every_example_meets_its_expect_and_has_no_line_without_a_case() {
    let specs = files("specs", ".ron");
    let output =
        engine(&[&["solve", "--format=pretty"][..], &Vec::from_iter(specs.iter().map(|it| &**it))].concat());
    assert_eq!((output.code, &*output.stderr), (0, ""));
    for line in output.stdout.lines().filter(|line| !line.is_empty()) {
        assert!(
            line.starts_with("== ")
                || line.starts_with("  ")
                || line.starts_with("case ") && line.ends_with('?'),
            "{line}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs util-linux's `script` for a terminal"]
fn it_is_the_default_on_a_terminal_only() {
    let on_terminal = shell("script -qec \"$0 solve specs/job-shop.ron\" /dev/null");
    assert!(on_terminal.stdout.contains("least cost 21, proved"), "{on_terminal:?}");
    assert_eq!(shell("\"$0\" solve specs/job-shop.ron | cat").stdout, "21\n");
}
