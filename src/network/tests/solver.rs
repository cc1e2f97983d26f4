//! One solver through a random series of questions, further rules and limits, against enumeration.

use super::rounds;
use super::sketch::{KINDS, Sketch};
use crate::base::{Budget, Params};
use crate::network::model::{Literal, Network, Sum};
use crate::network::{Solver, Var};

/// By the formula's indexes. Hidden variables are left at 0.
pub fn solutions(network: &Network, rules: &[(Literal, crate::network::model::Rule)]) -> Vec<Vec<i64>> {
    let mut points = vec![vec![0; network.formula.domains.len()]];
    for index in network.variables.iter().map(|it| it.var.index()) {
        let with = |point: &Vec<i64>, value| [&point[..index], &[value], &point[index + 1..]].concat();
        points = points
            .iter()
            .flat_map(|point| network.formula.domains[index].values().map(|it| with(point, it)))
            .collect();
    }
    let holds = |point: &[i64], (guard, rule): &(Literal, crate::network::model::Rule)| {
        !guard.holds_for(point[guard.var().index()]) || rule.holds(&|var| point[var.index()])
    };
    points.retain(|point| rules.iter().all(|rule| holds(point, rule)));
    points
}

#[test]
fn a_solver_answers_one_question_after_another() {
    let mut params = Params::default();
    params.set("turn", "300").unwrap();
    let limited = |work| Budget::default().with_params(Some(params.clone().into())).capped(work);
    let (mut cores, mut optima, mut stops) = (0, 0, 0);
    for seed in 0..rounds(45) * 6 {
        let (mut sketch, mut rules) = (Sketch::new(seed), Vec::new());
        let mut solver = Solver::new(&sketch.network, &limited(u64::MAX)).unwrap();
        for _ in 0..4 {
            let kind = sketch.random.below(KINDS);
            rules.push((
                if sketch.random.chance(60) { sketch.literal() } else { Literal::TRUE },
                sketch.rule(kind).0,
            ));
            let Sketch { network, random, .. } = &mut sketch;
            network.begin("rule".into(), None);
            network.require(rules[rules.len() - 1].0, rules[rules.len() - 1].1.clone());
            let vars = Vec::from_iter(network.variables.iter().map(|it| it.var).chain([Var::constant(0)]));
            let sum = Sum::of(vars.iter().map(|&var| (random.range(-5..=5), var)), 0);
            let cost = network.formula.total(sum.clone()).unwrap();
            let assumed = |_| {
                let (var, value) = (vars[random.below(vars.len())], random.range(-1..=3));
                [var.at_least(value), var.at_most(value), var.equals(value), !var.equals(value)]
                    [random.below(4)]
            };
            let (assumptions, all) = (Vec::from_iter((0..seed % 4).map(assumed)), solutions(network, &rules));
            let short = &limited(random.range(1..=3000) as u64);
            stops += usize::from(
                solver
                    .extend(network, short)
                    .and_then(|()| solver.maximize(cost, &assumptions, short))
                    .is_err(),
            );
            let within = |literals: &[Literal]| {
                Vec::from_iter(
                    all.iter()
                        .filter(|point| literals.iter().all(|it| it.holds_for(point[it.var().index()]))),
                )
            };
            let least = within(&assumptions)
                .into_iter()
                .map(|point| sum.value(|var| point[var.index()]) as i64)
                .min();
            assert_eq!(solver.minimize(cost, &assumptions, &limited(u64::MAX)), Ok(least), "seed {seed}");
            if least.is_some() {
                let is_found = |point: &&Vec<i64>| {
                    vars.iter().all(|&var| solver.value(var) == Some(var.value(point[var.index()])))
                };
                assert!(within(&assumptions).iter().any(is_found), "seed {seed}");
                optima += 1;
            } else {
                assert!(
                    solver.core().iter().all(|it| assumptions.contains(it))
                        && within(solver.core()).is_empty(),
                    "seed {seed}"
                );
                cores += usize::from(!solver.core().is_empty());
            }
        }
    }
    assert!(cores > 20 && optima > 100 && stops > 100, "{cores} cores, {optima} optima, {stops} stops");
}
