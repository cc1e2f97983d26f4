//! The forward and backward pass over a line of runs, done a whole word at a time for each run.

use smallvec::SmallVec;

use super::word::Word;
use crate::network::model::Runs;

/// What is left of a line, one bit for each cell.
pub(super) struct Line<W> {
    pub blank: W,
    pub filled: W,
    /// Cells that can be blank after two different numbers of runs.
    pub drifting: W,
}

impl Runs {
    /// Given the cells that may be blank and those that may be filled, finds those that are so in
    /// some arrangement. A blank cell is added at the end, so that one follows every run.
    /// `on_run` sees where each run can start, the last run first.
    #[inline(always)]
    pub(super) fn narrow<W: Word>(&self, blank: W, filled: W, mut on_run: impl FnMut(W)) -> Option<Line<W>> {
        let (mut passes, mut wanted) = (SmallVec::<[(W, W); 32]>::new(), W::ZERO);
        let (blank, mut reached) = self.forward(blank, filled, |pass| passes.push(pass))?;
        wanted.set(self.cells + 1, true);

        // Backward: which of those starts leave room for the runs after it.
        let mut line = Line { blank: W::ZERO, filled: W::ZERO, drifting: W::ZERO };
        for (&length, &(reached_before, starts)) in self.lengths.iter().zip(&passes).rev() {
            wanted = wanted.flood_down(blank);
            let starts = starts & wanted >> (length + 1);
            on_run(starts);
            let gap = (reached & blank & wanted >> 1) | starts << length;
            line.drifting = line.drifting | (line.blank & gap);
            line.blank = line.blank | gap;
            line.filled = line.filled | doubled(starts, length, |cells, shift| cells | cells << shift);
            (reached, wanted) = (reached_before, starts);
        }
        let gap = reached & blank & wanted.flood_down(blank) >> 1;
        Some(Line {
            blank: line.blank | gap,
            filled: line.filled,
            drifting: line.drifting | (line.blank & gap),
        })
    }

    /// The forward pass alone: whether there is any arrangement.
    #[inline(always)]
    pub(super) fn fits<W: Word>(&self, blank: W, filled: W) -> bool {
        self.forward(blank, filled, |_| {}).is_some()
    }

    /// Shows `on_run` the places reached before each run and where it can start. Returns the line's blanks
    /// and the places reached after the last run, if its end is among them.
    #[inline(always)]
    fn forward<W: Word>(&self, mut blank: W, filled: W, mut on_run: impl FnMut((W, W))) -> Option<(W, W)> {
        self.slack?;
        let mut reached = W::ZERO;
        blank.set(self.cells, true);
        reached.set(0, true);
        reached = reached.flood_up(blank);
        for &length in &self.lengths {
            let room = doubled(filled, length, |room, shift| room & room >> shift);
            let starts = reached & room & blank >> length;
            on_run((reached, starts));
            reached = (starts << (length + 1)).flood_up(blank);
        }
        reached.get(self.cells + 1).then_some((blank, reached))
    }
}

/// Combines a word with its shifts by 1 to `length - 1`, in a logarithmic number of steps.
#[inline(always)]
fn doubled<W>(mut word: W, length: usize, combine: impl Fn(W, usize) -> W) -> W {
    let mut covered = 1;
    while covered < length {
        let shift = covered.min(length - covered);
        word = combine(word, shift);
        covered += shift;
    }
    word
}
