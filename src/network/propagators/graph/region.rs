//! The size of the region of equal values that holds one cell of a grid.

use crate::base::predicates::neighbours;
use crate::network::propagators::prelude::*;

/// The cell's values are only tried one by one if it has no more than these.
const MOST_TRIED: u64 = 64;

pub(crate) struct Region {
    pub cells: Vec<View>,
    pub width: usize,
    pub at: usize,
    pub size: View,
}

/// The cells that are joined to one through cells that pass a test, and those beside them that fail it.
struct Flood {
    inside: Vec<usize>,
    border: Vec<usize>,
}

impl Region {
    /// It stops once it has more than `most` cells.
    fn flood(&self, most: usize, passes: impl Fn(usize) -> bool) -> Flood {
        let (mut flood, mut is_met, mut next) =
            (Flood { inside: vec![self.at], border: Vec::new() }, vec![false; self.cells.len()], 0);
        is_met[self.at] = true;
        while let Some(&cell) = flood.inside.get(next).filter(|_| flood.inside.len() <= most) {
            for other in neighbours(cell, self.width, self.cells.len())
                .filter(|&it| !std::mem::replace(&mut is_met[it], true))
            {
                if passes(other) { &mut flood.inside } else { &mut flood.border }.push(other);
            }
            next += 1;
        }
        flood
    }

    /// Why the cells of a region have its value. The region's own cell is left to the caller.
    fn held(&self, flood: &Flood, domains: &Domains) -> Vec<Lit> {
        flood.inside[1..].iter().flat_map(|&cell| domains.facts(self.cells[cell])).collect()
    }

    /// Why those of its border that lack the value do.
    fn fenced(&self, flood: &Flood, value: i64, domains: &Domains) -> Vec<Lit> {
        flood.border.iter().filter_map(|&cell| domains.why_absent(self.cells[cell], value)).collect()
    }

    /// The least and the greatest size for a region of this value, each with its reason.
    fn wanted(&self, value: i64, domains: &Domains) -> [(usize, Lit); 2] {
        let (low, high) = (domains.min(self.size), domains.max(self.size));
        let ends = match self.size == self.cells[self.at] {
            true => [(value, Lit::TRUE); 2],
            false => [(low, self.size.at_least(low)), (high, self.size.at_most(high))],
        };
        ends.map(|(end, reason)| (end.clamp(0, self.cells.len() as i64 + 1) as usize, reason))
    }

    /// Why the cell cannot have this value, if that is plain.
    fn objection(&self, value: i64, cx: &mut Propagation) -> Option<Vec<Lit>> {
        let [(least, at_least), (most, at_most)] = self.wanted(value, cx);
        let sure = self.flood(most, |it| has(self.cells[it], value, cx));
        let possible = self.flood(least, |it| cx.contains(self.cells[it], value));
        cx.spend(10 * (sure.inside.len() + possible.inside.len()));
        match () {
            () if sure.inside.len() > most => Some([self.held(&sure, cx), vec![at_most]].concat()),
            () if possible.inside.len() < least => {
                Some([self.fenced(&possible, value, cx), vec![at_least]].concat())
            }
            () => None,
        }
    }

    fn grow(&self, value: i64, cx: &mut Propagation) -> Result<(), Halt> {
        let (own, [(least, at_least), (most, at_most)]) =
            (cx.facts(self.cells[self.at]), self.wanted(value, cx));
        let sure = self.flood(usize::MAX, |it| has(self.cells[it], value, cx));
        let held = [&own[..], &self.held(&sure, cx)].concat();
        cx.set(self.size.at_least(sure.inside.len() as i64), Because::Of(&held))?;
        let possible = self.flood(most, |it| cx.contains(self.cells[it], value));
        if possible.inside.len() <= most {
            let fenced = [&own[..], &self.fenced(&possible, value, cx)].concat();
            cx.set(self.size.at_most(possible.inside.len() as i64), Because::Of(&fenced))?;
        }
        for exit in sure.border.iter().copied() {
            if !cx.contains(self.cells[exit], value) || cx.is_fixed(self.cells[exit]) {
                continue;
            }
            let mut joined = self.flood(most, |it| it == exit || has(self.cells[it], value, cx));
            let mut without = self.flood(least, |it| it != exit && cx.contains(self.cells[it], value));
            cx.spend(10 * (joined.inside.len() + without.inside.len()));
            if joined.inside.len() > most {
                joined.inside.retain(|&it| it != exit);
                cx.remove(
                    self.cells[exit],
                    value,
                    &[&own[..], &self.held(&joined, cx), &[at_most]].concat(),
                )?;
            } else if without.inside.len() < least {
                without.border.retain(|&it| it != exit);
                let facts = [&own[..], &self.fenced(&without, value, cx), &[at_least]].concat();
                let ends = [self.cells[exit].at_least(value), self.cells[exit].at_most(value)];
                ends.into_iter().try_for_each(|end| cx.set(end, Because::Of(&facts)))?;
            }
        }
        Ok(())
    }
}

fn has(cell: View, value: i64, domains: &Domains) -> bool {
    domains.is_fixed(cell) && domains.min(cell) == value
}

impl Propagator for Region {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let own = self.cells[self.at];
        for value in (cx.min(own)..=cx.max(own)).take(if cx.max(own).abs_diff(cx.min(own)) < MOST_TRIED {
            usize::MAX
        } else {
            0
        }) {
            if cx.contains(own, value)
                && let Some(facts) = self.objection(value, cx)
            {
                cx.remove(own, value, &facts)?;
            }
        }
        if cx.is_fixed(own) { self.grow(cx.min(own), cx) } else { Ok(()) }
    }

    fn wakes(&self) -> Vec<Wake> {
        self.cells.iter().copied().map(Wake::Any).chain([Wake::Bounds(self.size)]).collect()
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }
}
