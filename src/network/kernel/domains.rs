//! The values left to each variable, and the trail of changes that led there.

use super::holes::{Channel, Holes};
use super::lit::Lit;
use super::view::{Aligned, SignedVar, View};
use crate::network::model::Domain;

const NO_CHANGE: u32 = u32::MAX;

/// Why a change was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Antecedent {
    Decision,
    Clause(u32),
    /// A propagator gave the reason at once. It stands at this place among the stored ones.
    Stored {
        propagator: u32,
        at: u32,
    },
    /// A propagator will give it when asked with this hint.
    Lazy {
        propagator: u32,
        hint: u32,
    },
    /// It keeps a wide variable's bounds and holes in agreement.
    Channel(Channel),
}

/// An entry of the trail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    /// What was concluded. It may also rule out values that were gone already.
    pub lit: Lit,
    /// The last change to the same slot before this one.
    pub(super) previous: u32,
    /// What the slot held until then.
    pub before: u64,
    pub antecedent: Antecedent,
    pub level: u32,
}

/// Consecutive numbers that backtracking restores. Propagators keep their state in them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cells(pub u32);

impl Cells {
    /// Those from this one on.
    #[inline]
    pub fn at(self, position: usize) -> Self {
        Self(self.0 + position as u32)
    }
}

/// The lengths of the three trails when a level was opened.
#[derive(Clone, Copy, Debug)]
struct Level {
    changes: usize,
    reasons: usize,
    saved_cells: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Domains {
    /// Two slots for each variable: its bits and nothing, or the lower bounds on it and on its complement.
    pub(super) words: Vec<u64>,
    /// The same at the root, which is level 0.
    pub(super) root: Vec<u64>,
    /// The latest change to each slot.
    pub(super) last: Vec<u32>,
    pub trail: Vec<Change>,
    /// Each reason is its length, in the key of a dummy, and then its literals.
    reasons: Vec<Lit>,
    levels: Vec<Level>,
    vars: Vec<View>,
    pub(super) holes: Holes,
    cells: Vec<u64>,
    saved_cells: Vec<(u32, u64)>,
}

/// The domains as they were just before some change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Past<'a> {
    domains: &'a Domains,
    time: u32,
}

/// The ways to read a variable, given the methods `word` and `present`.
macro_rules! readers {
    () => {
        /// Whether the literal holds for every value left.
        #[inline]
        pub fn is_true(&self, lit: Lit) -> bool {
            lit.holds_in(self.word(lit.slot()))
        }

        #[inline]
        pub fn is_false(&self, lit: Lit) -> bool {
            self.is_true(!lit)
        }

        #[inline]
        pub fn lower_bound(&self, var: SignedVar) -> i64 {
            var.lower_bound_in(self.word(var.slot()))
        }

        #[inline]
        fn end(&self, var: View, is_upper: bool) -> i64 {
            let bound = self.lower_bound(SignedVar::of(var, is_upper));
            var.value(if is_upper { !bound } else { bound })
        }

        #[inline]
        pub fn min(&self, var: View) -> i64 {
            if var.scale() > 0 { self.end(var, false) } else { self.end(var, true) }
        }

        #[inline]
        pub fn max(&self, var: View) -> i64 {
            if var.scale() > 0 { self.end(var, true) } else { self.end(var, false) }
        }

        #[inline]
        pub fn is_fixed(&self, var: View) -> bool {
            let word = self.word(var.slot());
            if var.is_wide() { word == !self.word(var.slot() + 1) } else { word & word.wrapping_sub(1) == 0 }
        }

        #[inline]
        pub fn contains(&self, var: View, value: i64) -> bool {
            if var.is_wide() {
                self.why_absent(var, value).is_none()
            } else {
                self.bits(var) & var.bit(value) != 0
            }
        }

        /// A true literal that rules out this value, unless it is left.
        pub fn why_absent(&self, var: View, value: i64) -> Option<Lit> {
            let equality = self.present().holes.equality(var, value);
            let reasons = [equality.map_or(Lit::FALSE, |it| !it), !var.at_most(value), !var.at_least(value)];
            reasons.into_iter().find(|&it| self.is_true(it))
        }

        /// Two true literals that say which values a word has left, or what a wide variable's bounds are.
        #[inline]
        pub fn facts(&self, var: View) -> [Lit; 2] {
            match var.is_wide() {
                true => [var.at_least(self.min(var)), var.at_most(self.max(var))],
                false => [var.within(self.bits(var)), Lit::TRUE],
            }
        }

        #[inline]
        pub fn aligned(&self, var: &Aligned) -> u64 {
            var.align(self.bits(var.var()))
        }

        /// The bits that a word has left.
        #[inline]
        pub fn bits(&self, var: View) -> u64 {
            self.word(var.slot())
        }
    };
}

impl Domains {
    readers!();

    #[inline]
    fn word(&self, slot: usize) -> u64 {
        self.words[slot]
    }

    #[inline]
    fn present(&self) -> &Self {
        self
    }

    /// Adds a variable. The domain is not empty.
    pub(super) fn add(&mut self, domain: &Domain) -> View {
        let (low, high) = domain.bounds();
        let var = View::new(self.vars.len(), low, high);
        self.push(var, if var.is_wide() { [low as u64, !high as u64] } else { [domain.window(low), 0] });
        if var.is_wide() {
            self.holes.set_gaps(var, domain.gaps().collect());
        }
        var
    }

    pub(super) fn push(&mut self, var: View, words: [u64; 2]) {
        self.words.extend(words);
        self.root.extend(words);
        self.last.extend([NO_CHANGE; 2]);
        self.vars.push(var);
        self.holes.add_variable();
    }

    /// Every variable, by its index.
    pub fn vars(&self) -> &[View] {
        &self.vars
    }

    /// One less than the number of values left. It does not see a wide variable's holes.
    #[inline]
    pub fn spread(&self, var: View) -> u64 {
        match var.is_wide() {
            true => (!self.word(var.slot() + 1)).wrapping_sub(self.word(var.slot())),
            false => u64::from(self.bits(var).count_ones()) - 1,
        }
    }

    #[inline]
    pub fn level(&self) -> usize {
        self.levels.len()
    }

    /// The number of changes before this level's first. The level is not 0.
    #[inline]
    pub fn start_of(&self, level: usize) -> usize {
        self.levels[level - 1].changes
    }

    /// The changes above this level.
    #[inline]
    pub fn above(&self, level: usize) -> &[Change] {
        &self.trail[self.levels.get(level).map_or(self.trail.len(), |it| it.changes)..]
    }

    #[inline]
    pub fn before(&self, change: usize) -> Past<'_> {
        Past { domains: self, time: change as u32 }
    }

    /// Whether the literal holds with nothing assumed, so that no reason needs it.
    #[inline]
    pub fn holds_at_root(&self, lit: Lit) -> bool {
        lit.holds_in(self.root[lit.slot()])
    }

    #[inline]
    pub fn root_lower_bound(&self, var: SignedVar) -> i64 {
        var.lower_bound_in(self.root[var.slot()])
    }

    #[inline]
    pub fn root_bits(&self, var: View) -> u64 {
        self.root[var.slot()]
    }

    /// The least and the greatest value with nothing assumed.
    pub fn root_bounds(&self, var: View) -> (i64, i64) {
        let signed = SignedVar::of(var, false);
        let [a, b] =
            [self.root_lower_bound(signed), !self.root_lower_bound(signed.negated())].map(|it| var.value(it));
        (a.min(b), a.max(b))
    }

    /// Makes true a literal that is neither true nor false.
    #[inline]
    pub(super) fn narrow(&mut self, lit: Lit, antecedent: Antecedent) {
        let (slot, level) = (lit.slot(), self.levels.len() as u32);
        let before = self.words[slot];
        self.words[slot] = if lit.is_wide() { lit.data } else { before & lit.data };
        let previous = std::mem::replace(&mut self.last[slot], self.trail.len() as u32);
        self.trail.push(Change { lit, previous, before, antecedent, level });
    }

    #[inline]
    pub(super) fn store_reason(&mut self, facts: &[Lit]) -> u32 {
        let at = self.reasons.len() as u32;
        self.reasons.push(Lit { key: facts.len() as u32, data: 0 });
        self.reasons.extend_from_slice(facts);
        at
    }

    pub(super) fn stored_reason(&self, at: u32) -> &[Lit] {
        &self.reasons[at as usize + 1..][..self.reasons[at as usize].key as usize]
    }

    pub fn add_cells(&mut self, values: impl IntoIterator<Item = u64>) -> Cells {
        let first = Cells(self.cells.len() as u32);
        self.cells.extend(values);
        first
    }

    /// The values of these cells, and of all later ones.
    #[inline]
    pub fn cells(&self, first: Cells) -> &[u64] {
        &self.cells[first.0 as usize..]
    }

    #[inline]
    pub fn get(&self, cell: Cells) -> u64 {
        self.cells[cell.0 as usize]
    }

    #[inline]
    pub(super) fn put(&mut self, cell: Cells, value: u64) {
        let earlier = std::mem::replace(&mut self.cells[cell.0 as usize], value);
        if earlier != value && !self.levels.is_empty() {
            self.saved_cells.push((cell.0, earlier));
        }
    }

    #[inline]
    pub(super) fn open_level(&mut self) {
        let (changes, reasons, saved_cells) = (self.trail.len(), self.reasons.len(), self.saved_cells.len());
        self.levels.push(Level { changes, reasons, saved_cells });
    }

    /// Undoes the levels above this one.
    #[inline]
    pub(super) fn undo(&mut self, level: usize) {
        let Some(&Level { changes, reasons, saved_cells }) = self.levels.get(level) else { return };
        for change in self.trail[changes..].iter().rev() {
            (self.words[change.lit.slot()], self.last[change.lit.slot()]) = (change.before, change.previous);
        }
        for &(cell, value) in self.saved_cells[saved_cells..].iter().rev() {
            self.cells[cell as usize] = value;
        }
        self.trail.truncate(changes);
        self.reasons.truncate(reasons);
        self.saved_cells.truncate(saved_cells);
        self.levels.truncate(level);
    }

    /// Turns the changes of level 0 into facts that need no reason.
    pub(super) fn commit(&mut self) {
        for slot in self.trail.drain(..).map(|change| change.lit.slot()) {
            (self.root[slot], self.last[slot]) = (self.words[slot], NO_CHANGE);
        }
        self.reasons.clear();
    }

    /// For a literal on a word, the latest bits of that word with which it was not false.
    pub(super) fn last_word_allowing(&self, lit: Lit) -> u64 {
        let (mut word, mut at) = (self.words[lit.slot()], self.last[lit.slot()]);
        while !lit.is_wide()
            && word & lit.data == 0
            && let Some(change) = self.trail.get(at as usize)
        {
            (word, at) = (change.before, change.previous);
        }
        word
    }

    /// The last change to a slot before another change.
    pub(super) fn last_before(&self, slot: usize, time: usize) -> Option<usize> {
        let mut at = self.last[slot] as usize;
        while at >= time {
            at = self.trail.get(at)?.previous as usize;
        }
        Some(at)
    }

    /// Reports the changes that make a true literal so, the latest first, each with the part that it accounts for.
    /// Returns the work that it took.
    #[inline]
    pub fn supports(&self, lit: Lit, mut each: impl FnMut(usize, Lit)) -> usize {
        let (mut at, mut passed) = (self.last[lit.slot()], 0);
        if lit.is_wide() {
            while let Some(change) = self.trail.get(at as usize) {
                if !lit.holds_in(change.before) {
                    each(at as usize, lit);
                    break;
                }
                (at, passed) = (change.previous, passed + 1);
            }
            return passed;
        }
        let mut unexplained = !lit.data & self.root[lit.slot()];
        while unexplained != 0
            && let Some(change) = self.trail.get(at as usize)
        {
            if change.before & unexplained != 0 {
                each(at as usize, lit.with(!(unexplained & !change.lit.data)));
                unexplained &= change.lit.data;
            }
            at = change.previous;
        }
        0
    }
}

impl<'a> Past<'a> {
    readers!();

    #[inline]
    fn word(&self, slot: usize) -> u64 {
        let (mut word, mut at) = (self.domains.words[slot], self.domains.last[slot]);
        while at >= self.time
            && let Some(change) = self.domains.trail.get(at as usize)
        {
            (word, at) = (change.before, change.previous);
        }
        word
    }

    /// The domains as they are now, which are quicker to read.
    #[inline]
    pub fn present(&self) -> &'a Domains {
        self.domains
    }

    #[inline]
    pub fn holds_at_root(&self, lit: Lit) -> bool {
        self.domains.holds_at_root(lit)
    }

    /// Adds true literals that together say exactly which values were left.
    pub fn describe(&self, var: View, facts: &mut Vec<Lit>) {
        facts.extend(self.facts(var));
        facts.extend(self.domains.blocks_of(var).map(|block| block.within(self.bits(block))));
    }
}
