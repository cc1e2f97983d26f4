//! The polylines problem: answers, witnesses and explanations against every pair of lines.

mod brute;
mod formats;

use crate::common::{engine_on, scratch, solve};
use crate::problems::polylines::{Case, Polylines};
use brute::{Board, REGIONS, Sums};
use engine::{Conformance, Problem, Random};
use serde_json::{Value, json};

fn words(witness: &Value) -> (&str, &str) {
    (witness["falling"].as_str().unwrap(), witness["rising"].as_str().unwrap())
}

fn witness_sums(board: &Board, witness: &Value) -> Sums {
    let (falling, rising) = words(witness);
    brute::sums(board, falling, rising)
}

#[test]
fn answers_and_witnesses_equal_every_pair_of_lines() {
    let (mut random, mut seen) = (Random::new(1), [0; 2]);
    for round in 0..120 {
        let most = [1, 1, 2, 9, 1_000_000][round % 5];
        let board = brute::board(&mut random, if round < 5 { 5 } else { 1 + round % 4 }, most);
        let mut possible: Vec<Sums> = brute::divisions(&board).into_iter().map(|(sums, _)| sums).collect();
        possible.dedup();
        let case = |_| {
            let sums = possible[random.below(possible.len())];
            (&board, brute::near(&mut random, sums, 3))
        };
        let cases: Vec<_> = (0..40).map(case).collect();
        let lines = solve(&brute::spec(most, &cases));
        assert_eq!(lines.len(), cases.len());
        for ((_, targets), line) in cases.iter().zip(lines) {
            let expected = possible.contains(targets);
            assert_eq!(line["answer"], json!({ "possible": expected }), "{board:?} {targets:?}");
            if expected {
                assert_eq!(witness_sums(&board, &line["witness"]), *targets, "{board:?}");
            }
            seen[usize::from(expected)] += 1;
        }
    }
    assert!(seen.iter().all(|&cases| cases > 1000), "{seen:?}");
}

#[test]
fn the_plugin_passes_the_conformance_harness() {
    let generate = |random: &mut Random| -> Case {
        let (side, most) = (1 + random.below(3), 1 + random.below(2) as i64);
        let board = brute::board(random, side, most);
        let start = brute::sums(&board, &"RD".repeat(side), &"UR".repeat(side));
        ron::from_str(&brute::case(&board, brute::near(random, start, 2))).unwrap()
    };
    let is_solution = |case: &Case, values: &[i64]| {
        let (side, mut sums) = (case.board.side(), [0; 4]);
        for (row, column) in (0..side * side).map(|cell| (cell / side, cell % side)) {
            let passed = [values[row], values[side + row]].map(|line| usize::from(column as i64 >= line));
            sums[[[0, 1], [3, 2]][passed[0]][passed[1]]] += case.board.cell(row, column);
        }
        sums == case.targets()
    };
    let is_monotone = |case: &Case, values: &[i64]| {
        let (falling, rising) = values.split_at(case.board.side().min(values.len()));
        falling.is_sorted() && rising.iter().rev().is_sorted()
    };
    let problem = Polylines::new(ron::from_str("(values: (-2, 2))").unwrap()).unwrap();
    Conformance::new(problem, generate, is_solution)
        .domains(|case| vec![case.board.side() + 1; 2 * case.board.side()])
        .viable(is_monotone)
        .cases(300)
        .run();
}

/// Doubling a board makes it wide, so that exact sets answer for the same problem as intervals do.
#[test]
fn boards_that_need_checkpoints_agree_in_both_algebras() {
    let mut random = Random::new(2);
    for side in [9, 16, 33, 70, 257, 300] {
        let board = brute::board(&mut random, side, 1);
        let doubled: Board = board.iter().map(|row| row.iter().map(|cell| 2 * cell).collect()).collect();
        let (low, high) = ("R".repeat(side / 3), "R".repeat(side - side / 3));
        let falling = format!("{low}{}{high}", "D".repeat(side));
        let start = brute::sums(&board, &falling, &"UR".repeat(side));
        let spread = (side * side.isqrt()) as i64;
        let others = (0..if side < 100 { 8 } else { 1 }).map(|_| brute::near(&mut random, start, spread));
        for targets in others.chain([start]) {
            let cases = [(&board, targets), (&doubled, targets.map(|target| 2 * target))];
            let lines = solve(&brute::spec(2, &cases));
            assert_eq!(lines[0]["answer"], lines[1]["answer"], "{side} {targets:?}");
            assert!(targets != start || lines[0]["status"] == "solved");
            for ((board, targets), line) in
                cases.iter().zip(&lines).filter(|(_, line)| line["status"] == "solved")
            {
                assert_eq!(witness_sums(board, &line["witness"]), *targets);
            }
        }
    }
}

#[test]
fn targets_that_miss_the_total_or_any_board_are_impossible() {
    let (board, huge) = (vec![vec![1, 0], vec![0, -1]], 10i64.pow(18));
    for targets in [[1, 0, 0, 0], [huge, -huge, huge, -huge], [1 << 32, 0, -(1 << 32), 0], [huge; 4]] {
        let spec = brute::spec(1, &[(&board, targets)]);
        assert_eq!(solve(&spec)[0]["status"], "impossible");
        assert_eq!(engine_on(&spec, &["why", "{}", "--format", "json"]).json()[0]["possible"], false);
    }
}

#[test]
fn why_gives_lines_through_the_point_or_a_minimal_set_of_targets() {
    let (mut random, mut sizes) = (Random::new(3), [0; 5]);
    for round in 0..200 {
        let (side, most) = (1 + round % 4, [1, 1, 3][round % 3]);
        let board = brute::board(&mut random, side, most);
        let divisions = brute::divisions(&board);
        let start = divisions.iter().nth(random.below(divisions.len())).unwrap().0;
        let mut targets = brute::near(&mut random, start, 2);
        if random.chance(25) {
            targets = [start[0] + 1, start[1], start[2], start[3]];
        }
        let pin = random.chance(40).then(|| (random.below(side + 1), random.below(side + 1)));
        let possible = |kept: &[usize]| {
            let mut through = divisions.iter().filter(|(_, point)| pin.is_none_or(|pin| pin == *point));
            through.any(|(sums, _)| kept.iter().all(|&region| sums[region] == targets[region]))
        };

        let (spec, state) =
            (brute::spec(most, &[(&board, targets)]), pin.map(|(row, column)| format!("{row},{column}")));
        let mut arguments = vec!["why", "{}", "--format", "json"];
        arguments.extend(state.iter().flat_map(|state| ["--step", "1", "--state", state]));
        let why = &engine_on(&spec, &arguments).json()[0];
        assert_eq!(why["possible"], possible(&[0, 1, 2, 3]), "{spec} {pin:?}");
        if why["possible"] == true {
            let (falling, rising) = words(&why["witness"]);
            assert_eq!(witness_sums(&board, &why["witness"]), targets);
            let lines = [brute::points(falling, 0), brute::points(rising, side)];
            assert!(pin.is_none_or(|pin| lines.iter().all(|line| line.contains(&pin))), "{spec} {pin:?}");
            continue;
        }
        let because: Vec<usize> =
            (0..4).filter(|&it| why["because"].as_array().unwrap().contains(&json!(REGIONS[it]))).collect();
        assert!(!possible(&because), "{spec} {pin:?}");
        for dropped in 0..because.len() {
            assert!(possible(&[&because[..dropped], &because[dropped + 1..]].concat()), "{spec} {pin:?}");
        }
        sizes[because.len()] += 1;
    }
    assert!(sizes[1..].iter().all(|&cases| cases > 0), "{sizes:?}");
}

#[test]
fn a_trace_leaves_the_points_that_the_targets_so_far_allow() {
    let mut random = Random::new(4);
    for round in 0..40 {
        let (side, most) = (1 + round % 4, [1, 1, 3][round % 3]);
        let board = brute::board(&mut random, side, most);
        let divisions = brute::divisions(&board);
        let start = divisions.iter().nth(random.below(divisions.len())).unwrap().0;
        let mut targets = brute::near(&mut random, start, 1);
        targets[3] += i64::from(random.chance(20));
        let remaining = |kept: usize| {
            let fitting = divisions.iter().filter(|(sums, _)| sums[..kept] == targets[..kept]);
            fitting.map(|(_, point)| point).collect::<std::collections::BTreeSet<_>>().len()
        };
        let changes = (0..4).map(|kept| json!([remaining(kept), remaining(kept + 1)]));
        let expected: Vec<_> = changes.filter(|change| change[0] != change[1]).collect();

        let trace = scratch("trace.jsonl", b"");
        assert_eq!(
            engine_on(&brute::spec(most, &[(&board, targets)]), &["solve", "{}", "--trace", &trace]).code,
            0
        );
        let text = std::fs::read_to_string(&trace).unwrap();
        let events = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let changes = events.map(|event| json!([event["before"], event["after"]]));
        assert_eq!(changes.filter(|change| change[0] != change[1]).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_trace_gives_each_removed_point_exactly_the_sums_that_it_can_reach() {
    let (mut random, mut checked) = (Random::new(11), 0);
    let stretch = |text: &str, joint: &str| {
        let (first, last) = text.split_once(joint).unwrap_or((text, text));
        [first, last].map(|it| {
            Vec::from_iter(it.trim_matches(['(', ')']).split(',').map(|it| it.parse::<i64>().unwrap()))
        })
    };
    for round in 0..40 {
        let most = [1, 4][round % 2];
        let board = brute::board(&mut random, 2 + round % 3 / 2, most);
        let divisions = brute::divisions(&board);
        let start = divisions.iter().nth(random.below(divisions.len())).unwrap().0;
        let targets = brute::near(&mut random, start, 1);
        let trace = engine_on(&brute::spec(most, &[(&board, targets)]), &["solve", "{}", "-v"]).stderr;
        for line in trace.lines().filter_map(|line| line.strip_prefix("  removed ")?.strip_suffix(" there")) {
            let (points, told) = line.split_once(": ").unwrap();
            let Some((subject, sums)) = told.split_once(" can only be ") else { continue };
            let region = ["left", "down", "right"].iter().position(|it| subject.ends_with(it)).unwrap();
            let sums = sums.split(", ").flat_map(|it| it.split(" or ")).map(|it| stretch(it, " to "));
            let sums = std::collections::BTreeSet::from_iter(sums.flat_map(|[low, high]| low[0]..=high[0]));
            for [first, last] in points.split(", ").map(|it| stretch(it, " to ")) {
                for point in (first[1]..=last[1]).map(|column| (first[0] as usize, column as usize)) {
                    let fitting =
                        divisions.iter().filter(|it| it.1 == point && it.0[..region] == targets[..region]);
                    assert_eq!(sums, fitting.map(|it| it.0[region]).collect(), "{point:?} in\n{trace}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn verify_accepts_a_witness_and_names_the_rule_that_an_altered_one_breaks() {
    let spec = brute::spec(1, &[(&vec![vec![1, 0], vec![-1, 1]], [0, -1, 1, 1])]);
    let mut line = solve(&spec).remove(0);
    line.as_object_mut().unwrap().remove("spec");
    let verify = |line: &Value| {
        let answers = scratch("answers.jsonl", format!("{line}\n").as_bytes());
        engine_on(&spec, &["verify", "{}", "--answers", &answers])
    };
    assert_eq!(verify(&line).code, 0);
    for (falling, rule) in [("RRDD", "adds up to"), ("RDR", "2 steps each"), ("RURD", "not 'U'")] {
        line["witness"]["falling"] = falling.into();
        let output = verify(&line);
        assert_eq!(output.code, 1);
        assert!((output.stdout + &output.stderr).contains(rule), "{rule}");
    }
}
