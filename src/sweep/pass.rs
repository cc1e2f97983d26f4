//! The forward and the backward pass with values: dynamic programming over a layered graph, in any semiring
//! (Mohri, 2002).

use petgraph::Direction::{self, Incoming, Outgoing};

use super::gap::Gap;
use super::graph::{Joint, Stage, Weight, stages};
use super::layer::{Accumulator, Layer};
use super::leap::Leap;
use super::lookahead::Lookahead;
use super::matrix::Subgraph;
use super::reach::Reachability;
use super::step::{Carries, Hop, Numbering};
use super::trellis::{MOST_MOVES, Trellis};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// Hears now and then of a layer that every path passes, with the fewest and the most arcs that the
/// gaps before it can have taken.
pub(crate) type CutWatcher<'a, V> = &'a mut dyn FnMut(&Layer<V>, (u128, u128));

/// One pass. Its methods are chained: `Sweep::new(…).within(…).backward(…)`.
pub(crate) struct Sweep<'a, G, S: Leap> {
    pub graph: &'a mut G,
    pub semiring: S,
    pub budget: &'a Budget,
    direction: Direction,
    pruned: Option<&'a [StateSet]>,
    pub trellis: Option<Trellis<S::Value>>,
    factors: Option<Vec<S::Value>>,
    on_cut: Option<CutWatcher<'a, S::Value>>,
    next_cut: u64,
    passed: (u128, u128),
    stage: usize,
    next: Accumulator<S>,
    /// What the current gap reaches after any of its lengths.
    reached: Accumulator<S>,
    /// Whether it goes on to the sinks, so that it can tell which nodes lead to none.
    is_whole: bool,
    lookahead: Option<Lookahead>,
    /// The nodes of the current gap that are worth carrying a value to, once those are known.
    useful: Option<StateSet>,
}

/// What a pass leaves.
pub(crate) struct Swept<V> {
    /// The sinks or, after a backward pass, the first layer.
    pub ends: Layer<V>,
    /// What the values of `ends` are to be multiplied by.
    pub factors: Vec<V>,
    pub trellis: Option<Trellis<V>>,
}

/// How a gap was going when the number of layers computed in it was last a power of two.
struct Milestone<V> {
    stepped: u64,
    layer: Layer<V>,
    nodes: usize,
}

impl<'a, G: Carries<S>, S: Leap> Sweep<'a, G, S> {
    pub fn new(graph: &'a mut G, semiring: S, budget: &'a Budget) -> Self {
        Self {
            graph,
            semiring,
            budget,
            direction: Outgoing,
            pruned: None,
            trellis: None,
            factors: None,
            on_cut: None,
            next_cut: 0,
            passed: (0, 0),
            stage: 0,
            next: Accumulator::new(semiring),
            reached: Accumulator::new(semiring),
            is_whole: true,
            lookahead: None,
            useful: None,
        }
    }

    /// Keeps to the nodes that pruning has left.
    pub fn within(self, pruned: &'a [StateSet]) -> Self {
        Self { pruned: Some(pruned), ..self }
    }

    pub fn recording(self, trellis: Option<Trellis<S::Value>>) -> Self {
        Self { trellis, ..self }
    }

    /// Factors the value out of each layer of one node. That keeps the numbers small on a long graph,
    /// and changes no ratio within a layer.
    pub fn factoring(self) -> Self {
        Self { factors: Some(Vec::new()), ..self }
    }

    pub fn watching(self, on_cut: CutWatcher<'a, S::Value>) -> Self {
        Self { on_cut: Some(on_cut), ..self }
    }

    /// The forward pass, from the sources to the sinks. `visit` sees each layer.
    pub fn forward(
        self,
        visit: impl FnMut(usize, &Layer<S::Value>) -> Result<()>,
    ) -> Result<Swept<S::Value>> {
        let (joints, known) = (0..=self.graph.layers(), self.pruned.and_then(<[_]>::first));
        let sources = match known.filter(|_| self.graph.joint(0).is_none()) {
            Some(first) => first.clone(),
            None => self.graph.sources(self.budget)?,
        };
        self.run(&sources, joints, visit)
    }

    /// The backward pass, from the sinks to the first layer, through the nodes that pruning has left.
    pub fn backward(
        mut self,
        pruned: &'a [StateSet],
        visit: impl FnMut(usize, &Layer<S::Value>) -> Result<()>,
    ) -> Result<Swept<S::Value>> {
        let sinks = pruned.last().map(|last| Reachability::new(self.graph).sinks(last, self.budget));
        let (sinks, joints) = (sinks.transpose()?.unwrap_or_default(), (1..=pruned.len()).rev());
        self.trellis.iter_mut().for_each(|trellis| trellis.direction = Incoming);
        Self { direction: Incoming, ..self }.within(pruned).run(&sinks, joints, visit)
    }

    /// Carries a layer over one joint, for a caller that goes from layer to layer itself.
    #[inline]
    pub fn across(
        &mut self,
        (joint, direction): (usize, Direction),
        layer: Layer<S::Value>,
    ) -> Result<Layer<S::Value>> {
        (self.direction, self.is_whole) = (direction, false);
        match self.graph.joint(joint) {
            Joint::Arc => self.cross_arc(layer, joint),
            Joint::Gaps(gaps) => {
                gaps.into_iter().try_fold(layer, |layer, gap| self.cross_gap(layer, (joint, gap), &[]))
            }
        }
    }

    fn run(
        mut self,
        from: &StateSet,
        joints: impl Iterator<Item = usize>,
        mut visit: impl FnMut(usize, &Layer<S::Value>) -> Result<()>,
    ) -> Result<Swept<S::Value>> {
        self.budget.reserve(from.count().saturating_mul(size_of::<(u32, S::Value)>()))?;
        let mut layer = from.iter().map(|node| (node as u32, self.semiring.one())).collect();
        for joint in joints {
            let stages = stages(self.graph, joint, self.direction);
            for (index, &stage) in stages.iter().enumerate() {
                match stage {
                    Stage::Arc(joint) => layer = self.cross_arc(layer, joint)?,
                    Stage::Gap(joint, gap) => {
                        layer = self.cross_gap(layer, (joint, gap), &stages[index + 1..])?;
                        self.passed =
                            (self.passed.0 + u128::from(gap.min), self.passed.1 + u128::from(gap.max));
                    }
                    Stage::Layer(number) => {
                        self.admit(&mut layer, number)?;
                        visit(number, &layer)?;
                    }
                }
                self.stage += 1;
            }
        }
        Ok(Swept { ends: layer, factors: self.factors.unwrap_or_default(), trellis: self.trellis })
    }

    fn admit(&mut self, layer: &mut Layer<S::Value>, number: usize) -> Result<()> {
        self.budget.tick(4 + layer.len())?;
        let (pruned, mut kept) = (self.pruned.and_then(|pruned| pruned.get(number)), 0);
        for at in 0..layer.len() {
            let is_admitted = match pruned {
                Some(pruned) => pruned.contains(layer[at].0 as usize),
                None => self.graph.admits(number, layer[at].0, self.budget)?,
            };
            layer.swap(kept, at);
            kept += usize::from(is_admitted);
        }
        layer.truncate(kept);
        if let (Some(factors), [(_, only)]) = (&mut self.factors, &mut layer[..]) {
            factors.push(std::mem::replace(only, self.semiring.one()));
        }
        Ok(())
    }

    fn numbering(&self, may_forget: bool) -> Numbering {
        match may_forget {
            _ if self.trellis.is_some() || self.pruned.is_some() => Numbering::Retraced,
            true => Numbering::Passing,
            false => Numbering::Kept,
        }
    }

    #[inline]
    fn cross_arc(&mut self, layer: Layer<S::Value>, joint: usize) -> Result<Layer<S::Value>> {
        let wanted =
            self.pruned.and_then(|pruned| pruned.get(joint - usize::from(self.direction == Incoming)));
        let hop = Hop {
            joint,
            direction: self.direction,
            wanted,
            numbering: self.numbering(true),
            is_in_gap: false,
        };
        let next = self.graph.step(hop, &layer, &mut self.next, self.budget)?;
        match &mut self.trellis {
            Some(trellis) => trellis.record_arc(joint, layer, self.budget)?,
            None => self.next.recycle(layer),
        }
        Ok(next)
    }

    /// `later` are the joint's stages after this gap.
    fn cross_gap(
        &mut self,
        mut layer: Layer<S::Value>,
        (joint, gap): (usize, Gap),
        later: &[Stage],
    ) -> Result<Layer<S::Value>> {
        let (Gap { min, max }, work_before) = (gap, self.budget.work());
        let (mut taken, mut stepped, mut milestone) = (0, 0u64, None::<Milestone<S::Value>>);
        // Paths go round a cycle that keeps bringing something new. Whole layers then show its period.
        let mut is_endless = false;
        self.useful = None;
        self.trellis.iter_mut().for_each(|trellis| trellis.begin_gap(joint, gap));
        loop {
            if taken <= min {
                self.report_cut(&layer, taken);
            }
            if taken >= min && min < max {
                self.collect(&mut layer, !is_endless)?;
            }
            if self.trellis.as_ref().is_some_and(Trellis::is_full) {
                self.give_up_trellis()?;
            }
            if let Some(trellis) = &mut self.trellis {
                trellis.record_in_gap(&layer, self.budget)?;
            }
            if taken == max || layer.is_empty() {
                return Ok(if min < max { self.reached.take() } else { layer });
            }
            if stepped >= 16 && stepped.is_power_of_two() && self.graph.is_settled() {
                let nodes = self.graph.nodes();
                let rest = Gap { min: min.saturating_sub(taken).max(1), max: max - taken };
                if milestone.is_some_and(|milestone| milestone.nodes == nodes) {
                    self.look_ahead(&mut layer, (joint, rest), later)?;
                    is_endless = rest.max > MOST_MOVES
                        && taken.saturating_sub(min) > nodes as u64 * self.semiring.visits()
                        && !layer.is_empty();
                    // A leap loses the trellis, so it waits until the path is sure to be too long for one.
                    if is_endless {
                        self.give_up_trellis()?;
                    }
                    let effort = (stepped, self.budget.work() - work_before);
                    if self.trellis.is_none()
                        && !layer.is_empty()
                        && let Some(mut landed) = self.leap(&layer, (joint, rest), effort)?
                    {
                        self.collect(&mut landed, true)?;
                        return Ok(self.reached.take());
                    }
                }
                milestone = Some(Milestone { stepped, layer: layer.clone(), nodes: self.graph.nodes() });
            }
            layer = self.advance(layer, joint, taken < min)?;
            (taken, stepped) = (taken + 1, stepped + 1);
            if let Some(milestone) = milestone.as_ref().filter(|_| self.trellis.is_none()) {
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

    fn report_cut(&mut self, layer: &Layer<S::Value>, taken: u64) {
        if let Some(on_cut) = self.on_cut.as_mut().filter(|_| self.budget.work() >= self.next_cut) {
            on_cut(layer, (self.passed.0 + u128::from(taken), self.passed.1 + u128::from(taken)));
            self.next_cut = self.budget.work().saturating_add(self.budget.params().sweep_bound_every);
        }
    }

    /// The layer one arc further into a gap.
    fn advance(&mut self, layer: Layer<S::Value>, joint: usize, may_forget: bool) -> Result<Layer<S::Value>> {
        let hop = Hop {
            joint,
            direction: self.direction,
            wanted: None,
            numbering: self.numbering(may_forget),
            is_in_gap: true,
        };
        let mut next = self.graph.step(hop, &layer, &mut self.next, self.budget)?;
        self.budget.tick(4 + layer.len())?;
        self.next.recycle(layer);
        if let Some(useful) = &self.useful {
            self.next.trim(&mut next, useful);
        }
        Ok(next)
    }

    /// Stops carrying values to nodes that lie on no path, where they would grow or be kept in vain.
    fn look_ahead(
        &mut self,
        layer: &mut Layer<S::Value>,
        (joint, rest): (usize, Gap),
        later: &[Stage],
    ) -> Result<()> {
        let is_costly = self.is_whole
            && (self.trellis.is_some() || layer.iter().any(|(_, value)| self.semiring.bits(value) > 1));
        if self.useful.is_some()
            || rest.max < self.budget.params().sweep_long_gap
            || !is_costly
            || self.direction == Incoming
        {
            return Ok(());
        }
        let lookahead = match &mut self.lookahead {
            Some(lookahead) => lookahead,
            unknown => {
                let from = StateSet::of(self.graph.nodes(), layer.iter().map(|entry| entry.0 as usize));
                let arrived = StateSet::of(self.graph.nodes(), self.reached.nodes());
                let beyond =
                    (joint + 1..=self.graph.layers()).flat_map(|joint| stages(self.graph, joint, Outgoing));
                let later: Vec<Stage> = later.iter().copied().chain(beyond).collect();
                unknown.insert(Lookahead::new(
                    self.graph,
                    (self.stage, joint),
                    (&from, rest, &arrived),
                    &later,
                    self.budget,
                )?)
            }
        };
        self.next
            .trim(layer, self.useful.insert(lookahead.useful(self.graph, (self.stage, joint), self.budget)?));
        Ok(())
    }

    /// Adds a layer to what the gap reaches. It may drop from the layer the nodes that bring nothing new.
    fn collect(&mut self, layer: &mut Layer<S::Value>, drops: bool) -> Result<()> {
        let outdone = |node, value: &_| {
            drops && self.reached.get(node).is_some_and(|total| self.semiring.is_outdone(value, total))
        };
        layer.retain(|(node, value)| !outdone(*node, value));
        layer
            .iter()
            .try_for_each(|(node, value)| self.reached.add(*node, value, Weight::NEUTRAL, self.budget))
    }

    /// If the layer is that of `period` arcs ago times a common factor, every later period repeats that.
    /// Skips as many as fit in `left` arcs, and returns their length. Layers in which the gap
    /// `may_end` are skipped only if later ones outdo them.
    fn skip_periods(
        &self,
        earlier: &Layer<S::Value>,
        layer: &mut Layer<S::Value>,
        (period, left): (u64, u64),
        may_end: bool,
    ) -> Result<u64> {
        if period > left || earlier.len() != layer.len() {
            return Ok(0);
        }
        let mut factors = earlier.iter().map(|(node, earlier)| {
            self.semiring.factor(earlier, &layer[self.next.position(*node, layer)?].1)
        });
        let Some(factor) = factors.next().flatten() else { return Ok(0) };
        let is_needed = may_end && !self.semiring.is_outdone(&self.semiring.one(), &factor);
        if is_needed || !factors.all(|other| other.as_ref() == Some(&factor)) {
            return Ok(0);
        }
        let factor = self.semiring.power(&factor, left / period, self.budget)?;
        for (_, value) in layer {
            *value = self.semiring.times(value, &factor, self.budget)?;
        }
        Ok(left - left % period)
    }

    /// Crosses the rest of a gap at once, if that is less work than going on arc by arc.
    fn leap(
        &mut self,
        layer: &Layer<S::Value>,
        (joint, rest): (usize, Gap),
        (stepped, spent): (u64, u64),
    ) -> Result<Option<Layer<S::Value>>> {
        let (nodes, steps) = (self.graph.nodes() as f64, rest.max as f64);
        let work =
            if self.graph.has_forks() { self.semiring.leap_work(nodes, steps) } else { nodes * steps.log2() };
        let bits = layer.iter().map(|(_, value)| self.semiring.bits(value)).max().unwrap_or(0) as f64;
        let final_words = bits / 64.0 * steps / stepped as f64;
        let stepping = spent as f64 / stepped as f64 * steps * (1.0 + final_words) / (1.0 + bits / 64.0);
        // A period often shows long before a leap would be done, so it is given a share of the time first.
        let is_early = (spent as f64) < work / 32.0;
        if is_early || steps <= nodes || stepping < work + 4.0 * nodes.powi(3) * final_words.powf(1.5) {
            return Ok(None);
        }
        let (way, from) = ((joint, self.direction), layer.iter().map(|entry| entry.0));
        let Some(part) = Subgraph::around(self.graph, way, from, self.useful.as_ref(), self.budget)? else {
            return Ok(None);
        };
        self.budget.reached(part.nodes.len(), "state found, and a jump over the gap is under way");
        let from = (0..).zip(layer).map(|(local, (_, value))| (local, value.clone())).collect();
        let landed = self.semiring.leap(&part, from, rest, self.budget)?;
        Ok(Some(landed.into_iter().map(|(local, value)| (part.nodes[local as usize], value)).collect()))
    }

    fn give_up_trellis(&mut self) -> Result<()> {
        self.trellis.take().map_or(Ok(()), Trellis::give_up)
    }
}

/// For a pass whose layers are of no interest.
pub(crate) fn unvisited<V>(_: usize, _: &Layer<V>) -> Result<()> {
    Ok(())
}
