//! The fast path for many looks at a few states: both passes in plain floating point, with sets as single words.
//!
//! It declines whatever it cannot answer as well as the general passes, which then do.

use super::factors::{Compensated, highest, ln_of, ln_sum};
use super::ledger::{Ledger, Share};
use super::markov::Markov;
use super::source::Hidden;
use crate::base::budget::Budget;
use crate::base::error::{Result, unless_faulty};
use crate::base::set::ones;
use crate::sweep::graph::Digraph;
use crate::sweep::trellis::Trajectory;

const MOST_STATES: usize = 64;
const FEWEST_LOOKS: usize = 32;
/// A bound on the moves and looks times the states.
const MOST_CELLS: u128 = 1 << 24;
/// While every possible state arrives with this share, what has underflowed cannot matter.
const LEAST_SHARE: f64 = 1e-200;
const NEVER: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy)]
struct Arrow {
    from: usize,
    label: u32,
    chance: f64,
    ln: f64,
}

pub(super) struct FewStates {
    nodes: Vec<u32>,
    ln_starts: Vec<f64>,
    /// For each state, the moves into it, and the set of those that it leads to.
    arrows: Vec<Vec<Arrow>>,
    successors: Vec<u64>,
    /// The moves before each look, and after the last.
    moves: Vec<u32>,
}

impl FewStates {
    pub fn of(hidden: &mut impl Hidden, budget: &Budget) -> Result<Option<Self>> {
        let exact = |joint| {
            hidden.gaps(joint).iter().try_fold(0u32, |sum, it| {
                sum.checked_add(it.min.try_into().ok().filter(|_| it.min == it.max)?)
            })
        };
        let moves = (hidden.steps() >= FEWEST_LOOKS)
            .then(|| (0..=hidden.steps()).map(exact).collect::<Option<Vec<_>>>());
        let Some(moves) = moves.flatten() else { return Ok(None) };
        let mut starts = Vec::new();
        hidden.starts(&mut starts, budget)?;
        let (mut markov, mut states) = (Markov::new(hidden), 0);
        while states < markov.nodes() {
            if markov.nodes() > MOST_STATES || unless_faulty(markov.expand(states as u32, budget))?.is_none()
            {
                return Ok(None);
            }
            states += 1;
        }
        let cells = moves.iter().map(|&moves| u128::from(moves.max(1))).sum::<u128>() * states as u128;
        if !(1..=MOST_CELLS).contains(&cells) || budget.reserve(48 * cells as usize).is_err() {
            return Ok(None);
        }
        let (nodes, total) = (Vec::from_iter(0..states as u32), ln_sum(starts.iter().map(|start| start.1)));
        let mut ln_starts = vec![NEVER; states];
        starts.iter().for_each(|&(node, ln)| ln_starts[node as usize] = ln - total);
        let arrows = nodes.iter().map(|&node| {
            let links = markov.known_arrivals(node).map(|it| (it.node as usize, it.label, it.weight));
            links
                .map(|(from, label, weight)| Arrow {
                    from,
                    label,
                    chance: weight.chance.max(0.0),
                    ln: ln_of(weight.cost.into()),
                })
                .collect()
        });
        let successors = |&node| {
            markov.edges(node).unwrap_or_default().iter().fold(0, |set, it| set | 1 << it.target().index())
        };
        Ok(Some(Self {
            arrows: arrows.collect(),
            successors: nodes.iter().map(successors).collect(),
            nodes,
            ln_starts,
            moves,
        }))
    }

    /// False at a fault, which may lie in a state that is not possible there.
    #[inline]
    fn weigh(
        &self,
        hidden: &mut impl Hidden,
        look: usize,
        fits: &mut [f64],
        budget: &Budget,
    ) -> Result<bool> {
        budget.reached(look, "look passed forward");
        budget.tick(10 + self.nodes.len() * (4 + self.nodes.len() / 4 * self.moves[look] as usize))?;
        Ok(unless_faulty(hidden.weigh(look, &self.nodes, fits, budget))?.is_some())
    }

    /// The logarithm of the likeliest run's probability, its state at each look, and its path if that is spelt.
    pub fn likeliest(
        &self,
        hidden: &mut impl Hidden,
        is_spelt: bool,
        budget: &Budget,
    ) -> Result<Option<(f64, Vec<u32>, Trajectory)>> {
        let (mut values, mut next, mut ln) =
            (self.ln_starts.clone(), self.ln_starts.clone(), Compensated::default());
        let mut choices = Vec::<u32>::new();
        for (look, &moves) in self.moves.iter().enumerate() {
            for _ in 0..moves {
                for (arrows, next) in self.arrows.iter().zip(&mut next) {
                    let ways = arrows.iter().map(|arrow| values[arrow.from] + arrow.ln).zip(0..);
                    let (best, choice) =
                        ways.fold((NEVER, 0), |best, way| if way.0 > best.0 { way } else { best });
                    *next = best;
                    choices.push(choice);
                }
                std::mem::swap(&mut values, &mut next);
            }
            next.fill(0.0);
            if !self.weigh(hidden, look, &mut next, budget)? {
                return Ok(None);
            }
            // A wild reading must not swamp what the earlier ones have said.
            let top_fit = highest(&next);
            values.iter_mut().zip(&next).for_each(|(value, fit)| *value += fit - top_fit);
            let top = highest(&values);
            if top == NEVER || top_fit == NEVER {
                return Ok(None);
            }
            values.iter_mut().for_each(|value| *value -= top);
            ln.add(top_fit + top);
        }
        let mut state = values.iter().position(|&value| value == 0.0).unwrap_or(0);
        let (mut at_looks, mut path, mut choices) =
            (Vec::new(), Trajectory::default(), choices.rchunks(values.len()));
        path.nodes.push(state as u32);
        for &moves in self.moves.iter().rev() {
            at_looks.push(state as u32);
            for chosen in choices.by_ref().take(moves as usize) {
                let arrow = self.arrows[state][chosen[state] as usize];
                state = arrow.from;
                path.nodes.extend(is_spelt.then_some(state as u32));
                path.labels.extend(is_spelt.then_some(arrow.label));
            }
        }
        [&mut at_looks, &mut path.nodes, &mut path.labels].into_iter().for_each(|it| it.reverse());
        at_looks.pop();
        let joints = 0..if is_spelt { self.moves.len() } else { 0 };
        path.lengths.extend(joints.flat_map(|joint| hidden.gaps(joint)).map(|gap| gap.min));
        Ok(Some((ln.total(), at_looks, path)))
    }

    pub fn probabilities(&self, hidden: &mut impl Hidden, budget: &Budget) -> Result<Option<Ledger>> {
        let Some(Filtered { ln, tape, marks }) = self.forward(hidden, budget)? else { return Ok(None) };
        let (states, looks) = (self.nodes.len(), self.moves.len() - 1);
        let mut ledger = Ledger::new(ln, (looks, states));
        let (mut future, mut earlier, mut leading) = (vec![1.0; states], vec![0.0; states], u64::MAX);
        for (look, (row, mark)) in tape.chunks_exact(2 * states).zip(marks).enumerate().rev() {
            let (arrived, fits) = row.split_at(states);
            let unseen: f64 = arrived.iter().zip(&future).map(|(arrived, future)| arrived * future).sum();
            if !unseen.is_normal() {
                return Ok(None);
            }
            leading &= mark.fitting;
            if look < looks {
                let shares = (0..states).map(|state| {
                    let (through, is_possible) =
                        (arrived[state] * future[state], (leading & mark.possible) >> state & 1 == 1);
                    Share {
                        node: state as u32,
                        with: is_possible.then(|| through * fits[state]),
                        without: through,
                    }
                });
                ledger.record((shares, unseen), mark.ln_scale.map(|ln| unseen.ln() - ln), budget)?;
            }
            future.iter_mut().zip(fits).for_each(|(future, fit)| *future *= fit);
            for _ in 0..self.moves[look] {
                earlier.fill(0.0);
                for (arrows, future) in self.arrows.iter().zip(&future) {
                    arrows.iter().for_each(|arrow| earlier[arrow.from] += arrow.chance * future);
                }
                std::mem::swap(&mut future, &mut earlier);
                leading = (0..)
                    .zip(&self.successors)
                    .fold(0, |set, (state, to)| set | u64::from(to & leading != 0) << state);
            }
        }
        Ok(Some(ledger))
    }

    fn forward(&self, hidden: &mut impl Hidden, budget: &Budget) -> Result<Option<Filtered>> {
        let mut shares = Vec::from_iter(self.ln_starts.iter().map(|ln| ln.exp()));
        let (mut fits, mut ln, mut possible) =
            (shares.clone(), Compensated::default(), finite_among(&self.ln_starts));
        let (mut tape, mut marks) =
            (Vec::with_capacity(2 * shares.len() * self.moves.len()), Vec::with_capacity(self.moves.len()));
        for (look, &moves) in self.moves.iter().enumerate() {
            for _ in 0..moves {
                for (arrows, next) in self.arrows.iter().zip(&mut fits) {
                    *next = arrows.iter().map(|arrow| shares[arrow.from] * arrow.chance).sum();
                }
                std::mem::swap(&mut shares, &mut fits);
                possible = ones(possible).fold(0, |set, state| set | self.successors[state]);
            }
            fits.fill(0.0);
            if ones(possible).any(|state| shares[state] < LEAST_SHARE)
                || !self.weigh(hidden, look, &mut fits, budget)?
            {
                return Ok(None);
            }
            let (fitting, saw) = (finite_among(&fits), ones(possible).any(|state| fits[state] != 0.0));
            let top = ones(possible).map(|state| fits[state]).fold(NEVER, f64::max);
            fits.iter_mut().for_each(|fit| *fit = if *fit - top < -700.0 { 0.0 } else { (*fit - top).exp() });
            let total: f64 = shares.iter().zip(&fits).map(|(share, fit)| share * fit).sum();
            if !total.is_normal() {
                return Ok(None);
            }
            tape.extend_from_slice(&shares);
            let (ln_scale, scale) = (top + total.ln(), total.recip());
            for (share, fit) in shares.iter_mut().zip(&mut fits) {
                *fit *= scale;
                *share *= *fit;
            }
            tape.extend_from_slice(&fits);
            marks.push(LookMark { possible, fitting, ln_scale: saw.then_some(ln_scale) });
            possible &= fitting;
            ln.add(ln_scale);
        }
        Ok(Some(Filtered { ln: ln.total(), tape, marks }))
    }
}

/// What the forward pass leaves of each look, and of the goal.
struct Filtered {
    ln: f64,
    /// The states' shares on arrival and then their fits, which are scaled so that the products sum to 1.
    tape: Vec<f64>,
    marks: Vec<LookMark>,
}

struct LookMark {
    /// The states that the earlier looks allow, and those that this one does.
    possible: u64,
    fitting: u64,
    /// The logarithm of what its fits have been divided by, unless it saw nothing.
    ln_scale: Option<f64>,
}

#[inline]
fn finite_among(logarithms: &[f64]) -> u64 {
    (0..).zip(logarithms).fold(0, |set, (state, &ln)| set | u64::from(ln > NEVER) << state)
}
