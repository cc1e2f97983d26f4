//! The forward pass, and its layers again from the last to the first.
//!
//! *Stage* 0 weighs the start states, the next ones the looks, and the last the goal. Only a stretch of stages
//! is kept. Each of the others is made again from its first layer, so memory grows with the root of their number.

use petgraph::Direction::Outgoing;

use super::factors::{Chancy, Compensated, LEAST_FIT, highest, ln_sum};
use super::markov::{Interlude, Markov};
use super::source::Hidden;
use super::steady::SteadyMoves;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::sweep::graph::Digraph;
use crate::sweep::layer::{Accumulator, Layer};

/// A stretch has room for so many states, which stay in the cache, or for as many as all first layers have.
const ROOM: usize = 1 << 14;
/// How many stages pass between two tries at the fast path.
const PATIENCE: usize = 32;
/// Ghosts are given up where they outnumber both this and the other states.
const FEW_GHOSTS: usize = 1 << 12;

/// A state that has come up at a stage.
pub(super) struct Presence<S: Chancy> {
    pub node: u32,
    pub arrived: S::Value,
    pub fit: S::Factor,
}

impl<S: Chancy> Presence<S> {
    #[inline]
    pub fn value(&self) -> S::Value {
        let mut value = self.arrived.clone();
        S::weigh(&mut value, self.fit);
        value
    }
}

pub(super) struct Stopover<'v, S: Chancy> {
    pub stage: usize,
    pub visits: &'v [Presence<S>],
    /// The logarithm of the best fit, by which all have been divided. `None` if the stage saw nothing.
    pub top: Option<f64>,
}

pub(super) struct ForwardPass<'h, 'b, H, S: Chancy> {
    pub markov: Markov<'h, H>,
    pub semiring: S,
    budget: &'b Budget,
    /// If a state that one look rules out is carried on, its value. It shows what the other looks expected.
    ghost: Option<S::Value>,
    starts: Vec<(u32, f64)>,
    /// The last stage at which ghosts were given up, or 0.
    pub gave_up_at: usize,
    /// The stage at which each stretch begins, and the layer before it.
    stretches: Vec<(usize, Layer<S::Value>)>,
    visits: Vec<Presence<S>>,
    /// For each stage of the stretch, where its visits begin and its best fit.
    stops: Vec<(usize, Option<f64>)>,
    sums: Accumulator<S>,
    steady: SteadyMoves,
    spare: Layer<S::Value>,
    nodes: Vec<u32>,
    fits: Vec<f64>,
}

impl<'h, 'b, H: Hidden, S: Chancy> ForwardPass<'h, 'b, H, S> {
    pub fn new(hidden: &'h mut H, semiring: S, ghost: Option<S::Value>, budget: &'b Budget) -> Self {
        let (starts, stretches, visits, stops, steady, spare, nodes, fits) = Default::default();
        let (markov, sums) = (Markov::new(hidden), Accumulator::new(semiring));
        Self {
            markov,
            semiring,
            budget,
            ghost,
            gave_up_at: 0,
            starts,
            stretches,
            visits,
            stops,
            sums,
            steady,
            spare,
            nodes,
            fits,
        }
    }

    pub fn last_stage(&self) -> usize {
        self.markov.hidden.steps() + 1
    }

    /// The value of all runs together, and the logarithm of what it is to be multiplied by. `None` without runs.
    pub fn run(&mut self) -> Result<Option<(S::Value, f64)>> {
        self.markov.hidden.starts(&mut self.starts, self.budget)?;
        let (mut layer, mut saved) = (Layer::new(), 0);
        let mut ln = Compensated::default();
        ln.add(-ln_sum(self.starts.iter().map(|start| start.1)));
        for stage in 0..=self.last_stage() {
            if stage == 0 || self.visits.len() > ROOM.max(saved) {
                self.budget.reserve(size_of_val(&layer[..]))?;
                self.stretches.push((stage, layer.clone()));
                saved += layer.len();
                self.visits.clear();
                self.stops.clear();
            }
            self.budget.reached(stage.saturating_sub(1), "look passed forward");
            ln.add(self.advance(stage, &mut layer)?);
            if layer.iter().all(|entry| Some(&entry.1) == self.ghost.as_ref()) {
                return Ok(None);
            }
        }
        Ok(self.semiring.sum(layer.into_iter().map(|end| end.1)).map(|total| (total, ln.total())))
    }

    /// After `run`, shows each stage from the last to the first.
    pub fn rewind(&mut self, mut visit: impl FnMut(&mut Markov<H>, Stopover<S>) -> Result<()>) -> Result<()> {
        let mut end = self.last_stage() + 1;
        while let Some((first, mut layer)) = self.stretches.pop() {
            if self.stops.is_empty() {
                (first..end).try_for_each(|stage| self.advance(stage, &mut layer).map(drop))?;
            }
            while let Some((from, top)) = self.stops.pop() {
                let stage = first + self.stops.len();
                self.budget.reached(self.last_stage() - stage, "look passed backward");
                visit(&mut self.markov, Stopover { stage, visits: &self.visits[from..], top })?;
                self.visits.truncate(from);
            }
            end = first;
        }
        Ok(())
    }

    /// Carries the layer to a stage and through it. Gives the logarithm of a factor that its values leave out.
    #[inline]
    fn advance(&mut self, stage: usize, layer: &mut Layer<S::Value>) -> Result<f64> {
        self.fits.clear();
        let mut left_out = 0.0;
        if let Some(look) = stage.checked_sub(1) {
            left_out = self.arrive(look, layer)?;
            self.nodes.clear();
            self.nodes.extend(layer.iter().map(|entry| entry.0));
            self.fits.resize(layer.len(), 0.0);
            self.markov.hidden.weigh(look, &self.nodes, &mut self.fits, self.budget)?;
        } else {
            self.budget.reserve(self.starts.len() * size_of::<(u32, S::Value)>())?;
            *layer = self.starts.iter().map(|start| (start.0, self.semiring.one())).collect();
            self.fits.extend(self.starts.iter().map(|start| start.1));
        }
        Ok(left_out + self.observe(stage, layer)?)
    }

    #[inline]
    fn arrive(&mut self, joint: usize, layer: &mut Layer<S::Value>) -> Result<f64> {
        let gaps = self.markov.hidden.gaps(joint);
        match Interlude::of(&gaps) {
            Interlude::NoMove => Ok(0.0),
            Interlude::OneMove => self.step(joint, layer).map(|()| 0.0),
            Interlude::Longer => {
                let later = self.markov.cross(
                    (self.semiring, None),
                    (joint, Outgoing),
                    layer.clone(),
                    self.budget,
                )?;
                let earlier = std::mem::replace(layer, later.ends);
                // Where no run can end, all of the weight arrives. That undoes the rounding of a huge gap.
                let growth = S::ln_growth(&earlier, layer).filter(|_| !self.markov.has_dead_end);
                Ok(-growth
                    .unwrap_or_else(|| gaps.iter().map(|gap| ((gap.max - gap.min) as f64).ln_1p()).sum()))
            }
        }
    }

    #[inline]
    fn step(&mut self, joint: usize, layer: &mut Layer<S::Value>) -> Result<()> {
        let work = layer.first().map_or(1, |entry| 1 + self.semiring.bits(&entry.1) as usize / 64);
        if self.steady.suits(layer) {
            std::mem::swap(layer, &mut self.spare);
            return self.budget.tick(work * self.steady.carry(self.semiring, &self.spare, layer));
        }
        for (node, value) in &*layer {
            self.markov.expand(*node, self.budget)?;
            let edges = self.markov.edges(*node).unwrap_or_default();
            self.budget.tick(work * edges.len())?;
            for edge in edges {
                self.sums.put(edge.target().index() as u32, value, edge.weight, self.budget)?;
            }
        }
        let spent = std::mem::replace(layer, self.sums.take());
        let is_back = |entry: &(u32, _)| self.sums.position(entry.0, layer).is_some();
        if joint % PATIENCE == 2 && spent.len() == layer.len() && spent.iter().all(is_back) {
            self.steady = SteadyMoves::new(&self.markov, layer, &self.sums, self.budget)?;
        }
        self.sums.recycle(spent);
        Ok(())
    }

    #[inline]
    fn observe(&mut self, stage: usize, layer: &mut Layer<S::Value>) -> Result<f64> {
        let top = highest(&self.fits);
        make_room(&mut self.stops, 1, self.budget)?;
        make_room(&mut self.visits, layer.len(), self.budget)?;
        self.stops.push((self.visits.len(), self.fits.iter().any(|&fit| fit != 0.0).then_some(top)));
        let (mut kept, mut ghosts) = (0, 0);
        for (at, &ln) in self.fits.iter().enumerate() {
            let (node, value) = &mut layer[at];
            let (is_ghost, is_ruled_out) = (Some(&*value) == self.ghost.as_ref(), ln == f64::NEG_INFINITY);
            if is_ruled_out && (is_ghost || self.ghost.is_none()) {
                continue;
            }
            let fit = S::fit(if is_ruled_out { ln } else { (ln - top).max(LEAST_FIT) });
            self.visits.push(Presence { node: *node, arrived: value.clone(), fit });
            S::weigh(value, fit);
            ghosts += usize::from(is_ghost || is_ruled_out);
            if kept < at {
                layer.swap(kept, at);
            }
            kept += 1;
        }
        layer.truncate(kept);
        if ghosts > FEW_GHOSTS.max(layer.len() - ghosts) {
            self.gave_up_at = self.gave_up_at.max(stage);
            layer.retain(|entry| Some(&entry.1) != self.ghost.as_ref());
        }
        self.budget.tick(10 + 5 * self.fits.len()).map(|()| top)
    }
}
