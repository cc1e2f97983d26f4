//! Finds the sums that add up the length of a circuit, and bounds them. Clauses alone never learn how long a tour must be.

use foldhash::HashMap;

use super::rules::{Lowering, Sum};
use super::short_tour::short_tour;
use crate::base::Result;
use crate::network::kernel::{Lit, View};
use crate::network::model::{Literal, Relation, Rule, Statement, Var};
use crate::network::propagators::graph::{Arcs, Distances, HeldKarp, MOST_DISTANCE};

const NODES: std::ops::RangeInclusive<usize> = 4..=500;
/// Each bound takes quadratic time in every run.
const MOST_BOUNDS: usize = 4;

/// An entry of a constant array, chosen by some variable.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    index: View,
    entries: &'a [Var],
    result: View,
}

impl Lowering<'_> {
    /// Returns a short tour for each bound.
    pub fn bound_tours(&mut self, statements: &[Statement]) -> Result<Vec<Vec<Lit>>> {
        let rules = || statements.iter().filter(|it| it.guard == Literal::TRUE).map(|it| &it.rule);
        let (mut circuits, mut lookups, mut proposals) = (Vec::new(), HashMap::default(), Vec::new());
        for rule in rules() {
            match *rule {
                Rule::Circuit { ref next, may_skip: false } if NODES.contains(&next.len()) => {
                    circuits.push(self.map.views(next))
                }
                Rule::Element { index, ref entries, result } if entries.iter().all(|it| it.index() == 0) => {
                    let (index, result) = (self.map.view(index), self.map.view(result));
                    lookups.insert(result.index(), Lookup { index, entries, result });
                }
                _ => {}
            }
        }
        for next in circuits {
            let nodes = HashMap::from_iter(next.iter().enumerate().map(|(node, var)| (var.index(), node)));
            let leg = |var: View| {
                let lookup = *lookups.get(&var.index())?;
                let node = *nodes.get(&lookup.index.index())?;
                [var, lookup.result, lookup.index, next[node]]
                    .iter()
                    .all(|it| it.scale() == 1 && it.index() > 0)
                    .then_some((node, lookup))
            };
            for rule in rules() {
                let Rule::Linear(sum, relation) = rule else { continue };
                self.budget.tick(4 * sum.terms.len())?;
                let legs = sum.terms.iter().filter(|term| leg(self.map.view(term.1)).is_some());
                if 2 * legs.count() > next.len() && proposals.len() < MOST_BOUNDS {
                    let sum = self.sum(sum);
                    proposals.extend(self.bound_tour(&next, (&sum, *relation), leg)?);
                }
            }
        }
        Ok(proposals)
    }

    /// `leg` gives the node whose successor decides a variable.
    fn bound_tour<'a>(
        &mut self,
        next: &[View],
        (sum, relation): (&Sum, Relation),
        leg: impl Fn(View) -> Option<(usize, Lookup<'a>)>,
    ) -> Result<Option<Vec<Lit>>> {
        let (legs, rest): (Vec<(i64, View)>, Vec<_>) =
            sum.terms.iter().partition(|term| leg(term.1).is_some());
        let sign = match relation {
            Relation::Less | Relation::AtMost => 1,
            Relation::AtLeast | Relation::Greater => -1,
            Relation::Equal => legs[0].0.signum(),
            Relation::Unequal => return Ok(None),
        };
        let (nodes, mut lengths) = (next.len(), vec![0i128; next.len().pow(2)]);
        for (&(coefficient, var), (from, lookup)) in legs.iter().filter_map(|term| Some((term, leg(term.1)?)))
        {
            let shift = |own: View, other: View| i128::from(own.offset()) - i128::from(other.offset());
            for (to, length) in (0..).zip(&mut lengths[from * nodes..][..nodes]) {
                let entry = usize::try_from(to + shift(lookup.index, next[from]))
                    .ok()
                    .and_then(|at| lookup.entries.get(at));
                let value = entry
                    .filter(|_| self.kernel.domains.contains(next[from], to as i64))
                    .map_or(0, |it| i128::from(it.offset()) + shift(var, lookup.result));
                *length =
                    length.saturating_add(value.saturating_mul(i128::from(sign) * i128::from(coefficient)));
            }
        }
        let mut part =
            Sum::of(legs.iter().map(|&(coefficient, var)| (coefficient.saturating_mul(sign), var)), 0);
        let (low, high) = part.bounds(|var| self.bounds(var));
        let sizes = lengths
            .iter()
            .copied()
            .chain(legs.iter().map(|term| term.0.into()))
            .chain([low / 512, high / 512]);
        if sign == 0 || sizes.map(i128::unsigned_abs).any(|size| size > MOST_DISTANCE.into()) {
            return Ok(None);
        }
        let total = self.kernel.integer(low as i64, high as i64);
        part.terms.push((-1, total));
        self.linear(part, Relation::Equal, Lit::TRUE)?;
        let whole = Sum { terms: rest.into_iter().chain([(sign, total)]).collect(), ..sum.clone() };
        self.linear(whole, relation, Lit::TRUE)?;

        let pairs = next.iter().flat_map(|&var| (0..nodes as i64).map(move |to| (var, to)));
        let arcs = Arcs::new(next.to_vec(), pairs.map(|(var, to)| self.kernel.equals(var, to)).collect());
        let distances =
            Distances { nodes, lengths: lengths.into_iter().map(|length| length as i64).collect() };
        let tour = short_tour(
            &distances,
            |from, to| !self.kernel.domains.is_false(arcs.arc(from, to)),
            self.budget,
        )?;
        let proposal = (0..nodes).map(|at| arcs.arc(tour[at], tour[(at + 1) % nodes])).collect();
        self.post(HeldKarp::new(arcs, distances, total, self.backoff()), Lit::TRUE).map(|()| Some(proposal))
    }
}
