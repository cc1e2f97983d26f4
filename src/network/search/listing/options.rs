//! A tree on bit sets, in the manner of exact cover.
//!
//! An *option* is a value of a variable. Taking one rules out others, and each *row* needs one of its options. A
//! variable is such a row, and so is a value that `distinct` must place, or a clause. The search branches on the
//! row with the fewest options left. A level is a copy of the few words that say what is open.

use fearless_simd::Simd;

use super::backtrack::{Choice, Tree};
use super::level::{Level, Shape, first_of_both};
use super::totals::{Place, Total};
use crate::base::set::ones;
use crate::base::simd::vectorised;
use crate::base::{Budget, Result};
use crate::network::model::Var;

#[derive(Default)]
pub(super) struct Options {
    pub shape: Shape,
    /// For each option, its variable and its value.
    pub meanings: Vec<(Var, i64)>,
    /// For each option, a set of those that it rules out, itself among them, and one of the rows that it is in.
    pub excluded: Vec<u64>,
    pub covers: Vec<u64>,
    /// For each row, a set of options. The first so many rows have only options that tell solutions apart.
    pub rows: Vec<u64>,
    pub telling_rows: usize,
    pub telling: Vec<u64>,
    pub totals: Vec<Total>,
    /// For each output: its options, its view, and its variable's value if none of those is taken.
    pub outputs: Vec<(Place, Var, i64)>,
    /// One [`Level`] after another.
    pub levels: Vec<u64>,
    /// The open options when the sums were last narrowed, and those that have gone between then and the time before.
    pub summed: Vec<u64>,
    pub lost: Vec<u64>,
    /// What the last propagation chose to branch on: an option, its row's number of them, and whether it is a telling one.
    pub branch: Option<(usize, u32, bool)>,
}

impl Options {
    /// Takes the `chosen` option. Then takes the last one of each row and narrows the sums, until nothing changes. Adds its
    /// work, and fails on a conflict.
    pub fn propagate(&mut self, chosen: Option<usize>, work: &mut usize) -> Option<()> {
        // A constant shape leaves no loop over a set's words.
        vectorised!(simd => match self.shape {
            Shape::SMALLEST => self.fixpoint(simd, Shape::SMALLEST, chosen, work),
            Shape::SMALL => self.fixpoint(simd, Shape::SMALL, chosen, work),
            shape => self.fixpoint(simd, shape, chosen, work),
        })
    }

    #[inline(always)]
    fn fixpoint<S: Simd>(
        &mut self,
        simd: S,
        shape: Shape,
        chosen: Option<usize>,
        work: &mut usize,
    ) -> Option<()> {
        let Self { levels, excluded, covers, rows, totals, summed, lost, .. } = self;
        let (mut level, words) = (Level::last(levels, shape), shape.words);
        if let Some(option) = chosen {
            level.take(option, excluded, covers);
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for ((lost, summed), &open) in lost.iter_mut().zip(&mut *summed).zip(&*level.open) {
                *lost = std::mem::replace(summed, open) ^ open;
            }
            for total in totals.iter().filter(|it| it.meets(lost)) {
                *work += 3 * total.terms.len();
                has_changed |= total.propagate(level.open, level.taken)?;
            }
            *work += level.count(simd, covers);
            for word in 0..shape.row_words {
                let mut scarce = level.scarce(word);
                while scarce != 0 {
                    let row = 64 * word + scarce.trailing_zeros() as usize;
                    let only = first_of_both(simd, &rows[row * words..][..words], level.counted)
                        .filter(|only| level.open[only / 64] >> (only % 64) & 1 == 1)?;
                    level.take(only, excluded, covers);
                    (has_changed, *work) = (true, *work + 4 + words / 2);
                    scarce &= level.uncovered[word];
                }
            }
        }

        // An option that no row needs any more may still be taken, or not.
        for (among, spare, is_telling) in [
            (0..self.telling_rows, &self.telling[..words], true),
            (self.telling_rows..usize::MAX, level.open, false),
        ] {
            let (options, ways) =
                level.shortest(among).map_or((spare, 2), |(row, ways)| (&rows[row * words..][..words], ways));
            self.branch = first_of_both(simd, options, level.open).map(|option| (option, ways, is_telling));
            if self.branch.is_some() {
                break;
            }
        }
        Some(())
    }
}

impl Tree for Options {
    type Handle = usize;

    fn choose(&mut self) -> Option<Choice<usize>> {
        let (option, ways, is_telling) = self.branch?;
        let (var, value) = self.meanings[option];
        Some(Choice { handle: option, literal: is_telling.then(|| var.equals(value)), ways })
    }

    fn descend(&mut self, option: usize, is_first: bool, budget: &Budget) -> Result<bool> {
        let (end, mut work) = (self.levels.len(), 10 + self.shape.words);
        self.levels.extend_from_within(end - self.shape.size()..);
        let open = Level::last(&mut self.levels, self.shape).open;
        self.summed.iter_mut().zip(&*open).for_each(|(summed, &open)| *summed = open);
        if !is_first {
            open[option / 64] &= !(1 << (option % 64));
        }
        let holds = self.propagate(is_first.then_some(option), &mut work).is_some();
        budget.tick(work).map(|()| holds)
    }

    fn undo(&mut self) {
        self.levels.truncate(self.levels.len() - self.shape.size());
    }

    fn read(&mut self, values: &mut Vec<i64>) {
        let taken = Level::last(&mut self.levels, self.shape).taken;
        values.clear();
        values.extend(self.outputs.iter().map(|&(Place { word, mask }, view, otherwise)| {
            view.value(
                ones(taken[word] & mask).next().map_or(otherwise, |bit| self.meanings[64 * word + bit].1),
            )
        }));
    }
}
