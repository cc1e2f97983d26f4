//! Makes the moves of a wave of states and stores where they lead, on as many threads as are spare.
//!
//! Threads first share out the states, and then the shards of the store. Each shard sees its successors in
//! the same order as on one thread, and under the same incumbent, so the result is the same.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::labels::{LabelFormat, LabelStore, SHARDS, Shard, node_of, shard_of, specialised};
use super::objective::{NO_PARENT, Objective, Scoreboard, estimate};
use super::wave::{Arrival, Wave};
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::growth::make_room;
use crate::base::pool::{ThreadPool, in_parallel};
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

impl<'w> Parents<'w> {
    fn len(&self) -> usize {
        match self {
            Self::Layer(_, part) => part.len(),
            Self::Stored(arrivals) => arrivals.len(),
        }
    }

    /// One of so many equal shares, as a part of a wave. `scratch` may become that wave.
    fn share(
        &self,
        (share, shares): (usize, usize),
        (labels, scratch): (&LabelStore, &'w mut Wave),
        budget: &Budget,
    ) -> Result<(&'w Wave, Range<usize>)> {
        let [from, to] = [share, share + 1].map(|cut| self.len() * cut / shares);
        match self {
            Self::Layer(wave, part) => Ok((wave, part.start + from..part.start + to)),
            Self::Stored(arrivals) => {
                labels.load(&arrivals[from..to], scratch, budget)?;
                Ok((scratch, 0..scratch.len()))
            }
        }
    }
}

/// The successors of some states, but for those that cannot beat the incumbent. Like all that one thread
/// writes to, it shares no cache line with another's.
#[repr(align(128))]
struct Generated {
    found: Successors,
    /// For each parent, where its successors end, its value and its node.
    parents: Vec<(usize, i128, u32)>,
    successors: Vec<Successor>,
    first_serial: u32,
    faults: Vec<(i128, Error)>,
}

#[derive(Clone, Copy)]
struct Successor {
    value: i128,
    hash: u64,
    parent: u32,
    /// Its place in `found`.
    index: u32,
}

/// What one thread has stored, and the best ending and the least fault that it met, each with its serial.
#[derive(Default)]
#[repr(align(128))]
struct Inserted {
    arrivals: Vec<Arrival>,
    ending: Option<((i128, u32), u32, Vec<u64>)>,
    fault: Option<((i128, u32), Error)>,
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
    /// The states expanded and their successors: work that does not depend on threads or compilers.
    pub effort: u64,
    /// The time that a state of the last wave took. It only decides on the number of threads.
    time_per_state: Duration,
    pub spare: Option<&'s ThreadPool>,
    forks: Vec<Box<dyn Space + Send>>,
    waves: Vec<Wave>,
    batches: Vec<Generated>,
    results: Vec<Inserted>,
}

impl<'s> Expander<'s> {
    pub fn new(objective: Objective, best: i128, spare: Option<&'s ThreadPool>, budget: &'s Budget) -> Self {
        let (batches, results) = (vec![Generated::new(objective.words)], vec![Inserted::default()]);
        let (board, forks, waves) = (Scoreboard::new(best), Vec::new(), vec![Wave::default()]);
        Self {
            objective,
            board,
            budget,
            effort: 0,
            time_per_state: Duration::ZERO,
            spare,
            forks,
            waves,
            batches,
            results,
        }
    }

    /// Stores the start states, and appends them to `out`.
    pub fn start(
        &mut self,
        space: &mut dyn Space,
        labels: &mut LabelStore,
        out: &mut Vec<Arrival>,
    ) -> Result<()> {
        let (mut generated, budget) = (Generated::new(self.objective.words), self.budget);
        let (format, shards) = labels.open();
        let terms = Terms { objective: &self.objective, format, best: self.board.best };
        budget.reached(0, "state found, and the start states are being listed");
        space.starts(&mut generated.found, budget)?;
        generated.found.costs.fill(0);
        self.effort += generated.found.len() as u64;
        generated.parents.push((generated.found.len(), 0, NO_PARENT));
        generated.hash_and_prune(terms, budget)?;
        let stored = self.results[0].store(terms, space, &generated, (0, shards), budget);
        self.gather(1, out).and(stored)
    }

    /// Appends to `out` the successors that are new and promising.
    pub fn expand(
        &mut self,
        space: &mut dyn Space,
        parents: Parents,
        labels: &mut LabelStore,
        out: &mut Vec<Arrival>,
    ) -> Result<()> {
        let states = parents.len() as u32;
        let wanted =
            (self.time_per_state * states).as_micros() / self.budget.params().search_micros_per_thread;
        let began = self.spare.filter(|_| states >= 16).map(|_| Instant::now());
        self.effort += 8 + u64::from(states);
        let (threads, stored) = ThreadPool::lend(self.spare, SHARDS.min(wanted as usize), |granted| {
            let threads = self.fork_spaces(space, granted);
            if threads > 1 {
                match self.generate_together(threads, &parents, labels) {
                    // One thread holds only a block of the successors at a time, which may still fit.
                    Err(error) if error.kind() == Kind::Memory => self.release_threads(),
                    generated => {
                        return (threads, generated.and_then(|()| self.store_together(threads, labels)));
                    }
                }
            }
            (1, self.expand_alone(space, parents, labels))
        });
        self.time_per_state = began.map_or(self.time_per_state, |it| it.elapsed() * threads as u32 / states);
        self.gather(threads, out).and(stored)
    }

    /// How many of the threads get a space of their own. They leave well before the memory limit, so that it
    /// falls where it would on one thread.
    fn fork_spaces(&mut self, space: &dyn Space, threads: usize) -> usize {
        let team = threads.max(self.forks.len());
        if team > 1 && !self.budget.could_double(team * self.budget.params().search_bytes_per_thread) {
            self.release_threads();
        }
        if threads == 1 || self.spare.is_none() {
            return 1;
        }
        let missing = threads.saturating_sub(self.forks.len());
        self.forks.extend(std::iter::from_fn(|| space.fork()).take(missing));
        self.batches.resize_with(self.forks.len().max(1), || Generated::new(self.objective.words));
        self.waves.resize_with(self.forks.len().max(1), Wave::default);
        self.results.resize_with(self.forks.len().max(1), Inserted::default);
        threads.min(self.forks.len()).max(1)
    }

    /// Goes on alone from here, and frees what the other threads have held.
    fn release_threads(&mut self) {
        (self.spare, self.forks) = (None, Vec::new());
        (self.batches, self.results) =
            (vec![Generated::new(self.objective.words)], vec![Inserted::default()]);
        self.waves = vec![Wave::default()];
    }

    fn expand_alone(
        &mut self,
        space: &mut dyn Space,
        parents: Parents,
        labels: &mut LabelStore,
    ) -> Result<()> {
        let (wave, mut part) = parents.share((0, 1), (labels, &mut self.waves[0]), self.budget)?;
        let (format, shards) = labels.open();
        let terms = Terms { objective: &self.objective, format, best: self.board.best };
        let (generated, result) = (&mut self.batches[0], &mut self.results[0]);
        generated.first_serial = 0;
        while !part.is_empty() {
            generated.generate(terms, space, (wave, &mut part), BLOCK, self.budget)?;
            self.effort += generated.found.len() as u64;
            result.store(terms, space, generated, (0, shards), self.budget)?;
            generated.first_serial += generated.successors.len() as u32;
        }
        Ok(())
    }

    fn generate_together(&mut self, threads: usize, parents: &Parents, labels: &LabelStore) -> Result<()> {
        let terms = Terms { objective: &self.objective, format: labels.format(), best: self.board.best };
        let tasks = self.forks.iter_mut().zip(&mut self.batches).zip(self.waves.iter_mut().zip(0..threads));
        in_parallel(tasks.collect(), self.budget, |((space, generated), (scratch, thread)), budget| {
            let (wave, mut part) = parents.share((thread, threads), (labels, scratch), budget)?;
            generated.generate(terms, &mut **space, (wave, &mut part), usize::MAX, budget)
        })
    }

    fn store_together(&mut self, threads: usize, labels: &mut LabelStore) -> Result<()> {
        let (format, shards) = labels.open();
        let terms = Terms { objective: &self.objective, format, best: self.board.best };
        let mut serial = 0;
        for generated in &mut self.batches[..threads] {
            generated.first_serial = serial;
            serial += generated.successors.len() as u32;
            self.effort += generated.found.len() as u64;
        }
        let (batches, each) = (&self.batches[..threads], SHARDS.div_ceil(threads));
        let shards = (0..).step_by(each).zip(shards.chunks_mut(each));
        let tasks = self.forks.iter_mut().zip(&mut self.results).zip(shards).collect();
        in_parallel(tasks, self.budget, |((space, result), (first, shards)), budget| {
            batches.iter().try_for_each(|generated| {
                result.store(terms, &mut **space, generated, (first, shards), budget)
            })
        })
    }

    /// Puts together what so many threads have found.
    fn gather(&mut self, threads: usize, out: &mut Vec<Arrival>) -> Result<()> {
        let results = &mut self.results[..threads];
        let ending = results.iter_mut().filter_map(|it| it.ending.take()).min_by_key(|it| it.0);
        ending.into_iter().for_each(|((value, _), parent, state)| self.board.end(value, parent, &state));
        let fault = results.iter_mut().filter_map(|it| it.fault.take()).min_by_key(|it| it.0);
        let faults = self.batches.iter_mut().flat_map(|generated| generated.faults.drain(..));
        let mut faults = faults.chain(fault.map(|((estimate, _), error)| (estimate, error)));
        faults.try_for_each(|(estimate, error)| self.board.fail(estimate, error))?;
        let first = out.len();
        let room = make_room(out, results.iter().map(|it| it.arrivals.len()).sum(), self.budget);
        results.iter_mut().for_each(|it| out.extend(it.arrivals.drain(..).take_while(|_| room.is_ok())));
        if threads > 1 {
            out[first..].sort_by_key(|arrival| arrival.serial);
        }
        room
    }
}

impl Generated {
    fn new(words: usize) -> Self {
        Self {
            found: Successors::new(words),
            parents: Vec::new(),
            successors: Vec::new(),
            first_serial: 0,
            faults: Vec::new(),
        }
    }

    /// Takes states from `part` until it has `enough` successors.
    fn generate(
        &mut self,
        terms @ Terms { objective, format, .. }: Terms,
        space: &mut dyn Space,
        (wave, part): (&Wave, &mut Range<usize>),
        enough: usize,
        budget: &Budget,
    ) -> Result<()> {
        self.found.cleared();
        self.parents.clear();
        while self.found.len() < enough
            && let Some(at) = part.next()
        {
            let (parent, first) = (&wave.arrivals[at], self.found.len());
            match self.found.add_moves(
                space,
                format.state_in(&wave.states, at),
                objective.guides.has_forced_moves,
                budget,
            ) {
                Ok(()) => self.parents.push((self.found.len(), parent.value, parent.node)),
                Err(limit) if limit.is_limit() => return Err(limit),
                Err(fault) => {
                    self.found.truncate(first);
                    self.faults.push((parent.estimate(), fault));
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
}

impl Inserted {
    /// Stores the successors that belong to these shards, of which the first has this number.
    fn store(
        &mut self,
        terms @ Terms { format, .. }: Terms,
        space: &mut dyn Space,
        generated: &Generated,
        shards: (usize, &mut [Shard]),
        budget: &Budget,
    ) -> Result<()> {
        specialised!(format => self.store_as(Terms { format, ..terms }, space, generated, shards, budget))
    }

    #[inline(always)]
    fn store_as(
        &mut self,
        terms @ Terms { objective, format, best }: Terms,
        space: &mut dyn Space,
        generated: &Generated,
        (first_shard, shards): (usize, &mut [Shard]),
        budget: &Budget,
    ) -> Result<()> {
        let mut own = [0; BLOCK];
        for (block, first) in
            generated.successors.chunks(BLOCK).zip((generated.first_serial..).step_by(BLOCK))
        {
            let mut count = 0;
            for (at, it) in (0..=u8::MAX).zip(block) {
                own[count] = at;
                count += usize::from(shard_of(it.hash).wrapping_sub(first_shard) < shards.len());
            }
            make_room(&mut self.arrivals, count, budget)?;
            for turn in 0..count + 2 * AHEAD {
                let behind = |lag| own[..count].get(turn.wrapping_sub(lag)).copied();
                let hash_behind = |lag| behind(lag).map(|at| block[usize::from(at)].hash);
                if let Some(hash) = hash_behind(0) {
                    shards[shard_of(hash) - first_shard].fetch_slot(hash);
                }
                if let Some(hash) = hash_behind(AHEAD) {
                    shards[shard_of(hash) - first_shard].fetch_likely_label(format, hash);
                }
                let Some(at) = behind(2 * AHEAD) else { continue };
                let Successor { value, hash, parent, index } = block[usize::from(at)];
                let (state, shard) = (
                    format.state_in(&generated.found.words, index as usize),
                    &mut shards[shard_of(hash) - first_shard],
                );
                let Some(vacancy) = shard.vacancy(format, hash, (state, value)) else { continue };
                let serial = first + u32::from(at);
                let evaluation = match objective.evaluate(space, (state, value), best, budget) {
                    Ok(Some(evaluation)) => evaluation,
                    Ok(None) => continue,
                    Err(error) => {
                        self.fail(terms, (value, serial), error)?;
                        continue;
                    }
                };
                if let Some(total) = evaluation.ending
                    && self.ending.as_ref().is_none_or(|known| total < known.0.0)
                {
                    self.ending = Some(((total, serial), parent, state.into()));
                }
                let node =
                    node_of(hash, shard.fill(format, (vacancy, hash), (state, value, parent), budget)?);
                self.arrivals.push(Arrival { value, rest: evaluation.rest, node, serial });
            }
        }
        Ok(())
    }

    #[cold]
    fn fail(&mut self, terms: Terms, (value, serial): (i128, u32), error: Error) -> Result<()> {
        let order = (estimate(value, terms.objective.floor()), serial);
        if error.is_limit() {
            return Err(error);
        } else if self.fault.as_ref().is_none_or(|known| order < known.0) {
            self.fault = Some((order, error));
        }
        Ok(())
    }
}
