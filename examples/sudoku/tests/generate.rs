//! The generator, through the command line.

use std::process::Command;

use engine::{Options, Registry, Spec};

#[test]
fn a_new_puzzle_has_one_solution_and_a_wrong_grid_is_refused() {
    let arguments = ["generate", "sudoku", "--seed", "7", "--grade", "easy"];
    let made = Command::new(env!("CARGO_BIN_EXE_sudoku")).args(arguments).output().unwrap();
    let (text, options) = (String::from_utf8(made.stdout).unwrap(), &Options::default());
    let registry = Registry::default().with::<sudoku::Sudoku>().unwrap();
    let mut line = Spec::parse(&registry, &text).unwrap().solve(options).unwrap().remove(0).json;
    assert_eq!(line["answer"]["solutions"], "one");
    assert!(text.matches('.').count() > 30, "{text}");

    line["answer"]["states"] = vec!["1"; 81].into();
    line["witness"] = line["answer"].clone();
    let spec = Spec::parse(&registry, &text).unwrap();
    let broken = spec.verify("answers", line.to_string().as_bytes(), options).unwrap().broken;
    assert!(broken[0].message().contains("the witness breaks r"), "{broken:?}");
}
