//! A short tour by local search, as a first guess. It knows nothing of the other constraints.

use crate::base::{Budget, Random, Result};
use crate::network::propagators::graph::Distances;

const KICKS_A_NODE: usize = 30;
const NEIGHBOURS: usize = 8;
/// What an arc that is ruled out is taken to cost.
const FORBIDDEN: i64 = 1 << 50;

struct Improver {
    nodes: usize,
    lengths: Vec<i64>,
    is_symmetric: bool,
    /// For each node, the nearest that can follow it.
    near: Vec<Vec<usize>>,
    order: Vec<usize>,
    places: Vec<usize>,
}

/// The nodes in order. It is kicked out of each local optimum, and goes back unless that leads to one as good.
pub(crate) fn short_tour(
    distances: &Distances,
    is_allowed: impl Fn(usize, usize) -> bool,
    budget: &Budget,
) -> Result<Vec<usize>> {
    let (nodes, mut random) = (distances.nodes, Random::new(0));
    let length =
        |at: usize| if is_allowed(at / nodes, at % nodes) { distances.lengths[at] } else { FORBIDDEN };
    let lengths = Vec::from_iter((0..nodes * nodes).map(length));
    let near = |from: usize| {
        let mut others = Vec::from_iter((0..nodes).filter(|&to| to != from));
        others.sort_by_key(|&to| lengths[from * nodes + to]);
        others.into_iter().take(NEIGHBOURS).collect()
    };
    let (near, order) = ((0..nodes).map(near).collect(), Vec::from_iter(0..nodes));
    let is_symmetric = (0..nodes * nodes).all(|at| lengths[at] == lengths[at % nodes * nodes + at / nodes]);
    let mut it = Improver { nodes, lengths, is_symmetric, near, places: order.clone(), order };
    let (mut best, mut restless) = ((i64::MAX, Vec::new()), it.order.clone());
    for _ in 0..KICKS_A_NODE * nodes {
        while let Some(node) = restless.pop() {
            budget.tick(10 * NEIGHBOURS * NEIGHBOURS)?;
            restless.extend(it.improve(node));
        }
        let total = (0..nodes).map(|node| it.length(node, it.after(node))).sum();
        if total <= best.0 {
            best = (total, it.order.clone())
        } else {
            it.order.clone_from(&best.1)
        }
        // Three stretches change places. No single move undoes that.
        it.order.rotate_left(random.below(nodes));
        let mut cuts = [0; 3].map(|_| 1 + random.below((nodes - 1).min(50)));
        cuts.sort_unstable();
        restless.extend(cuts.iter().chain([&nodes]).map(|cut| it.order[cut - 1]));
        it.order[..cuts[2]].reverse();
        [0..cuts[2] - cuts[1], cuts[2] - cuts[1]..cuts[2] - cuts[0], cuts[2] - cuts[0]..cuts[2]]
            .into_iter()
            .for_each(|stretch| it.order[stretch].reverse());
        it.note_places();
        budget.tick(10 * nodes)?;
    }
    Ok(best.1)
}

impl Improver {
    fn length(&self, from: usize, to: usize) -> i64 {
        self.lengths[from * self.nodes + to]
    }

    fn after(&self, node: usize) -> usize {
        self.order[(self.places[node] + 1) % self.nodes]
    }

    fn before(&self, node: usize) -> usize {
        self.order[(self.places[node] + self.nodes - 1) % self.nodes]
    }

    fn note_places(&mut self) {
        self.order.iter().enumerate().for_each(|(place, &node)| self.places[node] = place);
    }

    /// Gives a node a nearer successor if that shortens the tour, and returns the nodes whose arcs have changed.
    fn improve(&mut self, node: usize) -> Vec<usize> {
        let (next, start) = (self.after(node), self.places[node] + 1);
        // Places are counted from `next`, so that `node` comes last.
        let place = |other: usize| (self.places[other] + self.nodes - start) % self.nodes;
        let mut found = None;
        for &new in
            self.near[node].iter().take_while(|&&new| self.length(node, new) < self.length(node, next))
        {
            let (gain, left) = (self.length(node, next) - self.length(node, new), self.before(new));
            if self.is_symmetric
                && gain + self.length(new, self.after(new)) > self.length(next, self.after(new))
            {
                found = Some((None, place(new) + 1, vec![node, next, new, self.after(new)]));
                break;
            }
            let pays = |&&end: &&usize| {
                let last = self.before(end);
                place(end) > place(new)
                    && gain + self.length(left, new) + self.length(last, end)
                        > self.length(left, end) + self.length(last, next)
            };
            if let Some(&end) = self.near[left].iter().find(pays) {
                found =
                    Some((Some(place(new)), place(end), vec![node, next, left, new, self.before(end), end]));
                break;
            }
        }
        let Some((middle, end, touched)) = found else { return Vec::new() };
        self.order.rotate_left(start);
        match middle {
            Some(middle) => self.order[..end].rotate_left(middle),
            None => self.order[..end].reverse(),
        }
        self.note_places();
        touched
    }
}
