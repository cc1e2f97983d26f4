//! The few different things that a log sees, so that each is weighed once.

use std::hash::Hash;

use foldhash::HashMap;

use super::lanes::{LANES, Lanes};
use super::slab::{Slab, Stripes};
use crate::base::{Budget, Result};
use crate::hmm::dense::table::{Chances, Entry, Stage, Table, Weights};

pub(crate) struct Alphabet {
    /// A stage for each letter. The first is for idle stages.
    pub(super) letters: Vec<Stage>,
    /// Each stage's letter.
    text: Vec<u8>,
}

impl Alphabet {
    /// `None` if the letters are more than a block. Stages with equal keys must have equal emissions.
    pub fn of<K: Hash + Eq>(table: &Table, stages: &[Stage], key: impl Fn(Stage) -> K) -> Option<Self> {
        let (mut letters, mut known) = (vec![Stage::idle(stages.first()?.look)], HashMap::default());
        let letter = |&stage: &Stage| {
            let letter = *known.entry(key(stage)).or_insert_with(|| {
                letters.push(Stage { entry: Entry::Start, ..stage });
                letters.len() - 1
            });
            u8::try_from(letter).ok().filter(|_| letter < table.block() / LANES * LANES)
        };
        let text = stages.iter().map(letter).collect::<Option<_>>()?;
        letters.resize(letters.len().next_multiple_of(LANES), letters[0]);
        Some(Self { letters, text })
    }

    /// Those of a step of the slab that begins at the `first` stage.
    #[inline(always)]
    fn letters_at(&self, (first, stripes): (usize, Stripes), step: usize) -> [usize; LANES] {
        std::array::from_fn(|lane| stripes.place(step, lane).map_or(0, |at| self.text[first + at]).into())
    }

    /// Sets the fits of the slab that begins at the `first` stage.
    pub(super) fn fit(
        &self,
        slab: &mut Slab,
        own @ (_, stripes): (usize, Stripes),
        (chances, weights): (&mut impl Chances, &mut Weights),
        budget: &Budget,
    ) -> Result<()> {
        let (states, mut weighed, mut emissions) = (slab.states, Slab::default(), Vec::new());
        chances.weigh_by_state(&self.letters, weights, &mut emissions, budget)?;
        weighed.lay_out(Stripes::new(&self.letters), states, budget)?;
        weighed.fit(0..self.letters.len() / LANES, &emissions);
        // For each state, the letters' fits. Their tops come last.
        let mut rows = vec![[0.0; 256]; states + 1];
        for (letter, (step, lane)) in (0..self.letters.len()).map(|at| (at, (at / LANES, at % LANES))) {
            let cells = weighed.fits[step * states..][..states].iter().chain([&weighed.tops[step]]);
            rows.iter_mut().zip(cells).for_each(|(row, it)| row[letter] = it.0[lane]);
        }
        for (step, fits) in slab.fits.chunks_exact_mut(states).enumerate().take(stripes.steps) {
            let letters = self.letters_at(own, step);
            fits.iter_mut().zip(&rows).for_each(|(fit, row)| fit.0 = letters.map(|it| row[it]));
            slab.tops[step].0 = letters.map(|it| rows[states][it]);
            // That is only more careful than it need be.
            slab.masks[step].sees = u8::MAX;
        }
        Ok(())
    }

    /// Adds a slab's visits to those of the letters, which come state by state.
    pub(super) fn gather(&self, slab: &Slab, own: (usize, Stripes), sums: &mut [f64]) {
        // Each lane has its own sums, so that equal letters do not wait for each other.
        let mut rows = vec![[Lanes::default(); 256]; slab.states];
        for (step, visits) in slab.kept.chunks_exact(slab.states).enumerate() {
            let letters = self.letters_at(own, step);
            for (row, visits) in rows.iter_mut().zip(visits) {
                (0..LANES).for_each(|lane| row[letters[lane]].0[lane] += visits.0[lane]);
            }
        }
        for (sums, row) in sums.chunks_exact_mut(self.letters.len()).zip(&rows) {
            sums.iter_mut().zip(row).for_each(|(sum, lanes)| *sum += lanes.0.iter().sum::<f64>());
        }
    }
}
