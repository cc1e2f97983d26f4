//! What is left of each clause and propagator as the domains now stand.

use std::ops::Range;

use smallvec::SmallVec;

use crate::network::kernel::{Kernel, Lit, Residue, View};

/// The position of a propagator's guard, which is not in its scope.
pub(super) const GUARD: u32 = u32::MAX;

/// Open variables that one constraint ties together.
pub(super) struct Tie {
    pub constraint: u32,
    pub positions: Range<usize>,
    /// In [`Residuals::words`].
    pub words: Range<usize>,
    /// In [`Residuals::open`].
    pub open: Range<usize>,
    /// It is a clause with no fixed variable, so the variables' domains say all about it.
    pub is_implied: bool,
    pub is_visited: bool,
}

/// The constraints are the kernel's propagators, and then its clauses. A block counts as its wide variable.
pub(super) struct Residuals {
    clauses: Vec<Box<[Lit]>>,
    /// For each variable, the constraints that it is in and its position there.
    pub uses: Vec<SmallVec<[(u32, u32); 4]>>,
    round: u64,
    /// For each constraint, the last round in which it was described, and its ties then.
    described: Vec<(u64, Range<usize>)>,
    pub ties: Vec<Tie>,
    pub words: Vec<u64>,
    pub open: Vec<View>,
    residue: Residue,
    pub work: usize,
}

impl Residuals {
    pub fn new(kernel: &Kernel) -> Self {
        let unsatisfied =
            kernel.all_clauses().filter(|clause| !clause.iter().any(|&it| kernel.domains.is_true(it)));
        let clauses: Vec<Box<[Lit]>> = unsatisfied.map(Box::from).collect();
        let owner = |var: View| kernel.domains.owner(var).index();
        let mut uses = vec![SmallVec::new(); kernel.domains.vars().len()];
        for (constraint, posted) in (0..).zip(&kernel.posted) {
            (0..)
                .zip(&posted.scope)
                .for_each(|(position, var)| uses[owner(*var)].push((constraint, position)));
            uses[owner(posted.guard.var())].push((constraint, GUARD));
        }
        for (constraint, clause) in (kernel.posted.len() as u32..).zip(&clauses) {
            clause.iter().for_each(|literal| uses[owner(literal.var())].push((constraint, 0)));
        }
        let (described, (ties, words, open, residue)) =
            (vec![(0, 0..0); kernel.posted.len() + clauses.len()], Default::default());
        Self { clauses, uses, round: 0, described, ties, words, open, residue, work: 0 }
    }

    /// Forgets the descriptions, as the domains have changed.
    pub fn refresh(&mut self) {
        self.round += 1;
        self.ties.clear();
        self.words.clear();
        self.open.clear();
    }

    /// The places in `ties` of what is left of a constraint.
    pub fn describe(&mut self, kernel: &mut Kernel, constraint: u32) -> Range<usize> {
        if self.described[constraint as usize].0 != self.round {
            let first = self.ties.len();
            match (constraint as usize).checked_sub(kernel.posted.len()) {
                Some(clause) => self.describe_clause(kernel, constraint, clause),
                None => self.describe_propagator(kernel, constraint),
            }
            self.described[constraint as usize] = (self.round, first..self.ties.len());
        }
        self.described[constraint as usize].1.clone()
    }

    fn describe_clause(&mut self, kernel: &Kernel, constraint: u32, clause: usize) {
        let (domains, literals, first) = (&kernel.domains, &self.clauses[clause], self.open.len());
        self.work += 2 + literals.len();
        if !literals.iter().any(|&literal| domains.is_true(literal)) {
            self.open.extend(
                literals
                    .iter()
                    .filter(|&&literal| !domains.is_false(literal))
                    .map(|literal| domains.owner(literal.var())),
            );
            let (open, is_implied) = (first..self.open.len(), self.open.len() - first == literals.len());
            self.ties.push(Tie {
                constraint,
                positions: 0..usize::MAX,
                words: 0..0,
                open,
                is_implied,
                is_visited: false,
            });
        }
    }

    fn describe_propagator(&mut self, kernel: &mut Kernel, constraint: u32) {
        let (domains, posted, residue) =
            (&kernel.domains, &mut kernel.posted[constraint as usize], &mut self.residue);
        if domains.is_false(posted.guard) {
            return;
        }
        self.work += 10 + 3 * posted.scope.len();
        let is_enforced = domains.is_true(posted.guard);
        residue.words.clear();
        residue.groups.clear();
        if !posted.propagator.residue(domains, is_enforced, residue) {
            residue.words.extend(
                posted.scope.iter().filter(|&&var| domains.is_fixed(var)).map(|&var| domains.min(var) as u64),
            );
            residue.close_whole();
        }
        let mut start = 0;
        for (positions, end) in residue.groups.drain(..) {
            let (first_open, first_word, words) =
                (self.open.len(), self.words.len(), &residue.words[start..end]);
            let scope = posted.scope[positions.start..positions.end.min(posted.scope.len())].iter().copied();
            self.open.extend(
                scope
                    .chain((!is_enforced).then(|| posted.guard.var()))
                    .filter(|&var| !domains.is_fixed(var))
                    .map(|var| domains.owner(var)),
            );
            if self.open.len() > first_open {
                self.words.extend(words);
                let (words, open) = (first_word..self.words.len(), first_open..self.open.len());
                self.ties.push(Tie {
                    constraint,
                    positions,
                    words,
                    open,
                    is_implied: false,
                    is_visited: false,
                });
            }
            start = end;
        }
    }

    /// Adds a tie to a subproblem's key.
    pub fn write(&self, tie: usize, key: &mut Vec<u64>) {
        let Tie { constraint, words, .. } = &self.ties[tie];
        key.push(u64::from(*constraint) << 32 | words.len() as u64);
        key.extend(&self.words[words.clone()]);
    }
}
