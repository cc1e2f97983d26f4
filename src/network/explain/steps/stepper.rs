//! Takes the steps one by one, and finds what each of them rests on.

use super::graph::ConstraintGraph;
use super::groups::{Lead, Situation, Supports, Tier};
use super::oracle::{ANY_CONFLICTS, Oracle};
use super::pencil::{Pencil, by_variable};
use super::singles::{Consequence, Singles};
use super::words::Phrasing;
use crate::answer::conflict::{Feasibility, minimise_fully};
use crate::answer::walkthrough::{Candidate, Ending, Grade, Inference};
use crate::base::{Budget, Result, StateSet};
use crate::network::explain::argument::{Length, Reasoning};

/// A step of more names than this makes one removal, so that its argument covers all that it does.
const FEW_NAMES: usize = 3;
/// The second is for an argument that is too long at the first: it names the cases, and does not go into theirs.
const LENGTHS: [Length; 2] =
    [Length { sentences: 150, depth: 6 }, Length { sentences: usize::MAX, depth: 1 }];

pub(super) struct Stepper<'a> {
    graph: &'a ConstraintGraph,
    budget: &'a Budget,
    pub pencil: Pencil,
    singles: Singles<'a>,
    supports: Supports,
    /// The states that lie on some solution. They are only worked out once propagation is at its end.
    exact: Option<Vec<StateSet>>,
}

/// A step before it is put into words.
pub(super) struct Plan {
    constraints: Vec<usize>,
    consequence: Consequence,
    /// The value to suppose in an argument.
    supposed: Option<Candidate>,
}

impl<'a> Stepper<'a> {
    pub fn new(graph: &'a ConstraintGraph, budget: &'a Budget) -> Result<Self> {
        let mut pencil = Pencil::new(graph.states());
        for (clue, scope) in graph.scopes.iter().enumerate() {
            if let [variable] = scope[..]
                && graph.is_clue(clue)
                && pencil.is_open(variable)
            {
                let mut oracle = Oracle::new(&[clue], graph, &pencil, budget)?;
                let premises = oracle.present(&pencil);
                let is_consistent = oracle.propagate(&premises)?;
                let removes = Vec::from_iter(pencil.left_of(variable).filter(|&it| oracle.excludes(it)));
                if is_consistent
                    && pencil.settled_by(&removes) == 1
                    && oracle.allows(&premises, None, ANY_CONFLICTS)? == Feasibility::Feasible
                {
                    pencil.strike(&removes);
                    pencil.printed[variable] = Some(clue);
                }
            }
        }
        let singles = Singles::new(graph, &pencil, budget)?;
        Ok(Self { graph, budget, pencil, singles, supports: Supports::default(), exact: None })
    }

    fn strike(&mut self, removes: &[Candidate]) {
        self.pencil.strike(removes);
        by_variable(removes).for_each(|own| self.singles.disturb(&self.graph.readers[own[0].variable]));
    }

    /// How it ends, if there is no further step. The budget is for the search that may take.
    pub fn ending(&mut self, budget: &Budget) -> Result<Option<Ending>> {
        if self.pencil.left.iter().any(StateSet::is_empty) {
            return Ok(Some(Ending::NoSolution));
        } else if self.pencil.printed.iter().any(Option::is_some)
            || self.singles.best(&self.pencil)?.is_some()
        {
            return Ok(None);
        }
        let open = (0..self.pencil.left.len()).filter(|&it| self.pencil.is_open(it)).count();
        Ok(self.is_exact(budget)?.then_some(if open == 0 { Ending::OneSolution } else { Ending::Open(open) }))
    }

    fn is_exact(&mut self, budget: &Budget) -> Result<bool> {
        if self.exact.is_none() {
            let network = &self.graph.network;
            let values = network.candidates(budget)?.0.into_iter().zip(&network.variables);
            let sets = values.zip(self.graph.states()).map(|((values, variable), states)| {
                StateSet::of(states, values.into_iter().filter_map(|it| variable.state(it)))
            });
            self.exact = Some(sets.collect());
        }
        Ok(self.exact.as_ref() == Some(&self.pencil.left))
    }

    fn with_situation<T>(&mut self, work: impl FnOnce(Situation, &mut Supports) -> Result<T>) -> Result<T> {
        let Self { graph, budget, ref pencil, ref singles, ref exact, ref mut supports } = *self;
        let active = &Vec::from_iter((0..singles.oracles.len()).filter(|&it| singles.oracles[it].is_some()));
        work(
            Situation { graph, pencil, exact: exact.as_deref().unwrap_or_default(), active, budget },
            supports,
        )
    }

    /// The first tier up to this grade that rules out some values, and those.
    fn leads(&mut self, hardest: Grade) -> Result<Option<(Tier, Vec<Lead>)>> {
        for tier in Tier::ALL.into_iter().filter(|tier| tier.grade() <= hardest) {
            let leads = self.with_situation(|situation, supports| situation.leads(tier, supports))?;
            if !leads.is_empty() {
                return Ok(Some((tier, leads)));
            }
        }
        Ok(None)
    }

    /// The grade that all the steps would come to, or `None` if it is above `hardest`. Much quicker than taking them.
    pub fn grade(mut self, hardest: Grade) -> Result<Option<Grade>> {
        let mut grade = Grade::Easy;
        loop {
            match self.singles.best(&self.pencil)? {
                Some((_, Consequence::Removes(removes))) => self.strike(&removes),
                Some((_, Consequence::Breaks)) => return Ok(Some(grade)),
                None if self.is_exact(self.budget)? => return Ok(Some(grade)),
                None => {
                    let Some((tier, leads)) = self.leads(hardest.min(Grade::Medium))? else {
                        return Ok((hardest == Grade::Hard).then_some(hardest));
                    };
                    leads.iter().for_each(|lead| self.strike(&[lead.value]));
                    grade = grade.max(tier.grade());
                    if self.pencil.left.iter().any(StateSet::is_empty) {
                        return Ok(Some(grade));
                    }
                }
            }
        }
    }

    /// The next step, unless there is an [`ending`](Self::ending).
    pub fn step(&mut self) -> Result<Option<Inference>> {
        let plan = if self.pencil.left.iter().any(StateSet::is_empty) {
            None
        } else if let Some((constraint, consequence)) = self.singles.best(&self.pencil)? {
            Some(Plan { constraints: vec![constraint], consequence, supposed: None })
        } else if let Some(&clue) = self.pencil.printed.iter().flatten().next() {
            return Ok(Some(self.give(clue)));
        } else if self.is_exact(self.budget)? {
            None
        } else {
            self.search()?
        };
        plan.map(|plan| self.take(plan)).transpose()
    }

    /// The step of a printed clue that no other step has used.
    fn give(&mut self, clue: usize) -> Inference {
        let Self { graph, ref pencil, .. } = *self;
        let (reads, uses) = (graph.scopes[clue].clone(), vec![graph.network.constraints[clue].name.clone()]);
        let removes = Vec::from_iter(pencil.missing(reads[0]));
        let text = Phrasing { graph, pencil, constraints: &[clue] }.deduction(&removes, &[], None);
        self.pencil.printed[reads[0]] = None;
        Inference { uses, grade: Grade::Easy, reads, given: Vec::new(), removes, text }
    }

    fn search(&mut self) -> Result<Option<Plan>> {
        let Some((_, leads)) = self.leads(Grade::Hard)? else {
            // Only what reads no variable is left to blame.
            let constraints = self.graph.network.conflict(self.budget)?;
            return Ok(constraints.map(|constraints| Plan {
                constraints,
                consequence: Consequence::Breaks,
                supposed: None,
            }));
        };
        self.with_situation(|situation, supports| {
            let Some(Lead { value, constraints }) = situation.smallest(leads)? else { return Ok(None) };
            let mut oracle = Oracle::new(&constraints, situation.graph, situation.pencil, situation.budget)?;
            if oracle.allows(&oracle.present(situation.pencil), None, ANY_CONFLICTS)?
                == Feasibility::Infeasible
            {
                return Ok(Some(Plan { constraints, consequence: Consequence::Breaks, supposed: None }));
            }
            let mut leads = Vec::new();
            if constraints.len() <= FEW_NAMES {
                situation.examine(&constraints, ANY_CONFLICTS, supports, &mut leads)?;
            }
            let removes =
                if leads.is_empty() { vec![value] } else { leads.iter().map(|it| it.value).collect() };
            Ok(Some(Plan { constraints, consequence: Consequence::Removes(removes), supposed: Some(value) }))
        })
    }

    fn take(&mut self, Plan { constraints, consequence, supposed }: Plan) -> Result<Inference> {
        let Self { graph, budget, ref pencil, .. } = *self;
        let (reads, mut fresh) = (graph.scope(&constraints), None);
        let oracle = match constraints[..] {
            [only] if self.singles.oracles[only].is_some() => &mut self.singles.oracles[only],
            _ => &mut fresh,
        };
        let oracle = match oracle {
            Some(oracle) => oracle,
            None => oracle.insert(Oracle::new(&constraints, graph, pencil, budget)?),
        };
        let (removes, emptied) = match consequence {
            Consequence::Removes(removes) => (removes, None),
            Consequence::Breaks => {
                let fewest = |&it: &usize| (pencil.printed[it].is_some(), pencil.left[it].count());
                let variable = reads.iter().copied().min_by_key(fewest).unwrap_or(0);
                let unstruck = pencil.missing(variable).filter(|_| pencil.printed[variable].is_some());
                (pencil.left_of(variable).chain(unstruck).collect(), Some(variable))
            }
        };

        let gone = pencil.removed(&reads);
        let reasoning =
            (constraints.len() > 1).then(|| argument(oracle, &gone, supposed, budget)).transpose()?;
        let is_argued = |&it: &Candidate| {
            reasoning.as_ref().zip(oracle.extract.literal(it)).is_some_and(|(all, it)| all.rests_on(!it))
        };
        let argued = Vec::from_iter(gone.iter().copied().filter(is_argued));
        // The argument is for one removal, and the others may need more.
        let (clues, given) = match constraints.len() > 1 && (removes.len() == 1 || emptied.is_some()) {
            true => (Vec::new(), argued),
            false => grounds(oracle, &constraints, &removes, (graph, pencil))
                .map(|(clues, needed)| (clues, sorted([&needed, &argued])))?,
        };

        // A printed clue's own removals go with the first step that uses it.
        let printed = Vec::from_iter(clues.iter().map(|&clue| graph.scopes[clue][0]));
        let of_clues = Vec::from_iter(printed.iter().flat_map(|&it| pencil.missing(it)));
        let phrasing = Phrasing { graph, pencil, constraints: &constraints };
        let text = match emptied {
            Some(variable) => phrasing.breach(variable, &sorted([&given, &of_clues]), reasoning.as_ref()),
            None => {
                phrasing.deduction(&removes, &sorted([&given, &of_clues]), supposed.zip(reasoning.as_ref()))
            }
        };
        let (removes, uses) = (sorted([&removes, &of_clues]), sorted([&constraints, &clues]));
        printed.into_iter().chain(emptied).for_each(|it| self.pencil.printed[it] = None);
        self.strike(&removes);
        let uses = uses.into_iter().map(|it| graph.network.constraints[it].name.clone()).collect();
        Ok(Inference { uses, grade: Grade::of(graph.counted(&constraints)), reads, given, removes, text })
    }
}

fn sorted<T: Copy + Ord>(parts: [&Vec<T>; 2]) -> Vec<T> {
    let mut all = Vec::from_iter(parts.into_iter().flatten().copied());
    all.sort_unstable();
    all.dedup();
    all
}

/// The printed clues and the earlier removals that the constraints need for these removals. None can be dropped.
fn grounds(
    oracle: &mut Oracle,
    constraints: &[usize],
    removes: &[Candidate],
    (graph, pencil): (&ConstraintGraph, &Pencil),
) -> Result<(Vec<usize>, Vec<Candidate>)> {
    let clues =
        Vec::from_iter(pencil.printed_on(&oracle.extract.variables).filter(|it| !constraints.contains(it)));
    let mut gone = pencil.removed(&oracle.extract.variables);
    // A settled variable is the plainer reason, so what is known of the others is dropped first.
    gone.sort_by_key(|it| !pencil.is_open(it.variable));
    let chosen = |kept: &[bool]| {
        let (for_clues, for_gone) = kept.split_at(clues.len());
        let clues = Vec::from_iter(clues.iter().zip(for_clues).filter(|it| *it.1).map(|it| *it.0));
        (clues, Vec::from_iter(gone.iter().zip(for_gone).filter(|it| *it.1).map(|it| *it.0)))
    };
    let searches = !matches!(constraints, &[only] if graph.sequence(only).is_some());
    let all = Vec::from_iter(0..clues.len() + gone.len());
    let needed = minimise_fully(all.len(), &all, |kept, _| {
        let (clues, gone) = chosen(kept);
        let premises = oracle.premises(|it| constraints.contains(&it) || clues.contains(&it), &gone);
        Ok(Feasibility::of(!oracle.entails(&premises, removes, searches)?))
    })?;
    let (clues, mut given) = chosen(&Vec::from_iter(all.iter().map(|it| needed.binary_search(it).is_ok())));
    given.sort_unstable();
    Ok((clues, given))
}

fn argument(
    oracle: &Oracle,
    gone: &[Candidate],
    supposed: Option<Candidate>,
    budget: &Budget,
) -> Result<Reasoning> {
    let extract = &oracle.extract;
    let known = gone.iter().filter_map(|&it| extract.literal(it)).map(|it| !it);
    let pins = Vec::from_iter(known.chain(supposed.and_then(|it| extract.literal(it))));
    let [full, outline] =
        LENGTHS.map(|length| move |pins| extract.network.argue(|_| true, pins, length, budget));
    let reasoning = full(&pins)?;
    if reasoning.is_whole { Ok(reasoning) } else { outline(&pins) }
}
