//! One tour: no chain may close early, and every node on it must reach and be reached.

use crate::network::propagators::prelude::*;

/// The choice of a successor for each node. The successors are known to differ, and to be nodes.
#[derive(Clone)]
pub(crate) struct Arcs {
    next: Vec<View>,
    /// For each pair of nodes, row by row, the literal that the second follows the first.
    literals: Vec<Lit>,
}

impl Arcs {
    pub fn new(next: Vec<View>, literals: Vec<Lit>) -> Self {
        Self { next, literals }
    }

    pub fn nodes(&self) -> usize {
        self.next.len()
    }

    #[inline]
    pub fn arc(&self, from: usize, to: usize) -> Lit {
        self.literals[from * self.next.len() + to]
    }

    pub fn successor(&self, node: usize, domains: &Domains) -> Option<usize> {
        let to = usize::try_from(domains.min(self.next[node])).ok().filter(|&to| to < self.nodes())?;
        domains.is_true(self.arc(node, to)).then_some(to)
    }

    pub(super) fn wakes(&self) -> Vec<Wake> {
        let mut vars = Vec::from_iter(
            self.literals.iter().map(|arc| arc.var()).chain(self.next.iter().map(|it| it.base())),
        );
        vars.dedup();
        vars.sort_unstable();
        vars.dedup();
        vars.into_iter().map(Wake::Any).collect()
    }
}

pub(crate) struct Circuit {
    arcs: Arcs,
    /// A node may follow itself, and is then not on the tour.
    may_skip: bool,
}

impl Circuit {
    pub fn new(arcs: Arcs, may_skip: bool) -> Self {
        Self { arcs, may_skip }
    }

    fn is_on_tour(&self, node: usize) -> Lit {
        if self.may_skip { !self.arcs.arc(node, node) } else { Lit::TRUE }
    }

    /// The nodes of each longest chain of fixed arcs that is not closed.
    fn chains(&self, domains: &Domains) -> Vec<smallvec::SmallVec<[usize; 2]>> {
        let nodes = self.arcs.nodes();
        let successors = Vec::from_iter((0..nodes).map(|node| self.arcs.successor(node, domains)));
        let mut is_first = vec![true; nodes];
        successors.iter().flatten().for_each(|&to| is_first[to] = false);
        let chain =
            |first| std::iter::successors(Some(first), |&node| successors[node]).take(nodes).collect();
        (0..nodes).filter(|&node| is_first[node]).map(chain).collect()
    }

    /// A chain must stay open while some node of the tour is not on it.
    fn keep_open(&self, chain: &[usize], cx: &mut Propagation) -> Result<(), Halt> {
        let closing = self.arcs.arc(chain[chain.len() - 1], chain[0]);
        if chain.len() < 2 || cx.is_false(closing) {
            return Ok(());
        }
        let is_left = |&node: &usize| cx.is_true(self.is_on_tour(node)) && !chain.contains(&node);
        let Some(left) = (0..self.arcs.nodes()).find(is_left) else { return Ok(()) };
        let fixed = chain.windows(2).map(|pair| self.arcs.arc(pair[0], pair[1]));
        cx.set(!closing, Because::Of(&Vec::from_iter(fixed.chain([self.is_on_tour(left)]))))
    }

    /// Leaves out the nodes that the root cannot reach, or with `backward` that cannot reach it.
    fn check_reach(&self, root: usize, backward: bool, cx: &mut Propagation) -> Result<(), Halt> {
        let arc = |from, to| if backward { self.arcs.arc(to, from) } else { self.arcs.arc(from, to) };
        let others = (0..self.arcs.nodes()).filter(|&node| node != root);
        let (mut inside, mut outside, mut done) = (vec![root], Vec::from_iter(others), 0);
        while let Some(&node) = inside.get(done).filter(|_| !outside.is_empty()) {
            cx.spend(outside.len());
            inside.extend(outside.extract_if(.., |&mut other| !cx.is_false(arc(node, other))));
            done += 1;
        }
        if outside.iter().all(|&node| cx.is_false(self.is_on_tour(node))) {
            return Ok(());
        }
        let cut = inside.iter().flat_map(|&from| outside.iter().map(move |&to| !arc(from, to)));
        let cut = Vec::from_iter(cut.filter(|&it| !cx.holds_at_root(it)).chain([self.is_on_tour(root)]));
        cx.spend(inside.len() * outside.len());
        outside.iter().try_for_each(|&node| cx.set(!self.is_on_tour(node), Because::Of(&cut)))
    }
}

impl Propagator for Circuit {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let Some(root) = (0..self.arcs.nodes()).find(|&node| cx.is_true(self.is_on_tour(node))) else {
            return Ok(());
        };
        self.chains(cx).iter().try_for_each(|chain| self.keep_open(chain, cx))?;
        self.check_reach(root, false, cx)?;
        self.check_reach(root, true, cx)
    }

    fn wakes(&self) -> Vec<Wake> {
        self.arcs.wakes()
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    fn residue(&mut self, domains: &Domains, is_enforced: bool, out: &mut Residue) -> bool {
        let is_described = is_enforced && !self.may_skip;
        if is_described {
            let mut chains = self.chains(domains);
            chains.sort_unstable_by_key(|chain| chain.last().copied());
            out.words.extend(chains.iter().map(|chain| chain[0] as u64));
            out.close_whole();
        }
        is_described
    }
}
