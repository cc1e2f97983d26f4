//! The moves of a model, the stages of a pass over its looks, and their chances.

use crate::base::{Budget, Result};

/// A block of stages has about so many chances, which then stay in the processor's cache.
const BLOCK_CELLS: usize = 1 << 12;
const MOST_IN_A_BLOCK: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Move {
    pub from: u32,
    pub to: u32,
    /// Which of its state's moves it is.
    pub label: u32,
}

/// Some moves in a row, from one state to states in a row. Their loops compile to vector instructions.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub from: usize,
    pub to: usize,
    pub first: usize,
    pub length: usize,
}

pub(crate) struct Table {
    pub states: usize,
    /// In order.
    pub moves: Vec<Move>,
    pub(super) spans: Vec<Span>,
    /// The chances of its starts and moves change from stage to stage.
    pub varies: bool,
}

impl Table {
    pub fn new(states: usize, moves: Vec<Move>, varies: bool) -> Self {
        let mut end = 0;
        let span = |moves: &[Move]| {
            end += moves.len();
            Span {
                from: moves[0].from as usize,
                to: moves[0].to as usize,
                first: end - moves.len(),
                length: moves.len(),
            }
        };
        let spans = moves.chunk_by(|a, b| a.from == b.from && a.to + 1 == b.to).map(span).collect();
        Self { states, moves, spans, varies }
    }

    /// The most stages in a block.
    pub fn block(&self) -> usize {
        (BLOCK_CELLS / (1 + self.states + if self.varies { self.moves.len() } else { 0 }))
            .clamp(1, MOST_IN_A_BLOCK)
    }

    /// Of a block's `starts` or `moves`, where a stage's are. It has so many.
    #[inline]
    pub fn part(&self, stage: usize, length: usize) -> std::ops::Range<usize> {
        if self.varies { stage * length..(stage + 1) * length } else { 0..length }
    }

    /// The work of one pass over so many stages.
    pub(super) fn work(&self, stages: usize) -> usize {
        stages * (4 + 3 * self.states + self.moves.len() / 4)
    }
}

/// How a stage comes from the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    /// It begins a sequence, in a start state.
    Start,
    Stay,
    Move,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sight {
    Look,
    /// It lies in the gap before its look.
    Nothing,
    /// It ends a sequence, whose last look it has.
    Goal,
}

#[derive(Clone, Copy)]
pub(crate) struct Stage {
    pub look: u32,
    pub entry: Entry,
    pub sight: Sight,
}

impl Stage {
    /// It only fills a lane.
    pub(super) fn idle(look: u32) -> Self {
        Self { look, entry: Entry::Start, sight: Sight::Nothing }
    }

    /// The stages of so many moves, and of what is seen after them.
    pub fn after(moves: u64, is_first: bool, look: u32, sight: Sight) -> impl Iterator<Item = Self> {
        let first = u64::from(!is_first && moves > 0);
        (first..=moves).map(move |made| Self {
            look,
            entry: if made > 0 {
                Entry::Move
            } else if is_first {
                Entry::Start
            } else {
                Entry::Stay
            },
            sight: if made == moves { sight } else { Sight::Nothing },
        })
    }
}

/// The logarithm of each chance of a block, stage by stage. Unless the table varies, the stages share their starts and moves.
#[derive(Default)]
pub(crate) struct Weights {
    pub starts: Vec<f64>,
    pub moves: Vec<f64>,
    pub emissions: Vec<f64>,
}

/// How much a fit wants to know of a point. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Likelihood,
    /// The derivatives by what only the starts and the moves depend on.
    Moves,
    /// All the derivatives.
    Emissions,
    Information,
}

/// How often each chance of some stages is expected to have been taken. That is the derivative of the log likelihood by
/// the chance's logarithm. Any of the three may be empty.
#[derive(Default)]
pub(crate) struct Counts {
    /// As the [`Weights`] have them.
    pub starts: Vec<f64>,
    pub moves: Vec<f64>,
    /// State by state.
    pub visits: Vec<f64>,
    /// They are sums over all blocks.
    pub is_whole: bool,
}

/// Takes the cells of so many stages, and puts them state by state.
pub(crate) fn by_state(cells: &[f64], stages: usize, out: &mut Vec<f64>) {
    let states = cells.len() / stages;
    out.clear();
    (0..states).for_each(|state| out.extend(cells[state..].iter().step_by(states)));
}

pub(crate) trait Chances {
    /// Sets the natural logarithms of a block's chances. Starts and moves that do not vary may be there already.
    fn weigh(&mut self, stages: &[Stage], out: &mut Weights, budget: &Budget) -> Result<()>;

    /// Sets the emissions alone, state by state. The `weights` have been weighed before, and may be again.
    fn weigh_by_state(
        &mut self,
        stages: &[Stage],
        weights: &mut Weights,
        out: &mut Vec<f64>,
        budget: &Budget,
    ) -> Result<()> {
        self.weigh(stages, weights, budget).map(|()| by_state(&weights.emissions, stages.len(), out))
    }
}
