//! The author's kit: what `engine new` writes, and the tutorial. Building those crates is left to CI.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{engine, scratch};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A path of this name, at which there is nothing yet.
fn fresh(name: &str) -> PathBuf {
    Path::new(&scratch("neighbour", "")).with_file_name(name)
}

fn new(dir: &Path, options: &[&str]) -> crate::common::Output {
    engine(&[&["new", dir.to_str().unwrap()], options].concat())
}

fn read(dir: impl AsRef<Path>, file: &str) -> String {
    fs::read_to_string(dir.as_ref().join(file)).unwrap()
}

#[test]
fn the_crate_depends_on_the_engine_as_asked() {
    let here = format!("engine = {{ path = {ROOT:?}, ");
    let git = r#"engine = { git = "file:///a \"b\"", "#;
    for (options, line) in
        [(&[][..], &here[..]), (&["--path", "."], &here), (&["--git", "file:///a \"b\""], git)]
    {
        let dir = fresh("kakuro");
        assert_eq!(new(&dir, options).code, 0);
        assert!(read(&dir, "Cargo.toml").contains(line), "{}", read(&dir, "Cargo.toml"));
        for file in ["Cargo.toml", "README.md", "src/lib.rs", "specs/example.ron"] {
            assert!(read(&dir, file).contains("kakuro") && !read(&dir, file).contains("{{"), "{file}");
        }
    }
}

#[test]
fn a_folders_name_is_made_fit_for_a_crate() {
    for (folder, name) in
        [("Light Up!", "light-up"), ("15", "my-15"), ("clock", "my-clock"), ("engine", "my-engine")]
    {
        let dir = fresh(folder);
        assert_eq!(new(&dir, &[]).code, 0);
        assert!(read(&dir, "Cargo.toml").contains(&format!("name = \"{name}\"")), "{folder}");
    }
}

#[test]
fn nothing_is_written_over_or_beside_a_users_file() {
    let dir = PathBuf::from(scratch("README.md", "mine")).parent().unwrap().to_owned();
    let output = new(&dir, &[]);
    assert!(output.code == 2 && output.stderr.contains("README.md is already there"), "{output:?}");
    assert_eq!((read(&dir, "README.md"), fs::read_dir(&dir).unwrap().count()), ("mine".into(), 1));
}

#[test]
fn bad_requests_leave_no_folder() {
    for (folder, options, message) in [
        ("a", &["--path", "src"][..], "does not hold the engine's Cargo.toml"),
        ("a", &["--path", ".", "--git", "file:///engine"], "cannot be used with"),
        ("?!", &[], "cannot name a crate"),
    ] {
        let dir = fresh(folder);
        let output = new(&dir, options);
        assert!(output.code == 2 && output.stderr.contains(message) && !dir.exists(), "{output:?}");
    }
}

#[test]
fn the_tutorials_code_is_the_examples() {
    let flush = |text: &str| text.lines().map(|line| format!("{}\n", line.trim())).collect::<String>();
    let files = ["src/lib.rs", "src/main.rs", "tests/conformance.rs"];
    let example = flush(&files.map(|file| read(ROOT, &format!("examples/sudoku/{file}"))).concat())
        + &flush(&["tests/tutorial.rs", "tests/spaces.rs"].map(|file| read(ROOT, file)).concat());
    let tutorial = read(ROOT, "docs/plugins.md");
    let blocks: Vec<_> =
        tutorial.split("```rust\n").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert!(blocks.len() >= 5);
    for block in blocks {
        assert!(example.contains(&flush(block)), "neither examples/sudoku nor the tests have:\n{block}");
    }
}
