//! The true nodes of a graph hang together: what they cannot reach is false, and what they all need is true.

use crate::network::propagators::prelude::*;

const UNVISITED: u32 = u32::MAX;

pub(crate) struct Connected {
    on: Vec<Lit>,
    neighbours: Vec<Vec<u32>>,
    /// For each node, when the search first met it, and the earliest node that its subtree has an edge to.
    met: Vec<(u32, u32)>,
    /// The search's path: each node with its next neighbour, and whether its subtree holds a true node.
    stack: Vec<(u32, u32, bool)>,
}

impl Connected {
    pub fn new(on: Vec<Lit>, edges: impl IntoIterator<Item = [usize; 2]>) -> Self {
        let mut neighbours = vec![Vec::new(); on.len()];
        edges
            .into_iter()
            .flat_map(|[a, b]| [(a, b), (b, a)])
            .for_each(|(from, to)| neighbours[from].push(to as u32));
        Self { on, neighbours, met: Vec::new(), stack: Vec::new() }
    }

    /// Marks all that `from` reaches through nodes that are `passable`, and returns the others that it touches.
    fn flood(&self, from: usize, reached: &mut [bool], passable: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut open, mut border) = (vec![from], Vec::new());
        reached[from] = true;
        while let Some(node) = open.pop() {
            for next in self.neighbours[node].iter().map(|&next| next as usize) {
                if !passable(next) {
                    border.push(next);
                } else if !std::mem::replace(&mut reached[next], true) {
                    open.push(next);
                }
            }
        }
        border.sort_unstable();
        border.dedup();
        border
    }

    fn cite_all(&self, past: Past, facts: &mut Vec<Lit>) -> usize {
        facts.extend(self.on.iter().flat_map(|&on| [on, !on]).filter(|&it| past.is_true(it)));
        0
    }

    /// Tarjan's search for cut nodes. Returns those that part some true node from the root.
    fn cut_nodes(&mut self, root: usize, domains: &Domains) -> Vec<u32> {
        self.met.clear();
        self.met.resize(self.on.len(), (UNVISITED, UNVISITED));
        (self.met[root], self.stack) = ((0, 0), vec![(root as u32, 0, true)]);
        let (mut time, mut cuts) = (0, Vec::new());
        while let Some((node, next, _)) = self.stack.last_mut() {
            let node = *node as usize;
            if let Some(&other) = self.neighbours[node].get(*next as usize) {
                *next += 1;
                if self.met[other as usize].0 != UNVISITED {
                    self.met[node].1 = self.met[node].1.min(self.met[other as usize].0);
                } else if !domains.is_false(self.on[other as usize]) {
                    time += 1;
                    self.met[other as usize] = (time, time);
                    self.stack.push((other, 0, domains.is_true(self.on[other as usize])));
                }
            } else if let (Some((.., holds_true)), Some(parent)) = (self.stack.pop(), self.stack.last_mut()) {
                let (lowest, above) = (self.met[node].1, &mut self.met[parent.0 as usize]);
                cuts.extend((holds_true && lowest >= above.0).then_some(parent.0));
                (above.1, parent.2) = (above.1.min(lowest), parent.2 || holds_true);
            }
        }
        cuts
    }
}

impl Propagator for Connected {
    /// A hint is twice a node, plus one if it is a cut.
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let Some(root) = self.on.iter().position(|&on| cx.is_true(on)) else { return Ok(()) };
        cx.spend(self.neighbours.iter().map(|it| 4 + it.len()).sum());
        let cuts = self.cut_nodes(root, cx);
        for node in (0..self.on.len()).filter(|&node| self.met[node].0 == UNVISITED) {
            cx.set(!self.on[node], Because::Later(2 * node as u32))?;
        }
        cuts.into_iter().try_for_each(|node| cx.set(self.on[node as usize], Because::Later(2 * node + 1)))
    }

    fn explain(&mut self, hint: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let (node, is_cut) = (hint as usize / 2, hint % 2 == 1);
        let mut true_nodes = (0..self.on.len()).filter(|&other| past.is_true(self.on[other]));
        let Some(from) = (if is_cut { true_nodes.clone().next() } else { Some(node) }) else {
            return self.cite_all(past, facts);
        };
        let mut reached = vec![false; self.on.len()];
        let border = self
            .flood(from, &mut reached, |other| !(past.is_false(self.on[other]) || is_cut && other == node));
        let Some(beyond) = true_nodes.find(|&other| !reached[other]) else {
            return self.cite_all(past, facts);
        };
        facts.extend(border.into_iter().filter(|&other| other != node).map(|other| !self.on[other]));
        facts.extend([self.on[beyond], if is_cut { self.on[from] } else { Lit::TRUE }]);
        0
    }

    fn wakes(&self) -> Vec<Wake> {
        self.on.iter().map(|on| Wake::Any(on.var())).collect()
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    /// For each island of true nodes, the open nodes that it touches.
    fn residue(&mut self, domains: &Domains, _: bool, out: &mut Residue) -> bool {
        let (mut reached, mut shores) = (vec![false; self.on.len()], Vec::new());
        for node in 0..self.on.len() {
            if !reached[node] && domains.is_true(self.on[node]) {
                let mut shore = self.flood(node, &mut reached, |other| domains.is_true(self.on[other]));
                shore.retain(|&other| !domains.is_false(self.on[other]));
                shores.push(shore);
            }
        }
        shores.sort_unstable();
        out.words
            .extend(shores.iter().flat_map(|shore| shore.iter().map(|&node| node as u64).chain([u64::MAX])));
        out.close_whole();
        true
    }
}
