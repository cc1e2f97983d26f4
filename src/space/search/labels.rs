//! The closed list: the states that a search has reached, with their values, less those that another dominates.
//!
//! States that differ only in their resources share a *key*, and the table has one slot for a key. It is cut
//! into shards, which grow one at a time.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hasher};
use std::hint::select_unpredictable;

use foldhash::quality::FixedState;
use prefetch_index::prefetch_index;

use super::objective::{NO_PARENT, Objective};
use super::wave::{Arrival, Wave};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::space::guides::{Guides, Resource};
use crate::space::states::too_many;

pub(super) const SHARDS: usize = 16;
const MOST_IN_SHARD: usize = 1 << 27;

/// A label's link holds these marks, and one more than the index of the next label with its key.
const REPLACED: u32 = 1 << 31;
const SORTED: u32 = 1 << 30;

/// A label is a state's words and, unless the search is uniform, two more: a value of 96 bits, and a link.
#[derive(Clone, Copy)]
pub(super) struct LabelFormat<'a> {
    pub words: usize,
    is_valued: bool,
    keeps_parents: bool,
    key_mask: &'a [u64],
    guides: &'a Guides,
}

/// Evaluates the body in a copy for each common format, in which the optimiser knows the length of a label.
macro_rules! specialised {
    ($format:ident => $body:expr) => {
        specialised!($format => $body; (1, false), (1, true), (2, false), (2, true), (3, true))
    };
    ($format:ident => $body:expr; $(($words:literal, $is_valued:literal)),*) => {
        match $format.shape() {
            $(($words, $is_valued) => {
                let $format = $format.with_shape($words, $is_valued);
                $body
            })*
            _ => $body,
        }
    };
}
pub(super) use specialised;

impl LabelFormat<'_> {
    #[inline(always)]
    pub fn shape(self) -> (usize, bool) {
        (self.words, self.is_valued)
    }

    #[inline(always)]
    pub fn with_shape(self, words: usize, is_valued: bool) -> Self {
        Self { words, is_valued, key_mask: &self.key_mask[..words], ..self }
    }

    #[inline(always)]
    fn stride(self) -> usize {
        self.words + 2 * usize::from(self.is_valued)
    }

    #[inline(always)]
    pub fn state_in(self, states: &[u64], index: usize) -> &[u64] {
        &states[index * self.words..][..self.words]
    }

    #[inline(always)]
    pub fn hash(self, state: &[u64]) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        (0..self.words).for_each(|at| hasher.write_u64(state[at] & self.key_mask[at]));
        hasher.finish()
    }

    #[inline(always)]
    fn share_key(self, a: &[u64], b: &[u64]) -> bool {
        (0..self.words).all(|at| (a[at] ^ b[at]) & self.key_mask[at] == 0)
    }

    fn sole_number(&self) -> Option<&Resource> {
        self.guides.resources.first().filter(|first| self.guides.resources.len() == 1 && !first.is_set)
    }
}

#[inline]
pub(super) fn shard_of(hash: u64) -> usize {
    (hash >> 60) as usize
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Shard {
    /// 0, or one more than the index of a key's latest label, under some bits of its hash. At most half are in use.
    slots: Vec<u32>,
    labels: Vec<u64>,
    parents: Vec<u32>,
    len: usize,
    /// The labels of the keys that have many, by the key's slot's label and the resource.
    sorted: BTreeMap<(u32, u64), u32>,
}

/// Where a label that nothing dominates belongs.
#[derive(Clone, Copy)]
pub(super) struct Vacancy {
    slot: usize,
    latest: Option<u32>,
}

impl Shard {
    #[inline(always)]
    fn label(&self, format: LabelFormat, index: u32) -> &[u64] {
        &self.labels[index as usize * format.stride()..][..format.stride()]
    }

    #[inline(always)]
    fn tail(&self, format: LabelFormat, index: u32) -> (i128, u32) {
        let tail = &self.label(format, index)[format.words..];
        (i128::from(tail[1] as i64 >> 32) << 64 | i128::from(tail[0]), tail[1] as u32)
    }

    #[inline(always)]
    fn set_tail(&mut self, format: LabelFormat, index: u32, (value, link): (i128, u32)) {
        self.labels[index as usize * format.stride() + format.words..][..2]
            .copy_from_slice(&packed(value, link));
    }

    fn relink(&mut self, format: LabelFormat, index: u32, change: impl FnOnce(u32) -> u32) {
        let (value, link) = self.tail(format, index);
        self.set_tail(format, index, (value, change(link)));
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() as u32).wrapping_sub(1)
    }

    /// Starts to bring into the cache the slot at which the search for this hash begins.
    #[inline(always)]
    pub fn fetch_slot(&self, hash: u64) {
        prefetch_index(&self.slots, ((hash >> 32) as u32 & self.mask()) as usize);
    }

    /// Starts to bring into the cache the label in that slot or, if the hash does not fit it, in the next.
    #[inline(always)]
    pub fn fetch_likely_label(&self, format: LabelFormat, hash: u64) {
        let (mask, slot) = (self.mask(), ((hash >> 32) as u32 & self.mask()) as usize);
        let Some(&[first, second]) = self.slots.get(slot..slot + 2) else { return };
        let fitting = |held: u32, other| select_unpredictable((held ^ hash as u32) & !mask == 0, held, other);
        self.fetch_label(format, (fitting(first, fitting(second, 1)) & mask).saturating_sub(1));
    }

    #[inline(always)]
    fn fetch_label(&self, format: LabelFormat, index: u32) {
        prefetch_index(&self.labels, index as usize * format.stride());
        if format.stride() > 1 {
            prefetch_index(&self.labels, (index as usize + 1) * format.stride() - 1);
        }
    }

    #[inline(always)]
    fn locate(&self, format: LabelFormat, hash: u64, state: &[u64]) -> Vacancy {
        let (mask, mut slot) = (self.mask(), (hash >> 32) as u32);
        loop {
            slot &= mask;
            let held = self.slots.get(slot as usize).copied().unwrap_or(0);
            let latest = (held & mask).checked_sub(1);
            let fits = |index| {
                (held ^ hash as u32) & !mask == 0 && format.share_key(state, self.label(format, index))
            };
            if latest.is_none_or(fits) {
                return Vacancy { slot: slot as usize, latest };
            }
            slot += 1;
        }
    }

    /// Finds the place for a new label, or `None` if some label dominates it.
    #[inline(always)]
    pub fn vacancy(&self, format: LabelFormat, hash: u64, (state, value): (&[u64], i128)) -> Option<Vacancy> {
        let vacancy = self.locate(format, hash, state);
        let mut next = vacancy.latest;
        while let Some(index) = next {
            if !format.is_valued {
                return None;
            }
            let (theirs, link) = self.tail(format, index);
            if link & SORTED != 0 {
                let rank = format.guides.resources[0].rank(state);
                let nearest = self.sorted.range((index, 0)..=(index, rank)).next_back();
                return nearest.is_none_or(|(_, &it)| value < self.tail(format, it).0).then_some(vacancy);
            }
            if theirs <= value && format.guides.prefers(self.label(format, index), state) {
                return None;
            }
            next = link.checked_sub(1);
        }
        Some(vacancy)
    }

    /// Stores a label in place of those that it dominates, and gives its index.
    #[inline(always)]
    pub fn fill(
        &mut self,
        format: LabelFormat,
        (mut vacancy, hash): (Vacancy, u64),
        (state, value, parent): (&[u64], i128, u32),
        budget: &Budget,
    ) -> Result<u32> {
        if let Some(same) = vacancy.latest.filter(|_| format.guides.resources.is_empty()) {
            self.set_tail(format, same, (value, 0));
            self.parents.get_mut(same as usize).into_iter().for_each(|it| *it = parent);
            return Ok(same);
        }
        if 2 * self.len >= self.slots.len() {
            self.grow(format, budget)?;
            vacancy = self.locate(format, hash, state);
        }
        let index = self.len as u32;
        if format.keeps_parents {
            make_room(&mut self.parents, 1, budget)?;
            self.parents.push(parent);
        }
        make_room(&mut self.labels, format.stride(), budget)?;
        self.labels.extend_from_slice(state);
        if format.is_valued {
            self.labels.extend(packed(value, 0));
        }
        self.len += 1;
        if vacancy.latest.is_none_or(|latest| self.supersede(format, (index, latest), budget)) {
            self.slots[vacancy.slot] = hash as u32 & !self.mask() | (index + 1);
        }
        Ok(index)
    }

    /// Puts a new label among those of its key, and marks the ones that it dominates. Tells whether it takes
    /// the key's slot.
    fn supersede(&mut self, format: LabelFormat, (new, latest): (u32, u32), budget: &Budget) -> bool {
        let value = self.tail(format, new).0;
        let rank = |shard: &Self, index| format.guides.resources[0].rank(shard.label(format, index));
        if self.tail(format, latest).1 & SORTED != 0 {
            let own = (latest, rank(self, new));
            while let Some((&place, &other)) = self.sorted.range(own..=(latest, u64::MAX)).next()
                && value <= self.tail(format, other).0
            {
                self.sorted.remove(&place);
                self.relink(format, other, |link| link | REPLACED);
            }
            self.sorted.insert(own, new);
            return false;
        }
        let (mut last, mut next, mut length) = (new, Some(latest), 1);
        while let Some(index) = next {
            let (theirs, link) = self.tail(format, index);
            if value <= theirs && format.guides.prefers(self.label(format, new), self.label(format, index)) {
                self.set_tail(format, index, (theirs, REPLACED));
            } else {
                self.relink(format, last, |_| index + 1);
                (last, length) = (index, length + 1);
            }
            next = link.checked_sub(1);
        }
        self.relink(format, last, |_| 0);
        if length > budget.params().search_longest_list && format.sole_number().is_some() {
            next = Some(new);
            while let Some(index) = next {
                self.sorted.insert((new, rank(self, index)), index);
                next = self.tail(format, index).1.checked_sub(1);
            }
            self.relink(format, new, |_| SORTED);
        }
        true
    }

    /// Rebuilds the slots from the labels, which it reads in order.
    #[cold]
    fn grow(&mut self, format: LabelFormat, budget: &Budget) -> Result<()> {
        if self.len >= MOST_IN_SHARD {
            return Err(too_many("states"));
        }
        let size = (self.slots.len() * if self.len < 1 << 12 { 4 } else { 2 }).max(8);
        budget.reserve(size * size_of::<u32>())?;
        let mut has_slot = vec![format.guides.resources.is_empty(); self.len + 1];
        if !format.guides.resources.is_empty() {
            self.slots.iter().for_each(|held| has_slot[(held & self.mask()) as usize] = true);
        }
        self.slots.clear();
        self.slots.resize(size, 0);
        let (mask, mut hashes) = (self.mask(), [0; 32]);
        let batches = self.labels.chunks(hashes.len() * format.stride()).zip((1..).step_by(hashes.len()));
        specialised!(format => for (batch, first) in batches {
            for (label, hash) in batch.chunks_exact(format.stride()).zip(&mut hashes) {
                *hash = format.hash(&label[..format.words]);
                prefetch_index(&self.slots, ((*hash >> 32) as u32 & mask) as usize);
            }
            for (number, hash) in (first..=self.len as u32).zip(hashes).filter(|it| has_slot[it.0 as usize]) {
                let mut slot = (hash >> 32) as u32 & mask;
                while self.slots[slot as usize] != 0 {
                    slot = (slot + 1) & mask;
                }
                self.slots[slot as usize] = hash as u32 & !mask | number;
            }
        });
        budget.tick(2 * self.len)
    }
}

#[inline(always)]
fn packed(value: i128, link: u32) -> [u64; 2] {
    [value as u64, ((value >> 64) as u64) << 32 | u64::from(link)]
}

/// A label's number tells its shard and its index there.
#[inline]
pub(super) fn node_of(hash: u64, index: u32) -> u32 {
    index * SHARDS as u32 + shard_of(hash) as u32
}

pub(super) struct LabelStore {
    words: usize,
    is_valued: bool,
    keeps_parents: bool,
    key_mask: Vec<u64>,
    guides: Guides,
    shards: [Shard; SHARDS],
}

impl LabelStore {
    pub fn new(objective: &Objective) -> Self {
        Self {
            words: objective.words,
            is_valued: !objective.is_uniform,
            keeps_parents: objective.keeps_paths,
            key_mask: objective.guides.key_mask(objective.words),
            guides: objective.guides.clone(),
            shards: Default::default(),
        }
    }

    #[inline]
    pub fn format(&self) -> LabelFormat<'_> {
        let Self { words, is_valued, keeps_parents, ref key_mask, ref guides, .. } = *self;
        LabelFormat { words, is_valued, keeps_parents, key_mask, guides }
    }

    #[inline]
    pub fn open(&mut self) -> (LabelFormat<'_>, &mut [Shard]) {
        let Self { words, is_valued, keeps_parents, ref key_mask, ref guides, ref mut shards } = *self;
        (LabelFormat { words, is_valued, keeps_parents, key_mask, guides }, shards)
    }

    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.len).sum()
    }

    pub fn clear(&mut self) {
        for shard in &mut self.shards {
            shard.slots.fill(0);
            shard.labels.clear();
            shard.parents.clear();
            shard.sorted.clear();
            shard.len = 0;
        }
    }

    #[inline]
    fn place(&self, node: u32) -> (&Shard, u32) {
        (&self.shards[node as usize % SHARDS], node / SHARDS as u32)
    }

    #[inline]
    pub fn state(&self, node: u32) -> &[u64] {
        let (shard, index) = self.place(node);
        &shard.label(self.format(), index)[..self.words]
    }

    /// Makes a wave of the arrivals that still stand.
    pub fn load(&self, arrivals: &[Arrival], wave: &mut Wave, budget: &Budget) -> Result<()> {
        wave.clear();
        for (at, &arrival) in arrivals.iter().enumerate() {
            if let Some((shard, index)) = arrivals.get(at + 16).map(|later| self.place(later.node)) {
                shard.fetch_label(self.format(), index);
            }
            if self.stands(arrival.node, arrival.value) {
                wave.push(arrival, self.state(arrival.node), budget)?;
            }
        }
        Ok(())
    }

    pub fn states(&self) -> impl Iterator<Item = &[u64]> {
        let labels = self.shards.iter().flat_map(|shard| shard.labels.chunks_exact(self.format().stride()));
        labels.map(|label| &label[..self.words])
    }

    #[inline]
    pub fn parent(&self, node: u32) -> u32 {
        let (shard, index) = self.place(node);
        shard.parents.get(index as usize).copied().unwrap_or(NO_PARENT)
    }

    /// Whether no better label has replaced the one that had this value.
    #[inline]
    pub fn stands(&self, node: u32, value: i128) -> bool {
        let (shard, index) = self.place(node);
        !self.is_valued
            || matches!(shard.tail(self.format(), index), (now, link) if now == value && link & REPLACED == 0)
    }

    /// The value of a state, in a store with values and without resources.
    pub fn value_of(&self, state: &[u64]) -> Option<i128> {
        let hash = self.format().hash(state);
        let shard = &self.shards[shard_of(hash)];
        Some(shard.tail(self.format(), shard.locate(self.format(), hash, state).latest?).0)
    }

    /// Stores labels that only keep out those that they dominate.
    pub fn remember(&mut self, wave: &Wave, budget: &Budget) -> Result<()> {
        let (format, shards) = self.open();
        specialised!(format => {
            for (at, &Arrival { value, .. }) in wave.arrivals.iter().enumerate() {
                let state = format.state_in(&wave.states, at);
                let hash = format.hash(state);
                let shard = &mut shards[shard_of(hash)];
                if let Some(vacancy) = shard.vacancy(format, hash, (state, value)) {
                    shard.fill(format, (vacancy, hash), (state, value, NO_PARENT), budget)?;
                }
            }
        });
        Ok(())
    }
}
