//! An order for the first run of many small propagators.
//!
//! In the order of posting, bounds may travel along a chain of n inequalities one link per round, which takes
//! quadratic time. Two passes along a breadth-first order, first inward and then outward, settle any tree.

use smallvec::SmallVec;

use super::propagator::Posted;

/// A variable in more constraints, such as a makespan, would make all of them neighbours.
const MOST_USES: usize = 16;

/// Those of the propagators that have a wide variable, in breadth-first order.
pub(super) fn breadth_first(
    propagators: impl Iterator<Item = u32>,
    posted: &[Posted],
    variables: usize,
) -> Vec<u32> {
    let scope =
        |number: u32| posted[number as usize].scope.iter().filter(|var| var.is_wide()).map(|var| var.index());
    let seeds = Vec::from_iter(propagators.filter(|&number| scope(number).next().is_some()));
    let mut uses = vec![SmallVec::<[u32; 4]>::new(); if seeds.is_empty() { 0 } else { variables }];
    seeds.iter().for_each(|&number| scope(number).for_each(|var| uses[var].push(number)));
    let (mut order, mut is_met, mut done) = (Vec::new(), vec![false; posted.len()], 0);
    let mut is_new = |number: &u32| !std::mem::replace(&mut is_met[*number as usize], true);
    for seed in seeds {
        order.extend(Some(seed).filter(&mut is_new));
        while let Some(&number) = order.get(done) {
            done += 1;
            for neighbours in
                scope(number).map(|var| std::mem::take(&mut uses[var])).filter(|it| it.len() <= MOST_USES)
            {
                order.extend(neighbours.into_iter().filter(&mut is_new));
            }
        }
    }
    order
}
