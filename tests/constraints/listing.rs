//! Lists and counts on the kinds of constraint that backtracking takes as bit sets, against brute force.

use std::collections::BTreeSet;

use engine::Random;

use super::random::rounds;
use crate::common::engine_on;

type Test = Box<dyn Fn(&[i64]) -> bool>;

/// A constraint on `x`, whose six values are from 0 to `top`.
fn constraint(random: &mut Random, top: i64) -> (String, Test) {
    let mut order = [0, 1, 2, 3, 4, 5];
    random.shuffle(&mut order);
    let ([a, b, c, ..], k, factor) = (order, random.range(0..=top), random.range(-2..=3));
    let some = format!("[x[{a}], x[{b}], x[{c}]]");
    let count = move |x: &[i64]| [a, b, c].iter().filter(|&&it| x[it] == k).count();
    match random.below(8) {
        0 => (format!("distinct({some})"), Box::new(move |x| x[a] != x[b] && x[b] != x[c] && x[a] != x[c])),
        1 => (
            format!("distinct([x[{a}] + {k}, x[{b}], {top} - x[{c}]])"),
            Box::new(move |x| BTreeSet::from([x[a] + k, x[b], top - x[c]]).len() == 3),
        ),
        2 => (
            format!("x[{a}] + {factor} * x[{b}] == x[{c}] + {k}"),
            Box::new(move |x| x[a] + factor * x[b] == x[c] + k),
        ),
        3 => (format!("sum({some}) <= {top} + {k}"), Box::new(move |x| x[a] + x[b] + x[c] <= top + k)),
        4 => (format!("x[{a}] != x[{b}] + {factor}"), Box::new(move |x| x[a] != x[b] + factor)),
        5 => (format!("count([it == {k} for it in {some}]) == 1"), Box::new(move |x| count(x) == 1)),
        6 => (format!("any([it == {k} for it in {some}])"), Box::new(move |x| count(x) > 0)),
        _ => (format!("x[{a}] == {k} || x[{b}] < x[{a}]"), Box::new(move |x| x[a] == k || x[b] < x[a])),
    }
}

#[test]
fn every_solution_comes_once_however_the_methods_take_turns() {
    let mut solvable = 0;
    for seed in 0..rounds(8) {
        let (mut random, mut cases, mut wanted) = (Random::new(seed), String::new(), Vec::new());
        let top = 1 + seed as i64 % 3;
        for _ in 0..25 {
            let constraints = Vec::from_iter((0..2 + random.below(4)).map(|_| constraint(&mut random, top)));
            let point =
                |code: i64| Vec::from_iter((0..6).rev().map(|at| code / (top + 1).pow(at) % (top + 1)));
            wanted.push(Vec::from_iter(
                (0..(top + 1).pow(6)).map(point).filter(|x| constraints.iter().all(|it| it.1(x))),
            ));
            let written = constraints
                .iter()
                .enumerate()
                .map(|(at, it)| format!("(name: \"c{at}\", holds: {:?}), ", it.0));
            cases += &format!("(constraints: [{}]),\n", String::from_iter(written));
        }
        let spec = super::spec(&format!(r#"vars: {{ "x": "[0..={top}; 6]" }}"#), &cases);
        let turn = format!("--param=backtracking_turn={}", [400_000, 30, 300, 3000][seed as usize % 4]);
        let [lists, counts] = [&["--ask=list", "--samples=5000"][..], &["--ask=count"]]
            .map(|ask| engine_on(&spec, &[&["solve", "{}", "--format=json", &turn], ask].concat()).json());
        for (at, wanted) in wanted.iter().enumerate() {
            let listed = lists[at]["answer"]["listed"].as_array().into_iter().flatten();
            let mut listed =
                Vec::from_iter(listed.map(|it| {
                    Vec::from_iter(it["x"].as_array().unwrap().iter().filter_map(|it| it.as_i64()))
                }));
            listed.sort();
            assert_eq!(&listed, wanted, "case {}\n{spec}", at + 1);
            assert_eq!(counts[at]["answer"]["count"], wanted.len().to_string(), "case {}\n{spec}", at + 1);
            solvable += usize::from(!wanted.is_empty());
        }
    }
    assert!(solvable > 80, "{solvable}");
}
