//! Makes the moves of a wave of states, and stores where they lead. All of a wave is under one incumbent.

use std::ops::Range;

use super::labels::{LabelFormat, LabelStore, Shard, node_of, shard_of, specialised};
use super::objective::{NO_PARENT, Objective, Scoreboard, estimate};
use super::wave::{Arrival, Wave};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::growth::make_room;
use crate::space::definition::{Space, Successors};

/// So many successors are stored at a time, while they are in the cache.
const BLOCK: usize = 256;
/// A successor's label is fetched so many turns before it is needed, and its slot twice as many.
const AHEAD: usize = 8;

/// The states to expand.
pub(super) enum Parents<'w> {
    Layer(&'w Wave, Range<usize>),
    /// Labels in the store, of which some may have been replaced.
    Stored(&'w [Arrival]),
}

/// The successors of some states, but for those that cannot beat the incumbent.
struct Generated {
    found: Successors,
    /// For each parent, where its successors end, its value and its node.
    parents: Vec<(usize, i128, u32)>,
    successors: Vec<Successor>,
}

#[derive(Clone, Copy)]
struct Successor {
    value: i128,
    hash: u64,
    parent: u32,
    /// Its place in `found`.
    index: u32,
}

/// What a wave has met: its best ending with the parent and the state, and its faults with their estimates.
#[derive(Default)]
struct Findings {
    ending: Option<(i128, u32, Vec<u64>)>,
    faults: Vec<(i128, Error)>,
}

/// What stays the same throughout a wave.
#[derive(Clone, Copy)]
struct Terms<'a> {
    objective: &'a Objective,
    format: LabelFormat<'a>,
    best: i128,
}

pub(super) struct Expander<'s> {
    pub objective: Objective,
    pub board: Scoreboard,
    pub budget: &'s Budget,
    /// The states expanded and their successors: work that does not depend on compilers.
    pub effort: u64,
    loaded: Wave,
    generated: Generated,
}

impl<'s> Expander<'s> {
    pub fn new(objective: Objective, best: i128, budget: &'s Budget) -> Self {
        let (board, generated) = (Scoreboard::new(best), Generated::new(objective.words));
        Self { objective, board, budget, effort: 0, loaded: Wave::default(), generated }
    }

    /// Stores the start states, and appends them to `out`.
    pub fn start(
        &mut self,
        space: &mut dyn Space,
        labels: &mut LabelStore,
        out: &mut Vec<Arrival>,
    ) -> Result<()> {
        let (mut generated, mut findings, budget) =
            (Generated::new(self.objective.words), Findings::default(), self.budget);
        let (format, shards) = labels.open();
        let terms = Terms { objective: &self.objective, format, best: self.board.best };
        budget.reached(0, "state found, and the start states are being listed");
        space.starts(&mut generated.found, budget)?;
        generated.found.costs.fill(0);
        self.effort += generated.found.len() as u64;
        generated.parents.push((generated.found.len(), 0, NO_PARENT));
        generated.hash_and_prune(terms, budget)?;
        let stored = generated.store(terms, space, shards, (out, &mut findings), budget);
        findings.report(&mut self.board).and(stored)
    }

    /// Appends to `out` the successors that are new and promising.
    pub fn expand(
        &mut self,
        space: &mut dyn Space,
        parents: Parents,
        labels: &mut LabelStore,
        out: &mut Vec<Arrival>,
    ) -> Result<()> {
        let Self { objective, board, budget, effort, loaded, generated } = self;
        let (states, wave, mut part) = match parents {
            Parents::Layer(wave, part) => (part.len(), wave, part),
            Parents::Stored(arrivals) => {
                labels.load(arrivals, loaded, budget)?;
                (arrivals.len(), &*loaded, 0..loaded.len())
            }
        };
        *effort += 8 + states as u64;
        let ((format, shards), mut findings, mut result) = (labels.open(), Findings::default(), Ok(()));
        let terms = Terms { objective, format, best: board.best };
        while result.is_ok() && !part.is_empty() {
            result =
                generated.generate(terms, space, (wave, &mut part), &mut findings, budget).and_then(|()| {
                    *effort += generated.found.len() as u64;
                    generated.store(terms, space, shards, (out, &mut findings), budget)
                });
        }
        findings.report(board).and(result)
    }
}

impl Findings {
    fn report(self, board: &mut Scoreboard) -> Result<()> {
        self.ending.into_iter().for_each(|(value, parent, state)| board.end(value, parent, &state));
        self.faults.into_iter().try_for_each(|(estimate, error)| board.fail(estimate, error))
    }

    /// A limit ends the wave. Of the other faults, only the one with the least estimate can matter.
    #[cold]
    fn fail(&mut self, estimate: i128, error: Error) -> Result<()> {
        if error.is_limit() {
            return Err(error);
        } else if self.faults.last().is_none_or(|known| estimate < known.0) {
            self.faults.push((estimate, error));
        }
        Ok(())
    }
}

impl Generated {
    fn new(words: usize) -> Self {
        Self { found: Successors::new(words), parents: Vec::new(), successors: Vec::new() }
    }

    /// Takes states from `part` until it has a block of successors.
    fn generate(
        &mut self,
        terms @ Terms { objective, format, .. }: Terms,
        space: &mut dyn Space,
        (wave, part): (&Wave, &mut Range<usize>),
        findings: &mut Findings,
        budget: &Budget,
    ) -> Result<()> {
        self.found.cleared();
        self.parents.clear();
        while self.found.len() < BLOCK
            && let Some(at) = part.next()
        {
            let (parent, first, state) =
                (&wave.arrivals[at], self.found.len(), format.state_in(&wave.states, at));
            match self.found.add_moves(space, state, objective.guides.has_forced_moves, budget) {
                Ok(()) => self.parents.push((self.found.len(), parent.value, parent.node)),
                Err(fault) => {
                    self.found.truncate(first);
                    findings.fail(parent.estimate(), fault)?;
                }
            }
        }
        self.hash_and_prune(terms, budget)
    }

    fn hash_and_prune(&mut self, Terms { objective, format, best }: Terms, budget: &Budget) -> Result<()> {
        self.successors.clear();
        make_room(&mut self.successors, self.found.len(), budget)?;
        let (ceiling, mut first) = (best.saturating_sub(estimate(0, objective.floor())), 0);
        specialised!(format => for &(end, before, parent) in &self.parents {
            for index in std::mem::replace(&mut first, end)..end {
                let value = before + objective.order.value(self.found.costs[index]);
                if value < ceiling {
                    let hash = format.hash(format.state_in(&self.found.words, index));
                    self.successors.push(Successor { value, hash, parent, index: index as u32 });
                }
            }
        });
        budget.tick(4 * self.parents.len() + self.found.len() * (3 + objective.words))
    }

    fn store(
        &self,
        terms @ Terms { format, .. }: Terms,
        space: &mut dyn Space,
        shards: &mut [Shard],
        results: (&mut Vec<Arrival>, &mut Findings),
        budget: &Budget,
    ) -> Result<()> {
        specialised!(format => self.store_as(Terms { format, ..terms }, space, shards, results, budget))
    }

    #[inline(always)]
    fn store_as(
        &self,
        Terms { objective, format, best }: Terms,
        space: &mut dyn Space,
        shards: &mut [Shard],
        (out, findings): (&mut Vec<Arrival>, &mut Findings),
        budget: &Budget,
    ) -> Result<()> {
        make_room(out, self.successors.len(), budget)?;
        for turn in 0..self.successors.len() + 2 * AHEAD {
            let behind = |lag| self.successors.get(turn.wrapping_sub(lag));
            if let Some(&Successor { hash, .. }) = behind(0) {
                shards[shard_of(hash)].fetch_slot(hash);
            }
            if let Some(&Successor { hash, .. }) = behind(AHEAD) {
                shards[shard_of(hash)].fetch_likely_label(format, hash);
            }
            let Some(&Successor { value, hash, parent, index }) = behind(2 * AHEAD) else { continue };
            let (state, shard) =
                (format.state_in(&self.found.words, index as usize), &mut shards[shard_of(hash)]);
            let Some(vacancy) = shard.vacancy(format, hash, (state, value)) else { continue };
            let evaluation = match objective.evaluate(space, (state, value), best, budget) {
                Ok(Some(evaluation)) => evaluation,
                Ok(None) => continue,
                Err(error) => {
                    findings.fail(estimate(value, objective.floor()), error)?;
                    continue;
                }
            };
            if let Some(total) =
                evaluation.ending.filter(|&total| findings.ending.as_ref().is_none_or(|it| total < it.0))
            {
                findings.ending = Some((total, parent, state.into()));
            }
            let node = node_of(hash, shard.fill(format, (vacancy, hash), (state, value, parent), budget)?);
            out.push(Arrival { value, rest: evaluation.rest, node });
        }
        Ok(())
    }
}
