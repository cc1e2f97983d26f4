//! Several tours from one depot: no chain of arcs may close without it. Sums see to the places' degrees.

use crate::network::propagators::prelude::*;

pub(crate) struct Routes {
    /// For each pair of places, row by row.
    arcs: Vec<Lit>,
    depot: usize,
    /// For each place, the last that was known to follow it and to precede it. Each counts while its arc is true.
    next: Vec<usize>,
    previous: Vec<usize>,
}

impl Routes {
    pub fn new(arcs: Vec<Lit>, depot: usize) -> Self {
        let places = arcs.len().isqrt();
        Self { arcs, depot, next: vec![depot; places], previous: vec![depot; places] }
    }

    fn arc(&self, from: usize, to: usize) -> Lit {
        self.arcs[from * self.next.len() + to]
    }

    /// Follows the true arcs from a place, as far as they go without the depot or coming back.
    fn follow(&self, start: usize, is_forward: bool, chain: &mut Vec<Lit>, domains: &Domains) -> usize {
        let mut place = start;
        for _ in 0..self.next.len() {
            let other = if is_forward { self.next[place] } else { self.previous[place] };
            let arc = if is_forward { self.arc(place, other) } else { self.arc(other, place) };
            if other == self.depot || other == start || !domains.is_true(arc) {
                break;
            }
            chain.push(arc);
            place = other;
        }
        place
    }
}

impl Propagator for Routes {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let places = self.next.len();
        let changed: Vec<usize> = cx
            .changed
            .map_or_else(|| (0..self.arcs.len()).collect(), |it| it.iter().map(|&at| at as usize).collect());
        let taken =
            changed.into_iter().filter(|&at| cx.is_true(self.arcs[at])).map(|at| (at / places, at % places));
        let taken =
            Vec::from_iter(taken.filter(|&(from, to)| from != to && from != self.depot && to != self.depot));
        for &(from, to) in &taken {
            let (arc, rivals) = (self.arc(from, to), [(from, self.next[from]), (self.previous[to], to)]);
            for rival in rivals.into_iter().filter(|&it| it != (from, to)).map(|it| self.arc(it.0, it.1)) {
                if cx.is_true(rival) {
                    return cx.fail(Because::Of(&[arc, rival]));
                }
            }
            (self.next[from], self.previous[to]) = (to, from);
        }
        for (from, _) in taken {
            let mut chain = Vec::new();
            let first = self.follow(from, false, &mut chain, cx);
            chain.clear();
            let last = self.follow(first, true, &mut chain, cx);
            cx.spend(4 * chain.len());
            cx.set(!self.arc(last, first), Because::Of(&chain))?;
        }
        Ok(())
    }

    fn wakes(&self) -> Vec<Wake> {
        self.arcs.iter().copied().map(Wake::Toward).collect()
    }

    fn is_incremental(&self) -> bool {
        true
    }
}
