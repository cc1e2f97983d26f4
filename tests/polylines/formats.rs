//! Native input, bad input, limits, the generator and the report.

use engine::Random;

use super::brute;
use crate::common::{Output, engine, engine_on, scratch, solve};

const BARE: &str = "(problem: \"polylines\")";
const WIDE: &str = "(problem: \"polylines\", rules: (values: (-999, 999)))";

fn run(command: &str, spec: &str, input: &str, options: &[&str]) -> Output {
    let input = scratch("boards.in", input.as_bytes());
    engine_on(spec, &[&[command, "{}", "--input", &input], options].concat())
}

fn assert_refused(output: Output, parts: [&str; 2]) {
    assert_eq!(output.code, 2, "{parts:?}");
    assert!(parts.iter().all(|part| output.stderr.contains(part)), "{parts:?}: {}", output.stderr);
}

#[test]
fn native_input_however_it_was_saved_gives_the_answers_of_ron() {
    let mut random = Random::new(5);
    for (most, spec) in [(1, BARE), (999, WIDE)] {
        let sides = [1, 2, 6, 8, 9, 13, if most == 1 { 280 } else { 5 }];
        let mut boards: Vec<_> = sides.map(|side| brute::board(&mut random, side, 1)).into();
        boards.iter_mut().for_each(|board| *board.last_mut().unwrap().last_mut().unwrap() = -most);
        let case = |board: &_| {
            let sums = brute::sums(board, &"RD".repeat(Vec::len(board)), &"UR".repeat(Vec::len(board)));
            brute::near(&mut random, sums, 4)
        };
        let cases: Vec<_> = boards.iter().zip(boards.iter().map(case)).collect();
        let expected: Vec<_> =
            solve(&brute::spec(most, &cases)).iter().map(|line| line["witness"].clone()).collect();

        let clean = brute::native(&cases);
        let untidy = format!(
            "\u{feff}{}",
            clean.replace('\n', " \r\n\r\n").replace(" 0", "\t+00").replace('-', "\u{2212}")
        );
        for text in [&clean, clean.trim_end(), &clean.replace(' ', "\u{a0} "), &untidy] {
            let lines = run("solve", spec, text, &["--format", "json", "--witness"]).json();
            assert_eq!(lines.iter().map(|line| line["witness"].clone()).collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn bad_native_input_is_placed() {
    let row = "0 ".repeat(40) + "\n";
    let long = |odd: &str| format!("1\n40 0 0 0 0\n{}0 0 {odd} {}", row.repeat(9), row.repeat(31));
    for (input, parts) in [
        (long("7").as_str(), [":12:5:", "values"]),
        (&long("-2"), [":12:5:", "not -2"]),
        (&long("1-1"), [":12:5:", "`1-1`"]),
        ("1\n2 0 0 0 0\n0 0\n0", [":4:2:", "ends where a cell"]),
        ("1\n20000 0 0 0 0\n0", [":3:2:", "ends where a cell"]),
        ("1\n20001 0 0 0 0\n0", [":2:1:", "limit"]),
        ("1\n0 0 0 0 0\n", [":2:1:", "size"]),
    ] {
        assert_refused(run("solve", BARE, input, &[]), parts);
    }
    assert_refused(
        run("solve", "(problem: \"polylines\", rules: (values: (1, 5)))", &long("1"), &[]),
        [":3:1:", "not 0"],
    );
}

#[test]
fn bad_specs_are_placed() {
    let case = |board: &str, left: &str| {
        format!(
            "(problem: \"polylines\", cases: [(\nboard: {board},\nleft: {left}, down: 0, right: 0, up: 0)])"
        )
    };
    for (spec, parts) in [
        (case("[[0, 0], [0, 7]]", "0"), [":2:21:", "not 7"]),
        (case("[[0, 0], [0]]", "0"), [":2:17:", "row 2"]),
        (case("[]", "0"), [":2:8:", "0 rows"]),
        (case("[[0]]", "-9223372036854775808"), [":3:7:", "limit"]),
        (WIDE.replace("-999", "1000"), [":1:40:", "(999, 1000)"]),
        (WIDE.replace("-999", "-1000001"), [":1:40:", "limit"]),
    ] {
        assert_refused(engine_on(&spec, &["check", "{}"]), parts);
    }
}

#[test]
fn only_strict_checking_holds_a_case_to_the_contest() {
    for (input, part) in
        [("1\n1 2 -1 0 0\n1", "`left`"), ("1\n1 0 0 0 0\n1", "add up"), ("1\n2 2 0 0 0\n2 0 0 0", "a cell")]
    {
        assert_eq!(run("check", WIDE, input, &[]).code, 0);
        assert_refused(run("check", WIDE, input, &["--strict"]), [":2:", part]);
    }
}

#[test]
fn a_board_beyond_the_memory_limit_is_checked_skipped_and_unknown() {
    let input =
        |last: &str| format!("2\n1200 0 0 0 0\n{}{last}\n1 1 0 0 0\n1\n", "0 ".repeat(1200 * 1200 - 1));
    let output = run("solve", BARE, &input("0"), &["--max-memory", "1M"]);
    assert_eq!((output.code, output.stdout.as_str()), (3, "unknown\nTAK\n"));
    assert_refused(run("solve", BARE, &input("5"), &["--max-memory", "1M"]), [":3:", "not 5"]);
}

#[test]
fn scattered_sums_stop_at_a_limit() {
    let board = brute::board(&mut Random::new(6), 40, 1_000_000);
    let spec = brute::spec(1_000_000, &[(&board, [board.concat().iter().sum(), 0, 0, 0])]);
    assert_eq!(engine_on(&spec, &["solve", "{}", "--max-memory", "16M"]).code, 3);
}

#[test]
fn generated_targets_lie_on_and_just_off_the_edge() {
    for (seed, size) in [("1", "1"), ("2", "1"), ("3", "2"), ("4", "7"), ("5", "60")] {
        let arguments = ["generate", "polylines", "--seed", seed, "--size", size];
        let (spec, native) =
            (engine(&arguments).stdout, engine(&[&arguments[..], &["--native"]].concat()).stdout);
        assert_eq!(spec, engine(&arguments).stdout);
        assert_eq!(engine_on(&spec, &["solve", "{}"]).stdout, "TAK\nNIE\n");
        assert_eq!(run("solve", BARE, &native, &[]).stdout, "TAK\nNIE\n");
        assert_eq!(run("check", BARE, &native, &["--strict"]).code, 0);
    }
}

#[test]
fn the_report_on_the_largest_contest_board_is_under_five_megabytes() {
    let board = brute::board(&mut Random::new(7), 2000, 1);
    let sums = brute::sums(&board, &"RD".repeat(2000), &"UR".repeat(2000));
    let page = scratch("board.html", b"");
    assert_eq!(run("report", BARE, &brute::native(&[(&board, sums)]), &["-o", &page]).code, 0);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.len() < 5_000_000 && page.matches("<polyline ").count() == 2, "{} bytes", page.len());
}
