//! The forward algorithm. At each stage the sweep predicts where the moves lead, and the look then updates that
//! by each state's emission probability. In the Viterbi semiring it is the forward half of the Viterbi algorithm.

use petgraph::Direction::Outgoing;

use super::semirings::{Compensated, Emitting, LEAST_FIT, highest, ln_sum};
use super::transitions::Transitions;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::sweep::checkpoint::{Checkpoints, Recursion};
use crate::sweep::graph::{Joint, Layered};
use crate::sweep::layer::Layer;
use crate::sweep::pass::Sweep;

/// Ghosts are given up where they outnumber both this and the other states.
const FEW_GHOSTS: usize = 1 << 12;

/// A state at a stage.
pub(super) struct Visit<S: Emitting> {
    pub node: u32,
    /// Its value before the stage's look.
    pub predicted: S::Value,
    /// Its emission probability, over the greatest of the stage.
    pub fit: S::Factor,
}

impl<S: Emitting> Visit<S> {
    #[inline]
    pub fn updated(&self) -> S::Value {
        let mut value = self.predicted.clone();
        S::weigh(&mut value, self.fit);
        value
    }
}

/// The logarithms of the factors that a stage has taken out of its values.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    all: f64,
    /// The greatest emission probability alone. `None` if the stage saw nothing.
    pub emission: Option<f64>,
}

pub(super) struct Filter<'a, 'h, S: Emitting> {
    pub sweep: Sweep<'a, Transitions<'h>, S>,
    /// A *ghost* is a state that one look rules out, and that is carried on with this value, which is zero. It shows
    /// what the other looks expected there.
    ghost: Option<S::Value>,
    /// The last stage at which ghosts were given up, or 0.
    pub gave_up_at: usize,
    starts: Vec<(u32, f64)>,
    nodes: Vec<u32>,
    fits: Vec<f64>,
}

/// A forward pass that has found some run.
pub(super) struct Forward<'a, 'h, S: Emitting> {
    pub pass: Checkpoints<Filter<'a, 'h, S>>,
    /// The value of all runs together, and the logarithm of what that is to be multiplied by.
    pub total: S::Value,
    pub ln_scale: f64,
}

/// Runs the forward algorithm over all looks. `None` if what was seen is impossible.
pub(super) fn forward<'a, 'h, S: Emitting>(
    graph: &'a mut Transitions<'h>,
    (semiring, ghost): (S, Option<S::Value>),
    budget: &'a Budget,
) -> Result<Option<Forward<'a, 'h, S>>> {
    let (mut starts, mut ln) = (Vec::new(), Compensated::default());
    graph.hmm.starts(&mut starts, budget)?;
    ln.add(-ln_sum(starts.iter().map(|start| start.1)));
    let size = (graph.hmm.steps() + 2, budget.params().hmm_kept_states);
    let sweep = Sweep::new(graph, semiring, budget);
    let filter = Filter { sweep, ghost, gave_up_at: 0, starts, nodes: Vec::new(), fits: Vec::new() };
    Ok(Checkpoints::run(filter, size, budget, |scale| ln.add(scale.all))?.and_then(|pass| {
        let total = semiring.sum(pass.ends.iter().map(|end| end.1.clone()))?;
        Some(Forward { pass, total, ln_scale: ln.total() })
    }))
}

impl<S: Emitting> Recursion for Filter<'_, '_, S> {
    type Layer = Layer<S::Value>;
    type Cell = Visit<S>;
    type Note = Scale;

    #[inline]
    fn advance(
        &mut self,
        stage: usize,
        layer: &mut Layer<S::Value>,
        visits: &mut Vec<Visit<S>>,
    ) -> Result<Option<Scale>> {
        let (budget, mut ln_lengths) = (self.sweep.budget, 0.0);
        self.fits.clear();
        if let Some(look) = stage.checked_sub(1) {
            ln_lengths = self.predict(look, layer)?;
            self.nodes.clear();
            self.nodes.extend(layer.iter().map(|entry| entry.0));
            self.fits.resize(layer.len(), 0.0);
            self.sweep.graph.hmm.weigh(look, &self.nodes, &mut self.fits, budget)?;
        } else {
            budget.reserve(self.starts.len() * size_of::<(u32, S::Value)>())?;
            *layer = self.starts.iter().map(|start| (start.0, self.sweep.semiring.one())).collect();
            self.fits.extend(self.starts.iter().map(|start| start.1));
        }
        let top = self.update(stage, layer, visits)?;
        let emission = self.fits.iter().any(|&fit| fit != 0.0).then_some(top);
        let is_possible = layer.iter().any(|entry| Some(&entry.1) != self.ghost.as_ref());
        Ok(is_possible.then_some(Scale { all: top - ln_lengths, emission }))
    }
}

impl<S: Emitting> Filter<'_, '_, S> {
    /// Carries the layer over the moves before a look. The sweep adds up over the lengths of a gap, so this gives
    /// the logarithm of their number, by which to divide.
    #[inline]
    fn predict(&mut self, joint: usize, layer: &mut Layer<S::Value>) -> Result<f64> {
        let gaps = match self.sweep.graph.joint(joint) {
            Joint::Gaps(gaps) if !gaps.is_empty() => Some((gaps, S::mass(layer))),
            _ => None,
        };
        *layer = self.sweep.across((joint, Outgoing), std::mem::take(layer))?;
        let Some((gaps, before)) = gaps else { return Ok(0.0) };
        Ok(match S::mass(layer).zip(before).filter(|_| !self.sweep.graph.has_dead_end) {
            // Where no run can end, all of the mass arrives. That undoes the rounding of a huge gap.
            Some((after, before)) => after.ln_over(before),
            None => gaps.iter().map(|gap| ((gap.max - gap.min) as f64).ln_1p()).sum(),
        })
    }

    /// Multiplies the layer by `fits`, over the greatest of those, whose logarithm it gives.
    #[inline]
    fn update(
        &mut self,
        stage: usize,
        layer: &mut Layer<S::Value>,
        visits: &mut Vec<Visit<S>>,
    ) -> Result<f64> {
        let top = highest(&self.fits);
        make_room(visits, layer.len(), self.sweep.budget)?;
        let (mut kept, mut ghosts) = (0, 0);
        for (at, &ln) in self.fits.iter().enumerate() {
            let (node, value) = &mut layer[at];
            let (is_ghost, is_ruled_out) = (Some(&*value) == self.ghost.as_ref(), ln == f64::NEG_INFINITY);
            if is_ruled_out && (is_ghost || self.ghost.is_none()) {
                continue;
            }
            let fit = S::fit(if is_ruled_out { ln } else { (ln - top).max(LEAST_FIT) });
            visits.push(Visit { node: *node, predicted: value.clone(), fit });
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
        self.sweep.budget.tick(10 + 5 * self.fits.len()).map(|()| top)
    }
}
