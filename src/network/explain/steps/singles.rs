//! What each constraint's propagation would remove, kept up to date as values go.

use std::collections::{BTreeSet, VecDeque};

use super::graph::ConstraintGraph;
use super::oracle::Oracle;
use super::pencil::Pencil;
use crate::answer::walkthrough::Candidate;
use crate::base::{Budget, Result};

/// So many constraints are looked at again before each step, unless none of them removes anything.
const FRESH_LOOKS: usize = 64;

/// A failure comes first, then a constraint on one variable, then what settles the most variables, then what removes
/// the most, then the earliest.
type Merit = (u8, usize, usize, std::cmp::Reverse<usize>);

/// What follows from some constraints.
pub(super) enum Consequence {
    /// In order.
    Removes(Vec<Candidate>),
    /// They cannot all hold.
    Breaks,
}

pub(super) struct Singles<'a> {
    /// For each constraint. A clue that gives a value outright has none.
    pub oracles: Vec<Option<Oracle<'a>>>,
    merits: Vec<Option<Merit>>,
    ranking: BTreeSet<Merit>,
    stale: VecDeque<usize>,
    is_stale: Vec<bool>,
}

impl<'a> Singles<'a> {
    pub fn new(graph: &ConstraintGraph, pencil: &Pencil, budget: &'a Budget) -> Result<Self> {
        let oracle = |(constraint, scope): (usize, &Vec<usize>)| {
            let is_printed = pencil.printed_on(scope).any(|it| it == constraint);
            (!is_printed).then(|| Oracle::new(&[constraint], graph, pencil, budget)).transpose()
        };
        let oracles = graph.scopes.iter().enumerate().map(oracle).collect::<Result<Vec<_>>>()?;
        let count = oracles.len();
        Ok(Self {
            oracles,
            merits: vec![None; count],
            ranking: BTreeSet::new(),
            stale: (0..count).collect(),
            is_stale: vec![true; count],
        })
    }

    /// The variables of these constraints have lost values.
    pub fn disturb(&mut self, constraints: &[usize]) {
        for &constraint in constraints {
            if !std::mem::replace(&mut self.is_stale[constraint], true) {
                self.stale.push_back(constraint);
            }
        }
    }

    /// The most telling constraint.
    pub fn best(&mut self, pencil: &Pencil) -> Result<Option<(usize, Consequence)>> {
        loop {
            for _ in 0..FRESH_LOOKS {
                let Some(constraint) = self.stale.pop_front() else { break };
                self.is_stale[constraint] = false;
                self.look(constraint, pencil)?;
            }
            match self.ranking.last().map(|merit| merit.3.0) {
                Some(constraint) => {
                    if let Some(consequence) = self.look(constraint, pencil)? {
                        return Ok(Some((constraint, consequence)));
                    }
                }
                None if self.stale.is_empty() => return Ok(None),
                None => {}
            }
        }
    }

    fn look(&mut self, constraint: usize, pencil: &Pencil) -> Result<Option<Consequence>> {
        let Some(oracle) = &mut self.oracles[constraint] else { return Ok(None) };
        let (place, mut consequence) = (std::cmp::Reverse(constraint), None);
        self.merits[constraint].take().inspect(|merit| _ = self.ranking.remove(merit));
        if oracle.propagate(&oracle.present(pencil))? {
            let left = oracle.extract.variables.iter().flat_map(|&it| pencil.left_of(it));
            let removes = Vec::from_iter(left.filter(|&it| oracle.excludes(it)));
            if !removes.is_empty() {
                let rank = u8::from(oracle.extract.variables.len() == 1);
                self.merits[constraint] = Some((rank, pencil.settled_by(&removes), removes.len(), place));
                consequence = Some(Consequence::Removes(removes));
            }
        } else {
            (self.merits[constraint], consequence) = (Some((2, 0, 0, place)), Some(Consequence::Breaks));
        }
        self.ranking.extend(self.merits[constraint]);
        Ok(consequence)
    }
}
