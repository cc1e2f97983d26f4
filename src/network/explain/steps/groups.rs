//! Looks for the fewest constraints that together rule out a value, once propagation has nothing left.
//!
//! The search goes through tiers: each constraint alone; then one, two and three of those that a grade counts, with
//! all the clues that touch them; then the whole network. A tier is exhausted before the next is begun, so a
//! puzzle's grade does not depend on the order of its steps.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::graph::ConstraintGraph;
use super::oracle::{ANY_CONFLICTS, Oracle};
use super::pencil::Pencil;
use crate::answer::conflict::Feasibility::{Feasible, Infeasible, Undecided};
use crate::answer::conflict::minimise_fully;
use crate::answer::walkthrough::{Candidate, Grade};
use crate::base::{Budget, Result, StateSet};

/// Values that take fewer conflicts to refute have shorter arguments, so the allowance grows in these steps.
const FIRST_CONFLICTS: u64 = 1;
const GROWTH: u64 = 4;
/// So many groups with something to remove are compared, and so many of their values.
const MOST_FRUITFUL: usize = 12;
const MOST_SHRUNK: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tier {
    Alone,
    WithClues(usize),
    Whole,
}

impl Tier {
    pub const ALL: [Self; 5] =
        [Self::Alone, Self::WithClues(1), Self::WithClues(2), Self::WithClues(3), Self::Whole];

    pub fn grade(self) -> Grade {
        match self {
            Self::Alone => Grade::Easy,
            Self::WithClues(constraints) => Grade::of(constraints),
            Self::Whole => Grade::Hard,
        }
    }
}

/// A value, and constraints that are enough to rule it out.
pub(super) struct Lead {
    pub value: Candidate,
    pub constraints: Vec<usize>,
}

/// What the search stands on.
#[derive(Clone, Copy)]
pub(super) struct Situation<'p> {
    pub graph: &'p ConstraintGraph,
    pub pencil: &'p Pencil,
    /// For each variable, the states that lie on some solution.
    pub exact: &'p [StateSet],
    /// The constraints that may still remove something.
    pub active: &'p [usize],
    pub budget: &'p Budget,
}

/// For each group, solutions of it. While their values are left, they show that the group cannot remove those.
#[derive(Default)]
pub(super) struct Supports(HashMap<Vec<usize>, Vec<Vec<Candidate>>>);

/// A constraint with the clues that are tied to it by open variables.
struct Unit {
    members: Vec<usize>,
    /// Its open variables. An auxiliary stands twice, as sharing one is enough to matter.
    ties: Vec<(usize, u8)>,
}

impl Situation<'_> {
    /// Some values that groups of this tier rule out. There are none only if no such group rules out any.
    pub fn leads(self, tier: Tier, supports: &mut Supports) -> Result<Vec<Lead>> {
        let (mut groups, mut conflicts) = (self.groups(tier)?, FIRST_CONFLICTS);
        let (mut leads, mut fruitful) = (Vec::new(), 0);
        while leads.is_empty() && !groups.is_empty() {
            for group in std::mem::take(&mut groups) {
                let known = leads.len();
                if !self.examine(&group, conflicts, supports, &mut leads)? {
                    groups.push(group);
                }
                fruitful += usize::from(leads.len() > known);
                if fruitful == MOST_FRUITFUL {
                    break;
                }
            }
            conflicts = conflicts.saturating_mul(GROWTH);
        }
        Ok(leads)
    }

    /// Adds the values that the group is seen to rule out, and tells whether all values were decided.
    pub fn examine(
        self,
        group: &[usize],
        conflicts: u64,
        supports: &mut Supports,
        leads: &mut Vec<Lead>,
    ) -> Result<bool> {
        let Self { graph, pencil, exact, budget, .. } = self;
        let solutions = supports.0.entry(group.into()).or_default();
        solutions.retain(|solution| solution.iter().all(|&it| pencil.has(it)));
        let mut supported = HashSet::from_iter(solutions.iter().flatten().copied());
        let scope = graph.scope(group);
        budget.tick(30 * (scope.len() + supported.len()))?;
        let left = scope.iter().flat_map(|&it| pencil.left_of(it));
        let doubtful = Vec::from_iter(
            left.filter(|it| !exact[it.variable].contains(it.state) && !supported.contains(it)),
        );
        if doubtful.is_empty() {
            return Ok(true);
        }
        let (mut oracle, mut is_decided) = (Oracle::new(group, graph, pencil, budget)?, true);
        let premises = oracle.present(pencil);
        for value in doubtful {
            if supported.contains(&value) {
                continue;
            }
            match oracle.allows(&premises, Some(value), conflicts)? {
                Feasible => {
                    solutions.push(oracle.solution());
                    supported.extend(&solutions[solutions.len() - 1]);
                }
                Infeasible => leads.push(Lead { value, constraints: oracle.core() }),
                Undecided => is_decided = false,
            }
        }
        Ok(is_decided)
    }

    /// The lead with the fewest constraints, of a few that are shrunk until none can be dropped.
    pub fn smallest(self, mut leads: Vec<Lead>) -> Result<Option<Lead>> {
        let size = |it: &Lead| (Grade::of(self.graph.counted(&it.constraints)), it.constraints.len());
        leads.sort_by_key(size);
        let shrunk = leads.into_iter().take(MOST_SHRUNK).map(|lead| self.shrink(lead));
        Ok(shrunk.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(size))
    }

    fn shrink(self, Lead { value, constraints }: Lead) -> Result<Lead> {
        let mut oracle = Oracle::new(&constraints, self.graph, self.pencil, self.budget)?;
        let (gone, mut core) = (self.pencil.removed(&oracle.extract.variables), constraints.clone());
        let constraints = minimise_fully(self.graph.scopes.len(), &constraints, |kept, _| {
            if core.iter().all(|&it| kept[it]) {
                return Ok(Infeasible);
            }
            let found = oracle.allows(&oracle.premises(|it| kept[it], &gone), Some(value), ANY_CONFLICTS)?;
            if found == Infeasible {
                core = oracle.core();
            }
            Ok(found)
        })?;
        Ok(Lead { value, constraints })
    }

    fn groups(self, tier: Tier) -> Result<Vec<Vec<usize>>> {
        let Self { graph, active, .. } = self;
        let size = match tier {
            Tier::Alone => {
                return Ok(active
                    .iter()
                    .filter(|&&it| graph.sequence(it).is_none())
                    .map(|&it| vec![it])
                    .collect());
            }
            Tier::Whole => return Ok(vec![active.into()]),
            Tier::WithClues(size) => size,
        };
        let (units, lone_clues) = self.units()?;
        let groups = if size == 1 {
            Vec::from_iter(units.into_iter().map(|it| it.members).chain(lone_clues).filter(|it| it.len() > 1))
        } else {
            let members = |chosen: Vec<usize>| {
                BTreeSet::from_iter(chosen.iter().flat_map(|&it| &units[it].members).copied())
            };
            let group = |chosen| {
                let members = Vec::from_iter(members(chosen));
                self.budget.tick(50 * members.len()).map(|()| members)
            };
            self.entangled(&units, size)?.into_iter().map(group).collect::<Result<_>>()?
        };
        Ok(groups)
    }

    fn ties(self, constraint: usize) -> impl Iterator<Item = (usize, u8)> {
        let open = self.graph.scopes[constraint].iter().filter(move |&&it| self.pencil.is_open(it));
        open.map(|&it| (it, 0))
            .chain(self.graph.auxiliaries[constraint].iter().flat_map(|&it| [(it, 1), (it, 2)]))
    }

    /// The units, and the sets of clues that hang together but touch no other constraint.
    fn units(self) -> Result<(Vec<Unit>, Vec<Vec<usize>>)> {
        let (clues, others): (Vec<usize>, Vec<usize>) =
            self.active.iter().partition(|&&it| self.graph.is_clue(it));
        let (mut joined, mut clue_at) = (UnionFind::new(self.graph.scopes.len()), HashMap::default());
        for &clue in &clues {
            self.ties(clue).for_each(|tie| _ = joined.union(clue, *clue_at.entry(tie).or_insert(clue)));
        }
        let mut clusters = BTreeMap::<usize, Vec<usize>>::new();
        clues.iter().for_each(|&clue| clusters.entry(joined.find(clue)).or_default().push(clue));
        let (mut lone, mut units) = (clusters.clone(), Vec::new());
        for constraint in others {
            let touched = BTreeSet::from_iter(
                self.ties(constraint).filter_map(|tie| Some(joined.find(*clue_at.get(&tie)?))),
            );
            touched.iter().for_each(|cluster| _ = lone.remove(cluster));
            let members =
                Vec::from_iter(touched.iter().flat_map(|it| &clusters[it]).copied().chain([constraint]));
            let ties = Vec::from_iter(BTreeSet::from_iter(members.iter().flat_map(|&it| self.ties(it))));
            self.budget.tick(50 * (members.len() + ties.len()))?;
            units.push(Unit { members, ties });
        }
        Ok((units, lone.into_values().collect()))
    }

    /// The pairs or triples in which each unit shares two open variables with the others. A unit that hangs on the
    /// rest by one variable has a solution for each of its values, and so adds nothing.
    fn entangled(self, units: &[Unit], size: usize) -> Result<Vec<Vec<usize>>> {
        let mut holders = BTreeMap::<_, Vec<usize>>::new();
        for (number, unit) in units.iter().enumerate() {
            unit.ties.iter().for_each(|&tie| holders.entry(tie).or_default().push(number));
        }
        // For each unit and each of its neighbours, the first and the last tie that they share.
        let mut shared = vec![BTreeMap::<usize, [(usize, u8); 2]>::new(); units.len()];
        for (&tie, holders) in &holders {
            for &a in holders {
                self.budget.tick(100 * holders.len())?;
                for &b in holders.iter().filter(|&&b| b != a) {
                    shared[a].entry(b).or_insert([tie; 2])[1] = tie;
                }
            }
        }
        let holds_on = |unit: usize, group: &[usize]| {
            let mut ties = group.iter().filter_map(|other| shared[unit].get(other)).flatten();
            ties.next().is_some_and(|first| ties.any(|tie| tie != first))
        };
        let mut groups = BTreeSet::new();
        let mut consider = |group: &mut [usize]| {
            if group.iter().all(|&unit| holds_on(unit, group)) {
                group.sort_unstable();
                groups.insert(group.to_vec());
            }
        };
        for (centre, neighbours) in shared.iter().enumerate() {
            for &first in neighbours.keys() {
                self.budget.tick(50 * neighbours.len())?;
                match size {
                    2 => consider(&mut [centre, first]),
                    _ => neighbours
                        .range(first + 1..)
                        .for_each(|second| consider(&mut [first, centre, *second.0])),
                }
            }
        }
        Ok(Vec::from_iter(groups))
    }
}
