//! Conflict analysis: from a failure back along the reasons, to a clause worth learning or to the assumptions behind it.

use super::domains::Antecedent;
use super::literal::{Literal, merge_alternatives};
use super::store::Kernel;
use crate::base::Result;

/// How far back a literal's reasons are followed to show that a clause can do without it.
const MOST_DEPTH: usize = 12;
/// For that, a propagator on more variables is not worth asking.
const MOST_ASKED: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Unseen,
    /// The nogood needs this much of the change.
    Needed(Literal),
    /// All of it follows from what the nogood needs.
    Implied,
    Independent,
}

#[derive(Default)]
pub(crate) struct Analysis {
    /// For each change on the trail.
    standing: Vec<Standing>,
    seen: Vec<usize>,
    /// The needed changes below the conflict's level.
    earlier: Vec<usize>,
    facts: Vec<Literal>,
    /// The clause learnt. Its first literal is the one that it asserts, and its second has the highest level of the others.
    pub clause: Vec<Literal>,
    /// What took part, the latest first.
    pub involved: Vec<Literal>,
}

/// What a conflict teaches.
pub(crate) enum Lesson {
    /// The clause asserts its first literal at this level, and spans so many.
    Clause { level: usize, span: usize },
    /// It does not depend on any level above the floor.
    Refutation,
}

impl Analysis {
    fn start(&mut self, kernel: &Kernel) {
        self.seen.drain(..).for_each(|change| self.standing[change] = Standing::Unseen);
        self.standing.resize(self.standing.len().max(kernel.domains.changes.len()), Standing::Unseen);
        self.earlier.clear();
        self.involved.clear();
    }

    /// Marks the changes behind the facts, and returns how many new ones are at or after `from`.
    #[inline]
    fn need_facts(&mut self, kernel: &Kernel, from: usize) -> Result<usize> {
        let (mut new, mut work) = (0, 0);
        for fact in self.facts.drain(..) {
            debug_assert!(kernel.domains.is_true(fact), "a reason is not true");
            work += kernel.domains.supports(fact, |change, part| match &mut self.standing[change] {
                Standing::Needed(known) => *known = known.and(part),
                unseen => {
                    *unseen = Standing::Needed(part);
                    self.seen.push(change);
                    self.involved.push(part);
                    if change >= from { new += 1 } else { self.earlier.push(change) }
                }
            });
        }
        kernel.budget.tick(work).map(|()| new)
    }

    /// Resolves the kernel's conflict up to the first unique implication point. Levels up to `floor`
    /// may have several decisions, so nothing is learnt from a conflict there.
    pub fn learn(&mut self, kernel: &mut Kernel, floor: usize) -> Result<Lesson> {
        self.start(kernel);
        kernel.conflict_facts(&mut self.facts);
        let mut level = 0;
        for &fact in &self.facts {
            kernel
                .domains
                .supports(fact, |change, _| level = level.max(kernel.domains.changes[change].level as usize));
        }
        if level <= floor {
            self.facts.clear();
            return Ok(Lesson::Refutation);
        }
        let from = kernel.domains.start_of(level);
        let (mut open, mut change) = (self.need_facts(kernel, from)?, kernel.domains.changes.len());
        let asserted = loop {
            change -= 1;
            let Standing::Needed(wanted) = self.standing[change] else { continue };
            if open == 1 {
                break wanted;
            }
            kernel.explain(change, wanted, &mut self.facts);
            open = open - 1 + self.need_facts(kernel, from)?;
        };

        let mut earlier = std::mem::take(&mut self.earlier);
        let levels =
            earlier.iter().fold(0u64, |levels, &it| levels | 1 << (kernel.domains.changes[it].level % 64));
        earlier.retain(|&change| !self.follows(kernel, change, levels, 0));
        let lesson = self.write_clause(kernel, asserted, &mut earlier);
        self.earlier = earlier;
        Ok(lesson)
    }

    /// Whether a change follows from those that the nogood needs.
    fn follows(&mut self, kernel: &mut Kernel, change: usize, levels: u64, depth: usize) -> bool {
        let made = kernel.domains.changes[change];
        let is_cheap = match made.antecedent {
            Antecedent::Decision => false,
            Antecedent::Lazy { propagator, .. } => {
                kernel.posted[propagator as usize].scope.len() <= MOST_ASKED
            }
            Antecedent::Clause(_) | Antecedent::Stored { .. } => true,
        };
        if !is_cheap || depth > MOST_DEPTH || levels >> (made.level % 64) & 1 == 0 {
            return false;
        }
        let first = self.facts.len();
        kernel.explain(change, made.literal, &mut self.facts);
        let mut follows = true;
        while follows
            && self.facts.len() > first
            && let Some(fact) = self.facts.pop()
        {
            let mut supports = smallvec::SmallVec::<[_; 4]>::new();
            kernel.domains.supports(fact, |change, part| supports.push((change, part)));
            follows = supports.into_iter().all(|(change, part)| match self.standing[change] {
                Standing::Needed(known) => known.and(part) == known,
                Standing::Implied => true,
                Standing::Independent => false,
                Standing::Unseen => {
                    let follows = self.follows(kernel, change, levels, depth + 1);
                    self.standing[change] = if follows { Standing::Implied } else { Standing::Independent };
                    self.seen.push(change);
                    follows
                }
            });
        }
        self.facts.truncate(first);
        follows
    }

    fn write_clause(&mut self, kernel: &Kernel, mut asserted: Literal, earlier: &mut Vec<usize>) -> Lesson {
        let part = |change: usize| {
            if let Standing::Needed(part) = self.standing[change] { part } else { Literal::TRUE }
        };
        earlier.retain(|&change| {
            let is_apart = part(change).slot() != asserted.slot();
            asserted = if is_apart { asserted } else { asserted.and(part(change)) };
            is_apart
        });
        earlier.sort_unstable();
        let level = |&change: &usize| kernel.domains.changes[change].level as usize;
        self.clause.clear();
        self.clause.extend(earlier.iter().map(|&change| !part(change)));
        merge_alternatives(&mut self.clause);
        let latest = earlier.last().map(|&change| (!part(change)).slot());
        if let Some(second) = self.clause.iter().position(|literal| Some(literal.slot()) == latest) {
            self.clause.swap(0, second);
        }
        self.clause.insert(0, !asserted);
        let span = 1 + earlier.chunk_by(|a, b| level(a) == level(b)).count();
        Lesson::Clause { level: earlier.last().map_or(0, level), span }
    }

    /// The changes that the kernel's conflict rests on, in order, each with the part of it that matters.
    pub fn cone(&mut self, kernel: &mut Kernel) -> Result<Vec<(usize, Literal)>> {
        let mut facts = Vec::new();
        kernel.conflict_facts(&mut facts);
        self.cone_of(kernel, facts)
    }

    /// The same for some true literals.
    pub fn cone_of(&mut self, kernel: &mut Kernel, facts: Vec<Literal>) -> Result<Vec<(usize, Literal)>> {
        self.start(kernel);
        self.facts = facts;
        self.need_facts(kernel, 0)?;
        let mut cone = Vec::new();
        for change in (0..kernel.domains.changes.len()).rev() {
            if let Standing::Needed(wanted) = self.standing[change] {
                cone.push((change, wanted));
                kernel.explain(change, wanted, &mut self.facts);
                self.need_facts(kernel, 0)?;
            }
        }
        cone.reverse();
        Ok(cone)
    }
}
