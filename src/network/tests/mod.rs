//! Holds every propagator to its rule's plain meaning, on small domains: by itself, under a guard, and reified. Each
//! reason must have been true and must imply what it removed, and each fixpoint must be as strong as is claimed.

mod harness;
mod optima;
mod sketch;
mod solver;

use harness::{Strength, audit};
use sketch::{KINDS, Sketch};

use super::count::counter::Counter;
use super::lower::{Purpose, decomposed, lower};
use super::model::{Domain, Rule, Sum};
use super::search::Search;
use super::{Because, Cell, Halt, Literal, Network, Past, Propagation, Propagator, Relation, Var};
use crate::base::{Budget, Random};

fn rounds(default: u64) -> u64 {
    std::env::var("ENGINE_ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}

#[test]
fn every_propagator_means_its_rule_gives_true_reasons_and_has_its_strength() {
    let (mut failures, budget) = (Vec::new(), &Budget::default());
    for kind in 0..KINDS {
        let (mut solved, mut claims) = (0, 0);
        for seed in 0..rounds(45) {
            let mut sketch = Sketch::new(seed * 100 + kind as u64);
            let guard =
                if seed % 3 == 0 { Literal::TRUE } else { sketch.named(Domain::range(0, 1)).at_least(1) };
            let (rule, strength) = sketch.rule(kind);
            let Sketch { mut network, mut random, .. } = sketch;
            network.begin("rule".into(), None);
            network.require(guard, rule.clone());
            if seed % 3 == 2 {
                network.require(!guard, Rule::Not(Box::new(rule.clone())));
            }
            let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let (solutions, mut listed) = (audit(&network, strength, &mut random), 0);
                network.each_solution(budget, |_| Ok((listed += 1, true).1)).unwrap();
                assert_eq!(listed, solutions, "listed");
                let mut counter =
                    Counter::new(&decomposed(&network.formula, budget).unwrap(), false, budget).unwrap();
                assert_eq!(counter.count(u64::MAX).unwrap(), Some(solutions.into()), "counted");
                solutions
            }));
            match checked {
                Ok(solutions) => solved += usize::from(guard == Literal::TRUE && solutions > 0),
                Err(_) => failures
                    .push(format!("kind {kind}, seed {seed}: {rule:?} on {:?}", network.formula.domains)),
            }
            claims += usize::from(strength != Strength::Check);
        }
        assert!(solved > 0 || !failures.is_empty(), "no rule of kind {kind} had a solution");
        assert!(claims > 0 || kind >= sketch::FIRST_UNCLAIMED, "no rule of kind {kind} claimed any strength");
    }
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn the_bound_on_a_tour_keeps_every_tour_and_gives_true_reasons() {
    let mut solutions = 0;
    for seed in 0..40 {
        let (mut sketch, nodes) = (Sketch::new(seed), 4 + seed as usize % 2);
        let next = Vec::from_iter((0..nodes).map(|_| sketch.named(Domain::range(0, nodes as i64 - 1))));
        let Sketch { mut network, mut random, .. } = sketch;
        let drawn = Vec::from_iter((0..nodes * nodes).map(|_| random.range(-3..=30)));
        let length = |from: usize, to: usize| {
            drawn[if seed % 4 < 2 { from * nodes + to } else { from.min(to) * nodes + from.max(to) }]
        };
        let (most, mut sum) = (random.range(30..=75), Sum::default());
        network.require(Literal::TRUE, Rule::Circuit { next: next.clone(), may_skip: false });
        for (from, &index) in next.iter().enumerate() {
            let (entries, result) = (
                (0..nodes).map(|to| Var::constant(length(from, to))).collect(),
                network.formula.hidden(-3, 99),
            );
            network.formula.define(Rule::Element { index, entries, result });
            sum.terms.push((1, result));
        }
        network
            .require(Literal::TRUE, Rule::Linear(Sum { constant: (-most).into(), ..sum }, Relation::AtMost));
        assert_eq!(
            Search::new(&network.formula, Purpose::Search, &Budget::default()).unwrap().proposals(),
            1
        );
        let holds = |next: &[i64]| {
            crate::base::predicates::circuit(next)
                && (0..nodes).map(|from| length(from, next[from] as usize)).sum::<i64>() <= most
        };
        solutions += harness::audit_against(&network, Purpose::Search, &holds, Strength::Check, &mut random);
    }
    assert!(solutions > 40);
}

fn audit_custom<P: Propagator + Send + 'static>(strength: Strength, make: fn([Var; 3]) -> P) {
    let mut network = Network::new();
    let scope = [("a", 5), ("b", 5), ("sum", 70)].map(|(name, most)| network.integer(name, 0..=most));
    network.custom("sum", scope, |it| it[0] + it[1] + 9 != it[2], move |it| make([it[0], it[1], it[2]]));
    assert!(audit(&network, strength, &mut Random::new(0)) > 0);
}

/// Counts its fixed variables in a cell, by what it hears has changed.
struct Avoids {
    vars: [Var; 3],
    fixed: Option<Cell>,
    is_forgetful: bool,
}

impl Propagator for Avoids {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let cell = *self.fixed.get_or_insert_with(|| cx.cell(0));
        let fixed = cx
            .changed()
            .into_iter()
            .filter(|&it| cx.is_fixed(self.vars[it]))
            .fold(cx.get(cell), |all, it| all | 1 << it);
        cx.put(cell, fixed);
        let [a, b, sum] = self.vars.map(|var| cx.min(var));
        let avoided = [sum - b - 9, sum - a - 9, a + b + 9];
        match (0..3).find(|open| fixed | 1 << open == 0b111) {
            Some(open) => cx.set(!self.vars[open].equals(avoided[open]), Because::Later(open as u32)),
            None => Ok(()),
        }
    }

    fn explain(&mut self, open: u32, _: Literal, past: Past, facts: &mut Vec<Literal>) -> bool {
        let others = (0..).zip(self.vars).filter(|it| it.0 != open).skip(self.is_forgetful.into());
        facts.extend(others.map(|(_, var)| var.equals(past.min(var))));
        true
    }
}

#[test]
fn a_plugins_propagator_keeps_state_and_makes_holes_at_any_width() {
    audit_custom(Strength::Domain, |vars| Avoids { vars, fixed: None, is_forgetful: false });
}

#[test]
#[should_panic(expected = "do not imply")]
fn a_reason_that_leaves_out_a_fact_is_caught() {
    audit_custom(Strength::Check, |vars| Avoids { vars, fixed: None, is_forgetful: true });
}

#[test]
#[should_panic(expected = "has no support")]
fn a_propagator_that_is_weaker_than_it_claims_is_caught() {
    let mut network = Network::new();
    let scope = ["a", "b", "c"].map(|name| network.integer(name, 0..=3));
    network.linear("sum", [2, 2, -1].into_iter().zip(scope), Relation::Equal, 1);
    audit(&network, Strength::Domain, &mut Random::new(0));
}

#[test]
fn bounds_do_not_creep_round_cycles_or_remainders() {
    type Stating = fn(&mut Network, [Var; 4]);
    let statings: [Stating; 5] = [
        |it, [x, y, ..]| {
            [(x, y), (y, x)]
                .into_iter()
                .for_each(|(a, b)| it.when(Literal::TRUE).linear([(1, a), (-1, b)], Relation::Less, 0))
        },
        |it, [x, p, q, _]| {
            [(4, p, 1), (6, q, 2)]
                .into_iter()
                .for_each(|(m, k, r)| it.when(Literal::TRUE).linear([(1, x), (-m, k)], Relation::Equal, r))
        },
        |it, [x, p, q, r]| {
            for (modulus, times, rest) in [(10_007, p, 5), (10_009, q, 7), (10_037, r, 11)] {
                it.when(Literal::TRUE).linear([(1, x), (-modulus, times)], Relation::Equal, rest);
            }
            it.when(Literal::TRUE).clause([x.at_most(1_000_000_000)]);
        },
        |it, [x, y, z, index]| {
            it.when(Literal::TRUE).element(index, [y, z], x);
            it.when(Literal::TRUE).linear([(1, x), (-1, z)], Relation::Less, 0);
            it.when(Literal::TRUE).clause([index.at_least(1)]);
        },
        |it, [x, y, z, _]| {
            it.when(Literal::TRUE).linear([(1000, y), (1, z), (-1, x)], Relation::Equal, 0);
            it.when(Literal::TRUE).within(z, &[(500, 999)]);
            let (half, rest) = (it.auxiliary(0..=1 << 50), it.auxiliary(0..=399));
            it.when(Literal::TRUE).linear([(2000, half), (1, rest), (-1, x)], Relation::Equal, 0);
        },
    ];
    for (number, stating) in statings.into_iter().enumerate() {
        let (mut network, budget) = (Network::new(), &Budget::default().capped(100_000));
        let vars = [0; 4].map(|_| network.auxiliary(0..=1 << 50));
        network.constraint("all", "");
        stating(&mut network, vars);
        let holds = lower(&network.formula, Purpose::Count, budget)
            .and_then(|(mut kernel, _)| kernel.propagate(budget));
        assert_eq!(holds, Ok(false), "case {number}");
    }
}

#[test]
fn a_chain_propagates_in_linear_work_in_any_order() {
    let (mut network, links, random) = (Network::new(), 5000, &mut Random::new(0));
    let mut starts = Vec::from_iter((0..links).map(|it| network.integer(it, 0..=1_000_000)));
    random.shuffle(&mut starts);
    let mut pairs = Vec::from_iter(starts.windows(2));
    random.shuffle(&mut pairs);
    for pair in pairs {
        let length = network.integer("length", 1..=3);
        network.linear("after", [(1, pair[0]), (1, length), (-1, pair[1])], Relation::AtMost, 0);
    }
    let budget = &Budget::default().capped(1000 * links);
    let (mut kernel, map) = lower(&network.formula, Purpose::Count, budget).unwrap();
    assert_eq!(kernel.propagate(budget), Ok(true));
    assert_eq!(kernel.domains.max(map.view(network.var(starts[0]))), 1_000_001 - links as i64);
}
