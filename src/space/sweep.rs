//! Follows a timeline layer by layer, carrying an algebra's values to the states that runs reach.

use super::algebra::{Algebra, Layer, Tally};
use super::explorer::Explorer;
use super::history::{History, MOST_MOVES};
use super::leap::{Part, power};
use super::schedule::{Held, Leg, Schedule};
use super::states::States;
use crate::budget::Budget;
use crate::chain::{Digraph, Gap};
use crate::error::Result;

/// Fewer states than this are not worth forgetting.
const FEW_STATES: usize = 2048;
/// Beyond this many kept moves, it is better to make the others again each time than to run out of memory.
const MOST_KEPT_MOVES: usize = 1 << 24;
/// How many states of a layer are watched for coming back.
const SENTINELS: usize = 8;

/// One pass over a timeline, by an explorer that has met nothing yet.
///
/// Many models never return to a state, because some variable counts the moves. So a sweep begins by
/// forgetting each layer once it has the next, and keeps the graph only after it sees a state come back.
pub(super) struct Sweep<'s, 'a, A: Algebra> {
    explorer: &'s mut Explorer<'a>,
    algebra: A,
    budget: &'s Budget,
    /// The layers so far, if a run is to be traced back through them.
    pub history: Option<History<A::Value>>,
    next: Tally<A>,
    /// What the current gap reaches after any of its lengths.
    reached: Tally<A>,
    keeps_graph: bool,
    sentinels: Vec<Vec<u64>>,
    forgotten: States,
    moves: u64,
}

/// How a gap was going when the number of layers computed in it was last a power of two.
struct Milestone<V> {
    stepped: u64,
    layer: Layer<V>,
    states: usize,
}

impl<'s, 'a, A: Algebra> Sweep<'s, 'a, A> {
    pub fn new(
        explorer: &'s mut Explorer<'a>,
        algebra: A,
        history: Option<History<A::Value>>,
        budget: &'s Budget,
    ) -> Self {
        let (next, reached) = (Tally::new(algebra), Tally::new(algebra));
        let (forgotten, keeps_graph) = (States::new(explorer.space.words()), history.is_some());
        Self {
            explorer,
            algebra,
            budget,
            history,
            next,
            reached,
            keeps_graph,
            sentinels: Vec::new(),
            forgotten,
            moves: 0,
        }
    }

    /// The states in which runs end.
    pub fn run(&mut self, schedule: &Schedule, held: Held) -> Result<Layer<A::Value>> {
        let starts = self.explorer.starts(self.budget)?;
        self.budget.reserve(starts.len() * size_of::<(u32, A::Value)>())?;
        let mut layer = starts.into_iter().map(|node| (node, self.algebra.start())).collect();
        for (step, legs) in schedule.stretches.iter().enumerate() {
            for &leg in legs {
                layer = self.cross(layer, leg)?;
            }
            let Explorer { space, states, .. } = &mut *self.explorer;
            let mut kept = 0;
            for at in 0..layer.len() {
                let state = states.get(layer[at].0);
                let passes = if step == schedule.steps() {
                    space.is_goal(state, self.budget)?
                } else {
                    held.is_none_or(|(pinned, only)| pinned != step || only == state)
                        && (!schedule.has_looks || space.fits(step, state, self.budget)?)
                };
                layer.swap(kept, at);
                kept += usize::from(passes);
            }
            layer.truncate(kept);
        }
        Ok(layer)
    }

    fn cross(&mut self, mut layer: Layer<A::Value>, leg: Leg) -> Result<Layer<A::Value>> {
        let (Gap { min, max }, work_before) = (leg.gap, self.budget.work());
        let (mut taken, mut stepped, mut milestone) = (0, 0u64, None::<Milestone<A::Value>>);
        self.history.iter_mut().for_each(|history| history.begin(leg));
        loop {
            if taken >= min && min < max {
                self.collect(&mut layer)?;
            }
            if self.history.as_ref().is_some_and(History::is_full) {
                self.give_up_history()?;
            }
            if let Some(history) = &mut self.history {
                history.record(&layer, self.budget)?;
            }
            if taken == max || layer.is_empty() {
                return Ok(if min < max { self.reached.take(layer) } else { layer });
            }
            if self.keeps_graph && stepped >= 16 && stepped.is_power_of_two() {
                let states = self.explorer.states.len();
                let rest = Gap { min: min.saturating_sub(taken).max(1), max: max - taken };
                // A leap loses the history, so it waits until the run is sure to be too long for one.
                let is_endless = rest.max > MOST_MOVES && taken.saturating_sub(min) > states as u64;
                if (self.history.is_none() || is_endless)
                    && milestone.is_some_and(|milestone| milestone.states == states)
                    && let Some(mut landed) =
                        self.leap(&layer, rest, (stepped, self.budget.work() - work_before))?
                {
                    self.collect(&mut landed)?;
                    return Ok(self.reached.take(landed));
                }
                milestone = Some(Milestone { stepped, layer: layer.clone(), states });
            }
            layer = self.advance(layer, taken < min)?;
            (taken, stepped) = (taken + 1, stepped + 1);
            if let Some(milestone) = milestone.as_ref().filter(|_| self.history.is_none() && taken < min) {
                taken += self.skip_periods(
                    &milestone.layer,
                    &mut layer,
                    stepped - milestone.stepped,
                    min - taken,
                )?;
            }
        }
    }

    /// Adds a layer to what the gap reaches, and drops from it the states that bring nothing new.
    fn collect(&mut self, layer: &mut Layer<A::Value>) -> Result<()> {
        let outdone = |node, value: &_| {
            self.reached.get(node).is_some_and(|total| self.algebra.is_outdone(value, total))
        };
        layer.retain(|(node, value)| !outdone(*node, value));
        layer.iter().try_for_each(|(node, value)| self.reached.add(*node, value, 0, self.budget))
    }

    /// The layer one move on.
    fn advance(&mut self, layer: Layer<A::Value>, may_forget: bool) -> Result<Layer<A::Value>> {
        let forgets = may_forget && !self.keeps_graph && self.explorer.states.len() > FEW_STATES;
        if forgets {
            self.forgotten.clear();
            std::mem::swap(&mut self.forgotten, &mut self.explorer.states);
        }
        let Self { explorer, next, budget, .. } = self;
        for (node, value) in &layer {
            if self.keeps_graph && (self.history.is_some() || explorer.graph().edge_count() < MOST_KEPT_MOVES)
            {
                explorer.expand(*node, budget)?;
            }
            budget.reached(self.moves as usize, "moves of the timeline swept");
            let mut add = |to, cost| next.add(to, value, cost, budget);
            match explorer.edges(*node) {
                Some(edges) => {
                    edges.iter().try_for_each(|edge| add(edge.target().index() as u32, edge.weight))?
                }
                None => explorer.follow((*node, forgets.then_some(&self.forgotten)), budget, add)?,
            }
        }
        budget.tick(4 + layer.len())?;
        let layer = self.next.take(layer);
        self.moves += 1;
        if !self.keeps_graph {
            self.watch(&layer);
        }
        Ok(layer)
    }

    /// Looks for the sentinels in a new layer, and picks fresh ones at ever longer intervals.
    fn watch(&mut self, layer: &Layer<A::Value>) {
        let states = &self.explorer.states;
        let mut nodes = self.sentinels.iter().filter_map(|state| states.find(state));
        self.keeps_graph = nodes.any(|node| self.next.position(node, layer).is_some());
        if self.moves.is_power_of_two() {
            let spread = layer.iter().step_by(layer.len() / SENTINELS + 1);
            self.sentinels = spread.map(|&(node, _)| states.get(node).to_vec()).collect();
        }
    }

    /// If the layer is that of `period` moves ago times a common factor, every later period repeats that.
    /// Skips as many as fit in `left` moves, and returns their length.
    fn skip_periods(
        &self,
        earlier: &Layer<A::Value>,
        layer: &mut Layer<A::Value>,
        period: u64,
        left: u64,
    ) -> Result<u64> {
        if period > left || earlier.len() != layer.len() {
            return Ok(0);
        }
        let mut factors = earlier
            .iter()
            .map(|(node, earlier)| self.algebra.factor(earlier, &layer[self.next.position(*node, layer)?].1));
        let Some(factor) = factors.next().flatten() else { return Ok(0) };
        if !factors.all(|other| other.as_ref() == Some(&factor)) {
            return Ok(0);
        }
        let factor = power(self.algebra, factor, left / period, self.budget)?;
        for (_, value) in layer {
            *value = self.algebra.times(value, &factor, self.budget)?;
        }
        Ok(left - left % period)
    }

    /// Crosses the rest of a gap at once, if that is less work than going on move by move.
    fn leap(
        &mut self,
        layer: &Layer<A::Value>,
        rest: Gap,
        (stepped, spent): (u64, u64),
    ) -> Result<Option<Layer<A::Value>>> {
        let (nodes, steps) = (self.explorer.states.len() as f64, rest.max as f64);
        let work = self.algebra.leap_work(nodes, steps);
        let bits = layer.iter().map(|(_, value)| self.algebra.bits(value)).max().unwrap_or(0) as f64;
        let final_words = bits / 64.0 * steps / stepped as f64;
        let stepping = spent as f64 / stepped as f64 * steps * (1.0 + final_words) / (1.0 + bits / 64.0);
        // A period often shows long before a leap would be done, so it is given a share of the time first.
        let is_early = (spent as f64) < work / 32.0;
        if is_early || steps <= nodes || stepping < work + 4.0 * nodes.powi(3) * final_words.powf(1.5) {
            return Ok(None);
        }
        let Some(part) = Part::around(self.explorer, layer.iter().map(|entry| entry.0), self.budget)? else {
            return Ok(None);
        };
        self.give_up_history()?;
        self.budget.reached(part.nodes.len(), "states found, and a jump over the gap is under way");
        let from = (0..).zip(layer).map(|(local, (_, value))| (local, value.clone())).collect();
        let landed = self.algebra.leap(&part, from, rest, self.budget)?;
        Ok(Some(landed.into_iter().map(|(local, value)| (part.nodes[local as usize], value)).collect()))
    }

    fn give_up_history(&mut self) -> Result<()> {
        self.history.take().map_or(Ok(()), History::give_up)
    }
}
