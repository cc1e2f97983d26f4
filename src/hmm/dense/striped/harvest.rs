//! What a slab tells once it has been passed both ways.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::lanes::{LANES, Lanes, ln};
use super::slab::{FAINT, Flows, Layer, Slab, Stripes, mask};
use crate::answer::marginals::{IMPOSSIBLE, UNSURPRISED};
use crate::base::set::ones;
use crate::base::simd::vectorised;
use crate::hmm::dense::table::{Counts, Sight, Table};
use crate::hmm::posterior::PosteriorBuilder;

impl Slab {
    /// Writes its looks into a posterior, in which so many come before them. Tells whether they are precise.
    pub(super) fn record(&self, stripes: Stripes, earlier: usize, posterior: &mut PosteriorBuilder) -> bool {
        let (states, mut looks, mut cells) = (self.states, [earlier; LANES], Layer::default());
        let is_look =
            |step, lane| stripes.place(step, lane).is_some_and(|at| stripes.stages[at].sight == Sight::Look);
        for lane in 1..LANES {
            looks[lane] =
                looks[lane - 1] + (0..stripes.steps).filter(|&step| is_look(step, lane - 1)).count();
        }
        vectorised!(simd => {
            let zero = f64x8::splat(simd, 0.0);
            let (mut is_faint, mut rules_out) = (mask(simd, 0), mask(simd, 0));
            for (step, masks) in self.masks.iter().enumerate() {
                let (scale, top) = (self.scales[step].get(simd), self.tops[step].get(simd));
                let (mut unseen, mut most, mut expected, mut saw) = (zero, zero, zero, !top.simd_eq(zero));
                for (state, cell) in cells[..states].iter_mut().enumerate() {
                    let at = step * states + state;
                    let (predicted, fit) = (self.predicted[at].get(simd), self.fits[at].get(simd));
                    // The state's weight given all other looks, and then given this one too.
                    let beta = self.kept[at].get(simd);
                    let (without, with) = (predicted * beta, predicted * beta * (fit * scale));
                    cell.set(with.simd_gt(zero).select(with.min(1.0), f64x8::splat(simd, IMPOSSIBLE)));
                    expected = without.simd_gt(most).select(f64x8::splat(simd, state as f64), expected);
                    (unseen, most) = (unseen + without, most.max(without));
                    is_faint |= beta.simd_lt(FAINT) & beta.simd_gt(zero);
                    rules_out |= fit.simd_eq(zero);
                    saw |= predicted.simd_gt(zero) & fit.simd_lt(1.0);
                }
                let surprise = ln(simd, unseen * scale) - top;
                let mut told = [Lanes::default(); 3];
                told[0].set((saw & mask(simd, masks.sees)).select(surprise, f64x8::splat(simd, UNSURPRISED)));
                told[1].set(expected);
                told[2].set(most / unseen);
                for (lane, look) in looks.iter_mut().enumerate() {
                    if is_look(step, lane) {
                        let (row, [surprise, state, chance]) = (&cells[..states], &told);
                        let expected = (state.0[lane] as u32, chance.0[lane] as f32);
                        posterior.record_all(*look, row.iter().map(|it| it.0[lane]), surprise.0[lane], expected);
                        *look += 1;
                    }
                }
            }
            // Were a look that rules out a state left out, the run might go on through states that are not predicted.
            !(is_faint.any_true() || self.has_holes && rules_out.any_true())
        })
    }

    /// Adds the starts to their totals, and the moves divided by their chances.
    pub(super) fn count(&self, table: &Table, stripes: Stripes, flows: &Flows, totals: &mut Counts) {
        for (count, it) in totals.moves.iter_mut().zip(&table.moves) {
            *count += flows.0[it.from as usize * self.states + it.to as usize].0.iter().sum::<f64>();
        }
        for (step, masks) in self.masks.iter().enumerate().filter(|it| it.1.starts != 0) {
            for lane in ones(masks.starts.into()).filter(|&lane| stripes.place(step, lane).is_some()) {
                let visits = &self.kept[step * self.states..];
                totals.starts.iter_mut().zip(visits).for_each(|(sum, it)| *sum += it.0[lane]);
            }
        }
    }

    /// The visits of some steps, state by state.
    pub(super) fn visits(&self, steps: Range<usize>, out: &mut Vec<f64>) {
        out.resize(self.states * steps.len() * LANES, 0.0);
        let (out, length) = (out.as_chunks_mut().0, steps.len());
        vectorised!(for (at, step) in steps.enumerate() {
            for (state, visits) in self.kept[step * self.states..][..self.states].iter().enumerate() {
                out[state * length + at] = visits.0;
            }
        });
    }
}
