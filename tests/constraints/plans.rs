//! Tasks, routes and bins against plain enumeration, and the pictures of plans.

use engine::Random;

use super::{count, spec};
use crate::common::{engine, solve};

/// Every list of so many values below a bound.
pub fn lists(length: usize, bound: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..bound.pow(length as u32))
        .map(move |code| (0..length).map(|at| code / bound.pow(at as u32) % bound).collect())
}

#[test]
fn each_global_has_the_number_of_solutions_that_is_known() {
    let square = r#""g": "[[bool; 4]; 4]""#;
    for (vars, holds, solutions) in [
        // Three customers fall into ordered lists in 13 ways; with any left out, in 1 + 3 + 9 + 13.
        (square, "routes(g, 2) && all(i in 0..4, !g[i][i])", 13),
        (square, "routes(g, 0)", 26),
        (square, "!routes(g, 0)", 65_536 - 26),
        (r#""n": "[0..4; 4]""#, "subcircuit(n)", 1 + 6 + 8 + 6),
        (r#""a": "[0..4; 4]", "b": "[0..4; 4]""#, "inverse(a, b)", 24),
        (r#""b": "[0..2; 3]", "l": "[0..=3; 2]""#, "pack(b, [1, 2, 3], l)", 2),
        (r#""x": "[0..2; 2]", "y": "[0..2; 2]""#, "no_overlap(x, y, [1, 2], [1, 1])", 10),
        (r#""s": "[0..2; 2]", "p": "[bool; 2]""#, "disjunctive(s, [1, 1], p)", 14),
        (r#""s": "[0..2; 2]", "p": "[bool; 2]""#, "cumulative(s, [2, 2], [1, 2], 2, p)", 12),
    ] {
        assert_eq!(count(vars, holds), solutions.to_string(), "{holds}");
    }
}

#[test]
fn a_setup_is_only_between_neighbours() {
    for seed in 0..20 {
        let random = &mut Random::new(seed);
        let setup = [(); 3].map(|()| [(); 3].map(|()| [0, 0, 1, 4][random.below(4)]));
        let length = [(); 3].map(|()| 1 + random.below(2));
        let fits = |start: &Vec<usize>, present: &Vec<usize>| {
            let mut order = Vec::from_iter((0..3).filter(|&task| present[task] == 1));
            order.sort_by_key(|&task| start[task]);
            order.windows(2).all(|it| start[it[0]] + length[it[0]] + setup[it[0]][it[1]] <= start[it[1]])
        };
        let expected: usize =
            lists(3, 6).map(|start| lists(3, 2).filter(|it| fits(&start, it)).count()).sum();
        let holds = format!("disjunctive(s, {length:?}, p, {setup:?})");
        assert_eq!(count(r#""s": "[0..6; 3]", "p": "[bool; 3]""#, &holds), expected.to_string(), "{holds}");
    }
}

#[test]
fn routes_with_loads_and_windows_cost_what_the_best_split_tour_does() {
    const PLACES: usize = 6;
    for seed in 0..12 {
        let random = &mut Random::new(seed);
        let km = [(); PLACES].map(|()| [(); PLACES].map(|()| 1 + random.below(30)));
        let [need, opens] = [6, 40].map(|most| [(); PLACES].map(|()| 1 + random.below(most)));
        let cost = |order: &Vec<usize>, breaks: Vec<usize>| {
            let (mut total, mut at, mut time, mut load) = (0, 0, 0, 0);
            for (stop, is_new) in order.iter().map(|it| it + 1).zip(breaks) {
                if is_new == 1 && at != 0 {
                    (total, at, time, load) = (total + km[at][0], 0, 0, 0);
                }
                (total, time, load) =
                    (total + km[at][stop], opens[stop].max(time + km[at][stop]), load + need[stop]);
                at = (time <= opens[stop] + 30 && load <= 12).then_some(stop)?;
            }
            Some(total + km[at][0])
        };
        let orders =
            lists(PLACES - 1, PLACES - 1).filter(|it| (0..PLACES - 1).all(|stop| it.contains(&stop)));
        let best =
            orders.filter_map(|order| lists(PLACES - 1, 2).filter_map(|it| cost(&order, it)).min()).min();
        let rules = format!(
            r#"consts: {{ "km": "{km:?}", "need": "{need:?}", "opens": "{opens:?}" }},
            vars: {{ "g": "[[bool; 6]; 6]", "at": "[0..99; 6]", "load": "[0..=12; 6]" }},
            constraints: [
                (name: "routes", holds: "routes(g, 0)"),
                (name: "open", each: {{ "i": "1..6" }}, holds: "!g[i][i] && at[i] in opens[i]..=opens[i] + 30"),
                (name: "leg", each: {{ "i": "0..6", "j": "1..6" }}, holds: "g[i][j] => at[i] + km[i][j] <= at[j] && load[i] + need[j] <= load[j]"),
            ], cost: "sum(i in 0..6, j in 0..6, km[i][j] * int(g[i][j]))""#
        );
        assert_eq!(
            solve(&spec(&rules, "(ask: Minimize)"))[0]["answer"]["cost"].as_u64(),
            best.map(|it| it as u64),
            "seed {seed}"
        );
    }
}

#[test]
fn plans_are_drawn_with_their_names_and_their_broken_wishes() {
    for (job, words) in [
        ("ward/roster", &["Björn", "2027-03", "night"][..]),
        ("shop/shop", &["lathe", "flange"]),
        ("routes/routes", &["Bakery", "Depot"]),
    ] {
        let (spec, picture) = (format!("specs/jobs/{job}.ron"), crate::common::scratch("plan.svg", ""));
        assert_eq!(engine(&["report", &spec, "-o", &picture]).code, 0);
        let (picture, page) =
            (std::fs::read_to_string(picture).unwrap(), engine(&["report", &spec, "-o", "-"]).stdout);
        for text in words.iter().map(|word| format!(">{word}</text>")) {
            assert!(picture.contains(&text) && page.contains(&text), "{job}: {text}");
        }
        assert_eq!(page.contains("3  subcontracted(o=bell)"), job == "shop/shop");
    }
}
