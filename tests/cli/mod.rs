//! The binary, end to end.

mod bad_input;
mod batches;
mod browser;
mod diagnostics;
mod docs;
mod explaining;
mod formats;
#[cfg(unix)]
mod interrupts;
mod limits;
mod linear_work;
mod options;
mod pages;
mod pretty;
mod report;
mod saved_files;
mod specs;
mod stopped;
mod traces;
mod verifying;
mod wrong_answers;

/// A look with every segment hidden.
const HIDDEN: &str = r#"Look("????????????????????????????")"#;

fn read(path: &str) -> String {
    std::fs::read_to_string(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// The files of a folder of the repository that have this extension, in order.
fn files(folder: &str, extension: &str) -> Vec<String> {
    let entries = std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let names = entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()));
    let mut names: Vec<_> = names.filter(|name| name.ends_with(extension)).collect();
    names.sort();
    assert!(!names.is_empty(), "{folder} has no {extension} file");
    names
}

/// Solves a native file under a problem's default rules.
fn solve_native(problem: &str, bytes: impl AsRef<[u8]>, more: &[&str]) -> crate::common::Output {
    let (spec, input) = (format!("specs/{problem}.ron"), crate::common::scratch("input.txt", bytes));
    crate::common::engine(&[&["solve", &spec, "--input", &input], more].concat())
}
