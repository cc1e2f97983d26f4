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
pub(super) struct Implications<'a> {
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

    /// For a circuit with these literals for its arcs.
    pub fn dimensions(&self, arcs: &[Vec<Literal>], budget: &Budget) -> Result<Vec<Dimension>> {
        let (nodes, mut families, mut found) =
            (arcs.len(), UnionFind::<usize>::new(self.domains.len()), Vec::new());
        let pairs = || (0..nodes * nodes).map(|arc| (arc / nodes, arc % nodes));
        let possible =
            Vec::from_iter(pairs().filter(|&(from, to)| self.canonical(arcs[from][to]) != Literal::FALSE));
        budget.tick(20 * nodes * nodes + 300 * possible.len())?;
        for &(from, to) in possible.iter().filter(|_| !self.steps.is_empty()) {
            for &step in self.closure(arcs[from][to]).iter().filter_map(|it| self.steps.get(it)).flatten() {
                families.union(step.from, step.to);
                found.push(([from, to], step));
            }
        }
        let mut by_family = BTreeMap::<usize, Vec<_>>::new();
        found.into_iter().for_each(|it| by_family.entry(families.find_mut(it.1.to)).or_default().push(it));
        let large = by_family.into_values().filter(|steps| steps.len() >= nodes / 2).take(MOST_DIMENSIONS);
        Ok(large.map(|steps| self.dimension(&steps, arcs, &possible)).collect())
    }

    fn dimension(
        &self,
        found: &[([usize; 2], Step)],
        arcs: &[Vec<Literal>],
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
        for &(from, to) in possible {
            let on_own = self.closure(arcs[from][to]).into_iter().filter(|it| it.var() == Var::at(vars[to]));
            let stated = on_own.filter_map(Literal::as_bound).filter(|it| it.1).map(|it| it.0).max();
            let carried = windows[from].zip(steps[from * nodes + to]).map(|(window, step)| window.0 + step);
            entries[to] = entries[to].min(stated.max(carried).unwrap_or(i64::MIN));
        }
        for (window, entry) in windows.iter_mut().zip(entries) {
            *window = window.map(|(low, high)| (entry.clamp(low, high), high));
        }
        let mut demands = Vec::from_iter(windows.iter().map(|window| window.map(|_| MOST_VALUE as i64)));
        for &(from, to) in possible.iter().filter(|it| windows[it.0].is_some()) {
            demands[to] = demands[to].min(steps[from * nodes + to].filter(|&step| step >= 0));
        }
        demands.iter_mut().for_each(|demand| *demand = demand.map(|it| it % MOST_VALUE as i64));
        Dimension { windows, steps, demands }
    }
}
