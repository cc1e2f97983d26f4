//! Packs the items into one bin fewer than the incumbent has. Bins may overflow on the way, and two at a time share out
//! their items afresh, so that the overflow goes and the free room gathers.

use std::cmp::Reverse;

use super::{Heuristic, holds};
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Domains, Lit, View};
use crate::network::model::Var;
use crate::network::search::satisfy::Search;

/// The most items of two bins that are shared out at once.
const MOST_SHARED: usize = 8;

pub(super) struct Packing {
    sizes: Vec<i64>,
    /// For each item and bin, the literal that it is there, unless that is ruled out.
    choices: Vec<Vec<Option<Lit>>>,
    loads: Vec<View>,
    /// Any item may go into any of the bins, which only differ by their order.
    are_alike: bool,
    bins: Vec<Bin>,
    is_proposed: bool,
}

struct Bin {
    number: usize,
    room: i64,
    items: Vec<usize>,
}

impl Packing {
    pub fn new((bins, sizes, loads): (&[Var], &[i64], &[Var]), search: &mut Search) -> Self {
        let mut choice = |var: &Var, bin| {
            Some(search.lit(var.equals(bin))).filter(|&it| !search.kernel.domains.is_false(it))
        };
        let choices = Vec::from_iter(
            bins.iter().map(|var| Vec::from_iter((0..loads.len() as i64).map(|bin| choice(var, bin)))),
        );
        let (loads, domains) = (search.map.views(loads), &search.kernel.domains);
        let mut rooms = Vec::from_iter(loads.iter().map(|&it| domains.max(it)).filter(|&room| room > 0));
        rooms.dedup();
        // A spec may well break the symmetry, by keeping the first items out of the later bins.
        let are_alike = rooms.len() == 1 && choices.iter().all(|it| it.is_sorted_by_key(Option::is_none));
        let mut packing =
            Self { sizes: sizes.into(), choices, loads, are_alike, bins: Vec::new(), is_proposed: false };
        packing.open((0..packing.loads.len()).map(|number| (number, Vec::new())).collect(), domains);
        packing
    }

    fn allows(&self, item: usize, bin: &Bin) -> bool {
        self.are_alike || self.choices[item][bin.number].is_some()
    }

    /// Starts from these bins. The other items go, from the largest on, into the first that has room, or else the emptiest.
    fn open(&mut self, bins: Vec<(usize, Vec<usize>)>, domains: &Domains) {
        let capacity = |number: usize| {
            let rivals = if self.are_alike { &self.loads[..] } else { &self.loads[number..=number] };
            rivals.iter().map(|&it| domains.max(it)).max().unwrap_or(0).clamp(0, 1 << 56)
        };
        let mut is_left = vec![true; self.sizes.len()];
        let bin = |(number, items): (usize, Vec<usize>)| {
            items.iter().for_each(|&item| is_left[item] = false);
            Bin {
                number,
                room: capacity(number) - items.iter().map(|&it| self.sizes[it]).sum::<i64>(),
                items,
            }
        };
        self.bins = bins.into_iter().map(bin).collect();
        let mut left = Vec::from_iter((0..self.sizes.len()).filter(|&item| is_left[item]));
        left.sort_by_key(|&item| Reverse(self.sizes[item]));
        self.is_proposed = false;
        for item in left {
            let allowed = (0..self.bins.len()).filter(|&at| self.allows(item, &self.bins[at]));
            let Some(at) = allowed.min_by_key(|&at| (self.sizes[item] - self.bins[at].room).max(0)) else {
                return self.is_proposed = true;
            };
            self.bins[at].room -= self.sizes[item];
            self.bins[at].items.push(item);
        }
    }

    /// Shares out the items of two bins with the least overflow. Returns the ways that it has tried.
    fn share(&mut self, pair: [usize; 2], random: &mut Random) -> usize {
        let mut items = Vec::from_iter(
            (0..2).flat_map(|side| self.bins[pair[side]].items.iter().map(move |&item| (item, side))),
        );
        items.retain(|&(item, side)| self.allows(item, &self.bins[pair[1 - side]]));
        random.shuffle(&mut items);
        items.truncate(MOST_SHARED);
        let ([first, second], is_gathering) = (pair.map(|at| self.bins[at].room), random.chance(50));
        let merit = |moved: i64| {
            let (a, b) = (first + moved, second - moved);
            (a.min(0) + b.min(0), if is_gathering { a.max(b) } else { 0 })
        };
        // Of equally good ways the last wins, and with the items shuffled that is any but staying as they are.
        let (mut best, mut moved, mut way) = ((merit(0), 0), 0, 0usize);
        for turn in 1..1usize << items.len() {
            let (at, (item, side)) = (turn.trailing_zeros(), items[turn.trailing_zeros() as usize]);
            way ^= 1 << at;
            moved += if (way >> at & 1 == 1) == (side == 0) { self.sizes[item] } else { -self.sizes[item] };
            if merit(moved) >= best.0 && moved != 0 && moved != second - first {
                best = (merit(moved), way);
            }
        }
        for (_, &(item, side)) in items.iter().enumerate().filter(|it| best.1 >> it.0 & 1 == 1) {
            let (from, to) = (pair[side], pair[1 - side]);
            self.bins[from].items.retain(|&it| it != item);
            self.bins[to].items.push(item);
            self.bins[from].room += self.sizes[item];
            self.bins[to].room -= self.sizes[item];
        }
        1 << items.len()
    }

    /// Swaps two items whatever that does to the overflow, to leave a dead end.
    fn kick(&mut self, pair: [usize; 2], random: &mut Random) {
        let places = pair.map(|at| random.below(self.bins[at].items.len().max(1)));
        let [Some(&a), Some(&b)] = [0, 1].map(|side| self.bins[pair[side]].items.get(places[side])) else {
            return;
        };
        if self.allows(a, &self.bins[pair[1]]) && self.allows(b, &self.bins[pair[0]]) {
            for (side, (gone, come)) in [(a, b), (b, a)].into_iter().enumerate() {
                self.bins[pair[side]].items[places[side]] = come;
                self.bins[pair[side]].room += self.sizes[gone] - self.sizes[come];
            }
        }
    }

    fn proposal(&mut self) -> Option<Vec<Lit>> {
        self.is_proposed = true;
        if self.are_alike {
            self.bins.sort_by_key(|bin| bin.items.iter().copied().min().unwrap_or(usize::MAX));
            self.bins.iter_mut().enumerate().for_each(|(number, bin)| bin.number = number);
        }
        self.bins
            .iter()
            .flat_map(|bin| bin.items.iter().map(|&item| self.choices[item][bin.number]))
            .collect()
    }
}

impl Heuristic for Packing {
    fn adopt(&mut self, incumbent: &[i64], domains: &Domains) {
        let is_in = |item: usize, bin: usize| self.choices[item][bin].is_some_and(|it| holds(it, incumbent));
        let bins = (0..self.loads.len())
            .map(|bin| (bin, Vec::from_iter((0..self.sizes.len()).filter(|&item| is_in(item, bin)))));
        let mut bins = Vec::from_iter(bins.filter(|it| !it.1.is_empty()));
        bins.sort_by_cached_key(|it| Reverse(it.1.iter().map(|&item| self.sizes[item]).sum::<i64>()));
        bins.pop();
        self.open(bins, domains);
    }

    fn propose(&mut self, until: u64, random: &mut Random, budget: &Budget) -> Result<Option<Vec<Lit>>> {
        let (count, room) = (self.bins.len(), self.bins.iter().map(|it| i128::from(it.room)).sum::<i128>());
        while !self.is_proposed && room >= 0 && budget.work() < until {
            let start = random.below(count.max(1));
            let Some(full) = (start..count).chain(0..start).find(|&at| self.bins[at].room < 0) else {
                return Ok(self.proposal());
            };
            let one = if random.chance(30) { full } else { random.below(count) };
            let pair = [one, (one + 1 + random.below(count - 1)) % count];
            if random.below(4 * count * count) == 0 {
                self.kick(pair, random);
            }
            budget.tick(100 + count + 2 * self.share(pair, random))?;
        }
        Ok(None)
    }
}
