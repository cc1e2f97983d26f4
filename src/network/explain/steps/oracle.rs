//! Answers questions about a few constraints, any of which can be switched off.

use foldhash::HashMap;

use super::graph::{ConstraintGraph, Extract};
use super::pencil::{candidates, sorted};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::answer::walkthrough::Candidate;
use crate::base::{Budget, Result};
use crate::network::kernel::{Analysis, Antecedent, Lit};
use crate::network::lower::{Purpose, decomposed};
use crate::network::search::{Allowance, Search};

pub(super) const ANY_CONFLICTS: u64 = u64::MAX;
/// The clauses are rid of settled selectors after about so many.
const COMMITS_TO_REDUCTION: usize = 6;

/// The constraints and the variables that were enough for a refutation, in order.
#[derive(Default)]
pub(super) struct Core {
    pub constraints: Vec<usize>,
    pub variables: Vec<usize>,
}

pub(super) struct Oracle<'a> {
    pub extract: Extract,
    search: Search,
    /// For each of its variables and each state, the literal that it has it.
    has: Vec<Vec<Lit>>,
    /// The variable of each of those literals, by its slot.
    owners: HashMap<usize, usize>,
    analysis: Analysis,
    /// It will be asked about nothing but the argument in hand.
    budget: &'a Budget,
}

impl<'a> Oracle<'a> {
    /// It has these `variables` even if no constraint reads them.
    pub fn new(
        constraints: &[usize],
        variables: &[usize],
        graph: &ConstraintGraph,
        budget: &'a Budget,
    ) -> Result<Self> {
        Self::of(false, constraints, variables, graph, budget)
    }

    /// A prover is for long searches. It propagates more than the constraints do one by one.
    pub fn of(
        is_prover: bool,
        constraints: &[usize],
        variables: &[usize],
        graph: &ConstraintGraph,
        budget: &'a Budget,
    ) -> Result<Self> {
        let extract = graph.extract(constraints.into(), variables, budget)?;
        let constraints = extract.constraints.len();
        let purpose =
            if is_prover { Purpose::Prove { constraints } } else { Purpose::Explain { constraints } };
        let mut search = Search::new(&*decomposed(&extract.network.formula, budget)?, purpose, budget)?;
        let has = Vec::from_iter(extract.has.iter().map(|literals| search.lits(literals.iter().copied())));
        let owners = has
            .iter()
            .zip(&extract.variables)
            .flat_map(|(lits, &variable)| lits.iter().map(move |it| (it.slot(), variable)));
        Ok(Self { owners: owners.collect(), extract, search, has, analysis: Default::default(), budget })
    }

    pub fn whole(is_prover: bool, graph: &ConstraintGraph, budget: &'a Budget) -> Result<Self> {
        Self::of(is_prover, &graph.units.concat(), &Vec::from_iter(0..graph.readers.len()), graph, budget)
    }

    pub fn variables(&self) -> &[usize] {
        &self.extract.variables
    }

    fn lit(&self, Candidate { variable, state }: Candidate) -> Lit {
        self.extract.variables.binary_search(&variable).map_or(Lit::TRUE, |local| self.has[local][state])
    }

    /// That some of its constraints hold and no others, and that some values are gone.
    pub fn premises(&self, is_kept: impl Fn(usize) -> bool, is_gone: impl Fn(Candidate) -> bool) -> Vec<Lit> {
        let selectors = self.extract.constraints.iter().zip(&self.search.map.selectors);
        let mut premises =
            Vec::from_iter(selectors.map(|(&constraint, &it)| if is_kept(constraint) { it } else { !it }));
        for (&variable, lits) in self.extract.variables.iter().zip(&self.has) {
            let first = premises.len();
            for (_, &has) in candidates(variable, 0..).zip(lits).filter(|it| is_gone(it.0)) {
                match premises[first..].last_mut().filter(|last| last.slot() == has.slot()) {
                    Some(last) => *last = last.and(!has),
                    None => premises.push(!has),
                }
            }
        }
        premises
    }

    /// The same with all of its constraints.
    pub fn present(&self, is_gone: impl Fn(Candidate) -> bool) -> Vec<Lit> {
        self.premises(|_| true, is_gone)
    }

    /// Whether there is a solution with this value, as far as so many conflicts tell.
    pub fn allows(
        &mut self,
        premises: &[Lit],
        value: Option<Candidate>,
        conflicts: u64,
    ) -> Result<Feasibility> {
        self.budget.tick(50 + 10 * (premises.len() + self.has.len()))?;
        let premises = premises.iter().copied().chain(value.map(|it| self.lit(it))).collect();
        self.search.decide(premises, Allowance::conflicts(conflicts), self.budget)
    }

    /// Whether propagation ends without a conflict. If so, [`excludes`](Self::excludes) tells what it has removed.
    pub fn propagate(&mut self, premises: &[Lit]) -> Result<bool> {
        Ok(self.allows(premises, None, 0)? != Infeasible)
    }

    pub fn excludes(&self, candidate: Candidate) -> bool {
        self.search.kernel.domains.is_false(self.lit(candidate))
    }

    /// Whether one of the values is possible. With no conflicts, only propagation can tell that none is.
    pub fn allows_any(
        &mut self,
        premises: &[Lit],
        values: &[Candidate],
        conflicts: u64,
    ) -> Result<Feasibility> {
        if !self.propagate(premises)? {
            return Ok(Infeasible);
        }
        for value in Vec::from_iter(values.iter().copied().filter(|&it| !self.excludes(it))) {
            match if conflicts == 0 { Undecided } else { self.allows(premises, Some(value), conflicts)? } {
                Infeasible => {}
                found => return Ok(found),
            }
        }
        Ok(Infeasible)
    }

    /// What is enough to rule out all of the values. Else, what so many conflicts have shown instead.
    pub fn refute(
        &mut self,
        premises: &[Lit],
        values: &[Candidate],
        conflicts: u64,
    ) -> Result<Result<Core, Feasibility>> {
        if !self.propagate(premises)? {
            return Ok(Ok(self.last_core()));
        }
        let (plain, others): (Vec<Candidate>, Vec<_>) = values.iter().partition(|&&it| self.excludes(it));
        let mut causes = self.decisions_behind(plain.iter().map(|&it| !self.lit(it)).collect())?;
        for value in others {
            match self.allows(premises, Some(value), conflicts)? {
                Infeasible => causes.extend(self.search.core()),
                found => return Ok(Err(found)),
            }
        }
        Ok(Ok(self.core_of(causes)))
    }

    /// After [`propagate`](Self::propagate): supposes a value, and tells what makes that fail, if propagation does.
    pub fn probe(&mut self, value: Candidate) -> Result<Option<Core>> {
        let (lit, level) = (self.lit(value), self.search.kernel.domains.level());
        let mut facts = Vec::new();
        let holds = self.search.kernel.decide(lit, self.budget)?;
        if !holds {
            self.search.kernel.conflict_facts(&mut facts);
        }
        let causes = self.decisions_behind(facts);
        self.search.kernel.backtrack(level);
        Ok((!holds).then_some(self.core_of(causes?)))
    }

    fn decisions_behind(&mut self, facts: Vec<Lit>) -> Result<Vec<Lit>> {
        let cone = self.analysis.cone_of(&mut self.search.kernel, facts, self.budget)?;
        let changes = cone.into_iter().map(|(change, _)| self.search.kernel.domains.trail[change]);
        Ok(changes.filter(|it| it.antecedent == Antecedent::Decision).map(|it| it.lit).collect())
    }

    fn core_of(&self, lits: Vec<Lit>) -> Core {
        let map = &self.search.map;
        let selected = lits
            .iter()
            .filter(|lit| map.selectors.binary_search(lit).is_ok())
            .filter_map(|&lit| map.constraint_of(lit));
        Core {
            constraints: sorted(selected.map(|local| self.extract.constraints[local])),
            variables: sorted(lits.iter().filter_map(|lit| self.owners.get(&lit.slot()).copied())),
        }
    }

    /// That of the last call of [`allows`](Self::allows), which has found no solution.
    pub fn last_core(&self) -> Core {
        self.core_of(self.search.core().collect())
    }

    /// The solution just found.
    pub fn solution(&self) -> Vec<Candidate> {
        let domains = &self.search.kernel.domains;
        let chosen = |(&variable, lits): (&usize, &Vec<Lit>)| {
            Some(Candidate { variable, state: lits.iter().position(|&it| domains.is_true(it))? })
        };
        self.extract.variables.iter().zip(&self.has).filter_map(chosen).collect()
    }

    /// Drops constraints, the earlier by preference, while the rest still rule out the values. One stays if so many
    /// conflicts do not show that it can go.
    pub fn fewest(
        &mut self,
        constraints: &[usize],
        is_gone: impl Fn(Candidate) -> bool,
        values: &[Candidate],
        conflicts: u64,
    ) -> Result<Vec<usize>> {
        self.shrink(constraints, &is_gone, values, conflicts, |_, _, _| Ok(()))
    }

    /// `settled` hears of each constraint whether it stays.
    fn shrink(
        &mut self,
        constraints: &[usize],
        is_gone: &dyn Fn(Candidate) -> bool,
        values: &[Candidate],
        conflicts: u64,
        settled: fn(&mut Self, usize, bool) -> Result<()>,
    ) -> Result<Vec<usize>> {
        let (mut kept, mut core) = (sorted(constraints.iter().copied()), None::<Vec<usize>>);
        // A hard question is put off, since each constraint that goes meanwhile makes a solution easier to find.
        let (mut doubtful, mut allowed) =
            (constraints.to_vec(), conflicts.min(self.budget.params().step_conflicts.div_ceil(3)));
        while !doubtful.is_empty() {
            for dropped in std::mem::take(&mut doubtful) {
                if core.as_ref().is_none_or(|core| core.binary_search(&dropped).is_ok()) {
                    let premises =
                        self.premises(|it| it != dropped && kept.binary_search(&it).is_ok(), is_gone);
                    match self.refute(&premises, values, allowed)? {
                        Ok(smaller) => core = Some(smaller.constraints),
                        Err(found) => {
                            if found == Undecided && allowed < conflicts {
                                doubtful.push(dropped)
                            } else {
                                settled(self, dropped, true)?
                            }
                            continue;
                        }
                    }
                }
                settled(self, dropped, false)?;
                kept.retain(|&it| it != dropped);
            }
            allowed = conflicts.min(allowed.saturating_mul(4));
        }
        Ok(kept)
    }

    /// As [`fewest`](Self::fewest), for all of its constraints, where that takes long searches. Whatever is settled
    /// becomes a fact of the root, which keeps it out of the nogoods.
    pub fn into_fewest(
        mut self,
        is_gone: impl Fn(Candidate) -> bool,
        values: &[Candidate],
    ) -> Result<Vec<usize>> {
        let constraints = self.extract.constraints.to_vec();
        self.present(&is_gone)[constraints.len()..].iter().for_each(|&fact| self.search.require([fact]));
        self.search.require(Vec::from_iter(values.iter().map(|&it| self.lit(it))));
        self.shrink(&constraints, &is_gone, values, ANY_CONFLICTS, Self::commit)
    }

    fn commit(&mut self, constraint: usize, is_kept: bool) -> Result<()> {
        if let Some(local) = self.extract.constraints.iter().position(|&it| it == constraint) {
            let selector = self.search.map.selectors[local];
            self.search.require([if is_kept { selector } else { !selector }]);
            if local % COMMITS_TO_REDUCTION == 0 && self.search.kernel.propagate(self.budget)? {
                self.search.kernel.reduce_clauses(self.budget.params().tier_lbd);
            }
        }
        Ok(())
    }

    /// Whether these constraints give some variable this value in any solution.
    pub fn demands(&mut self, constraints: &[usize], value: i64, graph: &ConstraintGraph) -> Result<bool> {
        let premises = self.premises(|it| constraints.contains(&it), |it| graph.value(it) == value);
        Ok(!matches!(
            self.allows(&premises, None, self.budget.params().step_conflicts)?,
            Feasible | Undecided
        ))
    }
}
