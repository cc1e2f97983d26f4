//! A fast path for probing, where every propagator is on a few Booleans and can filter them as two words.
//!
//! A probe needs no reasons and no trail of the kernel's, so it runs on a copy of the domains that is laid out by
//! propagator. Probes meet the same few states of a propagator again and again, so a table remembers what those come to.

use smallvec::SmallVec;

use crate::base::set::ones;
use crate::network::kernel::{Kernel, View};

/// More entries than this no longer stay in the processor's cache, and gain nothing.
const MOST_REMEMBERED: usize = 1 << 13;

/// The positions that can be 0, and those that can be 1.
type Words = [u64; 2];

#[derive(Clone, Copy, Default)]
struct Memo {
    /// One more than the propagator's number.
    key: u32,
    before: Words,
    /// Both are 0 on a failure.
    after: Words,
}

pub(super) struct Packed {
    /// For each propagator.
    words: Vec<Words>,
    /// For each variable, its propagators with its position in each.
    uses: Vec<SmallVec<[(u32, u32); 2]>>,
    /// Empty until the first probe, which an easy problem never makes.
    memos: Vec<Memo>,
    queue: Vec<u32>,
    is_queued: Vec<bool>,
    /// The words of the propagators before the last probe queued them.
    saved: Vec<(u32, Words)>,
    /// What it has decided: twice a variable's index, plus its value.
    pub decided: Vec<u32>,
    /// As for [`Kernel::touched`].
    pub touched: u64,
    pub work: usize,
}

impl Packed {
    /// `None` unless all propagators suit. The clauses are left out, which only makes probes weaker.
    pub fn new(kernel: &Kernel) -> Option<Self> {
        let mut uses = vec![SmallVec::<[(u32, u32); 2]>::new(); kernel.domains.vars().len()];
        for (number, posted) in (0..).zip(&kernel.posted) {
            let repeats = (0..).zip(&posted.scope).fold(false, |repeats, (position, var)| {
                let is_repeated = uses[var.index()].last().is_some_and(|last| last.0 == number);
                uses[var.index()].push((number, position));
                repeats || is_repeated
            });
            if repeats
                || !posted.propagator.has_packed_filter()
                || !kernel.domains.holds_at_root(posted.guard)
            {
                return None;
            }
        }
        let count = kernel.posted.len();
        let (memos, queue, saved, decided, touched, work) = Default::default();
        let (words, is_queued) = (vec![[0; 2]; count], vec![false; count]);
        let mut packed = Self { words, uses, memos, queue, is_queued, saved, decided, touched, work };
        packed.copy(kernel, u64::MAX);
        Some(packed)
    }

    /// Whether it can probe this variable.
    pub fn reads(&self, var: View) -> bool {
        self.uses.get(var.index()).is_some_and(|uses| !uses.is_empty())
    }

    /// Reads the domains again for the touched propagators.
    pub fn copy(&mut self, kernel: &Kernel, touched: u64) {
        let count = self.words.len();
        for number in ones(touched).flat_map(|first| (first..count).step_by(64)) {
            let cells = kernel.posted[number].scope.iter().map(|&var| kernel.domains.bits(var));
            self.work += cells.len();
            self.words[number] =
                cells.rfold([0; 2], |[zeros, ones], bits| [zeros << 1 | bits & 1, ones << 1 | bits >> 1]);
        }
    }

    /// Gives a variable a value in all of its propagators but one, which has it already.
    #[inline(always)]
    fn decide(&mut self, var: usize, value: usize, author: u32) {
        self.decided.push((2 * var + value) as u32);
        for &(number, position) in self.uses[var].iter().filter(|it| it.0 != author) {
            let words = &mut self.words[number as usize];
            if !std::mem::replace(&mut self.is_queued[number as usize], true) {
                self.saved.push((number, *words));
                self.queue.push(number);
            }
            words[1 - value] &= !(1 << position);
        }
    }

    /// Whether propagation ends without a failure if an open variable has this value. It changes no domain.
    pub fn allows(&mut self, var: View, value: usize, kernel: &Kernel) -> bool {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        if self.memos.is_empty() {
            self.memos =
                vec![Memo::default(); (8 * self.uses.len()).next_power_of_two().min(MOST_REMEMBERED)];
        }
        self.decided.clear();
        self.decide(var.index(), value, u32::MAX);
        let (mut done, mut holds) = (0, true);
        while let Some(&number) = self.queue.get(done).filter(|_| holds) {
            let (before, posted) = (self.words[number as usize], &kernel.posted[number as usize]);
            let hash =
                (before[0].wrapping_mul(ODD) ^ before[1]).wrapping_mul(ODD) >> (64 - MOST_REMEMBERED.ilog2());
            let slot = (hash as usize + number as usize) & (self.memos.len() - 1);
            let memo = &mut self.memos[slot];
            if (memo.key, memo.before) != (number + 1, before) {
                *memo = Memo { key: number + 1, before, after: posted.propagator.packed_filter(before) };
                self.work += 25;
            }
            let after = memo.after;
            (done, holds, self.is_queued[number as usize]) = (done + 1, after != [0; 2], false);
            self.words[number as usize] = after;
            for position in ones(if holds { before[0] & !after[0] | before[1] & !after[1] } else { 0 }) {
                self.decide(posted.scope[position].index(), (after[1] >> position & 1) as usize, number);
            }
        }
        self.work += 6 + 6 * done + 3 * self.decided.len();
        self.queue.clear();
        for (number, words) in self.saved.drain(..).rev() {
            (self.words[number as usize], self.is_queued[number as usize]) = (words, false);
            self.touched |= 1 << (number % 64);
        }
        holds
    }
}
