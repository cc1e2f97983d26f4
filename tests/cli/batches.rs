//! Many cases: threads, shards, several inputs and streams.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::{read, solve_native};
use crate::common::{command, engine, scratch};

fn buses(copies: usize) -> String {
    read("tests/cli/samples/clock.in").strip_suffix("0\n").unwrap().repeat(copies)
}

#[test]
fn answers_and_traces_do_not_depend_on_the_threads() {
    let expected = vec![read("tests/cli/samples/clock.out"); 500].join("\n");
    for threads in ["--threads=1", "--threads=2", "--threads=7"] {
        assert!(solve_native("clock", buses(500), &[threads]).stdout == expected, "{threads}");
    }
    let traces = ["--threads=1", "--threads=4"].map(|threads| {
        let trace = scratch("trace.jsonl", "");
        solve_native("clock", buses(2), &[threads, "--trace", &trace]);
        read(&trace)
    });
    assert!(traces[0] == traces[1] && traces[0].contains(r#""case":16"#));
}

#[test]
fn shards_share_out_the_cases_of_several_inputs_and_keep_their_numbers() {
    let input = "--input=tests/cli/samples/calendar.in";
    let solve = |more: &[&str]| {
        engine(&[&["solve", "specs/calendar.ron", input, input, "--format=json"], more].concat()).json()
    };
    let mut sharded: Vec<_> = (1..=5).flat_map(|shard| solve(&[&format!("--shard={shard}/5")])).collect();
    sharded.sort_by_key(|line| line["case"].as_u64());
    assert_eq!(sharded, solve(&[]));
    assert_eq!(sharded[23]["case"], 24);
    assert_eq!(solve(&["--case=14"]), sharded[13..14]);
}

fn reading_standard_input(problem: &str) -> std::process::Child {
    let mut command = command(&["solve", &format!("specs/{problem}.ron"), "--input=-"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn an_answer_comes_before_the_next_case_does() {
    let mut child = reading_standard_input("calendar");
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    writeln!(input, "3").unwrap();
    for (day, weekdays) in [(1, "sob pon"), (2, "nie wto"), (3, "pon sro")] {
        writeln!(input, "1 2\n{day} sty 2000").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), weekdays);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = reading_standard_input("clock");
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    while input.write_all(buses(1).as_bytes()).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
