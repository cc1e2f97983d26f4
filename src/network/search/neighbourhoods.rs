//! The ways to choose which variables a large neighbourhood frees.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::base::Random;
use crate::network::kernel::View;
use crate::network::lower::Map;
use crate::network::model::Formula;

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
    /// First those in which the incumbent differs from the relaxation's optimum (RINS).
    Disputed,
}

/// The constraint graph, by the kernel's indexes.
pub(super) struct Graph {
    scopes: Vec<Vec<u32>>,
    uses: Vec<Vec<u32>>,
    pub size: usize,
}

impl Graph {
    pub fn new(formula: &Formula, map: &Map, variables: usize, cost: View) -> Self {
        let mut graph = Self { scopes: Vec::new(), uses: vec![Vec::new(); variables], size: 0 };
        for statement in &formula.statements {
            let mut scope = Vec::new();
            statement.each_index(|index| scope.push(map.view(crate::network::Var::at(index)).index() as u32));
            scope.sort_unstable();
            scope.dedup();
            scope.retain(|&it| it > 0);
            graph.size += 4 + scope.len();
            if (2..=MOST_TIED).contains(&scope.len()) && !scope.contains(&(cost.index() as u32)) {
                scope.iter().for_each(|&var| graph.uses[var as usize].push(graph.scopes.len() as u32));
                graph.scopes.push(scope);
            }
        }
        graph
    }

    /// For each variable, when a random walk outward from one of `vars` meets it. The walk ends once it has met so many
    /// of them. Also returns the work done.
    fn order(&self, vars: &[View], wanted: usize, random: &mut Random) -> (Vec<u32>, usize) {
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
}

/// The variables with their bases' values in the incumbent, so that the first so many are the ones to free. Also returns
/// the work done.
pub(super) fn order(
    kind: Kind,
    (vars, best): (&[View], &[i64]),
    freed: usize,
    (graph, is_disputed): (&Graph, &dyn Fn(View) -> bool),
    random: &mut Random,
) -> (Vec<(View, i64)>, usize) {
    let mut all = Vec::from_iter(vars.iter().map(|&var| (var, best.get(var.index()).copied().unwrap_or(0))));
    let (turn, mut work) = (random.below(vars.len()), 1000 + 50 * vars.len());
    if kind != Kind::Stretch {
        random.shuffle(&mut all);
    }
    match kind {
        Kind::Scattered => {}
        Kind::Stretch => all.rotate_left(turn),
        Kind::Band => {
            all.sort_by_key(|it| it.0.value(it.1));
            all.rotate_left(turn);
        }
        Kind::Values => {
            let labels = FixedState::with_seed(random.below(1 << 30) as u64);
            all.sort_by_cached_key(|it| labels.hash_one(it.0.value(it.1)));
        }
        Kind::Graph => {
            let (times, walking) = graph.order(vars, freed, random);
            all.sort_by_key(|it| times[it.0.index()]);
            work += walking;
        }
        Kind::Disputed => all.sort_by_key(|it| !is_disputed(it.0)),
    }
    (all, work)
}
