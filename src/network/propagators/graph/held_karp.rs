//! The length of a circuit is at least Held and Karp's bound.
//!
//! A tour is a *1-tree*: a spanning tree of all nodes but the first, and two edges at that one. So the
//! lightest 1-tree is a bound. A Lagrangian multiplier for leaving each node and one for entering it change no tour's rank,
//! and are adjusted to make that tree more like a tour. Any multipliers give a true bound, so they are kept
//! from run to run. All that is proved is computed in integers.

use super::circuit::Arcs;
use crate::network::propagators::prelude::*;

pub(crate) const MOST_DISTANCE: u64 = 1 << 36;
/// Multipliers are in units of this fraction of a length.
const SCALE: i64 = 256;
const MOST_MULTIPLIER: i64 = 1 << 48;
const FIRST_STEPS: usize = 400;
const STEPS: usize = 12;
/// Stands for the weight of an edge that is sure to be used.
const FORCED: i64 = i64::MIN / 4;
const NO_ARC: (usize, usize) = (usize::MAX, usize::MAX);

pub(crate) struct Distances {
    pub nodes: usize,
    /// For each pair of nodes, row by row.
    pub lengths: Vec<i64>,
}

/// An arc, with the weight by which a tree chooses it.
type Offer = (i64, (usize, usize));

/// What a run knew, for the reasons that may be asked for later.
struct Proof {
    time: usize,
    bound: i64,
    most: i64,
    forced: Vec<Lit>,
    /// The arcs that were ruled out and would have made the tree lighter, by how much, in rising order.
    missing: Vec<(i64, Lit)>,
    /// The arcs that the run ruled out, and how much heavier each would make it.
    costly: Vec<i64>,
    first_hint: u32,
}

pub(crate) struct HeldKarp {
    arcs: Arcs,
    lengths: Vec<i64>,
    total: View,
    /// Then a node's two multipliers are kept equal.
    is_symmetric: bool,
    multipliers: Vec<[i64; 2]>,
    /// For each node: its successor and its predecessor if known, and the arcs that are left at either end.
    fixed: Vec<[Option<usize>; 2]>,
    touching: Vec<Vec<(usize, usize)>>,
    /// The edges of the first node come last, and each other one joins a new node to the earlier ones.
    tree: Vec<(usize, Offer)>,
    proofs: Vec<Proof>,
    backoff: Backoff,
}

impl HeldKarp {
    pub fn new(arcs: Arcs, Distances { nodes, lengths }: Distances, total: View, backoff: Backoff) -> Self {
        let pairs =
            || (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to))).filter(|it| it.0 != it.1);
        let is_symmetric = pairs().all(|(from, to)| lengths[from * nodes + to] == lengths[to * nodes + from]);
        let (lengths, mut multipliers) =
            (Vec::from_iter(lengths.iter().map(|length| length * SCALE)), vec![[0; 2]; nodes]);
        // With a direction, the start is where each node has a free way out and a free way in.
        for end in (0..2).filter(|_| !is_symmetric) {
            let mut least = vec![i64::MAX; nodes];
            for (from, to) in pairs() {
                let own = &mut least[[from, to][end]];
                *own = (lengths[from * nodes + to] + multipliers[from][0]).min(*own);
            }
            multipliers.iter_mut().zip(least).for_each(|(multiplier, least)| multiplier[end] = -least);
        }
        let (fixed, touching) = (vec![[None; 2]; nodes], vec![Vec::new(); nodes]);
        Self {
            arcs,
            lengths,
            total,
            is_symmetric,
            multipliers,
            fixed,
            touching,
            tree: Vec::new(),
            proofs: Vec::new(),
            backoff,
        }
    }

    #[inline]
    fn weight(&self, (from, to): (usize, usize)) -> i64 {
        self.lengths[from * self.multipliers.len() + to] + self.multipliers[from][0] + self.multipliers[to][1]
    }

    /// Whether the fixed arcs leave room for this one.
    fn is_compatible(&self, (from, to): (usize, usize)) -> bool {
        from != to
            && self.fixed[from][0].is_none_or(|it| it == to)
            && self.fixed[to][1].is_none_or(|it| it == from)
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let nodes = self.multipliers.len();
        (0..nodes).flat_map(move |from| (0..nodes).map(move |to| (from, to)))
    }

    fn read_graph(&mut self, domains: &Domains) {
        self.fixed.fill([None; 2]);
        for from in 0..self.multipliers.len() {
            if let Some(to) = self.arcs.successor(from, domains) {
                (self.fixed[from][0], self.fixed[to][1]) = (Some(to), Some(from));
            }
        }
        self.touching.iter_mut().for_each(Vec::clear);
        for arc @ (from, to) in self.pairs() {
            if !domains.is_false(self.arcs.arc(from, to)) && self.is_compatible(arc) {
                [from, to].into_iter().for_each(|end| self.touching[end].push(arc));
            }
        }
    }

    /// Prim's algorithm. Returns the bound, unless there is no 1-tree.
    fn grow_tree(&mut self) -> Option<i64> {
        let nodes = self.multipliers.len();
        let offer = |offers: &mut [Offer], node: usize| {
            for &arc in &self.touching[node] {
                let weight = if self.fixed[arc.0][0].is_some() { FORCED } else { self.weight(arc) };
                let best = &mut offers[arc.0 + arc.1 - node];
                if weight < best.0 {
                    *best = (weight, arc);
                }
            }
        };
        let (mut offers, mut tree) = (vec![(i64::MAX, NO_ARC); nodes], Vec::with_capacity(nodes));
        let mut take_best = |offers: &[Offer], outside: &mut Vec<usize>| {
            let at = (0..outside.len()).min_by_key(|&at| offers[outside[at]].0)?;
            let node = Some(outside.swap_remove(at)).filter(|&node| offers[node].1 != NO_ARC)?;
            tree.push((node, offers[node]));
            Some(node)
        };
        let (mut outside, mut latest) = (Vec::from_iter(2..nodes), 1);
        while !outside.is_empty() {
            offer(&mut offers, latest);
            latest = take_best(&offers, &mut outside)?;
        }
        offers.fill((i64::MAX, NO_ARC));
        offer(&mut offers, 0);
        outside.extend(1..nodes);
        take_best(&offers, &mut outside).and(take_best(&offers, &mut outside))?;
        self.tree = tree;
        Some(
            self.tree.iter().map(|it| self.weight(it.1.1)).sum::<i64>()
                - self.multipliers.as_flattened().iter().sum::<i64>(),
        )
    }

    /// Follows the subgradient, and ends at the best multipliers that it met.
    fn adjust_multipliers(&mut self, steps: usize, most: i64, cx: &mut Propagation) -> Option<i64> {
        let mut bound = self.grow_tree()?;
        let (mut best, mut direction) =
            ((bound, self.multipliers.clone()), vec![[0.0; 2]; self.multipliers.len()]);
        let (mut pace, mut stalled) = (1.0, 0);
        for _ in 0..steps {
            let mut excess = vec![[-1.0; 2]; self.multipliers.len()];
            for &(_, (_, (from, to))) in &self.tree {
                excess[from][0] += 1.0;
                excess[to][1] += 1.0;
            }
            if self.is_symmetric {
                excess.iter_mut().for_each(|it| *it = [(it[0] + it[1]) / 2.0; 2]);
            }
            if bound > most || excess.as_flattened().iter().all(|&it| it == 0.0) {
                break;
            }
            direction
                .as_flattened_mut()
                .iter_mut()
                .zip(excess.as_flattened())
                .for_each(|(it, new)| *it = 0.5 * *it + new);
            let aim = most.saturating_add(SCALE).min(best.0 + best.0.abs() / 20 + 4 * SCALE);
            let step =
                pace * (aim - bound) as f64 / direction.as_flattened().iter().map(|it| it * it).sum::<f64>();
            for (multiplier, direction) in
                self.multipliers.as_flattened_mut().iter_mut().zip(direction.as_flattened())
            {
                *multiplier = multiplier
                    .saturating_add((step * direction) as i64)
                    .clamp(-MOST_MULTIPLIER, MOST_MULTIPLIER);
            }
            bound = self.grow_tree()?;
            cx.spend(self.multipliers.len().pow(2) / 2 + self.touching.iter().map(Vec::len).sum::<usize>());
            stalled += 1;
            if bound > best.0 {
                (best, stalled) = ((bound, self.multipliers.clone()), 0);
            } else if stalled > steps / 40 + 1 {
                (pace, stalled) = (pace * 0.6, 0);
            }
        }
        if bound == best.0 {
            return Some(bound);
        }
        self.multipliers = best.1;
        self.grow_tree()
    }

    /// For each pair of nodes, the weight of the heaviest edge that one between them could replace in the tree.
    fn replaceable(&self) -> Vec<i64> {
        let nodes = self.multipliers.len();
        let (mut heaviest, mut inside, (spanning, at_first)) =
            (vec![FORCED; nodes * nodes], vec![1], self.tree.split_at(nodes - 2));
        let set = |heaviest: &mut [i64], a: usize, b: usize, weight| {
            (heaviest[a * nodes + b], heaviest[b * nodes + a]) = (weight, weight)
        };
        for &(node, (weight, (from, to))) in spanning {
            for &other in &inside {
                let on_path = weight.max(heaviest[(from + to - node) * nodes + other]);
                set(&mut heaviest, node, other, on_path);
            }
            inside.push(node);
        }
        (1..nodes).for_each(|node| set(&mut heaviest, 0, node, at_first[1].1.0));
        set(&mut heaviest, 0, at_first[0].0, at_first[0].1.0);
        heaviest
    }
}

impl Propagator for HeldKarp {
    /// Hints count on through the proofs: each has one for its bound, and then one for each costly arc.
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        if !self.backoff.is_due() {
            return Ok(());
        }
        self.read_graph(cx);
        cx.spend(6 * self.lengths.len());
        let (most, time) = (cx.max(self.total) * SCALE, cx.trail.len());
        let steps = if cx.level() == 0 && self.backoff.fruitless() < 4 { FIRST_STEPS } else { STEPS };
        let Some(bound) = self.adjust_multipliers(steps, most, cx) else { return Ok(()) };
        let (replaceable, mut removed) = (self.replaceable(), Vec::new());
        let (forced, missing, costly) = Default::default();
        let mut proof = Proof { time, bound, most, forced, missing, costly, first_hint: 0 };
        for arc @ (from, to) in self.pairs().filter(|&arc| self.is_compatible(arc)) {
            let (literal, extra) =
                (self.arcs.arc(from, to), self.weight(arc) - replaceable[from * self.multipliers.len() + to]);
            if self.fixed[from][0].is_some() {
                proof.forced.push(literal);
            } else if cx.is_false(literal) {
                proof
                    .missing
                    .extend((extra < 0 && !cx.holds_at_root(!literal)).then_some((-extra, !literal)));
            } else if bound + extra > most {
                proof.costly.push(extra);
                removed.push(!literal);
            }
        }
        let least = bound.div_euclid(SCALE) + i64::from(bound.rem_euclid(SCALE) > 0);
        let raises = least > cx.min(self.total) && (cx.level() == 0 || bound > most);
        if removed.is_empty() && !raises {
            return Ok(());
        }
        proof.missing.sort_unstable();
        self.proofs.truncate(self.proofs.partition_point(|it| it.time < time));
        proof.first_hint =
            self.proofs.last().map_or(0, |last| last.first_hint + 1 + last.costly.len() as u32);
        let first_hint = proof.first_hint;
        self.proofs.push(proof);
        self.backoff.paid();
        cx.set(self.total.at_least(least), Because::Later(first_hint))?;
        (first_hint + 1..).zip(removed).try_for_each(|(hint, literal)| cx.set(literal, Because::Later(hint)))
    }

    fn explain(&mut self, hint: u32, wanted: Lit, _: Past, facts: &mut Vec<Lit>) -> usize {
        let proof = &self.proofs[self.proofs.partition_point(|it| it.first_hint <= hint) - 1];
        let mut spare = match (hint - proof.first_hint).checked_sub(1) {
            None => proof.bound - self.total.greatest_excluded(wanted) as i64 * SCALE - 1,
            Some(arc) => {
                facts.push(self.total.at_most(proof.most / SCALE));
                proof.bound + proof.costly[arc as usize] - proof.most - 1
            }
        };
        let needed = proof.missing.iter().skip_while(|it| {
            spare -= it.0;
            spare >= 0
        });
        facts.extend(needed.map(|it| it.1).chain(proof.forced.iter().copied()));
        0
    }

    fn wakes(&self) -> Vec<Wake> {
        [self.arcs.wakes(), vec![Wake::Max(self.total)]].concat()
    }

    fn priority(&self) -> Priority {
        Priority::Dearest
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        true
    }

    fn is_idempotent(&self) -> bool {
        true
    }
}
