//! The values left to each variable, and the trail of changes that led there.

use super::literal::{Literal, Var};
use super::views::{Aligned, Side};
use crate::base::set::low_bits;

pub(super) const NO_CHANGE: u32 = u32::MAX;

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
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    /// What was concluded. It may also rule out values that were gone already.
    pub literal: Literal,
    /// The last change to the same slot before this one.
    pub(super) previous: u32,
    pub before: u64,
    pub antecedent: Antecedent,
    pub level: u32,
}

/// The values that are left to the variables.
#[derive(Debug)]
pub struct Domains {
    /// Two slots for each variable: its bits and nothing, or its least value and the complement of its greatest.
    pub(super) words: Vec<u64>,
    /// The same at level 0, where nothing is assumed.
    pub(super) root: Vec<u64>,
    pub(super) last: Vec<u32>,
    pub(crate) changes: Vec<Change>,
    /// Each reason is its length, in the key of a dummy, and then its literals.
    pub(super) reasons: Vec<Literal>,
    /// The lengths of `changes` and of `reasons` when each level was opened.
    pub(super) levels: Vec<(usize, usize)>,
    vars: Vec<Var>,
}

/// The domains as they were just before some change.
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    domains: &'a Domains,
    time: u32,
}

/// The ways to read a variable, given a method `word`.
macro_rules! readers {
    () => {
        /// Whether the statement holds for every value left.
        #[inline]
        pub fn is_true(&self, literal: Literal) -> bool {
            literal.holds_in(self.word(literal.slot()))
        }

        /// Whether it holds for none.
        #[inline]
        pub fn is_false(&self, literal: Literal) -> bool {
            self.is_true(!literal)
        }

        /// The least value left.
        #[inline]
        pub fn min(&self, var: Var) -> i64 {
            let word = self.word(var.slot());
            var.offset().wrapping_add(if var.is_wide() { word as i64 } else { word.trailing_zeros().into() })
        }

        /// The greatest value left.
        #[inline]
        pub fn max(&self, var: Var) -> i64 {
            var.offset().wrapping_add(match var.is_wide() {
                true => !self.word(var.slot() + 1) as i64,
                false => 63 - i64::from(self.word(var.slot()).leading_zeros()),
            })
        }

        /// Whether only one value is left.
        #[inline]
        pub fn is_fixed(&self, var: Var) -> bool {
            let word = self.word(var.slot());
            if var.is_wide() { word == !self.word(var.slot() + 1) } else { word & word.wrapping_sub(1) == 0 }
        }

        /// Whether this value is left. A variable of over 64 values has all that lie within its bounds.
        #[inline]
        pub fn contains(&self, var: Var, value: i64) -> bool {
            match var.is_wide() {
                true => (self.min(var)..=self.max(var)).contains(&value),
                false => self.bits(var) & var.bit(value) != 0,
            }
        }

        /// Two true statements that together say which values are left.
        #[inline]
        pub fn facts(&self, var: Var) -> [Literal; 2] {
            match var.is_wide() {
                true => [var.at_least(self.min(var)), var.at_most(self.max(var))],
                false => [var.within(self.bits(var)), Literal::TRUE],
            }
        }

        #[inline]
        pub(crate) fn height(&self, side: Side) -> i64 {
            side.height_in(self.word(side.slot()))
        }

        #[inline]
        pub(crate) fn aligned(&self, var: &Aligned) -> u64 {
            var.align(self.bits(var.var()))
        }

        /// The word of a variable that is held as one.
        #[inline]
        pub(crate) fn bits(&self, var: Var) -> u64 {
            self.word(var.slot())
        }
    };
}

impl Domains {
    readers!();

    pub(crate) fn new() -> Self {
        let (words, root, last, changes, reasons, levels, vars) = Default::default();
        let mut domains = Self { words, root, last, changes, reasons, levels, vars };
        domains.add(0, 0);
        domains
    }

    #[inline]
    fn word(&self, slot: usize) -> u64 {
        self.words[slot]
    }

    pub(super) fn add(&mut self, low: i64, high: i64) -> Var {
        let var = Var::new(self.vars.len(), low, high);
        let words = if var.is_wide() {
            [low as u64, !high as u64]
        } else {
            [low_bits(high.abs_diff(low) as usize + 1), 0]
        };
        self.words.extend(words);
        self.root.extend(words);
        self.last.extend([NO_CHANGE; 2]);
        self.vars.push(var);
        var
    }

    /// Every variable, by its index.
    pub(crate) fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// One less than the number of values left.
    #[inline]
    pub(crate) fn spread(&self, var: Var) -> u64 {
        if var.is_wide() {
            self.max(var).abs_diff(self.min(var))
        } else {
            u64::from(self.bits(var).count_ones()) - 1
        }
    }

    #[inline]
    pub(crate) fn level(&self) -> usize {
        self.levels.len()
    }

    /// The number of changes before this level's first. The level is not 0.
    pub(crate) fn start_of(&self, level: usize) -> usize {
        self.levels[level - 1].0
    }

    #[inline]
    pub(crate) fn before(&self, change: usize) -> Past<'_> {
        Past { domains: self, time: change as u32 }
    }

    /// Makes true a literal that is neither true nor false.
    #[inline]
    pub(super) fn narrow(&mut self, literal: Literal, antecedent: Antecedent) {
        let (slot, level) = (literal.slot(), self.levels.len() as u32);
        let before = self.words[slot];
        self.words[slot] = if literal.is_wide() { literal.data } else { before & literal.data };
        let previous = std::mem::replace(&mut self.last[slot], self.changes.len() as u32);
        self.changes.push(Change { literal, previous, before, antecedent, level });
    }

    #[inline]
    pub(super) fn store_reason(&mut self, facts: &[Literal]) -> u32 {
        let at = self.reasons.len() as u32;
        self.reasons.push(Literal { key: facts.len() as u32, data: 0 });
        self.reasons.extend_from_slice(facts);
        at
    }

    pub(super) fn stored_reason(&self, at: u32) -> &[Literal] {
        &self.reasons[at as usize + 1..][..self.reasons[at as usize].key as usize]
    }

    #[inline]
    pub(super) fn open_level(&mut self) {
        self.levels.push((self.changes.len(), self.reasons.len()));
    }

    /// Undoes the levels above this one.
    #[inline]
    pub(super) fn undo(&mut self, level: usize) {
        let Some(&(changes, reasons)) = self.levels.get(level) else { return };
        for change in self.changes[changes..].iter().rev() {
            (self.words[change.literal.slot()], self.last[change.literal.slot()]) =
                (change.before, change.previous);
        }
        self.changes.truncate(changes);
        self.reasons.truncate(reasons);
        self.levels.truncate(level);
    }

    /// Turns the changes of level 0 into facts that need no reason.
    pub(super) fn commit(&mut self) {
        for slot in self.changes.drain(..).map(|change| change.literal.slot()) {
            (self.root[slot], self.last[slot]) = (self.words[slot], NO_CHANGE);
        }
        self.reasons.clear();
    }

    /// The latest word of a literal's slot in which it is not false, if its variable is held as one.
    pub(super) fn last_word_allowing(&self, literal: Literal) -> u64 {
        let (mut word, mut at) = (self.words[literal.slot()], self.last[literal.slot()]);
        while !literal.is_wide()
            && word & literal.data == 0
            && let Some(change) = self.changes.get(at as usize)
        {
            (word, at) = (change.before, change.previous);
        }
        word
    }

    /// The last change to a slot before another change.
    pub(super) fn last_before(&self, slot: usize, time: usize) -> Option<usize> {
        let mut at = self.last[slot] as usize;
        while at >= time {
            at = self.changes.get(at)?.previous as usize;
        }
        Some(at)
    }

    /// Reports the changes that make a true literal so, the latest first, each with the part that it accounts for.
    /// Returns the work that it took.
    #[inline]
    pub(crate) fn supports(&self, literal: Literal, mut each: impl FnMut(usize, Literal)) -> usize {
        let (mut at, mut passed) = (self.last[literal.slot()], 0);
        if literal.is_wide() {
            while let Some(change) = self.changes.get(at as usize) {
                if !literal.holds_in(change.before) {
                    each(at as usize, literal);
                    break;
                }
                (at, passed) = (change.previous, passed + 1);
            }
            return passed;
        }
        let mut unexplained = !literal.data & self.root[literal.slot()];
        while unexplained != 0
            && let Some(change) = self.changes.get(at as usize)
        {
            if change.before & unexplained != 0 {
                each(at as usize, literal.with(!(unexplained & !change.literal.data)));
                unexplained &= change.literal.data;
            }
            at = change.previous;
        }
        0
    }
}

impl Past<'_> {
    readers!();

    #[inline]
    fn word(&self, slot: usize) -> u64 {
        let (mut word, mut at) = (self.domains.words[slot], self.domains.last[slot]);
        while at >= self.time
            && let Some(change) = self.domains.changes.get(at as usize)
        {
            (word, at) = (change.before, change.previous);
        }
        word
    }

    /// The domains as they are now, which are quicker to read.
    #[inline]
    pub(crate) fn present(&self) -> &Domains {
        self.domains
    }

    /// Whether the statement holds with nothing assumed, so that no reason needs it.
    #[inline]
    pub(crate) fn is_given(&self, literal: Literal) -> bool {
        literal.holds_in(self.domains.root[literal.slot()])
    }

    /// A side's height with nothing assumed.
    #[inline]
    pub(crate) fn given_height(&self, side: Side) -> i64 {
        side.height_in(self.domains.root[side.slot()])
    }

    /// The least or the greatest value with nothing assumed.
    #[inline]
    pub(crate) fn given_bound(&self, var: Var, is_upper: bool) -> i64 {
        let root = &self.domains.root[var.slot()..];
        var.offset().wrapping_add(match (var.is_wide(), is_upper) {
            (true, false) => root[0] as i64,
            (true, true) => !root[1] as i64,
            (false, false) => root[0].trailing_zeros().into(),
            (false, true) => 63 - i64::from(root[0].leading_zeros()),
        })
    }
}
