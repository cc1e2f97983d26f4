//! A priority queue of things to decide, by their activity in recent conflicts.

use crate::base::Random;

const ABSENT: u32 = u32::MAX;

/// A binary heap of their numbers. Among equals, the earlier comes first.
pub(super) struct ActivityHeap {
    scores: Vec<f64>,
    heap: Vec<u32>,
    places: Vec<u32>,
    increment: f64,
}

impl Default for ActivityHeap {
    fn default() -> Self {
        Self { scores: Vec::new(), heap: Vec::new(), places: Vec::new(), increment: 1.0 }
    }
}

impl ActivityHeap {
    /// Adds an item, and returns its number. It is not in the heap until it is inserted.
    pub fn add(&mut self) -> usize {
        self.scores.push(0.0);
        self.places.push(ABSENT);
        self.scores.len() - 1
    }

    /// Gives each item a small score by chance.
    pub fn shuffle(&mut self, random: &mut Random) {
        (0..self.scores.len()).for_each(|item| self.credit(item, random.below(1000) as f64 * 1e-6));
    }

    #[inline]
    pub fn first(&self) -> Option<usize> {
        self.heap.first().map(|&item| item as usize)
    }

    #[inline]
    pub fn score(&self, item: usize) -> f64 {
        self.scores[item] / self.increment
    }

    #[inline]
    fn precedes(&self, a: u32, b: u32) -> bool {
        (self.scores[a as usize], b) > (self.scores[b as usize], a)
    }

    #[inline]
    fn put(&mut self, item: u32, place: usize) {
        (self.heap[place], self.places[item as usize]) = (item, place as u32);
    }

    #[inline]
    fn rise(&mut self, item: u32, mut place: usize) {
        while place > 0 && self.precedes(item, self.heap[(place - 1) / 2]) {
            self.put(self.heap[(place - 1) / 2], place);
            place = (place - 1) / 2;
        }
        self.put(item, place);
    }

    pub fn remove_first(&mut self) {
        self.places[self.heap.swap_remove(0) as usize] = ABSENT;
        let Some(&item) = self.heap.first() else { return };
        let mut place = 0;
        while let Some(&left) = self.heap.get(2 * place + 1) {
            let is_right = self.heap.get(2 * place + 2).is_some_and(|&right| self.precedes(right, left));
            let child = 2 * place + 1 + usize::from(is_right);
            if !self.precedes(self.heap[child], item) {
                break;
            }
            self.put(self.heap[child], place);
            place = child;
        }
        self.put(item, place);
    }

    #[inline]
    pub fn insert(&mut self, item: usize) {
        if self.places[item] == ABSENT {
            self.heap.push(item as u32);
            self.rise(item as u32, self.heap.len() - 1);
        }
    }

    #[inline]
    pub fn bump(&mut self, item: usize) {
        self.credit(item, self.increment);
    }

    #[inline]
    fn credit(&mut self, item: usize, amount: f64) {
        self.scores[item] += amount;
        if self.places[item] != ABSENT {
            self.rise(item as u32, self.places[item] as usize);
        }
    }

    /// Makes later conflicts count for more.
    pub fn decay(&mut self, factor: f64) {
        self.increment /= factor;
        if self.increment > 1e100 {
            self.scores.iter_mut().chain([&mut self.increment]).for_each(|score| *score *= 1e-100);
        }
    }
}
