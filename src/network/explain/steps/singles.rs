//! What each unit rules out by itself, kept up to date as values go. A unit is looked at ever more closely, and
//! only when no easier look at any unit finds anything.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;

use super::graph::ConstraintGraph;
use super::lead::{Lead, Load};
use super::load::{Marks, Thread};
use super::notes::Notes;
use super::oracle::Oracle;
use super::pencil::{by_variable, candidates};
use crate::answer::conflict::Feasibility::{Feasible, Infeasible, Undecided};
use crate::answer::walkthrough::Candidate;
use crate::base::{Budget, Result, StateSet};

/// Where a lead is at hand, so many units are looked at again before it is taken.
const FRESH_LOOKS: usize = 64;
/// Of a unit's removals, so many are compared.
const MOST_COMPARED: usize = 4;
/// A unit with more open variables is not searched by itself.
const MOST_SEARCHED: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    /// Propagation from the placed variables.
    Glance,
    /// A value that has only one place.
    Hidden,
    /// Propagation from the pencil marks.
    Marks,
    /// A search for what propagation misses.
    Thorough,
}

/// The units that one kind of look has to go over again, and the leads that it has found.
struct Agenda {
    stale: VecDeque<usize>,
    is_stale: Vec<bool>,
    leads: Vec<Option<Lead>>,
    ranking: BTreeSet<((u32, std::cmp::Reverse<usize>), usize)>,
}

pub(super) struct Singles<'a> {
    graph: &'a ConstraintGraph,
    budget: &'a Budget,
    oracles: Vec<Oracle<'a>>,
    agendas: [Agenda; 4],
    /// For each unit, solutions of it. While their values are left, they show that it cannot remove those.
    supports: Vec<Vec<Vec<Candidate>>>,
    /// The variables that have lost values at a glance.
    pub glanced: Vec<usize>,
}

impl<'a> Singles<'a> {
    pub fn new(graph: &'a ConstraintGraph, budget: &'a Budget) -> Result<Self> {
        let oracles = graph
            .units
            .iter()
            .map(|unit| Oracle::new(unit, &[], graph, budget))
            .collect::<Result<Vec<_>>>()?;
        let count = oracles.len();
        let agenda = |()| Agenda {
            stale: (0..count).collect(),
            is_stale: vec![true; count],
            leads: vec![None; count],
            ranking: BTreeSet::new(),
        };
        Ok(Self {
            graph,
            budget,
            oracles,
            agendas: [(); 4].map(agenda),
            supports: vec![Vec::new(); count],
            glanced: Vec::new(),
        })
    }

    /// A variable has lost values, or has been placed.
    pub fn disturb(&mut self, variable: usize, is_placed: bool) {
        for agenda in &mut self.agendas[usize::from(!is_placed)..] {
            for &unit in &self.graph.readers[variable] {
                if !std::mem::replace(&mut agenda.is_stale[unit], true) {
                    agenda.stale.push_back(unit);
                }
            }
        }
    }

    /// The easiest lead of a kind of look. `exact` has the values of the solutions, which only a thorough one needs.
    pub fn best(
        &mut self,
        look: Look,
        notes: &mut Notes,
        (time, exact): (usize, &[StateSet]),
    ) -> Result<Option<Lead>> {
        for looks in 0.. {
            let agenda = &mut self.agendas[look as usize];
            let best = agenda.ranking.first().map(|it| it.1);
            let unit = match (best, agenda.stale.is_empty() || looks >= FRESH_LOOKS && look == Look::Glance) {
                (Some(unit), true) if !agenda.is_stale[unit] => return Ok(agenda.leads[unit].clone()),
                (Some(unit), true) => unit,
                _ => match agenda.stale.pop_front() {
                    Some(unit) if agenda.is_stale[unit] => unit,
                    Some(_) => continue,
                    None => break,
                },
            };
            let lead = match look {
                Look::Glance => self.glance(unit, notes, time)?,
                Look::Hidden | Look::Marks => self.follow_marks(unit, notes, look == Look::Hidden)?,
                Look::Thorough if self.agendas[Look::Marks as usize].leads[unit].is_some() => None,
                Look::Thorough => self.search(unit, notes, exact)?,
            };
            let agenda = &mut self.agendas[look as usize];
            agenda.leads[unit].take().inspect(|old| _ = agenda.ranking.remove(&(old.rank(), unit)));
            agenda.ranking.extend(lead.iter().map(|it| (it.rank(), unit)));
            (agenda.leads[unit], agenda.is_stale[unit]) = (lead, false);
        }
        Ok(None)
    }

    /// Notes what the unit rules out from the placed variables. What that settles is a lead.
    fn glance(&mut self, unit: usize, notes: &mut Notes, time: usize) -> Result<Option<Lead>> {
        let oracle = &mut self.oracles[unit];
        let effort = (oracle.variables().len() as f64).log2().max(0.0);
        if !oracle.propagate(&oracle.present(notes.knowing(&[])))? {
            return Ok(Some(Lead::new(
                vec![unit],
                (Load::NONE, Vec::new()),
                notes.all_of_one(&[unit], self.graph),
                true,
                0.0,
            )));
        }
        let (mut removes, known) = (Vec::new(), self.glanced.len());
        for &variable in oracle.variables() {
            if notes.is_placed(variable) {
                continue;
            }
            let states = notes.pencil.left[variable].universe();
            let gone = Vec::from_iter(candidates(variable, 0..states).filter(|&it| oracle.excludes(it)));
            if gone.len() + 1 == states {
                removes.extend(gone);
                continue;
            }
            for &it in &gone {
                let glances = &mut notes.cause_mut(it).glances;
                if glances.iter().all(|known| known.0 as usize != unit) {
                    glances.push((unit as u32, time as u32));
                }
            }
            if gone.iter().any(|&it| notes.pencil.has(it)) {
                notes.pencil.strike(&gone);
                self.glanced.push(variable);
            }
        }
        (known..self.glanced.len()).for_each(|at| self.disturb(self.glanced[at], false));
        Ok((!removes.is_empty())
            .then(|| Lead::new(vec![unit], (Load::NONE, Vec::new()), removes, true, effort)))
    }

    /// The values left that the last propagation has removed.
    fn excluded(&self, unit: usize, notes: &Notes) -> Vec<Candidate> {
        let oracle = &self.oracles[unit];
        let open = oracle.variables().iter().filter(|&&it| !notes.is_placed(it));
        open.flat_map(|&it| notes.pencil.left_of(it)).filter(|&it| oracle.excludes(it)).collect()
    }

    /// The lead for a variable that the last propagation has settled without any of its own marks.
    fn placement(&self, unit: usize, followed: &(Load, Vec<Candidate>), notes: &Notes) -> Option<Lead> {
        let oracle = &self.oracles[unit];
        oracle.variables().iter().filter(|&&it| notes.pencil.is_open(it)).find_map(|&variable| {
            let all = &self.graph.blank.left[variable];
            let removes = Vec::from_iter(candidates(variable, all.iter()).filter(|&it| oracle.excludes(it)));
            let is_settled =
                removes.len() + 1 == all.count() && followed.1.iter().all(|it| it.variable != variable);
            is_settled.then(|| {
                Lead::new(vec![unit], followed.clone(), removes, true, notes.effort(&followed.1, self.graph))
            })
        })
    }

    fn follow_marks(&mut self, unit: usize, notes: &Notes, must_place: bool) -> Result<Option<Lead>> {
        let (graph, oracle) = (self.graph, &mut self.oracles[unit]);
        let marks = Marks::of(oracle.variables(), graph, notes);
        self.budget.tick(4 * oracle.variables().len())?;
        if marks.all.is_empty() {
            return Ok(None);
        } else if !oracle.propagate(&oracle.present(notes.knowing(&marks.all)))? {
            return if must_place {
                Ok(None)
            } else {
                self.weigh(unit, &marks, &notes.all_of_one(&[unit], graph), 0).map(Some)
            };
        }
        let excluded = self.excluded(unit, notes);
        if graph.sequence(&graph.units[unit]).is_some() {
            // A line is read as a whole, with its marks.
            return Ok(lead_of(vec![unit], (Load::NONE, marks.all), excluded, (graph, notes)));
        }
        let settled = by_variable(&excluded).filter(|own| notes.pencil.settled_by(own) == 1);
        let kept =
            settled.filter_map(|own| notes.pencil.left_of(own[0].variable).find(|it| !own.contains(it)));
        let threads = match must_place {
            _ if excluded.is_empty() => Vec::new(),
            true => super::pencil::sorted(kept.map(|it| Thread::Value(graph.value(it)))),
            false => marks.threads().concat(),
        };
        let mut best = None::<Lead>;
        for thread in threads {
            let (followed, oracle) = (marks.along(&[thread]), &mut self.oracles[unit]);
            if oracle.propagate(&oracle.present(notes.knowing(&followed.1)))? {
                let lead = self
                    .placement(unit, &followed, notes)
                    .or_else(|| lead_of(vec![unit], followed, self.excluded(unit, notes), (graph, notes)));
                best =
                    best.into_iter().chain(lead.filter(|it| it.places || !must_place)).min_by_key(Lead::rank);
            }
        }
        if best.is_some() || must_place {
            return Ok(best);
        }
        self.lightest(unit, &marks, &excluded, 0)
    }

    fn search(&mut self, unit: usize, notes: &Notes, exact: &[StateSet]) -> Result<Option<Lead>> {
        let (oracle, solutions, pencil) = (&mut self.oracles[unit], &mut self.supports[unit], &notes.pencil);
        let open = Vec::from_iter(oracle.variables().iter().copied().filter(|&it| !notes.is_placed(it)));
        if open.len() > MOST_SEARCHED || self.graph.sequence(&self.graph.units[unit]).is_some() {
            return Ok(None);
        }
        solutions.retain(|solution| solution.iter().all(|&it| pencil.has(it)));
        let mut supported = HashSet::from_iter(solutions.iter().flatten().copied());
        self.budget.tick(30 * (open.len() + supported.len()))?;
        let (premises, conflicts, mut excluded) =
            (oracle.present(|it| !pencil.has(it)), self.budget.params().step_conflicts, Vec::new());
        for value in
            open.iter().flat_map(|&it| pencil.left_of(it)).filter(|it| !exact[it.variable].contains(it.state))
        {
            match if supported.contains(&value) {
                Undecided
            } else {
                oracle.allows(&premises, Some(value), conflicts)?
            } {
                Feasible => {
                    solutions.push(oracle.solution());
                    supported.extend(&solutions[solutions.len() - 1]);
                }
                Infeasible => excluded.push(value),
                Undecided => {}
            }
        }
        self.lightest(unit, &Marks::of(&open, self.graph, notes), &excluded, conflicts)
    }

    /// The easiest lead for one of a few of the excluded values, with all the others that follow from the same marks.
    fn lightest(
        &mut self,
        unit: usize,
        marks: &Marks,
        excluded: &[Candidate],
        conflicts: u64,
    ) -> Result<Option<Lead>> {
        let mut best = None::<Lead>;
        for &target in excluded.iter().step_by(excluded.len().div_ceil(MOST_COMPARED).max(1)) {
            if best.as_ref().is_some_and(|it| it.removes.contains(&target)) {
                continue;
            }
            let (Lead { load, marks: followed, .. }, oracle) =
                (self.weigh(unit, marks, &[target], conflicts)?, &mut self.oracles[unit]);
            let (premises, mut removes) = (oracle.present(marks.notes.knowing(&followed)), Vec::new());
            for &other in excluded {
                removes.extend(
                    (other == target || oracle.allows_any(&premises, &[other], conflicts)? == Infeasible)
                        .then_some(other),
                );
            }
            best = best
                .into_iter()
                .chain(lead_of(vec![unit], (load, followed), removes, (self.graph, marks.notes)))
                .min_by_key(Lead::rank);
        }
        Ok(best)
    }

    fn weigh(&mut self, unit: usize, marks: &Marks, target: &[Candidate], conflicts: u64) -> Result<Lead> {
        let followed = marks.lightest(&mut self.oracles[unit], &self.graph.units[unit], target, conflicts)?;
        Ok(Lead::new(vec![unit], followed, target.into(), false, 0.0))
    }
}

/// `None` if it removes nothing.
pub(super) fn lead_of(
    units: Vec<usize>,
    followed: (Load, Vec<Candidate>),
    removes: Vec<Candidate>,
    (graph, notes): (&ConstraintGraph, &Notes),
) -> Option<Lead> {
    let (places, effort) = (notes.pencil.settled_by(&removes) > 0, notes.effort(&followed.1, graph));
    (!removes.is_empty()).then(|| Lead::new(units, followed, removes, places, effort))
}
