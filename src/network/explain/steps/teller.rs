//! Makes steps of a deducer's leads. One that places a value is told at once. Any other is told only when a step
//! needs it, and a glance goes with the step that it serves, where that is a simple one.

use foldhash::HashMap;

use super::deducer::Deducer;
use super::graph::ConstraintGraph;
use super::lead::{Lead, Load, MOST_IN_SHORT};
use super::notes::Notes;
use super::oracle::{ANY_CONFLICTS, Oracle};
use super::pencil::{Pencil, by_variable, sorted};
use super::words::{Draft, Phrasing};
use crate::answer::conflict::Feasibility::Infeasible;
use crate::answer::conflict::minimise_fully;
use crate::answer::walkthrough::{Candidate, Inference};
use crate::base::{Budget, Result};

/// Something to tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    /// All that a variable had lost at a glance before this time.
    Glances {
        variable: usize,
        time: usize,
    },
    Lead(usize),
}

pub(super) struct Teller<'a> {
    graph: &'a ConstraintGraph,
    budget: &'a Budget,
    /// What the steps so far have left.
    pub told: Pencil,
    /// The last is the next.
    jobs: Vec<Job>,
    /// Those of single units, which are needed again and again.
    oracles: HashMap<Vec<usize>, Oracle<'a>>,
    /// Steps on helpers alone. They become part of the next step.
    unspoken: Vec<Draft>,
}

impl<'a> Teller<'a> {
    pub fn new(graph: &'a ConstraintGraph, budget: &'a Budget) -> Self {
        Self {
            graph,
            budget,
            told: graph.blank.clone(),
            jobs: Vec::new(),
            oracles: HashMap::default(),
            unspoken: Vec::new(),
        }
    }

    pub fn tell(&mut self, lead: usize) {
        self.jobs.push(Job::Lead(lead));
    }

    /// What is yet to be told of these variables, other than by printed clues.
    pub fn untold(&self, variables: impl Iterator<Item = usize>, notes: &Notes) -> Vec<Candidate> {
        let unprinted =
            variables.filter(|&it| self.graph.printed[it].is_none() || notes.pencil.left[it].is_empty());
        unprinted.flat_map(|it| self.told.left_of(it)).filter(|&it| !notes.pencil.has(it)).collect()
    }

    /// Has the causes of these removals told, the earliest first.
    pub fn tell_causes(&mut self, gone: &[Candidate], time: usize, notes: &Notes) {
        let job = |&it: &Candidate| match (notes.glances(it, time).next(), notes.cause(it).lead) {
            (Some(_), _) => Some(Job::Glances { variable: it.variable, time }),
            (None, lead) => lead.map(Job::Lead),
        };
        self.jobs.extend(sorted(gone.iter().filter_map(job)).into_iter().rev());
    }

    /// The step for all the printed clues that no other step has used.
    pub fn remaining_clues(&mut self) -> Option<Inference> {
        let printed =
            Vec::from_iter(
                self.graph.printed.iter().flatten().filter(|it| {
                    self.told.has(it.removes[0]) && !self.graph.is_helper[it.removes[0].variable]
                }),
            );
        let removes = Vec::from_iter(printed.iter().flat_map(|it| &it.removes).copied());
        let step = Phrasing { graph: self.graph, pencil: &self.told, budget: self.budget }
            .clues(printed.iter().map(|it| it.clue).collect(), removes);
        self.told.strike(&step.removes);
        (!printed.is_empty()).then_some(step)
    }

    /// The next step, until all the jobs are done.
    pub fn step(&mut self, deducer: &Deducer) -> Result<Option<Inference>> {
        while let Some(&job) = self.jobs.last() {
            let (lead, time) = match job {
                Job::Lead(number) => (deducer.leads[number - 1].clone(), number),
                Job::Glances { variable, time } => {
                    // Only what was placed by then may be drawn on, or two variables could rest on each other.
                    let time = deducer.notes.after_glances(self.told.left_of(variable), time);
                    (self.glances(variable, time, &deducer.notes), time)
                }
            };
            if !lead.removes.iter().any(|&it| self.told.has(it)) {
                self.jobs.pop();
            } else if let Some(draft) = self.draft(lead, time, &deducer.notes)? {
                if draft.removes.iter().all(|it| self.graph.is_helper[it.variable])
                    && !draft.empties(&self.told)
                {
                    self.told.strike(&draft.all_removes());
                    self.unspoken.push(draft);
                    continue;
                }
                let draft = self.with_unspoken(draft)?;
                let (phrasing, oracle) = (
                    Phrasing { graph: self.graph, pencil: &self.told, budget: self.budget },
                    self.oracles.get_mut(&draft.core),
                );
                let step = phrasing.step(&draft, oracle)?;
                self.told.strike(&step.removes);
                if self.told.left.get(draft.removes[0].variable).is_some_and(|it| it.is_empty()) {
                    self.jobs.clear();
                }
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// The lead for what a variable had lost at a glance. A helper's is not spoken, and is cheapest unit by unit.
    fn glances(&self, variable: usize, time: usize, notes: &Notes) -> Lead {
        let mut gone = Vec::from_iter(
            self.told.left_of(variable).filter(|&it| notes.glances(it, time).next().is_some()),
        );
        let lead = match self.graph.is_helper[variable].then(|| notes.cover(&gone, time)).as_deref() {
            Some(&[unit, ..]) => {
                gone.retain(|&it| notes.glances(it, time).any(|other| other == unit));
                Lead::new(vec![unit], (Load::NONE, Vec::new()), gone, false, 0.0)
            }
            _ => Lead::new(Vec::new(), (Load::Variables(1), gone.clone()), gone, false, 0.0),
        };
        Lead { score: 1.0, ..lead }
    }

    /// The step for a lead, or for the first part of it. `None` if something else must be told first, which is then next.
    fn draft(&mut self, lead: Lead, time: usize, notes: &Notes) -> Result<Option<Draft>> {
        let Self { graph, budget, ref told, .. } = *self;
        let core = sorted(lead.units.iter().flat_map(|&it| &graph.units[it]).copied());
        let mut all = Vec::from_iter(lead.removes.iter().copied().filter(|&it| told.has(it)));
        let is_spoken = all.iter().any(|it| !graph.is_helper[it.variable]);
        let is_simple = is_spoken
            && lead.units.len() <= 1
            && lead.load.size() <= 1
            && (lead.places || lead.units.is_empty());
        let is_absorbed =
            |it: &Candidate| is_simple && told.has(*it) && notes.glances(*it, time).next().is_some();
        let (absorbed, marks): (Vec<Candidate>, Vec<_>) = lead.marks.iter().partition(|it| is_absorbed(it));
        if lead.units.is_empty() && marks.iter().any(|it| all.contains(it)) {
            self.tell_causes(&Vec::from_iter(marks.into_iter().filter(|&it| told.has(it))), time, notes);
            return Ok(None);
        }
        let glances = sorted(
            notes
                .cover(&absorbed, time)
                .into_iter()
                .flat_map(|it| &graph.units[it])
                .copied()
                .filter(|it| !core.contains(it)),
        );
        let constraints = [&glances[..], &core].concat();
        let targets = sorted(all.iter().map(|it| it.variable));
        let is_kept = glances.is_empty()
            && lead.units.len() == 1
            && targets.iter().all(|it| graph.scopes[core[0]].binary_search(it).is_ok());
        let is_long = lead.units.len() > MOST_IN_SHORT;
        let mut oracle = match self.oracles.remove(&core).filter(|_| is_kept) {
            Some(oracle) => oracle,
            None => Oracle::of(is_long, &constraints, &targets, graph, budget)?,
        };

        // Each fact is a mark, or all that a placed variable has lost. The earlier ones are dropped by preference.
        let is_placed = |&variable: &usize| notes.placed[variable].is_some_and(|it| it < time);
        let placed = oracle.variables().iter().copied().filter(is_placed).map(|it| {
            Vec::from_iter(
                notes
                    .pencil
                    .missing(it)
                    .filter(|&it| graph.blank.has(it) && notes.cause(it).lead.is_none_or(|lead| lead < time)),
            )
        });
        let mut facts =
            Vec::from_iter(marks.iter().map(|&it| vec![it]).chain(placed.filter(|it| !it.is_empty())));
        facts
            .sort_by_key(|fact| !fact.iter().any(|&it| told.has(it) && graph.printed[it.variable].is_none()));
        let known = |facts: &mut dyn Iterator<Item = &Vec<Candidate>>| sorted(facts.flatten().copied());
        let gone = known(&mut facts.iter());

        let is_split = lead.places && graph.sequence(&core).is_none() && is_spoken;
        let first = by_variable(&all).find(|own| !graph.is_helper[own[0].variable]).filter(|_| is_split);
        let mut removes = first.unwrap_or(&all).to_vec();
        let is_gone = |it: Candidate| gone.binary_search(&it).is_ok();
        if is_long && oracle.allows_any(&oracle.present(is_gone), &removes, 0)? != Infeasible {
            // Such an argument draws on nearly all that is known, and is too dear to shrink more than once.
            let Some((mut given, mut of_clues)) = self.grounds(&gone, time, notes) else { return Ok(None) };
            let constraints = oracle.into_fewest(is_gone, &removes)?;
            let scope = graph.scope(&constraints);
            for facts in [&mut given, &mut of_clues] {
                facts.retain(|it| scope.contains(&it.variable) || targets.contains(&it.variable));
            }
            let (core, Lead { load, score, .. }) = (constraints.clone(), lead);
            return Ok(Some(Draft { constraints, core, given, of_clues, removes, load, score }));
        }
        let constraints = if constraints.len() == 1 {
            constraints
        } else {
            oracle.fewest(&constraints, is_gone, &removes, ANY_CONFLICTS)?
        };
        let is_used = |it: usize| constraints.binary_search(&it).is_ok();
        let premises = oracle.premises(is_used, is_gone);
        let conflicts = if oracle.allows_any(&premises, &removes, 0)? == Infeasible {
            0
        } else {
            budget.params().step_conflicts
        };
        if let Ok(enough) = oracle.refute(&premises, &removes, ANY_CONFLICTS)? {
            facts.retain(|fact| enough.variables.binary_search(&fact[0].variable).is_ok());
        }
        let needed = match constraints.len() > super::words::FEW_NAMES && conflicts > 0 {
            true => Vec::from_iter(0..facts.len()),
            false => minimise_fully(facts.len(), &Vec::from_iter(0..facts.len()), |kept, _| {
                let gone = known(&mut facts.iter().zip(kept).filter(|it| *it.1).map(|it| it.0));
                oracle.allows_any(
                    &oracle.premises(is_used, |it| gone.binary_search(&it).is_ok()),
                    &removes,
                    conflicts,
                )
            })?,
        };
        let needed = known(&mut needed.iter().map(|&at| &facts[at]));
        if is_split && oracle.propagate(&oracle.premises(is_used, |it| needed.binary_search(&it).is_ok()))? {
            // The same facts may settle other variables too.
            all = by_variable(&all)
                .filter(|own| own.iter().all(|&it| oracle.excludes(it)))
                .flatten()
                .copied()
                .collect();
            removes = sorted(removes.into_iter().chain(all));
        }
        if is_kept {
            self.oracles.insert(core.clone(), oracle);
        }

        let Some((given, of_clues)) = self.grounds(&needed, time, notes) else { return Ok(None) };
        let core = Vec::from_iter(core.into_iter().filter(|&it| is_used(it)));
        Ok(Some(Draft { constraints, core, given, of_clues, removes, load: lead.load, score: lead.score }))
    }

    /// Parts a step's facts into those that have been told and those of printed clues. `None` if there are others, whose
    /// causes are then next.
    fn grounds(
        &mut self,
        facts: &[Candidate],
        time: usize,
        notes: &Notes,
    ) -> Option<(Vec<Candidate>, Vec<Candidate>)> {
        let (untold, given): (Vec<Candidate>, Vec<_>) = facts.iter().partition(|&&it| self.told.has(it));
        let (of_clues, untold): (Vec<Candidate>, Vec<_>) =
            untold.iter().partition(|it| self.graph.printed[it.variable].is_some());
        self.tell_causes(&untold, time, notes);
        untold.is_empty().then_some((given, of_clues))
    }

    fn with_unspoken(&mut self, draft: Draft) -> Result<Draft> {
        if self.unspoken.is_empty() {
            return Ok(draft);
        }
        let parts = Vec::from_iter(self.unspoken.drain(..).chain([draft]));
        let all = |of: fn(&Draft) -> &Vec<Candidate>| sorted(parts.iter().flat_map(of).copied());
        let (removes, of_clues, mut given) =
            (all(|it| &it.removes), all(|it| &it.of_clues), all(|it| &it.given));
        given.retain(|it| removes.binary_search(it).is_err() && of_clues.binary_search(it).is_err());
        let constraints = sorted(parts.iter().flat_map(|it| &it.constraints).copied());
        let mut oracle = Oracle::new(
            &constraints,
            &sorted(removes.iter().map(|it| it.variable)),
            self.graph,
            self.budget,
        )?;
        let is_gone = |it: Candidate| given.binary_search(&it).is_ok() || of_clues.binary_search(&it).is_ok();
        let constraints = oracle.fewest(&constraints, is_gone, &removes, ANY_CONFLICTS)?;
        // The step is worded as of before all its parts.
        parts.iter().flat_map(Draft::all_removes).for_each(|it| self.told.left[it.variable].insert(it.state));
        let score = parts.iter().map(|it| it.score).fold(0.0, f64::max);
        Ok(Draft { core: Vec::new(), constraints, given, of_clues, removes, load: Load::NONE, score })
    }
}
