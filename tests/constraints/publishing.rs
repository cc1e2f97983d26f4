//! What a setter publishes: the words of steps, text grids, symmetry, marks and books.

use serde_json::Value;

use super::gallery::picture;
use crate::common::{Output, engine, engine_on, scratch};

const SUDOKU: &str = "specs/puzzles/sudoku.ron";

fn small(command: &str, grids: &str, more: &[&str]) -> Output {
    engine(&[&[command, SUDOKU, "--const=b=2", "--input", &scratch("grids.txt", grids)], more].concat())
}

fn steps(spec: &str) -> Vec<Value> {
    engine(&["explain", spec, "--format=json"]).json()[0]["steps"].as_array().unwrap().clone()
}

#[test]
fn sentences_have_the_specs_words_and_json_the_variables_names() {
    let steps = steps(SUDOKU);
    let named = |name: &str| steps.iter().find(|it| it["technique"] == name).unwrap();
    let (single, pair) = (named("hidden single"), named("hidden pair"));
    let text = single["text"].as_str().unwrap();
    assert!(text.starts_with("Hidden single: r") && text.contains(", the only place for a"), "{text}");
    assert!(single["removes"][0]["var"].as_str().unwrap().starts_with("cell["), "{single}");
    assert!(single["score"].as_f64() < Some(2.0) && pair["score"].as_f64() > Some(2.0), "{single}\n{pair}");
    assert!(steps.iter().all(|it| !it["text"].as_str().unwrap().contains('[')));
}

#[test]
fn helpers_are_never_spoken_of() {
    let steps = steps("specs/puzzles/nurikabe.ron");
    assert!(steps.iter().any(|it| it["removes"].to_string().contains("owner[")));
    for text in steps.iter().filter_map(|it| it["text"].as_str()) {
        assert!(!text.contains("owner") && (text.contains(" sea") || text.contains(" land")), "{text}");
    }
}

#[test]
fn words_for_what_is_not_there_are_refused() {
    for (more, cause) in [
        (r#"names: { "y": "a" }"#, "`y` is no"),
        (r#"names: { "x": "a{i" }"#, "is not closed"),
        (r#"names: { "x": "a{x[0]}" }"#, "`x` is not a constant"),
        (r#"words: { "y": ["a"] }"#, "`y`"),
        (r#"helpers: ["y"]"#, "`y`"),
        (r#"techniques: [(name: "t", uses: ["row"])]"#, "`row` is no constraint or clue"),
        (r#"show: (marks: [(as: Disc, at: "[[0, 0]]", color: "greyish")])"#, "`greyish` is no colour"),
        (r#"show: (marks: [(value: "x", color: "red")])"#, "has a colour"),
    ] {
        let output = engine_on(
            &super::spec(&format!(r#"vars: {{ "x": "[0..3; 2]" }}, {more}"#), "()"),
            &["check", "{}"],
        );
        assert!(output.code == 2 && output.stderr.contains(cause), "{more}\n{output:?}");
    }
}

#[test]
fn text_grids_are_read_however_they_are_written() {
    let json = r#"{"clues": {"given": [[1, null, null, null], [null, null, 2, null], [null, 3, null, null], [null, null, null, 4]]}}"#;
    let clean = small("solve", &[json; 2].join("\n"), &[]);
    assert_eq!(clean.stdout.matches("one solution").count(), 2, "{clean:?}");
    for grid in [
        "1.....2..3.....4\n",
        "1000002003000004\r\n",
        "1...\n..2.\n.3..\n...4\n\n",
        "1,,,\n,,2,\n,3,,\n,,,4\n\n",
        "1 _ | _ _\n_ _ | 2 _\n----+----\n_ 3 | _ _\n_ _ | _ 4\n\n",
    ] {
        assert_eq!(small("solve", &grid.repeat(2), &[]), clean, "{grid}");
    }
    for (grids, cause) in [
        ("1...\n..2\n.3..\n...4\n", "grids.txt:2:"),
        ("1...\n..2.\n", "only 2 of its 4 rows"),
        ("1.....x..3.....4\n", "`x` is no value of `given`"),
    ] {
        let output = small("solve", grids, &[]);
        assert!(output.code == 2 && output.stderr.contains(cause), "{grids}\n{output:?}");
    }
}

#[test]
fn shown_clues_keep_their_symmetry_and_no_pair_of_them_is_spare() {
    for (symmetry, image) in [
        ("turn", (|at| 80 - at) as fn(usize) -> usize),
        ("mirror", |at| at / 9 * 9 + 8 - at % 9),
        ("diagonal", |at| at % 9 * 9 + at / 9),
    ] {
        let made =
            engine(&["generate", "--from", SUDOKU, "--native", "--symmetry", symmetry]).json().remove(0);
        let cell = |at: usize| made["clues"]["given"][at / 9][at % 9].as_u64().unwrap_or(0);
        assert!((0..81).all(|at| (cell(at) == 0) == (cell(image(at)) == 0)), "{made}");
        let without = |hidden: &[usize]| {
            String::from_iter((0..81).map(|at| if hidden.contains(&at) { 0 } else { cell(at) }.to_string()))
        };
        let fewer = (0..81).filter(|&at| cell(at) > 0).map(|at| without(&[at, image(at)]));
        let grids = scratch("grids.txt", Vec::from_iter([without(&[])].into_iter().chain(fewer)).join("\n"));
        let answers = engine(&["solve", SUDOKU, "--input", &grids, "--format=json"]).json();
        assert_eq!(answers[0]["answer"]["solutions"], "one", "{made}");
        assert!(
            answers.len() > 17 && answers[1..].iter().all(|it| it["answer"]["solutions"] == "many"),
            "{made}"
        );
    }
}

#[test]
fn a_book_has_each_puzzle_with_its_grade_and_then_each_solution() {
    let path = scratch("book.html", "");
    let book = |grids: &str| {
        (small("report", grids, &["--book", "-o", &path]), std::fs::read_to_string(&path).unwrap())
    };
    let (output, page) = book(&format!("<b>Monday</b>\n{}", "1.....2..3.....4\n".repeat(5)));
    assert_eq!((output.code, &*output.stderr), (0, ""));
    let (front, back) = page.split_once("<h2>Solutions</h2>").unwrap();
    assert_eq!([front, back].map(|it| it.matches("<svg").count()), [5, 5]);
    assert!(front.matches("<span>easy</span>").count() == 5 && front.contains("&lt;b&gt;Monday"), "{front}");
    assert!(!front.contains("#1a56c4") && back.contains("#1a56c4"));
    assert!(book("1...............\n").0.stderr.contains("several solutions"));
    assert!(book("11..............\n").0.stderr.contains("no solution"));
}

#[test]
fn marks_in_colour_lie_beneath_the_digits() {
    let rules = r##"consts: { "digit": "[[7, 8], [9, 6]]" }, vars: { "x": "bool" }, show: (marks: [
        (value: "digit"),
        (as: Line, at: "[[0, 0], [1, 1]]", color: "#010203", width: 0.2),
        (as: Arrow, at: "[[[0, 1], [1, 0]]]", color: "#040506"),
        (as: Shade, at: "[[0, 0]]", color: "#070809"),
        (value: "[[0, 1], [2, 0]]", as: Disc, colors: ["", "red", "lime"]),
    ])"##;
    let drawn = picture(&scratch("marks.ron", super::spec(rules, "()")), &[]);
    for color in ["#010203", "#040506", "#070809", "#ff0000", "#00ff00"] {
        assert!(drawn.rfind(color).is_some_and(|at| Some(at) < drawn.find(">7<")), "{color}\n{drawn}");
    }
}

#[test]
fn among_bools_a_dot_is_false_where_open_cells_have_another_mark() {
    let spec = r#"(problem: "constraints", ask: Count, rules: (vars: { "on": "[bool; 4]" }, clues: { "given": "on" }))"#;
    let counts = engine_on(spec, &["solve", "{}", "--input", &scratch("grids.txt", "#.__\n#...\n#0..\n")]);
    assert_eq!(counts.stdout, "4\n8\n4\n", "{counts:?}");
}

#[test]
fn a_layout_that_a_clue_reveals_is_drawn_as_a_constant_one_is() {
    let spec = |name: &str, cages: &str, clue: &str| {
        let rules = format!(
            r#"vars: {{ "cell": "[[1..=2; 2]; 2]", "cage": "[[0..2; 2]; 2]" }}, clues: {{ "layout": "cage", "total": "[cell[0][0], cell[1][1]]" }},
            show: (grid: "cell", cages: "{cages}", marks: [(clue: "total", as: Corner)])"#
        );
        let case = format!(r#"(clues: {{ {clue} "total": "[1, 2]" }})"#);
        picture(
            &scratch(name, format!(r#"(problem: "constraints", rules: ({rules}), cases: [{case}])"#)),
            &[],
        )
    };
    let layout = "[[0, 0], [1, 1]]";
    assert_eq!(
        spec("cages.ron", "cage", &format!(r#""layout": "{layout}","#)),
        spec("cages.ron", layout, "")
    );
}
