//! The local half of a single loop: each node has no edge or two, and no path closes while there is another.

use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use crate::network::propagators::prelude::*;

/// The edges at one node.
pub(crate) struct NoneOrTwo(pub Vec<Lit>);

impl Propagator for NoneOrTwo {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let used: SmallVec<[_; 4]> = (0..self.0.len()).filter(|&at| cx.is_true(self.0[at])).collect();
        if let [a, b, ..] = used[..] {
            let mut others = (0..self.0.len()).filter(|&at| at != a && at != b);
            return others.try_for_each(|at| cx.set(!self.0[at], Because::Of(&[self.0[a], self.0[b]])));
        }
        let unused = self.0.iter().filter(|&&edge| cx.is_false(edge));
        let mut facts: SmallVec<[_; 4]> = unused.map(|&edge| !edge).collect();
        let open = self.0.iter().copied().find(|&edge| !cx.is_false(edge) && !cx.is_true(edge));
        facts.extend(used.iter().map(|&at| self.0[at]));
        match (self.0.len() - facts.len(), open) {
            (0, _) if used.len() == 1 => cx.fail(Because::Of(&facts)),
            (1, Some(last)) => cx.set(if used.is_empty() { !last } else { last }, Because::Of(&facts)),
            _ => Ok(()),
        }
    }

    fn wakes(&self) -> Vec<Wake> {
        self.0.iter().map(|edge| Wake::Any(edge.var())).collect()
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    fn residue(&mut self, domains: &Domains, _: bool, out: &mut Residue) -> bool {
        out.words.push(self.0.iter().filter(|&&edge| domains.is_true(edge)).count() as u64);
        out.close_whole();
        true
    }
}

/// It adds strength to the demand that the used edges hang together.
pub(crate) struct NoEarlyLoop {
    pub used: Vec<Lit>,
    pub edges: Vec<[usize; 2]>,
    pub nodes: usize,
}

impl Propagator for NoEarlyLoop {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let mut paths = UnionFind::<usize>::new(self.nodes);
        let used: Vec<usize> = (0..self.edges.len()).filter(|&edge| cx.is_true(self.used[edge])).collect();
        used.iter().for_each(|&edge| _ = paths.union(self.edges[edge][0], self.edges[edge][1]));
        cx.spend(self.nodes + 4 * self.edges.len());
        for (&closing, &[a, b]) in self.used.iter().zip(&self.edges) {
            if cx.is_false(closing) || cx.is_true(closing) || paths.find_mut(a) != paths.find_mut(b) {
                continue;
            }
            let (path, elsewhere): (Vec<usize>, Vec<usize>) =
                used.iter().partition(|&&edge| paths.equiv(self.edges[edge][0], a));
            if let Some(other) = elsewhere.first() {
                cx.set(
                    !closing,
                    Because::Of(&Vec::from_iter(path.iter().chain([other]).map(|&edge| self.used[edge]))),
                )?;
            }
        }
        Ok(())
    }

    fn wakes(&self) -> Vec<Wake> {
        self.used.iter().copied().map(Wake::Toward).collect()
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        true
    }
}
