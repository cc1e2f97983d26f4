//! The Viterbi algorithm on logarithms, a block of stages at a time.

use super::table::{Chances, Entry, Sight, Span, Stage, Table, Weights};
use crate::base::chance::NEVER;
use crate::base::growth::make_room;
use crate::base::{Budget, Result};
use crate::hmm::semirings::{Compensated, highest};
use crate::sweep::checkpoint::{Checkpoints, Recursion};
use crate::sweep::trellis::Trajectory;

const SIDE: usize = 8;

/// The likeliest run.
pub(crate) struct Decoded {
    pub ln: f64,
    pub at_looks: Vec<u32>,
    /// Its states and moves, if they were to be spelt.
    pub path: Trajectory,
}

/// `None` if what was seen is impossible.
pub(crate) fn decode(
    (table, stages): (&Table, &[Stage]),
    chances: &mut impl Chances,
    is_spelt: bool,
    budget: &Budget,
) -> Result<Option<Decoded>> {
    let (mut ln, mut at_looks, mut path) = (Compensated::default(), Vec::new(), Trajectory::default());
    let (params, blocks) = (budget.params(), stages.len().div_ceil(table.block()));
    let wanted = (stages.len() * table.states).min(params.hmm_dense_cells);
    let room = budget.reserve(3 * wanted * size_of::<u32>()).map_or(params.hmm_kept_states, |()| wanted);
    let recursion = MaxProduct { table, stages, chances, budget, weights: Weights::default() };
    let Some(pass) = Checkpoints::run(recursion, (blocks, room), budget, |it| ln.add(it))? else {
        return Ok(None);
    };
    let mut state = best(&pass.ends);
    path.nodes.push(state);
    pass.rewind(budget, |_, block, backpointers, _| {
        for (stage, chosen) in
            stages[block * table.block()..].iter().zip(backpointers.chunks(table.states)).rev()
        {
            at_looks.extend((stage.sight == Sight::Look).then_some(state));
            state = chosen[state as usize];
            if stage.entry == Entry::Move {
                let made = table.moves[state as usize];
                state = made.from;
                path.nodes.extend(is_spelt.then_some(state));
                path.labels.extend(is_spelt.then_some(made.label));
            }
        }
        Ok(())
    })?;
    [&mut at_looks, &mut path.nodes, &mut path.labels].into_iter().for_each(|it| it.reverse());
    Ok(Some(Decoded { ln: ln.total(), at_looks, path }))
}

fn best(values: &[f64]) -> u32 {
    values.iter().position(|&value| value == 0.0).unwrap_or(0) as u32
}

/// For a few states: the likeliest move from each to each, with its number. A row has a fixed length, and so needs no loop.
struct Square(Vec<([f64; SIDE], [u64; SIDE])>);

impl Square {
    fn new(table: &Table, moves: &[f64]) -> Self {
        let mut rows = vec![([NEVER; SIDE], [0; SIDE]); table.states];
        for ((it, &ln), number) in table.moves.iter().zip(moves).zip(0..) {
            let ((lns, numbers), to) = (&mut rows[it.from as usize], it.to as usize);
            if ln > lns[to] {
                (lns[to], numbers[to]) = (ln, number);
            }
        }
        Self(rows)
    }

    #[inline]
    fn step(&self, values: &mut [f64], chosen: &mut [u32]) {
        let (mut next, mut best) = ([NEVER; SIDE], [0; SIDE]);
        for ((lns, numbers), value) in self.0.iter().zip(&*values) {
            for to in 0..SIDE {
                let (way, is_better) = (value + lns[to], value + lns[to] > next[to]);
                best[to] = std::hint::select_unpredictable(is_better, numbers[to], best[to]);
                next[to] = if is_better { way } else { next[to] };
            }
        }
        for ((value, chosen), to) in values.iter_mut().zip(chosen).zip(0..SIDE) {
            (*value, *chosen) = (next[to], best[to] as u32);
        }
    }
}

struct MaxProduct<'a, C> {
    table: &'a Table,
    stages: &'a [Stage],
    chances: &'a mut C,
    budget: &'a Budget,
    weights: Weights,
}

impl<C: Chances> Recursion for MaxProduct<'_, C> {
    /// The best is 0.
    type Layer = Vec<f64>;
    /// For each stage and state, the move into it or, where no move is made, the state before.
    type Cell = u32;
    /// The logarithm that the block has taken out of its values.
    type Note = f64;

    fn advance(
        &mut self,
        block: usize,
        values: &mut Vec<f64>,
        backpointers: &mut Vec<u32>,
    ) -> Result<Option<f64>> {
        let Self { table, stages, chances, budget, weights } = self;
        let (stages, states) = (stages.chunks(table.block()).nth(block).unwrap_or_default(), table.states);
        budget.reached(stages[0].look as usize, "look passed forward");
        budget.tick(table.work(stages.len()))?;
        make_room(backpointers, stages.len() * states, budget)?;
        chances.weigh(stages, weights, budget)?;
        let (mut next, mut ln, known) = (vec![NEVER; states], Compensated::default(), backpointers.len());
        let square = (!table.varies && states <= SIDE).then(|| Square::new(table, &weights.moves));
        values.resize(states, NEVER);
        backpointers.resize(known + stages.len() * states, 0);
        for (at, (chosen, fits)) in backpointers[known..]
            .chunks_exact_mut(states)
            .zip(weights.emissions.chunks_exact(states))
            .enumerate()
        {
            match (stages[at].entry, &square) {
                (Entry::Start, _) => {
                    chosen.fill(best(values));
                    values.copy_from_slice(&weights.starts[table.part(at, states)]);
                }
                (Entry::Stay, _) => chosen.iter_mut().zip(0..).for_each(|(chosen, state)| *chosen = state),
                (Entry::Move, Some(square)) => square.step(values, chosen),
                (Entry::Move, None) => {
                    let moves = &weights.moves[table.part(at, table.moves.len())];
                    next.fill(NEVER);
                    for &Span { from, to, first, length } in &table.spans {
                        let ways = moves[first..first + length]
                            .iter()
                            .map(|ln| values[from] + ln)
                            .zip(first as u32..);
                        for ((next, chosen), way) in next[to..].iter_mut().zip(&mut chosen[to..]).zip(ways) {
                            (*next, *chosen) = if way.0 > *next { way } else { (*next, *chosen) };
                        }
                    }
                    std::mem::swap(values, &mut next);
                }
            }
            // A wild reading must not swamp what the earlier ones have said.
            let top_fit = highest(fits);
            values.iter_mut().zip(fits).for_each(|(value, fit)| *value += fit - top_fit);
            let top = highest(values);
            values.iter_mut().for_each(|value| *value -= top);
            if top == NEVER || top_fit == NEVER {
                return Ok(None);
            }
            ln.add(top_fit + top);
        }
        Ok(Some(ln.total()))
    }
}
