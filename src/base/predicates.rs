//! What the global constraints mean, on plain values. Checkers use these, and no propagator does.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) fn distinct(values: &[i64]) -> bool {
    BTreeSet::from_iter(values).len() == values.len()
}

pub(crate) fn circuit(next: &[i64]) -> bool {
    let after = |&at: &usize| usize::try_from(*next.get(at)?).ok();
    let tour = std::iter::successors(after(&0), after).take(next.len());
    next.is_empty()
        || tour.enumerate().find(|&(_, at)| at == 0).is_some_and(|(steps, _)| steps + 1 == next.len())
}

/// The indexes that are not their own `next` form one tour, if there are any.
pub(crate) fn subcircuit(next: &[i64]) -> bool {
    let mut moving = (0..next.len()).filter(|&at| next[at] != at as i64);
    let Some(first) = moving.next() else { return true };
    let after = |&at: &usize| usize::try_from(*next.get(at)?).ok();
    std::iter::successors(after(&first), after).take(next.len()).position(|at| at == first)
        == Some(moving.count())
}

pub(crate) fn cumulative(starts: &[i64], lengths: &[i64], needs: &[i64], capacity: i64) -> bool {
    let mut changes = BTreeMap::<i128, i128>::new();
    for ((&start, &length), &need) in
        starts.iter().zip(lengths).zip(needs).filter(|((_, length), _)| **length > 0)
    {
        *changes.entry(start.into()).or_default() += i128::from(need);
        *changes.entry(i128::from(start) + i128::from(length)).or_default() -= i128::from(need);
    }
    let mut used = 0;
    let mut fits = |change| {
        used += change;
        used <= capacity.into()
    };
    fits(0) && changes.into_values().all(fits)
}

pub(crate) fn disjunctive(starts: &[i64], lengths: &[i64]) -> bool {
    cumulative(starts, lengths, &vec![1; starts.len()], 1)
}

/// The tasks that take time do not overlap, and the next after each waits for its setup. `setups` go row by row.
pub(crate) fn setups(starts: &[i64], lengths: &[i64], setups: &[i64]) -> bool {
    let mut order = Vec::from_iter((0..starts.len()).filter(|&task| lengths[task] > 0));
    order.sort_by_key(|&task| starts[task]);
    order.iter().zip(order.iter().skip(1)).all(|(&a, &b)| {
        let setup = setups[a * starts.len() + b].max(0);
        i128::from(starts[a]) + i128::from(lengths[a]) + i128::from(setup) <= starts[b].into()
    })
}

/// `goes` is a square, row by row.
pub(crate) fn routes(goes: &[bool], depot: usize) -> bool {
    stops(goes, depot).is_some()
}

/// If `routes(goes, depot)` holds: the places that each route visits after the depot, in order. `goes` is a square,
/// row by row.
pub fn stops(goes: &[bool], depot: usize) -> Option<Vec<Vec<usize>>> {
    let places = goes.len().isqrt();
    let exits = |from: usize| (0..places).filter(move |to| goes[from * places + to]);
    let entries = |to: usize| (0..places).filter(|from| goes[from * places + to]).count();
    let others = || (0..places).filter(|&place| place != depot);
    if depot >= places
        || goes[depot * places + depot]
        || others().any(|it| exits(it).count() != 1 || entries(it) != 1)
    {
        return None;
    }
    // No place is entered twice, so a walk from the depot comes back to it.
    let route = |first| {
        Vec::from_iter(std::iter::successors(Some(first), |&from| {
            exits(from).next().filter(|&to| to != depot)
        }))
    };
    let routes = Vec::from_iter(exits(depot).map(route));
    let visited = others().filter(|&place| !goes[place * places + place]).count();
    (routes.iter().map(Vec::len).sum::<usize>() == visited).then_some(routes)
}

pub(crate) fn pack(bins: &[i64], sizes: &[i64], loads: &[i64]) -> bool {
    let mut left = Vec::from_iter(loads.iter().map(|&load| i128::from(load)));
    for (&bin, &size) in bins.iter().zip(sizes) {
        match usize::try_from(bin).ok().and_then(|bin| left.get_mut(bin)) {
            Some(load) => *load -= i128::from(size),
            None => return false,
        }
    }
    left.iter().all(|&it| it == 0)
}

/// Each axis has the boxes' positions and sizes. Unless it is strict, a box with a size of 0 may lie anywhere.
pub(crate) fn no_overlap(axes: &[[Vec<i64>; 2]], is_strict: bool) -> bool {
    let separates = |[positions, sizes]: &[Vec<i64>; 2], a: usize, b: usize| {
        [(a, b), (b, a)].into_iter().any(|(own, other)| {
            i128::from(positions[own]) + i128::from(sizes[own]) <= positions[other].into()
                || !is_strict && sizes[own] == 0
        })
    };
    let boxes = axes.first().map_or(0, |axis| axis[0].len());
    (0..boxes).all(|b| (0..b).all(|a| axes.iter().any(|axis| separates(axis, a, b))))
}

pub(crate) fn inverse(forward: &[i64], backward: &[i64]) -> bool {
    let back = |to: i64| backward.get(usize::try_from(to).ok()?).copied();
    forward.len() == backward.len() && (0..).zip(forward).all(|(from, &to)| back(to) == Some(from))
}

/// Whether the edges join all of these nodes, without passing any other.
fn joins(mut nodes: BTreeSet<usize>, edges: impl Iterator<Item = [usize; 2]>) -> bool {
    let mut neighbours = BTreeMap::<usize, Vec<usize>>::new();
    edges
        .flat_map(|[a, b]| [(a, b), (b, a)])
        .for_each(|(from, to)| neighbours.entry(from).or_default().push(to));
    let mut open = Vec::from_iter(nodes.pop_first());
    while let Some(node) = open.pop() {
        open.extend(neighbours.remove(&node).into_iter().flatten().filter(|next| nodes.remove(next)));
    }
    nodes.is_empty()
}

pub(crate) fn connected(on: &[bool], edges: &[[usize; 2]]) -> bool {
    joins((0..on.len()).filter(|&node| on[node]).collect(), edges.iter().copied())
}

pub(crate) fn one_loop(used: &[bool], edges: &[[usize; 2]]) -> bool {
    let (used, mut degrees) = (edges.iter().zip(used).filter(|it| *it.1).map(|it| *it.0), BTreeMap::new());
    used.clone().flatten().for_each(|node| *degrees.entry(node).or_insert(0) += 1);
    !degrees.is_empty()
        && degrees.values().all(|&degree| degree == 2)
        && joins(degrees.into_keys().collect(), used)
}

pub(crate) fn runs(line: &[bool], lengths: &[usize]) -> bool {
    line.split(|&filled| !filled).map(<[bool]>::len).filter(|&length| length > 0).eq(lengths.iter().copied())
}

/// The cells beside one, in a grid of so many cells that go row by row.
pub(crate) fn neighbours(cell: usize, width: usize, cells: usize) -> impl Iterator<Item = usize> {
    let across = [
        cell.checked_sub(1).filter(|_| !cell.is_multiple_of(width)),
        Some(cell + 1).filter(|it| !it.is_multiple_of(width)),
    ];
    across.into_iter().chain([cell.checked_sub(width), Some(cell + width).filter(|&it| it < cells)]).flatten()
}

/// How many cells are joined to one through cells with its value.
pub(crate) fn region_size(cells: &[i64], width: usize, at: usize) -> usize {
    let (mut region, mut open) = (std::collections::BTreeSet::from([at]), vec![at]);
    while let Some(cell) = open.pop() {
        open.extend(
            neighbours(cell, width, cells.len()).filter(|&it| cells[it] == cells[at] && region.insert(it)),
        );
    }
    region.len()
}
