//! Gaps too long to walk, and layers that are forgotten, against plain matrix powers and tables.

use engine::{Options, Random, Registry};
use serde_json::Value;

use super::spec;
use crate::common::{engine_on, solve};

/// A witness would keep the engine from skipping anything.
fn solve_bare(spec: &str) -> Vec<Value> {
    crate::common::answers(&Registry::builtin(), spec, &Options::default())
        .unwrap()
        .into_iter()
        .map(|answer| answer.json)
        .collect()
}

type Matrix = Vec<Vec<Option<i128>>>;
type Operator<'a> = &'a dyn Fn(i128, i128) -> i128;

fn product(a: &Matrix, b: &Matrix, plus: Operator, times: Operator) -> Matrix {
    let entry = |row: &Vec<Option<i128>>, to: usize| {
        row.iter().zip(b).filter_map(|(a, b)| Some(times((*a)?, b[to]?))).reduce(plus)
    };
    a.iter().map(|row| (0..b.len()).map(|to| entry(row, to)).collect()).collect()
}

/// The value of the walks of `min..=max` edges from node 0 to node 1.
fn walks(
    edges: &[[i64; 3]],
    (min, max): (u64, u64),
    one: i128,
    weight: fn(i64) -> i128,
    [plus, times]: [Operator; 2],
) -> Option<i128> {
    let nodes = 2 + edges.iter().flat_map(|edge| &edge[..2]).max().map_or(0, |&node| node as usize).max(1);
    let mut step: Matrix = vec![vec![None; nodes]; nodes];
    for &[from, to, cost] in edges {
        let entry = &mut step[from as usize][to as usize];
        *entry = Some(entry.map_or(weight(cost), |known| plus(known, weight(cost))));
    }
    // The last node takes in the walks that stop, once they may.
    let mut stopping = step.clone();
    (stopping[1][nodes - 1], stopping[nodes - 1][nodes - 1]) = (Some(one), Some(one));
    let mut row = vec![(0..nodes).map(|node| (node == 0).then_some(one)).collect()];
    for (mut power, exponent) in [(step, min), (stopping, max - min + 1)] {
        for bit in 0..64 {
            row = if exponent >> bit & 1 == 1 { product(&row, &power, plus, times) } else { row };
            power = product(&power, &power, plus, times);
        }
    }
    row[0][nodes - 1]
}

#[test]
fn huge_gaps_agree_with_matrix_powers() {
    let mut random = Random::new(1);
    for _ in 0..300 {
        let nodes = random.range(2..=9);
        let edge = |random: &mut Random| {
            [random.range(0..=nodes - 1), random.range(0..=nodes - 1), random.range(-2..=2)]
        };
        let edges: Vec<[i64; 3]> = (0..random.range(nodes..=3 * nodes)).map(|_| edge(&mut random)).collect();
        let mut length = || {
            [0, 40, 100_000, 2_000_000_000_000_000_000].map(|most| random.range(0..=most))[random.below(4)]
                as u64
        };
        let min = length();
        let gap = (min, min + length());
        let modulo = [1, 2, 12, 1 << 40, 1_000_000_007, (1 << 62) - 1, random.range(1..=1 << 61).into()]
            [random.below(7)];
        let rules = format!(
            r#"state: {{ "at": "0..{nodes}" }}, start: {{ "at": "0" }}, goal: "at == 1",
            moves: [(name: "go", each: {{ "e": "{edges:?}" }}, when: "at == e[0]", set: {{ "at": "e[1]" }}, cost: "e[2]")]"#
        );
        let asks = ["Count", "Minimize", "Maximize", "Candidates"];
        let text = spec(
            &rules,
            &asks.map(|ask| format!("(ask: {ask}, modulo: {modulo}, seen: [Gap{gap:?}])")).join(","),
        );
        let answers = solve_bare(&text);

        let count = walks(&edges, gap, 1, |_| 1, [&|a, b| (a + b) % modulo, &|a, b| a * b % modulo]);
        assert_eq!(answers[0]["answer"]["count"], count.unwrap_or(0).to_string(), "{text}");
        assert!(
            answers
                .iter()
                .all(|answer| answer["status"] == if count.is_some() { "solved" } else { "impossible" }),
            "{text}"
        );
        for (answer, best) in answers[1..3].iter().zip([i128::min, i128::max]) {
            let cost = walks(&edges, gap, 0, i128::from, [&best, &|a, b| a + b]);
            assert_eq!(answer["answer"]["cost"].as_i64().map(i128::from), cost, "{text}");
        }
    }
}

const RING: &str = r#"state: { "x": "0..300" }, start: { "x": "0" },
    moves: [(name: "hop", each: { "d": "[1, 7, 59]" }, set: { "x": "(x * x + d) % 300" }), (name: "on", set: { "x": "(x + 1) % 300" })]"#;

#[test]
fn hundreds_of_states_jump_under_a_composite_modulus() {
    let (steps, modulo) = (4_000_000_000_000_000_000u64, 999_999_999_999_999_999u128);
    let expected = (0..64)
        .rev()
        .fold(1, |power, bit| power * power % modulo * if steps >> bit & 1 == 1 { 4 } else { 1 } % modulo);
    let answers = solve(&spec(RING, &format!("(ask: Count, steps: {steps}, modulo: {modulo})")));
    assert_eq!(answers[0]["answer"]["count"], expected.to_string());
}

#[test]
fn exact_counts_jump_if_they_stay_small_and_are_unknown_if_not() {
    let rules = r#"state: { "x": "0..3" }, start: { "x": "0" }, goal: "x == 2", moves: [(name: "stay"), (name: "up", set: { "x": "x + 1" })]"#;
    let steps = 1_000_000_000_000_000_000u128;
    let answers =
        solve_bare(&spec(rules, &format!("(ask: Count, steps: {steps}), (ask: Minimize, steps: {steps})")));
    assert_eq!(answers[0]["answer"]["count"], (steps * (steps - 1) / 2).to_string());
    assert_eq!(answers[1]["answer"]["cost"], steps as u64);

    let doubling = spec(
        r#"state: { "x": "bool" }, moves: [(name: "a"), (name: "b")]"#,
        &format!("(ask: Count, steps: {steps})"),
    );
    let output = engine_on(&doubling, &["solve", "{}", "--format", "json"]);
    assert!(output.code == 3 && output.stdout.contains("`modulo`"), "{output:?}");
}

#[test]
fn states_on_no_run_do_not_make_a_count_enormous() {
    let rules = r#"state: { "ok": "bool" }, start: { "ok": "true" }, moves: [(name: "stay"), (name: "fail", set: { "ok": "false" })]"#;
    let gap = "Gap(1_000_000_000_000, 1_000_000_000_000)";
    for (case, count) in [
        (format!(r#"seen: [{gap}], goal: "ok""#), "1"),
        (format!(r#"seen: [{gap}, Look("false")]"#), "0"),
        (format!(r#"seen: [{gap}, {gap}, Look("ok"), Gap(3, 3)]"#), "8"),
        (format!(r#"seen: [Gap(0, 1_000_000_000_000), Look("ok"), {gap}], goal: "ok""#), "1000000000001"),
    ] {
        let answers = solve(&spec(rules, &format!("(ask: Count, {case})")));
        assert_eq!(answers[0]["answer"]["count"], count, "{case}");
    }
}

#[test]
fn a_witness_that_is_too_long_is_refused() {
    let text = spec(RING, "(ask: Minimize, steps: 6_000_000)");
    assert_eq!(engine_on(&text, &["solve", "{}"]).stdout, "6000000\n");
    let output = engine_on(&text, &["solve", "{}", "--witness"]);
    assert!(output.code == 2 && output.stderr.contains("limit of 5000000 moves"), "{output:?}");
}

#[test]
fn the_longest_run_in_an_endless_gap_is_found_by_its_period() {
    // Every move changes the parity of x.
    let case = r#"(ask: Maximize, seen: [Gap(0, 100_000_000_000_000_000)], goal: "x == 1")"#;
    let answers = solve_bare(&spec(&RING.replace("300", "600"), case));
    assert_eq!(answers[0]["answer"]["cost"], 99_999_999_999_999_999u64);
}

#[test]
fn a_best_run_in_an_endless_gap_keeps_its_witness() {
    // Every move changes the parity of x.
    let answers = solve(&spec(
        RING,
        r#"(ask: Minimize, seen: [Gap(70, 1_000_000_000_000_000_000)], goal: "x == 299")"#,
    ));
    assert_eq!((&answers[0]["answer"]["cost"], &answers[0]["witness"]["gaps"][0]), (&71.into(), &71.into()));
}

#[test]
fn a_knapsack_fits_in_the_memory_of_two_layers() {
    let mut random = Random::new(2);
    let [weights, values] = [(); 2].map(|()| (0..100).map(|_| 1 + random.below(150)).collect::<Vec<_>>());
    let mut best = vec![0; 4001];
    for (&weight, value) in weights.iter().zip(&values) {
        (weight..=4000).rev().for_each(|load| best[load] = best[load].max(best[load - weight] + value));
    }
    let rules = format!(
        r#"state: {{ "i": "0..=100", "load": "0..=4000" }}, start: {{ "i": "0", "load": "0" }}, moves: [
            (name: "take", set: {{ "i": "i + 1", "load": "load + {weights:?}[i]" }}, cost: "{values:?}[i]"),
            (name: "leave", set: {{ "i": "i + 1" }}, cost: "0")]"#
    );
    let output =
        engine_on(&spec(&rules, "(ask: Maximize, steps: 100)"), &["solve", "{}", "--max-memory", "2M"]);
    assert_eq!(output.stdout, format!("{}\n", best[4000]), "{output:?}");
}
