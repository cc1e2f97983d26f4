//! The flow against brute force.

use super::constraint::{CyclicConstraint, first_broken};
use super::decision::Decision;
use super::dimensions::Dimensions;
use super::search::FlowSearch;
use crate::base::budget::Budget;
use crate::base::random::Random;

fn decide(size: Dimensions, rules: &[CyclicConstraint], effort: usize) -> Decision {
    FlowSearch::new(size, &Budget::default()).find(rules, effort).unwrap()
}

fn any_rules(size: Dimensions, random: &mut Random) -> Vec<CyclicConstraint> {
    let mut rules = Vec::new();
    for symbol in 0..2 {
        let least = 1 + random.below(2);
        rules.push(CyclicConstraint::Runs { symbols: vec![symbol], least, most: least + random.below(3) });
    }
    rules.push(CyclicConstraint::Forbid { sequence: (0..4).map(|_| random.below(2)).collect() });
    for phase in 0..size.period {
        let least = random.below(size.laps);
        rules.push(CyclicConstraint::Count { phase, symbol: 1, least, most: least + random.below(3) });
    }
    rules
}

#[test]
fn a_flow_is_found_exactly_where_there_is_a_cycle() {
    let (mut random, budget, mut feasible) = (Random::new(1), Budget::default(), 0);

    for _ in 0..200 {
        let size = Dimensions { symbols: 2, period: 1 + random.below(3), laps: 2 + random.below(3) };
        let rules = any_rules(size, &mut random);
        let obeys =
            |cycle: &[usize]| first_broken(rules.iter().enumerate(), cycle, size.period, &budget) == Ok(None);
        let cycle = |code: usize| (0..size.length()).map(|bit| code >> bit & 1).collect::<Vec<_>>();
        let expected = (0..1 << size.length()).any(|code| obeys(&cycle(code)));
        feasible += usize::from(expected);
        match decide(size, &rules, usize::MAX) {
            Decision::Feasible(cycle) => assert!(cycle.len() == size.length() && obeys(&cycle)),
            other => assert!(other == Decision::Infeasible && !expected, "{size:?} {rules:?}"),
        }
    }
    assert!((40..160).contains(&feasible), "{feasible} of 200 is too one-sided");
}

/// A million weeks of runs of 3 to 5 days on and 2 to 4 off, with this many on each day.
fn weeks(demand: usize) -> (Dimensions, Vec<CyclicConstraint>) {
    let mut rules = vec![
        CyclicConstraint::Runs { symbols: vec![1], least: 3, most: 5 },
        CyclicConstraint::Runs { symbols: vec![0], least: 2, most: 4 },
    ];
    rules.extend((0..7).map(|phase| CyclicConstraint::Count {
        phase,
        symbol: 1,
        least: demand,
        most: demand,
    }));
    (Dimensions { symbols: 2, period: 7, laps: 1_000_000 }, rules)
}

#[test]
fn a_narrow_miss_among_many_laps_takes_little_effort() {
    // Five sevenths of a million are 714,285.7.
    let ((size, too_many), enough) = (weeks(714_286), weeks(714_285).1);
    assert_eq!(decide(size, &too_many, 50), Decision::Infeasible);
    assert!(matches!(decide(size, &enough, 1000), Decision::Feasible(_)));
    assert_eq!(decide(size, &too_many, 0), Decision::Undecided);
}
