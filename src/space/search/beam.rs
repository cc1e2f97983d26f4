//! Complete anytime beam search: layer by layer with only the most promising states, and again with more of
//! them, until none that was left out could have beaten the incumbent.

use super::aim::{Aim, NO_PARENT, NO_RUN, Scoreboard};
use super::expander::{Expander, Parents};
use super::labels::LabelStore;
use super::lineage::{Lineage, refuse_cycle};
use super::wave::{Arrival, Wave};
use crate::base::error::Result;
use crate::space::definition::Space;

/// Older layers are forgotten when there are more labels than this, and than this fraction of the states that
/// the pass has expanded. As that number grows, no cycle can go unnoticed for ever.
const FEW_LABELS: usize = 1 << 12;
const REMEMBERED_FRACTION: usize = 8;
/// A pass that gets this deep may be lost. It is cut off, and the next may go four times as deep.
const FIRST_PATIENCE: usize = 1 << 12;

pub(super) struct Beam {
    /// No run that it has not found has a lower value.
    pub bound: i128,
    width: usize,
    patience: usize,
    /// Whether the pass keeps the states with the most of a resource, in place of the most promising. Until there
    /// is a run, every other pass does, since resources are what a run is likely to fail for.
    is_thrifty: bool,
    pass: Option<BeamPass>,
    labels: LabelStore,
    lineage: Lineage,
    previous: Wave,
    layer: Wave,
    next: Vec<Arrival>,
}

/// One pass from the start states.
#[derive(Clone, Copy)]
struct BeamPass {
    depth: usize,
    expanded: usize,
    /// How many states of the layer have been expanded.
    done: usize,
    /// The least estimate of a state that was left out.
    lost: i128,
}

impl Beam {
    /// One whose first pass keeps one state of each layer. In a space that `is_finite` in depth, none gets lost.
    pub fn narrow(aim: &Aim, is_finite: bool) -> Self {
        let (is_thrifty, pass, lineage, previous, layer, next) = Default::default();
        let (labels, patience) = (LabelStore::new(aim), if is_finite { usize::MAX } else { FIRST_PATIENCE });
        Self {
            bound: i128::MIN,
            width: 1,
            patience,
            is_thrifty,
            pass,
            labels,
            lineage,
            previous,
            layer,
            next,
        }
    }

    /// One that leaves nothing out.
    pub fn unlimited(aim: &Aim) -> Self {
        Self { width: usize::MAX, ..Self::narrow(aim, true) }
    }

    /// Gives up the pass under way and its memory. The next one is as wide.
    pub fn retreat(&mut self, aim: &Aim) {
        *self =
            Self { bound: self.bound, width: self.width, patience: self.patience, ..Self::narrow(aim, true) };
    }

    /// Expands a wave of the current layer, and after the last moves on to the next layer.
    pub fn advance(&mut self, space: &mut dyn Space, expander: &mut Expander) -> Result<()> {
        let mut pass = self.pass.take().unwrap_or(BeamPass { depth: 0, expanded: 0, done: 0, lost: NO_RUN });
        if pass.depth == 0 {
            self.settle(&expander.aim, &mut expander.board);
            self.lineage = Lineage::default();
            self.labels.clear();
            self.layer.clear();
            expander.start(space, &mut self.labels, &mut self.next)?;
        } else {
            expander.budget.reached(self.width.min(self.layer.len()), "state in the beam");
            let part = pass.done..self.layer.len().min(pass.done + Wave::MOST);
            (pass.done, pass.expanded) = (part.end, pass.expanded + part.len());
            expander.expand(space, Parents::Layer(&self.layer, part), &mut self.labels, &mut self.next)?;
        }
        if pass.done == self.layer.len() {
            (pass.depth, pass.done) = (pass.depth + 1, 0);
            pass.lost = self.select(pass, &expander.aim, expander.board.best);
            if self.next.is_empty() {
                let is_stuck = expander.board.best == NO_RUN && !expander.aim.guides.resources.is_empty();
                self.is_thrifty = is_stuck && !self.is_thrifty;
                self.width = self.width.saturating_mul(if self.is_thrifty { 1 } else { 2 });
                return Ok(());
            }
            self.descend(pass, space, expander)?;
        }
        self.pass = Some(pass);
        Ok(())
    }

    /// Leaves in `next` the states that make the next layer, and gives the least estimate lost so far.
    fn select(&mut self, BeamPass { depth, lost, .. }: BeamPass, aim: &Aim, best: i128) -> i128 {
        self.next.retain(|it| it.estimate() < best && self.labels.stands(it.node, it.value));
        let open = self.next.iter().map(Arrival::estimate).fold(lost, i128::min);
        self.bound = self.bound.max(open);
        if depth > self.patience {
            self.patience = self.patience.saturating_mul(4);
            self.next.clear();
        }
        if self.next.len() <= self.width {
            return lost;
        }
        if self.is_thrifty {
            let used = |it: &Arrival| aim.guides.resources[0].used(self.labels.state(it.node));
            self.next.select_nth_unstable_by_key(self.width, |it| (used(it), it.priority()));
        } else {
            self.next.select_nth_unstable_by_key(self.width, Arrival::priority);
        }
        self.next.drain(self.width..).map(|it| it.estimate()).fold(lost, i128::min)
    }

    fn descend(&mut self, pass: BeamPass, space: &mut dyn Space, expander: &mut Expander) -> Result<()> {
        let Expander { aim, board, budget, .. } = expander;
        std::mem::swap(&mut self.previous, &mut self.layer);
        self.layer.clear();
        budget.tick(10 * self.next.len())?;
        for arrival in self.next.drain(..) {
            let (state, parent) = (self.labels.state(arrival.node), self.labels.parent(arrival.node));
            let node = if aim.keeps_paths { self.lineage.push(state, parent, budget)? } else { NO_PARENT };
            self.layer.push(Arrival { node, ..arrival }, state, budget)?;
        }
        if self.lineage.is_overgrown() {
            self.settle(aim, board);
            let first = self.lineage.prune(self.layer.len(), aim.words, budget)?;
            self.layer.arrivals.iter_mut().zip(first..).for_each(|(arrival, node)| arrival.node = node);
        }
        if self.labels.len() > FEW_LABELS.max(pass.expanded / REMEMBERED_FRACTION).max(3 * self.layer.len()) {
            // Where every move can be undone, two layers are all that the next one can run into.
            self.labels.clear();
            [&self.previous, &self.layer]
                .into_iter()
                .try_for_each(|wave| self.labels.remember(wave, budget))?;
        }
        if aim.may_improve() && pass.depth.is_power_of_two() {
            refuse_cycle(space, aim, &self.lineage.path_to(self.layer.arrivals[0].node, aim.words), budget)?;
        }
        Ok(())
    }

    /// Spells out the incumbent, if it has found a new one.
    pub fn settle(&self, aim: &Aim, board: &mut Scoreboard) {
        if let Some((parent, last)) = board.ending.take() {
            board.path = [self.lineage.path_to(parent, aim.words), last].concat();
        }
    }
}
