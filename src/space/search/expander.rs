//! Makes the moves of a wave of states and stores where they lead, on as many threads as are spare.
//!
//! Threads first share out the states, and then the shards of the store. Each shard sees its successors in
//! the same order as on one thread, and under the same incumbent, so the result is the same.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::aim::{Aim, NO_PARENT, Scoreboard, estimate};
use super::labels::{LabelFormat, LabelStore, SHARDS, Shard, node_of, shard_of, specialised};
use super::wave::{Arrival, Wave};
use crate::base::budget::Budget;
use crate::base::crew::{SpareThreads, in_parallel};
use crate::base::error::{Error, Kind, Result};
use crate::base::growth::make_room;
use crate::space::definition::{Space, Successors};

/// So many successors are stored at a time, while they are in the cache.
const BLOCK: usize = 256;
/// A successor's label is fetched so many turns before it is needed, and its slot twice as many.
const AHEAD: usize = 8;
/// Less work is not worth a thread's start.
const LEAST_FOR_A_THREAD: Duration = Duration::from_micros(200);
/// The bytes that must be free for a thread's copy of the space and its buffers.
const ROOM_FOR_A_THREAD: usize = 16 << 20;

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
struct Brood {
    found: Successors,
    /// For each parent, where its successors end, its value and its node.
    litters: Vec<(usize, i128, u32)>,
    offspring: Vec<Offspring>,
    first_serial: u32,
    faults: Vec<(i128, Error)>,
}

#[derive(Clone, Copy)]
struct Offspring {
    value: i128,
    hash: u64,
    parent: u32,
    /// Its place in `found`.
    index: u32,
}

/// What one thread has stored, and the best ending and the least fault that it met, each with its serial.
#[derive(Default)]
#[repr(align(128))]
struct Harvest {
    arrivals: Vec<Arrival>,
    ending: Option<((i128, u32), u32, Vec<u64>)>,
    fault: Option<((i128, u32), Error)>,
}

/// What stays the same throughout a wave.
#[derive(Clone, Copy)]
struct Terms<'a> {
    aim: &'a Aim,
    format: LabelFormat<'a>,
    best: i128,
}

pub(super) struct Expander<'s> {
    pub aim: Aim,
    pub board: Scoreboard,
    pub budget: &'s Budget,
    /// The states expanded and their successors: work that does not depend on threads or compilers.
    pub effort: u64,
    /// The time that a state of the last wave took. It only decides on the number of threads.
    time_per_state: Duration,
    pub spare: Option<&'s SpareThreads>,
    forks: Vec<Box<dyn Space + Send>>,
    waves: Vec<Wave>,
    broods: Vec<Brood>,
    harvests: Vec<Harvest>,
}

impl<'s> Expander<'s> {
    pub fn new(aim: Aim, best: i128, spare: Option<&'s SpareThreads>, budget: &'s Budget) -> Self {
        let (broods, harvests) = (vec![Brood::new(aim.words)], vec![Harvest::default()]);
        let (board, forks, waves) = (Scoreboard::new(best), Vec::new(), vec![Wave::default()]);
        Self {
            aim,
            board,
            budget,
            effort: 0,
            time_per_state: Duration::ZERO,
            spare,
            forks,
            waves,
            broods,
            harvests,
        }
    }

    /// Stores the start states, and appends them to `out`.
    pub fn start(
        &mut self,
        space: &mut dyn Space,
        labels: &mut LabelStore,
        out: &mut Vec<Arrival>,
    ) -> Result<()> {
        let (mut brood, budget) = (Brood::new(self.aim.words), self.budget);
        let (format, shards) = labels.open();
        let terms = Terms { aim: &self.aim, format, best: self.board.best };
        budget.reached(0, "state found, and the start states are being listed");
        space.starts(&mut brood.found, budget)?;
        brood.found.costs.fill(0);
        self.effort += brood.found.len() as u64;
        brood.litters.push((brood.found.len(), 0, NO_PARENT));
        brood.adopt(terms, budget)?;
        let stored = self.harvests[0].store(terms, space, &brood, (0, shards), budget);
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
        let wanted = (self.time_per_state * states).as_micros() / LEAST_FOR_A_THREAD.as_micros();
        let began = self.spare.filter(|_| states >= 16).map(|_| Instant::now());
        self.effort += 8 + u64::from(states);
        let (threads, stored) = SpareThreads::lend(self.spare, SHARDS.min(wanted as usize), |granted| {
            let threads = self.equip(space, granted);
            if threads > 1 {
                match self.breed_together(threads, &parents, labels) {
                    // One thread holds only a block of the successors at a time, which may still fit.
                    Err(error) if error.kind() == Kind::Memory => self.dismiss(),
                    bred => return (threads, bred.and_then(|()| self.store_together(threads, labels))),
                }
            }
            (1, self.expand_alone(space, parents, labels))
        });
        self.time_per_state = began.map_or(self.time_per_state, |it| it.elapsed() * threads as u32 / states);
        self.gather(threads, out).and(stored)
    }

    /// How many of the threads get a space of their own. They leave well before the memory limit, so that it
    /// falls where it would on one thread.
    fn equip(&mut self, space: &dyn Space, threads: usize) -> usize {
        let team = threads.max(self.forks.len());
        if team > 1 && !self.budget.could_double(team * ROOM_FOR_A_THREAD) {
            self.dismiss();
        }
        if threads == 1 || self.spare.is_none() {
            return 1;
        }
        let missing = threads.saturating_sub(self.forks.len());
        self.forks.extend(std::iter::from_fn(|| space.fork()).take(missing));
        self.broods.resize_with(self.forks.len().max(1), || Brood::new(self.aim.words));
        self.waves.resize_with(self.forks.len().max(1), Wave::default);
        self.harvests.resize_with(self.forks.len().max(1), Harvest::default);
        threads.min(self.forks.len()).max(1)
    }

    /// Goes on alone from here, and frees what the other threads have held.
    fn dismiss(&mut self) {
        (self.spare, self.forks) = (None, Vec::new());
        (self.broods, self.harvests) = (vec![Brood::new(self.aim.words)], vec![Harvest::default()]);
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
        let terms = Terms { aim: &self.aim, format, best: self.board.best };
        let (brood, harvest) = (&mut self.broods[0], &mut self.harvests[0]);
        brood.first_serial = 0;
        while !part.is_empty() {
            brood.breed(terms, space, (wave, &mut part), BLOCK, self.budget)?;
            self.effort += brood.found.len() as u64;
            harvest.store(terms, space, brood, (0, shards), self.budget)?;
            brood.first_serial += brood.offspring.len() as u32;
        }
        Ok(())
    }

    fn breed_together(&mut self, threads: usize, parents: &Parents, labels: &LabelStore) -> Result<()> {
        let terms = Terms { aim: &self.aim, format: labels.format(), best: self.board.best };
        let tasks = self.forks.iter_mut().zip(&mut self.broods).zip(self.waves.iter_mut().zip(0..threads));
        in_parallel(tasks.collect(), self.budget, |((space, brood), (scratch, thread)), budget| {
            let (wave, mut part) = parents.share((thread, threads), (labels, scratch), budget)?;
            brood.breed(terms, &mut **space, (wave, &mut part), usize::MAX, budget)
        })
    }

    fn store_together(&mut self, threads: usize, labels: &mut LabelStore) -> Result<()> {
        let (format, shards) = labels.open();
        let terms = Terms { aim: &self.aim, format, best: self.board.best };
        let mut serial = 0;
        for brood in &mut self.broods[..threads] {
            brood.first_serial = serial;
            serial += brood.offspring.len() as u32;
            self.effort += brood.found.len() as u64;
        }
        let (broods, each) = (&self.broods[..threads], SHARDS.div_ceil(threads));
        let shards = (0..).step_by(each).zip(shards.chunks_mut(each));
        let tasks = self.forks.iter_mut().zip(&mut self.harvests).zip(shards).collect();
        in_parallel(tasks, self.budget, |((space, harvest), (first, shards)), budget| {
            broods
                .iter()
                .try_for_each(|brood| harvest.store(terms, &mut **space, brood, (first, shards), budget))
        })
    }

    /// Puts together what so many threads have found.
    fn gather(&mut self, threads: usize, out: &mut Vec<Arrival>) -> Result<()> {
        let harvests = &mut self.harvests[..threads];
        let ending = harvests.iter_mut().filter_map(|it| it.ending.take()).min_by_key(|it| it.0);
        ending.into_iter().for_each(|((value, _), parent, state)| self.board.end(value, parent, &state));
        let fault = harvests.iter_mut().filter_map(|it| it.fault.take()).min_by_key(|it| it.0);
        let faults = self.broods.iter_mut().flat_map(|brood| brood.faults.drain(..));
        let mut faults = faults.chain(fault.map(|((estimate, _), error)| (estimate, error)));
        faults.try_for_each(|(estimate, error)| self.board.fail(estimate, error))?;
        let first = out.len();
        let room = make_room(out, harvests.iter().map(|it| it.arrivals.len()).sum(), self.budget);
        harvests.iter_mut().for_each(|it| out.extend(it.arrivals.drain(..).take_while(|_| room.is_ok())));
        if threads > 1 {
            out[first..].sort_by_key(|arrival| arrival.serial);
        }
        room
    }
}

impl Brood {
    fn new(words: usize) -> Self {
        Self {
            found: Successors::new(words),
            litters: Vec::new(),
            offspring: Vec::new(),
            first_serial: 0,
            faults: Vec::new(),
        }
    }

    /// Takes states from `part` until it has `enough` successors.
    fn breed(
        &mut self,
        terms @ Terms { aim, format, .. }: Terms,
        space: &mut dyn Space,
        (wave, part): (&Wave, &mut Range<usize>),
        enough: usize,
        budget: &Budget,
    ) -> Result<()> {
        self.found.cleared();
        self.litters.clear();
        while self.found.len() < enough
            && let Some(at) = part.next()
        {
            let (parent, first) = (&wave.arrivals[at], self.found.len());
            match self.found.add_moves(
                space,
                format.state_in(&wave.states, at),
                aim.guides.has_forced_moves,
                budget,
            ) {
                Ok(()) => self.litters.push((self.found.len(), parent.value, parent.node)),
                Err(limit) if limit.is_limit() => return Err(limit),
                Err(fault) => {
                    self.found.truncate(first);
                    self.faults.push((parent.estimate(), fault));
                }
            }
        }
        self.adopt(terms, budget)
    }

    fn adopt(&mut self, Terms { aim, format, best }: Terms, budget: &Budget) -> Result<()> {
        self.offspring.clear();
        make_room(&mut self.offspring, self.found.len(), budget)?;
        let (ceiling, mut first) = (best.saturating_sub(estimate(0, aim.floor())), 0);
        specialised!(format => for &(end, before, parent) in &self.litters {
            for index in std::mem::replace(&mut first, end)..end {
                let value = before + aim.order.value(self.found.costs[index]);
                if value < ceiling {
                    let hash = format.hash(format.state_in(&self.found.words, index));
                    self.offspring.push(Offspring { value, hash, parent, index: index as u32 });
                }
            }
        });
        budget.tick(4 * self.litters.len() + self.found.len() * (3 + aim.words))
    }
}

impl Harvest {
    /// Stores the offspring that belong to these shards, of which the first has this number.
    fn store(
        &mut self,
        terms @ Terms { format, .. }: Terms,
        space: &mut dyn Space,
        brood: &Brood,
        shards: (usize, &mut [Shard]),
        budget: &Budget,
    ) -> Result<()> {
        specialised!(format => self.store_as(Terms { format, ..terms }, space, brood, shards, budget))
    }

    #[inline(always)]
    fn store_as(
        &mut self,
        terms @ Terms { aim, format, best }: Terms,
        space: &mut dyn Space,
        brood: &Brood,
        (first_shard, shards): (usize, &mut [Shard]),
        budget: &Budget,
    ) -> Result<()> {
        let mut own = [0; BLOCK];
        for (block, first) in brood.offspring.chunks(BLOCK).zip((brood.first_serial..).step_by(BLOCK)) {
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
                let Offspring { value, hash, parent, index } = block[usize::from(at)];
                let (state, shard) = (
                    format.state_in(&brood.found.words, index as usize),
                    &mut shards[shard_of(hash) - first_shard],
                );
                let Some(vacancy) = shard.vacancy(format, hash, (state, value)) else { continue };
                let serial = first + u32::from(at);
                let prospect = match aim.appraise(space, (state, value), best, budget) {
                    Ok(Some(prospect)) => prospect,
                    Ok(None) => continue,
                    Err(error) => {
                        self.fail(terms, (value, serial), error)?;
                        continue;
                    }
                };
                if let Some(total) = prospect.ending
                    && self.ending.as_ref().is_none_or(|known| total < known.0.0)
                {
                    self.ending = Some(((total, serial), parent, state.into()));
                }
                let node =
                    node_of(hash, shard.fill(format, (vacancy, hash), (state, value, parent), budget)?);
                self.arrivals.push(Arrival { value, rest: prospect.rest, node, serial });
            }
        }
        Ok(())
    }

    #[cold]
    fn fail(&mut self, terms: Terms, (value, serial): (i128, u32), error: Error) -> Result<()> {
        let order = (estimate(value, terms.aim.floor()), serial);
        if error.is_limit() {
            return Err(error);
        } else if self.fault.as_ref().is_none_or(|known| order < known.0) {
            self.fault = Some((order, error));
        }
        Ok(())
    }
}
