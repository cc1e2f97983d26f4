//! Traces runs back through the forward pass: by rank for the Viterbi algorithm, or at random for samples from the
//! posterior (forward filtering, backward sampling: Carter and Kohn, 1994).

use std::cell::RefCell;

use petgraph::Direction::{Incoming, Outgoing};

use super::filter::{Filter, Visit, forward};
use super::model::Hmm;
use super::semirings::Emitting;
use super::transitions::Transitions;
use crate::answer::outcome::Assignment;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::random::Random;
use crate::sweep::checkpoint::Checkpoints;
use crate::sweep::graph::{Digraph, Joint, Layered, Weight};
use crate::sweep::layer::{find, sorted};
use crate::sweep::pass::Sweep;
use crate::sweep::real::{Real, Scaled};
use crate::sweep::semiring::Semiring;
use crate::sweep::trellis::{MOST_MOVES, Picker, Rank, Trajectory, Trellis, too_long};

/// Runs drawn independently, by their probability given everything seen.
pub(super) fn sample(hmm: &mut dyn Hmm, (n, seed): (u64, u64), budget: &Budget) -> Result<Vec<Assignment>> {
    let spells_moves = hmm.spells_moves();
    let (graph, random) = (&mut Transitions::new(hmm), &RefCell::new(Random::new(seed)));
    let Some(forward) = forward(graph, (Real, None), budget)? else { return Ok(Vec::new()) };
    budget.reserve(n as usize * size_of::<Trail<ByChance>>())?;
    let trails = backtrace(forward.pass, (0..n).map(|_| ByChance(random)), spells_moves)?;
    trails.into_iter().map(|trail| hmm.solution(&trail.at_looks, trail.path, budget)).collect()
}

/// A picker that can go back through a look, by taking its emission out of the value that it follows.
pub(super) trait Unweighs<F> {
    fn unweigh(&mut self, factor: F);
}

impl Unweighs<i128> for Rank {
    fn unweigh(&mut self, cost: i128) {
        self.value -= cost;
    }
}

struct ByChance<'r>(&'r RefCell<Random>);

impl Unweighs<Scaled> for ByChance<'_> {
    fn unweigh(&mut self, _: Scaled) {}
}

impl<G: Digraph> Picker<G, Real> for ByChance<'_> {
    fn pick(&mut self, _: Real, branches: &[(&Scaled, Weight)], _: &Budget) -> Result<usize> {
        let weights = branches.iter().map(|&(value, weight)| Real.extended(value, weight));
        let (total, mut left) =
            (weights.clone().fold(Scaled::ZERO, Scaled::plus), self.0.borrow_mut().fraction());
        let mut chosen = 0;
        for (branch, share) in weights.map(|it| it.over(total)).enumerate().filter(|it| it.1 > 0.0) {
            (chosen, left) = (branch, left - share);
            if left < 0.0 {
                break;
            }
        }
        Ok(chosen)
    }
}

/// A run, from its end back to the stage that has been reached.
pub(super) struct Trail<P> {
    picker: P,
    node: u32,
    pub at_looks: Vec<u32>,
    pub path: Trajectory,
}

/// Traces back a run for each picker, all in one walk over the stages.
pub(super) fn backtrace<S: Emitting, P>(
    pass: Checkpoints<Filter<S>>,
    pickers: impl Iterator<Item = P>,
    is_spelt: bool,
) -> Result<Vec<Trail<P>>>
where
    P: Unweighs<S::Factor> + for<'h> Picker<Transitions<'h>, S>,
{
    let trail = |picker| Trail { picker, node: 0, at_looks: Vec::new(), path: Trajectory::default() };
    let Sweep { ref graph, semiring, budget, .. } = pass.recursion.sweep;
    let (mut trails, last) = (Vec::from_iter(pickers.map(trail)), graph.hmm.steps() + 1);
    let mut stage = Stage { semiring, is_spelt, budget, values: Vec::new(), places: Vec::new() };
    pass.rewind(budget, |filter, number, visits, _| {
        let graph = &mut *filter.sweep.graph;
        stage.enter(visits, graph.nodes());
        if number == last {
            trails.iter_mut().try_for_each(|trail| stage.end(trail))?;
        } else {
            stage.step_back(graph, number, &mut trails)?;
        }
        for trail in &mut trails {
            trail.picker.unweigh(visits[stage.places[trail.node as usize] as usize].fit);
            trail.at_looks.extend((1..last).contains(&number).then_some(trail.node));
            if trail.path.labels.len() as u64 > MOST_MOVES {
                return Err(too_long());
            }
        }
        budget.tick(visits.len() + 10 * trails.len())
    })?;
    for Trail { at_looks, path, .. } in &mut trails {
        [at_looks, &mut path.nodes, &mut path.labels].into_iter().for_each(|it| it.reverse());
        path.lengths.reverse();
    }
    Ok(trails)
}

/// The stage that the runs are traced back to.
struct Stage<'b, S: Emitting> {
    semiring: S,
    is_spelt: bool,
    budget: &'b Budget,
    values: Vec<(u32, S::Value)>,
    /// Where each node was last put. The entry there tells whether that still holds.
    places: Vec<u32>,
}

impl<S: Emitting> Stage<'_, S> {
    fn enter(&mut self, visits: &[Visit<S>], nodes: usize) {
        self.places.resize(nodes, 0);
        self.values.clear();
        self.values.extend(visits.iter().map(|visit| (visit.node, visit.updated())));
        (0..).zip(visits).for_each(|(place, visit)| self.places[visit.node as usize] = place);
    }

    #[inline]
    fn value(&self, node: u32) -> Option<&S::Value> {
        self.values.get(*self.places.get(node as usize)? as usize).filter(|it| it.0 == node).map(|it| &it.1)
    }

    fn end<P: for<'h> Picker<Transitions<'h>, S>>(&self, trail: &mut Trail<P>) -> Result<()> {
        let ends = self.values.iter().map(|(node, value)| (*node, (value, Weight::NEUTRAL))).collect();
        trail.node = trail.picker.choose(self.semiring, ends, self.budget)?;
        trail.path.nodes.push(trail.node);
        Ok(())
    }

    #[inline]
    fn step_back<P>(&self, graph: &mut Transitions, joint: usize, trails: &mut [Trail<P>]) -> Result<()>
    where
        P: Unweighs<S::Factor> + for<'h> Picker<Transitions<'h>, S>,
    {
        let (gaps, &Self { semiring, budget, .. }) = (graph.hmm.gaps(joint), self);
        let crossing = graph.joint(joint);
        let is_one_move = matches!(crossing, Joint::Arc);
        if !is_one_move && !crossing.is_none() {
            let size = gaps.iter().map(|gap| u128::from(gap.max)).sum::<u128>() * self.values.len() as u128;
            let is_shared = trails.len() > 1 && size <= u128::from(budget.params().hmm_shared_trellis);
            return match self.is_spelt || is_shared || S::as_factor(&semiring.one()).is_none() {
                true => self.walk_back(graph, joint, trails),
                false => trails.iter_mut().try_for_each(|trail| self.bridge(graph, joint, trail)),
            };
        }
        for trail in trails {
            trail.path.lengths.extend(gaps.first().filter(|_| self.is_spelt).map(|gap| gap.min));
            if is_one_move {
                let back = ((joint, Incoming), trail.node);
                let link =
                    trail.picker.link_to((&mut *graph, semiring), back, |node| self.value(node), budget)?;
                trail.node = link.node;
                if self.is_spelt {
                    trail.path.nodes.push(link.node);
                    trail.path.labels.push(link.label);
                }
            }
        }
        Ok(())
    }

    /// Goes back through a gap move by move.
    fn walk_back<P>(&self, graph: &mut Transitions, joint: usize, trails: &mut [Trail<P>]) -> Result<()>
    where
        P: for<'h> Picker<Transitions<'h>, S>,
    {
        let mut sweep = Sweep::new(graph, self.semiring, self.budget).recording(Some(Trellis::essential()));
        sweep.across((joint, Outgoing), self.values.clone())?;
        let trellis = sweep.trellis.ok_or_else(too_long)?;
        for Trail { picker, node, path, .. } in trails {
            let part = trellis.trace_from((&mut *graph, self.semiring), *node, picker, self.budget)?;
            *node = part.nodes[0];
            if self.is_spelt {
                path.nodes.extend(part.nodes.iter().rev().skip(1));
                path.labels.extend(part.labels.iter().rev());
                path.lengths.extend(part.lengths.iter().rev());
            }
        }
        Ok(())
    }

    /// Goes back through a gap of any length at once, by what each state before it is worth to the one after.
    fn bridge<P>(&self, graph: &mut Transitions, joint: usize, trail: &mut Trail<P>) -> Result<()>
    where
        P: Unweighs<S::Factor> + for<'h> Picker<Transitions<'h>, S>,
    {
        let &Self { semiring, budget, .. } = self;
        let alone = vec![(trail.node, semiring.one())];
        let worth = sorted(Sweep::new(graph, semiring, budget).across((joint, Incoming), alone)?);
        let mut ways = Vec::new();
        for (node, value) in &self.values {
            if let Some(rest) = find(&worth, *node) {
                ways.push(((*node, S::as_factor(rest)), semiring.times(value, rest, budget)?));
            }
        }
        let options = ways.iter().map(|(way, value)| (*way, (value, Weight::NEUTRAL))).collect();
        let (node, rest) = trail.picker.choose(semiring, options, budget)?;
        rest.into_iter().for_each(|rest| trail.picker.unweigh(rest));
        trail.node = node;
        Ok(())
    }
}
