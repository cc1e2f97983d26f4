//! Clauses, propagated by two watched literals each.

use super::domains::{Antecedent, Domains};
use super::lit::Lit;
use super::watches::{Watch, Watches};
use crate::base::set::ones;

const IS_BINARY: u32 = 1 << 31;
/// Places in the arena must leave the flag free.
pub(super) const MOST_LITERALS: usize = IS_BINARY as usize / 2;
/// A clause whose LBD is at most this is kept for good.
const CORE_LBD: u64 = 2;
/// A header's data holds a learnt clause's LBD, then these flags, and in its upper half
/// the position at which the last search for a watch ended.
const WAS_USED: u64 = 1 << 31;
const IS_VIVIFIED: u64 = 1 << 30;
/// It is also the LBD of a clause that a shorter one has replaced.
const LBD: u64 = IS_VIVIFIED - 1;

#[derive(Default)]
pub(super) struct Clauses {
    /// Each clause is a header and its literals. The header's key is the length.
    arena: Vec<Lit>,
    pub watches: Watches,
    pub learnt: usize,
}

impl Clauses {
    pub fn size(&self) -> usize {
        self.arena.len()
    }

    #[inline]
    pub fn literals(&self, clause: u32) -> &[Lit] {
        &self.arena[clause as usize + 1..][..self.arena[clause as usize].key as usize]
    }

    pub fn all(&self) -> impl Iterator<Item = u32> {
        let next = |&clause: &usize| Some(clause + 1 + self.arena.get(clause)?.key as usize);
        std::iter::successors(Some(0), next)
            .take_while(|&clause| clause < self.arena.len())
            .map(|it| it as u32)
    }

    /// Adds a clause of two or more literals, and watches the first two. `lbd` is 0 unless it is learnt.
    pub fn add(&mut self, literals: &[Lit], lbd: usize, domains: &Domains) -> u32 {
        let clause = self.arena.len() as u32;
        self.arena.push(Lit { key: literals.len() as u32, data: lbd as u64 | WAS_USED });
        self.arena.extend_from_slice(literals);
        self.learnt += usize::from(lbd > 0);
        let flagged = if literals.len() == 2 { clause | IS_BINARY } else { clause };
        for (watched, blocker) in [(literals[0], literals[1]), (literals[1], literals[0])] {
            self.watches.push(watched, domains.last_word_allowing(watched), blocker, flagged);
        }
        clause
    }

    #[inline]
    pub fn note_use(&mut self, clause: u32) {
        self.arena[clause as usize].data |= WAS_USED;
    }

    pub fn note_vivified(&mut self, clause: u32) {
        self.arena[clause as usize].data |= IS_VIVIFIED;
    }

    pub fn unvivified(&self, most_lbd: u64) -> Vec<u32> {
        let rank = |clause: u32| self.arena[clause as usize].data & (LBD | IS_VIVIFIED);
        let suits = |&clause: &u32| (1..=most_lbd).contains(&rank(clause)) && self.literals(clause).len() > 2;
        let mut clauses = Vec::from_iter(self.all().filter(suits));
        clauses.sort_by_key(|&clause| (rank(clause), !clause));
        clauses
    }

    /// Leaves a learnt clause for the next reduction to drop, and returns its LBD.
    pub fn retire(&mut self, clause: u32) -> usize {
        let header = &mut self.arena[clause as usize];
        let lbd = header.data & LBD;
        header.data |= LBD;
        lbd as usize
    }

    /// Visits the clauses in which a change has made a watched literal false. Gives one that is now false.
    #[inline]
    pub fn propagate(
        &mut self,
        literal: Lit,
        before: u64,
        domains: &mut Domains,
        work: &mut usize,
    ) -> Result<(), u32> {
        if !self.watches.has_any(literal.var()) {
            return Ok(());
        }
        let now = domains.words[literal.slot()];
        if literal.is_wide() {
            let (place, passed) = (self.watches.place(!literal), before as i64..now as i64);
            for bucket in self.watches.bounds[place].between(passed.start, passed.end) {
                let mut watches = std::mem::take(&mut self.watches.bounds[place].buckets[bucket]);
                let result = self.visit::<true>(&mut watches, !literal, [before, now], domains, work);
                self.watches.bounds[place].buckets[bucket] = watches;
                result?;
            }
            return Ok(());
        }
        let first = self.watches.place(literal);
        for place in ones(before & !now).map(|value| first + value) {
            if !self.watches.lists[place].is_empty() {
                let mut watches = std::mem::take(&mut self.watches.lists[place]);
                let result = self.visit::<false>(&mut watches, literal, [before, now], domains, work);
                self.watches.lists[place] = watches;
                result?;
            }
        }
        Ok(())
    }

    /// Goes through some watches on literals that have the slot of `like`.
    #[inline]
    fn visit<const IS_WIDE: bool>(
        &mut self,
        watches: &mut Vec<Watch>,
        like: Lit,
        [before, now]: [u64; 2],
        domains: &mut Domains,
        work: &mut usize,
    ) -> Result<(), u32> {
        let mut at = 0;
        *work += 1 + 2 * watches.len();
        while let Some(watch) = watches.get_mut(at) {
            at += 1;
            let is_untouched = match IS_WIDE {
                true => (!watch.data).wrapping_sub(before) >= now.wrapping_sub(before),
                false => now & !watch.data == 0,
            };
            if is_untouched | domains.is_true(watch.blocker) {
                continue;
            } else if !IS_WIDE && watch.data & now != 0 {
                at -= 1;
                let Watch { data, blocker, clause } = watches.swap_remove(at);
                self.watches.push(like.with(data), now, blocker, clause);
                continue;
            }
            let clause = watch.clause & !IS_BINARY;
            if watch.clause & IS_BINARY == 0 {
                let Some((header, rest)) = self.arena[clause as usize..].split_first_mut() else { continue };
                let literals = &mut rest[..header.key as usize];
                if literals[0].slot() == like.slot() {
                    literals.swap(0, 1);
                }
                watch.blocker = literals[0];
                *work += 6;
                if domains.is_true(watch.blocker) {
                    continue;
                }
                let (resume, is_left) =
                    (((header.data >> 32) as usize).max(2), |it: &Lit| !domains.is_false(*it));
                let other = match literals[resume..].iter().position(is_left) {
                    Some(further) => Some(resume + further),
                    None => literals[2..resume].iter().position(is_left).map(|earlier| 2 + earlier),
                };
                if let Some(other) = other {
                    literals.swap(1, other);
                    *work += other.abs_diff(resume);
                    header.data = header.data & u64::from(u32::MAX) | (other as u64) << 32;
                    self.watches.push(literals[1], domains.words[literals[1].slot()], watch.blocker, clause);
                    at -= 1;
                    watches.swap_remove(at);
                    continue;
                }
                *work += literals.len();
            }
            if domains.is_false(watch.blocker) {
                return Err(clause);
            }
            domains.narrow(watch.blocker, Antecedent::Clause(clause));
        }
        Ok(())
    }

    /// At a fixpoint of level 0: drops what is satisfied, and the less useful half of what was learnt. A clause of the
    /// middle tier, with an LBD of at most `tier_lbd`, is safe for as long as it is used.
    pub fn reduce(&mut self, tier_lbd: u64, domains: &Domains) {
        let lbd = |clause: u32| self.arena[clause as usize].data & LBD;
        let is_idle = |clause: u32| self.arena[clause as usize].data & WAS_USED == 0;
        let is_doubtful =
            |&clause: &u32| lbd(clause) > if is_idle(clause) { CORE_LBD } else { tier_lbd.max(CORE_LBD) };
        let (mut dropped, mut doubtful): (Vec<_>, Vec<_>) =
            self.all().filter(is_doubtful).partition(|&it| lbd(it) == LBD);
        doubtful.sort_by_key(|&clause| (is_idle(clause), lbd(clause), !clause));
        dropped.extend(doubtful.split_off(doubtful.len() / 2));
        dropped.sort_unstable();

        let mut watches = std::mem::take(&mut self.watches);
        watches.clear();
        let (mut kept, mut open) = (Self { arena: Vec::new(), watches, learnt: 0 }, Vec::new());
        for clause in self.all().filter(|clause| dropped.binary_search(clause).is_err()) {
            if !self.literals(clause).iter().any(|&literal| domains.is_true(literal)) {
                open.clear();
                open.extend(self.literals(clause).iter().filter(|&&literal| !domains.is_false(literal)));
                let added = kept.add(&open, lbd(clause) as usize, domains);
                kept.arena[added as usize].data = self.arena[clause as usize].data & (LBD | IS_VIVIFIED);
            }
        }
        *self = kept;
    }
}
