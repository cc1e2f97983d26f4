//! Runs the `console` blocks of the README and the docs, and follows their links.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use super::{files, read};
use crate::common::{engine, scratch};

fn pages() -> Vec<String> {
    [files("docs", ".md"), vec!["README.md".into()]].concat()
}

/// A line `…` stands for any lines.
fn matches(expected: &[&str], got: &[&str]) -> bool {
    match expected {
        [] => got.is_empty(),
        ["…", rest @ ..] => (0..=got.len()).any(|skipped| matches(rest, &got[skipped..])),
        [first, rest @ ..] => got.first() == Some(first) && matches(rest, &got[1..]),
    }
}

/// Runs the blocks that pass the test, in a folder with a copy of the specs. Returns how many commands ran.
fn run_blocks(wanted: impl Fn(&str) -> bool) -> usize {
    let binary = Path::new(env!("CARGO_BIN_EXE_engine"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut ran, mut failures) = (0, String::new());
    for page in pages() {
        let (text, folder) = (read(&page), scratch("specs", "").replace("/specs", ""));
        std::fs::remove_file(format!("{folder}/specs")).unwrap();
        engine(&["examples", &format!("{folder}/specs")]);
        let blocks = text.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
        for exchange in blocks.filter(|block| wanted(block)).flat_map(|block| block.split("\n$ ").skip(1)) {
            // A line that begins with `>` goes on with the command.
            let end =
                exchange.match_indices('\n').map(|it| it.0).find(|&at| !exchange[at..].starts_with("\n> "));
            let (command, expected) = end.map_or((exchange, ""), |at| (&exchange[..at], &exchange[at + 1..]));
            let command = command.replace("\n> ", "\n");
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &format!("exec 2>&1; {command}")])
                .current_dir(&folder)
                .env("PATH", &path)
                .env_remove("RUST_LOG");
            let got = String::from_utf8(shell.output().unwrap().stdout).unwrap();
            let [expected, lines] =
                [expected, &got].map(|text| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>());
            if !matches(&expected, &lines) {
                failures += &format!("\n{page}: $ {command}\n{got}");
            }
            ran += 1;
        }
    }
    assert!(failures.is_empty(), "{failures}");
    ran
}

#[test]
fn commands_print_what_the_docs_say() {
    assert!(run_blocks(|block| !block.contains("$ parallel")) > 20);
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_parallel_example_works() {
    assert!(run_blocks(|block| block.contains("$ parallel")) > 0);
}

#[test]
fn links_lead_somewhere() {
    for page in pages() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(&page).with_file_name("");
        let text = read(&page);
        let prose = text.split('`').step_by(2).collect::<String>();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(link.starts_with("http") || folder.join(link).exists(), "{page} links to {link}");
        }
    }
}
