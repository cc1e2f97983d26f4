//! Follows a timeline layer by layer, carrying an algebra's values to the states that runs reach.

use super::algebra::{Algebra, Layer, Tally};
use super::explorer::Explorer;
use super::history::{History, MOST_MOVES};
use super::leap::{Part, power};
use super::outlook::Outlook;
use super::schedule::{Held, Leg, Schedule, Stage};
use super::states::States;
use crate::budget::Budget;
use crate::chain::{Digraph, Gap};
use crate::error::Result;
use crate::set::StateSet;

/// Fewer states than this are not worth forgetting.
const FEW_STATES: usize = 2048;
/// Beyond this many kept moves, it is better to make the others again each time than to run out of memory.
const MOST_KEPT_MOVES: usize = 1 << 24;
/// How many states of a layer are watched for coming back.
const SENTINELS: usize = 8;
/// From this many moves on, it pays to look ahead for the states that lie on no run.
const LONG_GAP: u64 = 1 << 12;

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
    outlook: Option<Outlook>,
    /// The states of the current gap that are worth carrying a value to, once those are known.
    useful: Option<StateSet>,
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
            outlook: None,
            useful: None,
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
        let (stages, held) = (schedule.stages(), held.map(|(step, only)| (schedule.test(step), only)));
        for (index, &stage) in stages.iter().enumerate() {
            let test = match stage {
                Stage::Test(test) => test,
                Stage::Leg(leg) => {
                    layer = self.cross(layer, leg, &stages[index + 1..])?;
                    continue;
                }
            };
            let only = held.filter(|held| held.0 == test).map(|held| held.1);
            let mut kept = 0;
            for at in 0..layer.len() {
                let passes = only.is_none_or(|only| only == self.explorer.states.get(layer[at].0))
                    && self.explorer.passes(test, layer[at].0, self.budget)?;
                layer.swap(kept, at);
                kept += usize::from(passes);
            }
            layer.truncate(kept);
        }
        Ok(layer)
    }

    fn cross(&mut self, mut layer: Layer<A::Value>, leg: Leg, later: &[Stage]) -> Result<Layer<A::Value>> {
        let (Gap { min, max }, work_before) = (leg.gap, self.budget.work());
        let (mut taken, mut stepped, mut milestone) = (0, 0u64, None::<Milestone<A::Value>>);
        // Runs go round a cycle that keeps bringing something new. Whole layers then show its period.
        let mut is_endless = false;
        self.useful = None;
        self.history.iter_mut().for_each(|history| history.begin(leg));
        loop {
            if taken >= min && min < max {
                self.collect(&mut layer, !is_endless)?;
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
                if milestone.is_some_and(|milestone| milestone.states == states) {
                    self.look_ahead(&mut layer, rest, later)?;
                    is_endless = rest.max > MOST_MOVES
                        && taken.saturating_sub(min) > states as u64
                        && !layer.is_empty();
                    // A leap loses the history, so it waits until the run is sure to be too long for one.
                    if is_endless {
                        self.give_up_history()?;
                    }
                    if self.history.is_none()
                        && !layer.is_empty()
                        && let Some(mut landed) =
                            self.leap(&layer, rest, (stepped, self.budget.work() - work_before))?
                    {
                        self.collect(&mut landed, true)?;
                        return Ok(self.reached.take(landed));
                    }
                }
                milestone =
                    Some(Milestone { stepped, layer: layer.clone(), states: self.explorer.states.len() });
            }
            layer = self.advance(layer, taken < min)?;
            (taken, stepped) = (taken + 1, stepped + 1);
            if let Some(milestone) = milestone.as_ref().filter(|_| self.history.is_none()) {
                let period = stepped - milestone.stepped;
                if taken < min {
                    taken += self.skip_periods(&milestone.layer, &mut layer, (period, min - taken), false)?;
                } else if is_endless {
                    let left = (max - taken).saturating_sub(period);
                    taken += self.skip_periods(&milestone.layer, &mut layer, (period, left), true)?;
                }
            }
        }
    }

    /// Stops carrying values to states that lie on no run, where they would grow or be kept in vain.
    fn look_ahead(&mut self, layer: &mut Layer<A::Value>, rest: Gap, later: &[Stage]) -> Result<()> {
        let is_costly = self.history.is_some() || layer.iter().any(|(_, value)| self.algebra.bits(value) > 1);
        if self.useful.is_some() || rest.max < LONG_GAP || !is_costly {
            return Ok(());
        }
        let outlook = match &mut self.outlook {
            Some(outlook) => outlook,
            unknown => {
                let states = self.explorer.states.len();
                let from = StateSet::of(states, layer.iter().map(|entry| entry.0 as usize));
                let arrived = StateSet::of(states, self.reached.nodes());
                unknown.insert(Outlook::new(self.explorer, (&from, rest, &arrived), later, self.budget)?)
            }
        };
        self.next.trim(layer, self.useful.insert(outlook.useful(self.explorer, later.len(), self.budget)?));
        Ok(())
    }

    /// Adds a layer to what the gap reaches. It may drop from the layer the states that bring nothing new.
    fn collect(&mut self, layer: &mut Layer<A::Value>, drops: bool) -> Result<()> {
        let outdone = |node, value: &_| {
            drops && self.reached.get(node).is_some_and(|total| self.algebra.is_outdone(value, total))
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
        let mut layer = self.next.take(layer);
        if let Some(useful) = &self.useful {
            self.next.trim(&mut layer, useful);
        }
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
    /// Skips as many as fit in `left` moves, and returns their length. Layers in which the gap
    /// `may_end` are skipped only if later ones outdo them.
    fn skip_periods(
        &self,
        earlier: &Layer<A::Value>,
        layer: &mut Layer<A::Value>,
        (period, left): (u64, u64),
        may_end: bool,
    ) -> Result<u64> {
        if period > left || earlier.len() != layer.len() {
            return Ok(0);
        }
        let mut factors = earlier
            .iter()
            .map(|(node, earlier)| self.algebra.factor(earlier, &layer[self.next.position(*node, layer)?].1));
        let Some(factor) = factors.next().flatten() else { return Ok(0) };
        let is_needed = may_end && !self.algebra.is_outdone(&self.algebra.start(), &factor);
        if is_needed || !factors.all(|other| other.as_ref() == Some(&factor)) {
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
        let from = layer.iter().map(|entry| entry.0);
        let Some(part) = Part::around(self.explorer, from, self.useful.as_ref(), self.budget)? else {
            return Ok(None);
        };
        self.budget.reached(part.nodes.len(), "states found, and a jump over the gap is under way");
        let from = (0..).zip(layer).map(|(local, (_, value))| (local, value.clone())).collect();
        let landed = self.algebra.leap(&part, from, rest, self.budget)?;
        Ok(Some(landed.into_iter().map(|(local, value)| (part.nodes[local as usize], value)).collect()))
    }

    fn give_up_history(&mut self) -> Result<()> {
        self.history.take().map_or(Ok(()), History::give_up)
    }
}
