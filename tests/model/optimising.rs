//! The k best runs, and what is left when a limit stops the search for the best.

use std::collections::BTreeSet;

use engine::{Options, Registry, Status};
use serde_json::{Value, json};

use super::answers::{cases, is_run, models, reachable};
use super::spec;
use crate::common::{engine_on, scratch, solve};

fn costs(answer: &Value) -> Vec<i128> {
    answer["answer"]["ranked"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["cost"].as_i64().unwrap().into())
        .collect()
}

#[test]
fn ranks_agree_with_the_list_of_runs() {
    let mut full = 0;
    for model in models(3, 400) {
        let Some(runs) = model.runs(|_| true).filter(|runs| !runs.is_empty()) else { continue };
        let text = cases(&model, &["Minimize, best: 7", "Maximize, best: 7"]);
        for (answer, sign) in solve(&text).iter().zip([1, -1]) {
            let mut expected: Vec<i128> = runs.iter().map(|run| run.cost).collect();
            expected.sort_by_key(|cost| sign * cost);
            expected.truncate(7);
            if expected.iter().any(|&cost| i64::try_from(cost).is_err()) {
                assert_eq!(answer["status"], "error", "{text}");
                continue;
            }
            assert_eq!(costs(answer), expected, "{text}");
            // Two runs may look alike, so each ranked one must use up a run of its own.
            let mut taken = BTreeSet::new();
            for (ranked, cost) in answer["answer"]["ranked"].as_array().unwrap().iter().zip(&expected) {
                let matches = |at: usize| runs[at].cost == *cost && is_run(&runs[at], &ranked["witness"]);
                assert!((0..runs.len()).any(|at| matches(at) && taken.insert(at)), "{ranked} in {text}");
            }
            full += usize::from(expected.len() == 7);
        }
    }
    assert!(full > 100, "{full}");
}

#[test]
fn ranks_of_any_length_agree_with_relaxation() {
    let mut ranked = 0;
    for model in models(4, 400) {
        let Some(graph) = reachable(&model) else { continue };
        let text = spec(&model.rules(), "(ask: Minimize, best: 4), (ask: Maximize, best: 4)");
        for (answer, sign) in
            solve(&text).iter().zip([1, -1]).filter(|(answer, _)| answer["status"] == "solved")
        {
            // A run among the best four needs no state more than four times.
            let (mut layer, mut totals) =
                (Vec::from_iter(model.starts().unwrap().into_iter().map(|it| (it, 0))), Vec::new());
            for _ in 0..4 * graph.len() {
                totals.extend(layer.iter().filter(|it| model.is_goal(it.0).unwrap()).map(|it| it.1));
                let moves = layer.iter().flat_map(|(state, total)| {
                    graph[state].iter().map(move |it| (it.1, total + sign * it.2))
                });
                let mut next = Vec::from_iter(moves);
                next.sort();
                layer =
                    next.chunk_by(|a, b| a.0 == b.0).flat_map(|same| same.iter().take(4).copied()).collect();
            }
            totals.sort();
            assert_eq!(
                costs(answer),
                Vec::from_iter(totals.iter().take(4).map(|total| sign * total)),
                "{text}"
            );
            ranked += 1;
        }
    }
    assert!(ranked > 100, "{ranked}");
}

#[test]
fn wherever_a_limit_falls_the_optimum_lies_between_the_best_and_the_bound() {
    let (registry, mut stopped) = (Registry::builtin(), 0);
    for model in models(6, 150) {
        let any_length = spec(&model.rules(), "(ask: Minimize), (ask: Maximize)");
        for text in [cases(&model, &["Minimize", "Maximize"]), any_length] {
            let (optima, mut options) = (solve(&text), Options::default());
            options.witness = true;
            let spec = engine::Spec::parse(&registry, &text).unwrap();
            for work in [1, 2000, 2500, 3000, 4000, 6000, 10_000] {
                options.work_limit = Some(work);
                for ((answer, optimum), sign) in
                    spec.solve(&options).unwrap().iter().zip(&optima).zip([1, -1])
                {
                    let Some(optimum) =
                        optimum["answer"]["cost"].as_i64().filter(|_| answer.status == Status::Unknown)
                    else {
                        continue;
                    };
                    let signed = |cost: i64| sign * i128::from(cost);
                    assert!(signed(answer.bound.unwrap()) <= signed(optimum), "{answer:?}\n{text}");
                    let Some(best) = &answer.best else { continue };
                    assert!(signed(optimum) <= signed(best.cost), "{answer:?}\n{text}");
                    let found = spec
                        .verify("answers", answer.json.to_string().as_bytes(), &Options::default())
                        .unwrap();
                    assert_eq!((found.valid, &found.broken), (1, &Vec::new()), "{text}");
                    stopped += 1;
                }
            }
        }
    }
    assert!(stopped > 100, "{stopped}");
}

#[test]
fn a_stopped_case_shows_its_best_and_its_bound() {
    let rules = r#"state: {"x": "0..1_000_000_000"}, start: {"x": 0}, goal: "x == 999_999_999", moves: [
        (name: "walk", set: {"x": "x + 1"}, cost: 2), (name: "fly", set: {"x": "999_999_999"}, cost: 5_000_000_000)]"#;
    let text = spec(rules, "(ask: Minimize)");
    let output = engine_on(&text, &["solve", "{}", "--work-limit=100000", "--witness"]);
    assert_eq!((output.code, &*output.stdout), (3, "unknown\nstart  x=0\nfly    x=999999999\n"));
    assert!(output.stderr.contains("the best so far costs 5000000000, and the bound is "), "{output:?}");

    let mut line =
        engine_on(&text, &["solve", "{}", "--work-limit=100000", "--format=json"]).json().remove(0);
    assert_eq!((&line["status"], &line["best"]), (&json!("unknown"), &json!({ "cost": 5_000_000_000i64 })));
    assert!((1000..100_000).contains(&line["bound"].as_i64().unwrap()), "{line}");

    line["best"] =
        json!({ "cost": 7, "witness": { "moves": ["fly"], "states": ["x=0", "x=999999999"], "gaps": [] } });
    let forged =
        engine_on(&text, &["verify", "{}", "--answers", &scratch("answers.jsonl", line.to_string())]);
    assert!(forged.code == 1 && forged.stderr.contains("costs 5000000000, not 7"), "{forged:?}");
}

#[test]
fn many_ranks_round_a_cycle_are_short_runs() {
    let rules = r#"state: {"x": "0..2"}, start: {"x": 0}, moves: [(name: "flip", set: {"x": "1 - x"})]"#;
    let answer = &solve(&spec(rules, "(ask: Minimize, best: 200, seen: [Gap(0, 1_000_000_000)])"))[0];
    assert_eq!(costs(answer), Vec::from_iter(0..200));
}

#[test]
fn more_work_never_loses_the_optimum() {
    let (spec, mut options) =
        (engine::Spec::open(&Registry::builtin(), "specs/model.ron").unwrap(), Options::default());
    (options.case, options.witness, options.best) = (Some(3), true, Some(3));
    for work in (4000..16_000).step_by(250) {
        options.work_limit = Some(work);
        let answer = spec.solve(&options).unwrap().remove(0);
        assert!(answer.status == Status::Solved || answer.best.is_some_and(|best| best.cost == 28), "{work}");
    }
}
