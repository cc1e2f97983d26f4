//! Domain consistency for all different, by Régin's method: a matching of variables to values, and the strongly
//! connected components of its graph. The matching is kept from run to run, and only repaired.

use super::values::Piece;
use crate::base::set::ones;
use crate::network::propagators::prelude::*;

const NONE: u32 = u32::MAX;

/// It adds strength to a propagator that removes taken values, and so leaves the fixed variables out. A value's
/// number is 64 times its window, plus its bit. A set of values is a word for each window.
pub(crate) struct Matching {
    /// In the order of their variables.
    pieces: Vec<Piece>,
    words: usize,
    backoff: Backoff,
    /// For each variable, the set of its values.
    rows: Vec<u64>,
    /// Each variable's value in the matching. It stays valid on backtracking, as domains then only grow.
    mates: Vec<u32>,
    owners: Vec<u32>,
    open: Vec<u32>,
    /// The values that no search has met yet.
    unvisited: Vec<u64>,
    components: Components,
    facts: Vec<Lit>,
}

/// Gabow's path-based search, on sets of values. The values that nobody owns count as the first on the path.
#[derive(Default)]
struct Components {
    on_path: Vec<u64>,
    /// For each component on the path: its first value, and the set of the values before it.
    firsts: Vec<u32>,
    before: Vec<u64>,
    /// The finished components, from which no free value can be reached.
    closed: Vec<u64>,
}

fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(window, &word)| ones(word).map(move |bit| 64 * window + bit))
}

#[inline]
fn first_common(a: &[u64], b: &[u64]) -> Option<usize> {
    a.iter()
        .zip(b)
        .enumerate()
        .find(|(_, (a, b))| *a & *b != 0)
        .map(|(at, (a, b))| 64 * at + (a & b).trailing_zeros() as usize)
}

impl Matching {
    pub fn new(mut pieces: Vec<Piece>, variables: usize, backoff: Backoff) -> Self {
        pieces.sort_by_key(|piece| piece.variable);
        let words = pieces.iter().map(|piece| piece.window as usize + 1).max().unwrap_or(1);
        let (rows, mates, owners) =
            (vec![0; variables * words], vec![NONE; variables], vec![NONE; 64 * words]);
        let (open, unvisited, components, facts) = Default::default();
        Self { pieces, words, backoff, rows, mates, owners, open, unvisited, components, facts }
    }

    #[inline]
    fn row(&self, variable: u32) -> &[u64] {
        &self.rows[variable as usize * self.words..][..self.words]
    }

    fn pieces_of(&self, variable: u32) -> &[Piece] {
        let first = self.pieces.partition_point(|piece| piece.variable < variable);
        &self.pieces[first..first + self.pieces[first..].partition_point(|piece| piece.variable == variable)]
    }

    /// Reads the domains, and keeps what is left of the last matching. The free values go on the path.
    fn read(&mut self, domains: &Domains) {
        self.rows.fill(0);
        for piece in &self.pieces {
            self.rows[piece.variable as usize * self.words + piece.window as usize] |=
                domains.aligned(&piece.word);
        }
        let free = &mut self.components.on_path;
        free.clear();
        free.resize(self.words, u64::MAX);
        self.open.clear();
        for (variable, (row, mate)) in (0..).zip(self.rows.chunks(self.words).zip(&mut self.mates)) {
            let (window, bit) = (*mate as usize / 64, 1 << (*mate % 64));
            let is_open = row.iter().map(|word| word.count_ones()).sum::<u32>() > 1;
            self.open.extend(is_open.then_some(variable));
            if is_open && *mate != NONE && row[window] & free[window] & bit != 0 {
                (free[window], self.owners[*mate as usize]) = (free[window] & !bit, variable);
            } else if is_open {
                *mate = NONE;
            }
        }
    }

    /// Finds a value for this variable along an augmenting path.
    fn augment(&mut self, variable: u32) -> bool {
        let mut found = first_common(self.row(variable), &self.components.on_path);
        found.inspect(|value| self.components.on_path[value / 64] &= !(1 << (value % 64)));
        while found.is_none()
            && let Some(value) = first_common(self.row(variable), &self.unvisited)
        {
            self.unvisited[value / 64] &= !(1 << (value % 64));
            found = self.augment(self.owners[value]).then_some(value);
        }
        found
            .inspect(|&value| (self.owners[value], self.mates[variable as usize]) = (variable, value as u32))
            .is_some()
    }

    fn mark_owned_unvisited(&mut self) {
        self.unvisited.clear();
        self.unvisited.extend(self.components.on_path.iter().map(|free| !free));
    }

    fn visit(&mut self, value: usize) {
        let (words, owner) = (self.words, self.owners[value]);
        let (Components { on_path, firsts, before, .. }, row) =
            (&mut self.components, &self.rows[owner as usize * words..][..words]);
        self.unvisited[value / 64] &= !(1 << (value % 64));
        firsts.push(value as u32);
        before.extend_from_slice(on_path);
        on_path[value / 64] |= 1 << (value % 64);
        while !firsts.is_empty() && first_common(row, &before[before.len() - words..]).is_some() {
            firsts.pop();
            before.truncate(before.len() - words);
        }
        while let Some(next) = first_common(self.row(owner), &self.unvisited) {
            self.visit(next);
        }
        let Components { on_path, firsts, before, closed } = &mut self.components;
        if firsts.pop_if(|first| *first == value as u32).is_some() {
            for (now, earlier) in on_path.iter_mut().zip(before.drain(before.len() - words..)) {
                closed.push(std::mem::replace(now, earlier) & !earlier);
            }
        }
    }

    /// Closes a set of owned values under their owners' domains, and cites that those owners have no others.
    fn cite_hall_set(&mut self, mut set: Vec<u64>) {
        let (mut open, mut facts) = (Vec::from_iter(members(&set)), std::mem::take(&mut self.facts));
        while let Some(value) = open.pop() {
            for (window, (word, own)) in set.iter_mut().zip(self.row(self.owners[value])).enumerate() {
                open.extend(ones(own & !*word).map(|bit| 64 * window + bit));
                *word |= own;
            }
        }
        let pieces = members(&set).flat_map(|value| self.pieces_of(self.owners[value]));
        facts.clear();
        facts.extend(pieces.map(|piece| !piece.word.within(!set[piece.window as usize])));
        self.facts = facts;
    }

    fn exclude(&mut self, variable: u32, set: &[u64], cx: &mut Propagation) -> Result<(), Halt> {
        self.backoff.paid();
        cx.spend(4 * self.facts.len());
        let mut removals =
            self.pieces_of(variable).iter().map(|piece| !piece.word.within(set[piece.window as usize]));
        removals.try_for_each(|removal| cx.set(removal, Because::Of(&self.facts)))
    }
}

impl Propagator for Matching {
    fn wakes(&self) -> Vec<Wake> {
        self.pieces.iter().map(|piece| Wake::Any(piece.word.var())).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        if !self.backoff.is_due() {
            return Ok(());
        }
        self.read(cx);
        cx.spend(self.pieces.len() + 8 * self.open.len() * self.words);
        for at in 0..self.open.len() {
            let variable = self.open[at];
            if self.mates[variable as usize] == NONE {
                self.mark_owned_unvisited();
                if !self.augment(variable) {
                    let row = self.row(variable).to_vec();
                    self.cite_hall_set(row.clone());
                    let own =
                        self.pieces_of(variable).iter().map(|it| !it.word.within(!row[it.window as usize]));
                    let facts = Vec::from_iter(own.chain(self.facts.iter().copied()));
                    self.backoff.paid();
                    return cx.fail(Because::Of(&facts));
                }
            }
        }
        self.mark_owned_unvisited();
        self.components.closed.clear();
        while let Some(value) = first_common(&self.unvisited, &self.unvisited) {
            self.visit(value);
        }
        for start in (0..self.components.closed.len()).step_by(self.words) {
            let component =
                smallvec::SmallVec::<[u64; 4]>::from_slice(&self.components.closed[start..][..self.words]);
            let mut is_cited = false;
            cx.spend(self.open.len() * self.words);
            for at in 0..self.open.len() {
                let (variable, mate) = (self.open[at], self.mates[self.open[at] as usize] as usize);
                if component[mate / 64] >> (mate % 64) & 1 == 0
                    && first_common(self.row(variable), &component).is_some()
                {
                    if !std::mem::replace(&mut is_cited, true) {
                        self.cite_hall_set(component.to_vec());
                    }
                    self.exclude(variable, &component, cx)?;
                }
            }
        }
        Ok(())
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        true
    }
}
