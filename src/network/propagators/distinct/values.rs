//! All different at any width: a value that one variable takes is removed from the others.

use crate::base::set::ones;
use crate::network::propagators::prelude::*;

/// The part of a variable's domain that lies in one window of values.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub word: Aligned,
    pub window: u32,
    /// The variable's position in the constraint.
    pub variable: u32,
}

/// The values are cut into windows, and each window is worked on a word at a time.
pub(crate) struct WindowedDistinct {
    /// In the order of their windows.
    pieces: Vec<Piece>,
    /// Where each window's pieces start, and where the last end.
    starts: Vec<usize>,
    /// For each window, the values that someone must take. There are none unless it is a permutation.
    required: Vec<u64>,
    windows: Vec<u32>,
}

impl WindowedDistinct {
    /// The pieces cover all the values that the variables have.
    pub fn new(mut pieces: Vec<Piece>, variables: usize, domains: &Domains) -> Self {
        pieces.sort_by_key(|piece| piece.window);
        let mut required = vec![0; pieces.last().map_or(0, |last| last.window as usize + 1)];
        pieces.iter().for_each(|piece| required[piece.window as usize] |= domains.aligned(&piece.word));
        let starts = (0..=required.len())
            .map(|window| pieces.partition_point(|it| (it.window as usize) < window))
            .collect();
        if required.iter().map(|values| values.count_ones() as usize).sum::<usize>() > variables {
            required.clear();
        }
        Self { pieces, starts, required, windows: Vec::new() }
    }

    fn members(&self, window: u32) -> impl Iterator<Item = (usize, &Aligned)> + Clone {
        (self.starts[window as usize]..self.starts[window as usize + 1]).map(|at| (at, &self.pieces[at].word))
    }

    /// A value that has one place left goes there.
    fn place_values(&self, window: u32, cx: &mut Propagation) -> Result<(), Halt> {
        let (mut once, mut twice, mut taken) = (0, 0, 0);
        for (_, word) in self.members(window) {
            let values = cx.aligned(word);
            (twice, once) = (twice | once & values, once | values);
            taken |= if cx.is_fixed(word.var()) { values } else { 0 };
        }
        cx.spend(self.starts[window as usize + 1] - self.starts[window as usize]);
        for bit in ones(self.required[window as usize] & !twice & !taken) {
            let place = self.members(window).map(|it| it.1).find(|word| cx.aligned(word) >> bit & 1 == 1);
            let hint = self.pieces.len() as u32 + 64 * window + bit as u32;
            cx.set(place.map_or(Lit::FALSE, |word| word.within(1 << bit)), Because::Later(hint))?;
        }
        Ok(())
    }
}

impl Propagator for WindowedDistinct {
    fn wakes(&self) -> Vec<Wake> {
        let wake = if self.required.is_empty() { Wake::Fixed } else { Wake::Any };
        self.pieces.iter().map(|piece| wake(piece.word.var())).collect()
    }

    /// A hint is the piece that has taken a value, or beyond those a value that has no other place.
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let all = 0..if cx.changed.is_none() { self.pieces.len() as u32 } else { 0 };
        self.windows.clear();
        for position in cx.changed.unwrap_or_default().iter().copied().chain(all) {
            let Piece { word, window, .. } = self.pieces[position as usize];
            self.windows.extend(
                Some(window).filter(|it| !self.required.is_empty() && self.windows.last() != Some(it)),
            );
            let value = cx.aligned(&word);
            if value != 0 && cx.is_fixed(word.var()) {
                for (_, other) in self.members(window).filter(|it| it.0 != position as usize) {
                    cx.set(!other.within(value), Because::Later(position))?;
                }
                cx.tick(2 * (self.starts[window as usize + 1] - self.starts[window as usize]))?;
            }
        }
        self.windows.sort_unstable();
        self.windows.dedup();
        self.windows.iter().try_for_each(|&window| self.place_values(window, cx))
    }

    fn explain(&mut self, hint: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let Some(value) = hint.checked_sub(self.pieces.len() as u32) else {
            let word = self.pieces[hint as usize].word;
            facts.push(word.within(past.present().aligned(&word)));
            return 1;
        };
        let (known, refusals) =
            (facts.len(), self.members(value / 64).map(|(_, word)| !word.within(1 << (value % 64))));
        facts.extend(refusals.filter(|&it| !past.holds_at_root(it) && past.is_true(it)));
        4 * (facts.len() - known)
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    fn is_incremental(&self) -> bool {
        true
    }

    fn residue(&mut self, domains: &Domains, is_enforced: bool, out: &mut Residue) -> bool {
        let is_contested = |window: usize| {
            let all = self.members(window as u32).map(|(_, word)| domains.aligned(word));
            all.fold((0, 0), |(once, twice), bits| (once | bits, twice | once & bits)).1 != 0
        };
        if is_enforced && (0..self.starts.len() - 1).any(is_contested) {
            out.close_whole();
        }
        is_enforced
    }
}

/// For domains too wide to cut up beforehand. It adds strength to [`HallIntervals`](super::HallIntervals), and makes
/// holes only while there are fewer blocks than this.
pub(crate) struct FixedValues {
    pub vars: Vec<View>,
    pub most_blocks: usize,
}

impl Propagator for FixedValues {
    fn wakes(&self) -> Vec<Wake> {
        self.vars.iter().copied().map(Wake::Fixed).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let all = 0..if cx.changed.is_none() { self.vars.len() as u32 } else { 0 };
        for position in cx.changed.unwrap_or_default().iter().copied().chain(all).map(|it| it as usize) {
            let (value, facts) = (cx.min(self.vars[position]), cx.facts(self.vars[position]));
            if !cx.is_fixed(self.vars[position]) {
                continue;
            }
            for (_, &other) in self.vars.iter().enumerate().filter(|it| it.0 != position) {
                if cx.block_count() < self.most_blocks
                    || !other.is_wide()
                    || [cx.min(other), cx.max(other)].contains(&value)
                {
                    cx.remove(other, value, &facts)?;
                }
            }
            cx.tick(6 * self.vars.len())?;
        }
        Ok(())
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    fn is_incremental(&self) -> bool {
        true
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        true
    }
}
