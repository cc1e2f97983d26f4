//! An order of a component's variables that keeps few of them waiting on later ones.

use std::collections::{HashMap, VecDeque};

use crate::network::kernel::{Domains, View};

/// A constraint on more variables says nothing of which are near each other.
const MOST_LOCAL: usize = 24;
/// What such a constraint is taken to remember across a cut, in bits.
const GLOBAL_BITS: i64 = 4;
/// A sweep pays if no cut has to remember more bits than this.
const NARROW: i64 = 40;
/// A sweep goes through each value of a variable, even where nothing is left that depends on it.
const MOST_SWEPT_BITS: i64 = 12;

/// The order, and whether it is narrow. `vars` are sorted, and `ties` hold positions in them.
pub(super) fn arrange(
    vars: &[View],
    is_named: impl Fn(View) -> bool,
    ties: &[Vec<usize>],
    domains: &Domains,
) -> (Vec<View>, bool) {
    let mut local = vec![Vec::new(); vars.len()];
    for (number, tie) in ties.iter().enumerate().filter(|(_, tie)| tie.len() <= MOST_LOCAL) {
        tie.iter().for_each(|&member| local[member].push(number));
    }
    // A hidden variable is defined by the constraint in which it is the newest.
    let mut inputs = HashMap::<usize, &[usize]>::new();
    for tie in ties.iter().filter(|tie| tie.len() > 1) {
        tie.iter()
            .max()
            .filter(|&&newest| !is_named(vars[newest]))
            .map(|&newest| inputs.entry(newest).or_insert(tie));
    }
    let after_inputs = |mut ranks: Vec<usize>| {
        for member in 0..ranks.len() {
            let latest = inputs
                .get(&member)
                .and_then(|tie| tie.iter().filter(|&&it| it != member).map(|&it| ranks[it]).max());
            ranks[member] = latest.unwrap_or(ranks[member]);
        }
        let mut order = Vec::from_iter(0..ranks.len());
        order.sort_by_key(|&member| ranks[member]);
        order
    };
    let bits = |member: usize| {
        if is_named(vars[member]) { 64 - i64::from(domains.spread(vars[member]).leading_zeros()) } else { 0 }
    };
    let orders = [Vec::from_iter(0..vars.len()), breadth_first(&local, ties)].map(after_inputs);
    let measured = orders.into_iter().map(|order| (width(&order, ties, bits), order));
    let (width, order) = measured.min_by_key(|it| it.0).unwrap_or_default();
    let is_narrow = width <= NARROW
        && (0..vars.len()).all(|member| bits(member) <= MOST_SWEPT_BITS)
        && 2 * width < (0..vars.len()).map(bits).sum::<i64>();
    (order.into_iter().map(|member| vars[member]).collect(), is_narrow)
}

/// For each variable, its turn in a breadth-first search from one with few constraints.
fn breadth_first(local: &[Vec<usize>], ties: &[Vec<usize>]) -> Vec<usize> {
    let mut seeds = Vec::from_iter(0..local.len());
    seeds.sort_by_key(|&member| local[member].iter().map(|&tie| ties[tie].len()).sum::<usize>());
    let (mut ranks, mut turns) = (vec![usize::MAX; local.len()], 0..);
    for seed in seeds {
        let mut queue = VecDeque::from([seed]);
        while let Some(member) = queue.pop_front() {
            if ranks[member] == usize::MAX {
                ranks[member] = turns.next().unwrap_or_default();
                queue.extend(
                    local[member]
                        .iter()
                        .flat_map(|&tie| &ties[tie])
                        .filter(|&&next| ranks[next] == usize::MAX),
                );
            }
        }
    }
    ranks
}

/// About the most bits that a cut of the order has to remember.
fn width(order: &[usize], ties: &[Vec<usize>], bits: impl Fn(usize) -> i64) -> i64 {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &member)| places[member] = place);
    let (mut needed_until, mut changes) = (places.clone(), vec![0; order.len()]);
    for tie in ties {
        let (first, last) = tie
            .iter()
            .fold((usize::MAX, 0), |(first, last), &it| (first.min(places[it]), last.max(places[it])));
        if tie.len() > MOST_LOCAL {
            changes[first] += GLOBAL_BITS;
            changes[last] -= GLOBAL_BITS;
        } else {
            tie.iter().for_each(|&member| needed_until[member] = needed_until[member].max(last));
        }
    }
    for member in 0..order.len() {
        changes[places[member]] += bits(member);
        changes[needed_until[member]] -= bits(member);
    }
    changes.into_iter().fold((0, 0), |(now, most), change| (now + change, most.max(now + change))).1
}
