//! The expressions of MiniZinc's data files, and files that are no data at all.

use crate::common::{Output, engine_on, scratch};

fn run(consts: &str, holds: &str, name: &str, data: impl AsRef<[u8]>) -> Output {
    let spec = format!(
        r#"(problem: "constraints", ask: Count, rules: (consts: {{ {consts} }}, vars: {{ "c": "{{red, blue}}" }},
        constraints: [(name: "it", holds: "c == red && {holds}")]))"#
    );
    engine_on(&spec, &["solve", "{}", "--input", &scratch(name, data), "--format=json"])
}

#[track_caller]
fn assert_holds(consts: &str, data: &str, holds: &str) {
    let output = run(consts, holds, "data.dzn", data);
    assert!(output.code == 0 && output.json()[0]["answer"]["count"] == "1", "{data}: {output:?}");
}

#[track_caller]
fn assert_refused(output: Output, words: &str) {
    assert!(
        output.code == 2 && format!("{}{}", output.stdout, output.stderr).contains(words),
        "{words}: {output:?}"
    );
}

#[test]
fn constant_expressions_have_minizincs_values() {
    for (data, value) in [
        ("a = {3, 1, 3};", "[1, 3]"),
        ("a = {blue, red, blue};", "[blue, red]"),
        ("a = 1..2 union 5..6;", "[1, 2, 5, 6]"),
        ("a = 1..5 symdiff 3..7 diff {6} intersect 2..9;", "[2, 7]"),
        ("a = array2d(1..n, 1..n, [1, 2, 3, 4]); n = 2;", "[[1, 2], [3, 4]]"),
        ("a = array2d(rows, 1..2, [1, 2, 3, 4]);", "[[1, 2], [3, 4]]"),
        ("a = array2d(E, 0..0, [1, 2]); E = {'red', blue};", "[[1], [2]]"),
        (
            "a = [-2^2, 7 div -2, -7 mod 2, 10 - 2 - 3, 0x1F, round(2.5), card(1..9)];",
            "[4, -3, -1, 5, 31, 3, 9]",
        ),
        ("a = [i * j | i, j in 1..3 where i < j] ++ [sum(i in 1..4)(i)];", "[2, 3, 6, 10]"),
        ("a = [b[0], m[2, 1]]; b = [0: 5, 1: 6]; m = [| 1, 2 | 3, 4 |];", "[5, 3]"),
        ("a = [| |1, 2|3, 4|, |5, 6|7, 8| |];", "[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]"),
        (
            "a = [if i > 1 /\\ b[i - 1] > 4 then 1 else 0 endif | i in index_set(b)]; b = [5, 2, 7];",
            "[0, 1, 0]",
        ),
        ("a = [1 / 2, 1.5e1, -9223372036854775808];", "[0.5, 15.0, -9223372036854775808.0]"),
    ] {
        assert_holds("", data, &format!("a == {value}"));
    }
    assert_holds("", "a = array2d(1..3, 1..0, []);", "len(a) == 3 && len(a[2]) == 0");
}

#[test]
fn index_sets_that_the_file_lacks_come_from_the_spec_or_are_named() {
    let data = "a = array2d(jobs, tasks, [1, 2, 3, 4, 5, 6]);";
    assert_holds(r#""jobs": "2", "tasks": "[7, 8, 9]""#, data, "a == [[1, 2, 3], [4, 5, 6]]");
    assert_holds(r#""n": "2""#, "a = array2d(1..n, 0..n, [1, 2, 3, 4, 5, 6]);", "a[1] == [4, 5, 6]");
    assert_refused(run(r#""jobs": "2""#, "true", "a.dzn", data), "the index set `tasks` is neither");
    assert_refused(
        run(r#""jobs": "2", "tasks": "2""#, "true", "a.dzn", data),
        "6 values, but its index sets are 2 by 2",
    );
}

#[test]
fn a_faulty_or_boundless_expression_is_refused_at_its_place() {
    for (data, words) in [
        ("a = 1;\nb = a + n;", "2:7: the file does not assign `n`"),
        ("a = b; b = [a];", "1:13: `a` depends on itself"),
        ("a = [1, 2][3];", "the index 3 is outside"),
        ("a = 1 div 0;", "divides by zero"),
        ("a = 9223372036854775807 + 1;", "no 64-bit number"),
        ("a = array2d(rows, 1..2, [1, 2, 3]);", "3 values for rows of 2"),
        ("a = [red: 1, blue: 2];", "must be integers that count up"),
        ("a = cos(1);", "`cos` cannot be called"),
        ("a = 1; # note", "a comment starts with `%`"),
        ("a = array2d(1..99999999999, 1..0, []);", "limited"),
        ("a = sum(1..99999999999);", "limited"),
        (&format!("a = {};", "(".repeat(999)), "nesting limit"),
        (&String::from_iter((0..999).map(|it| format!("a{it} = a{};", it + 1))), "nesting limit"),
    ] {
        assert_refused(run("", "true", "a.dzn", data), words);
    }
}

#[test]
fn a_file_that_is_no_data_is_refused_for_what_it_is() {
    for (name, data, words) in [
        ("staff.csv", "name,most\nAna,3\n", "this file is a table"),
        ("staff.txt", "Staff list\nname;most\nAna;3\n", "this file is a table"),
        ("a.json", "// mine\n{\"a\": 1}", "JSON has no comments"),
        ("a.json", "```json\n{\"a\": 1}\n```", "fence of a code block"),
        ("a.yaml", "a: 1\n", "neither as JSON nor with an assignment"),
    ] {
        assert_refused(run("", "true", name, data), words);
    }
}

#[test]
fn names_in_windows_code_pages_are_read_rightly() {
    for (saved, name) in [(&b"Caf\xe9 f\xfcr 5 \x80"[..], "Café für 5 €"), (b"Pawe\xb3", "Paweł")] {
        let data = [&vec![b'\n'; 200_000][..], b"{\"name\": \"", saved, b"\"}\n"].concat();
        assert_eq!(run("", "true", "a.json", data).json()[0]["name"], name);
    }
}
