//! Tries a space's promises on a part of it. A breach rests on runs that were found, so none is false.

use std::collections::{HashMap, VecDeque};

use petgraph::Direction::Incoming;

use super::definition::Successors;
use super::explorer::Explorer;
use super::guides::{Guides, Promise};
use super::search::{NO_RUN, Objective, Planner};
use crate::answer::event::Context;
use crate::answer::tactics::{Strategy, Tactics};
use crate::base::Decimal;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::text::shortened;
use crate::sweep::semiring::Tropical;

/// Below the value of every run.
const UNKNOWN: i128 = -(1 << 120);

/// A promise that is false, or a bound that has no value in some state.
pub(super) struct Breach {
    pub error: Error,
    pub is_false: bool,
}

/// The explored part of a space.
struct Explored<'s, 'a> {
    explorer: &'s mut Explorer<'a>,
    objective: Objective,
    /// For each state, the value of ending there, and the least value of a run from it that was found.
    endings: Vec<i128>,
    found: Vec<i128>,
    /// So many states, the first, lie on a whole run. They are tried whatever work that takes.
    on_runs: usize,
    budget: &'s Budget,
}

/// Spends about `work` on each of finding a run, exploring around it, and each kind of promise. `solved` has the
/// states of the run that solving found, if any: so little work may find no run at all in a large space.
pub(super) fn broken_promises(
    explorer: &mut Explorer,
    (order, solved): (Tropical, &[u64]),
    work: u64,
    budget: &Budget,
) -> Vec<Breach> {
    let (objective, ration) = (Objective::new(&*explorer.space, order, explorer.space.guides()), || {
        budget.for_extras().capped(work)
    });
    // A false bound may hide every run, and it is the runs that show it to be false.
    let unguided = Objective::new(&*explorer.space, order, Guides::default());
    let path = [&objective, &unguided]
        .into_iter()
        .map(|objective| some_run(explorer, objective, &ration()))
        .find(|path| !path.is_empty());
    let (endings, found, on_runs) = Default::default();
    let mut explored = Explored { explorer, objective, endings, found, on_runs, budget };
    // Each step ends at its limit, or at a fault that solving will report. What it has found by then stands.
    let _ = explored.explore(&[&path.unwrap_or_default(), solved].concat(), &ration());
    if explored.evaluate().is_err() {
        return Vec::new();
    }
    let bounds = (0..explored.objective.guides.bounds).map(Promise::Bound);
    let mut try_out = |promise| {
        let message = match promise {
            Promise::Bound(index) => explored.false_bound(index, &ration()),
            Promise::Dominance => explored.false_dominance(&ration()),
            Promise::Forced => explored.false_force(&ration()),
        };
        let (message, is_false) = match message {
            Err(fault) if !fault.is_limit() => {
                (format!("this bound has no value: {}", fault.message()), false)
            }
            message => (message.ok()??, true),
        };
        let error =
            Error::new(message).help("a false promise can hide the best run; correct it, or leave it out");
        Some(Breach { error: explored.explorer.space.commentary().blame(promise, error), is_false })
    };
    bounds.chain([Promise::Dominance, Promise::Forced]).filter_map(&mut try_out).collect()
}

fn some_run(explorer: &mut Explorer, objective: &Objective, budget: &Budget) -> Vec<u64> {
    let cx = &Context {
        tactics: Tactics { strategy: Strategy::Beam, ..Tactics::default() },
        ..Context::quiet(budget)
    };
    let mut planner = Planner::new(explorer, objective.clone(), false, cx);
    let _ = planner.run();
    std::mem::take(&mut planner.board().path)
}

impl Explored<'_, '_> {
    /// Explores from each state of some runs, the last first, since near the end all runs can be known.
    fn explore(&mut self, path: &[u64], budget: &Budget) -> Result<()> {
        let explorer = &mut *self.explorer;
        let on_path = path.chunks_exact(self.objective.words).rev();
        let on_path = on_path.map(|state| explorer.states.intern(state, self.budget));
        let on_path = on_path.collect::<Result<Vec<_>>>()?;
        self.on_runs = explorer.states.len();
        on_path.iter().try_for_each(|&node| explorer.expand(node, self.budget))?;
        let mut is_queued = Vec::new();
        let mut spread = |explorer: &mut Explorer, seeds: &[u32], budget: &Budget| {
            let mut queue = VecDeque::from_iter(seeds.iter().copied());
            while let Some(node) = queue.pop_front() {
                explorer.expand(node, budget)?;
                is_queued.resize(explorer.states.len(), false);
                let targets =
                    explorer.edges(node).unwrap_or_default().iter().map(|edge| edge.target().index());
                queue.extend(
                    targets.filter(|&to| !std::mem::replace(&mut is_queued[to], true)).map(|to| to as u32),
                );
            }
            Result::<()>::Ok(())
        };
        let half = &budget.for_extras();
        let _ = on_path.iter().try_for_each(|&node| spread(explorer, &[node], half));
        let starts = explorer.starts(budget)?;
        spread(explorer, &starts, budget)
    }

    fn evaluate(&mut self) -> Result<()> {
        for node in 0..self.explorer.states.len() as u32 {
            let ending = self.objective.ending(
                &mut *self.explorer.space,
                self.explorer.states.get(node),
                self.budget,
            )?;
            self.endings.push(ending.unwrap_or(NO_RUN));
        }
        self.found = self.relax(self.endings.clone(), |_, _| true)?;
        Ok(())
    }

    /// The least value of a run from each state, given what ending in each is worth, by the allowed moves.
    fn relax(&self, mut values: Vec<i128>, is_allowed: impl Fn(u32, u32) -> bool) -> Result<Vec<i128>> {
        // An improving cycle would never end this.
        let budget = self.budget.for_extras().capped(100 * (1 + self.explorer.all_edges().len() as u64));
        let mut queue = VecDeque::from_iter((0..values.len()).filter(|&node| values[node] != NO_RUN));
        let mut is_queued = Vec::from_iter(values.iter().map(|&value| value != NO_RUN));
        while let Some(to) = queue.pop_front() {
            is_queued[to] = false;
            for link in
                self.explorer.links(to as u32, Incoming).filter(|link| is_allowed(link.node, to as u32))
            {
                budget.tick(1)?;
                let step =
                    if values[to] == UNKNOWN { 0 } else { self.objective.order.value(link.weight.cost) };
                let from = link.node as usize;
                if values[to] + step < values[from] {
                    values[from] = values[to] + step;
                    queue.extend((!std::mem::replace(&mut is_queued[from], true)).then_some(from));
                }
            }
        }
        Ok(values)
    }

    /// A value that no run from each state can beat by the allowed moves, whatever lies beyond the part.
    fn proved(&self, is_allowed: impl Fn(u32, u32) -> bool) -> Result<Vec<i128>> {
        let beyond = if self.objective.may_improve() {
            UNKNOWN
        } else {
            self.objective.order.least(self.explorer.space.scoring().end_costs)
        };
        let values =
            (0..).zip(&self.endings).map(|(node, &end)| self.explorer.edges(node).map_or(beyond, |_| end));
        self.relax(values.collect(), is_allowed)
    }

    fn name(&self, node: usize) -> String {
        format!("`{}`", shortened(&self.explorer.name(node as u32)))
    }

    fn cost(&self, value: i128) -> String {
        let (cost, places) = (self.objective.order.value(1) * value, self.explorer.space.scoring().places);
        i64::try_from(cost).map_or_else(|_| cost.to_string(), |units| Decimal { units, places }.to_string())
    }

    /// What is proved of some runs, after `no run`.
    fn limit(&self, value: i128) -> String {
        match self.objective.order.minimises() {
            _ if value == NO_RUN => "reaches the goal".into(),
            true => format!("costs less than {}", self.cost(value)),
            false => format!("costs more than {}", self.cost(value)),
        }
    }

    fn false_bound(&mut self, index: usize, budget: &Budget) -> Result<Option<String>> {
        for node in (0..self.found.len()).filter(|&node| self.found[node] != NO_RUN) {
            let budget = if node < self.on_runs { self.budget } else { budget };
            match self.explorer.space.bound(index, self.explorer.states.get(node as u32), budget) {
                Ok(bound) if self.objective.order.value(bound) > self.found[node] => {
                    let (state, cost) = (self.name(node), self.cost(self.found[node]));
                    let bound = self.cost(self.objective.order.value(bound));
                    return Ok(Some(format!(
                        "this bound is false: in {state} it is {bound}, but a run from there costs {cost}"
                    )));
                }
                Err(error) if error.is_limit() || self.endings[node] == NO_RUN => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }

    fn false_dominance(&mut self, budget: &Budget) -> Result<Option<String>> {
        let (guides, states) = (&self.objective.guides, &self.explorer.states);
        if guides.resources.is_empty() {
            return Ok(None);
        }
        let (mask, proved) = (guides.key_mask(self.objective.words), self.proved(|_, _| true)?);
        let key = |node: usize| {
            Vec::from_iter(states.get(node as u32).iter().zip(&mask).map(|(word, mask)| word & mask))
        };
        let prefers =
            |a: usize, b: usize| a != b && guides.prefers(states.get(a as u32), states.get(b as u32));
        let mut rivals = HashMap::<_, Vec<usize>>::new();
        for node in 0..proved.len() {
            let earlier = rivals.entry(key(node)).or_default();
            let pairs = earlier
                .iter()
                .rev()
                .take(budget.params().trial_rivals)
                .flat_map(|&other| [(node, other), (other, node)]);
            if let Some((a, b)) = pairs.into_iter().find(|&(a, b)| proved[a] > self.found[b] && prefers(a, b))
            {
                let (cost, limit, [a, b]) =
                    (self.cost(self.found[b]), self.limit(proved[a]), [a, b].map(|it| self.name(it)));
                return Ok(Some(format!(
                    "this preference is false: {a} replaces {b}, from which a run costs {cost}, but no run from the former {limit}"
                )));
            }
            earlier.push(node);
        }
        // A state that must wait, say, is as good as a later one only by becoming that one.
        for node in (0..proved.len()).filter(|&node| self.found[node] != NO_RUN) {
            let replaced = |to: usize| prefers(node, to) && key(node) == key(to);
            let edges = self.explorer.edges(node as u32).unwrap_or_default().iter();
            let mut steps =
                edges.map(|edge| (edge.target().index(), self.objective.order.value(edge.weight)));
            let is_needed =
                |&(to, step): &(usize, i128)| step == 0 && self.found[to] == self.found[node] && replaced(to);
            let Some((to, _)) = steps.find(is_needed) else { continue };
            budget.tick(4 * self.explorer.all_edges().len())?;
            if self.proved(|from, next| from as usize != node || !replaced(next as usize))?[node]
                > self.found[node]
            {
                let [from, to] = [node, to].map(|it| self.name(it));
                return Ok(Some(format!(
                    "this preference is false: {from} replaces {to}, which its own best run goes through"
                )));
            }
        }
        Ok(None)
    }

    fn false_force(&mut self, budget: &Budget) -> Result<Option<String>> {
        if !self.objective.guides.has_forced_moves {
            return Ok(None);
        }
        let (mut forced, mut found) = (HashMap::new(), Successors::new(self.objective.words));
        for node in 0..self.found.len() as u32 {
            let Explorer { space, states, .. } = &mut *self.explorer;
            if found.cleared().add_moves(&mut **space, states.get(node), true, budget).is_err() {
                continue;
            }
            let targets =
                Vec::from_iter(found.iter().filter_map(|(state, cost)| Some((states.find(state)?, cost))));
            if self.explorer.edges(node).is_some_and(|edges| targets.len() < edges.len()) {
                forced.insert(node, targets);
            }
        }
        let is_allowed =
            |from, to| forced.get(&from).is_none_or(|targets| targets.iter().any(|it| it.0 == to));
        let (free, obeying) = (self.proved(|_, _| true)?, self.proved(is_allowed)?);
        let after = |values: &[i128], node: u32| {
            let through = |&(to, cost): &(u32, i64)| match values[to as usize] {
                value @ (NO_RUN | UNKNOWN) => value,
                value => value + self.objective.order.value(cost),
            };
            forced[&node].iter().map(through).fold(self.endings[node as usize], i128::min)
        };
        // A move that is wrong whatever follows is the one to show. Otherwise forced moves fail together.
        let first =
            |values| forced.keys().filter(|&&node| after(values, node) > self.found[node as usize]).min();
        Ok(first(&free).or_else(|| first(&obeying)).map(|&node| {
            let (state, cost) = (self.name(node as usize), self.cost(self.found[node as usize]));
            let limit = self.limit(after(&obeying, node));
            format!("a forced move is wrong: from {state} a run costs {cost}, but none that makes the forced moves {limit}")
        }))
    }
}
