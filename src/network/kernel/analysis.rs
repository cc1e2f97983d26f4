//! Conflict analysis: from a failure back along the reasons, to a clause worth learning or to the assumptions behind it.

use super::domains::Antecedent;
use super::fixpoint::Kernel;
use super::lit::{Lit, merge_alternatives};
use crate::base::IS_CHECKED;
use crate::base::{Budget, Result};

/// How far back a literal's reasons are followed to show that a clause can do without it.
const MOST_DEPTH: usize = 12;
/// A propagator on more variables is not asked for a reason just to shorten a clause.
const MOST_ASKED: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unseen,
    /// The nogood needs this much of the change.
    Needed(Lit),
    /// All of it follows from what the nogood needs.
    Implied,
    Independent,
}

#[derive(Default)]
pub(crate) struct Analysis {
    /// For each change on the trail.
    marks: Vec<Mark>,
    seen: Vec<usize>,
    /// The needed changes below the conflict's level.
    earlier: Vec<usize>,
    facts: Vec<Lit>,
    /// The clause learnt. Its first literal is the one that it asserts, and its second has the highest level of the others.
    pub clause: Vec<Lit>,
    /// What took part, the latest first.
    pub involved: Vec<Lit>,
}

/// The result of analysing a conflict.
pub(crate) enum Learnt {
    /// The clause asserts its first literal after a backjump to this level. Its LBD is the number of levels that it spans.
    Nogood { level: usize, lbd: usize },
    /// It does not depend on any level above the floor.
    Refutation,
}

impl Analysis {
    fn start(&mut self, kernel: &Kernel) {
        self.seen.drain(..).for_each(|change| self.marks[change] = Mark::Unseen);
        self.marks.resize(self.marks.len().max(kernel.domains.trail.len()), Mark::Unseen);
        self.earlier.clear();
        self.facts.clear();
        self.involved.clear();
    }

    /// Marks the changes behind the facts, and returns how many new ones are at or after `from`.
    #[inline]
    fn need_facts(&mut self, kernel: &mut Kernel, from: usize, budget: &Budget) -> Result<usize> {
        let (mut new, mut work) = (0, 0);
        for fact in self.facts.drain(..) {
            assert!(!IS_CHECKED || kernel.domains.is_true(fact), "a reason is not true");
            work += kernel.domains.supports(fact, |change, part| match &mut self.marks[change] {
                Mark::Needed(known) => *known = known.and(part),
                unseen => {
                    *unseen = Mark::Needed(part);
                    self.seen.push(change);
                    self.involved.push(part);
                    if change >= from { new += 1 } else { self.earlier.push(change) }
                }
            });
        }
        kernel.pay(work, budget).map(|()| new)
    }

    /// Resolves the kernel's conflict up to the first unique implication point (UIP). Levels up to `floor`
    /// may have several decisions, so nothing is learnt from a conflict there.
    pub fn learn(&mut self, kernel: &mut Kernel, floor: usize, budget: &Budget) -> Result<Learnt> {
        self.start(kernel);
        kernel.conflict_facts(&mut self.facts);
        let mut level = 0;
        for &fact in &self.facts {
            kernel
                .domains
                .supports(fact, |change, _| level = level.max(kernel.domains.trail[change].level as usize));
        }
        if level <= floor {
            return Ok(Learnt::Refutation);
        }
        let from = kernel.domains.start_of(level);
        let (mut open, mut change) = (self.need_facts(kernel, from, budget)?, kernel.domains.trail.len());
        let asserted = loop {
            change -= 1;
            let Mark::Needed(wanted) = self.marks[change] else { continue };
            if open == 1 {
                break wanted;
            }
            kernel.explain(change, wanted, &mut self.facts);
            open = open - 1 + self.need_facts(kernel, from, budget)?;
        };

        let mut earlier = std::mem::take(&mut self.earlier);
        let levels =
            earlier.iter().fold(0u64, |levels, &it| levels | 1 << (kernel.domains.trail[it].level % 64));
        earlier.retain(|&change| !self.follows(kernel, change, levels, 0));
        let learnt = self.write_clause(kernel, asserted, &mut earlier);
        self.earlier = earlier;
        Ok(learnt)
    }

    /// Recursive minimisation: whether a change follows from those that the nogood needs.
    fn follows(&mut self, kernel: &mut Kernel, change: usize, levels: u64, depth: usize) -> bool {
        let made = kernel.domains.trail[change];
        let is_cheap = match made.antecedent {
            Antecedent::Decision => false,
            Antecedent::Lazy { propagator, .. } => {
                (1..=MOST_ASKED).contains(&kernel.posted[propagator as usize].scope.len())
            }
            Antecedent::Clause(_) | Antecedent::Stored { .. } | Antecedent::Channel(_) => true,
        };
        if !is_cheap || depth > MOST_DEPTH || levels >> (made.level % 64) & 1 == 0 {
            return false;
        }
        let first = self.facts.len();
        kernel.explain(change, made.lit, &mut self.facts);
        let mut follows = true;
        while follows
            && self.facts.len() > first
            && let Some(fact) = self.facts.pop()
        {
            let mut supports = smallvec::SmallVec::<[_; 4]>::new();
            kernel.domains.supports(fact, |change, part| supports.push((change, part)));
            follows = supports.into_iter().all(|(change, part)| match self.marks[change] {
                Mark::Needed(known) => known.and(part) == known,
                Mark::Implied => true,
                Mark::Independent => false,
                Mark::Unseen => {
                    let follows = self.follows(kernel, change, levels, depth + 1);
                    self.marks[change] = if follows { Mark::Implied } else { Mark::Independent };
                    self.seen.push(change);
                    follows
                }
            });
        }
        self.facts.truncate(first);
        follows
    }

    fn write_clause(&mut self, kernel: &Kernel, mut asserted: Lit, earlier: &mut Vec<usize>) -> Learnt {
        let part = |change: usize| {
            if let Mark::Needed(part) = self.marks[change] { part } else { Lit::TRUE }
        };
        earlier.retain(|&change| {
            let is_apart = part(change).slot() != asserted.slot();
            asserted = if is_apart { asserted } else { asserted.and(part(change)) };
            is_apart
        });
        earlier.sort_unstable();
        let level = |&change: &usize| kernel.domains.trail[change].level as usize;
        self.clause.clear();
        self.clause.extend(earlier.iter().map(|&change| !part(change)));
        merge_alternatives(&mut self.clause);
        let latest = earlier.last().map(|&change| (!part(change)).slot());
        if let Some(second) = self.clause.iter().position(|literal| Some(literal.slot()) == latest) {
            self.clause.swap(0, second);
        }
        self.clause.insert(0, !asserted);
        let lbd = 1 + earlier.chunk_by(|a, b| level(a) == level(b)).count();
        Learnt::Nogood { level: earlier.last().map_or(0, level), lbd }
    }

    /// The changes that the kernel's conflict rests on, in order, each with the part of it that matters.
    pub fn cone(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<Vec<(usize, Lit)>> {
        let mut facts = Vec::new();
        kernel.conflict_facts(&mut facts);
        self.cone_of(kernel, facts, budget)
    }

    /// The same for some true literals.
    pub fn cone_of(
        &mut self,
        kernel: &mut Kernel,
        facts: Vec<Lit>,
        budget: &Budget,
    ) -> Result<Vec<(usize, Lit)>> {
        self.start(kernel);
        self.facts = facts;
        self.need_facts(kernel, 0, budget)?;
        let mut cone = Vec::new();
        for change in (0..kernel.domains.trail.len()).rev() {
            if let Mark::Needed(wanted) = self.marks[change] {
                cone.push((change, wanted));
                kernel.explain(change, wanted, &mut self.facts);
                self.need_facts(kernel, 0, budget)?;
            }
        }
        cone.reverse();
        Ok(cone)
    }
}
