//! `show`, in the terminal and in pictures.

use super::gallery::picture;
use crate::common::{Output, engine_on, scratch};

/// Its solutions are 1 2 / 3 4 and, without the clue `corner`, 1 3 / 2 4.
fn spec(show: &str, clues: &str) -> String {
    let rules = format!(
        r#"vars: {{ "x": "[[1..=4; 2]; 2]" }},
        constraints: [(name: "it", holds: "distinct(flat(x)) && x[0][0] == 1 && x[1][1] == 4")],
        clues: {{ "corner": "x", "sums": "[sum(row) for row in x]" }}, {show}"#
    );
    super::spec(&rules, &format!("(clues: {{ {clues} }})"))
}

const CORNER: &str = r#""corner": "[[_, 2], _]", "sums": "[3, _]""#;

fn solve(show: &str) -> Output {
    engine_on(&spec(&format!("show: ({show})"), CORNER), &["solve", "{}"])
}

#[test]
fn marks_stand_where_they_are_put() {
    for (show, drawn) in [
        (r#"grid: "x""#, "1 2\n3 4"),
        (r#"grid: "x", marks: [(clue: "sums", as: Right), (value: "x[0]", as: Top)]"#, "1 2\n1 2 3\n3 4"),
        (r#"grid: "x", regions: "[[0, 1], [0, 1]]""#, "+---+---+\n| 1 | 2 |\n| 3 | 4 |\n+---+---+"),
        (r#"regions: "[[v > 2 for v in row] for row in x]""#, "+-----+\n| . . |\n+-----+\n| . . |\n+-----+"),
        (r#"marks: [(value: "x[1]", at: "[[1, 0], [0, 2]]", words: ["", "", "", "c"])]"#, ". . 4\nc . ."),
        (r#"marks: [(value: "[x[0][1]]", as: Link, at: "[[[0, 0], [0, 1]]]")]"#, "  ="),
        (r#"ruled: true, marks: [(value: "[x[0][1]]", as: Link, at: "[[[0, 0], [0, 1]]]")]"#, ". = ."),
        (r#"marks: [(value: "x"), (clue: "corner", words: ["", "", ""])]"#, "1 2\n3 4"),
        (r#"marks: [(value: "[[x[0][0]; 300]; 300]")]"#, "x =\n  1 2\n  3 4"),
    ] {
        assert_eq!(solve(show).stdout, format!("one solution\n{drawn}\n"), "{show}");
    }
}

#[test]
fn a_bad_show_is_refused_at_its_place() {
    for (show, cause) in [
        ("", "needs a `grid`"),
        ("marks: [(as: Top)]", "either a `value` or a `clue`"),
        (r#"marks: [(clue: "sum")]"#, "no clue `sum`"),
        (r#"marks: [(value: "x", as: Top)]"#, "one row of values"),
        (r#"marks: [(value: "x[0]")]"#, "rows of values"),
        (r#"marks: [(value: "x", as: Link)]"#, "`at`"),
        (r#"marks: [(value: "x", as: Block)]"#, "bools"),
        (r#"marks: [(value: "x", as: Down, words: ["a"])]"#, "no `words`"),
        (r#"marks: [(value: "x[0]", at: "[[0, 0]]")]"#, "each of 2 values, found 1"),
        (r#"marks: [(value: "x[0]", at: "[[0, 0], [-1, 0]]")]"#, "from 0 to 999"),
        (r#"marks: [(value: "x[0]", at: "x")]"#, "not a constant"),
        (r#"grid: "x", cages: "[[x[0][0]]]""#, "cannot depend on a variable"),
    ] {
        let output = solve(show);
        assert!(output.code == 2 && output.stderr.contains(cause), "{show}: {output:?}");
        assert!(output.stderr.contains("spec.ron:4:"), "{show}: {output:?}");
    }
}

#[test]
fn candidates_are_a_grid_on_request() {
    let open = |show| engine_on(&spec(show, ""), &["solve", "{}", "--ask=candidates", "--grid"]).stdout;
    assert_eq!(open(r#"show: (grid: "x")"#), "1 ?\n? 4\n");
    assert_eq!(open(r#"show: (grid: "[[v < 4 for v in row] for row in x]")"#), "# #\n# .\n");
}

#[test]
fn a_blank_picture_has_only_the_clues_and_words_stay_text() {
    let texts = |show: &str, more: &[&str]| {
        let svg = picture(&scratch("spec.ron", spec(show, CORNER)), more);
        Vec::from_iter(svg.lines().filter_map(|it| it.strip_suffix("</text>")?.rsplit('>').next())).join(" ")
    };
    assert_eq!(texts(r#"show: (grid: "x")"#, &[]), "sums: [3, _] 2");
    assert_eq!(texts(r#"show: (grid: "x")"#, &["--witness"]), "sums: [3, _] 1 3 4 2");
    assert_eq!(texts("", &[]), "sums 3 x 2");
    assert_eq!(
        texts(r#"show: (marks: [(clue: "corner", words: ["", "", "<b>&"])])"#, &[]),
        "sums: [3, _] &lt;b&gt;&amp;"
    );
}

#[test]
fn long_numbers_in_neighbouring_cells_stay_apart() {
    let spec = r#"(problem: "constraints", rules: (vars: { "x": "[[888..=888; 2]; 2]" }, show: (grid: "x")), cases: [()])"#;
    let picture = crate::common::scratch("board.svg", "");
    crate::common::engine_on(spec, &["report", "{}", "--witness", "-o", &picture]);
    let picture = std::fs::read_to_string(picture).unwrap();
    let number = picture.lines().find(|line| line.ends_with(">888</text>")).unwrap();
    let scale: f64 = number.split(['(', ')']).nth(3).unwrap().parse().unwrap();
    // The font's size is 16, and a digit of the widest common fonts takes 0.64 of that.
    assert!(3.0 * 0.64 * 16.0 * scale < 0.8, "{number}");
}
