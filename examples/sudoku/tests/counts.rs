//! Counts the solutions of public puzzles, whose lines are `puzzle:count`.

use engine::{Options, Registry, Spec};

#[test]
#[ignore = "needs ../shared/data"]
fn all_400_counts_are_right() -> engine::Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/sudoku/puzzles.txt");
    let spec = format!(r#"(problem: "sudoku", input: {path:?}, ask: Count)"#);
    let answers =
        Spec::parse(&Registry::default().with::<sudoku::Sudoku>()?, &spec)?.solve(&Options::default())?;
    assert_eq!(answers.len(), 400);
    for (line, answer) in std::fs::read_to_string(path).unwrap().lines().zip(answers) {
        assert_eq!(answer.json["answer"]["count"].as_str(), line.split(':').nth(1), "{line}");
    }
    Ok(())
}
