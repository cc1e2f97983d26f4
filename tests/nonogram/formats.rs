//! The `.non` format and RON cases, as people write them and get them wrong.

use serde_json::json;

use crate::common::{Output, engine, engine_on, scratch};

const PLAIN: &str = "width 3\nheight 3\n\nrows\n1,1\n0\n2\n\ncolumns\n1,1\n1\n1\n";

pub fn read(text: &str) -> Output {
    engine(&["solve", "specs/nonogram.ron", "--input", &scratch("in.non", text), "--format", "json"])
}

#[test]
fn every_dialect_gives_the_same_puzzle() {
    for text in [
        PLAIN,
        PLAIN.trim_end(),
        &format!("\u{feff}{}", PLAIN.replace('\n', " \r\n")),
        "height 3\nwidth 3\ncolumns\n1 1\n1\n1\nrows\n1, 1\n0\n2\n",
        "rows 3\ncolumns 3\nmaxrule 2\nrows\n1,1\n\n0\n\n2\ncolumns\n\n1,1\n1\n1\n\n\n",
        &PLAIN.replace("\n0\n", "\n\n"),
        &PLAIN.replace("\n0\n", "\n# nothing here\n0\n"),
        &format!(
            "title \"A &amp; B\"\nby Zoë\ncopyright &copy; ©\ncolor a #000000\n{PLAIN}goal \"111111111\"\n"
        ),
    ] {
        let expected = json!({ "solutions": "one", "grid": ["#.#", "...", "##."] });
        assert_eq!(read(text).json()[0]["answer"], expected, "{text}");
    }
}

#[test]
fn a_blank_line_can_be_an_empty_last_row() {
    assert_eq!(
        read("width 1\nheight 2\nrows\n1\n\n\ncolumns\n1\n").json()[0]["answer"]["grid"],
        json!(["#", "."])
    );
}

#[test]
fn a_pack_holds_several_puzzles() {
    let output = read(&format!("====\n{PLAIN}====\n\n{PLAIN}\n====\n"));
    assert_eq!((output.code, output.json().len()), (0, 2));
}

#[test]
fn bad_files_are_refused_at_their_place() {
    for (from, to, message) in [
        ("\n2\n", "\n1,1b\n", ":7:3: this is a colour puzzle"),
        ("\n2\n", "\n-2\n", ":7:1: the length of a run must be from 0"),
        ("\n2\n", "\n1;1\n", ":7:1: expected the length of a run, found `1;1`"),
        ("\n2\n", "\n1,0\n", ":7:3: a run cannot have length 0"),
        ("\n2\n", "\n", ":4:1: the height is 3, but `rows` has clues for only 2"),
        ("\n2\n", "\n2\n1\n", ":8:1: the height is 3, but `rows` has more clues"),
        ("width 3", "width 1001", ":1:7: the width must be from 1 to 1000"),
        ("height 3\n", "", ":3:1: `rows` comes before the height is known"),
        ("rows", "rosw", ":5:1: this clue is outside"),
        ("columns", "rows", ":9:1: `rows` is given twice"),
        ("columns\n1,1\n1\n1\n", "", ":1:1: this puzzle has no `columns` block"),
    ] {
        let output = read(&PLAIN.replace(from, to));
        assert!(output.code == 2 && output.stderr.contains(message), "{output:?} lacks {message}");
    }
}

#[test]
fn bad_cases_are_refused_at_their_place() {
    for (case, message) in [
        ("(rows: [[1, 0]], columns: [[1]])", ":2:13: case 1: a run cannot have length 0"),
        ("(rows: [], columns: [[1]])", ":2:8: case 1: there are 0 rows, outside the limit"),
        ("(rows: [[1]], colums: [[1]])", "did you mean `columns`?"),
    ] {
        let output = engine_on(&format!("(problem: \"nonogram\", cases: [\n{case}])"), &["solve", "{}"]);
        assert!(output.code == 2 && output.stderr.contains(message), "{output:?} lacks {message}");
    }
}

#[test]
fn the_largest_lengths_do_not_wrap() {
    let case = format!("(rows: [[{0}, {0}, 3]], columns: [[1]])", usize::MAX);
    let output = engine_on(&format!("(problem: \"nonogram\", cases: [{case}])"), &["solve", "{}", "-v"]);
    assert!(output.stdout.starts_with("impossible: row 1 needs"), "{output:?}");
}
