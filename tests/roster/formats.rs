//! JSON as people save it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::on_lines;
use crate::common;

fn roster(name: &str) -> Value {
    let shift = json!({ "name": "D", "demand": [2, 2, 2, 2, 2, 2, 2], "block": [3, 5] });
    json!({ "name": name, "employees": 3, "shifts": [shift], "work_block": [3, 5], "off_block": [2, 3] })
}

#[test]
fn every_layout_gives_the_same_answers() {
    let (a, b) = (roster("a \"}], \\"), roster("b"));
    let (both, gap) = (json!([a, b]), " ".repeat(200_000));
    let solve = |text: &str| on_lines(text, &["solve", "--format", "json"]);
    let expected = solve(&format!("{a}\n{b}\n"));
    assert_eq!(expected.json().iter().map(|it| &it["name"]).collect::<Vec<_>>(), [&a["name"], &b["name"]]);
    for text in [
        format!("{a}{b}"),
        format!("{a:#}\n{b:#}"),
        format!("{both}"),
        format!("{both}").replace('3', "3.0").replace('2', "\"2\""),
        format!("{both:#}\n").replace('\n', "\r\n"),
        format!("[\n{a}\n,\n{b}\n]"),
        format!("[{a}]\n[ ]\n[{b}]\n[]"),
        format!("[{gap}{a}{gap},{gap}{b}{gap}]"),
    ] {
        assert_eq!(solve(&text), expected);
    }
}

#[test]
fn an_array_may_span_many_blocks_of_the_file() {
    let mut rosters = vec![roster("ż"); 2000];
    rosters[1999]["employees"] = 0.into();
    let text = json!(rosters).to_string();
    let column = text[..text.rfind(":0").unwrap()].chars().count() + 2;
    let output = on_lines(&text, &["check"]);
    assert!(output.stderr.contains(&format!(":1:{column}: the number of employees is 0")), "{output:?}");
}

/// `^` marks the place at which the error must point.
#[test]
fn faults_keep_their_line_and_column() {
    let (line, pretty) = (roster("a").to_string(), format!("{:#}", json!([roster("a")])));
    for (marked, message) in [
        (pretty.replace("\"employees\": 3", "\"employees\": ^0"), "the number of employees is 0"),
        (pretty.replace("\"employees\": 3", "\"employees\": -^3"), "expected a whole number from 0"),
        (pretty.replace("\"employees\": 3", "\"employees\": 3.^5"), "expected a whole number from 0"),
        (pretty.replace("\"D\",", "\"D\", ^\"n\\u0061me\": \"E\","), "the key `name` is repeated"),
        (pretty.replace("\"a\",", "\"a\", \"feasible\": {\"x\": 1, ^\"x\": 2},"), "the key `x` is repeated"),
        (pretty.replace("\"a\",", "\"ż\" ^\"b\","), "expected `,` or `}`"),
        (format!("{}\n{line}\n", line.replace("3]}", "3^]")), "EOF"),
        (format!("[{line}\n^{line}]"), "expected `,` or `]`"),
        (format!("[{line},\n^]"), "remove the comma"),
        (format!("[{line},^\n"), "the file ends where the array's `]` should be"),
        (format!("[{line}^"), "the file ends where the array's `]` should be"),
        (format!("{line}^,\n{line}"), "expected a JSON object, found `,`"),
        (format!("[^[{line}]]"), "expected a JSON object"),
        (format!("{{\"feasible\":{}^[[", "[".repeat(63)), "nest past the limit"),
    ] {
        let before: Vec<_> = marked[..marked.find('^').unwrap()].split('\n').collect();
        let place = format!(":{}:{}: ", before.len(), before.last().unwrap().chars().count() + 1);
        let output = on_lines(&marked.replace('^', ""), &["check"]);
        assert!(
            output.code == 2 && output.stderr.contains(&place) && output.stderr.contains(message),
            "{marked}\n{output:?}"
        );
    }
}

#[test]
fn a_roster_is_answered_before_the_input_ends() {
    let (a, b) = (roster("a"), roster("b"));
    for start in [format!("{a:#}\n"), format!("[{a},\n{b}]\n")] {
        let mut command = common::command(&["solve", "specs/roster.ron", "--input", "-", "--format", "json"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(start.as_bytes()).unwrap();
        let mut answer = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
        assert!(answer.contains(r#""name":"a""#), "{answer}");
        assert!(child.wait().unwrap().success());
    }
}
