//! All that a solver has seen, whether or not a step has told it, with the cause of each removal.
//!
//! Time is the number of leads taken. A lead may draw on what was there before its own number.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::graph::ConstraintGraph;
use super::pencil::Pencil;
use crate::answer::walkthrough::Candidate;

#[derive(Clone, Default)]
pub(super) struct Cause {
    /// The lead that removed it, if one did.
    pub lead: Option<usize>,
    /// The units that rule it out at a *glance*, which is from placed variables alone, and since when.
    pub glances: SmallVec<[(u32, u32); 2]>,
}

pub(super) struct Notes {
    pub pencil: Pencil,
    /// For each variable, the lead that has placed its value. That of a printed one is 0.
    pub placed: Vec<Option<usize>>,
    causes: Vec<Vec<Cause>>,
}

impl Notes {
    pub fn new(pencil: Pencil) -> Self {
        let placed = (0..pencil.left.len()).map(|it| (!pencil.is_open(it)).then_some(0)).collect();
        Self {
            causes: pencil.left.iter().map(|it| vec![Cause::default(); it.universe()]).collect(),
            placed,
            pencil,
        }
    }

    pub fn cause(&self, Candidate { variable, state }: Candidate) -> &Cause {
        &self.causes[variable][state]
    }

    pub fn cause_mut(&mut self, Candidate { variable, state }: Candidate) -> &mut Cause {
        &mut self.causes[variable][state]
    }

    pub fn is_placed(&self, variable: usize) -> bool {
        self.placed[variable].is_some()
    }

    /// What is gone from those of the variables that are not placed.
    pub fn marks(&self, variables: &[usize]) -> Vec<Candidate> {
        variables.iter().filter(|&&it| !self.is_placed(it)).flat_map(|&it| self.pencil.missing(it)).collect()
    }

    /// Whether a value is gone because its variable is placed, or is among these marks, which are in order.
    pub fn knowing<'n>(&'n self, marks: &'n [Candidate]) -> impl Fn(Candidate) -> bool + 'n {
        move |it| {
            if self.is_placed(it.variable) { !self.pencil.has(it) } else { marks.binary_search(&it).is_ok() }
        }
    }

    pub fn glances(&self, mark: Candidate, before: usize) -> impl Iterator<Item = usize> {
        self.cause(mark).glances.iter().filter(move |it| (it.1 as usize) < before).map(|it| it.0 as usize)
    }

    /// The earliest time before which the marks had all the glances that they have had before this one.
    pub fn after_glances(&self, marks: impl Iterator<Item = Candidate>, before: usize) -> usize {
        let times = marks.flat_map(|it| &self.cause(it).glances).map(|it| it.1 as usize + 1);
        times.filter(|&it| it <= before).max().unwrap_or(0)
    }

    /// A few units that between them rule out, at a glance, all of the marks that any does.
    pub fn cover(&self, marks: &[Candidate], before: usize) -> Vec<usize> {
        let (mut open, mut units) = (marks.to_vec(), Vec::new());
        loop {
            let mut counts = BTreeMap::<usize, usize>::new();
            open.iter()
                .flat_map(|&it| self.glances(it, before))
                .for_each(|unit| *counts.entry(unit).or_default() += 1);
            let Some((unit, _)) = counts.into_iter().rev().max_by_key(|it| it.1) else { return units };
            open.retain(|&it| self.glances(it, before).all(|other| other != unit));
            units.push(unit);
        }
    }

    /// For units that cannot hold: every value of the variable that is best said to have none.
    pub fn all_of_one(&self, units: &[usize], graph: &ConstraintGraph) -> Vec<Candidate> {
        let scope = units.iter().flat_map(|&it| &graph.scopes[graph.units[it][0]]).copied();
        let rank = |&it: &usize| {
            (
                graph.is_helper[it],
                graph.printed[it].is_some(),
                self.is_placed(it),
                self.pencil.left[it].count(),
            )
        };
        let variable = scope.min_by_key(rank).unwrap_or(0);
        super::pencil::candidates(variable, 0..graph.blank.left[variable].universe()).collect()
    }

    /// How much looking it takes to see that the marks are gone: the glances, and the values that those are about.
    pub fn effort(&self, marks: &[Candidate], graph: &ConstraintGraph) -> f64 {
        let deduced = marks.iter().filter(|&&it| self.cause(it).glances.is_empty()).count();
        let values = super::pencil::sorted(marks.iter().map(|&it| graph.value(it))).len();
        self.cover(marks, usize::MAX).len() as f64 + 2.0 * deduced as f64 + 0.4 * values as f64
    }
}
