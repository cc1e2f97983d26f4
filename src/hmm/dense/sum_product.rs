//! The scaled forward-backward algorithm, a block of stages at a time.

use std::cell::Cell;

use super::number::Number;
use super::striped::{self, Alphabet, Slab};
use super::table::{Chances, Counts, Detail, Entry, Sight, Span, Stage, Table, Weights, by_state};
use crate::base::chance::NEVER;
use crate::base::error::unless_faulty;
use crate::base::{Budget, Result};
use crate::hmm::posterior::{PosteriorBuilder, Share};
use crate::hmm::semirings::Compensated;
use crate::sweep::checkpoint::{Checkpoints, Recursion};
use crate::sweep::real::Scaled;

/// Why a pass has no result.
#[derive(Clone, Copy, PartialEq)]
enum Halt {
    Imprecise,
    /// No state is left at this look.
    Impossible(u32),
}

/// Sets `next` to where one move takes the shares.
#[inline]
fn predict<N: Number>(table: &Table, shares: &[N], chances: &[N], next: &mut [N]) {
    next.fill(N::ZERO);
    for &Span { from, to, first, length } in &table.spans {
        let (share, chances) = (shares[from], &chances[first..first + length]);
        next[to..to + length]
            .iter_mut()
            .zip(chances)
            .for_each(|(next, chance)| *next = next.plus(share.times(*chance)));
    }
}

/// Sets the fits to the emission probabilities, scaled so that the updated shares sum to 1. Gives the top and the scale,
/// or `None` if no state is left.
#[inline]
fn update<N: Number>(
    predicted: &[N],
    emissions: &[f64],
    fits: &mut [N],
    shares: &mut [N],
) -> Option<(f64, N)> {
    let possible = emissions.iter().zip(predicted).filter(|it| !it.1.is_zero());
    let top = Some(possible.fold(NEVER, |top, (&ln, _)| if ln > top { ln } else { top }))
        .filter(|&it| it > NEVER)?;
    let mut total = N::ZERO;
    for ((fit, ln), share) in fits.iter_mut().zip(emissions).zip(predicted) {
        *fit = N::exp(ln - top);
        total = if share.is_zero() { total } else { total.plus(share.times(*fit)) };
    }
    let scale = total.recip();
    for (((fit, &ln), predicted), share) in fits.iter_mut().zip(emissions).zip(predicted).zip(shares) {
        *fit = fit.times(scale).floored(ln > NEVER);
        *share = if predicted.is_zero() { N::ZERO } else { predicted.times(*fit).floored(ln > NEVER) };
    }
    Some((top, scale))
}

fn powers<N: Number>(logarithms: &[f64]) -> Vec<N> {
    logarithms.iter().map(|&ln| N::exp(ln).floored(ln > NEVER)).collect()
}

/// What the forward pass leaves of a block of stages.
struct Block<N> {
    /// The shares before it, and then after each stage.
    shares: Vec<N>,
    predicted: Vec<N>,
    /// The emission probabilities, divided by the power of their stage's top and multiplied by its scale.
    fits: Vec<N>,
    /// Empty unless the table varies.
    moves: Vec<N>,
    /// For each stage, the logarithm of its greatest emission probability, unless it saw nothing.
    tops: Vec<Option<f64>>,
    scales: Vec<N>,
}

struct Forward<'a, N, C> {
    table: &'a Table,
    stages: &'a [Stage],
    chances: &'a mut C,
    budget: &'a Budget,
    halt: &'a Cell<Halt>,
    weights: Weights,
    starts: Vec<N>,
    moves: Vec<N>,
}

impl<'a, N: Number, C: Chances> Forward<'a, N, C> {
    fn block(&self, number: usize) -> &'a [Stage] {
        self.stages.chunks(self.table.block()).nth(number).unwrap_or_default()
    }

    /// The pass, and the log likelihood.
    fn run(
        (table, stages): (&'a Table, &'a [Stage]),
        chances: &'a mut C,
        halt: &'a Cell<Halt>,
        budget: &'a Budget,
    ) -> Result<Option<(Checkpoints<Self>, f64)>> {
        let ((weights, starts, moves), mut ln) = (Default::default(), Compensated::default());
        let cells = table.block() * (3 * table.states + 2 + if table.varies { table.moves.len() } else { 0 });
        let (blocks, params) = (stages.len().div_ceil(table.block()), budget.params());
        let wanted = (blocks * cells).min(params.hmm_dense_cells);
        let room =
            budget.reserve(2 * wanted * size_of::<N>()).map_or(params.hmm_kept_states, |()| wanted) / cells;
        let forward = Self { table, stages, chances, budget, halt, weights, starts, moves };
        Ok(Checkpoints::run(forward, (blocks, room.max(blocks.isqrt())), budget, |it| ln.add(it))?
            .map(|pass| (pass, ln.total())))
    }

    /// The forward pass over a block whose chances have been weighed.
    fn forward(&self, stages: &[Stage], layer: &[N]) -> Option<Block<N>> {
        let (Self { table, weights, .. }, states) = (self, layer.len());

        let (mut predicted, mut tops, mut scales) =
            (vec![N::ZERO; stages.len() * states], Vec::new(), Vec::new());
        let (mut fits, mut shares) = (predicted.clone(), layer.to_vec());
        shares.resize(predicted.len() + states, N::ZERO);
        let cells = predicted.chunks_exact_mut(states).zip(fits.chunks_exact_mut(states));
        for (at, ((predicted, fits), emissions)) in
            cells.zip(weights.emissions.chunks_exact(states)).enumerate()
        {
            let (before, after) = shares[at * states..][..2 * states].split_at_mut(states);
            match stages[at].entry {
                Entry::Start => predicted.copy_from_slice(&self.starts[table.part(at, states)]),
                Entry::Stay => predicted.copy_from_slice(before),
                Entry::Move => {
                    predict(table, before, &self.moves[table.part(at, table.moves.len())], predicted)
                }
            }
            // Where the goal rules out nothing, the shares are only passed on.
            let saw = emissions.iter().zip(&*predicted).any(|(&ln, share)| ln != 0.0 && !share.is_zero());
            if (saw || stages[at].sight != Sight::Goal) && predicted.iter().any(|it| it.is_doubtful()) {
                return None;
            }
            let Some((top, scale)) = update(predicted, emissions, fits, after) else {
                self.halt.set(Halt::Impossible(stages[at].look));
                return None;
            };
            tops.push(saw.then_some(top));
            scales.push(scale);
        }
        let moves = if table.varies { self.moves.clone() } else { Vec::new() };
        Some(Block { shares, predicted, fits, moves, tops, scales })
    }

    /// Takes the betas to before a block. It gives those after each stage. To `counts` it adds how often each move
    /// is expected.
    fn backward(
        &self,
        stages: &[Stage],
        block: &Block<N>,
        betas: &mut [N],
        mut counts: Option<&mut [f64]>,
    ) -> Vec<N> {
        let (table, states) = (self.table, betas.len());

        let moves = if table.varies { &block.moves } else { &self.moves };
        let (mut after, mut seen) = (vec![N::ZERO; stages.len() * states], vec![N::ZERO; states]);
        for (at, after) in after.chunks_exact_mut(states).enumerate().rev() {
            after.copy_from_slice(betas);
            let cells = block.predicted[at * states..].iter().zip(&block.fits[at * states..]);
            for ((seen, beta), (share, fit)) in seen.iter_mut().zip(&*betas).zip(cells) {
                // A state that is not predicted may have an infinite beta, and is never counted.
                *seen = if share.is_zero() && counts.is_some() { N::ZERO } else { weighed(*fit, *beta) };
            }
            let own = table.part(at, table.moves.len());
            let counts =
                counts.as_mut().map(|it| (&block.shares[at * states..][..states], &mut it[own.clone()]));
            retreat(table, (stages[at].entry, &moves[own]), (&seen, betas), counts);
        }
        after
    }
}

/// The likelihood of a stage's look and all later ones.
#[inline]
fn weighed<N: Number>(fit: N, beta: N) -> N {
    fit.times(beta).floored(!fit.is_zero() && !beta.is_zero())
}

impl<N: Number, C: Chances> Recursion for Forward<'_, N, C> {
    type Layer = Vec<N>;
    type Cell = Block<N>;
    /// What the block adds to the log likelihood.
    type Note = f64;

    fn advance(
        &mut self,
        number: usize,
        layer: &mut Vec<N>,
        kept: &mut Vec<Block<N>>,
    ) -> Result<Option<f64>> {
        let (stages, Self { table, budget, .. }) = (self.block(number), &*self);
        let (table, budget, states) = (*table, *budget, table.states);
        budget.reached(stages[0].look as usize, "look passed forward");
        budget.tick(table.work(stages.len()))?;
        budget.reserve(3 * stages.len() * states * size_of::<N>())?;
        self.chances.weigh(stages, &mut self.weights, budget)?;
        if table.varies || self.starts.is_empty() {
            (self.starts, self.moves) = (powers(&self.weights.starts), powers(&self.weights.moves));
            if self.moves.iter().any(|it| it.is_doubtful()) {
                return Ok(None);
            }
        }
        layer.resize(states, N::ZERO);
        let Some(block) = self.forward(stages, layer) else { return Ok(None) };
        layer.copy_from_slice(&block.shares[stages.len() * states..][..states]);
        // The scales are multiplied for as long as that is safe, which spares most of their logarithms.
        let (mut ln, mut product) = (Compensated::default(), N::ONE);
        for (top, &scale) in block.tops.iter().zip(&block.scales) {
            ln.add(top.unwrap_or(0.0));
            product = product.times(scale);
            if product.is_doubtful() {
                ln.add(-std::mem::replace(&mut product, N::ONE).ln());
            }
        }
        kept.push(block);
        Ok(Some(ln.total() - product.ln()))
    }
}

/// Takes the betas from after a stage to before it. With `counts`, it adds how often each move is expected there.
#[inline]
fn retreat<N: Number>(
    table: &Table,
    (entry, chances): (Entry, &[N]),
    (seen, betas): (&[N], &mut [N]),
    counts: Option<(&[N], &mut [f64])>,
) {
    match (entry, counts) {
        (Entry::Start, _) => betas.fill(N::ONE),
        (Entry::Stay, _) => betas.copy_from_slice(seen),
        (Entry::Move, mut counts) => {
            betas.fill(N::ZERO);
            for &Span { from, to, first, length } in &table.spans {
                let ways = chances[first..first + length]
                    .iter()
                    .zip(&seen[to..to + length])
                    .map(|(chance, seen)| chance.times(*seen));
                betas[from] = ways.clone().fold(betas[from], N::plus);
                if let Some((shares, counts)) = &mut counts {
                    let share = shares[from];
                    counts[first..first + length]
                        .iter_mut()
                        .zip(ways)
                        .for_each(|(count, way)| *count += share.times(way).real());
                }
            }
        }
    }
}

/// Tries plain floating point first. `Err` is the look at which no state is left.
fn exactly<T>(mut pass: impl FnMut(bool, &Cell<Halt>) -> Result<Option<T>>) -> Result<Result<T, u32>> {
    let halt = &Cell::new(Halt::Imprecise);
    let mut found = pass(true, halt)?;
    if found.is_none() && halt.get() == Halt::Imprecise {
        found = pass(false, halt)?;
    }
    Ok(found.ok_or(if let Halt::Impossible(look) = halt.get() { look } else { 0 }))
}

/// The posterior of each look, or else the look at which no state is left.
/// `size` is the number of looks in all.
pub(crate) fn smooth<C: Chances>(
    model: (&Table, &[Stage]),
    chances: &mut C,
    size: usize,
    budget: &Budget,
) -> Result<Result<PosteriorBuilder, u32>> {
    // The general pass meets any fault at its first look.
    if let Some(posterior) = unless_faulty(striped::smooth(model, chances, size, budget))?.flatten() {
        return Ok(Ok(posterior));
    }
    exactly(|is_plain, halt| match is_plain {
        true => smooth_in::<f64, C>(model, chances, (size, halt), budget),
        false => smooth_in::<Scaled, C>(model, chances, (size, halt), budget),
    })
}

fn smooth_in<N: Number, C: Chances>(
    model @ (table, all): (&Table, &[Stage]),
    chances: &mut C,
    (size, halt): (usize, &Cell<Halt>),
    budget: &Budget,
) -> Result<Option<PosteriorBuilder>> {
    let Some((pass, ln)) = Forward::<N, C>::run(model, chances, halt, budget)? else { return Ok(None) };
    let (states, mut is_precise) = (table.states, true);
    let mut look = all.iter().filter(|it| it.sight == Sight::Look).count();
    let mut posterior = PosteriorBuilder::new(ln, (look, size), states, budget)?;
    let mut betas = vec![N::ONE; states];
    pass.rewind(budget, |forward, number, blocks, _| {
        let (stages, block) = (forward.block(number), &blocks[0]);
        budget.tick(table.work(stages.len()))?;
        let after = forward.backward(stages, block, &mut betas, None);
        for at in (0..stages.len()).rev().filter(|&at| stages[at].sight == Sight::Look) {
            let [predicted, fits] = [&block.predicted, &block.fits].map(|it| &it[at * states..][..states]);
            let betas = &after[at * states..][..states];
            // A state's weight given all other looks. One that is not predicted may have an infinite beta.
            let without =
                |(share, beta): (&N, &N)| if share.is_zero() { N::ZERO } else { share.times(*beta) };
            let unseen = predicted.iter().zip(betas).map(without).fold(N::ZERO, N::plus);
            is_precise &= !unseen.is_doubtful();
            let scale = unseen.recip();
            let share = |(state, (both, &fit)): (usize, ((&N, &N), &N))| {
                let seen = weighed(fit, *both.1);
                Share {
                    node: state as u32,
                    with: (!both.0.is_zero() && !seen.is_zero()).then(|| both.0.times(seen).real()),
                    without: without(both).times(scale).real(),
                }
            };
            let surprise = block.tops[at].map(|top| unseen.times(block.scales[at]).ln() - top);
            look -= 1;
            posterior.record(
                look,
                predicted.iter().zip(betas).zip(fits).enumerate().map(share),
                surprise,
                budget,
            )?;
        }
        Ok(())
    })?;
    Ok(is_precise.then_some(posterior))
}

/// The log likelihood, or else the look at which no state is left. `learn` hears the counts of some stages at a time.
pub(crate) fn expect<C: Chances>(
    model: (&Table, &[Stage]),
    (chances, alphabet): (&mut C, Option<&Alphabet>),
    room: (&mut Slab, Detail),
    mut learn: impl FnMut(&mut C, &[Stage], &Counts) -> Result<()>,
    budget: &Budget,
) -> Result<Result<f64, u32>> {
    if let Some(ln) = striped::expect(model, (chances, alphabet), room, &mut learn, budget)? {
        return Ok(Ok(ln));
    }
    exactly(|is_plain, halt| match is_plain {
        true => expect_in::<f64, C>(model, chances, (&mut learn, halt), budget),
        false => expect_in::<Scaled, C>(model, chances, (&mut learn, halt), budget),
    })
}

fn expect_in<N: Number, C: Chances>(
    model @ (table, _): (&Table, &[Stage]),
    chances: &mut C,
    (learn, halt): (&mut impl FnMut(&mut C, &[Stage], &Counts) -> Result<()>, &Cell<Halt>),
    budget: &Budget,
) -> Result<Option<f64>> {
    let Some((pass, ln)) = Forward::<N, C>::run(model, chances, halt, budget)? else { return Ok(None) };
    let (states, mut counts, mut betas) = (table.states, Counts::default(), vec![N::ONE; table.states]);
    pass.rewind(budget, |forward, number, blocks, _| {
        let (stages, block) = (forward.block(number), &blocks[0]);
        budget.tick(table.work(stages.len()))?;
        let sizes = [states, table.moves.len()].map(|size| table.part(stages.len() - 1, size).end);
        for (counts, size) in [&mut counts.starts, &mut counts.moves].into_iter().zip(sizes) {
            counts.clear();
            counts.resize(size, 0.0);
        }
        let mut visits = vec![0.0; stages.len() * states];
        let after = forward.backward(stages, block, &mut betas, Some(&mut counts.moves));
        let layers = block.shares[states..].chunks_exact(states).zip(after.chunks_exact(states));
        for (at, (visits, (shares, betas))) in visits.chunks_exact_mut(states).zip(layers).enumerate() {
            for ((visits, share), beta) in visits.iter_mut().zip(shares).zip(betas) {
                *visits = if share.is_zero() { 0.0 } else { share.times(*beta).real() };
            }
            if stages[at].entry == Entry::Start {
                counts.starts[table.part(at, states)]
                    .iter_mut()
                    .zip(visits)
                    .for_each(|(count, visits)| *count += *visits);
            }
        }
        by_state(&visits, stages.len(), &mut counts.visits);
        learn(forward.chances, stages, &counts)
    })?;
    Ok(Some(ln))
}

/// How likely each state is, given the looks so far. It is the forward algorithm, a stage at a time.
#[derive(Clone, Default)]
pub(crate) struct Belief(Vec<Scaled>);

impl Belief {
    /// Begins with the starts of one stage of a block.
    pub fn start(table: &Table, weights: &Weights, stage: usize) -> Self {
        Self(powers(&weights.starts[table.part(stage, table.states)]))
    }

    pub fn of(probabilities: &[f64]) -> Self {
        Self(probabilities.iter().map(|it| Scaled::exp(it.ln())).collect())
    }

    /// Makes so many moves, with the chances of one stage of a block.
    pub fn advance(
        &mut self,
        table: &Table,
        (weights, stage): (&Weights, usize),
        moves: u64,
        budget: &Budget,
    ) -> Result<()> {
        let (chances, mut next) =
            (powers(&weights.moves[table.part(stage, table.moves.len())]), self.0.clone());
        for _ in 0..moves {
            budget.tick(table.work(4))?;
            predict(table, &self.0, &chances, &mut next);
            if std::mem::replace(&mut self.0, next.clone()) == next {
                break;
            }
        }
        Ok(())
    }

    /// Takes in a look, and gives the logarithm of its likelihood. `None` if it is impossible.
    pub fn observe(&mut self, emissions: &[f64]) -> Option<f64> {
        let predicted = self.0.clone();
        update(&predicted, emissions, &mut predicted.clone(), &mut self.0)
            .map(|(top, scale)| top - Number::ln(scale))
    }

    /// The possible states, with their probabilities.
    pub fn states(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.0
            .iter()
            .enumerate()
            .filter(|it| !it.1.is_zero())
            .map(|(state, share)| (state, share.real().min(1.0)))
    }
}
