//! A forward pass whose layers can be visited again in reverse, in memory that grows with the root of their number.
//!
//! The pass keeps only the latest stretch of stages, and the layer before each earlier stretch, from which that
//! stretch is computed again (checkpointing: Grice, Hughey and Speck, 1997).

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;

/// A forward pass, one stage at a time.
pub(crate) trait Recursion {
    /// What goes from each stage to the next.
    type Layer: Clone + Default;
    /// What a stage leaves for the way back: any number of cells, and one note.
    type Cell;
    type Note: Copy;

    /// Carries the layer, which is the default at stage 0, through a stage, and appends that stage's cells.
    /// `None` ends the pass without a result.
    fn advance(
        &mut self,
        stage: usize,
        layer: &mut Self::Layer,
        cells: &mut Vec<Self::Cell>,
    ) -> Result<Option<Self::Note>>;
}

/// A finished forward pass.
pub(crate) struct Checkpoints<R: Recursion> {
    pub recursion: R,
    /// The layer after the last stage.
    pub ends: R::Layer,
    stages: usize,
    /// The stage at which each stretch begins, and the layer before it.
    stretches: Vec<(usize, R::Layer)>,
    cells: Vec<R::Cell>,
    /// For each stage of the latest stretch, where its cells begin, and its note.
    notes: Vec<(usize, R::Note)>,
}

impl<R: Recursion> Checkpoints<R> {
    /// Runs so many stages, and shows `hear` each one's note. A stretch has `room` for so many cells, or for as
    /// many as the stages before the checkpoints have together.
    pub fn run(
        recursion: R,
        (stages, room): (usize, usize),
        budget: &Budget,
        mut hear: impl FnMut(R::Note),
    ) -> Result<Option<Self>> {
        let (ends, stretches, cells, notes) = Default::default();
        let mut pass = Self { recursion, ends, stages, stretches, cells, notes };
        let (mut layer, mut saved) = (R::Layer::default(), 0);
        for stage in 0..stages {
            if stage == 0 || pass.cells.len() > room.max(saved) {
                let width = pass.notes.last().map_or(0, |note| pass.cells.len() - note.0);
                budget.reserve(width * size_of::<R::Cell>())?;
                pass.stretches.push((stage, layer.clone()));
                saved += width;
                pass.cells.clear();
                pass.notes.clear();
            }
            budget.reached(stage.saturating_sub(1), "look passed forward");
            let Some(note) = pass.record(stage, &mut layer, budget)? else { return Ok(None) };
            hear(note);
        }
        Ok(Some(Self { ends: layer, ..pass }))
    }

    #[inline]
    fn record(&mut self, stage: usize, layer: &mut R::Layer, budget: &Budget) -> Result<Option<R::Note>> {
        make_room(&mut self.notes, 1, budget)?;
        let (first, note) = (self.cells.len(), self.recursion.advance(stage, layer, &mut self.cells)?);
        self.notes.extend(note.map(|note| (first, note)));
        Ok(note)
    }

    /// Shows each stage with its cells and its note, from the last to the first.
    pub fn rewind(
        mut self,
        budget: &Budget,
        mut visit: impl FnMut(&mut R, usize, &[R::Cell], R::Note) -> Result<()>,
    ) -> Result<()> {
        let mut end = self.stages;
        while let Some((first, mut layer)) = self.stretches.pop() {
            if self.notes.is_empty() {
                (first..end).try_for_each(|stage| self.record(stage, &mut layer, budget).map(drop))?;
            }
            while let Some((from, note)) = self.notes.pop() {
                let stage = first + self.notes.len();
                budget.reached(self.stages - 1 - stage, "look passed backward");
                visit(&mut self.recursion, stage, &self.cells[from..], note)?;
                self.cells.truncate(from);
            }
            end = first;
        }
        Ok(())
    }
}
