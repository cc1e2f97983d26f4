//! Ctrl-C.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::limits::ENDLESS;
use crate::common::{command, scratch};

const SIGINT: Option<i32> = Some(2);

fn start(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

fn interrupt(child: &Child) {
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
}

fn first_line(child: &mut Child) -> String {
    BufReader::with_capacity(1, child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
}

/// A job in the background inherits an ignored signal, which nothing below it can undo.
fn is_ignored_here() -> bool {
    Command::new("sh").args(["-c", "kill -INT $$"]).status().unwrap().success()
}

/// The binary, with the signal's default action even where the tests ignore it.
fn listening(args: &[&str]) -> Command {
    if !is_ignored_here() {
        return command(args);
    }
    let mut env = Command::new("env");
    env.args(["--default-signal=INT", env!("CARGO_BIN_EXE_engine")]).args(args);
    env
}

#[test]
fn it_keeps_the_answers_found_and_ends_the_process_by_the_signal() {
    let mut child = start(listening(&["solve", &scratch("spec.ron", ENDLESS), "--threads=1"]));
    assert_eq!(first_line(&mut child), "2");
    interrupt(&child);
    let output = child.wait_with_output().unwrap();
    assert!(["", "unknown\n", "unknown\n3\n"].map(str::as_bytes).contains(&&output.stdout[..]), "{output:?}");
    assert_eq!(output.status.signal(), SIGINT);
}

#[test]
fn it_waits_for_a_slow_reader() {
    let mut child = start(listening(&["solve", "tests/cli/faults/slow-reader.ron", "--format=json"]));
    let mut text = vec![0];
    child.stdout.as_mut().unwrap().read_exact(&mut text).unwrap();
    // Twice, as `timeout` does.
    interrupt(&child);
    interrupt(&child);
    std::thread::sleep(Duration::from_secs(2));
    let output = child.wait_with_output().unwrap();
    text.extend(output.stdout);
    let lines: Vec<serde_json::Value> = text.lines().map(|line| line.unwrap().parse().unwrap()).collect();
    assert!(text.ends_with(b"\n") && lines[0]["answer"]["looks"][0]["count"] == 9000);
    assert_eq!(output.status.signal(), SIGINT);
}

#[test]
fn it_does_not_wait_for_input() {
    let mut child = start(listening(&["solve", "specs/calendar.ron", "--input=-"]));
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"2\n1 2\n1 sty 2000\n").unwrap();
    assert_eq!(first_line(&mut child), "sob pon");
    interrupt(&child);
    assert_eq!(child.wait().unwrap().signal(), SIGINT);
}

#[test]
fn it_stays_ignored_if_it_was() {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        "trap '' INT; exec \"$0\" solve specs/calendar.ron --input=-",
        env!("CARGO_BIN_EXE_engine"),
    ]);
    let mut child = start(shell);
    child.stdin.as_mut().unwrap().write_all(b"2\n1 2\n1 sty 2000\n").unwrap();
    assert_eq!(first_line(&mut child), "sob pon");
    interrupt(&child);
    child.stdin.as_mut().unwrap().write_all(b"1 2\n1 sty 2000\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"sob pon\n"[..]));
}

#[test]
fn standard_error_says_that_the_plan_is_not_proved() {
    let spec = scratch("spec.ron", super::report::PIGEONS);
    let children = ["--format=text", "--format=csv"].map(|format| {
        let mut solve = listening(&["solve", &spec, format]);
        solve.stderr(Stdio::piped());
        start(solve)
    });
    std::thread::sleep(Duration::from_secs(2));
    children.iter().for_each(interrupt);
    for output in children.map(|child| child.wait_with_output().unwrap()) {
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            said.contains("not proved") && said.ends_with("later cases are not answered\n"),
            "{output:?}"
        );
        assert!(!output.stdout.is_empty() && output.status.signal() == SIGINT, "{output:?}");
    }
}

#[test]
fn a_report_still_writes_the_page_of_its_best_plan() {
    let (spec, page) = (scratch("spec.ron", super::report::PIGEONS), scratch("page.html", ""));
    let mut report = listening(&["report", &spec, "-o", &page]);
    report.stderr(Stdio::piped());
    let child = start(report);
    std::thread::sleep(Duration::from_secs(2));
    interrupt(&child);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), SIGINT);
    assert!(String::from_utf8_lossy(&output.stderr).contains("not proved"), "{output:?}");
    let words = super::report::words(&super::read(&page));
    assert!(words.contains("not proved: interrupted") && words.contains("hole = ["), "{words}");
}
