//! Complete anytime beam search (Zhang, 1998; Kuroiwa and Beck, 2023): layer by layer with only the most promising
//! states, and again with twice as many, until none that was left out could have beaten the incumbent.

use super::expander::{Expander, Parents};
use super::labels::LabelStore;
use super::lineage::{Lineage, refuse_cycle};
use super::objective::{NO_PARENT, NO_RUN, Objective, Scoreboard};
use super::wave::{Arrival, Wave};
use crate::base::error::Result;
use crate::space::definition::Space;

pub(super) struct Beam {
    /// No run that it has not found has a lower value.
    pub bound: i128,
    width: usize,
    /// A pass that gets so many times deeper than the first may be lost, and is cut off.
    patience: usize,
    /// Whether the pass keeps the states with the most of a resource, in place of the most promising. Until there
    /// is a run, every other pass does, since resources are what a run is likely to fail for.
    saves_resources: bool,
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
    /// A beam whose first pass has width 1. In a space that `is_finite` in depth, no pass is cut off for its depth.
    pub fn narrow(objective: &Objective, is_finite: bool) -> Self {
        let (saves_resources, pass, lineage, previous, layer, next) = Default::default();
        let (labels, patience) = (LabelStore::new(objective), if is_finite { usize::MAX } else { 1 });
        Self {
            bound: i128::MIN,
            width: 1,
            patience,
            saves_resources,
            pass,
            labels,
            lineage,
            previous,
            layer,
            next,
        }
    }

    /// A beam of unlimited width, which is breadth-first search by layers.
    pub fn unlimited(objective: &Objective) -> Self {
        Self { width: usize::MAX, ..Self::narrow(objective, true) }
    }

    /// Gives up the pass under way and its memory. The next one is as wide.
    pub fn retreat(&mut self, objective: &Objective) {
        *self = Self {
            bound: self.bound,
            width: self.width,
            patience: self.patience,
            ..Self::narrow(objective, true)
        };
    }

    /// Expands a wave of the current layer, and after the last moves on to the next layer.
    pub fn advance(&mut self, space: &mut dyn Space, expander: &mut Expander) -> Result<()> {
        let mut pass = self.pass.take().unwrap_or(BeamPass { depth: 0, expanded: 0, done: 0, lost: NO_RUN });
        if pass.depth == 0 {
            self.settle(&expander.objective, &mut expander.board);
            self.lineage = Lineage::default();
            self.labels.clear();
            self.layer.clear();
            expander.start(space, &mut self.labels, &mut self.next)?;
        } else {
            expander.budget.reached(self.width.min(self.layer.len()), "state in the beam");
            let part =
                pass.done..self.layer.len().min(pass.done + expander.budget.params().search_wave_states);
            (pass.done, pass.expanded) = (part.end, pass.expanded + part.len());
            expander.expand(space, Parents::Layer(&self.layer, part), &mut self.labels, &mut self.next)?;
        }
        if pass.done == self.layer.len() {
            (pass.depth, pass.done) = (pass.depth + 1, 0);
            pass.lost = self.select(
                pass,
                &expander.objective,
                (expander.board.best, expander.budget.params().beam_first_depth),
            );
            if self.next.is_empty() {
                let is_stuck =
                    expander.board.best == NO_RUN && !expander.objective.guides.resources.is_empty();
                self.saves_resources = is_stuck && !self.saves_resources;
                self.width = self.width.saturating_mul(if self.saves_resources { 1 } else { 2 });
                return Ok(());
            }
            self.descend(pass, space, expander)?;
        }
        self.pass = Some(pass);
        Ok(())
    }

    /// Leaves in `next` the states that make the next layer, and gives the least estimate lost so far. `unit` is the
    /// depth that the first pass may reach.
    fn select(
        &mut self,
        BeamPass { depth, lost, .. }: BeamPass,
        objective: &Objective,
        (best, unit): (i128, usize),
    ) -> i128 {
        self.next.retain(|it| it.estimate() < best && self.labels.stands(it.node, it.value));
        let open = self.next.iter().map(Arrival::estimate).fold(lost, i128::min);
        self.bound = self.bound.max(open);
        if depth > self.patience.saturating_mul(unit) {
            self.patience = self.patience.saturating_mul(4);
            self.next.clear();
        }
        if self.next.len() <= self.width {
            return lost;
        }
        if self.saves_resources {
            let used = |it: &Arrival| objective.guides.resources[0].used(self.labels.state(it.node));
            self.next.select_nth_unstable_by_key(self.width, |it| (used(it), it.priority()));
        } else {
            self.next.select_nth_unstable_by_key(self.width, Arrival::priority);
        }
        self.next.drain(self.width..).map(|it| it.estimate()).fold(lost, i128::min)
    }

    fn descend(&mut self, pass: BeamPass, space: &mut dyn Space, expander: &mut Expander) -> Result<()> {
        let Expander { objective, board, budget, .. } = expander;
        std::mem::swap(&mut self.previous, &mut self.layer);
        self.layer.clear();
        budget.tick(10 * self.next.len())?;
        for arrival in self.next.drain(..) {
            let (state, parent) = (self.labels.state(arrival.node), self.labels.parent(arrival.node));
            let node =
                if objective.keeps_paths { self.lineage.push(state, parent, budget)? } else { NO_PARENT };
            self.layer.push(Arrival { node, ..arrival }, state, budget)?;
        }
        if self.lineage.is_overgrown() {
            self.settle(objective, board);
            let first = self.lineage.prune(self.layer.len(), objective.words, budget)?;
            self.layer.arrivals.iter_mut().zip(first..).for_each(|(arrival, node)| arrival.node = node);
        }
        // As the number of remembered states grows, no cycle can go unnoticed for ever.
        if self.labels.len()
            > budget
                .params()
                .beam_least_remembered
                .max(pass.expanded / budget.params().beam_remembered_share)
                .max(3 * self.layer.len())
        {
            // Where every move can be undone, two layers are all that the next one can run into.
            self.labels.clear();
            [&self.previous, &self.layer]
                .into_iter()
                .try_for_each(|wave| self.labels.remember(wave, budget))?;
        }
        if objective.may_improve() && pass.depth.is_power_of_two() {
            refuse_cycle(
                space,
                objective,
                &self.lineage.path_to(self.layer.arrivals[0].node, objective.words),
                budget,
            )?;
        }
        Ok(())
    }

    /// Spells out the incumbent, if it has found a new one.
    pub fn settle(&self, objective: &Objective, board: &mut Scoreboard) {
        if let Some((parent, last)) = board.ending.take() {
            board.path = [self.lineage.path_to(parent, objective.words), last].concat();
        }
    }
}
