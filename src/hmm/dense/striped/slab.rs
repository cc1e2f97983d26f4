//! Some stages in a row, cut into eight stripes that are passed side by side. A *step* is one stage of each.
//!
//! A stripe begins with a guess at the layer before it. A filter forgets how it began, so a run over the end of the
//! stripe before nearly always gives that layer. The guesses are checked, and the pass is repeated until all are
//! right, which takes eight passes at most (rank convergence: Maleki, Musuvathi and Mytkowicz, 2014).

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

use super::lanes::{LANES, Lanes, exp, ln};
use crate::base::chance::NEVER;
use crate::base::simd::vectorised;
use crate::base::{Budget, Result};
use crate::hmm::dense::table::{Entry, Stage, Table, Weights};
use crate::hmm::semirings::Compensated;

pub(super) const MOST_STATES: usize = 16;
/// While nothing else that is possible is less than this, nothing underflows, and the floor of the fits cannot matter.
pub(super) const FAINT: f64 = 1e-70;
/// The logarithm of the least fit, which is about 10⁻¹⁶⁰.
const FLOOR: f64 = -368.0;
/// A guess is right if it is so near, in proportion, in every state.
const TOLERANCE: f64 = 1e-13;
/// A guess comes from a run over an eighth of a stripe, or over so many steps.
const LEAST_RUN_UP: usize = 64;

/// The flows are added up for so many steps at a time.
const FLOW_STEPS: usize = 4;

pub(super) type Layer = [Lanes; MOST_STATES];

/// The chances of the starts, and of going from each state to each other.
pub(super) struct Matrix {
    starts: Vec<f64>,
    rows: Vec<f64>,
    columns: Vec<f64>,
}

impl Matrix {
    /// `None` if a chance is too faint.
    pub fn new(table: &Table, Weights { starts, moves, .. }: &Weights) -> Option<Self> {
        let states = table.states;
        let (mut rows, mut columns) = (vec![0.0; states * states], vec![0.0; states * states]);
        for (it, ln) in table.moves.iter().zip(moves) {
            rows[it.from as usize * states + it.to as usize] += ln.exp();
            columns[it.to as usize * states + it.from as usize] += ln.exp();
        }
        let is_clear = starts.iter().chain(moves).all(|&ln| ln == NEVER || ln >= FAINT.ln());
        is_clear.then(|| Self { starts: starts.iter().map(|ln| ln.exp()).collect(), rows, columns })
    }
}

/// Which lanes of a step make a move, which start a sequence, and which see something.
#[derive(Clone, Copy, Default)]
pub(super) struct Masks {
    pub moves: u8,
    pub starts: u8,
    pub sees: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    /// Those after each step.
    Betas,
    /// How often each state is expected at each step.
    Visits,
    /// The same, only at the steps in which a sequence starts.
    Starts,
}

/// From each state to each other: how often that move is expected, divided by its chance.
#[derive(Default)]
pub(super) struct Flows(pub Vec<Lanes>);

/// Its memory serves again for the next.
#[derive(Default)]
pub(crate) struct Slab {
    pub(super) states: usize,
    pub(super) masks: Vec<Masks>,
    /// By step: the logarithm of the greatest emission probability, and what makes the shares sum to 1.
    pub(super) tops: Vec<Lanes>,
    pub(super) scales: Vec<Lanes>,
    /// By step and then by state. A fit is an emission probability divided by the greatest.
    pub(super) fits: Vec<Lanes>,
    pub(super) predicted: Vec<Lanes>,
    /// What the backward pass was to keep.
    pub(super) kept: Vec<Lanes>,
    /// The shares before each stripe.
    before: Layer,
    /// Whether a move or a stay leaves some state unpredicted.
    pub(super) has_holes: bool,
    /// It holds the fits of all the stages, and those have this key.
    pub(super) is_fitted: bool,
    key: Vec<u64>,
}

/// The stages of a slab. Idle starts come before them, to fill the stripes.
#[derive(Clone, Copy)]
pub(super) struct Stripes<'a> {
    pub stages: &'a [Stage],
    pub steps: usize,
}

impl<'a> Stripes<'a> {
    pub fn new(stages: &'a [Stage]) -> Self {
        Self { stages, steps: stages.len().div_ceil(LANES) }
    }

    /// Which of the stages it is, unless it is idle.
    #[inline(always)]
    pub fn place(self, step: usize, lane: usize) -> Option<usize> {
        (lane * self.steps + step).checked_sub(LANES * self.steps - self.stages.len())
    }

    /// The stages of some steps, step by step.
    pub fn abreast(self, steps: Range<usize>, out: &mut Vec<Stage>) {
        let idle = Stage::idle(self.stages[0].look);
        out.resize(steps.len() * LANES, idle);
        for (step, out) in steps.zip(out.as_chunks_mut::<LANES>().0) {
            (0..LANES).for_each(|lane| out[lane] = self.place(step, lane).map_or(idle, |at| self.stages[at]));
        }
    }
}

impl Slab {
    /// Says what the next pass's emissions depend on. If they are those of the last, they are not weighed again.
    pub fn set_key(&mut self, key: Vec<u64>) {
        self.is_fitted &= self.key == key;
        self.key = key;
    }

    /// Makes room for some stages, whose fits are still to be set.
    pub(super) fn lay_out(&mut self, stripes: Stripes, states: usize, budget: &Budget) -> Result<()> {
        let steps = stripes.steps;
        budget.reserve((3 * states + 2) * steps.saturating_sub(self.tops.capacity()) * size_of::<Lanes>())?;
        self.states = states;
        [&mut self.tops, &mut self.scales].into_iter().for_each(|it| it.resize(steps, Lanes::default()));
        for cells in [&mut self.fits, &mut self.predicted, &mut self.kept] {
            cells.resize(steps * states, Lanes::default());
        }
        self.masks.clear();
        self.masks.resize(steps, Masks { moves: u8::MAX, starts: 0, sees: 0 });
        let idle = LANES * steps - stripes.stages.len();
        let mut mark = |at: usize, entry: Entry| {
            let (masks, lane) = (&mut self.masks[at % steps], at / steps);
            masks.moves &= !(1 << lane);
            masks.starts |= u8::from(entry == Entry::Start) << lane;
        };
        (0..idle).for_each(|at| mark(at, Entry::Start));
        for (at, stage) in stripes.stages.iter().enumerate().filter(|it| it.1.entry != Entry::Move) {
            mark(idle + at, stage.entry);
        }
        Ok(())
    }

    /// Sets the fits of some steps from their emissions' logarithms, which come state by state.
    pub(super) fn fit(&mut self, steps: Range<usize>, emissions: &[f64]) {
        let (states, length, emissions) = (self.states, steps.len(), emissions.as_chunks::<LANES>().0);
        vectorised!(simd => for (at, step) in steps.enumerate() {
            let zero = f64x8::splat(simd, 0.0);
            let (mut top, mut is_blank) = (f64x8::splat(simd, NEVER), mask64x8::splat(simd, true));
            for state in 0..states {
                let ln = f64x8::from_slice(simd, &emissions[state * length + at]);
                (top, is_blank) = (top.max(ln), is_blank & ln.simd_eq(zero));
            }
            for (state, fit) in self.fits[step * states..][..states].iter_mut().enumerate() {
                let ln = f64x8::from_slice(simd, &emissions[state * length + at]);
                fit.set(ln.simd_gt(NEVER).select(exp((ln - top).max(FLOOR)), zero));
            }
            self.tops[step].set(top);
            self.masks[step].sees = !(is_blank.to_bitmask() as u8);
        });
    }

    /// Takes the shares to after the slab, and gives its log likelihood. `None` where a share is faint, or none is left.
    pub(super) fn forward(&mut self, matrix: &Matrix, shares: &mut [f64]) -> Option<f64> {
        let (steps, mut guess) = (self.masks.len(), [Lanes([1.0 / self.states as f64; LANES]); MOST_STATES]);
        self.run_forward(matrix, steps.saturating_sub(LEAST_RUN_UP.max(steps / 8))..steps, &mut guess)?;
        self.before = settle(guess, (shares, 1), |layer| self.run_forward(matrix, 0..steps, layer))?;
        let mut total = Compensated::default();
        vectorised!(simd => for (scales, tops) in self.scales.chunks(32).zip(self.tops.chunks(32)) {
            let mut sum = f64x8::splat(simd, 0.0);
            // The product of four scales cannot overflow.
            for (scales, tops) in scales.chunks(4).zip(tops.chunks(4)) {
                let mut product = f64x8::splat(simd, 1.0);
                for (scale, top) in scales.iter().zip(tops) {
                    (product, sum) = (product * scale.get(simd), sum + top.get(simd));
                }
                sum -= ln(simd, product);
            }
            sum.as_slice().iter().for_each(|&it| total.add(it));
        });
        Some(total.total())
    }

    fn run_forward(&mut self, matrix: &Matrix, steps: Range<usize>, shares: &mut Layer) -> Option<()> {
        let (states, shares) = (self.states, &mut shares[..self.states]);
        vectorised!(simd => {
            let (zero, mut holes) = (f64x8::splat(simd, 0.0), 0);
            for step in steps {
                let Masks { moves, starts, sees } = self.masks[step];
                let predicted = &mut self.predicted[step * states..][..states];
                product(simd, &matrix.columns, shares, predicted);
                if moves != u8::MAX {
                    for ((predicted, share), &start) in predicted.iter_mut().zip(&*shares).zip(&matrix.starts) {
                        let unmoved = mask(simd, starts).select(f64x8::splat(simd, start), share.get(simd));
                        predicted.set(mask(simd, moves).select(predicted.get(simd), unmoved));
                    }
                }
                let (mut total, mut is_faint, mut is_hole) = (zero, mask(simd, 0), mask(simd, 0));
                let cells = shares.iter_mut().zip(&*predicted).zip(&self.fits[step * states..]);
                for ((share, predicted), fit) in cells {
                    let (predicted, fit) = (predicted.get(simd), fit.get(simd));
                    is_faint |= predicted.simd_lt(FAINT) & predicted.simd_gt(zero);
                    is_hole |= predicted.simd_eq(zero);
                    share.set(predicted * fit);
                    total += predicted * fit;
                }
                // A stay that sees nothing only passes the shares on.
                if (is_faint & mask(simd, moves | sees) | total.simd_lt(FAINT)).any_true() {
                    return None;
                }
                let scale = f64x8::splat(simd, 1.0) / total;
                for share in &mut *shares {
                    share.set(share.get(simd) * scale);
                }
                self.scales[step].set(scale);
                holes |= is_hole.to_bitmask() as u8 & !starts;
            }
            self.has_holes = holes != 0;
            Some(())
        })
    }

    /// Takes the betas to before the slab. `flows` get the sums of this slab alone.
    pub(super) fn backward(
        &mut self,
        matrix: &Matrix,
        betas: &mut [f64],
        keep: Keep,
        mut flows: Option<&mut Flows>,
    ) {
        let (steps, mut guess) = (self.masks.len(), [Lanes([1.0; LANES]); MOST_STATES]);
        self.run_backward(
            matrix,
            0..steps.min(LEAST_RUN_UP.max(steps / 8)),
            &mut guess,
            (Keep::Starts, None),
        );
        settle(guess, (betas, LANES - 1), |layer| {
            self.run_backward(matrix, 0..steps, layer, (keep, flows.as_deref_mut()));
            Some(())
        });
    }

    fn run_backward(
        &mut self,
        matrix: &Matrix,
        steps: Range<usize>,
        betas: &mut Layer,
        (keep, mut flows): (Keep, Option<&mut Flows>),
    ) {
        let states = self.states.min(MOST_STATES);
        // For the last few steps: the shares before each, and the likelihood of the rest after its move.
        let [mut shares, mut rests] = [[Layer::default(); FLOW_STEPS]; 2];
        let betas = &mut betas[..states];
        flows.iter_mut().for_each(|it| it.clear(states));
        vectorised!(simd => for step in steps.rev() {
            let (Masks { moves, starts, .. }, scale) = (self.masks[step], self.scales[step].get(simd));
            let (predicted, fits) = (&self.predicted[step * states..][..states], &self.fits[step * states..][..states]);
            let (rest, kept) = (&mut rests[step % FLOW_STEPS][..states], &mut self.kept[step * states..][..states]);
            for state in 0..states {
                // In a state that is not predicted it could grow without bound.
                let seen = fits[state].get(simd) * scale * betas[state].get(simd);
                rest[state].set(predicted[state].get(simd).simd_gt(0.0).select(seen, f64x8::splat(simd, 0.0)));
            }
            if keep == Keep::Betas {
                (0..states).for_each(|state| kept[state] = betas[state]);
            } else if keep == Keep::Visits || starts != 0 {
                for state in 0..states {
                    kept[state].set(predicted[state].get(simd) * rest[state].get(simd));
                }
            }
            product(simd, &matrix.rows, rest, betas);
            if moves != u8::MAX {
                for (beta, rest) in betas.iter_mut().zip(rest) {
                    let unmoved = mask(simd, starts).select(f64x8::splat(simd, 1.0), rest.get(simd));
                    beta.set(mask(simd, moves).select(beta.get(simd), unmoved));
                    rest.set(mask(simd, moves).select(rest.get(simd), f64x8::splat(simd, 0.0)));
                }
            }
            let Some(flows) = flows.as_deref_mut() else { continue };
            let share = &mut shares[step % FLOW_STEPS][..states];
            if let Some(step) = step.checked_sub(1) {
                let cells = self.predicted[step * states..].iter().zip(&self.fits[step * states..]);
                for (share, (predicted, fit)) in share.iter_mut().zip(cells) {
                    share.set(predicted.get(simd) * (fit.get(simd) * self.scales[step].get(simd)));
                }
            } else {
                share.copy_from_slice(&self.before[..states]);
            }
            if step % FLOW_STEPS == 0 {
                flows.add(simd, states, &shares, &rests);
            }
        });
    }
}

impl Flows {
    fn clear(&mut self, states: usize) {
        self.0.clear();
        self.0.resize(states * states, Lanes::default());
    }

    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        states: usize,
        shares: &[Layer; FLOW_STEPS],
        rests: &[Layer; FLOW_STEPS],
    ) {
        for (from, sums) in (0..states).zip(self.0.chunks_exact_mut(states)) {
            let [a, b, c, d] = shares;
            let [a, b, c, d] = [a[from].get(simd), b[from].get(simd), c[from].get(simd), d[from].get(simd)];
            for (to, sum) in (0..states).zip(sums) {
                let [e, f, g, h] = rests;
                let pairs =
                    [a * e[to].get(simd) + b * f[to].get(simd), c * g[to].get(simd) + d * h[to].get(simd)];
                sum.set(sum.get(simd) + (pairs[0] + pairs[1]));
            }
        }
    }
}

/// Runs the stripes until each begins with what its neighbour ends with, and gives those layers. `edge` is the layer
/// before the first stripe, and becomes that after the last. Each stripe is `shift` lanes on from the one before it.
fn settle(
    mut ends: Layer,
    (edge, shift): (&mut [f64], usize),
    mut run: impl FnMut(&mut Layer) -> Option<()>,
) -> Option<Layer> {
    let first = if shift == 1 { 0 } else { LANES - 1 };
    let beginnings = |mut layer: Layer, edge: &[f64]| {
        for (lanes, &own) in layer.iter_mut().zip(edge) {
            lanes.0.rotate_right(shift);
            lanes.0[first] = own;
        }
        layer
    };
    let mut guess = ends;
    for _ in 0..LANES {
        guess = beginnings(ends, edge);
        ends = guess;
        run(&mut ends)?;
        let found = beginnings(ends, edge);
        if (0..LANES)
            .all(|lane| lane == first || is_in_proportion([&guess[..edge.len()], &found[..edge.len()]], lane))
        {
            break;
        }
    }
    edge.iter_mut().zip(&ends).for_each(|(own, lanes)| *own = lanes.0[LANES - 1 - first]);
    Some(guess)
}

fn is_in_proportion(layers: [&[Lanes]; 2], lane: usize) -> bool {
    let totals = layers.map(|layer| layer.iter().map(|it| it.0[lane]).sum::<f64>());
    let pairs = layers[0].iter().zip(layers[1]).map(|(a, b)| (a.0[lane] / totals[0], b.0[lane] / totals[1]));
    pairs.into_iter().all(|(a, b)| (a - b).abs() <= TOLERANCE * a)
}

#[inline(always)]
pub(super) fn mask<S: Simd>(simd: S, lanes: u8) -> mask64x8<S> {
    mask64x8::from_bitmask(simd, lanes.into())
}

/// A square matrix times a layer. Several rows at a time share their loads, and hide each other's latency.
#[inline(always)]
fn product<S: Simd>(simd: S, matrix: &[f64], layer: &[Lanes], out: &mut [Lanes]) {
    let (states, mut first) = (layer.len(), 0);
    while first < states {
        let (matrix, out) = (&matrix[first * states..], &mut out[first..]);
        first += match states - first {
            1 => rows::<S, 1>(simd, matrix, layer, out),
            2 => rows::<S, 2>(simd, matrix, layer, out),
            3 | 6 => rows::<S, 3>(simd, matrix, layer, out),
            4 | 7 | 8 => rows::<S, 4>(simd, matrix, layer, out),
            _ => rows::<S, 5>(simd, matrix, layer, out),
        };
    }
}

#[inline(always)]
fn rows<S: Simd, const ROWS: usize>(simd: S, matrix: &[f64], layer: &[Lanes], out: &mut [Lanes]) -> usize {
    let mut rows = [matrix; ROWS];
    for row in 0..ROWS {
        rows[row] = &matrix[row * layer.len()..][..layer.len()];
    }
    let mut sums = [layer[0].get(simd); ROWS];
    for row in 0..ROWS {
        sums[row] *= rows[row][0];
    }
    for (state, value) in layer.iter().enumerate().skip(1) {
        for row in 0..ROWS {
            sums[row] += value.get(simd) * rows[row][state];
        }
    }
    for (out, sum) in out[..ROWS].iter_mut().zip(sums) {
        out.set(sum);
    }
    ROWS
}
