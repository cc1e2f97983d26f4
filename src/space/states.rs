//! Numbers for packed states, in the order in which they are met.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use hashbrown::HashTable;

use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::growth::make_room;

/// The graph's indexes are 32 bits wide, and it keeps the highest for itself.
pub(super) const MOST_INDEXES: usize = u32::MAX as usize - 1;
const SURELY_REBUILT: usize = 1 << 22;

/// An interner. Each state is stored once, and the hash table holds only its number.
pub(super) struct States {
    width: usize,
    words: Vec<u64>,
    table: HashTable<u32>,
    /// The lowest bit in use. States that are met together tend to differ there, and then share a cache line.
    near: u32,
}

impl States {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), table: HashTable::new(), near: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub fn get(&self, node: u32) -> &[u64] {
        &self.words[node as usize * self.width..][..self.width]
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.table.clear();
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        match *state {
            [word] => {
                self.table.find(hash(&[word], self.near), |&node| self.words[node as usize] == word).copied()
            }
            _ => self.table.find(hash(state, self.near), |&node| self.get(node) == state).copied(),
        }
    }

    /// The state's number. A new state gets the next one.
    #[inline]
    pub fn intern(&mut self, state: &[u64], budget: &Budget) -> Result<u32> {
        budget.tick(4 + state.len())?;
        if let Some(node) = self.find(state) {
            return Ok(node);
        }
        if self.table.len() == self.table.capacity() {
            self.grow(budget)?;
        }
        append(&mut self.words, state, budget)?;
        let node = self.len() as u32;
        self.insert(node);
        Ok(node)
    }

    #[inline]
    fn insert(&mut self, node: u32) {
        let Self { width, words, table, near } = self;
        let hash_of = |&node: &u32| hash(&words[node as usize * *width..][..*width], *near);
        table.insert_unique(hash_of(&node), node, hash_of);
    }

    /// Rebuilds the table from the words. Unlike the table's own growth, that reads them in order,
    /// never holds two tables, and can be stopped by a limit. That leaves it unusable, so a small one, with which
    /// a brief trial may go on after its limit, is not stopped.
    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<()> {
        let known = self.len();
        if known * 2 > MOST_INDEXES {
            return Err(too_many("states"));
        }
        budget.reserve(2 * self.table.allocation_size())?;
        let in_use =
            (0..known as u32).filter_map(|node| self.get(node).last()).fold(0, |bits, word| bits | word);
        self.near = in_use.trailing_zeros() % 64;
        self.table = HashTable::new();
        self.table = HashTable::with_capacity((known * 2).max(14));
        let rebuilt = (0..known as u32).try_for_each(|node| {
            self.insert(node);
            if known > SURELY_REBUILT { budget.tick(4) } else { Ok(()) }
        });
        rebuilt.and_then(|()| budget.tick(if known > SURELY_REBUILT { 0 } else { 4 * known }))
    }
}

/// Some states of a [`Space`](super::Space), each with a small number. A state keeps its number until the start
/// states are listed again, so what is worked out about it can be kept in a vector.
#[derive(Clone, Copy)]
pub struct Met<'a> {
    pub(super) numbers: &'a [u32],
    pub(super) states: &'a States,
}

impl<'a> Met<'a> {
    /// The number of each.
    #[inline]
    pub fn numbers(self) -> &'a [u32] {
        self.numbers
    }

    /// A bound on the numbers.
    #[inline]
    pub fn bound(self) -> usize {
        self.states.len()
    }

    /// The state with one of those numbers.
    #[inline]
    pub fn state(self, number: u32) -> &'a [u64] {
        self.states.get(number)
    }
}

/// States that differ only in the three bits from `near` up get neighbouring places in the table.
#[inline]
fn hash(state: &[u64], near: u32) -> u64 {
    let Some((&last, rest)) = state.split_last() else { return 0 };
    // The `fast` hash would leave packed counters clustered.
    let mix = |hash: u64, &word: &u64| FixedState::default().hash_one(hash ^ word);
    // The table takes a place from the lowest bits of a hash, and a tag from the highest.
    rest.iter().fold(mix(0, &(last & !(7 << near))), mix) ^ ((last >> near & 7) * (1 << 57 | 1))
}

pub(super) fn too_many(what: &str) -> Error {
    Error::of_kind(Kind::Memory, format_args!("the limit on the number of stored {what} was reached"))
}

/// Appends a state's words. Most states have few, for which a call to `memcpy` would be slow.
#[inline(always)]
pub(super) fn append(words: &mut Vec<u64>, state: &[u64], budget: &Budget) -> Result<()> {
    make_room(words, state.len(), budget)?;
    match *state {
        [word] => words.push(word),
        [first, second] => words.extend([first, second]),
        [first, second, third] => words.extend([first, second, third]),
        _ => words.extend_from_slice(state),
    }
    Ok(())
}
