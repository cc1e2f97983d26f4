//! A circuit must leave any set of nodes, unless all of those, or all of the others, are left out of it.

use super::super::program::{Arc, Row};
use super::super::tableau::Tableau;

/// Grows a set from each of some nodes, always by the node that is tied to it most, and cuts where it is left least.
pub(super) fn separate(nodes: usize, arcs: &[Arc], most_starts: usize, tableau: &mut Tableau) -> Vec<Row> {
    let (mut neighbours, mut loops) = (vec![Vec::new(); nodes], vec![0.0; nodes]);
    for &Arc { ends: [from, to], term, constant } in arcs {
        let value = constant as f64 + term.map_or(0.0, |it| it.1 as f64 * tableau.values[it.0 as usize]);
        if from == to {
            loops[from] = value;
        } else if value > 1e-6 {
            neighbours[from].push((to, value / 2.0));
            neighbours[to].push((from, value / 2.0));
        }
    }
    let (mut cuts, mut is_covered, mut starts) = (Vec::new(), vec![false; nodes], 0);
    tableau.sum.work += 3 * arcs.len();
    for start in (0..nodes).filter(|&node| loops[node] < 0.99) {
        if is_covered[start] || starts >= most_starts + cuts.len() {
            continue;
        }
        let (mut ties, mut order, mut leaving, mut best) = (vec![0.0; nodes], Vec::new(), 0.0, (0.05, None));
        let (mut next, mut inner) = (Some(start), start);
        while let Some(node) = next {
            leaving += neighbours[node].iter().map(|it| it.1).sum::<f64>() - 2.0 * ties[node];
            neighbours[node].iter().for_each(|&(other, value)| ties[other] += value);
            (ties[node], inner) = (f64::NEG_INFINITY, if loops[node] < loops[inner] { node } else { inner });
            order.push(node);
            let outside = || (0..nodes).filter(|&other| ties[other] >= 0.0);
            let Some(outer) = outside().min_by(|&a, &b| loops[a].total_cmp(&loops[b])) else { break };
            let shortfall = 1.0 - loops[inner] - loops[outer] - leaving;
            best = if shortfall > best.0 + 1e-6 {
                (shortfall, Some((order.len(), [inner, outer])))
            } else {
                best
            };
            next = outside().max_by(|&a, &b| ties[a].total_cmp(&ties[b])).filter(|&it| ties[it] > 0.0);
        }
        (starts, tableau.sum.work) = (starts + 1, tableau.sum.work + 3 * nodes * order.len());
        if let Some((size, visited)) = best.1 {
            let mut is_inside = vec![false; nodes];
            order[..size].iter().for_each(|&node| (is_inside[node], is_covered[node]) = (true, true));
            cuts.extend(cut(arcs, &is_inside, visited, tableau));
            tableau.sum.work += 3 * arcs.len();
        }
    }
    cuts.retain(|cut| cut.efficacy(&tableau.values).is_some());
    cuts
}

/// The arcs within the smaller side are fewer than its nodes, unless one of two nodes, one on each side, is left out.
fn cut(arcs: &[Arc], is_inside: &[bool], visited: [usize; 2], tableau: &Tableau) -> Option<Row> {
    let side = 2 * is_inside.iter().filter(|&&it| it).count() <= is_inside.len();
    let (mut terms, mut bound) = (Vec::new(), is_inside.iter().filter(|&&it| it == side).count() as i128 - 1);
    for &Arc { ends: [from, to], term, constant } in arcs {
        let is_within = is_inside[from] == side && is_inside[to] == side;
        let times = i128::from(is_within) - i128::from(from == to && visited.contains(&from));
        terms.extend(term.filter(|_| times != 0).map(|it| (it.0, times * i128::from(it.1))));
        bound -= times * i128::from(constant);
    }
    Row::new(terms, (i128::MIN, bound), &tableau.columns)
}
