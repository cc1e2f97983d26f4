//! For each literal, the clauses to look at when it becomes false.

use std::ops::Range;

use super::domains::Domains;
use super::lit::Lit;
use super::view::View;

#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// The data of the watched literal.
    pub data: u64,
    /// Another literal of the clause. While it is true, the clause need not be read.
    pub blocker: Lit,
    pub clause: u32,
}

/// The watches on one side of a wide variable, in buckets by their bounds. A small step then meets only a few.
#[derive(Default)]
pub(super) struct BoundWatches {
    pub buckets: Vec<Vec<Watch>>,
    origin: i64,
    shift: u32,
    /// After so many more watches, the buckets are laid out afresh.
    credit: isize,
}

impl BoundWatches {
    const WATCHES_A_BUCKET: usize = 3;

    /// The bucket of the watches that become false when the opposite bound passes this value.
    #[inline]
    fn bucket(&self, threshold: i64) -> usize {
        ((threshold.max(self.origin).abs_diff(self.origin) >> self.shift) as usize)
            .min(self.buckets.len() - 1)
    }

    #[inline]
    fn push(&mut self, watch: Watch) {
        if self.buckets.is_empty() {
            (self.buckets, self.credit) = (vec![Vec::new()], 8);
        }
        let bucket = self.bucket(!watch.data as i64);
        self.buckets[bucket].push(watch);
        self.credit -= 1;
    }

    /// The buckets that a bound passes as it rises from one value to another.
    #[inline]
    pub fn between(&mut self, before: i64, now: i64) -> Range<usize> {
        if self.credit < 0 {
            self.lay_out();
        }
        if self.buckets.is_empty() { 0..0 } else { self.bucket(before)..self.bucket(now - 1) + 1 }
    }

    #[cold]
    fn lay_out(&mut self) {
        let watches = self.buckets.concat();
        let thresholds = || watches.iter().map(|watch| !watch.data as i64);
        self.origin = thresholds().min().unwrap_or(0);
        let span = thresholds().max().unwrap_or(0).abs_diff(self.origin);
        let most = (watches.len() / Self::WATCHES_A_BUCKET) as u64 + 1;
        self.shift = (0..63).find(|&shift| span >> shift <= most).unwrap_or(63);
        self.buckets.iter_mut().for_each(Vec::clear);
        self.buckets.resize_with((span >> self.shift) as usize + 1, Vec::new);
        watches.iter().for_each(|&watch| self.push(watch));
        self.credit = 4 * watches.len() as isize + 64;
    }
}

#[derive(Default)]
pub(super) struct Watches {
    /// For each value of each word. A literal is watched through one of its values.
    pub lists: Vec<Vec<Watch>>,
    /// For each variable, the place of its first list or of its bounds. Until it has a watch, `UNWATCHED` and its width.
    firsts: Vec<u32>,
    /// Two for each wide variable, by the side of the watched literal.
    pub bounds: Vec<BoundWatches>,
}

/// Most variables of a puzzle, and most blocks, are in no clause, and so get no lists.
const UNWATCHED: u32 = 1 << 31;

impl Watches {
    pub fn add_variable(&mut self, var: View, domains: &Domains) {
        self.firsts.push(UNWATCHED | if var.is_wide() { 0 } else { domains.root_bits(var).ilog2() + 1 });
    }

    #[inline]
    pub fn has_any(&self, var: View) -> bool {
        self.firsts[var.index()] & UNWATCHED == 0
    }

    #[cold]
    fn make_lists(&mut self, var: View) {
        let first = if var.is_wide() { self.bounds.len() } else { self.lists.len() };
        match std::mem::replace(&mut self.firsts[var.index()], first as u32) & !UNWATCHED {
            0 => self.bounds.resize_with(first + 2, BoundWatches::default),
            width => self.lists.resize_with(first + width as usize, Vec::new),
        }
    }

    /// The place of a wide literal's watches, or of the first list of a word.
    #[inline]
    pub fn place(&self, literal: Lit) -> usize {
        self.firsts[literal.side() / 2] as usize + (literal.side() & usize::from(literal.is_wide()))
    }

    /// `word` is that of the literal's slot, at a time when it was not false.
    #[inline]
    pub fn push(&mut self, watched: Lit, word: u64, blocker: Lit, clause: u32) {
        if !self.has_any(watched.var()) {
            self.make_lists(watched.var());
        }
        let (watch, place) = (Watch { data: watched.data, blocker, clause }, self.place(watched));
        if watched.is_wide() {
            return self.bounds[place].push(watch);
        }
        // If it is a bound, this value is the last that it loses.
        let left = watched.data & word;
        let value = if watched.data & 1 == 1 { 63 - left.leading_zeros() } else { left.trailing_zeros() };
        self.lists[place + value as usize].push(watch);
    }

    pub fn clear(&mut self) {
        let buckets = self.bounds.iter_mut().flat_map(|it| &mut it.buckets);
        self.lists.iter_mut().chain(buckets).for_each(Vec::clear);
    }
}
