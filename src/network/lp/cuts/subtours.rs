//! How often a circuit must leave a set of nodes: once, unless all of those or all of the others are left out of it. It
//! is more often where their demands exceed one vehicle's capacity, or no single path through them meets their windows.

use crate::network::lp::program::{Arc, Circuit, Dimension, Row};
use crate::network::lp::tableau::Tableau;

/// The most nodes, and the most steps, in a search for a path through a set.
const LONGEST_PATH: usize = 16;
const MOST_STEPS: usize = 3000;

/// The arcs that the optimum uses, without their direction.
struct Support {
    neighbours: Vec<Vec<(usize, f64)>>,
    loops: Vec<f64>,
}

impl Support {
    fn new(circuit: &Circuit, values: &[f64]) -> Self {
        let mut it = Self { neighbours: vec![Vec::new(); circuit.nodes], loops: vec![0.0; circuit.nodes] };
        for &Arc { ends: [from, to], term, constant } in &circuit.arcs {
            let value = constant as f64 + term.map_or(0.0, |term| term.1 as f64 * values[term.0 as usize]);
            if from == to {
                it.loops[from] = value;
            } else if value > 1e-6 {
                it.neighbours[from].push((to, value / 2.0));
                it.neighbours[to].push((from, value / 2.0));
            }
        }
        it
    }

    /// Grows a set from one node, always by the allowed node that is tied to it most. With each comes how often the
    /// optimum leaves the set then.
    fn grow(&self, start: usize, is_allowed: impl Fn(usize) -> bool) -> (Vec<usize>, Vec<f64>) {
        let (mut ties, mut order, mut exits) = (vec![0.0; self.loops.len()], Vec::new(), Vec::new());
        let (mut next, mut leaving) = (Some(start), 0.0);
        while let Some(node) = next.filter(|_| order.len() + 1 < ties.len()) {
            leaving += self.neighbours[node].iter().map(|it| it.1).sum::<f64>() - 2.0 * ties[node];
            self.neighbours[node].iter().for_each(|&(other, value)| ties[other] += value);
            ties[node] = f64::NEG_INFINITY;
            order.push(node);
            exits.push(leaving);
            next = (0..ties.len())
                .filter(|&it| ties[it] > 0.0 && is_allowed(it))
                .max_by(|&a, &b| ties[a].total_cmp(&ties[b]));
        }
        (order, exits)
    }
}

pub(super) fn separate(circuit: &Circuit, most_starts: usize, tableau: &mut Tableau) -> Vec<Row> {
    let (support, nodes) = (Support::new(circuit, &tableau.values), circuit.nodes);
    let mut by_presence = Vec::from_iter(0..nodes);
    by_presence.sort_by(|&a, &b| support.loops[a].total_cmp(&support.loops[b]));
    let (mut cuts, mut is_covered, mut starts) = (Vec::new(), vec![false; nodes], 0);
    tableau.sum.work += 2 * circuit.arcs.len();
    for &start in
        by_presence.iter().filter(|&&node| support.loops[node] < 0.99 && Some(node) != circuit.depot)
    {
        if is_covered[start] || starts >= most_starts + cuts.len() {
            continue;
        }
        let ((order, exits), mut is_inside, mut best) =
            (support.grow(start, |node| Some(node) != circuit.depot), vec![false; nodes], (0.05, None));
        for (size, (&node, leaving)) in (1..).zip(order.iter().zip(exits)) {
            is_inside[node] = true;
            let outer = circuit
                .depot
                .or_else(|| by_presence.iter().copied().find(|&it| !is_inside[it]))
                .unwrap_or(start);
            let shortfall = 1.0 - support.loops[start] - support.loops[outer] - leaving;
            best = if shortfall > best.0 + 1e-6 { (shortfall, Some((size, outer))) } else { best };
        }
        (starts, tableau.sum.work) = (starts + 1, tableau.sum.work + nodes * order.len());
        if let Some((size, outer)) = best.1 {
            order[..size].iter().for_each(|&node| is_covered[node] = true);
            cuts.extend(cut(circuit, &order[..size], 1, &[start, outer], tableau));
        }
    }
    if !circuit.dimensions.is_empty() {
        cuts.extend(separate_routes(circuit, &support, tableau));
    }
    cuts.retain(|cut| cut.efficacy(&tableau.values).is_some());
    cuts
}

/// Rounded capacity cuts, and Kohl's cuts for two paths.
fn separate_routes(circuit: &Circuit, support: &Support, tableau: &mut Tableau) -> Vec<Row> {
    let is_served = |node: usize| circuit.dimensions.iter().any(|it| it.demands[node].is_some());
    let (mut cuts, mut is_covered) = (Vec::new(), vec![false; circuit.nodes]);
    for start in (0..circuit.nodes).filter(|&node| is_served(node)) {
        if is_covered[start] {
            continue;
        }
        let ((order, exits), mut best) = (support.grow(start, is_served), (0.05, None));
        let visits = Vec::from_iter(circuit.dimensions.iter().map(|it| it.least_visits(&order)));
        let mut is_too_long = false;
        for (size, &leaving) in (1..).zip(&exits).skip(1) {
            if !is_too_long && size <= LONGEST_PATH && leaving < 1.9 && best.1.is_none() {
                let mut steps = 0;
                is_too_long = !has_path(circuit, &mut order[..size].to_vec(), None, &mut steps);
                tableau.sum.work += 8 * size * steps;
            }
            let needed = visits
                .iter()
                .map(|it| it[size - 1])
                .fold(1 + i64::from(std::mem::take(&mut is_too_long)), i64::max);
            let shortfall = needed as f64 - leaving;
            best = if shortfall > best.0 + 1e-6 { (shortfall, Some((size, needed))) } else { best };
        }
        tableau.sum.work += circuit.nodes * order.len();
        if let Some((size, needed)) = best.1 {
            order[..size].iter().take(3).for_each(|&node| is_covered[node] = true);
            cuts.extend(cut(circuit, &order[..size], needed, &[], tableau));
        }
    }
    cuts
}

impl Dimension {
    /// For each first part of these nodes, the number of paths that its demands call for.
    fn least_visits(&self, order: &[usize]) -> Vec<i64> {
        let (mut total, mut ends) = (Some(0), (i64::MAX, i64::MIN));
        let visits = |&node: &usize| {
            let (demand, (low, high)) = self.demands[node].zip(self.windows[node]).unwrap_or_default();
            total = total.filter(|_| self.demands[node].is_some()).map(|total: i64| total + demand);
            ends = (ends.0.min(low - demand), ends.1.max(high));
            total.map_or(1, |total| (total as u64).div_ceil((ends.1 - ends.0).max(1) as u64) as i64)
        };
        order.iter().map(visits).collect()
    }
}

/// Whether some path from the last node, with its least quantities, may go on through all that are left. It says so too
/// when it runs out of steps.
fn has_path(
    circuit: &Circuit,
    left: &mut [usize],
    last: Option<(usize, [i64; 4])>,
    steps: &mut usize,
) -> bool {
    let arrive = |to: usize| {
        let mut least = [i64::MIN; 4];
        for (at, it) in circuit.dimensions.iter().enumerate() {
            let Some((low, high)) = it.windows[to] else { continue };
            let carried = last
                .and_then(|(from, had)| Some(had[at].saturating_add(it.steps[from * circuit.nodes + to]?)));
            least[at] = Some(carried.unwrap_or(low).max(low)).filter(|&it| it <= high)?;
        }
        last.is_none_or(|(from, _)| circuit.has_arc[from * circuit.nodes + to]).then_some(least)
    };
    // A quantity that only grows among these nodes must not have passed any of them.
    let is_late = |(at, it): (usize, &Dimension)| {
        let has_passed = |&node: &usize| {
            last.zip(it.windows[node].zip(it.demands[node]))
                .is_some_and(|(last, (window, demand))| last.1[at].saturating_add(demand) > window.1)
        };
        left.iter().all(|&node| it.demands[node].is_some()) && left.iter().any(has_passed)
    };
    *steps += 1;
    if left.is_empty() || *steps > MOST_STEPS {
        return true;
    } else if circuit.dimensions.iter().enumerate().any(is_late) {
        return false;
    }
    (0..left.len()).any(|at| {
        left.swap(0, at);
        let goes_on = arrive(left[0]).is_some_and(|least| {
            let next = (left[0], least);
            has_path(circuit, &mut left[1..], Some(next), steps)
        });
        left.swap(0, at);
        goes_on
    })
}

/// The arcs within the smaller side are so many fewer than its nodes, unless one of the `visited` is left out.
fn cut(
    circuit: &Circuit,
    set: &[usize],
    visits: i64,
    visited: &[usize],
    tableau: &mut Tableau,
) -> Option<Row> {
    let takes_others = 2 * set.len() > circuit.nodes && circuit.depot.is_none();
    let mut is_within = vec![takes_others; circuit.nodes];
    set.iter().for_each(|&node| is_within[node] ^= true);
    let (mut terms, mut bound) =
        (Vec::new(), is_within.iter().filter(|&&it| it).count() as i128 - i128::from(visits));
    for &Arc { ends: [from, to], term, constant } in &circuit.arcs {
        let times =
            i128::from(is_within[from] && is_within[to]) - i128::from(from == to && visited.contains(&from));
        terms.extend(term.filter(|_| times != 0).map(|it| (it.0, times * i128::from(it.1))));
        bound -= times * i128::from(constant);
    }
    tableau.sum.work += 2 * circuit.arcs.len() + 20 * terms.len();
    Row::new(terms, (i128::MIN, bound), &tableau.columns)
}
