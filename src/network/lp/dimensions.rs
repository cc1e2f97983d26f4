//! Finds the quantities that grow along a circuit, such as loads and times, where those are stated as implications on its
//! arcs: `next[i] == j` implies `x[j] ≥ x[i] + step`.

use std::collections::BTreeMap;

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::program::Dimension;
use crate::base::{Budget, Result};
use crate::network::model::{Domain, Formula, Literal, Relation, Rule, Sum, Var};

const MOST_DIMENSIONS: usize = 4;
/// So many of the literals that an arc implies are looked at.
const MOST_IMPLIED: usize = 12;
/// Sums of smaller numbers along a path cannot overflow.
const MOST_VALUE: u64 = 1 << 40;

/// The variable `to` is at least `step` above the variable `from`.
#[derive(Clone, Copy)]
struct Step {
    from: usize,
    to: usize,
    step: i64,
}

/// What each literal implies through binary clauses and guarded precedences.
pub(crate) struct Implications<'a> {
    domains: &'a [Domain],
    literals: HashMap<Literal, Vec<Literal>>,
    steps: HashMap<Literal, Vec<Step>>,
}

fn step(sum: &Sum, relation: Relation) -> Option<Step> {
    let (sign, strictness) = match relation {
        Relation::AtMost | Relation::Less => (1, relation == Relation::Less),
        Relation::AtLeast | Relation::Greater => (-1, relation == Relation::Greater),
        Relation::Equal | Relation::Unequal => return None,
    };
    let (&[(p, a), (q, b)], []) = (&sum.terms[..], &sum.weights[..]) else { return None };
    let (from, to) = match [p.checked_mul(sign * a.scale())?, q.checked_mul(sign * b.scale())?] {
        [1, -1] => (a.index(), b.index()),
        [-1, 1] => (b.index(), a.index()),
        _ => return None,
    };
    let step = i64::try_from(sum.value(|_| 0)).ok().filter(|it| it.unsigned_abs() < MOST_VALUE)?;
    (from > 0 && to > 0).then_some(Step { from, to, step: sign * step + i64::from(strictness) })
}

impl<'a> Implications<'a> {
    pub fn new(formula: &Formula, domains: &'a [Domain], budget: &Budget) -> Result<Self> {
        let mut it = Self { domains, literals: HashMap::default(), steps: HashMap::default() };
        budget.tick(60 * formula.statements.len())?;
        for statement in &formula.statements {
            match (&statement.rule, it.canonical(statement.guard)) {
                (Rule::Clause(literals), Literal::TRUE) if literals.len() == 2 => {
                    let [a, b] = [0, 1].map(|at| it.canonical(literals[at]));
                    [(a, b), (b, a)]
                        .into_iter()
                        .for_each(|(a, b)| it.literals.entry(!a).or_default().push(b));
                }
                (Rule::Linear(sum, relation), guard) if guard != Literal::TRUE => {
                    step(sum, *relation).inspect(|&step| it.steps.entry(guard).or_default().push(step));
                }
                _ => {}
            }
        }
        Ok(it)
    }

    fn canonical(&self, literal: Literal) -> Literal {
        literal.canonical(&self.domains[literal.var().index()])
    }

    fn closure(&self, literal: Literal) -> Vec<Literal> {
        let (mut implied, mut done) = (vec![self.canonical(literal)], 0);
        while let Some(known) = implied.get(done).filter(|_| implied.len() < MOST_IMPLIED) {
            implied.extend(self.literals.get(known).into_iter().flatten().take(MOST_IMPLIED));
            done += 1;
        }
        implied
    }

    /// The bounds that an arc puts on a variable, with the others at theirs.
    fn implied_bounds(&self, arc: Literal, var: usize) -> (i64, i64) {
        let (mut low, mut high) = (i64::MIN, i64::MAX);
        for literal in self.closure(arc) {
            if literal.var() == Var::at(var) {
                (low, high) = (low.max(literal.values().bounds().0), high.min(literal.values().bounds().1));
            }
            for &Step { from, to, step } in self.steps.get(&literal).into_iter().flatten() {
                let (least, most) = (self.domains[from].bounds().0, self.domains[to].bounds().1);
                low =
                    if to == var && least.unsigned_abs() < MOST_VALUE { low.max(least + step) } else { low };
                high = if from == var && most.unsigned_abs() < MOST_VALUE {
                    high.min(most - step)
                } else {
                    high
                };
            }
        }
        (low, high)
    }

    /// For a circuit with these literals for its arcs. A depot has no dimension, as each route passes it with values of its own.
    pub fn dimensions(
        &self,
        arcs: &[Vec<Literal>],
        depot: Option<usize>,
        budget: &Budget,
    ) -> Result<Vec<Dimension>> {
        let (nodes, mut families, mut found) =
            (arcs.len(), UnionFind::<usize>::new(self.domains.len()), Vec::new());
        let pairs = || (0..nodes * nodes).map(|arc| (arc / nodes, arc % nodes));
        let possible =
            Vec::from_iter(pairs().filter(|&(from, to)| self.canonical(arcs[from][to]) != Literal::FALSE));
        budget.tick(20 * nodes * nodes + 300 * possible.len())?;
        for &(from, to) in
            possible.iter().filter(|it| !self.steps.is_empty() && depot != Some(it.0) && depot != Some(it.1))
        {
            for &step in self.closure(arcs[from][to]).iter().filter_map(|it| self.steps.get(it)).flatten() {
                families.union(step.from, step.to);
                found.push(([from, to], step));
            }
        }
        let mut by_family = BTreeMap::<usize, Vec<_>>::new();
        found.into_iter().for_each(|it| by_family.entry(families.find_mut(it.1.to)).or_default().push(it));
        let large = by_family.into_values().filter(|steps| steps.len() >= nodes / 2).take(MOST_DIMENSIONS);
        Ok(large.map(|steps| self.dimension(&steps, (arcs, depot), &possible)).collect())
    }

    fn dimension(
        &self,
        found: &[([usize; 2], Step)],
        (arcs, depot): (&[Vec<Literal>], Option<usize>),
        possible: &[(usize, usize)],
    ) -> Dimension {
        let (nodes, mut vars) = (arcs.len(), vec![0; arcs.len()]);
        found.iter().for_each(|&([from, to], step)| (vars[from], vars[to]) = (step.from, step.to));
        let is_small = |&(low, high): &(i64, i64)| low.unsigned_abs().max(high.unsigned_abs()) < MOST_VALUE;
        let window = |&var: &usize| Some(self.domains[var].bounds()).filter(|it| var > 0 && is_small(it));
        let (mut windows, mut steps) = (Vec::from_iter(vars.iter().map(window)), vec![None; nodes * nodes]);
        for &([from, to], step) in
            found.iter().filter(|(ends, it)| ends.map(|end| vars[end]) == [it.from, it.to])
        {
            steps[from * nodes + to] = steps[from * nodes + to].max(Some(step.step));
        }
        // Each node is entered by some arc, so it has at least the least that any of them implies.
        let mut entries = vec![i64::MAX; nodes];
        for &(from, to) in possible.iter().filter(|it| windows[it.1].is_some()) {
            entries[to] = entries[to].min(self.implied_bounds(arcs[from][to], vars[to]).0);
        }
        let ends = |(node, window): (usize, &Option<(i64, i64)>)| {
            let (depot, (low, high)) = depot.zip(*window)?;
            let (first, last) = (
                self.implied_bounds(arcs[depot][node], vars[node]).0,
                self.implied_bounds(arcs[node][depot], vars[node]).1,
            );
            Some((first.clamp(low, high + 1), last.clamp(low - 1, high)))
        };
        let ends = windows.iter().enumerate().map(|it| ends(it).unwrap_or_default()).collect();
        for (window, entry) in windows.iter_mut().zip(entries) {
            *window = window.map(|(low, high)| (entry.clamp(low, high), high));
        }
        let mut demands = Vec::from_iter(windows.iter().map(|window| window.map(|_| MOST_VALUE as i64)));
        for &(from, to) in possible.iter().filter(|it| windows[it.0].is_some()) {
            demands[to] = demands[to].min(steps[from * nodes + to].filter(|&step| step >= 0));
        }
        demands.iter_mut().for_each(|demand| *demand = demand.map(|it| it % MOST_VALUE as i64));
        Dimension { windows, steps, demands, ends }
    }
}
