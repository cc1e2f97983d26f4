//! Rosters, against brute force and through the command line.

mod formats;
mod limits;
mod rotation;
mod rules;

use crate::common::{engine, engine_on, scratch, shared_data, solve};
use engine::Random;
use rules::{NAMES, Roster};
use serde_json::json;

/// Solves a roster, checks the rows if there are any, and tells whether there are.
fn solved(roster: &Roster) -> bool {
    let answer = &solve(&roster.spec())[0];
    if answer["status"] != "impossible" {
        assert_eq!(answer["status"], "solved", "{answer}");
        roster.assert_obeyed_by(&answer["answer"]["rows"]);
    }
    answer["status"] == "solved"
}

fn one_shift(employees: usize, demand: [usize; 7], work: [usize; 2], off: [usize; 2]) -> Roster {
    Roster { employees, demands: vec![demand], blocks: vec![off, [1, usize::MAX]], work, forbidden: vec![] }
}

#[test]
fn small_rosters_agree_with_brute_force() {
    let (mut random, mut feasible) = (Random::new(1), 0);
    for round in 0..150 {
        let (employees, shifts) = [(1, 3), (2, 1), (2, 2), (2, 3), (3, 1)][round % 5];
        let mut roster = Roster::planted(&mut random, employees, shifts);
        (0..random.below(3)).for_each(|_| roster.disturb(&mut random));
        let expected = roster.is_feasible();
        assert_eq!(solved(&roster), expected, "{}", roster.json());
        feasible += usize::from(expected);
    }
    assert!((30..120).contains(&feasible), "{feasible} of 150 is too one-sided");
}

#[test]
fn planted_rosters_of_any_size_are_solved() {
    let mut random = Random::new(2);
    for employees in [4, 5, 7, 9, 12, 20, 40, 100, 400, 3000] {
        for shifts in 1..=3 {
            let roster = Roster::planted(&mut random, employees, shifts);
            assert!(solved(&roster), "{}", roster.json());
        }
    }
}

#[test]
fn a_run_may_fill_the_whole_cycle() {
    for (work, possible) in [([14, 14], true), ([1, usize::MAX], true), ([1, 13], false), ([15, 99], false)] {
        assert_eq!(solved(&one_shift(2, [2; 7], work, [1, 2])), possible, "{work:?}");
    }
}

#[test]
fn weeks_that_cannot_be_joined_are_no_roster() {
    // Five days on and two off repeat on the same weekdays, so all employees have the same weekend.
    assert!(solved(&one_shift(700, [700, 700, 700, 700, 700, 0, 0], [5, 5], [2, 2])));
    assert!(!solved(&one_shift(700, [500; 7], [5, 5], [2, 2])));
    // Here only the demands force that rhythm.
    assert!(!solved(&one_shift(700, [500; 7], [3, 5], [2, 4])));
}

#[test]
fn pairs_of_days_cannot_cover_an_odd_demand() {
    assert!(solved(&one_shift(1000, [300; 7], [2, 2], [1, 9])));
    assert!(!solved(&one_shift(1000, [301; 7], [2, 2], [1, 9])));
}

#[test]
fn a_conflict_between_work_and_rest_is_found_whatever_the_shifts() {
    let roster = Roster {
        employees: 45,
        demands: vec![[7; 7], [6; 7], [13; 7]],
        blocks: vec![[2, 3], [2, 7], [3, 5], [2, 6]],
        work: [4, 5],
        forbidden: vec![vec![2, 1], vec![3, 1], vec![3, 2]],
    };
    assert!(!solved(&roster));
}

#[test]
fn far_bounds_still_hold() {
    assert!(solved(&one_shift(100, [1; 7], [1, 1], [1, 99])));
    assert!(!solved(&one_shift(100, [1; 7], [1, 1], [1, 98])));
}

#[test]
fn conflicts_are_sufficient_and_minimal() {
    let (mut random, mut conflicts) = (Random::new(3), 0);
    for round in 0..40 {
        let (employees, shifts) = [(1, 1), (1, 2), (1, 2), (2, 1)][round % 4];
        let mut roster = Roster::planted(&mut random, employees, shifts);
        roster.disturb(&mut random);
        let (step, state) = (random.below(7 * employees), random.below(shifts + 1));
        let (number, name) = ((step + 1).to_string(), format!("--state={}", NAMES[state]));
        let pin = if round % 3 == 0 { vec!["--step", &number, &name] } else { vec![] };
        let why =
            &engine_on(&roster.spec(), &[&["why", "{}", "--format", "json"], &pin[..]].concat()).json()[0];
        let pinned = |days: &Vec<usize>| pin.is_empty() || days[step] == state;
        if why["possible"] == true {
            assert!(pinned(&roster.assert_obeyed_by(&why["witness"]["rows"])), "{why}");
            continue;
        }
        conflicts += 1;
        let because: Vec<String> = serde_json::from_value(why["because"].clone()).unwrap();
        let mut needed = std::collections::BTreeSet::new();
        for days in roster.all_cycles().filter(pinned) {
            let cited: std::collections::BTreeSet<_> =
                roster.broken(&days).into_iter().filter(|it| because.contains(it)).collect();
            assert!(!cited.is_empty(), "{days:?} obeys {because:?} in {}", roster.json());
            if cited.len() == 1 {
                needed.extend(cited);
            }
        }
        assert_eq!(needed.len(), because.len(), "only {needed:?} of {because:?} in {}", roster.json());
    }
    assert!(conflicts >= 10);
}

fn on_lines(lines: &str, args: &[&str]) -> crate::common::Output {
    let input = scratch("rosters.jsonl", lines);
    engine(&[&args[..1], &["specs/roster.ron", "--input", &input], &args[1..]].concat())
}

#[test]
fn json_lines_and_both_kinds_of_bracket_give_the_same_answer() {
    let roster = one_shift(3, [2; 7], [3, 5], [2, 3]);
    let mut line = roster.json();
    (line["name"], line["feasible"]) = (json!("depot"), json!(false));
    let native =
        on_lines(&format!("\u{feff}{line}\r\n\r\n{}", roster.json()), &["solve", "--format", "json"]).json();
    let round = solve(&roster.spec().replace("[3,5]", "(3, 5), feasible: true"));
    assert_eq!(native[0]["name"], "depot");
    for answer in [&native[0], &native[1], &round[0]] {
        assert_eq!(answer["answer"], solve(&roster.spec())[0]["answer"]);
    }
}

#[test]
fn bad_cases_are_refused_with_their_place() {
    let good = one_shift(3, [2; 7], [3, 5], [2, 3]).json().to_string();
    for (from, to, message) in [
        ("\"employees\":3", "\"employees\":0", ":2:14: the number of employees is 0, outside the limit"),
        ("\"employees\":3", "\"employees\":-3", "invalid value"),
        ("[3,5]", "[5,3]", "the least length, 5, is above the most, 3"),
        ("[3,5]", "[3]", "a block needs 2 numbers, not 1"),
        ("[2,2,2,", "[", "a demand needs 7 numbers, not 4"),
        ("\"D\"", "\"-\"", "`-` already stands for a day off"),
        ("[]", "[[\"D\",\"d\"]]", "did you mean `D`?"),
        ("[]", "[[]]", "the length of a forbidden sequence is 0"),
        ("off_block", "of_block", "`of_block`"),
        ("[]}", "[]", "EOF"),
    ] {
        let output = on_lines(&format!("{good}\n{}\n", good.replace(from, to)), &["check"]);
        assert!(
            output.code == 2 && output.stderr.contains(".jsonl:2:") && output.stderr.contains(message),
            "{output:?}"
        );
    }
}

#[test]
fn verify_names_the_broken_rule() {
    let mut roster = one_shift(2, [1; 7], [1, 4], [1, 4]);
    roster.forbidden.push(vec![1, 0, 1]);
    for (weeks, message) in [
        (["DDD---D", "---DDD-"], "the forbidden D then - then D begins on Sat of week 2"),
        (["DDDDD--", "-----DD"], "the work block from Sat of week 2 has length 7, not 1 to 4"),
        (["DDD---D", "D--DDD-"], "2 work D on Mon, but the demand is 1"),
        (["DDD---D", "---DDD"], "week 2 has 6 days"),
        (["DDD---D", "---DDDX"], "there is no shift `X`"),
    ] {
        let witness = json!({ "rows": weeks.map(|week| week.chars().collect::<Vec<_>>()) });
        let line = json!({ "problem": "roster", "case": 1, "status": "solved", "answer": witness });
        let output = engine_on(
            &roster.spec(),
            &["verify", "{}", "--answers", &scratch("answers.jsonl", line.to_string())],
        );
        assert!(output.code == 1 && (output.stdout.clone() + &output.stderr).contains(message), "{output:?}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_classic_instances_are_solved_and_verified() {
    let lines = std::fs::read_to_string(shared_data().join("rosters/instances.jsonl")).unwrap();
    let output = on_lines(&lines, &["solve", "--format", "json"]);
    assert_eq!(output.json().iter().filter(|answer| answer["status"] == "solved").count(), 20);
    assert_eq!(on_lines(&lines, &["verify", "--answers", &scratch("answers.jsonl", output.stdout)]).code, 0);
}

#[test]
fn a_demand_above_the_staff_is_the_reason_given() {
    let case = r#"(employees: 2, shifts: [(name: "D", demand: [3, 1, 1, 1, 1, 0, 0], block: (2, 3))], work_block: (2, 3), off_block: (2, 2))"#;
    let spec = format!(r#"(problem: "roster", cases: [{case}])"#);
    let why = &crate::common::engine_on(&spec, &["why", "{}", "--format=json"]).json()[0];
    assert_eq!(why["because"], serde_json::json!(["demand for D on Mon"]));
}
