//! Compares a kernel with the enumeration of its variables' values.

use crate::base::{Budget, Random};
use crate::network::kernel::{Antecedent, Domains, Kernel, Lit, View};
use crate::network::lower::{Map, Purpose, lower};
use crate::network::model::{Literal, Network, Rule, Task, Var};

/// What a constraint's propagators guarantee at a fixpoint, where no variable occurs twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// Only that values which break it fail once all are fixed.
    Check,
    /// No task's first or last position overloads the compulsory parts of the others.
    Timetable,
    /// Each bound is part of a solution within the bounds of the others.
    Bounds,
    /// Each value is part of a solution.
    Domain,
}

/// True literals, and what they were said to imply.
type Implication = (Vec<Lit>, Lit);

struct Audit<'a> {
    network: &'a Network,
    kernel: Kernel,
    map: Map,
    outputs: Vec<View>,
    /// Within the variables' bounds, whatever holes they have.
    solutions: Vec<Vec<i64>>,
    implications: Vec<Implication>,
}

/// Returns the number of solutions.
pub fn audit(network: &Network, strength: Strength, random: &mut Random) -> usize {
    let holds = |values: &[i64]| {
        network
            .formula
            .statements
            .iter()
            .all(|it| it.holds(&|var| network.number_of(var).map_or(0, |at| values[at])))
    };
    let mut scope = Vec::from_iter(
        network.formula.statements[0].rule.scope().into_iter().map(Var::index).filter(|&it| it > 0),
    );
    scope.sort_unstable();
    let is_claimed = scope.windows(2).all(|pair| pair[0] != pair[1]);
    audit_against(network, Purpose::Search, &holds, Strength::Check, random);
    audit_against(
        network,
        Purpose::Count,
        &holds,
        if is_claimed { strength } else { Strength::Check },
        random,
    )
}

pub fn audit_against(
    network: &Network,
    purpose: Purpose,
    holds: &dyn Fn(&[i64]) -> bool,
    strength: Strength,
    random: &mut Random,
) -> usize {
    let (budget, mut points) = (&Budget::default(), vec![Vec::new()]);
    for variable in &network.variables {
        points = points
            .iter()
            .flat_map(|point| (variable.low..=variable.high).map(|it| [&point[..], &[it]].concat()))
            .collect();
    }
    let ((mut kernel, map), solutions) = (
        lower(&network.formula, purpose, budget).unwrap(),
        points.iter().filter(|it| holds(it)).cloned().collect(),
    );
    let (is_open, outputs) = (kernel.propagate(budget).unwrap(), map.views(&network.formula.outputs));
    let mut audit = Audit { network, kernel, map, outputs, solutions, implications: Vec::new() };
    if is_open {
        audit.wander(strength, random);
    }
    let is_solution = |values: &&Vec<i64>| {
        let holds = holds(values)
            && network
                .variables
                .iter()
                .zip(*values)
                .all(|(it, &value)| network.formula.domains[it.var.index()].contains(value));
        assert_eq!(is_open && audit.accepts(values), holds, "for the values {values:?}");
        let domains = &audit.kernel.domains;
        for (facts, conclusion) in audit.implications.iter().filter(|_| holds) {
            let is_refuted = facts.iter().all(|&fact| domains.is_true(fact)) && domains.is_false(*conclusion);
            assert!(!is_refuted, "{facts:?} do not imply {conclusion:?}, as {values:?} shows");
        }
        audit.kernel.backtrack(0);
        holds
    };
    points.iter().filter(is_solution).count()
}

impl Audit<'_> {
    /// Leaves the kernel with these values, and with some for its auxiliaries.
    fn accepts(&mut self, values: &[i64]) -> bool {
        let (Self { kernel, outputs, .. }, budget) = (self, &Budget::default());
        fn complete(kernel: &mut Kernel, budget: &Budget) -> bool {
            let (level, domains) = (kernel.domains.level(), &kernel.domains);
            let Some(&var) =
                domains.vars().iter().find(|&&it| !domains.is_fixed(it) && domains.as_block(it).is_none())
            else {
                return true;
            };
            let lower = var.at_most(domains.min(var).wrapping_add_unsigned(domains.spread(var) / 2));
            [lower, !lower].into_iter().any(|half| {
                (kernel.backtrack(level), kernel.decide(half, budget).unwrap() && complete(kernel, budget)).1
            })
        }
        let mut bounds =
            outputs.iter().zip(values).flat_map(|(var, &value)| [var.at_least(value), var.at_most(value)]);
        bounds.all(|bound| kernel.decide(bound, budget).unwrap()) && complete(kernel, budget)
    }

    /// Goes down and back up at random, and notes every reason that is given.
    fn wander(&mut self, strength: Strength, random: &mut Random) {
        for _ in 0..16 {
            let (mut is_consistent, known) = (true, self.kernel.domains.trail.len());
            while is_consistent {
                self.check_strength(strength);
                let Some(decision) = self.some_decision(random) else { break };
                is_consistent = self.kernel.decide(decision, &Budget::default()).unwrap();
            }
            let kernel = &mut self.kernel;
            for change in known..kernel.domains.trail.len() {
                let (made, mut facts) = (kernel.domains.trail[change], Vec::new());
                if made.antecedent != Antecedent::Decision {
                    kernel.explain(change, made.lit, &mut facts);
                    assert!(
                        facts.iter().all(|&fact| kernel.domains.before(change).is_true(fact)),
                        "a reason was not true in time"
                    );
                    self.implications.push((facts, made.lit));
                }
            }
            if !is_consistent {
                let mut facts = Vec::new();
                kernel.conflict_facts(&mut facts);
                assert!(
                    facts.iter().all(|&fact| kernel.domains.is_true(fact)),
                    "a failure's reason is not true"
                );
                self.implications.push((facts, Lit::FALSE));
            }
            kernel.backtrack(random.below(kernel.domains.level().max(1)) * random.below(2));
        }
        self.kernel.backtrack(0);
    }

    fn some_decision(&mut self, random: &mut Random) -> Option<Lit> {
        let domains = &self.kernel.domains;
        let open = Vec::from_iter(
            domains
                .vars()
                .iter()
                .copied()
                .filter(|&it| !domains.is_fixed(it) && domains.as_block(it).is_none()),
        );
        let &var = open.get(random.below(open.len().max(1)))?;
        let (low, high) = (domains.min(var), domains.max(var));
        let cut = if high - low > 8 && random.chance(70) {
            random.range(-2..=4).clamp(low, high - 1)
        } else {
            random.range(low..=high - 1)
        };
        let decision = if domains.contains(var, cut) && random.chance(50) {
            self.kernel.equals(var, cut)
        } else {
            var.at_most(cut)
        };
        Some(if random.chance(50) { decision } else { !decision })
    }

    fn check_strength(&mut self, strength: Strength) {
        let statement = &self.network.formula.statements[0];
        let guard = self.map.lit(statement.guard, &mut self.kernel);
        let (domains, outputs) = (&self.kernel.domains, &self.outputs);
        let admits = |(&var, &value): (&View, &i64)| match strength {
            Strength::Domain => domains.contains(var, value),
            _ => (domains.min(var)..=domains.max(var)).contains(&value),
        };
        match (strength, &statement.rule) {
            _ if strength == Strength::Check || !domains.is_true(guard) => {}
            (Strength::Timetable, Rule::Cumulative { tasks, capacity }) => {
                self.check_timetable(tasks, *capacity, domains)
            }
            _ => {
                let left =
                    Vec::from_iter(self.solutions.iter().filter(|it| outputs.iter().zip(*it).all(admits)));
                for (number, &var) in outputs.iter().enumerate() {
                    for value in if strength == Strength::Domain {
                        domains.values(var)
                    } else {
                        vec![domains.min(var), domains.max(var)]
                    } {
                        assert!(
                            left.iter().any(|it| it[number] == value),
                            "value {value} of variable {number} has no support"
                        );
                    }
                }
            }
        }
    }

    fn check_timetable(&self, tasks: &[Task], capacity: Var, domains: &Domains) {
        let (min, max) = (|var| domains.min(self.map.view(var)), |var| domains.max(self.map.view(var)));
        let is_sure = |literal: Literal| {
            domains.values(self.map.view(literal.var())).into_iter().all(|it| literal.holds_for(it))
        };
        let present = Vec::from_iter(tasks.iter().filter(|it| is_sure(it.present) && min(it.need) > 0));
        for (own, task) in present.iter().enumerate() {
            for time in [min(task.start), max(task.start)]
                .into_iter()
                .flat_map(|start| start..start + min(task.length))
            {
                let covers = |it: &Task| (max(it.start)..min(it.start) + min(it.length)).contains(&time);
                let load = present
                    .iter()
                    .enumerate()
                    .filter(|it| it.0 == own || covers(it.1))
                    .map(|it| min(it.1.need));
                assert!(load.sum::<i64>() <= max(capacity), "a position of task {own} has no support");
            }
        }
    }
}
