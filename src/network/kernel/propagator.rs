//! What a propagator is, and what it may do.

use std::any::Any;
use std::ops::{Deref, Range};

use super::domains::{Antecedent, Cells, Domains, Past};
use super::lit::Lit;
use super::view::{SignedVar, View};
use crate::base::IS_CHECKED;
use crate::base::{Budget, Error};
use crate::network::model::{self, Halt};

pub(crate) type Because<'a> = model::Because<'a, Lit>;

/// Removes values that one constraint rules out, and gives a reason for each removal.
///
/// It must keep every value that some solution of its constraint has, and must fail once its variables are fixed to
/// values that break it. Only `wakes` and `propagate` are needed for that, and `explain` where reasons are put off.
pub(crate) trait Propagator: Any + Send {
    /// Its scope, in order, with the changes that make it run.
    fn wakes(&self) -> Vec<Wake>;

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt>;

    /// Gives a reason that was put off: literals that were true in the past and that imply `wanted`, which is what was
    /// set or something weaker. Returns the work that this took, or 0 for a few looks at each variable.
    fn explain(&mut self, _hint: u32, _wanted: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        self.wakes().into_iter().for_each(|wake| past.describe(wake.var(), facts));
        0
    }

    fn priority(&self) -> Priority {
        Priority::Middling
    }

    /// Whether one run reaches its own fixpoint, provided that no variable occurs twice.
    fn is_idempotent(&self) -> bool {
        false
    }

    /// Whether it reads [`Propagation::changed`].
    fn is_incremental(&self) -> bool {
        false
    }

    /// For counting: describes what is left of the constraint at a fixpoint, with no group if nothing is. `is_enforced`
    /// says that its guard is true. If it returns `false`, the values of its fixed variables are the description.
    fn residue(&mut self, _domains: &Domains, _is_enforced: bool, _out: &mut Residue) -> bool {
        false
    }

    /// If it is a linear inequality, its slack wakes it and its `wakes` do not. Each run must then set the slack.
    fn inequality(&self) -> Option<&Inequality> {
        None
    }

    /// The inequality behind a bound that it set with this hint, if there is one. It adds the facts under which that holds.
    fn inequality_behind(&self, hint: u32, _past: Past, _facts: &mut Vec<Lit>) -> Option<Inequality> {
        self.inequality().filter(|_| hint != OVERFULL).cloned()
    }

    /// Whether its scope is at most 64 variables that are 0 or 1, and it has a [`packed_filter`](Self::packed_filter).
    fn has_packed_filter(&self) -> bool {
        false
    }

    /// Given the positions that can be 0 and those that can be 1, returns those that are so in some solution.
    fn packed_filter(&self, words: [u64; 2]) -> [u64; 2] {
        words
    }

    /// Whether it has [`marginals`](Self::marginals).
    fn has_marginals(&self) -> bool {
        false
    }

    /// Given a weight for each value of each of its two-valued variables, replaces those by the total weight
    /// of its solutions with that value. Returns the work done.
    fn marginals(&mut self, _weights: &mut Vec<[f64; 2]>) -> usize {
        0
    }
}

pub(crate) struct Posted {
    pub propagator: Box<dyn Propagator>,
    /// The constraint is in force where this is true.
    pub guard: Lit,
    pub scope: Box<[View]>,
}

/// Why a run of a propagator ended early.
#[derive(Debug)]
pub(super) enum Interruption {
    /// It concluded a literal that is false.
    Conflict(Lit, Antecedent),
    Limit(Error),
}

/// A propagator's access to the [`Domains`], which it reads through `Deref`.
#[derive(Debug)]
pub(crate) struct Propagation<'a> {
    pub(super) domains: &'a mut Domains,
    pub(super) propagator: u32,
    /// For an incremental propagator, the positions in its scope that have changed since its last run. `None` if any
    /// may have, and then that run may also have been cut short.
    pub changed: Option<&'a [u32]>,
    /// The guard is still open, so the propagator is only asked whether its constraint fails.
    pub is_trial: bool,
    /// For an inequality: how much its sum can rise before it has anything more to say. Less than `i64::MAX`.
    pub slack: Option<i64>,
    pub(super) interruption: Option<Interruption>,
    pub(super) work: usize,
    pub budget: &'a Budget,
}

impl Deref for Propagation<'_> {
    type Target = Domains;

    #[inline]
    fn deref(&self) -> &Domains {
        self.domains
    }
}

impl Propagation<'_> {
    /// Makes a literal true. It halts if no value would be left, or if the kernel needs nothing more of this run.
    #[inline]
    pub fn set(&mut self, lit: Lit, because: Because) -> Result<(), Halt> {
        if self.domains.is_true(lit) {
            return Ok(());
        }
        if self.domains.is_false(lit) {
            self.interruption = Some(Interruption::Conflict(lit, self.antecedent(because)));
        } else if !self.is_trial {
            let antecedent = self.antecedent(because);
            self.domains.narrow(lit, antecedent);
            return Ok(());
        }
        Err(Halt(()))
    }

    pub fn fail(&mut self, because: Because) -> Result<(), Halt> {
        self.set(Lit::FALSE, because)
    }

    /// See [`Domains::equals`].
    pub fn equals(&mut self, var: View, value: i64) -> Lit {
        self.domains.equals(var, value)
    }

    /// Removes one value at any width, given the facts that rule it out.
    pub fn remove(&mut self, var: View, value: i64, facts: &[Lit]) -> Result<(), Halt> {
        if !self.contains(var, value) {
            return Ok(());
        }
        // At a bound, moving that saves a block, and tells at once whether this was the last value.
        let (known, follows) = match value {
            _ if !var.is_wide() => return self.set(!var.within(var.bit(value)), Because::Of(facts)),
            _ if value == self.min(var) => (var.at_least(value), !var.at_most(value)),
            _ if value == self.max(var) => (var.at_most(value), !var.at_least(value)),
            _ => (Lit::TRUE, Lit::TRUE),
        };
        if follows != Lit::TRUE && (self.is_fixed(var) || self.known_equality(var, value).is_none()) {
            return self.set(
                follows,
                Because::Of(&smallvec::SmallVec::<[_; 8]>::from_iter(facts.iter().copied().chain([known]))),
            );
        } else if self.is_trial {
            return Err(Halt(()));
        }
        let is_equal = self.equals(var, value);
        self.set(!is_equal, Because::Of(facts))
    }

    pub fn add_cells(&mut self, values: impl IntoIterator<Item = u64>) -> Cells {
        self.domains.add_cells(values)
    }

    /// Changes a cell until the search backtracks.
    #[inline]
    pub fn put(&mut self, cell: Cells, value: u64) {
        self.domains.put(cell, value);
    }

    /// Accounts for small steps of work beyond one look at each variable.
    #[inline]
    pub fn spend(&mut self, work: usize) {
        self.work = self.work.saturating_add(work);
    }

    /// The same in a long run, which halts if that reaches a limit.
    #[inline]
    pub fn tick(&mut self, work: usize) -> Result<(), Halt> {
        self.budget.tick(work).map_err(|limit| {
            self.interruption = Some(Interruption::Limit(limit));
            Halt(())
        })
    }

    #[inline]
    fn antecedent(&mut self, because: Because) -> Antecedent {
        let propagator = self.propagator;
        match because {
            Because::Later(hint) => Antecedent::Lazy { propagator, hint },
            Because::Of(facts) => {
                assert!(
                    !IS_CHECKED || facts.iter().all(|&fact| self.domains.is_true(fact)),
                    "a reason is not true"
                );
                Antecedent::Stored { propagator, at: self.domains.store_reason(facts) }
            }
        }
    }
}

/// The changes to a view that make a propagator run.
#[derive(Clone, Copy)]
pub(crate) enum Wake {
    Any(View),
    Bounds(View),
    Min(View),
    Max(View),
    Fixed(View),
    /// The literal has come closer to being true.
    Toward(Lit),
    /// Any change, unless the literal is false.
    While(View, Lit),
}

impl Wake {
    pub fn var(self) -> View {
        match self {
            Self::Any(var)
            | Self::Bounds(var)
            | Self::Min(var)
            | Self::Max(var)
            | Self::Fixed(var)
            | Self::While(var, _) => var,
            Self::Toward(lit) => lit.var(),
        }
    }
}

/// Cheap propagators reach their fixpoint before a dearer one runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Priority {
    Cheap,
    Middling,
    Dear,
    Dearest,
}

/// `Σ coefficient × variable + Σ weight × [literal] ≤ bound`, with all coefficients and weights positive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Inequality {
    pub terms: Vec<(i64, SignedVar)>,
    pub weights: Vec<(i64, Lit)>,
    pub bound: i128,
}

/// The hint of an inequality's failure. Its other hints are positions among its terms and then its weights.
pub(crate) const OVERFULL: u32 = u32::MAX;

impl Inequality {
    /// `Σ coefficient × view ≤ bound`. `None` if a number overflows.
    pub fn of(terms: impl IntoIterator<Item = (i64, View)>, mut bound: i128) -> Option<Self> {
        let mut signed = Vec::new();
        for (coefficient, var) in terms {
            bound = bound.checked_sub(i128::from(coefficient) * i128::from(var.offset()))?;
            let coefficient = coefficient.checked_mul(var.scale())?;
            if coefficient != 0 && var.index() > 0 {
                bound = bound.checked_add(coefficient.min(0).into())?;
                signed.push((coefficient.checked_abs()?, SignedVar::of(var, coefficient < 0)));
            }
        }
        signed.shrink_to_fit();
        Some(Self { terms: signed, weights: Vec::new(), bound })
    }
}

/// What is left of a constraint, for counting: groups of its open variables that it does not tie to
/// each other. A group's words, with its variables' domains, tell exactly what it asks of them.
#[derive(Default)]
pub(crate) struct Residue {
    pub words: Vec<u64>,
    /// Positions in the scope, and where the group's words end.
    pub groups: Vec<(Range<usize>, usize)>,
}

impl Residue {
    /// Ends a group with the words that have been added since the last.
    pub fn close(&mut self, positions: Range<usize>) {
        self.groups.push((positions, self.words.len()));
    }

    pub fn close_whole(&mut self) {
        self.close(0..usize::MAX);
    }
}
