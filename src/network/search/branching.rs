//! Chooses decisions: by the model's hints or by activity, with phase saving and solution-guided values.

use super::hints::{self, Cursor, toward};
use super::vsids::{Candidate, Vsids};
use crate::base::{Budget, Params, Random, Result};
use crate::network::kernel::{Domains, Kernel, Lit, View};
use crate::network::model::{Hint, Prefer};

/// A variable that has a bound beyond this has in truth none.
const BOUNDLESS: u64 = 1 << 62;

/// What the search goes by until the next restart. Without hints, the fewest values left stand in for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Guide {
    Hints,
    Activity,
}

pub(super) struct Brancher {
    pub guide: Guide,
    /// The hints are followed alone, and choose values even where there is a target.
    pub is_obedient: bool,
    pub hints: Vec<Hint<View>>,
    /// Where the hints stood at some levels, which rise.
    cursors: Vec<(usize, Cursor)>,
    /// A variable whose chosen value takes a second decision to reach.
    pending: Option<View>,
    vsids: Vsids,
    /// For each variable's base, the value nearest to those that it had last.
    pub phases: Vec<i64>,
    /// The values to steer toward in their place, such as those of the best solution so far.
    pub target: Option<Vec<i64>>,
    pub random: Random,
}

impl Brancher {
    pub fn new(domains: &Domains) -> Self {
        let ((is_obedient, hints, cursors, pending, vsids, phases, target), random) =
            (Default::default(), Random::new(0));
        let mut brancher =
            Self { guide: Guide::Hints, is_obedient, hints, cursors, pending, vsids, phases, target, random };
        brancher.admit(domains);
        brancher
    }

    /// Returns the hints that it had.
    pub fn set_hints(&mut self, hints: Vec<Hint<View>>) -> Vec<Hint<View>> {
        self.cursors.clear();
        std::mem::replace(&mut self.hints, hints)
    }

    pub fn obeys(&self) -> bool {
        self.is_obedient && !self.hints.is_empty()
    }

    /// Takes note of the variables that are new.
    #[inline]
    pub fn admit(&mut self, domains: &Domains) {
        for var in domains.vars()[self.phases.len()..].iter().map(|var| var.base()) {
            let (min, max) = (domains.min(var), domains.max(var));
            self.phases.push(if min.unsigned_abs() < BOUNDLESS { min } else { 0.clamp(min, max) });
            self.vsids.admit(var, domains);
        }
    }

    /// Breaks ties by chance from now on.
    pub fn reseed(&mut self, seed: u64) {
        self.random = Random::new(seed);
        self.vsids.shuffle(&mut self.random);
    }

    /// Saves the values that backtracking to this level is about to undo.
    pub fn unwind(&mut self, domains: &Domains, level: usize) {
        self.admit(domains);
        for var in domains.above(level).iter().map(|change| change.lit.var()) {
            let phase = &mut self.phases[var.index()];
            if var.is_wide() {
                *phase = domains.max(var).min(*phase).max(domains.min(var));
            } else if !domains.contains(var, *phase) {
                *phase = if *phase > domains.max(var) { domains.max(var) } else { domains.min(var) };
            }
        }
        self.vsids.unwind(level);
        self.cursors.truncate(self.cursors.partition_point(|it| it.0 <= level));
        self.pending = None;
    }

    /// Credits what one conflict rested on.
    pub fn bump(&mut self, involved: &[Lit], domains: &Domains, params: &Params) {
        self.admit(domains);
        self.vsids.bump(involved, domains, params.activity_decay);
    }

    /// The next decision. `None` once every variable is fixed.
    pub fn choose(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<Option<Lit>> {
        let (domains, mut work) = (&kernel.domains, 10);
        self.admit(domains);
        let hinted = if self.guide == Guide::Hints { self.hinted(domains, &mut work) } else { None };
        let decision = hinted.or_else(|| {
            let scans = self.guide == Guide::Hints && self.hints.is_empty();
            let candidate = if scans && domains.vars().len() <= budget.params().most_scanned {
                work += domains.vars().len();
                self.most_constrained(domains).map(Candidate::Variable)
            } else {
                self.vsids.first(domains, &mut work)
            };
            candidate.map(|candidate| self.decide(candidate, domains))
        });
        kernel.pay(work, budget).map(|()| decision)
    }

    fn hinted(&mut self, domains: &Domains, work: &mut usize) -> Option<Lit> {
        if let Some(var) = self.pending.take().filter(|&var| !domains.is_fixed(var)) {
            return Some(var.at_most(domains.min(var)));
        }
        let mut cursor = self.cursors.last().map_or((0, 0), |it| it.1);
        let picked = hints::pick(&self.hints, &mut cursor, (domains, &|var| self.vsids.score(var)), work);
        if self.cursors.last().is_none_or(|it| it.1 != cursor) {
            self.cursors.push((domains.level(), cursor));
        }
        let (var, prefer) = picked?;
        self.pending = matches!(prefer, Prefer::Median | Prefer::Middle | Prefer::Random).then_some(var);
        if let Some(&wanted) = self.target.as_ref().and_then(|it| it.get(var.index()))
            && !self.is_obedient
            && domains.contains(var.base(), wanted)
        {
            return Some(toward(var.base(), wanted, domains));
        }
        Some(hints::preferred(var, prefer, domains, &mut self.random))
    }

    /// The variable with the most activity for each of its values. Activity alone misses one that has few left.
    fn most_constrained(&self, domains: &Domains) -> Option<View> {
        let mut best = (0.0, None);
        for &var in domains.vars().iter().filter(|&&var| !domains.is_fixed(var)) {
            let merit = (self.vsids.score(var) + 1.0) / domains.spread(var).min(64) as f64;
            if merit > best.0 && domains.as_block(var).is_none() {
                best = (merit, Some(var.base()));
            }
        }
        best.1
    }

    fn wanted(&self, var: View) -> i64 {
        *self.target.as_ref().and_then(|it| it.get(var.index())).unwrap_or(&self.phases[var.index()])
    }

    fn decide(&self, candidate: Candidate, domains: &Domains) -> Lit {
        let lit = match candidate {
            Candidate::Variable(var) => return toward(var, self.wanted(var), domains),
            Candidate::Literal(lit) => lit,
        };
        let is_wanted = match domains.as_block(lit.var()) {
            Some((owner, first)) => {
                let bit = i128::from(self.wanted(owner)) - first + 1;
                lit.holds_for(if (1..64).contains(&bit) { bit as i64 } else { 0 })
            }
            // To take a value decides much, and to refuse it almost nothing.
            None => !lit.is_wide() && lit.bits().is_power_of_two() || lit.holds_for(self.wanted(lit.var())),
        };
        if is_wanted { lit } else { !lit }
    }
}
