//! The passes over a block in vector registers, for a few states whose moves keep their chances.
//!
//! A layer is padded with zeros to `W` lanes. Rows are read and written `W` lanes at a time, so each overlaps the next.
//! The passes decline a block in which some state is not predicted, which the general code then takes.

use std::f64::consts::LOG2_E;

use super::number::{FAINT, FLOOR, Number};
use super::table::{Block, Entry, Stage, Table};
use crate::base::simd::vectorised;
use crate::sweep::real::Scaled;

const MOST_STATES: usize = 16;
const NEVER: f64 = f64::NEG_INFINITY;

/// The chance of going from each state to each other.
pub(super) struct Matrix {
    states: usize,
    rows: [[f64; MOST_STATES]; MOST_STATES],
    columns: [[f64; MOST_STATES]; MOST_STATES],
}

impl Matrix {
    /// `None` if the table is not for these passes.
    pub fn new<N: Number>(table: &Table, chances: &[N]) -> Option<Box<Self>> {
        (!table.varies && table.states <= MOST_STATES).then(|| {
            let mut matrix =
                Box::new(Self { states: table.states, rows: <_>::default(), columns: <_>::default() });
            for (it, chance) in table.moves.iter().zip(chances) {
                matrix.rows[it.from as usize][it.to as usize] += chance.real();
                matrix.columns[it.to as usize][it.from as usize] += chance.real();
            }
            matrix
        })
    }

    /// The lanes of a layer.
    pub fn width(&self) -> usize {
        self.states.next_multiple_of(4)
    }
}

/// Calls a pass with the matrix's width as a constant, and with the best vector instructions.
macro_rules! at_width {
    ($pass:ident($matrix:expr $(, $argument:expr)*)) => {
        vectorised!(match $matrix.width() {
            4 => $pass::<4>($matrix $(, $argument)*),
            8 => $pass::<8>($matrix $(, $argument)*),
            12 => $pass::<12>($matrix $(, $argument)*),
            _ => $pass::<MOST_STATES>($matrix $(, $argument)*),
        })
    };
}

/// A number that may have these passes.
pub(super) trait Vectorised: Number {
    /// From the chances of the starts and the shares before the block.
    fn forward(_: &Matrix, _: &[Stage], _emissions: &[f64], _layers: [&[Self]; 2]) -> Option<Block<Self>> {
        None
    }

    /// Takes the betas to before the block, and gives those after each stage, a layer's lanes apart. To `counts` it adds
    /// how often each move is expected, divided by its chance.
    fn backward(
        _: &Matrix,
        _: &[Stage],
        _: &Block<Self>,
        _betas: &mut [Self],
        _counts: Option<&mut Counts>,
    ) -> Option<Vec<Self>> {
        None
    }
}

/// By the state that a move leaves, and then by that which it enters.
pub(super) type Counts = [[f64; MOST_STATES]; MOST_STATES];

impl Vectorised for Scaled {}

impl Vectorised for f64 {
    fn forward(
        matrix: &Matrix,
        stages: &[Stage],
        emissions: &[f64],
        layers: [&[f64]; 2],
    ) -> Option<Block<f64>> {
        at_width!(forward(matrix, stages, emissions, layers))
    }

    fn backward(
        matrix: &Matrix,
        stages: &[Stage],
        block: &Block<f64>,
        betas: &mut [f64],
        counts: Option<&mut Counts>,
    ) -> Option<Vec<f64>> {
        // Only then is there no infinity, which the matrix's zeros would turn into NaN.
        if block.is_padded && betas.iter().all(|it| it.is_finite()) {
            Some(at_width!(backward(matrix, stages, block, betas, counts)))
        } else {
            None
        }
    }
}

#[inline(always)]
fn forward<const W: usize>(
    matrix: &Matrix,
    stages: &[Stage],
    emissions: &[f64],
    [starts, before]: [&[f64]; 2],
) -> Option<Block<f64>> {
    let (states, cells) = (matrix.states, emissions.len());
    let (powers, tops) = powers::<W>(emissions, states)?;
    let [mut predictions, mut fits, mut shares] = [cells, cells, cells + states].map(|it| vec![0.0; it + W]);
    let (starts, mut share) = (padded::<W>(starts), padded::<W>(before));
    let (least, mut is_faint) = (padded::<W>(&[FAINT; W][..states]), [false; W]);
    let mut scales = Vec::with_capacity(stages.len());
    shares[..W].copy_from_slice(&share);
    for (at, stage) in stages.iter().enumerate() {
        let predicted = match stage.entry {
            Entry::Start => starts,
            Entry::Stay => share,
            Entry::Move => product(&share, &matrix.rows[..states]),
        };
        let mut fit = *lanes::<W>(&powers, at * states);
        let mut sums = [0.0; 4];
        for lane in 0..W {
            is_faint[lane] |= predicted[lane] < least[lane];
            sums[lane % 4] += predicted[lane] * fit[lane];
        }
        let scale = 1.0 / ((sums[0] + sums[2]) + (sums[1] + sums[3]));
        for lane in 0..W {
            fit[lane] = floored(fit[lane] * scale, fit[lane]);
            share[lane] = floored(predicted[lane] * fit[lane], predicted[lane] * fit[lane]);
        }
        predictions[at * states..][..W].copy_from_slice(&predicted);
        fits[at * states..][..W].copy_from_slice(&fit);
        shares[(at + 1) * states..][..W].copy_from_slice(&share);
        scales.push(scale);
    }
    let block =
        Block { shares, predicted: predictions, fits, moves: Vec::new(), tops, scales, is_padded: true };
    (!is_faint.contains(&true)).then_some(block)
}

/// Each emission probability divided by its stage's greatest, and the logarithms of those. `None` if one is 0.
#[inline(always)]
fn powers<const W: usize>(emissions: &[f64], states: usize) -> Option<(Vec<f64>, Vec<Option<f64>>)> {
    let mut powers = vec![0.0; emissions.len() + W];
    let mut tops = Vec::with_capacity(emissions.len() / states);
    for (row, out) in emissions.chunks_exact(states).zip(powers.chunks_exact_mut(states)) {
        let (mut top, mut saw) = (NEVER, false);
        for &ln in row {
            (top, saw) = (if ln > top { ln } else { top }, saw | (ln != 0.0));
        }
        if top == NEVER {
            return None;
        }
        out.fill(top);
        tops.push(saw.then_some(top));
    }
    for (power, &ln) in powers.iter_mut().zip(emissions) {
        *power = if ln > NEVER { exp(ln - *power) } else { 0.0 };
    }
    Some((powers, tops))
}

#[inline(always)]
fn backward<const W: usize>(
    matrix: &Matrix,
    stages: &[Stage],
    block: &Block<f64>,
    betas: &mut [f64],
    mut counts: Option<&mut Counts>,
) -> Vec<f64> {
    let (states, mut after) = (matrix.states, vec![0.0; stages.len() * W]);
    let (ones, mut beta) = (padded::<W>(&[1.0; W][..states]), padded::<W>(betas));
    for (at, (stage, after)) in stages.iter().zip(after.chunks_exact_mut(W)).enumerate().rev() {
        after.copy_from_slice(&beta);
        let (fit, mut seen) = (lanes::<W>(&block.fits, at * states), [0.0; W]);
        for lane in 0..W {
            seen[lane] =
                floored(fit[lane] * beta[lane], if fit[lane] < beta[lane] { fit[lane] } else { beta[lane] });
        }
        beta = match stage.entry {
            Entry::Start => ones,
            Entry::Stay => seen,
            Entry::Move => product(&seen, &matrix.columns[..states]),
        };
        if let (Entry::Move, Some(counts)) = (stage.entry, &mut counts) {
            for (row, share) in counts.iter_mut().zip(&block.shares[at * states..][..states]) {
                for lane in 0..W {
                    row[lane] += share * seen[lane];
                }
            }
        }
    }
    betas.copy_from_slice(&beta[..states]);
    after
}

/// The sum of some rows, each times its factor.
#[inline(always)]
fn product<const W: usize>(factors: &[f64; W], rows: &[[f64; MOST_STATES]]) -> [f64; W] {
    let mut sum = [0.0; W];
    for (factor, row) in factors.iter().zip(rows) {
        for lane in 0..W {
            sum[lane] += factor * row[lane];
        }
    }
    sum
}

/// Keeps a value from underflowing, unless its cause is 0.
#[inline(always)]
fn floored(value: f64, cause: f64) -> f64 {
    let least = if cause > 0.0 { FLOOR } else { 0.0 };
    if value < least { least } else { value }
}

#[inline(always)]
fn lanes<const W: usize>(values: &[f64], first: usize) -> &[f64; W] {
    values[first..].first_chunk().expect("a block is padded")
}

#[inline(always)]
fn padded<const W: usize>(values: &[f64]) -> [f64; W] {
    let mut lanes = [0.0; W];
    lanes[..values.len()].copy_from_slice(values);
    lanes
}

/// The power of a logarithm up to 0, without a branch or a call, so that a loop of them is vectorised. It is never 0.
#[inline(always)]
fn exp(ln: f64) -> f64 {
    /// Adding it rounds a number, and leaves that in the low bits as an exponent.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    /// ln 2, in a part whose multiples are exact and a rest.
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];
    /// Taylor's, from the power 0.
    const FACTORS: [f64; 14] = {
        let (mut factors, mut power) = ([1.0; 14], 1);
        while power < factors.len() {
            (factors[power], power) = (factors[power - 1] / power as f64, power + 1);
        }
        factors
    };
    let ln = if ln < -700.0 { -700.0 } else { ln };
    let rounded = ln * LOG2_E + ROUNDER;
    let rest = (ln - (rounded - ROUNDER) * LN_2[0]) - (rounded - ROUNDER) * LN_2[1];
    let mut series = 0.0;
    for factor in FACTORS.iter().rev() {
        series = series * rest + factor;
    }
    series * f64::from_bits(rounded.to_bits() << 52)
}

#[cfg(test)]
mod tests {
    #[test]
    fn powers_are_right_to_two_units_in_the_last_place() {
        for ln in (0..70_000).map(|it| f64::from(it) * -0.009_999_7) {
            assert!((super::exp(ln) / ln.exp() - 1.0).abs() <= 2.0 * f64::EPSILON, "{ln}");
        }
    }
}
