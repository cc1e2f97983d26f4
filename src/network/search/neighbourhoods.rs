//! Which variables a large neighbourhood frees, and how it holds the others.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::satisfy::Search;
use crate::base::Random;
use crate::network::kernel::{Lit, View};
use crate::network::model::{Formula, Literal, Relation, Rule, Statement, Sum, Var};

/// A constraint on more variables than this ties none of them closely.
const MOST_TIED: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Scattered,
    /// Neighbours in the order of their declaration.
    Stretch,
    /// Those with similar values, such as the tasks of one period.
    Band,
    /// Those with a few values, such as the items of some bins.
    Values,
    /// Those that the constraints lead to from one variable.
    Graph,
    /// Stretches of a circuit.
    Route,
    /// First those in which the incumbent differs from the relaxation's optimum (RINS).
    Disputed,
}

/// What the neighbourhoods know of a problem. Variables are by the kernel's indexes.
pub(super) struct Structure {
    /// Those that the model branches on, or else all that it names.
    pub decisions: Vec<View>,
    /// The successors of the largest circuit.
    pub successors: Vec<View>,
    /// Whether a variable is a time or an amount, whose exact value is of little use to keep.
    pub is_quantity: Vec<bool>,
    /// Whether it is the start of a task on a cumulative resource.
    pub is_unordered_start: Vec<bool>,
    /// The literals under which one quantity precedes another, with those two.
    pub orders: Vec<(Lit, [usize; 2])>,
    /// For a bool that is one of several ways to make a choice: its base's value if it is chosen, and which way it is.
    ways: Vec<Option<(i64, i64)>>,
    /// The constraint graph.
    scopes: Vec<Vec<u32>>,
    uses: Vec<Vec<u32>>,
    pub size: usize,
}

impl Structure {
    pub fn new(search: &Search, formula: &Formula, cost: View) -> Self {
        let (Search { kernel, map, .. }, variables) = (search, search.kernel.domains.vars().len());
        let mut is_met = vec![false; variables];
        let mut is_new = |var: &View| {
            ![0, cost.index()].contains(&var.index()) && !std::mem::replace(&mut is_met[var.index()], true)
        };
        let hinted = search.cdcl.brancher.hints.iter().flat_map(|hint| &hint.vars);
        let mut decisions = Vec::from_iter(hinted.copied().filter(&mut is_new));
        if decisions.is_empty() {
            decisions.extend(search.outputs.iter().copied().filter(is_new));
        }
        let (successors, orders, scopes, size) = Default::default();
        let (is_quantity, is_unordered_start) =
            (kernel.domains.vars().iter().map(|var| var.is_wide()).collect(), vec![false; variables]);
        let mut it = Self {
            decisions,
            successors,
            is_quantity,
            is_unordered_start,
            orders,
            scopes,
            ways: vec![None; variables],
            uses: vec![Vec::new(); variables],
            size,
        };
        for statement in &formula.statements {
            let mut scope = Vec::new();
            statement.each_index(|index| scope.push(map.view(Var::at(index)).index() as u32));
            it.tie(scope, cost);
            it.note_choice(statement, search);
            match &statement.rule {
                Rule::Circuit { next, .. } if next.len() > it.successors.len() => {
                    it.successors = map.views(next)
                }
                Rule::Disjunctive(tasks) | Rule::Setups { tasks, .. } | Rule::Cumulative { tasks, .. } => {
                    for start in tasks.iter().map(|task| map.view(task.start).index()) {
                        it.is_quantity[start] = true;
                        it.is_unordered_start[start] |= matches!(statement.rule, Rule::Cumulative { .. });
                    }
                }
                _ => {}
            }
        }
        for posted in kernel.posted.iter().filter(|it| it.guard != Lit::TRUE) {
            let terms = posted
                .propagator
                .inequality()
                .into_iter()
                .flat_map(|it| &it.terms)
                .map(|term| term.1.var().index());
            if let [a, b] =
                terms.filter(|&var| it.is_quantity[var]).take(3).collect::<smallvec::SmallVec<[_; 3]>>()[..]
            {
                it.orders.push((posted.guard, [a, b]));
            }
        }
        it
    }

    /// Bools of which exactly one is true stand for a variable with a value for each.
    fn note_choice(&mut self, statement: &Statement, Search { kernel, map, .. }: &Search) -> Option<()> {
        let literals = match &statement.rule {
            _ if statement.guard != Literal::TRUE => return None,
            Rule::Count { vars, value, least: 1, most: 1 } => {
                Vec::from_iter(vars.iter().map(|it| it.equals(*value)))
            }
            Rule::Linear(Sum { terms, weights, constant: -1 }, Relation::Equal) => {
                let all =
                    terms.iter().map(|&(factor, var)| (factor, var.equals(1))).chain(weights.iter().copied());
                all.map(|(factor, literal)| (factor == 1).then_some(literal)).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let mut ways = Vec::new();
        for (way, literal) in (0..).zip(literals) {
            let view = map.view(literal.var());
            let (low, high) = kernel.domains.root_bounds(view.base());
            if low < high {
                (high - 1 == low && self.ways[view.index()].is_none()).then_some(())?;
                ways.push((
                    view.index(),
                    (if literal.holds_for(view.value(high)) { high } else { low }, way),
                ));
            }
        }
        (ways.len() > 2).then(|| ways.into_iter().for_each(|(var, way)| self.ways[var] = Some(way)))
    }

    /// Whether a variable is a way that the incumbent has not chosen. The chosen one speaks for it.
    pub fn is_passed_over(&self, var: View, best: &[i64]) -> bool {
        self.ways[var.index()].is_some_and(|(chosen, _)| best.get(var.index()) != Some(&chosen))
    }

    fn tie(&mut self, mut scope: Vec<u32>, cost: View) {
        scope.sort_unstable();
        scope.dedup();
        scope.retain(|&it| it > 0);
        self.size += 4 + scope.len();
        if (2..=MOST_TIED).contains(&scope.len()) && !scope.contains(&(cost.index() as u32)) {
            scope.iter().for_each(|&var| self.uses[var as usize].push(self.scopes.len() as u32));
            self.scopes.push(scope);
        }
    }

    /// For each variable, when a random walk outward from one of `vars` meets it. The walk ends once it has met so many
    /// of them. Also returns the work done.
    fn walk(&self, vars: &[View], wanted: usize, random: &mut Random) -> (Vec<u32>, usize) {
        let (mut times, mut is_wanted) = (vec![u32::MAX; self.uses.len()], vec![false; self.uses.len()]);
        vars.iter().for_each(|var| is_wanted[var.index()] = true);
        let (mut is_open, mut frontier) = (vec![true; self.scopes.len()], Vec::<u32>::new());
        let (mut met, mut work, mut time) = (0, self.uses.len(), 0);
        while met < wanted && time < 4 * self.size as u32 {
            let start = [vars[random.below(vars.len())].index() as u32];
            let scope = match frontier.len() {
                0 => &start[..],
                count => &self.scopes[frontier.swap_remove(random.below(count.min(8 + count / 2))) as usize],
            };
            time += 1;
            for &var in scope {
                if times[var as usize] == u32::MAX {
                    (times[var as usize], met) = (time, met + usize::from(is_wanted[var as usize]));
                    let uses = &self.uses[var as usize];
                    frontier.extend(
                        uses.iter().filter(|&&it| std::mem::replace(&mut is_open[it as usize], false)),
                    );
                    work += 3 * uses.len();
                }
            }
            work += 20 + 3 * scope.len();
        }
        (times, work)
    }

    /// For each variable, its distance along the circuit from the nearest of a few random nodes.
    fn stretches(&self, best: &[i64], random: &mut Random) -> Vec<u32> {
        let (next, mut times) = (&self.successors, vec![u32::MAX; self.uses.len()]);
        for _ in 0..random.range(2..=6) {
            let mut node = random.below(next.len());
            for distance in 0..next.len() as u32 {
                let Some(var) = next.get(node) else { break };
                times[var.index()] = times[var.index()].min(distance);
                node = var.value(best.get(var.index()).copied().unwrap_or(0)) as usize;
            }
        }
        times
    }

    /// The variables with their bases' values in the incumbent, so that the first so many are the ones to free. Also
    /// returns the work done.
    pub fn order(
        &self,
        kind: Kind,
        (vars, best): (&[View], &[i64]),
        freed: usize,
        is_disputed: &dyn Fn(View) -> bool,
        random: &mut Random,
    ) -> (Vec<(View, i64)>, usize) {
        let mut all =
            Vec::from_iter(vars.iter().map(|&var| (var, best.get(var.index()).copied().unwrap_or(0))));
        let (turn, mut work) = (random.below(vars.len()), 1000 + 50 * vars.len());
        if kind != Kind::Stretch {
            random.shuffle(&mut all);
        }
        let value = |&(var, base): &(View, i64)| self.ways[var.index()].map_or(var.value(base), |it| it.1);
        match kind {
            Kind::Scattered => {}
            Kind::Stretch => all.rotate_left(turn),
            Kind::Band => {
                all.sort_by_key(value);
                all.rotate_left(turn);
            }
            Kind::Values => {
                let labels = FixedState::with_seed(random.below(1 << 30) as u64);
                all.sort_by_cached_key(|it| labels.hash_one(value(it)));
            }
            Kind::Graph | Kind::Route => {
                let (times, walking) = match kind {
                    Kind::Graph => self.walk(vars, freed, random),
                    _ => (self.stretches(best, random), self.uses.len()),
                };
                all.sort_by_key(|it| times[it.0.index()]);
                work += walking;
            }
            Kind::Disputed => all.sort_by_key(|it| !is_disputed(it.0)),
        }
        (all, work)
    }
}
