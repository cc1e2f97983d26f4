//! Looks for a few units that together rule out a value, once no single one does so easily.
//!
//! A value is supposed, and propagation or a search names what makes it fail. Values near the last such deduction come
//! first, and those that have been tried in vain later. Any lead will do that is no harder than one already taken.
//! Only before a harder one are all values tried.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::graph::ConstraintGraph;
use super::lead::{Lead, Load, MOST_IN_SHORT};
use super::load::Marks;
use super::notes::Notes;
use super::oracle::{ANY_CONFLICTS, Core, Oracle};
use super::pencil::sorted;
use super::singles::lead_of;
use crate::answer::conflict::Feasibility::Infeasible;
use crate::answer::walkthrough::Candidate;
use crate::base::{Budget, Result, StateSet};

/// So many values are tried before a lead that is easy enough is taken.
const FEWEST_TRIED: usize = 24;
/// So many refutations are shrunk and compared, and more before the puzzle gets harder.
const COMPARED: [usize; 2] = [2, 8];

/// A lead of up to so many units makes all the removals that follow from it.
const FEW_UNITS: usize = 4;
/// A unit with more variables makes none of them near each other.
const MOST_NEAR: usize = 32;

type Refutation = (Candidate, Core);

pub(super) struct Chains<'a> {
    graph: &'a ConstraintGraph,
    budget: &'a Budget,
    /// Of the whole network. The first learns nothing, so that its reasons stay small.
    prober: Oracle<'a>,
    prover: Option<Oracle<'a>>,
    /// How often each value has been tried in vain.
    failures: HashMap<Candidate, usize>,
    focus: Option<usize>,
}

impl<'a> Chains<'a> {
    pub fn new(graph: &'a ConstraintGraph, budget: &'a Budget) -> Result<Self> {
        Ok(Self {
            graph,
            budget,
            prober: Oracle::whole(false, graph, budget)?,
            prover: None,
            failures: HashMap::default(),
            focus: None,
        })
    }

    /// An easy lead by propagation. `level` is the score of the hardest lead so far.
    pub fn probe(&mut self, notes: &Notes, exact: &[StateSet], level: f64) -> Result<Option<Lead>> {
        let (doubtful, premises) =
            (self.doubtful(notes, exact)?, self.prober.present(|it| !notes.pencil.has(it)));
        // Where a single unit still has something to say, all that follows from that would bury the short refutations.
        let is_quiet =
            self.prober.propagate(&premises)? && !doubtful.iter().any(|&it| self.prober.excludes(it));
        let (mut found, mut best, mut weighed) = (Vec::<Refutation>::new(), None::<Lead>, 0);
        for (tried, &value) in (1..).zip(&doubtful) {
            let core = match is_quiet {
                true => self.prober.probe(value)?,
                false => (self.prober.allows(&premises, Some(value), 0)? == Infeasible)
                    .then(|| self.prober.last_core()),
            };
            match core {
                Some(core) => found.push((value, core)),
                None => *self.failures.entry(value).or_default() += 1,
            }
            if tried % FEWEST_TRIED == 0 && found.len() > weighed && level >= 2.0 {
                best = best
                    .into_iter()
                    .chain(self.easiest(&mut found[weighed..], COMPARED[0], notes, exact)?)
                    .min_by_key(Lead::rank);
                weighed = found.len();
                if best.as_ref().is_some_and(|it| it.score <= level + 0.1) {
                    return Ok(self.focused(best));
                }
            }
        }
        let best = best
            .into_iter()
            .chain(self.easiest(&mut found, COMPARED[1], notes, exact)?)
            .min_by_key(Lead::rank);
        Ok(self.focused(best))
    }

    /// A lead by search. Values that take fewer conflicts to refute have shorter arguments, so the allowance grows.
    pub fn prove(&mut self, notes: &Notes, exact: &[StateSet]) -> Result<Option<Lead>> {
        let mut doubtful = self.doubtful(notes, exact)?;
        doubtful
            .sort_by_key(|it| (self.graph.is_helper[it.variable], notes.pencil.left[it.variable].count()));
        let mut prover =
            self.prover.take().map_or_else(|| Oracle::whole(true, self.graph, self.budget), Ok)?;
        let (premises, mut found, mut conflicts) =
            (prover.present(|it| !notes.pencil.has(it)), Vec::new(), 4u64);
        while found.is_empty() && !doubtful.is_empty() {
            for &value in doubtful.iter().take(4 * FEWEST_TRIED) {
                if found.len() < COMPARED[1]
                    && prover.allows(&premises, Some(value), conflicts)? == Infeasible
                {
                    found.push((value, prover.last_core()));
                }
            }
            conflicts = conflicts.saturating_mul(4);
        }
        let lead = match doubtful.is_empty() {
            // Every variable is placed, and what no variable shows is still wrong.
            true => (prover.allows(&premises, None, ANY_CONFLICTS)? == Infeasible).then(|| {
                let units = self.graph.units_of(&prover.last_core().constraints);
                Lead::new(
                    units.clone(),
                    (Load::NONE, Vec::new()),
                    notes.all_of_one(&units, self.graph),
                    false,
                    0.0,
                )
            }),
            false => self.easiest(&mut found, COMPARED[0], notes, exact)?,
        };
        self.prover = Some(prover);
        Ok(self.focused(lead))
    }

    fn focused(&mut self, lead: Option<Lead>) -> Option<Lead> {
        self.focus = lead.as_ref().map(|it| it.removes[0].variable).or(self.focus);
        lead
    }

    /// The values left that lie on no solution, in the order in which to try them.
    fn doubtful(&self, notes: &Notes, exact: &[StateSet]) -> Result<Vec<Candidate>> {
        let Self { graph, .. } = self;
        let (mut distances, mut is_passed) =
            (vec![usize::MAX; graph.readers.len()], vec![false; graph.units.len()]);
        let mut open = VecDeque::from_iter(self.focus.map(|it| (it, 0)));
        while let Some((variable, distance)) = open.pop_front() {
            if distance < distances[variable] {
                distances[variable] = distance;
                for &unit in
                    graph.readers[variable].iter().filter(|&&it| !std::mem::replace(&mut is_passed[it], true))
                {
                    let scope = &graph.scopes[graph.units[unit][0]];
                    open.extend(
                        scope.iter().filter(|_| scope.len() <= MOST_NEAR).map(|&it| (it, distance + 1)),
                    );
                }
            }
        }
        let left =
            (0..distances.len()).filter(|&it| !notes.is_placed(it)).flat_map(|it| notes.pencil.left_of(it));
        let mut doubtful = Vec::from_iter(left.filter(|it| !exact[it.variable].contains(it.state)));
        doubtful.sort_by_cached_key(|it| {
            (
                distances[it.variable].min(1000) + self.failures.get(it).map_or(0, |it| it.isqrt()),
                notes.pencil.left[it.variable].count(),
            )
        });
        self.budget.tick(20 * (distances.len() + is_passed.len() + doubtful.len())).map(|()| doubtful)
    }

    /// The easiest lead that so many of the smallest refutations come to.
    fn easiest(
        &self,
        found: &mut [Refutation],
        compared: usize,
        notes: &Notes,
        exact: &[StateSet],
    ) -> Result<Option<Lead>> {
        found.sort_by_key(|it| (it.1.constraints.len(), notes.pencil.left[it.0.variable].count()));
        let mut best = None::<Lead>;
        for (value, core) in found.iter().take(compared) {
            let is_known = best.as_ref().is_some_and(|it| {
                it.removes.contains(value) || core.constraints.len() > MOST_IN_SHORT || it.score < 2.2
            });
            if !is_known {
                best = best.into_iter().chain(self.weigh(*value, core, notes, exact)?).min_by_key(Lead::rank);
            }
        }
        Ok(best)
    }

    fn weigh(
        &self,
        value: Candidate,
        core: &Core,
        notes: &Notes,
        exact: &[StateSet],
    ) -> Result<Option<Lead>> {
        let (Self { graph, budget, .. }, conflicts) = (self, self.budget.params().step_conflicts);
        if graph.units_of(&core.constraints).len() > MOST_IN_SHORT {
            let marks = Marks::of(&core.variables, graph, notes);
            let followed =
                marks.threads().map(|threads| marks.along(&threads)).into_iter().min_by_key(|it| it.0.size());
            return Ok(followed
                .and_then(|it| lead_of(graph.units_of(&core.constraints), it, vec![value], (graph, notes))));
        }
        let oracle = &mut Oracle::new(&core.constraints, &[value.variable], graph, budget)?;
        let constraints =
            oracle.fewest(&core.constraints, |it| !notes.pencil.has(it), &[value], conflicts)?;
        let (units, scope) = (
            graph.units_of(&constraints),
            sorted(graph.scope(&constraints).into_iter().chain([value.variable])),
        );
        let followed = Marks::of(&scope, graph, notes).lightest(oracle, &constraints, &[value], conflicts)?;
        let (premises, mut removes) =
            (oracle.premises(|it| constraints.contains(&it), notes.knowing(&followed.1)), Vec::new());
        let left = scope.iter().filter(|&&it| !notes.is_placed(it)).flat_map(|&it| notes.pencil.left_of(it));
        // A step that follows one value removes that value, wherever it can.
        let is_alike = |other: &Candidate| {
            units.len() <= FEW_UNITS
                && followed.0 == Load::Values(vec![graph.value(*other)])
                && graph.value(*other) == graph.value(value)
        };
        for other in left.filter(|it| *it == value || !exact[it.variable].contains(it.state) && is_alike(it))
        {
            removes.extend(
                (other == value || oracle.allows(&premises, Some(other), conflicts)? == Infeasible)
                    .then_some(other),
            );
        }
        Ok(lead_of(units, followed, removes, (graph, notes)))
    }
}
