//! Answers questions about a few constraints, any of which can be switched off.

use super::graph::{ConstraintGraph, Extract};
use super::pencil::Pencil;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible};
use crate::answer::walkthrough::Candidate;
use crate::base::{Budget, Result};
use crate::network::kernel::Lit;
use crate::network::lower::{Purpose, decomposed};
use crate::network::search::{Allowance, Search};

pub(super) const ANY_CONFLICTS: u64 = u64::MAX;

pub(super) struct Oracle<'a> {
    pub extract: Extract,
    search: Search,
    /// For each of its variables and each state, the literal that it has it.
    has: Vec<Vec<Lit>>,
    budget: &'a Budget,
}

impl<'a> Oracle<'a> {
    /// It also has the printed clues on the constraints' variables.
    pub fn new(
        constraints: &[usize],
        graph: &ConstraintGraph,
        pencil: &Pencil,
        budget: &'a Budget,
    ) -> Result<Self> {
        let scope = graph.scope(constraints);
        let printed = pencil.printed_on(&scope).filter(|it| !constraints.contains(it));
        let extract = graph.extract(constraints.iter().copied().chain(printed).collect(), budget)?;
        let purpose = Purpose::Explain { constraints: extract.constraints.len() };
        let mut search = Search::new(&*decomposed(&extract.network.formula, budget)?, purpose, budget)?;
        let has = extract.has.iter().map(|literals| search.lits(literals.iter().copied())).collect();
        Ok(Self { extract, search, has, budget })
    }

    fn lit(&self, Candidate { variable, state }: Candidate) -> Option<Lit> {
        self.extract.variables.binary_search(&variable).ok().map(|local| self.has[local][state])
    }

    /// That these constraints hold and no others, and that these values are gone.
    pub fn premises(&self, is_kept: impl Fn(usize) -> bool, gone: &[Candidate]) -> Vec<Lit> {
        let selectors = self.extract.constraints.iter().zip(&self.search.map.selectors);
        let chosen = selectors.map(|(&constraint, &it)| if is_kept(constraint) { it } else { !it });
        chosen.chain(gone.iter().filter_map(|&it| self.lit(it)).map(|it| !it)).collect()
    }

    /// That all of its constraints hold, on the values that are left.
    pub fn present(&self, pencil: &Pencil) -> Vec<Lit> {
        self.premises(|_| true, &pencil.removed(&self.extract.variables))
    }

    fn solve(&mut self, premises: Vec<Lit>, conflicts: u64) -> Result<Feasibility> {
        self.budget.tick(50 + 10 * premises.len())?;
        self.search.decide(premises, Allowance::conflicts(conflicts), self.budget)
    }

    /// Whether propagation ends without a conflict. If so, [`excludes`](Self::excludes) tells what it has removed.
    pub fn propagate(&mut self, premises: &[Lit]) -> Result<bool> {
        Ok(self.solve(premises.into(), 0)? != Infeasible)
    }

    pub fn excludes(&self, candidate: Candidate) -> bool {
        self.lit(candidate).is_some_and(|it| self.search.kernel.domains.is_false(it))
    }

    /// Whether there is a solution with this value, as far as so many conflicts tell.
    pub fn allows(
        &mut self,
        premises: &[Lit],
        value: Option<Candidate>,
        conflicts: u64,
    ) -> Result<Feasibility> {
        let supposed = value.and_then(|it| self.lit(it));
        self.solve(premises.iter().copied().chain(supposed).collect(), conflicts)
    }

    /// Whether the premises rule out all of these values. `searches` is needless where propagation misses nothing.
    pub fn entails(&mut self, premises: &[Lit], removes: &[Candidate], searches: bool) -> Result<bool> {
        if !self.propagate(premises)? {
            return Ok(true);
        }
        for value in Vec::from_iter(removes.iter().copied().filter(|&it| !self.excludes(it))) {
            if !searches || self.allows(premises, Some(value), ANY_CONFLICTS)? == Feasible {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The solution just found.
    pub fn solution(&self) -> Vec<Candidate> {
        let named = self.extract.variables.iter().zip(&self.extract.network.variables);
        let chosen = named.filter_map(|(&variable, it)| {
            Some(Candidate {
                variable,
                state: it.state(self.search.kernel.domains.min(self.search.map.view(it.var)))?,
            })
        });
        chosen.collect()
    }

    /// The constraints that were enough for the last refutation, in order.
    pub fn core(&self) -> Vec<usize> {
        self.search.core_constraints().into_iter().map(|local| self.extract.constraints[local]).collect()
    }
}
