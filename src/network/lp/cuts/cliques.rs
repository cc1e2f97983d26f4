//! Cuts from what propagation concludes of one literal: cliques of literals that exclude each other, and implied bounds.

use bitvec::vec::BitVec;
use foldhash::HashMap;

use crate::base::{Budget, Result};
use crate::network::kernel::Kernel;
use crate::network::lp::program::Row;
use crate::network::lp::tableau::{Link, Tableau};

const MOST_REMEMBERED_BITS: usize = 1 << 27;
/// So many literals that are 0 in the optimum may join a clique.
const MOST_LIFTED: usize = 30;

/// What a node implies. A node is twice a literal's column, and one more for its negation.
struct Probe {
    excluded: BitVec,
    /// Columns of values, with their bounds.
    narrowed: Vec<(u32, (i64, i64))>,
}

#[derive(Default)]
pub(super) struct Implications {
    probes: HashMap<usize, Probe>,
}

fn weight(node: usize, tableau: &Tableau) -> f64 {
    if node.is_multiple_of(2) { tableau.values[node / 2] } else { 1.0 - tableau.values[node / 2] }
}

/// `Σ times × [node] + Σ terms ≤ bound`.
fn row(
    nodes: &[usize],
    times: i128,
    mut terms: Vec<(u32, i128)>,
    mut bound: i128,
    tableau: &Tableau,
) -> Option<Row> {
    for &node in nodes {
        terms.push((node as u32 / 2, if node.is_multiple_of(2) { times } else { -times }));
        bound -= times * (node % 2) as i128;
    }
    Row::new(terms, (i128::MIN, bound), &tableau.columns)
}

impl Implications {
    /// `None` if the node is not open, or there is no room. One that fails is ruled out.
    fn probe(
        &mut self,
        node: usize,
        tableau: &Tableau,
        kernel: &mut Kernel,
        budget: &Budget,
    ) -> Result<Option<&Probe>> {
        let (links, Link::Truth(lit)) = (&tableau.links, tableau.links[node / 2]) else { return Ok(None) };
        let lit = if node.is_multiple_of(2) { lit } else { !lit };
        if !self.probes.contains_key(&node)
            && self.probes.len() * 2 * links.len() < MOST_REMEMBERED_BITS
            && kernel.propagate(budget)?
        {
            let holds = kernel.decide(lit, budget);
            let mut probe = Probe { excluded: BitVec::repeat(false, 2 * links.len()), narrowed: Vec::new() };
            for (column, link) in links.iter().enumerate() {
                match (
                    link,
                    link.bounds(&kernel.domains).filter(|&now| now != tableau.columns[column].bounds),
                ) {
                    (Link::Truth(_), Some((value, _))) => {
                        probe.excluded.set(2 * column + value as usize, true)
                    }
                    (_, now) => probe.narrowed.extend(now.map(|now| (column as u32, now))),
                }
            }
            kernel.backtrack(0);
            if holds? {
                drop(self.probes.insert(node, probe))
            } else {
                kernel.clause([!lit])
            }
            budget.tick(3 * links.len())?;
        }
        Ok(self.probes.get(&node))
    }

    pub fn separate(&mut self, tableau: &Tableau, kernel: &mut Kernel, budget: &Budget) -> Result<Vec<Row>> {
        let is_literal = |&column: &usize| matches!(tableau.links[column], Link::Truth(_));
        let fractional =
            (0..tableau.links.len()).filter(is_literal).filter(|&it| tableau.fraction(it).is_some());
        let mut nodes = Vec::from_iter(fractional.flat_map(|column| [2 * column, 2 * column + 1]));
        nodes.sort_by(|&a, &b| weight(b, tableau).total_cmp(&weight(a, tableau)));
        let (mut cuts, until) = (Vec::new(), budget.work().saturating_add(budget.params().lp_probing_work));
        let mut is_covered = vec![false; 2 * tableau.links.len()];
        for &node in &nodes {
            if budget.work() >= until {
                break;
            }
            let Some(probe) = self.probe(node, tableau, kernel, budget)? else { continue };
            cuts.extend(probe.narrowed.iter().flat_map(|&it| implied_bounds(node, it, tableau)).take(3));
            budget.tick(10 * probe.narrowed.len() + 2 * nodes.len())?;
            if !is_covered[node]
                && let Some(clique) = self.clique(node, &nodes, tableau, kernel, budget)?
            {
                clique.iter().for_each(|&member| is_covered[member] = true);
                cuts.extend(row(&clique, 1, Vec::new(), 1, tableau));
            }
        }
        Ok(cuts)
    }

    /// Grows a clique greedily from the heaviest nodes. If it is broken, it goes on with those that have no weight.
    fn clique(
        &mut self,
        first: usize,
        nodes: &[usize],
        tableau: &Tableau,
        kernel: &mut Kernel,
        budget: &Budget,
    ) -> Result<Option<Vec<usize>>> {
        let (mut common, mut clique) = (self.probes[&first].excluded.clone(), vec![first]);
        common.set(first ^ 1, false);
        let mut admit = |node: usize, common: &mut BitVec, clique: &mut Vec<usize>| {
            if common[node]
                && let Some(probe) = self.probe(node, tableau, kernel, budget)?
            {
                common
                    .as_raw_mut_slice()
                    .iter_mut()
                    .zip(probe.excluded.as_raw_slice())
                    .for_each(|(a, b)| *a &= b);
                [node, node ^ 1].into_iter().for_each(|it| common.set(it, false));
                clique.push(node);
            }
            budget.tick(2)
        };
        nodes.iter().try_for_each(|&node| admit(node, &mut common, &mut clique))?;
        if clique.iter().map(|&node| weight(node, tableau)).sum::<f64>() < 1.02 {
            return Ok(None);
        }
        let most = clique.len() + MOST_LIFTED;
        while let Some(node) = common.first_one().filter(|_| clique.len() < most) {
            admit(node, &mut common, &mut clique)?;
            common.set(node, false);
        }
        Ok(Some(clique))
    }
}

/// The broken ones of `column ≥ low + (new low − low) × [node]` and its like for the upper bound.
fn implied_bounds(
    node: usize,
    (column, now): (u32, (i64, i64)),
    tableau: &Tableau,
) -> impl Iterator<Item = Row> {
    let ((low, high), value) = (tableau.columns[column as usize].bounds, tableau.values[column as usize]);
    [(-1, now.0 - low, -low), (1, high - now.1, high)].into_iter().filter_map(move |(sign, step, bound)| {
        let is_broken =
            step > 0 && sign as f64 * value + step as f64 * (weight(node, tableau) - 0.02) > bound as f64;
        is_broken.then(|| row(&[node], step.into(), vec![(column, sign)], bound.into(), tableau))?
    })
}
