//! No option is silently ignored.

use crate::common::{engine, engine_on};

#[test]
fn an_option_without_an_effect_is_named() {
    for (command, option) in [
        ("solve specs/polylines.ron --shares", "--shares"),
        ("solve specs/model-river.ron --ask=candidates --shares", "--shares"),
        ("solve specs/clock.ron --samples=3", "--samples"),
        ("solve specs/nonogram.ron --ask=list --seed=3", "--seed"),
        ("solve specs/clock.ron --ask=count --witness", "--witness"),
        ("solve specs/clock.ron --best=2", "--best"),
        ("solve specs/clock.ron -v --threads=2", "--threads"),
        ("check specs/model.ron --strict", "--strict"),
        ("check specs/clock.ron --seed=2", "--seed"),
        ("why specs/clock.ron --shard=1/2", "--shard"),
        ("why specs/clock.ron --samples=2", "--samples"),
        ("report specs/clock.ron -o - --seed=2", "--seed"),
        ("list -v", "-v"),
    ] {
        let output = engine(&command.split(' ').collect::<Vec<_>>());
        assert!(
            output.code == 0 && output.stderr.contains(&format!("{option} has no effect")),
            "{command}: {}",
            output.stderr
        );
    }
    let spec = r#"(problem: "model", rules: (state: {"x": "0..2"}, moves: []),
        cases: [(best: 2), (consts: {"n": 1}, goal: "x == n")])"#;
    let output = engine_on(spec, &["solve", "{}", "--case=1", "--const=n=0"]);
    assert!(
        output.stderr.contains("--const n has no effect") && output.stderr.contains("`best` has no effect"),
        "{output:?}"
    );
}

#[test]
fn an_option_that_some_case_uses_draws_no_remark() {
    for command in [
        "solve specs/model.ron --shares --witness --best=2",
        "solve specs/polylines.ron specs/clock.ron --shares",
        "solve specs/model-password.ron --samples=2 --seed=2",
        "check specs/clock.ron --strict",
    ] {
        let output = engine(&command.split(' ').collect::<Vec<_>>());
        assert_eq!((output.code, &*output.stderr), (0, ""), "{command}");
    }
}

#[test]
fn a_long_impossible_log_is_told_once_where_it_breaks() {
    let looks = |count| r#"Look("x < 9"),"#.repeat(count);
    let spec = format!(
        r#"(problem: "model", rules: (state: {{"x": "0..9"}}, moves: [(name: "stay")]), cases: [(seen: [{} Look("x > 9"), {}])])"#,
        looks(700),
        looks(300)
    );
    for ask in ["--ask=candidates", "--ask=count"] {
        let stderr = engine_on(&spec, &["solve", "{}", ask]).stderr;
        assert_eq!(stderr.matches("first breaks at look 701\n").count(), 1, "{stderr}");
    }
}

#[test]
fn a_tuning_number_is_set_by_its_listed_name() {
    use crate::common::engine;

    let listed = engine(&["params"]).stdout;
    for default in listed.lines().filter(|line| !line.starts_with(' ')) {
        assert_eq!(engine(&["check", "specs/money.ron", "--param", default]).code, 0, "{default}");
    }
    let solve = |param| engine(&["solve", "tests/cli/faults/false-bound.ron", "--param", param]);
    assert!(solve("trial_least_work=100_000").stderr.contains("this bound is false"));
    assert!(solve("trial_shar=5").stderr.contains("did you mean `trial_share`"));
    assert!(solve("trial_share=0").stderr.contains("a u64 in 1.."));
}
