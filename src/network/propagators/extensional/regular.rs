//! Domain consistency for an automaton over a sequence, on its layered graph (Pesant, 2004).
//!
//! The states that lie on some accepting path are kept for each layer. A change is passed forward and then backward,
//! only as far as it changes those.

use crate::base::StateSet;
use crate::base::set::ones;
use crate::network::model::Automaton;
use crate::network::propagators::prelude::*;

/// The hint of a failure. Otherwise it is a position times the size of the alphabet, plus a letter.
const REJECTED: u32 = u32::MAX;

/// Each variable is known to have a letter of the alphabet.
pub(crate) struct Regular {
    automaton: Automaton,
    positions: usize,
    /// For each position and letter, the literal that it is read there.
    letters: Vec<Lit>,
    /// The variables of those literals, each with its position.
    scope: Vec<(View, usize)>,
    /// The states of each layer, in so many words.
    layers: Cells,
    words: usize,
    accepting: Vec<u64>,
    /// For the letters of one position.
    allowed: Vec<bool>,
    supported: Vec<bool>,
    /// The states that are left before and after it.
    ends: [Vec<u64>; 2],
    forward: Vec<usize>,
    backward: Vec<usize>,
}

fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(at, &word)| ones(word).map(move |bit| 64 * at + bit))
}

fn has(set: &[u64], state: usize) -> bool {
    set[state / 64] >> (state % 64) & 1 == 1
}

fn insert(set: &mut [u64], state: usize) {
    set[state / 64] |= 1 << (state % 64);
}

impl Regular {
    /// There is a position at least.
    pub fn new(automaton: Automaton, letters: Vec<Lit>, domains: &mut Domains) -> Self {
        let (states, alphabet) = (automaton.states(), automaton.letters());
        let positions = letters.len() / alphabet;
        let set = |members: &mut dyn Iterator<Item = usize>| StateSet::of(states, members).words().to_vec();
        let (all, starts) = (set(&mut (0..states)), set(&mut automaton.starts().iter().copied()));
        let accepting = set(&mut (0..states).filter(|&state| automaton.accepts(state)));
        let inner = all.iter().cycle().take((positions - 1) * all.len());
        let layers = domains.add_cells(starts.iter().chain(inner).chain(&accepting).copied());
        let mut scope =
            Vec::from_iter(letters.iter().enumerate().map(|(at, letter)| (letter.var(), at / alphabet)));
        scope.retain(|it| it.0.index() > 0);
        scope.dedup();
        let (allowed, supported, ends) =
            (vec![false; alphabet], vec![false; alphabet], [all.clone(), all.clone()]);
        Self {
            automaton,
            positions,
            letters,
            scope,
            layers,
            words: all.len(),
            accepting,
            allowed,
            supported,
            ends,
            forward: Vec::new(),
            backward: Vec::new(),
        }
    }

    /// Keeps only the states and letters on the edges that one position has left. Tells whether the layers before
    /// and after it have lost a state.
    fn revise(&mut self, position: usize, cx: &mut Propagation) -> Result<[bool; 2], Halt> {
        let (first, cells) = (position * self.allowed.len(), self.layers.at(position * self.words));
        self.allowed
            .iter_mut()
            .zip(&self.letters[first..])
            .for_each(|(allowed, &letter)| *allowed = !cx.is_false(letter));
        self.supported.fill(false);
        self.ends.iter_mut().for_each(|states| states.fill(0));
        let ((before, after), mut work) = (
            cx.cells(cells)[..2 * self.words].split_at(self.words),
            10 + 4 * (self.words + self.allowed.len()),
        );
        for from in members(before) {
            let edges = self.automaton.leaving(from);
            work += 2 + edges.len();
            for edge in edges.iter().filter(|edge| self.allowed[edge.letter] && has(after, edge.to)) {
                insert(&mut self.ends[0], from);
                insert(&mut self.ends[1], edge.to);
                self.supported[edge.letter] = true;
            }
        }
        let has_lost = [self.ends[0] != before, self.ends[1] != after];
        cx.tick(work)?;
        if !self.supported.contains(&true) {
            cx.fail(Because::Later(REJECTED))?;
        }
        self.ends.iter().flatten().enumerate().for_each(|(at, &word)| cx.put(cells.at(at), word));
        for letter in
            (0..self.allowed.len()).filter(|&letter| self.allowed[letter] && !self.supported[letter])
        {
            cx.set(!self.letters[first + letter], Because::Later((first + letter) as u32))?;
        }
        Ok(has_lost)
    }
}

impl Propagator for Regular {
    fn wakes(&self) -> Vec<Wake> {
        self.scope.iter().map(|it| Wake::Any(it.0)).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        self.backward.clear();
        self.forward.clear();
        match cx.changed {
            Some(changed) => self.forward.extend(changed.iter().map(|&at| self.scope[at as usize].1)),
            None => self.forward.extend(0..self.positions),
        }
        self.forward.sort_unstable_by(|a, b| b.cmp(a));
        self.forward.dedup();
        while let Some(position) = self.forward.pop().or_else(|| self.backward.pop()) {
            let [lost_before, lost_after] = self.revise(position, cx)?;
            if lost_after && position + 1 < self.positions && self.forward.last() != Some(&(position + 1)) {
                self.forward.push(position + 1);
            }
            if lost_before && position > 0 && self.backward.last() != Some(&(position - 1)) {
                self.backward.push(position - 1);
            }
        }
        Ok(())
    }

    /// Keeps the starts apart from the states that can still accept, and cites only the removals that this needs.
    /// The position of a removed letter is held to that letter.
    fn explain(&mut self, hint: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let Self { automaton, letters, words, allowed, supported: leads_on, .. } = self;
        let (positions, alphabet, words, own) = (self.positions, automaton.letters(), *words, hint as usize);
        let is_held = |position: usize| hint != REJECTED && position == own / alphabet;
        let is_allowed =
            |at: usize| if is_held(at / alphabet) { at == own } else { !past.is_false(letters[at]) };
        let (mut can_accept, mut work) = ([vec![0; positions * words], self.accepting.clone()].concat(), 0);
        for position in (1..positions).rev() {
            allowed
                .iter_mut()
                .enumerate()
                .for_each(|(letter, it)| *it = is_allowed(position * alphabet + letter));
            let (before, after) = can_accept[position * words..].split_at_mut(words);
            let accepts = |&from: &usize| {
                automaton.leaving(from).iter().any(|it| allowed[it.letter] && has(after, it.to))
            };
            (0..automaton.states()).filter(accepts).for_each(|from| insert(before, from));
            work += 4 * (automaton.states() + alphabet);
        }
        let (mut states, mut next) = (vec![0; words], vec![0; words]);
        automaton.starts().iter().for_each(|&start| insert(&mut states, start));
        for position in 0..positions {
            let edges = || members(&states).flat_map(|from| automaton.leaving(from));
            leads_on.fill(false);
            edges().for_each(|edge| {
                leads_on[edge.letter] |= has(&can_accept[(position + 1) * words..], edge.to)
            });
            for (at, (allowed, &is_needed)) in (position * alphabet..).zip(allowed.iter_mut().zip(&*leads_on))
            {
                *allowed =
                    is_allowed(at) || !(is_held(position) || is_needed || past.holds_at_root(!letters[at]));
                facts.extend((!*allowed && is_needed && !is_held(position)).then_some(!letters[at]));
            }
            next.fill(0);
            edges().filter(|edge| allowed[edge.letter]).for_each(|edge| insert(&mut next, edge.to));
            std::mem::swap(&mut states, &mut next);
        }
        2 * work
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    fn is_idempotent(&self) -> bool {
        true
    }

    fn is_incremental(&self) -> bool {
        true
    }

    /// The states that the fixed beginning leads to, and the values that are fixed after it.
    fn residue(&mut self, domains: &Domains, _: bool, out: &mut Residue) -> bool {
        let is_read = |letters: &[Lit]| letters.iter().all(|it| domains.is_fixed(it.var()));
        let read = |letters: &[Lit]| letters.iter().position(|&letter| domains.is_true(letter));
        let mut positions = self.letters.chunks(self.automaton.letters()).peekable();
        let mut states = self.automaton.starts().to_vec();
        while let Some(letters) = positions.next_if(|letters| is_read(letters)) {
            states = self.automaton.after(&states, read(letters));
        }
        out.words.extend([positions.len(), states.len()].iter().chain(&states).map(|&it| it as u64));
        out.words.extend(
            positions.filter(|letters| is_read(letters)).map(|it| read(it).unwrap_or(usize::MAX) as u64),
        );
        out.close_whole();
        true
    }
}
