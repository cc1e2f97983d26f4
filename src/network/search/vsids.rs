//! VSIDS: what recent conflicts were about is decided first.
//!
//! A conflict rests on one bound or one value of a variable, and that is what is worth deciding again. So each such
//! literal has an activity of its own, from the first conflict that it takes part in.

use foldhash::HashMap;

use super::heap::ActivityHeap;
use crate::base::Random;
use crate::network::kernel::{Domains, Lit, View};

/// Beyond this many, a new literal counts for its variable as a whole.
const MOST_LITERALS: usize = 1 << 18;

/// Something to branch on.
#[derive(Clone, Copy)]
pub(super) enum Candidate {
    /// A variable's base.
    Variable(View),
    Literal(Lit),
}

#[derive(Default)]
pub(super) struct Vsids {
    heap: ActivityHeap,
    /// By the heap's numbers.
    candidates: Vec<Candidate>,
    /// For each variable: its own item, and one outside the heap that sums up all of its literals. A block has those
    /// of its wide variable.
    of_variables: Vec<[u32; 2]>,
    of_literals: HashMap<Lit, u32>,
    /// The items that were found decided and left the heap, each with the level then.
    decided: Vec<(u32, u32)>,
}

impl Vsids {
    fn add(&mut self, candidate: Candidate) -> u32 {
        self.candidates.push(candidate);
        self.heap.add() as u32
    }

    /// Takes note of the next variable.
    pub fn admit(&mut self, var: View, domains: &Domains) {
        if let Some((owner, _)) = domains.as_block(var) {
            return self.of_variables.push(self.of_variables[owner.index()]);
        }
        let own = self.add(Candidate::Variable(var));
        let sum =
            if var.is_wide() || domains.spread(var) > 1 { self.add(Candidate::Variable(var)) } else { own };
        self.heap.insert(own as usize);
        self.of_variables.push([own, sum]);
    }

    pub fn shuffle(&mut self, random: &mut Random) {
        self.heap.shuffle(random);
    }

    /// A variable's part in recent conflicts.
    #[inline]
    pub fn score(&self, var: View) -> f64 {
        self.heap.score(self.of_variables[var.index()][1] as usize)
    }

    pub fn bump(&mut self, involved: &[Lit], domains: &Domains, decay: f64) {
        for &lit in involved {
            let [own, sum] = self.of_variables[lit.var().index()];
            self.heap.bump(sum as usize);
            if own != sum {
                let item = self.item_of(simplified(lit, domains)).unwrap_or(own);
                self.heap.bump(item as usize);
            }
        }
        self.heap.decay(decay);
    }

    fn item_of(&mut self, lit: Lit) -> Option<u32> {
        let known = self.of_literals.get(&lit).copied();
        if known.is_some() || self.of_literals.len() >= MOST_LITERALS {
            return known;
        }
        let item = self.add(Candidate::Literal(lit));
        self.heap.insert(item as usize);
        self.of_literals.insert(lit, item);
        Some(item)
    }

    /// Opens again what was decided above this level.
    pub fn unwind(&mut self, level: usize) {
        while let Some((item, _)) = self.decided.pop_if(|it| it.1 as usize > level) {
            self.heap.insert(item as usize);
        }
    }

    /// The open candidate with the most activity.
    pub fn first(&mut self, domains: &Domains, work: &mut usize) -> Option<Candidate> {
        loop {
            let item = self.heap.first()?;
            match self.candidates[item] {
                Candidate::Variable(var) if domains.is_fixed(var) => {}
                Candidate::Literal(lit) if domains.is_true(lit) || domains.is_false(lit) => {}
                open => return Some(open),
            }
            self.heap.remove_first();
            self.decided.push((item as u32, domains.level() as u32));
            *work += 15;
        }
    }
}

/// A bound or a single value that stands for a literal and for its negation.
fn simplified(lit: Lit, domains: &Domains) -> Lit {
    if lit.is_wide() {
        return lit.min(!lit);
    }
    let at_root = domains.root_bits(lit.var());
    let (allowed, excluded) = (lit.bits() & at_root, !lit.bits() & at_root);
    let (lower, threshold) = (allowed.min(excluded), allowed.max(excluded).trailing_zeros().min(63));
    lit.var().within(match [allowed, excluded].into_iter().find(|values| values.is_power_of_two()) {
        Some(single) => single,
        None if lower >> threshold == 0 => u64::MAX << threshold,
        None => excluded & excluded.wrapping_neg(),
    })
}
