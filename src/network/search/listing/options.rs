//! A tree on bit sets, in the manner of exact cover.
//!
//! An *option* is a value of a variable. Taking one rules out others, and each *row* needs one of its options. A
//! variable is such a row, and so is a value that `distinct` must place, or a clause. The search branches on the
//! row with the fewest options left. A level is a copy of the few words that say what is open.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::backtrack::{Choice, Tree};
use crate::base::set::ones;
use crate::base::simd::vectorised;
use crate::base::{Budget, Result};
use crate::network::model::Var;

/// With fewer words of rows, it costs less to count a row's options than to keep their number.
pub(super) const TALLIED_WORDS: usize = 3;

/// Where a variable's options are. They lie in one word, in the order of their values.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub word: usize,
    pub mask: u64,
}

/// A sum of what each variable's value adds, which must lie within bounds.
pub(super) struct Total {
    pub terms: Vec<Term>,
    pub least: i64,
    pub most: i64,
}

/// How many open options each row has, at each level.
#[derive(Default)]
pub(super) struct Tally {
    /// The rows of each option, and where they begin.
    pub rows: Vec<u16>,
    pub firsts: Vec<u32>,
    /// For each level: the numbers, and the options that they count.
    pub counts: Vec<[u8; 64]>,
    pub counted: Vec<u64>,
    /// The rows that matter at the current level.
    pub scarce: Vec<u64>,
}

pub(super) struct Term {
    pub place: Place,
    /// By the bits of its word.
    pub amounts: Box<[i64; 64]>,
    /// The amounts only rise, or only fall.
    pub is_monotone: bool,
    /// In an equation of small amounts: the options that have each.
    pub options: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Options {
    /// In a set of options, and in a set of rows.
    pub words: usize,
    pub row_words: usize,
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
    pub tally: Option<Tally>,
    /// For each output: its options, its view, and its variable's value if none of those is taken.
    pub outputs: Vec<(Place, Var, i64)>,
    /// For each level: the open options, the taken ones, and the rows that are yet to be covered.
    pub levels: Vec<u64>,
    /// The words that have an open option, with those.
    pub live: Vec<(usize, u64)>,
    /// The open options when the sums were last narrowed, and those that have gone between then and the time before.
    pub summed: Vec<u64>,
    pub lost: Vec<u64>,
    /// The row that the last propagation found to have the fewest options, and their number.
    pub fewest: Option<(usize, u32)>,
}

impl Term {
    #[inline]
    fn bounds(&self, bits: u64) -> (i64, i64) {
        let (first, last) = (
            self.amounts[bits.trailing_zeros() as usize % 64],
            self.amounts[63 - bits.leading_zeros() as usize % 64],
        );
        match self.is_monotone {
            true => (first.min(last), first.max(last)),
            false => ones(bits)
                .map(|bit| self.amounts[bit])
                .fold((first, first), |(low, high), it| (low.min(it), high.max(it))),
        }
    }
}

impl Total {
    /// Whether it has removed an option. `None` on a conflict.
    #[inline]
    fn propagate(&self, open: &mut [u64], taken: &[u64]) -> Option<bool> {
        let bits =
            |term: &Term, open: &[u64]| (open[term.place.word] | taken[term.place.word]) & term.place.mask;
        let (mut low, mut high, mut widest, mut unsettled, mut count) =
            (0, 0, 0, [(&self.terms[0], 0); 2], 0);
        for term in &self.terms {
            let (least, most) = term.bounds(Some(bits(term, open)).filter(|&it| it != 0)?);
            (low, high, widest) = (low + least, high + most, widest.max(most - least));
            if least < most {
                (unsettled[count % 2], count) = ((term, least), count + 1);
            }
        }
        // Between two variables, each value that goes takes its partner along.
        if let (2, [(a, a_least), (b, b_least)], false) = (count, unsettled, self.terms[0].options.is_empty())
        {
            let (rest, before, mut kept) =
                (self.most - low + a_least + b_least, [bits(a, open), bits(b, open)], [0; 2]);
            for bit in ones(before[0]) {
                let partners =
                    b.options.get((rest - a.amounts[bit % 64]) as usize).map_or(0, |it| it & before[1]);
                kept = [kept[0] | u64::from(partners != 0) << bit, kept[1] | partners];
            }
            open[a.place.word] &= kept[0] | !a.place.mask;
            open[b.place.word] &= kept[1] | !b.place.mask;
            return (kept[0] != 0).then_some(kept != before);
        }
        let (above, below) = (self.most - low, high - self.least);
        if above.min(below) >= widest {
            return Some(false);
        } else if above.min(below) < 0 {
            return None;
        }
        for term in &self.terms {
            let (own, word) = (bits(term, open), term.place.word);
            let (least, most) = term.bounds(own);
            if most - least > above.min(below) {
                let is_out = |&bit: &usize| !(most - below..=least + above).contains(&term.amounts[bit]);
                open[word] &= !ones(own).filter(is_out).fold(0, |all, bit| all | 1 << bit);
            }
        }
        Some(true)
    }
}

impl Options {
    pub fn level_size(&self) -> usize {
        2 * self.words + self.row_words
    }

    fn level(&self) -> &[u64] {
        &self.levels[self.levels.len() - self.level_size()..]
    }

    #[inline]
    fn take(&mut self, option: usize) {
        let (words, start) = (self.words, self.levels.len() - self.level_size());
        let (open, rest) = self.levels[start..].split_at_mut(words);
        let (taken, uncovered) = rest.split_at_mut(words);
        open.iter_mut().zip(&self.excluded[option * words..]).for_each(|(open, gone)| *open &= !gone);
        uncovered
            .iter_mut()
            .zip(&self.covers[option * self.row_words..])
            .for_each(|(rows, met)| *rows &= !met);
        taken[option / 64] |= 1 << (option % 64);
    }

    #[inline]
    fn note_live(&mut self) {
        let open = &self.levels[self.levels.len() - self.level_size()..][..self.words];
        self.live.clear();
        self.live.extend(open.iter().copied().enumerate().filter(|it| it.1 != 0));
    }

    /// A row's open options, counted until there are `enough`, and one of them.
    #[inline]
    fn count(&self, row: usize, enough: u32) -> (u32, usize) {
        let (options, mut count, mut some) = (&self.rows[row * self.words..][..self.words], 0, 0);
        for &(word, open) in &self.live {
            let mut bits = open & options[word];
            while bits != 0 {
                (count, some, bits) =
                    (count + 1, 64 * word + bits.trailing_zeros() as usize, bits & (bits - 1));
                if count == enough {
                    return (count, some);
                }
            }
        }
        (count, some)
    }

    /// Brings the tally up to date, and has it name the rows with fewer than two options or else, if it is the one to branch
    /// on, the first with two. Tells whether there are such.
    #[inline]
    fn find_scarce_rows(&mut self, work: &mut usize) -> bool {
        let (words, start) = (self.words, self.levels.len() - self.level_size());
        let Some(Tally { rows, firsts, counts, counted, scarce }) = &mut self.tally else { return false };
        let (at, level) = ((counts.len() - self.row_words, counted.len() - words), &self.levels[start..]);
        let numbers = counts[at.0..].as_flattened_mut();
        for (word, (counted, &open)) in counted[at.1..].iter_mut().zip(level).enumerate() {
            for option in ones(std::mem::replace(counted, open) & !open).map(|bit| 64 * word + bit) {
                let rows = &rows[firsts[option] as usize..firsts[option + 1] as usize];
                rows.iter().for_each(|&row| numbers[row as usize] -= 1);
                *work += 1 + rows.len() / 2;
            }
        }
        let (mut any, mut pair) = (0, None);
        vectorised!(simd => for (word, (numbers, rows)) in counts[at.0..].iter().zip(&level[2 * words..]).enumerate() {
            let numbers = u8x64::from_slice(simd, numbers);
            scarce[word] = rows & numbers.simd_lt(2).to_bitmask();
            any |= scarce[word];
            let pairs = rows & numbers.simd_eq(2).to_bitmask();
            pair = pair.or((pairs != 0).then_some(64 * word + pairs.trailing_zeros() as usize));
        });
        let pair = pair.filter(|&row| any == 0 && row < self.telling_rows);
        pair.inspect(|row| scarce[row / 64] = 1 << (row % 64));
        any != 0 || pair.is_some()
    }

    /// Takes the last option of each row and narrows the sums, until nothing changes. Adds its work, and fails on a conflict.
    pub fn propagate(&mut self, work: &mut usize) -> Option<()> {
        let (words, start) = (self.words, self.levels.len() - self.level_size());
        loop {
            let (open, taken) = self.levels[start..].split_at_mut(words);
            let mut has_changed = false;
            for ((lost, summed), &open) in self.lost.iter_mut().zip(&mut self.summed).zip(&*open) {
                *lost = std::mem::replace(summed, open) ^ open;
            }
            for total in &self.totals {
                if total.terms.iter().all(|it| self.lost[it.place.word] & it.place.mask == 0) {
                    continue;
                }
                *work += 3 * total.terms.len();
                has_changed |= total.propagate(open, taken)?;
            }
            self.note_live();
            self.fewest = None;
            let are_scarce = self.find_scarce_rows(work);
            for word in 0..self.row_words {
                let scarce =
                    self.tally.as_ref().filter(|_| are_scarce).map_or(u64::MAX, |it| it.scarce[word]);
                let mut rows = self.levels[start + 2 * words + word] & scarce;
                while rows != 0 {
                    let row = 64 * word + rows.trailing_zeros() as usize;
                    let is_rival = !has_changed
                        && self.fewest.is_none_or(|it| row < self.telling_rows || it.0 >= self.telling_rows);
                    let enough = if is_rival { self.fewest.map_or(u32::MAX, |it| it.1) } else { 2 };
                    *work += 1 + self.live.len() / 4;
                    match self.count(row, enough) {
                        (0, _) => return None,
                        (1, only) => {
                            self.take(only);
                            self.live.iter_mut().for_each(|(word, open)| *open = self.levels[start + *word]);
                            (has_changed, *work) = (true, *work + 4 + words);
                        }
                        (count, _) if count < enough => self.fewest = Some((row, count)),
                        _ => {}
                    }
                    rows &= (rows - 1) & self.levels[start + 2 * words + word];
                }
            }
            if !has_changed {
                return Some(());
            }
        }
    }
}

impl Tree for Options {
    type Handle = usize;

    /// An option that no row needs any more may still be taken, or not.
    fn choose(&mut self) -> Option<Choice<usize>> {
        let spare = |only: &dyn Fn(usize) -> u64| {
            self.live.iter().find_map(|&(word, open)| Some(64 * word + ones(open & only(word)).next()?))
        };
        let of_row = |(row, ways): (usize, u32)| (self.count(row, 1).1, ways);
        let telling = self
            .fewest
            .filter(|it| it.0 < self.telling_rows)
            .map(of_row)
            .or_else(|| Some((spare(&|word| self.telling[word])?, 2)));
        let (option, ways) =
            telling.or_else(|| self.fewest.map(of_row)).or_else(|| Some((spare(&|_| u64::MAX)?, 2)))?;
        let (var, value) = self.meanings[option];
        Some(Choice { handle: option, literal: telling.map(|_| var.equals(value)), ways })
    }

    fn descend(&mut self, option: usize, is_first: bool, budget: &Budget) -> Result<bool> {
        let (end, mut work) = (self.levels.len(), 10 + self.words);
        self.levels.extend_from_within(end - self.level_size()..);
        self.summed.iter_mut().zip(&self.levels[end..]).for_each(|(summed, &open)| *summed = open);
        if let Some(Tally { counts, counted, .. }) = &mut self.tally {
            counts.extend_from_within(counts.len() - self.row_words..);
            counted.extend_from_within(counted.len() - self.words..);
        }
        if is_first {
            self.take(option);
        } else {
            self.levels[end + option / 64] &= !(1 << (option % 64));
        }
        let holds = self.propagate(&mut work).is_some();
        budget.tick(work).map(|()| holds)
    }

    fn undo(&mut self) {
        self.levels.truncate(self.levels.len() - self.level_size());
        if let Some(Tally { counts, counted, .. }) = &mut self.tally {
            counts.truncate(counts.len() - self.row_words);
            counted.truncate(counted.len() - self.words);
        }
    }

    fn read(&self, values: &mut Vec<i64>) {
        let taken = &self.level()[self.words..];
        values.clear();
        values.extend(self.outputs.iter().map(|&(Place { word, mask }, view, otherwise)| {
            view.value(
                ones(taken[word] & mask).next().map_or(otherwise, |bit| self.meanings[64 * word + bit].1),
            )
        }));
    }
}
