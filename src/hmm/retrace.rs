//! Runs, traced back through the forward pass: the likeliest ones, or ones drawn by their probability.

use std::cell::RefCell;

use petgraph::Direction::{Incoming, Outgoing};
use smallvec::SmallVec;

use super::factors::{Chancy, ln_of};
use super::filter::{ForwardPass, Stopover};
use super::markov::{Interlude, Markov};
use super::narrow::FewStates;
use super::source::Hidden;
use crate::answer::chances::{History, StateNames};
use crate::answer::outcome::Assignment;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::random::Random;
use crate::sweep::graph::{Digraph, Link, Weight};
use crate::sweep::layer::{find, sorted};
use crate::sweep::real::{Real, Scaled};
use crate::sweep::semiring::{KBest, Semiring, Tropical};
use crate::sweep::trellis::{MOST_MOVES, Picker, Rank, Trajectory, Trellis, too_long};

/// A gap's moves times its states, up to which its layers are worth keeping for several runs.
const SMALL_TRELLIS: u128 = 1 << 20;

/// The likeliest run, or so many `ranks` of them. With `witness` or ranks, each is spelt out.
pub(super) fn likeliest(
    hidden: &mut impl Hidden,
    (ranks, witness): (Option<usize>, bool),
    budget: &Budget,
) -> Result<Vec<History>> {
    let order = Tropical::LEAST;
    if ranks.is_none()
        && let Some(few) = FewStates::of(hidden, budget)?
        && let Some((ln, at_looks, path)) = few.likeliest(hidden, witness, budget)?
    {
        return Ok(vec![history(hidden, ln, (at_looks, witness.then_some(path)), budget)?]);
    }
    match ranks {
        Some(k) => histories(hidden, (KBest { order, k }, |values| values), true, budget),
        None => histories(hidden, (order, |value| vec![value]), witness, budget),
    }
}

fn histories<H: Hidden, S: Chancy<Factor = i128>>(
    hidden: &mut H,
    (semiring, listed): (S, impl Fn(S::Value) -> Vec<i128>),
    is_spelt: bool,
    budget: &Budget,
) -> Result<Vec<History>>
where
    for<'h> Rank: Picker<Markov<'h, H>, S>,
{
    let mut pass = ForwardPass::new(hidden, semiring, None, budget);
    let Some((total, ln)) = pass.run()? else { return Ok(Vec::new()) };
    let costs = listed(total);
    let rank = |(rank, &value)| Rank { value, ties: rank - costs.partition_point(|&it| it < value) };
    let trails = retrace(pass, costs.iter().enumerate().map(rank), is_spelt && H::SPELLS_MOVES, budget)?;
    let runs = trails.into_iter().map(|trail| (trail.at_looks, is_spelt.then_some(trail.path)));
    runs.zip(&costs).map(|(run, &cost)| history(hidden, ln + ln_of(cost), run, budget)).collect()
}

fn history(
    hidden: &mut impl Hidden,
    log_probability: f64,
    (mut states, path): (Vec<u32>, Option<Trajectory>),
    budget: &Budget,
) -> Result<History> {
    if path.as_ref().is_some_and(|path| path.labels.len() as u64 > MOST_MOVES) {
        return Err(too_long());
    }
    let run = path.map(|path| hidden.solution(&states, path, budget)).transpose()?;
    let names = StateNames::numbering(hidden, &mut states, |state| state, budget)?;
    Ok(History { log_probability, names, states, run })
}

/// Runs drawn independently, by their probability given everything seen.
pub(super) fn sample<H: Hidden>(
    hidden: &mut H,
    (n, seed): (u64, u64),
    budget: &Budget,
) -> Result<Vec<Assignment>> {
    let (mut pass, random) = (ForwardPass::new(hidden, Real, None, budget), &RefCell::new(Random::new(seed)));
    if pass.run()?.is_none() {
        return Ok(Vec::new());
    }
    budget.reserve(n as usize * size_of::<Backtrail<ByChance>>())?;
    let trails = retrace(pass, (0..n).map(|_| ByChance(random)), H::SPELLS_MOVES, budget)?;
    trails.into_iter().map(|trail| hidden.solution(&trail.at_looks, trail.path, budget)).collect()
}

/// A picker that can go back through a look.
trait Unweighs<F> {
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
struct Backtrail<P> {
    picker: P,
    node: u32,
    at_looks: Vec<u32>,
    path: Trajectory,
}

fn retrace<H: Hidden, S: Chancy, P>(
    mut pass: ForwardPass<H, S>,
    pickers: impl Iterator<Item = P>,
    is_spelt: bool,
    budget: &Budget,
) -> Result<Vec<Backtrail<P>>>
where
    P: Unweighs<S::Factor> + for<'h> Picker<Markov<'h, H>, S>,
{
    let trail = |picker| Backtrail { picker, node: 0, at_looks: Vec::new(), path: Trajectory::default() };
    let (mut trails, last) = (Vec::from_iter(pickers.map(trail)), pass.last_stage());
    let mut stage =
        Retracing { semiring: pass.semiring, is_spelt, budget, values: Vec::new(), places: Vec::new() };
    pass.rewind(|markov, stop| {
        stage.enter(&stop, markov.nodes());
        if stop.stage == last {
            trails.iter_mut().try_for_each(|trail| stage.end::<H, P>(trail))?;
        } else {
            stage.step_back(markov, stop.stage, &mut trails)?;
        }
        for trail in &mut trails {
            trail.picker.unweigh(stop.visits[stage.places[trail.node as usize] as usize].fit);
            trail.at_looks.extend((1..last).contains(&stop.stage).then_some(trail.node));
            if trail.path.labels.len() as u64 > MOST_MOVES {
                return Err(too_long());
            }
        }
        budget.tick(stop.visits.len() + 10 * trails.len())
    })?;
    for Backtrail { at_looks, path, .. } in &mut trails {
        [at_looks, &mut path.nodes, &mut path.labels].into_iter().for_each(|it| it.reverse());
        path.lengths.reverse();
    }
    Ok(trails)
}

/// The stage that the runs are traced back to.
struct Retracing<'b, S: Chancy> {
    semiring: S,
    is_spelt: bool,
    budget: &'b Budget,
    values: Vec<(u32, S::Value)>,
    /// Where each node was last put. The entry there tells whether that still holds.
    places: Vec<u32>,
}

impl<S: Chancy> Retracing<'_, S> {
    fn enter(&mut self, stop: &Stopover<S>, nodes: usize) {
        self.places.resize(nodes, 0);
        self.values.clear();
        self.values.extend(stop.visits.iter().map(|visit| (visit.node, visit.value())));
        (0..).zip(stop.visits).for_each(|(place, visit)| self.places[visit.node as usize] = place);
    }

    #[inline]
    fn value(&self, node: u32) -> Option<&S::Value> {
        self.values.get(*self.places.get(node as usize)? as usize).filter(|it| it.0 == node).map(|it| &it.1)
    }

    fn end<H: Hidden, P: for<'h> Picker<Markov<'h, H>, S>>(&self, trail: &mut Backtrail<P>) -> Result<()> {
        let ends = self.values.iter().map(|(node, value)| (*node, (value, Weight::NEUTRAL))).collect();
        trail.node = trail.picker.choose(self.semiring, ends, self.budget)?;
        trail.path.nodes.push(trail.node);
        Ok(())
    }

    #[inline]
    fn step_back<H: Hidden, P>(
        &self,
        markov: &mut Markov<H>,
        joint: usize,
        trails: &mut [Backtrail<P>],
    ) -> Result<()>
    where
        P: Unweighs<S::Factor> + for<'h> Picker<Markov<'h, H>, S>,
    {
        let (gaps, &Self { semiring, budget, .. }) = (markov.hidden.gaps(joint), self);
        let interlude = Interlude::of(&gaps);
        if interlude == Interlude::Longer {
            let size = gaps.iter().map(|gap| u128::from(gap.max)).sum::<u128>() * self.values.len() as u128;
            let is_shared = trails.len() > 1 && size <= SMALL_TRELLIS;
            return match self.is_spelt || is_shared || S::as_factor(&semiring.one()).is_none() {
                true => self.walk_back(markov, joint, trails),
                false => trails.iter_mut().try_for_each(|trail| self.bridge(markov, joint, trail)),
            };
        }
        for trail in trails {
            trail.path.lengths.extend(gaps.first().filter(|_| self.is_spelt).map(|gap| gap.min));
            if interlude == Interlude::OneMove {
                let (mut links, mut branches) = (SmallVec::<[Link; 8]>::new(), SmallVec::<[_; 8]>::new());
                for link in markov.known_arrivals(trail.node) {
                    if let Some(value) = self.value(link.node) {
                        links.push(link);
                        branches.push((value, link.weight));
                    }
                    budget.tick(2)?;
                }
                let link = links[trail.picker.pick(semiring, &branches, budget)?];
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
    fn walk_back<H: Hidden, P>(
        &self,
        markov: &mut Markov<H>,
        joint: usize,
        trails: &mut [Backtrail<P>],
    ) -> Result<()>
    where
        P: for<'h> Picker<Markov<'h, H>, S>,
    {
        let recording = (self.semiring, Some(Trellis::essential()));
        let swept = markov.cross(recording, (joint, Outgoing), self.values.clone(), self.budget)?;
        let trellis = swept.trellis.ok_or_else(too_long)?;
        for Backtrail { picker, node, path, .. } in trails {
            let part = trellis.trace_from((&mut *markov, self.semiring), *node, picker, self.budget)?;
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
    fn bridge<H: Hidden, P>(
        &self,
        markov: &mut Markov<H>,
        joint: usize,
        trail: &mut Backtrail<P>,
    ) -> Result<()>
    where
        P: Unweighs<S::Factor> + for<'h> Picker<Markov<'h, H>, S>,
    {
        let &Self { semiring, budget, .. } = self;
        let alone = vec![(trail.node, semiring.one())];
        let worth = sorted(markov.cross((semiring, None), (joint, Incoming), alone, budget)?.ends);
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
