//! The fast path for many looks at up to 64 states: the scaled forward-backward algorithm and the Viterbi algorithm
//! in plain floating point, with every state in each layer and sets as single words.
//!
//! It declines whatever it cannot answer as well as the general recursions, which then do.

use super::model::Hmm;
use super::posterior::{PosteriorBuilder, Share};
use super::semirings::{Compensated, Viterbi, highest, ln_of, ln_sum};
use super::transitions::Transitions;
use crate::base::budget::Budget;
use crate::base::error::{Result, unless_faulty};
use crate::base::growth::make_room;
use crate::base::set::ones;
use crate::sweep::checkpoint::{Checkpoints, Recursion};
use crate::sweep::graph::Digraph;
use crate::sweep::trellis::Trajectory;

const MOST_STATES: usize = u64::BITS as usize;
/// While every possible state arrives with this share, what has underflowed cannot matter.
const LEAST_SHARE: f64 = 1e-200;
/// A move with a lower logarithm would round away the differences between the runs that take it.
const LEAST_LN: f64 = -30_000.0;
const NEVER: f64 = f64::NEG_INFINITY;

/// A move into a state.
#[derive(Clone, Copy)]
struct Arrival {
    from: usize,
    label: u32,
    chance: f64,
    ln: f64,
}

/// A model whose states and moves have all been found. Its stages are the looks and the goal.
pub(super) struct Dense {
    nodes: Vec<u32>,
    ln_starts: Vec<f64>,
    /// For each state, the moves into it, and the set of the states that it leads to.
    arrivals: Vec<Vec<Arrival>>,
    successors: Vec<u64>,
    /// The number of moves before each stage.
    moves: Vec<u32>,
    /// The cells that a pass may keep without checkpoints.
    room: usize,
}

impl Dense {
    /// `None` if the model has too many states or too few looks, or its gaps are long or of no fixed length.
    pub fn of(hmm: &mut dyn Hmm, budget: &Budget) -> Result<Option<Self>> {
        let params = budget.params();
        let exact = |joint| {
            hmm.gaps(joint).iter().try_fold(0u32, |sum, it| {
                sum.checked_add(it.min.try_into().ok().filter(|_| it.min == it.max)?)
            })
        };
        let moves = (hmm.steps() >= params.hmm_dense_looks)
            .then(|| (0..=hmm.steps()).map(exact).collect::<Option<Vec<_>>>());
        let Some(moves) = moves.flatten() else { return Ok(None) };
        let mut starts = Vec::new();
        hmm.starts(&mut starts, budget)?;
        let (mut graph, mut states) = (Transitions::new(hmm), 0);
        while states < graph.nodes() {
            if graph.nodes() > MOST_STATES || unless_faulty(graph.expand(states as u32, budget))?.is_none() {
                return Ok(None);
            }
            states += 1;
        }
        let in_gaps = moves.iter().map(|&moves| u128::from(moves.max(1) - 1)).sum::<u128>() * states as u128;
        let (nodes, total) = (Vec::from_iter(0..states as u32), ln_sum(starts.iter().map(|start| start.1)));
        let arrivals = Vec::from_iter(nodes.iter().map(|&node| {
            Vec::from_iter(graph.known_arrivals(node).map(|link| Arrival {
                from: link.node as usize,
                label: link.label,
                chance: link.weight.chance.max(0.0),
                ln: ln_of(Viterbi::cost(link.weight)),
            }))
        }));
        let is_remote = |it: &Arrival| it.ln < LEAST_LN;
        if states == 0 || in_gaps > params.hmm_dense_cells as u128 || arrivals.iter().flatten().any(is_remote)
        {
            return Ok(None);
        }
        let mut ln_starts = vec![NEVER; states];
        starts.iter().for_each(|&(node, ln)| ln_starts[node as usize] = ln - total);
        let successors = |&node| {
            graph.edges(node).unwrap_or_default().iter().fold(0, |set, it| set | 1 << it.target().index())
        };
        let cells = (2 * states * moves.len() + in_gaps as usize).min(params.hmm_dense_cells);
        let room = budget.reserve(cells.saturating_mul(48)).map_or(params.hmm_kept_states, |()| cells);
        Ok(Some(Self {
            arrivals,
            successors: nodes.iter().map(successors).collect(),
            nodes,
            ln_starts,
            moves,
            room,
        }))
    }

    /// Sets `fits` to the logarithms of the emission probabilities. False at a fault, which may lie in a state that
    /// is not possible there.
    #[inline]
    fn emit(&self, hmm: &mut dyn Hmm, look: usize, fits: &mut [f64], budget: &Budget) -> Result<bool> {
        fits.fill(0.0);
        budget.tick(10 + self.nodes.len() * (4 + self.nodes.len() / 4 * self.moves[look] as usize))?;
        Ok(unless_faulty(hmm.weigh(look, &self.nodes, fits, budget))?.is_some())
    }

    /// The logarithm of the likeliest run's probability, its state at each look, and its path if that is spelt.
    pub fn decode(
        &self,
        hmm: &mut dyn Hmm,
        is_spelt: bool,
        budget: &Budget,
    ) -> Result<Option<(f64, Vec<u32>, Trajectory)>> {
        let (mut ln, mut at_looks, mut path) = (Compensated::default(), Vec::new(), Trajectory::default());
        let recursion = MaxProduct { dense: self, hmm, budget, spare: self.ln_starts.clone() };
        let Some(pass) = Checkpoints::run(recursion, (self.moves.len(), self.room), budget, |it| ln.add(it))?
        else {
            return Ok(None);
        };
        let mut state = pass.ends.iter().position(|&value| value == 0.0).unwrap_or(0);
        path.nodes.push(state as u32);
        pass.rewind(budget, |_, _, backpointers, _| {
            at_looks.push(state as u32);
            for chosen in backpointers.rchunks(self.nodes.len()) {
                let arrival = self.arrivals[state][chosen[state] as usize];
                state = arrival.from;
                path.nodes.extend(is_spelt.then_some(state as u32));
                path.labels.extend(is_spelt.then_some(arrival.label));
            }
            Ok(())
        })?;
        [&mut at_looks, &mut path.nodes, &mut path.labels].into_iter().for_each(|it| it.reverse());
        at_looks.pop();
        let joints = 0..if is_spelt { self.moves.len() } else { 0 };
        path.lengths.extend(joints.flat_map(|joint| hmm.gaps(joint)).map(|gap| gap.min));
        Ok(Some((ln.total(), at_looks, path)))
    }

    /// The posterior, by the forward-backward algorithm.
    pub fn smooth(&self, hmm: &mut dyn Hmm, budget: &Budget) -> Result<Option<PosteriorBuilder>> {
        let (states, looks, mut ln) = (self.nodes.len(), self.moves.len() - 1, Compensated::default());
        let recursion = SumProduct { dense: self, hmm, budget, spare: self.ln_starts.clone() };
        let Some(pass) =
            Checkpoints::run(recursion, (looks + 1, self.room), budget, |it| ln.add(it.ln_scale))?
        else {
            return Ok(None);
        };
        let (mut posterior, mut is_precise) = (PosteriorBuilder::new(ln.total(), (looks, states)), true);
        let (mut betas, mut earlier, mut leading) = (vec![1.0; states], vec![0.0; states], u64::MAX);
        pass.rewind(budget, |_, look, cells, note| {
            let (predicted, fits) = cells.split_at(states);
            let unseen: f64 = predicted.iter().zip(&betas).map(|(predicted, beta)| predicted * beta).sum();
            is_precise &= unseen.is_normal();
            leading &= note.fitting;
            if look < looks && is_precise {
                let shares = (0..states).map(|state| {
                    let (through, is_possible) =
                        (predicted[state] * betas[state], (leading & note.possible) >> state & 1 == 1);
                    Share {
                        node: state as u32,
                        with: is_possible.then(|| through * fits[state]),
                        without: through,
                    }
                });
                posterior.record((shares, unseen), note.saw.then(|| unseen.ln() - note.ln_scale), budget)?;
            }
            betas.iter_mut().zip(fits).for_each(|(beta, fit)| *beta *= fit);
            for _ in 0..self.moves[look] {
                earlier.fill(0.0);
                for (arrivals, beta) in self.arrivals.iter().zip(&betas) {
                    arrivals.iter().for_each(|it| earlier[it.from] += it.chance * beta);
                }
                std::mem::swap(&mut betas, &mut earlier);
                leading = (0..)
                    .zip(&self.successors)
                    .fold(0, |set, (state, to)| set | u64::from(to & leading != 0) << state);
            }
            Ok(())
        })?;
        Ok(is_precise.then_some(posterior))
    }
}

/// The Viterbi recursion on logarithms. A stage leaves each state's backpointer for each of its moves.
struct MaxProduct<'a> {
    dense: &'a Dense,
    hmm: &'a mut dyn Hmm,
    budget: &'a Budget,
    spare: Vec<f64>,
}

impl Recursion for MaxProduct<'_> {
    type Layer = Vec<f64>;
    type Cell = u32;
    /// The logarithm that the stage has taken out of its values.
    type Note = f64;

    #[inline]
    fn advance(
        &mut self,
        look: usize,
        values: &mut Vec<f64>,
        backpointers: &mut Vec<u32>,
    ) -> Result<Option<f64>> {
        let Self { dense, hmm, budget, spare } = self;
        if look == 0 {
            values.clone_from(&dense.ln_starts);
        }
        make_room(backpointers, dense.moves[look] as usize * values.len(), budget)?;
        for _ in 0..dense.moves[look] {
            for (arrivals, next) in dense.arrivals.iter().zip(&mut *spare) {
                let ways = arrivals.iter().map(|it| values[it.from] + it.ln).zip(0..);
                let (best, choice) =
                    ways.fold((NEVER, 0), |best, way| if way.0 > best.0 { way } else { best });
                *next = best;
                backpointers.push(choice);
            }
            std::mem::swap(values, spare);
        }
        if !dense.emit(*hmm, look, spare, budget)? {
            return Ok(None);
        }
        // A wild reading must not swamp what the earlier ones have said.
        let top_fit = highest(spare);
        values.iter_mut().zip(&*spare).for_each(|(value, fit)| *value += fit - top_fit);
        let top = highest(values);
        values.iter_mut().for_each(|value| *value -= top);
        Ok((top > NEVER && top_fit > NEVER).then_some(top_fit + top))
    }
}

/// The scaled forward recursion. A stage leaves the states' predicted shares and then their emission probabilities,
/// which are scaled so that the products sum to 1.
struct SumProduct<'a> {
    dense: &'a Dense,
    hmm: &'a mut dyn Hmm,
    budget: &'a Budget,
    spare: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Update {
    /// The states that the earlier looks allow, and those that this one does.
    possible: u64,
    fitting: u64,
    /// The logarithm of what the emission probabilities have been divided by.
    ln_scale: f64,
    /// Whether the look saw anything.
    saw: bool,
}

impl Recursion for SumProduct<'_> {
    /// Each state's share, and the set of the possible ones, since a share may underflow.
    type Layer = (Vec<f64>, u64);
    type Cell = f64;
    type Note = Update;

    #[inline]
    fn advance(
        &mut self,
        look: usize,
        (shares, allowed): &mut Self::Layer,
        cells: &mut Vec<f64>,
    ) -> Result<Option<Update>> {
        let Self { dense, hmm, budget, spare: fits } = self;
        let mut possible = *allowed;
        if look == 0 {
            possible = finite_among(&dense.ln_starts);
            shares.extend(dense.ln_starts.iter().map(|ln| ln.exp()));
        }
        for _ in 0..dense.moves[look] {
            for (arrivals, next) in dense.arrivals.iter().zip(&mut *fits) {
                *next = arrivals.iter().map(|it| shares[it.from] * it.chance).sum();
            }
            std::mem::swap(shares, fits);
            possible = ones(possible).fold(0, |set, state| set | dense.successors[state]);
        }
        if ones(possible).any(|state| shares[state] < LEAST_SHARE) || !dense.emit(*hmm, look, fits, budget)? {
            return Ok(None);
        }
        let (fitting, saw) = (finite_among(fits), ones(possible).any(|state| fits[state] != 0.0));
        let top = ones(possible).map(|state| fits[state]).fold(NEVER, f64::max);
        fits.iter_mut().for_each(|fit| *fit = if *fit - top < -700.0 { 0.0 } else { (*fit - top).exp() });
        let total: f64 = shares.iter().zip(&*fits).map(|(share, fit)| share * fit).sum();
        make_room(cells, 2 * shares.len(), budget)?;
        cells.extend_from_slice(shares);
        let scale = total.recip();
        for (share, fit) in shares.iter_mut().zip(&mut *fits) {
            *fit *= scale;
            *share *= *fit;
        }
        cells.extend_from_slice(fits);
        *allowed = possible & fitting;
        Ok(total.is_normal().then(|| Update { possible, fitting, ln_scale: top + total.ln(), saw }))
    }
}

#[inline]
fn finite_among(logarithms: &[f64]) -> u64 {
    (0..).zip(logarithms).fold(0, |set, (state, &ln)| set | u64::from(ln > NEVER) << state)
}
