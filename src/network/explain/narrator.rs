//! Traces the kernel's changes back to named constraints and to facts about named variables.

use std::collections::{BTreeMap, BTreeSet};

use super::wording::some_of;
use crate::base::{Budget, Result};
use crate::network::kernel::{Antecedent, Channel, Kernel, Lit, View, merge_alternatives};
use crate::network::lower::{Map, Purpose, lower};
use crate::network::model::Network;

/// A kernel in which each constraint has a selector, so that reasons name their constraints.
pub(super) struct Narrator<'a> {
    pub names: Naming<'a>,
    pub kernel: Kernel,
    pub budget: &'a Budget,
}

/// What the kernel's variables are called.
pub(super) struct Naming<'a> {
    pub network: &'a Network,
    pub map: Map,
}

/// What a conclusion rests on, with the hidden variables seen through.
#[derive(Default, PartialEq)]
pub(super) struct Grounds {
    pub constraints: BTreeSet<usize>,
    pub facts: Vec<Lit>,
}

/// Whether a change only copies a wide variable's bounds to its blocks, and so is no news.
pub(super) fn is_echo(antecedent: Antecedent) -> bool {
    matches!(antecedent, Antecedent::Channel(Channel::Trim { .. } | Channel::Inside(_)))
}

impl<'a> Narrator<'a> {
    /// Opens level 1 with the kept constraints in force and the others not, and has yet to propagate that. It also
    /// returns a kept constraint that cannot hold even by itself, if there is one.
    pub fn new(
        network: &'a Network,
        is_kept: impl Fn(usize) -> bool,
        budget: &'a Budget,
    ) -> Result<(Self, Option<usize>)> {
        let (mut kernel, map) =
            lower(&network.formula, Purpose::Explain { constraints: network.constraints.len() }, budget)?;
        kernel.propagate(budget)?;
        let (possible, void): (Vec<_>, Vec<_>) =
            map.selection(&is_kept).partition(|&it| !kernel.domains.is_false(it));
        let void = void.into_iter().filter_map(|it| map.constraint_of(it)).find(|&it| is_kept(it));
        kernel.assume_all(&possible);
        Ok((Self { names: Naming { network, map }, kernel, budget }, void))
    }

    /// The view of the named variable with this number.
    pub fn view(&self, number: usize) -> View {
        self.names.map.view(self.names.network.variables[number].var)
    }

    /// The number of the named variable that a change is to, unless it is no news.
    pub fn subject(&self, change: usize) -> Option<usize> {
        let made = self.kernel.domains.trail[change];
        self.names.number_of(made.lit.var(), &self.kernel).filter(|_| !is_echo(made.antecedent))
    }

    pub fn grounds_of(&mut self, change: usize, wanted: Lit) -> Grounds {
        let mut facts = Vec::new();
        self.kernel.explain(change, wanted, &mut facts);
        self.names.ground(facts, &mut self.kernel)
    }

    pub fn grounds_of_conflict(&mut self) -> Grounds {
        self.names.grounds_of_conflict(&mut self.kernel)
    }

    /// What a change leaves of its variable, if that is one value, and otherwise what it concludes.
    pub fn conclusion(&self, change: usize, wanted: Lit) -> Lit {
        let (after, var) = (self.kernel.domains.before(change + 1), wanted.var());
        if !var.is_wide() && after.is_fixed(var) { after.facts(var)[0] } else { wanted }
    }

    /// A literal on a named variable, such as `x is not 3`.
    pub fn tell(&self, lit: Lit) -> String {
        self.names
            .map
            .lift(lit, &self.kernel.domains)
            .map(|it| self.names.network.tell(it))
            .unwrap_or_default()
    }

    /// What is said of one variable is said once.
    pub fn tell_all(&self, all: &[Lit]) -> String {
        let (mut facts, mut places) = (Vec::<Lit>::new(), BTreeMap::new());
        for &fact in all {
            let place = *places.entry(fact.slot()).or_insert(facts.len());
            match facts.get_mut(place) {
                Some(known) => *known = known.and(fact),
                None => facts.push(fact),
            }
        }
        let mut told = Vec::from_iter(facts.iter().map(|&fact| self.tell(fact)));
        told.dedup();
        some_of(told, "and")
    }
}

impl Naming<'_> {
    pub fn number_of(&self, var: View, kernel: &Kernel) -> Option<usize> {
        self.network.number_of(self.map.origin(var, &kernel.domains)?)
    }

    pub fn grounds_of_conflict(&self, kernel: &mut Kernel) -> Grounds {
        let mut facts = Vec::new();
        kernel.conflict_facts(&mut facts);
        self.ground(facts, kernel)
    }

    fn ground(&self, mut open: Vec<Lit>, kernel: &mut Kernel) -> Grounds {
        let (mut grounds, mut seen) = (Grounds::default(), BTreeSet::new());
        while let Some(fact) = open.pop() {
            let mut supports = Vec::new();
            kernel.domains.supports(fact, |change, part| supports.push((change, part)));
            let is_news = supports.iter().any(|it| !is_echo(kernel.domains.trail[it.0].antecedent));
            if is_news && self.number_of(fact.var(), kernel).is_some() {
                grounds.facts.push(!fact);
            } else if let Some(constraint) = self.map.constraint_of(fact).filter(|_| is_news) {
                grounds.constraints.insert(constraint);
            } else {
                supports
                    .into_iter()
                    .filter(|&it| seen.insert(it))
                    .for_each(|(change, part)| kernel.explain(change, part, &mut open));
            }
        }
        merge_alternatives(&mut grounds.facts);
        grounds.facts.iter_mut().for_each(|fact| *fact = !*fact);
        grounds
    }
}
