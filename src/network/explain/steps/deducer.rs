//! Takes the easiest deduction, again and again, and keeps notes.

use std::collections::BTreeSet;

use super::chains::Chains;
use super::graph::ConstraintGraph;
use super::lead::{Lead, Load};
use super::notes::Notes;
use super::pencil::by_variable;
use super::singles::{Look, Singles};
use crate::answer::walkthrough::{Ending, Grade};
use crate::base::{Budget, Result, StateSet};

/// Of the variables that have one value left, so many are compared.
const MOST_COMPARED: usize = 16;

/// What has come of looking for the next deduction.
pub(super) enum Progress {
    /// It is the last of the leads.
    Taken,
    Ended(Ending),
    /// The next is harder than was allowed.
    Stuck,
}

pub(super) struct Deducer<'a> {
    graph: &'a ConstraintGraph,
    budget: &'a Budget,
    pub notes: Notes,
    /// Their numbers count from 1.
    pub leads: Vec<Lead>,
    /// The score of the hardest.
    pub level: f64,
    singles: Singles<'a>,
    chains: Option<Chains<'a>>,
    /// The variables that have one value left, and are yet to be placed.
    naked: BTreeSet<usize>,
    pub emptied: Option<usize>,
    /// The states that lie on some solution. They are only worked out once propagation is at its end.
    exact: Option<Vec<StateSet>>,
}

impl<'a> Deducer<'a> {
    pub fn new(graph: &'a ConstraintGraph, budget: &'a Budget) -> Result<Self> {
        let mut pencil = graph.blank.clone();
        graph.printed.iter().flatten().for_each(|printed| pencil.strike(&printed.removes));
        let (leads, chains, naked, emptied, exact) = Default::default();
        Ok(Self {
            graph,
            budget,
            notes: Notes::new(pencil),
            leads,
            level: 0.0,
            singles: Singles::new(graph, budget)?,
            chains,
            naked,
            emptied,
            exact,
        })
    }

    fn note_loss(&mut self, variable: usize) {
        match self.notes.pencil.left[variable].count() {
            0 => self.emptied = self.emptied.or(Some(variable)),
            1 if !self.notes.is_placed(variable) => _ = self.naked.insert(variable),
            _ => {}
        }
    }

    fn best(&mut self, look: Look) -> Result<Option<Lead>> {
        let best = self.singles.best(
            look,
            &mut self.notes,
            (self.leads.len(), self.exact.as_deref().unwrap_or_default()),
        )?;
        std::mem::take(&mut self.singles.glanced).into_iter().for_each(|variable| self.note_loss(variable));
        Ok(best)
    }

    /// How it ends, if the notes are exact. The budget is for the search that may take.
    pub fn ending(&mut self, budget: &Budget) -> Result<Option<Ending>> {
        if self.emptied.is_some() {
            return Ok(Some(Ending::NoSolution));
        } else if self.exact.is_none() {
            let network = &self.graph.network;
            let values =
                network.candidates(budget)?.0.into_iter().zip(&network.variables).zip(&self.graph.blank.left);
            let sets = values.map(|((values, variable), all)| {
                StateSet::of(all.universe(), values.into_iter().filter_map(|it| variable.state(it)))
            });
            self.exact = Some(sets.collect());
        }
        let (pencil, shown) =
            (&self.notes.pencil, (0..self.notes.placed.len()).filter(|&it| !self.graph.is_helper[it]));
        let is_exact = self.exact.iter().all(|exact| shown.clone().all(|it| exact[it] == pencil.left[it]))
            && self.naked.is_empty();
        Ok(is_exact.then(|| match shown.filter(|&it| pencil.is_open(it)).count() {
            0 => Ending::OneSolution,
            open => Ending::Open(open),
        }))
    }

    /// Takes the next lead, unless its grade is above `hardest`.
    pub fn advance(&mut self, hardest: Grade) -> Result<Progress> {
        let direct = self.best(Look::Glance)?;
        if self.emptied.is_some() {
            return Ok(Progress::Ended(Ending::NoSolution));
        }
        let naked = self.naked.iter().take(MOST_COMPARED).map(|&variable| {
            let marks = self.notes.marks(&[variable]);
            let effort = self.notes.effort(&marks, self.graph);
            Lead::new(Vec::new(), (Load::Variables(1), marks.clone()), marks, true, effort)
        });
        let naked = naked.min_by_key(Lead::rank);
        let hidden = if direct.is_some() { None } else { self.best(Look::Hidden)? };
        let mut best = direct.or([hidden, naked].into_iter().flatten().min_by_key(Lead::rank));
        let is_easy =
            |lead: &Option<Lead>| lead.as_ref().is_some_and(|it| Grade::of(it.score) == Grade::Easy);
        if best.is_none() {
            best = self.best(Look::Marks)?;
        }
        if !is_easy(&best) {
            if let Some(ending) = self.ending(self.budget)? {
                return Ok(Progress::Ended(ending));
            }
            best = best.into_iter().chain(self.best(Look::Thorough)?).min_by_key(Lead::rank);
        }
        if !is_easy(&best) && hardest > Grade::Easy {
            best = self.chain(best)?;
        }
        Ok(match best.filter(|it| Grade::of(it.score) <= hardest) {
            Some(lead) => {
                self.take(lead);
                Progress::Taken
            }
            None => Progress::Stuck,
        })
    }

    /// The easiest of a single unit's lead and those of several.
    fn chain(&mut self, single: Option<Lead>) -> Result<Option<Lead>> {
        if single.as_ref().is_some_and(|it| it.score <= self.level + 0.1) {
            return Ok(single);
        }
        let chains = match &mut self.chains {
            Some(chains) => chains,
            none => none.insert(Chains::new(self.graph, self.budget)?),
        };
        let exact = self.exact.as_deref().unwrap_or_default();
        match single.into_iter().chain(chains.probe(&self.notes, exact, self.level)?).min_by_key(Lead::rank) {
            None => chains.prove(&self.notes, exact),
            best => Ok(best),
        }
    }

    fn take(&mut self, lead: Lead) {
        let number = self.leads.len() + 1;
        for own in by_variable(&lead.removes) {
            let variable = own[0].variable;
            for &gone in Vec::from_iter(own.iter().filter(|&&it| self.notes.pencil.has(it))) {
                self.notes.cause_mut(gone).lead = Some(number);
            }
            self.notes.pencil.strike(own);
            let is_placed = lead.places
                && !self.notes.is_placed(variable)
                && self.notes.pencil.left[variable].count() == 1;
            if is_placed {
                self.notes.placed[variable] = Some(number);
                self.naked.remove(&variable);
            }
            self.singles.disturb(variable, is_placed);
            self.note_loss(variable);
        }
        self.level = self.level.max(lead.score);
        self.leads.push(lead);
    }
}
