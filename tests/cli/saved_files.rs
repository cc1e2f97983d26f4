//! A file as people really save it gives the same answer as a clean one.

use super::{files, read, solve_native};
use crate::common::{engine, scratch};

fn encodings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("clean", text.into()),
        ("CR", text.replace('\n', "\r").into()),
        ("no final newline", text.trim_end().into()),
        ("UTF-16 LE", utf16(&windows, u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&windows, u16::to_be_bytes)),
        ("a mark and CRLF", windows.into()),
    ]
}

#[test]
fn native_files() {
    for problem in ["calendar", "clock", "polylines"] {
        let [input, output] = ["in", "out"].map(|end| read(&format!("tests/cli/samples/{problem}.{end}")));
        let mut saved = encodings(&input);
        saved.extend([
            ("tabs", input.replace(' ', "\t").into()),
            ("no-break spaces", input.replace(' ', "\u{a0}").into()),
            ("blank lines", input.replace('\n', "  \n\n").into()),
            ("capitals", input.to_uppercase().into()),
            ("minus signs", input.replace('-', "\u{2212}").into()),
        ]);
        if problem == "clock" {
            saved.push(("no closing 0", input.strip_suffix("0\n").unwrap().into()));
        }
        for (how, bytes) in saved {
            let solved = solve_native(problem, bytes, &[]);
            assert_eq!((solved.code, &solved.stdout), (0, &output), "{problem}, {how}: {}", solved.stderr);
        }
    }
}

#[test]
fn specs() {
    let mut paths = Vec::new();
    for text in files("specs", ".ron")
        .iter()
        .map(|spec| read(spec))
        .filter(|text| !text.contains("input:") && !text.contains("log: \""))
    {
        paths.extend(encodings(&text).into_iter().map(|(how, bytes)| scratch(how, bytes)));
    }
    for spec in ["specs/polylines.ron", "specs/clock.ron"].map(read) {
        let (cases, expect) = spec.split_once("expect").unwrap();
        paths.push(scratch(
            "typeset",
            format!("{}expect{expect}", cases.replace("  ", "\u{a0} ").replace('-', "\u{2212}")),
        ));
    }
    let solved = engine(&[vec!["solve"], paths.iter().map(String::as_str).collect()].concat());
    assert_eq!((solved.code, &*solved.stderr), (0, ""));
}

#[test]
fn a_slip_in_saving_is_named() {
    let unmarked = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let spec = read("specs/clock.ron");
    for (saved, words) in [
        (unmarked(&spec), "UTF-16 without a byte-order mark"),
        (format!("# It's mine (2026\n{spec}").into(), ":1:1: `#` does not start a comment"),
        (spec.replacen("cases:", "% mine\ncases:", 1).into(), "start it with `//`"),
        (format!("```ron\n{spec}```\n").into(), "fence of a code block"),
    ] {
        let solved = engine(&["solve", &scratch("spec.ron", saved)]);
        assert!(solved.code == 2 && solved.stderr.contains(words), "{solved:?}");
    }
    let solved = solve_native("calendar", unmarked("1\n1 2\n8 lis 2008\n"), &[]);
    assert!(solved.stderr.contains("UTF-16 without a byte-order mark"), "{solved:?}");
}

#[test]
fn a_nonogram_may_have_colons_after_its_keys() {
    let text = "Title: Hook\nGoal: find it\nwidth: 3\nheight = 3\nrows:\n1,1\n0\n2\ncolumns:\n1,1\n1\n1\n";
    let line = &engine(&["solve", &scratch("hook.non", text), "--format=json"]).json()[0];
    assert_eq!((&line["name"], &line["answer"]["grid"]), (&"Hook".into(), &vec!["#.#", "...", "##."].into()));
}
