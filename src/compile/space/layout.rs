//! A state as scalars and as packed words.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::members::Members;
use crate::compile::system::checked::Checked;
use crate::compile::system::rules::Preference;
use crate::lang::{Datum, Interval, Scalar, Universe};
use crate::space::{Pattern, Resource};

/// The bits of one scalar, or of one cell of a set.
pub struct Slot {
    pub universe: Universe,
    /// How many of the cell's lowest bits are always clear. The universe leaves them out.
    pub skipped: u32,
    pub word: usize,
    pub shift: u32,
    pub mask: u64,
}

impl Slot {
    fn read(&self, state: &[u64]) -> i64 {
        self.universe.value(state[self.word] >> self.shift & self.mask).rotate_left(self.skipped)
    }

    #[inline]
    pub fn write_code(&self, state: &mut [u64], code: u64) {
        state[self.word] = state[self.word] & !(self.mask << self.shift) | code << self.shift;
    }

    /// The least value of its universe.
    pub fn low(&self) -> i64 {
        self.universe.bounds().low
    }

    /// The distance from the least value of its universe to the greatest.
    pub fn span(&self) -> u64 {
        self.universe.bounds().high.abs_diff(self.low())
    }

    fn is_plain(&self) -> bool {
        self.universe.is_range() && self.skipped == 0
    }

    pub fn bounds(&self) -> Interval {
        if self.skipped == 0 { self.universe.bounds() } else { Interval::ANY }
    }

    /// Codes that cover all the values within these bounds.
    pub fn codes_around(&self, Interval { low, high }: Interval) -> RangeInclusive<u64> {
        let (universe, own) = (&self.universe, self.universe.bounds());
        match (universe.code(low.max(own.low)), universe.code(high.min(own.high))) {
            _ if !self.is_plain() => 0..=universe.last_code(),
            (Some(first), Some(last)) => first..=last,
            _ => RangeInclusive::new(1, 0),
        }
    }
}

/// Scalars fill the words from the highest bit down, so words compare as the values do.
pub struct Layout {
    pub model: Arc<Checked>,
    pub members: Members,
    pub slots: Vec<Slot>,
    /// For each scalar of the state, and for its end, the first slot.
    first_slots: Vec<usize>,
    pub words: usize,
}

impl Layout {
    pub fn new(model: Arc<Checked>, members: Members) -> Self {
        let (mut slots, mut first_slots, mut words, mut free_bits) = (Vec::new(), vec![0], 1, 64);
        for variable in model.scope.variables() {
            let parts = match variable.ty.scalar {
                Scalar::Set => members.universes(variable.members()),
                _ => vec![(variable.universe.clone(), 0)],
            };
            for _ in variable.slots.clone() {
                for (universe, skipped) in parts.iter().cloned() {
                    let bits = u64::BITS - universe.last_code().leading_zeros();
                    if bits > free_bits {
                        (words, free_bits) = (words + 1, 64);
                    }
                    free_bits -= bits;
                    let mask = u64::MAX.unbounded_shr(64 - bits);
                    slots.push(Slot { universe, skipped, word: words - 1, shift: free_bits % 64, mask });
                }
                first_slots.push(slots.len());
            }
        }
        Self { model, members, slots, first_slots, words }
    }

    /// The slots of these scalars.
    pub fn slots_of(&self, scalars: Range<usize>) -> Range<usize> {
        self.first_slots[scalars.start]..self.first_slots[scalars.end]
    }

    /// The slots of the variable with this index.
    pub fn slots_in(&self, variable: usize) -> Range<usize> {
        self.slots_of(self.model.scope.variables()[variable].slots.clone())
    }

    /// The index of the variable that has a slot.
    pub fn owner(&self, slot: usize) -> usize {
        self.model.scope.variables().partition_point(|variable| self.first_slots[variable.slots.end] <= slot)
    }

    /// Packs a state into words. Its scalars must be within their types.
    pub fn pack(&self, state: &[Datum]) -> Vec<u64> {
        let (mut words, mut cells) = (vec![0; self.words], Vec::new());
        state.iter().for_each(|scalar| _ = self.members.encode(scalar, &mut cells));
        for (slot, cell) in self.slots.iter().zip(cells) {
            slot.write_code(&mut words, slot.universe.code(cell.rotate_right(slot.skipped)).unwrap_or(0));
        }
        words
    }

    /// The states that have those of the scalars that are given.
    pub fn pattern(&self, part: &[Option<Datum>]) -> Pattern {
        let (mut state, mut known) = (self.model.scope.first_state(), vec![u64::MAX; self.words]);
        for (at, scalar) in part.iter().enumerate() {
            match scalar {
                Some(value) => state[at] = value.clone(),
                None => self.slots[self.slots_of(at..at + 1)]
                    .iter()
                    .for_each(|slot| slot.write_code(&mut known, 0)),
            }
        }
        Pattern::new(self.pack(&state), known)
    }

    pub fn resources(&self) -> Vec<Resource> {
        let mut resources = Vec::new();
        for (variable, preference) in &self.model.prefer {
            let resource = |is_less, slot: &Slot, mask: u64| match is_less {
                true => Resource::less(slot.word, mask << slot.shift),
                false => Resource::more(slot.word, mask << slot.shift),
            };
            let is_less = *preference == Preference::Less;
            for slot in self.slots[self.slots_of(variable.slots.clone())].iter().filter(|slot| slot.mask != 0)
            {
                if variable.ty.scalar != Scalar::Set {
                    resources.push(resource(is_less, slot, slot.mask));
                    continue;
                }
                // Codes count from the least value, so that of a full cell has its sign bit inverted.
                let inverted = slot.low() as u64;
                let parts = [(is_less, slot.mask & !inverted), (!is_less, inverted)].into_iter();
                resources.extend(parts.filter(|it| it.1 != 0).map(|it| resource(it.0, slot, it.1).as_set()));
            }
        }
        resources
    }

    pub fn state(&self, words: &[u64]) -> Vec<Datum> {
        let cells = Vec::from_iter(self.slots.iter().map(|slot| slot.read(words)));
        let scalar = |ty: &Scalar, at: usize| match &cells[self.slots_of(at..at + 1)] {
            cells if *ty == Scalar::Set => self.members.decode(cells),
            cells => Datum::Int(cells[0]),
        };
        let variables = self.model.scope.variables().iter();
        variables.flat_map(|it| it.slots.clone().map(|at| scalar(&it.ty.scalar, at))).collect()
    }

    pub fn name(&self, state: &[u64]) -> String {
        self.model.scope.name_state(self.state(state))
    }
}
