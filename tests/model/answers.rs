//! Every question on random small models, against the plain list of their runs.

use std::collections::{BTreeMap, BTreeSet};

use engine::session::Reply;
use engine::{Options, Random, Registry};
use serde_json::{Value, json};

use super::plain::{Model, Run, Seen, State, name};
use super::spec;
use crate::common::{engine, engine_on, scratch, solve};

pub fn models(seed: u64, count: usize) -> impl Iterator<Item = Model> {
    let mut random = Random::new(seed);
    (0..count).map(move |_| Model::random(&mut random))
}

pub fn cases(model: &Model, asks: &[&str]) -> String {
    spec(
        &model.rules(),
        &asks.iter().map(|ask| format!("(ask: {ask}, {}),\n", model.timeline())).collect::<String>(),
    )
}

fn listed(states: impl IntoIterator<Item = State>) -> Value {
    let states: Vec<String> = BTreeSet::from_iter(states).into_iter().map(name).collect();
    json!({ "count": states.len(), "states": states })
}

pub fn is_run(run: &Run, witness: &Value) -> bool {
    witness["moves"] == json!(run.moves)
        && witness["gaps"] == json!(run.gaps)
        && witness["states"] == json!(run.states.iter().copied().map(name).collect::<Vec<_>>())
}

#[test]
fn timelines_agree_with_the_list_of_runs() {
    let (mut solved, mut impossible, mut faulty) = (0, 0, 0);
    for model in models(1, 600) {
        let text = cases(
            &model,
            &["Candidates", "Count", "Count, modulo: 6", "Minimize", "Maximize", "Sample(n: 3, seed: 1)"],
        );
        let answers = solve(&text);
        let Some(runs) = model.runs(|_| true) else {
            faulty += 1;
            assert!(answers.iter().all(|answer| answer["status"] == "error"), "{text}\n{answers:?}");
            continue;
        };
        let looks = model.seen.iter().filter(|seen| matches!(seen, Seen::Look(_))).count();
        let at = |run: &Run, look| *run.looks.get(look).or(run.states.last()).unwrap();
        let expected: Vec<Value> =
            (0..looks.max(1)).map(|look| listed(runs.iter().map(|run| at(run, look)))).collect();
        assert_eq!(answers[0]["answer"]["looks"], json!(expected), "{text}\n{}", answers[0]);
        assert_eq!(answers[1]["answer"]["count"], runs.len().to_string(), "{text}");
        assert_eq!(answers[2]["answer"]["count"], (runs.len() % 6).to_string(), "{text}");
        if runs.is_empty() {
            impossible += 1;
            assert!(answers.iter().all(|answer| answer["status"] == "impossible"), "{text}");
            continue;
        }
        solved += 1;
        assert_eq!(answers[2]["status"], "solved", "{text}");
        let costs = || runs.iter().map(|run| run.cost);
        for (answer, best) in answers[3..5].iter().zip([costs().min().unwrap(), costs().max().unwrap()]) {
            assert_eq!(answer["answer"]["cost"].as_i64(), best.try_into().ok(), "{text}");
            let is_best = |run: &Run| run.cost == best && is_run(run, &answer["witness"]);
            assert!(answer["status"] == "error" || runs.iter().any(is_best), "{text}");
        }
        for sample in answers[5]["answer"]["samples"].as_array().unwrap() {
            assert!(runs.iter().any(|run| is_run(run, sample)), "{text}");
        }
    }
    assert!(solved > 200 && impossible > 50 && faulty > 10, "{solved} {impossible} {faulty}");
}

#[test]
fn shares_agree_with_the_list_of_runs() {
    let (mut options, mut uneven) = (Options::default(), 0);
    options.shares = true;
    for model in models(5, 400) {
        let Some(runs) = model.runs(|_| true) else { continue };
        let text = cases(&model, &["Candidates"]);
        let Some(Reply::Candidates(looks)) =
            crate::common::answers(&Registry::builtin(), &text, &options).unwrap().remove(0).reply
        else {
            panic!("{text}")
        };
        for (step, look) in looks.iter().enumerate() {
            let (shares, at) = (look.shares.as_ref().unwrap(), |run: &Run| {
                *run.looks.get(step).or(run.states.last()).unwrap()
            });
            assert_eq!(shares.len(), look.states.len());
            for (state, share) in look.states.iter().zip(shares) {
                let through = runs.iter().filter(|run| name(at(run)) == *state).count();
                assert!(
                    (share - through as f64 / runs.len() as f64).abs() < 1e-12,
                    "{state} at {step} in {text}"
                );
                uneven += usize::from(*share != shares[0]);
            }
        }
    }
    assert!(uneven > 300, "{uneven}");
}

pub type Graph = BTreeMap<State, Vec<(String, State, i128)>>;

pub fn reachable(model: &Model) -> Option<Graph> {
    let (mut graph, mut open) = (Graph::new(), model.starts()?);
    while let Some(state) = open.pop() {
        if let std::collections::btree_map::Entry::Vacant(entry) = graph.entry(state) {
            model.is_goal(state)?;
            open.extend(entry.insert(model.successors(state)?).iter().map(|edge| edge.1));
        }
    }
    Some(graph)
}

/// The least of `sign * cost` over runs of each length up to the number of states, and whether longer ones exist.
fn least(model: &Model, graph: &Graph, sign: i128) -> (Option<i128>, bool) {
    let mut layer: BTreeMap<State, i128> =
        model.starts().unwrap().into_iter().map(|state| (state, 0)).collect();
    let mut best = None;
    let goals: BTreeSet<&State> = graph.keys().filter(|&&state| model.is_goal(state).unwrap()).collect();
    for _ in 0..graph.len() {
        for (state, total) in std::mem::take(&mut layer) {
            best = best.into_iter().chain(goals.contains(&state).then_some(total)).min();
            for &(_, next, cost) in &graph[&state] {
                let known = layer.entry(next).or_insert(i128::MAX);
                *known = (total + sign * cost).min(*known);
            }
        }
    }
    (best, !layer.is_empty())
}

#[test]
fn runs_of_any_length_agree_with_relaxation() {
    let (mut acyclic, mut refused) = (0, 0);
    for model in models(2, 600) {
        let Some(graph) = reachable(&model) else { continue };
        let text = spec(&model.rules(), "(), (ask: Minimize), (ask: Maximize)");
        let answers = solve(&text);
        let ends = listed(graph.keys().copied().filter(|&state| model.is_goal(state).unwrap()));
        assert_eq!(answers[0]["answer"]["looks"], json!([ends]), "{text}");
        for (answer, sign) in answers[1..].iter().zip([1, -1]) {
            let (best, has_cycle) = least(&model, &graph, sign);
            if has_cycle && (sign < 0 || graph.values().flatten().any(|edge| edge.2 < 0)) {
                refused += 1;
                assert!(
                    answer["status"] == "error" && answer.to_string().contains("cycle"),
                    "{text}\n{answer}"
                );
            } else {
                acyclic += usize::from(!has_cycle && graph.len() > 2);
                assert_eq!(
                    answer["answer"]["cost"].as_i64(),
                    best.and_then(|best| (sign * best).try_into().ok()),
                    "{text}"
                );
            }
        }
    }
    assert!(acyclic > 20 && refused > 100, "{acyclic} {refused}");
}

#[test]
fn verify_accepts_every_witness() {
    let mut valid = 0;
    for model in models(3, 30) {
        let timed = cases(&model, &["Candidates", "Minimize", "Sample(n: 2, seed: 5)"]);
        let path = scratch("spec.ron", timed.replace("cases: [", "cases: [(), (ask: Minimize),"));
        let solved = engine(&["solve", &path, "--format", "json", "--witness"]);
        if solved.code == 0 {
            let verified = engine(&["verify", &path, "--answers", &scratch("answers.json", solved.stdout)]);
            assert_eq!(verified.code, 0, "{timed}\n{verified:?}");
            valid += verified.stdout.split(' ').nth(1).unwrap().parse::<usize>().unwrap();
        }
    }
    assert!(valid > 30, "{valid}");
}

#[test]
fn why_cites_a_minimal_set_of_looks() {
    let is_clean = |model: &Model| {
        model.runs(|_| true).is_some_and(|runs| runs.is_empty()) && model.runs(|_| false).is_some()
    };
    let mut cited = 0;
    for model in models(4, 200).filter(is_clean) {
        let text = cases(&model, &["Count"]);
        let why = engine_on(&text, &["why", "{}", "--format", "json"]).json().remove(0);
        let because: Vec<usize> = serde_json::from_value(why["because"].clone()).unwrap();
        let is_possible = |but: usize| {
            model.runs(|look| look != but && because.contains(&look)).map(|runs| !runs.is_empty())
        };
        assert_ne!(is_possible(0), Some(true), "{text}");
        assert!(because.iter().all(|&look| is_possible(look) != Some(false)), "{text}");
        cited += because.len();
    }
    assert!(cited > 10, "{cited}");
}

#[test]
fn samples_are_uniform_over_moves_and_gaps() {
    let rules = r#"state: { "x": "0..3" }, moves: [(name: "a", each: { "d": "[0, 1]" }, set: { "x": "x + d" }), (name: "b")]"#;
    let timeline = r#"seen: [Gap(0, 1), Look("x > 0"), Gap(0, 1)]"#;
    let answers = solve(&spec(
        rules,
        &format!("(ask: Count, {timeline}), (ask: Sample(n: 5600, seed: 7), {timeline})"),
    ));
    assert_eq!(answers[0]["answer"]["count"], "28");
    let mut tally = BTreeMap::new();
    answers[1]["answer"]["samples"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|run| *tally.entry(run.to_string()).or_insert(0) += 1);
    assert!(tally.len() == 28 && tally.values().all(|times| (150..250).contains(times)), "{tally:?}");
}
