//! Presolve, the relaxation with its cuts, and each strategy, against enumeration.

use super::rounds;
use super::sketch::{KINDS, Sketch};
use super::solver::solutions;
use crate::answer::tactics::{Statistics, Tactics};
use crate::base::{Budget, Params, Random};
use crate::network::Solver;
use crate::network::lower::{Purpose, lower};
use crate::network::lp::{Pricer, Relaxation};
use crate::network::model::{Domain, Literal, Network, Relation, Rule, Sum, Var};
use crate::network::search::{Objective, Request};

/// With short turns and no first try, even a tiny problem meets every strategy.
const SETTINGS: [&str; 4] = [
    "bounding_share=0 cores_share=0 jump_share=0 lns_share=0 turn=200000 lp_pruning_percent=0",
    "bounding_share=0 cores_share=0 turn=3000 lp_pruning_percent=50 lp_node_steps=3 lp_rows_at_once=2 lp_idle_solves=1",
    "bounding_share=0 turn=1000 jump_share=9 lp_stalled_rounds=0 first_clause_room=2 restart_unit=1 vivifying_percent=100",
    "turn=200 glance_conflicts=1 work_alone=0",
];

/// Learning alone, backtracking nearly alone, and the two in short turns.
const LISTINGS: [&str; 3] = [
    "backtracking_share=0",
    "backtracking_share=1000 backtracking_turn=1",
    "backtracking_share=1 backtracking_turn=40",
];

fn budget(setting: &str) -> Budget {
    let mut params = Params::default();
    setting
        .split(' ')
        .filter_map(|it| it.split_once('='))
        .for_each(|(name, value)| params.set(name, value).unwrap());
    Budget::default().with_params(Some(params.into()))
}

/// Every solution that is reported on the way, with its cost.
fn improvements(network: &Network, is_least: bool, workers: usize, budget: &Budget) -> Vec<(Vec<i64>, i64)> {
    let objective = network.formula.cost.map(|cost| Objective { cost, is_least });
    let (request, mut found) = (
        Request { objective, within: &[], start: &[], tactics: Tactics { workers, ..Tactics::default() } },
        Vec::new(),
    );
    let keep = &mut |it: crate::answer::outcome::Assignment, statistics: &Statistics| {
        Ok((found.push((it.values, statistics.cost.unwrap())), true).1)
    };
    let mut solver = Solver::keeping(request.keep(), network, budget).unwrap();
    assert_eq!(solver.stream((request, false), &[], &mut Statistics::default(), keep, budget), Ok(true));
    found
}

/// Gives the network these rules and a random cost, and checks each setting. Returns whether it has a solution.
fn audit(mut network: Network, rules: &[(Literal, Rule)], random: &mut Random, seed: u64) -> bool {
    for (guard, rule) in rules {
        network.begin("rule".into(), None);
        network.require(*guard, rule.clone());
    }
    let (vars, all) = (Vec::from_iter(network.variables.iter().map(|it| it.var)), solutions(&network, rules));
    let listed =
        Vec::from_iter(all.iter().map(|point| Vec::from_iter(vars.iter().map(|it| point[it.index()]))));
    for setting in LISTINGS {
        let mut found = Vec::new();
        network.each_solution(&budget(setting), |values| Ok((found.push(values.to_vec()), true).1)).unwrap();
        found.sort();
        assert_eq!(found, listed, "seed {seed}: {setting}");
    }
    assert_eq!(network.count_solutions(&Budget::default()), Ok(all.len().into()), "seed {seed}");

    let mut sum = Sum::of(vars.iter().map(|&var| (random.range(-9..=30), var)), 0);
    sum.weights
        .extend(vars.iter().take(2).map(|var| (random.range(-9..=9), var.equals(random.range(0..=2)))));
    let (cost, is_least) = (network.formula.total(sum.clone()).unwrap(), random.chance(50));
    network.set_cost(cost, None);
    let costs = Vec::from_iter(all.iter().map(|point| sum.value(|var| point[var.index()]) as i64));
    for setting in SETTINGS {
        let found =
            improvements(&network, is_least, 1 + usize::from(seed.is_multiple_of(8)), &budget(setting));
        for (values, cost) in &found {
            assert_eq!(listed.binary_search(values).map(|at| costs[at]), Ok(*cost), "seed {seed}: {setting}");
        }
        let best = if is_least { costs.iter().min() } else { costs.iter().max() };
        assert_eq!(found.last().map(|it| &it.1), best, "seed {seed}: {setting}");
    }
    !all.is_empty()
}

#[test]
fn each_kind_of_rule_is_relaxed_soundly() {
    let is_solved = |seed: &u64| {
        let mut sketch = Sketch::new(*seed);
        let rules = [*seed as usize % KINDS, sketch.random.below(KINDS)].map(|kind| {
            (if sketch.random.chance(30) { sketch.literal() } else { Literal::TRUE }, sketch.rule(kind).0)
        });
        audit(sketch.network, &rules, &mut sketch.random, *seed)
    };
    assert!((0..rounds(45) * 12).filter(is_solved).count() > 100);
}

/// Knapsacks, covers and conflicts, which call for cuts, with equalities and equivalences, which call for presolve.
fn program(seed: u64) -> (Sketch, Vec<(Literal, Rule)>) {
    let mut sketch = Sketch::new(seed);
    let highs =
        [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 2, 3, 4, 0, 0], [1, 1, 1, 2, 70, 0, 0, 0, 0, 0]]
            [seed as usize % 3];
    let vars = Vec::from_iter(
        highs.into_iter().filter(|&it| it > 0).map(|high| sketch.named(Domain::range(0, high))),
    );
    let (random, mut rules) = (&mut sketch.random, Vec::new());
    for _ in 0..random.range(2..=7) {
        let [a, b] = [0; 2].map(|_| vars[random.below(vars.len())]);
        let [p, q] = [a, b].map(|var| [var.at_most(0), var.at_least(1), var.equals(2)][random.below(3)]);
        let terms = Vec::from_iter(
            vars.iter().map(|&var| (i64::from(random.chance(70)) * random.range(-5..=40), var)),
        );
        let dense = Sum::of(terms, (-random.range(10..=90)).into());
        let new = match random.below(10) {
            0 => vec![Rule::Clause(vec![p, q]), Rule::Clause(vec![!p, !q])],
            1 => vec![Rule::Linear(
                Sum::of([(1, a), ([1, -1][random.below(2)], b)], random.range(-1..=0).into()),
                Relation::Equal,
            )],
            2 | 3 => (0..5)
                .map(|_| Rule::Clause((0..2).map(|_| vars[random.below(vars.len())].at_most(0)).collect()))
                .collect(),
            4 => vec![
                Rule::Linear(dense.clone(), Relation::AtMost),
                Rule::Linear(Sum { constant: dense.constant + 3, ..dense }, Relation::AtMost),
            ],
            kind => vec![Rule::Linear(dense, if kind < 8 { Relation::AtMost } else { Relation::AtLeast })],
        };
        let guard = if random.chance(10) { p } else { Literal::TRUE };
        rules.extend(new.into_iter().map(|rule| (guard, rule)));
    }
    (sketch, rules)
}

#[test]
fn integer_programs_keep_their_solutions_and_optima() {
    let is_solved = |seed: &u64| {
        let (mut sketch, rules) = program(*seed);
        audit(sketch.network, &rules, &mut sketch.random, *seed)
    };
    assert!((0..rounds(45) * 10).filter(is_solved).count() > 100);
}

#[test]
fn sums_of_different_values_keep_their_solutions() {
    let is_solved = |seed: &u64| {
        let mut sketch = Sketch::new(*seed);
        let cells = Vec::from_iter((0..5).map(|at| sketch.named(Domain::range(at % 3 - 1, 5))));
        let (random, mut rules) =
            (&mut sketch.random, vec![(Literal::TRUE, Rule::Distinct(cells[..4].into()))]);
        for cage in [&cells[..random.range(2..=4) as usize], &cells[random.range(1..=3) as usize..]] {
            let (sign, total) = ([1, -1][random.below(2)], random.range(1..=3) * cage.len() as i64);
            let sum = Sum::of(cage.iter().map(|&it| (sign, it)), (-sign * total).into());
            rules.push((Literal::TRUE, Rule::Linear(sum, Relation::Equal)));
        }
        audit(sketch.network, &rules, &mut sketch.random, *seed)
    };
    assert!((0..rounds(45)).filter(is_solved).count() > 15);
}

/// Four lines of three days, declared by line or by day. Most rows stay within a line, and the cover links them.
fn roster(seed: u64) -> (Sketch, Vec<(Literal, Rule)>) {
    let mut sketch = Sketch::new(seed);
    let vars = Vec::from_iter((0..12).map(|at| sketch.named(Domain::range(0, 1 + i64::from(at % 7 == 0)))));
    let at =
        |line: usize, day: usize| vars[if seed.is_multiple_of(2) { 3 * line + day } else { 4 * day + line }];
    let (random, mut rules) = (&mut sketch.random, Vec::new());
    let mut between = |terms: Vec<Var>, least: i64, most: i64| {
        for (relation, end) in [(Relation::AtLeast, least), (Relation::AtMost, most)] {
            let sum = Sum::of(terms.iter().map(|&it| (random.range(2..=4), it)), (-end).into());
            rules.push((Literal::TRUE, Rule::Linear(sum, relation)));
        }
    };
    (0..4).for_each(|line| between(Vec::from_iter((0..3).map(|day| at(line, day))), 2, 7));
    (0..3).for_each(|day| between(Vec::from_iter((0..4).map(|line| at(line, day))), 5, 9));
    (sketch, rules)
}

/// What column generation alone proves of the least cost, if it finds blocks.
fn priced_bound(network: &Network, cost: Var, budget: &Budget) -> Option<i128> {
    let (mut kernel, mut map) = lower(&network.formula, Purpose::Search, budget).unwrap();
    assert_eq!(kernel.propagate(budget), Ok(true));
    let relaxation =
        Relaxation::new(&network.formula, Some((1, cost)), (&mut kernel, &mut map), budget).unwrap()?;
    let decisions = Vec::from_iter(network.variables.iter().map(|it| map.view(it.var)));
    let mut pricer = Pricer::new(&relaxation, &decisions, &kernel.domains, budget).unwrap()?;
    pricer
        .run(relaxation.room(&kernel.domains)?, budget.work() + 3_000_000, &mut Random::new(0), budget)
        .unwrap();
    relaxation.value_of(pricer.bound?)
}

#[test]
fn column_generation_bounds_the_optimum_and_often_meets_it() {
    let (budget, mut tight) = (&Budget::default(), 0);
    for seed in 0..rounds(45) {
        let (Sketch { mut network, mut random, .. }, rules) = roster(seed);
        let vars = Vec::from_iter(network.variables.iter().map(|it| it.var));
        let sum = Sum::of(vars.iter().map(|&var| (random.range(-9..=30), var)), 0);
        let costs = solutions(&network, &rules).into_iter().map(|point| sum.value(|var| point[var.index()]));
        let Some(optimum) = costs.min() else { continue };
        rules.iter().for_each(|(guard, rule)| network.require(*guard, rule.clone()));
        let cost = network.formula.total(sum).unwrap();
        let bound = priced_bound(&network, cost, budget);
        assert!(bound.is_none_or(|it| it <= optimum), "seed {seed}: {bound:?} is above {optimum}");
        tight += usize::from(bound == Some(optimum));

        let (mut sketch, rules) = roster(seed);
        audit(sketch.network, &rules, &mut sketch.random, seed);
    }
    assert!(tight > 5, "{tight}");
}

#[test]
fn eliminating_among_parity_constraints_keeps_every_solution() {
    let is_solved = |seed: &u64| {
        let mut sketch = Sketch::new(*seed);
        let vars = [1, 1, 1, 1, 1, 1, 2, 3].map(|high| sketch.named(Domain::range(0, high)));
        let Sketch { network, mut random, .. } = sketch;
        let mut rules =
            vec![(Literal::TRUE, Rule::Clause(Vec::from_iter(vars[3..].iter().map(|it| it.equals(1)))))];
        for _ in 0..random.range(2..=8) {
            let literals = (0..random.range(1..=5)).map(|_| {
                let literal = vars[random.below(vars.len())].equals(random.range(0..=2));
                if random.chance(50) { literal } else { !literal }
            });
            rules.push((Literal::TRUE, Rule::Odd(literals.collect())));
        }
        audit(network, &rules, &mut random, *seed)
    };
    assert!((10..55).contains(&(0..60).filter(is_solved).count()));
}

/// Each edge of a graph counts at both of its ends, so an odd number of nodes cannot all be odd.
#[test]
fn a_contradiction_in_parities_takes_no_search() {
    const NODES: usize = 101;
    let (mut network, mut edges) = (Network::new(), vec![Vec::new(); NODES]);
    for (from, step) in (0..NODES).flat_map(|from| [1, 10, 37].map(|step| (from, step))) {
        let edge = network.formula.boolean();
        [from, (from + step) % NODES].into_iter().for_each(|node| edges[node].push(edge));
    }
    edges.into_iter().for_each(|own| network.require(Literal::TRUE, Rule::Odd(own)));
    assert!(Solver::new(&network, &Budget::default()).unwrap().search.kernel.is_refuted);
}

#[test]
fn neighbourhoods_of_one_hot_choices_keep_the_optimum() {
    for seed in 0..rounds(45) / 5 {
        let mut sketch = Sketch::new(seed);
        let vars = Vec::from_iter((0..12).map(|_| sketch.named(Domain::range(0, 1))));
        let Sketch { network, mut random, .. } = sketch;
        let one = |ways: &[Var]| Rule::Linear(Sum::of(ways.iter().map(|&it| (1, it)), -1), Relation::Equal);
        let load =
            Rule::Linear(Sum::of(vars.iter().map(|&it| (random.range(1..=9), it)), -20), Relation::AtMost);
        let rules = Vec::from_iter(vars.chunks(3).map(one).chain([load]).map(|it| (Literal::TRUE, it)));
        audit(network, &rules, &mut random, seed);
    }
}

#[test]
fn subtour_cuts_keep_the_best_circuit() {
    for seed in 0..rounds(45) {
        let mut sketch = Sketch::new(seed);
        let next = Vec::from_iter((0..6).map(|_| sketch.named(Domain::range(0, 5))));
        let Sketch { mut network, mut random, .. } = sketch;
        let (rule, mut sum) = (Rule::Circuit { next: next.clone(), may_skip: seed % 2 == 0 }, Sum::default());
        // Two clusters, which the relaxation would rather tour apart.
        for (from, to) in (0..36).map(|arc| (arc / 6, arc % 6)) {
            let length =
                random.range(0..=9) + if from / 3 != to / 3 { 20 } else { 15 * i64::from(from == to) };
            sum.weights.push((length, next[from].equals(to as i64)));
        }
        network.require(Literal::TRUE, rule.clone());
        let cost = network.formula.total(sum.clone()).unwrap();
        network.set_cost(cost, None);
        let mut best = i128::MAX;
        let note = |values: &[i64]| Ok((best = best.min(sum.value(|var| values[var.index() - 1])), true).1);
        network.each_solution(&Budget::default(), note).unwrap();
        assert_eq!(
            improvements(&network, true, 1, &budget(SETTINGS[0])).last().map(|it| it.1.into()),
            Some(best),
            "seed {seed}"
        );
    }
}

#[test]
fn a_portfolio_reports_the_same_solutions_in_every_run() {
    assert!((0..20).any(do_helpers_add_a_solution));
}

fn do_helpers_add_a_solution(seed: u64) -> bool {
    let (mut network, random) = (Network::new(), &mut Random::new(seed));
    let items = Vec::from_iter((0..24).map(|item| network.integer(item, 0..=1)));
    for _ in 0..5 {
        network.linear(
            "room",
            Vec::from_iter(items.iter().map(|&it| (random.range(1..=99), it))),
            Relation::AtMost,
            600,
        );
    }
    network.cost(Vec::from_iter(items.iter().map(|&it| (random.range(50..=99), it))));
    let run = |workers| improvements(&network, false, workers, &budget("turn=5000 work_alone=0"));
    let (alone, together) = (run(1), run(3));
    assert_eq!(alone.last().map(|it| it.1), together.last().map(|it| it.1));
    (0..5).for_each(|_| assert_eq!(run(3), together));
    alone != together
}
